"""Numbers, the four operations, powers and the built-in functions."""

from __future__ import annotations

from functools import cache
from math import prod

from flint import acb, arb, ctx, fmpq

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.functions import FUNCTIONS
from symverify.core.traverse import rational_value
from symverify.numeric.evaluate.evaluator import (
    Evaluator,
    Scope,
    rule,
)
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import Dual, undisplaced
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.scalars import HALF, ONE, Lifted, Scalar
from symverify.numeric.values.work import (
    UndefinedError,
    UnsupportedError,
)

_DEAR_FUNCTIONS = ("gamma", "polygamma", "binomial", "normal_cdf")
_TINY, _HUGE = arb(2) ** -80, arb(2) ** 80


@rule(x.Number)
def _number(_: Evaluator, node: x.Number, __: Scope) -> Value:
    known = node.__dict__.get("_exact")
    if known is None:
        known = node.__dict__["_exact"] = fmpq(node.value.numerator, node.value.denominator)
    return known


@rule(x.Constant)
def _constant(_: Evaluator, node: x.Constant, __: Scope) -> Value:
    if node.name == "infinity":
        raise UnsupportedError("∞ is used as a number")
    return arb.pi() if node.name == "pi" else arb.const_e() if node.name == "e" else acb(0, 1)


@rule(x.Add)
def _add(ev: Evaluator, node: x.Add, scope: Scope) -> Value:
    result = ev.value(node.terms[0], scope)
    for term in node.terms[1:]:
        result = m.add(result, ev.value(term, scope))
        if type(result) is not fmpq:
            ev.work.left -= cost_of(result)
    return result


@rule(x.Neg)
def _negate(ev: Evaluator, node: x.Neg, scope: Scope) -> Value:
    return m.negated(ev.value(node.operand, scope))


