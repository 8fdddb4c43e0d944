"""Turning a form in several means into one random form whose mean it is, to be judged value by value.

Each mean is replaced by its body, to first order. For a convex function of a mean that is its tangent, so
this gives Jensen's inequality and Var ≥ 0 as well as Markov's. It cannot use that two variables are alike.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from symverify.prove.analysis.unevaluated import Primitive, Unevaluated
from symverify.prove.form import atoms, brackets, powers, signs, substitution, sums
from symverify.prove.form.poly import (
    INTEGER,
    ONE,
    ZERO,
    Atom,
    Poly,
    Range,
    Variable,
    fresh_variable,
    separate,
    term,
)
from symverify.prove.form.workspace import NoRuleError, attempt, current, note
from symverify.prove.probability import averages, densities, draws, expectations, growth
from symverify.prove.probability.densities import Marginal
from symverify.prove.probability.expectations import Expected, Given

Lift = Callable[[Atom], Poly | None]
"""For a mean under one distribution, a body that it is the mean of."""

_MOST_WEIGHTS = 6


def merge_means(goal: Poly, finish: Callable[[Poly], bool]) -> bool:
    """A method of the search for equations."""
    if not goal.has((growth.Mean, Marginal)):
        return False
    note("comparing inside the expectation")
    return any(attempt(partial(finish, body), current().budget.left // 2) for body in bodies(goal))


def integrate_means(goal: Poly, finish: Callable[[Poly], bool]) -> bool:
    """A method of the search for equations, for a goal that also holds an integral or a sum."""
    if not goal.has(averages.Average) or not goal.has((Unevaluated, Primitive, sums.Sum)):
        return False
    note("the definition of an expectation")
    return finish(averages.as_integrals(goal))


def bodies(poly: Poly) -> Iterator[Poly]:
    """Random forms, each of which has this one as its mean."""
    yield from _of_means(poly)
    for weight in weights(poly):
        for body in _lifted(poly, weight.lift):
            yield from weight.levelled(body)
            yield body


def _of_means(poly: Poly) -> Iterator[Poly]:
    means = [
        atom for atom in atoms.inner_atoms(poly, under_binders=True) if isinstance(atom.kind, growth.Mean)
    ]
    free = set(poly.variables)
    for law in {averages.opened(atom)[0]: None for atom in means if isinstance(atom.kind, averages.Average)}:
        if all(free.issuperset(parameter.variables) for parameter in law.parameters):
            yield from _lifted(poly, partial(_under_law, law, fresh_variable(law.support)))
    world = draws.new_world()
    givens = {in_world(atom, world)[1]: None for atom in means if isinstance(atom.kind, Expected)}
    for given in givens:
        if free.issuperset(v for part in (*given.values, given.outer) for v in part.variables if v != world):
            for body in _lifted(poly, partial(_under_given, given, world)):
                yield body
                yield from _conditioned(body, world, given)


def in_world(atom: Atom, world: Variable) -> tuple[Poly, Given]:
    own, body, given = expectations.opened(atom)
    names = {own: world}
    return body.renamed(names), given._replace(values=tuple(value.renamed(names) for value in given.values))


def _under_law(law: draws.Law, variable: Variable, atom: Atom) -> Poly | None:
    if not isinstance(atom.kind, averages.Average):
        return None
    own, bound, body = averages.opened(atom)
    return body.renamed({bound: variable}) if own == law else None


def _under_given(given: Given, world: Variable, atom: Atom) -> Poly | None:
    if not isinstance(atom.kind, Expected):
        return None
    body, own = in_world(atom, world)
    return body if own == given else None


def _conditioned(body: Poly, world: Variable, coarse: Given) -> Iterator[Poly]:
    """By the tower rule, the body may first be averaged given whatever a mean inside it is given."""
    inner, here = draws.new_world(), atoms.value_of(world)
    means = [a for a in atoms.inner_atoms(body) if isinstance(a.kind, Expected) and world in a.arguments]
    for given in {in_world(atom, inner)[1]: None for atom in means}:
        finer = {value.renamed({inner: world}) for value in given.values}
        if given.outer == here and finer > set(coarse.values):
            with suppress(NoRuleError):
                averaged = expectations.mean(inner, body.renamed({world: inner}), given)
                yield averaged
                for lifted in _lifted(averaged, partial(_under_given, given, inner)):
                    yield lifted
                    yield from _conditioned(lifted, inner, given)


def _lifted(poly: Poly, lift: Lift) -> Iterator[Poly]:
    def direct(atom: Atom) -> Poly | None:
        if (body := lift(atom)) is not None:
            denominators.update(_denominators(body))
            return body - atom.poly
        return ZERO if is_mean(atom) or not atom.kind.continuous else None

    denominators = _denominators(poly)
    try:
        change = substitution.Derivation(lambda atom: bool(atom.head.operands) and _has_mean(atom), direct)(
            poly
        )
    except NoRuleError:
        return
    # A slope may be undefined where the form is not, as that of a root is at 0.
    if change and all(signs.is_nonzero(atom.poly) for atom in sorted(_denominators(change) - denominators)):
        yield poly + change


def is_mean(atom: Atom) -> bool:
    return isinstance(atom.kind, growth.Mean) or (
        isinstance(atom.kind, sums.Sum) and all(v.range.sort != INTEGER for v in atoms.opened(atom)[0])
    )


def _has_mean(atom: Atom) -> bool:
    return atom.poly.has((growth.Mean, sums.Sum))


def _denominators(poly: Poly) -> set[Atom]:
    found = {atom for monomial in poly.terms for atom, exponent in monomial if exponent < 0}
    inner = (atoms.opened(a)[1] for a in poly.atoms if isinstance(a.kind, sums.Sum) and not is_mean(a))
    return found.union(*map(_denominators, inner))


class Weight:
    """A distribution over some variables of densities."""

    def __init__(self, variables: dict[str, Variable], mass: Poly) -> None:
        self.variables = variables
        self.density = mass / sums.sum_over(list(variables.values()), mass)

    def mean(self, body: Poly) -> Poly:
        return sums.sum_over(list(self.variables.values()), self.density * body)

    def levelled(self, body: Poly) -> Iterator[Poly]:
        """Less its tangent in the ratio of another density to this one, whose mean is known."""
        bound = list(self.variables.values())
        varying = [a for a in atoms.inner_atoms(body) if not set(bound).isdisjoint(a.arguments)]
        marginals = [atom for atom in varying if isinstance(atom.kind, Marginal)]
        others = [atom for atom in marginals if atom not in self.density.atoms]
        if len(others) != 1 or not signs.is_positive(other := others[0].poly):
            return
        whole = sums.sum_over(bound, other)
        slopes = {atom: ONE if atom in others else ZERO for atom in marginals}
        with suppress(NoRuleError):
            slope = substitution.Derivation(varying.__contains__, slopes.get)(body)
            level = substitution.replace_atom(slope, others[0], self.density * whole) * self.density
            is_fixed = not whole.has(sums.Sum) and set(bound).isdisjoint(level.variables)
            if level and is_fixed and signs.is_defined(level):
                yield body - level * (other / self.density - whole)

    def lift(self, atom: Atom) -> Poly | None:
        found = _total_in(atom, self.variables)
        if found is None:
            return None
        others = [variable for variable in self.variables.values() if variable not in found[0]]
        return found[1] / sums.sum_over(others, self.density)


def _total_in(atom: Atom, variables: dict[str, Variable]) -> tuple[list[Variable], Poly] | None:
    """The variables that a total binds and its body, in terms of one variable for each sort."""
    if not isinstance(atom.kind, sums.Sum):
        return None
    bound, body = atoms.opened(atom)
    sorts = [variable.range.sort for variable in bound]
    if len(set(sorts)) < len(sorts) or not set(sorts) <= variables.keys():
        return None
    names = {variable: variables[variable.range.sort] for variable in bound}
    return list(names.values()), body.renamed(names)


def totals_in(poly: Poly) -> tuple[list[Atom], dict[str, Variable]]:
    """The totals that are not under another binder, and a new variable for each sort that they bind."""
    found = [a for a in atoms.inner_atoms(poly) if isinstance(a.kind, sums.Sum) and is_mean(a)]
    sorts = sorted({variable.range.sort for atom in found for variable in atoms.opened(atom)[0]})
    return found, {sort: fresh_variable(Range(sort)) for sort in sorts}


def weights(poly: Poly) -> list[Weight]:
    """The densities that weigh its totals, and their joints over all the variables; the largest first."""
    totals, variables = totals_in(poly)
    everything = {sort: atoms.value_of(variable) for sort, variable in variables.items()}
    masses: dict[Poly, None] = {}
    joints: dict[Poly, None] = {}
    for atom in totals:
        if (found := _total_in(atom, variables)) is not None and len(found[1]) == 1:
            [monomial] = found[1].terms
            mass = separate(monomial, lambda a: isinstance(a.kind, Marginal) and signs.is_positive(a.poly))[0]
            masses[term(mass)] = None
            for factor in (a for a in atoms.inner_atoms(found[1]) if isinstance(a.kind, Marginal)):
                density, values = densities.parts_of(factor)
                joints[density.marginal({**everything, **values})] = None
    found_weights = []
    for mass_ in sorted({**masses, **joints}, key=lambda mass: -len(mass.variables))[:_MOST_WEIGHTS]:
        own = {sort: variable for sort, variable in variables.items() if variable in mass_.variables}
        if own and not (weight := Weight(own, mass_)).density.has(sums.Sum):
            found_weights.append(weight)
    singles = [weight for weight in found_weights if weight.variables == variables]
    if len(singles) == 2 and poly.has((powers.Abs, brackets.Step)):
        found_weights.append(Weight(variables, singles[0].density + singles[1].density))
    return found_weights
