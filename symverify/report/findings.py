"""The one record behind every message to an author, in a terminal, an annotation or an editor."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from symverify.core.evidence import Counterexample
from symverify.core.ledger import LedgerEntry, Role
from symverify.core.plaintext import plain_text
from symverify.core.source import Problem, Span
from symverify.core.step import Source
from symverify.core.verdict import Checked, Result, Verdict
from symverify.report.outline import statement, why
from symverify.report.tally import counted

FAILURES = ("refuted", "suspect", "fatal", "error")
DOUBTS = ("unread", "unknown", "note")
"""Levels, most urgent first. A level is a verdict, or the severity of a problem."""

_EXCERPT_LINES = 3
_NAMED = 3
_NOUNS = {
    Role.DEFINES: "definition",
    Role.SUPPOSES: "assumption",
    Role.CITES: "cited result",
    Role.CLAIMS: "claim",
}


class Detail(NamedTuple):
    label: str
    text: str


@dataclass(frozen=True)
class Finding:
    """Everything is plain text."""

    level: str
    message: str
    span: Span
    details: tuple[Detail, ...] = ()
    hint: str | None = None
    slip: Span | None = None
    excerpt: dict[int, str] = field(default_factory=dict)
    """The source lines under `span` and `slip`, by number."""
    repeats: tuple[Span, ...] = ()
    """Other places with the same message."""
    result: Result | None = None
    """The step that it is about, if it is about one."""

    @property
    def label(self) -> str:
        return "error" if self.level == "fatal" else self.level

    @property
    def place(self) -> str:
        """Without a line, if it is about the file as a whole."""
        is_whole_file = not self.excerpt and self.span == Span(self.span.file, 1, 1, 1, 1)
        return self.span.file if is_whole_file else str(self.span)

    @property
    def headline(self) -> str:
        """All that fits on one line."""
        hint = f"; {self.hint}" if self.hint else ""
        repeats = f" (and {counted(len(self.repeats), 'more place')})" if self.repeats else ""
        return self.message + hint + repeats

    @property
    def body(self) -> list[str]:
        """The lines under the headline, which already has the hint."""
        return [f"{label}: {text}" for label, text in self.details if label != "hint"]


class Texts:
    """The lines of a source's files and cells, split when first needed."""

    def __init__(self, source: Source) -> None:
        self._texts = {(file, cell): text for file, cell, text in source.texts}
        self._lines: dict[tuple[str, int | None], list[str]] = {}

    def lines(self, span: Span) -> list[str]:
        key = span.file, span.cell
        if key not in self._lines:
            self._lines[key] = self._texts[key].split("\n") if self._texts.get(key) else []
        return self._lines[key]

    def excerpt(self, *spans: Span | None) -> dict[int, str]:
        return {
            number: line.rstrip()
            for span in filter(None, spans)
            for number, line in enumerate(self.lines(span)[span.line - 1 : span.end_line], span.line)
            if number < span.line + _EXCERPT_LINES
        }


def findings(checked: Checked, levels: Iterable[str]) -> list[Finding]:
    """The findings of these levels. A slip is one finding, however many steps it affects."""
    texts, wanted = Texts(checked.source), frozenset(levels)
    found = [of_problem(problem, texts) for problem in checked.source.problems if problem.severity in wanted]
    for slip in _slips(checked.results):
        shown = min(slip, key=_rank_in_slip)
        if shown.verdict in wanted:
            finding = of_step(shown, texts)
            echoes = _echo_notes([other for other in slip if other is not shown], shown.step.span)
            found.append(replace(finding, details=(*finding.details, *echoes)))
    return found


def _slips(results: Iterable[Result]) -> list[list[Result]]:
    """Each step with its echoes. An echo whose cause is not listed stands alone."""
    slips: list[list[Result]] = []
    by_sign: dict[Span, list[Result]] = {}
    for result in results:
        slip = by_sign.get(result.cause) if result.cause else None
        if slip is None:
            slips.append(slip := [])
        slip.append(result)
        by_sign[result.step.span] = slip
    return slips


def _rank_in_slip(result: Result) -> tuple[bool, bool, bool]:
    """The step to show is the one with the stronger verdict and, after that, the one with a hint."""
    return result.verdict not in FAILURES, result.verdict is not Verdict.REFUTED, not result.judgement.hint


def _echo_notes(echoes: list[Result], shown: Span) -> Iterator[Detail]:
    if broken := [echo.step.span for echo in echoes if echo.verdict in FAILURES]:
        yield Detail("note", f"the same slip breaks {_steps_at(broken, shown)}")
    if later := [echo.step.span for echo in echoes if echo.verdict not in FAILURES]:
        verb = "follows" if len(later) == 1 else "follow"
        yield Detail("note", f"{_steps_at(later, shown)} {verb} only from this one")


