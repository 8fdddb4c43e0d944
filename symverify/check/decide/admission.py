"""A step's readings as the judges can take them: with `≈` made exact, and ties between names noted."""

from __future__ import annotations

from dataclasses import replace

from symverify.check.decide.answers import Status
from symverify.check.decide.earlier import with_sound_results
from symverify.check.decide.inquiry import Candidate, Inquiry
from symverify.check.decide.real_unknowns import over_the_reals
from symverify.check.decide.tied_variables import Tie, free_to_vary, tie_that_matters
from symverify.check.decide.tolerances import as_equation
from symverify.core.reasons import Doubt, Guess
from symverify.core.reasons.trials import TrialDoubt, TrialGuess


def admit_readings(inquiry: Inquiry) -> None:
    """Some readings leave out an equation that another has, so they share its ties."""
    shared: list[Guess] = []
    for position, reading in enumerate(inquiry.step.readings):
        candidate = _made_exact(Candidate(reading, position), inquiry)
        if candidate is None:
            continue
        candidate = _solvable(candidate, inquiry)
        # A converse has the step itself as a premise, which ties nothing.
        own = candidate.claims[:1] if reading.is_equivalence else candidate.claims
        tie = next(filter(None, (tie_that_matters(claim, inquiry.judges) for claim in own)), None)
        if tie and (tie.is_evident or not inquiry.step.unmarked):
            inquiry.doubts.append(_as_doubt(tie))
            if position == 0 or (tie.is_evident and not reading.guesses):
                inquiry.candidates.clear()
                return
            continue
        guesses = [_as_guess(tie)] if tie else shared
        shared = guesses if position == 0 else shared
        inquiry.add(
            candidate.changed((free_to_vary(claim, tie is not None) for claim in candidate.claims), guesses)
        )


def _made_exact(candidate: Candidate, inquiry: Inquiry) -> Candidate | None:
    claims = [with_sound_results(claim) for claim in candidate.claims]
    if all(claim.relation.sign != "approx" for claim in claims):
        return candidate.changed(claims)
    equations = [equation for claim in claims if (equation := as_equation(claim))]
    if len(equations) == len(claims):
        inquiry.doubts.append(Doubt(TrialDoubt.APPROXIMATION))
        return candidate.changed(equations)
    if candidate.position == 0:
        inquiry.doubts.append(Doubt(TrialDoubt.NO_LIMIT))
    return None


def _solvable(candidate: Candidate, inquiry: Inquiry) -> Candidate:
    real = (
        over_the_reals(candidate.claims[0]) if inquiry.step.unmarked and len(candidate.claims) == 1 else None
    )
    if real is None or inquiry.look(candidate) is not Status.OPEN or inquiry.attempt(candidate).is_witnessed:
        return candidate
    inquiry.doubts.append(Doubt(TrialDoubt.WHOLE_UNKNOWNS))
    moved = dict(zip(candidate.claims[0].facts, real.facts, strict=False))
    uses = (replace(use, facts=tuple(moved.get(f, f) for f in use.facts)) for use in candidate.reading.uses)
    return candidate._replace(reading=replace(candidate.reading, claims=(real,), uses=tuple(uses)))


def _as_doubt(tie: Tie) -> Doubt:
    if tie.is_among_members:
        return Doubt(TrialDoubt.TIED_MEMBERS, (tie.variable,))
    return Doubt(TrialDoubt.TIED, (tie.dependent, tie.variable))


def _as_guess(tie: Tie) -> Guess:
    """An author who differentiates under a constraint, as for a Lagrangian, holds the other names fixed."""
    others = "the rest" if tie.is_among_members else tie.dependent
    return Guess(TrialGuess.HELD_FIXED, (others, tie.variable), names=frozenset([tie.dependent.name]))
