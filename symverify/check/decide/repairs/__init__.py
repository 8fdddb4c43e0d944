"""The likely slip in a false step: the simplest change after which it holds."""

from symverify.check.decide.repairs.search import likeliest_repair, telling_repair

__all__ = ["likeliest_repair", "telling_repair"]
