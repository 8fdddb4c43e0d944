"""Riemann sums over the unit interval. The integrand must be continuous up to the ends."""

from __future__ import annotations

from symverify.prove.analysis import algebra, integrals, smoothness
from symverify.prove.analysis.cases import Cases
from symverify.prove.form import atoms, sums
from symverify.prove.form.poly import ONE, ZERO, Monomial, Poly, Variable, term, total
from symverify.prove.form.workspace import note


def with_integrals(poly: Poly, count: Variable) -> Poly:
    """A form with the same limit, in which each term that is a Riemann sum is its integral."""
    groups = algebra.varying(poly, count).items()
    return total((term(m) if (found := _integral(m, count)) is None else found) * part for m, part in groups)


def _integral(monomial: Monomial, count: Variable) -> Poly | None:
    indices, body = sums.opened_sums(monomial, lambda atom: count in atom.arguments)
    n = atoms.value_of(count)
    if (
        len(indices) != 1
        or indices[0].range.lower not in (ZERO, ONE)
        or indices[0].range.upper not in (n, n - 1)
    ):
        return None
    if any(not atom.kind.continuous or atom.head.bound for atom in atoms.inner_atoms(body)):
        return None
    variable = algebra.real_between(ZERO, ONE)
    height = algebra.cancelled(algebra.put(body, indices[0], n * atoms.value_of(variable)) * n)
    if count in height.variables or not smoothness.throughout(height, variable, smooth=False):
        return None
    if not all(smoothness.at(height, variable, end, smooth=False) for end in (ZERO, ONE)):
        return None
    note("a Riemann sum")
    return integrals.between(variable, height, ZERO, ONE, Cases(()))
