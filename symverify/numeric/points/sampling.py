"""Drawing exact values of a given kind: numbers within bounds, and matrices that have their properties."""

from __future__ import annotations

import enum
from dataclasses import dataclass
from functools import cache
from random import Random

from flint import acb, arb, ctx, fmpq

from symverify.core.expr import Domain, Property
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.scalars import HALF, ONE, ZERO, Scalar

WHOLE = (Domain.INTEGER, Domain.NATURAL, Domain.BINARY)
_PRIMES = (7, 11, 13, 17, 19, 23)


class Numbers(enum.Enum):
    """Where values are drawn from. The first five are generic: no equation holds there by design."""

    MIXED = enum.auto()
    POSITIVE = enum.auto()
    FRACTIONS = enum.auto()
    NEGATIVE = enum.auto()
    WIDE = enum.auto()
    """From tiny to large."""
    SMALL = enum.auto()
    """What is easy to check on paper."""
    EDGES = enum.auto()
    IRRATIONAL = enum.auto()
    """The constants at which a strict inequality is likely to be tight."""

    @property
    def are_generic(self) -> bool:
        return self.value <= Numbers.WIDE.value


@dataclass(frozen=True)
class Bounds:
    lower: Scalar | None = None
    upper: Scalar | None = None
    lower_is_open: bool = True
    upper_is_open: bool = True

    def __contains__(self, value: Scalar) -> bool:
        lower, upper = self.lower, self.upper
        above = lower is None or (value > lower if self.lower_is_open else value >= lower)
        return bool(above and (upper is None or (value < upper if self.upper_is_open else value <= upper)))

    def __and__(self, other: Bounds) -> Bounds:
        lows = [(b.lower, b.lower_is_open) for b in (self, other) if b.lower is not None]
        highs = [(b.upper, not b.upper_is_open) for b in (self, other) if b.upper is not None]
        (lower, lower_is_open), (upper, is_closed) = (
            max(lows or [(None, True)]),
            min(highs or [(None, False)]),
        )
        return Bounds(lower, upper, lower_is_open, not is_closed)


POSITIVE = Bounds(ZERO)


class Role(enum.Enum):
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


@dataclass(frozen=True)
class Kind:
    """What values a member of a point may take."""

    height: int = 1
    width: int = 1
    domain: Domain = Domain.REAL
    properties: Property = Property.NONE
    """For a matrix that is not square, `ORTHOGONAL` says that its rows or columns are orthonormal."""
    support: Bounds = Bounds()
    choices: tuple[Value, ...] = ()
    role: Role = Role.SYMBOL

    def admits(self, value: Value) -> bool:
        if self.choices:
            return value in self.choices
        entries = m.entries(value)
        if self.domain in WHOLE and not all(map(s.is_whole, entries)):
            return False
        support = self.support & _SUPPORTS.get(self.domain, Bounds())
        if self.domain is not Domain.COMPLEX and not all(entry in support for entry in entries):
            return False
        if not self.properties:
            return True
        tall = value if self.height >= self.width else m.transpose(value)
        return all(map(s.may_be_zero, m.defects(tall, self.properties))) and m.is_regular(
            tall, self.properties
        )


_SUPPORTS = {
    Domain.NATURAL: Bounds(ONE, lower_is_open=False),
    Domain.BINARY: Bounds(ZERO, ONE, False, False),
}


@dataclass(frozen=True)
class Style:
    numbers: Numbers = Numbers.MIXED
    sizes: tuple[int, int] = (2, 4)
    """The usual range of whole numbers. They are unequal while the range allows it."""
    unequal: bool = True
    outcomes: int = 3
    """How many values a variable of a finite distribution takes."""
    variety: int = 0
    """Picks among the families of arbitrary functions, and the ways to meet an independence."""


@cache
def notable_constants() -> tuple[Scalar, ...]:
    """To more digits than any trial uses."""
    with ctx.workprec(1300):
        roots = [arb(n).sqrt() for n in (2, 3, 5)]
        sizes = [*roots, 1 / roots[0], 1 / roots[1], arb(1).exp(), arb(-1).exp(), arb(2).log()]
        sizes += [arb.pi() / n for n in (1, 2, 3, 4)]
        return (*sizes, *(-size for size in sizes))


