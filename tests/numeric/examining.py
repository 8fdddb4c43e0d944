"""Claims for the tests of the numeric side, written in LaTeX."""

from symverify.numeric import Effort, exhibit
from symverify.read import read_text


def claim_of(math, *declarations):
    comments = "".join(f"% symverify: {line}\n" for line in (*declarations, "claim"))
    step = read_text(f"{comments}\\[ {math} \\]\n").steps[-1]
    assert step.readings, step
    return step.readings[0].claims[0]


def evidence_of(math, *declarations, effort=Effort.SEARCH):
    return exhibit(claim_of(math, *declarations), effort)
