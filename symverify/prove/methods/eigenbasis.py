"""The spectral theorem: a symmetric matrix is written as Q Λ Qᵀ, and each vector in the columns of Q.

It cannot treat two symmetric matrices at once.
"""

from __future__ import annotations

from collections.abc import Callable

from symverify.core.expr import ONE as SINGLE
from symverify.core.expr import Domain, Property
from symverify.prove.form import atoms, knowledge, matrices, ranges, spectra, substitution, sums, symbols
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import NONNEGATIVE, NONZERO, NULL, ONE, POSITIVE, Kind, Poly
from symverify.prove.form.workspace import current, note
from symverify.prove.methods.goals import Finish

_EIGENVALUE_SIGNS = {
    Property.POSITIVE_DEFINITE: POSITIVE,
    Property.POSITIVE_SEMIDEFINITE: NONNEGATIVE,
    Property.INVERTIBLE: NONZERO,
}


def change_basis(goal: Poly, finish: Finish) -> bool:
    named = sorted((k for k in goal.kinds if isinstance(k, symbols.Named) and "#" not in k.name), key=str)
    squares = [kind for kind in named if kind.side is not None and kind.domain is Domain.REAL]
    bases = [kind for kind in squares if Property.ORTHOGONAL in kind.properties]
    others = [kind for kind in squares if Property.DIAGONAL not in kind.properties and kind not in bases]
    values: dict[Kind, Callable[..., Poly]] = {}
    facts: list[Known] = []
    if len(bases) == 1 and not others:
        basis = bases[0]
    elif len(others) == 1 and not bases and Property.SYMMETRIC in others[0].properties and _is_spectral(goal):
        basis, values[others[0]], facts = _decomposed(others[0])
    else:
        return False
    assert basis.side is not None
    for kind in named:
        if (
            kind.domain is Domain.REAL
            and tuple(kind.shape) == (basis.shape.rows, SINGLE)
            and not _is_indexed(kind, goal)
        ):
            values[kind] = _rotated(basis, basis.side)

    def change(poly: Poly) -> Poly:
        for kind, value in values.items():
            poly = substitution.replace(poly, kind, value) if kind in poly.kinds else poly
        return poly

    note("the spectral theorem")
    with knowledge.assuming(*facts), knowledge.rewriting(change):
        return bool(values) and finish(change(goal))


def _is_spectral(goal: Poly) -> bool:
    """Whether it helps. A goal that holds the matrix only inside its eigenvalues is about numbers."""
    extremes = [atom for atom in goal.atoms if isinstance(atom.kind, spectra.Eigenvalue)]
    others = [atom for atom in goal.atoms if not atom.poly.has(spectra.Eigenvalue)]
    if not any(
        atom.poly.has((sums.Sum, matrices.Inverse, matrices.Determinant)) for atom in (*extremes, *others)
    ):
        return any(atom.arguments for atom in goal.atoms)
    special = (spectra.Eigenvalue, matrices.Inverse, matrices.Determinant)
    is_definite = any(
        isinstance(k, symbols.Named) and Property.POSITIVE_SEMIDEFINITE in k.properties for k in goal.kinds
    )
    return is_definite or any(
        poly.has(special) for poly in (goal, *(f.poly for f in current().knowledge.facts))
    )


def _is_indexed(vector: symbols.Named, goal: Poly) -> bool:
    """Whether its entries matter one by one, as those of a vector of eigenvalues do."""
    inside = atoms.inner_atoms(goal, under_binders=True)
    is_picked = any(a.kind == vector and atoms.variable_in(a.operands[0]) is None for a in inside)
    return is_picked or any(
        f.variables and f.signs != NULL and vector in f.poly.kinds for f in current().knowledge.facts
    )


def _new(purpose: str) -> str:
    return f"?{purpose} {next(current().serials)}"


def _decomposed(matrix: symbols.Named) -> tuple[symbols.Named, Callable[..., Poly], list[Known]]:
    assert matrix.side is not None
    basis = symbols.Named(_new("basis"), matrix.shape, matrix.side, properties=Property.ORTHOGONAL.implied())
    index = ranges.index_over(ONE, matrix.side)
    value = symbols.Named(_new("eigenvalue")).build(atoms.value_of(index))
    facts = [
        Known(value, known, (index,)) for own, known in _EIGENVALUE_SIGNS.items() if own in matrix.properties
    ]
    if Property.IDEMPOTENT in matrix.properties:
        facts += [Known(1 - value, NONNEGATIVE, (index,)), Known(value - value * value, NULL, (index,))]
    return basis, spectra.Basis(index, value, basis.build, True).entry, facts


def _rotated(basis: symbols.Named, size: Poly) -> Callable[..., Poly]:
    coordinates = symbols.Named(_new("coordinate"))

    def entry(row: Poly) -> Poly:
        index = ranges.index_over(ONE, size)
        k = atoms.value_of(index)
        return sums.sum_over([index], basis.build(row, k) * coordinates.build(k))

    return entry
