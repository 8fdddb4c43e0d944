"""The search for multipliers, in floating point. It only says which inequalities to use.

Linear programming decides whether the goal is a sum of the given inequalities. Where a new square is needed
as well, it tries a few inequalities at a time, each with the multiplier that cancels one term. So it cannot
find a multiplier whose only merit is to make a quadratic form singular.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from symverify.prove.form.poly import NEGATIVE, POSITIVE, Signs
from symverify.prove.form.workspace import spend

Vector = dict[Hashable, float]
"""By term. A whole number as a key stands for the multiplier of that column."""
Gram = Sequence[Sequence[tuple[Hashable, float] | None]]
"""For each pair of vectors, the later one first, the term of their inner product and its coefficient."""

_MOST_PIVOTS = 200
_MOST_NODES = 120
_MOST_USED = 5
_ENTRIES_PER_UNIT = 30
_TOLERANCE = 1e-9


class Problem(NamedTuple):
    goal: Vector
    columns: Sequence[Vector]
    equations: frozenset[int]
    """The columns whose multipliers may be negative."""
    signs: Mapping[Hashable, Signs]
    """Of each term."""


class Choice(NamedTuple):
    columns: list[int]
    cancelled: list[Hashable]
    """The terms that the multipliers are to remove."""


def _less(vector: Vector, scale: float, other: Vector) -> Vector:
    result = dict(vector)
    for key, value in other.items():
        old = result.get(key, 0.0)
        new = result[key] = old - scale * value
        if abs(new) <= _TOLERANCE * abs(old):
            del result[key]
    return result


def _is_harmless(problem: Problem, key: Hashable, value: float) -> bool:
    if isinstance(key, int):
        return value > 0 or key in problem.equations
    return not problem.signs[key] & (NEGATIVE if value > 0 else POSITIVE)


def _useful(problem: Problem, among: Sequence[int], absorbed: frozenset[Hashable] = frozenset()) -> list[int]:
    """Without the columns that leave a term which nothing else can cancel."""
    kept = list(among)
    while True:
        spend(1 + sum(len(problem.columns[j]) for j in kept) // _ENTRIES_PER_UNIT * 2)
        offered = {(key, value > 0): {-1} for key, value in problem.goal.items()}
        for j in kept:
            for key, value in problem.columns[j].items():
                for side in (True, False) if j in problem.equations else (value < 0,):
                    offered.setdefault((key, side), set()).add(j)

        def can_enter(j: int, sign: int) -> bool:
            return all(
                key in absorbed
                or _is_harmless(problem, key, -value * sign)
                or offered.get((key, value * sign > 0), set()) - {j}  # noqa: B023
                for key, value in problem.columns[j].items()
            )

        useful = [j for j in kept if can_enter(j, 1) or (j in problem.equations and can_enter(j, -1))]
        if len(useful) == len(kept):
            return kept
        kept = useful


def linear(problem: Problem) -> Choice | None:
    """The dual simplex method with Bland's rule. A term of known sign is a column too, and may be left."""
    chosen = _useful(problem, range(len(problem.columns)))
    terms = list(
        dict.fromkeys(
            key for vector in (problem.goal, *(problem.columns[j] for j in chosen)) for key in vector
        )
    )
    slack = {
        -1 - position: {key: 1.0 if known & POSITIVE else -1.0}
        for position, key in enumerate(terms)
        if not (known := problem.signs[key]) & POSITIVE or not known & NEGATIVE
    }
    columns = {
        j: {**column, j: -1.0} for j, column in (*slack.items(), *((j, problem.columns[j]) for j in chosen))
    }
    rest = problem.goal
    for _ in range(_MOST_PIVOTS):
        wrong = [
            key
            for key, value in rest.items()
            if isinstance(key, int) and not _is_harmless(problem, key, value)
        ]
        key = min(wrong) if wrong else next((key for key in rest if not isinstance(key, int)), None)
        if key is None:
            left = {terms[-1 - j] for j in rest if isinstance(j, int) and j < 0}
            used = sorted(j for j in rest if isinstance(j, int) and j >= 0)
            return Choice(used, [term for term in terms if term not in left])
        holders = [j for j, column in columns.items() if key in column]
        entering = [j for j in holders if j in problem.equations or columns[j][key] * rest[key] > 0]
        if not entering:
            return None
        pivot = columns.pop(first := min(entering))
        spend(2 + len(holders) * len(pivot) // _ENTRIES_PER_UNIT + len(columns) // _ENTRIES_PER_UNIT)
        rest = _less(rest, rest[key] / pivot[key], pivot)
        for j in holders:
            if j != first:
                columns[j] = _less(columns[j], columns[j][key] / pivot[key], pivot)
        if isinstance(key, int):
            columns[key] = {other: -value / pivot[key] for other, value in pivot.items()}
    return None


def _after_squares(rest: Vector, grams: Sequence[Gram], problem: Problem) -> Vector:
    """What is left once every square that can be completed is taken out."""
    for gram in grams:
        diagonal = {entry[0] for row in gram if (entry := row[-1]) is not None}
        for first, own in enumerate(gram):
            if own[-1] is None or rest.get(own[-1][0], 0) <= 0:
                continue
            weight = rest[own[-1][0]] / own[-1][1]
            shares = {first: 1.0}
            for second in range(first + 1, len(gram)):
                cross = gram[second][first]
                if cross is not None and cross[0] in rest and cross[0] not in diagonal:
                    shares[second] = rest[cross[0]] / cross[1] / weight / 2
            if all(
                _is_harmless(problem, e[0], rest[e[0]]) for k in shares if (e := gram[k][first]) is not None
            ):
                continue
            square: Vector = {}
            for i, a in shares.items():
                for j, b in shares.items():
                    if (entry := gram[max(i, j)][min(i, j)]) is not None:
                        square[entry[0]] = square.get(entry[0], 0) + a * b * entry[1]
            rest = _less(rest, weight, {key: value for key, value in square.items() if value})
    return rest


def with_a_square(problem: Problem, among: Sequence[int], grams: Sequence[Gram]) -> Choice | None:
    quadratic = frozenset(entry[0] for gram in grams for row in gram for entry in row if entry is not None)
    columns = {j: {**problem.columns[j], j: -1.0} for j in _useful(problem, among, quadratic)}
    waiting: list[tuple[int, int, Vector, list[tuple[int, Hashable, Vector]]]] = [(0, 0, problem.goal, [])]
    seen: set[tuple[tuple[Hashable, str], ...]] = set()
    for _ in range(_MOST_NODES):
        if not waiting:
            break
        _, _, rest, pivots = heappop(waiting)
        spend(4 + len(rest) // 2)
        wrong = [
            k for k, v in _after_squares(rest, grams, problem).items() if not _is_harmless(problem, k, v)
        ]
        if not wrong:
            return Choice([j for j, _, _ in pivots], [key for _, key, _ in pivots])
        if len(pivots) >= _MOST_USED or any(isinstance(key, int) for key in wrong):
            continue
        # A term outside the squares must go, so the first such term decides what to try.
        keys = [key for key in wrong if key not in quadratic and key != ()][:1]
        keys = keys or [key for key in rest if key in quadratic or key == ()]
        for j, column in columns.items():
            spend(1)
            for _, key, pivot in pivots:
                column = _less(column, column[key] / pivot[key], pivot) if key in column else column
            for key in keys:
                if key in column and key in rest and (j in problem.equations or rest[key] * column[key] > 0):
                    spend(1)
                    following = _less(rest, rest[key] / column[key], column)
                    mark = tuple(sorted((k, f"{v:.6g}") for k, v in following.items() if isinstance(k, int)))
                    if mark not in seen:
                        seen.add(mark)
                        open_terms = sum(
                            k not in quadratic and not _is_harmless(problem, k, v)
                            for k, v in following.items()
                        )
                        rank = 2 * len(pivots) + open_terms
                        heappush(waiting, (rank, len(seen), following, [*pivots, (j, key, column)]))
    return None
