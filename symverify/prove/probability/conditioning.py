"""Conditioning on a variable with a named law: Gaussians by regression, the others by Bayes' rule.

It cannot condition on several vectors, nor on a member of a family that may be another one in sight.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from symverify.prove.form import atoms, knowledge, matrices, signs, special, substitution, sums
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import ONE, POSITIVE, ZERO, Atom, Poly, Variable
from symverify.prove.form.workspace import note
from symverify.prove.probability import draws, moments
from symverify.prove.probability.gaussian import Noise
from symverify.prove.probability.model import current_model


def regression(world: Variable, outer: Poly, values: Sequence[Poly]) -> Callable[[Poly], Poly] | None:
    """Moves Gaussian draws so that the first value is as in the outer world: ξ + K (u′ − u)."""
    found = [draw for value in values for draw in draws.draws_in(value, world)]
    noise = Noise(world, [draw.kind for draw in found])
    if not all(draws.kind_of(draw).law in draws.GAUSSIAN for draw in found):
        return None
    if any(world in part.variables for draw in found for part in draws.law_of(draw).parameters):
        return None
    if not all(noise.is_affine(atoms.applied(value)[1]) for value in values):
        return None
    (indices, value), (others, twin) = atoms.applied(values[0]), atoms.applied(values[0])
    covariance = noise.covariance(value, twin)
    if not indices and signs.is_nonzero(covariance):
        precision = 1 / covariance
    elif len(indices) == len(values) == 1:
        # A vector that is given has a law of its own, whose covariance is positive definite.
        matrix = matrices.Square(indices[0], others[0], covariance)
        determinant = matrices.determinant(matrix)
        if current_model().has_derived_vectors and not signs.is_nonzero(determinant):
            return None
        if not signs.is_positive(determinant):
            knowledge.learn(Known(determinant, POSITIVE))
        precision = matrices.inverse(matrix)(*(atoms.value_of(index) for index in (*indices, *others)))
    else:
        return None
    surprise = substitution.substitute(twin, {world: outer}) - twin

    def moved(draw: Atom) -> Poly:
        return draw.poly + sums.sum_over(
            [*indices, *others], noise.covariance(draw.poly, value) * precision * surprise
        )

    note("conditioning a Gaussian")
    return lambda poly: noise.mapped(poly, moved)


def is_alone(draw: Atom, world: Variable, poly: Poly, values: Sequence[Poly]) -> bool:
    """Whether the values are free of the draw, and the form uses it only as itself."""

    def may_be_it(other: Atom) -> bool:
        pairs = zip(draws.place_of(draw), draws.place_of(other), strict=False)
        return other.kind == draw.kind and not any(signs.is_nonzero(a - b) for a, b in pairs)

    others = [other for other in draws.draws_in(poly, world) if other != draw]
    return not any(map(may_be_it, [*others, *(d for value in values for d in draws.draws_in(value, world))]))


def likelihood(world: Variable, outer: Poly, value: Poly) -> tuple[Atom, Poly, Poly] | None:
    """The draw that the value settles, what it is then, and the density of the outer value in this world."""
    observed = substitution.substitute(value, {world: outer})
    for noise in value.atoms:
        if (
            draws.is_draw(noise, world)
            and draws.law_of(noise).name == "Normal"
            and not draws.kind_of(noise).sides
        ):
            location, scale = (substitution.replace_atom(value, noise, number) for number in (ZERO, ONE))
            if signs.is_positive(scale := scale - location) and location + scale * noise.poly == value:
                note("Bayes' rule")
                settled = (observed - location) / scale
                return noise, settled, special.normal_pdf(settled) / scale
    draw = value.atom
    if draw is None or not draws.is_draw(draw, world):
        return None
    law = draws.law_of(draw)
    if law.name not in (*draws.COUNTS, "Gamma", "Beta"):
        return None
    if any(world in end.variables for end in law.support[1:] if isinstance(end, Poly)):
        return None
    note("Bayes' rule")
    return draw, observed, moments.density(law, observed)
