"""Reading each side, statement and definition once for all the steps and readings that have it.

A tree is used again if its surroundings would answer every question as they did. So a new definition, clue
or choice costs only the formulas that asked about it.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, NamedTuple

from symverify.core.expr import Expr
from symverify.read.grammar.findings import Findings
from symverify.read.grammar.state import ParseState
from symverify.read.grammar.surroundings import Watched
from symverify.read.syntax.items import Items

_KEPT_OF_EACH = 8
Reader = Callable[[ParseState, Items], Expr]


class _Fragment(NamedTuple):
    items: Items
    tree: Expr
    findings: Findings
    answers: list[tuple[tuple[str, str], Watched[Any]]]
    expanding: set[str]
    """Those of `findings.cycles` that were being expanded."""
    holes: range

    def holds(self, state: ParseState, items: Items) -> bool:
        table = state.record.surroundings.table
        return (
            (not self.holes or self.holes.start == state.holes)
            and self.findings.cycles.intersection(state.expanding) == self.expanding
            and all(watched.is_true_of(table(key)) for key, watched in self.answers)
            and self.items == items
        )


@lru_cache(maxsize=1024)
def _earlier(key: Hashable) -> list[_Fragment]:
    """The latest readings of the formula at one place."""
    return []


def remembered(read: Reader, state: ParseState, items: Items) -> Expr:
    """`read(state, items)`, which sees nothing that `state` has found so far."""
    items = tuple(items)
    place = (
        items[0].span,
        len(items),
        frozenset(state.bound.items()),
        state.depth,
        len(state.expanding),
        state.is_result,
    )
    earlier = _earlier((read, *place))
    found = next((fragment for fragment in earlier if fragment.holds(state, items)), None)
    if found is None:
        found = _read(read, state, items)
        earlier[:] = [found, *earlier[: _KEPT_OF_EACH - 1]]
    else:
        _add_answers(state, found.answers)
    state.absorb(found.findings)
    state.holes += len(found.holes)
    return found.tree


def _read(read: Reader, outer: ParseState, items: Items) -> _Fragment:
    state = ParseState(outer.record.surroundings)
    state.bound, state.expanding, state.depth, state.holes = (
        outer.bound,
        outer.expanding,
        outer.depth,
        outer.holes,
    )
    state.is_result = outer.is_result
    try:
        tree = read(state, items)
    finally:
        # A caller that goes on after an error depends on what led to it.
        answers = [(key, one) for key, one in state.record.items() if one.was_used]
        _add_answers(outer, answers)
        outer.cycles |= state.cycles
    findings = Findings()
    findings.absorb(state)
    for _, watched in answers:
        watched.table = None
    expanding = state.cycles.intersection(outer.expanding)
    return _Fragment(items, tree, findings, answers, expanding, range(outer.holes, state.holes))


def _add_answers(state: ParseState, answers: list[tuple[tuple[str, str], Watched[Any]]]) -> None:
    for key, watched in answers:
        state.record[key].add(watched)
