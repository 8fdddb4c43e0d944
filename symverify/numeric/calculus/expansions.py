"""Series in fractional powers of a small positive h, with exact or enclosed coefficients.

A coefficient may itself be a series in 1/ln(1/h). Nothing exponentially large is supported.
"""

from __future__ import annotations

from fractions import Fraction
from math import ceil, factorial, inf
from operator import mul
from typing import Any

from flint import acb, arb, fmpq

from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import SLOPES, components, magnitude, modulus, vanishes
from symverify.numeric.values.scalars import HALF, ONE, ZERO, Lifted, Scalar
from symverify.numeric.values.work import ImpreciseError, UndefinedError, UnsupportedError, Work

Order = Any
"""A `Fraction`, an `int`, or infinity."""
_MOST_TAYLOR_TERMS = 30
_NO_SERIES = "there is no power series"


class Germ:
    """What the expansions in one h share. `depth` is how far past its leading term each is kept."""

    def __init__(self, work: Work, depth: int, has_logarithms: bool = False) -> None:
        self.slow = Germ(work, depth) if has_logarithms else None
        """The germ of 1/ln(1/h). It is older, so its expansions are constants here."""
        self.tag = s.new_tag()
        self.work = work
        self.depth = depth
        self.has_guessed = False
        """Whether a narrow ball round 0 was taken to be 0."""

    def monomial(self, power: Order) -> Scalar:
        return self.expansion({power: ONE}, inf)

    def remainder(self, order: Order) -> Scalar:
        return Expansion(self, {}, order)

    def expansion(self, terms: dict[Order, Scalar], order: Order) -> Scalar:
        terms = {power: c for power, c in sorted(terms.items()) if power < order and not s.is_zero(c)}
        return terms.get(0, ZERO) if order == inf and not any(terms) else Expansion(self, terms, order)

    def parts(self, value: Scalar) -> tuple[dict[Order, Scalar], Order]:
        """Its terms by rising power, and the order of what is left out."""
        if type(value) is Expansion and value.germ is self:
            return value.terms, value.order
        return ({} if s.is_zero(value) else {0: value}), inf

    def is_negligible(self, coefficient: Scalar) -> bool:
        if type(coefficient) is Expansion and coefficient.germ is self.slow:
            return coefficient.sign() == 0
        numbers = components(coefficient)
        if not all(map(s.may_be_zero, numbers)):
            return False
        if not magnitude(coefficient) < 1e-30:
            raise ImpreciseError
        self.has_guessed = True
        return True

    def leading(self, value: Scalar, below: Order = inf) -> tuple[Order, Scalar] | None:
        terms = self.parts(value)[0].items()
        return next(((power, c) for power, c in terms if power < below and not self.is_negligible(c)), None)


