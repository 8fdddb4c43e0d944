"""The readings of one step that are under trial, and what is known of each."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from symverify.check.decide.answers import Attempt, Status, cost_of
from symverify.check.decide.assumptions import Package, assuming
from symverify.check.decide.bearing import names_that_matter
from symverify.check.decide.judges import ExhaustedError, Judges
from symverify.check.decide.verdict import Repair, StepEvidence
from symverify.core.claim import Claim
from symverify.core.evidence import Proof
from symverify.core.expr import Expr
from symverify.core.reasons import Cost, Doubt, Guess, Weight
from symverify.core.reasons.trials import TrialDoubt
from symverify.core.step import Reading, Step
from symverify.numeric import Effort


class Candidate(NamedTuple):
    reading: Reading
    position: int
    """In the step's readings, of the one that this is or was made from."""
    assumed: Package = ()

    @property
    def claims(self) -> tuple[Claim, ...]:
        return self.reading.claims

    @property
    def cost(self) -> Cost:
        return cost_of(self.reading)

    def changed(self, claims: Iterable[Claim], guesses: Iterable[Guess] = ()) -> Candidate:
        all_guesses = tuple(dict.fromkeys((*self.reading.guesses, *guesses)))
        return self._replace(reading=replace(self.reading, claims=tuple(claims), guesses=all_guesses))

    def assuming(self, package: Package) -> Candidate:
        claims = (assuming(claim, package) for claim in self.claims)
        return self.changed(claims, (one.guess for one in package))._replace(assumed=self.assumed + package)

    def assuming_only(self, needed: Collection[Expr]) -> Candidate:
        spare = [one for one in self.assumed if one.statement not in needed]
        facts, guesses = [one.fact for one in spare], [one.guess for one in spare]
        claims = (replace(c, facts=tuple(f for f in c.facts if f not in facts)) for c in self.claims)
        kept = tuple(guess for guess in self.reading.guesses if guess not in guesses)
        return Candidate(replace(self.reading, claims=tuple(claims), guesses=kept), self.position)


class Inquiry:
    """The judges may give up at any question, so what is recorded here is sound after each one."""

    def __init__(self, step: Step, judges: Judges) -> None:
        self.step = step
        self.judges = judges
        self.candidates: list[Candidate] = []
        self.doubts = list(step.doubts)
        self.repair: Repair | None = None
        self.is_complete = False

    def add(self, candidate: Candidate) -> Candidate:
        if candidate not in self.candidates:
            self.candidates.append(candidate)
        return candidate

    def remove(self, candidate: Candidate) -> None:
        self.candidates = [other for other in self.candidates if other != candidate]

    def exchange(self, old: Candidate, new: Candidate) -> Candidate:
        self.candidates[self.candidates.index(old)] = new
        return new

    def costing(self, cost: Cost) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.cost is cost]

    def attempt(self, candidate: Candidate) -> Attempt:
        return Attempt(
            candidate.reading, tuple(map(self.judges.answers, candidate.claims)), candidate.position
        )

    def status(self, candidate: Candidate) -> Status:
        return min(self.judges.answers(claim).status for claim in candidate.claims)

    def look(self, candidate: Candidate, effort: Effort = Effort.GLANCE) -> Status:
        for claim in candidate.claims:
            is_proved = self.judges.answers(claim).status is Status.PROVED
            if not is_proved and self.judges.look(claim, effort) is Status.FALSE:
                break
        return self.status(candidate)

    def proves(self, candidate: Candidate, units: int) -> bool:
        """Leaves a reading that is proved with only the assumptions that the proof needs."""
        if not all(self.judges.seek_proof(claim, units) is Status.PROVED for claim in candidate.claims):
            return False
        proofs = (self.judges.answers(claim).proof for claim in candidate.claims)
        cited = {fact.statement for proof in proofs if isinstance(proof, Proof) for fact in proof.facts}
        if any(one.statement not in cited for one in candidate.assumed):
            with suppress(ExhaustedError):
                if self.proves(lean := candidate.assuming_only(cited), units):
                    self.exchange(candidate, lean)
        return True

    def evidence(self) -> StepEvidence:
        attempts = tuple(map(self.attempt, self.candidates))
        repair = self.repair
        if repair is not None:
            repair = replace(
                repair, attempt=self.attempt(Candidate(repair.attempt.reading, repair.attempt.position))
            )
        doubts = tuple(dict.fromkeys(self.doubts))
        evidence = StepEvidence(self.step.role, attempts, doubts, (), repair, self.is_complete)
        first = evidence.first
        if first is None or first.status > Status.DEGENERATE:
            return evidence
        doubts += tuple(_doubts_from_readings(first, attempts))
        serious = [doubt for doubt in doubts if doubt.weight is Weight.SERIOUS]
        if first.status is Status.DEGENERATE:
            # No reason that the text gives makes a formula defined. Another meaning of a name might.
            serious = [doubt for doubt in serious if doubt.names]
        if any(doubt.names for doubt in serious) and not first.worst.has_shape_clash:
            names = names_that_matter(first.worst)
            serious = [doubt for doubt in serious if not doubt.names or doubt.names & names]
        return replace(evidence, doubts=doubts, bearing=tuple(serious))


def _doubts_from_readings(first: Attempt, attempts: Iterable[Attempt]) -> Iterator[Doubt]:
    for guess in first.reading.guesses:
        is_serious = guess.names or first.worst.has_shape_clash
        yield Doubt(TrialDoubt.GUESSED if is_serious else TrialDoubt.LIKELY, (guess.text,), names=guess.names)
    for other in attempts:
        if other.reading.can_refute and other is not first and other.status > Status.FALSE:
            yield Doubt(TrialDoubt.OTHER_READING, (other.worst.claim.relation,))
            return
