"""Inequalities by induction on a whole number that ends a range, stands in an exponent or counts a sequence.

It cannot strengthen the claim, and does not climb over the size of a matrix.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from symverify.prove.form import (
    alignment,
    atoms,
    exponentials,
    knowledge,
    matrices,
    products,
    ranges,
    signs,
    special,
    spectra,
    substitution,
    sums,
    symbols,
)
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import INTEGER, Atom, Kind, Poly, as_poly
from symverify.prove.form.workspace import current, note
from symverify.prove.order.goals import Finish, Goal, any_goal, any_of

_LATEST_START = 6


def by_induction(goal: Goal, finish: Finish) -> bool:
    if goal.poly.has((matrices.Inverse, matrices.Determinant, spectra.Eigenvalue)):
        return False
    note("induction")
    return any_of(partial(_on, goal, counter, finish) for counter in _counters(goal.poly))


def by_unrolling(goal: Goal, finish: Finish) -> bool:
    """The same, sooner, where a recurrence is stated and the goal has a power or a sum up to a member."""
    members = [atom for atom in atoms.inner_atoms(goal.poly, under_binders=True) if atom.kind.is_member]
    linked = [kind for fact in current().knowledge.facts if fact.variables for kind in _linked(fact.poly)]
    indices = {
        a for member in members if member.kind in linked for part in member.operands for a in part.atoms
    }
    places = (place for atom in goal.poly.inner_atoms for place in _places(atom))
    return any(not indices.isdisjoint(place.atoms) for place in places) and by_induction(goal, finish)


def _linked(poly: Poly) -> list[Kind]:
    """The families of which the form has members at shifted indices."""
    members = [atom for atom in atoms.inner_atoms(poly, under_binders=True) if atom.kind.is_member]
    return [m.kind for m in members if any(part.variables and part.offset for part in m.operands)]


def _places(atom: Atom) -> Sequence[Poly]:
    if isinstance(atom.kind, (sums.Sum, products.Product)):
        return atoms.ends_of(atoms.opened(atom)[0])
    is_power = isinstance(atom.kind, (exponentials.Exp, exponentials.Power, special.ReciprocalGamma))
    return atom.operands[-1:] if is_power else ()


def by_geometric_sums(goal: Goal, finish: Finish) -> bool:
    poly = goal.poly
    for atom in (
        atom for atom in goal.poly.atoms if isinstance(atom.kind, sums.Sum) and atom.head.bound == 1
    ):
        [index], body = atoms.opened(atom)
        if index.range.sort == INTEGER and all(isinstance(a.kind, exponentials.Exp) for a in body.atoms):
            lower, upper = ranges.ends(index.range)
            first, beyond, following = (
                substitution.substitute(body, {index: at})
                for at in (lower, upper + 1, atoms.value_of(index) + 1)
            )
            ratio = following / body
            is_geometric = index not in ratio.variables and signs.is_nonzero(1 - ratio)
            if is_geometric and signs.is_nonnegative(upper - lower + 1) and signs.is_defined(first + beyond):
                poly = substitution.replace_atom(poly, atom, (first - beyond) / (1 - ratio))
    note("the geometric sum")
    return poly != goal.poly and finish(goal.of(poly))


def _counters(poly: Poly) -> list[Atom]:
    places = [place for atom in atoms.inner_atoms(poly) for place in _places(atom)]
    # The index of a sequence counts too, if a hypothesis speaks of all its members.
    general = [fact.poly.kinds for fact in current().knowledge.facts if fact.variables]
    for atom in atoms.inner_atoms(poly, under_binders=True):
        if atom.kind.is_member and any(atom.kind in kinds for kinds in general):
            places += atom.operands
    found = dict.fromkeys(atom for place in places for atom in place.atoms)
    return [a for a in found if isinstance(a.kind, symbols.Named) and a.kind.is_whole(a) and not a.operands]


def _on(goal: Goal, counter: Atom, finish: Finish) -> bool:
    """The hypotheses go on speaking of the counter itself, while a new index climbs up to it."""
    starts = (as_poly(value) for value in range(_LATEST_START, -1, -1))
    first = next((start for start in starts if signs.is_nonnegative(counter.poly - start)), None)
    if first is None:
        return False
    at = partial(substitution.replace_atom, goal.poly, counter)
    if not signs.is_defined(at(atoms.value_of(ranges.index_over(first, counter.poly)))):
        return False
    if not finish(goal.of(at(first))):
        return False
    index = atoms.value_of(ranges.index_over(first, counter.poly - 1))
    before, after = alignment.aligned([at(index), at(index + 1)])
    if any_goal([Goal(after - before)], finish):
        return True
    with knowledge.assuming(Known(before, goal.allowed)):
        return finish(goal.of(after))
