"""Where an index runs when the page does not say: over the same values as the others in its place."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.fitting import Fitter, likely_shape
from symverify.core.sizes import is_hole, size_hole
from symverify.core.traverse import free_symbols, walk
from symverify.read.grammar.shadowing import unshadowed_index
from symverify.read.grammar.state import WHOLE
from symverify.read.grammar.trees import is_counter, name_of, nodes_within, written_out
from symverify.read.names.name import Name

_Limits = tuple[Expr, Expr]
_Use = tuple[Symbol, Expr, _Limits | None]


@lru_cache(maxsize=2048)
def _place(name: str, position: int) -> Expr:
    return size_hole(f"{name} place {position}")


def _places(node: Expr) -> Iterator[tuple[Expr | None, Expr]]:
    """Each index of the node, with the size of its place."""
    if isinstance(node, x.Entry):
        yield from zip((node.row, node.column), likely_shape(node.matrix), strict=True)
    elif isinstance(node, (x.Symbol, x.Random, x.Event, x.Apply, x.Use)):
        name = name_of(node)
        indices = node.arguments if isinstance(node, (x.Apply, x.Use)) else node.indices
        for position, index in enumerate(indices[: name.count("#")]):
            yield index, _place(name, position)


def _uses(tree: Expr, bound: Mapping[str, _Limits]) -> Iterator[_Use]:
    """Each index that stands alone, with the size of its place and, if it is bound, its limits."""
    for index, size in _places(tree):
        if isinstance(index, Symbol) and is_counter(index):
            yield index, size, bound.get(index.name)
    if isinstance(tree, x.Ranged):
        bound = {**bound, tree.variable.name: (tree.lower, tree.upper)}
        pairs = (n.children for n in walk(tree) if isinstance(n, x.Delta) or n is tree.where)
    else:
        pairs = (tree.children for _ in range(isinstance(tree, x.Delta)))
    for pair in pairs:
        if len(pair) == 2 and all(map(is_counter, pair)):
            size = size_hole(f"pair {' '.join(sorted(map(name_of, pair)))}")
            yield from ((one, size, bound.get(one.name)) for one in pair if isinstance(one, Symbol))
    for child in tree.children:
        yield from _uses(child, bound)


def _uses_within(tree: Expr) -> list[_Use]:
    if isinstance(tree, (x.Relation, x.And)):
        return [use for part in tree.children for use in _uses_within(part)]
    known: list[_Use] | None = tree.__dict__.get("_index_uses")
    if known is None:
        has_index = any(
            type(node) is Symbol and node.domain in WHOLE and not is_hole(node) for node in nodes_within(tree)
        )
        known = tree.__dict__["_index_uses"] = (
            list(dict.fromkeys(_uses(written_out(tree), {}))) if has_index else []
        )
    return known


def stands_in_an_index(tree: Expr, letter: Symbol) -> bool:
    indices = [index for node in walk(tree) for index, _ in _places(node) if index is not None]
    indices += [node for node in walk(tree) if isinstance(node, (x.Delta, x.Outcome))]
    return any(letter.name in free_symbols(index) for index in indices)


def unite(fitter: Fitter, trees: Iterable[Expr]) -> None:
    """Give each unknown upper limit the size of the places that its index stands in."""
    uses = list(dict.fromkeys(use for tree in trees for use in _uses_within(tree)))
    if not any(limits and is_hole(limits[1]) for *_, limits in uses):
        return
    for is_unknown in (True, False):
        for _, size, limits in uses:
            if limits and is_hole(limits[1]) == is_unknown and limits[0] == x.ONE:
                is_fixed = all(
                    symbol.domain is x.Domain.NATURAL for symbol in free_symbols(limits[1]).values()
                )
                if is_fixed and limits[1] != x.INFINITY:
                    fitter.unify(size, limits[1])


def of_free_indices(trees: Iterable[Expr], loose: Collection[str]) -> list[Expr]:
    """That each undeclared free index lies in the one range that its place is summed over."""
    uses = [use for tree in trees for use in _uses_within(tree)]
    summed: dict[Expr, set[_Limits]] = {}
    for _, size, limits in uses:
        if limits:
            summed.setdefault(size, set()).add(limits)
    found: dict[Expr, None] = {}
    sizes = {
        name for ranges in summed.values() for pair in ranges for end in pair for name in free_symbols(end)
    }
    for index, size, limits in uses:
        if limits or index.name not in loose or index.name in sizes or Name.of(index.name).is_capital:
            continue
        for lower, upper in summed.get(size, ()) if len(summed.get(size, ())) == 1 else ():
            if all(s.domain is x.Domain.NATURAL for s in free_symbols(lower + upper).values()):
                if x.INFINITY not in lower.children:
                    found[x.Relation(index, ">=", lower)] = None
                if upper != x.INFINITY:
                    found[x.Relation(index, "<=", upper)] = None
    return list(found)


def for_all(statement: Expr, letters: Iterable[str]) -> Expr:
    """The statement for every value of these indices: all whole numbers, or all entries of a vector."""
    for letter in reversed(list(letters)):
        index = free_symbols(statement).get(letter)
        if index is None or not is_counter(index):
            continue
        statement, index = unshadowed_index(statement, index)
        entries = (node for node in walk(statement) if isinstance(node, x.Entry))
        size = next((size for node in entries for place, size in _places(node) if place == index), None)
        statement = x.for_every(statement, index) if size is None else x.ForAll(statement, index, x.ONE, size)
    return statement


def free_indices(statement: Expr) -> list[str]:
    """The free letters in the indices of its families and entries."""
    places = (index for node in walk(statement) for index, _ in _places(node) if index is not None)
    used = {
        name for index in places for name, s in free_symbols(index).items() if s.domain is x.Domain.INTEGER
    }
    return [name for name in free_symbols(statement) if name in used]
