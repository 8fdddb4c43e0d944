"""Drawing exact values of a given kind: numbers within bounds, and matrices that have their properties."""

from __future__ import annotations

import enum
from collections.abc import Collection, Hashable
from functools import cache, lru_cache
from random import Random
from typing import NamedTuple

from flint import acb, arb, ctx, fmpq

from symverify.core.expr import Domain, Property
from symverify.numeric.points.kinds import NOT_NEGATIVE, POSITIVE, WHOLE, Bounds, Kind, Role, mirrored
from symverify.numeric.values import matrices as m
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.scalars import HALF, ONE, ZERO, Scalar

_PRIMES = (7, 11, 13, 17, 19, 23)
_SMALL = (ONE, ONE, ONE, ONE + 1, ONE + 1, ONE + 2, -ONE, -ONE - 1, ZERO, HALF)
_EDGES = (ZERO, ZERO, ZERO, ONE, ONE, -ONE, HALF, ONE + 1)
_MOST_ENTRIES_REMEMBERED = 50


class Numbers(enum.IntEnum):
    """Where values are drawn from. The first five are generic: no equation holds there by design."""

    MIXED = enum.auto()
    POSITIVE = enum.auto()
    FRACTIONS = enum.auto()
    NEGATIVE = enum.auto()
    SEVERAL = enum.auto()
    """From 4 to 7 in size, which is past half a turn."""
    WIDE = enum.auto()
    """From tiny to large."""
    SMALL = enum.auto()
    """What is easy to check on paper."""
    EDGES = enum.auto()
    IRRATIONAL = enum.auto()
    """The constants at which a strict inequality is likely to be tight."""
    TIGHT = enum.auto()
    """On a bound, wherever that is allowed."""
    EQUAL = enum.auto()
    """One positive value for all the entries and members of a name; with properties, a multiple of I."""

    @property
    def are_generic(self) -> bool:
        return self <= Numbers.WIDE


class Style(NamedTuple):
    numbers: Numbers = Numbers.MIXED
    sizes: tuple[int, int] = (2, 4)
    """The usual range of whole numbers. They are unequal while the range allows it."""
    unequal: bool = True
    outcomes: int = 3
    """How many values a variable of a finite distribution takes."""
    variety: int = 0
    """Picks among the families of arbitrary functions, and the ways to meet an independence."""
    direction: int = 0
    """1 if the sizes rise in the order in which they are drawn, -1 if they fall, and 0 for any order."""


@cache
def notable_constants() -> tuple[Scalar, ...]:
    """To more digits than any trial uses."""
    with ctx.workprec(1300):
        roots = [arb(n).sqrt() for n in (2, 3, 5)]
        sizes = [*roots, 1 / roots[0], 1 / roots[1], arb(1).exp(), arb(-1).exp(), arb(2).log()]
        sizes += [arb.pi() / n for n in (1, 2, 3, 4)]
        return (*sizes, *(-size for size in sizes))


def drawn(
    style: Style, seed: int, label: Hashable, kind: Kind, bounds: Bounds, taken: tuple[int, ...]
) -> Value:
    """It depends on nothing but the arguments, so claims that share a name share its value in each trial."""
    is_plain = not kind.choices and kind.domain is Domain.REAL and style.numbers is not Numbers.IRRATIONAL
    if not is_plain or kind.height * kind.width > _MOST_ENTRIES_REMEMBERED:
        return Sampler(style, Random(f"{seed} {label}"), taken).draw(kind, bounds)
    return _remembered(style, seed, label, kind, bounds)


@lru_cache(maxsize=8192)
def _remembered(style: Style, seed: int, label: Hashable, kind: Kind, bounds: Bounds) -> Value:
    return Sampler(style, Random(f"{seed} {label}")).draw(kind, bounds)


