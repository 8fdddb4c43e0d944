"""The verdict on a step: its readings are heard in turn, and doubt is resolved in the author's favour."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from symverify.check.decide import budget
from symverify.check.decide.assumptions import first_that_helps, signs_that_prove, usual_assumptions
from symverify.check.decide.judges import Answers, Status, ask_both, ask_numeric
from symverify.check.decide.negative_powers import negative_power
from symverify.check.decide.repairs import Failure, diagnose
from symverify.check.decide.rounding import rounded_readings
from symverify.check.decide.routine import TOO_DEEP, given, routine_judgement
from symverify.check.decide.symmetric_derivatives import other_conventions
from symverify.check.decide.tied_variables import tie_in
from symverify.check.explain.wording import judgement_of, message_of
from symverify.core.claim import Basis, Claim
from symverify.core.evidence import Finding, Proof
from symverify.core.expr import Apply
from symverify.core.ledger import Role
from symverify.core.printing import latex, plain
from symverify.core.reasons import Cost, Doubt, Guess, Weight
from symverify.core.reasons.trials import TrialDoubt
from symverify.core.source import Span
from symverify.core.step import Reading, Step
from symverify.core.traverse import contains, free_symbols, rational_value, walk
from symverify.core.unfold import unfold
from symverify.core.verdict import Judgement, Verdict
from symverify.numeric import Effort

_NOWHERE = Span("", 1, 1, 1, 1)
_OVER_BUDGET = Doubt(TrialDoubt.SERIOUS, (("the work budget ran out before every reading was tried"),))
_MOST_MENDED = 4
_ESCAPES = {"\\": "/", "^": " ", "~": " ", **{mark: f"\\{mark}" for mark in "{}_#$%&"}}


def judge(step: Step) -> Judgement:
    """In this process, with no limit on time or memory."""
    judgement, failure = decide(step)
    return judgement if failure is None else diagnose(judgement, failure)


def judge_claim(claim: Claim) -> Judgement:
    return judge(Step(_NOWHERE, Role.CLAIMS, claim.relation, (Reading((claim,)),)))


def decide(step: Step) -> tuple[Judgement, Failure | None]:
    """The verdict, and what to look for a slip in."""
    if judgement := routine_judgement(step):
        return judgement, None
    inquiry = _Inquiry(step)
    try:
        with budget.granted():
            judgement = inquiry.verdict()
    except RecursionError:
        return TOO_DEEP, None
    except budget.ExhaustedError:
        judgement = inquiry.verdict_so_far()
    judgement = dataclasses.replace(judgement, tried=tuple(inquiry.tried))
    return judgement, inquiry.failure(judgement)


@dataclass(frozen=True)
class _Trial:
    """A reading, with the hearing of each of its claims."""

    guesses: tuple[Guess, ...]
    hearings: tuple[Answers, ...]

    @property
    def worst(self) -> Answers:
        return min(self.hearings, key=lambda hearing: hearing.standing)

    @property
    def claims(self) -> tuple[Claim, ...]:
        return tuple(hearing.claim for hearing in self.hearings)

    @property
    def standing(self) -> Status:
        return self.worst.standing

    def of_kind(self, *costs: Cost) -> list[Guess]:
        return [guess for guess in self.guesses if guess.cost in costs]


class _Inquiry:
    def __init__(self, step: Step) -> None:
        self.shortcuts = [reading for reading in step.readings if not reading.can_refute]
        self.step = dataclasses.replace(step, readings=tuple(r for r in step.readings if r.can_refute))
        self.trials: list[_Trial] = []
        self.failed_shortcuts: list[_Trial] = []
        self.tried: list[str] = []

    def verdict(self) -> Judgement:
        may_be_given = self.step.role is not Role.CLAIMS
        is_tied = any(tie_in(claim) for reading in self.step.readings[:1] for claim in reading.claims)
        for shortcut in () if is_tied else self.shortcuts:
            trial = _Trial(shortcut.guesses, tuple(ask_both(claim, True) for claim in shortcut.claims))
            if trial.standing is Status.PROVED and not trial.of_kind(Cost.CONSTRAINT):
                return _upheld(self._record(trial.guesses, trial.hearings))
            if trial.standing is Status.FALSE and self.step.unmarked:
                self.failed_shortcuts.append(trial)
        for reading in self.step.readings:
            trial = self._try(reading, may_be_given)
            if trial.worst.holds and not trial.of_kind(Cost.CONSTRAINT):
                return _upheld(self._with_usual_signs(trial))
        if may_be_given:
            return given(self.step)
        if self.step.unmarked:
            self._try_what_goes_unsaid()
        return self._weighed()

    def verdict_so_far(self) -> Judgement:
        if self.step.role is not Role.CLAIMS:
            return given(self.step)
        if not self.trials:
            return Judgement(Verdict.UNKNOWN, _OVER_BUDGET.text)
        self.step = dataclasses.replace(self.step, doubts=(*self.step.doubts, _OVER_BUDGET))
        return self._weighed()

    def _weighed(self) -> Judgement:
        if holding := [trial for trial in self.trials if trial.worst.holds]:
            return _upheld(min(holding, key=lambda trial: len(trial.of_kind(Cost.CONSTRAINT))))
        return self._not_upheld()

    def failure(self, judgement: Judgement) -> Failure | None:
        failed = [trial for trial in self.trials if trial.standing <= Status.DOUBTFUL]
        if holding := [trial for trial in self.trials if trial.worst.holds]:
            return self._emptied(failed[0], holding[-1]) if failed else None
        candidates = [*failed[:_MOST_MENDED], *self.failed_shortcuts]
        if judgement.verdict is Verdict.GIVEN:
            return _in_turn(self._near_miss(trial, judgement) for trial in candidates)
        is_converse = bool(failed) and failed[0].worst is not failed[0].hearings[0]
        if judgement.verdict in (Verdict.REFUTED, Verdict.SUSPECT):
            is_first = bool(failed) and failed[0] is self.trials[0]
            is_explained = is_first and (failed[0].hearings[0].holds or not is_converse)
            return Failure(failed[0].claims, is_converse, self.step.written) if is_explained else None
        if is_converse or not self.trials or self._other_convention is not None:
            return None
        # No repair can be found in a reading that hides the matter in an unknown function.
        candidates.sort(key=_has_unknown_function)
        reasons = "; ".join(_distinct(doubt.text for doubt in self.step.doubts)) or "it has other readings"
        return _in_turn(
            Failure(
                trial.claims,
                False,
                self.step.written,
                _suspected(trial, reasons, judgement.declarations, judgement.tried),
                "factor" if position else "sign or number",
            )
            for position, trial in enumerate(candidates)
        )

    def _emptied(self, failed: _Trial, holding: _Trial) -> Failure | None:
        """A guess that makes both sides 0 does not explain why one is a multiple of the other."""
        claim = holding.hearings[0].claim
        relation = claim.relation
        has_number = any(rational_value(side) is not None for side in relation.children)
        is_rearranged = self.step.concludes or self.step.role is not Role.CLAIMS
        if relation.sign != "=" or has_number or is_rearranged or failed.worst.has_shape_clash:
            return None
        doubled = dataclasses.replace(claim, relation=relation.replace(left=2 * relation.left))
        if ask_numeric(doubled, Effort.GLANCE).finding is not Finding.AGREED:
            return None
        reason = f"both are 0 if {_listed(holding.guesses) or 'every premise holds'}"
        suspect = _suspected(failed, reason, ("claim",), tuple(self.tried))
        return Failure(failed.claims, False, self.step.written, suspect, "factor")

    def _near_miss(self, failed: _Trial, judgement: Judgement) -> Failure | None:
        """Nobody assumes what would follow but for one factor."""
        step, claim = self.step, failed.hearings[0].claim
        has_number = any(rational_value(side) is not None for side in claim.relation.children)
        is_formula = not has_number and len(failed.hearings) == 1
        # A short formula may well be given again with another factor.
        is_formula = is_formula and not (
            step.role is Role.DEFINES and len(free_symbols(claim.relation.right)) < 2
        )
        if not step.unmarked or not is_formula or failed.worst.has_shape_clash:
            return None
        suspect = _suspected(failed, "it may be an equation that is assumed", ("given",), judgement.tried)
        is_one_of_several = step.role is Role.DEFINES or any(
            fact.basis is Basis.PREMISE for fact in claim.facts
        )
        return Failure(
            (claim,), False, step.written, suspect, "positive factor" if is_one_of_several else "factor"
        )

    @cached_property
    def _other_convention(self) -> str | None:
        """A way to differentiate by a symmetric matrix under which the step may hold."""
        worst = self.trials[0].worst
        if worst.standing > Status.DOUBTFUL or worst.has_shape_clash:
            return None
        for text, claim in other_conventions(worst.claim):
            if ask_numeric(claim, Effort.CROSS_CHECK).finding is not Finding.SEPARATED:
                return text
        return None

    def _try(self, reading: Reading, only_if_proved: bool = False) -> _Trial:
        # A search for a proof that failed on one reading would mostly fail as slowly on the next.
        is_brief = any(trial.standing is Status.OPEN for trial in self.trials)
        is_fallback = not only_if_proved and any(trial.standing is Status.FALSE for trial in self.trials)
        hearings = [ask_both(claim, only_if_proved, is_brief or is_fallback) for claim in reading.claims]
        if is_fallback and not is_brief:
            # After a counterexample, another reading earns a long search only by passing the trials.
            hearings = [ask_both(h.claim) if h.standing is Status.TESTED else h for h in hearings]
        return self._record(reading.guesses, hearings)

    def _record(self, guesses: tuple[Guess, ...], hearings: Iterable[Answers]) -> _Trial:
        trial = _Trial(guesses, tuple(hearings))
        self.trials.append(trial)
        label = f"taking it that {_listed(guesses)}" if guesses else "as written"
        proof = trial.worst.proof
        outcome = f"proved by {proof.method}" if isinstance(proof, Proof) else ""
        self.tried.append(f"{label}: {message_of(trial.worst) or outcome}")
        return trial

    def _with_usual_signs(self, trial: _Trial) -> _Trial:
        is_worth_it = trial.standing is Status.TESTED and self.step.unmarked and len(trial.hearings) == 1
        if is_worth_it and (found := signs_that_prove(trial.worst.claim, self.step.undeclared)):
            return self._record((*trial.guesses, *(sign.guess for sign in found[0])), [found[1]])
        return trial

    def _try_what_goes_unsaid(self) -> None:
        failed = [trial for trial in self.trials if trial.standing <= Status.DOUBTFUL]
        for trial in failed:
            if len(trial.hearings) == 1 and not trial.worst.has_shape_clash:
                for reading in rounded_readings(trial.worst.claim):
                    rounded = ask_both(reading.claims[0])
                    if rounded.holds:
                        as_written = dataclasses.replace(rounded, claim=trial.worst.claim)
                        self._record(trial.guesses + reading.guesses, [as_written])
                        return
        for trial in failed:
            if self._try_usual_assumptions(trial):
                return
        if failed:
            self.tried.append("the usual unstated assumptions: none makes it hold")

    def _try_usual_assumptions(self, trial: _Trial) -> bool:
        guesses, hearings = list(trial.guesses), []
        for hearing in trial.hearings:
            if not hearing.holds:
                if hearing.has_shape_clash or hearing.standing > Status.DOUBTFUL:
                    return False
                usual = usual_assumptions(hearing.claim, self.step.undeclared)
                # To guess the step itself would prove it from nothing.
                itself = hearing.claim.relation
                packages = [tuple(a for a in one if itself not in walk(a.statement)) for one in usual]
                if (found := first_that_helps(hearing.claim, packages, tested_will_do=True)) is None:
                    return False
                guesses += [assumption.guess for assumption in found[0]]
                hearing = found[1]
                is_provable = all(guess.cost is not Cost.CONSTRAINT for guess in guesses)
                if is_provable and hearing.standing is Status.TESTED:
                    hearing = ask_both(hearing.claim)
            hearings.append(hearing)
        self._record(tuple(dict.fromkeys(guesses)), hearings)
        return True

    def _not_upheld(self) -> Judgement:
        first = self.trials[0]
        judgement = judgement_of(first.worst)
        if first.worst is not first.hearings[0]:
            judgement = dataclasses.replace(judgement, message=f"in the converse, {judgement.message}")
        if all(trial.worst.evidence.finding is Finding.NO_WITNESS for trial in self.trials) and (
            reason := negative_power(first.worst.claim.relation)
        ):
            return dataclasses.replace(judgement, verdict=Verdict.SUSPECT, message=reason)
        doubts = [*self.step.doubts, *self._doubts()]
        settling = [doubt.declaration for doubt in doubts] + [guess.declaration for guess in first.guesses]
        if not doubts:
            return judgement
        judgement = dataclasses.replace(judgement, declarations=_distinct(settling))
        reasons = "; ".join(_distinct(doubt.text for doubt in doubts))
        if judgement.verdict is Verdict.UNKNOWN:
            return dataclasses.replace(judgement, message=f"{judgement.message}; {reasons}")
        if all(doubt.weight is Weight.SLIGHT for doubt in doubts):
            message = f"{judgement.message}, but {reasons}"
            return dataclasses.replace(judgement, verdict=Verdict.SUSPECT, message=message)
        message = f"it does not hold as it was read, but {reasons}"
        return dataclasses.replace(judgement, verdict=Verdict.UNKNOWN, message=message, counterexample=None)

    def _doubts(self) -> Iterator[Doubt]:
        """What the trials themselves give as reasons not to refute."""
        first, *others = self.trials
        if first.standing > Status.DEGENERATE:
            return
        for guess in first.guesses:
            is_suspect = not first.worst.has_shape_clash
            yield Doubt(
                TrialDoubt.SLIGHT if is_suspect else TrialDoubt.SERIOUS,
                ((f"it is only a guess that {guess.text}"),),
                guess.declaration,
            )
        if undecided := next((trial for trial in others if trial.standing > Status.FALSE), None):
            text = f"it could also be read as {plain(undecided.worst.claim.relation)}, which was not refuted"
            yield Doubt(
                TrialDoubt.SLIGHT, ((text),), next((guess.declaration for guess in undecided.guesses), "")
            )
        if self._other_convention is not None:
            yield Doubt(
                TrialDoubt.SERIOUS,
                ((f"it may hold under another convention for symmetric matrices: {self._other_convention}"),),
            )


def _upheld(trial: _Trial) -> Judgement:
    if constraints := trial.of_kind(Cost.CONSTRAINT):
        return Judgement(
            Verdict.UNKNOWN,
            f"it holds if {_listed(constraints)}, which is not declared",
            evidence=trial.worst.evidence.summary,
            declarations=_distinct(guess.declaration for guess in trial.guesses),
            reading=latex(trial.hearings[0].claim.relation),
        )
    parts = [judgement_of(hearing) for hearing in trial.hearings]
    guessed = [_as_condition(guess) for guess in trial.of_kind(Cost.USUAL)]
    is_proved = trial.standing is Status.PROVED
    return dataclasses.replace(
        judgement_of(trial.worst),
        rules=_distinct(rule for part in parts for rule in part.rules if is_proved),
        facts=_distinct(fact for part in parts[:1] for fact in part.facts if is_proved),
        conditions=_distinct([*guessed, *(condition for part in parts for condition in part.conditions)]),
        reading=parts[0].reading,
    )


def _suspected(
    failed: _Trial, excuse: str, declarations: tuple[str, ...], tried: tuple[str, ...]
) -> Judgement:
    slip = judgement_of(failed.worst)
    message = f"{slip.message}, but {excuse}"
    return dataclasses.replace(
        slip, verdict=Verdict.SUSPECT, message=message, declarations=declarations, tried=tried
    )


def _in_turn(failures: Iterable[Failure | None]) -> Failure | None:
    first = None
    for failure in reversed(list(filter(None, failures))):
        first = failure._replace(otherwise=first)
    return first


def _has_unknown_function(trial: _Trial) -> bool:
    return trial.worst.has_shape_clash or contains(unfold(trial.worst.claim.relation), Apply)


def _as_condition(guess: Guess) -> str:
    if guess.declaration.startswith("assume "):
        return guess.declaration.removeprefix("assume ")
    return rf"\text{{{guess.text.translate(str.maketrans(_ESCAPES))}}}"


def _listed(guesses: Iterable[Guess]) -> str:
    return " and ".join(guess.text for guess in guesses)


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, texts)))
