"""Collecting pieces as they are printed: words joined into paragraphs, and regions that always nest."""

from __future__ import annotations

import re
from typing import NamedTuple

from symverify.core.source import Span
from symverify.read.scan.pieces import Begin, End, Formula, Piece, Prose
from symverify.read.scan.tokens import NOWHERE

END_OF_PROOF = "∎"
_SQUARES = frozenset((r"\square", r"\blacksquare", r"\Box", r"\qed", r"\qedsymbol", "□", "■", END_OF_PROOF))
_FILLING = frozenset((r"\hfill", r"\quad", r"\qquad", "{", "}"))
_DEEPEST = 100
"""What lies deeper belongs to the region at this depth."""
_SPACES = re.compile(r"[\s\u200b]+")
_UNICODE_SQUARES = re.compile("[□■◻◼▢]")


class FileEdge(NamedTuple):
    """Where an included file starts or ends. These are taken out before the pieces are handed on."""

    file: str
    is_start: bool


class Region(NamedTuple):
    begin: Begin
    depth: int
    index_in_page: int


class Page:
    def __init__(self) -> None:
        self.pieces: list[Piece | FileEdge] = []
        self._open: list[Region] = []
        self._words: list[str] = []
        self._first = self._last = NOWHERE

    def words(self, text: str, span: Span = NOWHERE) -> None:
        self._words.append(text)
        if span.line:
            self._first, self._last = span if self._first is NOWHERE else self._first, span

    def paragraph(self) -> None:
        self._flush("\n\n")

    def add(self, piece: Piece | FileEdge) -> None:
        if isinstance(piece, Formula) and 0 < len(piece.tokens) < 6:
            marks = {token.text for token in piece.tokens} - _FILLING
            if marks and marks <= _SQUARES:
                self.words(END_OF_PROOF, piece.span)
                return
        self._flush()
        self.pieces.append(piece)
        self._last = getattr(piece, "span", self._last)

    def begin(self, kind: str, title: str, span: Span) -> Region:
        begin = Begin(kind, title, span)
        if len(self._open) >= _DEEPEST:
            return Region(begin, len(self._open), len(self.pieces))
        self.add(begin)
        self._open.append(Region(begin, len(self._open), len(self.pieces) - 1))
        return self._open[-1]

    def end(self, region: Region) -> None:
        """Ends the regions inside it too. One that has ended already is left alone."""
        while len(self._open) > region.depth and self._open[region.depth] is region:
            self.add(End(self._open.pop().begin.kind))

    def dissolve_if_formula(self, region: Region) -> None:
        """Takes the innermost region away if it holds one formula and no words: it is a kind of display."""
        self._flush()
        if self.innermost is not region or len(self.pieces) - region.index_in_page > 12:
            return
        inside = self.pieces[region.index_in_page + 1 :]
        has_words = any(isinstance(piece, Prose) and piece.text.strip() for piece in inside)
        if sum(isinstance(piece, Formula) for piece in inside) == 1 and not has_words:
            del self.pieces[self._open.pop().index_in_page]

    @property
    def innermost(self) -> Region | None:
        return self._open[-1] if self._open else None

    def cut(self, start: int) -> list[Piece | FileEdge]:
        """Takes away what has been printed since there were `start` pieces."""
        while self._open and self._open[-1].index_in_page >= start:
            self.end(self._open[-1])
        self._flush()
        taken = self.pieces[start:]
        del self.pieces[start:]
        return taken

    def finish(self) -> None:
        self._flush()
        if self._open:
            self.end(self._open[0])

    def length(self) -> int:
        self._flush()
        return len(self.pieces)

    def _flush(self, ending: str = "") -> None:
        if not self._words and not ending:
            return
        text = _UNICODE_SQUARES.sub(END_OF_PROOF, _SPACES.sub(" ", "".join(self._words)))
        span = self._last if self._first is NOWHERE else self._first.through(self._last)
        self._words, self._first = [], NOWHERE
        last = self.pieces[-1] if self.pieces else None
        if last is None or (isinstance(last, Prose) and last.text.endswith("\n\n")):
            text = text.lstrip()
            ending = ending if text else ""
        if text := text.rstrip() + ending if ending else text:
            self.pieces.append(Prose(text, span))
