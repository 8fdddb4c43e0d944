"""Small random changes to a point, for the searches that climb towards a region."""

from __future__ import annotations

from collections.abc import Sequence

from flint import fmpq

from symverify.core.expr import Property
from symverify.numeric.points.kinds import WHOLE, Bounds, coordinates, from_coordinates
from symverify.numeric.points.point import Key, Point
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.scalars import HALF, ONE, Scalar
from symverify.numeric.values.work import EvaluationError

_FACTORS = (fmpq(2), HALF, fmpq(5), fmpq(1, 5), fmpq(30), fmpq(1, 30), fmpq(5, 4), fmpq(4, 5), fmpq(33, 32))
_LARGEST = 10**9


def nudged(point: Point, keys: Sequence[Key]) -> Point | None:
    """A neighbour; `None` if the change left a member's kind."""
    random = point.random
    chosen = [random.choice(keys)]
    try:
        if random.random() < 0.2:
            # Some regions are reached only by scaling a family, or everything, at once.
            chosen = [key for key in keys if key[0] == chosen[0][0]] if random.random() < 0.5 else list(keys)
            chosen = [k for k in chosen if point.kinds[k].domain not in WHOLE and not point.kinds[k].choices]
            factor = random.choice(_FACTORS)
            values = {key: m.multiply(point.values[key], factor) for key in chosen}
        else:
            values = {chosen[0]: _changed(point, chosen[0], keys)}
        if values and all(point.kinds[key].admits(value) for key, value in values.items()):
            return point.changed(values)
    except EvaluationError:
        pass
    return None


def _changed(point: Point, key: Key, keys: Sequence[Key]) -> Value:
    random, kind = point.random, point.kinds[key]
    numbers, roll = coordinates(point.values[key], kind), random.random()
    if (
        not numbers
        or roll < 0.2
        or (Property.POSITIVE_SEMIDEFINITE in kind.properties.implied() and roll < 0.5)
    ):
        return point.fresh_value(key)
    if roll < 0.3:
        return point.values[random.choice([other for other in keys if point.kinds[other] == kind])]
    position = random.randrange(len(numbers))
    if kind.domain in WHOLE:
        numbers[position] += random.choice((-2, -1, -1, 1, 1, 2, 5))
    else:
        bounds = point.bounds[key] & kind.support
        numbers[position] = _near(point, s.rational_near(numbers[position]), bounds)
    return from_coordinates(numbers, kind)


def _near(point: Point, number: Scalar, bounds: Bounds) -> Scalar:
    random = point.random
    roll = random.random()
    if roll < 0.1:
        return -number
    if roll < 0.25:
        parts = random.choice((1, 1, 2, 3, 4))
        return fmpq((number * parts + HALF).floor(), parts)
    if roll < 0.55:
        step = random.choice((ONE, -ONE)) * HALF ** random.randrange(9)
        return s.shortened(number + step * max(abs(number), HALF))
    centre = random.choice([end for end in (bounds.lower, bounds.upper) if end is not None] or [s.ZERO])
    distance = s.shortened((number - centre) * random.choice(_FACTORS))
    return centre + distance if 1 < abs(distance) * _LARGEST < _LARGEST**2 else number
