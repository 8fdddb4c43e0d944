"""What the two judges have said of a claim, and of all the claims of a reading."""

from __future__ import annotations

import enum
from dataclasses import dataclass

from symverify.core.claim import Claim
from symverify.core.evidence import Evidence, Finding, NoProof, Proof
from symverify.core.reasons import Cost
from symverify.core.step import Reading

SHAPES = "the shapes do not fit"
"""The method of a counterexample that consists of sizes."""


class Status(enum.IntEnum):
    """From the worst to the best."""

    FALSE = enum.auto()
    DOUBTFUL = enum.auto()
    """Only an estimate disagrees."""
    DEGENERATE = enum.auto()
    """It is defined nowhere, or only where an unassumed equation holds."""
    CONTRADICTORY = enum.auto()
    UNTRIED = enum.auto()
    OPEN = enum.auto()
    AGREEING = enum.auto()
    """The first few trials agree, and the others were not made."""
    TESTED = enum.auto()
    PROVED = enum.auto()

    @property
    def fails(self) -> bool:
        return self <= Status.DOUBTFUL

    @property
    def holds(self) -> bool:
        return self >= Status.TESTED


_WITNESSED = (Finding.AGREED, Finding.DOUBTFUL, Finding.INCONCLUSIVE)
_WITHOUT_PROOF = {
    Finding.SEPARATED: Status.FALSE,
    Finding.DOUBTFUL: Status.DOUBTFUL,
    Finding.DEGENERATE: Status.DEGENERATE,
}


@dataclass(frozen=True)
class Answers:
    """A judge that was not asked has the answer `None`."""

    claim: Claim
    proof: Proof | NoProof | None = None
    evidence: Evidence | None = None
    is_searched: bool = False
    """Whether the numeric judge has made all its trials."""

    @property
    def status(self) -> Status:
        if self.evidence is None:
            return Status.UNTRIED
        finding = self.evidence.finding
        if isinstance(self.proof, Proof):
            if finding is Finding.SEPARATED:
                return Status.CONTRADICTORY
            if self.is_witnessed:
                return Status.PROVED
        if finding is Finding.AGREED:
            return Status.TESTED if self.is_searched else Status.AGREEING
        return _WITHOUT_PROOF.get(finding, Status.OPEN)

    @property
    def is_witnessed(self) -> bool:
        """Whether a point was found that meets the facts, and at which both sides are defined."""
        return self.evidence is not None and self.evidence.finding in _WITNESSED

    @property
    def has_shape_clash(self) -> bool:
        counterexample = self.evidence.counterexample if self.evidence else None
        return counterexample is not None and counterexample.method == SHAPES


@dataclass(frozen=True)
class Attempt:
    """A reading, with the answers on each of its claims."""

    reading: Reading
    answers: tuple[Answers, ...]
    position: int = 0
    """In the step's readings, of the one that this is or was made from."""

    @property
    def worst(self) -> Answers:
        return min(self.answers, key=lambda answers: answers.status)

    @property
    def status(self) -> Status:
        return self.worst.status

    @property
    def cost(self) -> Cost:
        return cost_of(self.reading)

    @property
    def is_witnessed(self) -> bool:
        return all(answers.is_witnessed for answers in self.answers)

    @property
    def fails_only_in_converse(self) -> bool:
        return self.reading.is_equivalence and self.worst is not self.answers[0] and self.status.fails


def cost_of(reading: Reading) -> Cost:
    """A constraint outweighs a slip: it withholds the alarm that the slip would raise."""
    costs = {guess.cost for guess in reading.guesses}
    return next((cost for cost in (Cost.CONSTRAINT, Cost.SLIP) if cost in costs), Cost.USUAL)
