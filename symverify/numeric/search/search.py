"""The search for a counterexample, and for a point that shows the claim to be about something."""

from __future__ import annotations

import copy
import enum
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from math import inf
from typing import NamedTuple

from flint import fmpq

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.limits import OverBudgetError
from symverify.core.printing import plain
from symverify.core.traverse import contains
from symverify.core.unfold import node_count
from symverify.numeric.cases import cases_of
from symverify.numeric.points.kinds import WHOLE, coordinates, from_coordinates
from symverify.numeric.points.point import Key, Point
from symverify.numeric.points.prepared import PreparedClaim
from symverify.numeric.points.sampling import Numbers, Style
from symverify.numeric.premises.equations import Experience
from symverify.numeric.premises.order import COMPLETE, USUAL, order_of_drawing
from symverify.numeric.premises.requirements import is_open_ended
from symverify.numeric.premises.solver import NO_SOLVING, PremiseSolver, UnmetError
from symverify.numeric.search.trials import Obstacle, Trial, TrialResult, try_at
from symverify.numeric.values import scalars as s
from symverify.numeric.values.work import EvaluationError, UndefinedError, Work


class Plan(NamedTuple):
    """Each figure includes what the smaller efforts took."""

    trials: int
    """How many comparisons are enough."""
    least_trials: int
    """How many are enough if they are dear."""
    attempts: int
    """How many points to draw for them at most."""
    usual_units: int
    """The work after which trials count as dear, and points that lead nowhere are given up."""
    units: int
    """The budget of work, which only a few dear trials reach."""


class Effort(enum.Enum):
    GLANCE = Plan(3, 1, 6, 5_000, 24_000)
    CROSS_CHECK = Plan(6, 2, 16, 20_000, 120_000)
    SEARCH = Plan(34, 6, 70, 100_000, 1_200_000)


# Their number is prime, so that each meets each case of the claim.
_STYLES = (
    Style(Numbers.MIXED, direction=1),
    Style(Numbers.POSITIVE, outcomes=2, variety=1, direction=-1),
    Style(Numbers.SMALL, (1, 2), unequal=False, outcomes=2),
    Style(Numbers.FRACTIONS, (2, 3), outcomes=2, variety=3),
    Style(Numbers.EDGES, (1, 3), unequal=False, outcomes=2),
    Style(Numbers.NEGATIVE, (1, 1), unequal=False, outcomes=2, variety=2),
    Style(Numbers.TIGHT, (1, 3), unequal=False, outcomes=2),
    Style(Numbers.WIDE, (1, 3), unequal=False, outcomes=2),
    Style(Numbers.MIXED, (4, 7), outcomes=2, variety=2),
    Style(Numbers.POSITIVE, (2, 2), unequal=False, outcomes=4),
    Style(Numbers.IRRATIONAL, (1, 2), unequal=False, outcomes=2),
    Style(Numbers.EDGES, (1, 2), unequal=False),
    Style(Numbers.NEGATIVE, (2, 3), outcomes=2),
    Style(Numbers.WIDE, (2, 4), outcomes=2),
    Style(Numbers.SMALL, (3, 3), unequal=False),
    Style(Numbers.SEVERAL, (1, 1), unequal=False, outcomes=2, variety=2),
    Style(Numbers.FRACTIONS, (5, 12), outcomes=2),
)
_VARIANTS = 6
_DEAR_TRIAL = 3000
_MOST_LOSSES = 9000
_UNITS_OF_A_POINT = 70
_UNITS_OF_A_NODE = 4
_printed = lru_cache(maxsize=256)(plain)


class _History(NamedTuple):
    """Of one case of the claim."""

    variant: int = USUAL
    """The order of drawing that last met its facts."""
    misses: int = 0
    """How many points in a row have given no value, though they might have."""
    losses: int = 0
    """The work that those took."""


