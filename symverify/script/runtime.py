"""What operators, calls and subscripts do in a derivation.

Mathematics is recorded where its meaning is certain. All the rest is done by Python and SymPy, on the objects
that they would have had without us.
"""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce, wraps
from itertools import accumulate, starmap
from numbers import Rational
from types import FunctionType, MethodType
from typing import Any

import sympy
from sympy.core.sympify import converter

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.limits import NUMBER_BITS
from symverify.core.source import InputError, Span
from symverify.core.traverse import rational_value
from symverify.script import conversion, numbers
from symverify.script.assumptions import scalar_symbol
from symverify.script.constructs import CONSTRUCTS, is_statement, relation
from symverify.script.conversion import belongs_to_sympy, is_sympy, tree
from symverify.script.operations import construct, operate
from symverify.script.places import is_library
from symverify.script.recompile import Place, recompile
from symverify.script.recorder import Recorder
from symverify.script.terms import (
    RECORDED_ATTRIBUTES,
    Comparison,
    Conditional,
    Family,
    Function,
    Reflected,
    Term,
    in_sympy,
    recorded,
    unrecorded,
)

_OPERATORS = {
    **{name: name.lower() for name in ("Add", "Sub", "Pow", "Mod", "FloorDiv", "LShift", "RShift", "Invert")},
    "Mult": "mul",
    "MatMult": "matmul",
    "Div": "truediv",
    "USub": "neg",
    "UAdd": "pos",
    "BitAnd": "and",
    "BitOr": "or",
    "BitXor": "xor",
    "=": "eq",
    "!=": "ne",
    "<": "lt",
    "<=": "le",
    ">": "gt",
    ">=": "ge",
}
_ARITHMETIC = ("Add", "Sub", "Mult", "Div", "Pow")
_ON_EXPRESSIONS = (abs, pow, sum, max, min, math.prod)
_ON_FUNCTIONS = (map, filter, reduce, starmap, accumulate, sorted, max, min, Term.applyfunc, Recorder.apply)
_ON_TYPES = (isinstance, type, callable, hasattr, getattr, Fraction)

# So that `1/3` stays exact where it reaches SymPy through code that is not ours, as in `M[0, 0] = 1/3`.
converter[numbers.WrittenFloat] = unrecorded


def as_written(function: FunctionType) -> Callable[..., Any] | None:
    """`None` if its source cannot be found, as at the plain prompt."""
    return recompile(function, _HOOKS)


def evaluated(value: Any) -> Any:
    """Outside a derivation, `lambda: expression` stands for the expression as it is written."""
    is_deferred = isinstance(value, FunctionType) and not value.__code__.co_argcount
    return (as_written(value) or value)() if is_deferred else value


def _python(name: str, prefix: str = "") -> Callable[..., Any]:
    action: Callable[..., Any] = getattr(operator, f"__{prefix}{_OPERATORS[name]}__")
    return action


def _is_number(value: Any) -> bool:
    return isinstance(value, Rational | float) and not isinstance(value, bool) and not is_sympy(value)


def _is_symbolic(value: Any) -> bool:
    return isinstance(value, Term | Family | Function | Conditional) or is_sympy(value)


def _is_among(function: Any, functions: tuple[Any, ...]) -> bool:
    return any(function is known for known in functions)


def _at(place: Place, expr: Expr) -> Expr:
    return expr.replace(span=Span(*place))


def _operand(place: Place, value: Any) -> Expr:
    """What is held in a Python variable keeps the place where it was written, if it has one."""
    try:
        expr = tree(value)
    except InputError as error:
        error.span = error.span or Span(*place)
        raise
    return expr if expr.span else _at(place, expr)


def _placed(place: Place, value: Any) -> Any:
    return type(value)(_at(place, value.written)) if isinstance(value, Term) else value


def _decimal(place: Place, text: str) -> int | float:
    return numbers.remembering(float(text), _at(place, numbers.decimal(text)))


def _plain(place: Place, value: Any) -> Any:
    return unrecorded(value, for_sympy=False) if isinstance(value, Term | numbers.WrittenInt) else value


def _decided(place: Place, value: Any) -> Any:
    return value.value if isinstance(value, Comparison) else value


def _binary(
    place: Place, name: str, left: Any, right: Any, places: tuple[Place, Place], literal: bool
) -> Any:
    if name in _ARITHMETIC:
        left, right = _decided(place, left), _decided(place, right)
        if _is_number(left) and _is_number(right):
            return _between_numbers(place, name, left, right, places, literal)
    if not (_is_symbolic(left) or _is_symbolic(right)):
        return _python(name)(left, right)
    if name == "BitOr" and _means_given(left, right):
        return Conditional(left, right)

    def record() -> Expr:
        return _operation(place, name, _operand(places[0], left), _operand(places[1], right))

    if all(
        _is_symbolic(side) or _is_number(side) or callable(side) or hasattr(side, "misuse")
        for side in (left, right)
    ):
        return recorded(record, partial(in_sympy, _python(name), left, right))
    return _python(name)(_plain(place, left), _plain(place, right))


