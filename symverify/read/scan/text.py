"""Places in a text, and the `symverify:` comments of every format."""

from __future__ import annotations

import re
from bisect import bisect_right

from symverify.core.limits import DISPLAY_CHARACTERS
from symverify.core.source import Span
from symverify.read.scan.pieces import Directive
from symverify.read.scan.tokens import tokenize

DIRECTIVE = re.compile(
    r"[%\s]*symverify(?:\s*:|(?=\s+(?:let|assume|vary|claim|given|skip)\b))\s*(?P<keyword>[A-Za-z]*)", re.I
)


class Text:
    """A file, a notebook cell, or a part of one that starts at the given line and column."""

    def __init__(
        self, content: str, file: str, cell: int | None = None, first_line: int = 1, first_column: int = 1
    ) -> None:
        self.content = content
        self.file = file
        self.cell = cell
        self.first_line = first_line
        self._line_starts = [1 - first_column, *(match.end() for match in re.finditer("\n", content))]

    def place(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, offset) - 1
        return self.first_line + line, offset - self._line_starts[line] + 1

    def span(self, start: int, end: int) -> Span:
        return Span(self.file, *self.place(start), *self.place(end), self.cell)

    def part(self, content: str, line: int = 0) -> Text:
        """Other content in the place of the lines from `line` on, which counts from 0."""
        return Text(content, self.file, self.cell, self.first_line + line)


def blanked(text: str) -> str:
    """Spaces in place of everything, so that the lines and columns after it stay true."""
    return re.sub(r"[^\n]", " ", text)


def directive_in(comment: str, at: Span) -> Directive | None:
    """The declaration that a comment holds, if it holds one. Its macros are not yet expanded."""
    match = DIRECTIVE.match(comment)
    if match is None:
        return None
    first = match.start("keyword")
    words = blanked(comment[:first]) + comment[first : first + DISPLAY_CHARACTERS + 1]
    tokens = tokenize(words, at.file, at.line, at.column, at.cell)
    span = at._replace(line=tokens[0].span.line, column=tokens[0].span.column) if tokens else at
    return Directive(match["keyword"].lower(), tuple(tokens), span)
