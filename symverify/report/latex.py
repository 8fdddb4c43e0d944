"""Checked steps as LaTeX that needs only amsmath and amssymb. No step but a proved one looks verified."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from symverify.core.ledger import Role
from symverify.core.step import Passage
from symverify.core.verdict import Checked, Result, Verdict
from symverify.report.escaping import escaped
from symverify.report.formula import parse, safe, source
from symverify.report.linebreak import broken, width
from symverify.report.outline import Row, chains, heading, row, setting, why
from symverify.report.tally import Tally, is_fatal

_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,amssymb}
\setlength{\textwidth}{%dpt}
\setlength{\oddsidemargin}{\dimexpr(\paperwidth-\textwidth)/2-1in\relax}
\sloppy
\allowdisplaybreaks
\begin{document}
"""
_POINTS_IN_EM = 10
_SIGN_EMS = 2.4
_SMALL_LETTER_EMS = 0.42
_DEFINE = "Define"
_NEXT_ROW = " \\\\\n  "
_STANDING = (Verdict.PROVED, Verdict.GIVEN)
_MARKS = {
    Verdict.TESTED: "Not proved, only tested",
    Verdict.REFUTED: "Refuted",
    Verdict.SUSPECT: "Not verified, suspect",
    Verdict.UNKNOWN: "Not verified, unknown",
    Verdict.UNREAD: "Not verified, unread",
}


@dataclass(frozen=True)
class Layout:
    standalone: bool
    reasons: bool
    """Whether each proved step says why it holds."""
    points: int
    """The width of the text."""
    format: Literal["latex", "markdown"] = "latex"

    @property
    def ems(self) -> float:
        return self.points / _POINTS_IN_EM


class _Line(NamedTuple):
    row: Row
    caption: str = ""
    remark: str = ""
    """LaTeX, unlike the caption."""


def export(checked: Iterable[Checked], layout: Layout) -> Iterator[str]:
    tally = Tally()
    yield f"% Written by symverify. Needs \\usepackage{{amsmath,amssymb}}.\n"
    if layout.standalone:
        yield _PREAMBLE % layout.points
    for one in checked:
        tally.include(one)
        for problem in filter(is_fatal, one.source.problems):
            yield f"\n\\noindent\\textbf{{Not verified:}} {escaped(f'{problem.span}: {problem.message}')}\n"
        for passage, results in one.passages:
            if results:
                yield "\n" + "".join(line + "\n" for line in _passage(passage, results, layout))
    if layout.standalone:
        yield f"\n\\bigskip\\noindent{{\\footnotesize symverify: {escaped(tally.coverage())}}}\n"
        yield "\\end{document}\n"
    else:
        yield f"% {tally.coverage()}\n"


def _passage(passage: Passage, results: Sequence[Result], layout: Layout) -> Iterator[str]:
    yield (
        rf"\paragraph*{{{escaped(heading(passage))}}}\leavevmode"
        if passage.title
        else r"\par\medskip\noindent"
    )
    if passage.description:
        yield escaped(passage.description)
    known = setting(passage.steps)
    if known.variables:
        yield f"Let {_in_words(known.variables)}."
    if known.assumptions:
        yield f"Assume {_in_words(known.assumptions)}."
    if known.definitions:
        yield "Recall that"
        yield from _display([_Line(definition) for definition in known.definitions], layout, ".")
    for lead, alike in groupby(chains(results), key=lambda chain: _lead(chain[0])):
        runs = list(alike)
        runs = [[result for chain in runs for result in chain]] if lead == _DEFINE else runs
        for run in runs:
            yield from _run(run, lead if run is runs[0] else "and", "." if run is runs[-1] else ",", layout)


def _lead(first: Result) -> str:
    """The words that bring in a chain. They claim nothing, since the chain may be wrong."""
    if first.step.written is None:
        return ""
    if first.verdict is Verdict.GIVEN:
        return _DEFINE if first.step.role is Role.DEFINES else "Suppose that"
    return "Hence" if first.step.concludes else "Now"