class Sampler:
    def __init__(self, style: Style, seed: int) -> None:
        self.style = style
        self.seed = seed
        self.random = Random(seed)
        self._sizes_taken: list[int] = []

    def draw(self, kind: Kind, hint: Bounds) -> Value:
        if kind.choices:
            return self.random.choice(kind.choices)
        bounds = hint & kind.support & _SUPPORTS.get(kind.domain, Bounds())
        if kind.properties and kind.domain not in WHOLE:
            return self._structured(kind, bounds)
        value = m.build(kind.height, kind.width, lambda *_: self._entry(kind, bounds))
        return _mirrored(value, kind.properties) if kind.properties else value

    def _entry(self, kind: Kind, bounds: Bounds) -> Scalar:
        if kind.domain in WHOLE:
            return fmpq(self._whole(kind.domain, bounds))
        numbers = self.style.numbers
        if kind.role is Role.DRAW and not numbers.are_generic:
            numbers = Numbers.MIXED  # A special value has probability 0.
        elif kind.role is Role.TABLE:
            return fmpq(self.random.choice((1, 1, 2, 9, 30) if numbers is Numbers.WIDE else range(1, 10)))
        elif numbers is Numbers.IRRATIONAL and (kind.role is not Role.SYMBOL or kind.height * kind.width > 1):
            numbers = Numbers.SMALL
        if kind.domain is Domain.COMPLEX:
            return acb(self._number(numbers), self._number(numbers))
        return self._within(bounds, numbers)

    def _whole(self, domain: Domain, bounds: Bounds) -> int:
        low, high = self.style.sizes
        if domain is not Domain.NATURAL:
            is_positive = self.style.numbers in (Numbers.POSITIVE, Numbers.FRACTIONS)
            low = min(low, 1) if is_positive and domain is Domain.INTEGER else -high
        span = high - low
        allowed = [n for n in range(low, high + 1) if n in bounds]
        if not allowed and bounds.lower is not None and bounds.lower >= high:
            start = int(bounds.lower.floor())
            allowed = [n for n in range(start, start + span + 2) if n in bounds]
        elif not allowed and bounds.upper is not None:
            start = int(bounds.upper.ceil())
            allowed = [n for n in range(start - span - 1, start + 1) if n in bounds]
        if domain is not Domain.NATURAL or not self.style.unequal:
            return self.random.choice(allowed or [1])
        unused = [n for n in allowed if n not in self._sizes_taken]
        if self.seed in (1, 2):
            # The first two points have their sizes in opposite orders.
            unused = unused[:1] if self.seed == 1 else unused[-1:]
        self._sizes_taken.append(self.random.choice(unused or allowed or [1]))
        return self._sizes_taken[-1]

    def _number(self, numbers: Numbers) -> Scalar:
        random = self.random
        if numbers is Numbers.SMALL:
            return random.choice((ONE, ONE, ONE, ONE + 1, ONE + 1, ONE + 2, -ONE, -ONE - 1, ZERO, HALF))
        if numbers is Numbers.EDGES:
            return random.choice((ZERO, ZERO, ZERO, ONE, ONE, -ONE, HALF, ONE + 1))
        if numbers is Numbers.IRRATIONAL:
            return random.choice(notable_constants())
        denominator = random.choice(_PRIMES)
        size = fmpq(random.randrange(1, denominator), denominator)
        if numbers is Numbers.FRACTIONS:
            return size
        size += random.randrange(3)
        if numbers is Numbers.WIDE:
            size *= fmpq(10) ** random.choice((-4, -2, -1, 0, 0, 1, 1, 2, 3, 4))
        if numbers is Numbers.POSITIVE:
            return size
        return -size if numbers is Numbers.NEGATIVE or random.random() < 0.5 else size

    def _within(self, bounds: Bounds, numbers: Numbers) -> Scalar:
        lower, upper = bounds.lower, bounds.upper
        if numbers is Numbers.EDGES and self.random.random() < 0.4:
            ends = [end for end in (lower, upper) if end is not None and end in bounds]
            if ends:
                return self.random.choice(ends)
        value = self._number(numbers)
        if value in bounds:
            return value
        distance = abs(value) if value != 0 else ONE
        if lower is None or upper is None:
            return upper - distance if lower is None else lower + distance
        share = distance / (1 + distance)
        return lower + (upper - lower) * (share if self.random.random() < 0.5 else 1 - share)

    def _structured(self, kind: Kind, bounds: Bounds) -> Value:
        properties, size = kind.properties.implied(), max(kind.height, kind.width)
        plain = Kind(size, size)
        if Property.ORTHOGONAL in properties:
            rows = m.rows(self._orthogonal(size, properties))
            return m.from_rows([row[: kind.width] for row in rows[: kind.height]])
        if Property.POSITIVE_DEFINITE in properties:
            value = m.from_diagonal([self._entry(plain, POSITIVE) for _ in range(size)])
            if Property.DIAGONAL in properties:
                return value
            shear = m.build(
                size, size, lambda i, j: self._entry(plain, bounds) if i > j else fmpq(int(i == j))
            )
            return m.multiply(m.multiply(shear, value), m.transpose(shear))
        for _ in range(8):
            value = _mirrored(m.build(size, size, lambda *_: self._entry(kind, bounds)), properties)
            if m.determinant(value) != 0 or Property.INVERTIBLE not in properties:
                break
        return value

    def _orthogonal(self, size: int, properties: Property) -> Value:
        """A product of reflections, which is rational and has either determinant."""
        if Property.POSITIVE_DEFINITE in properties:
            return m.identity(size)
        value = m.from_diagonal([self.random.choice((ONE, -ONE)) for _ in range(size)])
        reach = 9 if self.style.numbers.are_generic else 1
        for _ in range(0 if Property.DIAGONAL in properties else max(size - 1, 1)):
            normal = m.build(size, 1, lambda *_: fmpq(self.random.randint(-reach, reach)))
            if length := m.multiply(m.transpose(normal), normal):
                outer = m.multiply(m.multiply(normal, m.transpose(normal)), 2 / length)
                reflection = m.subtract(m.identity(size), outer)
                value = m.multiply(reflection, value)
                if Property.SYMMETRIC in properties:
                    value = m.multiply(value, reflection)
        return value


