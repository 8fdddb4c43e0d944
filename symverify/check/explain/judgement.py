"""From a step to its judgement: the evidence is gathered, then weighed, then put into words."""

from __future__ import annotations

from symverify.check.decide.schedule import investigate
from symverify.check.explain.unjudged import TOO_DEEP, without_judges
from symverify.check.explain.wording import worded
from symverify.core.claim import Claim
from symverify.core.ledger import Role
from symverify.core.source import Span
from symverify.core.step import Reading, Step
from symverify.core.verdict import Judgement

_NOWHERE = Span("", 1, 1, 1, 1)


def judge(step: Step) -> Judgement:
    """In this process, with no limit on time or memory."""
    try:
        return without_judges(step) or worded(step, investigate(step))
    except RecursionError:
        return TOO_DEEP


def judge_claim(claim: Claim) -> Judgement:
    return judge(Step(_NOWHERE, Role.CLAIMS, claim.relation, (Reading((claim,)),)))
