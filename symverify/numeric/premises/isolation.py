"""Rearranging an equation so that one variable stands alone. It does nothing for one that occurs twice."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.conditions import is_complex, is_whole
from symverify.core.expr import Expr, Property
from symverify.core.shapes import ShapeError, is_scalar, shape_of
from symverify.core.sizes import same_size
from symverify.core.traverse import contains, free_symbols, rational_value, walk
from symverify.numeric.points.bounds import spanning_ranges, stated_property
from symverify.numeric.points.caveats import unaveraged
from symverify.numeric.points.kinds import WHOLE
from symverify.numeric.points.patterns import (
    Formula,
    Member,
    Ranges,
    comes_last,
    is_nothing,
    pattern_of,
    total_of,
)

_INVERSES = {"exp": "log", "log": "exp", "sigmoid": "logit", "logit": "sigmoid", "tanh": "artanh"}
_NO_VALUE = (x.BigO, x.Order, x.Const, x.Antiderivative)


class Solution(NamedTuple):
    formula: Formula
    is_complete: bool
    """Whether every solution of the equation is of this form. Dividing by `a` loses those with `a = 0`."""
    is_rational: bool
    """Whether the rearranging took no root or logarithm."""


class _Balance(NamedTuple):
    """`side = other`."""

    side: Expr
    other: Expr
    is_complete: bool = True
    is_rational: bool = True


@lru_cache(maxsize=2048)
def solutions(equation: x.Relation, ranges: Ranges) -> tuple[Solution, ...]:
    """One for each variable that can be made to stand alone."""
    if contains(equation, _NO_VALUE) or stated_property(equation) or _holds_at_each_value(equation):
        return ()
    found: list[Solution] = []
    with suppress(ShapeError):
        for side, other in (equation.children, equation.children[::-1]):
            for balance in _balances(_Balance(side, other)):
                if formula := _formula(balance, equation, ranges, is_direct=balance.side is side):
                    found.append(Solution(formula, balance.is_complete, balance.is_rational))
    return tuple(found)


def _holds_at_each_value(equation: Expr) -> bool:
    """Whether it has a density at a free variable, or a side that is infinite."""
    free = free_symbols(equation).keys()
    outcomes = (node for node in walk(equation) if isinstance(node, x.Outcome))
    is_infinite = any(side in (x.INFINITY, -x.INFINITY) for side in equation.children)
    return is_infinite or (
        contains(equation, x.Outcome) and any(free & free_symbols(node.value).keys() for node in outcomes)
    )


def _formula(balance: _Balance, equation: Expr, ranges: Ranges, is_direct: bool) -> Formula | None:
    target, value = balance.side, balance.other
    if isinstance(target, x.Entry):
        if (spanned := spanning_ranges(target, ranges)) is None:
            return None
        target, is_direct = target.matrix, False
        value = _stacked(value, spanned, shape_of(target))
    if not isinstance(target, Member) or not comes_last(target, value):
        return None
    if isinstance(target, x.Random):
        if target.law != "Arbitrary" or not is_direct:
            return None
    elif any(node.law == "Arbitrary" for node in unaveraged(value)) or (
        target.domain in WHOLE and not is_whole(value)
    ):
        return None
    pattern = pattern_of(target, ranges, value)
    return pattern and Formula(pattern, value, equation, is_direct)


def _stacked(entry: Expr, spanned: list[x.ForAll], shape: x.Shape) -> Expr:
    """The matrix with this entry in each place."""
    if shape.columns != x.ONE:
        entry = x.Transpose(x.Stack(entry, spanned[-1].variable, shape.columns))
    return entry if shape.rows == x.ONE else x.Stack(entry, spanned[0].variable, shape.rows)


def _balances(balance: _Balance) -> Iterator[_Balance]:
    """All that undoing the operations of its side leads to."""
    if isinstance(balance.side, (Member, x.Entry)):
        yield balance
        return
    for step in _undone(balance.side, balance.other):
        is_complete, is_rational = balance.is_complete and step[2], balance.is_rational and step[3]
        yield from _balances(_Balance(step.side, step.other, is_complete, is_rational))


def _undone(side: Expr, other: Expr) -> Iterator[_Balance]:
    match side:
        case x.Add(terms):
            for position, term in enumerate(terms):
                rest = [(-1, one) for one in terms[:position] + terms[position + 1 :]]
                yield _Balance(term, total_of([(1, other), *rest]))
        case x.Neg(operand):
            yield _Balance(operand, other if is_nothing(other) else -other)
        case x.Transpose(operand):
            yield _Balance(operand, x.Transpose(other))
        case x.Div(numerator, denominator):
            yield _Balance(numerator, other if is_nothing(other) else other * denominator)
            if is_scalar(numerator) and not is_nothing(other):
                yield _Balance(denominator, numerator / other, is_never_zero(other))
        case x.Mul(factors):
            yield from _factors_undone(factors, other)
        case x.Power(x.E, exponent) if not is_complex(side):
            yield _Balance(exponent, x.call("log", other), is_rational=False)
        case x.Power(base, exponent) if (power := rational_value(exponent)) and not is_complex(side):
            if power == -1:
                yield _Balance(base, other**exponent)
            elif is_scalar(base):
                yield _Balance(
                    base, other ** x.wrap(1 / power), power.numerator % 2 == 1, power.numerator == 1
                )
        case x.Root(radicand, degree) if not is_complex(side):
            yield _Balance(radicand, other**degree)
        case x.Call(function, (argument,)) if function in _INVERSES and not is_complex(side):
            yield _Balance(argument, x.call(_INVERSES[function], other), is_rational=False)


def _factors_undone(factors: tuple[Expr, ...], other: Expr) -> Iterator[_Balance]:
    for position, factor in enumerate(factors):
        before, after = factors[:position], factors[position + 1 :]
        is_complete = all(map(is_never_zero, before + after))
        # `a b = 0` would give `a = 0` at every point, and `b = 0` at none.
        if is_nothing(other) and not is_complete and not contains(factor, x.Add):
            continue
        groups = [x.Mul(group) if group else None for group in (before, after)]
        shapes = [shape_of(group) for group in groups if group]
        if not all(same_size(*shape) for shape in shapes):
            continue
        if not all(map(same_size, shape_of(factor), shape_of(other))):
            continue
        inverses = [group and group**-1 for group in groups]
        product = x.Mul(tuple(part for part in (inverses[0], other, inverses[1]) if part))
        yield _Balance(factor, other if is_nothing(other) else product, is_complete)


def is_never_zero(node: Expr) -> bool:
    """Wherever it is defined. For a matrix: never singular."""
    match node:
        case x.Number():
            return bool(node.value)
        case x.Symbol():
            return node.domain is x.Domain.NATURAL or Property.INVERTIBLE in node.properties.implied()
        case x.Neg(inner) | x.Transpose(inner) | x.Div(inner) | x.Root(inner):
            return is_never_zero(inner)
        case x.Power(base, exponent):
            return is_never_zero(base) or (rational_value(exponent) or 0) < 0
        case x.Mul(factors):
            return all(map(is_scalar, factors)) and all(map(is_never_zero, factors))
    return isinstance(node, x.Constant) or (isinstance(node, x.Call) and node.function == "exp")
