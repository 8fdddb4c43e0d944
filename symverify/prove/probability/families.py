"""Averaging out a family of independent scalar draws, one member at a time.

It cannot decide a function of the whole family, unless that is a product over the members or a function of
one statistic whose law is known.
"""

from __future__ import annotations

from symverify.prove.form import atoms, brackets, exponentials, extrema, products, substitution, sums
from symverify.prove.form.poly import (
    ONE,
    Atom,
    Kind,
    Monomial,
    Poly,
    Variable,
    collect,
    fresh_variable,
    multiply,
    term,
    total,
)
from symverify.prove.form.workspace import NoRuleError, note
from symverify.prove.probability import averages, draws, statistics


class Family:
    """Draws of one kind, on which no other draw in sight depends."""

    def __init__(self, world: Variable, kind: Kind) -> None:
        self.world = world
        self.kind = kind

    def members(self, poly: Poly) -> list[Atom]:
        return [draw for draw in draws.draws_in(poly, self.world) if draw.kind == self.kind]

    def averaged(self, poly: Poly, distinct: frozenset[tuple[Atom, Atom]] = frozenset()) -> Poly:
        """The mean given all the other draws, where the pairs in `distinct` are different members."""
        groups = collect(poly, lambda atom: self.kind in atom.head.kinds and bool(self.members(atom.poly)))
        return total(self._of_term(monomial, distinct) * rest for monomial, rest in groups.items())

    def _of_term(self, monomial: Monomial, distinct: frozenset[tuple[Atom, Atom]]) -> Poly:
        if not monomial:
            return ONE
        indices, body = sums.opened_sums(monomial, self._has_fixed_limits)
        if indices:
            return sums.sum_over(indices, self.averaged(body, distinct))
        first, *others = members = self.members(body)
        if not all(set(body.variables).issuperset(member.arguments) for member in members):
            found = self._by_statistic(body)
            return self._of_product(monomial) if found is None else found
        for other in others:
            if (first, other) not in distinct and (other, first) not in distinct:
                places = zip(draws.place_of(first), draws.place_of(other), strict=True)
                if same := multiply(brackets.delta(a - b) for a, b in places):
                    note("different members of a family are independent")
                    merged = self.averaged(substitution.replace_atom(body, other, first.poly), distinct)
                    apart = self._of_term(monomial, distinct | {(first, other)}) if same != ONE else merged
                    return apart + same * (merged - apart)
        law = draws.law_of(first)
        variable = fresh_variable(law.support)
        in_variable = substitution.replace_atom(body, first, atoms.value_of(variable))
        return self.averaged(averages.average(law, variable, in_variable), distinct)

    def _has_fixed_limits(self, atom: Atom) -> bool:
        return not any(map(self.members, atoms.ends_of(atoms.opened(atom)[0])))

    def _by_statistic(self, body: Poly) -> Poly | None:
        """The family may enter through one sum or extreme only, whose own law is known."""
        for atom in atoms.inner_atoms(body):
            if isinstance(atom.kind, (sums.Sum, extrema.Maximum)) and self._has_fixed_limits(atom):
                (index, *others), general = atoms.opened(atom)
                members = self.members(general)
                if others or len(members) != 1 or atoms.value_of(index) not in draws.place_of(members[0]):
                    continue
                if (found := statistics.law_of(atom.kind, index, general, members[0])) is not None:
                    law, value, variable = found
                    if not self.members(in_variable := substitution.replace_atom(body, atom, value)):
                        note("the distribution of a sum or extreme of independent variables")
                        return averages.average(law, variable, in_variable)
        return None

    def _of_product(self, monomial: Monomial) -> Poly:
        index, body = self.as_product(monomial)
        return products.product_over(index, self.averaged(body))

    def as_product(self, monomial: Monomial) -> tuple[Variable, Poly]:
        """An index, and independent factors whose product over it is the monomial."""
        index: Variable | None = None
        factors = []
        for atom, exponent in monomial:
            variable, factor = self._factors_of(atom)
            index = variable if index is None else index
            if variable.range != index.range:
                raise NoRuleError("these products run over different members")
            factors.append(factor.renamed({variable: index}) ** exponent)
        assert index is not None
        body = multiply(factors)
        # Each factor must use only members of its own.
        places = zip(*map(draws.place_of, self.members(body)), strict=True)
        if not any(set(place) == {atoms.value_of(index)} for place in places):
            raise NoRuleError("the factors of this product are not independent")
        note("the mean of a product of independent factors")
        return index, body

    def _factors_of(self, atom: Atom) -> tuple[Variable, Poly]:
        if isinstance(atom.kind, products.Product) and self._has_fixed_limits(atom):
            [variable], body = atoms.opened(atom)
            return variable, body
        if isinstance(atom.kind, exponentials.Exp):
            [exponent] = atom.operands[0].terms
            random = [factor for factor in exponent if self.members(factor[0].poly)]
            inner, power = random[0]
            if (
                len(random) == power == 1
                and isinstance(inner.kind, sums.Sum)
                and self._has_fixed_limits(inner)
            ):
                (variable, *others), body = atoms.opened(inner)
                scale = term(factor for factor in exponent if factor not in random)
                return variable, exponentials.exp(scale * sums.sum_over(others, body))
        raise NoRuleError("there is no rule for this function of a whole family")
