"""Operations on vectors and matrices."""

from __future__ import annotations

from functools import reduce
from operator import mul

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.numeric.evaluate.arithmetic import call, cost_of, sum_of_squares
from symverify.numeric.evaluate.evaluator import (
    Evaluator,
    Scope,
    integer,
    rule,
)
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.properties import normal_density
from symverify.numeric.values.scalars import Scalar
from symverify.numeric.values.spectra import extreme_eigenvalue
from symverify.numeric.values.work import (
    OutOfRangeError,
    ShapeMismatchError,
)


@rule(x.Transpose)
def _transpose(ev: Evaluator, node: x.Transpose, scope: Scope) -> Value:
    return m.transpose(ev.value(node.operand, scope))


@rule(x.Trace)
def _trace(ev: Evaluator, node: x.Trace, scope: Scope) -> Value:
    return s.total(m.diagonal(ev.value(node.operand, scope)))


@rule(x.Determinant)
def _determinant(ev: Evaluator, node: x.Determinant, scope: Scope) -> Value:
    value = ev.value(node.operand, scope)
    ev.work.spend(cost_of(value) * m.dimensions(value)[0])
    return m.determinant(value)


@rule(x.Diag)
def _diag(ev: Evaluator, node: x.Diag, scope: Scope) -> Value:
    value = ev.value(node.operand, scope)
    if 1 in m.dimensions(value):
        return m.from_diagonal(m.entries(value))
    return m.matrix(value.height, 1, m.diagonal(value))


@rule(x.Norm)
def _norm(ev: Evaluator, node: x.Norm, scope: Scope) -> Value:
    value = ev.value(node.operand, scope)
    ev.work.spend(3 * cost_of(value))
    if node.order in "2F" and type(value) is m.Matrix:
        return s.sqrt(sum_of_squares(value))
    sizes = [s.call("abs", entry) for entry in m.entries(value)]
    return s.total(sizes) if node.order == "1" else reduce(lambda a, b: call(ev, "max", a, b), sizes)


@rule(x.Hadamard)
def _hadamard(ev: Evaluator, node: x.Hadamard, scope: Scope) -> Value:
    return m.entrywise(mul, ev.value(node.left, scope), ev.value(node.right, scope))


@rule(x.Entry)
def _entry(ev: Evaluator, node: x.Entry, scope: Scope) -> Value:
    value = ev.value(node.matrix, scope)
    (height, width), entries = m.dimensions(value), m.entries(value)
    rows, columns = positions(ev, node.row, height, scope), positions(ev, node.column, width, scope)
    return m.matrix(len(rows), len(columns), [entries[i * width + j] for i in rows for j in columns])


def positions(ev: Evaluator, index: Expr | None, size: int, scope: Scope) -> range:
    if index is None:
        return range(size)
    position = ev.whole(index, scope)
    if not 1 <= position <= size:
        raise OutOfRangeError("an index is out of range")
    return range(position - 1, position)


@rule(x.Identity)
def _identity(ev: Evaluator, node: x.Identity, scope: Scope) -> Value:
    return m.identity(ev.dimensions(x.Shape(node.size, node.size), scope)[0])


@rule(x.Filled)
def _filled(ev: Evaluator, node: x.Filled, scope: Scope) -> Value:
    return m.build(*ev.dimensions(node.shape, scope), lambda *_: integer(node.value))


@rule(x.Blocks)
def _blocks(ev: Evaluator, node: x.Blocks, scope: Scope) -> Value:
    rows: list[list[Scalar]] = []
    for blocks in node.rows:
        tables = [m.rows(ev.value(block, scope)) for block in blocks]
        if len({len(table) for table in tables}) > 1:
            raise ShapeMismatchError
        rows += [[entry for part in parts for entry in part] for parts in zip(*tables, strict=True)]
    if len({len(row) for row in rows}) > 1:
        raise ShapeMismatchError
    return m.from_rows(rows)


@rule(x.Stack)
def _stack(ev: Evaluator, node: x.Stack, scope: Scope) -> Value:
    size = ev.dimensions(x.vector(node.size), scope)[0]
    scopes = [{**scope, node.variable.name: integer(index + 1)} for index in range(size)]
    return m.from_rows([m.entries(ev.value(node.body, inner)) for inner in scopes])


@rule(x.Kronecker)
def _kronecker(ev: Evaluator, node: x.Kronecker, scope: Scope) -> Value:
    left, right = ev.value(node.left, scope), ev.value(node.right, scope)
    ev.work.spend(cost_of(left) * len(m.entries(right)))
    return m.from_rows(
        [[a * b for a in one for b in other] for one in m.rows(left) for other in m.rows(right)]
    )


@rule(x.Vec)
def _vec(ev: Evaluator, node: x.Vec, scope: Scope) -> Value:
    entries = m.entries(m.transpose(ev.value(node.operand, scope)))
    return m.matrix(len(entries), 1, entries)


@rule(x.Eigenvalue)
def _eigenvalue(ev: Evaluator, node: x.Eigenvalue, scope: Scope) -> Value:
    value = ev.value(node.matrix, scope)
    ev.work.spend(100 + 12 * cost_of(value) * m.dimensions(value)[0])
    return extreme_eigenvalue(value, node.which == "max")


@rule(x.NormalDensity)
def _normal_density(ev: Evaluator, node: x.NormalDensity, scope: Scope) -> Value:
    point, mean, covariance = (ev.value(part, scope) for part in node.children)
    ev.work.spend(40 + 4 * cost_of(covariance) * m.dimensions(covariance)[0])
    return normal_density(point, mean, covariance)
