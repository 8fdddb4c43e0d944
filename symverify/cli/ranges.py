"""`PATH:FIRST-LAST`: listing only the steps on some lines of a file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from symverify.check.run.selection import Lines
from symverify.cli.output import UsageError
from symverify.read.scan.formats import is_archive

_RANGE = re.compile(r"(.+?)(?::(?:cell ?)?(\d{1,9}))?:(\d{1,9})(?:-(\d{1,9}))?")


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


def _parsed(argument: str) -> Lines | str:
    found = _RANGE.fullmatch(argument)
    if found is None or os.path.lexists(argument):
        return argument
    file, cell, first = found[1], found[2] and int(found[2]), int(found[3])
    last = int(found[4] or first)
    if not 1 <= first <= last:
        raise UsageError(f"{argument}: lines count from 1, and the first must not come after the last")
    if os.path.isdir(file) or is_archive(file):
        raise UsageError(f"{argument}: a range of lines needs one file, not a folder or an archive")
    if file.lower().endswith(".ipynb") != (cell is not None):
        form = "FILE:FIRST-LAST" if cell is not None else "FILE:CELL:FIRST-LAST"
        raise UsageError(f"{argument}: write a range in this kind of file as {form}")
    return Lines(file, None if cell is None else int(cell), first, last)
