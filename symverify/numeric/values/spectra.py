"""The extreme eigenvalues of real symmetric matrices: exact where they are rational, else enclosed."""

from __future__ import annotations

from flint import acb, arb, fmpq, fmpq_mat, fmpq_poly

from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import magnitude
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.scalars import HALF, Lifted, Scalar
from symverify.numeric.values.work import SymbolicError, UndefinedError


def real_roots(polynomial: fmpq_poly) -> list[Scalar]:
    """In rising order, without repeats."""
    roots: list[Scalar] = []
    for factor, _ in polynomial.factor()[1]:
        if factor.degree() == 1:
            roots.append(-factor[0] / factor[1])
        else:
            roots += [root.real for root, _ in factor.complex_roots() if root.imag == 0]
    return sorted(roots, key=s.midpoint)


def extreme_eigenvalue(value: Value, greatest: bool) -> Scalar:
    if type(value) is not m.Matrix:
        return value
    if any(isinstance(entry, Lifted) for entry in value.entries):
        raise SymbolicError("an eigenvalue of a matrix that varies")
    asymmetries = m.entries(m.subtract(value, m.transpose(value)))
    if acb in map(type, value.entries) or not all(map(s.may_be_zero, asymmetries)):
        raise UndefinedError("an eigenvalue of a matrix that is not real and symmetric")
    centre = m.entrywise(s.midpoint, value)
    centre = m.multiply(m.add(centre, m.transpose(centre)), HALF)
    root = real_roots(fmpq_mat(*centre).charpoly())[-1 if greatest else 0]
    if all(type(entry) is fmpq for entry in value.entries):
        return root
    # By Weyl's inequality, no eigenvalue moves further than the norm of the change.
    return root + arb(0, s.total(map(magnitude, m.entries(m.subtract(value, centre)))).abs_upper())


def is_semidefinite(value: Value) -> bool:
    """For a symmetric matrix. A least eigenvalue that is 0 within rounding passes."""
    if type(value) is m.Matrix and all(type(entry) is fmpq for entry in value.entries):
        coefficients = fmpq_mat(*value).charpoly().coeffs()[::-1]
        return all(c * (-1) ** power >= 0 for power, c in enumerate(coefficients))
    return not extreme_eigenvalue(value, greatest=False) < 0
