"""`≈` between formulas, as a claim about the limit that the text names."""

from __future__ import annotations

from symverify.core import expr as x
from symverify.core.traverse import free_symbols
from symverify.read.prose.statements import Limit
from symverify.read.scan.stream import joined


def in_the_limit(relation: x.Relation, limit: Limit) -> x.Relation:
    """Without a stated order, the judges take that of the last term shown."""
    symbols = free_symbols(relation)
    name = joined(limit.name) if limit.name else min(symbols) if len(symbols) == 1 else ""
    variable = symbols.get(name)
    if variable is None or variable.shape != x.SCALAR:
        return relation
    point = x.INFINITY if limit.is_infinite else x.ZERO
    terms = relation.right.terms if isinstance(relation.right, x.Add) else (relation.right,)
    if limit.order is None:
        return relation.replace(right=x.Add((*terms, x.Order(variable, variable, point))))
    bound = variable ** (-limit.order if limit.is_infinite else limit.order)
    return relation.replace(sign="=", right=x.Add((*terms, x.Order(bound, variable, point, "o"))))
