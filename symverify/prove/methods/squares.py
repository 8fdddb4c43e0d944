"""Terms that cannot be negative add up to 0 only if each is 0.

It cannot find squares that have been multiplied out and mixed, other than under one sum.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from symverify.prove.form import atoms, knowledge, signs, substitution
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import NONZERO, Poly, fresh_variable, term
from symverify.prove.form.workspace import current, note
from symverify.prove.methods.goals import Finish, essence
from symverify.prove.methods.termwise import general_term, ranges_in

_MOST_SUMS = 2


def separate_terms(goal: Poly, finish: Finish) -> bool:
    facts = current().knowledge.facts
    with knowledge.knowing(fact for fact in facts if fact not in current().knowledge.equations):
        found = [part for fact in _equations(facts) for part in _parts(fact, _MOST_SUMS)]
    if not found:
        return False
    note("terms of one sign add up to 0 only if each is 0")
    with knowledge.assuming(*found):
        return finish(goal)


def _equations(facts: list[Known]) -> Iterator[Known]:
    """Each equation and, of one between square matrices, the diagonal."""
    for fact in (fact for fact in facts if not fact.signs & NONZERO):
        yield replace(fact, poly=essence(fact.poly))
        if len(fact.variables) == 2 and fact.variables[0].range == fact.variables[1].range:
            row, column = fact.variables
            diagonal = substitution.substitute(fact.poly, {column: atoms.value_of(row)})
            yield replace(fact, poly=essence(diagonal), variables=(row,))


def _parts(fact: Known, depth: int) -> Iterator[Known]:
    terms = [term(*part) for part in fact.poly]
    if len(terms) > 1 and _have_one_sign(*terms):
        for part in terms:
            yield replace(fact, poly=essence(part))
            yield from _parts(replace(fact, poly=essence(part)), depth)
        return
    for span in ranges_in(fact.poly) if depth else ():
        index = fresh_variable(span)
        body, rest = general_term(fact.poly, index)
        inner = replace(fact, poly=body, variables=(*fact.variables, index))
        if not rest and _is_of_one_sign(body, depth - 1):
            yield replace(inner, poly=essence(body))
            yield from _parts(inner, depth - 1)
            return


def _have_one_sign(*polys: Poly) -> bool:
    return any(all(signs.is_nonnegative(poly * sign) for poly in polys) for sign in (1, -1))


def _is_of_one_sign(poly: Poly, depth: int) -> bool:
    inner = (general_term(poly, fresh_variable(span)) for span in (ranges_in(poly) if depth else ()))
    return _have_one_sign(poly) or any(not rest and _have_one_sign(body) for body, rest in inner)
