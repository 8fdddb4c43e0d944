"""Two independent quadrature rules. Their balls hold an estimate of the error, not a bound.

Both work on the distance from one end of a range, so that they can come very close to a singularity there.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from flint import arb, ctx

from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import magnitude, undisplaced, widened
from symverify.numeric.values.scalars import HALF, ZERO, Scalar
from symverify.numeric.values.work import DivergentError, ImpreciseError, UnsupportedError, Work

Function = Callable[[Scalar], Scalar]
Outlook = Callable[[Scalar, int], Function]
"""Given a point and a direction (±1), the integrand as a function of the distance from there."""

_FINEST_LEVEL = 6
_FURTHEST_NODE = 18
_UNSETTLED = "quadrature does not settle"


class Ray(NamedTuple):
    function: Function
    length: Scalar
    """For an infinite ray, the scale on which the function varies."""
    is_infinite: bool = False


def rays(outlook: Outlook, points: Sequence[Any], scale: Scalar) -> Iterator[Ray]:
    """Between sorted points, of which the first and last may be infinite."""
    if all(type(point) is float for point in points):
        points = [points[0], ZERO, points[-1]]
    for lower, upper in pairwise(points):
        if type(lower) is float:
            yield Ray(outlook(upper, -1), scale, True)
        elif type(upper) is float:
            yield Ray(outlook(lower, 1), scale, True)
        else:
            half = (upper - lower) * HALF
            yield from (Ray(outlook(lower, 1), half), Ray(outlook(upper, -1), half))


def quadrature(ray: Ray, work: Work, is_outer: bool = False) -> Scalar:
    """`is_outer` says that each value of the function is an integral itself, so fewer digits must do."""
    if work.quadrature_depth > 1:
        raise UnsupportedError("an integral has more than two dimensions")
    tolerance = 1e-7 if is_outer else 1e-9 if work.quadrature_depth else 1e-14
    work.quadrature_depth += 1
    try:
        if is_outer and not ray.is_infinite and (value := _if_smooth(ray, work, tolerance)) is not None:
            work.estimated("Gauss quadrature" if work.second_opinion else "Fejér quadrature")
            return value
        work.estimated("Gauss quadrature" if work.second_opinion else "tanh-sinh quadrature")
        return (_graded_gauss if work.second_opinion else _tanh_sinh)(ray, work, tolerance)
    finally:
        work.quadrature_depth -= 1


@cache
def _node(numerator: int, level: int, is_infinite: bool) -> tuple[Scalar, Scalar]:
    """The distance and its derivative, at the parameter numerator/2^level."""
    with ctx.workprec(256):
        u = arb(numerator) / 2**level
        growth, rate = arb.pi() * u.sinh(), arb.pi() * u.cosh()
        if is_infinite:
            distance = (growth / 2).exp()
            return distance.mid(), (distance * rate / 2).mid()
        distance = 1 / (1 + (-growth).exp())
        return distance.mid(), (rate * distance / (1 + growth.exp())).mid()


def _tanh_sinh(ray: Ray, work: Work, tolerance: float) -> Scalar:
    def term(numerator: int, level: int) -> Scalar:
        work.spend(7)
        distance, weight = _node(numerator, level, ray.is_infinite)
        return ray.function(ray.length * distance) * weight

    centre = term(0, 1)
    near, far = (_outwards(term, direction, centre, tolerance) for direction in (-1, 1))
    terms = [*near, centre, *far]
    neglected = magnitude(near[-1]) + magnitude(far[-1])
    estimate, size = s.total(terms) * HALF, s.total(map(magnitude, terms)) * HALF
    for level in range(2, _FINEST_LEVEL + 1):
        reach, step = 2 ** (level - 1), HALF**level
        terms = [term(numerator, level) for numerator in range(1 - len(near) * reach, len(far) * reach, 2)]
        previous, estimate = estimate, estimate * HALF + s.total(terms) * step
        size = size * HALF + s.total(map(magnitude, terms)) * step
        error = magnitude(estimate - previous)
        if error + neglected <= size * tolerance * (10**4 if level == _FINEST_LEVEL else 1):
            return widened(estimate, error + neglected + size * tolerance**2) * ray.length
        if level > 3 and error > size * 0.03:
            break
    raise UnsupportedError(_UNSETTLED)


def _outwards(
    term: Callable[[int, int], Scalar], direction: int, centre: Scalar, tolerance: float
) -> list[Scalar]:
    """The terms of the coarsest level, as far as they matter."""
    terms, sizes = [], [magnitude(centre)]
    for count in range(1, _FURTHEST_NODE + 1):
        try:
            terms.append(term(direction * count, 1))
        except ImpreciseError:
            if len(terms) > 3 and sizes[-1] <= max(sizes) * tolerance:
                return terms
            break
        sizes.append(magnitude(terms[-1]))
        is_negligible = sizes[-1] <= max(sizes) * tolerance * 1e-3 and sizes[-2] <= max(sizes) * 1e-4
        if is_negligible and count >= (4 if max(sizes) > 0 else 8):
            return terms
    last = [undisplaced(value) for value in terms[-3:]]
    for sign in (1, -1):
        if len(last) == 3 and all(type(v) is arb for v in last) and 0 < sign * last[0] < sign * last[2]:
            raise DivergentError("an integral diverges", sign)
    raise UnsupportedError(_UNSETTLED)


@cache
def _legendre(count: int) -> list[tuple[Scalar, Scalar]]:
    with ctx.workprec(256):
        roots = (arb.legendre_p_root(count, k, weight=True) for k in range(count))
        return [(((root + 1) / 2).mid(), (weight / 2).mid()) for root, weight in roots]


def gauss(function: Function, lower: Scalar, upper: Scalar, work: Work, count: int) -> Scalar:
    work.spend(4 * count)
    width = upper - lower
    return s.total(function(lower + width * node) * weight for node, weight in _legendre(count)) * width


@cache
def _fejer(count: int) -> list[tuple[Scalar, Scalar]]:
    with ctx.workprec(256):
        angles = [arb.pi() * (2 * k + 1) / (2 * count) for k in range(count)]
        sums = [
            s.total((2 * j * t).cos() / (4 * j * j - 1) for j in range(1, count // 2 + 1)) for t in angles
        ]
        return [
            (((t.cos() + 1) / 2).mid(), ((1 - 2 * rest) / count).mid())
            for t, rest in zip(angles, sums, strict=True)
        ]


def _if_smooth(ray: Ray, work: Work, tolerance: float) -> Scalar | None:
    """A short rule that keeps away from the ends, where an inner integral is at its hardest."""
    rules = (_legendre(6), _legendre(9)) if work.second_opinion else (_fejer(10), _fejer(14))
    rough, fine = ([ray.function(ray.length * node) * weight for node, weight in rule] for rule in rules)
    error = magnitude(s.total(fine) - s.total(rough))
    if error <= s.total(map(magnitude, fine)) * tolerance:
        return widened(s.total(fine), error + magnitude(fine[0]) * tolerance**2) * ray.length
    return None


def _graded_gauss(ray: Ray, work: Work, tolerance: float) -> Scalar:
    """Adaptive, on ever wider panels in the logarithm of the distance."""
    count = 14 if tolerance < 1e-10 else 7
    result, size = ZERO, arb(0)

    def adaptive(function: Function, lower: Scalar, upper: Scalar, whole: Scalar, depth: int) -> Scalar:
        nonlocal size
        middle = (lower + upper) * HALF
        left, right = gauss(function, lower, middle, work, count), gauss(function, middle, upper, work, count)
        size = max(size, magnitude(left), magnitude(right))
        error = magnitude(left + right - whole)
        if error <= size * tolerance:
            return widened(left + right, error)
        if depth == 0:
            raise UnsupportedError(_UNSETTLED)
        first = adaptive(function, lower, middle, left, depth - 1)
        return first + adaptive(function, middle, upper, right, depth - 1)

    for direction in (-1, 1) if ray.is_infinite else (-1,):

        def logarithmic(v: Scalar, direction: int = direction) -> Scalar:
            distance = arb(v * direction).exp().mid()
            return ray.function(ray.length * distance) * distance

        for lower, upper in pairwise([ZERO, *(HALF**-n for n in range(1, 15))]):
            result += adaptive(logarithmic, lower, upper, gauss(logarithmic, lower, upper, work, count), 9)
            rest = magnitude(logarithmic(upper)) * upper
            if upper >= 4 and rest <= size * tolerance * 100 and (size > 0 or upper >= 64):
                result = widened(result, rest + size * tolerance)
                break
        else:
            raise UnsupportedError(_UNSETTLED)
    return result * ray.length
