"""Which members of a family a step has, and so whether one instance of a statement about it will do."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.traverse import contains, free_symbols, inline, substitute, walk

_NAMED = (x.Symbol, x.Random, x.Event)
_Member = tuple[str, tuple[Expr, ...]]


def covers(statement: Expr, sides: Iterable[Expr]) -> bool:
    """Whether the step has only members that the statement has, so that no other index is needed."""
    stated = set(_members(inline(statement)))
    if not stated:
        return False
    sides = list(map(inline, sides))
    families = {name for name, _ in stated}
    own = {member for side in sides for member in _members(side) if member[0] in families}
    return bool(own) and own <= stated and not _counts(own, sides)


def is_needed(family: str, sides: Iterable[Expr]) -> bool:
    """Whether a recurrence could matter: the step has two members of its family, or one beside its index."""
    sides = list(map(inline, sides))
    own = {member for side in sides for member in _members(side) if member[0] == family}
    return len(own) > 1 or _counts(own, sides) or any(not free_symbols(x.Add(at)) for _, at in own)


def for_all_counts(statement: Expr, undeclared: Collection[str], is_premise: bool) -> Expr:
    """For every value of an index that also counts terms, from the first at which its members exist."""
    places = [index for _, indices in _members(statement) for index in indices]
    for name, symbol in free_symbols(statement).items():
        own = [index for index in places if name in free_symbols(index)]
        if (
            own
            and name in undeclared
            and symbol.domain is x.Domain.NATURAL
            and not _is_a_size(name, statement)
        ):
            index = x.Symbol(name, domain=x.Domain.INTEGER)
            looks_back = any(contains(one, x.Neg) for one in own)
            first = x.ZERO if is_premise and not looks_back else x.ONE
            statement = x.ForAll(substitute(statement, {name: index}), index, first, x.INFINITY)
    return statement


def _is_a_size(name: str, statement: Expr) -> bool:
    shapes = (node.shape for node in walk(statement) if isinstance(node, x.Symbol))
    return any(name in free_symbols(size) for shape in shapes for size in shape)


def _members(tree: Expr) -> Iterator[_Member]:
    for node in walk(tree):
        if isinstance(node, _NAMED) and node.indices:
            yield node.name, node.indices


def _counts(members: set[_Member], sides: list[Expr]) -> bool:
    """Whether an index of these members is also a number, as in `ρ^k`, or is summed over."""
    letters = {name for _, indices in members for index in indices for name in free_symbols(index)}
    free = {name for side in sides for name in free_symbols(side)}
    return not letters <= free or any(_is_outside_indices(side, letters) for side in sides)


def _is_outside_indices(tree: Expr, letters: set[str]) -> bool:
    if isinstance(tree, (x.Symbol, x.Random, x.Event)):
        return tree.name in letters
    return any(_is_outside_indices(child, letters) for child in tree.children)
