"""A step in which every density is stated to be a Gaussian is a step about Gaussians and their integrals.

It cannot use such a fact in a step that also holds another marginal or conditional of that density.
"""

from __future__ import annotations

from collections.abc import Sequence

from symverify.core import expr as x
from symverify.core.claim import Fact
from symverify.core.expr import Expr
from symverify.core.traverse import contains, free_symbols, rewrite, walk
from symverify.core.unfold import unfold
from symverify.prove.form.workspace import current
from symverify.prove.probability.model import STATED


def with_formulas(relation: x.Relation, facts: Sequence[Fact]) -> x.Relation:
    """The unfolded relation, with no density left if the facts give a formula for each."""
    formulas: dict[Expr, tuple[x.NormalDensity, int]] = {}
    for source, fact in enumerate(facts):
        match unfold(fact.statement):
            case x.Relation(x.Density(of=(outcome,)) as density, "=", x.NormalDensity() as formula):
                if fact.basis in STATED and _is_law_of(outcome.value, formula):
                    formulas[density] = formula, source
    written = [node for node in walk(relation) if isinstance(node, x.Density)]
    if not written or not all(node in formulas for node in written):
        return relation
    if not all(_is_stated_for_all(node, formulas) for node in walk(relation)):
        return relation
    current().used.update(formulas[node][1] for node in written)

    def explicit(node: Expr) -> Expr:
        if isinstance(node, x.Total):
            return x.Integral(node.body, node.variable, -x.INFINITY, x.INFINITY)
        return formulas[node][0] if node in formulas else node

    found = rewrite(relation, explicit)
    assert isinstance(found, x.Relation)
    return found


def _is_law_of(value: Expr, formula: x.NormalDensity) -> bool:
    if not isinstance(value, x.Symbol) or formula.point != value or contains(formula, x.Density):
        return False
    return value.name not in free_symbols(x.And((formula.mean, formula.covariance)))


def _is_stated_for_all(node: Expr, formulas: dict[Expr, tuple[x.NormalDensity, int]]) -> bool:
    """A formula may be put under a binder of its density's own arguments, but not of a name it only uses."""
    if not isinstance(node, (x.Binder, x.Derivative)):
        return True
    inside = [part for part in walk(node.body) if part in formulas]
    names = {node.variable.name} if isinstance(node, x.Binder) else set(free_symbols(node.variable))
    if isinstance(node, x.Total) and not any(formulas[part][0].point == node.variable for part in inside):
        return False
    return all(
        names & free_symbols(part).keys() == names & free_symbols(formulas[part][0]).keys() for part in inside
    )
