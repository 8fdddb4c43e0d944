"""Closed forms for the mean of one term in one variable of a named law, over part of its support.

A term may hold powers, exponentials, sines and cosines of the variable, and the statistics of its own law:
logarithms for Gamma and Beta, a square in the exponent and one Φ for a Gaussian. It cannot decide others.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from math import comb, perm

from symverify.prove.analysis import algebra
from symverify.prove.form import atoms, exponentials, powers, signs, special, substitution, trigonometry
from symverify.prove.form.exponentials import exp, log
from symverify.prove.form.poly import (
    ONE,
    REAL,
    ZERO,
    Atom,
    Factor,
    Monomial,
    Poly,
    Range,
    Variable,
    as_poly,
    fresh_variable,
    term,
    total,
)
from symverify.prove.form.workspace import NoRuleError, spend
from symverify.prove.probability.draws import Law

_HALF = Fraction(1, 2)
SOFTENING = (exponentials.Log, special.NormalCdf)
"""With such a factor, a mean may converge beyond the conditions of its closed form."""


class UnsettledError(NoRuleError):
    """The closed form holds only if `needed` is positive."""

    def __init__(self, needed: Poly) -> None:
        super().__init__("an expectation is not known to converge")
        self.needed = needed


def _require_positive(poly: Poly) -> None:
    if not signs.is_positive(real := powers.real_and_imaginary(poly)[0]):
        raise UnsettledError(real)


def _no_closed_form() -> NoRuleError:
    return NoRuleError("there is no closed form for this expectation")


@dataclass(frozen=True)
class _Term:
    """t^power (1 − t)^co_power ratio^t exp(rate t + curvature t²) ln(t)^logs ln(1 − t)^co_logs Φ(probit)."""

    power: Poly = ZERO
    co_power: Poly = ZERO
    ratio: Poly = ONE
    rate: Poly = ZERO
    curvature: Poly = ZERO
    logs: int = 0
    co_logs: int = 0
    probit: tuple[Poly, Poly] | None = None

    def has_only(self, *fields: str) -> bool:
        return replace(_Term(), **{name: getattr(self, name) for name in fields}) == self

    @property
    def degree(self) -> int:
        power = self.power.constant
        if power is None or power < 0 or power % 1:
            raise _no_closed_form()
        spend(int(power) ** 2)
        return int(power)


def as_exponentials(factors: Iterable[Factor]) -> list[tuple[Poly, Poly]]:
    """A product of exponentials, sines and cosines as a sum of `weight · exp(exponent)`."""
    found = [(ONE, ZERO)]
    for atom, exponent in factors:
        [argument] = atom.operands
        if isinstance(atom.kind, exponentials.Exp):
            found = [(weight, power + argument * exponent) for weight, power in found]
            continue
        if exponent < 0 or exponent % 1:
            raise _no_closed_form()
        unit = powers.imaginary_unit()
        halves = (ONE, ONE) if isinstance(atom.kind, trigonometry.Cos) else (-unit, unit)
        for _ in range(int(exponent)):
            merged: dict[Poly, Poly] = {}
            for weight, power in found:
                for half, sign in zip(halves, (1, -1), strict=True):
                    turned = power + argument * unit * sign
                    merged[turned] = merged.get(turned, ZERO) + weight * half / 2
            found = [(weight, power) for power, weight in merged.items() if weight]
    return found


def is_exponential(atom: Atom) -> bool:
    return isinstance(atom.kind, (exponentials.Exp, trigonometry.Cos, trigonometry.Sin))


def line_in(poly: Poly, variable: Variable) -> tuple[Poly, Poly] | None:
    """The intercept and slope, if the form is affine in the variable."""
    parts = {term(key): part for key, part in algebra.varying(poly, variable).items()}
    line = parts.pop(ONE, ZERO), parts.pop(atoms.value_of(variable), ZERO)
    return None if parts else line


def _terms(variable: Variable, monomial: Monomial) -> Iterator[tuple[Poly, _Term]]:
    value, sign, found = atoms.value_of(variable), 1, _Term()
    logarithm, co_logarithm = log(value), log(1 - value)
    for atom, exponent in monomial:
        base = atom.operands[0] if atom.head.operands and not atom.head.bound else ZERO
        is_natural = exponent > 0 and exponent % 1 == 0
        if atom.poly == value:
            found = replace(found, power=found.power + exponent)
        elif isinstance(atom.kind, powers.Group) and base in (1 - value, value - 1):
            sign *= 1 if base == 1 - value else (-1) ** abs(int(exponent))
            found = replace(found, co_power=found.co_power + exponent)
        elif atom.poly == logarithm and is_natural:
            found = replace(found, logs=int(exponent))
        elif atom.poly == co_logarithm and is_natural:
            found = replace(found, co_logs=int(exponent))
        elif isinstance(atom.kind, exponentials.Power) and is_natural and atom.operands[1] == value:
            if variable in base.variables:
                raise _no_closed_form()
            found = replace(found, ratio=found.ratio * base**exponent)
        elif isinstance(atom.kind, special.NormalCdf) and exponent == 1 and not found.probit:
            found = replace(found, probit=line_in(base, variable))
            if not found.probit:
                raise _no_closed_form()
        elif not is_exponential(atom):
            raise _no_closed_form()
    for weight, power in as_exponentials(factor for factor in monomial if is_exponential(factor[0])):
        parts = {term(key): part for key, part in algebra.varying(power, variable).items()}
        rate, curvature, own, co_own = (
            parts.pop(k, ZERO) for k in (value, value**2, logarithm, co_logarithm)
        )
        if parts:
            raise _no_closed_form()
        powered = replace(found, power=found.power + own, co_power=found.co_power + co_own)
        yield weight * sign, replace(powered, rate=rate, curvature=curvature)


def mean_on(law: Law, variable: Variable, monomial: Monomial) -> Poly:
    """The mean of the monomial times the indicator of the variable's range, which lies in the support."""
    rule = _RULES[law.name]
    return total(weight * rule(law, variable.range, part) for weight, part in _terms(variable, monomial))


