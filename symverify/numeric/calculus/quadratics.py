"""The least value of a quadratic in many variables: anywhere, on a plane, or on a sphere or ball round 0."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import Any, NamedTuple

from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import undisplaced
from symverify.numeric.values.elimination import Rows, dot, reduced, solution
from symverify.numeric.values.forms import Form, Ring
from symverify.numeric.values.scalars import HALF, ONE, ZERO, Lifted, Scalar
from symverify.numeric.values.spectra import extreme_eigenvalue, is_semidefinite
from symverify.numeric.values.work import SymbolicError, UndefinedError, UnsupportedError

NO_METHOD = "an optimum is known only of a quadratic, or in one variable"


class Least(NamedTuple):
    value: Any
    """A scalar, or minus infinity as a `float`."""
    is_attained: bool = False
    place: list[Scalar] | None = None
    """One where it is attained, if that is known."""
    is_unique: bool = False


class Quadratic(NamedTuple):
    """`zᵀ hessian z / 2 + slopesᵀ z + level`."""

    hessian: Rows
    slopes: list[Scalar]
    level: Scalar

    @property
    def is_linear(self) -> bool:
        return all(s.is_zero(entry) for row in self.hessian for entry in row)

    @property
    def roundness(self) -> Scalar | None:
        """The `c` for which it is `c ‖z‖²` plus its level."""
        first = self.hessian[0][0]
        gaps = (
            entry - first * int(i == j) for i, row in enumerate(self.hessian) for j, entry in enumerate(row)
        )
        return first * HALF if all(map(s.is_zero, [*gaps, *self.slopes])) and not s.is_zero(first) else None


def quadratic_of(ring: Ring, value: Scalar, variables: Sequence[Form]) -> Quadratic:
    places = {variable.number: place for place, variable in enumerate(variables)}
    hessian, slopes, level = [[ZERO] * len(places) for _ in places], [ZERO] * len(places), ZERO
    for monomial, coefficient in ring.terms(value).items():
        if len(monomial) > 2 or not places.keys() >= set(monomial):
            raise UnsupportedError(NO_METHOD)
        match [places[number] for number in monomial]:
            case []:
                level = coefficient
            case [i]:
                slopes[i] = coefficient
            case [i, j]:
                hessian[i][j] += coefficient
                hessian[j][i] += coefficient
    ring.work.spend(20 + 4 * len(places) ** 3)
    return Quadratic(hessian, slopes, level)


def least_anywhere(quadratic: Quadratic) -> Least:
    hessian, slopes, level = quadratic
    if not slopes:
        return Least(level, True, [], True)
    plain = m.entrywise(undisplaced, m.from_rows(hessian))
    if any(isinstance(entry, Lifted) for entry in m.entries(plain)):
        raise SymbolicError("the curvature in an optimum varies")
    if not is_semidefinite(plain):
        return Least(-inf)
    is_unique = not s.may_be_zero(m.determinant(plain))
    if not is_unique and any(
        isinstance(entry, Lifted) for entry in (*slopes, *m.entries(m.from_rows(hessian)))
    ):
        raise SymbolicError("whether an optimum is finite varies")
    if (place := solution(hessian, [-slope for slope in slopes])) is None:
        return Least(-inf)
    return Least(level + dot(slopes, place) * HALF, True, place, is_unique)


def plane_of(equations: Sequence[Quadratic], variables: Sequence[Form]) -> tuple[list[Scalar], list[Form]]:
    """Each variable in terms of those that the linear equations leave free, and these."""
    rows, pivots = reduced([[*one.slopes, one.level] for one in equations], len(variables))
    if not all(s.may_be_zero(row[-1]) for i, row in enumerate(rows) if i not in dict(pivots)):
        raise UndefinedError("an optimum over an empty set")
    given = {column: rows[row] for row, column in pivots}
    free = [column for column in range(len(variables)) if column not in given]
    entries = [
        -given[column][-1] - s.total(variables[other] * given[column][other] for other in free)
        if column in given
        else variable
        for column, variable in enumerate(variables)
    ]
    return entries, [variables[column] for column in free]


def least_on_sphere(quadratic: Quadratic, squared_radius: Scalar, is_solid: bool) -> Least:
    """Of a linear function, or of a quadratic without linear terms."""
    hessian, slopes, level = quadratic
    if s.sign(squared_radius) <= 0:
        raise UnsupportedError(NO_METHOD)
    if quadratic.is_linear and not all(map(s.may_be_zero, slopes)):
        scale = s.sqrt(s.divide(squared_radius, dot(slopes, slopes)))
        return Least(level - scale * dot(slopes, slopes), True, [-slope * scale for slope in slopes], True)
    if not all(map(s.is_zero, slopes)):
        raise UnsupportedError(NO_METHOD)
    least = extreme_eigenvalue(m.from_rows(hessian), greatest=False) * HALF
    return Least(level + squared_radius * least * (s.step(least, (-1,)) if is_solid else ONE), True)
