"""Reading the decimals of an unmarked step as rounded."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from fractions import Fraction

from symverify.core import expr as x
from symverify.core.claim import Claim
from symverify.core.expr import Expr
from symverify.core.printing import plain
from symverify.core.reasons import Guess
from symverify.core.reasons.trials import TrialGuess
from symverify.core.shapes import is_scalar
from symverify.core.step import Reading
from symverify.core.traverse import rewrite, walk
from symverify.core.unfold import unfold

_MOST_DECIMALS = 12


def rounded_readings(claim: Claim) -> Iterator[Reading]:
    """A side that is one decimal may be rounded. If others must be too, the step is not decided."""
    relation = unfold(claim.relation)
    assert isinstance(relation, x.Relation)
    decimals = list(dict.fromkeys(node for node in walk(relation) if _last_digit(node)))
    if relation.sign != "=" or not 0 < len(decimals) <= _MOST_DECIMALS:
        return
    gap = relation.left - relation.right
    size = _magnitude if is_scalar(gap) else x.Norm
    for side in (relation.right, relation.left):
        if digit := _last_digit(side.operand if isinstance(side, x.Neg) else side):
            guess = Guess(TrialGuess.USUAL, ((f"{plain(side)} is rounded"),))
            yield _within(claim, size(gap), x.wrap(digit / 2), guess)
            # Digits that were cut off, rather than rounded.
            yield _within(claim, size(gap), x.wrap(digit), guess, "<")
            break
    shifts = [size(_nudged(gap, decimal) - gap) for decimal in decimals]
    yield _within(
        claim,
        size(gap),
        x.Add((x.ZERO, *shifts)),
        Guess(TrialGuess.CONSTRAINT, (("its decimals are rounded"),)),
    )


def _magnitude(expr: Expr) -> Expr:
    return x.call("abs", expr)


def _last_digit(node: Expr) -> Fraction | None:
    """The worth of the last digit of a decimal."""
    return Fraction(1, 10**node.decimals) if isinstance(node, x.Number) and node.decimals else None


def _nudged(expr: Expr, decimal: Expr) -> Expr:
    half = (_last_digit(decimal) or Fraction(0)) / 2
    return rewrite(expr, lambda node: node + half if node == decimal else node)


def _within(claim: Claim, gap: Expr, tolerance: Expr, guess: Guess, sign: x.Sign = "<=") -> Reading:
    return Reading((dataclasses.replace(claim, relation=x.Relation(gap, sign, tolerance)),), (guess,))
