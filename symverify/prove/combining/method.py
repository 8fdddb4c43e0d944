"""The method itself: substitute equations, gather a pool, search at a point, and check the result.

Where the multipliers found at one point turn negative, that region is a case of its own.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from symverify.prove.combining import certificate, parameters, search
from symverify.prove.combining.bounds import SQUARE, Bound, Space
from symverify.prove.combining.certificate import Part
from symverify.prove.combining.eliminating import Change, eliminating
from symverify.prove.combining.parameters import Point, coefficients
from symverify.prove.combining.pool import Pool
from symverify.prove.form import knowledge, signs
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import NEGATIVE, NULL, POSITIVE, Poly
from symverify.prove.form.workspace import NoRuleError, attempt, current, note
from symverify.prove.order import rearranging
from symverify.prove.order.goals import Finish, Goal

_ROUNDS = 3
_MOST_UNITS = 40_000
_MOST_CASES = 3


def by_combining(goal: Goal, finish: Finish) -> bool:
    """It is tried on every subgoal of the other methods, so its failures share one allowance."""
    workspace = current()
    allowance = workspace.memo.get(by_combining, min(workspace.units, 2 * _MOST_UNITS))
    before = workspace.budget.left
    if attempt(partial(_squared_or_not, goal, finish), min(allowance * 2 // 3, _MOST_UNITS, before - 1)):
        return True
    workspace.memo[by_combining] = max(0, allowance - (before - workspace.budget.left))
    return False


def _squared_or_not(goal: Goal, finish: Finish) -> bool:
    combine = partial(_with_or_without_equations, finish=finish)
    return attempt(
        partial(rearranging.by_squared_norms, goal, combine), current().budget.left // 3
    ) or combine(goal)


def _with_or_without_equations(goal: Goal, finish: Finish) -> bool:
    """Substituting makes terms alike, but also larger, and hides a sum that telescopes."""
    plain = _rounds(goal, Change(), finish)
    if not current().generalities and next(plain):
        return True

    def after_substituting() -> bool:
        with eliminating(goal.poly) as change:
            return bool(change.solutions) and any(_rounds(goal, change, finish))

    return attempt(after_substituting, current().budget.left * 5 // 6) or any(plain)


def _rounds(goal: Goal, change: Change, finish: Finish) -> Iterator[bool]:
    """Whether each round, with its larger pool, shows the goal."""
    poly, sources = change(goal.poly)
    current().used.update(sources)
    if sources and signs.is_within(poly, goal.allowed):
        yield True
    pool = Pool(poly, change)
    for round_ in range(_ROUNDS):
        if not pool.grow() and round_:
            break
        target, bounds, spaces = pool.settled()
        is_promising = any(b.rule or len(b.poly) > 1 for b in bounds) or any(s.is_summed for s in spaces)
        yield is_promising and attempt(
            partial(_Combination(goal.of(target), bounds, spaces, finish).holds, ())
        )


class _Combination:
    def __init__(self, goal: Goal, bounds: Sequence[Bound], spaces: Sequence[Space], finish: Finish) -> None:
        self.goal, self.finish = goal, finish
        self.constants = parameters.constants_in([goal.poly, *(bound.poly for bound in bounds)])
        leaves = {leaf for atom in self.constants for leaf in parameters.leaves_of(atom.alone)}
        self.constants |= set(filter(parameters.is_plain, leaves))
        self.bounds = [bound for bound in bounds if not self.constants.issuperset(bound.poly.atoms)]
        self.spaces = [space.without(self.constants) for space in spaces]
        self.columns = [coefficients(bound.poly, self.constants) for bound in self.bounds]
        self.terms = coefficients(goal.poly, self.constants)
        stated = [
            *current().knowledge.facts,
            *(Known(b.poly, b.signs) for b in bounds if b not in self.bounds),
        ]
        self.region = list(
            {
                (fact.poly, fact.signs): fact
                for fact in stated
                if not fact.variables and self._is_about_constants(fact.poly)
            }.values()
        )
        self.limits = [Known(b.poly, b.signs, (), b.sources) for b in bounds if b not in self.bounds]

    def _is_about_constants(self, poly: Poly) -> bool:
        leaves = parameters.leaves_of(poly)
        return not self.constants.isdisjoint(leaves) and all(map(parameters.is_plain, leaves))

    def holds(self, case: tuple[Known, ...], point: Point | None = None) -> bool:
        point = point or parameters.point_within(self.region)
        if point is None or len(case) > _MOST_CASES:
            return False
        try:
            parts = self._parts(point)
        except (ArithmeticError, ValueError):
            raise NoRuleError("the constants have no value at this point") from None
        if parts is None:
            return False
        with knowledge.assuming(*self.limits, *case):
            weights = dict.fromkeys(part.multiplier for part in parts if part.bound.signs != NULL)
            if not all(self._is_nonnegative(weight, case) for weight in weights):
                return False
            is_strict = (
                part.bound.signs == POSITIVE and signs.is_positive(part.multiplier) for part in parts
            )
            if self.goal.strict and not any(is_strict):
                return False
        for _, bound in parts:
            current().used.update(bound.sources)
            current().needed.update(bound.sources)
            if bound.rule:
                note(bound.rule)
        note("adding multiples of inequalities")
        return True

    def _is_nonnegative(self, weight: Poly, case: tuple[Known, ...]) -> bool:
        """Or else the goal holds where it is negative."""
        if signs.is_nonnegative(weight):
            return True
        other = (*case, Known(weight, NEGATIVE))
        point = parameters.point_within([*self.region, *other])
        return self.finish(Goal(weight)) if point is None else self.holds(other, point)

    def _parts(self, point: Point) -> list[Part] | None:
        def valued(terms: parameters.Coefficients) -> search.Vector:
            return {key: value for key, part in terms.items() if (value := point(part))}

        used = set(current().used)
        problem = search.Problem(
            valued(self.terms),
            [valued(column) for column in self.columns],
            frozenset(j for j, bound in enumerate(self.bounds) if bound.signs == NULL),
            _Signs(),
        )
        choice, spaces = search.linear(problem), []
        if choice is None and (spaces := [space for space in self.spaces if len(space.vectors) > 1]):
            grams = [
                [
                    [_sole(valued(coefficients(s.inner(i, j), self.constants))) for j in range(i + 1)]
                    for i in range(len(s.vectors))
                ]
                for s in spaces
            ]
            among = [j for j, bound in enumerate(self.bounds) if bound.rule != SQUARE]
            choice = search.with_a_square(problem, among, grams)
        current().used = used
        if choice is None:
            return None
        found = certificate.multipliers(
            self.terms, [self.columns[j] for j in choice.columns], choice.cancelled, point
        )
        parts = [
            Part(multiplier, self.bounds[j]) for multiplier, j in zip(found, choice.columns, strict=True)
        ]
        return certificate.completed(self.goal.poly, parts, spaces, self.constants)


class _Signs(dict):  # type: ignore[type-arg]
    """Of products of atoms, from the signs of the atoms alone."""

    def __missing__(self, key):  # type: ignore[no-untyped-def]
        self[key] = found = signs.of_factors(key)
        return found


def _sole(vector: search.Vector) -> tuple[object, float] | None:
    return next(iter(vector.items())) if len(vector) == 1 else None
