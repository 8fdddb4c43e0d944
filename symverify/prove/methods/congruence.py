"""Equal arguments give equal values: two atoms of one kind are merged once their operands are shown equal.

It cannot see that different arguments give the same value.
"""

from __future__ import annotations

from functools import partial
from itertools import combinations, islice

from symverify.prove.form import atoms, matrices, substitution, sums
from symverify.prove.form.poly import Atom, Poly
from symverify.prove.form.workspace import attempt, current, note
from symverify.prove.methods.goals import Finish, defined_atoms

_MOST_PAIRS = 16
_UNITS_FOR_ONE = 20_000


def merge_atoms(goal: Poly, finish: Finish) -> bool:
    candidates = [a for a in defined_atoms(goal) if a.head.operands and not isinstance(a.kind, sums.Sum)]
    pairs = (
        (first, second)
        for first, second in combinations(candidates, 2)
        if first.kind == second.kind and not isinstance(first.kind, matrices.Inverse)
    )
    merged, gone = goal, set[Atom]()
    for first, second in islice(pairs, _MOST_PAIRS):
        units = min(_UNITS_FOR_ONE, current().budget.left // 4)
        if gone.isdisjoint((first, second)) and attempt(partial(_are_equal, first, second, finish), units):
            merged = substitution.replace_atom(merged, second, first.poly)
            gone.add(second)
    note("equal arguments give equal values")
    return merged != goal and finish(merged)


def _are_equal(first: Atom, second: Atom, finish: Finish) -> bool:
    if not first.head.bound:
        return len(first.operands) == len(second.operands) and all(
            _have_one_value(a, b, finish) for a, b in zip(first.operands, second.operands, strict=True)
        )
    (variables, body), (others, other_body) = atoms.opened(first), atoms.opened(second)
    if [variable.range for variable in variables] != [variable.range for variable in others]:
        return False
    return _have_one_value(body, other_body.renamed(dict(zip(others, variables, strict=True))), finish)


def _have_one_value(first: Poly, second: Poly, finish: Finish) -> bool:
    if first == second:
        return True
    a, b = first.atom, second.atom
    if a is not None and b is not None and isinstance(a.kind, atoms.Lambda) and a.kind == b.kind:
        return _are_equal(a, b, finish)
    return (first - second).constant is None and finish(first - second)
