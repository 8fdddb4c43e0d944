"""What a claim's facts say about independence and about how its densities factorise.

A fact about densities holds for all values of their variables. One that relates two densities holds for all
values of the variables that they share, and only at the written values of the others. Of a family, it
knows independence only as a `Sample`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.claim import Basis, Fact
from symverify.core.conditions import is_whole
from symverify.core.expr import Expr
from symverify.core.shapes import shape_of
from symverify.core.sizes import linear_form, total_size
from symverify.core.traverse import conjuncts, contains, free_symbols, substitute, walk
from symverify.core.unfold import unfold
from symverify.prove.form.workspace import NoRuleError, current
from symverify.prove.lowering import Scope
from symverify.prove.probability import draws
from symverify.prove.probability.independence import Independences, Statement

STATED = (Basis.ASSUMPTION, Basis.PREMISE, Basis.GUESS)
"""Such a fact holds almost surely, and not only in the present world."""
_MOST_INDICES = 3


class Joint(NamedTuple):
    """One density. Written with other parameters, a name is another density."""

    name: str
    layout: tuple[x.Shape, ...] = ()


class Written(NamedTuple):
    """A marginal as a fact writes it."""

    joint: Joint
    parameters: tuple[Expr, ...]
    variables: frozenset[str]


class Formula(NamedTuple):
    """A marginal as a product of powers of others."""

    marginal: Written
    factors: tuple[tuple[Written, int], ...]
    fixed: dict[str, Expr]
    """The variables that it is stated at one value of."""
    for_all_parameters: bool
    source: int


@dataclass
class Model:
    variables: Independences = field(default_factory=lambda: Independences([]))
    outcomes: list[Statement] = field(default_factory=list)
    """Independences under every density."""
    under: dict[Joint, list[tuple[tuple[Expr, ...] | None, Statement]]] = field(default_factory=dict)
    """Independences under one density, each with its parameters unless it holds for all."""
    formulas: list[Formula] = field(default_factory=list)
    conditions: list[tuple[Expr, ...]] = field(default_factory=list)
    """The groups of random variables that some fact is conditional on."""
    samples: list[tuple[x.Sample, int]] = field(default_factory=list)
    """Each with its source."""
    has_derived_vectors: bool = False
    """Whether a mean is given a vector that is a formula, whose covariance may be singular."""
    is_conditional: bool = False
    """Whether draws in the present world must be written as they are inside an expectation."""
    discrete: frozenset[str] = frozenset()
    """The variables of densities that a written sum runs over, and no written integral."""


def current_model() -> Model:
    found: Model = current().memo.setdefault(Model, Model())
    return found


def prepare(facts: Sequence[Fact], written: x.Relation) -> None:
    """Call this before anything is lowered, with the relation as it was before unfolding."""
    relation = unfold(written)
    model, statements = current_model(), [unfold(fact.statement) for fact in facts]
    nodes = [node for tree in (relation, *statements) for node in walk(tree)]
    up_to_constant = written.sign == "propto" or contains(relation, x.Const)
    model.is_conditional = not up_to_constant and any(isinstance(n, x.Expectation) and n.given for n in nodes)
    totals = [total for tree in (written, *(fact.statement for fact in facts)) for total in _totals(tree)]
    integrated = {total.variable.name for total in totals if total.integral}
    model.discrete = frozenset(total.variable.name for total in totals) - integrated
    between_variables = []
    for source, statement in enumerate(statements):
        for part in conjuncts(statement) if facts[source].basis in STATED else ():
            found = (
                node.given
                for node in walk(at_written_indices(part, relation))
                if isinstance(node, (x.Expectation, x.Independent))
            )
            model.conditions += [
                given
                for given in dict.fromkeys(found)
                if given
                and given not in model.conditions
                and all(isinstance(node, x.Random) for node in given)
            ]
            if isinstance(part, x.Sample):
                model.samples.append((part, source))
            if isinstance(part, x.Independent):
                between_variables += _of_variables(part, source)
            while isinstance(part, x.ForAll) and part == x.for_every(part.body, part.variable):
                part = part.body
            if isinstance(part, x.Independent):
                model.outcomes += _of_outcomes(part, source)
            elif isinstance(part, x.Relation) and part.sign == "=":
                _read_equation(model, part, source)
    model.variables = Independences(between_variables)


def at_written_indices(fact: Expr, relation: Expr) -> Expr:
    """A fact about a conditional mean at every step, for just the steps that the relation speaks of.

    Each instance of the general one would be averaged anew, with the help of further instances.
    """
    if not isinstance(fact, x.ForAll) or fact.where is not None:
        return fact
    given = (g for node in walk(fact.body) if isinstance(node, x.Expectation) for g in node.given)
    own = [index for node in given if isinstance(node, x.Random) for index in node.indices]
    shift = own[0] - fact.variable if own else fact.variable
    written = dict.fromkeys(i for node in walk(relation) if isinstance(node, x.Random) for i in node.indices)
    if not linear_form(shift).keys() <= {x.ONE} or not written:
        return fact
    bound = {node.variable.name for node in walk(relation) if isinstance(node, x.Binder)}
    if not all(bound.isdisjoint(free_symbols(index)) and is_whole(index) for index in written):
        return fact
    instances = []
    for index in (total_size([index - shift]) if linear_form(index - shift) else x.ZERO for index in written):
        ends = [x.Relation(fact.lower, "<=", index), x.Relation(index, "<=", fact.upper)]
        within = tuple(end for end in ends if x.INFINITY not in walk(end))
        instance = substitute(fact.body, {fact.variable.name: index})
        instances.append(x.Or((x.Not(x.And(within)), instance)) if within else instance)
    return x.And(tuple(instances[:_MOST_INDICES]))


def _totals(tree: Expr) -> Iterator[x.Total]:
    for node in walk(tree):
        if isinstance(node, x.Total):
            yield node
        elif isinstance(node, x.Use):
            yield from _totals(node.definition.body)


def _of_variables(node: x.Independent, source: int) -> list[Statement]:
    def key(member: Expr) -> draws.Key:
        # The draw behind a Gaussian with random parameters is only its noise.
        if not isinstance(member, x.Random) or (member.law in draws.SYMMETRIC and ancestors_of(member)):
            raise NoRuleError("this is not one draw")
        return member.name, tuple(map(Scope().entry, member.indices))

    try:
        left, right, given = (frozenset(map(key, group)) for group in (node.left, node.right, node.given))
    except NoRuleError:
        return []
    return [Statement(left, right, given, source)]


def ancestors_of(node: x.Random) -> list[x.Random]:
    return [part for parameter in node.parameters for part in walk(parameter) if isinstance(part, x.Random)]


def _of_outcomes(node: x.Independent, source: int) -> list[Statement]:
    if not all(isinstance(part, x.Outcome) and isinstance(part.value, x.Symbol) for part in node.children):
        return []
    left, right, given = (
        frozenset(part.variable for part in group if isinstance(part, x.Outcome))
        for group in (node.left, node.right, node.given)
    )
    return [Statement(left, right, given, source)]


def joint_of(node: x.Density) -> Joint:
    return Joint(node.name, tuple(map(shape_of, node.parameters)))


def _exponents(node: Expr, sign: int, found: Counter[Written]) -> bool:
    """Add the marginals of a product or quotient of densities; false if it is anything else."""
    match node:
        case x.Density():
            for outcomes, own in (((*node.of, *node.given), sign), (node.given, -sign)):
                variables = frozenset(outcome.variable for outcome in outcomes)
                if len(variables) < len(outcomes):
                    return False
                found[Written(joint_of(node), node.parameters, variables)] += own if variables else 0
            return True
        case x.Mul():
            return all(_exponents(factor, sign, found) for factor in node.factors)
        case x.Div():
            return _exponents(node.numerator, sign, found) and _exponents(node.denominator, -sign, found)
    return False


def _read_equation(model: Model, equation: x.Relation, source: int) -> None:
    counted: Counter[Written] = Counter()
    if not (_exponents(equation.left, 1, counted) and _exponents(equation.right, -1, counted)):
        return
    exponents = {written: exponent for written, exponent in counted.items() if exponent}
    outcomes = {node: None for node in walk(equation) if isinstance(node, x.Outcome)}
    values = {outcome.variable: outcome.value for outcome in outcomes}
    in_parameters = {
        name for written in counted for part in written.parameters for name in free_symbols(part)
    }
    names = [value.name if isinstance(value, x.Symbol) else None for value in values.values()]
    if len(values) < len(outcomes) or not exponents:
        return
    if None in names or len(set(values.values())) < len(values) or not in_parameters.isdisjoint(names):
        return
    densities = list({written[:2]: None for written in exponents})
    if len(densities) > 1:
        _read_formula(model, exponents, values, source)
        return
    [(joint, parameters)] = densities
    sets = {written.variables: exponent for written, exponent in exponents.items()}
    found = list(_factorisation(sets, source))
    model.under.setdefault(joint, []).extend(
        (None if _are_free(parameters) else parameters, s) for s in found
    )


def _are_free(parameters: tuple[Expr, ...]) -> bool:
    are_names = all(isinstance(part, x.Symbol) and not part.indices for part in parameters)
    return are_names and len(set(parameters)) == len(parameters)


def _factorisation(sets: dict[frozenset[str], int], source: int) -> Iterator[Statement]:
    """If only p(S)/p(T) holds a variable, it is independent of S given T, and summing takes it away."""
    for variable in sorted(frozenset().union(*sets)):
        holders = sorted((s for s, exponent in sets.items() if exponent and variable in s), key=len)
        if len(holders) == 2 and holders[0] < holders[1] and sets[holders[0]] == -sets[holders[1]]:
            small, large = holders
            yield Statement(frozenset([variable]), large - small, small - {variable}, source)
            for holder in holders:
                exponent, rest = sets.pop(holder), holder - {variable}
                sets[rest] = sets.get(rest, 0) + exponent if rest else 0
            yield from _factorisation(sets, source)
            return


def _read_formula(model: Model, exponents: dict[Written, int], values: dict[str, Expr], source: int) -> None:
    used = {written.joint for formula in model.formulas for written, _ in formula.factors}
    choices = []
    for marginal, exponent in exponents.items():
        others = [written for written in exponents if written != marginal]
        same = [written for written in others if written.joint == marginal.joint]
        if abs(exponent) != 1 or not all(
            w[:2] == marginal[:2] and w.variables < marginal.variables for w in same
        ):
            continue
        if marginal.joint in used and not any(f.marginal.joint == marginal.joint for f in model.formulas):
            continue
        if any(f.marginal.joint == w.joint for f in model.formulas for w in others if w not in same):
            continue
        shared = marginal.variables & frozenset().union(*(w.variables for w in others if w not in same))
        fixed = {variable: value for variable, value in values.items() if variable not in shared}
        # p(z; θ) = p(z) says that a factor is free of θ, but q(z) = p(z | x; θ) holds at one θ.
        is_general = _are_free(marginal.parameters) and all(
            w.parameters in ((), marginal.parameters) for w in others
        )
        is_general = is_general and any(w.joint.name == marginal.joint.name for w in others if w not in same)
        factors = tuple((written, -exponents[written] * exponent) for written in others)
        choices.append(Formula(marginal, factors, fixed, is_general, source))
    choices.sort(key=lambda f: (not f.marginal.variables.isdisjoint(f.fixed), not f.for_all_parameters))
    model.formulas += choices[:1]
