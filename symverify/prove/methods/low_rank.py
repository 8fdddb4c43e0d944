"""Relating inverses and determinants by Woodbury's identity and the matrix determinant lemma.

With M = A + U V and K = I + V A⁻¹ U, det M = det A det K, and each of M⁻¹ and K⁻¹ gives the other. Two
matrices with the same K are related through it. It cannot split a matrix in which no part is known to be
invertible, or a part U V that is a sum of unrelated products.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from symverify.prove.form import (
    atoms,
    brackets,
    factoring,
    matrices,
    matrix_powers,
    signs,
    substitution,
    sums,
)
from symverify.prove.form.matrices import Entries, Square
from symverify.prove.form.poly import INTEGER, ONE, Atom, Poly, multiply, separate, term
from symverify.prove.form.workspace import current, note
from symverify.prove.methods import ideal
from symverify.prove.methods.goals import Finish, defined_atoms

_MOST_MATRICES = 6
_MOST_TERMS = 6


class _Rectangle(NamedTuple):
    at: Entries
    columns: Poly

    def __matmul__(self, other: _Rectangle) -> _Rectangle:
        if self.columns == ONE:
            return _Rectangle(lambda i, j: self.at(i, ONE) * other.at(ONE, j), other.columns)
        return _Rectangle(matrix_powers.times(self.at, other.at, self.columns), other.columns)


def _unit(i: Poly, j: Poly) -> Poly:
    return brackets.delta(i - j)


def _inverted(matrix: Square) -> _Rectangle:
    return _Rectangle(matrices.inverse(matrix), matrix.size)


class _Split(NamedTuple):
    """`whole` is `pivot + left right`."""

    whole: Square
    pivot: Square
    left: _Rectangle
    right: _Rectangle

    @property
    def core(self) -> Square:
        through = self.right @ _inverted(self.pivot) @ self.left
        core = matrices.square(through.columns, lambda i, j: _unit(i, j) + through.at(i, j))
        if current().knowledge.equations and core.size != ONE:
            rest, reasons = ideal.remainder(core.body, rounds=0)
            if not core._replace(body=rest).parts()[1]:
                ideal.credit(reasons)
                return core._replace(body=rest)
        return core

    def through(self, core: _Rewrite) -> _Rewrite:
        def inverse() -> _Rectangle:
            outer = _inverted(self.pivot)
            correction = outer @ self.left @ core.inverse() @ self.right @ outer
            return outer._replace(at=lambda i, j: outer.at(i, j) - correction.at(i, j))

        return _Rewrite(inverse, matrices.determinant(self.pivot) * core.determinant)

    def inverse_of_core(self) -> _Rectangle:
        pivot, whole = _Rectangle(self.pivot.at, self.pivot.size), _inverted(self.whole)
        if self.right.at is _unit:
            return whole @ pivot
        if self.left.at is _unit:
            return pivot @ whole
        correction = self.right @ whole @ self.left
        return _Rectangle(lambda i, j: _unit(i, j) - correction.at(i, j), correction.columns)


class _Rewrite(NamedTuple):
    """A matrix's inverse and determinant. The inverse is built only if asked for, as it may not exist."""

    inverse: Callable[[], _Rectangle]
    determinant: Poly


def relate_matrices(goal: Poly, finish: Finish) -> bool:
    changed = goal
    for _ in range(_MOST_MATRICES):
        if (simpler := _one_fewer(changed)) is None:
            break
        changed = simpler
    note("Woodbury's identity and the matrix determinant lemma")
    return changed != goal and finish(changed)


def _one_fewer(goal: Poly) -> Poly | None:
    defined = {atom.poly for atom in defined_atoms(goal)}
    inside = atoms.inner_atoms(goal, under_binders=True)
    functions = [
        a.operands[0] for a in inside if isinstance(a.kind, (matrices.Inverse, matrices.Determinant))
    ]
    known: list[Square] = []
    for matrix in (matrices.unpacked(f) for f in dict.fromkeys(functions) if f in defined):
        if all(other.closed() != matrix.transposed().closed() for other in known):
            known.append(matrix)
    cores: dict[Poly, _Split] = {}
    for matrix in known[: 2 * _MOST_MATRICES]:
        splits = [(split, split.core) for split in _splits(matrix, known)]
        for rewrite in _rewrites(matrix, splits, cores):
            return _rewritten(goal, matrix, rewrite)
        mirrored = [(split, split.core) for split in _splits(matrix.transposed(), known)]
        for split, core in splits + mirrored:
            cores.setdefault(core.closed(), split)
    return None


