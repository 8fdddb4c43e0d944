"""The values of many relations at the same few points, for sifting proposed repairs."""

from __future__ import annotations

from functools import cached_property
from itertools import cycle, islice

from flint import ctx

from symverify.core import expr as x
from symverify.core.claim import Claim
from symverify.core.limits import OverBudgetError
from symverify.core.source import InputError
from symverify.core.unfold import unfold
from symverify.numeric.evaluate import Evaluator
from symverify.numeric.points.point import Point
from symverify.numeric.points.prepared import PreparedClaim
from symverify.numeric.points.sampling import Numbers, Style
from symverify.numeric.search.search import CounterexampleSearch, Effort, Plan
from symverify.numeric.search.trials import BITS, TrialResult, try_at
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.work import EvaluationError, Work

_STYLES = tuple(
    Style(numbers, sizes, outcomes=2, variety=variety)
    for variety, numbers in enumerate((Numbers.MIXED, Numbers.POSITIVE, Numbers.FRACTIONS, Numbers.MIXED))
    for sizes in ((2, 3), (3, 4))
)
_SHORT_CLIMB = Plan(15, 20, 150_000, 150)
_UNITS_EACH = 150_000
_UNITS = 2_500_000


class Probe:
    """Its points meet the claim's facts, and are generic ones at which the claim fails."""

    def __init__(self, claim: Claim, n_points: int) -> None:
        self._left = _UNITS
        self._evaluators: list[Evaluator] = []
        self._prepared = PreparedClaim(claim)
        search = CounterexampleSearch(self._prepared, Effort.CROSS_CHECK.value)
        with ctx.workprec(BITS):
            for style in islice(cycle(_STYLES), 2 * len(_STYLES)):
                if len(self._evaluators) == n_points or search.left <= 0:
                    break
                trial = search.draw(style)
                if trial.outcome in (TrialResult.FAILS, TrialResult.DOUBTFUL):
                    self._evaluators.append(Evaluator(search.prepared, trial.point, Work(0)))

    @cached_property
    def _counterexamples(self) -> list[Point]:
        """Where no generic point is one, a special one."""
        if self._evaluators:
            return [ev.point for ev in self._evaluators]
        search = CounterexampleSearch(self._prepared, Effort.SEARCH.value)
        search.run()
        return [trial.point for trial in search.trials if trial.outcome is TrialResult.FAILS][:1]

    def may_hold(self, relation: x.Relation) -> bool:
        """Whether a relation of any kind is defined, and does not fail, where the claim fails."""
        work = Work(units := min(self._left, _UNITS_EACH))
        try:
            with ctx.workprec(BITS):
                prepared = self._prepared.about(relation)
                trials = (try_at(prepared, point, work, confirmed=False) for point in self._counterexamples)
                return all(trial.outcome in (TrialResult.HOLDS, TrialResult.UNDECIDED) for trial in trials)
        except (OverBudgetError, InputError):
            return False
        finally:
            self._left -= units - work.left + 100

    def is_tight(self, relation: x.Relation) -> bool:
        """Whether the sides of an inequality come close somewhere."""
        search = CounterexampleSearch(self._prepared.about(relation), _SHORT_CLIMB)
        with ctx.workprec(BITS):
            search.run()
        return search.tightest < 0.01

    def sides(self, relation: x.Relation, point: int) -> tuple[list[complex], list[complex]] | None:
        """The entries of each side; `None` if there is no such point, no value there, or no budget left."""
        if point >= len(self._evaluators):
            return None
        ev = self._evaluators[point]
        units = ev.work.left = min(self._left, _UNITS_EACH)
        try:
            with ctx.workprec(BITS):
                left, right = (m.entries(ev.value(unfold(side), {})) for side in relation.children)
                return list(map(s.approximate, left)), list(map(s.approximate, right))
        except (EvaluationError, OverBudgetError, InputError):
            return None
        finally:
            self._left -= units - ev.work.left
