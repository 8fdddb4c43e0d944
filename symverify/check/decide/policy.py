"""Moved to `explain.judgement`."""

from symverify.check.explain.judgement import judge, judge_claim
from symverify.core.step import Step
from symverify.core.verdict import Judgement

__all__ = ["decide", "judge", "judge_claim"]


def decide(step: Step) -> tuple[Judgement, None]:
    return judge(step), None
