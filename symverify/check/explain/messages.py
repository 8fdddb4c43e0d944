"""The one reason that a judgement gives, in at most 200 characters."""

from __future__ import annotations

import re
from collections.abc import Iterable

from symverify.check.decide.answers import Answers, Attempt, Status
from symverify.check.decide.verdict import Ground, Ruling, StepEvidence
from symverify.core.evidence import Finding, NoProof, Proof
from symverify.core.ledger import Role
from symverify.core.printing import plain
from symverify.core.reasons import Cost, Doubt, Guess

ROLES = {Role.DEFINES: "a definition", Role.SUPPOSES: "a premise", Role.CITES: "a cited result"}
OUT_OF_BUDGET = "the work budget ran out before every reading was tried"

_LONGEST = 200
_LONGEST_DIFFERENCE = 90
_PLACE = re.compile(r"(?:(?<=on line )|(?<=of cell ))\d+")


def message(ruling: Ruling, evidence: StepEvidence) -> str:
    ground, attempt = ruling
    if ground is Ground.NO_CLAIM:
        return ROLES[evidence.role]
    if ground is Ground.OUT_OF_BUDGET:
        return OUT_OF_BUDGET
    doubt = weightiest(evidence.doubts if ground is Ground.SILENCED else evidence.bearing or evidence.doubts)
    if attempt is None:
        return shortened(doubt.text if doubt else "it was not proved without the context that it may need")
    status = attempt.status
    match ground:
        case Ground.CONSTRAINT:
            return shortened(f"it holds if {listed(_costing(attempt, Cost.CONSTRAINT))}, which is not stated")
        case Ground.SLIP:
            return shortened(f"it holds only if {listed(_costing(attempt, Cost.SLIP))}")
        case Ground.REPAIR if evidence.repair and evidence.repair.is_of_total:
            return "it is given as a density, but does not sum or integrate to 1"
        case Ground.REPAIR if evidence.role is not Role.CLAIMS:
            return f"it would follow but for one factor, although it may be {ROLES[evidence.role]}"
        case Ground.REPAIR if status is Status.OPEN and attempt.worst.evidence:
            return shortened(attempt.worst.evidence.summary)
        case Ground.SILENCED if doubt:
            return shortened(doubt.text)
        case Ground.UNDECIDED if doubt and status <= Status.DEGENERATE:
            return _first_that_fits(f"it does not hold as it was read, but {doubt.text}", doubt.text)
        case Ground.UNEXPLAINED | Ground.REPAIR if doubt:
            whole, brief = outcome(attempt), outcome(attempt, with_difference=False)
            return _first_that_fits(f"{whole}, but {doubt.text}", f"{brief}, but {doubt.text}", whole)
    return _first_that_fits(outcome(attempt), outcome(attempt, with_difference=False))


def weightiest(doubts: Iterable[Doubt]) -> Doubt | None:
    """Among equals, one that names its subject says more than one about the whole step."""
    return max(doubts, key=lambda doubt: (doubt.weight, bool(doubt.names)), default=None)


def listed(guesses: Iterable[Guess]) -> str:
    return " and ".join(guess.text for guess in guesses)


def _costing(attempt: Attempt, cost: Cost) -> list[Guess]:
    return [guess for guess in attempt.reading.guesses if guess.cost is cost]


def outcome(attempt: Attempt, with_difference: bool = True) -> str:
    """What the judges found of one reading; nothing if it is proved."""
    text = _outcome(attempt.worst, with_difference)
    return f"in the converse, {text}" if attempt.fails_only_in_converse else text


def _outcome(answers: Answers, with_difference: bool) -> str:
    proof, evidence = answers.proof, answers.evidence
    if evidence is None:
        return "it was not tried"
    match answers.status:
        case Status.PROVED:
            return ""
        case Status.TESTED:
            return f"every numeric trial agreed, but {_no_proof(proof if with_difference else None)}"
        case Status.AGREEING:
            return "the first numeric trials agreed, and no more were made"
        case Status.FALSE if answers.has_shape_clash:
            return evidence.summary
        case Status.FALSE:
            return _failure(answers, with_difference)
        case Status.DOUBTFUL:
            return f"{_failure(answers, with_difference)}, going by a numeric estimate alone"
        case Status.DEGENERATE:
            return evidence.summary
        case Status.CONTRADICTORY:
            return "it has both a proof and a counterexample, which is a bug in symverify; please report it"
    if isinstance(proof, Proof):
        return f"it follows formally, but no point was found where it applies: {evidence.summary}"
    if proof is not None and proof.reason == evidence.summary:
        return proof.reason
    unproved = _no_proof(proof if with_difference else None)
    if evidence.finding is Finding.INCONCLUSIVE:
        return f"{unproved}, and the sides could not be compared closely enough: {evidence.summary}"
    return f"{unproved}, and it could not be tested: {evidence.summary}"


def _no_proof(proof: Proof | NoProof | None) -> str:
    reason = proof.reason if isinstance(proof, NoProof) else ""
    return f"no proof was found ({reason})" if reason else "no proof was found"


def _failure(answers: Answers, with_difference: bool) -> str:
    sign, proof = answers.claim.relation.sign, answers.proof
    if sign == "propto":
        return "the sides are not proportional"
    if sign != "=":
        return "the inequality fails"
    difference = plain(proof.difference) if isinstance(proof, NoProof) and proof.difference else ""
    if with_difference and 0 < len(difference) <= _LONGEST_DIFFERENCE:
        return f"the sides differ by {difference}"
    return "the sides are not equal"


def _fits(text: str) -> bool:
    """A place counts as five digits, so that a message is cut alike wherever its step has moved to."""
    return len(_PLACE.sub("00000", text)) <= _LONGEST


def _first_that_fits(*texts: str) -> str:
    return next(filter(_fits, texts), None) or shortened(texts[-1])


def shortened(text: str) -> str:
    """Cut after a word, unless one word is itself too long."""
    if _fits(text):
        return text
    words = text[: 2 * _LONGEST].split(" ")
    while len(words) > 1 and not _fits(" ".join(words) + " …"):
        words.pop()
    return (" ".join(words) if len(words) > 1 else words[0][: _LONGEST - 2]) + " …"
