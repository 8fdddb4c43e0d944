"""Inverses and determinants of square matrices, each given by a form for its entries.

An inverse cancels by itself only against a single matrix. For a sum or a product, M M⁻¹ = I is a relation
that the search has to use.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from symverify.core.expr import Property
from symverify.prove.form import (
    atoms,
    brackets,
    exponentials,
    factoring,
    products,
    ranges,
    signs,
    spectra,
    substitution,
    sums,
    symbols,
)
from symverify.prove.form.poly import (
    ANY_SIGN,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    ONE,
    POSITIVE,
    ZERO,
    Atom,
    Kind,
    Monomial,
    Poly,
    Rational,
    Signs,
    Variable,
    as_poly,
    collect,
    multiply,
    product,
    separate,
    term,
    total,
)
from symverify.prove.form.workspace import NoRuleError, UndefinedError, current, note

Entries = Callable[[Poly, Poly], Poly]


class Square(NamedTuple):
    row: Variable
    column: Variable
    body: Poly

    @property
    def size(self) -> Poly:
        return ranges.ends(self.row.range)[1]

    def at(self, row: Poly, column: Poly) -> Poly:
        return substitution.substitute(self.body, {self.row: row, self.column: column})

    def transposed(self) -> Square:
        return Square(self.column, self.row, self.body)

    def closed(self) -> Poly:
        return atoms.abstracted(self.row, atoms.abstracted(self.column, self._tidy().body))

    def _tidy(self) -> Square:
        diagonal, rest = self.parts()
        return self._replace(body=diagonal * self.unit + rest)

    @property
    def unit(self) -> Poly:
        return brackets.delta(atoms.value_of(self.row) - atoms.value_of(self.column))

    def parts(self) -> tuple[Poly, Poly]:
        """The multiple of δ, in terms of the row, and the rest."""
        unit = self.unit.atom
        groups = {bool(key): part for key, part in collect(self.body, lambda atom: atom == unit).items()}
        diagonal = substitution.substitute(groups.get(True, ZERO), {self.column: atoms.value_of(self.row)})
        return diagonal, groups.get(False, ZERO)

    def terms(self) -> dict[Monomial, Poly]:
        """The scalar that multiplies each product of atoms that use the row or the column."""
        return collect(self.body, lambda atom: self.row in atom.arguments or self.column in atom.arguments)

    def written_out(self) -> list[list[Poly]] | None:
        size = self.size.constant
        if size is None or size > ranges.FEW:
            return None
        places = [as_poly(place + 1) for place in range(int(size))]
        return [[self.at(row, column) for column in places] for row in places]

    def scaled(self) -> tuple[Poly, Square]:
        """A scalar, and the matrix that it multiplies."""
        number, factors = factoring.factor(self.body)
        varying = [(b, e) for b, e in factors if self.row in b.variables or self.column in b.variables]
        scalars = [base**exponent for base, exponent in factors if (base, exponent) not in varying]
        return multiply(scalars) * number, self._replace(body=multiply(b**e for b, e in varying))

    def sole_atom(self) -> tuple[Atom, bool] | None:
        """The atom whose last two operands are the row and column, and whether they are in that order."""
        atom = self.body.atom
        if atom is None or not isinstance(atom.kind, (symbols.Named, Inverse)) or len(atom.operands) < 2:
            return None
        *others, first, second = atom.operands
        places = [atoms.variable_in(first), atoms.variable_in(second)]
        is_free = not any(v in (self.row, self.column) for other in others for v in other.variables)
        if is_free and set(places) == {self.row, self.column} and _size_of(atom) == self.size:
            return atom, places[0] == self.row
        return None


def square(size: Poly, entries: Entries) -> Square:
    row, column = ranges.index_over(ONE, size), ranges.index_over(ONE, size)
    return Square(row, column, entries(atoms.value_of(row), atoms.value_of(column)))


def unpacked(function: Poly) -> Square:
    (row, column), body = atoms.applied(function)
    return Square(row, column, body)


def _size_of(atom: Atom) -> Poly | None:
    if isinstance(atom.kind, symbols.Named):
        return atom.kind.side
    return unpacked(atom.operands[0]).size


def properties_of(matrix: Square) -> Property:
    """What was declared of a matrix that is one variable."""
    sole = matrix.sole_atom()
    return sole[0].kind.properties if sole and isinstance(sole[0].kind, symbols.Named) else Property.NONE


class Inverse(Kind):
    """The operands are the matrix, a row and a column."""

    def build(self, *operands: Poly) -> Poly:
        memo, key = current().knowledge.memo, (self, operands[0], current().alignment)
        if key not in memo:
            memo[key] = inverse(unpacked(operands[0]))
        entries: Entries = memo[key]
        return entries(*operands[1:])

    def derive(self, atom: Atom, derivative: Callable[[Poly], Poly]) -> Poly:
        function, row, column = atom.operands
        matrix = unpacked(function)
        inverted, k, m = inverse(matrix), atoms.value_of(matrix.row), atoms.value_of(matrix.column)
        note("the derivative of an inverse")
        return -sums.sum_over(matrix[:2], inverted(row, k) * derivative(matrix.body) * inverted(m, column))

    def is_defined(self, atom: Atom) -> bool:
        return signs.is_nonzero(determinant(unpacked(atom.operands[0])))


def inverse(matrix: Square) -> Entries:
    """Promises that the matrix is invertible."""
    if (rows := matrix.written_out()) is not None:
        return _written_inverse(rows)
    diagonal, rest = matrix.parts()
    if not rest:
        return lambda i, j: brackets.delta(i - j) / substitution.substitute(diagonal, {matrix.row: i})
    if (basis := spectra.diagonalised(matrix)) is not None and basis.is_complete:
        return basis._replace(value=1 / basis.value).entry
    scale, core = matrix.scaled()
    if signs.is_complex(core.body):
        raise NoRuleError("there is no rule for the inverse of a complex matrix")
    if Property.ORTHOGONAL in properties_of(core):
        return lambda i, j: core.at(j, i) / scale
    if (sole := core.sole_atom()) is not None and isinstance(sole[0].kind, Inverse):
        inner = unpacked(sole[0].operands[0])
        return lambda i, j: (inner.at(i, j) if sole[1] else inner.at(j, i)) / scale
    closed, flipped = core.closed(), core.transposed().closed()
    return lambda i, j: atoms.intern(Inverse(), [(closed, i, j), (flipped, j, i)]).poly / scale


def _written_inverse(rows: list[list[Poly]]) -> Entries:
    whole = _expanded(rows)
    if not whole:
        raise UndefinedError("it inverts a singular matrix")

    def cofactor(row: int, column: int) -> Poly:
        minor = [line[:column] + line[column + 1 :] for line in rows[:row] + rows[row + 1 :]]
        return _expanded(minor) * (-1 if (row + column) % 2 else 1)

    def entry(i: Poly, j: Poly) -> Poly:
        places = [(r, c) for r in range(len(rows)) for c in range(len(rows))]
        masks = [(brackets.delta(i - r - 1) * brackets.delta(j - c - 1), r, c) for r, c in places]
        return total(mask * cofactor(c, r) for mask, r, c in masks if mask) / whole

    return entry


def _expanded(rows: list[list[Poly]]) -> Poly:
    if not rows:
        return ONE
    return total(
        entry * _expanded([line[:column] + line[column + 1 :] for line in rows[1:]]) * (-1) ** column
        for column, entry in enumerate(rows[0])
        if entry
    )


class Determinant(Kind):
    reducible = True

    properties: Property = Property.NONE

    def build(self, *operands: Poly) -> Poly:
        return determinant(unpacked(operands[0]))

    def reduced(self, atom: Atom, exponent: Rational) -> Poly | None:
        if Property.ORTHOGONAL not in self.properties or 0 < exponent < 2:
            return None
        return product([(atom, exponent % 2)])

    def derive(self, atom: Atom, derivative: Callable[[Poly], Poly]) -> Poly:
        matrix = unpacked(atom.operands[0])
        change = derivative(matrix.body)
        if change and not signs.is_nonzero(atom.poly):
            raise NoRuleError("the derivative of a determinant needs the matrix to be invertible")
        note("Jacobi's formula")
        flipped = inverse(matrix)(atoms.value_of(matrix.column), atoms.value_of(matrix.row))
        return atom.poly * sums.sum_over(matrix[:2], flipped * change)

    def signs(self, atom: Atom) -> Signs:
        if Property.POSITIVE_DEFINITE in self.properties:
            return POSITIVE
        if Property.INVERTIBLE in self.properties:
            return NONZERO
        return definiteness(unpacked(atom.operands[0]))


def definiteness(matrix: Square) -> Signs:
    """`POSITIVE` if definite and `NONNEGATIVE` if semidefinite, read off the terms; else `ANY_SIGN`."""
    diagonal, rest = matrix.parts()
    found = signs.of(diagonal)
    for monomial, scale in matrix._replace(body=rest).terms().items():
        own = _definiteness_of_term(matrix._replace(body=term(monomial)))
        found = signs.plus(found, signs.times(signs.of(scale), own))
    return ANY_SIGN if found & NEGATIVE else found | POSITIVE


def _definiteness_of_term(matrix: Square) -> Signs:
    if Property.POSITIVE_DEFINITE in properties_of(matrix):
        return POSITIVE
    if Property.POSITIVE_SEMIDEFINITE in properties_of(matrix):
        return NONNEGATIVE
    if (sole := matrix.sole_atom()) is not None and isinstance(sole[0].kind, Inverse):
        return POSITIVE if definiteness(unpacked(sole[0].operands[0])) != ANY_SIGN else ANY_SIGN
    _, body = sums.opened_sums(
        next(iter(matrix.body.terms)), lambda atom: sums.has_free_limits(atom, matrix[:2])
    )
    if len(body) != 1:
        return ANY_SIGN
    [(monomial, value)] = body
    left, others = separate(monomial, lambda atom: matrix.row in atom.arguments)
    right, weight = separate(others, lambda atom: matrix.column in atom.arguments)
    is_gram = matrix.column not in term(left).variables and (
        term(left).renamed({matrix.row: matrix.column}) == term(right)
    )
    return NONNEGATIVE if is_gram and signs.is_nonnegative(term(weight, value)) else ANY_SIGN


def determinant(matrix: Square) -> Poly:
    if (rows := matrix.written_out()) is not None:
        return _expanded(rows)
    diagonal, rest = matrix.parts()
    if not rest:
        return products.product_over(matrix.row, diagonal)
    if (basis := spectra.diagonalised(matrix)) is not None and basis.is_complete:
        return products.product_over(basis.variable, basis.value)
    scale, core = matrix.scaled()
    if (sole := core.sole_atom()) is not None and isinstance(sole[0].kind, Inverse):
        value = 1 / determinant(unpacked(sole[0].operands[0]))
    else:
        spellings = [[core.closed()], [core.transposed().closed()]]
        value = atoms.intern(Determinant(properties_of(core)), spellings).poly
    return value * exponentials.power(scale, matrix.size)


def cancelled(variables: Sequence[Variable], monomial: Monomial) -> Poly | None:
    """The sum, if one of its indices only joins a matrix to its inverse."""
    for atom, _ in monomial:
        for variable, other_end, partner in _inverted(atom, variables):
            joined = [a for a, exponent in monomial if variable in a.arguments for _ in range(int(exponent))]
            if len(joined) != 2 or any(e not in (1, 2) for a, e in monomial if variable in a.arguments):
                continue
            mate = joined[1] if joined[0] == atom else joined[0]
            for end in mate.operands[-2:] if mate.kind == partner.body.atoms[0].kind else ():
                if variable not in end.variables and partner.at(atoms.value_of(variable), end) == mate.poly:
                    note("a matrix times its inverse is the identity")
                    rest = term(factor for factor in monomial if variable not in factor[0].arguments)
                    others = [other for other in variables if other != variable]
                    return sums.sum_over(others, rest * brackets.delta(other_end - end))
    return None


def _inverted(atom: Atom, variables: Sequence[Variable]) -> Iterator[tuple[Variable, Poly, Square]]:
    """Each way to see the atom as the entry (other end, variable) of the inverse of one atom."""
    kind = atom.kind
    if isinstance(kind, Inverse):
        matrix = unpacked(atom.operands[0])
    elif isinstance(kind, symbols.Named) and Property.ORTHOGONAL in kind.properties and kind.side is not None:
        matrix = square(kind.side, lambda i, j: kind.build(*atom.operands[:-2], j, i))
    else:
        yield from _of_orthonormal_columns(atom, variables)
        return
    *family, row, column = atom.operands
    if matrix.sole_atom() is not None:
        for joint, end, partner in ((column, row, matrix), (row, column, matrix.transposed())):
            variable = atoms.variable_in(joint)
            if variable is None or variable not in variables or variable.range != matrix.row.range:
                continue
            if not any(variable in part.variables for part in (end, *family)):
                yield variable, end, partner


def _of_orthonormal_columns(
    atom: Atom, variables: Sequence[Variable]
) -> Iterator[tuple[Variable, Poly, Square]]:
    kind = atom.kind
    if isinstance(kind, symbols.Named) and kind.height is not None:
        *family, row, column = atom.operands
        variable = atoms.variable_in(row)
        is_joint = variable in variables and not any(variable in part.variables for part in (column, *family))
        if variable is not None and is_joint and variable.range[1:] == (ONE, kind.height):
            yield variable, column, square(kind.height, lambda i, j: kind.build(*family, i, j))
