"""Removing notation, so that the judges see definitions inlined and fewer kinds of node.

After `unfold` there is no `Use`, `Prime`, `Covariance`, `Mean` or `Divergence`; no sum or product has a
`where`; and each `Derivative` is by a `Symbol` or one `Entry` of one, and is not `transposed`.
"""

from __future__ import annotations

from functools import lru_cache

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.limits import EXPANDED_NODES, OverBudgetError
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.source import InputError
from symverify.core.traverse import as_total, free_symbols, fresh_symbol, instantiate, rebind, walk


@lru_cache(maxsize=2048)
def unfold(expr: Expr) -> Expr:
    """Raises `OverBudgetError` past the node limit, and `InputError` for a meaningless derivative.

    Equal trees share one result, so its spans may belong to another occurrence.
    """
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
            product = x.Expectation(left * right, node.given)
            return product - x.Expectation(left, node.given) * x.Expectation(right, node.given)
        case x.Sum() | x.Product() if node.where is not None:
            neutral: Expr = x.ZERO if isinstance(node, x.Sum) else x.ONE
            if not is_scalar(node.body):
                neutral = x.Filled(0, shape_of(node.body))
            return node.replace(body=x.Cases(((node.body, node.where), (neutral, None))), where=None)
    return node


def _prime(node: x.Prime) -> Expr:
    assert isinstance(node.call, x.Apply | x.Use | x.Call)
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
        if isinstance(part, x.Prime) and isinstance(call := part.call, x.Apply | x.Use):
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
