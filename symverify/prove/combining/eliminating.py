"""Substituting from the equations among the hypotheses, such as an update rule, before combining."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from symverify.prove.form import atoms, knowledge, signs, substitution, symbols
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import NULL, Atom, Poly
from symverify.prove.form.workspace import current
from symverify.prove.methods import solving
from symverify.prove.methods.solving import Solution
from symverify.prove.probability.growth import Mean

_MOST_EQUATIONS = 8
_MOST_STEPS = 3


class Change:
    def __init__(self) -> None:
        self.solutions: list[tuple[Solution, solving.Change]] = []
        self.points: list[Poly] = []
        """The equations that were solved. They may be all that names a point, such as a minimiser."""
        self._done: dict[Atom, tuple[Poly, frozenset[int]]] = {}

    def __call__(self, poly: Poly) -> tuple[Poly, frozenset[int]]:
        """The same value, and the facts that it took."""
        changed = {
            atom: found
            for atom in poly.atoms
            if self.solutions and (found := self._of_atom(atom))[0] not in (atom.alone, atom.poly)
        }
        if not changed:
            return poly, frozenset()
        new = substitution.Rewriter(changed.__contains__, lambda atom: changed[atom][0])(poly)
        return new, frozenset().union(*(sources for _, sources in changed.values()))

    def _of_atom(self, atom: Atom) -> tuple[Poly, frozenset[int]]:
        if atom not in self._done:
            new, sources = atom.alone, frozenset[int]()
            for _ in range(_MOST_STEPS):
                before = new
                for solution, change in self.solutions:
                    if solution.atom.kind in new.kinds and (changed := change(new)) != new:
                        new, sources = changed, sources | solution.fact.sources
                if new == before:
                    break
            self._done[atom] = new, sources
        return self._done[atom]

    def in_argument(self, point: Poly) -> Poly:
        for solution, change in self.solutions:
            if not solution.spares_arguments and solution.atom.kind in point.kinds:
                point = change(point)
        return point

    def add(self, solution: Solution, change: solving.Change) -> None:
        self.solutions.append((solution, change))
        self.points.append(solution.fact.poly)
        self._done.clear()


@contextmanager
def eliminating(goal: Poly) -> Iterator[Change]:
    """Inside it, the hypotheses are changed too."""
    change = Change()
    tried: set[Known] = set()
    spares = _has_plain_arguments([goal, *(fact.poly for fact in current().knowledge.facts)])
    with ExitStack() as stack:
        while len(change.solutions) < _MOST_EQUATIONS:
            fact = next((fact for fact in current().knowledge.equations if fact not in tried), None)
            if fact is None:
                break
            tried.add(fact)
            solution = solving.as_written(fact)
            if solution is None and not fact.poly.has(Mean):
                solution = min(
                    solving.solutions(fact, of_systems=False), key=partial(_rank, fact), default=None
                )
            if solution is not None and _rank(fact, solution)[0] < 2 and _bears_on(goal, change, solution):
                if spares and len(solution.value) > 1:
                    solution = solution._replace(spares_arguments=True)
                change.add(solution, put := solving.change_for(change(goal)[0], solution))
                # An equation for a mean is still needed, to work out the means that combining makes.
                if not solution.is_recurrence and not solution.atom.poly.has(Mean):
                    stack.enter_context(knowledge.rewriting(put, by=fact))
                    for inherited in solving.inherited(solution):
                        knowledge.learn(inherited)
        yield change


def _has_plain_arguments(polys: list[Poly]) -> bool:
    """If so, f(xₖ₊₁) stays as it is, which is shorter and lets a sum telescope."""
    inside = (
        atom
        for poly in polys
        if poly.has(symbols.Applied)
        for atom in atoms.inner_atoms(poly, under_binders=True)
    )
    points = (
        part for a in inside if isinstance(a.kind, symbols.Applied) for part in a.operands[: a.kind.arity]
    )
    return all(len(atoms.applied(point)[1]) <= 1 or signs.is_whole(point) for point in points)


def _bears_on(goal: Poly, change: Change, solution: Solution) -> bool:
    bounds = (fact.poly for fact in current().knowledge.facts if fact.signs != NULL and len(fact.poly) > 1)
    kind = solution.atom.kind
    return bool(current().generalities) or any(kind in poly.kinds for poly in (change(goal)[0], *bounds))


def _rank(fact: Known, solution: Solution) -> tuple[int, bool, bool]:
    """What was written on the left comes first. A scalar equation between quantities is better added."""
    atom = solution.atom
    is_first = next(iter(fact.poly.terms)) == ((atom, 1),)
    is_divided = any(exponent < 0 for monomial in solution.value.terms for _, exponent in monomial)
    is_constant = not solution.value.has((atoms.Binding, symbols.Smooth))
    if atom.kind.is_member or fact.variables or is_constant:
        return 0, not is_first, is_divided
    return 2, not is_first, is_divided
