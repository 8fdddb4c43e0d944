"""Limits and orders of growth, by continuity or from an expansion.

It cannot decide one that needs more than ten terms of a series, or cancellation between oscillations.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from symverify.prove.analysis import algebra, asymptotics, smoothness
from symverify.prove.analysis.asymptotics import Approach, Expander
from symverify.prove.analysis.cases import DivergentError, UndecidedError
from symverify.prove.analysis.expansions import CoarseError, Expansion, Scales, ratio
from symverify.prove.form import powers, signs
from symverify.prove.form.poly import NEGATIVE, NULL, POSITIVE, ZERO, Poly, Signs, Variable
from symverify.prove.form.workspace import NoRuleError

_ORDERS = (1, 2, 3, 4, 5, 7, 10)
_Answer = TypeVar("_Answer")


class Infinite(NamedTuple):
    sign: Signs


def _refined(
    poly: Poly, variable: Variable, approach: Approach, read: Callable[[Scales, Expansion], _Answer]
) -> _Answer:
    """Expand further until `read` has enough terms."""
    asymptotics.require_settled_bases(poly, variable)
    for order in _ORDERS:
        expand = Expander(variable, approach, order)
        try:
            return read(expand.scales, expand(poly))
        except CoarseError:
            continue
    raise NoRuleError(str(CoarseError()))


def limit(poly: Poly, variable: Variable, approach: Approach) -> Poly | Infinite:
    if variable not in poly.variables:
        return poly
    if approach.point is not None and smoothness.at(poly, variable, approach.point, smooth=False):
        return algebra.put(poly, variable, approach.point)
    if signs.is_complex(poly):
        real, imaginary = (finite_limit(part, variable, approach) for part in powers.real_and_imaginary(poly))
        return real + imaginary * powers.imaginary_unit()
    return _refined(poly, variable, approach, _limit_of)


def _limit_of(scales: Scales, value: Expansion) -> Poly | Infinite:
    growing, constant, small = scales.split(value)
    if growing:
        return Infinite(scales.sign(value._replace(terms=growing + constant)))
    if not scales.is_small(small):
        raise CoarseError
    return constant


def finite_limit(poly: Poly, variable: Variable, approach: Approach) -> Poly:
    found = limit(poly, variable, approach)
    if isinstance(found, Infinite):
        raise NoRuleError("a limit is infinite")
    return found


def ends(variable: Variable) -> tuple[Approach, Approach]:
    """The two ends of its range, each approached from inside."""
    _, lower, upper = variable.range
    return Approach(lower, -1 if lower is None else 1), Approach(upper, 1 if upper is None else -1)


def is_bounded(poly: Poly, variable: Variable, approach: Approach) -> bool:
    def read(scales: Scales, value: Expansion) -> bool:
        if any(scales.growth(scale) & POSITIVE for scale in scales.parts(value.terms)):
            return False
        if any(scales.growth(error) & POSITIVE for error in value.errors):
            raise CoarseError
        return True

    return all(_refined(part, variable, approach, read) for part in powers.real_and_imaginary(poly))


def tends_to_zero(poly: Poly, variable: Variable, approach: Approach) -> bool:
    return all(limit(part, variable, approach) == ZERO for part in powers.real_and_imaginary(poly))


def keeps_its_sign(poly: Poly, variable: Variable, approach: Approach) -> bool:
    """Whether the form is not 0 anywhere close to the limit."""
    return _refined(poly, variable, approach, Scales.sign) != NULL


def require_integrable(poly: Poly, variable: Variable, approach: Approach, what: str) -> None:
    """Raises `DivergentError` if the form keeps one sign at this end and is too large to add up."""

    def is_too_large(scales: Scales, value: Expansion) -> bool:
        if not value.terms:
            return False
        [border] = (scales.large ** (-1 if approach.point is None else 1)).terms
        if all(scales.growth(ratio(size, border)) == NEGATIVE for size in scales.sizes(value)):
            return False
        return scales.settled_growth(ratio(scales.leading(value)[1], border)) != NEGATIVE

    if approach.point is not None and smoothness.at(poly, variable, approach.point, smooth=False):
        return
    if _is_shown(lambda: _refined(poly, variable, approach, is_too_large)):
        raise DivergentError(f"{what} diverges")


def require_vanishing(poly: Poly, variable: Variable) -> None:
    """Raises `DivergentError` if the terms of a series are shown not to tend to 0."""

    def stays_large(scales: Scales, value: Expansion) -> bool:
        return bool(value.terms) and scales.settled_growth(scales.leading(value)[1]) != NEGATIVE

    if len(poly) == 1 and not signs.is_complex(poly):
        square = poly**2  # Squaring removes an alternating sign.
        if _is_shown(lambda: _refined(square, variable, Approach(None, 1), stays_large)):
            raise DivergentError("the series diverges")


def _is_shown(test: Callable[[], bool]) -> bool:
    try:
        return test()
    except UndecidedError:
        raise
    except NoRuleError:
        return False
