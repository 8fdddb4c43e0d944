"""Exponentials, logarithms and powers with a symbolic exponent.

An exponential splits over terms and a logarithm, always of an absolute value, over factors. A power whose
base may be 0 or of either sign stays whole until a split into cases settles that.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from symverify.prove.form import atoms, brackets, factoring, powers, products, signs, sums, trigonometry
from symverify.prove.form.poly import (
    ANY_SIGN,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Atom,
    Kind,
    Poly,
    Signs,
    as_poly,
    multiply,
    product,
    term,
    total,
)
from symverify.prove.form.workspace import UndefinedError, note


class Exp(Kind):
    """The exponential of one monomial; the coefficient is the atom's exponent."""

    def build(self, *operands: Poly) -> Poly:
        return exp(operands[0])

    def slope(self, operand: Poly) -> Poly:
        return exp(operand)

    def signs(self, atom: Atom) -> Signs:
        return POSITIVE

    def enclose(self, *operands: Any) -> Any:
        return operands[0].exp()


class Log(Kind):
    """The logarithm of the absolute value of a prime, an atom or a sum that does not factor."""

    def build(self, *operands: Poly) -> Poly:
        return log(operands[0])

    def slope(self, operand: Poly) -> Poly:
        return 1 / operand

    def signs(self, atom: Atom) -> Signs:
        [argument] = atom.operands
        known = signs.of(argument)
        if known & NONZERO == NONZERO:
            return ANY_SIGN
        return signs.of((-argument if known & NEGATIVE else argument) - 1)

    def is_defined(self, atom: Atom) -> bool:
        return signs.is_nonzero(atom.operands[0])

    def enclose(self, *operands: Any) -> Any:
        return abs(operands[0]).log()


class Power(Kind):
    continuous = False

    def build(self, *operands: Poly) -> Poly:
        return power(*operands)

    def derive(self, atom: Atom, derivative: Callable[[Poly], Poly]) -> Poly:
        base, exponent = atom.operands
        result = exponent * power(base, exponent - 1) * derivative(base)
        return result + atom.poly * log(base) * change if (change := derivative(exponent)) else result

    def signs(self, atom: Atom) -> Signs:
        return NONNEGATIVE if signs.is_nonnegative(atom.operands[0]) else ANY_SIGN

    def bounds(self, atom: Atom) -> Iterator[tuple[Poly, Signs]]:
        if signs.is_nonzero(atom.operands[0]):
            yield atom.poly, NONZERO

    def is_defined(self, atom: Atom) -> bool:
        base, exponent = atom.operands
        return (signs.is_whole(exponent) or signs.is_nonnegative(base)) and (
            signs.is_nonnegative(exponent) or signs.is_nonzero(base)
        )


def exp(poly: Poly) -> Poly:
    real, imaginary = powers.real_and_imaginary(poly)
    parts = []
    for monomial, value in real:
        inner = term(monomial)
        if inner.atom is not None and isinstance(inner.atom.kind, Log):
            parts.append(powers.absolute(inner.atom.operands[0], value))
        else:
            parts.append(product([(atoms.intern(Exp(), [[inner]]), value)]))
    if imaginary:
        note("Euler's formula")
        parts.append(_turn(imaginary))
    return multiply(parts)


def _turn(angle: Poly) -> Poly:
    cosine, sine = trigonometry.cos_and_sin(angle)
    return cosine + sine * powers.imaginary_unit() if sine else cosine


def log(poly: Poly) -> Poly:
    """`ln |poly|`."""
    powers.require_real(poly)
    value, factors = factoring.factor(poly)
    if not value:
        raise UndefinedError("it takes the logarithm of zero")
    numbers = [atoms.make(Log(), as_poly(prime)) * times for prime, times in powers.primes(value)]
    return total([*numbers, *(_log_of_base(base) * exponent for base, exponent in factors)])


def _log_of_base(base: Poly) -> Poly:
    atom = base.atom
    if atom is not None:
        if isinstance(atom.kind, Exp):
            return atom.operands[0]
        if isinstance(atom.kind, powers.Abs):
            return log(atom.operands[0])
        if isinstance(atom.kind, Power) and signs.is_nonzero(atom.operands[0]):
            return atom.operands[1] * log(atom.operands[0])
        if isinstance(atom.kind, products.Product):
            variables, body = atoms.opened(atom)
            return sums.sum_over(variables, log(body))
    if len(base) == 1 and atom is None:
        return log(base)
    return atoms.intern(Log(), [[base], [-base]]).poly


def power(base: Poly, exponent: Poly) -> Poly:
    """`base ** exponent`, where a negative base needs a whole exponent or an odd root."""
    if (number := exponent.constant) is not None:
        if number.denominator % 2 == 0 or number.denominator == 1:
            return base**number
        powers.require_real(base)
        magnitude = powers.absolute(base, number)
        return magnitude * (2 * brackets.step(base) - 1) if number.numerator % 2 else magnitude
    powers.require_real(base)
    inner = base.atom
    if (
        inner is not None
        and isinstance(inner.kind, Power)
        and all(map(signs.is_whole, (inner.operands[1], exponent)))
    ):
        return power(inner.operands[0], inner.operands[1] * exponent)
    known = signs.of(base)
    if known == POSITIVE:
        return exp(exponent * log(base))
    powers.require_real(exponent)
    if known == NULL:
        return brackets.delta(exponent)
    if known == NEGATIVE and signs.is_whole(exponent):
        return exp(exponent * log(base)) * _turn(trigonometry.pi() * exponent)
    return atoms.make(Power(), base, exponent)
