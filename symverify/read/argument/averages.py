"""An expectation as the sum or integral against the one density that its step shows."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.claim import Claim
from symverify.core.expr import Expr, Relation, Symbol
from symverify.core.reasons import Guess
from symverify.core.reasons.argument import ArgumentGuess
from symverify.core.shapes import is_scalar
from symverify.core.sizes import is_hole
from symverify.core.step import Reading
from symverify.core.traverse import contains, free_symbols, rewrite, walk
from symverify.read.argument.names import has_parameters, initial, is_greek, names_in
from symverify.read.names import letters

_AVERAGES = (x.Expectation, x.Covariance)


class _Weighted(NamedTuple):
    binder: x.Binder
    weight: Expr

    def mean(self, body: Expr) -> Expr:
        return self.binder.replace(body=body * self.weight)

    @property
    def is_over_all_values(self) -> bool:
        ends = (getattr(self.binder, "lower", -x.INFINITY), getattr(self.binder, "upper", x.INFINITY))
        return ends == (-x.INFINITY, x.INFINITY) or any(map(is_hole, ends))


def by_the_density(reading: Reading) -> Iterator[Reading]:
    """They can prove the step, but not refute it."""
    claim = reading.claims[0]
    trees = (claim.relation, *(fact.statement for fact in claim.facts))
    averages = [node for node in walk(claim.relation) if isinstance(node, _AVERAGES)]
    averaged = {name for node in averages for name in names_in(node)}
    found = [one for tree in trees for one in _weighted(tree, averaged)]
    if len(reading.claims) > 1 or len({one.binder.replace(body=one.weight) for one in found}) != 1:
        return
    law = found[0]
    variable, guesses, means = law.binder.variable, reading.guesses, claim
    if averages:
        if (drawn := _drawn(averages, law)) is None:
            return
        means = replace(claim, relation=claim.relation.map(_in_terms_of(law, drawn)))
        guesses += (Guess(ArgumentGuess.DISTRIBUTED_BY, (variable, law.weight)),)
    if law.is_over_all_values and not is_scalar(variable) and not isinstance(law.weight, x.Density):
        # Neither judge can integrate such a weight, but much holds for any weight.
        stated = [fact for fact in means.facts if not contains(fact.statement, (x.Binder, *_AVERAGES))]
        general = Claim(means.relation.map(_for_any_weight(law)), tuple(stated))
        uses = tuple(use for use in reading.uses if set(use.facts) <= set(stated))
        yield Reading((general,), guesses, uses, can_refute=False)
    elif averages:
        is_arbitrary = law.is_over_all_values and isinstance(law.weight, (x.Density, x.Apply))
        total = replace(claim, relation=Relation(law.binder.replace(body=law.weight), "=", x.ONE))
        yield Reading((means,) if is_arbitrary else (means, total), guesses, reading.uses, can_refute=False)


def _weighted(tree: Expr, averaged: set[str]) -> Iterator[_Weighted]:
    for node in walk(tree) if contains(tree, (x.Sum, x.Integral, x.Total)) else ():
        if isinstance(node, (x.Sum, x.Integral, x.Total)) and getattr(node, "where", None) is None:
            factors = node.body.factors if isinstance(node.body, x.Mul) else (node.body,)
            weights = [one for one in factors if _is_density_of(one, node.variable, averaged)]
            yield from (_Weighted(node, one) for one in weights)


def _is_density_of(factor: Expr, variable: Symbol, averaged: set[str]) -> bool:
    """One that is given another variable would make the mean a conditional one."""
    match factor:
        case x.Density(of=(outcome,)):
            return outcome.value == variable and all(is_greek(one.variable) for one in factor.given)
        case x.NormalDensity():
            return factor.point == variable
        case x.Use(definition=x.Definition(name=name)) | x.Apply(name=name):
            is_plain = factor.arguments == (variable,) and initial(name) in letters.DENSITY_FUNCTIONS
            is_law = isinstance(factor, x.Use) and has_parameters(name) and factor.arguments[0] == variable
            return is_law or (is_plain and name not in averaged and isinstance(factor, x.Apply))
    return False


def _drawn(averages: list[x.Expectation | x.Covariance], law: _Weighted) -> str | None:
    """The one random variable, if the density can be its own."""
    drawn = {node for one in averages for node in walk(one) if isinstance(node, x.Random)}
    variable = law.binder.variable
    hides = any(one.given or contains(one, x.Use) or variable.name in free_symbols(one) for one in averages)
    if len(drawn) != 1 or hides:
        return None
    [one] = drawn
    named = law.weight.of[0].variable if isinstance(law.weight, x.Density) else variable.name
    is_same = one.name.lower() in (named.lower(), variable.name.lower()) and one.shape == variable.shape
    return one.name if is_same and one.law == "Arbitrary" and not one.indices else None


def _in_terms_of(law: _Weighted, drawn: str) -> Callable[[Expr], Expr]:
    def valued(node: Expr) -> Expr:
        return law.binder.variable if isinstance(node, x.Random) and node.name == drawn else node

    def summed(node: Expr) -> Expr:
        if isinstance(node, x.Expectation):
            return law.mean(rewrite(node.body, valued))
        if isinstance(node, x.Covariance):
            left, right = (rewrite(one, valued) for one in (node.left, node.right or node.left))
            left, right = left - law.mean(left), right - law.mean(right)
            return law.mean(left * (right if is_scalar(right) else x.Transpose(right)))
        return node

    return lambda side: rewrite(side, summed)


def _for_any_weight(law: _Weighted) -> Callable[[Expr], Expr]:
    variable = law.binder.variable
    own = x.Density(r"\breve{p}", (x.Outcome(variable.name, variable),))
    unknown = own * x.Apply(r"\breve{w}(#)", (variable,))

    def general(node: Expr) -> Expr:
        if node == law.weight:
            return unknown
        is_same = isinstance(node, x.Binder) and node.replace(body=law.binder.body) == law.binder
        return x.Total(node.children[0], variable, True) if is_same and own in walk(node) else node

    return lambda side: rewrite(side, general)
