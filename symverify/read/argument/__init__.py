"""From a document's formulas to steps: what each sign claims, and in which context."""

from symverify.read.argument.walk import read_steps

__all__ = ["read_steps"]
