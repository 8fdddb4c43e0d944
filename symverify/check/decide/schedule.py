"""Gathering the evidence on a step: cheap rounds over all its readings before any dear one.

1. Three points for each reading, and a brief search for a proof where they do not refute it.
2. A longer search, where the trials agree.
3. For the best reading that agrees, the full search and all the trials.
4. If none holds, rounding, usual assumptions and classic slips, each as a further reading.
5. A repair.

It stops as soon as nothing that is still open could change the verdict.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from symverify.check.decide import assumptions, earlier
from symverify.check.decide.answers import Attempt, Status, cost_of
from symverify.check.decide.assumptions import Package, assuming
from symverify.check.decide.bearing import names_that_matter
from symverify.check.decide.judges import BRIEF_PROOF, PROOF_UNIT, ExhaustedError, Judges
from symverify.check.decide.repairs import likeliest_repair, telling_repair
from symverify.check.decide.symmetric_derivatives import other_conventions
from symverify.check.decide.tied_variables import tie_that_matters
from symverify.check.decide.tolerances import approximation, rounded_readings
from symverify.check.decide.verdict import Ground, Repair, StepEvidence, verdict
from symverify.core.claim import Claim
from symverify.core.evidence import Proof
from symverify.core.ledger import Role
from symverify.core.reasons import Cost, Doubt, Guess, Weight
from symverify.core.reasons.trials import TrialDoubt, TrialGuess
from symverify.core.shapes import ShapeError, shape_of
from symverify.core.step import Reading, Step
from symverify.core.traverse import rational_value
from symverify.core.verdict import Verdict
from symverify.numeric import Effort
from symverify.prove import FULL_UNITS, QUICK_UNITS


class Limits(NamedTuple):
    step: int
    """All the work on a step, in the numeric judge's units."""
    full_proof: int
    """The longest search for a proof, in the prover's units."""
    witness: Effort
    """How hard to look for a point at which a reading is defined."""


MARKED = Limits(6_000_000, FULL_UNITS, Effort.SEARCH)
UNMARKED = Limits(1_800_000, 70_000, Effort.CROSS_CHECK)
"""A book has thousands of unmarked steps, and most that are not proved quickly lack context, not time."""

_KEPT_FOR_TRIALS = 300_000
_MOST_RESCUED = 4
"""Readings of a step to which usual assumptions are added, before one alarm needs them all."""


class _Candidate(NamedTuple):
    reading: Reading
    position: int

    def changed(self, claims: Iterable[Claim], guesses: Iterable[Guess] = ()) -> _Candidate:
        all_guesses = tuple(dict.fromkeys((*self.reading.guesses, *guesses)))
        return self._replace(reading=replace(self.reading, claims=tuple(claims), guesses=all_guesses))

    def assuming(self, package: Package) -> _Candidate:
        return self.changed(
            (assuming(claim, package) for claim in self.reading.claims), (a.guess for a in package)
        )


def investigate(step: Step) -> StepEvidence:
    return _Schedule(step).run()


