"""What a combination is made of."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from symverify.prove.combining.eliminating import Change
from symverify.prove.combining.places import Place
from symverify.prove.form import signs
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import NEGATIVE, NONNEGATIVE, Atom, Poly, Signs
from symverify.prove.form.workspace import current

SQUARE = "a square is not negative"


class Bound(NamedTuple):
    """A form that is defined, and is positive, not negative or 0."""

    poly: Poly
    signs: Signs = NONNEGATIVE
    sources: frozenset[int] = frozenset()
    rule: str = ""
    is_factor: bool = False
    """Whether its products with other terms are worth trying."""

    @staticmethod
    def of(fact: Known) -> Bound:
        if fact.signs & NEGATIVE:
            return Bound(-fact.poly, signs.flipped(fact.signs), fact.sources)
        return Bound(fact.poly, fact.signs, fact.sources)


class Space:
    """Forms in the variables of a place. Summing a product of two over the place is an inner product."""

    def __init__(self, place: Place, vectors: list[Poly], change: Change) -> None:
        self.place, self.vectors, self.change = place, vectors, change
        self.is_summed = bool(place.layers)
        self._inner: dict[tuple[int, int], Poly] = {}

    def inner(self, first: int, second: int) -> Poly:
        key = min(first, second), max(first, second)
        if key not in self._inner:
            self._inner[key] = self.change(self.place.closed(self.vectors[first] * self.vectors[second]))[0]
        return self._inner[key]

    def without(self, constants: set[Atom]) -> Space:
        kept = [v for v in self.vectors if not (v.atoms and constants.issuperset(v.atoms))]
        return self if len(kept) == len(self.vectors) else Space(self.place, kept, self.change)


@contextmanager
def recording() -> Iterator[set[int]]:
    """The facts that are used inside it. They are cited only if what was made is used."""
    workspace = current()
    outer, rules, workspace.used = workspace.used, dict(workspace.rules), set()
    found: set[int] = set()
    try:
        yield found
    finally:
        found.update(workspace.used)
        workspace.used, workspace.rules = outer, rules
