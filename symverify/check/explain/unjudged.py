"""The judgements on steps that have no reading. Importing this loads neither judge."""

from __future__ import annotations

from symverify.check.explain.messages import ROLES, shortened, weightiest
from symverify.core.ledger import Role
from symverify.core.printing import latex
from symverify.core.step import Step
from symverify.core.verdict import Judgement, Verdict

TOO_DEEP = Judgement(Verdict.UNKNOWN, "it is nested too deeply once its definitions are expanded")


def without_judges(step: Step) -> Judgement | None:
    """`None` if the step has to be judged."""
    if step.readings or (step.totals and step.obstacle is None):
        return None
    reading = latex(step.written) if step.written else ""
    if step.role is not Role.CLAIMS:
        return Judgement(Verdict.GIVEN, ROLES[step.role], reading=reading)
    obstacle = step.obstacle.message if step.obstacle else ""
    if step.written is None:
        return Judgement(Verdict.UNREAD, shortened(obstacle or "the notation was not understood"))
    doubt = weightiest(step.doubts)
    message = obstacle or (doubt.text if doubt else "there is no reading to check")
    return Judgement(Verdict.UNKNOWN, shortened(message), reading=reading)
