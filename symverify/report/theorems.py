"""Each theorem of a document: whether its conclusion was reached, and what it still rests on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from symverify.core.ledger import LedgerEntry, Region, RegionKind, Role
from symverify.core.source import Span
from symverify.core.verdict import Checked, Result, Verdict

_WEAKEST_FIRST = (Verdict.REFUTED, Verdict.SUSPECT, Verdict.UNREAD, Verdict.UNKNOWN, Verdict.TESTED)
_STANDINGS = {
    Verdict.PROVED: "reached",
    Verdict.TESTED: "only tested",
    Verdict.REFUTED: "refuted",
    Verdict.SUSPECT: "suspect",
}


@dataclass
class Theorem:
    region: Region
    at: Span
    conclusions: list[Result] = field(default_factory=list)
    proof: list[Result] = field(default_factory=list)
    is_whole: bool = True
    """Whether each of its conclusions is a listed step."""

    @property
    def title(self) -> str:
        return self.region.title or "Theorem"

    @property
    def verdict(self) -> Verdict:
        """That of its weakest conclusion. One that is no listed step counts as unknown."""
        found = {result.verdict for result in self.conclusions}
        if not (found and self.is_whole) or Verdict.GIVEN in found:
            found.add(Verdict.UNKNOWN)
        return next((verdict for verdict in _WEAKEST_FIRST if verdict in found), Verdict.PROVED)

    @property
    def is_reached(self) -> bool:
        return self.verdict is Verdict.PROVED

    @property
    def is_conditional(self) -> bool:
        """Whether it is reached only from claims that are themselves not proved."""
        return self.is_reached and any(entry.role is Role.CLAIMS for entry in self.rests_on)

    @property
    def style(self) -> Verdict:
        """The verdict in whose colour it is shown."""
        return Verdict.TESTED if self.is_conditional else self.verdict

    @property
    def standing(self) -> str:
        return "conditional" if self.is_conditional else _STANDINGS.get(self.verdict, "not reached")

    @property
    def rests_on(self) -> list[LedgerEntry]:
        """Other than its own hypotheses, which are part of what it says."""
        entries = dict.fromkeys(entry for result in self.conclusions for entry in result.rests_on)
        return [entry for entry in entries if (entry.role, entry.region) != (Role.SUPPOSES, self.region)]

    @property
    def open_steps(self) -> list[Result]:
        """The steps of its proof that are neither proved nor given."""
        return [result for result in self.proof if result.verdict in _WEAKEST_FIRST]


def theorems(checked: Checked) -> list[Theorem]:
    """Those with a listed step in their statement or proof, in source order."""
    ledger = checked.source.ledger
    found: dict[Region, Theorem] = {}
    for result in checked:
        entry = None if result.step.entry is None else ledger[result.step.entry]
        if entry is None or (region := next(_theorems_around(entry.region), None)) is None:
            continue
        theorem = found.setdefault(region, Theorem(region, region.at or entry.at))
        if _is_conclusion(entry):
            theorem.conclusions.append(result)
        elif _is_in_proof(entry.region):
            theorem.proof.append(result)
    listed = {result.step.entry for result in checked}
    for position, entry in enumerate(ledger):
        is_missing = position not in listed and _is_conclusion(entry)
        if is_missing and (stating := next(_theorems_around(entry.region))) in found:
            found[stating].is_whole = False
    return list(found.values())


def _theorems_around(region: Region | None) -> Iterator[Region]:
    while region is not None:
        if region.kind is RegionKind.THEOREM:
            yield region
        region = region.parent


def _nearest_part(region: Region) -> RegionKind:
    """An item or a case belongs to the statement or the proof that it stands in."""
    while region.kind in (RegionKind.ITEM, RegionKind.CASE) and region.parent:
        region = region.parent
    return region.kind


def _is_conclusion(entry: LedgerEntry) -> bool:
    return entry.role is Role.CLAIMS and _nearest_part(entry.region) is RegionKind.THEOREM


def _is_in_proof(region: Region) -> bool:
    return _nearest_part(region) is RegionKind.PROOF
