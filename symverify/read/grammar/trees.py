"""Questions about a tree that has been read, seen through the definitions that it uses."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.sizes import is_hole
from symverify.core.traverse import free_symbols, instantiate, walk


def distinct_nodes(trees: Iterable[Expr]) -> list[Expr]:
    """Each different node once, children first, with those of the definitions."""
    found: dict[Expr, None] = {}

    def visit(node: Expr) -> None:
        if node not in found:
            for child in node.children:
                visit(child)
            if isinstance(node, x.Use):
                visit(node.definition.body)
            found[node] = None

    for tree in trees:
        visit(tree)
    return list(found)


def nodes_within(tree: Expr) -> list[Expr]:
    return distinct_nodes([tree])


@lru_cache(maxsize=4096)
def written_out(tree: Expr) -> Expr:
    """With each defined name replaced by its body. Equal trees share one result, spans and all."""
    found = tree.map(written_out)
    return instantiate(found, written_out(found.definition.body)) if isinstance(found, x.Use) else found


def name_of(node: Expr) -> str:
    if isinstance(node, x.Use):
        return node.definition.name
    return node.name if isinstance(node, x.Symbol | x.Random | x.Apply | x.Density) else ""


def names_within(tree: Expr, outermost: bool = False) -> set[str]:
    """Its free names. With `outermost`, only the one that it is, or is an entry or a power of."""
    if outermost:
        return {next(filter(None, map(name_of, walk(tree))), "")}
    found = {name for name, symbol in free_symbols(tree).items() if not is_hole(symbol)}
    return found | {name_of(node) for node in nodes_within(tree) if not isinstance(node, x.Symbol)} - {""}


def is_counter(node: Expr) -> bool:
    """Whether it is a size or an index."""
    whole = (x.Domain.NATURAL, x.Domain.INTEGER)
    return isinstance(node, x.Symbol) and node.domain in whole and not node.indices


def expanded_size(tree: Expr) -> int:
    known: int | None = tree.__dict__.get("_expanded")
    if known is None:
        body = [tree.definition.body] if isinstance(tree, x.Use) else []
        known = tree.__dict__["_expanded"] = 1 + sum(map(expanded_size, (*tree.children, *body)))
    return known
