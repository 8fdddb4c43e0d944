"""Sums, products and extremes over finite ranges."""

from __future__ import annotations

from functools import reduce

from flint import arb, ctx, fmpq

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.shapes import shape_of
from symverify.core.traverse import contains
from symverify.numeric.evaluate import Evaluator, Scope, rule
from symverify.numeric.evaluate.arithmetic import call, cost_of
from symverify.numeric.evaluate.evaluator import LONGEST_RANGE
from symverify.numeric.points.patterns import members_in
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.work import (
    ImpreciseError,
    UndefinedError,
    UnsupportedError,
)

_MOST_BITS = 1000
_TERMS_TAKEN_SINGLY = 256
_BLOCKS_IN_A_DOUBLING = 12


def finite_sum(ev: Evaluator, node: x.Sum, scope: Scope) -> Value:
    if (enclosure := _enclosed_sum(ev, node, node.body, scope)) is not None:
        return enclosure
    result = None
    for inner in ev.scopes(node, scope):
        term = ev.value(node.body, inner)
        result = term if result is None else m.add(result, term)
        ev.work.left -= cost_of(result)
    return ev.value(x.Filled(0, shape_of(node.body)), scope) if result is None else result


def finite_product(ev: Evaluator, node: x.Product, scope: Scope) -> Value:
    try:
        if (enclosure := _enclosed_sum(ev, node, x.Call("log", (node.body,)), scope)) is not None:
            return s.exp(enclosure)
    except UndefinedError:
        raise UnsupportedError("a long product has a factor that is not positive") from None
    return s.product(ev.value(node.body, inner) for inner in ev.scopes(node, scope))


def _enclosed_sum(ev: Evaluator, node: x.Ranged, body: Expr, scope: Scope) -> Value | None:
    """For a range too long to run through: each block of terms lies within the body's value on a ball."""
    first, last = ev.whole(node.lower, scope), ev.whole(node.upper, scope)
    if last - first <= LONGEST_RANGE or node.where is not None or _reads_a_family(body):
        return None
    if ctx.prec > _MOST_BITS:
        return None  # Whoever asks for so many digits has no use for coarse bounds.
    parts, low = [], first
    while low <= last:
        distance = low - first
        count = min(
            1 if distance < _TERMS_TAKEN_SINGLY else distance // _BLOCKS_IN_A_DOUBLING, last - low + 1
        )
        index = arb(low).union(arb(low + count - 1)) if count > 1 else fmpq(low)
        ev.work.spend(8)
        try:
            value = ev.value(body, {**scope, node.variable.name: index})
        except ImpreciseError:
            raise UnsupportedError(f"a range has over {LONGEST_RANGE:,} terms") from None
        parts.append(m.multiply(value, arb(count)))
        low += count
    ev.work.is_coarse = True
    return reduce(m.add, parts)


def _reads_a_family(body: Expr) -> bool:
    return contains(body, x.Entry) or any(member.indices for member in members_in(body))


@rule(x.Maximum)
@rule(x.Minimum)
def _extremum(ev: Evaluator, node: x.Ranged, scope: Scope) -> Value:
    values = [ev.value(node.body, inner) for inner in ev.scopes(node, scope)]
    if not values:
        raise UndefinedError("a maximum or minimum of nothing")
    return reduce(lambda a, b: call(ev, "max" if isinstance(node, x.Maximum) else "min", a, b), values)
