"""What a hearing says, as a judgement. The policy then weighs it against doubts and other readings."""

from __future__ import annotations

from symverify.check.decide.judges import Answers, Status
from symverify.core import expr as x
from symverify.core.claim import Claim
from symverify.core.conditions import conditions_of
from symverify.core.evidence import Finding, NoProof, Proof
from symverify.core.printing import latex, plain
from symverify.core.refold import refold
from symverify.core.verdict import Judgement, Verdict

_LONGEST_DIFFERENCE = 90
_VERDICTS = {
    Status.FALSE: Verdict.REFUTED,
    Status.DOUBTFUL: Verdict.SUSPECT,
    Status.DEGENERATE: Verdict.SUSPECT,
    Status.CONTRADICTORY: Verdict.UNKNOWN,
    Status.OPEN: Verdict.UNKNOWN,
    Status.TESTED: Verdict.TESTED,
    Status.PROVED: Verdict.PROVED,
}


def judgement_of(hearing: Answers) -> Judgement:
    standing, evidence = hearing.standing, hearing.evidence
    proof = hearing.proof if isinstance(hearing.proof, Proof) and hearing.holds else Proof("")
    conditions = _conditions_left(hearing.claim) if standing is Status.TESTED else proof.conditions
    return Judgement(
        _VERDICTS[standing],
        message_of(hearing),
        method=proof.method,
        rules=proof.rules,
        facts=tuple(latex(fact.statement) for fact in proof.facts),
        conditions=tuple(latex(refold(condition, hearing.claim.relation)) for condition in conditions),
        evidence=evidence.summary,
        trials=evidence.trials if evidence.finding is Finding.AGREED else 0,
        counterexample=evidence.counterexample if standing <= Status.DEGENERATE else None,
        simulation=evidence.simulation,
        reading=latex(hearing.claim.relation),
        constant=None if proof.constant is None else latex(proof.constant),
    )


def message_of(hearing: Answers) -> str:
    proof, evidence = hearing.proof, hearing.evidence
    match hearing.standing:
        case Status.PROVED:
            return ""
        case Status.TESTED:
            return f"every numeric trial agreed, but {_no_proof(proof)}"
        case Status.FALSE if hearing.has_shape_clash:
            return evidence.summary
        case Status.FALSE:
            return _failure(hearing.claim.relation, proof)
        case Status.DOUBTFUL:
            return f"{_failure(hearing.claim.relation, proof)}, going by a numeric estimate alone"
        case Status.DEGENERATE:
            return evidence.summary
        case Status.CONTRADICTORY:
            return "it has both a proof and a counterexample, which is a bug in symverify; please report it"
    if isinstance(proof, Proof):
        return f"it follows formally, but no point was found where it applies: {evidence.summary}"
    if proof.reason == evidence.summary:
        return proof.reason
    if evidence.finding is Finding.INCONCLUSIVE:
        return f"{_no_proof(proof)}, and the sides could not be compared closely enough: {evidence.summary}"
    return f"{_no_proof(proof)}, and it could not be tested: {evidence.summary}"


def _no_proof(proof: Proof | NoProof) -> str:
    reason = proof.reason if isinstance(proof, NoProof) else ""
    return f"no proof was found ({reason})" if reason else "no proof was found"


def _failure(relation: x.Relation, proof: Proof | NoProof) -> str:
    if relation.sign == "propto":
        return "the sides are not proportional"
    if relation.sign != "=":
        return "the inequality fails"
    difference = plain(proof.difference) if isinstance(proof, NoProof) and proof.difference else ""
    if 0 < len(difference) <= _LONGEST_DIFFERENCE:
        return f"the sides differ by {difference}"
    return "the sides are not equal"


def _conditions_left(claim: Claim) -> tuple[x.Expr, ...]:
    known = {fact.statement for fact in claim.facts}
    return tuple(found for found in conditions_of(claim.relation) if found not in known)
