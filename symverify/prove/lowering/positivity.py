"""Signs that the written tree shows and multiplying out would hide: squares, and definite matrices.

Definiteness is carried through sums, inverses and products of the form `B M Bᵀ`, not through differences.
"""

from __future__ import annotations

from functools import partial, reduce

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.sizes import same_size
from symverify.core.traverse import rational_value
from symverify.prove.form import matrices, ranges, signs, spectra
from symverify.prove.form.poly import ANY_SIGN, NEGATIVE, NONNEGATIVE, NULL, POSITIVE, Poly, Signs
from symverify.prove.form.workspace import NoRuleError, note
from symverify.prove.lowering.scope import Scope
from symverify.prove.lowering.words import product_of, word_of


def signed(scope: Scope, node: Expr) -> Poly:
    """The form of a scalar, whose sign is remembered."""
    poly = scope.entry(node)
    if (known := sign(scope, node)) not in (ANY_SIGN, signs.of(poly)):
        scope.promise(poly, known)
    return poly


def sign(scope: Scope, node: Expr) -> Signs:
    poly = scope.entry(node)
    known = signs.of(poly)
    if known in (POSITIVE, NEGATIVE, NULL) or signs.is_complex(poly):
        return known
    try:
        return known & _written_sign(scope, node)
    except NoRuleError:
        return known


def _written_sign(scope: Scope, node: Expr) -> Signs:
    match node:
        case x.Add():
            return reduce(signs.plus, (sign(scope, part) for part in node.terms))
        case x.Mul() | x.Div() | x.Neg():
            return _of_word(scope, node)
        case x.Power() if (exponent := rational_value(node.exponent)) and exponent.denominator == 1:
            is_real = not signs.is_complex(scope.entry(node.base))
            return signs.raised(sign(scope, node.base), exponent) if is_real else ANY_SIGN
        case x.Trace():
            return definiteness(scope, node.operand)
        case x.Sum():
            return _of_sum(scope, node)
        case x.Norm():
            return NONNEGATIVE
    return ANY_SIGN


def _of_sum(scope: Scope, node: x.Sum) -> Signs:
    variable = ranges.index_over(scope.entry(node.lower), scope.entry(node.upper))
    inner = scope.with_index(node.variable, variable)
    known = sign(inner, node.body) if is_scalar(node.body) else definiteness(inner, node.body)
    known = signs.plus(known, known)
    return known if signs.is_inhabited(variable.range) else known | NULL


def definiteness(scope: Scope, node: Expr) -> Signs:
    """`POSITIVE` for a positive definite matrix, `NONNEGATIVE` for a semidefinite one, else `ANY_SIGN`."""
    key = ("definiteness", node)
    if key not in scope.memo:
        known = sign(scope, node) if is_scalar(node) else _of_matrix(scope, node)
        scope.memo[key] = ANY_SIGN if known & NEGATIVE else known | POSITIVE
    result: Signs = scope.memo[key]
    return result


def _of_matrix(scope: Scope, node: Expr) -> Signs:
    matrix = matrices.square(scope.entry(shape_of(node).rows), partial(scope.entry, node))
    if signs.is_complex(matrix.body):
        return ANY_SIGN
    known = matrices.definiteness(matrix) & spectra.stated_sign(matrix)
    if known != POSITIVE:
        known &= _written_definiteness(scope, node)
    if known == NONNEGATIVE and signs.is_nonzero(matrices.determinant(matrix)):
        known = POSITIVE
    if known == POSITIVE:
        note("positive definiteness")
    return known


def _written_definiteness(scope: Scope, node: Expr) -> Signs:
    match node:
        case x.Add():
            return reduce(signs.plus, (definiteness(scope, part) for part in node.terms))
        case x.Mul() | x.Div():
            return _of_word(scope, node)
        case x.Transpose():
            return definiteness(scope, node.operand)
        case x.Power() if rational_value(node.exponent) == -1:
            return ANY_SIGN if definiteness(scope, node.base) == ANY_SIGN else POSITIVE
        case x.Sum():
            return _of_sum(scope, node)
    return ANY_SIGN


def _of_word(scope: Scope, node: Expr) -> Signs:
    if isinstance(node, x.Div) and is_scalar(node):
        return signs.times(sign(scope, node.numerator), signs.raised(sign(scope, node.denominator), -1))
    scalars, factors = word_of(node)
    return reduce(signs.times, (sign(scope, part) for part in scalars), _of_mirrored(scope, factors))


def _of_mirrored(scope: Scope, factors: list[Expr]) -> Signs:
    if len(factors) <= 1:
        return definiteness(scope, factors[0]) if factors else POSITIVE
    outer, *inner, mirror = factors
    rows, columns = shape_of(outer)
    if not (same_size(rows, shape_of(mirror).columns) and same_size(columns, shape_of(mirror).rows)):
        return ANY_SIGN
    for i, j in scope.entries(outer):
        if scope.entry(outer, i, j) != scope.entry(mirror, j, i) or signs.is_complex(
            scope.entry(outer, i, j)
        ):
            return ANY_SIGN
    known = definiteness(scope, product_of(inner)) if inner else POSITIVE
    if known == POSITIVE and rows == x.ONE:
        return POSITIVE if signs.is_nonzero(scope.entry(outer * mirror)) else NONNEGATIVE
    if known == POSITIVE and same_size(rows, columns) and signs.is_nonzero(scope.entry(x.Determinant(outer))):
        return POSITIVE
    return known | NULL
