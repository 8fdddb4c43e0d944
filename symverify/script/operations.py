"""The trees for operators, and for those of SymPy's calls and methods that are recorded as written."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import sympy

from symverify.core import expr as x
from symverify.core.conditions import is_complex
from symverify.core.expr import Expr
from symverify.core.fitting import fit, likely_shape
from symverify.core.shapes import ShapeError, shape_of
from symverify.core.source import InputError
from symverify.core.traverse import contains, free_symbols, rational_value, substitute
from symverify.script.constructs import CONSTRUCTS, EAGER, is_statement, relation, statement
from symverify.script.conversion import build, tree, trees
from symverify.script.eager import worked_out
from symverify.script.names import DeclaredName, check_same
from symverify.script.to_sympy import to_sympy


def _joined(kind: type[x.Add | x.Mul | x.And | x.Or], left: Expr, right: Expr) -> Expr:
    return kind((*left.children, right) if type(left) is kind else (left, right))


def _shifted(sign: x.Sign, left: Expr, right: Expr) -> Expr:
    """Between matrices, `<<` and `>>` are the Loewner order. Between statements they imply, as in SymPy."""
    if is_statement(left):
        return CONSTRUCTS["Implies"](*(left, right)[:: 1 if sign == "succeq" else -1])
    if likely_shape(left) == likely_shape(right) == x.SCALAR:
        raise InputError("<< and >> compare symmetric matrices")
    return relation(sign, left, right)


_ARITHMETIC: dict[str, Callable[[Expr, Expr], Expr]] = {
    "add": lambda a, b: _joined(x.Add, a, b),
    "sub": lambda a, b: _joined(x.Add, a, x.Neg(b, span=b.span)),
    "mul": lambda a, b: _joined(x.Mul, a, b),
    "matmul": lambda a, b: _joined(x.Mul, a, b),
    "truediv": x.Div,
    "pow": x.Power,
    "floordiv": lambda a, b: x.call("floor", a / b),
    "mod": CONSTRUCTS["Mod"],
}
_LOGIC: dict[str, Callable[[Expr, Expr], Expr]] = {
    "and": lambda a, b: _joined(x.And, statement(a), statement(b)),
    "or": lambda a, b: _joined(x.Or, statement(a), statement(b)),
    "lshift": partial(_shifted, "preceq"),
    "rshift": partial(_shifted, "succeq"),
}


def operate(name: str, left: Expr, right: Expr) -> Expr:
    """`name` is that of the function in `operator`."""
    if name in _LOGIC:
        return _LOGIC[name](left, right)
    if name not in _ARITHMETIC:
        raise InputError("^ has no meaning in a derivation", remedy="a power is a**b, and a transpose A.T")
    if is_statement(left) or is_statement(right):
        remedy = "for 1 where it holds and 0 elsewhere, use Indicator"
        raise InputError("a statement is not a number", remedy=remedy)
    return _ARITHMETIC[name](left, right)


def has_another_meaning(expr: Expr) -> bool:
    """Such as `A/B` and `sqrt(A)`, whose shapes do not fit, or `sqrt(-4)` and `1/oo`, which are not real."""
    if not isinstance(expr, x.Add | x.Mul | x.Div | x.Power | x.Root | x.Call | x.Diag):
        return False
    if any(part in (x.INFINITY, -x.INFINITY) for part in expr.children[-2:]):
        return True
    if isinstance(expr, x.Add | x.Mul):
        return False
    if any(likely_shape(part) != x.SCALAR for part in expr.children):
        try:
            return not fit(expr)
        except ShapeError:
            return True
    if isinstance(expr, x.Power):
        can_leave_the_reals = bool((rational_value(expr.exponent) or 0) % 1)
    else:
        can_leave_the_reals = isinstance(expr, x.Root) or (
            isinstance(expr, x.Call) and expr.function.startswith(("log", "ar"))
        )
    if (
        not can_leave_the_reals
        or free_symbols(expr)
        or is_complex(expr)
        or contains(expr, (x.Random, x.Binder))
    ):
        return False
    return bool(to_sympy(expr).has(sympy.I))


def construct(name: str, builder: Callable[..., Expr], /, *arguments: Any, **options: Any) -> Expr:
    """The tree for a call of the SymPy function or class `name`."""
    expr = build(name, builder, *arguments, **options)
    if name == "integrate" and contains(expr, x.Antiderivative):
        raise InputError("SymPy cannot find this antiderivative", remedy="write Integral(f, x)")
    is_eager = name in EAGER or (name == "Derivative" and options.get("evaluate"))
    return worked_out(expr) if is_eager else expr


def norm(value: Any, ord: Any = None) -> Expr:
    """The Euclidean norm, or for a matrix the Frobenius norm, unless `ord` says otherwise."""
    operand, order = tree(value), ord if ord is None or isinstance(ord, str) else tree(ord)
    is_vector = x.ONE in shape_of(fit(operand))
    if order is None or order in ("fro", "f", "frobenius"):
        return x.Norm(operand, "2" if is_vector else "F")
    if order == x.TWO:
        return x.Norm(operand, "2" if is_vector else "op")
    if is_vector and order in (x.ONE, x.INFINITY):
        return x.Norm(operand, "1" if order == x.ONE else "inf")
    raise InputError("the supported norms are 1, 2 and oo for a vector, and 2 and Frobenius for a matrix")


def jacobian(term: Any, variables: Any) -> Expr:
    """Of a row as of a column."""
    is_row = likely_shape(tree(term)).columns != x.ONE
    column = x.Transpose(tree(term)) if is_row else tree(term)
    by = trees(variables)
    by = CONSTRUCTS["MutableDenseMatrix"](by) if isinstance(by, tuple) else by
    gradient = construct("diff", CONSTRUCTS["diff"], column, by)
    is_flat = likely_shape(column) == x.SCALAR and likely_shape(gradient).columns == x.ONE
    return x.Transpose(gradient) if is_flat else gradient


def substituted(term: Any, *arguments: Any, simultaneous: bool = False) -> Expr:
    """For plain variables only. A bound index is never captured."""
    given = arguments[0] if len(arguments) == 1 else [arguments]
    pairs = (
        trees(list(given.items() if isinstance(given, Mapping) else given)) if _has_pairs(given) else [None]
    )
    result, steps = tree(term), []
    for pair in pairs:
        match pair:
            case (x.Symbol(indices=()) as old, Expr() as new) if not contains(result, x.Order):
                known = free_symbols(result).get(old.name, old).name
                if isinstance(known, DeclaredName) and isinstance(old.name, DeclaredName):
                    check_same(known, old.name)
                if new in (x.INFINITY, -x.INFINITY):
                    raise InputError("∞ cannot be substituted", remedy="use Limit")
                steps.append({old.name: fit(x.Relation(old, "=", new)).children[1]})
            case _:
                raise InputError("only a plain variable can be substituted for here")
    together = {name: value for step in steps for name, value in step.items()}
    depends = any(
        other in free_symbols(v) and other != name for name, v in together.items() for other in together
    )
    if depends and not simultaneous and not isinstance(given, list | tuple):
        raise InputError("the order of these substitutions matters", remedy="give them as a list of pairs")
    for step in [together] if simultaneous else steps:
        result = substitute(result, step)
    return result


def _has_pairs(given: Any) -> bool:
    """An iterator is left whole, for SymPy to read."""
    return isinstance(given, Mapping | list | tuple | set)
