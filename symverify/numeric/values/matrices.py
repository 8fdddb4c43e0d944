"""Small dense matrices of any scalars. A 1 by 1 matrix is always held as its one entry."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from itertools import repeat
from operator import mul
from typing import Any, NamedTuple, TypeAlias

from flint import acb, acb_mat, arb, arb_mat, fmpq, fmpq_mat

from symverify.core.limits import NUMBER_BITS
from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import Dual, slope_of, undisplaced, without_slope
from symverify.numeric.values.scalars import ONE, ZERO, Lifted, Scalar
from symverify.numeric.values.work import ImpreciseError, ShapeMismatchError, UndefinedError


class Matrix(NamedTuple):
    height: int
    width: int
    entries: list[Scalar]
    """Row by row."""


Value: TypeAlias = Any
"""A `Matrix` or a `Scalar`."""


def matrix(height: int, width: int, entries: list[Scalar]) -> Value:
    return entries[0] if len(entries) == 1 else Matrix(height, width, entries)


def build(height: int, width: int, entry: Callable[[int, int], Scalar]) -> Value:
    return matrix(height, width, [entry(i, j) for i in range(height) for j in range(width)])


def from_rows(rows: Sequence[Sequence[Scalar]]) -> Value:
    return matrix(len(rows), len(rows[0]), [entry for row in rows for entry in row])


def from_diagonal(entries: Sequence[Scalar]) -> Value:
    return build(len(entries), len(entries), lambda i, j: entries[i] if i == j else ZERO)


def identity(size: int) -> Value:
    return from_diagonal([ONE] * size)


def dimensions(value: Value) -> tuple[int, int]:
    return (value.height, value.width) if type(value) is Matrix else (1, 1)


def entries(value: Value) -> list[Scalar]:
    return value.entries if type(value) is Matrix else [value]


def rows(value: Value) -> list[list[Scalar]]:
    (height, width), flat = dimensions(value), entries(value)
    return [flat[i * width : (i + 1) * width] for i in range(height)]


def entrywise(function: Callable[..., Scalar], *values: Value) -> Value:
    """Scalars are broadcast."""
    shaped = None
    for value in values:
        if type(value) is Matrix:
            if shaped is not None and (value.height != shaped.height or value.width != shaped.width):
                raise ShapeMismatchError
            shaped = value
    if shaped is None:
        return function(*values)
    lists = [value.entries if type(value) is Matrix else repeat(value) for value in values]
    return Matrix(shaped.height, shaped.width, list(map(function, *lists)))


def add(left: Value, right: Value) -> Value:
    if type(left) is Matrix or type(right) is Matrix:
        return entrywise(operator.add, left, right)
    return left + right


def negated(value: Value) -> Value:
    return (
        Matrix(value.height, value.width, [-entry for entry in value.entries])
        if type(value) is Matrix
        else -value
    )


def subtract(left: Value, right: Value) -> Value:
    return entrywise(operator.sub, left, right)


def multiply(left: Value, right: Value) -> Value:
    if type(left) is not Matrix and type(right) is not Matrix:
        return s.bounded(left * right)
    if type(left) is not Matrix or type(right) is not Matrix:
        return entrywise(mul, left, right)
    if left.width != right.height:
        raise ShapeMismatchError
    if left.height * left.width * right.width > 27 and {*map(type, left.entries + right.entries)} == {fmpq}:
        return matrix(left.height, right.width, (fmpq_mat(*left) * fmpq_mat(*right)).entries())
    columns = [right.entries[j :: right.width] for j in range(right.width)]
    sums = [sum(map(mul, row, column), ZERO) for row in rows(left) for column in columns]
    return matrix(left.height, right.width, sums)


def transpose(value: Value) -> Value:
    if type(value) is not Matrix:
        return value
    flipped = [entry for j in range(value.width) for entry in value.entries[j :: value.width]]
    return Matrix(value.width, value.height, flipped)


def diagonal(value: Value) -> list[Scalar]:
    return entries(require_square(value))[:: dimensions(value)[1] + 1]


def require_square(value: Value) -> Value:
    """Two sizes that the claim does not name may differ at a point."""
    if type(value) is Matrix and value.height != value.width:
        raise ShapeMismatchError
    return value


def determinant(value: Value) -> Scalar:
    if type(require_square(value)) is not Matrix:
        return value
    native = _native(value)
    if native is not None:
        return native.det()
    if parts := _displaced(value):
        tag, plain, slopes = parts
        scale = determinant(plain)
        if not s.may_be_zero(undisplaced(scale)):
            rate = s.total(map(mul, entries(transpose(inverse(plain))), slopes.entries))
            return Dual(tag, scale, scale * rate)
    return _determinant_and_adjugate(value)[0]


def leading_minors(value: Value) -> Iterator[Scalar]:
    """The determinants of the upper left corners, smallest first."""
    table = rows(value)
    for size in range(1, len(table) + 1):
        yield determinant(from_rows([row[:size] for row in table[:size]]))


def _displaced(value: Matrix) -> tuple[int, Matrix, Matrix] | None:
    """The outermost ε, and the matrix without it and its slope, if all that is lifted is a derivative."""
    if any(isinstance(undisplaced(entry), Lifted) for entry in value.entries):
        return None
    tag = max(entry.tag for entry in value.entries if type(entry) is Dual)
    plain = entrywise(lambda entry: without_slope(entry, tag), value)
    return tag, plain, entrywise(lambda entry: slope_of(entry, tag), value)


def inverse(value: Value) -> Value:
    if type(require_square(value)) is not Matrix:
        return s.divide(ONE, value)
    native = _native(value)
    if native is None and (parts := _displaced(value)):
        tag, plain = parts[0], inverse(parts[1])
        return entrywise(lambda a, b: Dual(tag, a, -b), plain, multiply(multiply(plain, parts[2]), plain))
    if native is None:
        scale, adjugate = _determinant_and_adjugate(value)
        return multiply(adjugate, s.divide(ONE, scale))
    try:
        return Matrix(value.height, value.width, native.inv().entries())
    except ZeroDivisionError:
        raise UndefinedError("a singular matrix") if type(native) is fmpq_mat else ImpreciseError from None


def power(value: Value, exponent: int) -> Value:
    if exponent == 0:
        return identity(dimensions(require_square(value))[0])
    base = value if exponent > 0 else inverse(value)
    height = max(entry.height_bits() if type(entry) is fmpq else 0 for entry in entries(base))
    if height * len(entries(base)) * abs(exponent) > NUMBER_BITS:
        base = entrywise(s.ball, base)
    return s.repeated_product(base, abs(exponent), multiply)


def _native(value: Matrix) -> Any:
    kinds = set(map(type, value.entries))
    for native, allowed in ((fmpq_mat, {fmpq}), (arb_mat, {fmpq, arb}), (acb_mat, {fmpq, arb, acb})):
        if kinds <= allowed:
            return native(*value)
    return None


def _determinant_and_adjugate(value: Matrix) -> tuple[Scalar, Value]:
    """By Faddeev and LeVerrier's recurrence, which needs no pivots and so suits lifted entries."""
    unit = adjugate = identity(value.height)
    image = value
    for k in range(1, value.height):
        adjugate = subtract(multiply(unit, s.total(diagonal(image)) * fmpq(1, k)), image)
        image = multiply(value, adjugate)
    return image.entries[0], adjugate
