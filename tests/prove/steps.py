"""The prover alone on a step written in LaTeX, with no numeric check to stop a false proof."""

from symverify.core.evidence import Proof
from symverify.prove import FULL_UNITS, prove
from tests.corpus.loading import Case


def claims_of(declare, math):
    """`declare` is a list of declarations, or one text with `;;` between them."""
    lines = [line.strip() for line in declare.split(";;")] if isinstance(declare, str) else declare
    source = Case("step.tex", "true", tuple(filter(None, lines)), math).source()
    steps = [step for step in source.steps if step.role == "claims"]
    assert steps and all(step.readings for step in steps), [step.obstacle for step in source.steps]
    return [claim for step in steps for claim in step.readings[0].claims]


def outcomes_of(declare, math, units=FULL_UNITS):
    return [prove(claim, units=units) for claim in claims_of(declare, math)]


def verdict_of(declare, math, units=FULL_UNITS):
    return (
        "proved"
        if all(isinstance(found, Proof) for found in outcomes_of(declare, math, units))
        else "not proved"
    )
