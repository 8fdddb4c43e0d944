"""The verdicts that need neither judge."""

from __future__ import annotations

from symverify.core.ledger import Role
from symverify.core.printing import latex
from symverify.core.step import Step
from symverify.core.verdict import Judgement, Verdict

TOO_DEEP = Judgement(Verdict.UNKNOWN, "it is nested too deeply once its definitions are expanded")


def routine_judgement(step: Step) -> Judgement | None:
    """`None` if the step has to be judged."""
    obstacle = step.obstacle.message if step.obstacle else ""
    if step.written is None and step.role is Role.CLAIMS:
        return Judgement(Verdict.UNREAD, obstacle or "the notation was not understood")
    is_approximate = step.written is not None and step.written.sign == "approx"
    if step.readings and not is_approximate:
        return None
    if step.role is not Role.CLAIMS:
        return given(step)
    message = "an approximation makes no exact claim" if is_approximate else obstacle
    declarations = tuple(dict.fromkeys(doubt.declaration for doubt in step.doubts if doubt.declaration))
    return Judgement(
        Verdict.UNKNOWN,
        message or "; ".join(doubt.text for doubt in step.doubts) or "there is no reading to check",
        declarations=declarations,
        reading=_reading(step),
    )


def given(step: Step) -> Judgement:
    return Judgement(
        Verdict.GIVEN, "a definition" if step.role is Role.DEFINES else "a premise", reading=_reading(step)
    )


def _reading(step: Step) -> str:
    return latex(step.written) if step.written else ""
