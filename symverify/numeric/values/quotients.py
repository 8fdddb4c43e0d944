"""Quotients of polynomials in one unknown, from which all the roots of an equation can be read."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

from flint import arb, fmpq, fmpq_poly

from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import undisplaced
from symverify.numeric.values.scalars import HALF, ONE, ZERO, Lifted, Scalar
from symverify.numeric.values.spectra import real_roots
from symverify.numeric.values.work import EvaluationError, SymbolicError, UndefinedError, Work

_HIGHEST_DEGREE = 24
_MOST_CASES = 24
_UNIT = fmpq_poly([1])


class Line:
    """What the quotients in one unknown share. A formula by cases takes the case that holds at `near`."""

    def __init__(self, work: Work, near: Scalar) -> None:
        self.tag = s.new_tag()
        self.work = work
        self.near = near
        self.is_exact = True
        """False once a ball has been replaced by its centre."""
        self.switches: list[fmpq_poly] = []
        """The polynomials at whose roots another case takes over."""

    def unknown(self) -> Quotient:
        return Quotient(self, fmpq_poly([0, 1]), _UNIT)

    def parts(self, value: Scalar) -> tuple[fmpq_poly | None, fmpq_poly]:
        if type(value) is Quotient and value.line is self:
            return value.above, value.below
        if type(value) is arb and abs(value) < 2**500:
            self.is_exact = False
            value = s.rational_near(value, 60)
        return (fmpq_poly([value]) if type(value) is fmpq else None), _UNIT


class Quotient(Lifted):
    """Without a numerator it is some other function. That may still drop out, as ln t does from its slope."""

    __slots__ = ("above", "below", "line")

    def __init__(self, line: Line, above: fmpq_poly | None, below: fmpq_poly) -> None:
        self.tag = line.tag
        self.line = line
        if above is not None and below.degree() > 0:
            common = above.gcd(below)
            above, below = above // common, below // common
        if above is not None:
            line.work.spend(8 + above.degree() + below.degree())
        is_short = above is not None and max(above.degree(), below.degree()) <= _HIGHEST_DEGREE
        self.above, self.below = (above, below) if is_short else (None, _UNIT)

    def _other_function(self) -> Quotient:
        return Quotient(self.line, None, _UNIT)

    def plus(self, other: Scalar) -> Scalar:
        above, below = self.line.parts(other)
        if above is None or self.above is None:
            return self._other_function()
        return Quotient(self.line, self.above * below + above * self.below, self.below * below)

    def times(self, other: Scalar) -> Scalar:
        if s.is_zero(other):
            return ZERO
        above, below = self.line.parts(other)
        if above is None or self.above is None:
            return self._other_function()
        return Quotient(self.line, self.above * above, self.below * below)

    def sign(self) -> int:
        if self.above is None:
            raise SymbolicError("a sign depends on the unknown")
        product = self.above * self.below
        self.line.switches.append(product)
        return s.sign(product(self.line.near))

    def call(self, name: str, *arguments: Scalar) -> Scalar:
        if name in s.REAL_LINEAR and self.above is not None:
            return ZERO if name == "im" else self
        if name == "abs" and self.above is not None:
            return self * (self.sign() or ONE)
        if name == "binomial" and s.is_whole(arguments[1]):
            return s.binomial_by_formula(*arguments)
        if name == "power" and self.above and s.is_whole(exponent := arguments[1]):
            above, below = (self.above, self.below) if exponent >= 0 else (self.below, self.above)
            if (times := abs(s.whole(exponent))) <= _HIGHEST_DEGREE:
                return Quotient(self.line, above**times, below**times)
        return self._other_function()


class Crossings(NamedTuple):
    roots: list[Scalar]
    edges: list[Scalar]
    """The poles, and the places at which another case takes over."""
    is_exact: bool


def crossings(work: Work, function: Callable[[Scalar], list[Scalar]], near: Scalar) -> Crossings | None:
    """Of the last of its values that varies. `None` unless that is a quotient in each of its cases."""
    roots: list[Scalar] = []
    edges: list[Scalar] = []
    is_exact, places = True, [near]
    for count, place in enumerate(places):
        line = Line(work, place)
        try:
            values = function(line.unknown())
        except UndefinedError:
            values = []
        except EvaluationError:
            return None
        varying = [
            value for value in values if type(value) is Quotient and (value.above is None or value.above)
        ]
        for value in varying[-1:]:
            if value.above is None:
                return None
            roots += _new_roots(value.above, roots, work)
            edges += _new_roots(value.below, edges, work)
        for switch in dict(zip(map(str, line.switches), line.switches, strict=True)).values():
            if new := _new_roots(switch, edges, work):
                edges += new
                places[count + 1 :] = rationals_between(edges)
        if len(places) > _MOST_CASES or not (values or line.switches or count):
            return None
        is_exact &= line.is_exact
    return Crossings(sorted(roots, key=s.midpoint), edges, is_exact)


def _new_roots(polynomial: fmpq_poly, known: list[Scalar], work: Work) -> list[Scalar]:
    work.spend(10 + 15 * max(polynomial.degree(), 0) ** 2)
    roots = real_roots(polynomial) if polynomial.degree() > 0 else []
    return [root for root in roots if not any(s.may_be_zero(root - other) for other in known)]


def rationals_between(numbers: list[Scalar], share: Scalar = HALF, reach: Scalar = ONE) -> list[Scalar]:
    """A short one in each of the intervals into which they cut the line."""
    ends = sorted({s.rational_near(number, 50) for number in numbers})
    ends = [ends[0] - reach / (1 - share), *ends, ends[-1] + reach / share] if ends else []
    exact = [(low + (high - low) * share, low, high) for low, high in pairwise(ends)]
    return [short if low < (short := s.shortened(number)) < high else number for number, low, high in exact]


def inside(lower: Any, upper: Any) -> Scalar:
    """A point of an interval whose ends may be infinite."""
    if type(lower) is float:
        return ZERO if type(upper) is float else undisplaced(upper) - 1
    return undisplaced(lower + 1 if type(upper) is float else (lower + upper) * HALF)
