"""Equations as functions of the coordinates of some members, and their solution where they are linear."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from flint import fmpq

from symverify.numeric.evaluate import Evaluator
from symverify.numeric.points.kinds import UNBOUNDED, WHOLE, Bounds, coordinates, from_coordinates
from symverify.numeric.points.point import Key, Point
from symverify.numeric.premises.requirements import Requirement, residuals
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.elimination import least_solution, solution
from symverify.numeric.values.scalars import ONE, Scalar
from symverify.numeric.values.work import EvaluationError

_SHORT_STEP = fmpq(1, 64)


class NotLinearError(Exception):
    """The equations are curved along one of the coordinates."""


class System:
    def __init__(self, ev: Evaluator, equations: Sequence[Requirement], keys: Sequence[Key]) -> None:
        self.ev = ev
        self.point = point = ev.point
        self.equations = equations
        self.parts = {key: coordinates(point.values[key], point.kinds[key]) for key in keys}
        self.start = [number for numbers in self.parts.values() for number in numbers]
        self.keys = [key for key, numbers in self.parts.items() for _ in numbers]
        """The member that each coordinate belongs to."""
        self.bounds = [point.kinds[key].within(point.bounds[key]) for key in self.keys]
        self.order = list(range(len(self.start)))
        """In which coordinates are preferred as unknowns."""
        point.random.shuffle(self.order)
        ev.work.spend(20 + 2 * len(self.start))

    def is_whole(self, position: int) -> bool:
        return self.point.kinds[self.keys[position]].domain in WHOLE

    def with_one(self, position: int, number: Scalar) -> list[Scalar]:
        return [*self.start[:position], number, *self.start[position + 1 :]]

    def moved(self, numbers: Sequence[Scalar]) -> Point:
        rest = iter(numbers)
        return self.point.changed(
            {
                key: from_coordinates([next(rest) for _ in old], self.point.kinds[key])
                for key, old in self.parts.items()
            }
        )

    def residuals(self, numbers: Sequence[Scalar]) -> list[Scalar]:
        self.ev.work.spend(20 + len(numbers))
        return residuals(Evaluator(self.ev.prepared, self.moved(numbers), self.ev.work), self.equations)

    @cached_property
    def gaps(self) -> list[Scalar]:
        return self.residuals(self.start)

    def admitted(self, numbers: Sequence[Scalar]) -> Point | None:
        point = self.moved(numbers)
        return point if all(point.kinds[key].admits(point.values[key]) for key in self.parts) else None

    def solved(self, numbers: Sequence[Scalar]) -> Point | None:
        """The point with these coordinates, if it is one and the equations seem to hold there."""
        try:
            point = self.admitted(numbers)
            return point if point and all(map(s.may_be_zero, self.residuals(numbers))) else None
        except EvaluationError:
            return None

    def is_likely(self, point: Point) -> bool:
        """Whether the members are within the bounds that the other facts suggest."""
        return all(
            point.bounds[key] is UNBOUNDED or point.bounds[key].allow(s.call("re", entry))
            for key in self.parts
            for entry in m.entries(point.values[key])
        )

    def is_degenerate(self, point: Point) -> bool:
        """Whether a member has become 0."""
        return any(all(map(s.is_zero, m.entries(point.values[key]))) for key in self.parts)


def solve_linear(system: System) -> Point | None:
    """The slopes come from exact differences, along no more coordinates than it takes."""
    columns: dict[int, list[Scalar]] = {}
    is_bounded = any(bounds is not UNBOUNDED for bounds in system.bounds)
    found = None
    try:
        if is_bounded and len(system.start) > 1 == len(system.gaps) and (scaled := _by_scaling(system)):
            return scaled
        for position in system.order:
            if (column := _slopes(system, position, is_first=not columns)) is not None:
                columns[position] = column
                is_enough = len(columns) in (1, len(system.gaps))
                if is_enough and (found := _by_elimination(system, columns)) and system.is_likely(found):
                    return found
        if is_bounded and len(columns) > 1 and (near := _by_least_change(system, columns)):
            return near
        return found or (
            _by_elimination(system, columns) if len(columns) not in (0, 1, len(system.gaps)) else None
        )
    except EvaluationError:
        return None


def _by_scaling(system: System) -> Point | None:
    """Each coordinate's distance from its bound changes by one factor, which puts weights on a simplex."""
    if any(map(system.is_whole, system.order)) or any(bounds.lower is None for bounds in system.bounds):
        return None
    rooms = [number - bounds.lower for number, bounds in zip(system.start, system.bounds, strict=True)]

    def scaled(step: Scalar) -> list[Scalar]:
        return [number + room * step for number, room in zip(system.start, rooms, strict=True)]

    with suppress(EvaluationError):
        slope = (system.residuals(scaled(_SHORT_STEP))[0] - system.gaps[0]) / _SHORT_STEP
        found = None if s.may_be_zero(slope) else system.solved(scaled(-system.gaps[0] / slope))
        return found if found and system.is_likely(found) else None
    return None


def _slopes(system: System, position: int, is_first: bool) -> list[Scalar] | None:
    """`None` if they are all 0."""
    step = ONE if system.bounds[position] is UNBOUNDED or system.is_whole(position) else _SHORT_STEP

    def rises(count: int) -> list[Scalar]:
        try:
            gaps = system.residuals(system.with_one(position, system.start[position] + count * step))
        except EvaluationError:
            raise NotLinearError from None
        if len(gaps) != len(system.gaps):
            raise NotLinearError
        return [(new - old) / (count * step) for new, old in zip(gaps, system.gaps, strict=True)]

    system.gaps  # noqa: B018 (a fault at the start is no sign of a curve)
    slopes = rises(1)
    if all(map(s.may_be_zero, slopes)):
        return None
    if is_first and not all(s.may_be_zero(a - b) for a, b in zip(slopes, rises(3), strict=True)):
        raise NotLinearError
    return slopes


def _by_elimination(system: System, columns: dict[int, list[Scalar]]) -> Point | None:
    matrix = [list(row) for row in zip(*columns.values(), strict=True)]
    system.ev.work.spend(len(matrix) * len(columns) * (3 + min(len(matrix), len(columns))) // 2)
    return _stepped(system, columns, solution(matrix, [-gap for gap in system.gaps]))


def _by_least_change(system: System, columns: dict[int, list[Scalar]]) -> Point | None:
    matrix = [list(row) for row in zip(*columns.values(), strict=True)]
    system.ev.work.spend(2 * len(matrix) ** 2 * len(columns))
    room = [room_of(system.start[position], system.bounds[position]) for position in columns]
    return _stepped(system, columns, least_solution(matrix, [-gap for gap in system.gaps], room))


def _stepped(system: System, columns: dict[int, list[Scalar]], steps: list[Scalar] | None) -> Point | None:
    if steps is None:
        return None
    moves = dict(zip(columns, steps, strict=True))
    return system.solved([number + moves.get(position, 0) for position, number in enumerate(system.start)])


def room_of(number: Scalar, bounds: Bounds) -> Scalar:
    end = bounds.upper if bounds.lower is None else bounds.lower
    return ONE if end is None else abs(s.rational_near(number) - end)
