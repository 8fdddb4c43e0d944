"""Formulas that give an arbitrary random variable the mean and the spread that the facts state.

Its drawn values are shifted, and stretched about their mean. That cannot set a whole covariance matrix.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.shapes import is_scalar
from symverify.core.traverse import contains, rewrite, substitute
from symverify.numeric.points.caveats import unaveraged
from symverify.numeric.points.patterns import Formula, Ranges, comes_last, members_in, pattern_of
from symverify.numeric.probability.expectations import Unadjusted

Equation = tuple[x.Relation, Ranges]


def moment_formulas(equations: Sequence[Equation]) -> Iterator[tuple[Formula, list[Equation]]]:
    """Each with the equations that it meets."""
    for equation, ranges in equations:
        for side, mean in (equation.children, equation.children[::-1]):
            if not (isinstance(side, x.Expectation) and isinstance(variable := side.body, x.Random)):
                continue
            if variable.law != "Arbitrary" or not all(comes_last(variable, t) for t in (mean, *side.given)):
                continue
            raw = Unadjusted(variable.name, variable.indices, variable.shape)
            deviation = raw - x.Expectation(raw, side.given)
            value, met = mean + deviation, [(equation, ranges)]
            for other in () if side.given else equations:
                if stretch := _stretch(variable, ranges, mean, value, other):
                    value = mean + stretch * deviation
                    met.append(other)
                    break
            if pattern := pattern_of(variable, ranges, value):
                # If what is given settles the mean, the shift meets its equation at every outcome.
                is_settled = set(unaveraged(mean)) <= set(side.given)
                yield Formula(pattern, value, equation if is_settled else None), met
            break


def _stretch(variable: x.Random, ranges: Ranges, mean: Expr, shifted: Expr, other: Equation) -> Expr | None:
    """The factor on the deviation that meets `other`, if that is a second moment of this variable alone."""
    equation, its_ranges = other
    if len(ranges) != len(its_ranges) or not is_scalar(equation.left) or any(unaveraged(equation)):
        return None
    renamed = substitute(
        equation, {b.variable.name: a.variable for a, b in zip(ranges, its_ranges, strict=True)}
    )
    moment, wanted = sorted(renamed.children, key=lambda side: not contains(side, x.Random))
    randoms = {member for member in members_in(moment) if isinstance(member, x.Random)}
    if randoms != {variable} or contains(wanted, x.Random) or _degree(moment) != 2:
        return None

    def at(value: Expr) -> Expr:
        return rewrite(moment, lambda node: value if node == variable else node)

    return x.Root((wanted - at(mean)) / (at(shifted) - at(mean)))


def _degree(node: Expr) -> float:
    """As a polynomial in the random variables; infinite if it is none."""
    if not contains(node, x.Random):
        return 0
    match node:
        case x.Random():
            return 1
        case x.Power(x.Norm(inner, "2" | "F"), x.TWO) | x.Power(inner, x.TWO):
            return 2 * _degree(inner)
        case x.Mul(factors):
            return sum(map(_degree, factors))
        case x.Add() | x.Neg() | x.Transpose() | x.Trace() | x.Expectation(given=()):
            return max(map(_degree, node.children))
    return float("inf")
