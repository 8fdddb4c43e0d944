"""The equations that hold where a relation changes from one formula to another, or is likely to be tight."""

from __future__ import annotations

from collections.abc import Iterator

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.functions import is_piecewise
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.traverse import contains, free_symbols, substitute, walk
from symverify.numeric.evaluate import infinite_sign
from symverify.numeric.points.patterns import members_in

_AT_ZERO = ("abs", "relu", "sign")
_LEVELS = (0, 1, 1000)
_NO_VALUE = (x.BigO, x.Order, x.Const, x.Antiderivative, x.Outcome)


def switches_in(relation: x.Relation) -> list[tuple[x.Relation, ...]]:
    """Each is one equation, but for the last: where all the squares and absolute values are 0 at once."""
    is_order = relation.sign not in ("=", "propto")
    if not is_order and not any(map(is_piecewise, walk(relation))):
        return []
    pairs = [pair for side in relation.children for pair in _switches(side)]
    pairs += [(relation.left, relation.right)] * is_order
    equations = list(
        filter(_can_be_met, (x.Relation(left, "=", right) for left, right in dict.fromkeys(pairs)))
    )
    peaks = tuple(one for one in equations if one.right == x.ZERO and not any(map(is_piecewise, walk(one))))
    return [*((one,) for one in equations), *[peaks] * (len(peaks) > 1)]


def _can_be_met(equation: x.Relation) -> bool:
    if contains(equation, _NO_VALUE) or not members_in(equation):
        return False
    is_drawn = any(isinstance(one, x.Random) and one.law != "Arbitrary" for one in members_in(equation))
    fits = shape_of(equation.left) == shape_of(equation.right)
    return fits and not is_drawn and not any(map(infinite_sign, equation.children))


def _switches(node: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Inner ones first. Under a sum they are those of its first term."""
    inner = [pair for child in node.children for pair in _switches(child)]
    if isinstance(node, x.Binder):
        name = node.variable.name
        value = node.lower if isinstance(node, x.Ranged) else node.value if isinstance(node, x.At) else None
        if value is None or infinite_sign(value):
            inner = [pair for pair in inner if not any(name in free_symbols(side) for side in pair)]
        else:
            inner = [
                (substitute(left, {name: value}), substitute(right, {name: value})) for left, right in inner
            ]
    yield from inner
    match node:
        case x.Relation(left, _, right) | x.Delta(left, right) | x.Call("max" | "min", (left, right)):
            yield left, right
        case x.Call(function, (argument,)) if function in _AT_ZERO:
            yield argument if is_scalar(argument) else x.Entry(argument, x.ONE), x.ZERO
        case x.Call("floor" | "ceiling", (argument,)):
            yield from ((argument, x.wrap(level)) for level in _LEVELS)
        case x.Norm(x.Add() as operand):
            yield operand, x.Filled(0, shape_of(operand))
        case x.Call("mod", (left, right)):
            yield left, right
        case x.Power(x.Add() as base, x.TWO):
            yield base, x.ZERO
