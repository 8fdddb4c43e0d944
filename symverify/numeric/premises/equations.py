"""Choosing the members to solve an equation for, and the method: linear, by its roots, or Newton's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations, islice
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.limits import OverBudgetError
from symverify.core.shapes import is_scalar
from symverify.numeric.evaluate import Evaluator
from symverify.numeric.points.kinds import UNBOUNDED, WHOLE, Role, coordinates
from symverify.numeric.points.point import Key, Point
from symverify.numeric.points.prepared import PreparedClaim
from symverify.numeric.premises.isolation import is_never_zero
from symverify.numeric.premises.newton import solve_by_newton
from symverify.numeric.premises.requirements import Requirement
from symverify.numeric.premises.roots import root_by_scanning, roots_along
from symverify.numeric.premises.systems import NotLinearError, System, solve_linear
from symverify.numeric.values.work import EvaluationError, Work

_MOST_PLANS = 12
_MOST_LINES = 8
_LEAST_UNITS = 4000
_LEAST_EVALUATIONS = 12


class Measured(NamedTuple):
    requirement: Requirement
    read: dict[Key, None]
    cost: int = 0


class Surroundings(NamedTuple):
    """Of an equation that is to be solved."""

    earlier: Sequence[Measured]
    """The equations that must stay met."""
    peers: Sequence[Measured]
    """Those that are solved with it, where they share a member."""
    movable: Callable[[Point, Iterable[Key]], list[Key]]


@dataclass
class Experience:
    """What one search has learnt from its earlier points."""

    turns: Counter[Expr] = field(default_factory=Counter)
    """How often each equation was solved, so that its roots and unknowns are taken in turn."""
    curved: set[tuple[Expr, Hashable]] = field(default_factory=set)
    """The equations, each with a name in which it is not linear."""

    def copy(self) -> Experience:
        return Experience(self.turns.copy(), self.curved.copy())


class EquationSolver:
    def __init__(self, prepared: PreparedClaim, work: Work, patience: int, experience: Experience) -> None:
        self.prepared = prepared
        self.work = work
        self.experience = experience
        self._evaluations = _LEAST_EVALUATIONS + patience // 80
        """Of each equation, which are allowed however dear it is."""
        self._allowance = max(5 * patience, _LEAST_UNITS)
        """For all the equations of one point. It is slow work to find that there is no solution."""

    def pick(self, statement: Expr, options: Sequence[Expr]) -> Expr:
        """One of the equations of an "or", each in turn."""
        if len(options) > 1:
            self.experience.turns[statement] += 1
        return options[self.experience.turns[statement] % len(options)]

    def solve(self, point: Point, equation: Measured, around: Surroundings) -> Point | None:
        around = around._replace(earlier=list(map(_cleared, around.earlier)))
        start, its_own = self.work.left, self._evaluations * equation.cost if self._allowance > 0 else 0
        with self.work.limited_to(self._allowance + its_own) as kept:
            try:
                solved = self._solve(point, _cleared(equation), around)
            except OverBudgetError:
                if not kept:
                    raise
                solved = None
        self._allowance -= max(start - self.work.left - its_own, 0)
        return solved

    def linear_solutions(self, point: Point, equation: Requirement, keys: list[Key]) -> Iterator[Point]:
        """Within the bounds, for one of the last two names that it reads."""
        keys = [key for key in keys if coordinates(point.values[key], point.kinds[key])]
        owners = list(dict.fromkeys(_owner(point, key) for key in keys))
        tables = [owner for owner in owners if not isinstance(owner, str)]
        for owner in (tables or owners)[:-3:-1]:
            plan = [key for key in keys if _owner(point, key) == owner]
            system = System(Evaluator(self.prepared, point, self.work), [equation], plan)
            with suppress(NotLinearError):
                if (solved := solve_linear(system)) and system.is_likely(solved):
                    yield solved

    def _solve(self, point: Point, equation: Measured, around: Surroundings) -> Point | None:
        earlier, peers, movable = around
        statement = equation.requirement.statement
        turn = self.experience.turns[statement]
        self.experience.turns[statement] += 1
        taken = {key: None for one in earlier for key in one.read}
        keys = [
            k for k in movable(point, equation.read | taken) if coordinates(point.values[k], point.kinds[k])
        ]
        names = _names_in_turn(point, [key for key in keys if key in equation.read], turn)
        own = [[key for key in keys if _owner(point, key) == name and key in equation.read] for name in names]
        families = [[key for key in keys if _owner(point, key) == name] for name in names]
        fresh = [[key for key in group if key not in taken] for group in own]

        def system(plan: Sequence[Key]) -> System:
            touched = [one.requirement for one in (*earlier, *peers) if not one.read.keys().isdisjoint(plan)]
            return System(Evaluator(self.prepared, point, self.work), [*touched, equation.requirement], plan)

        singles = [[key] for group in fresh + own for key in group[::-1][:2]]
        pairs = [first + second for first, second in combinations(families, 2)] if earlier or peers else []
        fallback, takes_any = None, turn > 1 and point.random.random() < 0.35
        plans = _distinct(fresh + own + families + singles)
        for tried, solved in self._exact(statement, system, plans, _distinct(pairs), turn):
            # A member that is 0 solves many equations, and says little about the other solutions.
            if tried.is_likely(solved) and (takes_any or not tried.is_degenerate(solved)):
                return solved
            fallback = fallback or solved
        for factor in [] if fallback else _factors_of_zero(statement, turn):
            part = equation._replace(requirement=equation.requirement._replace(statement=factor))
            if solved_factor := self._solve(point, part, around._replace(peers=())):
                return solved_factor
        continuous = [key for key in keys if point.kinds[key].domain not in WHOLE]
        plans = [[key for key in plan if key in continuous] for plan in fresh + own]
        # An interval is quick to scan, so a name that lies in one goes first.
        between = [
            plan for plan in _distinct(plans) if all(end is not None for end in point.bounds[plan[0]][:2])
        ]
        plans = _distinct([*between[:1], *_distinct(plans)[:1], continuous])
        return fallback or self._approximate(system, plans, turn)

    def _exact(
        self,
        statement: Expr,
        system: Callable[[Sequence[Key]], System],
        plans: list[list[Key]],
        pairs: list[list[Key]],
        turn: int,
    ) -> Iterator[tuple[System, Point]]:
        yield from self._linear(statement, system, plans[:_MOST_PLANS])
        singles = _distinct([[key] for plan in plans for key in plan])
        lines = ((tried, position) for tried in map(system, singles) for position in tried.order[:2])
        for tried, position in islice(lines, _MOST_LINES):
            roots = roots_along(tried, position) or []
            roots = [root for root in roots if tried.is_likely(root)] or roots
            if roots:
                root = roots[turn % len(roots)]
                # Among several roots 0 is as good as any.
                yield (System(tried.ev, [], []) if len(roots) > 1 and tried.is_likely(root) else tried), root
        yield from self._linear(statement, system, pairs[:3])

    def _linear(
        self, statement: Expr, system: Callable[[Sequence[Key]], System], plans: list[list[Key]]
    ) -> Iterator[tuple[System, Point]]:
        for plan in plans:
            tried = system(plan)
            owners = {(statement, _owner(tried.point, key)) for key in plan}
            if owners & self.experience.curved:
                continue
            try:
                if solved := solve_linear(tried):
                    yield tried, solved
            except NotLinearError:
                if len(tried.equations) == 1 and len(owners) == 1:
                    self.experience.curved |= owners

    def _approximate(
        self, system: Callable[[Sequence[Key]], System], plans: list[list[Key]], turn: int
    ) -> Point | None:
        with suppress(EvaluationError):
            systems = list(map(system, plans))
            for tried in systems[: max(len(systems) - 1, 1)]:
                if len(tried.gaps) == 1 and (found := root_by_scanning(tried, tried.order[0], turn)):
                    return found
            return next(filter(None, map(solve_by_newton, systems[-2:])), None)
        return None


def _factors_of_zero(equation: Expr, turn: int) -> list[Expr]:
    """For a product that is 0, an equation for each factor that may be. Each turn starts with another."""
    match equation:
        case x.Relation(x.Mul(factors), "=", x.ZERO) if all(map(is_scalar, factors)):
            found = [x.Relation(one, "=", x.ZERO) for one in reversed(factors) if not is_never_zero(one)]
            first = turn % len(found) if found else 0
            return [*found[first:], *found[:first]]
    return []


def _owner(point: Point, key: Key) -> Hashable:
    """Its name; for a row of a table, with the variable whose row it is."""
    return (key[0], key[1][0]) if point.kinds[key].role is Role.TABLE else key[0]


def _cleared(equation: Measured) -> Measured:
    """Without a denominator that has a mean in it, a conditional probability is linear."""
    match statement := equation.requirement.statement:
        case x.Relation(x.Div(above, x.Expectation() as below), "=", other):
            statement = x.Relation(above, "=", other * below)
    return equation._replace(requirement=equation.requirement._replace(statement=statement))


def _names_in_turn(point: Point, keys: list[Key], turn: int) -> list[Hashable]:
    """Those that are free to take any real value come first, and later turns shuffle them."""
    awkwardness = {}
    for key in keys:
        kind = point.kinds[key]
        is_limited = bool(kind.properties) or point.bounds[key] is not UNBOUNDED
        awkwardness[_owner(point, key)] = (
            kind.domain in WHOLE or kind.role is Role.TABLE,
            is_limited and turn < 2,
        )
    names = list(awkwardness)
    if turn:
        point.random.shuffle(names)
    return sorted(names, key=awkwardness.__getitem__)


def _distinct(plans: list[list[Key]]) -> list[list[Key]]:
    return [list(plan) for plan in dict.fromkeys(map(tuple, plans)) if plan]