def _means_given(left: Any, right: Any) -> bool:
    """Whether a bar between these is not "or", a union of sets or an operation on bits."""
    try:
        first, second = tree(left), tree(right)
        return not (is_statement(first) and is_statement(second)) and rational_value(first) is None
    except InputError:
        return False


def _operation(place: Place, name: str, left: Expr, right: Expr) -> Expr:
    # Python reads -a*b as (-a)*b, and the page as -(a*b).
    opens_with_minus = isinstance(left, x.Neg) and left.span is not None and left.span[:3] == place[:3]
    if opens_with_minus and name in ("Mult", "MatMult", "Div"):
        return _at(place, x.Neg(_at(place, operate(_OPERATORS[name], left.children[0], right))))
    return _at(place, operate(_OPERATORS[name], left, right))


def _between_numbers(
    place: Place, name: str, left: Any, right: Any, places: tuple[Place, Place], literal: bool
) -> Any:
    """Python's own result, which also remembers what was written. Counting with variables stays plain."""
    is_huge = name == "Pow" and abs(right) * max(1, int(min(abs(left), 1e300)).bit_length()) > NUMBER_BITS
    try:
        value = None if is_huge else _python(name)(left, right)
    except ZeroDivisionError:
        if not literal:
            raise
        value = None
    except OverflowError:
        value = None
    if isinstance(value, Rational) and not (literal and isinstance(value, int)):
        return value
    try:
        written = _operation(place, name, _operand(places[0], left), _operand(places[1], right))
    except InputError:
        if value is None:
            raise
        return value
    if isinstance(value, complex):
        return recorded(lambda: written, partial(in_sympy, _python(name), sympy.sympify(left), right))
    return Term(written) if value is None else numbers.remembering(value, written)


def _augmented(place: Place, name: str, left: Any, right: Any) -> Any:
    if _is_number(left) or _is_symbolic(left):
        return _binary(place, name, left, right, (place, place), literal=False)
    return _python(name, "i")(left, right)


def _unary(place: Place, name: str, operand: Any) -> Any:
    if _is_symbolic(operand):
        action = _python(name)
        return recorded(
            lambda: _at(place, action(Term(_operand(place, operand))).written),
            partial(in_sympy, action, operand),
        )
    value = _python(name)(operand)
    if name != "Invert" and (
        isinstance(operand, numbers.WrittenInt | numbers.WrittenFloat) or type(operand) is int
    ):
        written = tree(operand)
        return numbers.remembering(value, _at(place, -written if name == "USub" else written))
    return value


def _compare(place: Place, signs: tuple[x.Sign, ...], *sides: Any) -> Any:
    def compute(*values: Any) -> Any:
        outcomes = (_python(sign)(a, b) for sign, a, b in zip(signs, values, values[1:], strict=False))
        return next(outcomes) if len(signs) == 1 else all(outcomes)

    if any(map(_is_symbolic, sides)) and all(_is_symbolic(side) or _is_number(side) for side in sides):
        try:
            written = [tree(side) for side in sides]
            parts = tuple(
                _at(place, relation(*link)) for link in zip(signs, written, written[1:], strict=False)
            )
        except InputError:
            return compute(*(_plain(place, side) for side in sides))
        kind = Comparison if {"=", "!="}.intersection(signs) else Reflected if _is_number(sides[0]) else Term
        return kind(parts[0] if len(parts) == 1 else _at(place, x.And(parts)))
    return compute(*(_plain(place, side) for side in sides))


def _as_term(place: Place, owner: Any) -> Any:
    """A SymPy expression or matrix as a term, if it can be one."""
    if not isinstance(owner, sympy.Expr | sympy.MatrixBase | sympy.Rel):
        return owner
    try:
        return Term(_operand(place, owner))
    except InputError:
        return owner


def _attribute(place: Place, owner: Any, name: str) -> Any:
    if isinstance(owner, Family | Function) and not hasattr(owner, name):
        raise InputError(owner.misuse)
    if name in RECORDED_ATTRIBUTES:
        owner = _as_term(place, owner)
    elif name == "__class__":
        owner = _plain(place, owner)
    return _placed(place, getattr(owner, name)) if isinstance(owner, Term) else getattr(owner, name)


def _subscript(place: Place, owner: Any, key: Any) -> Any:
    if isinstance(owner, sympy.IndexedBase):
        indices = key if isinstance(key, tuple) else (key,)
        return recorded(
            lambda: _at(place, scalar_symbol(owner, tuple(map(tree, indices)))),
            partial(in_sympy, operator.getitem, owner, key),
        )
    owner = _as_term(place, owner)
    if isinstance(owner, Term | Family):
        return _placed(place, owner[key])
    return owner[unrecorded(key, for_sympy=is_sympy(owner))]


