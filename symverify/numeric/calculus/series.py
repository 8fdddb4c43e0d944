"""Infinite sums. Terms far out are looked at first, for convergence and for mass that comes late."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from flint import arb, fmpq

from symverify.numeric.calculus.acceleration import gregory, levin, opinion, settled, wynn
from symverify.numeric.calculus.quadrature import Ray, quadrature
from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import Dual, magnitude, slope_of, widened, without_slope
from symverify.numeric.values.scalars import ZERO, Scalar
from symverify.numeric.values.work import (
    DivergentError,
    ImpreciseError,
    UndefinedError,
    UnsupportedError,
    Work,
)

Term = Callable[[Scalar], Scalar]

_FAR = (*(2**j for j in range(14)), 2**16, 2**20, 2**26, 2**34, 2**44)
_DEAREST_LOOK = 6000
_MOST_TERMS = 3000
_WINDOW = 32


def infinite_sum(term: Term, start: int, work: Work, absolutely: bool = False, head: int = 0) -> Scalar:
    """`term` takes an index, which for one method is not whole. At least `head` terms are added directly."""

    @cache
    def nth(count: int) -> Scalar:
        work.spend(8)
        return s.ball(term(fmpq(start + count)))

    def anywhere(count: int | Scalar) -> Scalar:
        return nth(count) if type(count) is int else term(count + start)

    return _sum(anywhere, work, absolutely, head)


def _sum(term: Term, work: Work, absolutely: bool, head: int) -> Scalar:
    if tag := max((value.tag for value in map(term, range(10)) if type(value) is Dual), default=0):
        slope = _sum(lambda count: slope_of(term(count), tag), work, absolutely, head)
        return Dual(tag, _sum(lambda count: without_slope(term(count), tag), work, absolutely, head), slope)
    return _Series(term, work, head).value(absolutely)


class _Series:
    def __init__(self, term: Term, work: Work, head: int) -> None:
        self.term = term
        self.work = work
        self.far: dict[int, list[Scalar]] = {}
        """A few consecutive terms at each of some ever larger positions."""
        for count in _FAR:
            before = work.left
            try:
                terms = [term(count + k) for k in range(4 if count < 64 else 2)]
            except (UnsupportedError, ImpreciseError):
                if count <= 64:
                    raise
                break
            before_it = max(map(magnitude, [ZERO, *self.far.get(max(self.far, default=0), ())]))
            if count > 64 and any(s.may_be_zero(t) and magnitude(t) > before_it for t in terms):
                break  # Rounding has swamped the terms.
            self.far[count] = terms
            if count >= 64 and before - work.left > _DEAREST_LOOK:
                break
        self.heights = {count: max(map(magnitude, terms)) for count, terms in self.far.items()}
        self.size = max(magnitude(term(0)), *self.heights.values())
        self.head = head
        """How many terms are added up before any tail is estimated."""

    def value(self, absolutely: bool) -> Scalar:
        self._require_convergence(absolutely)
        self.size = max([self.size, *(magnitude(self.term(count)) for count in range(self.head))])
        rising = [count for count, height in self.heights.items() if height >= self.size * 0.5 and height > 0]
        self.head = max(16, self.head, 3 * max(rising, default=0))
        if self.head > _MOST_TERMS:
            raise UnsupportedError("the terms of a series fall too late")
        methods = [
            ("direct summation with a bound on the tail", self._direct),
            ("Levin's transformation", lambda: self._with_tail(lambda terms: levin(terms, self.head))),
            ("Wynn's ε algorithm", lambda: self._with_tail(wynn)),
            ("the Euler–Maclaurin formula", self._by_integral),
        ]
        return opinion(self.work, methods, "a series converges too slowly to be summed")

    def _require_convergence(self, absolutely: bool) -> None:
        *_, middle, _, last = self.far
        if not any(value != 0 for value in self.far[last]):
            return
        outer = [value for count, terms in self.far.items() if count >= 16 for value in terms]
        is_real = all(type(value) in (arb, fmpq) for value in outer)
        sign = next((sign for sign in (1, -1) if is_real and all(sign * value > 0 for value in outer)), 0)
        # Terms of one sign must fall faster than 1/k, and any others must fall.
        weight = last // middle if sign or absolutely else 1
        earlier = max(
            height for count, height in self.heights.items() if count * 64 >= middle and count <= middle
        )
        if self.heights[last] * weight >= (self.heights[middle] if weight > 1 else earlier * 0.2) * 0.95:
            if last < _FAR[-3]:
                raise UnsupportedError("a series could not be shown to converge")
            self.work.estimated("a look at terms far out")
            raise DivergentError("a series diverges", sign)

    def _partial(self, count: int) -> Scalar:
        return s.total(map(self.term, range(count)))

    def _direct(self) -> Scalar:
        """The bound is Cauchy's condensation, which holds if the terms fall steadily."""
        counts = list(self.heights)
        for count in counts:
            if self.head <= count <= max(4 * self.head, 256) and count != counts[-1]:
                blocks = zip(counts, [*counts[1:], 4 * counts[-1]], strict=True)
                tail = s.total(self.heights[low] * (high - low) for low, high in blocks if low >= count)
                is_last = 2 * count > max(4 * self.head, 256)
                if tail <= self.size * (1e-16 if is_last else 1e-55):
                    return widened(self._partial(count), tail)
        raise UnsupportedError("the terms fall too slowly")

    def _with_tail(self, method: Callable[[list[Scalar]], Scalar]) -> Scalar:
        self.work.spend(3000)
        terms = [self.term(self.head + k) for k in range(_WINDOW)]
        return self._partial(self.head) + settled(method(terms[:-7]), method(terms), self.size)

    def _by_integral(self) -> Scalar:
        first = self.head + 48
        terms = [self.term(first + k) for k in range(20)]
        correction = settled(gregory(terms[:-4]), gregory(terms), self.size)
        try:
            rest = quadrature(Ray(lambda distance: self.term(distance + first), fmpq(first), True), self.work)
        except UndefinedError:
            raise UnsupportedError("the terms have no values between whole numbers") from None
        return self._partial(first) + correction + rest
