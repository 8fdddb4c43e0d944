"""Simplifying a counterexample one number at a time, for as long as it remains one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import product

from flint import fmpq

from symverify.core.unfold import node_count
from symverify.numeric.points.kinds import WHOLE, Kind, Role, coordinates, from_coordinates
from symverify.numeric.points.point import Key, Point
from symverify.numeric.points.prepared import PreparedClaim
from symverify.numeric.points.sampling import Numbers, Style
from symverify.numeric.search.search import CounterexampleSearch
from symverify.numeric.search.sides import is_second
from symverify.numeric.search.trials import Trial
from symverify.numeric.values import scalars as s
from symverify.numeric.values.scalars import HALF, ONE, ZERO, Scalar
from symverify.numeric.values.work import EvaluationError

Retry = Callable[[Point, Key], Trial | None]
"""The trial at a point, if it is still a counterexample once the facts are met without moving the member."""

_SIMPLEST = (ONE, ZERO, ONE + 1, -ONE, HALF)
_SMALLEST = tuple(
    Style(numbers, sizes, unequal=sizes[0] < sizes[1], outcomes=2, variety=variety)
    for sizes in ((1, 1), (1, 2), (2, 2), (1, 3), (2, 3), (3, 3), (3, 5))
    for variety, numbers in enumerate(
        (Numbers.SMALL, Numbers.SMALL, Numbers.SMALL, Numbers.MIXED, Numbers.POSITIVE)
    )
)
_UNITS = 100_000
_MOST_COORDINATES = 36


def smallest(search: CounterexampleSearch, found: Trial) -> tuple[Trial, int]:
    """A counterexample that is as small as the budget can make it, and the work that this took."""
    if not found.point.values:
        return found, 0
    search = search.continued(search.plan)
    search.left, start = _UNITS, search.spent

    def retry(point: Point, moved: Key) -> Trial | None:
        if search.left <= 0:
            return None
        search.left -= 3 * len(point.values)
        trial = search.at(point, is_fixed=moved.__eq__)
        return trial if trial.outcome is found.outcome else None

    best = found._replace(point=found.point.detached())
    sizes = [sum(node_count(one.body) for one in case.functions.values()) for case in search.cases]
    cases = sorted(range(len(sizes)), key=sizes.__getitem__)
    tries = [(style, case) for case in cases[:2] for style in _SMALLEST[:10]] if len(cases) > 1 else []
    for style, case in (*tries, *product(_SMALLEST, cases)):
        if search.left <= _UNITS // 2:
            break
        if (trial := search.draw(style, case)).outcome is found.outcome:
            best = min(trial, best, key=_total_size)
            break
    *_, best = best, *simplifications(best.prepared, best, retry)
    return best, search.spent - start


def _total_size(trial: Trial) -> int:
    values = trial.point.values
    return sum(abs(int(values[key])) for key in values if key[0] in trial.prepared.sizes and not key[1])


def complexity(number: Scalar) -> float:
    if type(number) is not fmpq:
        return 200.0
    if number in _SIMPLEST:
        return _SIMPLEST.index(number) / 2
    return float(number.p.bit_length() + 2 * number.q.bit_length() + (number < 0))


def _complexity_of(point: Point) -> float:
    return sum(
        complexity(_exact(n)) for key, v in point.values.items() for n in coordinates(v, point.kinds[key])
    )


def _exact(number: Scalar) -> Scalar:
    return s.midpoint(number) if type(number) is not fmpq and number.is_exact() else number


def simplifications(prepared: PreparedClaim, trial: Trial, retry: Retry) -> Iterator[Trial]:
    """Ever simpler counterexamples. The caller keeps the last that its budget allows."""
    for _ in range(2):
        start = trial
        for key in list(trial.point.values):
            if key not in trial.point.values:
                continue
            is_relevant = key in trial.point.read or key[0] in prepared.constrained
            if not is_relevant or key[0] in prepared.dimensions:
                continue
            kind = trial.point.kinds[key]
            count = len(coordinates(trial.point.values[key], kind))
            for position in range(count if count <= _MOST_COORDINATES else 0):
                if (simpler := _simpler(trial, key, position, retry)) is not None:
                    yield (trial := simpler)
        if trial is start:
            return


def _simpler(trial: Trial, key: Key, position: int, retry: Retry) -> Trial | None:
    if key not in trial.point.values:
        return None
    point, kind = trial.point, trial.point.kinds[key]
    numbers = coordinates(point.values[key], kind)
    for candidate in _candidates(_exact(numbers[position]), kind):
        value = from_coordinates([*numbers[:position], candidate, *numbers[position + 1 :]], kind)
        try:
            if not kind.admits(value) or (is_second(key) and not point.bounds[key].allow(candidate)):
                continue
        except EvaluationError:
            continue
        found = retry(point.changed({key: value}), key)
        if found is not None and (kind.role is Role.FUNCTION or _is_simpler(found.point, point)):
            return found
    return None


def _is_simpler(new: Point, old: Point) -> bool:
    return len(new.values) <= len(old.values) and _complexity_of(new) < _complexity_of(old)


def _candidates(number: Scalar, kind: Kind) -> list[Scalar]:
    if kind.role is Role.FUNCTION:
        return [] if number == 0 else [ZERO] if number == 1 else [ZERO, ONE]
    near = s.rational_near(number, 20)
    rounded = [fmpq((near * parts + HALF).floor(), parts) for parts in (1, 2, 3, 4, 10, 100)]
    halved = [fmpq((near * share).floor()) for share in (fmpq(1, 10), HALF, fmpq(3, 4))]
    options = [*_SIMPLEST, *rounded, *halved, *([near - s.sign(near)] if kind.domain in WHOLE else [])]
    is_whole = kind.domain in WHOLE and s.is_whole(number)
    simpler = {
        option
        for option in options
        if complexity(option) < complexity(number) or (is_whole and 2 < abs(option) < abs(number))
    }
    return sorted(simpler, key=lambda option: (complexity(option), option))
