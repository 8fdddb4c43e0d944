"""Applying a one-to-one function to both sides: exp, ln, a power, or the tangent of a small angle.

It cannot remove more than one root at a time, or take the logarithm of a side that does not factor.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from symverify.prove.form import exponentials, powers, signs, trigonometry
from symverify.prove.form.poly import NEGATIVE, NONZERO, POSITIVE, Poly, collect, term, total
from symverify.prove.form.workspace import attempt, current, note
from symverify.prove.methods.goals import Finish


def apply_function(goal: Poly, finish: Finish) -> bool:
    for function in (_exponential, _square, _sine):
        if attempt(partial(_through, function(goal), finish), current().budget.left // 2):
            return True
    return False


def take_logarithms(goal: Poly, finish: Finish) -> bool:
    return _through(_logarithm(goal), finish)


def _through(images: Iterator[tuple[str, Poly]], finish: Finish) -> bool:
    for rule, image in images:
        note(rule)
        return finish(image)
    return False


def _logarithm(goal: Poly) -> Iterator[tuple[str, Poly]]:
    groups = collect(goal, lambda atom: isinstance(atom.kind, exponentials.Exp))
    if len(goal) == 2:
        left, right = (term(*part) for part in goal)
    elif len(groups) == 2:
        left, right = (term(monomial) * scale for monomial, scale in groups.items())
    else:
        return
    if len(groups) == 2 and signs.times(signs.of(left), signs.of(right)) == NEGATIVE:
        yield "taking logarithms", exponentials.log(left) - exponentials.log(right)


def _exponential(goal: Poly) -> Iterator[tuple[str, Poly]]:
    logarithms = [m for m in goal.terms if any(isinstance(atom.kind, exponentials.Log) for atom, _ in m)]
    if logarithms and all(len(monomial) == 1 and monomial[0][1] == 1 for monomial in logarithms):
        yield "taking exponentials", exponentials.exp(goal) - 1


def _square(goal: Poly) -> Iterator[tuple[str, Poly]]:
    """a + b = 0 follows from a² = b² where a and b cannot have the same strict sign."""
    roots = [a for m in goal.terms for a, e in m if e.denominator == 2 or isinstance(a.kind, powers.Abs)]
    splits = [
        total(term(m, c) for m, c in goal if dict(m).get(root, 0) % _period(root.kind)) for root in roots
    ]
    positive = total(term(m, c) for m, c in goal if signs.is_nonnegative(term(m, c)))
    for part in dict.fromkeys([*splits, positive] if roots else []):
        rest = goal - part
        if part and rest and not signs.times(signs.of(part) & NONZERO, signs.of(rest) & NONZERO) & POSITIVE:
            yield "squaring two sides of the same sign", part * part - rest * rest


def _period(kind: object) -> int:
    return 2 if isinstance(kind, powers.Abs) else 1


def _sine(goal: Poly) -> Iterator[tuple[str, Poly]]:
    if any(isinstance(atom.kind, trigonometry.Arc) for atom in goal.atoms):
        cosine, sine = trigonometry.cos_and_sin(goal)
        for width, image in ((1, sine), (2, cosine - 1)):
            limit = trigonometry.pi() * width
            if signs.is_positive(limit - goal) and signs.is_positive(limit + goal):
                yield "an angle within one turn is fixed by its sine and cosine", image
