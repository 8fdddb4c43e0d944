"""A text as TeX's tokens, one at a time, since a command may change how the next characters are read."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property

from symverify.core.source import Span
from symverify.read.scan.text import DIRECTIVE, Text
from symverify.read.scan.tokens import NOWHERE, Token

SPACE = Token(" ", NOWHERE)
PARAGRAPH = "\\par"
ACTIVE = "\\active "
"""Stands before a character that acts as a command. No text can make a name with a space in it."""
IGNORED, LETTER, OTHER, ACTS, COMMENT = 9, 11, 12, 13, 14

_NEXT = re.compile(r"(\\[A-Za-z]+)|([\s\u200b\ufeff]+|\\(?=\n))|(%[^\n]*)|\\?.", re.S)
_WORD, _BLANK, _COMMENT = 1, 2, 3
# Groups are atomic, never possessive: before Python 3.11.5, `(?:...)++` keeps a half-matched last round.
_PLAIN = re.compile(r"(?>(?:[^\\{}$%&~^\n]++|\n(?![^\S\n]*+\n))+)")
_LETTERS = re.compile(r"[A-Za-z]*")
_RUN = re.compile(r"(?>(?: ?[^\s\\{}%\u200b\ufeff]++)+)")
_FI = re.compile(r"\\fi(?![A-Za-z])")
_BRACED = re.compile(r"\{(?>(?:[^{}\n]|\{[^{}\n]{0,200}\}){0,2000})\}")

_new = tuple.__new__
"""Makes a named tuple in half the time of its constructor, which is most of the cost of a token."""

Mark = tuple[int, int, int, bool, bool]


class Lexer:
    """A `symverify:` comment is one token that starts with `%`. Other comments give none."""

    def __init__(
        self, text: Text, catcodes: Mapping[str, int], start: int = 0, end: int | None = None
    ) -> None:
        self.text = text
        self.content = text.content
        self.end = len(text.content) if end is None else end
        self._catcodes = catcodes
        """Only those that differ from LaTeX's."""
        self._peeked = (-1, "")
        self.seek(start)
        self._skips_spaces = True

    def seek(self, position: int) -> None:
        self.position = position
        self._line, column = self.text.place(position)
        self._origin = position - column
        self._skips_spaces = self._spaced = False

    def mark(self) -> Mark:
        return self.position, self._line, self._origin, self._skips_spaces, self._spaced

    def rewind(self, mark: Mark) -> None:
        self.position, self._line, self._origin, self._skips_spaces, self._spaced = mark

    def token(self) -> Token | None:
        while match := _NEXT.match(self.content, self.position, self.end):
            start, end = match.span()
            self.position, kind, word = end, match.lastindex, match.group()
            if self._catcodes and kind != _BLANK:
                kind, word = self._recoded(kind, word, start)
                end = self.position
            elif word == " ":
                is_skipped = self._skips_spaces or " " in self._catcodes
                self._skips_spaces = self._spaced = True
                if is_skipped:
                    continue
                return SPACE
            if kind == _BLANK:
                if token := self._blank(word, start):
                    return token
                continue
            spaced, self._spaced = self._spaced, kind == _COMMENT
            self._skips_spaces = kind is not None
            if kind != _COMMENT or DIRECTIVE.match(word):
                line, origin, text = self._line, self._origin, self.text
                span = _new(Span, (text.file, line, start - origin, line, end - origin, text.cell))
                return _new(Token, (word, span, spaced))
        return None

    def _blank(self, blank: str, start: int) -> Token | None:
        is_skipped = self._skips_spaces or " " in self._catcodes
        self._skips_spaces = self._spaced = True
        if self._pass_lines(blank, start) > 1:
            return Token(PARAGRAPH, self.text.span(start, start))
        return None if is_skipped else SPACE

    def _pass_lines(self, passed: str, start: int) -> int:
        count = passed.count("\n")
        if count:
            self._line += count
            self._origin = start + passed.rindex("\n")
        return count

    def _recoded(self, kind: int | None, word: str, start: int) -> tuple[int | None, str]:
        codes = self._catcodes
        if word[0] == "\\":
            end = self.position if kind == _WORD else start + 1
            while end < self.end and codes.get(self.content[end]) == LETTER:
                letters = _LETTERS.match(self.content, end + 1, self.end)
                self.position = end = letters.end() if letters else end + 1
                kind = _WORD
            return kind, self.content[start : self.position]
        code = codes.get(word[0])
        if code == ACTS or (code == OTHER and word[0] in "%$&#"):
            self.position = start + 1
            return None, (ACTIVE if code == ACTS else "\\") + word[0]
        if code == COMMENT:
            self.position = self.line_end()
        return (_COMMENT, "") if code in (COMMENT, IGNORED) else (kind, word)

    def peek(self) -> str:
        """The next token that is no space."""
        if self._peeked[0] != self.position:
            mark = self.mark()
            while (token := self.token()) is SPACE:
                pass
            self.rewind(mark)
            self._peeked = (self.position, token.text if token else "")
        return self._peeked[1]

    def words(self) -> tuple[str, Span] | None:
        """The plain text that comes next, at once: most of a document never needs to become tokens."""
        match = _PLAIN.match(self.content, self.position, self.end)
        if match is None or (self._catcodes and any(code != LETTER for code in self._catcodes.values())):
            return None
        start, self.position = match.span()
        words, line, column = match.group(), self._line, start - self._origin
        self._pass_lines(words, start)
        span = Span(self.text.file, line, column, self._line, self.position - self._origin, self.text.cell)
        printed = words.lstrip() if self._skips_spaces else words
        self._skips_spaces = self._spaced = words[-1].isspace()
        return printed, span

    def characters(self) -> list[Token]:
        """The tokens of the plain characters that come next on this line, at once."""
        match = None if self._catcodes or self._spaced else _RUN.match(self.content, self.position, self.end)
        if match is None or self._skips_spaces:
            return []
        start, self.position = match.span()
        file, line, cell, run = self.text.file, self._line, self.text.cell, match.group()
        return [
            SPACE
            if c == " "
            else _new(Token, (c, _new(Span, (file, line, n, line, n + 1, cell)), before == " "))
            for n, (c, before) in enumerate(zip(run, f"-{run}", strict=False), start - self._origin)
        ]

    def verbatim(self) -> list[Token] | None:
        """The characters between braces, or between two like marks on one line, as `\\verb` takes them."""
        start = self.position
        if braced := _BRACED.match(self.content, start, self.end):
            end = braced.end() - 1
        else:
            end = self.content.find(self.content[start : start + 1], start + 1, min(self.end, start + 2000))
        if end < 0 or "\n" in self.content[start:end]:
            return None
        self.seek(end + 1)
        span = self.text.span(start, end + 1)
        return [Token(character, span) for character in self.content[start + 1 : end]]

    @cached_property
    def last_fi(self) -> int:
        return max(
            (match.start() for match in _FI.finditer(self.content, self.position, self.end)), default=-1
        )

    def line_end(self) -> int:
        found = self.content.find("\n", self.position, self.end)
        return self.end if found < 0 else found
