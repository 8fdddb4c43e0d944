"""Forms in a positive semidefinite matrix M, read as inner products ⟨u, v⟩ = uᵀMv.

It cannot compare two different matrices, except through the divergence of two Gaussians.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations, combinations_with_replacement, permutations
from typing import NamedTuple

from symverify.prove.analysis import algebra
from symverify.prove.form import (
    atoms,
    brackets,
    exponentials,
    knowledge,
    matrices,
    signs,
    spectra,
    sums,
    symbols,
)
from symverify.prove.form.knowledge import Known
from symverify.prove.form.matrices import Square
from symverify.prove.form.poly import (
    ANY_SIGN,
    NEGATIVE,
    NONNEGATIVE,
    NULL,
    ONE,
    POSITIVE,
    ZERO,
    Atom,
    Poly,
    Signs,
    Variable,
    collect,
    multiply,
    term,
    total,
)
from symverify.prove.form.workspace import note
from symverify.prove.methods.goals import defined_atoms
from symverify.prove.order import summands
from symverify.prove.order.goals import Finish, Goal, Lemma, any_of

_MOST_VECTORS = 5


class _Space(NamedTuple):
    """A positive semidefinite matrix, and vectors as forms in its row."""

    matrix: Square
    vectors: list[Poly]

    def inner(self, first: Poly, second: Poly) -> Poly:
        row, column, body = self.matrix
        return sums.sum_over([row, column], first * body * second.renamed({row: column}))


def _readings(atom: Atom) -> Iterator[tuple[Square, Poly, Poly]]:
    """Each way to see a sum as uᵀMv, with both vectors in the row of M."""
    variables, body = atoms.opened(atom)
    [(monomial, _)] = body
    for factor, exponent in monomial:
        if (
            exponent != 1
            or not isinstance(factor.kind, (symbols.Named, matrices.Inverse))
            or len(factor.operands) < 2
        ):
            continue
        row, column = (atoms.variable_in(place) for place in factor.operands[-2:])
        if (
            row is None
            or column is None
            or {v for v in factor.arguments if v in variables} != {row, column}
            or row == column
        ):
            continue
        matrix = Square(row, column, factor.poly)
        rest = tuple(item for item in monomial if item[0] != factor)
        parts = [part for part in sums.components(variables, rest) if row in part[0] or column in part[0]]
        is_whole = sum(len(group) for group, _ in parts) == len(variables) and row.range == column.range
        if len(parts) == 2 and is_whole and row.range.lower == ONE and definiteness(matrix) != ANY_SIGN:
            u, v = (
                sums.sum_over([other for other in group if other != own], term(factors))
                for own in (row, column)
                for group, factors in parts
                if own in group
            )
            yield matrix, u, v.renamed({column: row})


def _spaces(poly: Poly) -> list[_Space]:
    spaces: dict[Poly, _Space] = {}
    for atom in summands.sums_around(poly):
        for matrix, *vectors in _readings(atom):
            space = spaces.setdefault(matrix.closed(), _Space(matrix, []))
            space.vectors.extend(vector.renamed({matrix.row: space.matrix.row}) for vector in vectors)
    for matrix, vectors in list(spaces.values()):
        # uᵀM⁻¹v is the inner product of M⁻¹u and M⁻¹v.
        [atom] = matrix.body.atoms
        if isinstance(atom.kind, matrices.Inverse) and (direct := spaces.get(atom.operands[0])) is not None:
            for vector in vectors:
                image = sums.sum_over(
                    [matrix.column], matrix.body * vector.renamed({matrix.row: matrix.column})
                )
                direct.vectors.append(image.renamed({matrix.row: direct.matrix.row}))
    found = [_Space(matrix, list(dict.fromkeys(vectors))) for matrix, vectors in spaces.values()]
    return [*found, *(wider for space in found for wider in _with_images(space, poly))]


def _with_images(space: _Space, poly: Poly) -> Iterator[_Space]:
    """For M = A⁻¹, a plain product uᵀv is the inner product of u and Av."""
    matrix = space.matrix
    [atom] = matrix.body.atoms
    if isinstance(atom.kind, matrices.Inverse):
        inner = matrices.unpacked(atom.operands[0])
        seen = (b for each in summands.sums_in(poly) for b in summands.terms_of(each, matrix.row))
        plain = [
            a.poly
            for body in seen
            for a in body.atoms
            if a.arguments == (matrix.row,) and isinstance(a.kind, symbols.Named)
        ]
        entries = inner.at(atoms.value_of(matrix.row), atoms.value_of(matrix.column))
        for vector in dict.fromkeys(v for v in plain if v not in space.vectors):
            image = sums.sum_over([matrix.column], entries * vector.renamed({matrix.row: matrix.column}))
            yield _Space(matrix, [*space.vectors, image])


def by_inner_products(goal: Goal, finish: Finish) -> bool:
    """A linear form in the inner products is not negative if it is so for numbers in place of the vectors."""

    def for_numbers(space: _Space) -> bool:
        numbers = [atoms.value_of(algebra.real_between()) for _ in space.vectors]
        rest, form = goal.poly, ZERO
        for (u, a), (v, b) in combinations_with_replacement(zip(space.vectors, numbers, strict=True), 2):
            inner = space.inner(u, v)
            weight = _multiple(rest, inner)
            rest, form = rest - inner * weight, form + a * b * weight
        return bool(form) and finish(Goal(form)) and finish(goal.of(rest))

    note("completing the square in a positive definite form")
    spaces = [space for space in _spaces(goal.poly) if len(space.vectors) <= _MOST_VECTORS]
    return any_of(partial(for_numbers, space) for space in spaces)


def _multiple(poly: Poly, inner: Poly) -> Poly:
    """The multiple of `inner` that takes its first sum out of the form."""
    for monomial, scale in inner:
        if (atom := term(monomial).atom) is not None and isinstance(atom.kind, sums.Sum):
            return collect(poly, atom.__eq__).get(monomial, ZERO) / scale
    return ZERO


def minor(rows: list[list[Poly]]) -> Poly:
    def sign(order: tuple[int, ...]) -> int:
        return -1 if sum(first > second for first, second in combinations(order, 2)) % 2 else 1

    orders = permutations(range(len(rows)))
    return total(
        multiply(row[k] for row, k in zip(rows, order, strict=True)) * sign(order) for order in orders
    )


def lemmas(poly: Poly) -> Iterator[Lemma]:
    yield from _by_order(poly)
    for space in _spaces(poly):
        for size, name in ((1, "positive definiteness"), (2, "the Cauchy–Schwarz inequality")):
            for chosen in combinations(space.vectors[:_MOST_VECTORS], size):
                yield Lemma(name, minor([[space.inner(u, v) for v in chosen] for u in chosen]))
    found = [
        matrices.unpacked(a.operands[0])
        for a in defined_atoms(poly)
        if isinstance(a.kind, matrices.Determinant)
    ]
    definite = [matrix for matrix in found if definiteness(matrix) == POSITIVE]
    units = [
        matrices.square(size, lambda i, j: brackets.delta(i - j))
        for size in dict.fromkeys(m.size for m in definite)
    ]
    for first, second in permutations([*definite, *units], 2):
        if first.size == second.size:
            i, j = map(atoms.value_of, first[:2])
            trace = sums.sum_over(first[:2], first.body * matrices.inverse(second)(j, i))
            logs = [exponentials.log(matrices.determinant(matrix)) for matrix in (first, second)]
            yield Lemma("ln λ ≤ λ − 1 for each eigenvalue", trace - first.size - logs[0] + logs[1])
    for atom in summands.sums_in(poly):
        variables, body = atoms.opened(atom)
        [(monomial, _)] = body
        factors = [
            factor.poly for factor, exponent in monomial for _ in range(int(exponent)) if exponent in (1, 2)
        ]
        is_trace = len(variables) == len(factors) == 2 and multiply(factors) == body and _is_square(variables)
        if is_trace and all(definiteness(Square(variables[0], variables[1], f)) == POSITIVE for f in factors):
            yield Lemma("the trace of a product of two definite matrices is positive", atom.poly, POSITIVE)


def _by_order(poly: Poly) -> Iterator[Lemma]:
    """If A is positive definite and B − A semidefinite, then A⁻¹ ≥ B⁻¹ and det A ≤ det B."""
    inside = atoms.inner_atoms(poly, under_binders=True)
    closed = (a.operands[0] for a in inside if isinstance(a.kind, (matrices.Inverse, matrices.Determinant)))
    found = [matrices.unpacked(matrix) for matrix in dict.fromkeys(closed) if not matrix.variables]
    vectors = [(space.matrix, vector) for space in _spaces(poly) for vector in space.vectors[:_MOST_VECTORS]]
    name = "the inverse reverses the order of definite matrices"
    for larger in (matrix for matrix in found if len(matrix.body) > 1):
        i, j = map(atoms.value_of, larger[:2])
        parts = [other.at(i, j) for other in found if other.size == larger.size]
        for part in dict.fromkeys([*parts, *(term(*item) for item in larger.body)]):
            smaller, gap = larger._replace(body=part), larger._replace(body=larger.body - part)
            if not gap.body or definiteness(smaller) != POSITIVE or definiteness(gap) == ANY_SIGN:
                continue
            spreads = [matrices.determinant(matrix) for matrix in (larger, smaller)]
            if matrices.Determinant() in poly.kinds:
                yield Lemma("the determinant keeps the order of definite matrices", spreads[0] - spreads[1])
            if matrices.Inverse() not in poly.kinds:
                continue
            fall = _Space(
                larger._replace(body=matrices.inverse(smaller)(i, j) - matrices.inverse(larger)(i, j)), []
            )
            yield Lemma(name, sums.sum_over([larger.row], fall.matrix.at(i, i)))
            for matrix, vector in vectors:
                if matrix.size == larger.size:
                    moved = vector.renamed({matrix.row: larger.row})
                    yield Lemma(name, fall.inner(moved, moved))


def _is_square(variables: list[Variable]) -> bool:
    return variables[0].range == variables[1].range and variables[0].range.lower == ONE


def definiteness(matrix: Square) -> Signs:
    """`POSITIVE` if it is definite and `NONNEGATIVE` if semidefinite; else `ANY_SIGN`."""
    if (rows := matrix.written_out()) is not None:
        is_symmetric = all(rows[i][j] == rows[j][i] for i, j in combinations(range(len(rows)), 2))
        corners = (minor([row[:size] for row in rows[:size]]) for size in range(1, len(rows) + 1))
        if is_symmetric and all(map(signs.is_positive, corners)):
            return POSITIVE
    found = matrices.definiteness(matrix) & spectra.stated_sign(matrix)
    if not found & NEGATIVE:
        return found | POSITIVE
    whole = NULL
    for monomial, scale in matrix.terms().items():
        own = matrices.definiteness(part := matrix._replace(body=term(monomial)))
        whole = signs.plus(
            whole, signs.times(signs.of(scale), _of_congruence(part) if own == ANY_SIGN else own)
        )
    return ANY_SIGN if whole & NEGATIVE else whole | POSITIVE


def _of_congruence(matrix: Square) -> Signs:
    """BᵀMB is semidefinite if M is definite."""
    atom = matrix.body.atom
    if atom is not None and isinstance(atom.kind, sums.Sum):
        for inner, u, v in _readings(atom):
            is_free = set(inner.body.variables).isdisjoint(matrix[:2])
            for first, second in ((u, v), (v, u)):
                if (
                    is_free
                    and matrix.column not in first.variables
                    and first.renamed({matrix.row: matrix.column}) == second
                ):
                    return NONNEGATIVE
    return ANY_SIGN


def learn_determinant(matrix: Square) -> None:
    """Of a matrix that is positive definite."""
    if not matrix.closed().variables:
        knowledge.learn(Known(matrices.determinant(matrix), POSITIVE))
