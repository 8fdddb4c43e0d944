"""The values of dear sides, which the readings of a step and the steps of a chain have in common.

The key holds all that a value depends on, and a hit leaves the same traces and costs the same units as
a miss. So no result depends on what is remembered.
"""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple

from flint import fmpq

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.limits import OverBudgetError
from symverify.core.traverse import contains, free_symbols, walk
from symverify.numeric.evaluate.evaluator import Evaluator
from symverify.numeric.evaluate.members import family_of
from symverify.numeric.points.caveats import unaveraged
from symverify.numeric.points.kinds import Bounds, Kind
from symverify.numeric.points.patterns import members_in
from symverify.numeric.points.point import Computed, Key
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.work import EvaluationError

_MOST_SIDES = 512
_MOST_MEMBERS = 200
_DEAR = (x.Binder, x.Derivative, x.Expectation, x.NormalDensity)


class _Names(NamedTuple):
    plain: tuple[x.Symbol, ...]
    families: frozenset[str]
    functions: frozenset[str]
    is_analytic: bool
    """Whether it has an integral, a series or a limit, whose methods look at the whole claim."""


class _Remembered(NamedTuple):
    computed: Computed
    failure: Exception | None
    units: int
    drawn: list[tuple[Key, Value, Kind, Bounds]]
    inputs: list[Value]
    """Kept, so that no other object gets the identity of one."""


_SIDES: OrderedDict[Hashable, _Remembered] = OrderedDict()
forget_sides = _SIDES.clear


def sides_at(ev: Evaluator, relation: x.Relation) -> list[Value]:
    """Their values, which are computed once at each point."""
    known = ev.point.computed.get(relation)
    if known is None or not ev.recall(known):
        with ev.recording() as known:
            own = ev.afresh()
            known.values.extend(_shared(own, side) for side in relation.children)
        ev.point.computed[relation] = known
    return list(known.values)


@lru_cache(maxsize=1024)
def _names_in(side: Expr) -> _Names | None:
    """`None` if it is cheap, or depends on a point's tables."""
    members = members_in(side)
    if not contains(side, _DEAR) or contains(side, (x.Outcome, x.Continuous)) or any(unaveraged(side)):
        return None
    for one in members:
        if (
            one.law == "Arbitrary"
            if isinstance(one, x.Random)
            else one.indices and one.domain is x.Domain.NATURAL
        ):
            return None
    plain = tuple(one for one in free_symbols(side).values() if not one.indices)
    families = frozenset(one.name for one in members if one.indices)
    functions = frozenset(node.name for node in walk(side) if isinstance(node, x.Apply))
    is_analytic = contains(side, (x.Integral, x.Limit, x.Expectation)) or x.INFINITY in walk(side)
    return _Names(plain, families, functions, is_analytic)


def _key(ev: Evaluator, side: Expr, names: _Names) -> tuple[Hashable, list[Value]] | None:
    """`None` where the claim's facts have a say in what the side would draw."""
    prepared, point = ev.prepared, ev.point
    stated = tuple(one for name in sorted(names.families) for one in prepared.bounds.get(name, ()))
    is_tied = names.families & {*point.formulas, *prepared.tables.subjects} or names.functions & {
        *prepared.functions
    }
    if is_tied or any(members_in(one.limit or x.ZERO) or not one.pattern.is_universal for one in stated):
        return None
    if ev.work.samples or (ev.work.too_dear is not None and contains(side, x.Expectation)):
        return None
    inputs = [ev.value(symbol, {}) for symbol in names.plain]
    present = [key for key in point.values if key[0] in names.families or key[0] in names.functions]
    inputs += [point.values[key] for key in present]
    values = tuple(value if type(value) is fmpq else (id(value),) for value in inputs)
    families = tuple(
        (name in prepared.endless, name in prepared.constrained) for name in sorted(names.families)
    )
    functions = tuple((prepared.degree, family_of(name, prepared, point)) for name in sorted(names.functions))
    methods = (prepared.reach, prepared.sizes, prepared.dimensions) if names.is_analytic else prepared.sizes
    key = (
        side,
        point.style,
        point.seed,
        ev.mode,
        stated,
        tuple(present),
        values,
        families,
        functions,
        methods,
    )
    return (key, inputs) if len(present) <= _MOST_MEMBERS else None


def _shared(ev: Evaluator, side: Expr) -> Value:
    names = _names_in(side)
    if names is None or (found := _key(ev, side, names)) is None:
        return ev.value(side, {})
    (key, inputs), work, point = found, ev.work, ev.point
    known = _SIDES.get(key)
    if known and isinstance(known.failure, OverBudgetError) == (work.left <= known.units):
        _SIDES.move_to_end(key)
        work.left -= known.units
        for member, value, kind, bounds in known.drawn:
            point.values[member], point.kinds[member], point.bounds[member] = value, kind, bounds
        ev.recall(known.computed)
    else:
        known = _evaluated(ev, side, names, inputs)
        if len(known.drawn) <= _MOST_MEMBERS:
            _SIDES[key] = known
        if len(_SIDES) > _MOST_SIDES:
            _SIDES.popitem(last=False)
    if isinstance(known.failure, OverBudgetError):
        work.left = -1
        raise OverBudgetError(*known.failure.args)
    if known.failure is not None:
        raise known.failure.with_traceback(None)
    return known.computed.values[0]


def _evaluated(ev: Evaluator, side: Expr, names: _Names, inputs: list[Value]) -> _Remembered:
    point, work = ev.point, ev.work
    scope = {symbol.name: value for symbol, value in zip(names.plain, inputs, strict=False)}
    units, before = work.left, len(point.values)
    failure: Exception | None = None
    with ev.recording() as computed:
        try:
            computed.values.append(ev.afresh().value(side, scope))
        except (EvaluationError, OverBudgetError) as error:
            failure, error.__context__ = error.with_traceback(None), None
        if work.left < 0:
            # What it read and drew on the way depends on where the budget ended.
            failure, work.estimates = OverBudgetError(f"{work.purpose} ran over its work budget"), []
            computed.read.clear()
            for key in list(point.values)[before:]:
                del point.values[key], point.kinds[key], point.bounds[key]
        else:
            units -= work.left
    new = list(point.values)[before:]
    drawn = [(key, point.values[key], point.kinds[key], point.bounds[key]) for key in new]
    return _Remembered(computed, failure, units, drawn, inputs)
