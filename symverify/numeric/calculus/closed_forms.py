"""Integrals of a polynomial times a Gaussian, an exponential, or the kernel of a Gamma or Beta density."""

from __future__ import annotations

from typing import Any

from flint import arb, fmpq

from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import undisplaced, vanishes
from symverify.numeric.values.forms import Monomial, Ring
from symverify.numeric.values.scalars import HALF, ONE, ZERO, Lifted, Scalar
from symverify.numeric.values.work import DivergentError, ImpreciseError, UndefinedError


def closed_form(ring: Ring, polynomial: Scalar, functions: Monomial, lower: Any, upper: Any) -> Scalar | None:
    """The integral of the polynomial times the functions; `None` if it is of no known kind."""
    atoms = [ring.atoms[n] for n in functions]
    coefficients = ring.coefficients(polynomial)
    exponent = ring.coefficients(s.total(atom.arguments[0] for atom in atoms if atom.function == "exp"))
    others = [atom for atom in atoms if atom.function != "exp"]
    if coefficients is None or exponent is None or len(exponent) > 3:
        return None
    ring.work.spend(30 + 10 * len(coefficients))
    try:
        if not others:
            return _with_exponential(coefficients, exponent, lower, upper)
        powers = [
            (ring.coefficients(a.arguments[0]), a.arguments[-1]) for a in others if a.function == "power"
        ]
        lines = [(base, e) for base, e in powers if base and len(base) == 2 and not ring.variables_in(e)]
        if len(lines) < len(others) or type(lower) is float:
            return None
        return _with_powers(coefficients, exponent, lines, lower, upper)
    except DivergentError:
        raise
    except (ImpreciseError, UndefinedError):
        return None


def _at(coefficients: list[Scalar], point: Scalar) -> Scalar:
    result = ZERO
    for coefficient in reversed(coefficients):
        result = result * point + coefficient
    return result


def _with_exponential(
    coefficients: list[Scalar], exponent: list[Scalar], lower: Any, upper: Any
) -> Scalar | None:
    ends = [(end, sign) for end, sign in ((lower, -1), (upper, 1)) if type(end) is not float]
    degree = len(exponent) - 1
    for end in (lower, upper):
        if type(end) is float:
            growth = s.sign(s.call("re", exponent[-1])) * (1 if end > 0 else -1) ** degree if degree else 1
            if growth == 0:
                return None
            if growth > 0:
                if degree == 0 and all(map(s.may_be_zero, coefficients)):
                    return ZERO
                raise DivergentError("an integral diverges", _direction(coefficients, exponent, lower, upper))
    heights = [(end, s.exp(_at(exponent, end)) * sign) for end, sign in ends]

    def boundary(power: int) -> Scalar:
        return s.total(s.power(end, power) * height for end, height in heights)

    if degree == 0:
        return s.total(c * boundary(k + 1) * fmpq(1, k + 1) for k, c in enumerate(coefficients))
    # Integrating (tᵏ exp Q)′ gives each moment from the two before it.
    moments = [ZERO]
    if degree == 1:
        for k in range(len(coefficients)):
            moments.append(s.divide(boundary(k) - k * moments[-1], exponent[1]))
    elif (mass := _gaussian_mass(exponent, lower, upper)) is None:
        return None
    else:
        moments.append(mass)
        for k in range(len(coefficients) - 1):
            moments.append(
                s.divide(boundary(k) - k * moments[-2] - exponent[1] * moments[-1], 2 * exponent[2])
            )
    return s.total(c * moment for c, moment in zip(coefficients, moments[1:], strict=True))


def _direction(coefficients: list[Scalar], exponent: list[Scalar], lower: Any, upper: Any) -> int:
    is_real = all(s.is_zero(s.call("im", c)) for c in (*coefficients, *exponent))
    return s.sign(coefficients[-1]) if is_real and (len(coefficients) % 2 or type(lower) is not float) else 0


def _gaussian_mass(exponent: list[Scalar], lower: Any, upper: Any) -> Scalar | None:
    constant, slope, curvature = exponent
    if not vanishes(s.call("im", curvature)) or s.sign(curvature) >= 0:
        return None
    centre, rate = s.divide(slope, -2 * curvature), s.sqrt(-2 * curvature)

    def below(end: Any, sign: int) -> Scalar:
        if type(end) is float:
            return ONE if end * sign > 0 else ZERO
        return s.call("normal_cdf", (end - centre) * rate * sign)

    # In the upper tail, the difference of the two upper tails loses no digits.
    share = below(lower, -1) if type(upper) is float else below(upper, 1) - below(lower, 1)
    return s.divide(s.exp(constant + slope * centre * HALF) * share * (2 * arb.pi()).sqrt(), rate)


def _with_powers(
    coefficients: list[Scalar],
    exponent: list[Scalar],
    lines: list[tuple[list[Scalar], Scalar]],
    lower: Scalar,
    upper: Any,
) -> Scalar | None:
    """Each line is the base of a power, and must vanish at an end of the range."""
    factor, left, right = s.exp(_at(exponent, lower)), ZERO, ZERO
    for base, power in lines:
        if s.sign(base[1]) > 0 and s.is_zero(_at(base, lower)):
            factor, left = factor * s.power(base[1], power), left + power
        elif s.sign(base[1]) < 0 and type(upper) is not float and s.is_zero(_at(base, upper)):
            factor, right = factor * s.power(-base[1], power), right + power
        else:
            return None
    shifted = list(coefficients)
    for i in range(len(shifted)):
        for k in range(len(shifted) - 2, i - 1, -1):
            shifted[k] = shifted[k] + lower * shifted[k + 1]
    terms = [(c, left + k + 1) for k, c in enumerate(shifted) if not s.is_zero(c)]
    orders = [undisplaced(order) for order in (right + 1, *(order for _, order in terms))]
    if any(isinstance(order, Lifted) or s.sign(order) <= 0 for order in orders):
        return None
    if type(upper) is float:
        if len(exponent) == 1 or s.sign(exponent[-1]) >= 0:
            return None
        if len(exponent) == 2:
            return factor * s.total(c * s.gamma(a) * s.power(-exponent[1], -a) for c, a in terms)
        if not s.is_zero(exponent[1] + 2 * exponent[2] * lower):
            return None
        return (
            factor
            * HALF
            * s.total(c * s.gamma(a * HALF) * s.power(-exponent[2], -a * HALF) for c, a in terms)
        )
    if len(exponent) > 1:
        return None
    betas = (s.divide(s.gamma(a) * s.gamma(right + 1), s.gamma(a + right + 1)) for _, a in terms)
    return factor * s.total(
        c * b * s.power(upper - lower, a + right) for (c, a), b in zip(terms, betas, strict=True)
    )
