"""What each of SymPy's constructs means, by its name. Arguments arrive as trees, and nothing is simplified.

The same table serves a call inside a derivation and an object that SymPy built outside one.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from symverify.core import expr as x
from symverify.core.conditions import is_whole
from symverify.core.expr import ONE, SCALAR, ZERO, Expr, Shape
from symverify.core.fitting import fit
from symverify.core.functions import FUNCTIONS
from symverify.core.printing import plain
from symverify.core.shapes import shape_of
from symverify.core.source import InputError
from symverify.core.traverse import free_symbols, rational_value
from symverify.script import binding, entries
from symverify.script.names import declared_symbol

Builder = Callable[..., Expr]
_MATRIX_FUNCTIONS = ("exp", "log", "sin", "cos")


def checked_size(size: Any) -> Expr:
    if not isinstance(size, Expr):
        raise InputError("a size must be a number or a symbol")
    value = rational_value(size)
    if value is not None and (value < 1 or value.denominator != 1):
        raise InputError(f"a size is a whole number from 1 up, and cannot be {value}")
    for symbol in free_symbols(size).values():
        if symbol.domain is not x.Domain.NATURAL:
            remedy = "declare it with integer=True, positive=True"
            raise InputError(
                f"{plain(symbol)} is used as a size, but is not a positive integer", remedy=remedy
            )
    return size if value is None else x.wrap(value)


def checked_shape(rows: Any, columns: Any) -> Shape:
    return Shape(checked_size(rows), checked_size(columns))


def derivative(body: Expr, *variables: Any) -> Expr:
    """By each variable in turn; `x, 2` and `(x, 2)` both mean twice."""
    if not variables:
        raise InputError("the variable of this derivative is missing")
    turns: list[Expr] = []
    for item in (part for each in variables for part in (each if _has_order(each) else (_vector(each),))):
        if isinstance(item, x.Number) and turns:
            turns += [turns.pop()] * _order(item, 0)
        elif isinstance(item, x.Number) or (turns and isinstance(item, x.Symbol) and is_whole(item)):
            raise InputError("the order of a derivative must be a plain number, after its variable")
        else:
            turns.append(item)
    return reduce(_differentiated, turns, body)


def _has_order(item: Any) -> bool:
    return isinstance(item, tuple) and len(item) == 2 and isinstance(item[1], Expr) and is_whole(item[1])


def _vector(variables: Any) -> Any:
    """A list of variables is a vector of them."""
    return _matrix(variables) if isinstance(variables, tuple) else variables


def _differentiated(body: Expr, variable: Any) -> Expr:
    """By a literal vector of variables, it is the matrix of the partial derivatives."""
    if not isinstance(variable, Expr):
        raise InputError("the variable of this derivative is missing")
    if not isinstance(variable, x.Blocks):
        return x.Derivative(body, variable)
    partials = tuple(tuple(x.Derivative(body, each) for each in row) for row in variable.rows)
    shape = shape_of(fit(body))
    if shape == SCALAR:
        return x.Blocks(partials)
    if shape.columns != ONE or ONE not in shape_of(variable):
        raise InputError("a Jacobian is the derivative of a column vector by a vector")
    return x.Blocks((tuple(column for row in partials for column in row),))


def _order(number: Expr, least: int) -> int:
    value = rational_value(number)
    if value is None or value.denominator != 1 or not least <= value <= 40:
        raise InputError(f"an order must be a whole number from {least} to 40")
    return int(value)


def _big_o(term: Expr, *limits: Any) -> Expr:
    variable, order = (term.base, _order(term.exponent, 1)) if isinstance(term, x.Power) else (term, 1)
    if not isinstance(variable, x.Symbol) or limits not in ((), (variable,), ((variable, ZERO),)):
        raise InputError("O takes a power of one variable that tends to 0, such as O(h**2)")
    return x.BigO(variable, order)


def _function(name: str, *arguments: Expr) -> Expr:
    if name == "log" and len(arguments) == 2:
        name, arguments = "logbase", arguments[::-1]
    if name in ("max", "min") and arguments:
        return reduce(lambda left, right: x.call(name, left, right), arguments)
    if len(arguments) != FUNCTIONS[name].arity:
        raise InputError(f"{name} takes {FUNCTIONS[name].arity} arguments here, not {len(arguments)}")
    if (
        name in _MATRIX_FUNCTIONS
        and ONE not in (shape := shape_of(fit(arguments[0])))
        and shape[0] == shape[1]
    ):
        remedy = f"for the function of each entry, write A.applyfunc({name})"
        raise InputError(f"the matrix function {name} is not supported", remedy=remedy)
    return x.Call(name, arguments)


def _matrix(*arguments: Any) -> Expr:
    match arguments:
        case (x.Number(), x.Number() as columns, tuple() as items) if items:
            width = int(columns.value)
            return x.Blocks(tuple(items[start : start + width] for start in range(0, len(items), width)))
        case (tuple() as rows,) if rows:
            return x.Blocks(tuple(row if isinstance(row, tuple) else (row,) for row in rows))
        case (Expr() as matrix,):
            return matrix
    raise InputError("a literal matrix is written as a list of rows", remedy="for a symbolic size, use Stack")


def _block_diagonal(*blocks: Expr) -> Expr:
    places = range(len(blocks))
    return fit(x.Blocks(tuple(tuple(blocks[i] if i == j else ZERO for j in places) for i in places)))


def _diag(*blocks: Expr) -> Expr:
    if len(blocks) == 1 and ONE in shape_of(fit(blocks[0])):
        return x.Diag(blocks[0])
    return _block_diagonal(*blocks)


def _filled(value: Any, rows: Expr, columns: Expr | None = None) -> Expr:
    shape = checked_shape(rows, columns or rows)
    return x.wrap(value) if shape == SCALAR else x.Filled(value, shape)


def _piecewise(*branches: Any) -> Expr:
    if not branches or not all(isinstance(branch, tuple) and len(branch) == 2 for branch in branches):
        raise InputError("Piecewise takes pairs of a value and a condition")
    return x.Cases(tuple((value, None if guard is True else statement(guard)) for value, guard in branches))


def _heaviside(argument: Expr, H0: Expr = ONE / 2) -> Expr:
    above, at = x.Relation(argument, ">", ZERO), x.Relation(argument, "=", ZERO)
    return x.Cases(((ONE, above), (H0, at), (ZERO, None)))


def statement(value: Any) -> Expr:
    if isinstance(value, bool):
        remedy = "write it inside the derivation, and compare plain numbers with Eq, Le or Lt"
        raise InputError(f"Python or SymPy has already turned this statement into {value}", remedy=remedy)
    if not is_statement(value):
        raise InputError("a statement is needed here, such as Eq(a, b) or a > 0")
    assert isinstance(value, Expr)
    return value


def is_statement(value: Any) -> bool:
    return isinstance(value, x.Relation | x.And | x.Or | x.Not | x.Has | x.Independent | x.ForAll)


def relation(sign: x.Sign, left: Expr, right: Expr) -> Expr:
    if is_statement(left) or is_statement(right):
        remedy = "put brackets round each comparison: (a > 0) & (b > 0)"
        raise InputError("a statement cannot be a side of a relation", remedy=remedy)
    return x.Relation(left, sign, right)


_BUILDERS: dict[str, Builder] = {
    "Add MatAdd": lambda *terms: x.Add(terms),
    "Mul MatMul": lambda *factors: x.Mul(factors),
    "Pow MatPow Inverse": lambda base, exponent=-ONE: x.Power(base, exponent),
    "Rational": lambda p, q=None: p if q is None else x.Div(p, q),
    "Integer UnevaluatedExpr": lambda value: value,
    "sqrt": lambda radicand: x.Root(radicand),
    "cbrt": lambda radicand: x.Root(radicand, x.wrap(3)),
    "root real_root": lambda radicand, n: x.Root(radicand, n),
    "KroneckerDelta": lambda i, j: x.Delta(i, j),
    "Piecewise": _piecewise,
    "Heaviside": _heaviside,
    "Mod": lambda p, q: p - q * x.call("floor", p / q),
    "loggamma": lambda value: x.call("log", x.call("gamma", value)),
    "Sum summation": partial(binding.ranged, x.Sum),
    "Product product": partial(binding.ranged, x.Product),
    "Integral integrate": binding.integral,
    "Limit limit": binding.limit,
    "Subs": binding.evaluated_at,
    "Derivative ArrayDerivative diff": derivative,
    "hessian": lambda body, variable: derivative(body, variable, variable),
    "Order": _big_o,
    "MatrixSymbol": lambda name, n, m: declared_symbol(name, checked_shape(n, m)),
    "MatrixElement": entries.subscripted,
    "MutableDenseMatrix ImmutableDenseMatrix BlockMatrix": _matrix,
    "Identity eye": lambda n: ONE if n == ONE else x.Identity(checked_size(n)),
    "ZeroMatrix zeros": partial(_filled, 0),
    "OneMatrix ones": partial(_filled, 1),
    "Transpose transpose": lambda matrix: x.Transpose(matrix),
    "Adjoint adjoint": lambda matrix: x.Transpose(x.call("conjugate", matrix)),
    "Trace trace": lambda matrix: x.Trace(matrix),
    "Determinant det": lambda matrix: x.Determinant(matrix),
    "HadamardProduct hadamard_product": lambda *factors: reduce(x.Hadamard, factors),
    "DotProduct": lambda left, right: x.Transpose(left) * right,
    "diag": _diag,
    "BlockDiagMatrix": _block_diagonal,
    "DiagMatrix DiagonalOf": lambda operand: x.Diag(operand),
    "DiagonalMatrix": lambda matrix: x.Diag(x.Diag(matrix)),
    "Equality": partial(relation, "="),
    "Unequality": partial(relation, "!="),
    "StrictLessThan": partial(relation, "<"),
    "LessThan": partial(relation, "<="),
    "StrictGreaterThan": partial(relation, ">"),
    "GreaterThan": partial(relation, ">="),
    "And": lambda *parts: x.And(tuple(map(statement, parts))),
    "Or": lambda *parts: x.Or(tuple(map(statement, parts))),
    "Not": lambda operand: x.Not(statement(operand)),
    "Expectation ExpectationMatrix expectation": lambda body: x.Expectation(body),
    "Variance VarianceMatrix variance": lambda value: x.Covariance(value),
    "Covariance CrossCovarianceMatrix covariance": lambda left, right: x.Covariance(left, right),
    "Probability probability": lambda event: x.Expectation(x.Indicator(statement(event))),
    **{
        function.sympy: partial(_function, function.name) for function in FUNCTIONS.values() if function.sympy
    },
}
CONSTRUCTS = {name: builder for names, builder in _BUILDERS.items() for name in names.split()}

# Those of `Q`.
PREDICATES: dict[str, Builder] = {
    "positive": lambda value: relation(">", value, ZERO),
    "nonnegative": lambda value: relation(">=", value, ZERO),
    "negative": lambda value: relation("<", value, ZERO),
    "nonpositive": lambda value: relation("<=", value, ZERO),
    "nonzero": lambda value: relation("!=", value, ZERO),
    "zero": lambda value: relation("=", value, ZERO),
    **{str(flag.name).lower(): partial(x.Has, property=flag) for flag in x.Property},
}