@rule(x.Mul)
def _multiply(ev: Evaluator, node: x.Mul, scope: Scope) -> Value:
    result = ev.value(node.factors[0], scope)
    for factor in node.factors[1:]:
        value = ev.value(factor, scope)
        if type(value) is m.Matrix and type(result) is m.Matrix:
            ev.work.spend(8 + max(cost_of(value) * result.height, cost_of(result) * value.width) // 2)
        elif type(value) is not fmpq or type(result) is not fmpq:
            ev.work.left -= cost_of(value) + cost_of(result)
        result = m.multiply(result, value)
    return result


def cost_of(value: Value) -> int:
    """Of touching each entry once."""
    if type(value) is not m.Matrix:
        return _weight(value)
    entries = value.entries
    weight = max(_weight(entries[0]), _weight(entries[-1]))
    if weight < 3 and Dual in map(type, entries):
        weight = 3
    return 2 + len(entries) * weight


def _weight(entry: Scalar) -> int:
    if type(entry) is fmpq:
        return int(1 + entry.height_bits() // 100)
    return 2 + _weight(entry.value) + _weight(entry.slope) if type(entry) is Dual else 1


@rule(x.Div)
def _divide(ev: Evaluator, node: x.Div, scope: Scope) -> Value:
    return m.multiply(ev.value(node.numerator, scope), s.divide(ONE, ev.value(node.denominator, scope)))


@rule(x.Power)
def _power(ev: Evaluator, node: x.Power, scope: Scope) -> Value:
    exponent = ev.value(node.exponent, scope)
    ev.work.spend(6)
    if type(node.base) is x.Constant and node.base.name == "e":
        return call(ev, "exp", exponent)
    if isinstance(node.base, x.Norm) and node.base.order in "2F" and s.is_whole(exponent * HALF):
        vector = ev.value(node.base.operand, scope)
        ev.work.spend(2 * cost_of(vector))
        return s.power(sum_of_squares(vector), exponent * HALF)
    base = ev.value(node.base, scope)
    if type(base) is m.Matrix:
        ev.work.spend(cost_of(base) * base.height * (1 + 2 * s.whole(exponent).bit_length()))
        return m.power(base, s.whole(exponent))
    is_odd_root = type(exponent) is fmpq and exponent.q > 1 and exponent.q % 2
    if is_odd_root and rational_value(node.exponent) is not None:
        return s.odd_root_power(base, exponent)
    return _noted(ev, s.power(base, exponent))


@rule(x.Root)
def _root(ev: Evaluator, node: x.Root, scope: Scope) -> Value:
    radicand, degree = ev.value(node.radicand, scope), ev.value(node.degree, scope)
    ev.work.spend(8)
    is_odd = s.is_whole(degree) and degree.p % 2
    return _noted(ev, (s.odd_root_power if is_odd else s.power)(radicand, s.divide(ONE, degree)))


@rule(x.Call)
def _call(ev: Evaluator, node: x.Call, scope: Scope) -> Value:
    if node.function == "mod" and s.is_whole(modulus := ev.value(node.arguments[1], scope)):
        residue = _residue(ev, node.arguments[0], s.whole(modulus), scope) if modulus else None
        if residue is not None:
            return fmpq(residue % s.whole(modulus))
    arguments = [ev.value(argument, scope) for argument in node.arguments]
    return m.entrywise(lambda *entries: call(ev, node.function, *entries), *arguments)


def _residue(ev: Evaluator, node: Expr, modulus: int, scope: Scope) -> int | None:
    """A number that is congruent to it, found without its large powers; `None` if a part is not whole."""
    if isinstance(node, (x.Add, x.Mul, x.Neg)):
        parts = [part for child in node.children if (part := _residue(ev, child, modulus, scope)) is not None]
        if len(parts) < len(node.children):
            return None
        return (
            prod(parts) if isinstance(node, x.Mul) else sum(parts) if isinstance(node, x.Add) else -parts[0]
        )
    if isinstance(node, x.Power) and s.is_whole(exponent := ev.value(node.exponent, scope)) and exponent >= 0:
        ev.work.spend(5 + exponent.height_bits())
        base = _residue(ev, node.base, modulus, scope)
        return None if base is None else pow(base, s.whole(exponent), modulus)
    value = ev.value(node, scope)
    return s.whole(value) if s.is_whole(value) else None


def call(ev: Evaluator, name: str, *arguments: Scalar) -> Scalar:
    """A built-in function of scalars."""
    length = ctx.prec // 200
    ev.work.spend((25 * length if name in _DEAR_FUNCTIONS else 4) * length + 3 * cost_of(arguments[-1]))
    if name in s.PRIMITIVES:
        if name == "normal_cdf" and type(arguments[0]) in (fmpq, arb) and arguments[0] > 8:
            _noted(ev, s.call(name, -arguments[0]))
        return _noted(ev, s.call(name, *arguments))
    if name in ("max", "min") and {*map(type, arguments)} == {arb} and arguments[0].overlaps(arguments[1]):
        return getattr(arguments[0], name)(arguments[1])
    formula, domain, names = _formula(name)
    scope = dict(zip(names, arguments, strict=True))
    plain = {name: undisplaced(value) for name, value in scope.items()}
    is_real = not any(isinstance(value, (Lifted, acb)) for value in plain.values())
    if is_real and not all(ev.value(condition, plain) for condition in domain):
        raise UndefinedError(f"an argument outside the domain of {name}")
    return ev.value(formula, scope)


def _noted(ev: Evaluator, value: Scalar) -> Scalar:
    """Records a number so large or small that adding it to another loses one of the two."""
    if type(value) is arb and not _TINY < abs(value) < _HUGE and value != 0:
        mantissa, exponent = value.mid().man_exp()
        ev.work.extreme_bits = max(ev.work.extreme_bits, abs(int(exponent) + mantissa.bit_length()))
    return value


@cache
def _formula(name: str) -> tuple[Expr, tuple[Expr, ...], list[str]]:
    function = FUNCTIONS[name]
    assert function.formula is not None
    arguments = [x.Symbol(f"(argument {n})") for n in range(function.arity)]
    domain = function.domain(*arguments) if function.domain else ()
    return function.formula(*arguments), domain, [argument.name for argument in arguments]


def sum_of_squares(value: Value) -> Scalar:
    entries = m.entries(value)
    if all(type(undisplaced(entry)) in (fmpq, arb) for entry in entries):
        return s.total(s.power(entry, 2) if type(entry) is arb else entry * entry for entry in entries)
    return s.call("re", s.total(entry * s.call("conjugate", entry) for entry in entries))
