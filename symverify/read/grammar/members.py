"""Whether a written term, such as `x^3/6`, is what a general term gives at one value of its index."""

from __future__ import annotations

import math
from fractions import Fraction

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.sizes import linear_form, same_size, total_size
from symverify.core.traverse import rational_value, rewrite, substitute

_LARGEST_WORKED_OUT = 20


def at(body: Expr, index: Symbol, value: Expr) -> Expr:
    return _as_written(substitute(body, {index.name: value}))


def is_member(item: Expr, body: Expr, index: Symbol, value: Expr) -> bool:
    return same_size(_as_written(item), at(body, index, value))


def _as_written(expr: Expr) -> Expr:
    """With the arithmetic done that a writer does for the first terms."""
    return rewrite(expr, _worked_out)


def _worked_out(node: Expr) -> Expr:
    match node:
        case x.Power(base=base, exponent=x.Number(value=0 | 1 as value)):
            return base if value else x.ONE
        case x.Power(base=base, exponent=x.Number(value=times)) if _is_small(times):
            number = rational_value(base)
            if number is not None and _is_small(abs(number.numerator)) and _is_small(number.denominator):
                return x.wrap(number ** int(times))
        case x.Call(function="factorial", arguments=(x.Number(value=whole),)) if _is_small(whole):
            return x.wrap(math.factorial(int(whole)))
        case x.Div():
            (above, top), (below, bottom) = map(_weighted, node.children)
            if below:
                return _scaled(above / below, top if bottom == x.ONE else x.Div(top, bottom))
        case x.Mul():
            parts = [_weighted(factor) for factor in node.factors]
            factors = tuple(part for _, part in parts if part != x.ONE) or (x.ONE,)
            weight = math.prod((weight for weight, _ in parts), start=Fraction(1))
            return _scaled(weight, factors[0] if len(factors) == 1 else x.Mul(factors))
        case x.Add() | x.Neg():
            return total_size([node])
    return node


def _is_small(number: Fraction | int) -> bool:
    return number.denominator == 1 and number <= _LARGEST_WORKED_OUT


def _weighted(expr: Expr) -> tuple[Fraction, Expr]:
    terms = [(weight, part) for part, weight in linear_form(expr).items()] or [(Fraction(0), x.ONE)]
    return terms[0] if len(terms) == 1 else (Fraction(1), expr)


def _scaled(weight: Fraction, expr: Expr) -> Expr:
    return total_size([x.wrap(weight) * expr])
