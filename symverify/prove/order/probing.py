"""The signs that a form takes at a few points, with small sizes. No proof rests on it: it steers the search.

It sees nothing of a form that holds an inverse or an arbitrary function, or whose unknowns obey an equation
other than that the members of a family have a given sum.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from math import prod
from random import Random
from typing import Any

from symverify.core.expr import Domain
from symverify.prove.form import (
    atoms,
    brackets,
    exponentials,
    extrema,
    products,
    ranges,
    signs,
    sums,
    symbols,
)
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import (
    INTEGER,
    NEGATIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Atom,
    Kind,
    Poly,
    Signs,
    Variable,
)
from symverify.prove.form.workspace import NoRuleError, current, spend
from symverify.prove.order import summands
from symverify.prove.order.goals import related_facts

_POINTS = 16
_MOST_MISSES = 8
_DRAWS = 12
_PRECISION_BITS = 128
_LONGEST_RANGE = 8
_STEPS_PER_UNIT = 4
_SCALES = (Fraction(1, 50), Fraction(1, 3), Fraction(1), Fraction(1), Fraction(2), Fraction(5), Fraction(20))
_Formula = Callable[[], Any]
_FOLDS: dict[type[Kind], Callable[[Any], Any]] = {
    sums.Sum: sum,
    products.Product: prod,
    extrema.Maximum: lambda balls: reduce(lambda first, second: first.max(second), balls),
}


class _MissError(Exception):
    """This point is of no use."""


def signs_seen(poly: Poly) -> Signs:
    memo = current().knowledge.memo
    key = ("seen", poly)
    if key not in memo:
        try:
            memo[key] = _Probe().signs_of(poly)
        except NoRuleError:
            memo[key] = 0
    found: Signs = memo[key]
    return found


def _sign(ball: Any) -> Signs:
    """No sign at all where the value is undefined or too close to 0 to tell."""
    return POSITIVE if ball > 0 else NEGATIVE if ball < 0 else NULL if ball == 0 else 0


def _is_about(fact: Known, families: list[symbols.Named]) -> bool:
    """Whether it speaks of all the members of one of these families."""
    is_general = bool(fact.variables) or fact.poly.has(atoms.Binding)
    return is_general and not fact.poly.kinds.isdisjoint(families)


def _traits(member: Atom) -> tuple[Signs, bool]:
    """The signs to draw a family's members with, and whether they are at most 1."""
    memo = current().memo
    key = ("traits", member.kind)
    if key not in memo:
        known = signs.of(member.poly)
        memo[key] = known, not known & NEGATIVE and signs.is_nonnegative(1 - member.poly)
    found: tuple[Signs, bool] = memo[key]
    return found


def _whole(ball: Any) -> int:
    if (value := ball.unique_fmpz()) is None:
        raise _MissError
    return int(value)


