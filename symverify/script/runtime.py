"""What operators, calls and subscripts do in a derivation: mathematics is recorded, the rest is Python."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from types import FunctionType
from typing import Any

import sympy

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.limits import NUMBER_BITS
from symverify.core.source import InputError, Span
from symverify.script import conversion, numbers
from symverify.script.constructs import CONSTRUCTS, is_statement, relation
from symverify.script.conversion import belongs_to_sympy, is_sympy, tree
from symverify.script.places import is_library
from symverify.script.recompile import Place, recompile
from symverify.script.recorder import Recorder
from symverify.script.terms import Conditional, Family, Function, Term, operate

_PYTHON_NAMES = {
    **{name: name.lower() for name in ("Add", "Sub", "Pow", "Mod", "FloorDiv", "LShift", "RShift")},
    "Mult": "mul",
    "MatMult": "matmul",
    "Div": "truediv",
    "BitAnd": "and",
    "BitOr": "or",
    "BitXor": "xor",
    "USub": "neg",
    "UAdd": "pos",
    "Invert": "invert",
    "=": "eq",
    "!=": "ne",
    "<": "lt",
    "<=": "le",
    ">": "gt",
    ">=": "ge",
}
_ARITHMETIC = ("Add", "Sub", "Mult", "Div", "Pow")
_BUILTINS = (abs, pow, sum, max, min, math.prod)
_TERM_ATTRIBUTES = frozenset(name for name in vars(Term) if not name.startswith("_")) - {
    "shape",
    "rows",
    "cols",
}


def as_written(function: FunctionType) -> Callable[..., Any]:
    recompiled = recompile(function, _HOOKS)
    if recompiled is None:
        remedy = "define it in a file or a notebook cell"
        raise InputError(f"the source of {function.__name__} cannot be found", remedy=remedy)
    return recompiled


def evaluated(value: Any) -> Any:
    """Outside a derivation, `lambda: expression` stands for the expression as it is written."""
    is_deferred = isinstance(value, FunctionType) and not value.__code__.co_argcount
    return as_written(value)() if is_deferred else value


def _python(name: str, prefix: str = "") -> Callable[..., Any]:
    action: Callable[..., Any] = getattr(operator, f"__{prefix}{_PYTHON_NAMES[name]}__")
    return action


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Fraction) and not isinstance(value, bool)


def _is_symbolic(value: Any) -> bool:
    return isinstance(value, Term | Family | Function | Conditional) or is_sympy(value)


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
    return Term(_at(place, value.written)) if isinstance(value, Term) else value


def _decimal(place: Place, text: str) -> int | float:
    return numbers.remembering(float(text), _at(place, numbers.decimal(text)))


def _binary(
    place: Place, name: str, left: Any, right: Any, places: tuple[Place, Place], literal: bool
) -> Any:
    if _is_number(left) and _is_number(right) and name in _ARITHMETIC:
        return _between_numbers(place, name, left, right, places, literal)
    if not (_is_symbolic(left) or _is_symbolic(right)) or isinstance(left, str | list | tuple):
        return _python(name)(left, right)
    if name == "BitOr" and not (is_statement(tree(left)) and is_statement(tree(right))):
        return Conditional(left, right)
    return Term(_operation(place, name, _operand(places[0], left), _operand(places[1], right)))


def _operation(place: Place, name: str, left: Expr, right: Expr) -> Expr:
    # Python reads -a*b as (-a)*b, and the page as -(a*b).
    opens_with_minus = isinstance(left, x.Neg) and left.span is not None and left.span[:3] == place[:3]
    if opens_with_minus and name in ("Mult", "MatMult", "Div"):
        return _at(place, x.Neg(_at(place, operate(name, left.children[0], right))))
    return _at(place, operate(name, left, right))


def _between_numbers(
    place: Place, name: str, left: Any, right: Any, places: tuple[Place, Place], literal: bool
) -> Any:
    """Python's own result, which also remembers what was written. Counting with variables stays plain."""
    is_huge = name == "Pow" and abs(right) * max(1, int(min(abs(left), 1e300)).bit_length()) > NUMBER_BITS
    try:
        value = None if is_huge else _python(name)(left, right)
    except ArithmeticError:
        value = None
    if isinstance(value, Fraction) or (isinstance(value, int) and not literal):
        return value
    try:
        written = _operation(place, name, _operand(places[0], left), _operand(places[1], right))
    except InputError:
        if value is None:
            raise
        return value
    return numbers.remembering(value, written) if isinstance(value, int | float) else Term(written)


def _augmented(place: Place, name: str, left: Any, right: Any) -> Any:
    if _is_number(left) or _is_symbolic(left):
        return _binary(place, name, left, right, (place, place), literal=False)
    return _python(name, "i")(left, right)


