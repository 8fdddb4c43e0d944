"""From the written tree to the normal form, one entry at a time. Each module adds the rules for its nodes."""

from symverify.prove.lowering import arithmetic, binders, derivatives, linear_algebra, logic
from symverify.prove.lowering.scope import Scope

__all__ = ["Scope", "arithmetic", "binders", "derivatives", "linear_algebra", "logic"]
