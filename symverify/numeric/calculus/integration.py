"""Integrals of forms: cut at the jumps, then closed forms where there are any and quadrature for the rest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from flint import arb, fmpq

from symverify.numeric.calculus.breakpoints import between, landmarks, place, polynomial_roots
from symverify.numeric.calculus.closed_forms import closed_form
from symverify.numeric.calculus.quadrature import Function, Outlook, Ray, gauss, quadrature, rays
from symverify.numeric.calculus.series import infinite_sum
from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import Dual, magnitude, undisplaced, widened
from symverify.numeric.values.forms import Ring
from symverify.numeric.values.quotients import inside
from symverify.numeric.values.scalars import ONE, ZERO, Scalar
from symverify.numeric.values.work import DivergentError, UnsupportedError


class Range(NamedTuple):
    number: int
    """Of the variable in its ring."""
    lower: Any
    upper: Any


def integrate(ring: Ring, value: Scalar, ranges: Sequence[Range], absolutely: bool = False) -> Scalar:
    """The first range is the outermost, and the ends of the others may hold its variable."""
    if len(ranges) > 2:
        raise UnsupportedError("an integral has more than two dimensions")
    number, lower, upper = ranges[0]
    is_entire = all(ring.atoms[n].function == "exp" for n in ring.functions_in(value))
    is_finite = type(lower) is not float and type(upper) is not float
    if len(ranges) == 1 and is_entire and is_finite:
        # No order of the ends is needed, so they may hold the variable of an outer integral.
        closed, rest = _closed_part(ring, value, lower, upper)
        if s.is_zero(rest):
            return closed
    if (order := orientation(lower, upper)) <= 0:
        swapped = [Range(number, upper, lower), *ranges[1:]]
        return -integrate(ring, value, swapped, absolutely) if order else ZERO
    if len(ranges) == 2:
        return _iterated(ring, value, ranges[0], ranges[1], absolutely)
    return s.total(_smooth(ring, *piece, absolutely) for piece in _pieces(ring, value, ranges[0]))


def orientation(lower: Any, upper: Any) -> int:
    if type(lower) is float or type(upper) is float:
        low, high = (end if type(end) is float else 0 for end in (lower, upper))
        return int(high > low) - int(high < low)
    order = s.sign(undisplaced(upper - lower))
    if order == 0 and type(upper - lower) is Dual:
        raise UnsupportedError("a derivative of an integral over an empty range")
    return order


def _pieces(ring: Ring, value: Scalar, span: Range) -> Iterator[tuple[Scalar, Range]]:
    """Ranges on which every step with a polynomial argument is constant, and the form on each."""
    for n in ring.functions_in(value):
        atom = ring.atoms[n]
        coefficients = ring.coefficients(atom.arguments[0]) if atom.function == "step" else None
        if coefficients is None or (roots := polynomial_roots(coefficients)) is None:
            continue
        for lower, upper in pairwise(between(span.lower, span.upper, roots)):
            holds = ring.substitute(ring.atom(n), {span.number: inside(lower, upper)})
            yield from _pieces(ring, ring.substitute(value, {n: holds}), Range(span.number, lower, upper))
        return
    yield value, span


def _closed_part(ring: Ring, value: Scalar, lower: Any, upper: Any) -> tuple[Scalar, Scalar]:
    """The integral of the terms that have a closed form, and the other terms."""
    closed, rest = ZERO, {}
    groups = ring.by_functions(value)
    for functions, polynomial in groups.items():
        try:
            part = closed_form(ring, ring.form(polynomial), functions, lower, upper)
        except DivergentError:
            if len(groups) == 1:
                raise
            return ZERO, value  # Another term may cancel it.
        if part is None:
            rest.update({tuple(sorted(plain + functions)): c for plain, c in polynomial.items()})
        else:
            closed = closed + part
    return closed, ring.form(rest)


def _smooth(ring: Ring, value: Scalar, span: Range, absolutely: bool) -> Scalar:
    number, lower, upper = span
    closed, rest = (ZERO, value) if s.is_zero(value) else _closed_part(ring, value, lower, upper)
    if s.is_zero(rest):
        return closed

    def outlook(point: Scalar, direction: int) -> Function:
        # Expanding round the point cancels exactly what would cancel in rounding.
        shifted = ring.substitute(rest, {number: ring.atom(number) * direction + point})
        return lambda distance: ring.substitute(shifted, {number: distance})

    points, scale = landmarks(ring, rest, number, lower, upper)
    phase = _fastest_phase(ring, rest)
    if phase and len(phase) == 2:
        points = _with_periods(points, abs(s.approximate(phase[1])))
    for ray in rays(outlook, points, scale):
        try:
            closed = closed + quadrature(ray, ring.work)
        except (UnsupportedError, DivergentError):
            if not (ray.is_infinite and phase):
                raise
            closed = closed + _oscillating(ring, ray, phase, absolutely)
    return closed


def _fastest_phase(ring: Ring, value: Scalar) -> list[Scalar] | None:
    """The polynomial in the sine, cosine or imaginary exponential that turns fastest."""
    phases = []
    for atom in (ring.atoms[n] for n in ring.functions_in(value)):
        if atom.function in ("sin", "cos", "exp") and (coefficients := ring.coefficients(atom.arguments[0])):
            phase = [s.call("im" if atom.function == "exp" else "re", undisplaced(c)) for c in coefficients]
            if len(phase) > 1 and not s.may_be_zero(phase[-1]):
                phases.append(phase)
    return max(phases, key=lambda phase: (len(phase), abs(s.approximate(phase[-1]))), default=None)


def _with_periods(points: list[Any], frequency: float) -> list[Any]:
    """More cuts in a range that holds many periods."""
    found = points[:1]
    for lower, upper in pairwise(points):
        if type(lower) is not float and type(upper) is not float:
            count = int(min((place(upper) - place(lower)) * frequency / 40, 30)) + 1
            found += [lower + (upper - lower) * fmpq(k, count) for k in range(1, count)]
        found.append(upper)
    return found


def _oscillating(ring: Ring, ray: Ray, phase: list[Scalar], absolutely: bool) -> Scalar:
    """As a series, with one term for each half turn of the leading part of the phase."""
    work, root = ring.work, fmpq(1, len(phase) - 1)

    def edge(turns: Scalar) -> Scalar:
        return s.power(s.divide((turns + fmpq(1, 7)) * arb.pi(), abs(phase[-1])), root)

    def half_turn(turns: Scalar) -> Scalar:
        if not s.is_whole(turns):
            raise UnsupportedError("only whole turns have a meaning")
        ends = edge(turns), edge(turns + 1)
        rough, fine = (gauss(ray.function, *ends, work, count) for count in (12, 20))
        return widened(fine, magnitude(fine - rough)) if turns < 8 else fine

    first = quadrature(Ray(ray.function, edge(ONE + 1)), work)
    return first + infinite_sum(half_turn, 2, work, absolutely)


def _iterated(ring: Ring, value: Scalar, outer: Range, inner: Range, absolutely: bool) -> Scalar:
    def section(point: Scalar) -> Scalar:
        fixed = {outer.number: point}
        ends = (end if type(end) is float else ring.substitute(end, fixed) for end in inner[1:])
        return integrate(ring, ring.substitute(value, fixed), [Range(inner.number, *ends)], absolutely)

    points, scale = landmarks(ring, value, *outer)
    return s.total(quadrature(ray, ring.work, True) for ray in rays(plain_outlook(section), points, scale))


def plain_outlook(function: Function) -> Outlook:
    return lambda point, direction: lambda distance: function(point + distance * direction)
