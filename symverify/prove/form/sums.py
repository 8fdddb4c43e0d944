"""Finite sums. Each is split over its terms, and then into the parts that bound indices connect.

A sum whose limits depend on another's index stays nested inside it. Sums over different ranges are
unrelated until an `Alignment` cuts them alike.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from math import comb

from symverify.prove.form import atoms, brackets, digits, matrices, ranges, signs, substitution
from symverify.prove.form.poly import (
    ANY_SIGN,
    INTEGER,
    NONZERO,
    NULL,
    ONE,
    Atom,
    Factor,
    Monomial,
    Poly,
    Range,
    Signs,
    Variable,
    collect,
    multiply,
    separate,
    term,
    total,
)
from symverify.prove.form.workspace import current, spend


class Sum(atoms.Binding):
    def __str__(self) -> str:
        return "Σ"

    def close(self, variables: Sequence[Variable], body: Poly) -> Poly:
        return sum_over(variables, body)

    def derive(self, atom: Atom, derivative: Callable[[Poly], Poly]) -> Poly:
        variables, body = atoms.opened(atom)
        return sum_over(variables, derivative(body))

    def signs(self, atom: Atom) -> Signs:
        return sign_of_sum(*atoms.opened(atom))

    def is_whole(self, atom: Atom) -> bool:
        variables, body = atoms.opened(atom)
        return all(variable.range.sort == INTEGER for variable in variables) and signs.is_whole(body)


def sign_of_sum(variables: Sequence[Variable], body: Poly) -> Signs:
    known = signs.of(body)
    if known & NONZERO == NONZERO:
        return ANY_SIGN
    return known if all(signs.is_inhabited(variable.range) for variable in variables) else known | NULL


def sum_over(variables: Sequence[Variable], poly: Poly) -> Poly:
    """The variables' ranges must be finite, and must not depend on each other."""
    for variable in variables:
        if (values := ranges.few_values(variable, poly)) is not None:
            others = [other for other in variables if other != variable]
            return sum_over(others, total(substitution.substitute(poly, {variable: v}) for v in values))
    if not variables:
        return poly
    # Before the terms are parted, so that those without the bracket are cut at the same place.
    if len(poly) > 1 and (pieces := _cut_whole(list(variables), poly)) is not None:
        return pieces
    groups = collect(poly, lambda atom: any(variable in variables for variable in atom.arguments))
    return total(_sum_of_monomial(list(variables), inside) * outside for inside, outside in groups.items())


def _sum_of_monomial(variables: list[Variable], monomial: Monomial) -> Poly:
    spend(2 + len(monomial))
    inner, body = opened_sums(monomial, lambda atom: has_free_limits(atom, variables))
    if inner:
        return sum_over([*variables, *inner], body)
    for rule in (_contracted, _marginalised, digits.summed, matrices.cancelled, _cut_at_step):
        if (result := rule(variables, monomial)) is not None:
            return result
    return multiply(_bound(*component) for component in components(variables, monomial))


def has_free_limits(atom: Atom, variables: Sequence[Variable]) -> bool:
    markers = atom.head.operands[1]
    return not any(v in variables for slot, v in enumerate(atom.arguments) if -slot - 1 in markers.variables)


def opened_sums(
    monomial: Monomial, wanted: Callable[[Atom], bool] = lambda atom: True
) -> tuple[list[Variable], Poly]:
    """New variables, and a form whose sum over them is the monomial."""
    variables: list[Variable] = []
    kept: list[Factor] = []
    bodies = []
    for atom, exponent in monomial:
        if isinstance(atom.kind, Sum) and exponent > 0 and exponent.denominator == 1 and wanted(atom):
            for _ in range(int(exponent)):
                inner, body = atoms.opened(atom)
                variables += inner
                bodies.append(body)
        else:
            kept.append((atom, exponent))
    return variables, multiply([term(kept), *bodies])


def components(
    variables: Sequence[Variable], monomial: Monomial
) -> Iterator[tuple[list[Variable], Monomial]]:
    """The variables and factors that hang together. Factors without any of the variables are left out."""
    left = list(variables)
    while left:
        group = [left.pop(0)]
        for variable in group:
            near = {other for atom, _ in monomial if variable in atom.arguments for other in atom.arguments}
            group += [other for other in left if other in near]
            left = [other for other in left if other not in near]
        yield group, tuple(factor for factor in monomial if not set(group).isdisjoint(factor[0].arguments))


def _bound(variables: list[Variable], monomial: Monomial) -> Poly:
    if variables[0].range.sort == INTEGER and all(atom.kind is atoms.INDEX for atom, _ in monomial):
        exponent = monomial[0][1] if monomial else 0
        if exponent >= 0 and exponent.denominator == 1:
            return _sum_of_power(variables[0].range, int(exponent))
    if (alignment := current().alignment) is not None:
        for variable in variables:
            if (pieces := alignment.pieces(variable, term(monomial))) is not None:
                return _sum_of_pieces(variables, variable, term(monomial), pieces)
    return atoms.bind(Sum(), variables, term(monomial))


def _sum_of_pieces(variables: list[Variable], cut: Variable, body: Poly, pieces: list[ranges.Piece]) -> Poly:
    others = [variable for variable in variables if variable != cut]
    return total(sum_over([*others, *piece.variables], piece.of(body, cut)) for piece in pieces)


def _sum_of_power(span: Range, exponent: int) -> Poly:
    lower, upper = ranges.ends(span)
    spend(exponent**2)
    found: list[Poly] = []
    for degree in range(exponent + 1):
        telescoped = (upper + 1) ** (degree + 1) - lower ** (degree + 1)
        lesser = total(known * comb(degree + 1, k) for k, known in enumerate(found))
        found.append((telescoped - lesser) * Fraction(1, degree + 1))
    return found[-1] * brackets.step(upper - lower + 2)


def _contracted(variables: list[Variable], monomial: Monomial) -> Poly | None:
    """A δ picks one term, provided that it lies in the range."""
    choices = [
        (atom, variable, value)
        for atom, _ in monomial
        if isinstance(atom.kind, brackets.Delta)
        for variable in atom.arguments
        if variable in variables and (value := ranges.root_of(atom.operands[0], variable)) is not None
    ]
    if not choices:
        return None
    inside = next((choice for choice in choices if signs.lies_in(choice[2], choice[1].range)), None)
    delta, variable, value = inside or choices[0]
    body = term(separate(monomial, lambda atom: atom == delta)[1])
    mask = ONE if inside else ranges.mask(value, variable.range)
    picked = brackets.guarded(mask, lambda: substitution.substitute(body, {variable: value}))
    return sum_over([other for other in variables if other != variable], picked)


def _marginalised(variables: list[Variable], monomial: Monomial) -> Poly | None:
    for variable in variables:
        if variable.range.sort != INTEGER:
            kind = next((atom.kind for atom, _ in monomial if variable in atom.arguments), None)
            if kind is not None and (found := kind.summed(variable, monomial)) is not None:
                return sum_over([other for other in variables if other != variable], found)
    return None


def _cut_at_step(variables: list[Variable], monomial: Monomial) -> Poly | None:
    return _cut_whole(variables, term(monomial))


def _cut_whole(variables: list[Variable], body: Poly) -> Poly | None:
    if brackets.Step() in body.kinds:
        for variable in variables:
            if (pieces := ranges.cut_at_step(variable, body, variables)) is not None:
                return _sum_of_pieces(variables, variable, body, pieces)
    return None
