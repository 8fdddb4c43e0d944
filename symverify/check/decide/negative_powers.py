"""An integral whose range takes the base of a real power below zero: the limits are probably wrong."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from symverify.core import expr as x
from symverify.core.conditions import is_whole
from symverify.core.printing import plain
from symverify.core.sizes import linear_form
from symverify.core.traverse import contains, free_symbols, rational_value, walk

_WHOLE_LETTERS = frozenset("ijklmnKMN")


def negative_power(relation: x.Relation) -> str | None:
    """Why a side is defined for a whole exponent at most."""
    for integral in (node for node in walk(relation) if isinstance(node, x.Integral)):
        for power in _real_powers(integral.body):
            if _turns_negative(power.base, integral):
                return (
                    f"{plain(power.base)} turns negative as {plain(integral.variable)} runs from "
                    f"{plain(integral.lower)} to {plain(integral.upper)}, where {plain(power)} is not defined"
                )
    return None


def _real_powers(integrand: x.Expr) -> Iterator[x.Power]:
    """Only factors count: under a case or an indicator, the negative part may be cut off."""
    if contains(integrand, (x.Indicator, x.Cases)):
        return
    match integrand:
        case x.Mul() | x.Div() | x.Neg():
            for part in integrand.children:
                yield from _real_powers(part)
        case x.Power(exponent=exponent) if not is_whole(exponent):
            if free_symbols(exponent).keys() - _WHOLE_LETTERS:
                yield integrand


def _turns_negative(base: x.Expr, integral: x.Integral) -> bool:
    form, variable = linear_form(base), integral.variable
    slope = form.pop(variable, Fraction(0))
    if not slope or any(variable.name in free_symbols(part) for part in form):
        return False
    for end in (integral.lower, integral.upper):
        if end == (x.INFINITY if slope < 0 else x.Neg(x.INFINITY)):
            return True
        value = rational_value(end)
        if value is not None and form.keys() <= {x.ONE} and slope * value + form.get(x.ONE, 0) < 0:
            return True
    return False
