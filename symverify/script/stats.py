"""Random variables, to and from `sympy.stats`, whose parameters differ from the page's."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any

import sympy

from symverify.core import expr as x
from symverify.core.expr import ONE, ZERO, Expr
from symverify.core.fitting import fit
from symverify.core.source import InputError
from symverify.script.names import DeclaredName, origin_of, typeset
from symverify.script.stand_ins import RandomName

_LAWS: dict[str, x.Law] = {
    law: law  # type: ignore[misc]
    for law in "Normal Uniform Bernoulli Binomial Poisson Exponential Gamma Beta Laplace Cauchy".split()
}


def random_variable(
    spelled: str,
    law: x.Law,
    parameters: tuple[Expr, ...],
    shape: x.Shape = x.SCALAR,
    indices: tuple[Expr, ...] = (),
    facts: tuple[Expr, ...] = (),
    origin: Any = None,
) -> Expr:
    name = DeclaredName(
        typeset(spelled, shape, len(indices)), spelled, (law, parameters, shape), facts, origin
    )
    return fit(x.Random(name, indices, shape, law, parameters))


def from_random_symbol(variable: Any, convert: Callable[[Any], Any]) -> Expr:
    symbol = variable.symbol
    distribution: Any = getattr(variable.pspace, "distribution", variable.pspace)
    if isinstance(symbol, RandomName) and distribution == symbol.distribution:
        return symbol.node
    if type(variable.pspace).__name__ == "PSpace":
        return random_variable(symbol.name, "Arbitrary", (), origin=symbol)
    if type(distribution).__name__ == "CompoundDistribution":
        distribution = distribution.args[0]
    kind = type(distribution).__name__.removesuffix("Distribution")
    if kind not in _LAWS:
        raise InputError(f"the {kind} distribution is not supported", remedy=f"there are {', '.join(_LAWS)}")
    parameters, facts = convert(distribution.args), []
    match kind, parameters:
        case "Normal", (mean, deviation):
            parameters = (mean, ONE if deviation == ONE else deviation**2)
            facts = [] if isinstance(deviation, x.Number) else [x.Relation(deviation, ">", ZERO)]
        case "Gamma", (shape, scale):
            parameters = (shape, 1 / scale)
        case "Bernoulli" | "Binomial", (*chances, success, failure):
            if (success, failure) != (ONE, ZERO):
                raise InputError(f"a {kind} variable counts successes, and takes no other values for them")
            parameters = tuple(chances)
    origin = (variable, parameters)
    return random_variable(symbol.name, _LAWS[kind], parameters, facts=tuple(facts), origin=origin)


def as_random_symbol(node: x.Random, parameters: list[Any]) -> Any:
    """`parameters` are the page's, as SymPy expressions."""
    stats, origin = import_module("sympy.stats"), origin_of(node.name)
    if isinstance(origin, tuple) and origin[1] == node.parameters:
        return origin[0]
    name = RandomName(getattr(node.name, "spelled", str(node.name)), dummy_index=abs(hash(node)), real=True)
    if node.law == "Arbitrary":
        variable = stats.rv.RandomSymbol(origin or name)
    elif node.law in ("Normal", "Gamma"):
        first, second = parameters
        variable = getattr(stats, node.law)(
            name, first, sympy.sqrt(second) if node.law == "Normal" else 1 / second
        )
    else:
        variable = getattr(stats, node.law)(name, *parameters)
    name.node, name.distribution = node, getattr(variable.pspace, "distribution", variable.pspace)
    return variable


def moment(node: Expr, parts: list[Any], is_eager: bool) -> Any:
    names = ("E", "Expectation") if isinstance(node, x.Expectation) else ("P", "Probability")
    if isinstance(node, x.Covariance):
        names = ("variance", "Variance") if node.right is None else ("covariance", "Covariance")
    return getattr(import_module("sympy.stats"), names[not is_eager])(*parts)