def _between(span: Range, primitive: Callable[[Poly], Poly]) -> Poly:
    """`primitive` must vanish at an infinite end."""
    return total(
        primitive(end) * sign for end, sign in ((span.upper, 1), (span.lower, -1)) if end is not None
    )


def _normal(law: Law, span: Range, part: _Term) -> Poly:
    if not part.has_only("power", "rate", "curvature", "probit"):
        raise _no_closed_form()
    precision = 1 - 2 * part.curvature
    _require_positive(precision)
    root, centre = powers.sqrt(precision), part.rate / precision
    scale = exp(part.rate * centre / 2) / root
    if part.probit:
        if span != law.support or part.power:
            raise _no_closed_form()
        intercept, slope = part.probit
        return scale * special.normal_cdf(
            (intercept + slope * centre) / powers.sqrt(1 + slope**2 / precision)
        )
    if span == Range(REAL, ZERO) and not part.rate:
        half = (part.power + 1) / 2
        _require_positive(half)
        return exponentials.power(2 / precision, half) * special.gamma(half) * special.normal_pdf(ZERO) / 2
    mass = _between(span, lambda end: special.normal_cdf((end - centre) * root)) + int(span.upper is None)

    def edge(power: int) -> Poly:
        return _between(span, lambda end: end**power * special.normal_pdf((end - centre) * root)) / root

    before, last = ZERO, mass
    for k in range(part.degree):
        before, last = last, centre * last + before * k / precision - edge(k)
    return scale * last


