"""Integrals against a multivariate normal density. Directions that no function sees are taken by moments."""

from __future__ import annotations

from collections.abc import Mapping
from math import inf

from flint import arb

from symverify.numeric.calculus.integration import Range, integrate
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import components
from symverify.numeric.values.elimination import Rows, dot, reduced
from symverify.numeric.values.forms import Monomial, Ring
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.properties import normal_density
from symverify.numeric.values.scalars import HALF, ONE, ZERO, Scalar
from symverify.numeric.values.work import DivergentError, UnsupportedError


def normal_mean(ring: Ring, value: Scalar, variables: list[int], covariance: Value) -> Scalar:
    """The mean of `value` when its variables are jointly normal with mean 0."""
    return _integral(ring, value, variables, covariance)


def whole_space_integral(ring: Ring, value: Scalar, variables: list[int]) -> Scalar:
    """Each term must have a Gaussian factor."""
    return _integral(ring, value, variables, None)


def _integral(ring: Ring, value: Scalar, variables: list[int], covariance: Value | None) -> Scalar:
    result, size = ZERO, len(variables)
    for functions, polynomial in ring.by_functions(value).items():
        exponents = {n: e for n in functions if (e := _quadratic_exponent(ring, n)) is not None}
        exponent = s.total(exponents[n] for n in functions if n in exponents)
        centre, spread, scale = m.build(size, 1, lambda *_: ZERO), covariance, ONE
        if exponents or covariance is None:
            ring.work.spend(20 * size**3)
            centre, spread, scale = _completed_square(ring, exponent, variables, covariance)
        others = tuple(n for n in functions if n not in exponents)
        result = result + scale * _mean(ring, polynomial, others, variables, centre, spread)
    return result


def _quadratic_exponent(ring: Ring, number: int) -> Scalar | None:
    atom = ring.atoms[number]
    if atom.function != "exp":
        return None
    terms = ring.terms(atom.arguments[0])
    return atom.arguments[0] if all(len(t) <= 2 and not ring.split(t)[1] for t in terms) else None


def _completed_square(
    ring: Ring, exponent: Scalar, variables: list[int], covariance: Value | None
) -> tuple[Value, Value, Scalar]:
    """The mean, covariance and mass of exp(exponent), times the normal density if there is a `covariance`."""
    terms, size = ring.terms(exponent), len(variables)

    def curvature(i: int, j: int) -> Scalar:
        first, second = sorted((variables[i], variables[j]))
        return terms.get((first, second), ZERO) * (-2 if i == j else -1)

    precision = m.build(size, size, curvature)
    if covariance is not None:
        precision = m.add(precision, m.inverse(covariance))
    if any(s.sign(minor) <= 0 for minor in m.leading_minors(precision)):
        if covariance is None and not any(len(term) == 2 for term in terms):
            raise UnsupportedError("an integral over a vector has no Gaussian factor")
        raise DivergentError("a Gaussian integral diverges")
    slope = m.build(size, 1, lambda i, _: terms.get((variables[i],), ZERO))
    spread = m.inverse(precision)
    centre = m.multiply(spread, slope)
    volume = (2 * arb.pi()) ** -size if covariance is None else m.determinant(covariance)
    peak = s.exp(terms.get((), ZERO) + dot(m.entries(slope), m.entries(centre)) * HALF)
    return centre, spread, peak * s.power(volume * m.determinant(precision), -HALF)


def _mean(
    ring: Ring,
    polynomial: Mapping[Monomial, Scalar],
    functions: Monomial,
    variables: list[int],
    centre: Value,
    spread: Value,
) -> Scalar:
    if not functions:
        return _by_moments(ring, polynomial, variables, centre, spread)
    directions = _directions(ring, functions, variables)
    if len(directions) > 2:
        raise UnsupportedError("an expectation depends on more than two directions")
    seen = m.from_rows(directions)
    coordinates = [ring.variable() for _ in directions]
    position = m.matrix(len(directions), 1, list(coordinates))
    its_centre, shared = m.multiply(seen, centre), m.multiply(spread, m.transpose(seen))
    its_spread = m.multiply(seen, shared)
    gain = m.multiply(shared, m.inverse(its_spread))
    rest = _by_moments(
        ring,
        polynomial,
        variables,
        m.add(centre, m.multiply(gain, m.subtract(position, its_centre))),
        m.subtract(spread, m.multiply(gain, m.transpose(shared))),
    )
    # Any point with these coordinates will do, and one on the axes keeps the functions' arguments simple.
    axes = [column for _, column in reduced(directions, len(variables))[1]]
    corner = m.inverse(m.from_rows([[row[axis] for axis in axes] for row in directions]))
    placed = dict(zip(axes, m.entries(m.multiply(corner, position)), strict=True))
    factor = ring.substitute(
        ring.form({functions: ONE}), {n: placed.get(i, ZERO) for i, n in enumerate(variables)}
    )
    integrand = factor * rest * normal_density(position, its_centre, its_spread)
    return integrate(ring, integrand, [Range(u.number, -inf, inf) for u in coordinates], absolutely=True)


def _directions(ring: Ring, functions: Monomial, variables: list[int]) -> Rows:
    """Independent linear combinations of the variables, which are all that the functions depend on."""
    found: Rows = []
    for number in ring.functions_in(ring.form({functions: ONE})):
        for argument in ring.atoms[number].arguments:
            for polynomial in ring.by_functions(argument).values():
                if all(len(monomial) <= 1 for monomial in polynomial):
                    found.append([polynomial.get((n,), ZERO) for n in variables])
                else:
                    inside = {n for monomial in polynomial for n in monomial}
                    found += [[ONE if n == one else ZERO for n in variables] for one in sorted(inside)]
    ring.work.spend(3 * len(found) * len(variables) ** 2)
    basis: Rows = []
    echelon: list[tuple[int, list[Scalar]]] = []
    for direction in found:
        rest = direction
        for axis, row in echelon:
            rest = [a * row[axis] - b * rest[axis] for a, b in zip(rest, row, strict=True)]
        axes = [i for i, entry in enumerate(rest) if not all(map(s.may_be_zero, components(entry)))]
        if axes:
            basis.append(direction)
            echelon.append((axes[0], rest))
    return basis


def _by_moments(
    ring: Ring, polynomial: Mapping[Monomial, Scalar], variables: list[int], centre: Value, spread: Value
) -> Scalar:
    """By Isserlis's recurrence."""
    means = dict(zip(variables, m.entries(centre), strict=True))
    rows = {
        n: dict(zip(variables, row, strict=True)) for n, row in zip(variables, m.rows(spread), strict=True)
    }
    known: dict[Monomial, Scalar] = {(): ONE}

    def moment(monomial: Monomial) -> Scalar:
        if monomial not in known:
            ring.work.spend(4 * len(monomial))
            first, rest = monomial[0], monomial[1:]
            pairs = (rows[first][n] * moment(rest[:i] + rest[i + 1 :]) for i, n in enumerate(rest))
            known[monomial] = means[first] * moment(rest) + s.total(pairs)
        return known[monomial]

    return s.total(moment(monomial) * coefficient for monomial, coefficient in polynomial.items())
