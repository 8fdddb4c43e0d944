"""From a formula to a plan of array operations.

It cannot compute what is not in closed form: derivatives, integrals, limits, series, expectations,
optima over the reals, and statements about all values.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from symverify.codegen import pointwise
from symverify.codegen.tensors import (
    Array,
    Axes,
    Axis,
    Blockwise,
    Constant,
    Gather,
    Index,
    Input,
    Pointwise,
    Product,
    Tensor,
    Terms,
    multiply,
    total,
)
from symverify.core import expr as x
from symverify.core.expr import ONE, PI, SCALAR, Expr
from symverify.core.functions import FUNCTIONS
from symverify.core.printing import plain
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.traverse import rational_value, substitute

Side = Axis | None
"""The axis of a value's rows or of its columns; `None` where there is only one."""

_CONSTANTS = {"pi": math.pi, "e": math.e, "i": 1j, "infinity": math.inf}
_REDUCTIONS: dict[type, tuple[Callable[..., Any], float]] = {
    x.Product: (np.prod, 1.0),
    x.Maximum: (np.max, -math.inf),
    x.Minimum: (np.min, math.inf),
}
_ONE = Constant(1)


def present(*sides: Side) -> Axes:
    return tuple(side for side in sides if side is not None)


@dataclass(frozen=True)
class Lowering:
    inputs: Mapping[str, Input]
    bound: Mapping[str, Tensor]
    guarded: bool = False

    def sides(self, expr: Expr) -> tuple[Side, Side]:
        rows, columns = shape_of(expr)
        return self._side(rows), self._side(columns)

    def scalar(self, expr: Expr) -> Tensor:
        return self.lower(expr, None, None)

    def lower(self, expr: Expr, row: Side, column: Side) -> Tensor:
        """The entries of the unfolded `expr`, along these axes. A scalar is the same along any."""
        if is_scalar(expr):
            row = column = None
        match expr:
            case x.Number(value=value):
                return Constant(int(value) if value.denominator == 1 and abs(value) < 2**31 else float(value))
            case x.Constant():
                return Constant(_CONSTANTS[expr.name])
            case x.Symbol():
                return self._symbol(expr, row, column)
            case x.Add():
                return Terms(tuple(self.lower(term, row, column) for term in expr.terms))
            case x.Neg():
                return multiply(Constant(-1), self.lower(expr.operand, row, column))
            case x.Mul():
                return self._product(expr.factors, row, column)
            case x.Div():
                return self._quotient(expr, row, column)
            case x.Power():
                return self._power(expr, row, column)
            case x.Root():
                return self.scalar(expr.radicand ** (1 / expr.degree))
            case x.Call():
                return self._call(expr, row, column)
            case x.Ranged() | x.Stack():
                return self._ranged(expr, row, column)
            case x.At():
                return self.lower(substitute(expr.body, {expr.variable.name: expr.value}), row, column)
            case x.NormalDensity():
                return self.scalar(x.call("exp", _log_density(expr)))
        found = self._matrix(expr, row, column) or self._logical(expr, row, column)
        if found is None:
            raise ValueError(f"{plain(expr)} is not in closed form, so it cannot become NumPy code")
        return found

    def _side(self, size: Expr) -> Side:
        return None if size == ONE else Axis(_ONE, self.scalar(size))

    def _pointwise(
        self, function: Callable[..., Any], parts: Any, row: Side = None, column: Side = None
    ) -> Tensor:
        return Pointwise(function, tuple(self.lower(part, row, column) for part in parts))

    def _symbol(self, symbol: x.Symbol, row: Side, column: Side) -> Tensor:
        if symbol.name in self.bound:
            return self.bound[symbol.name]
        source = self.inputs[symbol.name]
        indices = (*map(self.scalar, symbol.indices), *map(Index, present(row, column)))
        return Gather(source, source.axes, indices, plain(symbol), self.guarded) if indices else source

    def _quotient(self, expr: x.Div, row: Side, column: Side) -> Tensor:
        above, below = self.lower(expr.numerator, row, column), self.scalar(expr.denominator)
        if set(above.axes) <= set(below.axes):
            return Pointwise(np.divide, (above, below))
        return multiply(above, Pointwise(np.divide, (_ONE, below)))

    def _product(self, factors: tuple[Expr, ...], row: Side, column: Side) -> Tensor:
        scalars: list[Tensor] = []
        chain: list[Expr] = []
        for factor in factors:
            if is_scalar(factor):
                scalars.append(self.scalar(factor))
                continue
            chain.append(factor)
            if shape_of(x.Mul(tuple(chain))) == SCALAR:
                scalars.append(self._chain(chain, None, None))
                chain = []
        return multiply(_FLOAT_ONE, *scalars, *([self._chain(chain, row, column)] if chain else []))

    def _chain(self, matrices: list[Expr], row: Side, column: Side) -> Tensor:
        first, *rest = matrices
        if not rest:
            return self.lower(first, row, column)
        inner = self._side(shape_of(first).columns)
        right = self._chain(rest, inner, column)
        if (
            isinstance(first, x.Power)
            and rational_value(first.exponent) == -1
            and not _is_diagonal(first.base)
        ):
            rows, columns = self.sides(first.base)
            parts = (self.lower(first.base, rows, columns), right)
            solve = _solve if column else _solve_for_vector
            return Blockwise(
                solve, parts, (present(rows, columns), present(inner, column)), present(row, column)
            )
        return total(multiply(self.lower(first, row, inner), right), *present(inner))

    def _power(self, expr: x.Power, row: Side, column: Side) -> Tensor:
        exponent = rational_value(expr.exponent)
        if is_scalar(expr):
            if exponent is not None and exponent.denominator > 1 and exponent.denominator % 2:
                return self._pointwise(partial(pointwise.odd_root_power, exponent.numerator), expr.children)
            return self._pointwise(pointwise.power, expr.children)
        if _is_diagonal(expr.base):
            assert row and column
            entries = self.lower(expr.base.children[0], *_along(expr.base.children[0], row))
            return Product(
                (Pointwise(pointwise.power, (entries, self.scalar(expr.exponent))),), (), ((row, column),)
            )
        sides = self.sides(expr.base)
        parts = (self.lower(expr.base, *sides), self.scalar(expr.exponent))
        return Blockwise(_matrix_power, parts, (present(*sides), ()), present(row, column))

    def _call(self, expr: x.Call, row: Side, column: Side) -> Tensor:
        match expr.function, expr.arguments:
            case "log", (x.Determinant(operand=matrix),) if not is_scalar(matrix) and not _is_diagonal(
                matrix
            ):
                return self._reduced(_log_determinant, matrix)
            case "log", (x.NormalDensity() as density,):
                return self.scalar(_log_density(density))
            case "log", (x.Call() as inner,) if logarithm := pointwise.logarithm_of(inner.function):
                return self._pointwise(logarithm, inner.arguments, row, column)
        if routine := pointwise.routine(expr.function):
            return self._pointwise(routine, expr.arguments, row, column)
        formula = FUNCTIONS[expr.function].formula
        assert formula is not None
        # A formula is about scalars, so it is applied to one entry of each argument.
        stand_ins = [x.Symbol(f"#{position}") for position in range(len(expr.arguments))]
        pairs = zip(stand_ins, expr.arguments, strict=True)
        entries = {stand_in.name: _sealed(self.lower(value, row, column)) for stand_in, value in pairs}
        return replace(self, bound=entries).scalar(formula(*stand_ins))

    def _ranged(self, expr: x.Ranged | x.Stack, row: Side, column: Side) -> Tensor:
        if isinstance(expr, x.Stack):
            index = Index(row) if row else _ONE
            return replace(self, bound={**self.bound, expr.variable.name: index}).lower(
                expr.body, None, column
            )
        if isinstance(expr, x.ForAll) or x.INFINITY in (expr.upper, *expr.lower.children):
            raise ValueError(f"{plain(expr)} is not a finite sum or product, so it cannot become NumPy code")
        axis = Axis(self.scalar(expr.lower), self.scalar(expr.upper))
        inner = replace(self, bound={**self.bound, expr.variable.name: Index(axis)})
        reduction, neutral = _REDUCTIONS.get(type(expr), (np.sum, 0.0))
        guards = [] if expr.where is None else [inner.scalar(expr.where)]
        if axis.first.axes or axis.last.axes:
            guards += [
                Pointwise(np.less_equal, pair)
                for pair in ((axis.first, Index(axis)), (Index(axis), axis.last))
            ]
        body = replace(inner, guarded=self.guarded or bool(guards)).lower(expr.body, row, column)
        if guards:
            body = Pointwise(np.where, (Pointwise(pointwise.every, tuple(guards)), body, Constant(neutral)))
        if isinstance(expr, x.Sum):
            return total(body, axis)
        return Blockwise(lambda array: reduction(pointwise.inexact(array), axis=-1), (body,), ((axis,),))

    def _reduced(self, function: Callable[[Array], Any], matrix: Expr) -> Tensor:
        sides = self.sides(matrix)
        return Blockwise(function, (self.lower(matrix, *sides),), (present(*sides),))

    def _matrix(self, expr: Expr, row: Side, column: Side) -> Tensor | None:
        match expr:
            case x.Transpose():
                return self.lower(expr.operand, column, row)
            case x.Trace() | x.Determinant() | x.Diag() if is_scalar(expr.operand):
                return self.scalar(expr.operand)
            case x.Trace():
                rows, columns = present(*self.sides(expr.operand))
                return total(
                    multiply(self.lower(expr.operand, rows, columns), _tie(rows, columns)), rows, columns
                )
            case x.Determinant() if _is_diagonal(expr.operand):
                return self._reduced(partial(np.prod, axis=-1), expr.operand.children[0])
            case x.Determinant():
                return self._reduced(np.linalg.det, expr.operand)
            case x.Diag() if column:
                return multiply(self.lower(expr.operand, *_along(expr.operand, row)), _tie(row, column))
            case x.Diag():
                other = self.sides(expr.operand)[1]
                return total(
                    multiply(self.lower(expr.operand, row, other), _tie(row, other)), *present(other)
                )
            case x.Identity():
                return _tie(row, column)
            case x.Filled():
                return Constant(expr.value)
            case x.Hadamard():
                return multiply(*(self.lower(part, row, column) for part in expr.children))
            case x.Norm():
                return self._reduced(
                    partial(_norm, expr.order, len(present(*self.sides(expr.operand)))), expr.operand
                )
            case x.Entry():
                return self._entry(expr, row, column)
            case x.Blocks():
                return self._blocks(expr, row, column)
            case x.Kronecker():
                return self._of_matrices(_kronecker, expr.children, row, column)
            case x.Vec():
                return self._of_matrices(_vec, expr.children, row, column)
            case x.Eigenvalue():
                return self._reduced(partial(_eigenvalue, expr.which), expr.matrix)
        return None

    def _entry(self, expr: x.Entry, row: Side, column: Side) -> Tensor:
        own = self.sides(expr.matrix)
        sides = (own[0] if expr.row else row, own[1] if expr.column else column)
        taken = [
            (side, index) for side, index in zip(own, (expr.row, expr.column), strict=True) if side and index
        ]
        read, indices = tuple(side for side, _ in taken), tuple(self.scalar(index) for _, index in taken)
        source = self.lower(expr.matrix, *sides)
        return Gather(source, read, indices, plain(expr.matrix), self.guarded) if taken else source

    def _blocks(self, expr: x.Blocks, row: Side, column: Side) -> Tensor:
        width = len(expr.rows[0])

        def assemble(*arrays: Array) -> Array:
            return np.block([list(arrays[start : start + width]) for start in range(0, len(arrays), width)])

        return self._of_matrices(assemble, expr.children, row, column)

    def _of_matrices(
        self, function: Callable[..., Array], operands: tuple[Expr, ...], row: Side, column: Side
    ) -> Tensor:
        """`function` takes and gives arrays whose last two axes are rows and columns, even of a vector."""
        single = partial(Axis, _ONE, _ONE)
        sides = [self.sides(operand) for operand in operands]
        parts = tuple(self.lower(operand, *pair) for operand, pair in zip(operands, sides, strict=True))
        inner = tuple((rows or single(), columns or single()) for rows, columns in sides)
        kept = (..., slice(None) if row else 0, slice(None) if column else 0)
        return Blockwise(lambda *arrays: function(*arrays)[kept], parts, inner, present(row, column))

    def _logical(self, expr: Expr, row: Side, column: Side) -> Tensor | None:
        match expr:
            case x.Relation() if expr.sign in pointwise.COMPARISONS and all(map(is_scalar, expr.children)):
                return self._pointwise(pointwise.COMPARISONS[expr.sign], expr.children)
            case x.And() | x.Or():
                return self._pointwise(
                    pointwise.every if isinstance(expr, x.And) else pointwise.some, expr.parts
                )
            case x.Not():
                return self._pointwise(np.logical_not, expr.children)
            case x.Delta():
                return self.scalar(x.Indicator(x.Relation(expr.left, "=", expr.right)))
            case x.Indicator():
                return self._pointwise(pointwise.inexact, expr.children)
            case x.Cases():
                parts = [part for value, condition in expr.branches for part in (value, condition or ONE)]
                return replace(self, guarded=True)._pointwise(pointwise.choose, parts, row, column)
        return None


