"""The evidence on a step as a judgement: what the author is told, and what `explain` adds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from symverify.check.decide.answers import Answers, Attempt, Status
from symverify.check.decide.earlier import results_in
from symverify.check.decide.verdict import Ground, StepEvidence, verdict
from symverify.check.explain.hints import with_hint
from symverify.check.explain.messages import listed, message, outcome
from symverify.core.conditions import conditions_of
from symverify.core.evidence import Finding, Proof
from symverify.core.expr import Expr
from symverify.core.printing import latex
from symverify.core.reasons import Guess
from symverify.core.refold import refold
from symverify.core.step import Step
from symverify.core.verdict import Judgement, Verdict

_ESCAPES = str.maketrans({"\\": "/", "^": " ", "~": " ", **{mark: f"\\{mark}" for mark in "{}_#$%&"}})


def worded(step: Step, evidence: StepEvidence) -> Judgement:
    ground, attempt = ruling = verdict(evidence)
    judgement = Judgement(
        ground.verdict,
        message(ruling, evidence),
        reading=_as_read(step, attempt),
        tried=_distinct(_tried(step, evidence)),
    )
    if ground is Ground.SLIP and attempt:
        judgement = replace(
            judgement, hint=f"holds if {listed(attempt.reading.guesses)}", declarations=_declarations(attempt)
        )
        attempt = evidence.first
    if attempt is None or (found := attempt.worst.evidence) is None:
        return judgement
    judgement = replace(judgement, evidence=found.summary)
    if ground is Ground.CONSTRAINT:
        return replace(judgement, declarations=_declarations(attempt))
    if ground in (Ground.PROOF, Ground.TRIALS):
        return _upheld(judgement, step, attempt)
    if ground.verdict is Verdict.UNKNOWN:
        return judgement
    judgement = replace(judgement, counterexample=found.counterexample, simulation=found.simulation)
    if attempt.fails_only_in_converse and attempt.answers[0].status.holds:
        return replace(judgement, hint="holds in one direction only, with ⇒ for ⇔")
    return with_hint(judgement, evidence.repair, step.written) if evidence.repair else judgement


def _as_read(step: Step, attempt: Attempt | None) -> str:
    """The front end's reading, not the exact claims that stand for a rounding or an approximation."""
    if attempt is not None and step.readings:
        return latex(step.readings[attempt.position].claims[0].relation)
    return latex(step.written) if step.written else ""


def _upheld(judgement: Judgement, step: Step, attempt: Attempt) -> Judgement:
    first, found = attempt.answers[0], attempt.worst.evidence
    assert found is not None
    proofs = [one.proof for one in attempt.answers if isinstance(one.proof, Proof)]
    conditions = [
        latex(refold(condition, one.claim.relation))
        for one in attempt.answers
        for condition in _conditions(one)
    ]
    judgement = replace(
        judgement,
        conditions=_distinct([*map(_as_condition, attempt.reading.guesses), *conditions]),
        trials=found.trials if found.finding is Finding.AGREED else 0,
        simulation=found.simulation,
        used=_used(attempt),
    )
    if attempt.status is not Status.PROVED:
        return judgement
    constant = proofs[0].constant
    return replace(
        judgement,
        method=proofs[0].method,
        rules=_distinct(rule for proof in proofs for rule in proof.rules),
        facts=_distinct(latex(fact.statement) for fact in proofs[0].facts if fact in first.claim.facts),
        constant=None if constant is None else latex(constant),
    )


def _conditions(answers: Answers) -> Iterable[Expr]:
    if isinstance(answers.proof, Proof):
        return answers.proof.conditions
    known = {fact.statement for fact in answers.claim.facts}
    return (found for found in conditions_of(answers.claim.relation) if found not in known)


def _as_condition(guess: Guess) -> str:
    if guess.declaration.startswith("assume "):
        return guess.declaration.removeprefix("assume ")
    return rf"\text{{{guess.text.translate(_ESCAPES)}}}"


def _used(attempt: Attempt) -> tuple[tuple[int, int], ...]:
    """What is built into the trees, and the facts that a proof cited or that trials had to meet."""
    facts = (one.proof.facts if isinstance(one.proof, Proof) else one.claim.facts for one in attempt.answers)
    needed = {fact.statement for some in facts for fact in some}
    return tuple(
        (attempt.position, number)
        for number, use in enumerate(attempt.reading.uses)
        if not use.facts or any(fact.statement in needed for fact in use.facts)
    )


def _declarations(attempt: Attempt) -> tuple[str, ...]:
    return _distinct(guess.declaration for guess in attempt.reading.guesses)


def _tried(step: Step, evidence: StepEvidence) -> Iterator[str]:
    for attempt in evidence.attempts:
        if attempt.status is not Status.UNTRIED:
            proof = attempt.worst.proof
            method = f"proved by {proof.method}" if isinstance(proof, Proof) else ""
            yield f"{_label(step, attempt)}: {outcome(attempt) or method}"
    if not any(attempt.status.holds for attempt in evidence.attempts):
        yield from (f"in doubt: {doubt.text}" for doubt in evidence.doubts)


def _label(step: Step, attempt: Attempt) -> str:
    reading = attempt.reading
    parts = [f"taking it that {listed(reading.guesses)}"] if reading.guesses else []
    if any(results_in(claim) for claim in step.readings[attempt.position].claims):
        parts.append("with earlier steps")
    elif not reading.can_refute:
        parts.append("with less context")
    return ", ".join(parts) or "as written"


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, texts)))
