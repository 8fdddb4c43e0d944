"""Named distributions: the variables drawn from them, and their densities."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.expr import Expr, call
from symverify.core.fitting import likely_shape
from symverify.core.reasons.notation import NotationDoubt, NotationGuess
from symverify.core.source import InputError
from symverify.read.grammar.state import ParseState, own_sizes
from symverify.read.grammar.surroundings import Notice
from symverify.read.names.glossary import RandomVariable
from symverify.read.names.name import Name
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import Item, Items, Kind, has, source, split

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser

_DENSITIES: dict[x.Law, Callable[..., Expr]] = {
    "Bernoulli": lambda k, p: p**k * (1 - p) ** (1 - k),
    "Binomial": lambda k, n, p: call("binomial", n, k) * p**k * (1 - p) ** (n - k),
    "Poisson": lambda k, rate: rate**k * call("exp", -rate) / call("factorial", k),
    "Exponential": lambda t, rate: rate * call("exp", -(rate * t)),
    "Gamma": lambda t, a, b: b**a / call("gamma", a) * t ** (a - 1) * call("exp", -(b * t)),
    "Beta": lambda t, a, b: (
        call("gamma", a + b) / (call("gamma", a) * call("gamma", b)) * t ** (a - 1) * (1 - t) ** (b - 1)
    ),
    "Laplace": lambda t, m, b: call("exp", -(call("abs", t - m) / b)) / (2 * b),
}


def matters(state: ParseState, meaning: RandomVariable) -> bool:
    """A variable that the text draws is a plain one in a step that takes no average."""
    return not meaning.origin or state.has_noticed(Notice.AVERAGE)


def random_variable(p: Parser, name: str, meaning: RandomVariable, indices: tuple[Expr, ...]) -> Expr:
    state = p.state
    if state.is_expanding(name):
        raise InputError(f"the distribution of {Name.of(name).shown} leads back to itself", p.peek(-1).span)
    with state.binding(dict(zip(meaning.letters, indices, strict=True)), expanding=name):
        parameters = tuple(map(p.read, meaning.parameters))
    shape = meaning.shape or x.SCALAR
    if meaning.law == "Normal":
        if meaning.shape is None and {*map(likely_shape, parameters)} != {x.SCALAR}:
            shape = x.vector(own_sizes(name).rows)
        if shape != x.SCALAR and parameters[0] == x.ZERO:
            parameters = (x.Filled(0, shape), parameters[1])
    return x.Random(name, indices, shape, meaning.law, parameters)


def density(p: Parser, name: Item, bracket: Item) -> Expr | None:
    """`N(x | μ, σ²)` and the like."""
    law, count = v.LAWS.get(name.text, ("Arbitrary", 0))
    parts = split(bracket.children, v.SEPARATORS)
    if len(parts) != count + 1 or not has(bracket.children, (r"\mid", ";")):
        return None
    if law == "Normal":
        return x.NormalDensity(*map(p.read, parts))
    if law not in _DENSITIES or name.kind is not Kind.WORD:
        return None
    values = tuple(map(p.read, parts))
    if any(likely_shape(value) != x.SCALAR for value in values):
        return None
    if law in ("Gamma", "Exponential"):
        p.state.guess(NotationGuess.RATE, name.text, within=values[-1])
    p.state.doubt(NotationDoubt.INSIDE_SUPPORT, name.text, within=values[0])
    parameters = tuple(x.Symbol(rf"\xi_{{{number}}}") for number in range(count + 1))
    text = rf"\operatorname{{{name.text}}}(# \mid {', '.join('#' * count)})"
    return x.Use(x.Definition(text, parameters, _DENSITIES[law](*parameters)), values)


def normal_divergence(p: Parser, first: Items, second: Items) -> Expr | None:
    """`KL(N(μ, Σ) ‖ N(m, S))`, by its closed form."""
    values: list[Expr] = []
    for law in (first, second):
        if len(law) != 2 or v.LAWS.get(law[0].text) != ("Normal", 2):
            return None
        parts = split(split(law[1].children, (r"\mid", ";"))[-1])
        if len(parts) != 2:
            return None
        values += map(p.read, parts)
    mean, own, centre, other = values
    p.state.hidden |= dict.fromkeys(x.NormalDensity(mean, *pair) for pair in (values[:2], values[2:]))
    if all(likely_shape(value) == x.SCALAR for value in values):
        found = ((own + (mean - centre) ** 2) / other - 1 + call("log", other) - call("log", own)) / 2
    else:
        gap, inverse = mean - centre, other**-1
        volumes = call("log", x.Determinant(other)) - call("log", x.Determinant(own))
        size = x.Trace(inverse * other)
        found = (x.Trace(inverse * own) + x.Mul((x.Transpose(gap), inverse, gap)) - size + volumes) / 2
    return x.Use(x.Definition(rf"\mathrm{{KL}}({source(first)} \| {source(second)})", (), found))
