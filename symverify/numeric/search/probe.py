"""The values of many relations at the same few points, for sifting proposed repairs."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from flint import ctx

from symverify.core import expr as x
from symverify.core.claim import Claim
from symverify.core.limits import OverBudgetError
from symverify.core.source import InputError
from symverify.numeric.evaluate import Evaluator, Scope
from symverify.numeric.points.sampling import Numbers, Style
from symverify.numeric.premises.relevance import split_by_relevance
from symverify.numeric.search import aimed
from symverify.numeric.search.examination import searched
from symverify.numeric.search.search import CounterexampleSearch, Effort, Plan
from symverify.numeric.search.trials import BITS, Trial, TrialResult, try_at
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.work import EvaluationError, Work

_STYLES = tuple(
    Style(numbers, (2, 3), outcomes=2, variety=variety, direction=-1 if variety % 2 else 1)
    for variety, numbers in enumerate((Numbers.MIXED, Numbers.POSITIVE, Numbers.FRACTIONS) * 2, 1)
)
_SHORT_SEARCH = Plan(10, 3, 15, 8000, 40_000)
_SHORT_CLIMB = 15_000
_UNITS_EACH = 150_000
_UNITS = 1_000_000
_DISAGREEMENTS = (TrialResult.FAILS, TrialResult.DOUBTFUL)


class _RememberingEvaluator(Evaluator):
    """It remembers every subtree outside a binder, since the relations that it is given share most."""

    def value(self, node: x.Expr, scope: Scope) -> Value:
        if scope:
            return super().value(node, scope)
        self.work.left -= 1
        if (known := self.memory.get(node)) is None:
            known = self.memory[node] = super().value(node, scope), ()
        return known[0]


class Probe:
    """Its points meet the claim's facts, and are generic ones at which the claim fails."""

    def __init__(self, claim: Claim, n_points: int, units: int = _UNITS) -> None:
        self.spent = 0
        """The units of work so far, apart from those of `examine` at a glance."""
        self._units = units
        self._claim = split_by_relevance(claim)[0]
        self._n_points = n_points
        self._evaluators: list[Evaluator] = []
        self._failures = self._generic_failures()

    def _generic_failures(self) -> Iterator[Trial]:
        glance = searched(self._claim, Effort.GLANCE)
        for trial in glance.trials:
            if trial.outcome in _DISAGREEMENTS and trial.point.style.numbers.are_generic:
                yield trial
        search = glance.continued(Effort.GLANCE.value)
        for style in _STYLES:
            search.left, before = min(self._units - self.spent, _UNITS_EACH), search.spent
            trial = search.draw(style)
            self.spent += search.spent - before
            if trial.outcome in _DISAGREEMENTS:
                yield trial

    def _evaluator(self, point: int) -> Evaluator | None:
        while len(self._evaluators) <= point < self._n_points and (trial := next(self._failures, None)):
            self._evaluators.append(_RememberingEvaluator(trial.prepared, trial.point.detached(), Work(0)))
        return self._evaluators[point] if point < len(self._evaluators) else None

    @cached_property
    def _special_failure(self) -> list[Evaluator]:
        for effort in Effort:
            search = searched(self._claim, effort)
            if trial := search.first(TrialResult.FAILS):
                break
        self.spent += search.spent
        return [Evaluator(trial.prepared, trial.point.detached(), Work(0))] if trial else []

    def _counterexamples(self) -> Iterator[Evaluator]:
        """Where no generic point is one, a special one."""
        yield from filter(None, map(self._evaluator, range(self._n_points)))
        yield from () if self._evaluators else self._special_failure

    def _allowance(self) -> int:
        return min(self._units - self.spent, _UNITS_EACH)

    def may_hold(self, relation: x.Relation) -> bool:
        """Whether a relation of any kind is defined, and does not fail, where the claim fails."""
        work = Work(units := self._allowance())
        try:
            with ctx.workprec(BITS):
                trials = (
                    try_at(ev.prepared.about(relation), ev.point, work, confirmed=False)
                    for ev in self._counterexamples()
                )
                return all(trial.outcome in (TrialResult.HOLDS, TrialResult.UNDECIDED) for trial in trials)
        except (OverBudgetError, InputError):
            return False
        finally:
            self.spent += units - work.left + 80

    def is_tight(self, relation: x.Relation) -> bool:
        """Whether the sides of an inequality come close somewhere."""
        with ctx.workprec(BITS):
            prepared = searched(self._claim, Effort.GLANCE).prepared.about(relation)
            search = CounterexampleSearch(prepared, _SHORT_SEARCH)
            search.run()
            if search.tightest >= 0.01:
                aimed.pursue(search, {aimed.climbing: _SHORT_CLIMB})
        self.spent += search.spent
        return search.tightest < 0.01

    def sides(self, relation: x.Relation, point: int) -> tuple[list[complex], list[complex]] | None:
        """The entries of each side; `None` if there is no such point, no value there, or no budget left."""
        with ctx.workprec(BITS):
            if (ev := self._evaluator(point)) is None:
                return None
            units = ev.work.left = self._allowance()
            try:
                ev.work.spend(90)
                left, right = (ev.value(ev.prepared.translate(side), {}) for side in relation.children)
                return list(map(s.approximate, m.entries(left))), list(map(s.approximate, m.entries(right)))
            except (EvaluationError, OverBudgetError, InputError):
                return None
            finally:
                self.spent += units - ev.work.left
