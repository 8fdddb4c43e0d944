"""The SymPy constructs that are recorded as written, by name. Arguments arrive as trees.

The same table serves a call inside a derivation and an object that SymPy built. A builder raises `InputError`
for any use whose meaning it is not sure of, and that call is then left to SymPy.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from symverify.core import expr as x
from symverify.core.conditions import is_whole
from symverify.core.expr import ONE, SCALAR, ZERO, Expr, Shape
from symverify.core.fitting import fit, likely_shape
from symverify.core.functions import FUNCTIONS
from symverify.core.printing import plain
from symverify.core.shapes import shape_of
from symverify.core.source import InputError
from symverify.core.traverse import free_symbols, inline, rational_value, walk
from symverify.script import binding, entries
from symverify.script.eager import worked_out
from symverify.script.to_sympy import to_sympy

Builder = Callable[..., Expr]
_ENTRYWISE = ("abs", "conjugate", "re", "im")
"""Any other function of a square matrix could mean its power series."""
_POLYNOMIAL = ("gcd", "lcm")
"""SymPy's functions of these names work on polynomials: its gcd of two symbols is 1."""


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
    if not variables or not isinstance(body, Expr):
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


def _order_term(bound: Expr, *limits: Any) -> Expr:
    match limits or tuple(free_symbols(bound).values()):
        case (x.Symbol() as variable,) | ((x.Symbol() as variable,),):
            return x.Order(bound, variable)
        case ((x.Symbol() as variable, Expr() as point),):
            return x.Order(bound, variable, point)
    raise InputError("O takes a term in one variable, such as O(h**2) or O(1/n, (n, oo))")


def _function(name: str, *arguments: Expr) -> Expr:
    if name == "log" and len(arguments) == 2:
        name, arguments = "logbase", arguments[::-1]
    if name in ("max", "min") and arguments:
        return reduce(lambda left, right: x.call(name, left, right), arguments)
    if len(arguments) != FUNCTIONS[name].arity:
        raise InputError(f"{name} takes {FUNCTIONS[name].arity} arguments here, not {len(arguments)}")
    shape = likely_shape(arguments[0])
    if name not in _ENTRYWISE and ONE not in shape and shape.rows == shape.columns:
        remedy = f"for the function of each entry, write A.applyfunc({name})"
        raise InputError(f"the matrix function {name} is not supported", remedy=remedy)
    return x.Call(name, arguments)


def _matrix(*arguments: Any) -> Expr:
    match arguments:
        case (x.Number(value=height), x.Number(value=width), tuple() as items) if (
            0 < height * width == len(items)
        ):
            return _matrix(
                tuple(items[start : start + int(width)] for start in range(0, len(items), int(width)))
            )
        case (tuple() as rows,) if rows:
            rows = tuple(row if isinstance(row, tuple) else (row,) for row in rows)
            if all(row and all(isinstance(block, Expr) for block in row) for row in rows):
                return x.Blocks(rows)
        case (Expr() as matrix,) if likely_shape(matrix) != SCALAR:
            return matrix
    raise InputError("a literal matrix is written as a list of rows", remedy="for a symbolic size, use Stack")


def _block_matrix(rows: Any) -> Expr:
    """A flat list is one row here, though it is one column in `Matrix`."""
    is_flat = isinstance(rows, tuple) and not any(isinstance(row, tuple) for row in rows)
    return _matrix((rows,) if is_flat else rows)


def is_literal(matrix: Expr) -> bool:
    """Whether SymPy would hold this matrix as a table of its entries."""
    named = (
        node for node in walk(inline(matrix)) if isinstance(node, x.Symbol | x.Random | x.Apply | x.Stack)
    )
    has_numeric_shape = all(rational_value(size) is not None for size in likely_shape(matrix))
    return has_numeric_shape and all(likely_shape(node) == SCALAR for node in named)


def _dot(left: Expr, right: Expr) -> Expr:
    """Rows and columns count alike."""
    left_shape, right_shape = shape_of(fit(left)), shape_of(fit(right))
    if ONE not in left_shape or ONE not in right_shape:
        raise InputError("a dot product takes two vectors")
    row = left if left_shape.rows == ONE else x.Transpose(left)
    return worked_out(row * (right if right_shape.columns == ONE else x.Transpose(right)))


def _trace(matrix: Expr) -> Expr:
    return worked_out(matrix) if likely_shape(matrix) == SCALAR else x.Trace(matrix)


def _block_diagonal(*blocks: Expr) -> Expr:
    places = range(len(blocks))
    return fit(x.Blocks(tuple(tuple(blocks[i] if i == j else ZERO for j in places) for i in places)))


def _diag(*blocks: Expr) -> Expr:
    if len(blocks) == 1 and ONE in shape_of(fit(blocks[0])) and not is_literal(blocks[0]):
        return x.Diag(blocks[0])
    return _block_diagonal(*blocks)


def _diagonal(operand: Expr, of_vector: bool) -> Expr:
    if (ONE in likely_shape(operand)) != of_vector and likely_shape(operand) != SCALAR:
        raise InputError("DiagMatrix takes a vector, and DiagonalOf and DiagonalMatrix a square matrix")
    return x.Diag(operand)


def _filled(value: Any, rows: Expr, columns: Expr | None = None) -> Expr:
    shape = checked_shape(rows, columns or rows)
    return x.wrap(value) if shape == SCALAR else x.Filled(value, shape)


