"""Statements have the value 1 or 0, or a lifted scalar that will be one of them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

from flint import arb

from symverify.core import expr as x
from symverify.numeric.evaluate.arithmetic import cost_of
from symverify.numeric.evaluate.evaluator import (
    SIGNS,
    Evaluator,
    Scope,
    infinite_sign,
    integer,
    rule,
)
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.properties import has
from symverify.numeric.values.scalars import ONE, ZERO, Scalar
from symverify.numeric.values.work import (
    UndefinedError,
    UnsupportedError,
)

_NARROWEST_TIE = 1e-45


@rule(x.Relation)
def _relation(ev: Evaluator, node: x.Relation, scope: Scope) -> Value:
    if node.sign not in SIGNS:
        raise UnsupportedError("a proportion or an approximation is used as a condition")
    left, right = ev.end(node.left, scope), ev.end(node.right, scope)
    if type(left) is float or type(right) is float:
        order = infinite_sign(node.left) - infinite_sign(node.right)
        return integer(int(s.sign(order) in SIGNS[node.sign]))
    gaps = [_tied(ev, gap) for gap in m.entries(m.subtract(left, right))]
    if node.sign == "!=":
        return 1 - _all(1 - s.step(gap, SIGNS["!="]) for gap in gaps)
    return _all(s.step(gap, SIGNS[node.sign]) for gap in gaps)


def _tied(ev: Evaluator, gap: Scalar) -> Scalar:
    """At a point that was sought as a tie, a narrow ball round 0 is taken for 0."""
    is_trusted = ev.work.trusts_ties and not ev.work.extreme_bits
    if is_trusted and type(gap) is arb and gap.contains(0) and 0 < gap.rad() < _NARROWEST_TIE:
        ev.work.estimated("a tie to 45 digits")
        return ZERO
    return gap


def _all(truths: Iterator[Scalar]) -> Scalar:
    result = ONE
    for truth in truths:
        if s.is_zero(truth):
            return ZERO
        result = result * truth
    return result


@rule(x.And)
def _and(ev: Evaluator, node: x.And, scope: Scope) -> Value:
    return _all(ev.value(part, scope) for part in node.parts)


@rule(x.Or)
def _or(ev: Evaluator, node: x.Or, scope: Scope) -> Value:
    return 1 - _all(1 - ev.value(part, scope) for part in node.parts)


@rule(x.Not)
def _not(ev: Evaluator, node: x.Not, scope: Scope) -> Value:
    return 1 - ev.value(node.operand, scope)


@rule(x.ForAll)
def _for_all(ev: Evaluator, node: x.ForAll, scope: Scope) -> Value:
    return _all(ev.value(node.body, inner) for inner in ev.scopes(node, scope))


@rule(x.Has)
def _has(ev: Evaluator, node: x.Has, scope: Scope) -> Value:
    value = ev.value(node.matrix, scope)
    ev.work.spend(cost_of(value) * m.dimensions(value)[0])
    return integer(int(has(value, node.property)))


@rule(x.Delta)
def _delta(ev: Evaluator, node: x.Delta, scope: Scope) -> Value:
    return s.step(_tied(ev, ev.value(node.left, scope) - ev.value(node.right, scope)), (0,))


@rule(x.Indicator)
def _indicator(ev: Evaluator, node: x.Indicator, scope: Scope) -> Value:
    return ev.value(node.condition, scope)


@rule(x.Cases)
def _cases(ev: Evaluator, node: x.Cases, scope: Scope) -> Value:
    parts, remaining = [], ONE
    for value, condition in node.branches:
        holds = ONE if condition is None else ev.value(condition, scope)
        if not s.is_zero(holds):
            parts.append(m.multiply(ev.value(value, scope), remaining * holds))
        if s.is_zero(1 - holds):
            return reduce(m.add, parts)
        remaining = remaining * (1 - holds)
    if not parts:
        raise UndefinedError("none of the cases applies")
    # Dividing by the condition that some case applies leaves the value undefined where none does.
    return m.multiply(reduce(m.add, parts), s.divide(ONE, 1 - remaining))
