"""The laws of sums and extremes of independent variables with one law.

It knows sums of Gammas, of counts and of squared Gaussians, and extremes of uniforms and exponentials.
"""

from __future__ import annotations

from symverify.prove.form import atoms, ranges, signs, sums
from symverify.prove.form.poly import INTEGER, ONE, ZERO, Atom, Kind, Poly, Variable, fresh_variable
from symverify.prove.probability import draws
from symverify.prove.probability.draws import Law


def law_of(binder: Kind, index: Variable, general: Poly, member: Atom) -> tuple[Law, Poly, Variable] | None:
    """For the sum or maximum of `general` over the index: a law, and the statistic in a variable of it."""
    own = draws.law_of(member)
    if index.range.sort != INTEGER or not signs.is_inhabited(index.range):
        return None
    if any(index in parameter.variables for parameter in own.parameters):
        return None
    lower, upper = ranges.ends(index.range)
    rule = _of_sum if isinstance(binder, sums.Sum) else _of_maximum
    if (found := rule(own, upper - lower + 1, general, member.poly)) is None:
        return None
    law, location, scale = found
    variable = fresh_variable(law.support)
    return law, location + scale * atoms.value_of(variable), variable


def _of_sum(law: Law, count: Poly, general: Poly, member: Poly) -> tuple[Law, Poly, Poly] | None:
    match law.name, law.parameters:
        case "Normal", _ if general == member**2:
            return Law("Gamma", (count / 2, ONE / 2)), ZERO, ONE
        case "Gamma" | "Binomial" | "Poisson", (first, *others) if general == member:
            return Law(law.name, (first * count, *others)), ZERO, ONE
        case "Bernoulli", (chance,) if general == member:
            return Law("Binomial", (count, chance)), ZERO, ONE
    return None


def _of_maximum(law: Law, count: Poly, general: Poly, member: Poly) -> tuple[Law, Poly, Poly] | None:
    match law.name, law.parameters:
        case "Uniform", (low, high) if general in (member, -member):
            return Law("Beta", (count, ONE)), low if general == member else -high, high - low
        case "Gamma", (shape, rate) if shape == ONE and general == -member:
            return Law("Gamma", (ONE, rate * count)), ZERO, -ONE
    return None
