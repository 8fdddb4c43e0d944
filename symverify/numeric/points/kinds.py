"""What values a member of a point may take, and the real numbers that it is made of."""

from __future__ import annotations

import enum
from typing import NamedTuple

from flint import acb

from symverify.core.expr import Domain, Property
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.properties import has
from symverify.numeric.values.scalars import ONE, ZERO, Scalar

WHOLE = (Domain.INTEGER, Domain.NATURAL, Domain.BINARY)


class Bounds(NamedTuple):
    lower: Scalar | None = None
    upper: Scalar | None = None
    lower_is_open: bool = True
    upper_is_open: bool = True
    least_size: Scalar | None = None
    """What the absolute value has to reach."""

    def allow(self, value: Scalar) -> bool:
        lower, upper, lower_is_open, upper_is_open, least_size = self
        if lower is not None and not (value > lower if lower_is_open else value >= lower):
            return False
        if upper is not None and not (value < upper if upper_is_open else value <= upper):
            return False
        return least_size is None or bool(abs(value) >= least_size)

    def __and__(self, other: Bounds) -> Bounds:
        if self is UNBOUNDED or other is UNBOUNDED:
            return other if self is UNBOUNDED else self
        lows = [(b.lower, b.lower_is_open) for b in (self, other) if b.lower is not None]
        highs = [(b.upper, not b.upper_is_open) for b in (self, other) if b.upper is not None]
        sizes = [b.least_size for b in (self, other) if b.least_size is not None]
        lower, lower_is_open = max(lows, default=(None, True))
        upper, upper_is_closed = min(highs, default=(None, False))
        return Bounds(lower, upper, lower_is_open, not upper_is_closed, max(sizes, default=None))


UNBOUNDED = Bounds()
POSITIVE = Bounds(ZERO)
NOT_NEGATIVE = Bounds(ZERO, lower_is_open=False)
_SUPPORTS = {
    Domain.NATURAL: Bounds(ONE, lower_is_open=False),
    Domain.BINARY: Bounds(ZERO, ONE, False, False),
}


class Role(enum.IntEnum):
    SYMBOL = enum.auto()
    DRAW = enum.auto()
    """The value that a random variable with a named law happens to take."""
    OUTCOMES = enum.auto()
    """The value of an arbitrary random variable at one outcome."""
    COIN = enum.auto()
    FUNCTION = enum.auto()
    TABLE = enum.auto()
    SLOPES = enum.auto()
    """How a table depends on the parameters of its density."""


class Kind(NamedTuple):
    height: int = 1
    width: int = 1
    domain: Domain = Domain.REAL
    properties: Property = Property.NONE
    """For a matrix that is not square, `ORTHOGONAL` says that its rows or columns are orthonormal."""
    support: Bounds = UNBOUNDED
    choices: tuple[Value, ...] = ()
    role: Role = Role.SYMBOL

    def within(self, bounds: Bounds) -> Bounds:
        """What is left of `bounds` for an entry of this kind."""
        bounds &= self.support
        return bounds if self.domain is Domain.REAL else bounds & _SUPPORTS.get(self.domain, UNBOUNDED)

    def admits(self, value: Value) -> bool:
        if self.choices:
            return value in self.choices
        entries = m.entries(value)
        if self.domain in WHOLE and not all(map(s.is_whole, entries)):
            return False
        if self.domain is not Domain.COMPLEX:
            support = self.within(UNBOUNDED)
            if acb in map(type, entries) or not (support is UNBOUNDED or all(map(support.allow, entries))):
                return False
        if self.properties is Property.NONE:
            return True
        return has(value if self.height >= self.width else m.transpose(value), self.properties)


def mirrored(value: Value, properties: Property) -> Value:
    """The symmetric or diagonal matrix with the same upper part, if the properties call for one."""
    if properties is Property.NONE or Property.SYMMETRIC not in properties.implied():
        return value
    table, is_diagonal = m.rows(value), Property.DIAGONAL in properties
    size = len(table)
    return m.build(size, size, lambda i, j: ZERO if is_diagonal and i != j else table[min(i, j)][max(i, j)])


def coordinates(value: Value, kind: Kind) -> list[Scalar]:
    """The real numbers that can be changed one at a time; none if the kind ties them together."""
    if kind.choices:
        return []
    entries = list(m.entries(value))
    if kind.properties is not Property.NONE:
        if kind.properties & (Property.ORTHOGONAL | Property.IDEMPOTENT):
            return []
        entries = [entries[position] for position in _free_positions(kind)]
    if kind.domain is Domain.COMPLEX:
        return [s.call(part, entry) for entry in entries for part in ("re", "im")]
    return entries


def from_coordinates(numbers: list[Scalar], kind: Kind) -> Value:
    if kind.domain is Domain.COMPLEX:
        numbers = [re + im * acb(0, 1) for re, im in zip(numbers[::2], numbers[1::2], strict=True)]
    if kind.properties is Property.NONE:
        return m.matrix(kind.height, kind.width, numbers)
    placed = dict(zip(_free_positions(kind), numbers, strict=True))
    value = m.build(kind.height, kind.width, lambda i, j: placed.get(i * kind.width + j, ZERO))
    return mirrored(value, kind.properties)


def _free_positions(kind: Kind) -> list[int]:
    positions = range(kind.height * kind.width)
    if Property.DIAGONAL in kind.properties:
        return list(positions[:: kind.width + 1])
    if Property.SYMMETRIC in kind.properties.implied():
        return [position for position in positions if position // kind.width <= position % kind.width]
    return list(positions)
