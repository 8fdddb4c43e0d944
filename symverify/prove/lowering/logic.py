"""Statements, as forms that are 1 where they hold and 0 elsewhere, and values that depend on them."""

from __future__ import annotations

from functools import partial

from symverify.core import expr as x
from symverify.core.expr import Expr, Property
from symverify.core.shapes import is_scalar
from symverify.core.traverse import free_symbols
from symverify.prove.form import brackets
from symverify.prove.form.poly import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NULL,
    ONE,
    POSITIVE,
    Poly,
    Signs,
    total,
)
from symverify.prove.form.workspace import NoRuleError
from symverify.prove.lowering import positivity
from symverify.prove.lowering.scope import Scope, rule

SIGNS: dict[str, Signs] = {
    "=": NULL,
    "!=": NONZERO,
    "<": NEGATIVE,
    "<=": NONPOSITIVE,
    ">": POSITIVE,
    ">=": NONNEGATIVE,
}
"""The signs that a relation allows to its left side minus its right."""


def difference_of(node: x.Relation) -> Expr:
    return node.left if node.right == x.ZERO else node.left - node.right


@rule(x.Relation)
def _relation(scope: Scope, node: x.Relation, row: Poly, column: Poly) -> Poly:
    difference = difference_of(node)
    if node.sign in ("=", "!=") and not is_scalar(difference):
        difference = x.Norm(difference, "F") ** 2
    if node.sign not in SIGNS or not is_scalar(difference):
        raise NoRuleError("there is no rule for this condition")
    return brackets.of_signs(positivity.signed(scope, difference), SIGNS[node.sign])


@rule(x.Has)
def _has(scope: Scope, node: x.Has, row: Poly, column: Poly) -> Poly:
    if node.property == Property.INVERTIBLE:
        return 1 - brackets.delta(scope.entry(x.Determinant(node.matrix)))
    if (
        node.property == Property.POSITIVE_DEFINITE
        and positivity.definiteness(scope, node.matrix) == POSITIVE
    ):
        return ONE
    raise NoRuleError("there is no rule for this condition")


@rule(x.Not)
def _not(scope: Scope, node: x.Not, row: Poly, column: Poly) -> Poly:
    return 1 - scope.entry(node.operand)


@rule(x.And)
def _and(scope: Scope, node: x.And, row: Poly, column: Poly) -> Poly:
    mask = ONE
    for part in node.parts:
        mask = brackets.guarded(mask, partial(scope.conditional().entry, part))
    return mask


@rule(x.Or)
def _or(scope: Scope, node: x.Or, row: Poly, column: Poly) -> Poly:
    return 1 - scope.entry(x.And(tuple(map(x.Not, node.parts))))


@rule(x.Delta)
def _delta(scope: Scope, node: x.Delta, row: Poly, column: Poly) -> Poly:
    return brackets.delta(scope.entry(node.left) - scope.entry(node.right))


@rule(x.Indicator)
def _indicator(scope: Scope, node: x.Indicator, row: Poly, column: Poly) -> Poly:
    match node.condition:
        case x.Relation(x.Maximum() | x.Minimum() as extreme, "<" | "<=" | ">" | ">=" as sign, level) if (
            extreme.variable.name not in free_symbols(level)
        ):
            # A maximum passes a level when some term does, which is what a union bound speaks of.
            each = x.Relation(extreme.body, sign, level)
            is_for_all = ("<" in sign) == isinstance(extreme, x.Maximum)
            every = x.ForAll(
                each if is_for_all else x.Not(each),
                extreme.variable,
                extreme.lower,
                extreme.upper,
                extreme.where,
            )
            return scope.entry(every if is_for_all else x.Not(every))
    return scope.entry(node.condition)


@rule(x.Cases)
def _cases(scope: Scope, node: x.Cases, row: Poly, column: Poly) -> Poly:
    inner, left, parts = scope.conditional(), ONE, []
    for value, condition in node.branches:
        taken = left if condition is None else brackets.guarded(left, partial(inner.entry, condition))
        parts.append(brackets.guarded(taken, partial(inner.entry, value, row, column)))
        left -= taken
    scope.promise(left, NULL)
    return brackets.without_null_terms(total(parts))
