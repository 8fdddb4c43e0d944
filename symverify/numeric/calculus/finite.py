"""Sums, products and extremes over finite ranges."""

from __future__ import annotations

from collections.abc import Callable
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
from symverify.numeric.values.duals import Dual, slope_of, widened
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.scalars import ONE, Lifted, Scalar
from symverify.numeric.values.work import (
    ImpreciseError,
    KinkError,
    UndefinedError,
    UnsupportedError,
)

_MOST_BITS = 1000
_FINE, _COARSE = (512, 16), (64, 5)
"""How many terms are taken singly, and how many times its own length a block then lies from the start."""
_LONGEST_FINE_RANGE = 10**6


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
    """For a range too long to run through: a ball round the sum of each block of terms."""
    first, last = ev.whole(node.lower, scope), ev.whole(node.upper, scope)
    if last - first <= LONGEST_RANGE or node.where is not None or _reads_a_family(body):
        return None
    if ctx.prec > _MOST_BITS:
        return None  # Whoever asks for so many digits has no use for coarse bounds.
    parts, low = [], first
    singles, ratio = _FINE if last - first <= _LONGEST_FINE_RANGE else _COARSE
    while low <= last:
        distance = low - first
        count = min(1 if distance < singles else distance // ratio, last - low + 1)
        ev.work.spend(8)
        try:
            parts.append(
                _block(lambda index: ev.value(body, {**scope, node.variable.name: index}), low, count)
            )
        except (ImpreciseError, KinkError):
            raise UnsupportedError(f"a range has over {LONGEST_RANGE:,} terms") from None
        low += count
    ev.work.is_coarse = True
    return reduce(m.add, parts)


def _block(term: Callable[[Scalar], Value], low: int, count: int) -> Value:
    """By the mean value theorem, the terms differ from the middle one by the slope times their distance."""
    if count == 1:
        return m.entrywise(s.ball, term(fmpq(low)))
    tag, whole_block = s.new_tag(), arb(low).union(arb(low + count - 1))
    slopes = m.entrywise(lambda entry: slope_of(entry, tag), term(Dual(tag, whole_block, ONE)))

    def enclosed(middle: Scalar, slope: Scalar) -> Scalar:
        if isinstance(middle, Lifted) or isinstance(slope, Lifted):
            raise ImpreciseError
        # The distances add up to 0, so only the spread of the slope counts.
        return widened(s.ball(middle) * count, s.ball(slope).rad() * count * count / 4)

    return m.entrywise(enclosed, term(fmpq(2 * low + count - 1, 2)), slopes)


def _reads_a_family(body: Expr) -> bool:
    return contains(body, x.Entry) or any(member.indices for member in members_in(body))


@rule(x.Maximum)
@rule(x.Minimum)
def _extremum(ev: Evaluator, node: x.Ranged, scope: Scope) -> Value:
    values = [ev.value(node.body, inner) for inner in ev.scopes(node, scope)]
    if not values:
        raise UndefinedError("a maximum or minimum of nothing")
    return reduce(lambda a, b: call(ev, "max" if isinstance(node, x.Maximum) else "min", a, b), values)
