"""Statements that have no node of their own, built from those that do."""

from __future__ import annotations

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.traverse import fresh_symbol, rational_value, substitute


def as_relation(statement: Expr) -> x.Relation:
    """Any statement, such as `x < 1 or x > 3`, in the form that a claim takes."""
    if isinstance(statement, x.Relation):
        return statement
    return x.Relation(x.Indicator(statement), "=", x.ONE, span=statement.span)


def congruent(left: Expr, right: Expr, modulus: Expr) -> x.Relation:
    """`left ≡ right`, where dividing means multiplying by the modular inverse."""

    def inverse(node: Expr) -> Expr:
        return x.call("modular_inverse", inverted(node), modulus)

    def inverted(node: Expr) -> Expr:
        match node:
            case x.Power() if (exponent := rational_value(node.exponent)) is not None and exponent < 0:
                return inverse(node.base) if exponent == -1 else inverse(node.base) ** -exponent
            case x.Power():
                return node.replace(base=inverted(node.base))
            case x.Div(numerator=x.ONE) if rational_value(node.denominator) not in (None, 1):
                return inverse(node.denominator)
            case x.Div() if (value := rational_value(node)) is not None and value.denominator != 1:
                return node.numerator * inverse(node.denominator)
        return node.map(inverted) if isinstance(node, (x.Add, x.Neg, x.Mul)) else node

    return x.Relation(x.call("mod", inverted(left), modulus), "=", x.call("mod", inverted(right), modulus))


def as_congruence(statement: Expr) -> tuple[Expr, Expr, Expr] | None:
    """The two sides and the modulus."""
    match statement:
        case x.Relation(x.Call("mod", (left, modulus)), "=", x.Call("mod", (right, same))) if same == modulus:
            return left, right, modulus
    return None


def optimises(
    point: Expr, body: Expr, variable: Symbol, where: Expr | None = None, *, least: bool = True
) -> Expr:
    """`body` is least, or greatest, where the variable is `point`. It may be so elsewhere too."""
    other = fresh_symbol(variable, point)

    def at(part: Expr, value: Expr) -> Expr:
        return substitute(part, {variable.name: value})

    if other != variable:
        other = fresh_symbol(variable, point, body, where or body)
    best = x.Relation(at(body, point), "<=" if least else ">=", at(body, other))
    if where is None:
        return x.Every(best, other)
    return x.And((at(where, point), x.Every(best, other, at(where, other))))
