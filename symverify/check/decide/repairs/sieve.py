"""A cheap first look at a proposed repair. It may let a wrong one through, never vouch for one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from math import pi
from typing import TypeVar

from symverify.check.decide.judges import Judges
from symverify.core import expr as x
from symverify.core.claim import Claim
from symverify.core.conditions import is_whole
from symverify.core.expr import Relation
from symverify.core.traverse import contains, free_symbols
from symverify.numeric import Probe

_POINTS = (0, 1)
_MORE_POINTS = range(5)
_TOLERANCE = 1e-7
_LARGEST_PART = 1000
"""Of a factor's numerator and denominator."""

_T = TypeVar("_T")
_Entries = list[complex]


class Sieve:
    """Compares the sides of an equation at two fixed points, and tries any other relation at a failure.

    A claim whose shapes do not fit has no values, so that every repair of it passes.
    """

    def __init__(self, claim: Claim, fits: bool, judges: Judges) -> None:
        self._judges = judges
        self._charged = 0
        self._original: dict[int, tuple[_Entries, _Entries] | None] = {}
        self._claim = claim
        self._fits = fits
        relation = claim.relation
        has_values = not contains(relation, (x.Const, x.BigO, x.Order, x.Antiderivative))
        self._applies = fits and relation.sign == "=" and has_values

    @cached_property
    def _probe(self) -> Probe:
        return Probe(self._claim, len(_MORE_POINTS), self._judges.left)

    def _paid(self, answer: _T) -> _T:
        owed, self._charged = self._probe.spent - self._charged, self._probe.spent
        self._judges.spend(owed)
        return answer

    def _sides(self, relation: Relation, point: int) -> tuple[_Entries, _Entries] | None:
        return self._paid(self._probe.sides(relation, point))

    def _failures(self, points: Iterable[int] = _POINTS) -> Iterator[tuple[int, _Entries, _Entries]]:
        """The sides at each point where the claim is seen to fail. A point is drawn once it is needed."""
        for point in points if self._applies else ():
            if point not in self._original:
                self._original[point] = self._sides(self._claim.relation, point)
            if (sides := self._original[point]) and not _agree(*sides):
                yield point, *sides

    @property
    def has_values(self) -> bool:
        """Whether it can work out a factor."""
        return any(self._failures())

    @property
    def is_constant(self) -> bool:
        """Whether both sides have the same values at its points."""
        values = [left + right for _, left, right in self._failures()]
        return len(values) > 1 and _agree(values[0], values[-1])

    @property
    def gap_varies(self) -> bool:
        """Whether the sides differ by more amounts than the two roots of an equation would give."""
        amounts = _count([_minus(left, right) for _, left, right in self._failures(_MORE_POINTS)])
        # A whole number is drawn from two values only.
        has_whole = any(map(is_whole, free_symbols(self._claim.relation).values()))
        return amounts > (1 if has_whole else 2)

    @property
    def sides_vary(self) -> bool:
        return _count([left + right for _, left, right in self._failures(_MORE_POINTS)]) > 2

    def passes(self, relation: Relation) -> bool:
        if relation.sign != "=" or not self.has_values:
            return not self._fits or self._paid(self._probe.may_hold(relation))
        # A repair may be undefined at some of the points, but must mend the step at one at least.
        agreements = (_agree(*sides) for sides in self._at_failures(relation))
        return next(agreements, False) and all(agreements)

    def _at_failures(self, relation: Relation) -> Iterator[tuple[_Entries, _Entries]]:
        return filter(None, (self._sides(relation, point) for point, *_ in self._failures()))

    def vanishes(self, relation: Relation) -> bool:
        """Whether both sides of a relation are 0 where the claim fails."""
        entries = [entry for left, right in self._at_failures(relation) for entry in left + right]
        return bool(entries) and max(map(abs, entries)) <= _TOLERANCE**2

    def is_tight(self, relation: Relation) -> bool:
        return not self._fits or self._paid(self._probe.is_tight(relation))

    def factor_needed(self, doubled: Relation) -> Fraction | None:
        """For a part of the claim, given the claim with that part doubled, if the gap is linear in it."""
        for point, *sides in self._failures():
            if changed := self._sides(doubled, point):
                gap = _minus(*sides)
                part = _minus(_minus(*changed), gap)
                return _common_ratio(_minus(part, gap), part)
        return None

    def value_of(self, side: int) -> float | None:
        """The one real value of a side."""
        values = [sides[side] for _, *sides in self._failures()]
        is_number = values and len(values[0]) == 1 and not values[0][0].imag and _agree(values[0], values[-1])
        return values[0][0].real if is_number else None

    def surd(self) -> tuple[Fraction, int] | None:
        """`q` and `k`, where the left side is everywhere the right times the root of `q` and `π^k`."""
        pairs = [(left, right) for _, left, right in self._failures()]
        for power in (0, 1, -1, 2, -2) if len(pairs) > 1 else ():
            # Times 3, since a ratio of 1 counts as none.
            squares = {
                _common_ratio([one**2 * 3 / pi**power for one in left], [one**2 for one in right])
                for left, right in pairs
            }
            if (
                len(squares) == 1
                and (thrice := squares.pop())
                and 0 < thrice.numerator * thrice.denominator <= 100
            ):
                return thrice / 3, power
        return None

    def ratio(self) -> Fraction | None:
        """Right over left, if that is one simple fraction."""
        ratios = [_common_ratio(right, left) for _, left, right in self._failures()]
        return ratios[0] if len(ratios) > 1 and len(set(ratios)) == 1 else None


def _count(values: list[_Entries]) -> int:
    """Of the different ones."""
    return sum(not any(_agree(one, other) for other in values[:i]) for i, one in enumerate(values))


def _minus(first: _Entries, second: _Entries) -> _Entries:
    return [a - b for a, b in zip(first, second, strict=False)]


def _agree(first: _Entries, second: _Entries) -> bool:
    allowed = _TOLERANCE * max(map(abs, [*first, *second]), default=0) + _TOLERANCE**2
    return len(first) == len(second) and all(abs(gap) <= allowed for gap in _minus(first, second))


def _common_ratio(above: _Entries, below: _Entries) -> Fraction | None:
    top, bottom = max(zip(above, below, strict=False), key=lambda pair: abs(pair[1]), default=(0j, 0j))
    if not abs(top) < _LARGEST_PART * abs(bottom):
        return None
    ratio = Fraction((top / bottom).real).limit_denominator(_LARGEST_PART)
    is_simple = 0 < abs(ratio.numerator) <= _LARGEST_PART and ratio != 1
    return ratio if is_simple and _agree(above, [float(ratio) * entry for entry in below]) else None
