"""The facts as single statements about particular members, and how far a point is from meeting each."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from flint import acb, ctx, fmpq

from symverify.core import expr as x
from symverify.core.expr import Expr, Property
from symverify.core.shapes import shape_of
from symverify.core.statements import as_congruence
from symverify.core.traverse import contains, free_symbols, walk
from symverify.numeric.calculus.optima import identity_residuals, quantified
from symverify.numeric.evaluate import Evaluator, Scope, infinite_sign, integer
from symverify.numeric.points.caveats import unaveraged
from symverify.numeric.points.patterns import Formula, members_in, split_index
from symverify.numeric.points.point import Key
from symverify.numeric.probability.expectations import outcomes_of
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import components, magnitude
from symverify.numeric.values.properties import defects
from symverify.numeric.values.scalars import Lifted, Scalar
from symverify.numeric.values.work import EvaluationError, ImpreciseError, OutOfRangeError, UndefinedError

UNDEFINED = 3.0
"""The shortfall of a fact that has no value."""
_EQUATIONS = Property.SYMMETRIC | Property.DIAGONAL | Property.ORTHOGONAL | Property.IDEMPOTENT


class Requirement(NamedTuple):
    statement: Expr
    scope: Scope
    may_be_absent: bool = False
    """Whether it is about "every entry", so that an index out of range does not count against it."""


@lru_cache(maxsize=2048)
def is_open_ended(statement: Expr) -> bool:
    """Whether it is about every member of a family."""
    return any(
        isinstance(node, x.ForAll) and (infinite_sign(node.lower) or infinite_sign(node.upper))
        for node in walk(statement)
    )


def instances(ev: Evaluator, statement: Expr, used: Collection[Key]) -> Iterator[Requirement]:
    """Of a fact about every member of a family, those that bear on the members in `used`."""

    def expand(node: Expr, scope: Scope, is_open: bool) -> Iterator[Requirement]:
        if isinstance(node, x.And):
            for part in node.parts:
                yield from expand(part, scope, is_open)
        elif isinstance(node, x.ForAll):
            is_endless = bool(infinite_sign(node.lower) or infinite_sign(node.upper))
            for inner in _relevant(ev, node, scope, used) if is_endless else ev.scopes(node, scope):
                yield from expand(node.body, inner, is_open or is_endless)
        else:
            yield from (Requirement(node, inner, is_open) for inner in _at_every_value(ev, node, scope))

    if not contains(statement, (x.And, x.ForAll, x.Random, x.Density)):
        return iter([Requirement(statement, {})])
    return expand(statement, {}, False)


@lru_cache(maxsize=1024)
def _places_of_index(node: x.ForAll) -> tuple[list[tuple[str, int, int]], list[Expr]]:
    """The families that its variable indexes, with the position and shift; and the sizes it runs along."""
    name = node.variable.name
    places = [
        (part.name, position, split_index(written)[1])
        for part in members_in(node.body)
        for position, written in enumerate(part.indices)
        if name in free_symbols(written)
    ]
    sizes = [
        size
        for part in walk(node.body)
        if isinstance(part, x.Entry)
        for side, size in zip((part.row, part.column), shape_of(part.matrix), strict=True)
        if side is not None and name in free_symbols(side)
    ]
    return places, sizes


def _relevant(ev: Evaluator, node: x.ForAll, scope: Scope, used: Collection[Key]) -> Iterator[Scope]:
    variable = node.variable
    places, sizes = _places_of_index(node)
    found = {index for size in sizes for index in range(ev.whole(size, scope) + 1)}
    shifts = {shift for _, _, shift in places}
    formula = _formula_from(ev, node.body) if len(shifts) > 1 else None
    given = formula and formula.pattern.member.name
    for name, position, shift in places:
        # The member that a recurrence gives needs nothing of those after it.
        if name == given and any(name == other and its > shift for other, _, its in places):
            continue
        members = (key[1] for key in used if key[0] == name and len(key[1]) > position)
        found.update(key[position] - shift for key in members if type(key[position]) is int)
    ev.work.spend(5 + len(places) * len(used) // 10)
    # A recurrence links the members in use through all those between them.
    indices = range(min(found), max(found) + 1) if found and len(shifts) > 1 else sorted(found or {1})
    lower, upper = (float(ev.end(end, scope)) for end in (node.lower, node.upper))
    for index in indices:
        ev.work.spend(3)
        inner = {**scope, variable.name: integer(index)}
        if lower <= index <= upper and (node.where is None or s.sign(ev.value(node.where, inner))):
            yield inner


def _at_every_value(ev: Evaluator, statement: Expr, scope: Scope) -> Iterator[Scope]:
    """A fact about densities holds at all values of their variables, and one about chance at all outcomes."""
    if contains(statement, x.Random) and any(node.law == "Arbitrary" for node in unaveraged(statement)):
        yield from outcomes_of(ev, list(unaveraged(statement)), scope)
        return
    if not contains(statement, x.Density) or isinstance(statement, x.Independent):
        yield scope
        return
    values = [node.value for node in walk(statement) if isinstance(node, x.Outcome)]
    free = free_symbols(statement).keys()
    symbols = [
        value
        for value in dict.fromkeys(values)
        if isinstance(value, x.Symbol) and free_symbols(value).keys() <= free and value.name not in scope
    ]
    for choice in product(*(ev.prepared.tables.values_of_symbol(symbol, ev) for symbol in symbols)):
        ev.work.spend(10)
        inner = scope
        for symbol, value in zip(symbols, choice, strict=True):
            inner = ev.bind(symbol, value, inner)
        yield inner


@lru_cache(maxsize=2048)
def is_equation(statement: Expr) -> bool:
    if isinstance(statement, x.Has):
        return bool(statement.property.implied() & _EQUATIONS)
    statement = quantified(statement)[0]
    if as_congruence(statement):
        return False
    is_finite = not any(map(infinite_sign, statement.children))
    return isinstance(statement, x.Relation) and statement.sign == "=" and is_finite


def given_member(ev: Evaluator, requirement: Requirement) -> Key | None:
    """The member whose formula is this equation, rearranged."""
    formula = _formula_from(ev, requirement.statement)
    try:
        return formula and (
            formula.pattern.member.name,
            ev.indices(formula.pattern.member, requirement.scope),
        )
    except EvaluationError:
        return None


def _formula_from(ev: Evaluator, statement: Expr) -> Formula | None:
    formulas = (formula for group in ev.point.formulas.values() for formula in group)
    return next((formula for formula in formulas if formula.equation == statement), None)


def _formula_used(ev: Evaluator, requirement: Requirement) -> Formula | None:
    """This equation's, if the member did get its value from it."""
    formula = _formula_from(ev, requirement.statement)
    if formula is None or not isinstance(member := formula.pattern.member, x.Symbol):
        return None
    ev.value(member, requirement.scope)
    derived = ev.point.derived.get((member.name, ev.indices(member, requirement.scope)))
    return formula if derived and derived.formula.equation == formula.equation else None


