"""Inequalities between entropies and divergences: Gibbs' inequality, and Shannon's basic ones.

It cannot show that a divergence is strictly positive, nor bound one from below by more than 0.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from symverify.prove.form import atoms, exponentials, signs, sums
from symverify.prove.form.linear import Row, contradiction
from symverify.prove.form.poly import NEGATIVE, POSITIVE, ZERO, Poly, Variable, collect, term, total
from symverify.prove.form.workspace import note
from symverify.prove.probability import densities, pointwise
from symverify.prove.probability.densities import Marginal
from symverify.prove.probability.independence import subsets
from symverify.prove.probability.model import current_model

_MOST_VARIABLES = 4


def lower_bounds(poly: Poly) -> Iterator[Poly]:
    """Forms that are no larger, by E[g] ≥ −c ln E[exp(−g/c)] with g a sum of logarithms."""
    for weight in pointwise.weights(poly):
        bound = set(weight.variables.values())
        logarithms, rest = [], []
        for monomial, scale in collect(poly, lambda atom: isinstance(atom.kind, sums.Sum)).items():
            atom = term(monomial).atom
            body = None if atom is None else weight.lift(atom)
            if body is not None and _is_plain_sum(body * scale, bound):
                logarithms.append(body * scale)
            else:
                rest.append(term(monomial) * scale)
        inside = total(logarithms)
        scales = collect(inside, lambda atom: not bound.isdisjoint(atom.arguments)).values()  # noqa: B023
        outside = collect(
            total(rest), lambda a: isinstance(a.kind, exponentials.Log) and a.poly.has(sums.Sum)
        )
        for scale in dict.fromkeys([*scales, *(part for key, part in outside.items() if key)]):
            if signs.of(scale) in (POSITIVE, NEGATIVE):
                size = scale if signs.is_positive(scale) else -scale
                ratio = weight.mean(exponentials.exp(-inside / size))
                # A total that is not written may be infinite.
                if all(a in atoms.inner_atoms(poly) for a in ratio.atoms if isinstance(a.kind, sums.Sum)):
                    note("Gibbs' inequality")
                    yield total(rest) - size * exponentials.log(ratio)


def _is_plain_sum(poly: Poly, bound: set[Variable]) -> bool:
    varying = collect(poly, lambda atom: not bound.isdisjoint(atom.arguments))
    return all(
        not m or ((a := term(m).atom) is not None and not isinstance(a.kind, Marginal)) for m in varying
    )


def by_shannon(poly: Poly) -> bool:
    """Whether the form is a positive combination of mutual informations and of discrete entropies."""
    totals, variables = pointwise.totals_in(poly)
    marginals = [a for atom in totals for a in atoms.opened(atom)[1].atoms if isinstance(a.kind, Marginal)]
    rows = [Row(-poly, True)]
    for density in {densities.parts_of(atom)[0]: None for atom in marginals}:
        if len(variables) > _MOST_VARIABLES or any(part.variables for part in density.parameters):
            return False
        entropy = {}
        everything = frozenset(variables)
        for group in subsets(everything):
            bound = [variables[name] for name in sorted(group)]
            mass = density.marginal({variable.range.sort: atoms.value_of(variable) for variable in bound})
            entropy[group] = -sums.sum_over(bound, mass * exponentials.log(mass)) if group else ZERO
        for first, second in combinations(variables, 2):
            for given in subsets(everything - {first, second}):
                apart = entropy[given | {first}] + entropy[given | {second}]
                rows.append(Row(apart - entropy[given | {first, second}] - entropy[given], False))
        for name in sorted(everything & current_model().discrete):
            rows.append(Row(entropy[everything] - entropy[everything - {name}], False))
    note("Shannon's inequalities")
    return contradiction(rows) is not None
