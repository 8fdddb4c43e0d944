"""The extreme eigenvalues of a symmetric matrix, and matrices that a known orthogonal one makes diagonal.

An extreme eigenvalue is worked out only for those, and for a 2 by 2 matrix. Of any other, only a multiple of
the identity and a factor of known sign come out.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from symverify.core.expr import Property
from symverify.prove.form import atoms, extrema, matrices, powers, ranges, signs, substitution, sums, symbols
from symverify.prove.form.poly import ANY_SIGN, NEGATIVE, ONE, POSITIVE, ZERO, Atom, Poly, Signs, Variable
from symverify.prove.form.workspace import UndefinedError, current, note


class Eigenvalue(atoms.Binding):
    """The greatest value of uᵀMu over unit vectors if `side` is 1, and the least if it is −1."""

    continuous = False

    side: int

    def __str__(self) -> str:
        return "λmax" if self.side > 0 else "λmin"

    def close(self, variables: Sequence[Variable], body: Poly) -> Poly:
        return _extreme(matrices.Square(variables[0], variables[1], body), self.side)

    def signs(self, atom: Atom) -> Signs:
        return matrices.definiteness(matrix_of(atom))

    def is_defined(self, atom: Atom) -> bool:
        return signs.is_inhabited(matrix_of(atom).row.range)


def matrix_of(atom: Atom) -> matrices.Square:
    (row, column), body = atoms.opened(atom)
    return matrices.Square(row, column, body)


def least(matrix: matrices.Square) -> Poly:
    return _extreme(matrix, -1)


def greatest(matrix: matrices.Square) -> Poly:
    return _extreme(matrix, 1)


def stated_sign(matrix: matrices.Square) -> Signs:
    """Of the least eigenvalue, where the hypotheses speak of eigenvalues and the matrix is symmetric."""
    is_stated = any(fact.poly.has(Eigenvalue) for fact in current().knowledge.facts)
    return signs.of(least(matrix)) if is_stated and _is_symmetric(matrix) else ANY_SIGN


def _is_symmetric(matrix: matrices.Square) -> bool:
    i, j = map(atoms.value_of, matrix[:2])
    return matrix.at(j, i) == matrix.body or matrix.closed() == matrix.transposed().closed()


def _largest(index: Variable, value: Poly) -> Poly:
    if (places := ranges.few_values(index, value)) is not None and len(places) <= 2:
        if not places:
            raise UndefinedError("an empty matrix has no eigenvalues")
        first, second = (substitution.substitute(value, {index: place}) for place in (places[0], places[-1]))
        return (first + second + powers.absolute(first - second)) / 2
    return extrema.maximum_over(index, value)


def _extreme(matrix: matrices.Square, side: int) -> Poly:
    if (rows := matrix.written_out()) is not None and len(rows) == 2:
        (a, b), (c, d) = rows
        return (a + d + powers.sqrt((a - d) ** 2 + (b + c) ** 2) * side) / 2
    diagonal, rest = matrix.parts()
    if not rest:
        return _largest(matrix.row, diagonal * side) * side
    basis = diagonalised(matrix)
    # The eigenvalues outside an incomplete basis are 0.
    if basis is not None and (basis.is_complete or signs.is_nonnegative(basis.value * side)):
        return _largest(basis.variable, basis.value * side) * side
    shift = ZERO if matrix.row in diagonal.variables else diagonal
    matrix = matrix._replace(body=matrix.body - shift * matrix.unit)
    scale, core = matrix.scaled()
    known = signs.of(scale)
    if known & POSITIVE and known & NEGATIVE:
        scale, core = ONE, matrix
    elif known & NEGATIVE:
        side = -side
    if (sole := core.sole_atom()) is not None and isinstance(sole[0].kind, matrices.Inverse):
        inner = matrices.unpacked(sole[0].operands[0])
        if matrices.definiteness(inner) == POSITIVE:
            return shift + scale / _extreme(inner, -side)
    return shift + scale * atoms.bind(Eigenvalue(side), core[:2], core.body)


class Basis(NamedTuple):
    """The matrix Σₖ value(k) uₖ uₖᵀ, where the vectors uₖ are orthonormal."""

    variable: Variable
    value: Poly
    vector: Callable[[Poly, Poly], Poly]
    """The entry at the first index of the vector with the second."""
    is_complete: bool

    def entry(self, row: Poly, column: Poly) -> Poly:
        index = ranges.index_over(*ranges.ends(self.variable.range))
        k = atoms.value_of(index)
        value = self.value.renamed({self.variable: index})
        return sums.sum_over([index], self.vector(row, k) * value * self.vector(column, k))


def diagonalised(matrix: matrices.Square) -> Basis | None:
    for vector, count, is_complete in _orthonormal(matrix):
        i, j = map(atoms.value_of, matrix[:2])

        def seen(k: Poly, m: Poly) -> Poly:
            return sums.sum_over(matrix[:2], vector(i, k) * matrix.body * vector(j, m))  # noqa: B023

        inner = matrices.square(count, seen)
        value, rest = inner.parts()
        basis = Basis(inner.row, value, vector, is_complete)
        if not rest and (is_complete or basis.entry(i, j) == matrix.body):
            note("an orthogonal change of basis")
            return basis
    return None


def _orthonormal(matrix: matrices.Square) -> Iterator[tuple[Callable[[Poly, Poly], Poly], Poly, bool]]:
    """The columns or rows of each matrix inside that has orthonormal ones: their entries and their number."""
    named = (kind for kind in matrix.body.kinds if isinstance(kind, symbols.Named) and "#" not in kind.name)
    for kind in sorted(named, key=str):
        if Property.ORTHOGONAL in kind.properties and kind.side == matrix.size:
            yield kind.build, matrix.size, True
            yield (lambda i, k, kind=kind: kind.build(k, i)), matrix.size, True  # type: ignore[misc]
        elif kind.height == matrix.size:
            inside = atoms.inner_atoms(matrix.body, under_binders=True)
            columns = (atoms.variable_in(atom.operands[1]) for atom in inside if atom.kind == kind)
            if (column := next(filter(None, columns), None)) is not None and column.range.lower == ONE:
                yield kind.build, ranges.ends(column.range)[1], False
