"""Forward differentiation. A derivative is undefined at a kink and at the edge of a domain."""

from __future__ import annotations

from collections.abc import Callable

from flint import acb, arb

from symverify.numeric.values import scalars as s
from symverify.numeric.values.scalars import ONE, ZERO, Lifted, Scalar
from symverify.numeric.values.work import KinkError, SymbolicError


class Dual(Lifted):
    """`value + slope·ε`, with ε² = 0."""

    __slots__ = ("slope", "value")

    def __init__(self, tag: int, value: Scalar, slope: Scalar) -> None:
        self.tag = tag
        self.value = value
        self.slope = slope

    def plus(self, other: Scalar) -> Scalar:
        if type(other) is Dual and other.tag == self.tag:
            return Dual(self.tag, self.value + other.value, self.slope + other.slope)
        return Dual(self.tag, self.value + other, self.slope)

    def times(self, other: Scalar) -> Scalar:
        if type(other) is Dual and other.tag == self.tag:
            slope = self.value * other.slope + self.slope * other.value
            return Dual(self.tag, self.value * other.value, slope)
        return Dual(self.tag, self.value * other, self.slope * other)

    def sign(self) -> int:
        self._require_no_kink()
        return s.sign(self.value)

    def step(self, signs: tuple[int, ...]) -> Scalar:
        self._require_no_kink()
        return s.step(self.value, signs)

    def _require_no_kink(self) -> None:
        if s.is_zero(self.value):
            raise KinkError

    def call(self, name: str, *arguments: Scalar) -> Scalar:
        if name == "power":
            return self._power(*arguments)
        if name == "binomial":
            return s.binomial_by_formula(*arguments)
        if name == "abs":
            return modulus(self)
        if name in ("gcd", "modular_inverse"):
            raise SymbolicError("a function of integers has no derivative")
        value = s.call(name, *arguments[:-1], self.value)
        if name in s.REAL_LINEAR:
            return Dual(self.tag, value, s.call(name, self.slope))
        if name == "floor":
            Dual(self.tag, self.value - value, ONE)._require_no_kink()
            return value
        return Dual(self.tag, value, self.slope * SLOPES[name](value, *arguments[:-1], self.value))

    def _power(self, base: Scalar, exponent: Scalar) -> Scalar:
        if type(exponent) is Dual and exponent.tag == self.tag:
            return s.exp(exponent * s.log(base))
        if s.is_zero(exponent):
            return ONE
        if not s.is_whole(exponent):
            self._require_no_kink()
        lower = s.power(self.value, exponent - 1)
        return Dual(self.tag, lower * self.value, self.slope * lower * exponent)


SLOPES: dict[str, Callable[..., Scalar]] = {
    "exp": lambda value, _: value,
    "log": lambda _, a: s.divide(ONE, a),
    "sin": lambda _, a: s.call("cos", a),
    "cos": lambda _, a: -s.call("sin", a),
    "arctan": lambda _, a: s.divide(ONE, 1 + a * a),
    "arcsin": lambda _, a: s.power(1 - a * a, -s.HALF),
    "normal_cdf": lambda _, a: s.exp(-s.HALF * a * a) * (2 * arb.pi()).rsqrt(),
    "gamma": lambda value, a: value * s.call("polygamma", ZERO, a),
    "polygamma": lambda _, order, a: s.call("polygamma", order + 1, a),
}


def modulus(value: Lifted) -> Scalar:
    """`|value|` in terms of other operations."""
    imaginary = s.call("im", value)
    if not vanishes(imaginary):
        return s.sqrt(s.power(s.call("re", value), 2) + imaginary * imaginary)
    return value * s.step(value, (1, 0)) - value * s.step(value, (-1,))


def vanishes(value: Scalar) -> bool:
    """Whether `value` and all its derivatives are exactly 0."""
    return vanishes(value.value) and vanishes(value.slope) if type(value) is Dual else s.is_zero(value)


def slope_of(value: Scalar, tag: int) -> Scalar:
    return value.slope if type(value) is Dual and value.tag == tag else ZERO


def without_slope(value: Scalar, tag: int) -> Scalar:
    return value.value if type(value) is Dual and value.tag == tag else value


def undisplaced(value: Scalar) -> Scalar:
    """`value` with every ε set to 0."""
    while type(value) is Dual:
        value = value.value
    return value


def components(value: Scalar) -> list[Scalar]:
    """The number and its derivatives."""
    if type(value) is Dual:
        return components(value.value) + components(value.slope)
    if isinstance(value, Lifted):
        raise SymbolicError("a number is needed")
    return [value]


def magnitude(value: Scalar) -> Scalar:
    """An upper bound on the number and its derivatives, as an exact ball."""
    if type(value) is arb:
        return value.abs_upper()
    return max(s.ball(part).abs_upper() for part in components(value))


def widened(value: Scalar, error: Scalar) -> Scalar:
    """A ball round the number, and round each derivative."""
    if type(value) is Dual:
        return Dual(value.tag, widened(value.value, error), widened(value.slope, error))
    margin = arb(0, error.abs_upper())
    return value + (acb(margin, margin) if type(value) is acb else margin)
