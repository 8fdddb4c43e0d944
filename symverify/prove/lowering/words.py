"""A written product as its scalars and its sequence of matrices."""

from __future__ import annotations

from collections.abc import Sequence

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.shapes import is_scalar, shape_of


def product_of(factors: Sequence[Expr]) -> Expr:
    return factors[0] if len(factors) == 1 else x.Mul(tuple(factors))


def word_of(node: Expr) -> tuple[list[Expr], list[Expr]]:
    """Scalars and matrices whose product is `node`. The matrices of a scalar such as `uᵀAv` are kept."""
    match node:
        case x.Neg():
            scalars, factors = word_of(node.operand)
            return [x.wrap(-1), *scalars], factors
        case x.Div():
            scalars, factors = word_of(node.numerator)
            return [*scalars, 1 / node.denominator], factors
        case x.Transpose(operand=x.Mul() | x.Transpose()):
            inner = node.operand
            if isinstance(inner, x.Transpose):
                return word_of(inner.operand)
            scalars, factors = word_of(inner)
            return scalars, [x.Transpose(factor) for factor in reversed(factors)]
        case x.Mul():
            return _word_of_product(node)
    return ([node], []) if is_scalar(node) else ([], [node])


def _word_of_product(node: x.Mul) -> tuple[list[Expr], list[Expr]]:
    scalars: list[Expr] = []
    factors: list[Expr] = []
    for part in node.factors:
        if is_scalar(part):
            scalars.append(part)
            continue
        if factors and shape_of(factors[0]).rows == x.ONE == shape_of(factors[-1]).columns:
            scalars, factors = [*scalars, product_of(factors)], []
        own_scalars, own_factors = word_of(part)
        scalars += own_scalars
        factors += own_factors
    return scalars, factors
