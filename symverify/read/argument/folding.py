"""Leaner views of a step's trees, in which a defined name or an unknown quantity is a mere letter."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TypeVar

from symverify.core import expr as x
from symverify.core.conditions import is_complex, is_whole
from symverify.core.expr import Expr, Relation
from symverify.core.printing import latex
from symverify.core.shapes import shape_of
from symverify.core.traverse import (
    averaged_symbols,
    contains,
    free_symbols,
    inline,
    rewrite,
    walk,
)
from symverify.read.argument.names import definitions_in, names_in

_Tree = TypeVar("_Tree", bound=Expr)
_QUANTITIES = (x.Apply, x.Density, x.Expectation, x.Covariance, x.Mean, x.Divergence, x.Probability)
_OPERATIONS = (x.Binder, x.Derivative, x.Prime, x.Antiderivative)


def folded(relation: _Tree, names: Collection[str]) -> _Tree:
    """With each of these defined names as an unknown of its shape, unless that would hide a dependence."""
    uses = definitions_in(relation)
    trees: list[Expr] = [relation, *(use.definition.body for use in uses.values())]
    if any(_hides_dependence(node) for tree in trees for node in walk(tree)):
        return relation
    # A definition that stays written out brings its own binders and parameters.
    kept = [use.definition for name, use in uses.items() if name not in names]
    trees = [relation, *(definition.body for definition in kept)]
    visible = [node for tree in trees for node in walk(tree)]
    varied = {parameter.name for definition in kept for parameter in definition.parameters}
    for node in visible:
        if isinstance(node, (x.Binder, x.Derivative, x.Antiderivative, x.BigO)):
            varied.update(free_symbols(node.variable))
        elif isinstance(node, (x.Mean, x.Divergence)):
            varied.update(symbol.name for symbol in averaged_symbols(node))
    is_averaged = any(isinstance(node, (x.Expectation, x.Covariance)) for node in visible)
    refused = {
        name for name in uses.keys() & names if not _can_fold(uses[name].definition, varied, is_averaged)
    }
    if refused:
        return folded(relation, set(names) - refused)

    def fold(node: Expr) -> Expr:
        if not isinstance(node, x.Use):
            return node
        definition = node.definition
        if definition.name not in names:
            return node.replace(definition=replace(definition, body=rewrite(definition.body, fold)))
        if "(#" in definition.name.replace("^{(#)}", "") or not all(map(is_whole, node.arguments)):
            return x.Apply(definition.name, node.arguments, shape_of(node), span=node.span)
        return x.Symbol(definition.name, node.arguments, shape_of(node), span=node.span)

    return relation.map(lambda side: rewrite(side, fold))


def _hides_dependence(node: Expr) -> bool:
    if isinstance(node, x.Derivative):
        return contains(node.variable, (x.Use, x.Apply, x.Random))
    return isinstance(node, (x.Prime, x.Const)) or (isinstance(node, Relation) and node.sign == "propto")


def _can_fold(definition: x.Definition, varied: set[str], is_averaged: bool) -> bool:
    inside = names_in(definition.body)
    hidden = inside.keys() - {parameter.name for parameter in definition.parameters}
    is_random = any(isinstance(part, x.Random) for part in inside.values())
    bodies = [definition.body, *(use.definition.body for use in definitions_in(definition.body).values())]
    if hidden & varied or (is_random and is_averaged) or any(map(is_complex, bodies)):
        return False
    return bool(definition.parameters) or not (
        is_whole(definition.body) or isinstance(definition.body, x.Number)
    )


def needed_definitions(relation: Relation) -> set[str]:
    """The fewest defined names to write out so that no other is left on one side only."""
    sides = [_outermost(side) for side in (relation.left, relation.right)]
    needed: set[str] = set()
    while lone := (sides[0].keys() ^ sides[1].keys()) - needed:
        uses = {**sides[0], **sides[1]}
        # What another lone name is made of may yet turn up on the other side.
        inner = {name for one in lone for name in definitions_in(uses[one].definition.body)}
        for name in (lone - inner) or lone:
            needed.add(name)
            for side in sides:
                side.update(_outermost(side[name].definition.body) if name in side else {})
    return needed


def _outermost(tree: Expr) -> dict[str, x.Use]:
    return {node.definition.name: node for node in walk(tree) if isinstance(node, x.Use)}


def abstracted(tree: _Tree) -> _Tree:
    """With a letter for each outermost quantity of which nothing is known, such as `E[x]` or `∂S/∂V`.

    What holds for all values of the letters holds for the quantities, and takes only algebra to show.
    """

    def hidden(node: Expr) -> Expr:
        if isinstance(node, (x.ForAll, x.Every, x.Trait, x.Independent, x.Sample, x.Use)):
            return node
        if not isinstance(node, _QUANTITIES + _OPERATIONS):
            return node.map(hidden)
        is_known = not contains(node, _QUANTITIES) and not contains(node, x.Use)
        if is_known or is_complex(inline(node)) or contains(node, (x.Const, x.Order, x.BigO)):
            return node
        return x.Symbol(rf"\left({latex(node)}\right)".replace("#", ""), (), shape_of(node), span=node.span)

    return tree.map(hidden)


def agrees(tree: Expr, names: Mapping[str, Expr]) -> bool:
    """Whether a tree from an earlier step gives these names the shapes and domains that they have now."""
    return all(_kind(node) == _kind(names[name]) for name, node in names_in(tree).items() if name in names)


def _kind(node: Expr) -> object:
    return type(node), *(getattr(node, field, None) for field in ("shape", "domain", "properties", "law"))
