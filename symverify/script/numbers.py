"""Python numbers that remember how they were written, so that `1/3` is exact and `2 - 1` stays as it is."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.limits import NUMBER_BITS
from symverify.core.source import InputError

# A float with a longer shortest form was probably rounded from something else.
_TYPED_DIGITS = 12


class WrittenInt(int):
    written: Expr


class WrittenFloat(float):
    written: Expr


def remembering(value: int | float, written: Expr) -> WrittenInt | WrittenFloat:
    number = WrittenInt(value) if isinstance(value, int) else WrittenFloat(value)
    number.written = written
    return number


def exact(value: int | Fraction) -> Expr:
    if max(value.numerator.bit_length(), value.denominator.bit_length()) > NUMBER_BITS:
        raise InputError(f"this number is over the limit of {NUMBER_BITS:,} bits")
    return x.wrap(value)


def decimal(text: str) -> Expr:
    """The exact value of a literal such as `0.10` or `1e-3`."""
    number = Decimal(text)
    exponent = number.as_tuple().exponent
    if not isinstance(exponent, int) or abs(exponent) + len(text) > NUMBER_BITS // 4:
        raise InputError(f"this number is over the limit of {NUMBER_BITS:,} bits")
    size = x.Number(abs(Fraction(number)), -exponent if exponent < 0 else None)
    return -size if number < 0 else size


def from_float(value: float) -> Expr:
    """A float from outside a derivation, if it can only be a short decimal that somebody typed."""
    number = Decimal(repr(value))
    if number.is_infinite():
        return x.INFINITY if value > 0 else -x.INFINITY
    if number.is_nan() or len(number.normalize().as_tuple().digits) > _TYPED_DIGITS:
        remedy = "write it inside the derivation, or with SymPy's Rational, pi and sqrt"
        raise InputError(f"{value!r} is a rounded floating-point number", remedy=remedy)
    return decimal(repr(value))
