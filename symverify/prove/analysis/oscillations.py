"""Where a polynomial in sines and cosines changes sign, between numerical ends.

It finds only the roots at multiples of π/12.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import ceil, floor

from symverify.prove.analysis import algebra, enclosures, smoothness
from symverify.prove.form import atoms, powers, signs, substitution, trigonometry
from symverify.prove.form.poly import ANY_SIGN, NEGATIVE, POSITIVE, Poly, Signs, Variable

_MOST_TWELFTHS = 120
_MARGIN = Fraction(1, 64)


def _ends(poly: Poly, variable: Variable) -> tuple[Poly, Poly] | None:
    _, lower, upper = variable.range
    if lower is None or upper is None or not poly.has(trigonometry.Wave):
        return None
    is_numeric = (
        enclosures.is_numeric(poly, variable)
        and enclosures.is_numeric(lower)
        and enclosures.is_numeric(upper)
    )
    return (lower, upper) if is_numeric else None


def roots(poly: Poly, variable: Variable) -> Iterator[Poly]:
    if (ends := _ends(poly, variable)) is None:
        return
    unit = trigonometry.pi() / 12
    first, last = (float(signs.enclosure(end / unit).mid()) for end in ends)
    if last - first <= _MOST_TWELFTHS:
        for point in (unit * k for k in range(floor(first), ceil(last) + 1)):
            if smoothness.at(poly, variable, point) and algebra.is_zero(algebra.put(poly, variable, point)):
                yield point


def sign_between_roots(poly: Poly, variable: Variable) -> Signs:
    """The strict sign on an open range, at whose ends the form may be 0."""
    ends = _ends(poly, variable)
    if ends is None or not smoothness.everywhere(poly, variable):
        return ANY_SIGN
    lower, upper = ends
    margin = (upper - lower) * _MARGIN
    found = enclosures.sign_on(poly, variable, lower + margin, upper - margin)
    for end, near in ((lower, (lower, lower + margin)), (upper, (upper - margin, upper))):
        # If the first derivative that is not 0 at the end keeps its sign nearby, so do all before it.
        slope = poly
        for _ in range(3):
            if algebra.is_zero(algebra.put(slope, variable, end)):
                slope = substitution.derivative(slope, variable)
        if enclosures.sign_on(slope, variable, *near) == ANY_SIGN:
            return ANY_SIGN
    return found


def without_absolute_values(body: Poly, variable: Variable) -> Poly:
    for atom in atoms.inner_atoms(body):
        if isinstance(atom.kind, powers.Abs) and variable in atom.arguments:
            side = {POSITIVE: 1, NEGATIVE: -1}.get(sign_between_roots(atom.operands[0], variable))
            if side is not None:
                body = substitution.replace_atom(body, atom, atom.operands[0] * side)
    return body
