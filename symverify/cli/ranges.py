"""`PATH:FIRST-LAST`: listing only the steps on some lines of a file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from symverify.check.run.selection import Selector, Wanted
from symverify.cli.output import UsageError
from symverify.core.source import Problem
from symverify.core.step import Source, Step

_RANGE = re.compile(r"(.+?)(?::(?:cell ?)?(\d{1,9}))?:(\d{1,9})(?:-(\d{1,9}))?")


class Lines(NamedTuple):
    file: str
    cell: int | None
    first: int
    last: int


def split_ranges(arguments: Iterable[str]) -> tuple[list[str], list[Lines]]:
    """The paths, and the ranges of the files that are not also named whole, or through their folder."""
    parsed = [_parsed(argument) for argument in arguments]
    whole = [os.path.join(os.path.realpath(one), "") for one in parsed if isinstance(one, str)]
    ranges = [
        one
        for one in parsed
        if isinstance(one, Lines)
        and not os.path.join(os.path.realpath(one.file), "").startswith(tuple(whole))
    ]
    return [one if isinstance(one, str) else one.file for one in parsed], ranges


def in_ranges(ranges: Sequence[Lines]) -> Selector:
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


def _parsed(argument: str) -> Lines | str:
    found = _RANGE.fullmatch(argument)
    if found is None or os.path.lexists(argument):
        return argument
    file, cell, first = found[1], found[2] and int(found[2]), int(found[3])
    last = int(found[4] or first)
    if not 1 <= first <= last:
        raise UsageError(f"{argument}: lines count from 1, and the first must not come after the last")
    if os.path.isdir(file):
        raise UsageError(f"{argument}: a range of lines needs a file, not a folder")
    if file.lower().endswith(".ipynb") != (cell is not None):
        form = "FILE:FIRST-LAST" if cell is not None else "FILE:CELL:FIRST-LAST"
        raise UsageError(f"{argument}: write a range in this kind of file as {form}")
    return Lines(file, None if cell is None else int(cell), first, last)
