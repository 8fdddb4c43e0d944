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
from symverify.core.expr import Expr
from symverify.core.source import InputError
from symverify.script import stats
from symverify.script.assumptions import scalar_symbol
from symverify.script.constructs import CONSTRUCTS, PREDICATES, Builder
from symverify.script.names import DeclaredName, declared_symbol, typeset
from symverify.script.numbers import decimal, exact, from_float

_CONSTANTS = {
    sympy.pi: x.PI,
    sympy.E: x.E,
    sympy.I: x.IMAGINARY_UNIT,
    sympy.oo: x.INFINITY,
    -sympy.oo: -x.INFINITY,
}


def tree(value: Any) -> Expr:
    """Raises `InputError` for what is not mathematics, or is not supported."""
    written = getattr(value, "written", None)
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
    return isinstance(value, sympy.Basic | sympy.MatrixBase)


def belongs_to_sympy(function: Any) -> bool:
    return (getattr(function, "__module__", None) or "").partition(".")[0] == "sympy"


def builder_for(function: Any) -> Builder | None:
    """What builds the tree for a call of one of SymPy's functions or classes."""
    if isinstance(function, UndefinedFunction):
        return lambda *arguments: _application(function, arguments)
    if isinstance(function, Predicate):
        return PREDICATES.get(str(function.name))
    if function is sympy.S:
        return _from_text
    if not belongs_to_sympy(function) or inspect.ismethod(function):
        return None
    name = getattr(function, "__name__", "")
    if name in ("Rational", "Float"):
        return lambda first, *rest: CONSTRUCTS["Rational"](_from_text(first), *rest * (name == "Rational"))
    return CONSTRUCTS.get(name) or stats.LAWS.get(name)


def build(name: str, builder: Callable[..., Expr], *arguments: Any, **options: Any) -> Expr:
    options.pop("evaluate", None)
    try:
        inspect.signature(builder).bind(*arguments, **options)
    except TypeError as error:
        raise InputError(f"this use of {name} is not supported: {error}") from None
    return builder(*trees(arguments), **{key: trees(value) for key, value in options.items()})


def _from_text(value: Expr | str) -> Expr:
    if isinstance(value, Expr):
        return value
    try:
        number = Fraction(value) if "/" in value else None
        return decimal(value) if number is None else exact(number)
    except (ArithmeticError, ValueError):
        raise InputError(f"{value!r} is not a number", remedy="write the expression in Python") from None


def _application(function: Any, arguments: tuple[Expr, ...]) -> Expr:
    allowed = sympy.Dummy(real=True).assumptions0
    if any(allowed.get(word) != value for word, value in function.default_assumptions.items()):
        remedy = f"state what is needed, such as d.assume({function.name}(x) > 0)"
        raise InputError("an arbitrary function is real, and takes no other assumption", remedy=remedy)
    return application(function.name, x.SCALAR, arguments)


def application(name: str, shape: x.Shape, arguments: tuple[Expr, ...]) -> Expr:
    if not arguments:
        raise InputError(f"the function {name} needs an argument")
    return x.Apply(
        DeclaredName(typeset(name, shape, arguments=len(arguments)), name, shape), arguments, shape
    )


def member(base: Any, indices: tuple[Expr, ...]) -> Expr:
    """One scalar of an `IndexedBase`."""
    return scalar_symbol(base.name, base.assumptions0, indices)


def _from_sympy(value: Any) -> Expr:
    if isinstance(value, sympy.MatrixBase):
        return x.Blocks(trees(value.tolist()))
    if value.is_Rational:
        return exact(Fraction(value.p, value.q))
    if value.is_Float:
        return from_float(float(value))
    if value in _CONSTANTS:
        return _CONSTANTS[value]
    kind = type(value).__name__
    if kind == "RandomSymbol":
        return stats.from_distribution(value.name, value.pspace, trees)
    leaf = _leaf(value) or _arithmetic(value)
    if leaf is not None:
        return leaf
    if isinstance(value, AppliedPredicate):
        function, kind, arguments = value.function, str(value.function), value.arguments
    elif isinstance(value, sympy.Limit):
        function, arguments = value.func, (*value.args[:3], str(value.args[3]))
    else:
        function, arguments = value.func, value.args
    builder = builder_for(function)
    if builder is None:
        raise unsupported(kind)
    return build(kind, builder, *arguments)


def unsupported(name: str) -> InputError:
    return InputError(f"SymPy's {name} is not supported in a derivation")


def _leaf(value: Any) -> Expr | None:
    match value:
        case sympy.Dummy():
            symbol = scalar_symbol(value.name, value.assumptions0)
            assert isinstance(symbol.name, DeclaredName)
            return symbol.replace(
                name=DeclaredName(symbol.name, value.name, value.dummy_index, symbol.name.facts)
            )
        case sympy.Symbol():
            return scalar_symbol(value.name, value.assumptions0)
        case sympy.Indexed():
            return member(value.base, trees(value.indices))
        case sympy.MatrixSymbol():
            return CONSTRUCTS["MatrixSymbol"](value.name, *trees(value.shape))
        case sympy.Idx():
            bounds = [] if value.lower is None else [(">=", tree(value.lower)), ("<=", tree(value.upper))]
            return declared_symbol(
                value.name,
                domain=x.Domain.INTEGER,
                facts=lambda index: [x.Relation(index, sign, bound) for sign, bound in bounds],  # type: ignore[arg-type]
            )
        case sympy.IndexedBase():
            raise InputError(f"the family {value.name} needs an index, such as {value.name}[n]")
        case sympy.logic.boolalg.BooleanAtom():
            return CONSTRUCTS["Not"](bool(value))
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