def _steps_at(signs: list[Span], here: Span) -> str:
    places = list(dict.fromkeys(line_of(sign, here) for sign in signs))
    return f"the step{'s' * (len(signs) > 1)} at {first_few(places)}"


def merged(found: Iterable[Finding]) -> list[Finding]:
    """One finding for each cause, such as an unknown macro, however often it occurs."""
    causes: dict[object, list[Finding]] = {}
    for position, finding in enumerate(found):
        cause = (finding.level, finding.message) if finding.level in (*DOUBTS, "error") else position
        causes.setdefault(cause, []).append(finding)
    return [replace(first, repeats=tuple(other.span for other in rest)) for first, *rest in causes.values()]


def of_problem(problem: Problem, texts: Texts) -> Finding:
    details = (Detail("help", problem.remedy),) if problem.remedy else ()
    excerpt = texts.excerpt(problem.span)
    return Finding(problem.severity, problem.message, problem.span, details, excerpt=excerpt)


def of_step(result: Result, texts: Texts) -> Finding:
    step, judgement = result.step, result.judgement
    span = step.obstacle.span if step.obstacle and result.verdict in DOUBTS else step.span
    slip = result.slip_span
    if slip and (slip.file, slip.cell) != (span.file, span.cell):
        slip = None
    reading = judgement.reading or statement(step)
    details = [Detail("read as", plain_text(reading))] if reading else []
    details += step_details(result)
    message = judgement.message or why(judgement) or result.verdict
    excerpt = texts.excerpt(span, slip)
    return Finding(
        result.verdict, message, span, tuple(details), judgement.hint, slip, excerpt, result=result
    )


def step_details(result: Result) -> list[Detail]:
    """What stands under a step's statement: the grounds for its verdict, then what to do about it."""
    return [detail for detail in (*grounds(result), *remedies(result)) if detail.text]


def grounds(result: Result) -> Iterator[Detail]:
    judgement = result.judgement
    yield Detail("by", why(judgement))
    yield Detail("using", listed(judgement.facts))
    yield Detail("rests on", "; ".join(entry_text(entry, result.step.span) for entry in result.rests_on))
    yield Detail("factor", plain_text(judgement.constant or ""))
    yield Detail("provided", listed(judgement.conditions))
    if judgement.counterexample:
        yield from counterexample_details(judgement.counterexample)
    elif judgement.evidence not in judgement.message:
        yield Detail("numerically", judgement.evidence)
    if result.step.note not in judgement.message:
        yield Detail("note", result.step.note)


def counterexample_details(example: Counterexample) -> Iterator[Detail]:
    yield Detail("counterexample", ", ".join(f"{name} = {value}" for name, value in example.values))
    yield Detail("left side", example.left)
    yield Detail("right side", example.right)
    yield Detail("compared by", example.method)


def remedies(result: Result) -> Iterator[Detail]:
    step, judgement = result.step, result.judgement
    yield Detail("hint", judgement.hint or "")
    if step.obstacle:
        yield Detail("help", step.obstacle.remedy)
    for declaration in judgement.declarations:
        yield Detail("to settle it", as_comment(declaration, step.span.file))


def as_comment(declaration: str, file: str) -> str:
    """A declaration as it is typed in this kind of file."""
    if is_script(file):
        return plain_text(declaration)
    if is_markdown(file):
        return f"<!-- symverify: {declaration} -->"
    return f"% symverify: {declaration}"


def short_place(span: Span, file: str) -> str:
    """For a listing of `file`, where only another file needs to be named."""
    cell = f"cell {span.cell}:" if span.cell else ""
    return f"{'' if span.file == file else span.file + ':'}{cell}{span.line}"


def line_of(span: Span, here: Span) -> str:
    """A place in words, as seen from `here`."""
    if span.file != here.file:
        return short_place(span, here.file)
    return f"line {span.line}" + (f" of cell {span.cell}" if span.cell else "")


def entry_text(entry: LedgerEntry, here: Span) -> str:
    """Such as "the assumption at line 4 (A is symmetric)"."""
    return f"the {_NOUNS[entry.role]} at {line_of(entry.at, here)}" + (
        f" ({entry.text})" if entry.text else ""
    )


def first_few(texts: Sequence[str], most: int | None = _NAMED, separator: str = ", ") -> str:
    shown = texts[:most]
    return separator.join(shown) + (
        f" and {len(texts) - len(shown):,} more" if len(shown) < len(texts) else ""
    )


def is_script(file: str) -> bool:
    return file.endswith(".py")


def is_markdown(file: str) -> bool:
    return file.lower().endswith((".md", ".markdown", ".qmd", ".rmd", ".ipynb"))


def listed(formulas: Iterable[str]) -> str:
    return ", ".join(map(plain_text, formulas))
