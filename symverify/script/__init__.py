"""The SymPy front end: derivation scripts become steps. Importing this package does not import SymPy."""

from symverify.script.discovery import defines_derivation
from symverify.script.loader import read_script

__all__ = ["defines_derivation", "read_script"]
