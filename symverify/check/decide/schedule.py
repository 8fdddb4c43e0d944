"""Gathering the evidence on a step: cheap rounds over all its readings before any dear one.

1. Three points for each reading, and a brief search for a proof where they do not refute it.
2. A longer search, where the trials agree.
3. For the best reading that agrees, the full search and all the trials.
4. If none holds, rounding, usual assumptions and classic slips, each as a further reading.
5. A repair.

It stops as soon as nothing that is still open could change the verdict.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from symverify.check.decide import assumptions, earlier, rescues
from symverify.check.decide.admission import admit_readings
from symverify.check.decide.answers import Status
from symverify.check.decide.bearing import has_a_stray_name
from symverify.check.decide.inquiry import Candidate, Inquiry
from symverify.check.decide.judges import BRIEF_PROOF, PROOF_UNIT, ExhaustedError, Judges, guarded
from symverify.check.decide.repairs import (
    defining_repair,
    likeliest_repair,
    normalising_repair,
    small_repair,
    stray_factor,
    telling_repair,
)
from symverify.check.decide.standing import weigh_standing
from symverify.check.decide.verdict import Ground, StepEvidence, verdict
from symverify.core import expr as x
from symverify.core.claim import Claim
from symverify.core.ledger import Role
from symverify.core.reasons import Cost, Guess, Weight
from symverify.core.reasons.argument import ArgumentDoubt
from symverify.core.step import Step
from symverify.core.traverse import contains
from symverify.numeric import Effort
from symverify.prove import FULL_UNITS, QUICK_UNITS


class Limits(NamedTuple):
    step: int
    """All the work on a step, in the numeric judge's units."""
    longer_proof: int
    full_proof: int
    """The searches of rounds 2 and 3, in the prover's units."""
    undecided: int
    """How many readings that the trials leave open get a search for a proof in each round."""


MARKED = Limits(6_000_000, QUICK_UNITS, FULL_UNITS, 8)
UNMARKED = Limits(1_200_000, 6_000, QUICK_UNITS + 1, 2)
"""A book has thousands of unmarked steps, and those that are not proved quickly lack context, not time."""
BOUNDS = Limits(3_000_000, QUICK_UNITS, 130_000, 2)
"""For an unmarked inequality, or a step under hypotheses on a function. Their proofs are searches."""

_KEPT_FOR_TRIALS = 300_000
_MOST_RESCUED = 4
"""How many of a step's readings are tried with the usual assumptions."""


def investigate(step: Step) -> StepEvidence:
    inquiry = Inquiry(step, Judges(_limits(step).step))
    with suppress(ExhaustedError):
        admit_readings(inquiry)
        is_settled = _upholds(inquiry, inquiry.costing(Cost.USUAL))
        is_claim = step.role is Role.CLAIMS
        is_settled = is_settled or (is_claim and _is_rescued(inquiry))
        inquiry.is_complete = True
        if not is_settled:
            guarded(lambda: (_seek_repair if is_claim else _seek_stray_factor)(inquiry), lambda _: None)
            guarded(lambda: _check_totals(inquiry), lambda _: None)
    _show(inquiry)
    return inquiry.evidence()


def _limits(step: Step) -> Limits:
    if not step.unmarked:
        return MARKED
    claim = step.readings[0].claims[0] if step.readings else step.totals[0]
    has_hypotheses = any(contains(fact.statement, (x.Trait, x.Every)) for fact in claim.facts)
    return BOUNDS if has_hypotheses or _is_order(claim) else UNMARKED


def _is_order(claim: Claim) -> bool:
    return claim.relation.sign not in ("=", "propto", "approx")


def _upholds(inquiry: Inquiry, candidates: list[Candidate]) -> bool:
    """Rounds 1 to 3: whether one of these readings is proved, or agrees in every trial."""
    candidates = sorted(candidates, key=_preference)
    if _proves_any(inquiry, candidates, BRIEF_PROOF):
        return True
    candidates = [_with_earlier_claims(inquiry, candidate) for candidate in candidates]
    if any(_proves_any(inquiry, candidates, n) for n in (BRIEF_PROOF, _limits(inquiry.step).longer_proof)):
        return True
    if inquiry.step.role is not Role.CLAIMS:
        return False
    return any(_upholds_at_length(inquiry, one) for one in candidates if one.reading.can_refute)


