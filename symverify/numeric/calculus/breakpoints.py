"""Where a form in one variable has its kinks, poles and peaks."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise
from math import pi, tan
from typing import Any

from flint import acb, arb, fmpq, fmpq_poly

from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import Dual, components, undisplaced
from symverify.numeric.values.forms import Ring
from symverify.numeric.values.scalars import HALF, ONE, Scalar
from symverify.numeric.values.spectra import real_roots
from symverify.numeric.values.work import (
    EvaluationError,
    ImpreciseError,
    KinkError,
    UndefinedError,
    UnsupportedError,
)

_SCANNED = 61


def place(point: Any) -> float:
    """Of a scalar or an infinite end."""
    return point if type(point) is float else s.approximate(undisplaced(point)).real


def between(lower: Any, upper: Any, points: Iterable[Scalar]) -> list[Any]:
    """The ends and the points that lie between them, in order and without repeats."""
    found = [lower]
    for point in [*sorted((p for p in points if place(lower) <= place(p) <= place(upper)), key=place), upper]:
        if float in (type(point), type(found[-1])) or s.ball(undisplaced(gap := point - found[-1])) > 1e-40:
            found.append(point)
        elif not all(map(s.may_be_zero, components(gap)[1:])):
            raise KinkError
        elif point is upper:
            found[max(len(found) - 1, 1) :] = [upper]
    return found


def polynomial_roots(coefficients: list[Scalar]) -> list[Scalar] | None:
    """The real ones; `None` if they cannot be enclosed."""
    if any(type(undisplaced(c)) is acb for c in coefficients):
        return None
    match coefficients:
        case [_]:
            return []
        case [constant, slope]:
            return [s.divide(-constant, slope)]
        case [c, b, a]:
            discriminant = b * b - 4 * a * c
            if s.may_be_zero(undisplaced(discriminant)):
                return [s.divide(-b, 2 * a)]
            if s.sign(discriminant) < 0:
                return []
            return [s.divide(s.sqrt(discriminant) * sign - b, 2 * a) for sign in (1, -1)]
    if not all(type(c) is fmpq for c in coefficients):
        return None
    return real_roots(fmpq_poly(coefficients))


def landmarks(ring: Ring, value: Scalar, number: int, lower: Any, upper: Any) -> tuple[list[Any], Scalar]:
    """The points at which to cut the range, and the smallest scale on which the form varies."""
    points: list[Scalar] = []
    scales: list[Scalar] = []
    for atom in (ring.atoms[n] for n in ring.functions_in(value)):
        if atom.variables != {number}:
            continue
        argument = atom.arguments[0]
        coefficients = ring.coefficients(argument)
        if atom.function in ("step", "power", "log"):
            roots = polynomial_roots(coefficients) if coefficients else None
            if roots is None:
                roots = scanned_roots(ring, argument, number, lower, upper, atom.function == "step")
            points += roots
        if atom.function == "floor" and coefficients and len(coefficients) == 2:
            points += _whole_levels(coefficients, lower, upper)
        if coefficients and atom.function not in ("step", "sin", "cos"):
            with suppress(ImpreciseError, UndefinedError):
                real = [s.rational_near(s.call("re", undisplaced(c)), 40) for c in coefficients]
                turning = polynomial_roots([c * k for k, c in enumerate(real)][1:]) if real[2:] else []
                points += [p for p in turning or () if all(abs(place(p) - place(q)) > 1e-9 for q in points)]
                if atom.function in ("exp", "normal_cdf") and real[1:] and real[-1]:
                    scales.append(s.rational_near(s.power(abs(real[-1]), fmpq(-1, len(real) - 1))))
                    if len(real) == 2 and type(lower) is float and type(upper) is float:
                        points.append(s.rational_near(arb(-real[0] / real[1])))
    return between(lower, upper, points), min(scales, default=ONE)


def _whole_levels(line: list[Scalar], lower: Any, upper: Any) -> list[Scalar]:
    if type(lower) is float or type(upper) is float:
        return []
    low, high = sorted(int(place(line[0] + line[1] * end)) for end in (lower, upper))
    return [s.divide(level - line[0], line[1]) for level in range(low, min(high, low + _SCANNED) + 1)]


def scanned_roots(
    ring: Ring, value: Scalar, number: int, lower: Any, upper: Any, is_jump: bool
) -> list[Scalar]:
    """Changes of sign on a grid. One that is missed keeps quadrature from settling."""

    def height(point: Scalar) -> Scalar | None:
        try:
            found = ring.substitute(value, {number: point})
        except (UndefinedError, ImpreciseError):
            return None
        if is_jump and type(found) is Dual:
            raise UnsupportedError("a derivative moves a jump that has no closed form")
        s.approximate(found := undisplaced(found))
        return None if type(found) is acb else arb(found).mid()

    shares = [(k + 0.382) / _SCANNED for k in range(_SCANNED)]
    a, b = place(lower), place(upper)
    if type(lower) is float and type(upper) is float:
        grid = [2 * tan(pi * (share - 0.5)) for share in shares]
    elif type(lower) is float or type(upper) is float:
        reach = [3 * tan(pi * share / 2) for share in shares]
        grid = [b - r for r in reversed(reach)] if type(lower) is float else [a + r for r in reach]
    else:
        grid = [a + (b - a) * share for share in shares]
    roots = []
    for (left, low), (right, high) in pairwise((arb(t), height(arb(t))) for t in grid):
        if low is None or high is None or not low * high < 0:
            continue
        for _ in range(40):
            # The Illinois method keeps the root between its last two points.
            middle = ((left * high - right * low) / (high - low)).mid()
            try:
                level = height(middle)
            except EvaluationError:
                level = None
            if level is None or level == 0 or abs(middle - right) < 1e-50:
                break
            left, low = (right, high) if level * high < 0 else (left, low * HALF)
            right, high = middle, level
        roots.append(middle + arb(0, 1e-48))
    return roots
