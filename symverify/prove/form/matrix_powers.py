"""A square matrix to a whole power that is not a number. Aᵏ⁺¹ is written as A Aᵏ.

It cannot take a negative power, or diagonalise.
"""

from __future__ import annotations

from collections.abc import Callable

from symverify.prove.form import atoms, brackets, exponentials, matrices, ranges, signs, substitution, sums
from symverify.prove.form.matrices import Entries, Square
from symverify.prove.form.poly import ONE, Atom, Kind, Poly
from symverify.prove.form.workspace import NoRuleError


class MatrixPower(Kind):
    """The operands are the matrix, the exponent, a row and a column."""

    def build(self, *operands: Poly) -> Poly:
        function, exponent, row, column = operands
        return power(matrices.unpacked(function), exponent)(row, column)

    def derive(self, atom: Atom, derivative: Callable[[Poly], Poly]) -> Poly:
        function, exponent, *_ = atom.operands
        if change := derivative(matrices.unpacked(function).body) or derivative(exponent):
            raise NoRuleError("there is no rule for the derivative of a symbolic power of a matrix")
        return change

    def is_defined(self, atom: Atom) -> bool:
        return signs.is_whole(atom.operands[1]) and signs.is_nonnegative(atom.operands[1])


def power(matrix: Square, exponent: Poly) -> Entries:
    """Promises that the exponent is whole and not negative."""
    if not exponent:
        return lambda i, j: brackets.delta(i - j)
    diagonal, rest = matrix.parts()
    if not rest:
        raised = exponentials.power(diagonal, exponent)
        return lambda i, j: brackets.delta(i - j) * substitution.substitute(raised, {matrix.row: i})
    if exponent.offset > 0 and signs.is_positive(exponent):
        return times(matrix.at, power(matrix, exponent - 1), matrix.size)
    closed, flipped = matrix.closed(), matrix.transposed().closed()
    return lambda i, j: (
        atoms.intern(MatrixPower(), [(closed, exponent, i, j), (flipped, exponent, j, i)]).poly
    )


def times(first: Entries, second: Entries, size: Poly) -> Entries:
    def entry(i: Poly, j: Poly) -> Poly:
        inner = ranges.index_over(ONE, size)
        k = atoms.value_of(inner)
        return sums.sum_over([inner], first(i, k) * second(k, j))

    return entry