# Products of indices would otherwise be taken in 64-bit integers, which wrap around.
_FLOAT_ONE = Constant(1.0)


def _sealed(tensor: Tensor) -> Tensor:
    """Safe to use twice in one product: the axes that it sums over stay its own."""
    return Pointwise(np.asarray, (tensor,))


def _tie(row: Side, column: Side) -> Tensor:
    return Product(ties=((row, column),)) if row and column else _ONE


def _is_diagonal(matrix: Expr) -> bool:
    return isinstance(matrix, x.Diag) and ONE in shape_of(matrix.operand)


def _along(vector: Expr, axis: Side) -> tuple[Side, Side]:
    return (axis, None) if shape_of(vector).columns == ONE else (None, axis)


def _log_density(density: x.NormalDensity) -> Expr:
    gap, spread = density.point - density.mean, density.covariance
    form = x.Mul((x.Transpose(gap), spread**-1, gap))
    size = shape_of(spread).rows
    return -(form + size * x.call("log", 2 * PI) + x.call("log", x.Determinant(spread))) / 2


def _solve(matrices: Array, right: Array) -> Array:
    """One matrix that is repeated for many right sides is factored once."""
    if any(matrices.strides[:-2]) or not right.size:
        return np.linalg.solve(matrices, right)
    columns = np.moveaxis(right, -2, 0)
    solved = np.linalg.solve(matrices[(0,) * (matrices.ndim - 2)], columns.reshape(len(columns), -1))
    return np.moveaxis(solved.reshape(columns.shape), 0, -2)


