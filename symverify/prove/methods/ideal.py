"""Combining equations: the goal as a sum of multiples of the hypotheses, of P·(1/P) − 1 and of M M⁻¹ − I.

It cannot use an equation inside a function or a denominator, and finds only the multiples that share a
term with the goal, or with a multiple already found, within a few rounds.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from symverify.prove.form import (
    atoms,
    brackets,
    knowledge,
    matrices,
    matrix_powers,
    powers,
    ranges,
    substitution,
    sums,
)
from symverify.prove.form.poly import ONE, Monomial, Poly, Variable, product, term
from symverify.prove.form.workspace import NoRuleError, current, note
from symverify.prove.methods.goals import Finish, essence
from symverify.prove.methods.span import Reasons, Span
from symverify.prove.methods.subterms import View, matches, views

_ROUNDS = 4
_MOST_REWRITES = 12
_MOST_MONOMIALS = 1500
_INVERSE = frozenset(["a matrix times its inverse is the identity"])
_FRACTION = frozenset(["cancelling a denominator"])


class _Relation(NamedTuple):
    """`poly` is 0 for all values of the `unknowns`."""

    poly: Poly
    unknowns: tuple[Variable, ...]
    reasons: Reasons
    patterns: list[View]


def _relation(poly: Poly, unknowns: tuple[Variable, ...], reasons: Reasons) -> _Relation:
    return _Relation(
        poly, unknowns, reasons, [v for m in poly.terms if (v := next(views(m), None)) is not None]
    )


def rewrite(goal: Poly, finish: Finish) -> bool:
    return combine(goal, finish, rounds=0)


def combine(goal: Poly, finish: Finish, rounds: int = _ROUNDS) -> bool:
    rest, reasons = remainder(goal, rounds)
    if not rest:
        credit(reasons)
    return not rest


def credit(reasons: Reasons) -> None:
    current().used.update(reason for reason in reasons if isinstance(reason, int))
    current().needed.update(reason for reason in reasons if isinstance(reason, int))
    for rule in sorted(reason for reason in reasons if isinstance(reason, str)):
        note(rule)


def remainder(goal: Poly, rounds: int = _ROUNDS) -> tuple[Poly, Reasons]:
    """A form of the same value that is as small as the relations could make it."""
    multiples, span = _Multiples(), Span()
    expanded: set[Monomial] = set()
    waiting = dict.fromkeys(goal.terms)

    def expand(monomials: list[Monomial], least: int) -> None:
        for monomial in monomials:
            expanded.add(monomial)
            for row, reasons in multiples.through(monomial, least):
                span.add(row, reasons)
                waiting.update(dict.fromkeys(row.terms))

    rest, reasons = goal, Reasons()
    for round_ in range(rounds + 1):
        # Rewriting the remainder goes deep cheaply; the wider rounds find what rewriting alone misses.
        for _ in range(_MOST_REWRITES):
            if not (new := [monomial for monomial in rest.terms if monomial not in expanded]):
                break
            expand(new, 1)
            rest, reasons = span.reduced(goal)
        if not rest or round_ == rounds or len(waiting) > _MOST_MONOMIALS:
            break
        if round_ == 1:
            expand(list(goal.terms), 0)
        expand([monomial for monomial in waiting if monomial not in expanded], 1)
        rest, reasons = span.reduced(goal)
    return rest, reasons


class _Multiples:
    def __init__(self) -> None:
        self.hypotheses = []
        for fact in current().knowledge.equations:
            core = essence(fact.poly)
            spellings = [core] if set(fact.poly.variables) <= set(core.variables) else [fact.poly]
            if fact.poly.has(powers.Group) and fact.poly not in spellings:
                spellings.append(fact.poly)
            self.hypotheses += [_relation(poly, fact.variables, fact.sources) for poly in spellings]
        self.inverses: dict[Poly, list[_Relation]] = {}
        self.seen: set[Poly] = set()

    def through(self, monomial: Monomial, least: int) -> Iterator[tuple[Poly, Reasons]]:
        """Forms that are 0 and have this term."""
        for view in views(monomial):
            for relation in (*self.hypotheses, *self._local(view)):
                for row in self._rows(relation, view, least):
                    if row and row not in self.seen:
                        self.seen.add(row)
                        yield row, relation.reasons
            for row in _absorbed(view):
                yield term(monomial) - row, _FRACTION

    def _rows(self, relation: _Relation, view: View, least: int) -> Iterator[Poly]:
        for pattern in relation.patterns:
            for binding, cofactor, used in matches(pattern, relation.unknowns, view, least):
                is_captured = any(variable in used for variable in relation.poly.variables)
                if not is_captured and knowledge.binds_in_range(relation.unknowns, binding):
                    try:
                        yield view.summed(cofactor * substitution.substitute(relation.poly, binding), used)
                    except NoRuleError:
                        continue

    def _local(self, view: View) -> Iterator[_Relation]:
        """What holds because the view's own factors are defined."""
        functions: dict[Poly, None] = {}
        for atom, exponent in view.factors:
            if isinstance(atom.kind, powers.Group) and exponent < 0:
                poly = atom.operands[0] * term([(atom, exponent)]) - product([(atom, exponent + 1)])
                relation = _relation(poly, (), _FRACTION)
                yield relation._replace(
                    patterns=[p for p in relation.patterns if (atom, exponent) in p.factors]
                )
            elif isinstance(atom.kind, matrices.Inverse):
                functions[atom.operands[0]] = None
            elif isinstance(atom.kind, matrix_powers.MatrixPower):
                yield from _of_power(matrices.unpacked(atom.operands[0]), atom.operands[1])
        for function in functions:
            if function not in self.inverses:
                self.inverses[function] = list(_of_inverse(matrices.unpacked(function)))
            yield from self.inverses[function]


def _of_inverse(matrix: matrices.Square) -> Iterator[_Relation]:
    inverse = matrices.inverse(matrix)
    row, column, inner = (ranges.index_over(ONE, matrix.size) for _ in range(3))
    i, j, k = map(atoms.value_of, (row, column, inner))
    is_symmetric = matrix.at(i, j) == matrix.at(j, i)
    for body in (inverse(i, k) * matrix.at(k, j), matrix.at(i, k) * inverse(k, j))[is_symmetric:]:
        if poly := sums.sum_over([inner], body) - brackets.delta(i - j):
            relation = _relation(poly, (row, column), _INVERSE)
            yield relation._replace(
                patterns=[p for p in relation.patterns if term(p.factors).has(matrices.Inverse)]
            )


def _of_power(matrix: matrices.Square, exponent: Poly) -> Iterator[_Relation]:
    power, times = matrix_powers.power(matrix, exponent), matrix_powers.times
    row, column = (ranges.index_over(ONE, matrix.size) for _ in range(2))
    i, j = map(atoms.value_of, (row, column))
    following = matrix_powers.power(matrix, exponent + 1)(i, j)
    for longer in (times(matrix.at, power, matrix.size), times(power, matrix.at, matrix.size)):
        if poly := longer(i, j) - following:
            yield _relation(poly, (row, column), frozenset(["a matrix commutes with its powers"]))


def _absorbed(view: View) -> Iterator[Poly]:
    """The view's value again, with a sum that it divides by, or takes a root of, summed first."""
    for atom, exponent in view.factors:
        if isinstance(atom.kind, sums.Sum) and (exponent < 0 or exponent.denominator != 1):
            for pattern in list(views(((atom, 1),)))[:1]:
                for _, cofactor, used in matches(pattern, (), view):
                    if not any(variable in used for variable in atom.arguments):
                        yield view.summed(cofactor * atom.poly, used)
