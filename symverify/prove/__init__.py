"""The symbolic judge. It shares no code with the numeric one."""

from symverify.prove.prover import prove

__all__ = ["prove"]
