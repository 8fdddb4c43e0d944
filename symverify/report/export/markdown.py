"""An export as Markdown, with only the mathematics that Quarto, Jupyter, MathJax and KaTeX all set."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from symverify.report.console import printable
from symverify.report.export.page import Cite, Display, Inline, Layout, Section, Sentence, Strong
from symverify.report.export.rows import SetLine, set_lines, small_width, with_long_formulas_displayed
from symverify.report.provenance import EXPORT_MARK
from symverify.report.typeset.formula import TEXT, Atom, safe, source
from symverify.report.typeset.prose import Math

# A backslash before a bracket or a dollar sign opens a formula in some renderers, so those become entities.
_ESCAPES = str.maketrans(
    {**{mark: "\\" + mark for mark in "*_`#"}, **{mark: f"&#{ord(mark)};" for mark in "\\[]{}$<>&|~^@"}}
)
_OPENS_A_BLOCK = re.compile(r"\A(\d*)([-+=:.)])(?=[-=:\s]|\Z)")


def document(sections: Iterable[Section], coverage: str, layout: Layout) -> Iterator[str]:
    sections = list(sections)
    writer = _Writer(sections, layout)
    yield f"<!-- {EXPORT_MARK}. -->\n"
    yield from (f"\n{block}\n" for section in sections for block in writer.blocks(section))
    yield f"\n*symverify: {coverage}*\n" if layout.standalone else f"\n<!-- {coverage} -->\n"


class _Writer:
    def __init__(self, sections: Sequence[Section], layout: Layout) -> None:
        pieces = (piece for section in sections for sentence in section.sentences for piece in sentence)
        lines = (line for piece in pieces if isinstance(piece, Display) for line in piece.lines)
        labels = [line.label for line in lines if line.label]
        self._numbers = {label: number for number, label in enumerate(labels, 1)}
        self._ems = layout.ems

    def blocks(self, section: Section) -> Iterator[str]:
        if section.title:
            yield f"### {self._text(section.title)}"
        words: list[Inline] = []
        for piece in self._pieces(section.sentences):
            if isinstance(piece, Display):
                yield from self._paragraph(words)
                yield from self._displays(set_lines(piece, self._ems))
                words.clear()
            else:
                words.append(piece)
        yield from self._paragraph(words)

    def _pieces(self, sentences: Iterable[Sentence]) -> Iterator[Inline | Display]:
        for sentence in sentences:
            yield from with_long_formulas_displayed(sentence, self._ems)
            yield " "

    def _paragraph(self, words: Sequence[Inline]) -> Iterator[str]:
        if text := self._text(words).strip():
            yield _OPENS_A_BLOCK.sub(r"\1\\\2", text)

    def _text(self, pieces: Iterable[Inline]) -> str:
        return "".join(map(self._inline, pieces))

    def _inline(self, piece: Inline) -> str:
        match piece:
            case Math():
                return f"${safe(piece.latex, 'markdown').strip() or '{}'}$"
            case Cite():
                return f"({self._numbers[piece.label]})"
            case Strong():
                return f"**{self._inline(piece.words)}**"
        return printable(piece).translate(_ESCAPES)

    def _displays(self, lines: Sequence[SetLine]) -> Iterator[str]:
        """A display has one tag and no running text, so it ends at a line with a number or a remark."""
        rows: list[str] = []
        for placed in lines:
            line = placed.line
            citations = [self._inline(Cite(label)) for label in line.cites]
            rows += (row.text(source(row.right, "markdown"), citations, "markdown") for row in placed.rows)
            rows[-1] += line.stop
            reason = line.reason
            if reason and placed.reason_fits:
                rows[-1] += f" && {self._in_formula(reason)}"
            elif reason and small_width(reason) < placed.room:
                rows.append(rf"&\quad {self._in_formula(reason)}")
            beneath = (*reason, " ") if reason and small_width(reason) >= placed.room else ()
            if line.label or line.remark or beneath or placed is lines[-1]:
                yield from self._display(rows, line.label)
                yield from self._paragraph((*beneath, *line.remark))
                rows = []

    def _display(self, rows: Sequence[str], label: str) -> Iterator[str]:
        if label:
            yield f'<span id="{label}"></span>'
        body = " \\\\\n".join(rows)
        tag = rf" \tag{{{self._numbers[label]}}}" if label else ""
        yield f"$$\n\\begin{{aligned}}\n{body}\n\\end{{aligned}}{tag}\n$$"

    def _in_formula(self, pieces: Sequence[Inline]) -> str:
        """Words and formulas side by side, since a dollar sign would end the display."""
        parts = []
        for is_math, run in groupby(pieces, key=lambda piece: isinstance(piece, Math)):
            own = [piece.latex if isinstance(piece, Math) else self._words(piece) for piece in run]
            parts.append(safe(" ".join(own), "markdown") if is_math else _as_text("".join(own)))
        return " ".join(parts)

    def _words(self, piece: str | Cite | Strong) -> str:
        if isinstance(piece, Cite):
            return self._inline(piece)
        return piece.words if isinstance(piece, Strong) else piece


def _as_text(words: str) -> str:
    return source([Atom(TEXT, words=printable(words))], "markdown")
