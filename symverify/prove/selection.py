"""Which facts to try a claim with. A document offers many, and each one costs work to take in."""

from __future__ import annotations

from symverify.core import expr as x
from symverify.core.claim import Basis, Claim, Fact
from symverify.core.expr import Expr
from symverify.core.limits import OverBudgetError
from symverify.core.source import InputError
from symverify.core.traverse import contains, free_symbols, walk
from symverify.core.unfold import unfold

_LARGEST_LIGHT = 9
_NEAREST = 4
_NAMED = (x.Random, x.Apply, x.Density)


def is_light(fact: Fact) -> bool:
    """Whether it only bounds a name, or says what kind of thing it is."""
    statement = unfold(fact.statement)
    while isinstance(statement, x.ForAll):
        statement = statement.body
    if isinstance(statement, x.And):
        return all(is_light(Fact(part, fact.basis)) for part in statement.parts)
    if isinstance(statement, x.Relation):
        is_small = (
            statement.sign != "=" and _size(statement) <= _LARGEST_LIGHT and not contains(statement, x.Apply)
        )
        return is_small or fact.basis is Basis.CONDITION
    return isinstance(statement, (x.Has, x.Independent, x.Sample))


def _size(tree: Expr) -> int:
    return 1 if isinstance(tree, (x.Symbol, x.Random)) else 1 + sum(map(_size, tree.children))


def _sizes(tree: Expr) -> set[str]:
    shapes = (node.shape for node in walk(tree) if isinstance(node, (x.Symbol, x.Random, x.Apply, x.Filled)))
    ends = (end for node in walk(tree) if isinstance(node, x.Ranged) for end in (node.lower, node.upper))
    return {
        name for part in (*(size for shape in shapes for size in shape), *ends) for name in free_symbols(part)
    }


def _names(tree: Expr) -> frozenset[str]:
    known: frozenset[str] | None = tree.__dict__.get("_names")
    if known is None:
        named = [node.name for node in walk(tree) if isinstance(node, _NAMED)]
        named += [node.variable for node in walk(tree) if isinstance(node, x.Outcome)]
        known = tree.__dict__["_names"] = frozenset([*free_symbols(tree), *named])
    return known


def relevant(claim: Claim) -> list[Fact]:
    """Those that a chain of shared names links to the relation. A size alone links only facts about sizes."""
    reached = set(_names(unfold(claim.relation)))
    waiting, chosen = {}, set[Fact]()
    for fact in claim.facts:
        try:
            statement = unfold(fact.statement)
        except (InputError, OverBudgetError):
            continue
        names = _names(statement)
        waiting[fact] = (names - _sizes(statement) if not is_light(fact) else names) or names, names
    while linked := [
        fact for fact, (links, _) in waiting.items() if not links or not reached.isdisjoint(links)
    ]:
        reached.update(*(waiting.pop(fact)[1] for fact in linked))
        chosen.update(linked)
    return [fact for fact in claim.facts if fact in chosen]


def nearest(claim: Claim, facts: list[Fact]) -> list[Fact]:
    """Of many facts, the light ones, the last, and the few that share most with the relation."""
    heavy = [fact for fact in facts if not is_light(fact) and not contains(fact.statement, x.Trait)]
    if len(heavy) <= _NEAREST + 2:
        return facts
    parts = set(walk(unfold(claim.relation)))

    def likeness(position: int) -> tuple[float, int]:
        own = set(walk(unfold(heavy[position].statement)))
        return len(own & parts) / len(own | parts), position

    order = sorted(range(len(heavy)), key=likeness, reverse=True)
    chosen = [heavy[position] for position in (*order[:_NEAREST], -1)]
    return [fact for fact in facts if fact not in heavy or fact in chosen]
