"""The lines of a display as the rows of an alignment, none of them wider than the text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from symverify.report.export.page import Cite, Display, Inline, Line, Sentence, Strong, cited
from symverify.report.typeset.formula import Formula, Target, parse, source
from symverify.report.typeset.linebreak import INDENT, broken
from symverify.report.typeset.prose import Math, joined
from symverify.report.typeset.widths import text_width, width

_SIGN_AND_STOP = 2.0
_NUMBER = 3.0
_BEFORE_REASON = 2.0
_SMALL_TYPE = 0.87
_CITATION = "(000)"
_CITATION_ABOVE, _MOST_ABOVE = 1.5, 2
_LONGEST_INLINE = 0.8
"""As a share of the text's width."""
_LONGEST_UNBROKEN = 13.0


class Row(NamedTuple):
    left: Formula
    sign: str
    right: Formula
    room: float
    """The ems that `right` may take. It is wider only if it could not be broken."""
    is_indented: bool = False

    def text(self, right: str, citations: Iterable[str], target: Target) -> str:
        left = source(self.left, target)
        # A bracket there could be an option of the alignment, and in Markdown a sign could open a list.
        guard = "{}" if left.startswith(("[", "*", "- ", "+ ", ">")) else ""
        lead = r"\qquad" if self.is_indented else self.sign
        if self.sign and (above := ",".join(citations)):
            lead = rf"\overset{{\text{{{above}}}}}{{{lead}}}"
        return " ".join(filter(None, [guard + left, f"&{lead}", right]))


class SetLine(NamedTuple):
    line: Line
    rows: list[Row]
    reason_fits: bool
    """Whether its reason can stand beside its last row."""
    room: float
    """The ems for what stands beneath."""


def set_lines(display: Display, ems: float) -> list[SetLine]:
    """Citations join the reasons beside the lines. Where there is no room there, they go above the signs."""
    beside = _set([_citing_in_words(line) for line in display.lines], ems)
    if beside[0].reason_fits or not any(line.cites for line in display.lines):
        return beside
    lines = [line if len(line.cites) <= _MOST_ABOVE else _citing_in_words(line) for line in display.lines]
    return _set(lines, ems - _CITATION_ABOVE * max(len(line.cites) for line in lines))


def _citing_in_words(line: Line) -> Line:
    parts = [line.reason, ("by ", *cited(line.cites)) if line.cites else ()]
    return replace(line, reason=joined(filter(None, parts), " "), cites=())


def _set(lines: Sequence[Line], ems: float) -> list[SetLine]:
    ems -= _SIGN_AND_STOP + _NUMBER * any(line.label for line in lines)
    lefts, rights = [parse(line.left) for line in lines], [parse(line.right) for line in lines]
    # A left side stands before the signs unless it would crowd the right sides. Then it goes above them.
    allowed = max(ems - max(map(width, rights)), ems / 6)
    if any(line.remark for line in lines):
        allowed = min(allowed, ems / 3)
    room = ems - max((wide for wide in map(width, lefts) if wide <= allowed), default=0)
    rows = [
        list(_rows(left, line.sign, right, width(left) > allowed, room))
        for line, left, right in zip(lines, lefts, rights, strict=True)
    ]
    spare = room - max(width(row.right) + INDENT * row.is_indented for own in rows for row in own)
    # What stands beneath a line is in the column of the right sides, and would push a reason out.
    are_beside = all(small_width(line.reason) + _BEFORE_REASON < spare and not line.remark for line in lines)
    return [SetLine(line, own, are_beside, room) for line, own in zip(lines, rows, strict=True)]


def _rows(left: Formula, sign: str, right: Formula, is_raised: bool, room: float) -> Iterator[Row]:
    if is_raised:
        yield from _broken_rows((), "", left, room)
    yield from _broken_rows(() if is_raised else left, sign, right, room)


def _broken_rows(left: Formula, sign: str, right: Formula, room: float) -> Iterator[Row]:
    first, *rest = broken(right, room)
    yield Row(left, sign, first, room)
    yield from (Row((), "", part, room - INDENT, is_indented=True) for part in rest)


def small_width(text: Iterable[Inline]) -> float:
    """In the type of reasons and remarks."""
    return _SMALL_TYPE * sum(map(_inline_width, text))


def _inline_width(piece: Inline) -> float:
    match piece:
        case Math():
            return width(parse(piece.latex))
        case Cite():
            return text_width(_CITATION)
        case Strong():
            return 1.2 * text_width(piece.words)
    return text_width(piece)


def with_long_formulas_displayed(sentence: Sentence, ems: float) -> Iterator[Inline | Display]:
    pieces = list(sentence)
    for position, piece in enumerate(pieces):
        if isinstance(piece, Math) and _is_long(parse(piece.latex), ems):
            following = pieces[position + 1 : position + 2]
            after = following[0] if following and isinstance(following[0], str) else ""
            stop = after[0] if after.startswith((".", ",")) else ""
            if stop:
                pieces[position + 1] = after[1:]
            piece = Display((Line("", right=piece.latex, stop=stop),))
        yield piece


def _is_long(formula: Formula, ems: float) -> bool:
    """TeX breaks a formula in the text only between its outermost atoms."""
    widest = max((width((atom,)) for atom in formula), default=0)
    return width(formula) > _LONGEST_INLINE * ems or widest > _LONGEST_UNBROKEN
