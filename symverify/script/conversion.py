"""Python values and SymPy objects as trees. What SymPy built is taken as SymPy left it."""

from __future__ import annotations

import inspect
import numbers
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy
from sympy.assumptions import AppliedPredicate, Predicate
from sympy.core.function import AppliedUndef, UndefinedFunction

from symverify.core import expr as x
from symverify.core.conditions import is_complex
from symverify.core.expr import Expr
from symverify.core.source import InputError
from symverify.script import binding, stats
from symverify.script.assumptions import scalar_symbol
from symverify.script.constructs import CONSTRUCTS, PREDICATES, TAKES_LISTS, Builder, checked_shape, statement
from symverify.script.names import DeclaredName, declared_symbol, typeset
from symverify.script.numbers import exact, from_float
from symverify.script.stand_ins import StandIn
from symverify.script.to_sympy import CONSTANTS

_CONSTANTS = {value: node for node, value in CONSTANTS.items()} | {-sympy.oo: -x.INFINITY}
_PACKAGES = ("core", "functions", "matrices", "concrete", "integrals", "series", "logic", "stats", "tensor")
"""Others, such as `sympy.physics`, reuse the names of these for other things."""
_REWRITES = {
    "harmonic": sympy.Sum,
    "frac": sympy.floor,
    "sinc": sympy.sin,
    "GoldenRatio": sympy.sqrt,
    "RisingFactorial": sympy.gamma,
    "FallingFactorial": sympy.gamma,
}
"""What we lack, and SymPy can write in terms of something that we have."""
_AT_RECIPROCAL = {
    "acot": "arctan",
    "asec": "arccos",
    "acsc": "arcsin",
    "acoth": "artanh",
    "asech": "arcosh",
    "acsch": "arsinh",
}


def tree(value: Any) -> Expr:
    """Raises `InputError` for what is not mathematics, or is not supported."""
    written = value if isinstance(value, Expr) else getattr(value, "written", None)
    if isinstance(written, Expr):
        return written
    if is_sympy(value):
        return _from_sympy(value)
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return exact(Fraction(int(value.numerator), int(value.denominator)))
    if isinstance(value, float):
        return from_float(float(value))
    if isinstance(value, complex):
        raise InputError("Python's complex numbers are not exact", remedy="write a + b*I, with SymPy's I")
    if misuse := getattr(value, "misuse", None):
        raise InputError(misuse)
    if callable(value) and hasattr(value, "__name__"):
        raise InputError(f"the function {value.__name__} needs its arguments")
    raise InputError(f"{value!r:.60} is not a mathematical expression")


def trees(value: Any) -> Any:
    """An argument of a construct: sequences become tuples, and words and truth values stay."""
    if isinstance(value, list | tuple | sympy.Tuple | sympy.functions.elementary.piecewise.ExprCondPair):
        return tuple(map(trees, value))
    if value is sympy.true or value is sympy.false:
        return bool(value)
    return value if value is None or isinstance(value, str | bool | slice) else tree(value)


def is_sympy(value: Any) -> bool:
    return isinstance(value, sympy.Basic | sympy.MatrixBase | sympy.NDimArray)


def belongs_to_sympy(function: Any) -> bool:
    return (getattr(function, "__module__", None) or "").startswith("sympy.")


def builder_for(function: Any) -> Builder | None:
    """What builds the tree for a call of one of SymPy's functions or classes."""
    if isinstance(function, UndefinedFunction):
        return lambda *arguments: _application(function, arguments)
    if isinstance(function, Predicate):
        return PREDICATES.get(str(function.name))
    if not belongs_to_sympy(function) or function.__module__.split(".")[1] not in _PACKAGES:
        return None
    return CONSTRUCTS.get(getattr(function, "__qualname__", ""))


def build(name: str, builder: Callable[..., Expr], /, *arguments: Any, **options: Any) -> Expr:
    options.pop("evaluate", None)
    try:
        inspect.signature(builder).bind(*arguments, **options)
    except TypeError as error:
        raise InputError(f"this use of {name} is not supported: {error}") from None
    parts, named = trees(arguments), {key: trees(value) for key, value in options.items()}
    if builder not in TAKES_LISTS and not all(isinstance(part, Expr) for part in (*parts, *named.values())):
        raise InputError(f"this use of {name} is not supported: it takes expressions")
    return builder(*parts, **named)


def _application(function: Any, arguments: tuple[Expr, ...]) -> Expr:
    allowed = sympy.Dummy(real=True).assumptions0
    if any(allowed.get(word) != value for word, value in function.default_assumptions.items()):
        remedy = f"state what is needed, such as d.assume({function.name}(x) > 0)"
        raise InputError("an arbitrary function is real, and takes no other assumption", remedy=remedy)
    return application(function.name, x.SCALAR, arguments, function)


def application(name: str, shape: x.Shape, arguments: tuple[Expr, ...], origin: Any = None) -> Expr:
    if not arguments:
        raise InputError(f"the function {name} needs an argument")
    declared = DeclaredName(
        typeset(name, shape, arguments=len(arguments)), name, (shape, origin), origin=origin
    )
    return x.Apply(declared, arguments, shape)


