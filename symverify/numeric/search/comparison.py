"""The two values that have to be compared at a point."""

from __future__ import annotations

from dataclasses import dataclass

from symverify.core import expr as x
from symverify.numeric.points.point import Point
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.work import EvaluationError


class IncomparableError(EvaluationError):
    """Both sides are defined here, but comparing them would show nothing."""


@dataclass(frozen=True)
class Sides:
    """The relation holds at the point if `left sign right` does, entry by entry."""

    left: Value
    sign: x.Sign
    right: Value
    shown: tuple[list[Value], list[Value]]
    """The values of each side as written, at one point or two. An infinite one is a `float`."""
    second: Point | None = None
    remark: str = ""
    """What the shown values are, if not those of the sides."""
