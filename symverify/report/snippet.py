"""One finding in full: its place, the source line with the fault underlined, and the details."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from symverify.core.source import Span
from symverify.report.console import Console, Line, Styled, display_width, printable
from symverify.report.findings import Detail, Finding, first_few

_DEFAULT_COLUMNS = 120
_PLACE, _SLIP = "^", "~"


def snippet(finding: Finding, console: Console) -> Iterator[Line]:
    gutter = " " * len(str(max(finding.excerpt, default=0)))
    yield from console.hanging((Styled(finding.label, finding.label), ": "), finding.message, "strong")
    yield gutter, Styled("--> ", "margin"), finding.place
    if finding.excerpt:
        yield gutter, Styled(" |", "margin")
        yield from _source_lines(
            finding, len(gutter), (console.columns or _DEFAULT_COLUMNS) - len(gutter) - 5
        )
    for label, text in (*finding.details, *_repeats(finding.repeats)):
        lead = (gutter, Styled(" = ", "margin"), Styled(label, "strong"), ": ")
        # A declaration stays on one line, so that it can be pasted.
        yield from [(*lead, text)] if "symverify:" in text else console.hanging(lead, text)
    yield ()


def _repeats(places: tuple[Span, ...]) -> Iterator[Detail]:
    if places:
        yield Detail("also at", first_few([str(place) for place in places]))


def _source_lines(finding: Finding, gutter: int, room: int) -> Iterator[Line]:
    previous = None
    for number, source in sorted(finding.excerpt.items()):
        if previous is not None and number > previous + 1:
            yield (Styled("...", "margin"),)
        previous = number
        text = printable(source)
        text, under = _window(text, marks(finding, number, text), room)
        yield Styled(f"{number:>{gutter}} | ", "margin"), text
        underline = "".join(
            mark * display_width(character) for character, mark in zip(text, under, strict=True)
        )
        styles = {_PLACE: finding.label, _SLIP: "margin", " ": ""}
        runs = (Styled("".join(run), styles[mark]) for mark, run in groupby(underline.rstrip()))
        yield Styled(" " * gutter + " | ", "margin"), *runs


def marks(finding: Finding, number: int, text: str) -> str:
    """The mark that belongs under each character of a line."""
    under = [" "] * len(text)
    for span, mark in ((finding.slip, _SLIP), (finding.span, _PLACE)):
        if span and span.line <= number <= span.end_line and text:
            start = span.column - 1 if number == span.line else len(text) - len(text.lstrip())
            start = min(start, len(text) - 1)
            end = max(span.end_column - 1, start + 1) if number == span.end_line else len(text)
            under[start:end] = mark * len(under[start:end])
    return "".join(under)


def _window(text: str, under: str, room: int) -> tuple[str, str]:
    """The part of a long line that shows the marks or, failing that, the start of the slip."""
    if len(text) <= room:
        return text, under
    first, last = len(under) - len(under.lstrip()), len(under.rstrip())
    if last - first > room:
        first = max(under.find(_SLIP), first)
        last = min(last, first + room * 3 // 4)
    start = max(0, min((first + last - room) // 2, len(text) - room))
    end = start + room
    before, after = "…" * (start > 0), "…" * (end < len(text))
    return before + text[start:end] + after, " " * len(before) + under[start:end] + " " * len(after)
