"""A sum or product whose first or last term divides by zero, so that the step is defined nowhere."""

from __future__ import annotations

from symverify.core import expr as x
from symverify.core.conditions import conditions_of
from symverify.core.evidence import Evidence, Finding
from symverify.core.printing import plain
from symverify.core.sizes import same_size
from symverify.core.traverse import substitute

_WHOLE = (x.Domain.NATURAL, x.Domain.INTEGER)


def pole_at_an_end(relation: x.Relation) -> Evidence | None:
    for condition in conditions_of(relation.left, relation.right):
        if not isinstance(condition, x.ForAll) or condition.where is not None or not _has_terms(condition):
            continue
        needed = condition.body
        if not (isinstance(needed, x.Relation) and needed.sign == "!=" and needed.right == x.ZERO):
            continue
        for end in (condition.lower, condition.upper):
            divisor = substitute(needed.left, {condition.variable.name: end})
            if any(same_size(factor, x.ZERO) for factor in _factors(divisor)):
                place = f"{plain(condition.variable)} = {plain(end)}"
                return Evidence(Finding.DEGENERATE, f"the term at {place} divides by zero")
    return None


def _has_terms(ranged: x.Ranged) -> bool:
    is_size = isinstance(ranged.upper, x.Symbol) and ranged.upper.domain in _WHOLE
    return ranged.lower in (x.ZERO, x.ONE) and (is_size or ranged.upper == x.INFINITY)


def _factors(product: x.Expr) -> list[x.Expr]:
    if isinstance(product, x.Mul):
        return [factor for part in product.factors for factor in _factors(part)]
    return [product]
