"""An equation among the facts may mean that one variable moves with another. Both judges hold it fixed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.claim import Claim
from symverify.core.limits import OverBudgetError
from symverify.core.printing import plain
from symverify.core.source import InputError
from symverify.core.traverse import contains, free_symbols, walk
from symverify.core.unfold import unfold


class Tie(NamedTuple):
    dependent: x.Symbol
    variable: x.Symbol
    is_evident: bool
    """Whether no reader would hold the dependent variable fixed."""

    def __str__(self) -> str:
        dependent, variable = plain(self.dependent), plain(self.variable)
        return f"an equation ties {dependent} to {variable}: to let it move, define {dependent} with :="


def tie_in(claim: Claim) -> Tie | None:
    return max(_ties(claim), key=lambda tie: tie.is_evident, default=None)


def _ties(claim: Claim) -> Iterator[Tie]:
    equations = [
        statement
        for statement in (fact.statement for fact in claim.facts)
        if isinstance(statement, x.Relation)
        and statement.sign == "="
        and not contains(statement, x.Derivative)
    ]
    try:
        nodes = list(walk(unfold(claim.relation))) if equations else []
        equations = [equation.map(unfold) for equation in equations] if nodes else []
    except (InputError, OverBudgetError):
        return
    for node in nodes:
        if isinstance(node, x.Derivative | x.Antiderivative) and isinstance(
            variable := node.variable, x.Symbol
        ):
            inside = free_symbols(node.body)
            for equation in equations:
                linked, sides = free_symbols(equation), equation.children
                # `x = …` names the point at which the derivative is taken.
                if variable.name in linked and variable not in sides:
                    for other in (
                        s for name, s in linked.items() if name in inside and name != variable.name
                    ):
                        is_evident = other in sides or other == node.body
                        if is_evident or (_is_plain(other) and _is_plain(variable)):
                            yield Tie(other, variable, is_evident)


def _is_plain(symbol: x.Symbol) -> bool:
    return not symbol.indices and symbol.shape == x.SCALAR and symbol.domain is x.Domain.REAL
