"""Writing the goal, and then the equations with it, in common ranges, arguments of Γ and angles.

It cannot relate ranges whose ends differ by more than a small whole number and are in no known order.
"""

from __future__ import annotations

from dataclasses import replace

from symverify.prove.form import alignment, knowledge
from symverify.prove.form.poly import Poly
from symverify.prove.form.workspace import current
from symverify.prove.methods.goals import Finish


def align(goal: Poly, finish: Finish) -> bool:
    [aligned] = alignment.aligned([goal])
    return aligned != goal and finish(aligned)


def align_with_equations(goal: Poly, finish: Finish) -> bool:
    equations = current().knowledge.equations
    if not equations:
        return False
    aligned, *polys = alignment.aligned([goal, *(fact.poly for fact in equations)])
    known = [fact.poly for fact in equations]
    new = [replace(fact, poly=poly) for fact, poly in zip(equations, polys, strict=True) if poly not in known]
    if not new and aligned == goal:
        return False
    with knowledge.assuming(*new):
        return finish(aligned)
