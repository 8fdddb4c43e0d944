"""Scalars: exact rationals where possible, else real or complex balls, with real domains enforced.

A *lifted* scalar carries an indeterminate through the same arithmetic: a derivative's ε, a variable of
integration, or a variable that tends to a limit. Lifted scalars nest, and the newest is outermost.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import count
from math import gcd
from typing import Any, TypeAlias

from flint import acb, arb, fmpq, fmpz

from symverify.core.limits import NUMBER_BITS
from symverify.numeric.values.work import ImpreciseError, SymbolicError, UndefinedError, UnsupportedError

Scalar: TypeAlias = Any
"""An `fmpq`, `arb`, `acb` or `Lifted`."""

ZERO, ONE, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
_LARGEST_EXACT_FACTORIAL = 2000
new_tag = count(1).__next__


class Lifted:
    """Methods receive operands that have the same `tag`, or that are constants as far as it is concerned."""

    __slots__ = ("tag",)
    tag: int

    def plus(self, other: Scalar) -> Scalar:
        raise NotImplementedError

    def times(self, other: Scalar) -> Scalar:
        raise NotImplementedError

    def call(self, name: str, *arguments: Scalar) -> Scalar:
        """The primitive `name` at `arguments`, among which this is the outermost."""
        raise NotImplementedError

    def sign(self) -> int:
        raise NotImplementedError

    def step(self, signs: tuple[int, ...]) -> Scalar:
        return ONE if self.sign() in signs else ZERO

    def __add__(self, other: Scalar) -> Scalar:
        other = fmpq(other) if type(other) is int else other
        return other.plus(self) if isinstance(other, Lifted) and other.tag > self.tag else self.plus(other)

    def __mul__(self, other: Scalar) -> Scalar:
        other = fmpq(other) if type(other) is int else other
        return other.times(self) if isinstance(other, Lifted) and other.tag > self.tag else self.times(other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Scalar:
        return self.times(-ONE)

    def __sub__(self, other: Scalar) -> Scalar:
        return self + -other

    def __rsub__(self, other: Scalar) -> Scalar:
        return -self + other


def is_zero(value: Scalar) -> bool:
    """Whether `value` is known to be exactly 0."""
    return not isinstance(value, Lifted) and bool(value == 0)


def may_be_zero(value: Scalar) -> bool:
    """Whether a plain number is 0, or a ball that holds 0."""
    return not isinstance(value, Lifted) and not value != 0  # noqa: SIM202 (balls: neither may hold)


def is_whole(value: Scalar) -> bool:
    return type(value) is fmpq and bool(value.q == 1)


def whole(value: Scalar) -> int:
    """`value` as an index, a size or a bound."""
    if type(value) is fmpq and value.q == 1:
        return int(value.p)
    if isinstance(value, Lifted):
        raise SymbolicError("an index or a bound varies continuously")
    if type(value) is fmpq or not value.contains_integer():
        raise UndefinedError("an index or a bound is not a whole number")
    raise ImpreciseError


def sign(value: Scalar) -> int:
    if isinstance(value, Lifted):
        return value.sign()
    if type(value) is acb:
        if value.imag != 0:
            raise UndefinedError("complex numbers have no order")
        value = value.real
    if value > 0:
        return 1
    if value < 0:
        return -1
    if value == 0:
        return 0
    raise ImpreciseError


def step(value: Scalar, signs: tuple[int, ...]) -> Scalar:
    """1 if the sign of `value` is among `signs`, else 0."""
    if isinstance(value, Lifted):
        return value.step(signs)
    if type(value) is acb and value != 0 and (1 in signs) == (-1 in signs):
        return ONE if 1 in signs else ZERO
    return ONE if sign(value) in signs else ZERO


def total(values: Iterable[Scalar]) -> Scalar:
    return sum(values, ZERO)


def product(values: Iterable[Scalar]) -> Scalar:
    result = ONE
    for value in values:
        result = bounded(result * value)
    return result


def bounded(value: Scalar, bits: int = NUMBER_BITS) -> Scalar:
    """A rational past the size limit carries on as a ball."""
    return arb(value) if type(value) is fmpq and value.height_bits() > bits else value


def ball(value: Scalar) -> Scalar:
    return arb(value) if type(value) is fmpq else value


def midpoint(value: Scalar) -> Scalar:
    """The exact centre of a real ball."""
    if type(value) is fmpq:
        return value
    if type(value) is not arb or not abs(value) < 2**1000:
        raise UnsupportedError("a real number of moderate size is needed")
    mantissa, exponent = value.mid().man_exp()
    return mantissa * fmpq(2) ** int(exponent) if exponent > -4000 else ZERO


def rational_near(value: Scalar, bits: int = 12) -> Scalar:
    """A rational as it is; for a ball, a short one close by."""
    if type(value) is fmpq:
        return value
    centre = midpoint(value)
    unit = fmpq(2) ** (centre.p.bit_length() - centre.q.bit_length() - bits)
    return (centre / unit + HALF).floor() * unit


def shortened(value: Scalar, bits: int = 14) -> Scalar:
    """A rational close by, with few digits."""
    return value if value.height_bits() <= 2 * bits else rational_near(arb(value), bits)


def approximate(value: Scalar) -> complex:
    """The centre in floating point; infinite if it is too large for that."""
    if isinstance(value, Lifted):
        raise SymbolicError("a number is needed")
    return complex(value) if type(value) is acb else complex(float(ball(value)))


def call(name: str, *arguments: Scalar) -> Scalar:
    """One of the `PRIMITIVES`."""
    outermost = None
    for argument in arguments:
        if isinstance(argument, Lifted) and (outermost is None or argument.tag > outermost.tag):
            outermost = argument
    if outermost is not None:
        return outermost.call(name, *arguments)
    result = PRIMITIVES[name](*arguments)
    if type(result) is not fmpq and not result.is_finite():
        raise ImpreciseError
    return result


def exp(value: Scalar) -> Scalar:
    return call("exp", value)


def log(value: Scalar) -> Scalar:
    return call("log", value)


def gamma(value: Scalar) -> Scalar:
    return call("gamma", value)


def sqrt(value: Scalar) -> Scalar:
    return call("power", value, HALF)


def divide(numerator: Scalar, denominator: Scalar) -> Scalar:
    if type(denominator) is fmpq and denominator:
        return numerator * (1 / denominator)
    return numerator * call("power", denominator, -ONE)


def power(base: Scalar, exponent: Scalar | int) -> Scalar:
    return call("power", base, fmpq(exponent) if isinstance(exponent, int) else exponent)


def odd_root_power(base: Scalar, exponent: Scalar) -> Scalar:
    """The real value of a power whose rational exponent has an odd denominator."""
    if type(base) is acb:
        return power(base, exponent)
    size = power(call("abs", base), exponent)
    return size * (step(base, (1, 0)) - step(base, (-1,))) if exponent.p % 2 else size


def repeated_product(base: Any, times: int, multiply: Callable[[Any, Any], Any]) -> Any:
    """`base` to the power `times`, which is at least 1, by squaring."""
    if times == 1:
        return base
    half = repeated_product(base, times // 2, multiply)
    square = multiply(half, half)
    return multiply(square, base) if times % 2 else square


def binomial_by_formula(top: Scalar, bottom: Scalar) -> Scalar:
    if is_whole(bottom) and bottom <= _LARGEST_EXACT_FACTORIAL:
        return ZERO if bottom < 0 else product((top - k) * fmpq(1, k + 1) for k in range(int(bottom.p)))
    return divide(gamma(top + 1), gamma(bottom + 1) * gamma(top - bottom + 1))


def _binomial(top: Scalar, bottom: Scalar) -> Scalar:
    rest = top - bottom
    if is_whole(rest) and not (is_whole(top) and top < 0) and (not is_whole(bottom) or rest < bottom):
        bottom = rest
    return binomial_by_formula(top, bottom)


def _power(base: Scalar, exponent: Scalar) -> Scalar:
    if is_zero(exponent):
        return ONE
    if is_zero(base):
        if sign(exponent.real if type(exponent) is acb else exponent) <= 0:
            raise UndefinedError("division by zero")
        return ZERO
    if is_whole(exponent):
        if type(base) is fmpq and abs(base) != 1 and base.height_bits() * abs(exponent) > NUMBER_BITS:
            base = arb(base)
        if type(base) is fmpq:
            return base ** int(exponent.p if abs(base) != 1 else exponent.p % 2)
        if exponent > 0 and base.contains(0):
            return repeated_product(base, int(exponent.p), type(base).__mul__)
        return base**exponent.p
    if type(base) is acb or type(exponent) is acb:
        return acb(base) ** acb(exponent)
    if sign(base) < 0:
        if type(exponent) is arb and exponent.contains_integer():
            raise ImpreciseError
        raise UndefinedError("a root or a power of a negative number")
    if type(base) is fmpq and type(exponent) is fmpq and exponent.q <= 64:
        degree = int(exponent.q)
        root = fmpq(base.p.root(degree), base.q.root(degree))
        if root**degree == base:
            return _power(root, fmpq(exponent.p))
    return ONE if base == 1 else ball(base) ** ball(exponent)


def _log(value: Scalar) -> Scalar:
    if is_zero(value) or (type(value) is not acb and sign(value) < 0):
        raise UndefinedError("a logarithm of a number that is not positive")
    return ZERO if value == 1 else ball(value).log()


def _arcsin(value: Scalar) -> Scalar:
    if type(value) is not acb and sign(1 - value * value) < 0:
        raise UndefinedError("an inverse sine or cosine of a number outside [-1, 1]")
    return ZERO if is_zero(value) else ball(value).asin()


def _away_from_poles(value: Scalar) -> Scalar:
    if is_whole(value) and value <= 0:
        raise UndefinedError("a pole of Γ")
    return ball(value)


def _gamma(value: Scalar) -> Scalar:
    if is_whole(value) and 0 < value <= _LARGEST_EXACT_FACTORIAL:
        return fmpq(fmpz.fac_ui(int(value.p) - 1))
    return _away_from_poles(value).gamma()


def _polygamma(order: Scalar, value: Scalar) -> Scalar:
    if whole(order) < 0:
        raise UnsupportedError("a polygamma function of negative order")
    result = acb(_away_from_poles(value)).polygamma(acb(order))
    return result if type(value) is acb else result.real


def _floor(value: Scalar) -> Scalar:
    if type(value) is acb:
        raise UndefinedError("the floor of a complex number")
    if type(value) is fmpq:
        return fmpq(value.floor())
    below = value.floor().unique_fmpz() if abs(value) < 2**1000 else None
    if below is None:
        raise ImpreciseError
    return fmpq(below)


def _modular_inverse(number: Scalar, modulus: Scalar) -> Scalar:
    try:
        return fmpq(pow(whole(number), -1, whole(modulus)))
    except ValueError:
        raise UndefinedError("a number has no inverse for this modulus") from None


def _exact_at_zero(method: str, value_at_zero: Scalar) -> Callable[[Scalar], Scalar]:
    return lambda value: value_at_zero if value == 0 else getattr(ball(value), method)()


PRIMITIVES: dict[str, Callable[..., Scalar]] = {
    "power": _power,
    "exp": _exact_at_zero("exp", ONE),
    "log": _log,
    "sin": _exact_at_zero("sin", ZERO),
    "cos": _exact_at_zero("cos", ONE),
    "arctan": _exact_at_zero("atan", ZERO),
    "arcsin": _arcsin,
    "normal_cdf": lambda value: HALF if value == 0 else (-ball(value) / arb(2).sqrt()).erfc() / 2,
    "gamma": _gamma,
    "polygamma": _polygamma,
    "binomial": _binomial,
    "abs": abs,
    "floor": _floor,
    "gcd": lambda first, second: fmpq(gcd(whole(first), whole(second))),
    "modular_inverse": _modular_inverse,
    "conjugate": lambda value: value.conjugate() if type(value) is acb else value,
    "re": lambda value: value.real if type(value) is acb else value,
    "im": lambda value: value.imag if type(value) is acb else ZERO,
}
REAL_LINEAR = ("conjugate", "re", "im")
