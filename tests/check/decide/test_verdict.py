"""The table of verdicts, row by row, with no judge."""

import pytest

from symverify.check.decide.answers import Answers, Attempt
from symverify.check.decide.verdict import Repair, StepEvidence, verdict
from symverify.core.evidence import Evidence, Finding, NoProof, Proof
from symverify.core.ledger import Role
from symverify.core.reasons import Doubt
from tests.check.decide.made_steps import CONSTRAINT, MEANING, NOT_ASSERTED, SLIP, Doubted, claim_of, reading

CLAIM = claim_of("a = b")
PROOF = Proof("method")
SLIGHT, DENIED = Doubt(Doubted.SLIGHT, ("slight",)), Doubt(Doubted.SILENCING, ("denied",))


def attempt(finding, *guesses, proof=None, is_searched=True, can_refute=True):
    answers = Answers(CLAIM, proof or NoProof("none"), Evidence(finding, "summary"), is_searched)
    return Attempt(reading(CLAIM, *guesses, can_refute=can_refute), (answers,))


FALSE, TESTED, OPEN = map(attempt, (Finding.SEPARATED, Finding.AGREED, Finding.NO_WITNESS))
PROVED = attempt(Finding.AGREED, proof=PROOF)
FALSE_VIEW = attempt(Finding.SEPARATED, can_refute=False)
BEARING = {"doubts": (NOT_ASSERTED,), "bearing": (NOT_ASSERTED,)}


def ruled(*attempts, role=Role.CLAIMS, **rest):
    return verdict(StepEvidence(role, attempts, **rest)).ground.verdict


@pytest.mark.parametrize(
    ("finding", "with_proof", "without"),
    [
        (Finding.AGREED, "proved", "tested"),
        (Finding.SEPARATED, "unknown", "refuted"),
        (Finding.DOUBTFUL, "proved", "suspect"),
        (Finding.INCONCLUSIVE, "proved", "unknown"),
        (Finding.DEGENERATE, "suspect", "suspect"),
        (Finding.NO_WITNESS, "unknown", "unknown"),
    ],
)
def test_what_the_two_judges_come_to(finding, with_proof, without):
    assert (ruled(attempt(finding, proof=PROOF)), ruled(attempt(finding))) == (with_proof, without)


@pytest.mark.parametrize(
    ("attempts", "rest", "expected"),
    [
        ((FALSE, attempt(Finding.AGREED, MEANING, proof=PROOF)), {}, "proved"),
        ((PROVED,), {"doubts": (DENIED,), "is_complete": False}, "proved"),
        ((PROVED, attempt(Finding.SEPARATED, proof=PROOF)), {}, "unknown"),
        ((PROVED,), {"role": Role.SUPPOSES}, "proved"),
        ((TESTED,), {"role": Role.CITES}, "given"),
        ((FALSE,), {"role": Role.DEFINES}, "given"),
        ((attempt(Finding.AGREED, is_searched=False),), {}, "unknown"),
        ((OPEN, attempt(Finding.AGREED, can_refute=False)), {}, "unknown"),
        ((FALSE, attempt(Finding.AGREED, proof=PROOF, can_refute=False)), {}, "proved"),
        ((FALSE, attempt(Finding.AGREED, CONSTRAINT, proof=PROOF)), {}, "unknown"),
        ((FALSE, attempt(Finding.AGREED, SLIP, proof=PROOF)), {}, "suspect"),
        ((FALSE, attempt(Finding.AGREED, SLIP, CONSTRAINT)), {}, "unknown"),
        ((FALSE, attempt(Finding.AGREED, SLIP)), {"doubts": (DENIED,)}, "unknown"),
        ((FALSE,), {"is_complete": False}, "unknown"),
        ((FALSE, FALSE, FALSE_VIEW), {}, "refuted"),
        ((FALSE, OPEN), {}, "suspect"),
        ((OPEN, FALSE), {}, "unknown"),
        ((FALSE_VIEW,), {}, "unknown"),
        ((FALSE,), {"doubts": (SLIGHT,)}, "suspect"),
        ((FALSE,), {"doubts": (NOT_ASSERTED,)}, "suspect"),
        ((FALSE,), BEARING, "unknown"),
        ((attempt(Finding.DEGENERATE),), BEARING, "unknown"),
        ((FALSE,), {**BEARING, "repair": Repair(FALSE, CLAIM.relation)}, "suspect"),
        ((OPEN, FALSE_VIEW), {"repair": Repair(FALSE_VIEW, CLAIM.relation)}, "suspect"),
        ((FALSE,), {"doubts": (DENIED,), "repair": Repair(FALSE, CLAIM.relation)}, "unknown"),
        ((), {}, "unknown"),
    ],
)
def test_the_first_row_that_applies_wins(attempts, rest, expected):
    assert ruled(*attempts, **rest) == expected
