"""Steps with O, o, Θ and Ω terms. For all terms of their kinds on the left, there must be one on the right.

It cannot decide such a term under a sum, an integral or a derivative, or in two variables at once, and it
uses no fact that has one.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.claim import Fact
from symverify.core.expr import Domain, Expr
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.traverse import contains, free_symbols, rewrite, substitute, walk
from symverify.core.unfold import unfold
from symverify.prove.analysis import algebra, limits, rules
from symverify.prove.analysis.asymptotics import Approach, Bounded
from symverify.prove.analysis.cases import Cases, Change
from symverify.prove.form import atoms, signs
from symverify.prove.form.poly import NEGATIVE, ONE, POSITIVE, ZERO, Poly, Variable
from symverify.prove.form.workspace import NoRuleError, attempt, current
from symverify.prove.lowering import Scope

NODES = (x.Order, x.BigO)


class _Claim(NamedTuple):
    """With a named factor for each term. Those of the left side are given, and one of the right is chosen."""

    difference: Expr
    variable: x.Symbol
    given: dict[str, str]
    chosen: dict[str, str]


def holds(scope: Scope, relation: x.Relation, facts: Sequence[Fact]) -> bool:
    general = rewrite(relation, _as_order)
    terms = [node for node in walk(general) if isinstance(node, x.Order)]
    variable, point = terms[0].variable, terms[0].point
    if any((term.variable, term.point) != (variable, point) for term in terms):
        raise NoRuleError("the O terms must all be in one variable and one limit")
    if not is_scalar(variable) or variable.indices or variable.domain is Domain.COMPLEX:
        raise NoRuleError("the O terms must all be in one real variable")
    if any(
        isinstance(node, (x.Binder, x.Derivative, x.Expectation)) and contains(node, x.Order)
        for node in walk(general)
    ):
        raise NoRuleError("there is no rule for an O term under a sum, an integral or a derivative")
    left, right = (_with_formulas(side, variable, facts) for side in general.children)
    if isinstance(left, x.Order) and isinstance(right, x.Order) and right.kind in ("Theta", "Omega"):
        left = left.bound if left.kind in ("Theta", right.kind) else left
    serials = count()
    (left, given), (right, chosen) = _with_factors(left, serials), _with_factors(right, serials)
    if "Omega" in given.values() or (relation.sign != "=" and relation.sign not in ("<=", ">=")):
        raise NoRuleError("there is no rule for this use of an O term")
    if relation.sign != "=":
        chosen = {name: kind if kind in ("O", "o") else "" for name, kind in chosen.items()}
    claim = _Claim(left - right, variable, given, chosen)
    ways = rules.approaches(scope, x.Limit(claim.difference, variable, point))
    if not rules.infinity_in(point):
        if variable.domain is not Domain.REAL:
            raise NoRuleError("a whole number can only tend to infinity")
        allowed = signs.of(scope.entry(variable - point))
        ways = [way for way in ways if allowed & (POSITIVE if way[1].side > 0 else NEGATIVE)]
    return bool(ways) and all(
        any(attempt(partial(_absorbs, scope, claim, name, *way, place)) for name in chosen)
        for way in ways
        for place in scope.entries(claim.difference)
    )


def _as_order(node: Expr) -> Expr:
    return x.Order(node.variable**node.order, node.variable) if isinstance(node, x.BigO) else node


def _with_formulas(side: Expr, variable: x.Symbol, facts: Sequence[Fact]) -> Expr:
    """A name that an equation gives as a formula in the variable moves with it."""
    for position, fact in reversed(list(enumerate(facts))):
        match unfold(fact.statement):
            case x.Relation(x.Symbol(indices=()) as name, "=", formula) if (
                name != variable
                and name.name in free_symbols(side)
                and variable.name in free_symbols(formula)
                and name.name not in free_symbols(formula)
                and not contains(formula, NODES)
            ):
                side = substitute(side, {name.name: formula})
                current().used.add(position)
    return side


def _with_factors(node: Expr, serials: Iterator[int]) -> tuple[Expr, dict[str, str]]:
    """The side with each term as a new name times its bound, and the kinds of those names."""
    names: dict[str, str] = {}

    def named(part: Expr) -> Expr:
        if isinstance(part, x.Add) and not is_scalar(part) and contains(part, x.Order):
            if part is not node or any(
                contains(t, x.Order) and not isinstance(t, x.Order) for t in part.terms
            ):
                raise NoRuleError("an O term beside matrices must be a term of the whole side")
            ones = x.Filled(1, shape_of(part))
            return part.map(lambda each: named(each) * ones if isinstance(each, x.Order) else each)
        if not isinstance(part, x.Order):
            return part.map(named)
        names[name := f"#O{next(serials)}"] = part.kind
        return x.Symbol(name) * part.bound

    return named(node), names


def _absorbs(
    scope: Scope, claim: _Claim, name: str, variable: Variable, approach: Approach, place: tuple[Poly, Poly]
) -> bool:
    """Whether this term of the right side can take up the whole difference, with the others at 0."""
    kind = claim.chosen[name]
    if not kind or any(other not in ("O", "o") for key, other in claim.chosen.items() if key != name):
        return False
    inner = scope.conditional().fixing(claim.variable.name, atoms.value_of(variable))
    vanishing = {}
    for serial, (key, own) in enumerate(claim.given.items()):
        if own == "o" and kind == "o":
            vanishing[key] = algebra.real_between()
        factor = atoms.make(Bounded(serial), atoms.value_of(variable))
        inner = inner.fixing(key, atoms.value_of(vanishing[key]) if key in vanishing else factor)
    unknown = algebra.real_between()
    for key in claim.chosen:
        inner = inner.fixing(key, atoms.value_of(unknown) if key == name else ZERO)
    line = algebra.polynomial(inner.entry(claim.difference, *place), unknown, 1)
    if (
        line is None
        or not line[1]
        or not (signs.is_nonzero(line[1]) or limits.keeps_its_sign(line[1], variable, approach))
    ):
        return False
    if not set(vanishing.values()).isdisjoint(line[1].variables):
        return False
    # What multiplies a power of a vanishing factor need only be bounded.
    quotient, bounded = line[0] / line[1], []
    for small in vanishing.values():
        if (powers := algebra.polynomial(quotient, small)) is None:
            return False
        quotient = powers[0]
        for other in vanishing.values():
            powers = [
                algebra.put(part, other, atoms.make(Bounded(-other), atoms.value_of(variable)))
                for part in powers
            ]
        bounded += powers[1:]
    if kind in ("Theta", "Omega") and not (quotient and limits.keeps_its_sign(quotient, variable, approach)):
        return False
    bounded += [quotient] * (kind in ("O", "Theta")) + ([1 / quotient] if kind in ("Theta", "Omega") else [])

    def check(change: Change) -> Poly:
        near = approach._replace(point=approach.point and change(approach.point))
        is_small = kind != "o" or limits.tends_to_zero(change(quotient), variable, near)
        if not is_small or not all(limits.is_bounded(change(part), variable, near) for part in bounded):
            raise NoRuleError("a term of lower order remains")
        return ONE

    return bool(
        Cases(
            [v for v in (line[0] + line[1]).variables if v != variable and v not in vanishing.values()]
        ).value(check)
    )
