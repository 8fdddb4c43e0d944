"""Showing exactly that two sides are equal at a point whose irrational numbers are multiples of one √d."""

from __future__ import annotations

from fractions import Fraction

from flint import arb, fmpq, fmpq_poly

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.functions import is_piecewise
from symverify.core.traverse import rational_value, rewrite, walk
from symverify.numeric.evaluate import Evaluator
from symverify.numeric.points.point import Point
from symverify.numeric.points.prepared import PreparedClaim
from symverify.numeric.values import scalars as s
from symverify.numeric.values.quotients import Line
from symverify.numeric.values.scalars import HALF, Scalar
from symverify.numeric.values.work import EvaluationError, Work

_SURD = x.Symbol("(the surd)")


def are_equal_at_surds(prepared: PreparedClaim, point: Point, work: Work) -> bool:
    """With √d as an unknown t, their difference is a multiple of t² − d."""
    balls = {key: value for key, value in point.values.items() if type(value) is arb}
    relation = prepared.relation
    if not balls or any(map(is_piecewise, walk(relation))):
        return False
    if point.is_approximate and any(key[0] in prepared.constrained for key in balls):
        return False
    square = _rational_within(next(iter(balls.values())) ** 2)
    if not square or type(root := s.sqrt(square)) is fmpq:
        return False
    multiples = {key: _rational_within(value / root) for key, value in balls.items()}
    if not all(multiples.values()):
        return False

    def with_surd(node: Expr) -> Expr:
        radicand = (
            rational_value(node.radicand) if isinstance(node, x.Root) and node.degree == x.TWO else None
        )
        if radicand is None or radicand <= 0:
            return node
        multiple = s.power(fmpq(radicand.numerator, radicand.denominator) / square, HALF)
        return x.wrap(Fraction(int(multiple.p), int(multiple.q))) * _SURD if type(multiple) is fmpq else node

    line = Line(work, s.rational_near(root, 50))
    surd = line.unknown()
    ev = Evaluator(prepared, point.changed({key: surd * one for key, one in multiples.items()}), work)
    try:
        gap = ev.value(rewrite(relation.left - relation.right, with_surd), {_SURD.name: surd})
    except EvaluationError:
        return False
    above = line.parts(gap)[0]
    return (
        above is not None and line.is_exact and not line.switches and not above % fmpq_poly([-square, 0, 1])
    )


def _rational_within(ball: Scalar) -> Scalar | None:
    near = Fraction(float(ball)).limit_denominator(1000) if abs(ball) < 10**6 else Fraction(0)
    exact = fmpq(near.numerator, near.denominator)
    return exact if ball.overlaps(arb(exact)) else None
