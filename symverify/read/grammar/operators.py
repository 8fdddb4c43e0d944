"""Named functions and operators, such as `ln`, `tr` and `max`, and accents over formulas."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.conditions import is_complex
from symverify.core.expr import Expr, Symbol
from symverify.core.fitting import likely_shape
from symverify.core.functions import FUNCTIONS
from symverify.core.reasons.notation import NotationGuess
from symverify.core.traverse import contains, fresh_symbol, inline, rational_value, walk
from symverify.read.grammar import (
    binders,
    calls,
    densities,
    ellipses,
    expectations,
    opaque,
    quantifiers,
    scripts,
    variables,
)
from symverify.read.grammar.trees import holds, nodes_within
from symverify.read.names.glossary import Custom
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import (
    Item,
    Items,
    Kind,
    every_item,
    has,
    is_additive,
    is_one_name,
    is_only,
    source,
    split,
)

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser

_INVERSES = {
    "sin": "arcsin",
    "cos": "arccos",
    "tan": "arctan",
    "sinh": "arsinh",
    "cosh": "arcosh",
    "tanh": "artanh",
    "sigmoid": "logit",
    "logit": "sigmoid",
}
_OF_MATRICES: dict[str, Callable[[Expr], Expr]] = {
    "tr": x.Trace,
    "det": x.Determinant,
    "logdet": lambda matrix: x.call("log", x.Determinant(matrix)),
    "diag": x.Diag,
    "vec": x.Vec,
}
_CIRCULAR = frozenset("sin cos tan cot sec csc arcsin arccos arctan".split())
_BRACKETS = ("(", "[", r"\{", "{")


def word(p: Parser) -> Expr:
    item, start = p.peek(), p.position
    name = v.OPERATOR_WORDS.get(item.text) or v.FUNCTION_WORDS.get(item.text, "")
    if found := calls.known_call(p):
        return found
    if item.text in ("lg", "ld") and not p.state.knows(source([item])):
        name = "log"
    if item.text in ("mod", "Mod") and len(parts := split(p.peek(1).children)) == 2:
        p.position += 2
        return x.call("mod", *map(p.read, parts))
    if not name and item.children and all(p.state.is_settled(letter.text) for letter in item.children):
        p.splice()
        return p.factor()
    if p.state.knows(source([item])):
        return variables.named(p)
    match name:
        case "" if item.text in v.CONSTANT_WORDS:
            return _constant(p)
        case "":
            return _unknown(p)
        case "Var" | "Cov" if p.peek(1).kind is Kind.END:
            return variables.named(p)
        case "Var" | "Cov":
            return expectations.covariance(p, 1 if name == "Var" else 2)
        case "KL":
            p.take()
            return densities.divergence(p, start)
        case "lim":
            return binders.limit(p)
        case "max" | "min" if p.peek(1).text == "_" and binders.counts(p):
            return binders.ranged(p, x.Maximum if name == "max" else x.Minimum)
        case _ if name in quantifiers.OPTIMA and (p.peek(1).text == "_" or name not in ("max", "min")):
            return quantifiers.optimum(p, name)
        case "limsup" | "liminf":
            p.take()
            return binders.unknown_operator(p, start, [*p.script("_"), *p.script("^")])
    return _function(p, name)


def _constant(p: Parser) -> Expr:
    start = p.position
    is_term = p.state.depth == 1 and p.peek(-1).text in ("", *v.ADDING) and not p.state.expanding
    p.take()
    if p.at_sign(".") and p.peek(1).text in ("", *v.ADDING):
        p.take()
    if is_term and p.peek().text in ("", *v.ADDING):
        return x.Const()
    p.script("_")
    return opaque.written(p, start, [], x.SCALAR)


def _unknown(p: Parser) -> Expr:
    """A word is a name, unless it is a command or stands before a bare operand."""
    start, item = p.position, p.peek()
    following = p.peek_past_scripts()
    if following.kind is not Kind.GROUP and item.text in v.WORD_COMMANDS:
        p.take()
        label = [*p.script("_"), *p.script("^")]
        return opaque.written(p, start, [_bare_argument(p), *opaque.mentioned(p, label)])
    if following.kind in (Kind.LETTER, Kind.COMMAND) and item.text[0].islower():
        p.take()
        return binders.unknown_operator(p, start, [*p.script("_"), *p.script("^")])
    return variables.named(p)


def _function(p: Parser, name: str) -> Expr:
    start, spelling = p.position, p.take().text
    lowered, primes = p.script("_"), 0
    while p.at("'"):
        p.take()
        primes += 1
    power = p.script("^")
    if source(power) == "-1" and name in _INVERSES:
        name, power = _INVERSES[name], ()
    arguments = _arguments(p, name)
    found = _applied(p, name, arguments, lowered)
    if spelling == "log" and not lowered and isinstance(found, x.Call):
        found = _in_another_base(p, found)
    elif name == "log" and spelling not in v.FUNCTION_WORDS and not lowered and isinstance(found, x.Call):
        base = "10" if spelling == "lg" and p.state.otherwise(NotationGuess.LOG_BASE, "10") else "2"
        p.state.guess(NotationGuess.LOG_BASE, base)
        found = x.call("logbase", int(base), *found.arguments)
    elif name in _CIRCULAR and isinstance(found, x.Call) and not primes:
        found = _with_angles(p, found)
    is_inverse = source(power) == "-1" and name not in _OF_MATRICES
    if found is None or is_inverse or (primes and not isinstance(found, x.Call)):
        known = [argument for argument in arguments if not isinstance(argument, ellipses.Dots)]
        shape = x.SCALAR if name in ("tr", "det", "logdet") else None
        return opaque.written(p, start, [*known, *opaque.mentioned(p, [*lowered, *power])], shape)
    found = (x.Prime(found, primes) if primes else found).replace(span=p.since(start))
    return scripts.superscript(p, found, power, start) if power else found


def _in_another_base(p: Parser, logarithm: x.Call) -> Expr:
    """Bits and decibels show themselves in the logarithm of a number, or of a power of the base."""
    [argument] = logarithm.arguments
    if stated := p.state.custom(Custom.LOG_BASE):
        return logarithm if source(stated) == "e" else x.call("logbase", p.read(stated), argument)
    for base in (2, 10):
        is_power = any(isinstance(node, x.Power) and node.base == x.wrap(base) for node in walk(argument))
        is_number = not contains(argument, (x.Symbol, x.Constant, x.Use, x.Apply, x.Density, x.Random))
        if p.state.otherwise(NotationGuess.LOG_BASE, str(base), is_offered=is_power or is_number):
            return x.call("logbase", base, argument)
    return logarithm


def _with_angles(p: Parser, call: x.Call) -> Expr:
    """`sin 30` may be in degrees, and is so where the text says that angles are."""
    [argument], degree = call.arguments, x.Unit("degree")
    is_inverse, value = call.function.startswith("arc"), rational_value(argument)
    if not is_inverse and (holds([argument], x.Unit) or x.PI in nodes_within(argument)):
        return call
    if p.state.custom(Custom.DEGREES):
        is_meant = not p.state.otherwise(NotationGuess.RADIANS)
    else:
        is_round = value is not None and not is_inverse and abs(value) > 7
        is_meant = value is not None and p.state.otherwise(NotationGuess.DEGREES, is_offered=is_round)
    if not is_meant:
        return call
    return x.Div(call, degree) if is_inverse else call.replace(arguments=(x.Mul((argument, degree)),))


def _arguments(p: Parser, name: str) -> list[Expr]:
    bracket, following = p.peek(), p.peek(1)
    if bracket.kind is not Kind.GROUP or bracket.text not in (*_BRACKETS, "|", r"\|"):
        return [_bare_argument(p)]
    if bracket.text not in _BRACKETS:
        return [p.factor()]
    inner = bracket.children
    inner = inner[0].children if bracket.text == "{" and is_only(inner, _BRACKETS) else inner
    is_sum = bracket.text == "{" and inner is bracket.children and is_additive(inner) and name in FUNCTIONS
    # `\sin{a + b}` prints sin a + b. With the physics package, `\exp{…}` prints its braces.
    if is_sum and name != "exp" and not p.state.otherwise(NotationGuess.BRACES_GROUP):
        p.splice()
        return [_bare_argument(p)]
    if has(inner, (",",)):
        p.take()
        return list(map(p.read, split(inner)))
    if following.text == "!" or (following.text == "^" and _takes_power(p, name, inner, following.children)):
        return [p.factor()]
    is_run = name == "log" and bracket.text == "(" and following.kind in (Kind.LETTER, Kind.GROUP)
    if is_run and p.state.otherwise(NotationGuess.LOGARITHM_LONG, against_rule=True):
        return [_bare_argument(p)]
    p.take()
    return [p.read(inner)]


def _takes_power(p: Parser, name: str, inner: Items, raised: Items) -> bool:
    """`ln(1 - p)^n` is more often the logarithm of a power, and `ln(x)^n` or `sin(a + b)^2` is never."""
    if name in ("tr", "det") and is_only(raised, v.TRANSPOSES):
        return True
    if name == "log" and not is_one_name(inner):
        is_likely = not is_only(raised, ("2",))
        return p.state.either(is_likely, NotationGuess.POWER_OF_ARGUMENT, NotationGuess.POWER_OF_FUNCTION)
    is_scalar = name in FUNCTIONS or name == "tr"
    return is_scalar and p.state.otherwise(NotationGuess.POWER_MOVES_INSIDE, name, against_rule=True)


def _bare_argument(p: Parser) -> Expr:
    """It ends at the next `+`, `-`, function or big operator."""

    def stop() -> bool:
        is_joined = p.at_sign(*v.MULTIPLYING)
        following = p.peek(is_joined)
        if following.kind is Kind.WORD or following.text in (*v.BIG_OPERATORS, r"\nabla", r"\mathbb{E}"):
            return True
        if p.at_sign("/"):
            is_function = p.peek(1).kind is Kind.WORD or p.peek(1).text in v.BIG_OPERATORS
            return is_function or p.state.otherwise(NotationGuess.ARGUMENT_SHORT, against_rule=True)
        if not is_joined and not p.starts_operand():
            return False
        # Nobody writes `sin x (1 - sin x)` for the sine of that product.
        is_factor = following.text == "(" and any(
            item.kind is Kind.WORD for item in every_item(following.children)
        )
        is_apart = is_joined or following.apart or following.text == r"\frac" or is_factor
        return p.state.either(
            is_apart, NotationGuess.ARGUMENT_SHORT, NotationGuess.ARGUMENT_LONG, against_rule=not is_apart
        )

    return p.terms(p.position, stop)


def _applied(p: Parser, name: str, arguments: list[Expr], lowered: Items) -> Expr | None:
    """`None` if the function is not known with these arguments."""
    first, shape = arguments[0], likely_shape(arguments[0])
    if name == "diag" and len(arguments) > 1 and not lowered:
        return _diagonal(arguments)
    if any(isinstance(argument, ellipses.Dots) for argument in arguments):
        return None
    if name in ("max", "min", "gcd", "lcm"):
        return reduce(lambda a, b: x.call(name, a, b), arguments) if len(arguments) > 1 else None
    if len(arguments) > 1 or (lowered and name != "log"):
        return None
    if name in _OF_MATRICES:
        return _OF_MATRICES[name](first)
    if name == "softmax":
        return _softmax(first) if shape != x.SCALAR and shape.columns == x.ONE else None
    if x.ONE not in shape and name in ("exp", "log", "sin", "cos"):
        return None
    if lowered and source(lowered) != "e":
        return x.call("logbase", p.read(lowered), first)
    return x.call(name, first)


def _diagonal(entries: list[Expr]) -> Expr | None:
    if any(likely_shape(entry) != x.SCALAR for entry in entries):
        return None
    if any(isinstance(entry, ellipses.Dots) for entry in entries):
        column = ellipses.column(entries)
        return column and x.Diag(column)
    return x.Diag(x.Blocks(tuple((entry,) for entry in entries)))


def _softmax(vector: Expr) -> Expr:
    index = fresh_symbol(Symbol("k", domain=x.Domain.INTEGER), vector)
    total = x.Sum(x.call("exp", x.Entry(vector, index)), index, x.ONE, likely_shape(vector).rows)
    return x.call("exp", vector) / total


def accented(p: Parser, item: Item) -> Expr:
    """A bar over a complex formula is its conjugate. Any other accent over a formula is unknown."""
    body = p.read(item.children[0].children)
    if item.text == r"\bar" and is_complex(inline(body)):
        return x.call("conjugate", body)
    return opaque.written(p, p.position - 1, [body], likely_shape(body))
