"""A sum is not negative if no term is; likewise an integral.

What stands outside the sums is shared out among the terms, equally or by weights that add up to 1. It cannot
compare sums over ranges that have nothing to do with each other.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, product

from symverify.prove.analysis import algebra, merging, series, unevaluated
from symverify.prove.form import atoms, exponentials, signs, sums
from symverify.prove.form.poly import (
    INTEGER,
    ONE,
    POSITIVE,
    ZERO,
    Poly,
    Variable,
    collect,
    fresh_variable,
    term,
    total,
)
from symverify.prove.form.workspace import NoRuleError, note
from symverify.prove.order import summands
from symverify.prove.order.goals import Finish, Goal, any_of

_MOST_OPENINGS = 8


def by_terms(goal: Goal, finish: Finish) -> bool:
    note("comparing term by term")
    outer = [atom for atom in goal.poly.atoms if isinstance(atom.kind, sums.Sum)]
    ways = [way for span in summands.ranges_of(outer) for way in _ways(goal, fresh_variable(span), finish)]
    return any_of((way for _, way in sorted(ways, key=lambda way: way[0])), share=0.3)


def _ways(goal: Goal, index: Variable, finish: Finish) -> Iterator[tuple[int, partial[bool]]]:
    """Each way to prove the goal by its terms, with a guess at its difficulty."""
    for body, rest in islice(opened(goal.poly, index), _MOST_OPENINGS):
        difficulty = len(body.atoms)
        if not rest or signs.of(rest) & POSITIVE:
            yield difficulty, partial(_apart, goal, index, body, rest, finish)
        for weight in _weights(index, body) if rest else ():
            yield difficulty + 1, partial(_apart, goal, index, body + rest * weight, ZERO, finish)


def opened(poly: Poly, index: Variable) -> Iterator[tuple[Poly, Poly]]:
    """Ways to write the form as a general term, summed over the index, plus a rest."""
    groups = collect(poly, lambda atom: sums.Sum() in atom.head.kinds)
    choices: list[list[tuple[Poly, Poly]]] = []
    for monomial, part in groups.items():
        found = [(body * part, ZERO) for body in dict.fromkeys(summands.terms_of_product(monomial, index))]
        is_plain = found and term(monomial).atom is not None
        choices.append(found if is_plain else [*found, (ZERO, term(monomial) * part)])
    for chosen in islice(product(*choices), _MOST_OPENINGS**2):
        if body := total(body for body, _ in chosen):
            yield body, total(rest for _, rest in chosen)


def _apart(goal: Goal, index: Variable, body: Poly, rest: Poly, finish: Finish) -> bool:
    if not finish(Goal(rest)):
        return False
    if goal.strict and not signs.is_positive(rest):
        return signs.is_inhabited(index.range) and finish(Goal(body, strict=True))
    return finish(Goal(body))


def _discount(index: Variable, body: Poly) -> Poly:
    """The powers with the index in their exponent that a term is weighted by, such as γᵏ."""
    monomial = next(iter(algebra.varying(body, index)), ())
    return term(
        (atom, exponent)
        for atom, exponent in monomial
        if isinstance(atom.kind, (exponentials.Exp, exponentials.Power))
        and algebra.polynomial(atom.operands[-1], index, 1) is not None
    )


def _weights(index: Variable, general: Poly) -> Iterator[Poly]:
    """Forms whose sum over the index is 1."""
    found = [
        ONE,
        _discount(index, general),
        *(body for atom in summands.known_values() for body in summands.terms_of(atom, index)),
    ]
    for weight in dict.fromkeys(found):
        whole = algebra.cancelled(summands.with_known_values(sums.sum_over([index], weight)))
        if signs.is_nonzero(whole):
            yield weight / whole


def by_integrands(goal: Goal, finish: Finish) -> bool:
    if goal.poly.has((unevaluated.Integral, unevaluated.Primitive)):
        rest, parts = merging.integrals_in(goal.poly)
    elif goal.poly.has(unevaluated.Series) and (way := next(merging.series_in(goal.poly), None)):
        rest, parts = way[0], [way[1]]
    else:
        return False
    note("comparing the integrands")
    ways = [(rest, [part.body for part in parts])]
    if rest and len(parts) == 1 and len(ends := atoms.ends_of([parts[0].variable])) == 2:
        ways.append((ZERO, [parts[0].body + rest / (ends[1] - ends[0])]))
    if rest and len(parts) == 1 and parts[0].variable.range.sort == INTEGER:
        weight = _discount(*parts[0])
        with suppress(NoRuleError):
            if signs.is_nonzero(whole := series.sum_series(parts[0].variable, weight)):
                ways.append((ZERO, [parts[0].body + rest * weight / whole]))

    def each(rest: Poly, bodies: list[Poly]) -> bool:
        is_strict = goal.strict and not signs.is_positive(rest)
        return finish(Goal(rest)) and all(finish(Goal(body, is_strict)) for body in bodies)

    return bool(parts) and any_of(partial(each, *way) for way in ways)
