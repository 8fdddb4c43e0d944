"""Random variables, and those of `sympy.stats`, whose parameters differ from the page's."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from symverify.core import expr as x
from symverify.core.expr import ONE, ZERO, Expr
from symverify.core.fitting import fit
from symverify.core.source import InputError
from symverify.script.names import DeclaredName, typeset


def random_variable(
    spelled: str,
    law: x.Law,
    parameters: tuple[Expr, ...],
    shape: x.Shape = x.SCALAR,
    indices: tuple[Expr, ...] = (),
    facts: tuple[Expr, ...] = (),
) -> Expr:
    name = DeclaredName(typeset(spelled, shape, len(indices)), spelled, (law, parameters, shape), facts)
    return fit(x.Random(name, indices, shape, law, parameters))


def _normal(name: str, mean: Expr, std: Expr) -> Expr:
    facts = () if isinstance(std, x.Number) else (x.Relation(std, ">", ZERO),)
    return random_variable(name, "Normal", (mean, ONE if std == ONE else std**2), facts=facts)


def _counting(law: x.Law, name: str, parameters: tuple[Expr, ...], succ: Expr, fail: Expr) -> Expr:
    if (succ, fail) != (ONE, ZERO):
        raise InputError(f"a {law} variable counts successes, and takes no other values for them")
    return random_variable(name, law, parameters)


LAWS: dict[str, Callable[..., Expr]] = {
    "Normal": _normal,
    "Uniform": lambda name, left, right: random_variable(name, "Uniform", (left, right)),
    "Bernoulli": lambda name, p, succ=ONE, fail=ZERO: _counting("Bernoulli", name, (p,), succ, fail),
    "Binomial": lambda name, n, p, succ=ONE, fail=ZERO: _counting("Binomial", name, (n, p), succ, fail),
    "Poisson": lambda name, lamda: random_variable(name, "Poisson", (lamda,)),
    "Exponential": lambda name, rate: random_variable(name, "Exponential", (rate,)),
    "Gamma": lambda name, k, theta: random_variable(name, "Gamma", (k, 1 / theta)),
    "Beta": lambda name, alpha, beta: random_variable(name, "Beta", (alpha, beta)),
    "Laplace": lambda name, mu, b: random_variable(name, "Laplace", (mu, b)),
    "Cauchy": lambda name, x0, gamma: random_variable(name, "Cauchy", (x0, gamma)),
}


def from_distribution(name: str, space: Any, convert: Callable[[Any], Any]) -> Expr:
    distribution = getattr(space, "distribution", None)
    if distribution is None:
        return random_variable(name, "Arbitrary", ())
    law = type(distribution).__name__.removesuffix("Distribution")
    if law not in LAWS:
        raise InputError(f"the {law} distribution is not supported", remedy=f"there are {', '.join(LAWS)}")
    return LAWS[law](name, *convert(distribution.args))
