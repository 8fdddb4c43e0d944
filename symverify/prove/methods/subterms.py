"""Finding one term inside another, where both may be sums over indices.

A match is only a proposal. What makes it safe to use is that its cofactor is defined.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from symverify.prove.form import atoms, matching, signs, substitution, sums
from symverify.prove.form.matching import Binding
from symverify.prove.form.poly import Factor, Monomial, Poly, Variable, product, term
from symverify.prove.form.workspace import spend

_MOST_COPIES = 2
"""How many factors of a power of a sum are opened."""


class View(NamedTuple):
    """A monomial is `around` the sum of the `factors` over the `variables`."""

    variables: tuple[Variable, ...]
    factors: Monomial
    around: Callable[[Poly], Poly] = lambda poly: poly

    def summed(self, body: Poly, without: Sequence[Variable] = ()) -> Poly:
        return self.around(sums.sum_over([v for v in self.variables if v not in without], body))


def views(monomial: Monomial, around: Callable[[Poly], Poly] = lambda poly: poly) -> Iterator[View]:
    """The monomial with its sums opened, and then with each further level of nested sums opened."""
    kept = [(a, e - _MOST_COPIES) for a, e in monomial if _is_open_sum((a, e)) and e > _MOST_COPIES]
    capped = tuple((a, min(e, _MOST_COPIES) if _is_open_sum((a, e)) else e) for a, e in monomial)
    variables, body = sums.opened_sums(capped)
    body *= term(kept)
    if len(body) == 1 and body.leading == 1:
        view = View(tuple(variables), next(iter(body.terms)), around)
        yield view
        if any(_is_open_sum(factor) and factor not in kept for factor in view.factors):
            yield from views(view.factors, view.summed)


def _is_open_sum(factor: Factor) -> bool:
    return isinstance(factor[0].kind, sums.Sum) and factor[1] > 0 and factor[1].denominator == 1


class Match(NamedTuple):
    """The view is the sum of `cofactor` times the pattern at `binding`, over all but the `used` variables."""

    binding: Binding
    cofactor: Poly
    used: list[Variable]


def matches(pattern: View, unknowns: Sequence[Variable], view: View, least: int = 1) -> Iterator[Match]:
    """At least `least` factors are found in the view. The others are divided by, so must not be 0."""
    open_variables = {*pattern.variables, *unknowns}
    factors = sorted(pattern.factors, key=lambda f: (f[0].kind is atoms.INDEX, -len(f[0].arguments)))
    seen: list[Binding] = []

    def extend(position: int, binding: Binding, found: int) -> Iterator[Binding]:
        if position == len(factors):
            if found >= least and len(binding) == len(open_variables) and binding not in seen:
                seen.append(binding)
                yield binding
            return
        atom, exponent = factors[position]
        is_there = False
        for other, own in view.factors:
            if other.kind == atom.kind and (own > 0) == (exponent > 0):
                spend()
                for larger in matching.match_atom(atom, other, open_variables, binding):
                    is_there = True
                    yield from extend(position + 1, larger, found + 1)
        is_settled = all(v in binding or v not in open_variables for v in atom.arguments)
        if is_settled and not is_there and (exponent < 0 or signs.is_nonzero(atom.poly)):
            yield from extend(position + 1, binding, found)

    for binding in extend(0, {}, 0):
        if (match := _completed(pattern, unknowns, view, binding)) is not None:
            yield match


def _completed(pattern: View, unknowns: Sequence[Variable], view: View, binding: Binding) -> Match | None:
    used = []
    for variable in pattern.variables:
        image = atoms.variable_in(binding[variable])
        if image is None or image not in view.variables or image in used:
            return None
        ends = [substitution.substitute(end, binding) for end in atoms.ends_of([variable])]
        if image.range.sort != variable.range.sort or ends != atoms.ends_of([image]):
            return None
        used.append(image)
    outer = {variable: binding[variable] for variable in unknowns}
    if any(variable in used for value in outer.values() for variable in value.variables):
        return None
    if any(variable in used for atom, _ in pattern.factors for variable in atom.arguments):
        return None
    found = substitution.substitute(term(pattern.factors), binding)
    if len(found) != 1:
        return None
    [(inside, value)] = found
    powers = dict(view.factors)
    for atom, exponent in inside:
        own = powers.get(atom, 0)
        if own >= 0 and own < exponent and not signs.is_nonzero(atom.poly):
            return None
        powers[atom] = own - exponent
    cofactor = product(list(powers.items())) / value
    return None if any(variable in used for variable in cofactor.variables) else Match(outer, cofactor, used)
