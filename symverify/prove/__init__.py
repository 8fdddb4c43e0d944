"""The symbolic judge. It shares no code with the numeric one."""

from symverify.prove.prover import FULL_UNITS, QUICK_UNITS, prove

__all__ = ["FULL_UNITS", "QUICK_UNITS", "prove"]