def _run(results: Sequence[Result], lead: str, stop: str, layout: Layout) -> Iterator[str]:
    """A clause of a sentence, from its `lead` to its `stop`."""
    first = results[0]
    if first.step.written is None:
        yield rf"\par\noindent{{\footnotesize Line {first.step.span.line}. {_remark(first, layout)}}}\par"
        return
    yield lead
    rows = [(result, row(result.step, whole=result is first)) for result in results]
    lines = [_line(result, written, layout) for result, written in rows if written]
    holding = [result.judgement for result in results if result.verdict in (Verdict.PROVED, Verdict.TESTED)]
    conditions = list(dict.fromkeys(one for judgement in holding for one in judgement.conditions))
    yield from _display(lines, layout, "," if conditions else stop)
    if conditions:
        yield f"provided {_in_words(conditions)}{stop}"


def _line(result: Result, written: Row, layout: Layout) -> _Line:
    if result.verdict not in _STANDING:
        written = written._replace(sign=rf"\overset{{?}}{{{written.sign}}}")
    caption = result.step.caption
    if result.verdict is Verdict.GIVEN and result.step.role is not Role.DEFINES:
        caption = f"given: {caption}" if caption else "given"
    return _Line(written, caption, _remark(result, layout))


def _in_words(formulas: Sequence[str]) -> str:
    *most, last = (f"${safe(formula)}$" for formula in formulas)
    return f"{', '.join(most)} and {last}" if most else last


def _display(lines: Sequence[_Line], layout: Layout, stop: str) -> Iterator[str]:
    lefts = [parse(line.row.left) for line in lines]
    rights = [parse(line.row.right) for line in lines]
    # A left side stands before the signs unless it would crowd the right sides. Then it goes above them.
    allowed = min(max(layout.ems - _SIGN_EMS - max(map(width, rights)), layout.ems / 4), layout.ems / 2)
    room = layout.ems - _SIGN_EMS - max((w for w in map(width, lefts) if w <= allowed), default=0)
    above = [broken(left, room) if width(left) > allowed else [] for left in lefts]
    sides = [broken(right, room) for right in rights]
    spare = room - max(width(part) for parts in above + sides for part in parts)
    rows = []
    stops = ["," if line.row.left else "" for line in lines[1:]] + [stop]
    for line, left, raised, (first, *rest), mark in zip(lines, lefts, above, sides, stops, strict=True):
        rows += [f"&{source(part)}" for part in raised]
        rows.append(f"{'' if raised else source(left)} &{line.row.sign} {source(first)}".strip())
        rows += [rf"&\qquad {source(part)}" for part in rest]
        rows[-1] += mark + _annotation(line, room, spare)
    yield r"\begin{align*}"
    yield "  " + _NEXT_ROW.join(rows)
    yield r"\end{align*}"


def _annotation(line: _Line, room: float, spare: float) -> str:
    """The caption goes at the margin if it fits, and otherwise beneath, with the remark."""
    tag, beneath = "", line.remark
    if line.caption and len(line.caption) * _SMALL_LETTER_EMS + 2 < spare:
        tag = rf" \tag*{{\footnotesize\itshape {escaped(line.caption)}}}"
    elif line.caption:
        beneath = rf"\textit{{({escaped(line.caption)})}} {beneath}".strip()
    if not beneath:
        return tag
    if len(beneath) * _SMALL_LETTER_EMS < room:
        return rf"{tag}{_NEXT_ROW}&\quad \text{{\footnotesize {beneath}}}"
    return rf"{tag}{_NEXT_ROW}&\quad \parbox[t]{{{room:.0f}em}}{{\raggedright\footnotesize {beneath}\strut}}"


def _remark(result: Result, layout: Layout) -> str:
    judgement = result.judgement
    parts = []
    if result.verdict in _MARKS:
        parts += [rf"\textbf{{{_MARKS[result.verdict]}.}}", _sentence(judgement.message)]
        if judgement.counterexample:
            example = judgement.counterexample
            values = ", ".join(f"{name} = {value}" for name, value in example.values)
            sides = f"the left side is {example.left} and the right side {example.right}"
            parts.append(_sentence(f"at {values}, {sides}" if values else sides))
        parts.append(_sentence(judgement.hint or ""))
    elif layout.reasons and result.verdict is Verdict.PROVED:
        using = f", using {_in_words(judgement.facts)}" if judgement.facts else ""
        parts.append(f"By {escaped(why(judgement))}{using}.")
    if judgement.constant:
        parts.append(f"The factor is ${safe(judgement.constant)}$.")
    return " ".join(filter(None, parts))


def _sentence(text: str) -> str:
    if text.partition(" ")[0].isascii() and text[:2].isalpha():
        text = text[0].upper() + text[1:]
    return escaped(text if not text or text.endswith((".", "!", "?")) else text + ".")
