"""Balls around the values of a form in one variable, and its sign on a finite interval by bisection.

It cannot decide a form with a parameter, or one that touches 0.
"""

from __future__ import annotations

from typing import Any

from symverify.prove.form import atoms, signs
from symverify.prove.form.poly import ANY_SIGN, NEGATIVE, POSITIVE, Kind, Poly, Signs, Variable
from symverify.prove.form.substitution import derivative
from symverify.prove.form.workspace import spend

_MOST_BOXES = 400
_PRECISION_BITS = 200


def is_numeric(poly: Poly, variable: Variable | None = None) -> bool:
    """Whether it is a number once the variable is."""
    is_known = all(kind is atoms.INDEX or type(kind).enclose is not Kind.enclose for kind in poly.kinds)
    return is_known and all(other == variable for other in poly.variables)


def _around(poly: Poly, ball: Any) -> Any:
    result = signs.enclosure(0)
    for monomial, value in poly:
        part = signs.enclosure(value)
        for atom, exponent in monomial:
            inner = (
                ball
                if atom.kind is atoms.INDEX
                else atom.kind.enclose(*(_around(p, ball) for p in atom.operands))
            )
            if exponent.denominator != 1:
                part *= inner ** signs.enclosure(exponent)
            elif 0 < exponent <= _PRECISION_BITS:
                for _ in range(int(exponent)):  # A power of a ball around 0 would be undefined.
                    part *= inner
            else:
                part *= inner ** int(exponent)
        result += part
    return result


def sign_on(poly: Poly, variable: Variable, lower: Poly, upper: Poly) -> Signs:
    """The strict sign on the closed interval, or `ANY_SIGN`. The form has no jumps, since none has a ball."""
    if not (is_numeric(poly, variable) and is_numeric(lower) and is_numeric(upper)):
        return ANY_SIGN
    import flint

    slope, found = derivative(poly, variable), 0
    with flint.ctx.workprec(_PRECISION_BITS):
        boxes = [(signs.enclosure(lower).lower(), signs.enclosure(upper).upper())]
        for _ in range(_MOST_BOXES):
            if not boxes:
                return found
            spend(len(poly) + len(slope))
            start, stop = boxes.pop()
            box, middle = start.union(stop), ((start + stop) / 2).mid()
            centre = _around(poly, middle)
            found |= POSITIVE if centre > 0 else NEGATIVE if centre < 0 else ANY_SIGN
            if found not in (POSITIVE, NEGATIVE):
                break
            balls = [_around(poly, box)]
            if is_numeric(slope, variable):
                balls.append(centre + _around(slope, box) * (box - middle))
            if not any(ball > 0 or ball < 0 for ball in balls):
                boxes += [(start, middle), (middle, stop)]
    return ANY_SIGN