def _solve_for_vector(matrices: Array, vector: Array) -> Array:
    return _solve(matrices, vector[..., None])[..., 0]


def _matrix_power(matrices: Array, exponents: Array) -> Array:
    result = np.empty(matrices.shape, np.result_type(matrices, float))
    for exponent in np.unique(exponents):
        result[exponents == exponent] = np.linalg.matrix_power(matrices[exponents == exponent], int(exponent))
    return result


def _kronecker(left: Array, right: Array) -> Array:
    blocks = left[..., :, None, :, None] * right[..., None, :, None, :]
    return np.asarray(blocks.reshape(*blocks.shape[:-4], left.shape[-2] * right.shape[-2], -1))


def _vec(matrices: Array) -> Array:
    return np.swapaxes(matrices, -1, -2).reshape(*matrices.shape[:-2], -1, 1)


def _eigenvalue(which: str, matrices: Array) -> Array:
    """`eigvalsh` reads only one triangle, so symmetry is checked here."""
    asymmetry = np.abs(matrices - np.swapaxes(matrices, -1, -2)).max(axis=(-2, -1))
    is_symmetric = asymmetry <= 1e-10 * np.abs(matrices).max(axis=(-2, -1))
    return np.where(is_symmetric, np.linalg.eigvalsh(matrices)[..., 0 if which == "min" else -1], np.nan)


def _log_determinant(matrix: Array) -> Array:
    sign, logarithm = np.linalg.slogdet(matrix)
    return np.asarray(logarithm + np.log(sign))


def _norm(order: str, dimensions: int, array: Array) -> Any:
    axes, sizes = tuple(range(-dimensions, 0)), np.abs(array) if array.dtype.kind == "c" else array
    if order in ("1", "inf"):
        return np.abs(sizes).sum(axis=axes) if order == "1" else np.abs(sizes).max(axis=axes)
    letters = "ij"[:dimensions]
    return np.sqrt(np.einsum(f"...{letters},...{letters}->...", sizes, sizes))
