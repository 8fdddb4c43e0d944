"""Moving a point onto equations: exactly where they are linear in some members, else by Newton's method."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction

from flint import arb, ctx, fmpq

from symverify.numeric.evaluate import Evaluator
from symverify.numeric.points.point import Key, Point
from symverify.numeric.points.sampling import WHOLE, Bounds, coordinates, from_coordinates
from symverify.numeric.premises.requirements import Requirement, residuals
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import Dual, slope_of
from symverify.numeric.values.elimination import Rows, dot, least_solution, reduced, solution
from symverify.numeric.values.forms import Ring
from symverify.numeric.values.scalars import HALF, ONE, ZERO, Scalar
from symverify.numeric.values.work import EvaluationError

_LARGEST_UNKNOWN = 1e6
_NEWTON_STEPS = 40
_MOST_NEWTON_UNKNOWNS = 24


class System:
    """Equations, as functions of the coordinates of some members."""

    def __init__(self, ev: Evaluator, equations: Sequence[Requirement], keys: Sequence[Key]) -> None:
        self.ev = ev
        self.point = ev.point
        self.equations = equations
        self.parts = {key: coordinates(self.point.values[key], self.point.kinds[key]) for key in keys}
        self.start = [number for numbers in self.parts.values() for number in numbers]
        self.bounds = [
            self.point.bounds[key] & self.point.kinds[key].support
            for key, numbers in self.parts.items()
            for _ in numbers
        ]
        self.order = list(range(len(self.start)))
        """In which coordinates are preferred as unknowns."""
        self.point.sampler.random.shuffle(self.order)

    def moved(self, numbers: Sequence[Scalar]) -> Point:
        rest = iter(numbers)
        return self.point.changed(
            {
                key: from_coordinates([next(rest) for _ in old], self.point.kinds[key])
                for key, old in self.parts.items()
            }
        )

    def residuals(self, numbers: Sequence[Scalar]) -> list[Scalar]:
        self.ev.work.spend(30 + 3 * len(numbers))
        return residuals(Evaluator(self.ev.prepared, self.moved(numbers), self.ev.work), self.equations)

    def admitted(self, numbers: Sequence[Scalar]) -> Point | None:
        point = self.moved(numbers)
        return point if all(point.kinds[key].admits(point.values[key]) for key in self.parts) else None

    def is_likely(self, point: Point) -> bool:
        """Whether the members are within the bounds that the other facts suggest."""
        entries = ((entry, point.bounds[key]) for key in self.parts for entry in m.entries(point.values[key]))
        return all(hint == Bounds() or s.call("re", entry) in hint for entry, hint in entries)


def solve_linear(system: System) -> Point | None:
    try:
        rows = _linear_rows(system)
        if not rows:
            return None
        system.ev.work.spend(2 * len(rows) ** 2 * len(system.start))
        for steps in _corrections(system, [row[:-1] for row in rows], [-row[-1] for row in rows]):
            if steps and (
                point := system.admitted([a + b for a, b in zip(system.start, steps, strict=True)])
            ):
                return point
    except EvaluationError:
        pass
    return None


def _linear_rows(system: System) -> Rows | None:
    """The slopes and then the value of each residual, if all are linear in the coordinates."""
    ring = Ring(system.ev.work, highest_degree=2)
    unknowns = [ring.variable() for _ in system.start]
    rows = []
    for gap in system.residuals([a + b for a, b in zip(system.start, unknowns, strict=True)]):
        terms = ring.terms(gap)
        if any(len(monomial) > 1 or ring.split(monomial)[1] for monomial in terms):
            return None
        rows.append([*(terms.get((unknown.number,), ZERO) for unknown in unknowns), terms.get((), ZERO)])
    is_complex = any(not s.is_zero(s.call("im", entry)) for row in rows for entry in row)
    parts = ("re", "im") if is_complex else ("re",)
    return [[s.call(part, entry) for entry in row] for row in rows for part in parts]


def _corrections(system: System, matrix: Rows, targets: list[Scalar]) -> Iterator[list[Scalar] | None]:
    if len(system.start) > len(targets) and any(bounds != Bounds() for bounds in system.bounds):
        room = [_room(number, bounds) for number, bounds in zip(system.start, system.bounds, strict=True)]
        yield least_solution(matrix, targets, room)
    shuffled = solution([[row[i] for i in system.order] for row in matrix], targets)
    yield shuffled and [step for _, step in sorted(zip(system.order, shuffled, strict=True))]


def _room(number: Scalar, bounds: Bounds) -> Scalar:
    end = bounds.upper if bounds.lower is None else bounds.lower
    return ONE if end is None else abs(s.rational_near(number) - end)


def solve_by_newton(system: System) -> Point | None:
    """The result is a rational solution, or a box that is shown to hold a solution."""
    if any(system.point.kinds[key].domain in WHOLE for key in system.parts):
        return None
    try:
        numbers = _Newton(system).solution()
        return None if numbers is None else system.admitted(numbers)
    except EvaluationError:
        return None


class _Newton:
    def __init__(self, system: System) -> None:
        self.system = system
        self.start = system.start
        self.columns = system.order[:_MOST_NEWTON_UNKNOWNS]
        self.rows = list(range(len(system.residuals(system.start))))
        pivots = reduced(self._jacobian(system.start), len(self.columns))[1]
        self.rows, self.columns = [row for row, _ in pivots], [self.columns[column] for _, column in pivots]

    def _placed(self, unknowns: list[Scalar]) -> list[Scalar]:
        placed = dict(zip(self.columns, unknowns, strict=True))
        return [placed.get(i, number) for i, number in enumerate(self.start)]

    def _gaps(self, numbers: list[Scalar]) -> list[Scalar]:
        gaps = self.system.residuals(numbers)
        return [s.call("re", gaps[row]) if row < len(gaps) else ZERO for row in self.rows]

    def _jacobian(self, numbers: list[Scalar]) -> Rows:
        columns = []
        for column in self.columns:
            tag = s.new_tag()
            moved = [Dual(tag, n, ONE) if i == column else n for i, n in enumerate(numbers)]
            columns.append([slope_of(gap, tag) for gap in self._gaps(moved)])
        return [list(row) for row in zip(*columns, strict=True)]

    def _size(self, unknowns: list[Scalar]) -> tuple[float, list[Scalar]]:
        gaps = self._gaps(self._placed(unknowns))
        return sum(abs(s.approximate(gap)) for gap in gaps), gaps

    def solution(self) -> list[Scalar] | None:
        if not self.columns:
            return None
        unknowns = [arb(self.start[column]).mid() for column in self.columns]
        size, gaps = self._size(unknowns)
        for count in range(_NEWTON_STEPS):
            if size < 2.0 ** (20 - ctx.prec) or all(map(s.may_be_zero, gaps)):
                break
            steps = solution(self._jacobian(self._placed(unknowns)), gaps)
            better = steps and self._damped(unknowns, steps, size)
            if not better or (count > 15 and better[1] > 1e-3):
                break
            unknowns, size, gaps = better
        if size >= 1e-9:
            return None
        # At a double root the method is slow, but the root is usually a simple number.
        if (found := self._rational(unknowns)) is not None:
            return found
        return self.solution() if self._drop_dependent(unknowns) else self._enclosed(unknowns, gaps)

    def _drop_dependent(self, unknowns: list[Scalar]) -> bool:
        """Where the solutions form a surface, as those of A² = I do, some equations repeat the others."""
        numbers = self._placed(unknowns)
        blurred = [[entry + arb(0, 1e-7) for entry in row] for row in self._jacobian(numbers)]
        pivots = reduced(blurred, len(self.columns))[1]
        if not 0 < len(pivots) < len(self.columns):
            return False
        self.start = self._placed([s.rational_near(unknown, 5) for unknown in unknowns])
        self.rows = [self.rows[row] for row, _ in pivots]
        self.columns = [self.columns[column] for _, column in pivots]
        return True

    def _damped(
        self, unknowns: list[Scalar], steps: list[Scalar], size: float
    ) -> tuple[list[Scalar], float, list[Scalar]] | None:
        for halvings in range(8):
            moved = [arb(u - step * HALF**halvings).mid() for u, step in zip(unknowns, steps, strict=True)]
            if any(abs(u) > _LARGEST_UNKNOWN for u in moved):
                continue
            try:
                new_size, gaps = self._size(moved)
            except EvaluationError:
                continue
            if new_size < size:
                return moved, new_size, gaps
        return None

    def _rational(self, unknowns: list[Scalar]) -> list[Scalar] | None:
        if not all(abs(unknown) < _LARGEST_UNKNOWN for unknown in unknowns):
            return None
        near = (Fraction(float(unknown)).limit_denominator(5000) for unknown in unknowns)
        numbers = self._placed([fmpq(n.numerator, n.denominator) for n in near])
        try:
            return numbers if all(map(s.is_zero, self.system.residuals(numbers))) else None
        except EvaluationError:
            return None

    def _enclosed(self, unknowns: list[Scalar], gaps: list[Scalar]) -> list[Scalar] | None:
        """Krawczyk's test: a box that the Newton map takes into itself holds a root."""
        margin = arb(0, 2.0 ** (45 - ctx.prec))
        box = [unknown + margin for unknown in unknowns]
        slopes = m.from_rows(self._jacobian(self._placed(box)))
        inverse = m.entrywise(lambda entry: arb(entry).mid(), m.inverse(slopes))
        contraction = m.rows(m.subtract(m.identity(len(box)), m.multiply(inverse, slopes)))
        image = [
            unknown - dot(row, gaps) + s.total(left_over) * margin
            for unknown, row, left_over in zip(
                unknowns, m.rows(inverse), [list(map(abs, row)) for row in contraction], strict=True
            )
        ]
        is_inside = all(outer.contains_interior(inner) for outer, inner in zip(box, image, strict=True))
        return self._placed(image) if is_inside else None
