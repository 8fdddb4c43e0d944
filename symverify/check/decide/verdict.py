"""The verdict on a step, as a pure function of the evidence. It calls no judge."""

from __future__ import annotations

import enum
from dataclasses import dataclass
from typing import NamedTuple

from symverify.check.decide.answers import Attempt, Status
from symverify.core.expr import Expr, Relation
from symverify.core.ledger import Role
from symverify.core.reasons import Cost, Doubt, Guess, Weight
from symverify.core.verdict import Verdict


@dataclass(frozen=True)
class Repair:
    """A small change after which a failing reading was seen to hold."""

    attempt: Attempt
    """The reading that fails."""
    relation: Relation
    words: str = ""
    path: tuple[int, ...] = ()
    """Through `children`, from the failing relation to the node that changes. Empty for its sign."""
    replacement: Expr | None = None
    """`None` if the change is not confined to that node."""
    factor: Expr | None = None
    """The right side over the left, if that is the same number everywhere."""
    guesses: tuple[Guess, ...] = ()
    """What must be assumed, if the relation itself needs no change."""
    is_of_total: bool = False
    """Whether what fails is not the step, but that its density sums to 1."""


@dataclass(frozen=True)
class StepEvidence:
    role: Role
    attempts: tuple[Attempt, ...]
    """The likeliest reading first."""
    doubts: tuple[Doubt, ...] = ()
    bearing: tuple[Doubt, ...] = ()
    """The serious doubts that could explain why the sides of the first reading differ."""
    repair: Repair | None = None
    """Beside a doubt that bears, only one that unseen context could hardly mimic."""
    is_complete: bool = True
    """False if the budget ran out before every reading and usual assumption had been tried."""

    @property
    def first(self) -> Attempt | None:
        return next((attempt for attempt in self.attempts if attempt.reading.can_refute), None)


class Ground(enum.Enum):
    """The rows of the table of verdicts, in the order in which they apply."""

    CONTRADICTION = enum.auto(), Verdict.UNKNOWN
    PROOF = enum.auto(), Verdict.PROVED
    NO_CLAIM = enum.auto(), Verdict.GIVEN
    TRIALS = enum.auto(), Verdict.TESTED
    CONSTRAINT = enum.auto(), Verdict.UNKNOWN
    SILENCED = enum.auto(), Verdict.UNKNOWN
    OUT_OF_BUDGET = enum.auto(), Verdict.UNKNOWN
    SLIP = enum.auto(), Verdict.SUSPECT
    COUNTEREXAMPLE = enum.auto(), Verdict.REFUTED
    UNEXPLAINED = enum.auto(), Verdict.SUSPECT
    REPAIR = enum.auto(), Verdict.SUSPECT
    UNDECIDED = enum.auto(), Verdict.UNKNOWN

    def __init__(self, _: object, verdict: Verdict) -> None:
        self.verdict = verdict
        self.is_alarm = verdict in (Verdict.REFUTED, Verdict.SUSPECT)


class Ruling(NamedTuple):
    ground: Ground
    attempt: Attempt | None
    """The reading that it rests on."""


def verdict(evidence: StepEvidence) -> Ruling:
    attempts, first = evidence.attempts, evidence.first

    def reaching(status: Status, cost: Cost) -> Attempt | None:
        """A reading that leaves context out counts only with a proof."""
        found = (a for a in attempts if a.status >= status and a.cost is cost)
        return next((a for a in found if a.reading.can_refute or a.status is Status.PROVED), None)

    if found := next((attempt for attempt in attempts if attempt.status is Status.CONTRADICTORY), None):
        return Ruling(Ground.CONTRADICTION, found)
    if found := reaching(Status.PROVED, Cost.USUAL):
        return Ruling(Ground.PROOF, found)
    if evidence.role is not Role.CLAIMS:
        return (
            Ruling(Ground.REPAIR, evidence.repair.attempt)
            if evidence.repair
            else Ruling(Ground.NO_CLAIM, None)
        )
    if found := reaching(Status.TESTED, Cost.USUAL):
        return Ruling(Ground.TRIALS, found)
    if found := reaching(Status.TESTED, Cost.CONSTRAINT):
        return Ruling(Ground.CONSTRAINT, found)
    if any(doubt.weight is Weight.SILENCING for doubt in evidence.doubts):
        return Ruling(Ground.SILENCED, first)
    if not evidence.is_complete:
        return Ruling(Ground.OUT_OF_BUDGET, first)
    if found := reaching(Status.TESTED, Cost.SLIP):
        return Ruling(Ground.SLIP, found)
    if (
        first
        and not evidence.doubts
        and all(a.status is Status.FALSE for a in attempts if a.reading.can_refute)
    ):
        return Ruling(Ground.COUNTEREXAMPLE, first)
    needs_repair = any(doubt.weight is Weight.MODERATE for doubt in evidence.doubts) and not evidence.repair
    if first and first.status <= Status.DEGENERATE and not evidence.bearing and not needs_repair:
        return Ruling(Ground.UNEXPLAINED, first)
    if evidence.repair:
        return Ruling(Ground.REPAIR, evidence.repair.attempt)
    return Ruling(Ground.UNDECIDED, first)
