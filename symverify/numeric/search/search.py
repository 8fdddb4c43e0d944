"""The search for a counterexample, and for a point that shows the claim to be about something."""

from __future__ import annotations

import enum
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count, cycle, islice
from math import inf
from typing import NamedTuple

from flint import fmpq

from symverify.core import expr as x
from symverify.core.limits import OverBudgetError
from symverify.core.printing import plain
from symverify.core.traverse import contains, walk
from symverify.numeric.points.point import Key, Point
from symverify.numeric.points.prepared import PreparedClaim
from symverify.numeric.points.sampling import (
    WHOLE,
    Numbers,
    Sampler,
    Style,
    coordinates,
    from_coordinates,
    notable_constants,
)
from symverify.numeric.premises.perturbation import nudged
from symverify.numeric.premises.solver import PremiseSolver, UnmetError
from symverify.numeric.search.shrinking import simplifications
from symverify.numeric.search.trials import Trial, TrialResult, has_caveat, try_at
from symverify.numeric.values.work import EvaluationError, UndefinedError, Work


class Plan(NamedTuple):
    trials: int
    """How many comparisons are enough."""
    attempts: int
    """How many points to draw for them at most."""
    units: int
    """The budget of work."""
    climb: int = 0
    """How many steps to take towards the edge of an inequality."""


class Effort(enum.Enum):
    GLANCE = Plan(5, 16, 500_000)
    CROSS_CHECK = Plan(8, 40, 1_000_000)
    SEARCH = Plan(70, 160, 3_000_000, 500)


_STYLES = (
    Style(Numbers.MIXED),
    Style(Numbers.POSITIVE, outcomes=2, variety=1),
    Style(Numbers.SMALL, (1, 2), unequal=False, outcomes=2),
    Style(Numbers.FRACTIONS, variety=3),
    Style(Numbers.NEGATIVE, (2, 3), outcomes=2),
    Style(Numbers.MIXED, (1, 1), unequal=False, outcomes=2, variety=2),
    Style(Numbers.EDGES, (1, 3), unequal=False, outcomes=2),
    Style(Numbers.WIDE, (1, 3), unequal=False, outcomes=2),
    Style(Numbers.MIXED, (4, 7), outcomes=2, variety=2),
    Style(Numbers.POSITIVE, (2, 2), unequal=False, outcomes=4),
    Style(Numbers.IRRATIONAL, (1, 2), unequal=False, outcomes=2),
    Style(Numbers.EDGES, (1, 2), unequal=False),
    Style(Numbers.WIDE, (2, 4), outcomes=2),
    Style(Numbers.SMALL, (3, 3), unequal=False),
    Style(Numbers.FRACTIONS, (5, 12), outcomes=2),
)
_SMALLEST = tuple(
    Style(numbers, sizes, unequal=sizes[0] < sizes[1], outcomes=2, variety=variety)
    for sizes in ((1, 1), (1, 2), (2, 2), (1, 3), (2, 3), (3, 3), (3, 5))
    for variety, numbers in enumerate(
        (Numbers.SMALL, Numbers.SMALL, Numbers.SMALL, Numbers.MIXED, Numbers.POSITIVE)
    )
)
_PIECEWISE = ("abs", "max", "min", "relu", "sign", "floor", "ceiling", "arcsin", "arccos", "arctan")
_LARGEST_COUNT = 64
_SHRINKING_UNITS = 400_000


