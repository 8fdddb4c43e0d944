"""Equations with integrals and series, and those that are no plain equality: up to a constant, or
with an infinite limit.

It cannot decide an indefinite integral inside a nonlinear function.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.expr import Domain, Expr
from symverify.core.shapes import is_scalar
from symverify.core.traverse import contains, free_symbols, rewrite, walk
from symverify.prove.analysis import algebra, limits, merging, rules, series, unevaluated
from symverify.prove.analysis.asymptotics import Approach
from symverify.prove.form import atoms, brackets, signs
from symverify.prove.form.poly import NEGATIVE, POSITIVE, Poly, Variable
from symverify.prove.form.symbols import Named
from symverify.prove.form.workspace import NoRuleError, attempt, current, note
from symverify.prove.lowering import Scope, logic
from symverify.prove.lowering.scope import rule
from symverify.prove.methods.goals import Finish

if TYPE_CHECKING:
    from symverify.prove.methods.search import ProofSearch


def merge(goal: Poly, finish: Finish) -> bool:
    """A method of the search: bring the integrals, or the series, under one sign."""
    ways = (
        (_by_areas, unevaluated.Primitive),
        (_by_integrals, unevaluated.Integral),
        (_by_series, unevaluated.Series),
    )
    return any(goal.has(kind) and attempt(partial(way, goal, finish)) for way, kind in ways)


def tidy_exponents(goal: Poly, finish: Finish) -> bool:
    """A method of the search: exponents that are equal as fractions are written alike."""
    return (tidied := algebra.tidy(goal)) != goal and finish(tidied)


def _by_areas(goal: Poly, finish: Finish) -> bool:
    return (evaluated := merging.with_areas_evaluated(goal)) != goal and finish(evaluated)


def _by_integrals(goal: Poly, finish: Finish) -> bool:
    rest, parts = merging.integrals_in(goal)
    note("adding integrals")
    for part in parts:
        if not attempt(partial(finish, part.body), current().budget.left // 4):
            rest += merging.integral_of(part, goal)
    return rest != goal and finish(rest)


def _by_series(goal: Poly, finish: Finish) -> bool:
    note("adding series term by term")
    ways = list(merging.series_in(goal))

    def alike(rest: Poly, body: Poly) -> bool:
        return finish(body) and finish(rest)

    def summed(rest: Poly, part: merging.Part) -> bool:
        return finish(rest + series.sum_series(*part))

    ways.sort(key=lambda way: len(way[1].body.atoms))
    share = current().budget.left // (2 * len(ways) + 1)
    return any(attempt(partial(alike, rest, part.body), share) for rest, part in ways) or any(
        attempt(partial(summed, *way), share) for way in ways
    )


def has_equal_integrands(scope: Scope, relation: x.Relation) -> bool:
    """For sides that are only multiples of integrals over one interval, which need not be worked out."""
    first = next(node for node in walk(relation) if isinstance(node, x.Integral))
    variable = first.variable

    def integrand(node: Expr) -> Expr:
        if isinstance(node, x.Integral) and node.replace(body=first.body) == first:
            return node.body
        holders = [part for part in node.children if contains(part, x.Integral)]
        if isinstance(node, (x.Add, x.Neg)):
            return node.map(integrand)
        is_scaled = isinstance(node, x.Mul) or (isinstance(node, x.Div) and holders == [node.numerator])
        if not is_scaled or len(holders) != 1 or variable.name in free_symbols(node):
            raise NoRuleError("this is no multiple of the integral")
        return node.map(lambda part: integrand(part) if part is holders[0] else part)

    difference = integrand(logic.difference_of(relation))
    if (
        not (is_scalar(variable) and is_scalar(difference))
        or variable.domain is not Domain.REAL
        or variable.indices
    ):
        return False
    lower, upper = (
        None if rules.infinity_in(end) else scope.entry(end) for end in (first.lower, first.upper)
    )
    is_ordered = lower is not None and upper is not None and signs.is_positive(upper - lower)
    point = algebra.real_between(lower, upper) if is_ordered else algebra.real_between()
    note("the integrands are equal")
    return algebra.is_zero(scope.conditional().fixing(variable.name, atoms.value_of(point)).entry(difference))


def is_special(relation: x.Relation) -> bool:
    """Whether `=` here means something other than equal values."""
    has_infinity = any(map(rules.infinity_in, (relation.left, relation.right)))
    return relation.sign == "=" and (has_infinity or contains(relation, x.Antiderivative))


def holds(scope: Scope, relation: x.Relation, search: ProofSearch) -> bool:
    if contains(relation, x.Antiderivative):
        return _up_to_a_constant(scope, relation, search)
    search.method = "limits"
    return _is_infinite(scope, relation.left, relation.right) or _is_infinite(
        scope, relation.right, relation.left
    )


def _is_infinite(scope: Scope, side: Expr, other: Expr) -> bool:
    sign = {1: POSITIVE, -1: NEGATIVE}.get(rules.infinity_in(other))
    if sign is None or not isinstance(side, x.Limit) or not is_scalar(side):
        return False
    return all(found == limits.Infinite(sign) for found in rules.limit_of(scope, side))


@rule(x.Antiderivative)
def _antiderivative(scope: Scope, node: x.Antiderivative, row: Poly, column: Poly) -> Poly:
    raise NoRuleError("an indefinite integral may only be added, multiplied by a constant or differentiated")


def _is_named_in(poly: Poly, variable: x.Symbol) -> bool:
    return any(isinstance(kind, Named) and kind.name == variable.name for kind in poly.kinds)


def _up_to_a_constant(scope: Scope, relation: x.Relation, search: ProofSearch) -> bool:
    difference = rewrite(logic.difference_of(relation), _differentiated_back)
    variables = list(
        dict.fromkeys(node.variable for node in walk(difference) if isinstance(node, x.Antiderivative))
    )
    if len(variables) > 1 or not all(map(is_scalar, variables)):
        raise NoRuleError("the indefinite integrals must all be by one real variable")
    if any(
        _is_named_in(fact.poly, variable) for fact in current().knowledge.equations for variable in variables
    ):
        raise NoRuleError("an equation fixes the variable of an indefinite integral")
    if variables:
        _require_free(scope, variables[0])
        note("both sides have the same derivative")
        others: list[Expr] = []
        difference = _slope(difference, variables[0], others)
        if not all(_has_no_jump(scope, other, variables[0], search) for other in others):
            return False
    return all(search.vanishes(scope.entry(difference, *place)) for place in scope.entries(difference))


def _require_free(scope: Scope, variable: x.Symbol) -> None:
    """Slopes that agree at some isolated points say nothing of the functions."""
    kinds = scope.entry(variable).kinds
    is_pinned = any(not kinds.isdisjoint(fact.poly.kinds) for fact in current().knowledge.equations)
    if is_pinned or variable.domain is not Domain.REAL:
        raise NoRuleError("the variable of an indefinite integral must be free to move")


def _differentiated_back(node: Expr) -> Expr:
    if isinstance(node, x.Derivative) and isinstance(node.body, x.Antiderivative):
        return node.body.body if node.body.variable == node.variable and is_scalar(node.variable) else node
    return node


def _slope(node: Expr, variable: x.Symbol, others: list[Expr]) -> Expr:
    """The derivative of a sum of indefinite integrals and of other terms, which are added to `others`."""
    inner = partial(_slope, variable=variable, others=others)
    if not contains(node, (x.Antiderivative, x.Const)):
        others.append(node)
        return x.Derivative(node, variable)
    match node:
        case x.Antiderivative():
            return node.body
        case x.Const():
            return x.ZERO
        case x.Add() | x.Neg():
            return node.map(inner)
        case x.Mul() | x.Div():
            moving = [
                part
                for part in node.children
                if variable.name in free_symbols(part) or contains(part, x.Const)
            ]
            if len(moving) == 1 and not (isinstance(node, x.Div) and moving[0] is node.denominator):
                return node.map(lambda part: inner(part) if part is moving[0] else part)
    return node


def _has_no_jump(scope: Scope, node: Expr, variable: x.Symbol, search: ProofSearch) -> bool:
    """A step has derivative 0 too, so each case of a formula must meet the next."""
    free = algebra.real_between()
    inner = scope.conditional().fixing(variable.name, atoms.value_of(free))
    polys = [inner.entry(node, *place) for place in scope.entries(node)]
    return all(search.vanishes(jump) for poly in polys for jump in _jumps(poly, free))


def _jumps(poly: Poly, variable: Variable) -> Iterator[Poly]:
    for atom in atoms.inner_atoms(poly, under_binders=True):
        if isinstance(atom.kind, brackets.Step) and variable in atom.arguments:
            line = algebra.polynomial(atom.operands[0], variable, 1)
            if (
                line is None
                or not signs.is_nonzero(line[1])
                or not set(poly.variables).issuperset(atom.arguments)
            ):
                raise NoRuleError("the antiderivative is not known to be continuous")
            edge = -line[0] / line[1]
            above, below = (limits.finite_limit(poly, variable, Approach(edge, side)) for side in (1, -1))
            yield above - below
