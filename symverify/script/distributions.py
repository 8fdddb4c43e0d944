"""The named distributions, with the page's parameters, and random variables drawn from them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from symverify.core import expr as x
from symverify.core.expr import PI, ZERO, Expr, call
from symverify.core.fitting import fit
from symverify.core.shapes import shape_of
from symverify.core.source import InputError
from symverify.core.traverse import substitute
from symverify.script.binding import bind
from symverify.script.constructs import checked_shape
from symverify.script.conversion import tree
from symverify.script.stats import random_variable
from symverify.script.terms import Family, Term


def _on(value: Expr, *support: tuple[Expr, x.Sign, Expr]) -> Expr:
    bounds = tuple(x.Relation(*bound) for bound in support)
    return x.Cases(((value, bounds[0] if len(bounds) == 1 else x.And(bounds)), (ZERO, None)))


_DENSITIES: dict[str, Callable[..., Expr]] = {
    "Normal": x.NormalDensity,
    "Uniform": lambda v, a, b: _on(1 / (b - a), (a, "<=", v), (v, "<=", b)),
    "Bernoulli": lambda k, p: p**k * (1 - p) ** (1 - k),
    "Binomial": lambda k, n, p: x.Mul((call("binomial", n, k), p**k, (1 - p) ** (n - k))),
    "Poisson": lambda k, rate: rate**k * call("exp", -rate) / call("factorial", k),
    "Exponential": lambda v, rate: _on(rate * call("exp", -(rate * v)), (v, ">=", ZERO)),
    "Gamma": lambda v, a, b: _on(
        x.Mul((b**a / call("gamma", a), v ** (a - 1), call("exp", -(b * v)))), (v, ">", ZERO)
    ),
    "Beta": lambda v, a, b: _on(
        v ** (a - 1) * (1 - v) ** (b - 1) / call("beta", a, b), (ZERO, "<", v), (v, "<", x.ONE)
    ),
    "Laplace": lambda v, m, b: call("exp", -(call("abs", v - m) / b)) / (2 * b),
    "Cauchy": lambda v, m, b: b / (PI * ((v - m) ** 2 + b**2)),
}


@dataclass(frozen=True)
class Distribution:
    law: x.Law
    parameters: tuple[Expr, ...]
    shape: x.Shape = x.SCALAR
    misuse = 'a distribution is not a value: draw from it with Random("x", ...), or take its .pdf(x)'

    def pdf(self, point: Any) -> Term:
        """The density or, for a count that the distribution can give, its probability."""
        return Term(_DENSITIES[self.law](tree(point), *self.parameters))


def _scalar(law: x.Law, *values: Any) -> Distribution:
    parameters = tuple(fit(tree(value)) for value in values)
    if any(shape_of(parameter) != x.SCALAR for parameter in parameters):
        raise InputError(f"the parameters of a {law} distribution are scalars")
    return Distribution(law, parameters)


def Normal(mean: Any, variance: Any, *extra: Any) -> Distribution:
    """With a variance or a covariance matrix, as on the page; `sympy.stats` takes a standard deviation."""
    if extra:
        remedy = 'write Random("x", Normal(mean, variance))'
        raise InputError("symverify's Normal takes a mean and a variance, and no name", remedy=remedy)
    centre, spread = tree(mean), fit(tree(variance))
    shape = x.vector(shape_of(spread).rows)
    point = x.Symbol("x", shape=shape)
    return Distribution("Normal", fit(x.NormalDensity(point, centre, spread)).children[1:], shape)


def Uniform(low: Any, high: Any) -> Distribution:
    return _scalar("Uniform", low, high)


def Bernoulli(p: Any) -> Distribution:
    return _scalar("Bernoulli", p)


def Binomial(n: Any, p: Any) -> Distribution:
    return _scalar("Binomial", n, p)


def Poisson(rate: Any) -> Distribution:
    return _scalar("Poisson", rate)


def Exponential(rate: Any) -> Distribution:
    return _scalar("Exponential", rate)


def Gamma(shape: Any, rate: Any) -> Distribution:
    """With a rate; `sympy.stats` takes a scale."""
    return _scalar("Gamma", shape, rate)


def Beta(a: Any, b: Any) -> Distribution:
    return _scalar("Beta", a, b)


def Laplace(location: Any, scale: Any) -> Distribution:
    return _scalar("Laplace", location, scale)


def Cauchy(location: Any, scale: Any) -> Distribution:
    return _scalar("Cauchy", location, scale)


def Random(name: str, *declaration: Any, size: Any = 1) -> Any:
    """A random variable, or with a list of indices a family of them.

    `Random("x", Normal(0, 1))` and `Random("y", [n], Normal(mu[n], 1))` are independent of all others, given
    those that their parameters mention. Without a distribution, `Random("X")` and `Random("X", size=D)`
    have an arbitrary joint distribution with finite moments.
    """
    rest = list(declaration)
    indices = [tree(index) for index in rest.pop(0)] if rest and isinstance(rest[0], list) else []
    if len(rest) > 1 or not all(isinstance(item, Distribution) for item in rest) or (rest and size != 1):
        raise InputError(
            'a random variable is written Random("x", Normal(0, 1)) or Random("x", [n], Normal(0, 1))'
        )
    source = rest[0] if rest else Distribution("Arbitrary", (), checked_shape(tree(size), x.ONE))
    parameters, names = list(source.parameters), []
    for index in indices:
        bound, parameters = bind(index, x.Domain.INTEGER, *parameters)
        names.append(bound.name)
    model = random_variable(name, source.law, tuple(parameters), source.shape, tuple(indices))

    def member(at: tuple[Expr, ...]) -> Term:
        values = dict(zip(names, at, strict=True))
        return Term(model.replace(indices=at, parameters=tuple(substitute(p, values) for p in parameters)))

    return Family(name, member, len(indices)) if indices else Term(model)
