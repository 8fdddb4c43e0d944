"""Putting in what an earlier equation found a quantity, such as `p(x | y)` or a sum, to be."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from symverify.core import expr as x
from symverify.core.expr import Expr, Relation
from symverify.core.printing import latex
from symverify.core.shapes import shape_of
from symverify.core.source import InputError
from symverify.core.traverse import free_symbols, substitute, walk
from symverify.read.argument.names import initial, quantities_in
from symverify.read.argument.situation import Situation
from symverify.read.argument.stated import Stated
from symverify.read.grammar import parse
from symverify.read.grammar.trees import is_counter
from symverify.read.names.letters import INDICES
from symverify.read.prose.cues import Cue
from symverify.read.syntax.chains import Side

_ROUNDS = 3
_MOST_TRIED = 8
_ALGEBRA = (x.Symbol, x.Number, x.Constant, x.Add, x.Neg, x.Mul, x.Div, x.Filled, x.Random, x.Entry)


def may_match(stated: Stated, names: Collection[str]) -> bool:
    """Whether its left side is a quantity that could occur among these names."""
    tree = stated.tree
    if not isinstance(tree, Relation) or tree.sign != "=" or isinstance(tree.left, _ALGEBRA):
        return False
    if isinstance(tree.left, (x.Density, x.Apply)):
        return tree.left.name in names
    return not stated.head and bool(own := quantities_in(tree.left)) and all(name in names for name in own)


def stands_inside(stated: Stated, side: Expr) -> bool:
    """Whether it gives a density that is a part of this side, but not all of it."""
    left = stated.tree.children[0] if stated.tree and stated.is_equation else None
    return isinstance(left, x.Density) and left != side and left in walk(side)


def is_a_moment(stated: Stated) -> bool:
    """It also says something of the averages that are not written just so."""
    kinds = (x.Expectation, x.Covariance, x.Probability)
    return isinstance(stated.tree, Relation) and isinstance(stated.tree.left, kinds) and stated.is_premise


def _kind(node: Expr) -> object:
    """What any part that a value may stand for has in common with it, whatever shapes are guessed."""
    if isinstance(node, x.Density):
        return node.name, tuple(part.variable for part in (*node.of, *node.given))
    return (
        (node.name, len(node.arguments))
        if isinstance(node, x.Apply)
        else (type(node), *sorted({*map(initial, quantities_in(node))} - set(INDICES)))
    )


def _kinds_in(trees: Iterable[Expr]) -> set[object]:
    return {_kind(node) for tree in trees for node in walk(tree) if not isinstance(node, _ALGEBRA)}


def matching(
    s: Situation, left: Side, candidates: Sequence[Stated], left_tree: Expr | None = None
) -> tuple[Stated, ...]:
    """Those whose left side occurs in the step, or in what is put in for another. The latest wins."""
    equations = {
        one: one.tree
        for one in candidates
        if isinstance(one.tree, Relation)
        and one.is_equation
        and not isinstance(one.tree.left, (*_ALGEBRA, x.Use))
        and not one.hypotheses
        and not (one.head and (one.stance is Cue.POSES or not isinstance(one.tree.left, x.Apply)))
    }
    kinds = _kinds_in([left_tree or s.parse.trees[0], s.parse.trees[1]]) if equations else set()
    kinds |= _kinds_in(tree.right for tree in equations.values() if _kind(tree.left) in kinds)
    candidates = [one for one, tree in equations.items() if _kind(tree.left) in kinds][:_MOST_TRIED]
    if not candidates:
        return ()
    try:
        trial = parse(s.glossary, s.link.sides(left, s.right), [one.tokens for one in candidates])
    except InputError:
        return ()
    stated = [
        pair for pair in zip(candidates, trial.statements, strict=True) if isinstance(pair[1], Relation)
    ]
    used: dict[Expr, Stated] = {}
    trees = list(trial.trees) if trial.mismatch is None else []
    for _ in range(2):
        for one, tree in stated:
            assert isinstance(tree, Relation)
            if tree.left not in used and any(
                with_values(side, [tree], [tree] if one.head else []) is not side for side in trees
            ):
                used[tree.left] = one
                trees.append(tree.right)
    return tuple(used.values())


def with_values(tree: Expr, values: Sequence[Relation], general: Collection[Expr | None] = ()) -> Expr:
    """Each quantity that is the left side of one of `values` stands for the right side, at any index.

    The `general` ones give a function's formula, and so hold at any argument too.
    """
    usable = [value for value in values if value.left not in walk(value.right)]

    def replaced(node: Expr, rounds: int) -> Expr:
        for value in usable if rounds else ():
            binding: dict[str, Expr] = {}
            if _matches(
                value.left, node, binding, _parameters(value) if value in general else ()
            ) and shape_of(node) == shape_of(value.right):
                body = replaced(substitute(value.right, binding), rounds - 1)
                return x.Use(x.Definition(latex(node), (), body), span=node.span)
        # The density of an expectation or divergence names its variables, so it stays as it is.
        laws: tuple[object, ...] = (node.under,) if isinstance(node, x.Mean) else ()
        laws = (node.left, node.right) if isinstance(node, x.Divergence) else laws
        return node.map(lambda child: child if any(child is law for law in laws) else replaced(child, rounds))

    return replaced(tree, _ROUNDS)


def _parameters(value: Relation) -> list[Expr]:
    """The arguments of `f(x, y) = ...` that its formula has too. In `f(a) = 0`, `a` is one point."""
    shown = free_symbols(value.right)
    return [one for one in value.left.children if isinstance(one, x.Symbol) and one.name in shown]


def _matches(pattern: Expr, node: Expr, binding: dict[str, Expr], parameters: Collection[Expr]) -> bool:
    if isinstance(pattern, x.Symbol) and pattern in parameters and pattern.shape == shape_of(node):
        return binding.setdefault(pattern.name, node) == node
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
    return is_alike and all(_matches(first, second, binding, parameters) for first, second in pairs)
