"""Newton's method, for the equations that are neither linear nor polynomials in one unknown."""

from __future__ import annotations

from fractions import Fraction

from flint import arb, ctx, fmpq

from symverify.numeric.points.point import Point
from symverify.numeric.premises.systems import System
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import Dual, slope_of
from symverify.numeric.values.elimination import Rows, dot, reduced, solution
from symverify.numeric.values.scalars import HALF, ONE, ZERO, Scalar
from symverify.numeric.values.work import EvaluationError

_LARGEST_UNKNOWN = 1e6
_NEWTON_STEPS = 40
_MOST_NEWTON_UNKNOWNS = 24


def solve_by_newton(
    system: System, start: list[Scalar] | None = None, columns: list[int] | None = None
) -> Point | None:
    """The result is a rational solution, or a box that is shown to hold a solution."""
    columns = [column for column in columns or system.order if not system.is_whole(column)]
    try:
        numbers = _Newton(system, start or system.start, columns[:_MOST_NEWTON_UNKNOWNS]).solution()
        return None if numbers is None else system.solved(numbers)
    except EvaluationError:
        return None


class _Newton:
    def __init__(self, system: System, start: list[Scalar], columns: list[int]) -> None:
        self.system = system
        self.start = start
        self.columns = columns
        self.rows = list(range(len(system.residuals(start))))
        pivots = reduced(self._jacobian(start), len(columns))[1]
        self.rows, self.columns = [row for row, _ in pivots], [columns[column] for _, column in pivots]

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
        self.system.ev.work.spend(len(self.rows) ** 2 * len(columns))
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
            if not better or (count > 15 and better[1] > 1e-3) or (count > 3 and better[1] > 0.9 * size):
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
