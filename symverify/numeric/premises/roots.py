"""One coordinate at a time: all the values at which an equation holds, and some that meet an inequality."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from flint import arb, fmpq

from symverify.numeric.points.point import Point
from symverify.numeric.premises.newton import solve_by_newton
from symverify.numeric.premises.systems import System
from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import magnitude
from symverify.numeric.values.quotients import Crossings, crossings, rationals_between
from symverify.numeric.values.scalars import HALF, Scalar
from symverify.numeric.values.work import EvaluationError

_DISTANCES = tuple(fmpq(n, 97) for n in (1, 30, 80, 150, 250, 400, 750, 1700, 6000, 40_000, 2_000_000))
_HALVINGS = 7


def roots_along(system: System, position: int) -> list[Point] | None:
    """Every solution; `None` unless the equation is a quotient of polynomials in each of its cases."""
    if (found := _crossings(system, position)) is None or not found.is_exact:
        return None
    return [point for root in found.roots if (point := system.solved(system.with_one(position, root)))]


def _crossings(system: System, position: int) -> Crossings | None:
    near = s.rational_near(system.start[position])
    return crossings(
        system.ev.work, lambda unknown: system.residuals(system.with_one(position, unknown)), near
    )


def points_across(system: System, position: int) -> Iterator[Point]:
    """One on each side of each place at which the two sides of a relation cross, within the bounds."""
    if (found := _crossings(system, position)) is None or not found.roots:
        return
    random, bounds = system.point.random, system.bounds[position]
    ends = [end for end in bounds[:2] if end is not None]
    numbers = rationals_between(
        found.roots + ends, fmpq(random.randint(2, 9), 11), fmpq(random.randint(3, 20), 13)
    )
    if system.is_whole(position):
        numbers = [fmpq(rounded) for n in numbers for rounded in (n.floor(), n.ceil())]
    random.shuffle(numbers)
    for number in numbers:
        if bounds.allow(number) and (point := system.admitted(system.with_one(position, number))):
            yield point


def root_by_scanning(system: System, position: int, turn: int) -> Point | None:
    """At one of the changes of sign on a wide grid; `turn` picks which."""

    sizes: dict[Scalar, Scalar] = {}

    def sign_at(number: Scalar) -> int:
        try:
            gap = system.residuals(system.with_one(position, number))[-1]
            sizes[number] = magnitude(gap)
            return s.sign(gap)
        except EvaluationError:
            return 0

    bounds = system.bounds[position]
    centres = [end for end in bounds[:2] if end is not None] or [s.ZERO]
    grid = sorted(
        {centre + way * distance for centre in centres for distance in _DISTANCES for way in (1, -1)}
    )
    signs = [(number, sign_at(number)) for number in grid if bounds.allow(number)]
    # Beside the edge of the domain, where there is no sign, a change may hide.
    changes = [(a, b) for a, b in pairwise(signs) if a[1] * b[1] < 0]
    changes += [(a, b) for a, b in pairwise(signs) if bool(a[1]) != bool(b[1])]
    turn %= max(sum(a[1] * b[1] < 0 for a, b in changes), 1)
    for first, second in [*changes[turn:], *changes[:turn]][:3]:
        (inner, sign), (outer, other_sign) = (first, second) if first[1] else (second, first)
        for _ in range(_HALVINGS):
            middle = (inner + outer) * HALF
            if (found := sign_at(middle)) == sign:
                inner = middle
            else:
                outer, other_sign = middle, found or other_sign
        # At a pole the sign changes too, but the size grows.
        is_root = other_sign and sizes[inner] <= max(sizes.get(end, 0) for end, _ in (first, second))
        if is_root and (point := solve_by_newton(system, system.with_one(position, arb(inner)), [position])):
            return point
    return None