def _unary(place: Place, name: str, operand: Any) -> Any:
    if _is_symbolic(operand):
        return _placed(place, _python(name)(Term(_operand(place, operand))))
    value = _python(name)(operand)
    if name != "Invert" and (hasattr(operand, "written") or type(operand) is int):
        written = tree(operand)
        return numbers.remembering(value, _at(place, -written if name == "USub" else written))
    return value


def _compare(place: Place, signs: tuple[x.Sign, ...], *sides: Any) -> Any:
    links = list(zip(signs, sides, sides[1:], strict=False))
    if not any(map(_is_symbolic, sides)) or not all(_is_symbolic(s) or _is_number(s) for s in sides):
        outcomes = [_python(sign)(left, right) for sign, left, right in links]
        return outcomes[0] if len(outcomes) == 1 else all(outcomes)
    parts = tuple(_at(place, relation(sign, tree(left), tree(right))) for sign, left, right in links)
    return Term(parts[0] if len(parts) == 1 else _at(place, x.And(parts)))


def _attribute(place: Place, owner: Any, name: str) -> Any:
    if is_sympy(owner) and name in _TERM_ATTRIBUTES:
        owner = Term(_operand(place, owner))
    if isinstance(owner, Family | Function):
        raise InputError(owner.misuse)
    if isinstance(owner, Term) and not hasattr(Term, name) and name != "written":
        raise InputError(f".{name} is not supported in a derivation", remedy=_WRITE_IT_OUT)
    return _placed(place, getattr(owner, name)) if isinstance(owner, Term) else getattr(owner, name)


def _subscript(place: Place, owner: Any, key: Any) -> Any:
    if isinstance(owner, sympy.IndexedBase):
        indices = tuple(map(tree, key if isinstance(key, tuple) else (key,)))
        return Term(_at(place, conversion.member(owner, indices)))
    if is_sympy(owner) and not isinstance(owner, sympy.Tuple):
        owner = Term(tree(owner))
    return _placed(place, owner[key]) if isinstance(owner, Term | Family) else owner[key]


_WRITE_IT_OUT = "write what it would give as the next step, and that step is checked"


def _call(place: Place, head: Place, function: Any, /, *arguments: Any, **options: Any) -> Any:
    name = getattr(function, "__name__", None) or str(function)
    if (builder := conversion.builder_for(function)) is not None:
        return Term(_at(place, conversion.build(name, builder, *arguments, **options)))
    if belongs_to_sympy(function) and _holds_term((arguments, tuple(options.values()))):
        raise InputError(conversion.unsupported(name).message, remedy=_WRITE_IT_OUT)
    if any(function is builtin for builtin in _BUILTINS):
        return _placed(place, _builtin(function, *arguments, **options))
    if _is_floating_point(function) and any(map(_is_symbolic, arguments)):
        raise InputError(f"this {name} works on floating-point numbers", remedy="use SymPy's function")
    if isinstance(recorder := getattr(function, "__self__", None), Recorder):
        recorder.place = Span(*head)
    elif isinstance(function, FunctionType) and not is_library(function.__code__.co_filename):
        return (recompile(function, _HOOKS) or function)(*arguments, **options)
    result = function(*arguments, **options)
    is_notation = (getattr(function, "__module__", None) or "").startswith("symverify")
    return _placed(place, result) if is_notation else result


def _is_floating_point(function: Any) -> bool:
    return type(function).__name__ == "ufunc" or getattr(function, "__self__", None) is math


def _builtin(function: Any, *arguments: Any, **options: Any) -> Any:
    """One of Python's own functions, which must neither set SymPy simplifying nor round a fraction."""
    if options:
        return function(*arguments, **options)
    combine = {sum: operator.add, math.prod: operator.mul}.get(function)
    if combine or (function in (max, min) and len(arguments) == 1):
        arguments = (list(arguments[0]), *arguments[1:])
        items = [*arguments[1:], *arguments[0]]
    else:
        items = list(arguments)
    recorded = [_recorded(item) for item in items]
    if not any(isinstance(item, Term) for item in recorded):
        return function(*arguments)
    if function in (max, min):
        return Term(CONSTRUCTS[function.__name__.title()](*map(tree, recorded)))
    return reduce(combine, recorded) if combine else function(*recorded)


def _holds_term(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_holds_term, value))
    return isinstance(value, Term | numbers.WrittenFloat)


def _recorded(value: Any) -> Any:
    return Term(tree(value)) if is_sympy(value) or isinstance(value, numbers.WrittenFloat) else value


_HOOKS: dict[str, Callable[..., Any]] = {
    "decimal": _decimal,
    "binary": _binary,
    "augmented": _augmented,
    "unary": _unary,
    "compare": _compare,
    "attribute": _attribute,
    "subscript": _subscript,
    "call": _call,
}
