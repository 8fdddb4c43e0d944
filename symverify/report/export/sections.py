"""A checked passage as the text of a paper: its setting, then its chains, joined into sentences."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, cycle, groupby

from symverify.core import expr as x
from symverify.core.ledger import Region, RegionKind, Role
from symverify.core.printing import fill, latex
from symverify.core.step import Source, Step
from symverify.core.traverse import contains
from symverify.core.verdict import Checked, Result, Verdict
from symverify.report.export import remarks
from symverify.report.export.citations import Citations
from symverify.report.export.page import Display, Inline, Layout, Line, Section, Sentence, Strong, cited
from symverify.report.outline import heading, row
from symverify.report.tally import is_fatal
from symverify.report.typeset.prose import (
    Math,
    Phrase,
    formulas_in_a_list,
    in_a_list,
    with_mathematics,
    with_words,
)
from symverify.report.wording.premises import Premises, assumptions
from symverify.report.wording.statements import clause, clauses, quantifiers
from symverify.report.wording.variables import variables

_LEADS = {Role.DEFINES: "Define", Role.CITES: "It is known that"}


@dataclass
class _Run:
    """The steps of one display."""

    role: Role
    setting: list[Phrase]
    """The sentences that must come before it."""
    results: dict[int, Result] = field(default_factory=dict)
    """By position in the source."""
    supposing: str = ""

    @property
    def first(self) -> Step:
        return next(iter(self.results.values())).step

    @property
    def last(self) -> int:
        return max(self.results)

    @property
    def conditions(self) -> list[str]:
        holding = (one for one in self.results.values() if one.verdict in (Verdict.PROVED, Verdict.TESTED))
        return list(dict.fromkeys(condition for one in holding for condition in one.judgement.conditions))


def sections(checked: Checked, layout: Layout, labels: set[str]) -> Iterator[Section]:
    for problem in filter(is_fatal, checked.source.problems):
        yield Section((), ((Strong("Not verified:"), f" {problem.span}: {problem.message}"),))
    citations, positions = Citations(checked, labels), count()
    for passage, results in checked.passages:
        title, description = heading(passage), passage.description
        # A supposition ends with its theorem, example or case, so each of those has a setting of its own.
        for region, part in groupby(results, key=lambda result: _region(result.step, checked.source)):
            text = _Text({next(positions): result for result in part}, citations, layout)
            titles = filter(None, dict.fromkeys([title, region.title if region else ""]))
            opening = [with_mathematics(description)] if description else []
            yield Section(with_mathematics(": ".join(titles)), (*opening, *text.sentences()))
            title = description = ""


def _region(step: Step, source: Source) -> Region | None:
    region = None if step.entry is None else source.ledger[step.entry].region
    return None if region is None or region.kind in (RegionKind.DOCUMENT, RegionKind.HEADING) else region


class _Text:
    def __init__(self, results: dict[int, Result], citations: Citations, layout: Layout) -> None:
        self._citations, self._layout = citations, layout
        self._recalled = citations.recalled_by(results)
        recalled = [tree for one in self._recalled for tree in (one.statement, *one.hypotheses)]
        self._premises = Premises([result.step for result in results.values()], recalled)
        self._notation = self._premises.notation
        self._concluding = cycle(("Hence", "Therefore"))
        self._opening = self._premises.opening()
        self._runs = self._in_runs(results)
        self._claims = [run for run in self._runs if run.role is Role.CLAIMS and run.first.written]
        assumed = set(map(latex, assumptions([result.step for result in results.values()])))
        self._needing: dict[str, list[_Run]] = {}
        for run in self._claims:
            for condition in (one for one in run.conditions if one not in assumed):
                self._needing.setdefault(condition, []).append(run)

    def sentences(self) -> Iterator[Sentence]:
        # These cite chains, which must know their labels before they are set.
        closing = list(self._shared_conditions())
        yield from ((*sentence, ".") for sentence in self._opening)
        yield from self._recollections()
        for before, run in zip([None, *self._runs], self._runs, strict=False):
            yield from ((*sentence, ".") for sentence in run.setting)
            yield from self._run(run, before)
        yield from closing

    def _in_runs(self, results: dict[int, Result]) -> list[_Run]:
        """A display ends where the role changes, so that no claim seems part of a supposition."""
        runs: list[_Run] = []
        for position, result in results.items():
            step = result.step
            role = _role(result)
            setting = self._premises.before(step)
            goes_on = runs and runs[-1].role is role and runs[-1].first.written and step.written
            is_alone = step.quantified or (runs and runs[-1].first.quantified)
            if not goes_on or setting or is_alone or (role is Role.CLAIMS and not step.continues):
                supposing = self._premises.supposing() if role is Role.SUPPOSES else ""
                runs.append(_Run(role, setting, supposing=supposing))
            runs[-1].results[position] = result
        return runs

    def _recollections(self) -> Iterator[Sentence]:
        lines = [
            Line(fill(one.name, one.parameters), ":=", self._notation.latex(one.body))
            for one in self._premises.recalled_definitions
        ]
        if lines:
            yield "Recall that", _punctuated(lines, ".")
        for statement, hypotheses, is_proved in self._recalled:
            lead = "It was shown elsewhere that " if is_proved else "We use without proof that "
            needs = in_a_list(clauses(hypotheses, self._notation))
            yield lead, *clause(statement, self._notation), *((" whenever ", *needs) if needs else ()), "."

    def _run(self, run: _Run, before: _Run | None) -> Iterator[Sentence]:
        results = list(run.results.values())
        if run.first.written is None:
            yield f"Line {run.first.span.line}: ", *remarks.remark(results[0], self._layout.reasons)
            return
        lines = [
            self._line(position, result, result is results[0]) for position, result in run.results.items()
        ]
        tail = list(self._tail(run))
        after = [piece for part in tail for piece in (*part, ", ")]
        yield (
            self._lead(run, before),
            _punctuated(lines, "," if tail else "."),
            *after[:-1],
            *["."][: len(tail)],
        )
        for factor in dict.fromkeys(filter(None, (result.judgement.constant for result in results))):
            yield "The factor of proportionality is ", Math(factor), "."

    def _lead(self, run: _Run, before: _Run | None) -> str:
        if run.role is not Role.CLAIMS:
            return run.supposing or _LEADS[run.role]
        if run.first.concludes and before:
            if any(reading.is_equivalence for reading in run.first.readings[:1]):
                return "Equivalently,"
            return next(self._concluding)
        if before is None or before.role is not Role.CLAIMS or run.setting:
            return "Then"
        return "Finally," if run is self._runs[-1] and len(self._claims) > 2 else "Next,"

    def _line(self, position: int, result: Result, whole: bool) -> Line:
        written = row(result.step, whole, self._notation.latex)
        assert written is not None
        sign = rf"\overset{{?}}{{{written.sign}}}" if result.verdict in remarks.MARKS else written.sign
        return Line(
            written.left,
            sign,
            written.right,
            label=self._citations.label(position),
            reason=remarks.reason(result),
            cites=tuple(self._citations.cited_by(position)),
            remark=remarks.remark(result, self._layout.reasons),
        )

    def _tail(self, run: _Run) -> Iterator[Phrase]:
        """The clauses after a display."""
        if run.first.quantified:
            yield quantifiers(run.first.quantified, self._notation)[1]
        yield from dict.fromkeys(part for one in run.results.values() for part in _held_constant(one.step))
        if own := [one for one in run.conditions if len(self._needing.get(one, ())) == 1]:
            yield "provided that ", *_conditions(own)

    def _shared_conditions(self) -> Iterator[Sentence]:
        """A condition of several chains is said once, of just those chains."""
        groups: dict[tuple[int, ...], list[str]] = {}
        for condition, runs in self._needing.items():
            if len(runs) > 1:
                groups.setdefault(tuple(run.last for run in runs), []).append(condition)
        for ends, conditions in groups.items():
            subject: tuple[Inline, ...] = ("All of this holds",)
            if len(ends) < len(self._claims):
                labels = [self._citations.numbered(end) for end in ends]
                subject = ("The derivations of ", *cited(labels), " hold")
            yield *subject, " provided that ", *_conditions(conditions), "."


def _role(result: Result) -> Role:
    """What is not given was put to the test, and what is given must not read as a result."""
    if result.verdict is not Verdict.GIVEN:
        return Role.CLAIMS
    return Role.SUPPOSES if result.step.role is Role.CLAIMS else result.step.role


def _conditions(conditions: Sequence[str]) -> Phrase:
    return in_a_list([with_words(condition) for condition in conditions])


def _held_constant(step: Step) -> Iterator[Phrase]:
    """What the factor of a `∝`, or a `+ const`, is free of."""
    for claim in (reading.claims[0] for reading in step.readings[:1]):
        relation = claim.relation
        subjects: list[Phrase] = [("the factor",)] if relation.sign == "propto" else []
        subjects += [("the constant",)] if contains(relation, x.Const) else []
        for subject in subjects:
            names = claim.varied_names()
            varied = claim.vary or [one for one in variables([relation]) if one.name in names]
            shown = (one.name if isinstance(one, x.Density) else latex(one) for one in varied)
            yield (
                "where ",
                *subject,
                " does not depend on ",
                *(formulas_in_a_list(shown, "or") or ("anything",)),
            )


def _punctuated(lines: Sequence[Line], stop: str) -> Display:
    stops = ["," if line.left else "" for line in lines[1:]] + [stop]
    return Display(tuple(replace(line, stop=mark) for line, mark in zip(lines, stops, strict=True)))
