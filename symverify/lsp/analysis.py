"""Checking an editor's text, and the edits that mend it. Nothing here knows the protocol."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import NamedTuple

from symverify.check import Checker
from symverify.core.source import Span
from symverify.core.step import Step
from symverify.core.verdict import Checked, Result, Verdict
from symverify.read import read_text
from symverify.report.explanation import extent, narrowed
from symverify.report.findings import as_comment

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


class Fix(NamedTuple):
    title: str
    span: Span
    text: str


class Analysis(NamedTuple):
    text: str
    checked: Checked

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
    source = narrowed(read_text(text, file=file), lambda step: step.span.file == file)
    results = []
    with closing(checker.stream([source])) as events:
        for event in events:
            if is_stale():
                return None
            if isinstance(event, Result):
                results.append(event)
    return Analysis(text, Checked(source, tuple(results)))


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
    before = [one for one in analysis.checked.source.steps if one.span.file == analysis.file]
    after = [one for one in source.steps if one.span.file == analysis.file]
    if len(before) != len(after):
        return False
    mended = after[before.index(step)]
    results = next(checker.check([narrowed(source, lambda one: one is mended)]))
    return any(r.step is mended and r.verdict in (Verdict.PROVED, Verdict.TESTED) for r in results)


def _applied(fix: Fix, text: str) -> str:
    lines = lines_of(text)
    start = sum(map(len, lines[: fix.span.line - 1])) + fix.span.column - 1
    end = sum(map(len, lines[: fix.span.end_line - 1])) + fix.span.end_column - 1
    return text[:start] + fix.text + text[end:]
