"""Claims that hold only up to a tolerance, as exact ones: rounded decimals, and `≈`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.claim import Claim
from symverify.core.expr import Expr, Relation
from symverify.core.reasons import Guess
from symverify.core.reasons.trials import TrialGuess
from symverify.core.shapes import is_scalar
from symverify.core.traverse import contains, free_symbols, inline, rational_value, rewrite, walk

_MOST_DECIMALS = 12
_PERCENT = Fraction(1, 100)

Tolerant = tuple[tuple[Guess, ...], tuple[Claim, ...]]
"""The guesses and the claims of a reading that allows for a small difference."""


class _Literal(NamedTuple):
    """A written number: its digits, times a `scale` that holds its sign, power of ten and units."""

    digits: x.Number
    scale: Expr

    @property
    def last_place(self) -> Fraction:
        """The worth of the last significant digit: 0.01 for 2.50, and 100 for 1200."""
        if self.digits.decimals:
            return Fraction(1, 10**self.digits.decimals)
        text = str(self.digits.value)
        return Fraction(10 ** (len(text) - len(text.rstrip("0") or text)))

    def excess(self, exact: Expr) -> Expr:
        """By how much the digits of an exact value exceed these."""
        return (exact if self.scale == x.ONE else exact / self.scale) - self.digits


def _literal(side: Expr) -> _Literal | None:
    match side:
        case x.Number():
            return _Literal(side, x.ONE)
        case x.Neg() if inner := _literal(side.operand):
            return inner._replace(scale=-inner.scale)
        case x.Mul(factors=(first, *rest)) if all(map(_is_scale, rest)) and (inner := _literal(first)):
            return inner._replace(scale=x.Mul((inner.scale, *rest)))
        case x.Div(denominator=below) if contains(below, x.Unit) and _is_scale(below):
            inner = _literal(side.numerator)
            return inner._replace(scale=inner.scale / below) if inner else None
    return None


def _is_scale(factor: Expr) -> bool:
    if isinstance(factor, x.Power):
        is_base = rational_value(factor.base) == 10 or _is_scale(factor.base)
        return is_base and rational_value(factor.exponent) is not None
    if isinstance(factor, (x.Mul, x.Div)):
        return all(part == x.ONE or _is_scale(part) for part in factor.children)
    return isinstance(factor, x.Unit)


def _entries(relation: Relation) -> Iterator[list[tuple[Expr, Expr]]]:
    """For each side in turn, its written entries paired with those of the other side."""
    for written, exact in ((relation.right, relation.left), (relation.left, relation.right)):
        if is_scalar(written):
            yield [(written, exact)]
        elif isinstance(written, x.Blocks) and all(map(is_scalar, written.children)):
            yield [
                (entry, x.Entry(exact, x.wrap(row), x.wrap(column)))
                for row, entries in enumerate(written.rows, 1)
                for column, entry in enumerate(entries, 1)
            ]


def rounded_readings(claim: Claim) -> Iterator[Tolerant]:
    """A side that is one decimal, or a matrix of them, may be the nearest one or the exact one cut off.

    If other numbers must be rounded too, that is a constraint, and decides nothing.
    """
    relation = inline(claim.relation)
    assert isinstance(relation, Relation)
    if relation.sign != "=" or not contains(relation, x.Number):
        return
    for pairs in _entries(relation):
        literals = [_literal(written) for written, _ in pairs]
        if rounded := [
            written for (written, _), one in zip(pairs, literals, strict=True) if one and one.digits.decimals
        ]:
            bounds = [
                bound for pair, one in zip(pairs, literals, strict=True) for bound in _rounding(*pair, one)
            ]
            guess = Guess(TrialGuess.ROUNDED, (rounded[0] if len(pairs) == 1 else "each entry",))
            yield (guess,), tuple(replace(claim, relation=bound) for bound in bounds)
            break
    if slack := _slack(relation):
        within = Relation(_magnitude(relation.left - relation.right), "<=", x.Add((x.ZERO, *slack)))
        yield (Guess(TrialGuess.ALL_ROUNDED),), (replace(claim, relation=within),)


def _rounding(written: Expr, exact: Expr, literal: _Literal | None) -> list[Relation]:
    if literal is None or not literal.digits.decimals:
        return [Relation(exact, "=", written)]
    excess, place = literal.excess(exact), literal.last_place
    return [Relation(excess, ">=", x.wrap(-place / 2)), Relation(excess, "<", x.wrap(place))]


def _slack(relation: Relation) -> list[Expr]:
    """How far each number that looks rounded could move the difference of the sides."""
    halves = {
        node: Fraction(1, 2 * 10**node.decimals)
        for node in walk(relation)
        if isinstance(node, x.Number) and node.decimals and node.value * 10**node.decimals >= 10
    }
    for side, other in ((relation.right, relation.left), (relation.left, relation.right)):
        literal = _literal(side)
        if literal is None or free_symbols(other):
            continue
        # A whole number stands for a rounded one only beside what is plainly inexact.
        is_inexact = bool(halves) or contains(other, (x.Call, x.Root, x.Constant))
        if literal.digits.decimals or (is_inexact and literal.digits.value >= 10):
            halves[literal.digits] = Fraction(1, 2 * 10 ** (literal.digits.decimals or 0))
    if len(halves) > _MOST_DECIMALS:
        return []
    gap = relation.left - relation.right
    return [_magnitude(_nudged(gap, number, half) - gap) for number, half in halves.items()]


def _nudged(expr: Expr, number: Expr, by: Fraction) -> Expr:
    return rewrite(expr, lambda node: node + by if node == number else node)


def _magnitude(expr: Expr) -> Expr:
    return x.call("abs", expr) if is_scalar(expr) else x.Norm(expr)


def as_equation(claim: Claim) -> Claim | None:
    """An `≈` between numbers, which is tried as exact first, or in a named limit. No other is checked."""
    if expansion := _as_expansion(claim.relation):
        return replace(claim, relation=expansion)
    if _is_between_numbers(claim.relation, claim):
        return replace(claim, relation=claim.relation.replace(sign="="))
    return None


def close_readings(claim: Claim) -> Iterator[Tolerant]:
    """The right side is off by at most 1%, or by less than one unit of its last significant digit."""
    relation = inline(claim.relation)
    assert isinstance(relation, Relation)
    if contains(relation, x.Order):
        return
    if x.ZERO in relation.children:
        size = _magnitude(relation.left - relation.right)
        yield (), (replace(claim, relation=Relation(size, "<=", x.wrap(_PERCENT))),)
        negligible = Guess(
            TrialGuess.NEGLIGIBLE, (relation.left if relation.right == x.ZERO else relation.right,)
        )
        yield (negligible,), (replace(claim, relation=Relation(size, "<", x.ONE)),)
        return
    pairs = next(_entries(relation), [(relation.right, relation.left)])
    for by_digit in (True, False):
        yield (), tuple(replace(claim, relation=_closeness(*pair, by_digit)) for pair in pairs)


def _is_between_numbers(relation: Relation, claim: Claim) -> bool:
    """A name counts as a number where an equation among the facts gives it one."""
    known: set[str] = set()
    equations = [s for fact in claim.facts if isinstance(s := fact.statement, Relation) and s.sign == "="]
    for equation in equations * len(equations):
        if len(unknown := free_symbols(equation).keys() - known) == 1:
            known |= unknown
    return free_symbols(relation).keys() <= known and not contains(inline(relation), (x.Apply, x.Density))


def _closeness(written: Expr, exact: Expr, by_digit: bool) -> Relation:
    if _literal(written) is None and _literal(exact) is not None:
        exact, written = written, exact
    if by_digit and (literal := _literal(written)):
        return Relation(_magnitude(literal.excess(exact)), "<", x.wrap(literal.last_place))
    return Relation(_magnitude(exact - written), "<=", _PERCENT * _magnitude(exact))


def _as_expansion(relation: Relation) -> Relation | None:
    """`a ≈ b + ⋯`, where the last term names only a limit: `a - b` is smaller than the last term of `b`.

    If `b` is no sum of powers, `a - b` is smaller than `b` itself.
    """
    if not isinstance(relation.right, x.Add) or not isinstance(limit := relation.right.terms[-1], x.Order):
        return None
    *terms, _ = relation.right.terms
    shown = x.Add(tuple(terms)) if len(terms) > 1 else terms[0]
    small = limit.variable if limit.point in (x.ZERO, x.INFINITY) else limit.variable - limit.point
    degrees = _degrees(inline(shown), limit.variable.name)
    if not degrees or degrees == {0}:
        bound = x.ONE if degrees else shown
    else:
        bound = small ** x.wrap(min(degrees) if limit.point == x.INFINITY else max(degrees))
    return Relation(relation.left, "=", x.Add((*terms, limit.replace(bound=bound, kind="o"))))


def _degrees(expr: Expr, name: str) -> set[Fraction]:
    """The powers of a variable that occur once `expr` is multiplied out; none if it is no sum of powers."""
    if name not in free_symbols(expr):
        return {Fraction(0)}
    if isinstance(expr, x.Symbol):
        return {Fraction(1)} if expr.name == name else set()
    parts = [_degrees(child, name) for child in expr.children]
    if not all(parts):
        return set()
    match expr:
        case x.Add() | x.Neg() | x.Transpose():
            return set().union(*parts)
        case x.Mul():
            return {sum(map(min, parts), Fraction(0)), sum(map(max, parts), Fraction(0))}
        case x.Div() if len(parts[1]) == 1:
            return {degree - min(parts[1]) for degree in parts[0]}
        case x.Power() | x.Root() if power := rational_value(expr.children[1]):
            power = 1 / power if isinstance(expr, x.Root) else power
            is_expandable = len(parts[0]) == 1 or (power > 0 and power.denominator == 1)
            return {degree * power for degree in parts[0]} if is_expandable else set()
    return set()
