"""Sines and cosines, expanded by the addition formulas, with sin² written as 1 − cos².

It knows the values at multiples of π/12, and no identity between inverse functions.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from symverify.prove.form import atoms, powers, signs
from symverify.prove.form.poly import (
    ANY_SIGN,
    NONNEGATIVE,
    NONZERO,
    ONE,
    POSITIVE,
    ZERO,
    Atom,
    Kind,
    Poly,
    Rational,
    Signs,
    product,
    term,
)
from symverify.prove.form.workspace import NoRuleError, current, note

Turn = tuple[Poly, Poly]
"""A cosine and a sine."""

_LARGEST_MULTIPLE = 24


class Pi(Kind):
    def signs(self, atom: Atom) -> Signs:
        return POSITIVE

    def bounds(self, atom: Atom) -> Iterator[tuple[Poly, Signs]]:
        yield atom.poly - Fraction(333, 106), POSITIVE
        yield Fraction(355, 113) - atom.poly, POSITIVE

    def enclose(self, *operands: Any) -> Any:
        import flint

        return flint.arb.pi()


class Wave(Kind):
    def bounds(self, atom: Atom) -> Iterator[tuple[Poly, Signs]]:
        yield 1 - atom.poly, NONNEGATIVE
        yield 1 + atom.poly, NONNEGATIVE


def _sign_on_half_turn(angle: Poly) -> Signs:
    """The sign of the sine, if the angle lies between 0 and π."""
    ends = signs.of(angle) | signs.of(pi() - angle)
    return ends if ends in (POSITIVE, NONNEGATIVE) else ANY_SIGN


class Cos(Wave):
    def build(self, *operands: Poly) -> Poly:
        return cos_and_sin(operands[0])[0]

    def slope(self, operand: Poly) -> Poly:
        return -cos_and_sin(operand)[1]

    def signs(self, atom: Atom) -> Signs:
        return _sign_on_half_turn(atom.operands[0] + pi() / 2)

    def enclose(self, *operands: Any) -> Any:
        return operands[0].cos()


class Sin(Wave):
    reducible = True

    def build(self, *operands: Poly) -> Poly:
        return cos_and_sin(operands[0])[1]

    def reduced(self, atom: Atom, exponent: Rational) -> Poly | None:
        if exponent < 2:
            return None
        return (1 - atoms.make(Cos(), *atom.operands) ** 2) * product([(atom, exponent - 2)])

    def slope(self, operand: Poly) -> Poly:
        return cos_and_sin(operand)[0]

    def signs(self, atom: Atom) -> Signs:
        return _sign_on_half_turn(atom.operands[0])

    def enclose(self, *operands: Any) -> Any:
        return operands[0].sin()


class Alternating(Wave):
    """−1 to the power of a whole monomial."""

    reducible = True
    continuous = False

    def build(self, *operands: Poly) -> Poly:
        return cos_and_sin(pi() * operands[0])[0]

    def reduced(self, atom: Atom, exponent: Rational) -> Poly | None:
        return None if exponent == 1 else atom.poly if exponent % 2 == 1 else ONE

    def signs(self, atom: Atom) -> Signs:
        return NONZERO

    def is_whole(self, atom: Atom) -> bool:
        return True


class Arc(Kind):
    """An odd inverse function with values between −π/2 and π/2."""

    def turn(self, value: Poly) -> Turn:
        raise NotImplementedError

    def build(self, *operands: Poly) -> Poly:
        [value] = operands
        powers.require_real(value)
        if not value:
            return ZERO
        if value.leading < 0:
            return -self.build(-value)
        if value.kinds <= {powers.Group()}:
            for part in (Fraction(1, 6), Fraction(1, 4), Fraction(1, 3), Fraction(1, 2)):
                if self.turn(value) == _of_pi(part):
                    return pi() * part
        return atoms.make(self, value)

    def signs(self, atom: Atom) -> Signs:
        return signs.of(atom.operands[0])

    def bounds(self, atom: Atom) -> Iterator[tuple[Poly, Signs]]:
        yield pi() / 2 - atom.poly, NONNEGATIVE
        yield pi() / 2 + atom.poly, NONNEGATIVE


class Arctan(Arc):
    def turn(self, value: Poly) -> Turn:
        cosine = 1 / powers.sqrt(1 + value**2)
        return cosine, value * cosine

    def slope(self, operand: Poly) -> Poly:
        return 1 / (1 + operand**2)

    def enclose(self, *operands: Any) -> Any:
        return operands[0].atan()


class Arcsin(Arc):
    def turn(self, value: Poly) -> Turn:
        return powers.sqrt(1 - value**2), value

    def slope(self, operand: Poly) -> Poly:
        return 1 / powers.sqrt(1 - operand**2)

    def is_defined(self, atom: Atom) -> bool:
        return signs.is_nonnegative(1 - atom.operands[0] ** 2)

    def enclose(self, *operands: Any) -> Any:
        return operands[0].asin()


def pi() -> Poly:
    return atoms.make(Pi())


def cos_and_sin(angle: Poly) -> Turn:
    powers.require_real(angle)
    if len(angle) > 1:
        note("the addition formulas")
    result = ONE, ZERO
    for monomial, value in angle:
        result = _added(result, _of_term(term(monomial), value))
    return result


def _added(first: Turn, second: Turn) -> Turn:
    return first[0] * second[0] - first[1] * second[1], first[1] * second[0] + first[0] * second[1]


def _of_term(unit: Poly, value: Rational) -> Turn:
    if unit == pi() and (turn := _of_pi(value)) is not None:
        return turn
    if unit.has(Pi) and value.denominator == 1 and signs.is_whole(count := unit / pi()):
        return _alternating(count) if value % 2 else ONE, ZERO
    alignment = current().alignment
    divisor = value.denominator if alignment is None else alignment.angle_divisor(unit, value.denominator)
    times = int(value * divisor)
    if abs(times) > _LARGEST_MULTIPLE or unit == ONE:
        unit, times = unit * max(value, -value), 1 if value > 0 else -1
    else:
        unit /= divisor
    if unit.atom is not None and isinstance(unit.atom.kind, Arc):
        single = unit.atom.kind.turn(*unit.atom.operands)
    else:
        single = atoms.make(Cos(), unit), atoms.make(Sin(), unit)
    result = single
    for _ in range(abs(times) - 1):
        result = _added(result, single)
    return result if times > 0 else (result[0], -result[1])


def _alternating(count: Poly) -> Poly:
    if len(count) != 1:
        raise NoRuleError("there is no rule for this power of −1")
    [(monomial, _)] = count
    return atoms.make(Alternating(), term((atom, 1) for atom, _ in monomial))


def _of_pi(multiple: Rational) -> Turn | None:
    if 12 % multiple.denominator:
        return None
    # k/12 = k/3 − k/4
    half, twelfths = Fraction(1, 2), int(multiple * 12) % 24
    third, quarter = (ONE * half, powers.sqrt(3) * half), (powers.sqrt(2) * half, powers.sqrt(2) * -half)
    result = ONE, ZERO
    for turn, times in ((third, twelfths % 6), (quarter, twelfths % 8)):
        for _ in range(times):
            result = _added(result, turn)
    return result
