"""What a reviewer is told of a whole run: what to look at, the theorems, and what was not checked."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from symverify.core.ledger import Role
from symverify.core.source import Span
from symverify.core.verdict import Checked, Result, Verdict
from symverify.report import findings as f
from symverify.report.findings import DOUBTS, FAILURES, Detail, Finding
from symverify.report.tally import Tally, counted
from symverify.report.theorems import Theorem, theorems

_UNDECIDED = (Verdict.UNKNOWN, Verdict.UNREAD)


class Offer(NamedTuple):
    """A declaration, as it is typed, and the undecided steps that were seen to hold with it."""

    comment: str
    places: list[Span]


@dataclass
class Overview:
    tally: Tally = field(default_factory=Tally)
    theorems: list[Theorem] = field(default_factory=list)
    undecided_by_file: Counter[str] = field(default_factory=Counter)
    resting: int = 0
    """How many proved steps use a claim or a cited result that is not proved."""
    _findings: list[Finding] = field(default_factory=list)
    _offers: dict[tuple[str, str], list[Span]] = field(default_factory=dict)

    def include(self, checked: Checked) -> None:
        self.tally.include(checked)
        self.theorems += theorems(checked)
        self._findings += f.findings(checked, FAILURES + DOUBTS)
        for result in checked:
            span = result.step.span
            if result.verdict is Verdict.PROVED:
                self.resting += any(entry.role is not Role.SUPPOSES for entry in result.rests_on)
            elif result.verdict in _UNDECIDED:
                self.undecided_by_file[span.file] += 1
                for declaration in result.judgement.declarations:
                    self._offers.setdefault((span.file, declaration), []).append(span)

    @property
    def failures(self) -> list[Finding]:
        return self._most_urgent_first(FAILURES)

    @property
    def doubts(self) -> list[Finding]:
        return self._most_urgent_first(DOUBTS)

    @property
    def commonest_doubts(self) -> list[Finding]:
        return sorted(self.doubts, key=lambda finding: -len(finding.repeats))

    @property
    def offers(self) -> list[Offer]:
        """Those that concern the most steps first."""
        found = [Offer(f.as_comment(text, file), places) for (file, text), places in self._offers.items()]
        return sorted(found, key=lambda offer: -len(offer.places))

    @property
    def not_checked(self) -> str:
        claims = self.tally.steps - self.tally.verdicts[Verdict.GIVEN]
        return f"{self.undecided_by_file.total():,} of {counted(claims, 'claim')}"

    @property
    def theorems_reached(self) -> str:
        reached = sum(theorem.is_reached for theorem in self.theorems)
        conditional = sum(theorem.is_conditional for theorem in self.theorems)
        caveat = f", {conditional:,} of them only from unproved claims" if conditional else ""
        return f"{reached:,} of {len(self.theorems):,} reached{caveat}"

    @property
    def caveat(self) -> str:
        verb = "rests" if self.resting == 1 else "rest"
        text = f"{counted(self.resting, 'proved step')} {verb} on a cited result or an unproved claim."
        return text if self.resting else ""

    def _most_urgent_first(self, levels: tuple[str, ...]) -> list[Finding]:
        found = f.merged(finding for finding in self._findings if finding.level in levels)
        return sorted(found, key=lambda finding: levels.index(finding.level))


def theorem_details(theorem: Theorem, most: int | None = None) -> Iterator[Detail]:
    def places(results: Iterable[Result]) -> str:
        found = (f"{f.line_of(result.step.span, theorem.at)} ({result.verdict})" for result in results)
        return f.first_few(list(dict.fromkeys(found)), most)

    if not theorem.is_reached:
        unproved = places(one for one in theorem.conclusions if one.verdict is not Verdict.PROVED)
        yield Detail("conclusion", unproved or f"not {'wholly ' * bool(theorem.conclusions)}checked")
    if entries := [f.entry_text(entry, theorem.at) for entry in theorem.rests_on]:
        yield Detail("rests on", f.first_few(entries, most, "; "))
    if theorem.open_steps:
        yield Detail("open in its proof", places(theorem.open_steps))
