"""Quotients of polynomials in one unknown, from which all the roots of an equation can be read."""

from __future__ import annotations

from flint import arb, fmpq, fmpq_poly

from symverify.numeric.values import scalars as s
from symverify.numeric.values.scalars import ONE, ZERO, Lifted, Scalar
from symverify.numeric.values.spectra import real_roots
from symverify.numeric.values.work import SymbolicError, Work

_HIGHEST_DEGREE = 24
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

    def roots(self, value: Scalar) -> list[Scalar] | None:
        """`None` if `value` is no quotient of polynomials."""
        above = self.parts(value)[0]
        if above is None:
            return None
        self.work.spend(20 + 15 * max(above.degree(), 0) ** 2)
        return real_roots(above) if above.degree() > 0 else []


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
