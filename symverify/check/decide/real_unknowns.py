"""An equation that is being solved for whole numbers, as one about real numbers.

A solution rules out a case by solving it and finding a fraction. No whole number meets such premises.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from symverify.core import expr as x
from symverify.core.claim import Basis, Claim, Fact
from symverify.core.expr import Domain, Expr, Relation, Symbol
from symverify.core.traverse import free_symbols, substitute

_ARITHMETIC = (x.Relation, x.And, x.Or, x.Add, x.Neg, x.Mul, x.Div, x.Root, x.PlusMinus, x.OneOf)


def over_the_reals(claim: Claim) -> Claim | None:
    """`None` if it has no premise, or no whole number that is only reckoned with."""
    trees = [claim.relation, *(fact.statement for fact in claim.facts)]
    counted = {name for tree in trees for name in _counted(tree)}
    whole = [
        symbol
        for name, symbol in free_symbols(x.And(tuple(trees))).items()
        if symbol.domain in (Domain.INTEGER, Domain.NATURAL) and not symbol.indices and name not in counted
    ]
    if not whole or all(fact.basis is not Basis.PREMISE for fact in claim.facts):
        return None
    reals: dict[str, Expr] = {symbol.name: symbol.replace(domain=Domain.REAL) for symbol in whole}
    relation = substitute(claim.relation, reals)
    assert isinstance(relation, Relation)
    facts = (replace(fact, statement=substitute(fact.statement, reals)) for fact in claim.facts)
    signs = (Fact(Relation(reals[one.name], ">", x.ZERO)) for one in whole if one.domain is Domain.NATURAL)
    return replace(claim, relation=relation, facts=(*facts, *signs))


def _counted(tree: Expr) -> Iterator[str]:
    """The names that may have to be whole where they stand, as in an exponent or an index."""
    if isinstance(tree, _ARITHMETIC):
        for child in tree.children:
            yield from _counted(child)
    elif isinstance(tree, x.Power):
        yield from (*_counted(tree.base), *free_symbols(tree.exponent))
    elif not isinstance(tree, Symbol) or tree.children:
        yield from free_symbols(tree)
