"""What the LaTeX and Markdown scanners share: places in a text, formulas and `symverify:` comments."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator

from symverify.core.limits import DISPLAY_CHARACTERS
from symverify.core.source import InputError, Span
from symverify.read.scan.macros import Macros
from symverify.read.scan.pieces import Directive, Formula, Piece
from symverify.read.scan.tokens import Token, tokenize

DIRECTIVE = re.compile(
    r"[%\s]*symverify(?:\s*:|(?=\s+(?:let|assume|vary|claim|given|skip)\b))\s*(?P<keyword>[A-Za-z]*)", re.I
)
_COMMENT = re.compile(r"\\.|%(?P<tex>[^\n]*)|<!--(?P<html>.*?)-->", re.S)
_IN_FORMULA = re.compile(r"\\(?:begin|end)\s*\{[^{}\n]*\}|\\[A-Za-z]+|\\.|%[^\n]*|[{}]|\$\$?|\n[ \t]*(?=\n)")
_DISPLAY_ENDS_AT = re.compile(
    r"\n[ \t]*\n|\$\$|(?<!\\)\\\[|\\(?:begin|end)\s*\{(?:equation|align|gather)\*?\}"
)


class Text:
    """One file or notebook cell."""

    def __init__(self, content: str, file: str, cell: int | None = None) -> None:
        self.content = content
        self.file = file
        self.cell = cell
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", content))]

    def place(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def span(self, start: int, end: int) -> Span:
        return Span(self.file, *self.place(start), *self.place(end), self.cell)

    def tokens(self, start: int, end: int, instead: str | None = None) -> list[Token]:
        """`instead` is the same stretch with some characters blanked."""
        stretch = self.content[start:end] if instead is None else instead
        return tokenize(stretch, self.file, *self.place(start), self.cell)

    def directive(self, start: int, end: int) -> Directive | None:
        """The declaration in the comment between these offsets, if it is one."""
        match = DIRECTIVE.match(self.content, start, end)
        if match is None:
            return None
        first = match.start("keyword")
        tokens = self.tokens(first, min(end, first + DISPLAY_CHARACTERS + 1))
        return Directive(match["keyword"].lower(), tuple(tokens), self.span(first, end))

    def closer(self, start: int, closers: tuple[str, ...], *, opener: str = "") -> re.Match[str] | None:
        """Where a formula ends. Only one with an `opener` of its own may hold an empty line."""
        depth = 0
        first_dollar = None
        for match in _IN_FORMULA.finditer(self.content, start):
            found = "".join(match.group().split())
            depth += (found == "{") - (found == "}")
            if found in closers:
                if depth <= 0 or found != "$":
                    return match
                first_dollar = first_dollar or match
            elif found == opener or (first_dollar and match.start() - start > 500):
                break
        return first_dollar

    def paragraph_end(self, start: int) -> int:
        """The end of what a display that is never closed is taken to hold."""
        match = _DISPLAY_ENDS_AT.search(self.content, start)
        return len(self.content) if match is None else match.start()

    def formula(
        self,
        whole: tuple[int, int],
        inside: tuple[int, int],
        macros: Macros,
        *,
        displayed: bool,
        environment: str = "",
        problem: str = "",
    ) -> Iterator[Piece]:
        """The formula, after any declarations that stand in comments within it."""
        span = self.span(*whole)
        start, end = inside
        if end - start > DISPLAY_CHARACTERS:
            problem = f"this formula is over the limit of {DISPLAY_CHARACTERS:,} characters"
            first_sign = self.content.find("=", start, end)
            start, end = (first_sign, first_sign + 1) if first_sign >= 0 else (start, start)
        characters = list(self.content[start:end])
        skipped = set()
        for match in _COMMENT.finditer(self.content, start, end):
            if match.lastgroup is None:
                continue
            characters[match.start() - start : match.end() - start] = re.sub(r"[^\n]", " ", match.group())
            directive = self.directive(*match.span(match.lastgroup))
            if directive is not None and directive.keyword == "skip":
                skipped.add(directive.span.line)
            elif directive is not None:
                yield with_macros(directive, macros)
        tokens = self.tokens(start, end, "".join(characters))
        error = InputError(problem, span) if problem else None
        try:
            tokens = macros.expand(tokens)
        except InputError as failure:
            error = error or failure
        yield Formula(tuple(tokens), span, displayed, environment, frozenset(skipped), error)


def with_macros(directive: Directive, macros: Macros) -> Directive:
    """A declaration's mathematics may use the document's macros."""
    try:
        return Directive(directive.keyword, tuple(macros.expand(directive.tokens)), directive.span)
    except InputError:
        # Left unexpanded, the macro is reported when the declaration is read.
        return directive
