"""The span over ℚ of forms that are known to be 0, with each monomial as a coordinate."""

from __future__ import annotations

from fractions import Fraction
from heapq import heapify, heappop, heappush

from symverify.prove.form.poly import Atom, Monomial, Poly, Rational
from symverify.prove.form.workspace import spend

Reasons = frozenset[int | str]
"""The positions of the facts, and the names of the rules, that a row rests on."""
_Rank = tuple[Rational, int]


class Span:
    """Larger monomials are written in terms of smaller ones."""

    def __init__(self) -> None:
        self._rows: dict[Monomial, tuple[dict[Monomial, Rational], Reasons]] = {}
        self._ranks: dict[Monomial, _Rank] = {}
        self._sizes: dict[int, Rational] = {}

    def add(self, poly: Poly, reasons: Reasons) -> None:
        rest, further = self.reduced(poly)
        if rest:
            pivot = min(rest.terms, key=self._rank)
            scale = Fraction(-1) / rest.terms[pivot]
            self._rows[pivot] = {m: value * scale for m, value in rest if m != pivot}, reasons | further

    def reduced(self, poly: Poly) -> tuple[Poly, Reasons]:
        terms, reasons = dict(poly.terms), set[int | str]()
        pending = [(self._rank(monomial), monomial) for monomial in terms if monomial in self._rows]
        heapify(pending)
        while pending:
            _, monomial = heappop(pending)
            if not (scale := terms.pop(monomial)):
                continue
            row, why = self._rows[monomial]
            reasons |= why
            spend(1 + len(row) // 4)
            for other, value in row.items():
                if other not in terms and other in self._rows:
                    heappush(pending, (self._rank(other), other))
                terms[other] = terms.get(other, 0) + value * scale
        return Poly({monomial: value for monomial, value in terms.items() if value}), frozenset(reasons)

    def _rank(self, monomial: Monomial) -> _Rank:
        if monomial not in self._ranks:
            self._ranks[monomial] = -self._size(monomial), len(self._ranks)
        return self._ranks[monomial]

    def _size(self, monomial: Monomial) -> Rational:
        return sum(max(exponent, -exponent) * self._size_of_atom(atom) for atom, exponent in monomial)

    def _size_of_atom(self, atom: Atom) -> Rational:
        if atom.head not in self._sizes:
            inside = [self._size(monomial) for operand in atom.head.operands for monomial in operand.terms]
            self._sizes[atom.head] = 1 + sum(inside)
        return self._sizes[atom.head]
