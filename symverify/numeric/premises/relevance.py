"""Which facts bear on a claim's relation: those that a chain of shared names links to it."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from symverify.core import expr as x
from symverify.core.claim import Basis, Claim, Fact
from symverify.core.expr import Expr
from symverify.core.traverse import contains, free_symbols, walk
from symverify.core.unfold import unfold

_NAMED = (x.Random, x.Apply, x.Outcome)
_CHANCE, _DENSITIES = "(chance)", "(densities)"


def split_by_relevance(claim: Claim) -> tuple[Claim, list[tuple[Fact, ...]]]:
    """The claim with only those facts, and the others in groups that share no name."""
    facts = [fact for fact in claim.facts if fact.basis is not Basis.RESULT]
    names = {fact: _names(fact.statement) for fact in facts}

    def linked_to(start: frozenset[str]) -> tuple[Fact, ...]:
        found: list[Fact] = []
        while near := [fact for fact in names if not start.isdisjoint(names[fact])]:
            start = start.union(*map(names.pop, near))
            found += near
        return tuple(sorted(found, key=facts.index))

    relevant = linked_to(_names(claim.relation)) if facts else ()
    others = []
    while names:
        first = next(iter(names))
        others.append(linked_to(names[first]) or (first,))
        names.pop(first, None)
    return replace(claim, facts=relevant), others


@lru_cache(maxsize=2048)
def _names(statement: Expr) -> frozenset[str]:
    """All the arbitrary random variables count as one name, since they share a law; so do the densities."""
    tree = unfold(statement)
    found = set(free_symbols(tree))
    for node in walk(tree) if contains(tree, _NAMED) else ():
        if isinstance(node, x.Outcome):
            found.add(_DENSITIES)
        elif isinstance(node, (x.Random, x.Apply)):
            found.add(_CHANCE if isinstance(node, x.Random) and node.law == "Arbitrary" else node.name)
    return frozenset(found)