class _Schedule:
    def __init__(self, step: Step) -> None:
        self.step = step
        self.limits = UNMARKED if step.unmarked else MARKED
        self.judges = Judges(self.limits.step)
        self.candidates: list[_Candidate] = []
        self.doubts = list(step.doubts)
        self.repair: Repair | None = None
        self.is_complete = False

    def run(self) -> StepEvidence:
        with suppress(ExhaustedError):
            self._prepare()
            if not self._upholds(self.candidates):
                self._rescues()
            self.is_complete = True
            self._mend()
        self._show()
        return self._evidence()

    # What is known

    def _attempt(self, candidate: _Candidate) -> Attempt:
        answers = tuple(map(self.judges.answers, candidate.reading.claims))
        return Attempt(candidate.reading, answers, candidate.position)

    def _status(self, candidate: _Candidate) -> Status:
        return min(self.judges.answers(claim).status for claim in candidate.reading.claims)

    def _evidence(self) -> StepEvidence:
        attempts = tuple(map(self._attempt, self.candidates))
        evidence = StepEvidence(
            self.step.role, attempts, tuple(self.doubts), (), self.repair, self.is_complete
        )
        first = evidence.first
        if first is None or first.status > Status.DEGENERATE:
            return evidence
        doubts = (*self.doubts, *_doubts_from_readings(first, attempts))
        names = names_that_matter(first.worst)
        serious = (doubt for doubt in doubts if doubt.weight is Weight.SERIOUS)
        bearing = tuple(d for d in serious if not d.names or d.names & names or first.worst.has_shape_clash)
        return replace(evidence, doubts=doubts, bearing=bearing)

    # Asking the judges about all the claims of a reading, until one falls short

    def _look(self, candidate: _Candidate, effort: Effort = Effort.GLANCE) -> Status:
        for claim in candidate.reading.claims:
            if (
                self.judges.answers(claim).status is not Status.PROVED
                and self.judges.look(claim, effort) is Status.FALSE
            ):
                break
        return self._status(candidate)

    def _proves(self, candidate: _Candidate, units: int) -> bool:
        """Leaves a reading that is proved with no more earlier claims than it needs."""
        claims = candidate.reading.claims
        if not all(self.judges.seek_proof(claim, units) is Status.PROVED for claim in claims):
            return False
        if self._only_narrows(candidate):
            return False
        self.judges.left = max(self.judges.left, _KEPT_FOR_TRIALS)
        self._replace(candidate, candidate.changed(earlier.leanest(claim, self.judges) for claim in claims))
        return True

    def _only_narrows(self, candidate: _Candidate) -> bool:
        """Such a reading is put back to what it claims without the earlier claims."""
        claims = candidate.reading.claims
        bare = candidate.changed(earlier.without(claim, earlier.results_in(claim)) for claim in claims)
        if bare == candidate:
            return False
        # It must not count if the budget ends before this is known.
        place = self.candidates.index(candidate)
        self.candidates[place] = bare
        if any(earlier.only_narrows(claim, self.judges) for claim in claims):
            return True
        self.candidates[place] = candidate
        return False

    def _replace(self, old: _Candidate, new: _Candidate) -> None:
        self.candidates[self.candidates.index(old)] = new

    # The readings

    def _prepare(self) -> None:
        held_fixed: list[Guess] = []
        for position, reading in enumerate(self.step.readings):
            candidate = self._as_exact_claims(_Candidate(reading, position))
            if candidate is None:
                continue
            ties = (tie_that_matters(claim, self.judges) for claim in candidate.reading.claims)
            if tie := next(filter(None, ties), None):
                names = frozenset([tie.dependent.name])
                if tie.is_evident or not self.step.unmarked:
                    kind = TrialDoubt.TIED_MEMBERS if tie.is_among_members else TrialDoubt.TIED
                    subjects = (tie.variable,) if tie.is_among_members else (tie.dependent, tie.variable)
                    self.doubts.append(Doubt(kind, subjects, names=names))
                    if position == 0:
                        return
                    continue
                others = "the rest" if tie.is_among_members else tie.dependent
                guess = Guess(TrialGuess.HELD_FIXED, (others, tie.variable), names=names)
                # The other readings may leave out the equation that the first one has.
                held_fixed += [guess] * (position == 0)
                candidate = candidate.changed(candidate.reading.claims, [guess])
            candidate = candidate.changed(candidate.reading.claims, held_fixed)
            if all(candidate.reading != other.reading for other in self.candidates):
                self.candidates.append(candidate)

    def _as_exact_claims(self, candidate: _Candidate) -> _Candidate | None:
        claims: list[Claim] = []
        for claim in candidate.reading.claims:
            claim = replace(earlier.with_sound_results(claim), lemmas=())
            if claim.relation.sign != "approx" or not _fits(claim):
                claims.append(claim)
                continue
            exact, doubt = approximation(claim)
            if candidate.position == 0 or exact:
                self.doubts.append(doubt)
            if not exact:
                return None
            claims += exact
        return candidate.changed(claims)

    # Rounds 1 to 3

    def _upholds(self, candidates: list[_Candidate]) -> bool:
        """Whether one of these readings is proved, or agrees in every trial, with only usual guesses."""
        usual = sorted((one for one in candidates if cost_of(one.reading) is Cost.USUAL), key=_preference)
        for units in (BRIEF_PROOF, QUICK_UNITS):
            for candidate in self._in_turn(usual, units):
                if self._proves(candidate, units):
                    return True
        return self.step.role is Role.CLAIMS and self._upholds_at_length(usual)

    def _in_turn(self, candidates: list[_Candidate], units: int) -> Iterator[_Candidate]:
        """Those that are worth a search of this length. One waits while another agrees with fewer guesses."""
        agreeing: list[set[Guess]] = []
        is_brief, may_be_open = units == BRIEF_PROOF, self.step.role is Role.CLAIMS
        for candidate in candidates:
            guesses = set(candidate.reading.guesses)
            if candidate not in self.candidates or (is_brief and any(fewer < guesses for fewer in agreeing)):
                continue
            status = self._look(candidate)
            if status is Status.AGREEING and not is_brief:
                status = self._look(candidate, Effort.CROSS_CHECK)
            if status >= Status.AGREEING:
                agreeing.append(guesses)
                yield candidate
            elif status in (Status.OPEN, Status.DOUBTFUL):
                if not (is_brief or may_be_open):
                    continue
                may_be_open = may_be_open and not self.step.unmarked
                yield candidate

    def _upholds_at_length(self, candidates: list[_Candidate]) -> bool:
        for candidate in candidates:
            if candidate not in self.candidates or not candidate.reading.can_refute:
                continue
            if self._status(candidate) is Status.OPEN:
                self._look(candidate, self.limits.witness)
            if self._status(candidate) >= Status.AGREEING and self._only_narrows(candidate):
                continue
            # A false inequality often fails only in a region that takes a search to find.
            is_order = any(claim.relation.sign not in ("=", "propto") for claim in candidate.reading.claims)
            if is_order and self._status(candidate) is Status.AGREEING:
                self._look(candidate, Effort.SEARCH)
            if self._is_worth_a_full_search(candidate) and self._proves_at_length(candidate, candidates):
                return True
            if self._status(candidate) >= Status.AGREEING:
                self.judges.left = max(self.judges.left, 1)
                if self._look(candidate, Effort.SEARCH).holds:
                    return True
        return False

    def _is_worth_a_full_search(self, candidate: _Candidate) -> bool:
        attempt = self._attempt(candidate)
        if attempt.status >= Status.AGREEING:
            return True
        return (
            not self.step.unmarked
            and attempt.status > Status.FALSE
            and all(a.is_witnessed for a in attempt.answers)
        )

    def _proves_at_length(self, candidate: _Candidate, others: list[_Candidate]) -> bool:
        """Tries the reading, then the same with the usual signs, then those that add earlier claims to it."""
        if self.step.unmarked and self._proves_with_signs(candidate):
            return True
        helped = [
            one
            for one in others
            if one != candidate and one.reading.uses and self._status(one) >= Status.AGREEING
        ]
        own = self.step.readings[candidate.position].claims
        if any(claim.lemmas for claim in own) and len(own) == 1 == len(candidate.reading.claims):
            claim = replace(candidate.reading.claims[0], lemmas=own[0].lemmas)
            with_lemmas = candidate.changed([earlier.with_lemmas(claim, self.judges)])
            if with_lemmas != candidate:
                self.candidates.append(with_lemmas)
                helped.append(with_lemmas)
                if self._proves(with_lemmas, QUICK_UNITS):
                    return True
        for one in (candidate, *helped[:1]):
            units = min(self.limits.full_proof, (self.judges.left - _KEPT_FOR_TRIALS) // PROOF_UNIT)
            if units > QUICK_UNITS and one in self.candidates and self._proves(one, units):
                return True
        return False

    def _proves_with_signs(self, candidate: _Candidate) -> bool:
        """Integrals and series often converge only for some signs, which trials do not notice."""
        claim = candidate.reading.claims[0]
        for package in islice(
            self._permitted(assumptions.usual_signs(claim, self.step.undeclared), claim), 2
        ):
            signed = candidate.assuming(package)
            if cost_of(signed.reading) is not Cost.USUAL:
                break
            if self._proves(self._added(signed), QUICK_UNITS):
                proofs = (self.judges.answers(one).proof for one in signed.reading.claims)
                cited = {fact.statement for p in proofs if isinstance(p, Proof) for fact in p.facts}
                needed = candidate.assuming(tuple(one for one in package if one.statement in cited))
                if needed not in self.candidates and self._proves(self._added(needed), QUICK_UNITS):
                    self.candidates = [other for other in self.candidates if other != signed]
                return True
        return False

    def _added(self, candidate: _Candidate) -> _Candidate:
        if candidate not in self.candidates:
            self.candidates.append(candidate)
        return candidate

    def _permitted(self, packages: Iterable[Package], claim: Claim) -> Iterator[Package]:
        return assumptions.permitted(packages, claim, self.step.excluded)

    # Round 4

    def _rescues(self) -> bool:
        """Whether the step holds in some way that was not written down."""
        if self.step.role is not Role.CLAIMS:
            return False
        stated = list(self.candidates)
        failing = [one for one in stated if cost_of(one.reading) is Cost.USUAL and self._can_be_rescued(one)]
        if self.step.unmarked:
            for candidate in failing[:_MOST_RESCUED]:
                for further in (*self._rounded(candidate), *self._signed(candidate)):
                    if self._upholds([self._added(further)]):
                        return True
        waiting = [one for one in self.candidates if cost_of(one.reading) is Cost.CONSTRAINT]
        return (
            self._any_holds(waiting)
            or any(self._any_holds(self._constrained(candidate)) for candidate in failing[:1])
            or self._any_holds([one for one in self.candidates if cost_of(one.reading) is Cost.SLIP])
        )

    def _can_be_rescued(self, candidate: _Candidate) -> bool:
        attempt = self._attempt(candidate)
        return candidate.reading.can_refute and attempt.status.fails and not attempt.worst.has_shape_clash

    def _failing_claim(self, candidate: _Candidate) -> Claim:
        return self._attempt(candidate).worst.claim

    def _rounded(self, candidate: _Candidate) -> Iterator[_Candidate]:
        if len(candidate.reading.claims) == 1:
            for guess, claims in rounded_readings(candidate.reading.claims[0]):
                further = candidate.changed(claims, [guess])
                if self._look(further) >= Status.AGREEING:
                    yield further

    def _signed(self, candidate: _Candidate) -> Iterator[_Candidate]:
        claim = self._failing_claim(candidate)
        packages = self._permitted(assumptions.usual_signs(claim, self.step.undeclared), claim)
        yield from map(
            candidate.assuming, islice(assumptions.those_that_help(claim, packages, self.judges), 2)
        )

    def _constrained(self, candidate: _Candidate) -> Iterator[_Candidate]:
        claim = self._failing_claim(candidate)
        for guess, other in other_conventions(claim):
            yield candidate.changed([other], [guess])
        if self.step.unmarked:
            packages = self._permitted(assumptions.usual_constraints(claim, self.step.undeclared), claim)
            yield from map(candidate.assuming, assumptions.those_that_help(claim, packages, self.judges))

    def _any_holds(self, candidates: Iterable[_Candidate]) -> bool:
        for candidate in candidates:
            holds = all(self.judges.confirm(claim).holds for claim in candidate.reading.claims)
            if holds and cost_of(candidate.reading) is Cost.CONSTRAINT and self._both_sides_vanish(candidate):
                constraints = [guess for guess in candidate.reading.guesses if guess.cost is Cost.CONSTRAINT]
                self.doubts.append(
                    Doubt(TrialDoubt.BOTH_VANISH, (" and ".join(g.text for g in constraints),))
                )
                self.candidates = [other for other in self.candidates if other != candidate]
            elif self._status(candidate) is not Status.FALSE or candidate in self.candidates:
                self._added(candidate)
                if holds:
                    return True
        return False

    def _both_sides_vanish(self, candidate: _Candidate) -> bool:
        """A guess that makes two formulas 0 would excuse any factor between them, and so explains nothing."""
        claim = candidate.reading.claims[0]
        relation = claim.relation
        if (
            relation.sign != "="
            or self.step.concludes
            or any(rational_value(side) is not None for side in relation.children)
        ):
            return False
        doubled = replace(claim, relation=relation.replace(left=2 * relation.left))
        return self.judges.look(doubled) is Status.AGREEING

    # Round 5

    def _mend(self) -> None:
        evidence = self._evidence()
        ground, first = verdict(evidence).ground, evidence.first
        if ground is Ground.UNDECIDED:
            failing = [one for one in evidence.attempts if one.status.fails and one.cost is Cost.USUAL]
            self.repair = telling_repair(failing, self.step, self.judges)
            if (
                self.repair is None
                and first
                and first.status.fails
                and all(doubt.names for doubt in evidence.bearing)
            ):
                self.judges.simplify_difference(first.worst.claim)
        if verdict(self._evidence()).ground.verdict not in (Verdict.REFUTED, Verdict.SUSPECT):
            return
        # An alarm needs the step to fail under the usual assumptions in its other readings too.
        self.is_complete = False
        others = [
            one for one in self.candidates if cost_of(one.reading) is Cost.USUAL and self._can_be_rescued(one)
        ]
        is_excused = ground is not Ground.SLIP and any(
            self._any_holds(self._constrained(one)) for one in others[1:_MOST_RESCUED]
        )
        self.is_complete = True
        if (
            not is_excused
            and self.repair is None
            and first
            and first.status.fails
            and ground is not Ground.SLIP
        ):
            self.repair = likeliest_repair(first, self.step, self.judges)

    def _show(self) -> None:
        """Prepares the evidence that will be shown. If a counterexample is withdrawn, so is its repair."""
        evidence = self._evidence()
        ground, attempt = verdict(evidence)
        if ground is Ground.SLIP:
            attempt = evidence.first
        if attempt and ground.verdict in (Verdict.REFUTED, Verdict.SUSPECT):
            if not self.judges.show(attempt.worst.claim).fails:
                self.repair = None
            elif self.repair is None:
                self.judges.simplify_difference(attempt.worst.claim)
            if self.repair:
                shown = self._attempt(_Candidate(self.repair.attempt.reading, self.repair.attempt.position))
                self.repair = replace(self.repair, attempt=shown)
        elif attempt and attempt.status.holds and not self.step.unmarked:
            self.judges.show(attempt.answers[0].claim)


def _preference(candidate: _Candidate) -> tuple[int, bool, bool]:
    """Fewer guesses first, then no earlier claims, then the small readings that leave context out."""
    reading = candidate.reading
    return len(reading.guesses), any(map(earlier.results_in, reading.claims)), reading.can_refute


def _fits(claim: Claim) -> bool:
    try:
        shape_of(claim.relation)
    except ShapeError:
        return False
    return True


def _doubts_from_readings(first: Attempt, attempts: Iterable[Attempt]) -> Iterator[Doubt]:
    for guess in first.reading.guesses:
        is_serious = guess.names or first.worst.has_shape_clash
        yield Doubt(TrialDoubt.GUESSED if is_serious else TrialDoubt.LIKELY, (guess.text,), names=guess.names)
    for other in attempts:
        if other.reading.can_refute and other is not first and other.status > Status.FALSE:
            yield Doubt(TrialDoubt.OTHER_READING, (other.worst.claim.relation,))
            return
