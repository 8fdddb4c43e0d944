"""An index of a Kronecker product or of a stacked matrix, as a pair: which block, and where inside it.

It cannot relate two ways of cutting one index into blocks.
"""

from __future__ import annotations

from collections.abc import Iterator

from symverify.prove.form import atoms, brackets, ranges, substitution, sums
from symverify.prove.form.poly import (
    NONNEGATIVE,
    ONE,
    POSITIVE,
    Atom,
    Kind,
    Monomial,
    Poly,
    Signs,
    Variable,
    as_poly,
    multiply,
    term,
)


class Digit(Kind):
    """The operands are the index, the number of blocks and their length. Out of range, it is 1."""

    continuous = False

    position: int

    def build(self, *operands: Poly) -> Poly:
        return of(*operands)[self.position]

    def signs(self, atom: Atom) -> Signs:
        return POSITIVE

    def bounds(self, atom: Atom) -> Iterator[tuple[Poly, Signs]]:
        yield atom.poly - 1, NONNEGATIVE
        yield atom.operands[1 + self.position] - atom.poly, NONNEGATIVE

    def is_whole(self, atom: Atom) -> bool:
        return True


def of(index: Poly, blocks: Poly, length: Poly) -> tuple[Poly, Poly]:
    if ONE in (blocks, length):
        return (ONE, index) if blocks == ONE else (index, ONE)
    if index.constant is not None and length.constant is not None:
        block, place = divmod(index.constant - 1, length.constant)
        return as_poly(block + 1), as_poly(place + 1)
    return atoms.make(Digit(0), index, blocks, length), atoms.make(Digit(1), index, blocks, length)


def _sizes(poly: Poly, variable: Variable) -> tuple[Poly, Poly] | None:
    """The one way in which the form cuts an index that runs over all the blocks."""
    inside = atoms.inner_atoms(poly, under_binders=True)
    found = {a.operands for a in inside if isinstance(a.kind, Digit) and variable in a.arguments}
    if len(found) != 1:
        return None
    [(index, blocks, length)] = found
    is_whole = index == atoms.value_of(variable) and variable.range[1:] == (ONE, blocks * length)
    return (blocks, length) if is_whole else None


def summed(variables: list[Variable], monomial: Monomial) -> Poly | None:
    """A sum over an index that is used only through its digits is a sum over both."""
    body = term(monomial)
    for variable in variables if body.has(Digit) else ():
        if (sizes := _sizes(body, variable)) is not None:
            pair = [ranges.index_over(ONE, size) for size in sizes]
            if variable not in (split := _with_pair(body, variable, pair)).variables:
                return sums.sum_over([*(other for other in variables if other != variable), *pair], split)
    return None


def _with_pair(poly: Poly, variable: Variable, pair: list[Variable]) -> Poly:
    def direct(atom: Atom) -> Poly | None:
        return atoms.value_of(pair[atom.kind.position]) if isinstance(atom.kind, Digit) else None

    return substitution.Rewriter(lambda atom: variable in atom.arguments, direct)(poly)


def with_deltas_split(poly: Poly) -> Poly:
    """Two indices are equal when both their digits are."""
    for atom in poly.atoms if poly.has(Digit) else ():
        if isinstance(atom.kind, brackets.Delta) and len(atom.arguments) == 2:
            first, second = map(atoms.value_of, atom.arguments)
            sizes, same = (_sizes(poly, variable) for variable in atom.arguments)
            if sizes is not None and sizes == same and brackets.delta(first - second) == atom.poly:
                pairs = zip(of(first, *sizes), of(second, *sizes), strict=True)
                poly = substitution.replace_atom(
                    poly, atom, multiply(brackets.delta(a - b) for a, b in pairs)
                )
    return poly