def _mirrored(value: Value, properties: Property) -> Value:
    """The symmetric or diagonal matrix with the same upper part, if the properties call for one."""
    if Property.SYMMETRIC not in properties.implied():
        return value
    table, is_diagonal = m.rows(value), Property.DIAGONAL in properties
    size = len(table)
    return m.build(size, size, lambda i, j: ZERO if is_diagonal and i != j else table[min(i, j)][max(i, j)])


def coordinates(value: Value, kind: Kind) -> list[Scalar]:
    """The real numbers that can be changed one at a time; none if the kind ties them together."""
    if kind.choices or Property.ORTHOGONAL in kind.properties:
        return []
    entries = [m.entries(value)[position] for position in _free_positions(kind)]
    if kind.domain is Domain.COMPLEX:
        return [s.call(part, entry) for entry in entries for part in ("re", "im")]
    return entries


def from_coordinates(numbers: list[Scalar], kind: Kind) -> Value:
    if kind.domain is Domain.COMPLEX:
        numbers = [re + im * acb(0, 1) for re, im in zip(numbers[::2], numbers[1::2], strict=True)]
    placed = dict(zip(_free_positions(kind), numbers, strict=True))
    value = m.build(kind.height, kind.width, lambda i, j: placed.get(i * kind.width + j, ZERO))
    return _mirrored(value, kind.properties) if kind.properties else value


def _free_positions(kind: Kind) -> list[int]:
    positions = range(kind.height * kind.width)
    if Property.DIAGONAL in kind.properties:
        return list(positions[:: kind.width + 1])
    if kind.properties and Property.SYMMETRIC in kind.properties.implied():
        return [position for position in positions if position // kind.width <= position % kind.width]
    return list(positions)
