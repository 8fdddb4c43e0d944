"""Trials that are aimed where random points miss: ties, large numbers, and the edge of an inequality."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from math import inf

from flint import fmpq

from symverify.core.expr import Expr
from symverify.core.traverse import free_symbols
from symverify.numeric.points.kinds import WHOLE, coordinates
from symverify.numeric.points.point import Key, Point
from symverify.numeric.points.sampling import Numbers, Style, notable_constants
from symverify.numeric.premises.order import order_of_drawing
from symverify.numeric.premises.perturbation import nudged
from symverify.numeric.search.search import CounterexampleSearch, has_sizes, shaken
from symverify.numeric.search.switches import switches_in
from symverify.numeric.search.trials import Trial, TrialResult
from symverify.numeric.values import matrices as m
from symverify.numeric.values.work import EvaluationError

Aim = Callable[[CounterexampleSearch, Trial], Iterator[Trial]]
"""Its trials, given a witness."""

_DISAGREEMENTS = (TrialResult.FAILS, TrialResult.DOUBTFUL)
_MOST_SWITCHES = 8
_OTHER_SOLUTIONS = 45
_SPARSE_DRAWS = 100
_ROUNDS_OF_CASES = 16
_LARGEST_COUNT = 64
_LARGE_SIZES = (14, 40, 150, 700, 10_000)
_LARGE_COUNTS = (150, 10**6, 10**12, 10**30)
_MANY_OUTCOMES = (25, 160)
_STEPS_OF_A_CLIMB = 70


def pursue(search: CounterexampleSearch, aims: dict[Aim, int]) -> None:
    """Each aim has its own allowance of work, which its last trial may overrun by as much again."""
    if search.witness is None or search.is_closed:
        return
    for aim, units in aims.items():
        if search.counts[TrialResult.FAILS]:
            return
        search.left, floor = 2 * units, units
        for trial in aim(search, search.witness):
            # A point that was aimed badly says nothing of where the claim is defined.
            if trial.outcome is TrialResult.HOLDS or trial.outcome in _DISAGREEMENTS:
                search.record(trial)
            if trial.outcome is TrialResult.FAILS or search.left <= floor:
                break


def at_switches(search: CounterexampleSearch, witness: Trial) -> Iterator[Trial]:
    """On each, and just beside it. A second round starts elsewhere, and takes the next root."""
    held = [trial for trial in search.trials if trial.outcome is TrialResult.HOLDS]
    switches = switches_in(witness.prepared.relation)[-_MOST_SWITCHES:]
    starts = [trial for trial in (witness, *held[2:3], *held[4:5]) if trial.prepared is witness.prepared]
    for start in starts:
        for switch in list(switches):
            yield (trial := search.at(start.point.detached(), 300, switch))
            if trial.outcome.is_defined:
                yield from map(search.at, _beside(trial, switch))
            elif start is not witness:
                switches.remove(switch)


def _beside(trial: Trial, switch: tuple[Expr, ...]) -> Iterator[Point]:
    point = trial.point
    names = {name for equation in switch for name in free_symbols(equation)} - trial.prepared.dimensions
    counts = [key for key, kind in point.kinds.items() if key[0] in names and kind.domain in WHOLE]
    for key, step in product(counts[:2], (1, -1)):
        if point.kinds[key].admits(value := m.add(point.values[key], fmpq(step))):
            yield point.changed({key: value})
    for digits, way in ((5, 1), (5, -1), (10, 1), (10, -1)) if len(counts) < len(point.values) else ():
        with suppress(EvaluationError):
            yield shaken(point, digits, way)


def at_other_solutions(search: CounterexampleSearch, witness: Trial) -> Iterator[Trial]:
    """An equation has further solutions where a factor is 0, or a matrix is singular."""
    order = order_of_drawing(witness.prepared)
    for turn in range(_OTHER_SOLUTIONS if not order.is_complete or order.open_equations else 0):
        numbers = (Numbers.EDGES, Numbers.SMALL, Numbers.MIXED)[turn % 3]
        yield search.draw(Style(numbers, (1 + (turn % 4 > 0), 2), unequal=False, outcomes=2), is_detour=True)


def at_sparse_solutions(search: CounterexampleSearch, witness: Trial) -> Iterator[Trial]:
    """Matrices that are mostly 0 meet equations such as A² = 0, where a solver would find only A = 0."""
    if witness.prepared.dimensions and order_of_drawing(witness.prepared).open_equations:
        for _ in range(_SPARSE_DRAWS):
            yield search.draw(
                Style(Numbers.EDGES, (2, 2), unequal=False, outcomes=2), is_detour=True, solves=False
            )


def at_each_case(search: CounterexampleSearch, witness: Trial) -> Iterator[Trial]:
    """The worst function of a class is usually one of a single variable, where trials are cheap."""
    is_wanted = len(search.cases) > 1 and witness.prepared.relation.sign not in ("=", "propto")
    for _, case in product(range(_ROUNDS_OF_CASES if is_wanted else 0), range(len(search.cases))):
        yield search.draw(Style(Numbers.MIXED, (1, 1), unequal=False, outcomes=2), case)


def at_notable_constants(search: CounterexampleSearch, witness: Trial) -> Iterator[Trial]:
    """A strict inequality may be tight at one of them."""
    point = witness.point.detached()
    keys = [key for key in _movable(witness) if len(coordinates(point.values[key], point.kinds[key])) == 1]
    for key in keys[:3] if witness.prepared.relation.sign in ("<", ">", "!=") else ():
        for value in filter(point.kinds[key].admits, notable_constants()):
            yield search.at(point.changed({key: value}), is_fixed=key.__eq__)


def at_each_count(search: CounterexampleSearch, witness: Trial) -> Iterator[Trial]:
    """A pattern in the integers may hold for a long while."""
    counted = [key for key, kind in witness.point.kinds.items() if kind.domain in WHOLE]
    if counted and not witness.prepared.dimensions and not witness.estimates:
        for size in range(5, _LARGEST_COUNT):
            yield search.draw(Style(Numbers.MIXED, (size - (len(counted) > 1) * (size // 2), size)))


def at_large_sizes(search: CounterexampleSearch, witness: Trial) -> Iterator[Trial]:
    """A bound may give way slowly, and first where all the entries are equal."""
    if witness.prepared.relation.sign in ("=", "propto") or not has_sizes(witness.point):
        return
    has_arrays = bool(witness.prepared.dimensions) or any(key[1] for key in witness.point.all_values())
    allowance = search.left // 2
    for numbers in (Numbers.EQUAL, Numbers.MIXED):
        for size in _LARGE_SIZES if has_arrays else _LARGE_COUNTS:
            before = search.left
            yield search.draw(Style(numbers, (size - 2, size), outcomes=2))
            if has_arrays and before - search.left > allowance // 6:
                break


def at_many_outcomes(search: CounterexampleSearch, witness: Trial) -> Iterator[Trial]:
    """An entropy is greatest where many values are equally likely."""
    if witness.prepared.relation.sign not in ("=", "propto") and witness.prepared.tables.densities:
        for outcomes in _MANY_OUTCOMES:
            yield search.draw(Style(Numbers.EQUAL, (1, 1), unequal=False, outcomes=outcomes))


def climbing(search: CounterexampleSearch, _: Trial) -> Iterator[Trial]:
    """Towards where an inequality is tightest, by its margin and by its margin beside the sides."""
    measures: tuple[Callable[[Trial], float], ...] = (lambda t: t.margin / t.scale, lambda t: t.margin)
    # Where the sides are equal there is no slope to follow.
    held = [t for t in search.trials if t.outcome is TrialResult.HOLDS and 0 < t.margin < inf and _movable(t)]
    held = [trial for trial in held if len(trial.point.values) < 50 and trial.point.style.sizes[1] < 100]
    if not held:
        return
    starts = [(min(held, key=measure), measure) for measure in measures]
    starts += [(trial, measures[position % 2]) for position, trial in enumerate(held[:8])]
    for best, measure in starts:
        point = best.point.detached()
        for _step in range(_STEPS_OF_A_CLIMB):
            keys = _movable(best)
            if (moved := nudged(point, keys) if keys else None) is None:
                continue
            trial = search.at(moved)
            if trial.outcome is TrialResult.HOLDS and 0 < measure(trial) < measure(best):
                best, point = trial, trial.point
            # Only a disagreement is worth recording, but each step has to be paid for.
            yield trial if trial.outcome in _DISAGREEMENTS else trial.as_(TrialResult.UNDECIDED)


def _movable(trial: Trial) -> list[Key]:
    point, prepared = trial.point, trial.prepared
    keys = [key for key in point.values if key in point.read or key[0] in prepared.constrained]
    return [key for key in keys if key[0] not in prepared.sizes]
