"""The identity theorem: an equation that is holomorphic in a complex variable holds if it does on the reals.

It cannot use any fact about that variable, and does not look under a limit, a series or an integral.
"""

from __future__ import annotations

from dataclasses import replace

from symverify.core import expr as x
from symverify.core.claim import Claim
from symverify.core.conditions import is_whole
from symverify.core.expr import Domain, Expr
from symverify.core.traverse import contains, free_symbols, rewrite, walk
from symverify.core.unfold import unfold

_ENTIRE = ("exp", "sin", "cos", "sinh", "cosh")


def on_the_real_line(claim: Claim) -> Claim | None:
    """A claim that gives this one, with its complex variables real."""
    relation = unfold(claim.relation)
    assert isinstance(relation, x.Relation)
    names = {name for name, symbol in free_symbols(relation).items() if symbol.domain is Domain.COMPLEX}
    if not names or relation.sign != "=" or contains(relation, (x.Const, x.BigO, x.Order, x.Random)):
        return None
    if not all(_is_holomorphic(side, names) for side in relation.children):
        return None

    def real(node: Expr) -> Expr:
        return node.replace(domain=Domain.REAL) if isinstance(node, x.Symbol) and node.name in names else node

    facts = tuple(fact for fact in claim.facts if names.isdisjoint(free_symbols(fact.statement)))
    return replace(claim, relation=relation.map(lambda side: rewrite(side, real)), facts=facts)


def _is_holomorphic(node: Expr, names: set[str]) -> bool:
    if names.isdisjoint(free_symbols(node)):
        return True
    match node:
        case x.Symbol():
            return node.shape == x.SCALAR and all(names.isdisjoint(free_symbols(i)) for i in node.indices)
        case x.Power():
            is_allowed = node.base == x.E or is_whole(node.exponent)
        case x.Sum() | x.Product():
            is_allowed = x.INFINITY not in (*walk(node.lower), *walk(node.upper))
        case x.Call():
            is_allowed = node.function in _ENTIRE
        case _:
            is_allowed = isinstance(node, (x.Add, x.Neg, x.Mul, x.Div))
    return is_allowed and all(_is_holomorphic(child, names) for child in node.children)
