"""The exact side of a combination: its multipliers as formulas, and what must be nonnegative for it to hold.

The remainder is computed anew from the goal, so nothing here depends on the search having been right.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from symverify.prove.analysis import algebra
from symverify.prove.combining.bounds import Bound, Space
from symverify.prove.combining.parameters import Coefficients, Point, coefficients
from symverify.prove.form import factoring, signs
from symverify.prove.form.poly import (
    NEGATIVE,
    NONZERO,
    NULL,
    ONE,
    POSITIVE,
    ZERO,
    Atom,
    Monomial,
    Poly,
    term,
    total,
)
from symverify.prove.form.workspace import NoRuleError


class Part(NamedTuple):
    multiplier: Poly
    bound: Bound


def _lowest(poly: Poly) -> Poly:
    return algebra.cancelled(poly) if not algebra.has_divisor(poly) or factoring.numerator(poly) else ZERO


def _less(first: Coefficients, scale: Poly, second: Coefficients) -> Coefficients:
    result = dict(first)
    for key, value in second.items():
        result[key] = _lowest(result.get(key, ZERO) - scale * value)
    return {key: value for key, value in result.items() if value}


def multipliers(
    goal: Coefficients, columns: Sequence[Coefficients], cancelled: Sequence[Hashable], point: Point
) -> list[Poly]:
    """Those that remove the cancelled terms, by Gaussian elimination."""
    wanted = set(cancelled)
    rows: list[tuple[Monomial, Coefficients, Coefficients]] = []
    names: list[Monomial] = [(position,) for position in range(len(columns))]  # type: ignore[misc]

    def reduced(terms: Coefficients, made: Coefficients) -> tuple[Coefficients, Coefficients]:
        terms = {key: value for key, value in terms.items() if key in wanted}
        for key, pivot, parts in rows:
            if key in terms:
                scale = _lowest(terms[key] / pivot[key])
                terms, made = _less(terms, scale, pivot), _less(made, scale, parts)
        return terms, made

    for name, column in zip(names, columns, strict=True):
        terms, made = reduced(column, {name: -ONE})
        if keys := [key for key, value in terms.items() if point(value)]:
            rows.append((min(keys, key=lambda key: len(terms[key])), terms, made))
    found = reduced(goal, {})[1]
    return [found.get(name, ZERO) for name in names]


def completed(goal: Poly, parts: Sequence[Part], spaces: Sequence[Space], constants: set[Atom]) -> list[Part]:
    """The parts, then squares and single terms, so that all add up to the goal."""
    rest = coefficients(goal, constants)
    found = []

    def take(part: Part) -> None:
        nonlocal rest
        if not signs.is_defined(part.multiplier):
            raise NoRuleError("a multiplier may be undefined")
        rest = _less(rest, part.multiplier, coefficients(part.bound.poly, constants))
        found.append(part)

    for part in parts:
        if part.multiplier:
            take(part)
    for space in spaces:
        for first in range(len(space.vectors)):
            for part in _square_from(first, space, rest, constants):
                take(part)
    for key, value in rest.items():
        known = signs.of_factors(key)
        if known & NONZERO == NONZERO:
            raise NoRuleError("a term of unknown sign is left")
        side = -1 if known & NEGATIVE else 1
        found.append(Part(value * side, Bound(term(key, side), POSITIVE | known & NULL)))
    return found


def _square_from(first: int, space: Space, rest: Coefficients, constants: set[Atom]) -> Iterator[Part]:
    """The square that takes all the products of one vector with the later ones."""

    def share(second: int) -> tuple[Monomial, Poly]:
        entry = coefficients(space.inner(first, second), constants)
        if len(entry) != 1:
            return (), ZERO
        [(key, scale)] = entry.items()
        return key, _lowest(rest[key] / scale) if key in rest else ZERO

    def is_harmless(key: Monomial) -> bool:
        return signs.is_nonnegative(term(key)) and signs.is_nonnegative(rest[key])

    if not (weight := share(first)[1]):
        return
    diagonal = {key for k in range(len(space.vectors)) for key in coefficients(space.inner(k, k), constants)}
    crosses = {second: share(second) for second in range(first + 1, len(space.vectors))}
    crosses = {second: cross for second, cross in crosses.items() if cross[1] and cross[0] not in diagonal}
    if all(is_harmless(key) for key, _ in crosses.values()):
        return
    shares = {first: ONE, **{second: _lowest(value / weight / 2) for second, (_, value) in crosses.items()}}
    if not all(map(signs.is_defined, shares.values())):
        raise NoRuleError("a square cannot be completed")
    square = total(a * b * space.inner(i, j) for i, a in shares.items() for j, b in shares.items())
    yield Part(weight, Bound(square, rule="completing a square"))
