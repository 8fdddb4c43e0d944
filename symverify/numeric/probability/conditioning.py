"""Conditioning independent normal variables on the values of linear forms in them."""

from __future__ import annotations

from collections.abc import Sequence

from symverify.numeric.probability.means import Laws
from symverify.numeric.values import scalars as s
from symverify.numeric.values.forms import Form, Ring
from symverify.numeric.values.properties import normal_density
from symverify.numeric.values.scalars import ONE, ZERO, Scalar
from symverify.numeric.values.work import UnsupportedError


def conditioned(
    ring: Ring, values: Sequence[Scalar], gaps: Sequence[Scalar], laws: Laws
) -> tuple[list[Scalar], Scalar]:
    """Forms that have the law of `values` given that the `gaps` are 0, and the density of the gaps there.

    Each variable loses its regression on a gap, and what is left is independent of that gap.
    """
    if any(ring.variables_in(parameter) for law in laws.values() for parameter in law.parameters):
        raise UnsupportedError("a conditional expectation in a hierarchy of distributions")
    forms, density = [*values, *gaps], ONE
    for position in range(len(values), len(forms)):
        gap = forms[position]
        slopes = {monomial: slope for monomial, slope in ring.terms(gap).items() if monomial}
        if not all(len(one) == 1 and one[0] in laws and laws[one[0]].name == "Normal" for one in slopes):
            raise UnsupportedError("an expectation is conditional on an event of probability 0")
        covariances = {one[0]: slope * laws[one[0]].parameters[1] for one, slope in slopes.items()}
        variance = s.total(covariances[one[0]] * slope for one, slope in slopes.items())
        if type(gap) is not Form or s.may_be_zero(variance):
            continue  # The earlier gaps settle it.
        density = density * normal_density(ZERO, ring.terms(gap).get((), ZERO), variance)
        moved = {n: ring.atom(n) - gap * s.divide(share, variance) for n, share in covariances.items()}
        forms = [ring.substitute(form, moved) for form in forms]
    return forms[: len(values)], density
