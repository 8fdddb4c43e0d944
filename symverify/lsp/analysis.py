"""Checking an editor's text, and the edits that mend it. Nothing here knows the protocol."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from symverify.check import Checker
from symverify.check.run.reading import Reader
from symverify.check.run.selection import among
from symverify.core.source import Span
from symverify.core.step import Source, Step
from symverify.core.verdict import Checked, Result, Verdict, grouped
from symverify.read.documents import scan_text
from symverify.report.explanation import extent
from symverify.report.findings import as_comment

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


class _StaleError(Exception):
    pass


class Fix(NamedTuple):
    title: str
    span: Span
    text: str


class Buffer(NamedTuple):
    """A document as it stands in the editor."""

    file: str
    texts: dict[int | None, str]
    """A notebook's Markdown cells by their numbers, or else the one text under `None`."""
    config: str | None = None

    def read(self, checker: Checker) -> Source:
        content = self.texts.get(None)
        if content is None:
            cells = [
                {"cell_type": "markdown", "source": self.texts.get(number, "")}
                for number in range(1, max(filter(None, self.texts), default=0) + 1)
            ]
            content = json.dumps({"nbformat": 4, "cells": cells})
        return Reader(checker.cache).read(scan_text(content, self.file, config=self.config))

    def after(self, fix: Fix) -> Buffer:
        span = fix.span
        text = self.texts[span.cell]
        lines = lines_of(text)
        start = sum(map(len, lines[: span.line - 1])) + span.column - 1
        end = sum(map(len, lines[: span.end_line - 1])) + span.end_column - 1
        return self._replace(texts=self.texts | {span.cell: text[:start] + fix.text + text[end:]})


class Analysis(NamedTuple):
    buffer: Buffer
    checked: Checked
    signs: tuple[Span, ...]
    """Of every step that was read, listed or not."""

    def results_on(self, cell: int | None, first_line: int, last_line: int) -> list[Result]:
        return [
            result
            for result in self.checked
            if (span := extent(result.step)).cell == cell
            and span.line <= last_line
            and first_line <= span.end_line
        ]

    def result_at(self, cell: int | None, line: int, column: int) -> Result | None:
        for result in self.results_on(cell, line, line):
            span = extent(result.step)
            if (span.line, span.column) <= (line, column) < (span.end_line, span.end_column):
                return result
        return None


def lines_of(text: str) -> list[str]:
    """With their endings. Editors break lines at fewer characters than `str.splitlines` does."""
    return _LINE.findall(text)


def analyse(checker: Checker, buffer: Buffer, is_stale: Callable[[], bool]) -> Analysis | None:
    """`None` if the text was overtaken by a newer one meanwhile."""

    def give_way(*_: object) -> None:
        if is_stale():
            raise _StaleError

    source, file = buffer.read(checker), buffer.file
    try:
        [checked] = grouped(checker.stream([source], lambda _: lambda one: one.span.file == file, give_way))
    except _StaleError:
        return None
    return Analysis(buffer, checked, tuple(step.span for step in source.steps))


def fixes(checker: Checker, analysis: Analysis, result: Result) -> Iterator[Fix]:
    judgement, slip, sign = result.judgement, result.slip_span, result.step.span
    text = analysis.buffer.texts[sign.cell]
    if judgement.repair is not None and slip is not None and (slip.file, slip.cell) == (sign.file, sign.cell):
        for span, spelling in _spellings(slip, judgement.repair, lines_of(text)[slip.line - 1]):
            fix = Fix(f"Repair: {judgement.hint}", span, spelling)
            if _mends(checker, analysis, result.step, fix):
                yield fix
                break
    line = (result.step.display or sign).line
    above = Span(sign.file, line, 1, line, 1, sign.cell)
    ending = "\r\n" if "\r\n" in text else "\n"
    for declaration in judgement.declarations:
        yield Fix(f"Declare: {declaration}", above, as_comment(declaration, sign.file) + ending)


def _spellings(slip: Span, repair: str, line: str) -> Iterator[tuple[Span, str]]:
    """Ways to put a repair in the text, the tidiest first. A term's sign may be inside its span or not."""
    before = line[: slip.column - 1].rstrip()
    if repair.startswith("-") and before.endswith("+"):
        yield slip._replace(column=len(before)), f"- {repair[1:].lstrip()}"
    for text in (repair, f"+ {repair}", f"({repair})"):
        yield slip, text


def _mends(checker: Checker, analysis: Analysis, step: Step, fix: Fix) -> bool:
    """The repair was checked as a tree. In the text it may need brackets, or fall inside a macro."""
    source = analysis.buffer.after(fix).read(checker)
    if len(source.steps) != len(analysis.signs):
        return False
    mended = [new for old, new in zip(analysis.signs, source.steps, strict=True) if old == step.span]
    [checked] = checker.check([source], lambda _: among(mended))
    return any(result.verdict in (Verdict.PROVED, Verdict.TESTED) for result in checked)
