"""Lowering integrals, limits and infinite sums and products."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from symverify.core import expr as x
from symverify.core.expr import Domain, Expr
from symverify.core.shapes import is_scalar
from symverify.core.traverse import free_symbols, walk
from symverify.prove import writing
from symverify.prove.analysis import algebra, cases, integrals, limits, multivariate, riemann, series
from symverify.prove.analysis.asymptotics import Approach
from symverify.prove.analysis.cases import Cases, Change
from symverify.prove.form import atoms, exponentials, signs, symbols
from symverify.prove.form.poly import (
    ANY_SIGN,
    INTEGER,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NULL,
    ONE,
    POSITIVE,
    ZERO,
    Poly,
    Range,
    Signs,
    Variable,
    fresh_variable,
)
from symverify.prove.form.workspace import NoRuleError, current, note
from symverify.prove.lowering import binders
from symverify.prove.lowering.scope import Scope, rule

_OUTSIDE: dict[Signs, x.Sign] = {
    POSITIVE: "<=",
    NONNEGATIVE: "<",
    NEGATIVE: ">=",
    NONPOSITIVE: ">",
    NULL: "!=",
    NONZERO: "=",
}
"""The relation to 0 that holds when the sign is none of these."""


def infinity_in(node: Expr) -> int:
    """1 or −1 for an infinity of that sign, else 0."""
    if isinstance(node, x.Neg):
        return -infinity_in(node.operand)
    if isinstance(node, x.Add) and len(node.terms) == 1:
        return infinity_in(node.terms[0])
    return int(node == x.INFINITY)


def _body_at(scope: Scope, node: x.Binder, value: Poly, row: Poly, column: Poly) -> Poly:
    """The body may be undefined at some values of the variable, so it promises nothing."""
    if not is_scalar(node.variable) or node.variable.indices or node.variable.domain is Domain.COMPLEX:
        raise NoRuleError("there is no rule for this variable of a limit, integral or series")
    return scope.conditional().fixing(node.variable.name, value).entry(node.body, row, column)


def _in_cases(
    scope: Scope, parts: Iterable[Poly], bound: Iterable[Variable], value: Callable[[Cases], Poly]
) -> Poly:
    """The cases in which it diverges become conditions of the step."""
    free = {variable for part in parts for variable in part.variables}.difference(bound)
    splitter = Cases(free, may_exclude=not scope.is_conditional)
    found = value(splitter)
    for case in reversed(splitter.excluded):
        # A split whose other signs are excluded already says nothing.
        case = (*(step for step in case[:-1] if not signs.is_within(*step)), case[-1])
        escapes = [x.Relation(writing.written(p), _OUTSIDE[sign], x.ZERO) for p, sign in case]
        current().provisos[escapes[0] if len(escapes) == 1 else x.Or(tuple(escapes))] = None
        if len(case) == 1:
            scope.promise(case[0][0], ANY_SIGN & ~case[0][1])
    return found


@rule(x.Integral)
def _integral(scope: Scope, node: x.Integral, row: Poly, column: Poly) -> Poly:
    start, stop = infinity_in(node.lower), infinity_in(node.upper)
    if start > 0 or stop < 0:
        if start == stop:
            raise NoRuleError("both limits of the integral are the same infinity")
        return -scope.entry(node.replace(lower=node.upper, upper=node.lower), row, column)
    if not is_scalar(node.variable):
        return _over_vector(scope, node, row, column)
    lower, upper = (None if infinity_in(end) else scope.entry(end) for end in (node.lower, node.upper))
    ends = [end for end in (lower, upper) if end is not None]
    is_ordered = lower is None or upper is None or signs.is_positive(upper - lower)
    variable = algebra.real_between(lower, upper) if is_ordered else algebra.real_between()
    body = _body_at(scope, node, atoms.value_of(variable), row, column)
    return _in_cases(
        scope,
        [body, *ends],
        [variable],
        lambda splitter: integrals.between(variable, body, lower, upper, splitter),
    )


def _over_vector(scope: Scope, node: x.Integral, row: Poly, column: Poly) -> Poly:
    symbol = node.variable
    is_whole_space = infinity_in(node.lower) and infinity_in(node.upper)
    if not is_whole_space or x.ONE not in symbol.shape or symbol.indices or symbol.domain is not Domain.REAL:
        raise NoRuleError("an integral over a vector must be over the whole space")
    kind = symbols.Named(symbol.name, symbol.shape, part=f"∫{next(current().serials)}")
    body = scope.conditional().binding(symbol.name, kind.build).entry(node.body, row, column)
    return multivariate.integral(
        kind, scope.entry(symbol.shape.rows) * scope.entry(symbol.shape.columns), body
    )


def approaches(scope: Scope, node: x.Limit) -> list[tuple[Variable, Approach]]:
    """Each side that the limit is taken from, with a variable that lies on that side."""
    if side := infinity_in(node.point):
        ends = (ONE, None) if side > 0 else (None, -ONE)
        is_whole = node.variable.domain in (Domain.INTEGER, Domain.NATURAL) or any(
            node.variable.name in free_symbols(end)
            for part in walk(node.body)
            if isinstance(part, x.Ranged)
            for end in (part.lower, part.upper)
        )
        variable = fresh_variable(Range(INTEGER, *ends)) if is_whole else algebra.real_between(*ends)
        return [(variable, Approach(None, side))]
    point = scope.entry(node.point)
    sides = {"both": (1, -1), "+": (1,), "-": (-1,)}[node.side]
    return [(algebra.real_between(*(point, None)[::side]), Approach(point, side)) for side in sides]


def limit_of(scope: Scope, node: x.Limit) -> list[Poly | limits.Infinite]:
    """From each side, with no split into cases."""
    return [
        limits.limit(_body_at(scope, node, atoms.value_of(variable), ONE, ONE), variable, approach)
        for variable, approach in approaches(scope, node)
    ]


@rule(x.Limit)
def _limit(scope: Scope, node: x.Limit, row: Poly, column: Poly) -> Poly:
    if (improper := _as_improper(node)) is not None:
        return scope.entry(improper, row, column)
    sides = [
        (v, way, _body_at(scope, node, atoms.value_of(v), row, column)) for v, way in approaches(scope, node)
    ]

    sides = [
        (v, way, riemann.with_integrals(body, v) if way == (None, 1) else body) for v, way, body in sides
    ]

    def value(change: Change) -> Poly:
        found = []
        for variable, (point, side), body in sides:
            each = limits.limit(
                change(body), variable, Approach(point if point is None else change(point), side)
            )
            if isinstance(each, limits.Infinite):
                raise NoRuleError("the limit is infinite")
            found.append(each)
        if not algebra.is_zero(found[0] - found[-1]) and cases.is_nonzero(found[0] - found[-1]):
            raise NoRuleError("the limits from the two sides differ")
        return found[0]

    note("taking the limit")
    parts = [part for _, way, body in sides for part in (body, way.point or ZERO)]
    return _in_cases(
        scope, parts, [variable for variable, _, _ in sides], lambda splitter: splitter.value(value)
    )


def _as_improper(node: x.Limit) -> Expr | None:
    """The limit of partial sums or products is the series or the infinite product."""
    body = node.body
    if infinity_in(node.point) > 0 and isinstance(body, (x.Sum, x.Product)) and body.upper == node.variable:
        whole = body.replace(upper=x.INFINITY)
        return None if node.variable.name in free_symbols(whole) else whole
    return None


@rule(x.Sum, x.Product)
def _ranged(scope: Scope, node: x.Sum | x.Product, row: Poly, column: Poly) -> Poly:
    if not binders.is_infinite(node):
        finite = binders.finite_sum if isinstance(node, x.Sum) else binders.finite_product
        return finite(scope, node, row, column)
    start, stop = infinity_in(node.lower), infinity_in(node.upper)
    if start > 0 or stop < 0 or not (start or stop):
        raise NoRuleError("there is no rule for this range")
    if start and stop:
        halves = (node.replace(upper=x.ZERO), node.replace(lower=x.ONE))
        first, second = (scope.entry(half, row, column) for half in halves)
        return first + second if isinstance(node, x.Sum) else first * second
    side = 1 if stop else -1
    first = scope.entry(node.lower if stop else node.upper) * side
    if not signs.is_whole(first):
        raise NoRuleError("the limits of a sum or product must be known to be whole numbers")
    index = series.index_from(first)
    body = _body_at(scope, node, atoms.value_of(index) * side, row, column)
    if isinstance(node, x.Sum):
        return _in_cases(scope, [body, first], [index], lambda splitter: series.summed(index, body, splitter))
    if not is_scalar(node.body) or not signs.is_positive(body):
        raise NoRuleError("the factors of an infinite product must be known to be positive")
    return exponentials.exp(series.sum_series(index, exponentials.log(body)))
