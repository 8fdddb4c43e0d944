"""The values of names: bound, already there, given by a formula, or drawn."""

from __future__ import annotations

from collections.abc import Callable

from symverify.core import expr as x
from symverify.core.expr import Property
from symverify.numeric.evaluate.arithmetic import cost_of
from symverify.numeric.evaluate.evaluator import (
    Evaluator,
    Scope,
    rule,
)
from symverify.numeric.points import functions
from symverify.numeric.points.kinds import UNBOUNDED, WHOLE, Kind, Role
from symverify.numeric.points.patterns import Formula
from symverify.numeric.points.point import Derived, Key, Point
from symverify.numeric.points.prepared import PreparedClaim
from symverify.numeric.points.sampling import Numbers
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.scalars import Lifted, Scalar
from symverify.numeric.values.work import (
    EvaluationError,
    UndefinedError,
    UnsupportedError,
)

_LAST_DISTINCT_MEMBER = 5
_LONGEST_WAIT = 8
"""How many members may wait for each other on Python's stack."""
_MOST_EXACT_BITS = 3000


class _CycleError(UnsupportedError):
    """A member is needed for its own value or bounds."""


class _PostponedError(Exception):
    """This member lies far down a recurrence, and has to be found before those that wait for it."""

    def __init__(self, key: Key, find: Callable[[], Value]) -> None:
        self.key = key
        self.find = find


@rule(x.Symbol)
def _symbol(ev: Evaluator, node: x.Symbol, scope: Scope) -> Value:
    name, point = node.name, ev.point
    indices: tuple[int, ...] = ()
    if node.indices:
        indices = ev.indices(node, scope)
        if name in scope and indices in scope[name]:
            return scope[name][indices]
        if name in ev.prepared.endless and max(map(abs, indices)) > _LAST_DISTINCT_MEMBER:
            # An infinite sum needs a family that settles down: to 0 if no fact forbids it, or to a constant.
            if name not in ev.prepared.constrained and point.style.variety % 2 == 0:
                return ev.value(x.Filled(0, node.shape), scope)
            indices = tuple(max(-_LAST_DISTINCT_MEMBER, min(i, _LAST_DISTINCT_MEMBER)) for i in indices)
    elif name in scope:
        return scope[name]
    key = name, indices
    point.read[key] = None
    if (value := point.values.get(key)) is not None:
        return value
    if key in point.derived and ev.recall(point.derived[key].computed):
        return point.derived[key].value
    return _in_turn(point, key, lambda: _new_member(ev, node, key, scope))


def _in_turn(point: Point, key: Key, find: Callable[[], Value]) -> Value:
    """What `find` gives. A recurrence is computed forward, however long it is."""
    if key in point.pending:
        raise _CycleError("a variable depends on itself")
    if len(point.pending) >= _LONGEST_WAIT:
        raise _PostponedError(key, find)
    if point.pending:
        return find()
    waiting = {key: find}
    while True:
        try:
            value = next(reversed(waiting.values()))()
        except _PostponedError as postponed:
            if postponed.key in waiting:
                raise _CycleError("a variable depends on itself") from None
            waiting[postponed.key] = postponed.find
        else:
            waiting.popitem()
            if not waiting:
                return value


def _new_member(ev: Evaluator, node: x.Symbol, key: Key, scope: Scope) -> Value:
    point = ev.point
    try:
        point.pending[key] = False
        height, width = ev.dimensions(node.shape, scope)
        kind = Kind(height, width, node.domain, node.properties)
        if (found := ev.formula_for(*key)) and (value := _derived(ev, key, kind, *found)) is not None:
            return value
        point.pending[key] = True
        bounds, properties, choices = ev.stated(*key)
    finally:
        del point.pending[key]
    if properties:
        properties |= node.properties
        kind = kind._replace(properties=properties if height == width else properties & Property.ORTHOGONAL)
    if choices := choices or ev.prepared.tables.values_of_symbol(node, ev):
        kind = kind._replace(choices=choices)
    is_repeated = point.style.numbers is Numbers.EQUAL and (height == width or not kind.properties)
    each = 1 if is_repeated else 6 * min(height, width) + 6 if kind.properties else 3
    ev.work.spend(25 + height * width * each)
    return point.member(key, lambda: (kind, bounds))


def _derived(ev: Evaluator, key: Key, kind: Kind, formula: Formula, scope: Scope) -> Value | None:
    """`None` if the formula gives no value of the right kind. The member is then drawn instead."""
    point = ev.point
    ev.work.spend(15)
    try:
        with ev.recording() as computed:
            value = ev.afresh().value(formula.value, scope)
        is_lifted = any(isinstance(entry, Lifted) for entry in m.entries(value))
        if m.dimensions(value) != (kind.height, kind.width) or not (is_lifted or kind.admits(value)):
            raise UndefinedError("an equation gives a variable a value that it cannot take")
    except EvaluationError as error:
        # A cycle is better broken at a bound, which is only a guide.
        if key in point.derived or (isinstance(error, _CycleError) and any(point.pending.values())):
            raise
        return None
    if kind.domain not in WHOLE and not kind.properties:
        value = m.entrywise(lambda entry: s.bounded(entry, _MOST_EXACT_BITS), value)
    point.derived[key] = Derived(value, computed, formula, kind)
    return value


def family_of(name: str, prepared: PreparedClaim, point: Point) -> functions.Family:
    if name in prepared.positive_functions:
        return functions.Family.POSITIVE
    return functions.Family.of(point.style.variety)


def weights_of(ev: Evaluator, name: str, inputs: int, row: int, column: int) -> list[Scalar]:
    """Of the monomials in one entry of an arbitrary function."""
    terms = functions.monomials(inputs, ev.prepared.degree, family_of(name, ev.prepared, ev.point))
    kind = Kind(len(terms), role=Role.FUNCTION)
    return m.entries(ev.point.member((name, (inputs, row, column)), lambda: (kind, UNBOUNDED)))


@rule(x.Apply)
def _apply(ev: Evaluator, node: x.Apply, scope: Scope) -> Value:
    arguments = [ev.value(argument, scope) for argument in node.arguments]
    if definition := ev.prepared.functions.get(node.name):
        names = (parameter.name for parameter in definition.parameters)
        return ev.value(definition.body, dict(zip(names, arguments, strict=True)))
    inputs = [entry for argument in arguments for entry in m.entries(argument)]
    family = family_of(node.name, ev.prepared, ev.point)
    terms = functions.monomials(len(inputs), ev.prepared.degree, family)

    def output(row: int, column: int) -> Scalar:
        ev.work.spend(10 + len(terms) * (2 + max(map(cost_of, inputs), default=0)))
        return functions.value_at(inputs, terms, weights_of(ev, node.name, len(inputs), row, column), family)

    return m.build(*ev.dimensions(node.shape, scope), output)
