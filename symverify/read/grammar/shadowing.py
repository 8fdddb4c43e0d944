"""A letter that is both a size and a counter, as in `∑_k x_k` with each `x_k` in ℝᵏ.

A name is bound by its spelling, so the counter is renamed: otherwise the size would change with each term.
The two are told apart by their domains, since a size is natural and a counter is any whole number.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.traverse import fresh_symbol, walk
from symverify.read.grammar.trees import nodes_within


def unshadowed(node: Expr) -> Expr:
    """A binder whose counter captures no size. Any other node is returned as it is."""
    if not isinstance(node, x.Ranged) or not _is_shadowing(node.variable, node.body):
        return node
    renamed = _renamed(node, node.variable, _stand_in(node.variable, node))
    # The limits lie outside the binder, where the letter may be another binder's.
    return renamed.replace(lower=node.lower, upper=node.upper)


def unshadowed_definition(definition: x.Definition) -> x.Definition:
    for counter in definition.parameters:
        if _is_shadowing(counter, definition.body):
            definition = _renamed_definition(definition, counter, _stand_in(counter, definition.body))
    return definition


def unshadowed_index(statement: Expr, index: Symbol) -> tuple[Expr, Symbol]:
    """A free index may have the size's domain. Then it is each occurrence of the letter outside a shape."""
    if not _has_size(statement, index.name):
        return statement, index
    counter = Symbol(index.name, domain=x.Domain.INTEGER)
    fresh = _stand_in(counter, statement)
    return _renamed(statement, counter if counter in nodes_within(statement) else index, fresh), fresh


def _is_shadowing(counter: Symbol, body: Expr) -> bool:
    return counter.domain is x.Domain.INTEGER and _has_size(body, counter.name)


def _has_size(tree: Expr, name: str) -> bool:
    size = Symbol(name, domain=x.Domain.NATURAL)
    return any(size in walk(part) for node in nodes_within(tree) for part in _sizes(node))


def _sizes(node: Expr) -> tuple[Expr, ...]:
    shape = getattr(node, "shape", x.SCALAR)
    return (node.size,) if isinstance(node, x.Identity) else () if shape == x.SCALAR else shape


def _stand_in(counter: Symbol, tree: Expr) -> Symbol:
    return fresh_symbol(counter, *(node for node in nodes_within(tree) if isinstance(node, Symbol)))


def _renamed(tree: Expr, old: Symbol, new: Symbol) -> Expr:
    """In the definitions too, since a binder reaches into them."""

    @cache
    def uses(definition: x.Definition) -> x.Definition:
        return _renamed_definition(definition, old, new)

    def visit(node: Expr) -> Expr:
        if node == old:
            return new.replace(span=node.span)
        found = node.map(visit)
        if old.domain is x.Domain.NATURAL and _sizes(node):
            return node if isinstance(node, x.Identity) else found.replace(shape=_sizes(node))
        return found.replace(definition=uses(found.definition)) if isinstance(found, x.Use) else found

    return visit(tree)


def _renamed_definition(definition: x.Definition, old: Symbol, new: Symbol) -> x.Definition:
    parameters = tuple(new if parameter == old else parameter for parameter in definition.parameters)
    return replace(definition, parameters=parameters, body=_renamed(definition.body, old, new))
