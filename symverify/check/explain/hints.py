"""A repair as a hint, with the place to underline and the LaTeX to put there."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from symverify.check.decide.repairs.sites import Path, node_at
from symverify.check.decide.verdict import Repair
from symverify.check.explain.messages import listed
from symverify.core import expr as x
from symverify.core.expr import Expr, Relation
from symverify.core.printing import SIGNS, latex
from symverify.core.traverse import rational_value
from symverify.core.verdict import Judgement

_TIMES = {Fraction(2): "twice", Fraction(1, 2): "half"}


def with_hint(judgement: Judgement, repair: Repair, written: Relation | None) -> Judgement:
    if repair.guesses:
        declarations = tuple(guess.declaration for guess in repair.guesses)
        return replace(judgement, hint=f"holds if {listed(repair.guesses)}", declarations=declarations)
    if not repair.path:
        return replace(judgement, hint=f"holds {repair.words}", slip=(), repair=SIGNS[repair.relation.sign])
    hint = f"holds {repair.words} on the {('left', 'right')[repair.path[0]]}"
    if repair.factor is not None:
        hint = f"{_ratio_in_words(rational_value(repair.factor))}: it {hint}"
    failing = repair.attempt.worst.claim.relation
    # The reading that was repaired may not have the structure of the page.
    old, on_page = node_at(failing, repair.path), written and node_at(written, repair.path)
    if old is None or on_page is None or latex(old) != latex(on_page):
        return replace(judgement, hint=hint)
    text = None if repair.replacement is None else _in_place(failing, repair.path, repair.replacement)
    return replace(judgement, hint=hint, slip=repair.path, repair=text)


def _ratio_in_words(right_over_left: Fraction | None) -> str:
    if right_over_left == -1:
        return "the sides have opposite signs"
    return (
        f"the right side is {_TIMES.get(right_over_left or Fraction(), f'{right_over_left} times')} the left"
    )


def _in_place(relation: Relation, path: Path, new: Expr) -> str:
    """LaTeX for `new` that can stand where the old node does."""
    text, old, parent = latex(new), node_at(relation, path), node_at(relation, path[:-1])
    if isinstance(parent, x.Add) and isinstance(old, x.Neg) and path[-1] > 0:
        return text if isinstance(new, x.Neg) else f"+ {text}"
    is_base = isinstance(parent, (x.Transpose, x.Power)) and path[-1] == 0
    is_body = isinstance(parent, (x.Binder, x.Derivative)) and path[-1] == 0
    is_factor = is_body or isinstance(parent, (x.Mul, x.Neg, x.Hadamard))
    is_loose = isinstance(new, (x.Add, x.Neg)) and not isinstance(old, (x.Add, x.Neg))
    if (is_factor and is_loose) or (is_base and not isinstance(new, (x.Symbol, x.Number, x.Use))):
        return f"({text})"
    return text
