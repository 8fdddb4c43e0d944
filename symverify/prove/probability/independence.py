"""Which conditional independences follow from the stated ones, by the graphoid axioms.

It cannot find those that need more than these axioms, and it gives up among many variables.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from itertools import combinations
from typing import NamedTuple, TypeVar

from symverify.prove.form.workspace import current, note, spend

Group = frozenset[Hashable]
_T = TypeVar("_T")
_MOST_VARIABLES = 9


class Statement(NamedTuple):
    left: Group
    right: Group
    given: Group
    source: int


class Independences:
    """With `is_positive`, every combination of values has some chance, which allows intersection."""

    def __init__(self, statements: list[Statement], is_positive: bool = False) -> None:
        self.statements = [
            s for s in statements if s.left.isdisjoint(s.right | s.given) and s.right.isdisjoint(s.given)
        ]
        self.is_positive = is_positive
        self._closure: dict[tuple[Hashable, Hashable, Group], frozenset[int]] | None = None

    def holds(self, left: Group, right: Group, given: Group) -> bool:
        """Whether `left` is independent of `right` given `given`. It credits the facts that this takes."""
        left, right = left - given, right - given
        if not left or not right:
            return True
        if not self.statements or not left.isdisjoint(right):
            return False
        sources: set[int] = set()
        firsts, seconds = sorted(left, key=repr), sorted(right, key=repr)
        for i, first in enumerate(firsts):
            for j, second in enumerate(seconds):
                found = self._closed().get((first, second, given.union(firsts[:i], seconds[:j])))
                if found is None:
                    return False
                sources |= found
        current().used.update(sources)
        note("independence")
        return True

    def _closed(self) -> dict[tuple[Hashable, Hashable, Group], frozenset[int]]:
        """Every statement about two single variables; the others are conjunctions of these."""
        if self._closure is not None:
            return self._closure
        found: dict[tuple[Hashable, Hashable, Group], frozenset[int]] = {}
        pending: list[tuple[Hashable, Hashable, Group]] = []

        def add(first: Hashable, second: Hashable, given: Group, sources: frozenset[int]) -> None:
            spend()
            for key in ((first, second, given), (second, first, given)):
                if key not in found:
                    found[key] = sources
                    pending.append(key)

        everything = sorted(
            {v for statement in self.statements for group in statement[:3] for v in group}, key=repr
        )
        for left, right, given, source in self.statements:
            for first in sorted(left, key=repr) if len(left | right) <= _MOST_VARIABLES else ():
                for second in sorted(right, key=repr):
                    for extra in subsets((left | right) - {first, second}):
                        add(first, second, given | extra, frozenset([source]))
        for a, b, given in pending:
            for c in everything:
                without, among = given - {c}, given | {c}
                # (a ⊥ b | K c, a ⊥ c | K) is the same as (a ⊥ c | K b, a ⊥ b | K).
                partners = (
                    [(a, c, without), *([(a, c, without | {b})] * self.is_positive)]
                    if c in given
                    else [(a, c, given | {b})]
                )
                for partner in partners if c not in (a, b) else ():
                    if partner in found:
                        sources = found[a, b, given] | found[partner]
                        for second, condition in ((b, without), (b, among), (c, without), (c, without | {b})):
                            add(a, second, condition, sources)
        self._closure = found
        return found


def subsets(group: frozenset[_T]) -> Iterator[frozenset[_T]]:
    """Small ones first, in an order that no hash seed changes."""
    members = sorted(group, key=repr)
    for size in range(len(members) + 1):
        yield from map(frozenset, combinations(members, size))