class CounterexampleSearch:
    def __init__(self, prepared: PreparedClaim, plan: Plan) -> None:
        self.prepared = prepared
        self.cases = cases_of(prepared)
        self.plan = plan
        nodes = sum(node_count(tree) + 10 for case in self.cases for tree in case.trees)
        self.spent = min(_UNITS_OF_A_NODE * nodes, plan.usual_units // 2)
        self.left = plan.units - self.spent
        self.trials: list[Trial] = []
        self.counts: Counter[TrialResult] = Counter()
        self.witness: Trial | None = None
        """A trial at which both sides are defined, and no equation holds by design."""
        self.is_witness_special = False
        """Whether no generic point has had a value, so that a special one has to serve."""
        self.tightest = inf
        """The least margin by which an inequality held, as a share of its sides."""
        self.is_closed = False
        """Whether the claim leaves nothing free, so that one trial says it all."""
        self._seed = 1
        self._turn = 0
        self._experience = Experience()
        self._too_dear: set[object] = set()
        self._histories = [_History()] * len(self.cases)
        self._costly = 0
        """How many trials ran over this plan's budget."""
        self._dearest = 0
        """The most work that a comparison has taken."""
        self._wasted = 0
        self._has_insisted = False

    def continued(self, plan: Plan) -> CounterexampleSearch:
        """A search that goes on from here with a larger plan. This one stays as it is."""
        other = copy.copy(self)
        other.plan, other.left, other._costly = plan, plan.units - self.spent, 0
        other._experience, other._histories, other._too_dear = (
            self._experience.copy(),
            [*self._histories],
            set(),
        )
        other.trials = [trial for trial in self.trials if trial.obstacle is not Obstacle.UNCONFIRMED]
        other.counts = Counter(trial.outcome for trial in other.trials)
        if self.is_witness_special:
            other.witness, other.is_witness_special = None, False
        if self.witness and self.witness.obstacle is Obstacle.UNCONFIRMED:
            other.witness, other.is_closed, other._dearest = None, False, 0
        return other

    @property
    def is_full(self) -> bool:
        """Whether no larger effort could follow."""
        return self.plan is Effort.SEARCH.value

    def first(self, outcome: TrialResult) -> Trial | None:
        return next((trial for trial in self.trials if trial.outcome is outcome), None)

    def run(self) -> None:
        while not self._is_over():
            before = self.spent
            self.record(trial := self.draw(self._next_style()))
            if trial.outcome is TrialResult.COSTLY or trial.obstacle is Obstacle.UNCONFIRMED:
                self._costly += 1
            elif trial.outcome.is_defined:
                self._dearest = max(self._dearest, self.spent - before)
            else:
                self._wasted += self.spent - before
        if self.witness is None:
            self._look_round_special_points()

    def _is_over(self) -> bool:
        counts, plan, attempts = self.counts, self.plan, len(self.trials)
        if self.is_closed or self.left <= 0 or self._costly > plan.least_trials or attempts >= plan.attempts:
            return True
        if self.witness is None:
            least_attempts = 2 * plan.least_trials
            is_beyond_us = counts[TrialResult.UNSUPPORTED] == attempts >= least_attempts * len(self.cases)
            # A full search is the last hope of a witness, and its later orders of drawing may be cheap.
            patience = 1 if attempts >= least_attempts else 7 if self.is_full else 2
            is_wasteful = self._wasted > plan.usual_units * patience
            return (
                is_beyond_us or is_wasteful or (self._costly > self.is_full and counts[TrialResult.HOLDS] > 0)
            )
        if self.left < self._dearest or counts[TrialResult.FAILS] or counts[TrialResult.HOLDS] >= plan.trials:
            return True
        caveats = sum(trial.obstacle is Obstacle.CAVEAT for trial in self.trials)
        is_futile = counts[TrialResult.DOUBTFUL] + caveats >= min(4, plan.least_trials)
        # Estimates are dear, and an integral that is right at a few points is rarely wrong at others.
        defined = sum(number for outcome, number in counts.items() if outcome.is_defined)
        is_enough = (
            defined >= plan.least_trials or self._wasted > plan.usual_units or self.left < plan.units / 2
        )
        return is_futile or (self.spent > plan.usual_units and is_enough)

    def _next_style(self) -> Style:
        rounds, position = divmod(len(self.trials), len(_STYLES))
        # A dear point has to be one that can serve as the witness.
        style = _STYLES[
            position % 2 if self.witness is None and self.counts[TrialResult.COSTLY] else position
        ]
        numbers, (least, most), outcomes = style.numbers, style.sizes, style.outcomes
        if numbers is Numbers.WIDE and any(trial.estimates for trial in self.trials[:3]):
            numbers = Numbers.MIXED
        if most > 4 and self.spent > _DEAR_TRIAL * len(self.trials):
            least, most = (3, 5) if least == 4 else (2, 3)
        direction = 0 if rounds else style.direction
        if self._costly > self.is_full and self.witness is None and self.counts[TrialResult.COSTLY] > 2:
            return Style(numbers, (1, 1), False, 2)  # It can at least show that the claim is defined.
        if self._costly:
            least, most, outcomes = 1, 2, 2
        elif self.counts[TrialResult.COSTLY] or self.counts[TrialResult.DOUBTFUL]:
            least, most, outcomes, direction = 2, 3, 2, 1
        return Style(numbers, (least, most), style.unequal, outcomes, style.variety + rounds, direction)

    def record(self, trial: Trial) -> None:
        self.trials.append(trial)
        self.counts[trial.outcome] += 1
        point = trial.point
        is_settled = not point.values and trial.outcome is not TrialResult.COSTLY and len(self.cases) == 1
        if is_settled and trial.prepared.symbols.keys() <= {name for name, _ in point.derived}:
            self.is_closed = not point.formulas or order_of_drawing(trial.prepared).is_complete
        if trial.outcome.is_defined and (self.witness is None or _worth(trial) > _worth(self.witness)):
            is_generic = point.style.numbers.are_generic and (point.style.unequal or not has_sizes(point))
            # Meeting the conditions of the sides may have led to the edge of where they are defined.
            is_pinched = any(
                one.lower is not None and one.lower == one.upper for one in point.bounds.values()
            )
            is_doubtful = self._has_insisted or (is_pinched and bool(trial.prepared.conditions))
            if (is_generic and (not is_doubtful or self._is_interior(trial))) or not point.values:
                self.witness = trial

    def draw(
        self, style: Style, case: int | None = None, is_detour: bool = False, solves: bool = True
    ) -> Trial:
        """The trial at a new point. The cases of the claim take turns, and so do the orders of drawing.

        A detour leaves out the formulas that lose solutions. Unless it `solves`, the facts must hold by luck.
        """
        seed, self._seed = self._seed, self._seed + 1
        case = self._next_case() if case is None else case
        prepared, history = self.cases[case], self._histories[case]
        variant = (history.variant + history.misses // 2) % _VARIANTS
        order = order_of_drawing(prepared, variant)
        is_detour = not order.is_complete and (is_detour or seed % 3 == 0)
        if is_detour:
            order = order_of_drawing(prepared, COMPLETE)
        point = Point(style, seed, order.formulas)
        point.case, point.facts = case, order.facts
        is_hard = self.witness is None and self.counts[TrialResult.UNDEFINED] >= 4 and seed % 2 == 1
        self._has_insisted |= is_hard
        patience = self.plan.usual_units // (8 if self.witness is None else 40) + 200
        before = self.spent
        trial = self.at(point, patience if solves else NO_SOLVING, prepared.conditions if is_hard else ())
        # A miss may be the fault of the sizes, so the case gets one more point.
        self._turn += trial.outcome.is_defined or seed % 2 == 0
        if not is_detour and trial.outcome > TrialResult.UNDEFINED:
            losses = history.losses + self.spent - before
            self._histories[case] = history._replace(misses=history.misses + 1, losses=losses)
        elif not is_detour:
            self._histories[case] = _History(history.variant if self.witness else variant)
        return trial

    def _next_case(self) -> int:
        """Once there is a witness, the cases that keep giving no value drop out."""
        witness = self.witness
        usable = [
            number
            for number, case in enumerate(self.cases)
            if witness is None or case is witness.prepared or self._histories[number].losses < _MOST_LOSSES
        ]
        return usable[self._turn % len(usable)]

    def at(
        self,
        point: Point,
        patience: int = 0,
        also: Sequence[Expr] = (),
        is_fixed: Callable[[Key], bool] | None = None,
    ) -> Trial:
        """The trial at the nearest point that meets the facts, and `also` these statements."""
        prepared = self.cases[point.case]
        # Smaller sizes may do where these take too much work.
        can_shrink = bool(prepared.sizes) and not self._costly
        units = max(self.left, 0)
        work = Work(units * 2 // 3 if can_shrink else units)
        work.spare = units - work.left
        work.too_dear = self._too_dear if self.is_full and (self.witness is None or self._too_dear) else None
        work.trusts_ties = any(one not in prepared.conditions for one in also)
        point.is_approximate = False
        try:
            solver = PremiseSolver(prepared, work, patience, is_fixed, self._experience)
            point = self._met(solver, point, also)
            trial = try_at(prepared, point, work)
            # A limit or a second method may have read members that the sides at the point did not.
            if trial.outcome in (TrialResult.FAILS, TrialResult.DOUBTFUL):
                solver.confirm(point)
            self.tightest = min(self.tightest, trial.margin / trial.scale)
            return trial
        except UnmetError as error:
            if error.statement in also:
                return Trial(TrialResult.UNDEFINED, prepared, point, f"{_printed(error.statement)} fails")
            if error.is_fixed and error.statement in point.facts and not self.trials and len(self.cases) == 1:
                self.is_closed = order_of_drawing(prepared).is_complete
            return Trial(TrialResult.UNMET, prepared, point, _printed(error.statement))
        except EvaluationError as error:
            outcome = TrialResult.UNMET if isinstance(error, UndefinedError) else TrialResult.UNSUPPORTED
            return Trial(outcome, prepared, point, str(error))
        except OverBudgetError:
            return Trial(TrialResult.COSTLY, prepared, point, "it takes too much work to evaluate")
        finally:
            cost = units - max(work.left, 0) - work.spare + _UNITS_OF_A_POINT
            self.left -= cost
            self.spent += cost

    def _met(self, solver: PremiseSolver, point: Point, also: Sequence[Expr]) -> Point:
        """Only the sides, and a full search, may be so dear that they need the whole budget."""
        work, sides = solver.work, solver.prepared.relation
        # To meet a fact about every member, the solver has to evaluate the sides.
        has_dear_sides = contains(sides, (x.Integral, x.Expectation)) and any(map(is_open_ended, point.facts))
        units = work.left if self.is_full or has_dear_sides else 2 * self.plan.usual_units
        with work.limited_to(units) as kept:
            try:
                return solver.met(point, (*point.facts, *also))
            except OverBudgetError:
                self._wasted += units if kept else 0
                raise

    def _look_round_special_points(self) -> None:
        """One at which the sides are defined is a witness after all if they are defined all round it."""
        defined = [trial for trial in self.trials if trial.outcome.is_defined]
        if defined and not self.counts[TrialResult.UNDEFINED]:
            # The generic points were beyond our means, or the facts rule them out.
            self.witness, self.is_witness_special = max(defined, key=_worth), True
            return
        for trial in defined[: self.plan.least_trials]:
            sizes = [
                value for key, value in trial.point.values.items() if key[0] in trial.prepared.dimensions
            ]
            if len(set(sizes)) == len(sizes) and 1 not in sizes:
                self.left = max(self.left, self.plan.usual_units)
                if self._is_interior(trial):
                    self.witness = trial
                    return

    def _is_interior(self, trial: Trial) -> bool:
        point = trial.point.detached()
        for digits in (5, 8, 8, 14, 24):
            if (near := self.at(shaken(point, digits))).outcome.is_defined:
                return True
        self.record(near)
        return False


def _worth(trial: Trial) -> tuple[bool, bool]:
    """As a witness."""
    return trial.outcome is not TrialResult.UNDECIDED, not trial.prepared.is_special


def has_sizes(point: Point) -> bool:
    return any(kind.domain is x.Domain.NATURAL for kind in point.kinds.values())


def shaken(point: Point, digits: int, way: int = 0) -> Point:
    """Each real coordinate moves by up to 1000 in this decimal place: up, down, or either `way`."""
    random, values = point.random, {}
    for key, kind in point.kinds.items():
        if kind.domain not in WHOLE and (numbers := coordinates(point.values[key], kind)):
            steps = [(2 * random.randrange(500) + 1) * (way or random.choice((1, -1))) for _ in numbers]
            moved = [
                s.rational_near(n, 80) + fmpq(step, 10**digits)
                for n, step in zip(numbers, steps, strict=True)
            ]
            values[key] = from_coordinates(moved, kind)
    return point.changed({key: value for key, value in values.items() if point.kinds[key].admits(value)})
