"""What it takes for an expression to be defined, read off the written tree."""

from __future__ import annotations

from collections.abc import Iterator

from symverify.core import expr as x
from symverify.core.expr import Domain, Expr, Relation
from symverify.core.functions import FUNCTIONS
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.sizes import same_size
from symverify.core.traverse import contains, free_symbols, rational_value, substitute, walk
from symverify.core.unfold import unfold

_WHOLE = (Domain.INTEGER, Domain.NATURAL, Domain.BINARY)


def conditions_of(*expressions: Expr) -> tuple[Expr, ...]:
    """Unfolded statements that hold wherever all of `expressions` are defined.

    They are necessary, not sufficient: convergence, kinks, the poles of Γ and conditions on a variable of
    integration are left out, and it is the numeric side that exhibits a point where everything is defined.
    """
    found = (condition for expr in expressions for condition in _conditions(unfold(expr)))
    return tuple(dict.fromkeys(condition for condition in found if not _is_obvious(condition)))


def is_complex(expr: Expr) -> bool:
    """Whether the value may have an imaginary part."""
    if isinstance(expr, x.Norm) or (isinstance(expr, x.Call) and expr.function in ("abs", "re", "im")):
        return False
    if expr == x.IMAGINARY_UNIT or (isinstance(expr, x.Symbol) and expr.domain is Domain.COMPLEX):
        return True
    return any(map(is_complex, expr.children))


def is_whole(expr: Expr) -> bool:
    """Whether the form of `expr` shows its value to be an integer."""
    match expr:
        case x.Number():
            return expr.value.denominator == 1
        case x.Symbol():
            return expr.domain in _WHOLE
        case x.Random():
            return expr.law in ("Bernoulli", "Binomial", "Poisson")
        case x.Add() | x.Neg() | x.Mul():
            return all(map(is_whole, expr.children))
        case x.Entry():
            return is_whole(expr.matrix)
        case x.Sum() | x.Product():
            return is_whole(expr.body)
        case x.Power():
            return is_whole(expr.base) and isinstance(expr.exponent, x.Number) and is_whole(expr.exponent)
        case x.Call():
            if expr.function in ("abs", "mod", "max", "min", "factorial", "binomial"):
                return all(map(is_whole, expr.arguments))
            return expr.function in ("floor", "ceiling", "gcd", "lcm", "modular_inverse")
    return isinstance(expr, (x.Delta, x.Indicator))


def is_symmetric(expr: Expr) -> bool:
    """Whether the form of `expr` shows it to equal its transpose."""
    if is_scalar(expr):
        return True
    match expr:
        case x.Symbol():
            return x.Property.SYMMETRIC in expr.properties.implied()
        case x.Add() | x.Neg() | x.Div() | x.Power() | x.Transpose() | x.Hadamard() | x.Kronecker():
            return all(map(is_symmetric, expr.children))
        case x.Sum() | x.Expectation():
            return is_symmetric(expr.body)
        case x.Mul():
            word = _matrix_factors(expr)
            return all(
                a == x.Transpose(b) or b == x.Transpose(a) or (a == b and is_symmetric(a))
                for a, b in zip(word, reversed(word), strict=True)
            )
        case x.Filled():
            return same_size(*expr.shape)
    return isinstance(expr, (x.Identity, x.Diag)) and same_size(*shape_of(expr))


def _unsymmetric_part(expr: Expr) -> Expr:
    doubtful = [part for part in expr.children if not is_symmetric(part)]
    return _unsymmetric_part(doubtful[0]) if isinstance(expr, (x.Add, x.Neg)) and len(doubtful) == 1 else expr


def _matrix_factors(expr: Expr) -> list[Expr]:
    if is_scalar(expr):
        return []
    return (
        [inner for part in expr.factors for inner in _matrix_factors(part)]
        if isinstance(expr, x.Mul)
        else [expr]
    )


def _conditions(node: Expr) -> Iterator[Expr]:
    match node:
        case x.Cases():
            yield from _of_cases(node)
        case x.Continuous():
            inside = _conditions(node.body)
            yield from (found for found in inside if node.variable.name not in free_symbols(found))
            if isinstance(node, x.Trait) and node.constant is not None:
                yield from (*_conditions(node.constant), Relation(node.constant, ">", x.ZERO))
        case x.Order():
            return
        case x.Binder():
            yield from _of_binder(node)
        case x.Expectation():
            yield from (found for found in _conditions(node.body) if not contains(found, x.Random))
        case x.Or() | x.Not():
            return
        case _:
            for child in node.children:
                yield from _conditions(child)
            yield from _own_conditions(node)


