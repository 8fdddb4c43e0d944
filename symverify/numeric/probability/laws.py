"""The named scalar distributions, each described once."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from math import comb, inf, prod
from typing import Any, NamedTuple

from flint import arb, fmpq

from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import undisplaced
from symverify.numeric.values.scalars import HALF, ONE, ZERO, Lifted, Scalar
from symverify.numeric.values.work import DivergentError, UndefinedError


@dataclass(frozen=True)
class Family:
    """Each function takes the parameters last."""

    support: Callable[..., tuple[Any, Any]]
    density: Callable[..., Scalar]
    moment: Callable[..., Scalar]
    positive: Callable[..., tuple[Scalar, ...]]
    """What must be positive; for the chance of a success, not negative."""
    sample: Callable[..., Any]
    """Takes a NumPy generator and a number of samples."""
    is_discrete: bool = False


class Law(NamedTuple):
    name: str
    parameters: tuple[Scalar, ...]

    @property
    def family(self) -> Family:
        return FAMILIES[self.name]

    @property
    def support(self) -> tuple[Any, Any]:
        return self.family.support(*self.parameters)

    def density(self, value: Scalar) -> Scalar:
        """Within the support."""
        return self.family.density(value, *self.parameters)

    def moment(self, order: int) -> Scalar:
        return self.family.moment(order, *self.parameters) if order else ONE

    def checked(self) -> Law:
        """A parameter that is itself random gets the benefit of the doubt."""
        least = 0 if self.name in ("Bernoulli", "Binomial") else 1
        for value in map(undisplaced, self.family.positive(*self.parameters)):
            if not isinstance(value, Lifted) and s.sign(value) < least:
                raise UndefinedError(f"a parameter of a {self.name} distribution is out of range")
        return self


def _rising(start: Scalar, count: int) -> Scalar:
    return s.product(start + k for k in range(count))


def _shifted(order: int, centre: Scalar, even_moment: Callable[[int], Scalar]) -> Scalar:
    return s.total(
        comb(order, k) * even_moment(k) * s.power(centre, order - k) for k in range(0, order + 1, 2)
    )


def _from_factorial_moments(order: int, factorial_moment: Callable[[int], Scalar]) -> Scalar:
    stirling = [1]
    for _ in range(order):
        stirling = [k * a + b for k, (a, b) in enumerate(zip([*stirling, 0], [0, *stirling], strict=True))]
    return s.total(count * factorial_moment(k) for k, count in enumerate(stirling) if count)


def _no_moment(*_: Any) -> Scalar:
    raise DivergentError("a Cauchy distribution has no mean")


def _whole_line(*_: Scalar) -> tuple[float, float]:
    return -inf, inf


def _half_line(*_: Scalar) -> tuple[Scalar, float]:
    return ZERO, inf


def _binomial_density(k: Scalar, n: Scalar, p: Scalar) -> Scalar:
    return s.call("binomial", n, k) * s.power(p, k) * s.power(1 - p, n - k)


FAMILIES = {
    "Normal": Family(
        _whole_line,
        lambda t, mean, v: (
            s.exp(s.divide((t - mean) * (t - mean), -2 * v)) * s.power(2 * arb.pi() * v, -HALF)
        ),
        lambda n, mean, v: _shifted(n, mean, lambda k: prod(range(1, k, 2)) * s.power(v, k // 2)),
        lambda _, v: (v,),
        lambda random, size, mean, v: mean + v**0.5 * random.standard_normal(size),
    ),
    "Uniform": Family(
        lambda a, b: (a, b),
        lambda _, a, b: s.divide(ONE, b - a),
        lambda n, a, b: s.total(s.power(a, k) * s.power(b, n - k) for k in range(n + 1)) * fmpq(1, n + 1),
        lambda a, b: (b - a,),
        lambda random, size, a, b: random.uniform(a, b, size),
    ),
    "Bernoulli": Family(
        lambda _: (ZERO, ONE),
        lambda k, p: k * p + (1 - k) * (1 - p),
        lambda _, p: p,
        lambda p: (p, 1 - p),
        lambda random, size, p: 1.0 * (random.random(size) < p),
        is_discrete=True,
    ),
    "Binomial": Family(
        lambda n, _: (ZERO, n),
        _binomial_density,
        lambda order, n, p: _from_factorial_moments(order, lambda k: _rising(n - k + 1, k) * s.power(p, k)),
        lambda n, p: (n if isinstance(n, Lifted) else fmpq(s.whole(n)), p, 1 - p),
        lambda random, size, n, p: 1.0 * random.binomial(n.astype(int), p, size),
        is_discrete=True,
    ),
    "Poisson": Family(
        _half_line,
        lambda k, rate: s.divide(s.power(rate, k) * s.exp(-rate), s.gamma(k + 1)),
        lambda n, rate: _from_factorial_moments(n, lambda k: s.power(rate, k)),
        lambda rate: (rate,),
        lambda random, size, rate: 1.0 * random.poisson(rate, size),
        is_discrete=True,
    ),
    "Exponential": Family(
        _half_line,
        lambda t, rate: rate * s.exp(-rate * t),
        lambda n, rate: _rising(ONE, n) * s.power(rate, -n),
        lambda rate: (rate,),
        lambda random, size, rate: random.standard_exponential(size) / rate,
    ),
    "Gamma": Family(
        _half_line,
        lambda t, a, rate: s.divide(s.power(rate, a), s.gamma(a)) * s.power(t, a - 1) * s.exp(-rate * t),
        lambda n, a, rate: _rising(a, n) * s.power(rate, -n),
        lambda a, rate: (a, rate),
        lambda random, size, a, rate: random.standard_gamma(a, size) / rate,
    ),
    "Beta": Family(
        lambda *_: (ZERO, ONE),
        lambda t, a, b: (
            s.divide(s.gamma(a + b), s.gamma(a) * s.gamma(b)) * (s.power(t, a - 1) * s.power(1 - t, b - 1))
        ),
        lambda n, a, b: s.divide(_rising(a, n), _rising(a + b, n)),
        lambda a, b: (a, b),
        lambda random, size, a, b: random.beta(a, b, size),
    ),
    "Laplace": Family(
        _whole_line,
        lambda t, centre, b: s.divide(s.exp(-s.divide(s.call("abs", t - centre), b)), 2 * b),
        lambda n, centre, b: _shifted(n, centre, lambda k: _rising(ONE, k) * s.power(b, k)),
        lambda _, b: (b,),
        lambda random, size, centre, b: random.laplace(centre, b, size),
    ),
    "Cauchy": Family(
        _whole_line,
        lambda t, centre, b: s.divide(b, arb.pi() * (b * b + (t - centre) * (t - centre))),
        _no_moment,
        lambda _, b: (b,),
        lambda random, size, centre, b: centre + b * random.standard_cauchy(size),
    ),
}