class _Probe:
    """Plain unknowns are drawn one by one until their hypotheses hold; a family's members when first used."""

    def __init__(self) -> None:
        import flint

        self.ball = flint.arb
        self.precision = flint.ctx.workprec(_PRECISION_BITS)
        self.random = Random(0)
        self.values: dict[Atom, Any] = {}
        self.members: dict[tuple[Any, ...], Any] = {}
        self.leaves: set[Atom] = set()
        self.has_ranges = False
        self.steps = 0

    def signs_of(self, poly: Poly) -> Signs:
        with self.precision:
            formula = self._formula(poly)
            families = [
                kind for kind in poly.kinds if isinstance(kind, symbols.Named) and kind.domain is Domain.REAL
            ]
            general = [f for f in current().knowledge.facts if _is_about(f, families)]
            checks = [self._check(fact) for fact in dict.fromkeys((*related_facts(poly), *general))]
            order = sorted(
                self.leaves, key=lambda leaf: (leaf.kind is atoms.INDEX, not leaf.kind.is_whole(leaf), leaf)
            )
            due = [(max(map(order.index, leaves), default=-1), check) for leaves, check in checks]
            seen, misses = 0, 0
            for _ in range(_POINTS + _MOST_MISSES if order or poly.has(symbols.Named) else 1):
                try:
                    self._draw_point(order, due)
                    seen |= _sign(formula())
                except _MissError:
                    misses += 1
                spend(1 + self.steps // _STEPS_PER_UNIT)
                self.steps = 0
                if seen & NONZERO == NONZERO or (misses >= _MOST_MISSES and not seen):
                    break
            return seen

    def _draw_point(self, order: list[Atom], due: list[tuple[int, Callable[[], bool]]]) -> None:
        self.members.clear()
        for position, leaf in enumerate(order):
            for _ in range(_DRAWS):
                self.values[leaf] = self._number(leaf.kind.is_whole(leaf))
                if leaf.kind is not atoms.INDEX and leaf.kind.is_whole(leaf):
                    self.members.clear()
                try:
                    if all(check() for place, check in due if place == position):
                        break
                except _MissError:
                    continue
            else:
                raise _MissError
        if not all(check() for place, check in due if place < 0):
            raise _MissError

    def _number(self, is_whole: bool) -> Any:
        if is_whole and self.has_ranges:
            return self.ball(self.random.choice((0, 1, 2, 2, 3, 3)))
        value = self.random.choice(_SCALES) * Fraction(self.random.randrange(-1000, 1001), 997)
        return self.ball(round(value)) if is_whole else self.ball(value.numerator) / value.denominator

    def _check(self, fact: Known) -> tuple[set[Atom], Callable[[], bool]]:
        """The unknowns that a hypothesis needs, and its test."""
        outer, self.leaves = self.leaves, set()
        formula, each = self._formula(fact.poly), self._assignments(fact.variables)
        own = self.leaves
        self.leaves = outer | own
        # An equation is met if its ball holds 0.
        return own, lambda: all((_sign(formula()) or NULL) & fact.signs for _ in each())

    def _assignments(self, variables: Sequence[Variable]) -> Callable[[], Iterator[None]]:
        """Sets the variables to each of their values in turn; an endless range to its first few."""
        if not variables:
            return lambda: iter([None])
        sort, *ends = variables[0].range
        if sort != INTEGER:
            raise NoRuleError("only whole indices are tried")
        self.has_ranges = True
        rest, [leaf] = self._assignments(variables[1:]), atoms.value_of(variables[0]).atoms
        lower, upper = (self._formula(end) if isinstance(end, Poly) else None for end in ends)
        self.leaves.discard(leaf)

        def each() -> Iterator[None]:
            first = _whole(lower()) if lower else 0
            last = _whole(upper()) if upper else first + 4
            if last - first > _LONGEST_RANGE:
                raise _MissError
            for value in range(first, last + 1):
                self.values[leaf] = self.ball(value)
                yield from rest()

        return each

    def _formula(self, poly: Poly) -> _Formula:
        parts = {atom: self._of_atom(atom) for atom in poly.atoms}
        terms = [
            (
                signs.enclosure(value),
                [(a, int(e) if e.denominator == 1 else signs.enclosure(e)) for a, e in monomial],
            )
            for monomial, value in poly
        ]
        zero = self.ball(0)

        def formula() -> Any:
            self.steps += len(terms)
            balls = {atom: part() for atom, part in parts.items()}
            return sum(
                (prod((balls[a] ** e for a, e in factors), start=value) for value, factors in terms), zero
            )

        return formula

    def _of_atom(self, atom: Atom) -> _Formula:
        kind = atom.kind
        if (fold := _FOLDS.get(type(kind))) is not None:
            variables, body = atoms.opened(atom)
            term, each = self._formula(body), self._assignments(variables)
            return lambda: self.ball(fold([term() for _ in each()] or self._of_nothing(kind)))
        if atom.head.bound or (isinstance(kind, symbols.Named) and kind.properties):
            raise NoRuleError("this is not tried")
        if isinstance(kind, (symbols.Named, atoms.Index)) and not atom.operands:
            self.leaves.add(atom)
            return lambda: self.values[atom]
        operands = [self._formula(operand) for operand in atom.operands]
        if isinstance(kind, symbols.Named):
            return self._of_member(atom, operands)
        if isinstance(kind, brackets.Bracket):
            wanted = POSITIVE if isinstance(kind, brackets.Step) else NULL
            return lambda: self.ball(int(_sign(operands[0]()) == wanted))
        if isinstance(kind, exponentials.Power):
            return lambda: operands[0]() ** operands[1]()
        if type(kind).enclose is Kind.enclose:
            raise NoRuleError("this is not tried")
        return lambda: kind.enclose(*(operand() for operand in operands))

    def _of_nothing(self, kind: Kind) -> list[Any]:
        if isinstance(kind, extrema.Maximum):
            raise _MissError
        return []

    def _of_member(self, atom: Atom, operands: list[_Formula]) -> _Formula:
        kind = atom.kind
        known, is_share = _traits(atom)
        count, whole = self._constraint(kind)

        def drawn() -> Any:
            value = self._number(kind.is_whole(atom))
            value = abs(value) if not known & NEGATIVE else value if known & POSITIVE else -abs(value)
            return value / (1 + value) if is_share and not kind.is_whole(atom) else value

        def member() -> Any:
            key = (kind, *(_whole(operand()) for operand in operands))
            if count is not None and whole is not None and (kind, 1) not in self.members:
                shares = [drawn() for _ in range(min(_whole(count()), _LONGEST_RANGE))]
                self.members.update(
                    {(kind, k + 1): share * whole() / sum(shares) for k, share in enumerate(shares)}
                )
            if key not in self.members:
                self.members[key] = drawn()
            return self.members[key]

        return member

    def _constraint(self, kind: Kind) -> tuple[_Formula | None, _Formula | None]:
        """How many members of the family have a given sum, and that sum."""
        for atom, (value, _) in summands.known_values().items():
            [variable, *others], body = atoms.opened(atom)
            member = body.atom
            is_plain = member is not None and member.kind == kind and len(member.operands) == 1
            if is_plain and not others and variable.range.sort == INTEGER and kind not in value.kinds:
                return self._formula(ranges.ends(variable.range)[1]), self._formula(value)
        return None, None
