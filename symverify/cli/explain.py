"""`symverify explain FILE:LINE`."""

from __future__ import annotations

import os
import re
import sys
from argparse import Namespace
from typing import NamedTuple

from symverify.check import read_sources
from symverify.check.run.selection import among
from symverify.cli.output import UsageError, console_for, write
from symverify.cli.session import checker_for
from symverify.core.source import Span
from symverify.core.step import Source, Step
from symverify.report.explanation import explanation, extent
from symverify.report.findings import Texts, of_problem
from symverify.report.snippet import snippet
from symverify.report.tally import Tally, is_fatal

_PLACE = re.compile(r"(.+?)(?::cell ?(\d{1,9}))?:(\d{1,9})(?::(\d{1,9}))?(?::(\d{1,9}))?:?")


class Place(NamedTuple):
    file: str
    cell: int | None
    line: int
    column: int | None = None


def run(arguments: Namespace) -> int:
    place = parse_place(arguments.place)
    source = next(read_sources([place.file]))
    texts, console = Texts(source), console_for(sys.stdout)
    steps = _steps_at(place, source)
    problems = [p for p in source.problems if _covers(p.span, place) or (is_fatal(p) and not steps)]
    if not steps and not problems:
        raise UsageError(_nothing_at(place, source))
    write(console.text(snippet(of_problem(problem, texts), console)) for problem in problems)
    tally = Tally(failed_files=any(map(is_fatal, problems)))
    with checker_for(arguments) as checker:
        [checked] = checker.check([source], lambda _: among(steps))
    for result in checked:
        tally.add(result)
        write([console.text(explanation(result, texts, console))])
    return tally.exit_status()


def parse_place(text: str) -> Place:
    """`FILE:LINE`, or a place as the reports print it."""
    found = _PLACE.fullmatch(text)
    if found is None:
        raise UsageError(f"expected FILE:LINE, such as notes.tex:12, not {text!r}")
    file, numbers = found[1], [int(number) for number in found.groups()[1:] if number]
    if not file.lower().endswith(".ipynb"):
        return Place(file, None, *numbers[:2])
    if len(numbers) < 2:
        raise UsageError(f"a place in a notebook needs its cell: {file}:CELL:LINE")
    return Place(file, *numbers[:3])


def _in_same_text(span: Span, place: Place) -> bool:
    return span.cell == place.cell and os.path.realpath(span.file) == os.path.realpath(place.file)


def _covers(span: Span, place: Place) -> bool:
    return span.line <= place.line <= span.end_line and _in_same_text(span, place)


def _steps_at(place: Place, source: Source) -> list[Step]:
    on_line = [step for step in source.steps if _covers(step.span, place)]
    at_column = [step for step in on_line if step.span.column == place.column]
    return at_column or on_line or [step for step in source.steps if _covers(extent(step), place)]


def _nothing_at(place: Place, source: Source) -> str:
    lines = [step.span.line for step in source.steps if _in_same_text(step.span, place)]
    if not lines:
        return f"no step was found in {f'cell {place.cell} of ' if place.cell else ''}{place.file}"
    nearest = min(lines, key=lambda line: abs(line - place.line))
    return f"no step at line {place.line} of {place.file}; the nearest is at line {nearest}"
