"""Why a claim has no witness: a sum, product or integral is undefined at one of its ends.

It sees only conditions that are linear in the bound variable.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import inf
from operator import ge, gt, ne

from symverify.core import expr as x
from symverify.core.claim import Claim
from symverify.core.conditions import conditions_of, is_complex, is_whole
from symverify.core.expr import Expr, Relation
from symverify.core.printing import plain
from symverify.core.sizes import linear_form
from symverify.core.traverse import contains, free_symbols, substitute, walk
from symverify.core.unfold import unfold

_COMPARISONS = {"!=": ne, ">": gt, ">=": ge}
_COUNTING_LETTERS = frozenset("ijklmnKMN")
_INFINITE = {x.INFINITY: inf, x.Neg(x.INFINITY): -inf}
_SWITCHES = (x.Cases, x.Indicator, x.Delta)


def undefined_at_an_end(claim: Claim) -> str | None:
    for binder in _always_evaluated(unfold(claim.relation)):
        for condition in _needs(binder):
            for end in (binder.lower, binder.upper):
                if _fails(condition, binder, end):
                    place = f"{'near' if isinstance(binder, x.Integral) else 'at'} {plain(binder.variable)}"
                    return f"it is defined only if {plain(condition)}, which fails {place} = {plain(end)}"
    return None


def _always_evaluated(node: Expr) -> Iterator[x.Ranged | x.Integral]:
    """A case or an indicator may cut off the part of a range where something is undefined."""
    if isinstance(node, _SWITCHES) or (isinstance(node, x.Ranged) and not _has_terms(node)):
        return
    if isinstance(node, (x.Ranged, x.Integral)) and not contains(node.body, _SWITCHES):
        yield node
    for child in node.children:
        yield from _always_evaluated(child)


def _has_terms(ranged: x.Ranged) -> bool:
    is_size = isinstance(ranged.upper, x.Symbol) and is_whole(ranged.upper)
    return ranged.lower in (x.ZERO, x.ONE) and (is_size or ranged.upper == x.INFINITY)


def _needs(binder: x.Binder) -> Iterator[Relation]:
    """Comparisons with 0. A real power needs one too, unless its exponent happens to be whole."""
    for condition in conditions_of(binder.body):
        if isinstance(condition, Relation) and condition.right == x.ZERO and condition.sign in _COMPARISONS:
            parts = _factors(condition.left) if condition.sign == "!=" else [condition.left]
            yield from (condition.replace(left=part) for part in parts)
    for node in walk(binder.body):
        is_real_power = isinstance(node, x.Power) and not is_whole(node.exponent) and not is_complex(node)
        if is_real_power and free_symbols(node.children[1]).keys() - _COUNTING_LETTERS:
            yield Relation(node.children[0], ">=", x.ZERO)


def _factors(product: Expr) -> list[Expr]:
    if isinstance(product, x.Mul):
        return [factor for part in product.factors for factor in _factors(part)]
    return [product]


def _fails(condition: Relation, binder: x.Binder, end: Expr) -> bool:
    """An integral does not notice a single point, so there the condition must fail by some margin."""
    value = _value_at(condition.left, binder.variable, end)
    if value is None or (isinstance(binder, x.Integral) and value == 0):
        return False
    return not _COMPARISONS[condition.sign](value, 0)


def _value_at(expr: Expr, variable: x.Symbol, end: Expr) -> Fraction | float | None:
    if variable.name not in free_symbols(expr):
        return None
    if end in _INFINITE:
        form = linear_form(expr)
        slope = form.pop(variable, 0)
        is_linear = slope and not any(variable.name in free_symbols(part) for part in form)
        return slope * _INFINITE[end] if is_linear else None
    form = linear_form(substitute(expr, {variable.name: end}))
    return form.get(x.ONE, Fraction(0)) if form.keys() <= {x.ONE} else None