def _rewrites(
    matrix: Square, splits: list[tuple[_Split, Square]], cores: dict[Poly, _Split]
) -> Iterator[_Rewrite]:
    for first, second in _square_factors(matrix):
        yield _of_product(first, second)
    for split, core in splits:
        if core.size == ONE or not core.parts()[1]:
            yield split.through(_Rewrite(partial(_inverted, core), matrices.determinant(core)))
        elif (other := cores.get(core.closed())) is not None:
            ratio = matrices.determinant(other.whole) / matrices.determinant(other.pivot)
            yield split.through(_Rewrite(other.inverse_of_core, ratio))
        else:
            yield from map(split.through, _over_inverse(core))


def _over_inverse(core: Square) -> Iterator[_Rewrite]:
    """I + W N⁻¹ is (N + W) N⁻¹, which helps if N + W is simpler than N."""
    i, j = map(atoms.value_of, core[:2])
    for first, last in _square_factors(core._replace(body=core.body - core.unit)):
        if (sole := last.sole_atom()) is not None and isinstance(sole[0].kind, matrices.Inverse):
            below = _inverted(last).at(i, j)
            above = below + first.at(i, j)
            if 0 < len(above) < len(below):
                yield _of_product(core._replace(body=above), last)


def _of_product(first: Square, second: Square) -> _Rewrite:
    determinant = matrices.determinant(first) * matrices.determinant(second)
    return _Rewrite(lambda: _inverted(second) @ _inverted(first), determinant)


def _square_factors(matrix: Square) -> Iterator[tuple[Square, Square]]:
    for left, right in _cuts(matrix) if len(matrix.body) == 1 else ():
        if left.columns == matrix.size:
            yield matrices.square(matrix.size, left.at), matrices.square(matrix.size, right.at)


def _splits(matrix: Square, others: Sequence[Square]) -> Iterator[_Split]:
    terms = [term(monomial) * scale for monomial, scale in matrix.terms().items()][:_MOST_TERMS]
    i, j = map(atoms.value_of, matrix[:2])
    diagonal = matrix.parts()[0] * matrix.unit
    same_size = [o.at(i, j) for o in others if o.size == matrix.size and len(o.body) < len(matrix.body)]
    for body in dict.fromkeys([diagonal, *terms, *same_size, *(matrix.body - part for part in terms)]):
        pivot, rest = matrix._replace(body=body), matrix._replace(body=matrix.body - body)
        if body and rest.body and signs.is_nonzero(matrices.determinant(pivot)):
            whole, unit = _Rectangle(rest.at, matrix.size), _Rectangle(_unit, matrix.size)
            for left, right in (*_cuts(rest), (whole, unit), (unit, whole)):
                yield _Split(matrix, pivot, left, right)


def _cuts(matrix: Square) -> Iterator[tuple[_Rectangle, _Rectangle]]:
    """The ways to write the matrix as a product."""
    row, column, body = matrix
    value, factors = factoring.factor(body)
    if not any(row in base.variables and column in base.variables for base, _ in factors):
        second = multiply(base**e for base, e in factors if column in base.variables)
        first = multiply(base**e for base, e in factors if column not in base.variables) * value
        yield (
            _Rectangle(lambda i, _: substitution.substitute(first, {row: i}), ONE),
            _Rectangle(lambda _, j: substitution.substitute(second, {column: j}), matrix.size),
        )
        return
    groups = matrix.terms()
    if len(groups) != 1:
        return
    [(monomial, scale)] = groups.items()
    variables, opened = sums.opened_sums(monomial, lambda atom: sums.has_free_limits(atom, matrix[:2]))
    for joint in variables if len(opened) == 1 else ():
        others = [variable for variable in variables if variable != joint]
        [(inside, number)] = opened
        near, found = next(sums.components([row, *others, column], inside))
        sort, lower, upper = joint.range
        if column in near or sort != INTEGER or lower != ONE or upper is None or not signs.is_positive(upper):
            continue
        beyond = term(separate(inside, dict(found).__contains__)[1], number)
        left = Square(row, joint, sums.sum_over(near[1:], term(found)) * scale)
        right = Square(joint, column, sums.sum_over([v for v in others if v not in near], beyond))
        yield _Rectangle(left.at, upper), _Rectangle(right.at, matrix.size)


def _rewritten(goal: Poly, matrix: Square, rewrite: _Rewrite) -> Poly:
    straight, mirrored = matrix.closed(), matrix.transposed().closed()
    kinds = (matrices.Inverse, matrices.Determinant)

    def direct(atom: Atom) -> Poly | None:
        if not isinstance(atom.kind, kinds) or atom.operands[0] not in (straight, mirrored):
            return None
        if isinstance(atom.kind, matrices.Determinant):
            return rewrite.determinant
        function, i, j = atom.operands
        return rewrite.inverse().at(*((i, j) if function == straight else (j, i)))

    return substitution.Rewriter(lambda atom: any(isinstance(k, kinds) for k in atom.head.kinds), direct)(
        goal
    )