def _piecewise(*branches: Any) -> Expr:
    pairs = [
        pair for pair in branches if isinstance(pair, tuple) and len(pair) == 2 and isinstance(pair[0], Expr)
    ]
    if not branches or len(pairs) < len(branches):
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
    return isinstance(value, Expr) and x.is_statement(value)


def _loggamma(value: Expr) -> Expr:
    """Left of 0 it is complex, even where Γ is positive."""
    if not to_sympy(value).is_positive:
        raise InputError("loggamma is supported only of a positive value", remedy="write log(gamma(x))")
    return x.call("log", x.call("gamma", value))


def _given(condition: Any) -> tuple[Expr, ...]:
    if condition is not None and not isinstance(condition, x.Random):
        statement(condition)
    return () if condition is None else (condition,)


def relation(sign: x.Sign, left: Expr, right: Expr) -> Expr:
    if is_statement(left) or is_statement(right):
        remedy = "put brackets round each comparison: (a > 0) & (b > 0)"
        raise InputError("a statement cannot be a side of a relation", remedy=remedy)
    return x.Relation(left, sign, right)


_BUILDERS: dict[str, Builder] = {
    "Add MatAdd": lambda first, *others: x.Add((first, *others)),
    "Mul MatMul": lambda first, *others: x.Mul((first, *others)),
    "Pow MatPow Inverse": lambda base, exponent=-ONE: x.Power(base, exponent),
    "UnevaluatedExpr": lambda value: value,
    "sqrt": lambda radicand: x.Root(radicand),
    "cbrt": lambda radicand: x.Root(radicand, x.wrap(3)),
    "root real_root": lambda radicand, n: x.Root(radicand, n),
    "KroneckerDelta": lambda i, j: x.Delta(i, j),
    "Piecewise": _piecewise,
    "Heaviside": _heaviside,
    "loggamma": _loggamma,
    "Sum summation": partial(binding.ranged, x.Sum),
    "Product product": partial(binding.ranged, x.Product),
    "Integral integrate": binding.integral,
    "Limit limit": binding.limit,
    "Subs": binding.evaluated_at,
    "Derivative ArrayDerivative diff": derivative,
    "hessian": lambda body, variable: derivative(body, variable, variable),
    "Order": _order_term,
    "MatrixElement": entries.subscripted,
    "MutableDenseMatrix ImmutableDenseMatrix": _matrix,
    "BlockMatrix": _block_matrix,
    "Identity eye": lambda n: ONE if n == ONE else x.Identity(checked_size(n)),
    "ZeroMatrix zeros": partial(_filled, 0),
    "OneMatrix ones": partial(_filled, 1),
    "Transpose transpose": lambda matrix: x.Transpose(matrix),
    "Adjoint adjoint": lambda matrix: x.Transpose(x.call("conjugate", matrix)),
    "Trace trace": _trace,
    "Determinant det": lambda matrix: x.Determinant(matrix),
    "HadamardProduct hadamard_product": lambda first, *others: reduce(x.Hadamard, others, first),
    "KroneckerProduct kronecker_product": lambda first, *others: reduce(x.Kronecker, others, first),
    "DotProduct": _dot,
    "diag": _diag,
    "BlockDiagMatrix": _block_diagonal,
    "DiagMatrix": lambda vector: _diagonal(vector, of_vector=True),
    "DiagonalOf": lambda matrix: _diagonal(matrix, of_vector=False),
    "DiagonalMatrix": lambda matrix: x.Diag(_diagonal(matrix, of_vector=False)),
    "Equality": partial(relation, "="),
    "Unequality": partial(relation, "!="),
    "StrictLessThan": partial(relation, "<"),
    "LessThan": partial(relation, "<="),
    "StrictGreaterThan": partial(relation, ">"),
    "GreaterThan": partial(relation, ">="),
    "And": lambda first, *others: x.And(tuple(map(statement, (first, *others)))),
    "Or": lambda first, *others: x.Or(tuple(map(statement, (first, *others)))),
    "Not": lambda operand: x.Not(statement(operand)),
    "Implies": lambda premise, conclusion: x.Or((x.Not(statement(premise)), statement(conclusion))),
    "Expectation ExpectationMatrix expectation": lambda expr, condition=None: x.Expectation(
        expr, _given(condition)
    ),
    "Variance VarianceMatrix variance": lambda X, condition=None: x.Covariance(X, None, _given(condition)),
    "Covariance CrossCovarianceMatrix covariance": lambda X, Y, condition=None: x.Covariance(
        X, Y, _given(condition)
    ),
    "Probability probability": lambda condition, given_condition=None: x.Probability(
        statement(condition), _given(given_condition)
    ),
    **{
        function.sympy: partial(_function, function.name)
        for function in FUNCTIONS.values()
        if function.sympy and function.name not in _POLYNOMIAL
    },
}
CONSTRUCTS = {name: builder for names, builder in _BUILDERS.items() for name in names.split()}
TAKES_LISTS = {
    CONSTRUCTS[name]
    for name in (
        "Piecewise Sum Product Integral Limit Subs Derivative hessian Order MatrixElement MutableDenseMatrix "
        "BlockMatrix"
    ).split()
}
"""The builders whose arguments need not all be expressions."""
EAGER = frozenset(
    "summation product integrate limit diff hessian expectation variance covariance probability".split()
)
"""The functions that SymPy works out at once."""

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