def _of_cases(node: x.Cases) -> Iterator[Expr]:
    escapes: list[Expr] = []
    for value, guard in node.branches:
        not_taken = escapes if guard is None else [*escapes, x.Not(guard)]
        for found in _conditions(value):
            if not _is_obvious(found):
                yield x.Or((*not_taken, found)) if not_taken else found
        if guard is not None:
            escapes.append(guard)


def _of_binder(node: x.Binder) -> Iterator[Expr]:
    name = node.variable.name
    for child in node.replace(body=x.ZERO).children:
        if not (isinstance(node, x.Ranged) and child is node.where):
            yield from _conditions(child)
    for found in _conditions(node.body):
        if _is_obvious(found):
            continue
        if isinstance(node, x.At):
            yield substitute(found, {name: node.value})
        elif isinstance(node, x.Stack):
            yield x.ForAll(found, node.variable, x.ONE, node.size)
        elif isinstance(node, x.Ranged):
            never_empty = node.lower in (x.ZERO, x.ONE) and _is_size(node.upper) and node.where is None
            if never_empty and name not in free_symbols(found):
                yield found
            else:
                yield x.ForAll(found, node.variable, node.lower, node.upper, node.where)
        elif name not in free_symbols(found):
            yield found


def _own_conditions(node: Expr) -> Iterator[Expr]:
    match node:
        case x.Div():
            yield Relation(node.denominator, "!=", x.ZERO)
        case x.Power():
            yield from _of_power(node.base, node.exponent)
        case x.Root(x.Eigenvalue(x.Mul((x.Transpose(first), second)))) if first == second:
            return
        case x.Root():
            yield from _of_power(node.radicand, 1 / node.degree)
        case x.Call(function=name) if (domain := FUNCTIONS[name].domain) is not None:
            if not is_complex(node) and is_scalar(node):
                yield from domain(*node.arguments)
        case x.NormalDensity():
            yield _spread(node.covariance)
        case x.Eigenvalue() if not is_symmetric(node.matrix):
            yield x.Has(_unsymmetric_part(node.matrix), x.Property.SYMMETRIC)
        case x.Random():
            yield from _of_law(node)


def _of_power(base: Expr, exponent: Expr) -> Iterator[Expr]:
    value = rational_value(exponent)
    if not is_scalar(base):
        if value is not None and value < 0:
            yield x.Has(base, x.Property.INVERTIBLE)
    elif value is not None:
        if value.denominator % 2 == 0 and not is_complex(base):
            yield Relation(base, ">=" if value > 0 else ">", x.ZERO)
        elif value < 0:
            yield Relation(base, "!=", x.ZERO)


def _spread(covariance: Expr) -> Expr:
    if is_scalar(covariance):
        return Relation(covariance, ">", x.ZERO)
    return x.Has(covariance, x.Property.POSITIVE_DEFINITE)


def _of_law(node: x.Random) -> Iterator[Expr]:
    match node.law, node.parameters:
        case "Normal", (_, covariance):
            yield _spread(covariance)
        case "Uniform", (low, high):
            yield Relation(low, "<", high)
        case "Bernoulli" | "Binomial", (*_, chance):
            yield Relation(chance, ">=", x.ZERO)
            yield Relation(chance, "<=", x.ONE)
        case "Laplace" | "Cauchy", (_, scale):
            yield Relation(scale, ">", x.ZERO)
        case _:
            yield from (Relation(parameter, ">", x.ZERO) for parameter in node.parameters)


def _is_size(expr: Expr) -> bool:
    return isinstance(expr, x.Symbol) and expr.domain is Domain.NATURAL


def _is_positive(expr: Expr) -> bool:
    match expr:
        case x.Number():
            return expr.value > 0
        case x.Constant():
            return expr.name in ("pi", "e")
        case x.Add() | x.Mul() | x.Div() | x.Root():
            return all(map(_is_positive, expr.children))
        case x.Power():
            return _is_positive(expr.base) and not is_complex(expr)
        case x.Call():
            return expr.function in ("exp", "cosh", "normal_cdf", "normal_pdf") and not is_complex(expr)
    return _is_size(expr) or isinstance(expr, (x.Density, x.NormalDensity))


def _is_obvious(condition: Expr) -> bool:
    if isinstance(condition, x.Has):
        matrix = condition.matrix
        return isinstance(matrix, x.Symbol) and condition.property in matrix.properties.implied()
    return (
        isinstance(condition, Relation)
        and condition.sign in ("!=", ">", ">=")
        and condition.right == x.ZERO
        and _is_positive(condition.left)
        and not any(node == x.INFINITY for node in walk(condition.left))
    )