def _from_sympy(value: Any) -> Expr:
    if isinstance(value, sympy.MatrixBase | sympy.NDimArray):
        return CONSTRUCTS["MutableDenseMatrix"](trees(value.tolist()))
    if isinstance(value, StandIn):
        return value.tree(tree)
    if value.is_Rational:
        return exact(Fraction(value.p, value.q))
    if value.is_Float:
        return from_float(float(value))
    if value in _CONSTANTS:
        return _CONSTANTS[value]
    kind = type(value).__name__
    if (
        found := _leaf(value)
        or _arithmetic(value)
        or (belongs_to_sympy(type(value)) and _rewritten(kind, value))
    ):
        return found
    if isinstance(value, AppliedPredicate):
        function, kind, arguments = value.function, str(value.function), value.arguments
    elif isinstance(value, sympy.Limit):
        function, arguments = value.func, (*value.args[:3], str(value.args[3]))
    else:
        function, arguments = value.func, value.args
    builder = builder_for(function)
    if builder is None:
        shown = kind if value.args else value
        raise InputError(f"SymPy's {shown} cannot be checked", remedy="write it in terms of other functions")
    return build(kind, builder, *arguments)


def _rewritten(kind: str, value: Any) -> Expr | None:
    if kind in _AT_RECIPROCAL:
        return x.call(_AT_RECIPROCAL[kind], 1 / tree(value.args[0]))
    if kind in _REWRITES and (other := value.rewrite(_REWRITES[kind])) != value:
        return tree(other)
    match kind:
        case "RandomSymbol":
            return stats.from_random_symbol(value, trees)
        case "ElementwiseApplyFunction":
            return applied_to_entries(value.function, tree(value.expr))
        case "HadamardPower" if not value.exp.is_Matrix:
            return applied_to_entries(lambda entry: entry**value.exp, tree(value.base))
        case "FunctionMatrix":
            row, column = (sympy.Dummy(name, integer=True) for name in "ij")
            line = binding.stack(tree(value.lamda(row - 1, column - 1)), trees((column, 1, value.cols)))
            return binding.stack(x.Transpose(line), trees((row, 1, value.rows)))
    return None


def applied_to_entries(function: Callable[[Any], Any], matrix: Expr) -> Expr:
    """As in SymPy, the function is called once, on a symbol that stands for each entry."""
    entry = sympy.Dummy("entry", **{"complex" if is_complex(matrix) else "real": True})
    return binding.entrywise(matrix, scalar_symbol(entry), tree(function(entry)))


def _leaf(value: Any) -> Expr | None:
    match value:
        case sympy.Wild():
            raise InputError(f"the pattern {value} is not a value")
        case sympy.Symbol():
            return scalar_symbol(value)
        case sympy.Indexed(base=sympy.IndexedBase(label=sympy.Symbol())):
            return scalar_symbol(value.base, trees(value.indices))
        case sympy.MatrixSymbol() if type(value) is sympy.MatrixSymbol:
            return declared_symbol(value.name, checked_shape(*trees(value.shape)), origin=value)
        case sympy.Idx():
            ends: list[tuple[x.Sign, Any]] = [(">=", value.lower), ("<=", value.upper)]
            bounds = [(sign, tree(end)) for sign, end in ends if end is not None and not end.is_infinite]
            return declared_symbol(
                value.name,
                domain=x.Domain.INTEGER,
                facts=lambda index: [x.Relation(index, sign, bound) for sign, bound in bounds],
                origin=value,
            )
        case sympy.IndexedBase():
            raise InputError(f"the family {value.name} needs an index, such as {value.name}[n]")
        case sympy.logic.boolalg.BooleanAtom():
            return statement(bool(value))
    return _application(value.func, trees(value.args)) if isinstance(value, AppliedUndef) else None


def _arithmetic(value: Any) -> Expr | None:
    """Differences, quotients and roots, which SymPy stores as sums, products and powers."""
    if isinstance(value, sympy.Add):
        return x.Add(trees(value.args if value.is_Matrix else value.as_ordered_terms()))
    if not isinstance(value, sympy.Mul | sympy.Pow):
        return None
    above: list[Expr] = []
    below: list[Expr] = []
    factors, is_negative = value.args if isinstance(value, sympy.Mul) else (value,), False
    for factor in factors:
        if factor.is_Rational or factor.is_Float:
            is_negative ^= bool(factor < 0)
            top, bottom = abs(factor).as_numer_denom()
            above += [tree(top)] * (top != 1)
            below += [tree(bottom)] * (bottom != 1)
        elif isinstance(factor, sympy.Pow) and factor.exp.is_Rational and factor.exp < 0:
            below.append(_power(factor.base, -factor.exp))
        else:
            above.append(_power(*factor.args) if isinstance(factor, sympy.Pow) else tree(factor))
    product = _product(above) / _product(below) if below else _product(above)
    return -product if is_negative else product


def _power(base: Any, exponent: Any) -> Expr:
    if exponent == 1:
        return tree(base)
    return x.Root(tree(base)) if exponent == sympy.S.Half else tree(base) ** tree(exponent)


def _product(factors: list[Expr]) -> Expr:
    return x.ONE if not factors else factors[0] if len(factors) == 1 else x.Mul(tuple(factors))
