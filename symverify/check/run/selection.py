"""Listing only some steps of a source. The others are still judged where a listed step needs them."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import count
from typing import NamedTuple

from symverify.core.source import Problem
from symverify.core.step import Source, Step

Wanted = Callable[[Step | Problem], bool]
Selector = Callable[[Source], Wanted | None]
"""What to list of a source. `None` stands for all of it."""


class Lines(NamedTuple):
    file: str
    cell: int | None
    first: int
    last: int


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
    unlisted = (step for position, step in enumerate(source.steps) if position not in positions)
    background = (*(step for step in unlisted if step.entry is not None), *source.background)
    return replace(source, passages=tuple(passages), background=background)


def among(items: Iterable[Step | Problem]) -> Wanted:
    """By identity, since two steps of a file that is included twice can be equal."""
    chosen = {id(item): item for item in items}
    return lambda item: id(item) in chosen


def in_ranges(ranges: Sequence[Lines]) -> Selector:
    """Of a file that has ranges, only what lies in one of them. Other files are listed whole."""
    real = cache(os.path.realpath)
    limited = {real(lines.file) for lines in ranges}

    def is_wanted(item: Step | Problem) -> bool:
        span = item.span
        last = span.line if isinstance(item, Step) else span.end_line
        return any(
            span.line <= lines.last
            and lines.first <= last
            and (real(span.file), span.cell) == (real(lines.file), lines.cell)
            for lines in ranges
        )

    def select(source: Source) -> Wanted | None:
        return is_wanted if real(source.file) in limited else None

    return select


def all_of(*selectors: Selector) -> Selector:
    def select(source: Source) -> Wanted | None:
        tests = [wanted for selector in selectors if (wanted := selector(source))]
        return (lambda item: all(wanted(item) for wanted in tests)) if tests else None

    return select
