"""Questions about a tree that has been read, seen through the definitions that it uses."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.sizes import is_hole
from symverify.core.traverse import free_symbols, instantiate, rewrite, shared, walk

_JOINS = (x.Relation, x.And)
"""A step makes these anew, whereas their parts have been seen before."""
_NAMED = (x.Symbol, x.Random, x.Apply, x.Density, x.Event)
_NEVER_BOUND = frozenset({*_NAMED, x.Use}) - {x.Symbol}


def nodes_within(tree: Expr) -> list[Expr]:
    """Its nodes, children first, with those of each definition that it uses."""
    known: list[Expr] | None = tree.__dict__.get("_within")
    if known is None and type(tree) in _JOINS:
        known = tree.__dict__["_within"] = [*chain.from_iterable(map(nodes_within, tree.children)), tree]
    elif known is None:
        known, bodies, pending = [], set(), [tree]
        while pending:
            node = pending.pop()
            known.append(node)
            pending += node.children
            if type(node) is x.Use and id(node.definition.body) not in bodies:
                bodies.add(id(node.definition.body))
                pending.append(node.definition.body)
        known.reverse()
        tree.__dict__["_within"] = known
    return known


def kinds_within(tree: Expr) -> frozenset[type[Expr]]:
    known: frozenset[type[Expr]] | None = tree.__dict__.get("_kinds_within")
    if known is None:
        is_join = type(tree) in _JOINS
        known = (
            frozenset({type(tree)}).union(*map(kinds_within, tree.children))
            if is_join
            else frozenset(map(type, nodes_within(tree)))
        )
        known = tree.__dict__["_kinds_within"] = shared(known)
    return known


def holds(trees: Iterable[Expr | None], *kinds: type[Expr]) -> bool:
    """Whether a node of exactly one of these kinds is in one of the trees, or in its definitions."""
    return any(tree is not None and not kinds_within(tree).isdisjoint(kinds) for tree in trees)


def written_out(tree: Expr) -> Expr:
    """With each defined name replaced by its body."""
    known: Expr | None = tree.__dict__.get("_written_out")
    if known is None:
        if x.Use not in kinds_within(tree):
            return tree
        known = tree.__dict__["_written_out"] = (
            tree.map(written_out) if type(tree) in _JOINS else rewrite(tree, _body)
        )
    return known


def _body(node: Expr) -> Expr:
    return instantiate(node, written_out(node.definition.body)) if isinstance(node, x.Use) else node


def name_of(node: Expr) -> str:
    if isinstance(node, x.Use):
        return node.definition.name
    return node.name if isinstance(node, _NAMED) else ""


def outermost_name(tree: Expr) -> str:
    """The name that it is, or is an entry or a power of."""
    return next(filter(None, map(name_of, walk(tree))), "")


def names_within(tree: Expr) -> frozenset[str]:
    """Its free names."""
    known: frozenset[str] | None = tree.__dict__.get("_names_within")
    if known is None and type(tree) in _JOINS:
        known = tree.__dict__["_names_within"] = frozenset[str]().union(*map(names_within, tree.children))
    elif known is None:
        symbols = [name for name, symbol in free_symbols(tree).items() if not is_hole(symbol)]
        others = [name_of(node) for node in nodes_within(tree) if type(node) in _NEVER_BOUND]
        known = tree.__dict__["_names_within"] = shared(frozenset(symbols + others))
    return known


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
