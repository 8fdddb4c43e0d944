"""Listing only some steps of a source. The others are still judged where a listed step needs them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from itertools import count

from symverify.core.source import Problem
from symverify.core.step import Source, Step

Wanted = Callable[[Step | Problem], bool]
Selector = Callable[[Source], Wanted | None]
"""What to list of a source. `None` stands for all of it."""


def selected(source: Source, wanted: Wanted) -> tuple[Source, list[int]]:
    """The source as it is listed, and where its steps stand in the whole. Fatal problems are all kept."""
    positions = [position for position, step in enumerate(source.steps) if wanted(step)]
    problems = tuple(one for one in source.problems if one.severity == "fatal" or wanted(one))
    return replace(narrowed(source, set(positions)), problems=problems, skipped=0), positions


def narrowed(source: Source, positions: Collection[int]) -> Source:
    """With only these steps. One that loses the step before it opens a chain, so its left side is shown."""
    numbers = count()
    passages = []
    for passage in source.passages:
        steps = tuple(
            replace(step, continues=False) if step.continues and position - 1 not in positions else step
            for step, position in zip(passage.steps, numbers, strict=False)
            if position in positions
        )
        if steps:
            passages.append(replace(passage, steps=steps))
    return replace(source, passages=tuple(passages))


def among(items: Iterable[Step | Problem]) -> Wanted:
    """By identity, since two steps of a file that is included twice can be equal."""
    chosen = {id(item): item for item in items}
    return lambda item: id(item) in chosen


def all_of(*selectors: Selector) -> Selector:
    def select(source: Source) -> Wanted | None:
        tests = [wanted for selector in selectors if (wanted := selector(source))]
        return (lambda item: all(wanted(item) for wanted in tests)) if tests else None

    return select
