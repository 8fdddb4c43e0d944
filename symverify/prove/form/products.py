"""Finite products, split over factors. A product of positive factors is the exponential of a sum.

A product of sums is never multiplied out.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from symverify.prove.form import (
    atoms,
    exponentials,
    factoring,
    powers,
    ranges,
    signs,
    special,
    substitution,
    sums,
)
from symverify.prove.form.poly import (
    ANY_SIGN,
    NEGATIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Atom,
    Poly,
    Rational,
    Signs,
    Variable,
    as_poly,
    multiply,
)
from symverify.prove.form.workspace import NoRuleError, current, note


class Product(atoms.Binding):
    def __str__(self) -> str:
        return "Π"

    def close(self, variables: Sequence[Variable], body: Poly) -> Poly:
        return product_over(variables[0], body)

    def derive(self, atom: Atom, derivative: Callable[[Poly], Poly]) -> Poly:
        variables, body = atoms.opened(atom)
        change = derivative(body)
        if change and not signs.is_nonzero(body):
            raise NoRuleError("the derivative of a product needs its factors not to be 0")
        return atom.poly * sums.sum_over(variables, change / body)

    def signs(self, atom: Atom) -> Signs:
        known = signs.of(atoms.opened(atom)[1])
        return (ANY_SIGN if known & NEGATIVE else POSITIVE | NULL) & (known | NONZERO)

    def is_whole(self, atom: Atom) -> bool:
        return signs.is_whole(atoms.opened(atom)[1])


def product_over(variable: Variable, body: Poly) -> Poly:
    if (values := ranges.few_values(variable, body)) is not None:
        return multiply(substitution.substitute(body, {variable: value}) for value in values)
    if (pieces := ranges.cut_at_step(variable, body, [variable])) is not None:
        return _product_of_pieces(variable, body, pieces)
    powers.require_real(body)
    number, factors = factoring.factor(body)
    parts = []
    for base, exponent in factors:
        if exponent.denominator == 1:
            sign, base = factoring.oriented(base)
            number *= sign ** abs(int(exponent))
        parts.append(_of_power(variable, base, exponent))
    return multiply([_of_power(variable, as_poly(number), 1), *parts])


def _of_power(variable: Variable, base: Poly, exponent: Rational) -> Poly:
    if variable not in base.variables:
        return exponentials.power(base**exponent, sums.sum_over([variable], as_poly(1)))
    return _of_base(variable, base) ** exponent


def _of_base(variable: Variable, base: Poly) -> Poly:
    lower, upper = ranges.ends(variable.range)
    if (slope := ranges.slope_in(base, variable)) is not None and signs.is_nonnegative(upper - lower + 1):
        least, most = (substitution.substitute(base, {variable: end}) for end in (lower, upper)[::slope])
        if signs.is_positive(least):
            return special.gamma(most + 1) * special.reciprocal_gamma(least)
    if signs.is_positive(base):
        note("a product of positive factors is the exponential of a sum")
        return exponentials.exp(sums.sum_over([variable], exponentials.log(base)))
    alignment = current().alignment
    if alignment is not None and (pieces := alignment.pieces(variable, base)) is not None:
        return _product_of_pieces(variable, base, pieces)
    return atoms.bind(Product(), [variable], base)


def _product_of_pieces(variable: Variable, body: Poly, pieces: list[ranges.Piece]) -> Poly:
    factors = []
    for piece in pieces:
        factor = piece.of(body, variable) + 1 - piece.mask
        factors.append(product_over(piece.variables[0], factor) if piece.variables else factor)
    return multiply(factors)
