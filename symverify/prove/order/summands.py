"""Finite sums opened at one index, so that their terms can be compared."""

from __future__ import annotations

from collections.abc import Iterator

from symverify.prove.form import atoms, signs, substitution, sums
from symverify.prove.form.poly import (
    INTEGER,
    ZERO,
    Atom,
    Monomial,
    Poly,
    Range,
    Variable,
    collect,
    product,
    term,
)
from symverify.prove.form.workspace import current
from symverify.prove.methods.goals import defined_atoms
from symverify.prove.order.goals import related_facts


def sums_in(poly: Poly) -> list[Atom]:
    return [atom for atom in defined_atoms(poly) if isinstance(atom.kind, sums.Sum)]


def sums_around(poly: Poly) -> list[Atom]:
    """The sums in the form, and in the hypotheses that bear on it."""
    return list(
        dict.fromkeys(a for part in (poly, *(f.poly for f in related_facts(poly))) for a in sums_in(part))
    )


def ranges_of(found: list[Atom]) -> list[Range]:
    spans = (variable.range for atom in found for variable in atoms.opened(atom)[0])
    return [span for span in dict.fromkeys(spans) if span.sort == INTEGER]


def terms_of(atom: Atom, index: Variable) -> list[Poly]:
    """The forms whose sum over the index is this sum: one for each of its own indices with that range."""
    variables, body = atoms.opened(atom)
    found = (
        sums.sum_over([other for other in variables if other != variable], body.renamed({variable: index}))
        for variable in variables
        if variable.range == index.range
    )
    return list(dict.fromkeys(found))


def terms_of_product(monomial: Monomial, index: Variable) -> Iterator[Poly]:
    """The same for a product, in which any one sum may be opened."""
    for atom, exponent in monomial:
        if isinstance(atom.kind, sums.Sum) and exponent >= 1:
            rest = product([*monomial, (atom, -1)])
            yield from (rest * part for part in terms_of(atom, index))


def known_values() -> dict[Atom, tuple[Poly, frozenset[int]]]:
    """The sums that an equation gives a value without sums, each with that equation's sources."""
    found = {}
    for fact in current().knowledge.equations:
        groups = collect(fact.poly, lambda atom: sums.Sum() in atom.head.kinds)
        keys = [monomial for monomial in groups if monomial]
        atom = term(keys[0]).atom if len(keys) == 1 and not fact.variables else None
        if atom is not None and isinstance(atom.kind, sums.Sum) and signs.is_nonzero(groups[keys[0]]):
            found[atom] = -groups.get((), ZERO) / groups[keys[0]], fact.sources
    return found


def with_known_values(poly: Poly) -> Poly:
    for atom, (value, sources) in known_values().items():
        if atom in atoms.free_atoms(poly):
            poly = substitution.replace_atom(poly, atom, value)
            current().used.update(sources)
    return poly


def constrained_sums() -> list[Atom]:
    return [atom for fact in current().knowledge.facts if not fact.variables for atom in sums_in(fact.poly)]
