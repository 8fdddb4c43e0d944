"""What the facts say outright about one variable. Sampling follows it; the facts are checked all the same."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.expr import Expr, Property, Symbol
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.traverse import contains, free_symbols, rational_value
from symverify.numeric.points.caveats import unaveraged
from symverify.numeric.points.patterns import (
    ENDLESS,
    Member,
    Pattern,
    Ranges,
    comes_last,
    is_nothing,
    pattern_of,
    quantified_parts,
    signed_terms,
    total_of,
)


class Stated(NamedTuple):
    """A limit on each entry of some members, a property of them, or the only values that they take."""

    pattern: Pattern
    limit: Expr | None = None
    is_lower: bool = True
    is_open: bool = True
    is_of_size: bool = False
    """Whether the limit is on the absolute value."""
    properties: Property = Property.NONE
    choices: tuple[Expr, ...] = ()


def stated_bounds(statements: Iterable[Expr]) -> dict[str, list[Stated]]:
    """By the name of the variable."""
    found: dict[str, list[Stated]] = defaultdict(list)
    for statement in statements:
        for stated in _stated_in(statement):
            found[stated.pattern.member.name].append(stated)
    return dict(found)


@lru_cache(maxsize=2048)
def _stated_in(statement: Expr) -> tuple[Stated, ...]:
    return tuple(one for part, ranges in quantified_parts(statement) for one in _stated(part, ranges))


def _stated(statement: Expr, ranges: Ranges) -> Iterator[Stated]:
    match statement:
        case x.Or() if (found := _choices(statement.parts)) and (pattern := pattern_of(found[0], ranges)):
            yield Stated(pattern, choices=found[1])
        case x.Relation(left, "<" | "<=" | ">" | ">=" as sign, right):
            small, large = (left, right) if "<" in sign else (right, left)
            yield from _limits([*signed_terms(large), *signed_terms(small, -1)], "=" not in sign, ranges)
    if isinstance(statement, x.Has) and statement.property is Property.POSITIVE_DEFINITE:
        statement = statement.replace(matrix=_unscaled(statement.matrix))
    if (found_property := stated_property(statement)) and (pattern := pattern_of(found_property[0], ranges)):
        yield Stated(pattern, properties=found_property[1])


def _unscaled(matrix: Expr) -> Expr:
    """For `(τP)⁻¹` to be positive definite, it is as good a try as any that `P` is."""
    match matrix:
        case x.Power(base=inner, exponent=x.Neg(operand=x.ONE)) | x.Div(numerator=inner):
            return _unscaled(inner)
        case x.Mul() if len(others := [one for one in matrix.factors if not is_scalar(one)]) == 1:
            return _unscaled(others[0])
    return matrix


def _choices(options: tuple[Expr, ...]) -> tuple[Member, tuple[Expr, ...]] | None:
    equations = [part for part in options if isinstance(part, x.Relation) and part.sign == "="]
    if len(equations) < len(options) or len({equation.left for equation in equations}) != 1:
        return None
    subject, values = equations[0].left, tuple(equation.right for equation in equations)
    is_literal = all(rational_value(value) is not None for value in values)
    return (subject, values) if is_literal and isinstance(subject, Member) else None


def _limits(terms: list[tuple[int, Expr]], is_open: bool, ranges: Ranges) -> Iterator[Stated]:
    """From the fact that the terms add up to at least 0."""
    if any(term == x.INFINITY for _, term in terms):
        return
    for position, (sign, term) in enumerate(terms):
        limit = total_of([(-sign * its, other) for its, other in terms[:position] + terms[position + 1 :]])
        match term:
            case x.Call("abs", (inner,)) | x.Power(inner, x.TWO) if not isinstance(inner, x.Norm):
                size = limit if isinstance(term, x.Call) else x.Root(limit)
                if sign > 0 and (pattern := _subject(inner, ranges, size)):
                    yield Stated(pattern, size, is_open=is_open, is_of_size=True)
                for side in (1, -1) if sign < 0 else ():
                    yield from _limits([(1, size), *signed_terms(inner, side)], is_open, ranges)
            case x.Mul((x.Number() as factor, inner)) if factor.value > 0:
                if pattern := _subject(inner, ranges, limit):
                    yield Stated(pattern, limit / factor, sign > 0, is_open)
            case _ if pattern := _subject(term, ranges, limit):
                yield Stated(pattern, limit, sign > 0, is_open)


def _subject(term: Expr, ranges: Ranges, limit: Expr) -> Pattern | None:
    """The members that `term` stands for, with all their entries, if `limit` can be computed before them."""
    if isinstance(term, x.Entry):
        spanned = spanning_ranges(term, ranges)
        if spanned is None or any(around.variable.name in free_symbols(limit) for around in spanned):
            return None
        term = term.matrix
    if not isinstance(term, Member) or not comes_last(term, limit):
        return None
    if contains(limit, x.Outcome) or any(unaveraged(limit)):
        return None
    return pattern_of(term, ranges, limit)


def spanning_ranges(entry: x.Entry, ranges: Ranges) -> list[x.ForAll] | None:
    """Those that take the row, and then the column, of `entry` through the whole matrix."""
    found: list[x.ForAll] = []
    for index, size in zip((entry.row, entry.column), shape_of(entry.matrix), strict=True):
        if size != x.ONE:
            around = next((one for one in ranges if one.variable == index and one not in found), None)
            if (
                around is None
                or around.where is not None
                or around.variable.name in free_symbols(entry.matrix)
            ):
                return None
            if around.lower not in (x.ONE, ENDLESS[0]) or around.upper not in (size, ENDLESS[1]):
                return None
            found.append(around)
    return found


def stated_property(statement: Expr) -> tuple[Symbol, Property] | None:
    """The matrix, and the property to which the statement amounts."""
    match statement:
        case x.Has(Symbol() as matrix):
            return matrix, statement.property
        case x.Relation(x.Eigenvalue(Symbol() as matrix, "min"), ">" | ">=" as sign, x.ZERO):
            return matrix, Property.POSITIVE_DEFINITE if sign == ">" else Property.POSITIVE_SEMIDEFINITE
        case x.Relation(x.Add((left, x.Neg(right))), "=", zero) if is_nothing(zero):
            return stated_property(x.Relation(left, "=", right))
        case x.Relation(left, "=", right):
            return _property_by_equation(left, right) or _property_by_equation(right, left)
    return None


def _property_by_equation(left: Expr, right: Expr) -> tuple[Symbol, Property] | None:
    if isinstance(right, Symbol) and x.ONE not in right.shape:
        if left == x.Transpose(right):
            return right, Property.SYMMETRIC
        if left in (right * right, right**2):
            return right, Property.IDEMPOTENT
        if left == x.Transpose(right) ** -1 or left == x.Transpose(right**-1):
            return right, Property.ORTHOGONAL
    is_unit = right == x.ONE or isinstance(right, x.Identity)
    matrix = _gram_factor(left, right) if is_unit else None
    return (matrix, Property.ORTHOGONAL) if matrix else None


def _gram_factor(product: Expr, unit: Expr) -> Symbol | None:
    match product:
        case x.Mul(factors=(x.Transpose(operand=Symbol() as a), b)) if a == b:
            return a
        case x.Mul(factors=(a, x.Transpose(operand=Symbol() as b))) if a == b:
            return b
        case x.Power(base=x.Norm() as norm):
            return _gram_factor(norm, unit)
        case x.Norm(operand=Symbol() as a, order="2") if unit == x.ONE and x.ONE in a.shape:
            return a
    return None
