"""The order of drawing: which names the equations give, and in what order the other facts are met.

A name with a formula is computed when it is read, from the free names. It follows them when the solver or
a search moves them, so its equation is never solved again.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from random import Random
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.expr import Domain, Expr
from symverify.core.traverse import contains, free_symbols, walk
from symverify.numeric.points.patterns import Formula, lag, members_in, quantified_parts, split_index
from symverify.numeric.points.point import Formulas
from symverify.numeric.points.prepared import PreparedClaim
from symverify.numeric.premises.isolation import Solution, solutions
from symverify.numeric.premises.moments import Equation, moment_formulas

USUAL, COMPLETE, SHUFFLED, NO_FORMULAS = range(4)
"""The variants. `COMPLETE` has only formulas that lose no solution; any above these is shuffled too."""


class Order(NamedTuple):
    formulas: Formulas
    facts: tuple[Expr, ...]
    """An equation that has a name to itself comes after those that do not."""
    is_complete: bool
    """Whether the formulas lose no solution."""
    open_equations: int
    """How many are left to the solver."""


def order_of_drawing(prepared: PreparedClaim, variant: int = USUAL) -> Order:
    restricted = frozenset(prepared.bounds) & frozenset(m.name for f in prepared.facts for m in members_in(f))
    return _order(prepared.facts, restricted, prepared.tables.subjects, variant)


@lru_cache(maxsize=512)
def _order(
    facts: tuple[Expr, ...], restricted: frozenset[str], kept_free: frozenset[str], variant: int
) -> Order:
    equations = [
        (part, ranges)
        for fact in facts
        for part, ranges in quantified_parts(fact)
        if isinstance(part, x.Relation) and part.sign == "="
    ]
    choice = _Choice(equations, restricted, variant)
    if variant != NO_FORMULAS:
        sampled = {m.name for f in facts if isinstance(f, x.Sample) and f.identical for m in f.members}
        independent = {m.name for f in facts if isinstance(f, x.Sample) for m in f.members}
        choice.take_moments(restricted | sampled, independent)
        choice.take_solutions(kept_free | independent)
    left_over = {equation for equation, _ in choice.open}
    hard = [fact for fact in facts if any(part in left_over for part, _ in quantified_parts(fact))]
    ordered = (*_peeled(hard, choice.formulas), *(fact for fact in facts if fact not in hard))
    return Order(dict(choice.formulas), ordered, choice.is_complete, len(hard))


class _Choice:
    """Of one formula for as many equations as can have one."""

    def __init__(self, equations: list[Equation], restricted: Collection[str], variant: int) -> None:
        self.open = list(equations)
        self.formulas: dict[str, list[Formula]] = defaultdict(list)
        self.is_complete = True
        self._restricted = restricted
        self._variant = variant
        self._uses = Counter(name for equation, _ in equations for name in _names(equation))
        self._needs: dict[str, set[str]] = defaultdict(set)
        """For each name, those that its formulas need at the same index or a later one."""

    def take_moments(self, kept_free: Collection[str], independent: Collection[str]) -> None:
        if not any(contains(equation, x.Expectation) for equation, _ in self.open):
            return
        for formula, met in list(moment_formulas(self.open)):
            name = formula.pattern.member.name
            others = {m.name for m in members_in(formula.value) if isinstance(m, x.Random)} - {name}
            is_free = name not in kept_free and not (others and name in independent)
            if is_free and all(one in self.open for one in met) and self._fits(formula):
                self._take(formula, met)

    def take_solutions(self, kept_free: Collection[str]) -> None:
        """The equation with the fewest solutions left chooses first."""
        options = {one: self._ranked(one, kept_free) for one in self.open}
        while options := {
            one: fitting
            for one, found in options.items()
            if one in self.open and (fitting := [s for s in found if self._fits(s.formula)])
        }:
            equation = min(options, key=lambda one: len(options[one]))
            best = options[equation][0]
            self.is_complete &= best.is_complete
            self._take(best.formula, [equation])

    def _ranked(self, equation: Equation, kept_free: Collection[str]) -> list[Solution]:
        found = [
            solution
            for solution in solutions(*equation)
            if solution.formula.pattern.member.name not in kept_free
            and (solution.is_complete or self._variant != COMPLETE)
        ]
        if self._variant > COMPLETE:
            Random(self._variant).shuffle(found)
            return found
        return sorted(found, key=self._drawbacks)

    def _drawbacks(self, solution: Solution) -> tuple[int, ...]:
        formula = solution.formula
        member = formula.pattern.member
        is_declared = isinstance(member, x.Symbol) and bool(
            member.properties or member.domain is Domain.NATURAL
        )
        is_recurrence = any(other.name == member.name for other in members_in(formula.value))
        return (
            not solution.is_rational,
            not (is_recurrence and formula.is_direct),
            is_declared or member.name in self._restricted,
            not formula.is_direct,
            not solution.is_complete,
            self._uses[member.name],
        )

    def _fits(self, formula: Formula) -> bool:
        """Whether its members have no formula yet, and none of what it needs waits for them."""
        member = formula.pattern.member
        if any(_overlap(formula, other) for other in self.formulas.get(member.name, ())):
            return False
        reached, pending = set(), list(_needed(formula))
        while pending:
            if (name := pending.pop()) not in reached:
                reached.add(name)
                pending += self._needs.get(name, ())
        return member.name not in reached

    def _take(self, formula: Formula, met: list[Equation]) -> None:
        name = formula.pattern.member.name
        # A stated first member goes before a recurrence that might reach it.
        self.formulas[name].insert(len(self.formulas[name]) if formula.pattern.ranges else 0, formula)
        self._needs[name].update(_needed(formula))
        self.open = [one for one in self.open if one not in met]


def _needed(formula: Formula) -> Iterator[str]:
    member = formula.pattern.member
    others = (one for one in members_in(formula.value) if one.name != member.name)
    return (one.name for one in others if lag(member, one) <= 0)


def _overlap(first: Formula, second: Formula) -> bool:
    """Whether they are for the same members, as far as their form shows."""
    a, b = first.pattern, second.pattern
    if a.is_universal or b.is_universal:
        return True
    if a.ranges and b.ranges and any(slot and slot.scale != 1 for slot in a.slots):
        return a.slots == b.slots
    if a.ranges and b.ranges:
        return first.equation != second.equation and [r.lower for r in a.ranges] == [
            r.lower for r in b.ranges
        ]
    return list(map(split_index, a.member.indices)) == list(map(split_index, b.member.indices))


def _names(tree: Expr) -> set[str]:
    """Of all that could be solved for."""
    kinds = (x.Random, x.Apply, x.Density)
    named = (node.name for node in walk(tree) if isinstance(node, kinds)) if contains(tree, kinds) else ()
    return {*(name for name, one in free_symbols(tree).items() if one.domain is not Domain.NATURAL), *named}


def _peeled(facts: list[Expr], formulas: Formulas) -> list[Expr]:
    """Solving a later one for a name of its own leaves the earlier ones met."""
    if len(facts) < 2:
        return facts
    names = {fact: _free_names(fact, formulas) for fact in facts}
    last: list[Expr] = []
    while own := [f for f in names if names[f].difference(*(names[g] for g in names if g is not f))]:
        last.append(own[-1])
        del names[own[-1]]
    return [*names, *reversed(last)]


def _free_names(fact: Expr, formulas: Formulas) -> set[str]:
    reached, pending = set(), list(_names(fact))
    while pending:
        if (name := pending.pop()) not in reached:
            reached.add(name)
            pending += [other for formula in formulas.get(name, ()) for other in _names(formula.value)]
    return reached - formulas.keys()