def _call(place: Place, head: Place, function: Any, /, *arguments: Any, **options: Any) -> Any:
    call = partial(_call, place, head)
    if isinstance(function, partial):
        return call(function.func, *function.args, *arguments, **{**function.keywords, **options})
    if isinstance(function, MethodType) and not belongs_to_sympy(function):
        if isinstance(function.__self__, Recorder):
            function.__self__.place = Span(*head)
        return call(function.__func__, function.__self__, *arguments, **options)
    if _is_users(function) and (again := as_written(function)):
        return again(*arguments, **options)
    if (builder := conversion.builder_for(function)) is not None:
        name = getattr(function, "__name__", None) or str(function)
        record = partial(construct, name, builder, *arguments, **options)
        if "where" in options:  # It is our own, and SymPy would ignore it.
            return Term(_at(place, record()))
        return recorded(lambda: _at(place, record()), partial(_in_sympy, call, function, arguments, options))
    if belongs_to_sympy(function):
        keeps_it = _is_among(function, (sympy.S, sympy.sympify)) and not options and len(arguments) == 1
        if keeps_it and isinstance(arguments[0], Term | numbers.WrittenFloat):
            return Term(tree(arguments[0]))
        return _in_sympy(call, function, arguments, options)
    if _is_among(function, _ON_FUNCTIONS):
        first = next((value for value in (*arguments, *options.values()) if callable(value)), None)
        arguments = tuple(_hooked(call, value) if value is first else value for value in arguments)
        options = {key: _hooked(call, value) if value is first else value for key, value in options.items()}
    if _is_among(function, _ON_EXPRESSIONS) and not options:
        return _placed(place, _builtin(function, *arguments))
    package = (getattr(function, "__module__", None) or "builtins").partition(".")[0]
    if package == "symverify":
        return _placed(place, function(*arguments, **options))
    return _in_python(function, package, arguments, options)


def _is_users(function: Any) -> bool:
    return isinstance(function, FunctionType) and not is_library(function.__code__.co_filename)


def _hooked(call: Callable[..., Any], value: Any, result: Callable[[Any], Any] = lambda value: value) -> Any:
    """A function that is handed to another is still called as if the derivation had called it."""
    if value is None:
        return value
    return wraps(value, updated=())(lambda *arguments, **options: result(call(value, *arguments, **options)))


def _in_sympy(
    call: Callable[..., Any], function: Any, arguments: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    def prepared(value: Any) -> Any:
        return _hooked(call, value, unrecorded) if _is_users(value) else value

    return in_sympy(function, *map(prepared, arguments), **{key: prepared(v) for key, v in options.items()})


def _in_python(function: Any, package: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """Python's own library may hold terms. Other code, and what asks for a type, gets SymPy's objects."""
    is_numeric = type(function).__name__ == "ufunc" or package == "math"
    if is_numeric and any(
        _is_symbolic(value) and getattr(value, "free_symbols", None) for value in arguments
    ):
        raise InputError(f"this {function.__name__} works on floating-point numbers", remedy="use SymPy's")
    is_own = package.lstrip("_") in sys.stdlib_module_names and not hasattr(function, "__wrapped__")
    if is_own and not is_numeric and not _is_among(function, _ON_TYPES):
        return function(*arguments, **options)
    if function is type and len(arguments) == 1 and isinstance(arguments[0], numbers.WrittenFloat):
        return float
    return function(*unrecorded(arguments, for_sympy=False), **unrecorded(options, for_sympy=False))


def _builtin(function: Any, *arguments: Any) -> Any:
    """One of Python's own functions, which must neither set SymPy simplifying nor round a fraction."""
    combine = {sum: operator.add, math.prod: operator.mul}.get(function)
    if combine or (function in (max, min) and len(arguments) == 1):
        arguments = (list(arguments[0]), *arguments[1:])
        items = [*arguments[1:], *arguments[0]]
    else:
        items = list(arguments)
    items = [item.value if isinstance(item, Comparison) else item for item in items]
    try:
        terms = [Term(tree(item)) for item in items]
    except InputError:
        return function(*unrecorded(arguments, for_sympy=False))
    is_numeric = all(map(_is_number, items))
    if is_numeric and (function in (max, min) or not any(isinstance(i, numbers.WrittenFloat) for i in items)):
        return function(*arguments)
    if function in (max, min):
        return Term(CONSTRUCTS[function.__name__.title()](*map(tree, terms)))
    if len(terms) > 2 and function is pow:
        return in_sympy(pow, *arguments)
    result = reduce(combine, terms) if combine else function(*terms)
    value = function(*arguments) if is_numeric else None
    return numbers.remembering(value, tree(result)) if isinstance(value, int | float) else result


_HOOKS: dict[str, Callable[..., Any]] = {
    "decimal": _decimal,
    "plain": _plain,
    "decided": _decided,
    "binary": _binary,
    "augmented": _augmented,
    "unary": _unary,
    "compare": _compare,
    "attribute": _attribute,
    "subscript": _subscript,
    "call": _call,
}