def _proves_any(inquiry: Inquiry, candidates: list[Candidate], units: int) -> bool:
    return any(
        inquiry.proves(one, units // 4 if _is_a_long_shot(inquiry, one) else units)
        for one in _worth_a_search(inquiry, candidates, units)
    )


def _is_a_long_shot(inquiry: Inquiry, candidate: Candidate) -> bool:
    """No point was found for this reading, though one was for another. A proof would lack its witness."""
    if _limits(inquiry.step) is not UNMARKED:
        return False
    witnessed = [one for one in inquiry.candidates if inquiry.judges.answers(one.claims[0]).is_witnessed]
    return bool(witnessed) and candidate not in witnessed


def _with_earlier_claims(inquiry: Inquiry, candidate: Candidate) -> Candidate:
    """Where a reading fails by itself, its trials must meet the earlier claims too."""
    if not any(map(earlier.results_in, candidate.claims)) or not inquiry.look(candidate).fails:
        return candidate
    claims = [earlier.with_results_imposed(claim, inquiry.judges) for claim in candidate.claims]
    return inquiry.exchange(candidate, candidate.changed(claims))


def _preference(candidate: Candidate) -> tuple[int, bool, bool]:
    """Fewer guesses first, then no earlier claims, then the small readings that leave context out."""
    reading = candidate.reading
    return len(reading.guesses), any(map(earlier.results_in, reading.claims)), reading.can_refute


def _worth_a_search(inquiry: Inquiry, candidates: list[Candidate], units: int) -> Iterator[Candidate]:
    """In round 1, a reading waits while another agrees with fewer guesses."""
    is_brief, step = units == BRIEF_PROOF, inquiry.step
    agreeing: list[set[Guess]] = []
    # A search that failed on one undecided reading would mostly fail as slowly on the next.
    undecided = _limits(step).undecided if is_brief or step.role is Role.CLAIMS else 0
    for candidate in candidates:
        guesses = set(candidate.reading.guesses)
        if is_brief and any(fewer < guesses for fewer in agreeing):
            continue
        status = inquiry.look(candidate)
        if status is Status.AGREEING and not is_brief:
            status = inquiry.look(candidate, Effort.CROSS_CHECK)
        if status >= Status.AGREEING:
            agreeing.append(guesses)
            yield candidate
        elif status in (Status.OPEN, Status.DOUBTFUL) and undecided > 0:
            if step.unmarked and has_a_stray_name(candidate.claims[0]):
                continue
            undecided -= 1
            if is_brief or not step.unmarked or inquiry.attempt(candidate).is_witnessed:
                yield candidate


def _upholds_at_length(inquiry: Inquiry, candidate: Candidate) -> bool:
    step = inquiry.step
    if inquiry.status(candidate) is Status.OPEN:
        if not step.unmarked:
            inquiry.look(candidate, Effort.SEARCH)
        elif candidate == inquiry.candidates[0] and all(
            doubt.weight is Weight.SLIGHT for doubt in step.doubts
        ):
            inquiry.look(candidate, Effort.CROSS_CHECK)
    # A false inequality often fails only in a region that takes a search to find.
    if any(map(_is_order, candidate.claims)) and inquiry.status(candidate) is Status.AGREEING:
        inquiry.look(candidate, Effort.SEARCH)
    attempt = inquiry.attempt(candidate)
    may_be_proved = attempt.status > Status.FALSE and attempt.is_witnessed
    if attempt.status >= Status.AGREEING or (may_be_proved and not step.unmarked):
        with suppress(ExhaustedError):
            if _proves_at_length(inquiry, candidate):
                return True
    if inquiry.status(candidate) < Status.AGREEING:
        return False
    with inquiry.judges.overdrawing():
        return inquiry.look(candidate, Effort.SEARCH).holds


def _proves_at_length(inquiry: Inquiry, candidate: Candidate) -> bool:
    """Tries the reading with the usual signs, then as it is, then one that adds earlier claims to it."""
    if inquiry.step.unmarked and _proves_with_signs(inquiry, candidate):
        return True
    others = (
        one
        for one in inquiry.costing(Cost.USUAL)
        if one != candidate and inquiry.status(one) >= Status.AGREEING
    )
    helped = (one for one in others if any(map(earlier.results_in, one.claims)))
    for one in (candidate, *islice(helped, 0 if _limits(inquiry.step) is UNMARKED else 1)):
        units = min(_limits(inquiry.step).full_proof, (inquiry.judges.left - _KEPT_FOR_TRIALS) // PROOF_UNIT)
        if units > QUICK_UNITS and inquiry.proves(one, units):
            return True
    return False


def _proves_with_signs(inquiry: Inquiry, candidate: Candidate) -> bool:
    """Integrals and series often converge only for some signs, which trials do not notice."""
    claim, step = candidate.claims[0], inquiry.step
    packages = assumptions.permitted(
        assumptions.usual_signs(claim, step.undeclared, step.excluded), claim, step.excluded
    )
    signed = (candidate.assuming(package) for package in islice(packages, 2))
    return any(
        one.cost is Cost.USUAL and inquiry.proves(inquiry.add(one), UNMARKED.longer_proof) for one in signed
    )


def _is_rescued(inquiry: Inquiry) -> bool:
    """Round 4: whether the step holds in some way that was not written down."""
    failing = rescues.failing(inquiry)
    for candidate in failing[:_MOST_RESCUED]:
        for further in chain(
            rescues.with_tolerance(inquiry, candidate), rescues.with_signs(inquiry, candidate)
        ):
            if inquiry.add(further).cost is Cost.USUAL and _upholds(inquiry, [further]):
                return True
    stated = [_with_earlier_claims(inquiry, one) for one in inquiry.costing(Cost.CONSTRAINT)]
    constrained = (further for one in failing[:1] for further in rescues.with_constraints(inquiry, one))
    return rescues.any_holds(inquiry, chain(stated, constrained, inquiry.costing(Cost.SLIP)))


def _seek_stray_factor(inquiry: Inquiry) -> None:
    """A definition or premise that would follow but for one factor is more likely a slip than new."""
    silencing = (doubt for doubt in inquiry.doubts if doubt.weight is Weight.SILENCING)
    if inquiry.step.unmarked and all(doubt.kind is ArgumentDoubt.NEW_VALUE for doubt in silencing):
        failed = map(inquiry.attempt, rescues.failing(inquiry))
        inquiry.repair = stray_factor(failed, inquiry.step, inquiry.judges)


def _check_totals(inquiry: Inquiry) -> None:
    is_silenced = any(doubt.kind is ArgumentDoubt.DENIED for doubt in inquiry.doubts)
    if inquiry.step.totals and not is_silenced and not verdict(inquiry.evidence()).ground.is_alarm:
        inquiry.repair = normalising_repair(inquiry.step, inquiry.judges)


def _seek_repair(inquiry: Inquiry) -> None:
    """Round 5. Beside a doubt that bears, a repair decides the verdict; otherwise it is only the hint."""
    weigh_standing(inquiry)
    step, judges, evidence = inquiry.step, inquiry.judges, inquiry.evidence()
    first = evidence.first
    if verdict(evidence).ground is Ground.UNDECIDED:
        failed = [one for one in evidence.attempts if one.status.fails and one.cost is Cost.USUAL]
        inquiry.repair = telling_repair(failed, step, judges)
        if first and inquiry.repair is None:
            inquiry.repair = defining_repair(first, judges)
        if first and inquiry.repair is None and all(doubt.names for doubt in evidence.bearing):
            judges.simplify_difference(first.worst.claim, BRIEF_PROOF // 3)
            if first.status.fails and not inquiry.evidence().bearing and not first.fails_only_in_converse:
                inquiry.repair = small_repair(first, step, judges)
    if not verdict(inquiry.evidence()).ground.is_alarm:
        return
    # An alarm needs the other readings to fail under the usual assumptions too.
    inquiry.is_complete = False
    others = rescues.failing(inquiry)[1:_MOST_RESCUED]
    is_excused = any(rescues.any_holds(inquiry, rescues.with_constraints(inquiry, one)) for one in others)
    inquiry.is_complete = True
    if first and first.fails_only_in_converse:
        judges.confirm(first.answers[0].claim)
    elif first and first.status.fails and not is_excused and inquiry.repair is None:
        inquiry.repair = likeliest_repair(first, step, judges)


def _show(inquiry: Inquiry) -> None:
    """Prepares the evidence that will be shown. If a counterexample is withdrawn, so is its repair."""
    judges, evidence = inquiry.judges, inquiry.evidence()
    ground, attempt = verdict(evidence)
    shown = evidence.first if ground is Ground.SLIP else attempt
    if shown and ground.is_alarm:
        if shown.status.fails and not judges.show(shown.worst.claim).fails:
            inquiry.repair = None
        judges.simplify_difference(shown.worst.claim)
    elif shown and shown.status.holds and not inquiry.step.unmarked:
        judges.show(shown.worst.claim)