def _integral(span: Range, degree: int, rate: Poly) -> Poly:
    """Of t^degree exp(rate t)."""
    if span.upper is None:
        _require_positive(-rate)
    if span.lower is None:
        _require_positive(rate)
    if not rate:
        return _between(span, lambda end: end ** (degree + 1) / (degree + 1))
    if not any(map(signs.is_nonzero, powers.real_and_imaginary(rate))):
        raise _no_closed_form()

    def primitive(end: Poly) -> Poly:
        terms = (
            end ** (degree - k) * rate ** (-k - 1) * ((-1) ** k * perm(degree, k)) for k in range(degree + 1)
        )
        return total(terms) * exp(rate * end)

    return _between(span, primitive)


def _uniform(law: Law, span: Range, part: _Term) -> Poly:
    low, high = law.parameters
    assert span.lower is not None and span.upper is not None
    power = part.power.constant
    if part.has_only("power", "rate") and power is not None and power >= 0 and power % 1 == 0:
        return _integral(span, part.degree, part.rate) / (high - low)
    if (span.lower, span.upper) == (ZERO, ONE):
        return _beta(Law("Beta", (ONE, ONE)), span, part) / (high - low)
    if not part.has_only("power", "logs") or not (signs.is_positive(span.lower) or not span.lower):
        raise _no_closed_form()
    logarithms = Range(REAL, log(span.lower) if span.lower else None, log(span.upper))
    return _integral(logarithms, part.logs, part.power + 1) / (high - low)


def _laplace(law: Law, span: Range, part: _Term) -> Poly:
    """The range must not hold 0."""
    if not part.has_only("power", "rate"):
        raise _no_closed_form()
    is_right = span.lower is not None and signs.is_nonnegative(span.lower)
    if not is_right and (span.upper is None or not signs.is_nonnegative(-span.upper)):
        raise _no_closed_form()
    return _integral(span, part.degree, part.rate + (-1 if is_right else 1)) / 2


def _cauchy(law: Law, span: Range, part: _Term) -> Poly:
    decay, frequency = powers.real_and_imaginary(part.rate)
    if part.has_only("rate") and not decay and span == law.support:
        return exp(-powers.absolute(frequency))
    if not part.has_only():
        raise _no_closed_form()
    tails = _HALF * ((span.lower is None) + (span.upper is None))
    return _between(span, trigonometry.Arctan().build) / trigonometry.pi() + tails


def _gamma_ratio(start: Poly, shift: Poly) -> Poly:
    """Γ(start + shift) / Γ(start)."""
    count = shift.constant
    if count is None or count % 1:
        return special.gamma(start + shift) * special.reciprocal_gamma(start)
    return special.rising(start, int(count)) if count >= 0 else 1 / special.rising(start + shift, -int(count))


def _log_moments(shapes: list[Poly], counts: list[int], first: Callable[..., list[Poly]]) -> Poly:
    """A moment of the logarithms, whose means are `first(*shapes)`, from derivatives by the shapes."""
    variables = [fresh_variable(Range(REAL, ZERO)) for _ in shapes]
    moment = ONE
    for position, count in enumerate(counts):
        for _ in range(count):
            mean = first(*map(atoms.value_of, variables))[position]
            moment = substitution.derivative(moment, variables[position]) + moment * mean
    return substitution.substitute(moment, dict(zip(variables, shapes, strict=True)))


def _digamma(poly: Poly) -> Poly:
    return special.Polygamma(0).build(poly)


def _gamma(law: Law, span: Range, part: _Term) -> Poly:
    shape, rate = law.parameters
    if not part.has_only("power", "rate", "logs"):
        raise _no_closed_form()
    if span != law.support:
        if part.logs:
            raise _no_closed_form()
        degree = _Term(power=part.power + shape - 1).degree
        scale = exponentials.power(rate, shape) * special.reciprocal_gamma(shape)
        return _integral(span, degree, part.rate - rate) * scale
    tilted = rate - part.rate
    _require_positive(shape + part.power)
    _require_positive(tilted)
    scale = exponentials.power(tilted, -part.power) * _gamma_ratio(shape, part.power)
    if part.rate:
        scale *= exponentials.power(rate, shape) * exponentials.power(tilted, -shape)
    return scale * _log_moments([shape + part.power], [part.logs], lambda a: [_digamma(a) - log(tilted)])


