"""Whole-number trees modulo a number, without computing a large power in full."""

from __future__ import annotations

from collections.abc import Mapping
from math import factorial, prod

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.limits import NUMBER_BITS
from symverify.core.traverse import rational_value
from symverify.prove.form.workspace import NoRuleError, note, spend

_LARGEST_FACTORIAL = 5000


def of_numbers(value: Expr, modulus: Expr) -> int | None:
    size = rational_value(modulus)
    if size is None or size.denominator != 1 or size < 1:
        return None
    try:
        found = remainder(value, int(size), {})
    except NoRuleError:
        return None
    note("arithmetic with remainders")
    return found


def remainder(node: Expr, modulus: int | None, values: Mapping[str, int]) -> int:
    """With no modulus, the value itself. Raises `NoRuleError` unless the tree is plainly a whole number."""
    found = _congruent(node, modulus, values)
    return found if modulus is None else found % modulus


def _congruent(node: Expr, modulus: int | None, values: Mapping[str, int]) -> int:
    match node:
        case x.Number() if node.value.denominator == 1:
            return int(node.value)
        case x.Symbol() if node.name in values:
            return values[node.name]
        case x.Neg():
            return -remainder(node.operand, modulus, values)
        case x.Add() | x.Mul():
            parts = [remainder(part, modulus, values) for part in node.children]
            return sum(parts) if isinstance(node, x.Add) else prod(parts)
        case x.Power() if (exponent := remainder(node.exponent, None, values)) >= 0:
            base = remainder(node.base, modulus, values)
            if modulus is not None:
                spend(exponent.bit_length() * (1 + modulus.bit_length() // 64) ** 2 // 200)
                return pow(base, exponent, modulus)
            if base.bit_length() * exponent <= NUMBER_BITS:
                return int(base**exponent)
        case x.Call("factorial", (count,)) if 0 <= (last := remainder(count, None, {})) <= _LARGEST_FACTORIAL:
            return factorial(last)
    raise NoRuleError("this is not plainly a whole number")
