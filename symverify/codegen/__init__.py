"""Formulas as vectorised NumPy functions. No source text is generated or executed."""

from symverify.codegen.function import NumpyFunction
from symverify.codegen.signature import Signature

__all__ = ["NumpyFunction", "Signature"]