class Sampler:
    """`taken` are the sizes that an unequal one must avoid."""

    def __init__(self, style: Style, random: Random, taken: Collection[int] = ()) -> None:
        self.style = style
        self.random = random
        self.taken = taken

    def draw(self, kind: Kind, bounds: Bounds) -> Value:
        if kind.choices:
            return self.random.choice(kind.choices)
        bounds = kind.within(bounds)
        if kind.properties and kind.domain not in WHOLE:
            return self._structured(kind, bounds)
        if self.style.numbers is Numbers.EQUAL and kind.role in (Role.SYMBOL, Role.TABLE):
            value = m.matrix(
                kind.height, kind.width, [self._entry(kind, bounds)] * (kind.height * kind.width)
            )
        else:
            value = m.build(kind.height, kind.width, lambda *_: self._entry(kind, bounds))
        return mirrored(value, kind.properties)

    def _entry(self, kind: Kind, bounds: Bounds) -> Scalar:
        if kind.domain in WHOLE:
            return fmpq(self._whole(kind.domain, bounds))
        numbers = self.style.numbers
        if kind.role is Role.DRAW and not numbers.are_generic:
            numbers = Numbers.MIXED  # A special value has probability 0.
        elif kind.role is Role.TABLE and kind.height > 1:
            return fmpq(self.random.choice((1, 1, 2, 9, 30) if numbers is Numbers.WIDE else range(1, 10)))
        elif numbers is Numbers.IRRATIONAL and (kind.role is not Role.SYMBOL or kind.height * kind.width > 1):
            numbers = Numbers.SMALL
        if kind.domain is Domain.COMPLEX:
            return acb(self._number(numbers), self._number(numbers))
        if bounds.least_size is not None:
            bounds = self._one_side(bounds)
        return self._within(bounds, numbers)

    def _whole(self, domain: Domain, bounds: Bounds) -> int:
        low, high = self.style.sizes
        if domain is not Domain.NATURAL:
            is_positive = self.style.numbers in (Numbers.POSITIVE, Numbers.FRACTIONS, Numbers.EQUAL)
            low = min(low, 1) if is_positive and domain is Domain.INTEGER else -high
        if high - low > 200:
            return next(filter(bounds.allow, (high - self.random.randrange(3), low, 1)), 0)
        span = high - low
        allowed = [n for n in range(low, high + 1) if bounds.allow(n)]
        if not allowed and bounds.lower is not None and bounds.lower >= high:
            start = int(bounds.lower.floor())
            allowed = [n for n in range(start, start + span + 2) if bounds.allow(n)]
        elif not allowed and bounds.upper is not None:
            start = int(bounds.upper.ceil())
            allowed = [n for n in range(start - span - 1, start + 1) if bounds.allow(n)]
        if domain is Domain.NATURAL and self.style.unequal:
            unused = [n for n in allowed if n not in self.taken]
            allowed = (unused[:: self.style.direction][:1] if self.style.direction else unused) or allowed
        return self.random.choice(allowed or [1])

    def _number(self, numbers: Numbers) -> Scalar:
        random = self.random
        if numbers is Numbers.SMALL:
            return random.choice(_SMALL)
        if numbers is Numbers.EDGES:
            return random.choice(_EDGES)
        if numbers is Numbers.IRRATIONAL:
            return random.choice(notable_constants())
        denominator = random.choice(_PRIMES)
        size = fmpq(random.randrange(1, denominator), denominator)
        if numbers is Numbers.FRACTIONS:
            return size
        size += random.randrange(3) + 4 * (numbers is Numbers.SEVERAL)
        if numbers is Numbers.WIDE:
            size *= fmpq(10) ** random.choice((-4, -2, -1, 0, 0, 1, 1, 2, 3, 4))
        if numbers in (Numbers.POSITIVE, Numbers.EQUAL):
            return size
        return -size if numbers is Numbers.NEGATIVE or random.random() < 0.5 else size

    def _one_side(self, bounds: Bounds) -> Bounds:
        """The part above `least_size` or the part below its negative, whichever the other bounds leave."""
        size, plain = bounds.least_size or ZERO, bounds._replace(least_size=None)
        sides = [plain & Bounds(size, None, False), plain & Bounds(None, -size, True, False)]
        roomy = [
            side for side in sides if side.lower is None or side.upper is None or side.lower <= side.upper
        ]
        return self.random.choice(roomy[: 1 if self.style.numbers is Numbers.POSITIVE else 2] or sides)

    def _within(self, bounds: Bounds, numbers: Numbers) -> Scalar:
        lower, upper = bounds.lower, bounds.upper
        if numbers is Numbers.TIGHT or (numbers is Numbers.EDGES and self.random.random() < 0.4):
            ends = [end for end in (lower, upper) if end is not None and bounds.allow(end)]
            if numbers is Numbers.TIGHT:
                ends = [end for end in ends if end]  # At 0, most inequalities say nothing.
            if ends:
                return self.random.choice(ends)
        value = self._number(numbers)
        if bounds.allow(value):
            return value
        distance = abs(value) if value != 0 else ONE
        if lower is None or upper is None:
            return upper - distance if lower is None else lower + distance
        share = distance / (1 + distance)
        return lower + (upper - lower) * (share if self.random.random() < 0.5 else 1 - share)

    def _structured(self, kind: Kind, bounds: Bounds) -> Value:
        properties, size = kind.properties.implied(), max(kind.height, kind.width)
        if self.style.numbers is Numbers.EQUAL and kind.height == kind.width:
            is_unit = properties & (Property.ORTHOGONAL | Property.IDEMPOTENT)
            return m.from_diagonal([ONE if is_unit else self._entry(Kind(), POSITIVE)] * size)
        if Property.IDEMPOTENT in properties:
            return self._projection(size, properties)
        if Property.ORTHOGONAL in properties:
            tall = self._orthogonal(size, min(kind.height, kind.width), properties)
            return tall if kind.height >= kind.width else m.transpose(tall)
        if Property.POSITIVE_SEMIDEFINITE in properties:
            pivots = POSITIVE if Property.INVERTIBLE in properties else NOT_NEGATIVE
            value = m.from_diagonal([self._entry(Kind(size, size), pivots) for _ in range(size)])
            if Property.DIAGONAL in properties:
                return value
            shear = self._shear(size, bounds)
            return m.multiply(m.multiply(shear, value), m.transpose(shear))
        for _ in range(8):
            value = mirrored(m.build(size, size, lambda *_: self._entry(kind, bounds)), properties)
            if Property.INVERTIBLE not in properties or m.determinant(value) != 0:
                break
        return value

    def _shear(self, size: int, bounds: Bounds) -> Value:
        kind = Kind(size, size)
        return m.build(size, size, lambda i, j: self._entry(kind, bounds) if i > j else fmpq(int(i == j)))

    def _projection(self, size: int, properties: Property) -> Value:
        """A generic one is neither 0 nor the identity."""
        if Property.INVERTIBLE in properties:
            return m.identity(size)
        is_proper = self.style.numbers.are_generic and size > 1
        rank = self.random.randint(is_proper, size - is_proper)
        value = m.from_diagonal(self.random.sample([ONE] * rank + [ZERO] * (size - rank), size))
        basis = self._orthogonal(size, size, properties & Property.DIAGONAL)
        if Property.SYMMETRIC not in properties:
            basis = m.multiply(basis, self._shear(size, Bounds()))
        return m.multiply(m.multiply(basis, value), m.inverse(basis))

    def _orthogonal(self, size: int, columns: int, properties: Property) -> Value:
        """The first columns of a product of reflections, which is rational and has either determinant."""
        if Property.POSITIVE_SEMIDEFINITE in properties:
            return m.identity(size)
        value = m.build(size, columns, lambda i, j: self.random.choice((ONE, -ONE)) if i == j else ZERO)
        reach = 9 if self.style.numbers.are_generic else 1
        for _ in range(0 if Property.DIAGONAL in properties else max(min(size - 1, columns + 1), 1)):
            normal = m.build(size, 1, lambda *_: fmpq(self.random.randint(-reach, reach)))
            if length := m.multiply(m.transpose(normal), normal):
                value = _reflected(value, normal, length)
                if Property.SYMMETRIC in properties:
                    value = _reflected(m.transpose(value), normal, length)
        return value


def _reflected(value: Value, normal: Value, squared_length: Scalar) -> Value:
    shadow = m.multiply(m.multiply(m.transpose(normal), value), 2 / squared_length)
    return m.subtract(value, m.multiply(normal, shadow))
