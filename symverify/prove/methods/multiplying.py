"""Multiplying an equation by a matrix whose inverse it holds, or by a number that is assumed not to be 0.

It cannot reach an inverse in the middle of a product.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from symverify.prove.form import atoms, knowledge, matrices, ranges, substitution, sums
from symverify.prove.form.poly import NULL, ONE, Poly, Variable
from symverify.prove.form.workspace import attempt, current, note
from symverify.prove.methods import ideal
from symverify.prove.methods.goals import Finish, defined_atoms, is_arbitrary
from symverify.prove.methods.subterms import views

_MOST_FACTORS = 3
_MOST_NUMBERS = 4


def multiply_through(goal: Poly, finish: Finish) -> bool:
    if _by_matrices(goal, _MOST_FACTORS):
        note("multiplying through by an invertible matrix")
        return True
    facts = current().knowledge.facts
    related = {atom for fact in current().knowledge.equations for atom in fact.poly.atoms}
    numbers = [
        f for f in facts if not f.signs & NULL and not f.variables and related.issuperset(f.poly.atoms)
    ]
    for fact in [fact for fact in numbers if len(fact.poly) > 1][:_MOST_NUMBERS]:
        if ideal.combine(goal * fact.poly, finish):
            current().used.update(fact.sources)
            return True
    return False


def multiply_equations(goal: Poly, finish: Finish) -> bool:
    """The same for the hypotheses, such as a gradient by a covariance matrix that was set to 0."""
    new = []
    for fact in current().knowledge.equations:
        poly = fact.poly
        for _ in range(_MOST_FACTORS):
            for index, function in _outermost_inverses(poly):
                if index in fact.variables and _is_row(index, matrices.unpacked(function), poly):
                    poly = _times(function, poly, index)
                    break
        new += [replace(fact, poly=poly)] if poly != fact.poly else []
    note("multiplying through by an invertible matrix")
    with knowledge.assuming(*new):
        return bool(new) and finish(goal)


def _by_matrices(goal: Poly, depth: int) -> bool:
    return any(
        attempt(partial(_multiplied, goal, index, function, depth), current().budget.left // 2)
        for index, function in dict.fromkeys(_outermost_inverses(goal))
        if _is_row(index, matrices.unpacked(function), goal) and is_arbitrary(index, goal)
    )


def _times(function: Poly, poly: Poly, index: Variable) -> Poly:
    matrix = matrices.unpacked(function)
    inner = ranges.index_over(ONE, matrix.size)
    k = atoms.value_of(inner)
    body = matrix.at(atoms.value_of(index), k) * substitution.substitute(poly, {index: k})
    return sums.sum_over([inner], body)


def _multiplied(goal: Poly, index: Variable, function: Poly, depth: int) -> bool:
    rest, reasons = ideal.remainder(_times(function, goal, index), rounds=1)
    ideal.credit(reasons)
    return not rest or (depth > 1 and _by_matrices(rest, depth - 1))


def _outermost_inverses(goal: Poly) -> Iterator[tuple[Variable, Poly]]:
    """A free index, and a matrix whose inverse has that index as its row."""
    defined = {atom.poly for atom in defined_atoms(goal)}
    for monomial in goal.terms:
        for view in views(monomial):
            for atom, _ in view.factors:
                if isinstance(atom.kind, matrices.Inverse) and atom.operands[0] in defined:
                    function, row, column = atom.operands
                    matrix = matrices.unpacked(function)
                    for end, oriented in ((row, matrix), (column, matrix.transposed())):
                        index = atoms.variable_in(end)
                        if index is not None and index in goal.variables:
                            yield index, oriented.closed()


def _is_row(index: Variable, matrix: matrices.Square, poly: Poly) -> bool:
    others = [matrix.body, *atoms.ends_of(poly.variables)]
    return index.range == matrix.row.range and not any(index in other.variables for other in others)
