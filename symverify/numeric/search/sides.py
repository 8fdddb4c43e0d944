"""What has to be compared at a point, for each kind of relation."""

from __future__ import annotations

from math import inf

from symverify.core import expr as x
from symverify.core.expr import Expr, Relation
from symverify.core.traverse import contains, free_symbols, walk
from symverify.numeric.cases.rewriting import CONSTANTS
from symverify.numeric.evaluate import Evaluator, infinite_sign, integer, rule
from symverify.numeric.evaluate.sharing import sides_at
from symverify.numeric.points.point import Key, Point
from symverify.numeric.premises.solver import PremiseSolver, UnmetError
from symverify.numeric.search.comparison import IncomparableError, Sides
from symverify.numeric.search.orders import ORDERS, asymptotic_sides
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.scalars import ZERO
from symverify.numeric.values.work import DivergentError, UnsupportedError

_SECOND = "(second)"
"""Marks the members that hold the second values of the variables of interest."""
_PATIENCE = 1000


class _TiedError(IncomparableError):
    def __init__(self) -> None:
        super().__init__("the assumptions allow the variables of interest no second value")


def is_second(key: Key) -> bool:
    return key[1][:1] == (_SECOND,)


def sides_of(ev: Evaluator, relation: Relation) -> Sides:
    if relation.sign == "approx":
        raise UnsupportedError("an approximation is not checked")
    if contains(relation, ORDERS):
        return asymptotic_sides(ev, relation)
    if contains(relation, x.Antiderivative) and (variable := _indefinite_variable(relation)):
        left, right = (ev.value(x.Derivative(side, variable), {}) for side in relation.children)
        if relation.sign != "=":
            raise IncomparableError("antiderivatives have no order")
        return Sides(left, "=", right, ([left], [right]), remark="the derivatives of the sides")
    if relation.sign == "propto" or contains(relation, x.Const):
        return _at_two_points(ev, relation)
    if any(map(infinite_sign, relation.children)):
        left, right = (_extended(ev, side) for side in relation.children)
        orders = [integer(s.sign(v)) if type(v) is float else ZERO for v in (left, right)]
        return Sides(orders[0], relation.sign, orders[1], ([left], [right]))
    left, right = sides_at(ev, relation)
    return Sides(left, relation.sign, right, ([left], [right]))


def _extended(ev: Evaluator, side: Expr) -> Value:
    try:
        return ev.end(side, {})
    except DivergentError as error:
        if error.direction and isinstance(side, (x.Sum, x.Integral, x.Limit, x.Expectation, x.Optimum)):
            return inf * error.direction
        raise


def _indefinite_variable(node: Expr) -> x.Symbol | None:
    if isinstance(node, x.Antiderivative):
        return node.variable
    children = () if isinstance(node, x.Derivative) else node.children
    return next(filter(None, map(_indefinite_variable, children)), None)


@rule(x.Const)
def _const(*_: object) -> Value:
    return ZERO


def _is_additive(node: Expr, varied: frozenset[str]) -> bool:
    """Whether each `const` adds a constant to the value of `node`."""
    if isinstance(node, x.Const) or not contains(node, x.Const):
        return True
    if isinstance(node, (x.Mul, x.Div)):
        others = [child for child in node.children if not contains(child, x.Const)]
        is_divisor = isinstance(node, x.Div) and contains(node.denominator, x.Const)
        if (
            is_divisor
            or len(others) + 1 < len(node.children)
            or varied & free_symbols(x.And(tuple(others))).keys()
        ):
            return False
    elif not isinstance(node, (x.Add, x.Neg, x.Relation, x.Sum, x.Expectation, x.Total)):
        return False
    return all(_is_additive(child, varied) for child in node.children)


def _at_two_points(ev: Evaluator, relation: Relation) -> Sides:
    prepared, point = ev.prepared, ev.point
    left, right = sides_at(ev, relation)
    if prepared.varied & prepared.dimensions:
        raise IncomparableError("a variable of interest is the size of a matrix")
    if any(
        isinstance(node, (x.Apply, x.Density)) and node.name in prepared.varied for node in walk(relation)
    ):
        raise IncomparableError("a variable of interest is a function")
    is_mixed = contains(relation, x.Const) and relation.sign != "="
    if is_mixed or not _is_additive(relation, prepared.varied):
        ev.work.caveat = "a constant stands where it is not simply added"
        if relation.sign != "propto" and relation.sign != "=":
            raise IncomparableError(ev.work.caveat)

    second = _second_point(ev, relation)
    second.read = {}
    left_again, right_again = sides_at(Evaluator(prepared, second, ev.work), relation)
    point.is_approximate |= second.is_approximate
    shown = [left, left_again], [right, right_again]
    if relation.sign == "=":
        return Sides(m.add(left, right_again), "=", m.add(right, left_again), shown, second)
    lefts, rights = ([entry for value in values for entry in m.entries(value)] for values in shown)
    pivot = next((i for i, entry in enumerate(rights) if not s.may_be_zero(entry)), None)
    if pivot is None or all(map(s.may_be_zero, lefts)):
        raise IncomparableError("a side of the proportion is 0")
    crossed = [[a * rights[pivot] for a in lefts], [b * lefts[pivot] for b in rights]]
    return Sides(m.from_rows(crossed[:1]), "=", m.from_rows(crossed[1:]), shown, second)


def _second_point(ev: Evaluator, relation: Relation) -> Point:
    """The variables of interest have new values. The other names keep theirs, if the facts allow that."""
    prepared = ev.prepared
    try:
        return _moved(ev, prepared.varied)
    except _TiedError:
        followers = prepared.constrained - free_symbols(relation).keys() - prepared.sizes - {*CONSTANTS}
        if followers <= prepared.varied:
            raise
    ev.work.caveat = "an assumption ties another name to the variables of interest"
    return _moved(ev, prepared.varied | followers)


def _moved(ev: Evaluator, names: frozenset[str]) -> Point:
    prepared, point = ev.prepared, ev.point

    def is_fixed(key: Key) -> bool:
        return key[0] not in names

    def second_value(key: Key) -> Value:
        kind, bounds = point.kinds[key], point.bounds[key]
        return point.member((key[0], (_SECOND, *key[1])), lambda: (kind, bounds))

    keys = [key for key in point.values if not is_second(key) and not is_fixed(key)]
    keys = [key for key in keys if key[0] in prepared.varied or key in point.read]
    second = point.holding(is_fixed).changed({key: second_value(key) for key in keys})
    if keys and all(m.entries(second.values[key]) == m.entries(point.values[key]) for key in keys):
        raise IncomparableError("the variables of interest took the same values twice")
    try:
        second = PremiseSolver(prepared, ev.work, _PATIENCE, is_fixed).met(second, point.facts)
    except UnmetError:
        raise _TiedError from None
    old, new = point.all_values(), second.all_values()
    compared = [key for key in old if key[0] in prepared.varied and key in new and not is_second(key)]
    if compared and all(m.entries(old[key]) == m.entries(new[key]) for key in compared):
        raise _TiedError
    return second
