"""The facts as single statements about particular members, and how far a point is from meeting each."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from flint import acb, ctx, fmpq

from symverify.core import expr as x
from symverify.core.expr import Expr, Property
from symverify.core.statements import as_congruence
from symverify.core.traverse import contains, free_symbols, walk
from symverify.numeric.calculus.optima import identity_residuals, quantified
from symverify.numeric.evaluate import Evaluator, Scope, infinite_sign
from symverify.numeric.points.caveats import unaveraged
from symverify.numeric.points.patterns import Formula
from symverify.numeric.points.point import Key
from symverify.numeric.premises.endless import formula_from, relevant_scopes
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
            for inner in relevant_scopes(ev, node, scope, used) if is_endless else ev.scopes(node, scope):
                yield from expand(node.body, inner, is_open or is_endless)
        elif not _holds_by_formula(ev, node, scope):
            yield from (Requirement(node, inner, is_open) for inner in _at_every_value(ev, node, scope))

    if not contains(statement, (x.And, x.ForAll, x.Random, x.Density)):
        return iter([Requirement(statement, {})])
    return expand(statement, {}, False)


def _holds_by_formula(ev: Evaluator, statement: Expr, scope: Scope) -> bool:
    """Whether it gives a random variable its value. There may be too many outcomes to check it at each."""
    formula = formula_from(ev, statement) if contains(statement, x.Random) else None
    if formula is None or not isinstance(member := formula.pattern.member, x.Random):
        return False
    found = ev.formula_for(member.name, ev.indices(member, scope))
    if found is None or found[0].equation != statement:
        return False
    with suppress(UndefinedError):
        ev.value(member, scope)
        return True
    return False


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
    formula = formula_from(ev, requirement.statement)
    try:
        return formula and (
            formula.pattern.member.name,
            ev.indices(formula.pattern.member, requirement.scope),
        )
    except EvaluationError:
        return None


def _formula_used(ev: Evaluator, requirement: Requirement) -> Formula | None:
    """This equation's, if the member did get its value from it."""
    formula = formula_from(ev, requirement.statement)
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
    if isinstance(statement, (x.Or, x.And)):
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
