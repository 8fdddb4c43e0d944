"""An export as LaTeX. It needs amsmath and amssymb, and graphicx if a formula had to be scaled down."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from symverify.report.export.page import Cite, Display, Inline, Layout, Section, Sentence, Strong
from symverify.report.export.rows import SetLine, set_lines, small_width, with_long_formulas_displayed
from symverify.report.provenance import EXPORT_MARK
from symverify.report.typeset.escaping import escaped
from symverify.report.typeset.formula import Formula, parse, safe, source
from symverify.report.typeset.linebreak import broken
from symverify.report.typeset.prose import Math
from symverify.report.typeset.widths import width

_PREAMBLE = r"""\documentclass{article}
\usepackage{%s}
\setlength{\textwidth}{%dpt}
\setlength{\oddsidemargin}{\dimexpr(\paperwidth-\textwidth)/2-1in\relax}
\begin{document}
"""
_SCALED = r"\resizebox"


def document(sections: Iterable[Section], coverage: str, layout: Layout) -> Iterator[str]:
    body = "".join(f"\n{_section(section, layout)}\n" for section in sections)
    packages = "amsmath,amssymb" + ",graphicx" * (_SCALED in body)
    yield f"% {EXPORT_MARK}. Needs \\usepackage{{{packages}}}.\n"
    if layout.standalone:
        yield _PREAMBLE % (packages, layout.points) + body
        yield f"\n\\bigskip\\noindent{{\\footnotesize symverify: {escaped(coverage)}}}\n\\end{{document}}\n"
    else:
        yield f"{body}\n% {coverage}\n"


def _section(section: Section, layout: Layout) -> str:
    title = rf"\paragraph*{{{_text(section.title)}}}" if section.title else r"\medskip\noindent"
    lines = (line for sentence in section.sentences for line in _sentence(sentence, layout))
    # Formulas in the text leave TeX few places to break a line, so it must be free to stretch the spaces.
    return "\n".join([r"\begin{sloppypar}\allowdisplaybreaks", title, *lines, r"\end{sloppypar}"])


def _sentence(sentence: Sentence, layout: Layout) -> Iterator[str]:
    words: list[Inline] = []
    for piece in (*with_long_formulas_displayed(sentence, layout.ems), None):
        if piece is not None and not isinstance(piece, Display):
            words.append(piece)
            continue
        if text := _text(words).strip():
            yield text
        words.clear()
        if piece:
            yield _display(set_lines(piece, layout.ems))


def _text(pieces: Iterable[Inline], room: float | None = None) -> str:
    return "".join(_inline(piece, room) for piece in pieces)


def _inline(piece: Inline, room: float | None) -> str:
    match piece:
        case Math() if room:
            parts = broken(parse(piece.latex), room)
            return " ".join(f"${_within(part, room)}$" for part in parts)
        case Math():
            return f"${safe(piece.latex) or '{}'}$"
        case Cite():
            return rf"\eqref{{{piece.label}}}"
        case Strong():
            return rf"\textbf{{{escaped(piece.words)}}}"
    return escaped(piece)


def _display(lines: Sequence[SetLine]) -> str:
    rows = [row for line in lines for row in _labelled_rows(line)]
    is_numbered = any(label for _, label in rows)
    name = "align" if is_numbered else "align*"
    ended = (
        row + (rf" \label{{{label}}}" if label else r" \notag" if is_numbered else "") for row, label in rows
    )
    body = " \\\\\n  ".join(ended)
    return f"\\begin{{{name}}}\n  {body}\n\\end{{{name}}}"


def _labelled_rows(placed: SetLine) -> Iterator[tuple[str, str]]:
    line = placed.line
    citations = [_text([Cite(label)]) for label in line.cites]
    *most, last = (row.text(_within(row.right, row.room), citations, "latex") for row in placed.rows)
    yield from ((row, "") for row in most)
    reason = line.reason
    is_beside = reason and placed.reason_fits
    yield last + line.stop + (f" && {_small(reason)}" if is_beside else ""), line.label
    for beneath in filter(None, [() if is_beside else reason, line.remark]):
        yield rf"&\quad {_small(beneath, placed.room - 1)}", ""


def _within(formula: Formula, room: float) -> str:
    if width(formula) <= room:
        return source(formula) or "{}"
    return rf"{_SCALED}{{{room:.1f}em}}{{!}}{{$\displaystyle {source(formula)}$}}"


def _small(text: Sequence[Inline], room: float | None = None) -> str:
    if room is None or small_width(text) < room:
        return rf"\text{{\footnotesize {_text(text)}}}"
    return rf"\parbox[t]{{{room:.1f}em}}{{\raggedright\footnotesize {_text(text, room)}\strut}}"
