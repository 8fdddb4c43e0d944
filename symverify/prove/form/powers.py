"""Reciprocals, roots and absolute values, taken factor by factor.

It cannot take a root out of a sum of roots, or see that two different bases are equal.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import floor
from typing import Any

from symverify.prove.form import atoms, brackets, factoring, signs
from symverify.prove.form.poly import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    ONE,
    POSITIVE,
    ZERO,
    Atom,
    Kind,
    Poly,
    Rational,
    Signs,
    as_poly,
    collect,
    multiply,
    product,
    term,
    whole_power,
)
from symverify.prove.form.workspace import NoRuleError, UndefinedError

_LARGEST_FACTORED_BITS = 96


class Group(Kind):
    """A prime, or a sum that does not factor, under an exponent below 1."""

    reducible = True

    def __str__(self) -> str:
        return ""

    def build(self, *operands: Poly) -> Poly:
        return operands[0]

    def reduced(self, atom: Atom, exponent: Rational) -> Poly | None:
        [base] = atom.operands
        whole = floor(exponent)
        if whole == 0 or (whole < 0 and base.constant is None):
            return None
        return base**whole * (term([(atom, exponent - whole)]) if exponent != whole else 1)

    def slope(self, operand: Poly) -> Poly:
        return ONE

    def enclose(self, *operands: Any) -> Any:
        return operands[0]


class Abs(Kind):
    reducible = True

    def build(self, *operands: Poly) -> Poly:
        return absolute(operands[0])

    def reduced(self, atom: Atom, exponent: Rational) -> Poly | None:
        even = int(exponent / 2) * 2
        return atom.operands[0] ** even * product([(atom, exponent - even)]) if even else None

    def slope(self, operand: Poly) -> Poly:
        # 0 at 0, which is right wherever the whole has a derivative there.
        if signs.is_nonzero(operand):
            return operand / absolute(operand)
        return brackets.step(operand) - brackets.step(-operand)

    def signs(self, atom: Atom) -> Signs:
        return signs.raised(signs.of(atom.operands[0]), 2)

    def bounds(self, atom: Atom) -> Iterator[tuple[Poly, Signs]]:
        yield atom.poly - atom.operands[0], NONNEGATIVE
        yield atom.poly + atom.operands[0], NONNEGATIVE

    def enclose(self, *operands: Any) -> Any:
        return abs(operands[0])


def imaginary_unit() -> Poly:
    return atoms.make(signs.IMAGINARY)


def real_and_imaginary(poly: Poly) -> tuple[Poly, Poly]:
    if not signs.is_complex(poly):
        return poly, ZERO
    parts = {bool(unit): part for unit, part in collect(poly, lambda a: a.kind == signs.IMAGINARY).items()}
    real, imaginary = parts.get(False, ZERO), parts.get(True, ZERO)
    if signs.is_complex(real) or signs.is_complex(imaginary):
        raise NoRuleError("there is no rule for this function of a complex number")
    return real, imaginary


def conjugate(poly: Poly) -> Poly:
    real, imaginary = real_and_imaginary(poly)
    return real - imaginary * imaginary_unit() if imaginary else real


def require_real(*polys: Poly) -> None:
    if any(map(signs.is_complex, polys)):
        raise NoRuleError("there is no rule for this function of a complex number")


def primes(value: Rational) -> list[tuple[int, int]]:
    """The prime powers in `|value|`. A very large part is left whole."""
    if value in (1, -1):
        return []
    import flint

    found = []
    for whole, sign in ((abs(value.numerator), 1), (value.denominator, -1)):
        effort = {} if whole.bit_length() <= _LARGEST_FACTORED_BITS else {"trial_limit": 1000}
        found += [(int(prime), sign * int(times)) for prime, times in flint.fmpz(whole).factor(**effort)]
    return found


def _raised(base: Poly, exponent: Rational) -> Poly:
    """A power of one of the bases that `factor` gives."""
    if len(base) == 1 and base.constant is None:
        [(monomial, value)] = base
        if value == 1:
            return product([(atom, own * exponent) for atom, own in monomial])
    return product([(atoms.intern(Group(), [[base]]), exponent)])


def power(poly: Poly, exponent: Rational) -> Poly:
    """A negative exponent promises that `poly` is not 0, and a fractional one that it is not negative."""
    if not poly:
        if exponent < 0:
            raise UndefinedError("it divides by zero")
        return ZERO
    if exponent.denominator != 1:
        require_real(poly)
        return _root(poly, exponent)
    if (number := poly.constant) is not None:
        return as_poly(whole_power(number, int(exponent)))
    if signs.is_complex(poly):
        return (conjugate(poly) / (poly * conjugate(poly))) ** -exponent
    value, factors = factoring.factor(poly)
    if not value:
        raise UndefinedError("it divides by zero")
    parts = [as_poly(whole_power(value, int(exponent)))]
    for base, own in factors:
        if len(base) > 1 and own.denominator == 1:
            sign, base = factoring.oriented(base)
            parts.append(as_poly(sign ** abs(int(own * exponent))))
        parts.append(_raised(base, own * exponent))
    return multiply(parts)


def _root(poly: Poly, exponent: Rational) -> Poly:
    value, factors = factoring.factor(poly)
    if not value:
        return power(ZERO, exponent)
    # If only one factor could be negative, and no other is 0, the promise settles its sign.
    known = [signs.raised(signs.of(base), own) for base, own in factors]
    doubtful = [position for position, sign in enumerate(known) if sign not in (POSITIVE, NEGATIVE)]
    settled: dict[int, Signs] = {}
    if len(doubtful) == 1 and factors[doubtful[0]][1] % 2 == 1:
        is_negative = (known.count(NEGATIVE) + (value < 0)) % 2
        settled[doubtful[0]] = NONPOSITIVE if is_negative else NONNEGATIVE
    parts = [_raised(as_poly(prime), times * exponent) for prime, times in primes(value)]
    for position, (base, own) in enumerate(factors):
        sign = NONNEGATIVE if own.denominator != 1 else settled.get(position) or signs.of(base)
        parts.append(_absolute_power(base, own * exponent, sign))
    return multiply(parts)


def _absolute_power(base: Poly, exponent: Rational, sign: Signs) -> Poly:
    if exponent % 2 == 0:
        return base**exponent
    if sign & NONZERO == NONZERO:
        return product([(atoms.intern(Abs(), [[base], [-base]]), exponent)])
    base = -base if sign & NEGATIVE else base
    return base**exponent if exponent.denominator == 1 else _raised(base, exponent)


def absolute(poly: Poly, exponent: Rational = 1) -> Poly:
    """`|poly| ** exponent`."""
    if signs.is_complex(poly):
        return (poly * conjugate(poly)) ** (Fraction(exponent) / 2)
    known = signs.of(poly)
    if known & NONZERO != NONZERO:
        return (-poly if known & NEGATIVE else poly) ** exponent
    value, factors = factoring.factor(poly)
    parts = [as_poly(max(value, -value)) ** exponent]
    for base, own in factors:
        parts.append(_absolute_power(base, own * exponent, NONNEGATIVE if own % 1 else signs.of(base)))
    return multiply(parts)


def sqrt(poly: Poly | Rational) -> Poly:
    return as_poly(poly) ** Fraction(1, 2)
