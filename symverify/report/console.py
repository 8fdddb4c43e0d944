"""Lines for a terminal. All text passes through here, so no control character from a document gets out."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

_CODES = {
    "proved": "32",
    "tested": "36",
    "refuted": "1;31",
    "error": "1;31",
    "suspect": "1;33",
    "unknown": "35",
    "unread": "35",
    "given": "2",
    "note": "1",
    "strong": "1",
    "faint": "2",
    "margin": "1;34",
}
_NARROWEST = 30


class Styled(NamedTuple):
    text: str
    style: str


Line = tuple[str | Styled, ...]


def printable(text: str) -> str:
    """`text` with each control or invisible character replaced by one harmless one."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


def display_width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


@dataclass(frozen=True)
class Console:
    colour: bool = False
    columns: int | None = None
    """The terminal's width. Without one, lines are not wrapped."""

    def text(self, lines: Iterable[Line]) -> str:
        return "".join("".join(map(self._piece, line)).rstrip() + "\n" for line in lines)

    def hanging(self, lead: Line, text: str, style: str = "") -> list[Line]:
        """`text` after `lead`, wrapped so that it stays clear of it."""
        indent = sum(len(piece if isinstance(piece, str) else piece.text) for piece in lead)
        pieces = [text]
        if self.columns and indent + len(text) > self.columns:
            import textwrap

            room = max(self.columns - indent, _NARROWEST)
            pieces = textwrap.wrap(text, room, break_long_words=False, break_on_hyphens=False) or pieces
        return [(*lead, Styled(pieces[0], style)), *((" " * indent, Styled(p, style)) for p in pieces[1:])]

    def trailed(self, lines: list[Line], remark: str, indent: int) -> list[Line]:
        """`lines` with a faint `remark` at their end, or under them if it does not fit there."""
        if not remark:
            return lines
        used = sum(display_width(piece if isinstance(piece, str) else piece.text) for piece in lines[-1])
        if self.columns and used + len(remark) + 3 > self.columns:
            return [*lines, (" " * indent, Styled(remark, "faint"))]
        return [*lines[:-1], (*lines[-1], "   ", Styled(remark, "faint"))]

    def _piece(self, piece: str | Styled) -> str:
        if isinstance(piece, str):
            return printable(piece)
        text = printable(piece.text)
        return f"\x1b[{_CODES[piece.style]}m{text}\x1b[0m" if self.colour and piece.style else text
