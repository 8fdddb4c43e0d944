"""Checking the steps at a place that a user names."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from symverify.check.run.runner import Checker
from symverify.check.run.selection import Wanted, among
from symverify.core.source import Span
from symverify.core.step import Source, Step
from symverify.core.verdict import Checked
from symverify.read.scan.formats import is_archive
from symverify.report.explanation import extent
from symverify.report.tally import is_fatal


class NoStepError(Exception):
    """Nothing stands at the place. The message says where the nearest step is."""


class Place(NamedTuple):
    file: str
    cell: int | None
    line: int
    column: int | None = None

    @property
    def path_to_read(self) -> str:
        """The file, or the archive that holds it."""
        path = self.file
        while not os.path.lexists(path) and os.path.dirname(path) not in ("", path):
            path = os.path.dirname(path)
        return path if is_archive(path) and os.path.isfile(path) else self.file

    def check(self, checker: Checker, sources: Iterable[Source]) -> Checked:
        """The steps and problems here. Where there is no step, also what kept a file from being read."""
        lines: list[int] = []
        for source in sources:
            steps = self._steps(source)
            problems = [
                one for one in source.problems if self._is_in(one.span) or (is_fatal(one) and not steps)
            ]
            [checked] = checker.check([replace(source, problems=tuple(problems))], self._select)
            if checked.results or problems:
                return checked
            lines += (
                step.span.line for step in source.steps if not step.tentative and self._is_near(step.span)
            )
        if not lines:
            raise NoStepError(
                f"no step was found in {f'cell {self.cell} of ' if self.cell else ''}{self.file}"
            )
        nearest = min(lines, key=lambda line: abs(line - self.line))
        raise NoStepError(f"no step at line {self.line} of {self.file}; the nearest is at line {nearest}")

    def _select(self, source: Source) -> Wanted:
        return among([*self._steps(source), *source.problems])

    def _steps(self, source: Source) -> list[Step]:
        """The one at the column; else those whose sign is on the line; else those whose sides are."""
        on_line = [step for step in source.steps if self._is_in(step.span)]
        at_column = [step for step in on_line if step.span.column == self.column]
        return at_column or on_line or [step for step in source.steps if self._is_in(extent(step))]

    def _is_in(self, span: Span) -> bool:
        return span.line <= self.line <= span.end_line and self._is_near(span)

    def _is_near(self, span: Span) -> bool:
        """Whether it lies in the same file and cell."""
        return span.cell == self.cell and (
            span.file == self.file or os.path.realpath(span.file) == os.path.realpath(self.file)
        )