class Expansion(Lifted):
    __slots__ = ("germ", "order", "terms")

    def __init__(self, germ: Germ, terms: dict[Order, Scalar], order: Order) -> None:
        self.tag = germ.tag
        self.germ = germ
        self.terms = terms
        self.order = order

    def plus(self, other: Scalar) -> Scalar:
        theirs, order = self.germ.parts(other)
        terms = dict(self.terms)
        for power, coefficient in theirs.items():
            terms[power] = terms[power] + coefficient if power in terms else coefficient
        self.germ.work.spend(3 * len(terms) + 5)
        return self.germ.expansion(terms, min(self.order, order))

    def times(self, other: Scalar) -> Scalar:
        theirs, its_order = self.germ.parts(other)
        lowest, its_lowest = next(iter(self.terms), self.order), next(iter(theirs), its_order)
        order = min(self.order + its_lowest, its_order + lowest)
        if len(self.terms) > 1 and len(theirs) > 1:
            cut = lowest + its_lowest + self.germ.depth
            order = min(order, cut) if max(self.terms) + max(theirs) >= cut else order
        self.germ.work.spend(2 * len(self.terms) * len(theirs) + 8)
        terms: dict[Order, Scalar] = {}
        for p, a in self.terms.items():
            for q, b in theirs.items():
                if (power := p + q) >= order:
                    break
                terms[power] = terms[power] + a * b if power in terms else a * b
        return self.germ.expansion(terms, order)

    def _leading(self) -> tuple[Order, Scalar]:
        if (found := self.germ.leading(self)) is None:
            raise UnsupportedError(_NO_SERIES)
        return found

    def _above(self, power: Order) -> Scalar:
        return self.germ.expansion({p: c for p, c in self.terms.items() if p > power}, self.order)

    def sign(self) -> int:
        return s.sign(self._leading()[1])

    def call(self, name: str, *arguments: Scalar) -> Scalar:
        if name == "power":
            return self._power(*arguments)
        if name == "binomial":
            return s.binomial_by_formula(*arguments)
        if name in s.REAL_LINEAR:
            terms = {power: s.call(name, c) for power, c in self.terms.items()}
            is_real = name == "im" and all(map(vanishes, terms.values()))
            return ZERO if is_real else self.germ.expansion(terms, self.order)
        if name == "abs":
            return modulus(self)
        if name == "log" and self.germ.slow is not None and (power := self._leading()[0]):
            rest = s.log(
                (self._above(power) + self.germ.monomial(power) * self.terms[power])
                * self.germ.monomial(-power)
            )
            return rest - self.germ.slow.monomial(-1) * fmpq(power.numerator, power.denominator)
        if (unbounded := self.germ.leading(self, below=0)) is not None:
            return self._at_infinity(name, s.sign(unbounded[1]))
        if self.order <= 0:
            raise UnsupportedError(_NO_SERIES)
        centre, rest = self.terms.get(0, ZERO), self._above(0)
        if name == "floor":
            below = s.call("floor", centre)
            return below - 1 if s.is_zero(centre - below) and s.sign(rest) < 0 else below
        try:
            return self._composed(name, arguments[:-1], centre, rest)
        except UndefinedError:
            # The function may well be defined close to the centre.
            raise UnsupportedError(_NO_SERIES) from None

    def _at_infinity(self, name: str, sign: int) -> Scalar:
        tiny = self.germ.remainder(4 * self.germ.depth)
        if name == "exp" and sign < 0:
            return tiny
        if name == "normal_cdf":
            return tiny + int(sign > 0)
        if name == "arctan":
            return arb.pi() * HALF * sign - s.call("arctan", s.divide(ONE, self))
        if name in ("sin", "cos") and s.is_zero(s.call("im", self)):
            return self.germ.remainder(0)
        raise UnsupportedError(_NO_SERIES)

    def _power(self, base: Scalar, exponent: Scalar) -> Scalar:
        if type(exponent) is Expansion and exponent.germ is self.germ:
            if not isinstance(base, Lifted) and (type(base) is acb or not base > 0):
                raise UnsupportedError(_NO_SERIES)
            return s.exp(exponent * s.log(base))
        if s.is_whole(exponent) and 0 <= exponent <= 64:
            return s.repeated_product(self, s.whole(exponent), mul) if exponent else ONE
        power, coefficient = self._leading()
        if power and type(exponent) is not fmpq:
            raise UnsupportedError(_NO_SERIES)
        rest = self._above(power) * self.germ.monomial(-power) * s.divide(ONE, coefficient)
        scale = self.germ.monomial(power * Fraction(int(exponent.p), int(exponent.q))) if power else ONE
        return scale * s.power(coefficient, exponent) * self._composed("power", (exponent,), ONE, rest)

    def _composed(self, name: str, constants: tuple[Scalar, ...], centre: Scalar, rest: Scalar) -> Scalar:
        """The function at `centre + rest`, where `rest` tends to 0."""
        terms, order = self.germ.parts(rest)
        lowest = next(iter(terms), order)
        if lowest <= 0:
            raise UnsupportedError(_NO_SERIES)
        count = min(ceil(self.germ.depth / lowest) + 1, _MOST_TAYLOR_TERMS)
        result = ZERO if lowest == inf else self.germ.remainder(count * lowest)
        raised = ONE
        for coefficient in _taylor(name, constants, centre, count, self.germ.work):
            result, raised = result + raised * coefficient, raised * rest
        return result


def _taylor(name: str, constants: tuple[Scalar, ...], a: Scalar, count: int, work: Work) -> list[Scalar]:
    if name == "power":
        return [s.binomial_by_formula(constants[0], fmpq(n)) for n in range(count)]
    if name not in SLOPES:
        raise UnsupportedError(_NO_SERIES)
    value = s.call(name, *constants, a)
    if name == "exp":
        derivatives = [value] * count
    elif name in ("sin", "cos"):
        slope = SLOPES[name](value, a)
        derivatives = [value, slope, -value, -slope] * count
    elif name == "polygamma":
        derivatives = [s.call(name, constants[0] + n, a) for n in range(count)]
    else:
        germ = Germ(work, count)
        slopes = germ.parts(SLOPES[name](ONE, germ.monomial(1) + a))[0]
        if any(power < 0 or power % 1 for power in slopes):
            raise UnsupportedError(_NO_SERIES)
        coefficients = [value]
        for n in range(1, count):
            # Γ′ is Γ times the slope that was asked for, with 1 in place of Γ.
            factors = coefficients if name == "gamma" else [ONE]
            coefficients.append(
                s.total(c * slopes.get(n - 1 - k, ZERO) for k, c in enumerate(factors)) * fmpq(1, n)
            )
        return coefficients
    return [derivative * fmpq(1, factorial(n)) for n, derivative in enumerate(derivatives[:count])]
