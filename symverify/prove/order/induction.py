"""Inequalities by induction on a whole number that ends a range or stands in an exponent.

It cannot strengthen the claim, and does not climb over the size of a matrix.
"""

from __future__ import annotations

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
    substitution,
    sums,
    symbols,
)
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import Atom, Poly, as_poly
from symverify.prove.form.workspace import note
from symverify.prove.order.goals import Finish, Goal, any_goal, any_of

_LATEST_START = 6


def by_induction(goal: Goal, finish: Finish) -> bool:
    if goal.poly.has((matrices.Inverse, matrices.Determinant)):
        return False
    note("induction")
    return any_of(partial(_on, goal, counter, finish) for counter in _counters(goal.poly))


def _counters(poly: Poly) -> list[Atom]:
    places: list[Poly] = []
    for atom in atoms.inner_atoms(poly):
        if isinstance(atom.kind, sums.Sum | products.Product):
            places += atoms.ends_of(atoms.opened(atom)[0])
        elif isinstance(atom.kind, exponentials.Exp | exponentials.Power | special.ReciprocalGamma):
            places.append(atom.operands[-1])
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