def residuals(ev: Evaluator, equations: Iterable[Requirement]) -> list[Scalar]:
    """Real numbers that are all 0 where the equations hold."""
    found: list[Scalar] = []
    for statement, scope, _ in equations:
        if isinstance(statement, x.Has):
            found += defects(ev.value(statement.matrix, scope), statement.property)
        elif isinstance(statement, x.Every):
            found += identity_residuals(ev, statement, scope)
        else:
            found += m.entries(m.subtract(*(ev.value(side, scope) for side in statement.children)))
    if any(type(n) is acb for gap in found if not isinstance(gap, Lifted) for n in components(gap)):
        return [s.call(part, gap) for gap in found for part in ("re", "im")]
    return found


def shortfall(ev: Evaluator, requirement: Requirement) -> float:
    """0 if it is met; otherwise at least 1, and more the further the point is from meeting it."""
    ev.work.left -= 6
    try:
        return _shortfall(ev, requirement)
    except OutOfRangeError:
        return 0.0 if requirement.may_be_absent else UNDEFINED
    except (UndefinedError, ImpreciseError):
        return UNDEFINED


def _shortfall(ev: Evaluator, requirement: Requirement) -> float:
    statement, scope, _ = requirement
    if isinstance(statement, x.Or | x.And):
        parts = [shortfall(ev, requirement._replace(statement=part)) for part in statement.parts]
        return min(parts) if isinstance(statement, x.Or) else max(parts)
    if is_equation(statement):
        formula = _formula_used(ev, requirement) if ev.point.formulas else None
        if formula and formula.is_direct:
            return 0.0
        gaps = residuals(ev, [requirement])
        if not (all(map(s.may_be_zero, gaps)) if formula else _vanish(ev, requirement, gaps)):
            return _graded(map(abs, gaps))
        if not isinstance(statement, x.Has):
            return 0.0
    if s.sign(ev.value(statement, scope)):
        return 0.0
    if isinstance(statement, x.Has):
        return _graded(-minor for minor in m.leading_minors(ev.value(statement.matrix, scope)))
    if isinstance(statement, x.Relation) and statement.sign != "=" and x.INFINITY not in walk(statement):
        gaps = m.entries(m.subtract(*(ev.value(side, scope) for side in statement.children)))
        return _graded(gap if "<" in statement.sign else -gap for gap in gaps)
    return 1.0


def _vanish(ev: Evaluator, requirement: Requirement, gaps: list[Scalar]) -> bool:
    if all(type(gap) is fmpq for gap in gaps):
        return not any(gaps)
    tolerance = 1e-15 if ev.work.estimates else 1e-35
    if not all(s.may_be_zero(gap) and magnitude(gap) < tolerance for gap in gaps):
        return False
    ev.point.is_approximate = True
    if ev.work.estimates:
        return True
    # Sides that differ far down, as tanh 100 and tanh 200 do, part at a higher precision.
    with ctx.workprec(4 * ctx.prec):
        return all(map(s.may_be_zero, residuals(ev.afresh(), [requirement])))


def _graded(excesses: Iterable[Scalar]) -> float:
    excess = math.log1p(sum(max(s.approximate(s.call("re", one)).real, 0.0) for one in excesses))
    return 2 - 1 / (1 + excess)
