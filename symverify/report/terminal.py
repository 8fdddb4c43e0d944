"""The report for people: steps where they are wanted, then what is wrong, then one line of coverage."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from symverify.core.plaintext import plain_text
from symverify.core.source import Problem
from symverify.core.step import Passage, Source
from symverify.core.verdict import Checked, Result, Verdict
from symverify.report import findings as f
from symverify.report.console import Console, Line, Styled
from symverify.report.findings import DOUBTS, FAILURES, Detail, Finding
from symverify.report.outline import agreement, chains, row, setting
from symverify.report.snippet import snippet
from symverify.report.tally import Tally, counted

_DOUBTS_IN_FULL = 3
_DOUBTS_IN_BRIEF = 5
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
    """The report in pieces, each as soon as it is known. A script lists its steps even if not `verbose`."""
    tally = Tally()
    found: list[Finding] = []
    for one in checked:
        tally.include(one)
        found += f.findings(one, FAILURES + DOUBTS)
        if verbose or f.is_script(one.source.file):
            for passage, results in one.passages:
                yield console.text(_listing(passage, results, console, verbose))
    yield console.text(_findings(f.merged(found), console, in_full=verbose or strict))
    yield console.text([(Styled(tally.coverage(), "strong"),)])


def _findings(found: list[Finding], console: Console, in_full: bool) -> Iterator[Line]:
    order = FAILURES + DOUBTS
    found = sorted(found, key=lambda finding: order.index(finding.level))
    doubts = [finding for finding in found if finding.level in DOUBTS]
    if in_full or len(doubts) <= _DOUBTS_IN_FULL:
        doubts = []
    for finding in found[: len(found) - len(doubts)]:
        yield from snippet(finding, console)
    if doubts:
        yield from _in_brief(doubts, console)


def _in_brief(doubts: list[Finding], console: Console) -> Iterator[Line]:
    """The commonest causes of doubt, so that they cannot crowd out a refutation."""
    commonest = sorted(doubts, key=lambda finding: -len(finding.repeats))
    for finding in commonest[:_DOUBTS_IN_BRIEF]:
        lead = (Styled(f"{finding.label:<9}", finding.label),)
        yield from console.hanging(lead, f"{finding.span}: {finding.headline}")
    rest = commonest[_DOUBTS_IN_BRIEF:]
    more = f"{counted(len(rest), 'more message')}; " if rest else ""
    yield (Styled(f"{'':<9}{more}for details, use -v or `symverify explain FILE:LINE`", "faint"),)
    yield ()


def _listing(passage: Passage, results: Sequence[Result], console: Console, verbose: bool) -> Iterator[Line]:
    if not results:
        return
    first = results[0].step.span
    yield Styled(passage.title, "strong"), "  " if passage.title else "", Styled(first.file, "faint")
    width = max(len(f.short_place(result.step.span, first.file)) for result in results) + 2
    if assumptions := setting(passage.steps).assumptions:
        yield from console.hanging((Styled(f"{'':<{width}}  assume   ", "faint"),), f.listed(assumptions))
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
    caption = f"   ({step.caption})" if step.caption else ""
    return ("hence " if step.concludes and written.left else "") + plain_text(str(written)) + caption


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
            yield Detail(label if label in ("by", "using", "provided") else f"{label}:", text)
