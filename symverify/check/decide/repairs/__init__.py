"""The likely slip in a false step: the simplest change after which it holds."""

from symverify.check.decide.repairs.search import Failure, diagnose

__all__ = ["Failure", "diagnose"]
