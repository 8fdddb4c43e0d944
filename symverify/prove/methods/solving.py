"""Solving an equation among the hypotheses for one unknown, and putting the solution everywhere.

It cannot solve for an unknown that appears to two different powers, or behind a coefficient that may be 0.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import islice, permutations
from typing import NamedTuple

from symverify.core.expr import Domain
from symverify.prove.form import (
    atoms,
    exponentials,
    knowledge,
    matching,
    matrices,
    powers,
    ranges,
    signs,
    substitution,
    sums,
    symbols,
)
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import ANY_SIGN, NULL, ONE, ZERO, Atom, Poly, Rational, Variable, collect, term
from symverify.prove.form.workspace import NoRuleError, attempt, current, note
from symverify.prove.methods.cases import is_impossible
from symverify.prove.methods.goals import Finish, essence

Change = Callable[[Poly], Poly]
_MOST_TRIED = 3


class Solution(NamedTuple):
    """`atom` equals `value`, for all values of the fact's variables."""

    fact: Known
    atom: Atom
    value: Poly
    spares_arguments: bool = False
    """Whether the arguments of arbitrary functions are left as they are."""

    def put_in(self, poly: Poly, above: Rational | None = None) -> Poly:
        """In a recurrence, only members whose indices are shifted by more than `above` are replaced."""
        variables, kind = self.fact.variables, self.atom.kind
        if kind is atoms.INDEX:
            return substitution.substitute(poly, {self.atom.arguments[0]: self.value})

        def direct(atom: Atom) -> Poly | None:
            if above is not None and _shift(atom) <= above:
                return None
            for binding in matching.match_atom(self.atom, atom, variables, {}):
                is_same = len(binding) == len(variables) and (
                    substitution.substitute(self.atom.poly, binding) == atom.poly
                )
                if is_same and knowledge.binds_in_range(variables, binding):
                    return substitution.substitute(self.value, binding)
            return None

        def touches(atom: Atom) -> bool:
            is_spared = self.spares_arguments and isinstance(atom.kind, symbols.Applied) and atom.kind != kind
            return kind in atom.head.kinds and not is_spared

        return substitution.Rewriter(touches, direct)(poly)

    def members_in(self, poly: Poly) -> list[Atom]:
        """The atoms that the solution may speak of."""
        if self.atom.kind not in poly.kinds:
            return []
        inside = atoms.inner_atoms(poly, under_binders=True)
        return [a for a in inside if list(matching.match_atom(self.atom, a, self.fact.variables, {}))]

    @property
    def is_recurrence(self) -> bool:
        return bool(self.fact.variables and self.members_in(self.value))


def _shift(atom: Atom) -> Rational:
    return 0 if atom.head.bound else sum(operand.offset for operand in atom.operands)


