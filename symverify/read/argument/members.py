"""Which members of a family a step has, and so whether one instance of a statement about it will do."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.traverse import free_symbols, inline

_Member = tuple[str, tuple[Expr, ...]]


def covers(statement: Expr, sides: Iterable[Expr]) -> bool:
    """Whether the step has only members that the statement has, so that no other index is needed."""
    sides = list(map(inline, sides))
    stated = set(_members(inline(statement)))
    families = {name for name, _ in stated}
    own = {member for side in sides for member in _members(side) if member[0] in families}
    return bool(own) and own <= stated and not _counts(own, sides)


def is_needed(family: str, sides: Iterable[Expr]) -> bool:
    """Whether a recurrence for the family could matter: the step has two members, or one against its index."""
    sides = list(map(inline, sides))
    own = {member for side in sides for member in _members(side) if member[0] == family}
    return len(own) > 1 or _counts(own, sides) or any(not free_symbols(x.Add(at)) for _, at in own)


def _members(tree: Expr) -> Iterator[_Member]:
    if isinstance(tree, x.Symbol | x.Random | x.Event) and tree.indices:
        yield tree.name, tree.indices
    for child in tree.children:
        yield from _members(child)


def _counts(members: set[_Member], sides: list[Expr]) -> bool:
    """Whether an index of these members is also a number, as in `ρ^k`, or is summed over."""
    letters = {name for _, indices in members for index in indices for name in free_symbols(index)}
    return any(_is_outside_indices(side, letters) for side in sides)


def _is_outside_indices(tree: Expr, letters: set[str]) -> bool:
    if isinstance(tree, x.Symbol | x.Random | x.Event):
        return tree.name in letters
    return any(_is_outside_indices(child, letters) for child in tree.children)
