"""Sums, products and integrals of trees, over finite and infinite ranges."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from math import inf
from typing import Any

from flint import arb, fmpq

from symverify.core import expr as x
from symverify.core.shapes import shape_of
from symverify.core.traverse import contains
from symverify.numeric.calculus.finite import finite_product, finite_sum
from symverify.numeric.calculus.gaussians import whole_space_integral
from symverify.numeric.calculus.integration import Range, integrate, orientation, plain_outlook
from symverify.numeric.calculus.limits import Approach
from symverify.numeric.calculus.quadrature import quadrature, rays
from symverify.numeric.calculus.series import infinite_sum
from symverify.numeric.evaluate import Evaluator, Scope, infinite_sign, rule
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import Dual
from symverify.numeric.values.forms import Ring
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.scalars import ONE, ZERO, Lifted, Scalar
from symverify.numeric.values.work import (
    FURTHEST_FEATURE,
    DivergentError,
    SymbolicError,
    UndefinedError,
    UnsupportedError,
)

_FACTORS_TAKEN_DIRECTLY = 24
_ANY_CONSTANT = arb(0, 1e30)


def _by_entry(ev: Evaluator, node: x.Binder, scope: Scope, operation: Callable[..., Scalar]) -> Value:
    """`operation` gets one entry of the body, as a function of the variable."""
    height, width = ev.dimensions(shape_of(node.body), scope)

    def body(value: Scalar) -> Value:
        return ev.value(node.body, ev.bind(node.variable, value, scope))

    remembered = cache(body)

    def entry(position: int) -> Callable[[Scalar], Scalar]:
        return lambda value: m.entries((remembered if type(value) is fmpq else body)(value))[position]

    return m.matrix(height, width, [operation(entry(position)) for position in range(height * width)])


def _tails(ev: Evaluator, node: x.Ranged, scope: Scope) -> list[tuple[int, int]]:
    """The first index and the direction of each infinite part of the range."""
    match infinite_sign(node.lower), infinite_sign(node.upper):
        case 0, 1:
            return [(ev.whole(node.lower, scope), 1)]
        case -1, 0:
            return [(ev.whole(node.upper, scope), -1)]
        case -1, 1:
            return [(0, 1), (-1, -1)]
        case 0, 0:
            return []
    raise UndefinedError("a range starts or ends at the wrong infinity")


def sum_over_range(ev: Evaluator, node: x.Sum, scope: Scope) -> Value:
    if not (tails := _tails(ev, node, scope)):
        return finite_sum(ev, node, scope)

    head = 2 * min(ev.prepared.reach, FURTHEST_FEATURE)

    def summed(term: Callable[[Scalar], Scalar]) -> Scalar:
        return s.total(
            infinite_sum(_mirrored(term, way), first * way, ev.work, head=head) for first, way in tails
        )

    try:
        return _by_entry(ev, node, scope, summed)
    except UnsupportedError:
        if tails[0][1] != 1 or len(tails) > 1 or (value := _telescoped(ev, node, tails[0][0], scope)) is None:
            raise
        return value


def _mirrored(term: Callable[[Scalar], Scalar], way: int) -> Callable[[Scalar], Scalar]:
    return lambda index: term(index * way)


def _telescoped(ev: Evaluator, node: x.Sum, first: int, scope: Scope) -> Value | None:
    """For a difference of one expression at consecutive indices, however slowly it settles."""
    match node.body:
        case x.Add(terms=(plus, x.Neg(operand=minus))):
            pass
        case _:
            return None

    def at(part: x.Expr, index: int) -> Value:
        return ev.value(part, ev.bind(node.variable, fmpq(index), scope))

    for early, late, sign in ((plus, minus, ONE), (minus, plus, -ONE)):
        gaps = (m.subtract(at(late, first + k), at(early, first + k + 1)) for k in (0, 1, 2, 7, 100, 1001))
        if all(s.may_be_zero(entry) for gap in gaps for entry in m.entries(gap)):
            last = Approach(ev, node.replace(body=early), scope, inf, 1).limit()
            return m.multiply(m.subtract(at(early, first), last), sign)
    return None


@rule(x.Product)
def _product(ev: Evaluator, node: x.Product, scope: Scope) -> Value:
    if not (tails := _tails(ev, node, scope)):
        return finite_product(ev, node, scope)

    def one_tail(factor: Callable[[Scalar], Scalar], first: int, way: int) -> Scalar:
        start = first * way + _FACTORS_TAKEN_DIRECTLY
        head = s.product(factor(fmpq(k * way)) for k in range(first * way, start))
        try:
            return head * s.exp(infinite_sum(lambda k: s.log(factor(k * way)), start, ev.work))
        except UndefinedError as error:
            if isinstance(error, DivergentError) and error.direction < 0:
                return ZERO
            raise UnsupportedError("an infinite product could not be shown to converge") from None

    return _by_entry(ev, node, scope, lambda factor: s.product(one_tail(factor, *tail) for tail in tails))


def definite_integral(ev: Evaluator, node: x.Integral, scope: Scope) -> Value:
    lower, upper = ev.end(node.lower, scope), ev.end(node.upper, scope)
    is_everywhere = type(lower) is float and type(upper) is float and lower < upper
    height, width = ev.dimensions(node.variable.shape, scope)
    ring = Ring(ev.work)
    variables = [ring.variable() for _ in range(height * width)]
    numbers = [variable.number for variable in variables]

    def integrated(entry: Scalar) -> Scalar:
        if is_everywhere and len(numbers) > 1:
            return whole_space_integral(ring, entry, numbers)
        return integrate(ring, entry, [Range(number, lower, upper) for number in numbers])

    try:
        body = ev.value(node.body, ev.bind(node.variable, m.matrix(height, width, list(variables)), scope))
    except SymbolicError:
        if len(numbers) > 1:
            raise
        return _by_entry(ev, node, scope, lambda function: _pointwise(ev, node, function, lower, upper))
    return m.entrywise(integrated, body)


def _pointwise(
    ev: Evaluator, node: x.Integral, function: Callable[[Scalar], Scalar], lower: Any, upper: Any
) -> Scalar:
    """Quadrature of a body whose structure is out of sight."""
    order = orientation(lower, upper)
    is_outer = contains(node.body, (x.Integral, x.Expectation, x.Limit))
    parts = rays(plain_outlook(function), [lower, upper][:: order or 1], ONE) if order else ()
    return s.total(quadrature(ray, ev.work, is_outer) for ray in parts) * order


@rule(x.Antiderivative)
def _antiderivative(ev: Evaluator, node: x.Antiderivative, scope: Scope) -> Value:
    """Its value could be anything, but its derivative is known."""
    point = ev.value(node.variable, scope)
    if type(point) is m.Matrix:
        raise UnsupportedError("an antiderivative in a vector")
    if not isinstance(point, Lifted):
        body = ev.value(node.body, scope)
        if any(isinstance(entry, Lifted) for entry in m.entries(body)):
            raise UnsupportedError("an antiderivative is differentiated by a parameter")
        return m.entrywise(lambda _: _ANY_CONSTANT, body)
    if type(point) is not Dual:
        raise UnsupportedError("an antiderivative has no definite value")
    inner = ev.bind(node.variable, point.value, scope)
    value, slope = ev.value(node, inner), ev.value(node.body, inner)
    return m.entrywise(lambda a, b: Dual(point.tag, a, b * point.slope), value, slope)
