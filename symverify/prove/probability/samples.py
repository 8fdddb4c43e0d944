"""The mean of a product of members of a family whose draws are stated to be independent.

It cannot decide a function of several draws at once, unless that is a product over all of them.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations

from symverify.prove.form import atoms, brackets, products, substitution
from symverify.prove.form.poly import ONE, Atom, Monomial, Poly, Variable, multiply, term
from symverify.prove.form.workspace import NoRuleError, current, note
from symverify.prove.probability import draws
from symverify.prove.probability.families import Family
from symverify.prove.probability.growth import Mean
from symverify.prove.probability.model import current_model

_Index = tuple[Poly, ...]
_MOST_MEMBERS = 4


def mean(world: Variable, monomial: Monomial, mean_of: Callable[[Poly], Poly]) -> Poly | None:
    found = draws.draws_in(term(monomial), world) if current_model().samples else []
    for sample, source in current_model().samples:
        names = {member.name for member in sample.members}
        if found and all(
            draws.kind_of(d).name in names and draws.kind_of(d).law == draws.ARBITRARY for d in found
        ):
            result = _of_draws(world, monomial, found, mean_of, sample.identical)
            if result is not None:
                current().used.add(source)
                return result
    return None


def _index(draw: Atom) -> _Index:
    return draws.place_of(draw)[: draws.kind_of(draw).family]


def _of_draws(
    world: Variable,
    monomial: Monomial,
    found: list[Atom],
    mean_of: Callable[[Poly], Poly],
    is_identical: bool,
) -> Poly | None:
    body = term(monomial)
    # A conditional mean depends on more than the draws that are written in it.
    if any(
        isinstance(atom.kind, Mean) and world in atom.arguments
        for atom in atoms.inner_atoms(body, under_binders=True)
    ):
        return None
    if not all(set(body.variables).issuperset(part.variables) for draw in found for part in _index(draw)):
        if len({draw.kind for draw in found}) > 1:
            return None
        try:
            index, factor = Family(world, found[0].kind).as_product(monomial)
        except NoRuleError:
            return None
        is_apart = all(_index(draw) == (atoms.value_of(index),) for draw in draws.draws_in(factor, world))
        return products.product_over(index, mean_of(factor)) if is_apart else None
    groups: dict[_Index, Poly] = {}
    for factor_ in monomial:
        indices = {_index(draw) for draw in draws.draws_in(term([factor_]), world)}
        if len(indices) != 1:
            return None
        [own] = indices
        groups[own] = groups.get(own, ONE) * term([factor_])
    if len(groups) > 1:
        note("the mean of a product of independent factors")
        return _joint(world, groups, frozenset(), mean_of) if len(groups) <= _MOST_MEMBERS else None
    [own] = groups
    first = (ONE,) * len(own)
    return mean_of(_moved(body, world, first)) if is_identical and own != first else None


def _moved(poly: Poly, world: Variable, index: _Index) -> Poly:
    def direct(atom: Atom) -> Poly | None:
        if not draws.is_draw(atom, world):
            return None
        return atom.kind.build(atom.operands[0], *index, *atom.operands[1 + len(index) :])

    return substitution.Rewriter(lambda atom: world in atom.arguments, direct)(poly)


def _joint(
    world: Variable,
    groups: dict[_Index, Poly],
    distinct: frozenset[tuple[_Index, _Index]],
    mean_of: Callable[[Poly], Poly],
) -> Poly:
    for first, second in combinations(groups, 2):
        same = multiply(brackets.delta(a - b) for a, b in zip(first, second, strict=True))
        if same and (first, second) not in distinct:
            merged = {index: part for index, part in groups.items() if index != second}
            merged[first] *= _moved(groups[second], world, first)
            apart = _joint(world, groups, distinct | {(first, second)}, mean_of)
            return apart + same * (_joint(world, merged, distinct, mean_of) - apart)
    return multiply(map(mean_of, groups.values()))