def substitute_solution(goal: Poly, finish: Finish) -> bool:
    found = [solution for fact in _relevant(goal) for solution in solutions(fact)]
    found.sort(key=partial(_cost, goal))
    useful = (solution for solution in found if _is_useful(goal, solution))
    for solution in islice(useful, _MOST_TRIED):
        if attempt(partial(_using, goal, solution, finish), current().budget.left * 4 // 5):
            return True
    return False


def _relevant(goal: Poly) -> list[Known]:
    """The equations, and the instances that the goal asks for of those that cannot be solved whole."""
    equations = current().knowledge.equations
    if not any(fact.variables for fact in equations):
        return equations
    return equations + [f for f in knowledge.instances(goal) if f.signs == NULL and f not in equations][:8]


def _cost(goal: Poly, solution: Solution) -> tuple[bool, ...]:
    kind, value = solution.atom.kind, solution.value
    return (
        kind is not atoms.INDEX,
        kind not in goal.kinds,
        next(iter(solution.fact.poly.terms)) != ((solution.atom, 1),),
        not isinstance(kind, symbols.Named),
        kind.is_whole(solution.atom) and not signs.is_whole(value),
        any(exponent < 0 for monomial in value.terms for _, exponent in monomial),
        not solution.fact.variables,
        len(value) > 1,
    )


def change_for(goal: Poly, solution: Solution) -> Change:
    if not solution.is_recurrence:
        return solution.put_in
    shifts = [_shift(solution.atom) - 1, *map(_shift, solution.members_in(goal))]
    return partial(solution.put_in, above=min(shifts))


def _is_useful(goal: Poly, solution: Solution) -> bool:
    others = [fact.poly for fact in current().knowledge.equations if fact is not solution.fact]
    change = change_for(goal, solution)
    is_whole_fact = solution.fact in current().knowledge.facts and not solution.is_recurrence
    try:
        return any(change(poly) != poly for poly in [goal, *(others if is_whole_fact else ())])
    except NoRuleError:
        return False


def _using(goal: Poly, solution: Solution, finish: Finish) -> bool:
    note("substituting from an equation")
    change = change_for(goal, solution)
    current().used.update(solution.fact.sources if change(goal) != goal else ())
    if solution.is_recurrence:
        return finish(change(goal))
    with knowledge.rewriting(change, by=solution.fact):
        for fact in inherited(solution):
            knowledge.learn(fact)
        return is_impossible() or finish(change(goal))


def inherited(solution: Solution) -> Iterator[Known]:
    """What the unknown's own kind says of it, now said of its value."""
    fact, atom, value, _ = solution
    for bound, known in [(atom.poly, atom.kind.signs(atom)), *atom.kind.bounds(atom)]:
        if known != ANY_SIGN:
            yield Known(substitution.replace_atom(bound, atom, value), known, fact.variables, fact.sources)


def solutions(fact: Known, of_systems: bool = True) -> Iterator[Solution]:
    equation = essence(fact.poly)
    yield from _admissible(fact, _isolated(equation))
    if fact.variables and of_systems:
        yield from _of_linear_system(fact, equation)


def as_written(fact: Known) -> Solution | None:
    """For an equation whose left side is one atom. That needs no factoring and no signs."""
    atom = term(next(iter(fact.poly.terms), ())).atom
    if (
        atom is None
        or atom.kind is atoms.INDEX
        or not (atom.kind.is_member or atom.head.bound or atom.poly.has(symbols.Applied))
    ):
        return None
    return next(
        _admissible(fact, (pair for pair in _isolated(fact.poly, atom.alone) if pair[0] == atom)), None
    )


def _admissible(fact: Known, found: Iterator[tuple[Atom, Poly]]) -> Iterator[Solution]:
    for atom, value in found:
        if set(fact.variables) <= set(atom.arguments) and not (atom.kind is atoms.INDEX and fact.variables):
            solution = Solution(fact, atom, value)
            if all(_shift(member) < _shift(atom) for member in solution.members_in(value)):
                yield solution


def _isolated(equation: Poly, among: Poly | None = None) -> Iterator[tuple[Atom, Poly]]:
    """Atoms with the values that the equation gives them, looking through functions that can be undone."""
    inside = equation.atoms if among is None else atoms.inner_atoms(among)
    for atom in (atom for atom in equation.atoms if atom in inside):
        groups = collect(equation, atom.__eq__)
        exponents = [monomial[0][1] for monomial in groups if monomial]
        if len(exponents) != 1 or _is_elsewhere(atom, list(groups.values())):
            continue
        [exponent], scale = exponents, groups[((atom, exponents[0]),)]
        is_unique = exponent == 1 or exponent.denominator != 1 or signs.is_nonnegative(atom.poly)
        if not signs.is_nonzero(scale) or not (is_unique or exponent % 2 == 1):
            continue
        try:
            value = -groups.get((), ZERO) / scale
            value = (
                value ** (1 / Fraction(exponent)) if is_unique else exponentials.power(value, ONE / exponent)
            )
            inner = _undone(atom, value)
        except NoRuleError:
            continue
        if inner is not None:
            yield from _isolated(essence(inner), atom.operands[0])
        elif atom.kind is not atoms.INDEX or (signs.is_whole(value) or not atom.kind.is_whole(atom)):
            yield atom, value


def _is_elsewhere(atom: Atom, parts: list[Poly]) -> bool:
    if atom.kind is atoms.INDEX:
        return any(atom.arguments[0] in part.variables for part in parts)
    return any(atom.kind in part.kinds and atom in atoms.free_atoms(part) for part in parts)


def _undone(atom: Atom, value: Poly) -> Poly | None:
    """An equation for the operand of a function that has this value."""
    if isinstance(atom.kind, exponentials.Exp):
        return atom.operands[0] - exponentials.log(value)
    if isinstance(atom.kind, exponentials.Log):
        return powers.absolute(atom.operands[0]) - exponentials.exp(value)
    return atom.operands[0] - value if isinstance(atom.kind, powers.Group) else None


def _of_linear_system(fact: Known, equation: Poly) -> Iterator[Solution]:
    """M w = b for an invertible M, where the other indices of w go along unchanged."""
    inside = atoms.inner_atoms(equation, under_binders=True)
    unknowns = {a.kind: len(a.operands) for a in inside if isinstance(a.kind, symbols.Named)}
    for kind, count in unknowns.items():
        if count == len(fact.variables) <= 2 and kind.domain is Domain.REAL and not kind.properties:
            for order in permutations(fact.variables):
                for joined in order:
                    try:
                        solution = _solved_along(fact, equation, kind, order, joined)
                    except NoRuleError:
                        continue
                    yield from [solution] if solution else []


def _solved_along(
    fact: Known, equation: Poly, kind: symbols.Named, order: tuple[Variable, ...], joined: Variable
) -> Solution | None:
    _, lower, upper = joined.range
    if lower != ONE or upper is None or upper.variables:
        return None
    inner = ranges.index_over(ONE, upper)
    place = [atoms.value_of(inner if variable == joined else variable) for variable in order]
    matrix = matrices.Square(joined, inner, symbols.by_entry(kind, place)(equation))
    rest = equation - sums.sum_over([inner], matrix.body * kind.build(*place))
    if kind in matrix.body.kinds or kind in rest.kinds or not matrix.parts()[1]:
        return None
    if not signs.is_nonzero(matrices.determinant(matrix)):
        return None
    k = atoms.value_of(inner)
    body = matrices.inverse(matrix)(atoms.value_of(joined), k) * substitution.substitute(rest, {joined: k})
    [(monomial, _)] = kind.build(*map(atoms.value_of, order))
    atom = term(monomial).atom
    return None if atom is None else Solution(fact, atom, -sums.sum_over([inner], body))
