"""Facts that have no value as they are written, or that give no name, in a form that does."""

from __future__ import annotations

from dataclasses import replace
from itertools import cycle

from symverify.core import expr as x
from symverify.core.conditions import is_whole
from symverify.core.expr import Expr
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.traverse import contains, free_symbols, rewrite, walk
from symverify.core.unfold import unfold
from symverify.numeric.points.patterns import described
from symverify.numeric.points.prepared import PreparedClaim

_MOST_CONSTANTS = 100
CONSTANTS = tuple(described(f"constant {number + 1}") for number in range(_MOST_CONSTANTS))
"""The names for the constants of facts."""


def with_sequences(prepared: PreparedClaim) -> PreparedClaim:
    """A function of whole numbers with a fact for each, such as `T(n + 1) = 2 T(n)`, becomes a family."""
    stated = [fact for fact in prepared.facts if contains(fact, x.ForAll) and contains(fact, x.Apply)]
    calls = (
        [node for tree in prepared.trees for node in walk(tree) if isinstance(node, x.Apply)]
        if stated
        else []
    )
    names = {call.name for call in calls if _has_an_index(call, stated)}
    names -= {
        call.name for call in calls if not all(is_scalar(one) and is_whole(one) for one in call.arguments)
    }
    if not names:
        return prepared

    def member(node: Expr) -> Expr:
        is_member = isinstance(node, x.Apply) and node.name in names
        return (
            x.Symbol(node.name, node.arguments, node.shape)
            if is_member and isinstance(node, x.Apply)
            else node
        )

    def translate(tree: Expr) -> Expr:
        return rewrite(unfold(tree), member)

    claim, relation = prepared.claim, translate(prepared.claim.relation)
    assert isinstance(relation, x.Relation)
    facts = tuple(replace(fact, statement=translate(fact.statement)) for fact in claim.facts)
    other = PreparedClaim(replace(claim, relation=relation, facts=facts))
    other.translate = translate
    return other


def _has_an_index(call: x.Apply, facts: list[Expr]) -> bool:
    binders = (node for fact in facts for node in walk(fact) if isinstance(node, x.ForAll))
    return any(one.variable.name in free_symbols(call) and call in walk(one.body) for one in binders)


def with_named_constants(prepared: PreparedClaim) -> PreparedClaim:
    """Each `const` and `∝` among the facts gets a symbol for its constant."""
    constants = map(x.Symbol, cycle(CONSTANTS))

    def named(node: Expr) -> Expr:
        if isinstance(node, x.Relation) and node.sign == "propto":
            factor = next(constants)
            return x.And((x.Relation(node.left, "=", factor * node.right), x.Relation(factor, "!=", x.ZERO)))
        return next(constants) if isinstance(node, x.Const) else node

    def has_constant(fact: Expr) -> bool:
        return contains(fact, x.Const) or (isinstance(fact, x.Relation) and fact.sign == "propto")

    if not any(map(has_constant, prepared.facts)):
        return prepared
    return prepared.case(rewrite(fact, named) if has_constant(fact) else fact for fact in prepared.facts)


def with_blocks_apart(prepared: PreparedClaim) -> PreparedClaim:
    """An equation between stacked parts becomes one for each part, which may then give a name."""
    if not any(contains(fact, x.Blocks) for fact in prepared.facts):
        return prepared
    return prepared.case(rewrite(fact, _by_blocks) for fact in prepared.facts)


def _by_blocks(node: Expr) -> Expr:
    if not (isinstance(node, x.Relation) and node.sign == "=" and isinstance(node.left, x.Blocks)):
        return node
    blocks = node.left.children
    if isinstance(node.right, x.Filled):
        value = node.right.value
        others = tuple(x.wrap(value) if is_scalar(one) else x.Filled(value, shape_of(one)) for one in blocks)
    elif isinstance(node.right, x.Blocks) and len(node.right.rows) == len(node.left.rows):
        others = node.right.children
    else:
        return node
    if list(map(shape_of, blocks)) != list(map(shape_of, others)):
        return node
    return x.And(tuple(x.Relation(one, "=", other) for one, other in zip(blocks, others, strict=True)))