class CounterexampleSearch:
    def __init__(self, prepared: PreparedClaim, plan: Plan) -> None:
        self.prepared = self.setting = prepared
        self.plan = plan
        self.left = self.plan.units
        self.spent = 0
        self.trials: list[Trial] = []
        self.witness: Trial | None = None
        """A trial at which both sides are defined, and no equation holds by design."""
        self.tightest = inf
        """The least margin by which an inequality held, as a share of its sides."""
        self._seeds = count(1)
        self._has_insisted = False

    @property
    def counts(self) -> Counter[TrialResult]:
        return Counter(trial.outcome for trial in self.trials)

    def first(self, outcome: TrialResult) -> Trial | None:
        return next((trial for trial in self.trials if trial.outcome is outcome), None)

    @property
    def is_closed(self) -> bool:
        """Whether the claim leaves nothing free, so that one trial says it all."""
        return bool(self.trials) and not self.prepared.symbols and not self.trials[0].point.values

    def run(self) -> None:
        for style in islice(self._styles(), self.plan.attempts):
            self._record(self.draw(style))
            if self._is_over():
                break
        if self.plan.climb and not self.is_closed and self.witness:
            for more in (self._larger_counts, self._much_larger_sizes, self._near_literals, self._climbing):
                for trial in () if self.first(TrialResult.FAILS) else more():
                    self._record(trial)
                    if trial.outcome is TrialResult.FAILS or self.left <= 0:
                        break
        if self.witness is None:
            self._look_round_special_points()

    def _is_over(self) -> bool:
        counts = self.counts
        is_enough = counts[TrialResult.HOLDS] >= self.plan.trials or counts[TrialResult.FAILS] > 0
        is_futile = counts[TrialResult.DOUBTFUL] + sum(map(has_caveat, self.trials)) >= 4
        is_beyond_us = counts[TrialResult.UNSUPPORTED] == len(self.trials) >= len(_STYLES)
        # Estimates are dear, and an integral that is right at a few points is rarely wrong at others.
        is_dear = self.left < self.plan.units * 0.6 and counts[TrialResult.HOLDS] >= self.plan.trials / 6
        is_done = self.witness is not None and (is_enough or is_futile or is_dear)
        return is_done or is_beyond_us or self.is_closed or self.left <= 0

    def _styles(self) -> Iterator[Style]:
        for position, style in enumerate(cycle(_STYLES)):
            if any(trial.estimates for trial in self.trials[:3]) and style.numbers is Numbers.WIDE:
                continue
            if style.sizes[1] > 4 and (self.plan.units - self.left) * 300 > self.plan.units * len(
                self.trials
            ):
                style = replace(style, sizes=(3, 5) if style.sizes[0] == 4 else (2, 3))
            if costly := self.counts[TrialResult.COSTLY] + 2 * self.counts[TrialResult.DOUBTFUL]:
                highest = 2 if costly > 1 or not self.witness else 3
                style = replace(
                    style, sizes=(min(style.sizes[0], highest - (costly > 1)), highest), outcomes=2
                )
            yield replace(style, variety=style.variety + position // len(_STYLES))

    def _record(self, trial: Trial) -> None:
        self.trials.append(trial)
        if trial.outcome.is_defined and (
            self.witness is None or self.witness.outcome is TrialResult.UNDECIDED
        ):
            style = trial.point.sampler.style
            is_unequal = style.unequal or not self._has_sizes(trial.point)
            is_generic = style.numbers.are_generic and is_unequal
            # The search for where the sides are defined may have ended on the edge of that region.
            if (
                is_generic and (not self._has_insisted or self._is_interior(trial))
            ) or not trial.point.values:
                self.witness = trial

    def _has_sizes(self, point: Point) -> bool:
        return any(kind.domain is x.Domain.NATURAL for kind in point.kinds.values())

    def draw(self, style: Style) -> Trial:
        is_hard = (
            self.witness is None and self.counts[TrialResult.UNDEFINED] >= 4 and len(self.trials) % 2 == 0
        )
        self._has_insisted |= is_hard
        return self.at(Point(Sampler(style, next(self._seeds))), patience=25, insist=is_hard)

    def at(
        self,
        point: Point,
        patience: int = 0,
        insist: bool = False,
        is_fixed: Callable[[Key], bool] | None = None,
    ) -> Trial:
        """The trial at the nearest point that meets the facts; if we `insist`, the conditions too."""
        is_alone = not self.prepared.symbols
        units = max(self.left if is_alone else min(self.left, self.plan.units // 2), 0)
        work = Work(units)
        point.is_approximate = False
        try:
            statements = (*self.prepared.facts, *(self.prepared.conditions if insist else ()))
            point = PremiseSolver(self.prepared, work, patience, is_fixed or (lambda _: False)).met(
                point, statements
            )
            trial = try_at(self.prepared, point, work)
            self.tightest = min(self.tightest, trial.margin / trial.scale)
            return trial
        except UnmetError as error:
            if error.statement in self.prepared.conditions:
                return Trial(TrialResult.UNDEFINED, point, f"{plain(error.statement)} fails")
            return Trial(TrialResult.UNMET, point, plain(error.statement))
        except EvaluationError as error:
            return Trial(
                TrialResult.UNMET if isinstance(error, UndefinedError) else TrialResult.UNSUPPORTED,
                point,
                str(error),
            )
        except OverBudgetError:
            return Trial(TrialResult.COSTLY, point, "it takes too much work to evaluate")
        finally:
            cost = units - work.left + 150
            self.left -= cost
            self.spent += cost

    def _look_round_special_points(self) -> None:
        """One at which the sides are defined is a witness after all if they are defined all round it."""
        counts = self.counts
        for trial in [trial for trial in self.trials if trial.outcome.is_defined][:6]:
            if not counts[TrialResult.UNDEFINED]:
                # The generic points were beyond our means, or the facts rule them out.
                self.witness = trial
                return
            sizes = [
                trial.point.values[key] for key in trial.point.values if key[0] in self.prepared.dimensions
            ]
            if len(set(sizes)) == len(sizes) and 1 not in sizes:
                self.left = max(self.left, self.plan.units // 10)
                if self._is_interior(trial):
                    self.witness = trial
                    return

    def _is_interior(self, trial: Trial) -> bool:
        return any(
            self.at(self._shaken(trial.point, digits)).outcome.is_defined for digits in (5, 8, 8, 14, 24)
        )

    def _shaken(self, point: Point, digits: int) -> Point:
        random, values = point.sampler.random, {}
        for key, kind in point.kinds.items():
            if kind.domain not in WHOLE and (numbers := coordinates(point.values[key], kind)):
                moved = [number + fmpq(random.randint(-500, 500) * 2 + 1, 10**digits) for number in numbers]
                values[key] = from_coordinates(moved, kind)
        return point.changed({key: value for key, value in values.items() if point.kinds[key].admits(value)})

    def _larger_counts(self) -> Iterator[Trial]:
        """A pattern in the integers may hold for a long while."""
        assert self.witness is not None
        counted = [key for key, kind in self.witness.point.kinds.items() if kind.domain in WHOLE]
        if counted and not self.prepared.dimensions and not self.witness.estimates:
            floor = self.left - self.plan.units // 6
            for size in range(5, _LARGEST_COUNT):
                if self.left > floor:
                    yield self.draw(Style(Numbers.MIXED, (size - (len(counted) > 1) * (size // 2), size)))

    def _much_larger_sizes(self) -> Iterator[Trial]:
        """A bound may give way slowly. Each size is tried only if the one before was cheap."""
        assert self.witness is not None
        has_matrices = any(min(kind.height, kind.width) > 1 for kind in self.witness.point.kinds.values())
        if self.prepared.relation.sign != "=" and self._has_sizes(self.witness.point) and not has_matrices:
            for size in (14, 40, 150, 600, 2500, 10_000):
                before = self.left
                yield self.draw(Style(Numbers.MIXED, (size - 2, size)))
                if before - self.left > self.plan.units // 100:
                    return

    def _near_literals(self) -> Iterator[Trial]:
        """A formula changes, and an inequality is tight, at written numbers and notable constants."""
        nodes = list(walk(self.prepared.relation))
        is_piecewise = any(isinstance(node, x.Call) and node.function in _PIECEWISE for node in nodes)
        is_piecewise |= contains(self.prepared.relation, (x.Cases, x.Indicator, x.Delta))
        if not is_piecewise and self.prepared.relation.sign == "=":
            return
        assert self.witness is not None
        point = self.witness.point
        literals = dict.fromkeys(node.value for node in nodes if isinstance(node, x.Number))
        numbers = [fmpq(n.numerator, n.denominator) * sign for n in islice(literals, 6) for sign in (1, -1)]
        keys = [
            key
            for key in self._movable(self.witness)
            if len(coordinates(point.values[key], point.kinds[key])) == 1
        ]
        floor = self.left - self.plan.units // 6
        constants = notable_constants() if self.prepared.relation.sign in ("<", ">", "!=") else ()
        for key in keys[:3]:
            others = [point.values[other] * sign for other in keys[:3] if other != key for sign in (1, -1)]
            others += constants
            for value in [
                n + offset for n in numbers for offset in (0, fmpq(1, 1000), fmpq(-1, 1000))
            ] + others:
                with suppress(EvaluationError):
                    if self.left > floor and point.kinds[key].admits(value):
                        yield self.at(point.changed({key: value}), is_fixed=key.__eq__)

    def _movable(self, trial: Trial) -> list[Key]:
        point = trial.point
        keys = [key for key in point.values if key in point.read or key[0] in self.prepared.constrained]
        return [key for key in keys if key[0] not in self.prepared.sizes]

    def _climbing(self) -> Iterator[Trial]:
        """Towards where an inequality is tightest, by its margin and by its margin beside the sides."""
        measures: tuple[Callable[[Trial], float], ...] = (lambda t: t.margin / t.scale, lambda t: t.margin)
        held = [t for t in self.trials if t.outcome is TrialResult.HOLDS and t.margin < inf]
        # Where the sides are equal there is no slope to follow.
        held = [trial for trial in held if trial.margin > 0 and self._movable(trial)]
        if not held:
            return
        starts = [(min(held, key=measure), measure) for measure in measures]
        starts += [(trial, measures[position % 2]) for position, trial in enumerate(held[:8])]
        for best, measure in starts:
            for _ in range(self.plan.climb // 5):
                keys = self._movable(best)
                if (move := nudged(best.point, keys) if keys else None) is None:
                    continue
                trial = self.at(move[0])
                if trial.outcome in (TrialResult.FAILS, TrialResult.DOUBTFUL) or self.left <= 0:
                    yield trial
                elif trial.outcome is TrialResult.HOLDS and 0 < measure(trial) < measure(best):
                    best = trial

    def smallest(self, found: Trial) -> Trial:
        """A counterexample that is at least as good as `found`, and as small as the budget can make it."""
        if not found.point.values:
            return found
        self.left = _SHRINKING_UNITS

        def retry(point: Point, moved: Key) -> Trial | None:
            if self.left <= 0:
                return None
            trial = self.at(point, is_fixed=moved.__eq__)
            return trial if trial.outcome is found.outcome else None

        best = found
        for style in _SMALLEST:
            if self.left > _SHRINKING_UNITS // 2 and (trial := self.draw(style)).outcome is found.outcome:
                best = min(trial, found, key=self._total_size)
                break
        return [best, *simplifications(self.prepared, best, retry)][-1]

    def _total_size(self, trial: Trial) -> int:
        values = trial.point.values
        return sum(abs(int(values[key])) for key in values if key[0] in self.prepared.sizes and not key[1])
