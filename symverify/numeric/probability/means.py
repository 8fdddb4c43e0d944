"""The mean of a form whose variables have named laws: by moments, by closed forms, or by quadrature."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import groupby

from flint import fmpq

from symverify.numeric.calculus.gaussians import normal_mean
from symverify.numeric.calculus.integration import Range, integrate
from symverify.numeric.calculus.series import infinite_sum
from symverify.numeric.probability.laws import Law
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.forms import Form, Monomial, Ring
from symverify.numeric.values.scalars import ONE, ZERO, Scalar
from symverify.numeric.values.work import UnsupportedError

Laws = Mapping[int, Law]


def mean(ring: Ring, value: Scalar, laws: Laws) -> Scalar:
    """A law's parameters may hold earlier variables."""
    parts: dict[frozenset[int], dict[Monomial, Scalar]] = {}
    for monomial, coefficient in ring.terms(value).items():
        ring.work.spend(2 + len(monomial))
        inside = frozenset().union(*(ring.atoms[n].variables for n in ring.split(monomial)[1]))
        parts.setdefault(inside, {})[monomial] = coefficient
    return s.total(_mean_of_part(ring, ring.form(terms), inside, laws) for inside, terms in parts.items())


def _mean_of_part(ring: Ring, value: Scalar, inside: frozenset[int], laws: Laws) -> Scalar:
    """`inside` are the variables of its functions."""
    present = ring.variables_in(value)
    if not present:
        return value
    ancestors = _ancestors(ring, present, laws)
    if leaves := present - inside - ancestors:
        return mean(ring, _by_moments(ring, value, leaves, laws), laws)
    variables = sorted(present | ancestors)
    if len(variables) > 1 and not ancestors:
        if (apart := _factorised(ring, value, laws)) is not None:
            return apart
        if all(laws[n].name == "Normal" for n in variables):
            covariance = m.from_diagonal([laws[n].parameters[1] for n in variables])
            return normal_mean(ring, value, variables, covariance)
    first = variables[0]
    if laws[first].family.is_discrete:
        return _by_summing(ring, value, first, laws)
    if any(laws[n].family.is_discrete for n in variables):
        raise UnsupportedError("an expectation mixes discrete and continuous variables")
    weighted = value * s.product(laws[n].density(ring.atom(n)) for n in variables)
    return integrate(ring, weighted, [Range(n, *laws[n].support) for n in variables], absolutely=True)


def _ancestors(ring: Ring, variables: frozenset[int], laws: Laws) -> frozenset[int]:
    parents = frozenset().union(*(ring.variables_in(p) for n in variables for p in laws[n].parameters))
    return parents | _ancestors(ring, parents, laws) if parents else parents


def _by_moments(ring: Ring, value: Scalar, leaves: frozenset[int], laws: Laws) -> Scalar:
    moments: dict[tuple[int, int], Scalar] = {}
    terms: dict[Monomial, Scalar] = {}
    for monomial, coefficient in ring.terms(value).items():
        ring.work.spend(3 + 2 * len(monomial))
        for number, repeats in groupby(n for n in monomial if n in leaves):
            key = number, len(list(repeats))
            if key not in moments:
                moments[key] = laws[number].moment(key[1])
            coefficient = coefficient * moments[key]
        rest = tuple(n for n in monomial if n not in leaves)
        terms[rest] = terms.get(rest, ZERO) + coefficient
    for rest in (rest for rest, factor in terms.items() if s.is_zero(factor)):
        _require_a_mean(ring, ring.form({rest: ONE}), laws)
    return s.total(ring.form({rest: ONE}) * factor for rest, factor in terms.items() if not s.is_zero(factor))


def _require_a_mean(ring: Ring, value: Scalar, laws: Laws) -> None:
    """A factor with mean 0 does not excuse the other from converging, as in E[X/Y]."""
    if any(ring.atoms[n].function in ("power", "exp") for n in ring.functions_in(value)):
        estimates = list(ring.work.estimates)
        with suppress(UnsupportedError):
            mean(ring, value, laws)
        ring.work.estimates = estimates


def _by_summing(ring: Ring, value: Scalar, number: int, laws: Laws) -> Scalar:
    def term(count: Scalar) -> Scalar:
        chance = laws[number].density(count)
        if s.is_zero(chance):
            return ZERO
        fixed = {number: count}
        others = {
            n: Law(law.name, tuple(ring.substitute(p, fixed) for p in law.parameters))
            for n, law in laws.items()
        }
        return chance * mean(ring, ring.substitute(value, fixed), others)

    upper = laws[number].support[1]
    if type(upper) is float:
        return infinite_sum(term, 0, ring.work, absolutely=True)
    return s.total(term(fmpq(count)) for count in range(s.whole(upper) + 1))


def _factorised(ring: Ring, value: Scalar, laws: Laws) -> Scalar | None:
    """If each term is a product of functions of different variables."""
    terms = []
    for monomial, coefficient in ring.terms(value).items():
        groups: dict[frozenset[int], Scalar] = {}
        for factor in _factors(ring, monomial):
            variables = ring.variables_in(factor)
            for other in [other for other in groups if other & variables or other == variables]:
                variables, factor = variables | other, factor * groups.pop(other)
            groups[variables] = factor
        if sum(map(bool, groups)) < 2:
            return None
        terms.append((coefficient, groups.values()))
    return s.total(weight * s.product(mean(ring, part, laws) for part in parts) for weight, parts in terms)


def _factors(ring: Ring, monomial: Monomial) -> Iterator[Scalar]:
    for number in monomial:
        atom = ring.atoms[number]
        if atom.function == "exp" and isinstance(exponent := atom.arguments[0], Form):
            yield from (s.exp(ring.form({inner: weight})) for inner, weight in exponent.terms.items())
        else:
            yield ring.atom(number)
