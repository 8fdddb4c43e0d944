"""Comparing sums term by term: the goal as one sum, whose general term is then shown to be 0.

It cannot show an identity in which the terms cancel only across different values of the index.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from symverify.prove.form import atoms, signs, sums
from symverify.prove.form.poly import (
    INTEGER,
    ONE,
    ZERO,
    Monomial,
    Poly,
    Range,
    Variable,
    fresh_variable,
    term,
    total,
)
from symverify.prove.form.workspace import attempt, current, note
from symverify.prove.methods.goals import Finish


def compare_terms(goal: Poly, finish: Finish) -> bool:
    for span in ranges_in(goal):
        if attempt(partial(_over, goal, span, finish), current().budget.left // 2):
            note("comparing sums term by term")
            return True
    return False


def ranges_in(goal: Poly) -> list[Range]:
    opened = (sums.opened_sums(monomial)[0] for monomial in goal.terms)
    return list({variable.range: None for variables in opened for variable in variables})


def _over(goal: Poly, span: Range, finish: Finish) -> bool:
    body, rest = general_term(goal, fresh_variable(span))
    return finish(rest) and finish(body)


def general_term(goal: Poly, index: Variable) -> tuple[Poly, Poly]:
    """The goal is the sum of the first form over the index, plus the second."""
    parts, rest = [], []
    for monomial, value in goal:
        if terms := list(_general_terms(monomial, index)):
            # Each index could be the common one. The mean does not depend on how they were named.
            parts.append(total(terms) * Fraction(value, len(terms)))
        else:
            rest.append(term(monomial, value))
    if index.range.sort != INTEGER or not signs.is_inhabited(index.range):
        return total(parts), total(rest)
    return total(parts) + total(rest) / sums.sum_over([index], ONE), ZERO


def _general_terms(monomial: Monomial, index: Variable) -> Iterator[Poly]:
    """Forms whose sum over the index is the monomial."""
    for atom, exponent in monomial:
        if isinstance(atom.kind, sums.Sum) and exponent >= 1:
            variables, body = atoms.opened(atom)
            others = term(monomial) * term([(atom, -1)])
            for variable in variables:
                if variable.range == index.range:
                    inner = [other for other in variables if other != variable]
                    yield others * sums.sum_over(inner, body.renamed({variable: index}))
