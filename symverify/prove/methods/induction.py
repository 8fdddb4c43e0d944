"""Induction on a whole number that ends a range or counts the steps of a recurrence.

It cannot use a hypothesis about the whole range for a part of it, or start from more than one case.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from symverify.prove.form import (
    alignment,
    atoms,
    exponentials,
    factoring,
    knowledge,
    products,
    ranges,
    signs,
    substitution,
    sums,
)
from symverify.prove.form.knowledge import Known
from symverify.prove.form.matrix_powers import MatrixPower
from symverify.prove.form.poly import INTEGER, NULL, Atom, Poly, Variable, as_poly
from symverify.prove.form.spectra import Eigenvalue
from symverify.prove.form.symbols import Named
from symverify.prove.form.workspace import attempt, current, note
from symverify.prove.methods.goals import Finish, is_arbitrary


def induct(goal: Poly, finish: Finish) -> bool:
    if goal.has(Eigenvalue):
        return False
    for counter, first in list(dict.fromkeys(_counters(goal))):
        if attempt(partial(_from, goal, counter, first, finish), current().budget.left * 3 // 4):
            note("induction")
            return True
    return False


def induct_if_typical(goal: Poly, finish: Finish) -> bool:
    """Cutting a triangular sum, or splitting on the base of a geometric one, takes far longer."""
    inside = [
        atoms.opened(a) for a in atoms.inner_atoms(goal, under_binders=True) if isinstance(a.kind, sums.Sum)
    ]
    is_typical = any(
        body.has(exponentials.Power)
        or any(set(end.variables) - set(goal.variables) for end in atoms.ends_of(indices))
        for indices, body in inside
    )
    return (is_typical or goal.has(MatrixPower)) and induct(goal, finish)


def _counters(goal: Poly) -> Iterator[tuple[Atom, Poly]]:
    """What to count with, and where to start."""
    free = atoms.free_atoms(goal)
    has_recurrence = any(fact.variables for fact in current().knowledge.equations)
    for atom in atoms.inner_atoms(goal, under_binders=True):
        ends: list[Poly] = []
        starts = [as_poly(value) for value in (1, 0, 2)]
        if isinstance(atom.kind, (sums.Sum, products.Product)):
            for variable in atoms.opened(atom)[0]:
                if variable.range.sort == INTEGER:
                    lower, upper = ranges.ends(variable.range)
                    ends.append(upper)
                    if lower.constant is None and set(goal.variables).issuperset(lower.variables):
                        starts[:0] = [lower - 1 - upper.offset, lower - upper.offset]
        elif isinstance(atom.kind, MatrixPower):
            ends.append(atom.operands[1])
        elif has_recurrence and isinstance(atom.kind, Named):
            ends += atom.operands
        for counter in (part for end in ends for part in end.atoms if part in free):
            if counter.kind.is_whole(counter) and not counter.head.operands:
                usable = [
                    s for s in starts if counter not in s.atoms and signs.is_nonnegative(counter.poly - s)
                ]
                yield from ((counter, start) for start in usable[:2])


def _from(goal: Poly, counter: Atom, first: Poly, finish: Finish) -> bool:
    """The hypotheses go on speaking of the counter itself, while a new index climbs up to it."""

    def at(value: Poly) -> Poly:
        if counter.kind is atoms.INDEX:
            return substitution.substitute(goal, {counter.arguments[0]: value})
        return substitution.replace_atom(goal, counter, value)

    anywhere = atoms.value_of(ranges.index_over(first, counter.poly))
    if not signs.is_defined(at(anywhere)) or not finish(at(first)):
        return False
    index = atoms.value_of(ranges.index_over(first, counter.poly - 1))
    before, after = alignment.aligned([at(index), at(index + 1)])
    if not factoring.numerator(after - before):
        return True
    is_a_sum = goal.has(sums.Sum) and not goal.has(MatrixPower)
    if is_a_sum and attempt(lambda: finish(after - before), current().budget.left // 3):
        return True
    # What is claimed of every entry may be assumed of every entry.
    tied = {*counter.arguments, *first.variables}
    entries = tuple(v for v in goal.variables if v not in tied and _is_entry(v, at(anywhere), goal))
    with knowledge.assuming(Known(before, NULL, entries)):
        return finish(after)


def _is_entry(index: Variable, general: Poly, goal: Poly) -> bool:
    """Whether the index runs over a fixed range, and nothing else is known of it."""
    ends = atoms.ends_of(general.variables)
    is_fixed = not any(index in end.variables for end in ends) and index.range.sort == INTEGER
    return is_fixed and is_arbitrary(index, goal)