def _beta(law: Law, span: Range, part: _Term) -> Poly:
    a, b = law.parameters
    if not part.has_only("power", "co_power", "logs", "co_logs"):
        raise _no_closed_form()
    if span != law.support:
        if not part.has_only("power"):
            raise _no_closed_form()
        own, other = _Term(power=part.power + a - 1).degree, _Term(power=b - 1).degree
        terms = (_integral(span, own + k, ZERO) * (comb(other, k) * (-1) ** k) for k in range(other + 1))
        return total(terms) * _gamma_ratio(a, b) * special.reciprocal_gamma(b)
    _require_positive(a + part.power)
    _require_positive(b + part.co_power)
    scale = _gamma_ratio(a, part.power) * _gamma_ratio(b, part.co_power)
    logs = _log_moments(
        [a + part.power, b + part.co_power],
        [part.logs, part.co_logs],
        lambda *shapes: [_digamma(shape) - _digamma(total(shapes)) for shape in shapes],
    )
    return scale * logs / _gamma_ratio(a + b, part.power + part.co_power)


def _count(law: Law, span: Range, part: _Term) -> Poly:
    """From the factorial moments, with Stirling numbers of the second kind."""
    if not part.has_only("power", "rate", "ratio") or span != law.support:
        raise _no_closed_form()
    ratio, stirling = part.ratio * exp(part.rate), [1]
    for _ in range(part.degree):
        stirling = [
            k * same + lower
            for k, (same, lower) in enumerate(zip([*stirling, 0], [0, *stirling], strict=True))
        ]
    if law.name == "Poisson":
        [rate] = law.parameters
        return total((rate * ratio) ** k * ways for k, ways in enumerate(stirling)) * exp(rate * (ratio - 1))
    trials, chance = law.parameters
    base = 1 - chance + chance * ratio
    if part.degree and (part.ratio != ONE or signs.is_complex(ratio)):
        raise _no_closed_form()  # The base may be 0, and its exponent negative.
    return total(
        special.rising(trials - k + 1, k)
        * (chance * ratio) ** k
        * exponentials.power(base, trials - k)
        * ways
        for k, ways in enumerate(stirling)
    )


def density(law: Law, value: Poly) -> Poly:
    """The density or mass at a value in the support."""
    power, gamma, reciprocal = exponentials.power, special.gamma, special.reciprocal_gamma
    match law.name, law.parameters:
        case "Normal", _:
            return special.normal_pdf(value)
        case "Laplace", _:
            return exp(-powers.absolute(value)) / 2
        case "Cauchy", _:
            return 1 / (trigonometry.pi() * (1 + value**2))
        case "Uniform", (low, high):
            return 1 / (high - low)
        case "Gamma", (shape, rate):
            return power(rate, shape) * power(value, shape - 1) * exp(-rate * value) * reciprocal(shape)
        case "Beta", (a, b):
            return (
                power(value, a - 1) * power(1 - value, b - 1) * gamma(a + b) * reciprocal(a) * reciprocal(b)
            )
        case "Bernoulli", (chance,):
            return value * chance + (1 - value) * (1 - chance)
        case "Binomial", (trials, chance):
            ways = special.Binomial().build(trials, value)
            return ways * power(chance, value) * power(1 - chance, trials - value)
        case "Poisson", (rate,):
            return power(rate, value) * exp(-rate) * reciprocal(value + as_poly(1))
    raise NoRuleError("this law has no known density")


_RULES: dict[str, Callable[[Law, Range, _Term], Poly]] = {
    "Normal": _normal,
    "Uniform": _uniform,
    "Laplace": _laplace,
    "Cauchy": _cauchy,
    "Gamma": _gamma,
    "Beta": _beta,
    "Poisson": _count,
    "Binomial": _count,
}
