"""Checking an editor's text, and the edits that mend it. Nothing here knows the protocol."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from symverify.check import Checker
from symverify.check.run.selection import among
from symverify.core.source import Span
from symverify.core.step import Step
from symverify.core.verdict import Checked, Result, Verdict, grouped
from symverify.read import read_text
from symverify.report.explanation import extent
from symverify.report.findings import as_comment

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


class _StaleError(Exception):
    pass


class Fix(NamedTuple):
    title: str
    span: Span
    text: str


class Analysis(NamedTuple):
    text: str
    checked: Checked
    signs: tuple[Span, ...]
    """Of every step that was read, listed or not."""

    @property
    def file(self) -> str:
        return self.checked.source.file

    def results_on(self, first_line: int, last_line: int) -> list[Result]:
        return [
            result
            for result in self.checked
            if (span := extent(result.step)).file == self.file
            and span.line <= last_line
            and first_line <= span.end_line
        ]

    def result_at(self, line: int, column: int) -> Result | None:
        for result in self.results_on(line, line):
            span = extent(result.step)
            if (span.line, span.column) <= (line, column) < (span.end_line, span.end_column):
                return result
        return None


def lines_of(text: str) -> list[str]:
    """With their endings. Editors break lines at fewer characters than `str.splitlines` does."""
    return _LINE.findall(text)


def analyse(checker: Checker, file: str, text: str, is_stale: Callable[[], bool]) -> Analysis | None:
    """`None` if the text was overtaken by a newer one meanwhile."""

    def give_way(*_: object) -> None:
        if is_stale():
            raise _StaleError

    source = read_text(text, file=file)
    try:
        [checked] = grouped(checker.stream([source], lambda _: lambda one: one.span.file == file, give_way))
    except _StaleError:
        return None
    return Analysis(text, checked, tuple(step.span for step in source.steps))


def fixes(checker: Checker, analysis: Analysis, result: Result) -> Iterator[Fix]:
    judgement, slip = result.judgement, result.slip_span
    if judgement.repair is not None and slip is not None and slip.file == analysis.file:
        for span, text in _spellings(slip, judgement.repair, lines_of(analysis.text)[slip.line - 1]):
            fix = Fix(f"Repair: {judgement.hint}", span, text)
            if _mends(checker, analysis, result.step, fix):
                yield fix
                break
    line = (result.step.display or result.step.span).line
    ending = "\r\n" if "\r\n" in analysis.text else "\n"
    for declaration in judgement.declarations:
        comment = as_comment(declaration, analysis.file)
        yield Fix(f"Declare: {declaration}", Span(analysis.file, line, 1, line, 1), comment + ending)


def _spellings(slip: Span, repair: str, line: str) -> Iterator[tuple[Span, str]]:
    """Ways to put a repair in the text, the tidiest first. A term's sign may be inside its span or not."""
    before = line[: slip.column - 1].rstrip()
    if repair.startswith("-") and before.endswith("+"):
        yield slip._replace(column=len(before)), f"- {repair[1:].lstrip()}"
    for text in (repair, f"+ {repair}", f"({repair})"):
        yield slip, text


def _mends(checker: Checker, analysis: Analysis, step: Step, fix: Fix) -> bool:
    """The repair was checked as a tree. In the text it may need brackets, or fall inside a macro."""
    source = read_text(_applied(fix, analysis.text), file=analysis.file)
    if len(source.steps) != len(analysis.signs):
        return False
    mended = [new for old, new in zip(analysis.signs, source.steps, strict=True) if old == step.span]
    [checked] = checker.check([source], lambda _: among(mended))
    return any(result.verdict in (Verdict.PROVED, Verdict.TESTED) for result in checked)


def _applied(fix: Fix, text: str) -> str:
    lines = lines_of(text)
    start = sum(map(len, lines[: fix.span.line - 1])) + fix.span.column - 1
    end = sum(map(len, lines[: fix.span.end_line - 1])) + fix.span.end_column - 1
    return text[:start] + fix.text + text[end:]
