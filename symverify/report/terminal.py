"""The report for people. It opens with what to look at, and ends with what was and was not checked."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from symverify.core.plaintext import plain_text
from symverify.core.source import Problem
from symverify.core.step import Passage, Source
from symverify.core.verdict import Checked, Result, Verdict
from symverify.report import findings as f
from symverify.report.console import Console, Line, Styled
from symverify.report.findings import FAILURES, Detail, Finding
from symverify.report.outline import agreement, chains, row
from symverify.report.overview import Overview, theorem_details
from symverify.report.snippet import snippet
from symverify.report.tally import counted
from symverify.report.theorems import Theorem
from symverify.report.typeset.prose import as_plain_text, with_mathematics
from symverify.report.wording.notation import Notation
from symverify.report.wording.premises import assumptions
from symverify.report.wording.statements import clauses, quantifiers

_FAILURES_IN_FULL = 10
_DOUBTS_IN_FULL = 3
_DOUBTS_IN_BRIEF = 5
_THEOREMS = 8
_OFFERS = 3
_PLACES = 3
_LABEL, _STANDING = 9, 13
"""The widths of the first column."""
_PLAIN = Console()


def render(checked: Iterable[Checked], verbose: bool = False) -> str:
    return "".join(report(checked, _PLAIN, verbose))


def explain_failure(result: Result, source: Source) -> str:
    return _PLAIN.text(snippet(f.of_step(result, f.Texts(source)), _PLAIN)).rstrip()


def explain_problem(problem: Problem, source: Source) -> str:
    return _PLAIN.text(snippet(f.of_problem(problem, f.Texts(source)), _PLAIN)).rstrip()


def report(
    checked: Iterable[Checked], console: Console, verbose: bool = False, strict: bool = False
) -> Iterator[str]:
    """A script lists its steps even if not `verbose`. With that or `strict`, nothing is shortened."""
    overview, listings = Overview(), []
    for one in checked:
        overview.include(one)
        if verbose or f.is_script(one.source.file):
            listings += [console.text(_listing(*passage, console, verbose)) for passage in one.passages]
    in_full = verbose or strict
    yield console.text(_failures(overview.failures, console, in_full))
    yield from listings
    yield console.text(_theorems(overview, console, in_full))
    yield console.text(_doubts(overview, console, in_full))
    if overview.caveat:
        yield console.text(console.hanging((), overview.caveat))
    yield console.text([(Styled(overview.tally.coverage(), "strong"),)])


def _failures(failures: list[Finding], console: Console, in_full: bool) -> Iterator[Line]:
    """Each one is shown, if only as a line."""
    count = len(failures) if in_full else _FAILURES_IN_FULL
    for finding in failures[:count]:
        yield from snippet(finding, console)
    for finding in failures[count:]:
        yield from _in_one_line(finding, console)
    if failures[count:]:
        yield ()


def _in_one_line(finding: Finding, console: Console) -> list[Line]:
    lead = Styled(f"{finding.label:<{_LABEL}}", finding.label)
    return console.hanging((lead,), f"{finding.span}: {finding.headline}")


def _theorems(overview: Overview, console: Console, in_full: bool) -> Iterator[Line]:
    if not overview.theorems:
        return
    yield (Styled(f"Theorems: {overview.theorems_reached}", "strong"),)
    by_urgency = sorted(overview.theorems, key=_urgency)
    shown = overview.theorems if in_full or len(by_urgency) <= _THEOREMS else by_urgency[:_THEOREMS]
    for theorem in shown:
        lead = Styled(f"{theorem.standing:<{_STANDING}}", theorem.style)
        yield from console.hanging((lead,), f"{theorem.at}: {as_plain_text(with_mathematics(theorem.title))}")
        for label, text in theorem_details(theorem, None if in_full else _PLACES):
            yield from console.hanging((" " * (_STANDING + 2),), f"{label}: {text}", "faint")
    if rest := len(by_urgency) - len(shown):
        yield (Styled(f"{'':<{_STANDING}}{rest:,} more; for all, use -v or --format html", "faint"),)
    yield ()


def _urgency(theorem: Theorem) -> tuple[bool, ...]:
    is_flagged = any(result.verdict in FAILURES for result in (*theorem.conclusions, *theorem.proof))
    return not is_flagged, not theorem.conclusions, theorem.is_reached and not theorem.is_conditional


def _doubts(overview: Overview, console: Console, in_full: bool) -> Iterator[Line]:
    doubts = overview.doubts
    if in_full or len(doubts) <= _DOUBTS_IN_FULL:
        for finding in doubts:
            yield from snippet(finding, console)
        return
    files = [f"{file} ({count:,})" for file, count in overview.undecided_by_file.most_common()]
    if files:
        where = f", in {f.first_few(files)}" if len(files) > 1 else ""
        yield from console.hanging((), f"Not checked: {overview.not_checked}{where}", "strong")
    for finding in overview.commonest_doubts[:_DOUBTS_IN_BRIEF]:
        yield from _in_one_line(finding, console)
    for comment, places in overview.offers[:_OFFERS]:
        # A declaration stays on one line, so that it can be pasted.
        steps = f"for {counted(len(places), 'step')} from {places[0]}"
        yield Styled(f"{'declare':<{_LABEL}}", "strong"), f"{steps}: {comment}"
    more = f"{counted(rest, 'more message')}; " if (rest := len(doubts[_DOUBTS_IN_BRIEF:])) else ""
    yield (Styled(f"{'':<{_LABEL}}{more}for details, use -v or `symverify explain FILE:LINE`", "faint"),)
    yield ()


def _listing(passage: Passage, results: Sequence[Result], console: Console, verbose: bool) -> Iterator[Line]:
    if not results:
        return
    first = results[0].step.span
    yield Styled(passage.title, "strong"), "  " if passage.title else "", Styled(first.file, "faint")
    width = max(len(f.short_place(result.step.span, first.file)) for result in results) + 2
    if assumed := ", ".join(map(as_plain_text, clauses(assumptions(passage.steps), Notation()))):
        yield from console.hanging((Styled(f"{'':<{width}}  assume   ", "faint"),), assumed)
    for chain in chains(results):
        for result in chain:
            place = f"{f.short_place(result.step.span, first.file):>{width}}  "
            lead = (Styled(place, "faint"), Styled(f"{result.verdict:<9}", result.verdict))
            formula = console.hanging(lead, _formula(result, whole=result is chain[0]))
            yield from console.trailed(formula, "" if verbose else _evidence_in_brief(result), width + 13)
            for label, text in _listed_details(result, verbose):
                yield from console.hanging((" " * (width + 13),), f"{label} {text}".strip(), "faint")
    yield ()


def _formula(result: Result, whole: bool) -> str:
    step = result.step
    written = row(step, whole)
    if written is None:
        return result.judgement.message
    caption = f"   ({as_plain_text(with_mathematics(step.caption))})" if step.caption else ""
    ranges = f" {as_plain_text(quantifiers(step.quantified, Notation())[1])}" if step.quantified else ""
    lead = "hence " if step.concludes and written.left else ""
    return lead + plain_text(str(written)) + ranges + caption


def _evidence_in_brief(result: Result) -> str:
    """Agreement is the usual case, and gets no line of its own."""
    brief = agreement(result.judgement) if result.verdict in (Verdict.PROVED, Verdict.TESTED) else ""
    return brief and f"[{brief}]"


def _listed_details(result: Result, verbose: bool) -> Iterator[Detail]:
    """What goes wrong is told once, among the findings, so a listing has only the grounds for the rest."""
    if result.verdict not in (Verdict.PROVED, Verdict.TESTED, Verdict.GIVEN):
        return
    if result.verdict is Verdict.TESTED or (verbose and result.judgement.message):
        yield Detail("", result.judgement.message)
    left_out = ("by", "using", "numerically") if _evidence_in_brief(result) else ("by", "using")
    for label, text in f.grounds(result):
        if text and (verbose or label not in left_out):
            yield Detail(label if label in ("by", "using", "provided", "rests on") else f"{label}:", text)
