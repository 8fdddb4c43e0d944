"""Φ, Γ and its relatives, and the floor.

Γ is kept as its reciprocal, which has no poles, so that 1/Γ(a) = a/Γ(a + 1) holds for every a. There is no
rule for the reflection formula, and the duplication formula is used only under an `Alignment`.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import factorial, floor
from typing import Any

from symverify.prove.form import atoms, exponentials, powers, signs, trigonometry
from symverify.prove.form.poly import (
    ANY_SIGN,
    NONNEGATIVE,
    ONE,
    POSITIVE,
    ZERO,
    Atom,
    Kind,
    Poly,
    Signs,
    as_poly,
    multiply,
    total,
)
from symverify.prove.form.workspace import current, note, spend


class NormalCdf(Kind):
    def build(self, *operands: Poly) -> Poly:
        return normal_cdf(operands[0])

    def slope(self, operand: Poly) -> Poly:
        return normal_pdf(operand)

    def signs(self, atom: Atom) -> Signs:
        return POSITIVE

    def bounds(self, atom: Atom) -> Iterator[tuple[Poly, Signs]]:
        yield 1 - atom.poly, POSITIVE
        yield atom.poly - Fraction(1, 2), signs.of(atom.operands[0])

    def enclose(self, *operands: Any) -> Any:
        import flint

        return (-operands[0] / flint.arb(2).sqrt()).erfc() / 2


def normal_cdf(poly: Poly) -> Poly:
    powers.require_real(poly)
    if not poly:
        return as_poly(Fraction(1, 2))
    return atoms.make(NormalCdf(), poly) if poly.leading > 0 else 1 - atoms.make(NormalCdf(), -poly)


def normal_pdf(poly: Poly) -> Poly:
    return exponentials.exp(poly**2 / -2) / powers.sqrt(2 * trigonometry.pi())


class Shifting(Kind):
    """A function with a recurrence from a to a + 1, which an `Alignment` may apply."""


def _shift(argument: Poly) -> int:
    alignment = current().alignment
    return 0 if alignment is None else alignment.gamma_shift(argument)


class ReciprocalGamma(Shifting):
    def build(self, *operands: Poly) -> Poly:
        return reciprocal_gamma(operands[0])

    def slope(self, operand: Poly) -> Poly:
        return -reciprocal_gamma(operand) * Polygamma(0).build(operand)

    def signs(self, atom: Atom) -> Signs:
        [argument] = atom.operands
        if signs.is_positive(argument):
            return POSITIVE
        return NONNEGATIVE if signs.is_whole(argument) else ANY_SIGN

    def enclose(self, *operands: Any) -> Any:
        return operands[0].rgamma()


def reciprocal_gamma(poly: Poly) -> Poly:
    powers.require_real(poly)
    if signs.is_whole(poly) and signs.is_nonnegative(-poly):
        return ZERO
    if (number := poly.constant) is not None:
        whole = -floor(1 - number)
        spend(abs(whole))
        base = number - whole
        known = {1: ONE, Fraction(1, 2): 1 / powers.sqrt(trigonometry.pi())}
        at_base = known.get(base) or atoms.make(ReciprocalGamma(), as_poly(base))
        return at_base * rising(poly, -whole) if whole < 0 else at_base / rising(as_poly(base), whole)
    alignment = current().alignment
    if alignment is not None and alignment.is_doubled(poly):
        note("the duplication formula for Γ")
        halves = reciprocal_gamma(poly / 2) * reciprocal_gamma((poly + 1) / 2)
        return halves * powers.sqrt(trigonometry.pi()) * exponentials.power(as_poly(2), 1 - poly)
    if shift := _shift(poly):
        note("Γ(a + 1) = a Γ(a)")
    return rising(poly, shift) * atoms.make(ReciprocalGamma(), poly + shift)


def gamma(poly: Poly) -> Poly:
    return 1 / reciprocal_gamma(poly)


def rising(start: Poly, count: int) -> Poly:
    spend(count)
    return multiply(start + offset for offset in range(count))


class Polygamma(Shifting):
    order: int

    def build(self, *operands: Poly) -> Poly:
        [poly] = operands
        powers.require_real(poly)
        number = poly.constant
        shift = _shift(poly) if number is None else floor(1 - number)
        spend(abs(shift))
        between = total((poly + k) ** (-self.order - 1) for k in range(min(shift, 0), max(shift, 0)))
        scale: int = (-1) ** self.order * factorial(self.order) * (1 if shift < 0 else -1)
        return self._at(poly + shift) + between * scale

    def _at(self, poly: Poly) -> Poly:
        """With the values at 1 and ½ that ζ(2) and ζ(4) give."""
        if poly.constant == Fraction(1, 2):
            at_one = self._at(ONE) * ((2 << self.order) - 1)
            return at_one if self.order else at_one - exponentials.log(as_poly(4))
        if poly == ONE and self.order in (1, 3):
            return trigonometry.pi() ** (self.order + 1) / (6 if self.order == 1 else 15)
        return atoms.make(self, poly)

    def slope(self, operand: Poly) -> Poly:
        return Polygamma(self.order + 1).build(operand)

    def is_defined(self, atom: Atom) -> bool:
        return signs.is_positive(atom.operands[0])


class Binomial(Kind):
    """Stays whole only while Γ(n + 1) may have a pole."""

    continuous = False

    def build(self, *operands: Poly) -> Poly:
        n, k = operands
        powers.require_real(n, k)
        if (count := k.constant) is not None and count.denominator == 1:
            return rising(n - k + 1, int(count)) / factorial(int(count)) if count >= 0 else ZERO
        if signs.is_positive(n + 1):
            return gamma(n + 1) * reciprocal_gamma(k + 1) * reciprocal_gamma(n - k + 1)
        return atoms.make(self, n, k)

    def is_defined(self, atom: Atom) -> bool:
        return False


class Floor(Kind):
    continuous = False

    def build(self, *operands: Poly) -> Poly:
        [poly] = operands
        powers.require_real(poly)
        whole = total(Poly({m: 1}) * floor(value) for m, value in poly if signs.is_whole(Poly({m: 1})))
        rest = poly - whole
        if signs.is_nonnegative(rest) and signs.is_positive(1 - rest):
            return whole
        return whole + atoms.make(self, rest)

    def bounds(self, atom: Atom) -> Iterator[tuple[Poly, Signs]]:
        yield atom.operands[0] - atom.poly, NONNEGATIVE
        yield atom.poly + 1 - atom.operands[0], POSITIVE

    def is_whole(self, atom: Atom) -> bool:
        return True
