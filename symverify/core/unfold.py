"""Removing notation, so that the judges see definitions inlined and fewer kinds of node.

After `unfold` there is none of the nodes under "Notation" in `expr`, no Loewner sign and no operator norm;
no sum or product has a `where`; an expectation is given only random quantities; and each `Derivative` is by
a `Symbol` or one `Entry` of one, and is not `transposed`.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Literal

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.limits import EXPANDED_NODES, OverBudgetError
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.source import InputError
from symverify.core.traverse import (
    as_total,
    contains,
    free_symbols,
    fresh_symbol,
    instantiate,
    rational_value,
    rebind,
    substitute,
    walk,
)
from symverify.core.units import agree, value_of

LOWER_SIGN = Symbol(r"\mp", domain=x.Domain.BINARY)
"""0 where each `±` is read as `+`, and 1 where it is read as `-`."""


@lru_cache(maxsize=2048)
def unfold(expr: Expr) -> Expr:
    """Raises `OverBudgetError` past the node limit, and `InputError` for a meaningless derivative.

    Equal trees share one result, so its spans may belong to another occurrence.
    """
    if isinstance(expr, x.Relation) and contains(expr, x.Unit) and not agree(expr):
        raise InputError("the units do not agree", expr.span)
    if isinstance(expr, x.Derivative):
        result = _derivative(expr)
    elif isinstance(expr, x.Prime):
        result = _prime(expr)
    else:
        result = _without_notation(expr.map(unfold))
    if node_count(result) > EXPANDED_NODES:
        raise OverBudgetError(f"it has over {EXPANDED_NODES:,} nodes once definitions are expanded")
    return result


def node_count(expr: Expr) -> int:
    known: int | None = expr.__dict__.get("_count")
    if known is None:
        known = expr.__dict__["_count"] = 1 + sum(map(node_count, expr.children))
    return known


def _without_notation(node: Expr) -> Expr:
    match node:
        case x.Use():
            return instantiate(node, unfold(node.definition.body))
        case x.Mean() | x.Divergence():
            return as_total(node)
        case x.Covariance():
            left, right = node.left, node.left if node.right is None else node.right
            if any(map(_is_imaginary, walk(unfold(right)))):
                right = x.call("conjugate", right)
            if not is_scalar(right):
                right = x.Transpose(right)
            return _mean(left * right, node.given) - _mean(left, node.given) * _mean(right, node.given)
        case x.Expectation() if any(x.is_statement(part) or isinstance(part, x.Past) for part in node.given):
            return _mean(node.body, node.given)
        case x.Probability():
            return _mean(x.Indicator(node.event), node.given)
        case x.Event():
            return x.Relation(x.Random(node.name, node.indices), ">", x.ZERO)
        case x.Exists():
            return x.Not(x.ForAll(x.Not(node.body), node.variable, node.lower, node.upper, node.where))
        case x.Inner():
            return _inner(node)
        case x.SingularValue():
            return _singular_value(node.matrix, node.which)
        case x.Norm(order="op"):
            return _singular_value(node.operand, "max")
        case x.Eigenvalue() if is_scalar(node.matrix):
            return node.matrix
        case x.Relation():
            return _relation(node)
        case x.PlusMinus():
            return (2 * LOWER_SIGN - 1 if node.flipped else 1 - 2 * LOWER_SIGN) * node.operand
        case x.Unit():
            return value_of(node)
        case x.Order():
            return _order(node)
        case x.Sum() | x.Product() if node.where is not None:
            neutral: Expr = x.ZERO if isinstance(node, x.Sum) else x.ONE
            if not is_scalar(node.body):
                neutral = x.Filled(0, shape_of(node.body))
            return node.replace(body=x.Cases(((node.body, node.where), (neutral, None))), where=None)
    return node


def _mean(body: Expr, given: tuple[Expr, ...]) -> Expr:
    known: list[Expr] = []
    for part in given:
        if isinstance(part, x.Past):
            known += [x.Random(part.name, part.indices), *part.known]
        elif not x.is_statement(part):
            known.append(part)
    events = tuple(filter(x.is_statement, given))
    if not events:
        return x.Expectation(body, tuple(known))
    weight = x.Indicator(events[0] if len(events) == 1 else x.And(events))
    return x.Expectation(weight * body, tuple(known)) / x.Expectation(weight, tuple(known))


def _inner(node: x.Inner) -> Expr:
    if any(map(_is_imaginary, walk(node))):
        raise InputError("authors differ on which side of a complex inner product is conjugated", node.span)
    if is_scalar(node.left):
        return node.left * node.right
    product = x.Transpose(node.left) * node.right
    return product if is_scalar(product) else x.Trace(product)


def _singular_value(matrix: Expr, which: Literal["min", "max"]) -> Expr:
    if x.ONE in shape_of(matrix):
        return x.Norm(matrix)
    return x.Root(x.Eigenvalue(x.Transpose(matrix) * matrix, which))


def _relation(node: x.Relation) -> Expr:
    if isinstance(node.right, x.OneOf):
        signed = (substitute(v, {LOWER_SIGN.name: s}) for v in node.right.values for s in (x.ZERO, x.ONE))
        values = list(dict.fromkeys(signed))
        if len(values) == 1:
            return node.replace(right=values[0])
        return node.replace(left=x.Mul(tuple(node.left - value for value in values)), right=x.ZERO)
    if not node.sign.startswith(("prec", "succ")):
        return node
    small, large = node.children if node.sign.startswith("prec") else node.children[::-1]
    gap = large if isinstance(small, x.Filled) and not small.value else large - small
    least = gap if is_scalar(gap) else x.Eigenvalue(gap, "min")
    return node.replace(left=least, sign=">=" if node.sign.endswith("eq") else ">", right=x.ZERO)


def _order(node: x.Order) -> Expr:
    if node.kind == "dots":
        return node.replace(kind="o")
    base, exponent = node.bound.children if isinstance(node.bound, x.Power) else (node.bound, x.ONE)
    order = rational_value(exponent)
    if (node.kind, node.point, base) == ("O", x.ZERO, node.variable) and order and order == abs(int(order)):
        return x.BigO(node.variable, int(order), span=node.span)
    return node


def _prime(node: x.Prime) -> Expr:
    assert isinstance(node.call, (x.Apply, x.Use, x.Call))
    *others, point = node.call.arguments
    variable = fresh_symbol(Symbol(r"\xi", shape=shape_of(point)), unfold(node.call))
    derivative: Expr = node.call.replace(arguments=(*others, variable))
    for _ in range(node.order):
        derivative = x.Derivative(derivative, variable)
    return x.At(unfold(derivative), variable, unfold(point))


def _derivative(node: x.Derivative) -> Expr:
    if node.transposed:
        return x.Transpose(unfold(node.replace(transposed=False)))
    match node.variable:
        case Symbol() | x.Entry(matrix=Symbol(), row=Expr(), column=Expr()):
            return node.map(unfold)
        case x.Transpose(operand=variable):
            derivative = unfold(node.replace(variable=variable))
            return x.Transpose(derivative) if is_scalar(node.body) else derivative
        case x.Power(base=Symbol() as root, exponent=x.Number(value=2)) if is_scalar(root):
            # The chain rule through root = ±√variable, whichever the sign.
            return x.Div(unfold(node.replace(variable=root)), 2 * root)
        case x.Use() | x.Random() | x.Apply():
            return _by_displacement(node, node.variable)
    raise InputError("cannot differentiate by this expression", node.variable.span)


def _by_displacement(node: x.Derivative, variable: x.Use | x.Random | x.Apply) -> Expr:
    """The derivative by a named quantity: move it by ε wherever it is named, and let ε be 0."""
    shape = shape_of(variable)
    step = fresh_symbol(Symbol(r"\varepsilon", shape=shape), unfold(node.body))
    name, indices = _identity(variable)

    def displaced(part: Expr) -> Expr:
        if isinstance(part, x.Expectation) and isinstance(variable, x.Random):
            return part
        if isinstance(part, type(variable)) and _identity(part)[0] == name:
            if _bracketed(part) != _bracketed(variable):
                raise InputError("this is also used at another argument", variable.span)
            at_same_index = [x.Delta(a, b) for a, b in zip(_identity(part)[1], indices, strict=True)]
            return part + x.Mul((*at_same_index, step))
        if isinstance(part, x.Prime) and isinstance(call := part.call, (x.Apply, x.Use)):
            is_itself = isinstance(call, type(variable)) and _identity(call)[0] == name
            body = call.definition.body if isinstance(call, x.Use) else x.ZERO
            if is_itself or step.name in free_symbols(displaced(body)):
                raise InputError("a derivative in this may or may not move with it", variable.span)
            return part.replace(call=call.replace(arguments=tuple(map(displaced, call.arguments))))
        if isinstance(part, x.Use):
            return displaced(instantiate(part, part.definition.body))
        return _avoiding(part, indices).map(displaced)

    origin = x.ZERO if shape == x.SCALAR else x.Filled(0, shape)
    return x.At(x.Derivative(unfold(displaced(node.body)), step), step, origin)


def _is_imaginary(node: Expr) -> bool:
    return node == x.IMAGINARY_UNIT or (isinstance(node, Symbol) and node.domain is x.Domain.COMPLEX)


def _identity(named: x.Use | x.Random | x.Apply) -> tuple[str, tuple[Expr, ...]]:
    """The name, and the arguments that pick one member of a family."""
    if isinstance(named, x.Random):
        return named.name, named.indices
    name = named.definition.name if isinstance(named, x.Use) else named.name
    subscripts = name.partition("(#")[0].count("#") + name.count("^{(#)}")
    return name, named.arguments[:subscripts]


def _bracketed(named: x.Use | x.Random | x.Apply) -> tuple[Expr, ...]:
    return () if isinstance(named, x.Random) else named.arguments[len(_identity(named)[1]) :]


def _avoiding(part: Expr, indices: tuple[Expr, ...]) -> Expr:
    """A binder whose variable does not capture one of `indices`."""
    if not isinstance(part, x.Binder) or fresh_symbol(part.variable, *indices) == part.variable:
        return part
    return rebind(part, fresh_symbol(part.variable, part, *indices))
