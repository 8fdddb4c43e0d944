"""Numbers, variables, the four operations, powers and functions."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from symverify.core import expr as x
from symverify.core.conditions import is_complex
from symverify.core.expr import Domain, Expr, Property
from symverify.core.functions import FUNCTIONS
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.sizes import same_size
from symverify.prove.form import (
    atoms,
    brackets,
    exponentials,
    integers,
    powers,
    ranges,
    signs,
    special,
    symbols,
    trigonometry,
)
from symverify.prove.form.poly import ONE, ZERO, Poly, as_poly, total
from symverify.prove.form.workspace import NoRuleError, note
from symverify.prove.lowering import linear_algebra, positivity, remainders
from symverify.prove.lowering.scope import Scope, long_sides, rule


@rule(x.Number)
def _number(scope: Scope, node: x.Number, row: Poly, column: Poly) -> Poly:
    return as_poly(node.value)


@rule(x.Constant)
def _constant(scope: Scope, node: x.Constant, row: Poly, column: Poly) -> Poly:
    if node.name == "infinity":
        raise NoRuleError("∞ is not a number")
    if node.name == "e":
        return exponentials.exp(ONE)
    return trigonometry.pi() if node.name == "pi" else powers.imaginary_unit()


def named(scope: Scope, node: x.Symbol, part: str = "") -> symbols.Named:
    rows, columns = node.shape
    side = scope.entry(rows) if rows != x.ONE and columns != x.ONE and same_size(rows, columns) else None
    properties = Property.NONE
    if side is not None and not part:
        properties = (node.properties | scope.properties.get(node.name, Property.NONE)).implied()
    is_tall = side is None and not part and scope.properties.get(node.name) == Property.ORTHOGONAL
    height = scope.entry(rows) if is_tall else None
    return symbols.Named(node.name, node.shape, side, node.domain, properties, part, height)


def value_of_symbol(scope: Scope, node: x.Symbol) -> Callable[..., Poly]:
    if (bound := scope.values.get(node.name)) is not None:
        return bound
    if node.domain is not Domain.COMPLEX:
        return named(scope, node).build
    real, imaginary = named(scope, node, "re"), named(scope, node, "im")
    return lambda *at: real.build(*at) + imaginary.build(*at) * powers.imaginary_unit()


@rule(x.Symbol)
def _symbol(scope: Scope, node: x.Symbol, row: Poly, column: Poly) -> Poly:
    return value_of_symbol(scope, node)(*map(scope.entry, node.indices), *long_sides(node.shape, row, column))


def packaged(scope: Scope, node: Expr) -> Poly:
    """A whole vector or matrix as one operand."""
    rows, columns = shape = shape_of(node)
    row, column = (ranges.index_over(ONE, scope.entry(size)) for size in shape)
    body = scope.entry(node, atoms.value_of(row), atoms.value_of(column))
    for size, variable in ((columns, column), (rows, row)):
        body = body if size == x.ONE else atoms.abstracted(variable, body)
    return body


@rule(x.Apply)
def _apply(scope: Scope, node: x.Apply, row: Poly, column: Poly) -> Poly:
    arguments = [packaged(scope, argument) for argument in node.arguments]
    powers.require_real(*arguments)
    kind = symbols.Applied(node.name, len(arguments), node.shape, tuple(map(shape_of, node.arguments)))
    return kind.build(*arguments, *long_sides(node.shape, row, column), ONE)


@rule(x.Add)
def _add(scope: Scope, node: x.Add, row: Poly, column: Poly) -> Poly:
    return total(scope.entry(part, row, column) for part in node.terms)


@rule(x.Neg)
def _neg(scope: Scope, node: x.Neg, row: Poly, column: Poly) -> Poly:
    return -scope.entry(node.operand, row, column)


@rule(x.Mul)
def _mul(scope: Scope, node: x.Mul, row: Poly, column: Poly) -> Poly:
    *rest, right = node.factors
    if not rest:
        return scope.entry(right, row, column)
    left = rest[0] if len(rest) == 1 else x.Mul(tuple(rest))
    if is_scalar(left) or is_scalar(right):
        return scope.entry(left, row, column) * scope.entry(right, row, column)
    note("writing out the entries")
    for vector in (x.Transpose(left), right):
        scope.remember(vector)
    return scope.summed(
        shape_of(right).rows, lambda k: scope.entry(left, row, k) * scope.entry(right, k, column)
    )


@rule(x.Div)
def _div(scope: Scope, node: x.Div, row: Poly, column: Poly) -> Poly:
    return scope.entry(node.numerator, row, column) * _reciprocal(scope, node.denominator)


def _reciprocal(scope: Scope, node: Expr) -> Poly:
    """Factors that were written apart are inverted apart, which saves finding them again."""
    if isinstance(node, x.Mul) and all(map(is_scalar, node.factors)):
        return _reciprocal(scope, node.factors[0]) * (
            _reciprocal(scope, x.Mul(node.factors[1:])) if node.factors[1:] else ONE
        )
    if (
        isinstance(node, x.Power)
        and isinstance(node.exponent, x.Number)
        and node.exponent.value.denominator == 1
    ):
        return _reciprocal(scope, node.base) ** int(node.exponent.value) if node.exponent.value else ONE
    return 1 / positivity.signed(scope, node)


@rule(x.Power)
def _power(scope: Scope, node: x.Power, row: Poly, column: Poly) -> Poly:
    if not is_scalar(node.base):
        return linear_algebra.matrix_power(scope, node, row, column)
    exponent = scope.entry(node.exponent)
    number = exponent.constant
    if number is not None and number >= 0 and number.denominator == 1:
        return scope.entry(node.base) ** number
    if not signs.is_whole(exponent):
        _require_real_domain(scope, node.base)
    return exponentials.power(positivity.signed(scope, node.base), exponent)


def _require_real_domain(scope: Scope, operand: Expr) -> None:
    """What is written with i has a logarithm or a root even where its value is a negative number."""
    if is_complex(operand) and not signs.is_nonnegative(scope.entry(operand)):
        raise NoRuleError("there is no rule for this function of a complex number")


@rule(x.Root)
def _root(scope: Scope, node: x.Root, row: Poly, column: Poly) -> Poly:
    _require_real_domain(scope, node.radicand)
    radicand, exponent = positivity.signed(scope, node.radicand), 1 / scope.entry(node.degree)
    if exponent.constant is None and not signs.is_nonnegative(radicand):
        raise NoRuleError("a root of unknown degree needs a radicand that is not negative")
    return exponentials.power(radicand, exponent)


def _larger(first: Poly, second: Poly) -> Poly:
    return brackets.without_null_terms(second + (first - second) * brackets.step(first - second))


def _polygamma(order: Poly, argument: Poly) -> Poly:
    if order.constant is None or order.constant < 0 or order.constant.denominator != 1:
        raise NoRuleError("the order of a polygamma function must be a whole number")
    return special.Polygamma(int(order.constant)).build(argument)


_PRIMITIVES: dict[str, Callable[..., Poly]] = {
    "exp": exponentials.exp,
    "log": exponentials.log,
    "sin": trigonometry.Sin().build,
    "cos": trigonometry.Cos().build,
    "arctan": trigonometry.Arctan().build,
    "arcsin": trigonometry.Arcsin().build,
    "abs": powers.absolute,
    "relu": lambda value: _larger(value, ZERO),
    "max": _larger,
    "min": lambda first, second: first + second - _larger(first, second),
    "floor": special.Floor().build,
    "normal_cdf": special.normal_cdf,
    "gamma": special.gamma,
    "polygamma": _polygamma,
    "binomial": special.Binomial().build,
    "conjugate": powers.conjugate,
    "gcd": integers.Gcd().build,
    "modular_inverse": integers.modular_inverse,
}


@rule(x.Call)
def _call(scope: Scope, node: x.Call, row: Poly, column: Poly) -> Poly:
    if node.function == "mod" and (known := remainders.of_numbers(*node.arguments)) is not None:
        return as_poly(known)
    if node.function in ("log", "abs") and is_scalar(node):
        positivity.signed(scope, node.arguments[0])
    if FUNCTIONS[node.function].domain is not None and any(map(is_complex, node.arguments)):
        if node.function != "log":
            raise NoRuleError("there is no rule for this function of a complex number")
        _require_real_domain(scope, node.arguments[0])
    operands = [scope.entry(part, row, column) for part in node.arguments]
    if (primitive := _PRIMITIVES.get(node.function)) is not None:
        return primitive(*operands)
    formula = FUNCTIONS[node.function].formula
    if formula is None:
        raise NoRuleError(f"there is no rule for {node.function}")
    inner = Scope(is_conditional=True)
    for position, operand in enumerate(operands):
        inner = inner.fixing(f"#{position}", operand)
    return inner.entry(formula(*map(x.Symbol, inner.values)))


@rule(x.NormalDensity)
def _normal_density(scope: Scope, node: x.NormalDensity, row: Poly, column: Poly) -> Poly:
    offset = node.point - node.mean
    exponent = scope.entry(x.Mul((x.Transpose(offset), node.covariance**-1, offset)))
    size = scope.entry(shape_of(offset).rows)
    spread = scope.entry(x.Determinant(node.covariance)) ** Fraction(-1, 2)
    return exponentials.exp(exponent / -2) * exponentials.power(2 * trigonometry.pi(), size / -2) * spread
