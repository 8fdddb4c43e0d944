"""What a fact about neighbouring members of a sequence says of members that lie far apart."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from symverify.prove.form import atoms, substitution
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import INTEGER, NONZERO, NULL, Range, fresh_variable, term, total


def of_monotony(fact: Known) -> Iterator[Known]:
    """If u(i) − u(i + 1) has one sign for all i, then so has u(i) − u(j) for all i ≤ j."""
    if len(fact.variables) != 1 or fact.signs & NONZERO == NONZERO or len(fact.poly) % 2:
        return
    [index] = fact.variables
    sort, lower, upper = index.range
    if sort != INTEGER or not all(index in term(monomial).variables for monomial in fact.poly.terms):
        return
    following = {index: atoms.value_of(index) + 1}
    parts = [term(*item) for item in fact.poly]
    member = total(part for part in parts if -substitution.substitute(part, following) in parts)
    if not member or member - substitution.substitute(member, following) != fact.poly:
        return
    last = None if upper is None else upper + 1
    first = fresh_variable(Range(INTEGER, lower, last))
    second = fresh_variable(Range(INTEGER, atoms.value_of(first), last))
    early, late = (member.renamed({index: variable}) for variable in (first, second))
    yield replace(fact, poly=early - late, signs=fact.signs | NULL, variables=(first, second))
