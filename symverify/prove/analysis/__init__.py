"""Integrals, series and limits. Importing the package adds their rules to the lowering.

No closed form is taken from a library: each is a table entry whose conditions were shown, or was checked.
"""

from symverify.prove.analysis import rules
from symverify.prove.analysis.integrals import integrate
from symverify.prove.analysis.series import sum_series

__all__ = ["integrate", "rules", "sum_series"]
