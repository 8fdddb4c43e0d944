"""Other views of a step's trees: with definitions folded, or with stated values put in."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from symverify.core import expr as x
from symverify.core.conditions import is_complex, is_whole
from symverify.core.expr import Expr, Relation
from symverify.core.printing import latex
from symverify.core.shapes import shape_of
from symverify.core.traverse import averaged_symbols, contains, free_symbols, rewrite, substitute, walk
from symverify.read.argument.names import definitions_in, names_in
from symverify.read.grammar.trees import is_counter

_ROUNDS = 3


def folded(relation: Relation, names: Collection[str]) -> Relation:
    """With each of these defined names as an unknown of its shape, unless that would hide a dependence."""
    uses = definitions_in(relation)
    every = [n for tree in (relation, *(use.definition.body for use in uses.values())) for n in walk(tree)]
    if relation.sign == "propto" or any(map(_hides_dependence, every)):
        return relation
    # A definition that stays written out brings its own binders and parameters.
    kept = [use.definition for name, use in uses.items() if name not in names]
    visible = [node for tree in (relation, *(definition.body for definition in kept)) for node in walk(tree)]
    varied = {parameter.name for definition in kept for parameter in definition.parameters}
    for node in visible:
        if isinstance(node, x.Binder | x.Derivative | x.Antiderivative | x.BigO):
            varied.update(free_symbols(node.variable))
        elif isinstance(node, x.Mean | x.Divergence):
            varied.update(symbol.name for symbol in averaged_symbols(node))
    is_averaged = any(isinstance(node, x.Expectation | x.Covariance) for node in visible)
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
    return isinstance(node, x.Prime | x.Const)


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


def kind_of(node: Expr) -> object:
    """What any part that a stated value may stand for has in common with it."""
    outcomes = tuple(part.variable for part in node.children if isinstance(part, x.Outcome))
    return type(node), getattr(node, "name", None), outcomes


def with_values(tree: Expr, values: Sequence[Relation]) -> Expr:
    """Each quantity that is the left side of one of `values` stands for the right side, at any index."""
    usable = [value for value in values if value.left not in walk(value.right)]

    def replaced(node: Expr, rounds: int) -> Expr:
        for value in usable if rounds else ():
            binding: dict[str, Expr] = {}
            if _matches(value.left, node, binding) and shape_of(node) == shape_of(value.right):
                body = replaced(substitute(value.right, binding), rounds - 1)
                return x.Use(x.Definition(latex(node), (), body), span=node.span)
        return node.map(lambda child: replaced(child, rounds))

    return replaced(tree, _ROUNDS)


def _matches(pattern: Expr, node: Expr, binding: dict[str, Expr]) -> bool:
    if isinstance(pattern, x.Symbol) and is_counter(pattern) and pattern.domain is x.Domain.INTEGER:
        return binding.setdefault(pattern.name, node) == node
    if isinstance(pattern, x.Outcome) and isinstance(node, x.Outcome) and pattern.variable == node.variable:
        value = pattern.value
        if isinstance(value, x.Symbol) and not value.indices and value.shape == shape_of(node.value):
            return binding.setdefault(value.name, node.value) == node.value
    if type(pattern) is not type(node) or len(pattern.children) != len(node.children):
        return False
    if isinstance(pattern, x.Binder):
        return pattern == node
    pairs = zip(pattern.children, node.children, strict=True)
    is_alike = pattern.map(lambda _: x.ZERO) == node.map(lambda _: x.ZERO)
    return is_alike and all(_matches(first, second, binding) for first, second in pairs)


def agrees(tree: Expr, names: Mapping[str, Expr]) -> bool:
    """Whether a tree from an earlier step gives these names the shapes and domains that they have now."""
    return all(_kind(node) == _kind(names[name]) for name, node in names_in(tree).items() if name in names)


def _kind(node: Expr) -> object:
    return type(node), *(getattr(node, field, None) for field in ("shape", "domain", "properties", "law"))
