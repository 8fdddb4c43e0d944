"""A density's variable that is stated to take a few values, in a step that names one of them.

Its sums are written out, and its probabilities add up to 1. It cannot normalise a joint density.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symverify.core import expr as x
from symverify.core.claim import Basis, Fact
from symverify.core.expr import Expr
from symverify.core.traverse import free_symbols, rational_value, rewrite, substitute, walk
from symverify.core.unfold import unfold
from symverify.prove.form.workspace import current


def _stated_values(facts: Sequence[Fact]) -> Iterator[tuple[str, list[Expr], int]]:
    for source, fact in enumerate(facts):
        statement = unfold(fact.statement)
        if fact.basis is Basis.ASSUMPTION and isinstance(statement, x.Or):
            pairs = [
                part.children for part in statement.parts if isinstance(part, x.Relation) and part.sign == "="
            ]
            numbers = {rational_value(value) for _, value in pairs} - {None}
            if len(numbers) == len(statement.parts) and len({name for name, _ in pairs}) == 1:
                yield from (
                    (name.name, [v for _, v in pairs], source)
                    for name, _ in pairs[:1]
                    if isinstance(name, x.Symbol)
                )


def written_out(relation: x.Relation, facts: Sequence[Fact]) -> tuple[x.Relation, list[tuple[Expr, int]]]:
    """The relation with those sums written out, and the equations for its densities with their sources."""
    named = {
        n.variable for n in walk(relation) if isinstance(n, x.Outcome) and rational_value(n.value) is not None
    }
    equations: list[tuple[Expr, int]] = []
    for name, values, source in _stated_values(facts) if named else ():
        if name in named:
            expanded = relation.map(lambda side: _expanded(side, name, values))  # noqa: B023
            current().used.update([source] if expanded != relation else [])
            relation = expanded
            for node in dict.fromkeys(walk(relation)):
                is_own = isinstance(node, x.Density) and [outcome.variable for outcome in node.of] == [name]
                if is_own and isinstance(node, x.Density) and name not in free_symbols(node):
                    each = tuple(node.replace(of=(x.Outcome(name, value),)) for value in values)
                    equations.append((x.Relation(x.Add(each), "=", x.ONE), source))
    return relation, list(dict.fromkeys(equations))


def _expanded(side: Expr, name: str, values: list[Expr]) -> Expr:
    def written(node: Expr) -> Expr:
        if isinstance(node, x.Total) and not node.integral and node.variable.name == name:
            return x.Add(tuple(substitute(node.body, {name: value}) for value in values))
        return node

    return rewrite(side, written)
