"""Matrices. Inverses and determinants are split over the square factors of a written product."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from symverify.core import expr as x
from symverify.core.conditions import is_symmetric
from symverify.core.expr import Expr
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.sizes import same_size
from symverify.core.traverse import contains
from symverify.core.unfold import unfold
from symverify.prove.form import (
    brackets,
    digits,
    exponentials,
    matrices,
    matrix_powers,
    powers,
    signs,
    spectra,
)
from symverify.prove.form.poly import ANY_SIGN, NONNEGATIVE, ONE, ZERO, Poly, as_poly, multiply, total
from symverify.prove.form.workspace import NoRuleError, note, spend
from symverify.prove.lowering import positivity
from symverify.prove.lowering.scope import Scope, rule
from symverify.prove.lowering.words import product_of, word_of


@rule(x.Transpose)
def _transpose(scope: Scope, node: x.Transpose, row: Poly, column: Poly) -> Poly:
    return scope.entry(node.operand, column, row)


@rule(x.Trace)
def _trace(scope: Scope, node: x.Trace, row: Poly, column: Poly) -> Poly:
    return scope.summed(shape_of(node.operand).rows, lambda k: scope.entry(node.operand, k, k))


@rule(x.Diag)
def _diag(scope: Scope, node: x.Diag, row: Poly, column: Poly) -> Poly:
    diagonal = scope.entry(node.operand, row, row)
    return diagonal * brackets.delta(row - column) if x.ONE in shape_of(node.operand) else diagonal


@rule(x.Hadamard)
def _hadamard(scope: Scope, node: x.Hadamard, row: Poly, column: Poly) -> Poly:
    return scope.entry(node.left, row, column) * scope.entry(node.right, row, column)


@rule(x.Kronecker)
def _kronecker(scope: Scope, node: x.Kronecker, row: Poly, column: Poly) -> Poly:
    (i, k), (j, m) = (
        digits.of(index, scope.entry(outer), scope.entry(inner))
        for index, outer, inner in zip((row, column), shape_of(node.left), shape_of(node.right), strict=True)
    )
    return scope.entry(node.left, i, j) * scope.entry(node.right, k, m)


@rule(x.Vec)
def _vec(scope: Scope, node: x.Vec, row: Poly, column: Poly) -> Poly:
    rows, columns = map(scope.entry, shape_of(node.operand))
    j, i = digits.of(row, columns, rows)
    return scope.entry(node.operand, i, j)


@rule(x.Eigenvalue)
def _eigenvalue(scope: Scope, node: x.Eigenvalue, row: Poly, column: Poly) -> Poly:
    normed = _under_operator_norm(node)
    if isinstance(normed, x.Transpose):
        return scope.entry(node.replace(matrix=normed * normed.operand))
    matrix = square_of(scope, node.matrix)
    powers.require_real(matrix.body)
    value = spectra.least(matrix) if node.which == "min" else spectra.greatest(matrix)
    if not signs.is_positive(value) and (known := positivity.definiteness(scope, node.matrix)) != ANY_SIGN:
        scope.promise(value, known)
    for bound in () if normed is None or scope.is_conditional else _bounds_on_norm(normed):
        scope.promise(scope.entry(unfold(bound)) - powers.sqrt(value), NONNEGATIVE)
    return value


def _under_operator_norm(node: x.Eigenvalue) -> Expr | None:
    match node:
        case x.Eigenvalue(x.Mul((x.Transpose(first), second)), "max") if first == second:
            return first
    return None


def _bounds_on_norm(matrix: Expr) -> Iterator[Expr]:
    """Upper bounds on the operator norm that the written form shows."""
    if is_symmetric(matrix):
        most, least = x.Eigenvalue(matrix, "max"), x.Eigenvalue(matrix, "min")
        yield (most - least + x.call("abs", most + least)) / 2
        if contains(matrix, x.Identity):
            return
    yield x.Norm(matrix, "F")
    scalars, factors = word_of(matrix)
    if isinstance(matrix, x.Add):
        yield x.Add(tuple(x.Norm(part, "op") for part in matrix.terms))
    elif len(factors) > 1:
        yield x.Mul((*(x.call("abs", part) for part in scalars), *(x.Norm(part, "op") for part in factors)))


@rule(x.Identity)
def _identity(scope: Scope, node: x.Identity, row: Poly, column: Poly) -> Poly:
    return brackets.delta(row - column)


@rule(x.Filled)
def _filled(scope: Scope, node: x.Filled, row: Poly, column: Poly) -> Poly:
    return as_poly(node.value)


def place_of(scope: Scope, node: x.Entry, row: Poly = ONE, column: Poly = ONE) -> tuple[Poly, Poly]:
    """The row and column that an entry picks, which lie inside the matrix wherever it is defined."""
    found = []
    for written, size, free in zip(
        (node.row, node.column), shape_of(node.matrix), (row, column), strict=True
    ):
        found.append(free if written is None else scope.entry(written))
        if written is not None:
            scope.promise(found[-1] - 1, NONNEGATIVE)
            scope.promise(scope.entry(size) - found[-1], NONNEGATIVE)
    return found[0], found[1]


@rule(x.Entry)
def _entry(scope: Scope, node: x.Entry, row: Poly, column: Poly) -> Poly:
    return scope.entry(node.matrix, *place_of(scope, node, row, column))


@rule(x.Norm)
def _norm(scope: Scope, node: x.Norm, row: Poly, column: Poly) -> Poly:
    rows, columns = shape_of(node.operand)
    if node.order == "inf":
        return _largest_entry(scope, node)
    scope.remember(node.operand)

    def size(i: Poly, j: Poly) -> Poly:
        entry = scope.entry(node.operand, i, j)
        return powers.absolute(entry) if node.order == "1" else entry * powers.conjugate(entry)

    whole = scope.summed(rows, lambda i: scope.summed(columns, partial(size, i)))
    scope.promise(whole, NONNEGATIVE, is_evident=True)
    return whole if node.order == "1" else whole ** Fraction(1, 2)


def _largest_entry(scope: Scope, node: x.Norm) -> Poly:
    rows, columns = shape_of(node.operand)
    if x.ONE not in (rows, columns):
        raise NoRuleError("there is no rule for this norm of a matrix")
    index = x.Symbol("#k", domain=x.Domain.INTEGER)
    entry = x.Entry(node.operand if columns == x.ONE else x.Transpose(node.operand), index)
    return scope.entry(x.Maximum(x.call("abs", entry), index, x.ONE, rows if columns == x.ONE else columns))


@rule(x.Blocks)
def _blocks(scope: Scope, node: x.Blocks, row: Poly, column: Poly) -> Poly:
    heights = _bands([scope.entry(shape_of(line[0]).rows) for line in node.rows], row)
    widths = _bands([scope.entry(shape_of(block).columns) for block in node.rows[0]], column)
    inner = scope if row.constant is not None and column.constant is not None else scope.conditional()
    return total(
        brackets.guarded(in_row * in_column, partial(inner.entry, block, i, j))
        for line, (in_row, i) in zip(node.rows, heights, strict=True)
        for block, (in_column, j) in zip(line, widths, strict=True)
    )


def _bands(sizes: list[Poly], index: Poly) -> list[tuple[Poly, Poly]]:
    """For each band, whether the index lies in it, and the index counted from its start."""
    bands, start = [], ZERO
    for size in sizes:
        bands.append((brackets.step(index - start) - brackets.step(index - start - size), index - start))
        start += size
    return bands


def square_of(scope: Scope, node: Expr) -> matrices.Square:
    return matrices.square(scope.entry(shape_of(node).rows), partial(scope.entry, node))


def _square_runs(factors: list[Expr]) -> list[Expr]:
    """The shortest runs of factors whose products are square."""
    runs, start = [], 0
    for end, factor in enumerate(factors):
        if same_size(shape_of(factors[0]).rows, shape_of(factor).columns):
            runs.append(product_of(factors[start : end + 1]))
            start = end + 1
    return runs


def matrix_power(scope: Scope, node: x.Power, row: Poly, column: Poly) -> Poly:
    count = scope.entry(node.exponent)
    exponent = count.constant
    if exponent is None and signs.is_whole(count) and signs.is_nonnegative(count):
        matrix = square_of(scope, node.base)
        powers.require_real(matrix.body)
        return matrix_powers.power(matrix, count)(row, column)
    if exponent is None or exponent.denominator != 1:
        raise NoRuleError("the power of a matrix must be a whole number, and not negative if it is a symbol")
    if exponent == -1:
        key = ("inverse", node.base)
        if key not in scope.memo:
            scope.memo[key] = _inverse(scope, node.base)
        entries: matrices.Entries = scope.memo[key]
        return entries(row, column)
    if exponent == 0:
        return brackets.delta(row - column)
    spend(abs(int(exponent)) ** 2)
    return scope.entry(
        x.Mul((node.base if exponent > 0 else node.base**-1,) * abs(int(exponent))), row, column
    )


def _inverse(scope: Scope, node: Expr) -> matrices.Entries:
    scalars, factors = word_of(node)
    runs = _square_runs(factors)
    if scalars or len(runs) > 1:
        note("the inverse of a product")
        return partial(scope.entry, x.Mul(tuple(part**-1 for part in (*scalars, *reversed(runs)))))
    if _is_kronecker_of_squares(runs[0]):
        note("the inverse of a Kronecker product")
        return partial(scope.entry, runs[0].map(lambda part: part**-1))
    if (pivoted := _pivoted(scope, runs[0])) is not None:
        (a, b), (c, _), complement = pivoted
        left, right, corner = a**-1 * b, c * a**-1, complement**-1
        rows = ((a**-1 + left * corner * right, -(left * corner)), (-(corner * right), corner))
        return partial(scope.entry, x.Blocks(rows))
    return matrices.inverse(square_of(scope, runs[0]))


def _is_kronecker_of_squares(node: Expr) -> bool:
    return isinstance(node, x.Kronecker) and all(same_size(*shape_of(part)) for part in node.children)


def _corners(node: Expr) -> tuple[tuple[Expr, ...], ...] | None:
    """Two by two blocks, not all of them numbers, with squares on the diagonal."""
    if not isinstance(node, x.Blocks) or [len(line) for line in node.rows] != [2, 2]:
        return None
    return (
        node.rows
        if same_size(*shape_of(node.rows[0][0])) and not all(map(is_scalar, node.children))
        else None
    )


def _pivoted(scope: Scope, node: Expr) -> tuple[tuple[Expr, ...], tuple[Expr, ...], Expr] | None:
    """The two rows of blocks and the Schur complement of the first block, if that one is invertible."""
    corners = _corners(node)
    if corners is None or not signs.is_nonzero(scope.entry(x.Determinant(corners[0][0]))):
        return None
    (a, b), (c, d) = corners
    note("the Schur complement")
    return corners[0], corners[1], d - c * a**-1 * b


@rule(x.Determinant)
def _determinant(scope: Scope, node: x.Determinant, row: Poly, column: Poly) -> Poly:
    if is_scalar(node.operand):
        return scope.entry(node.operand)
    scalars, factors = word_of(node.operand)
    runs = _square_runs(factors)
    if len(runs) > 1:
        note("the determinant of a product")
    size = scope.entry(shape_of(node.operand).rows)
    scale = exponentials.power(multiply(map(scope.entry, scalars)), size)
    return scale * multiply(_determinant_of_run(scope, run) for run in runs)


def _determinant_of_run(scope: Scope, node: Expr) -> Poly:
    if isinstance(node, x.Transpose):
        return scope.entry(x.Determinant(node.operand))
    if isinstance(node, x.Power) and (exponent := scope.entry(node.exponent).constant) is not None:
        return scope.entry(x.Determinant(node.base)) ** exponent
    if isinstance(node, x.Power) and signs.is_whole(count := scope.entry(node.exponent)):
        return exponentials.power(scope.entry(x.Determinant(node.base)), count)
    if _is_kronecker_of_squares(node):
        note("the determinant of a Kronecker product")
        pairs = (node.children, node.children[::-1])
        return multiply(scope.entry(x.Determinant(a) ** shape_of(b).rows) for a, b in pairs)
    if (corners := _corners(node)) is not None:
        (a, b), (c, d) = corners
        if any(not any(scope.entry(side, *place) for place in scope.entries(side)) for side in (b, c)):
            return scope.entry(x.Determinant(a) * x.Determinant(d))
        for arranged in (node, x.Blocks(((d, c), (b, a)))):
            if (pivoted := _pivoted(scope, arranged)) is not None:
                return scope.entry(x.Determinant(pivoted[0][0]) * x.Determinant(pivoted[2]))
    value = matrices.determinant(square_of(scope, node))
    if not signs.is_positive(value) and (known := positivity.definiteness(scope, node)) != ANY_SIGN:
        scope.promise(value, known)
    return value
