"""The least value of a function of one variable, from the places between which it only rises or falls."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from math import inf
from typing import Any

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.functions import is_piecewise
from symverify.core.traverse import walk
from symverify.numeric.calculus.breakpoints import between, landmarks, scanned_roots
from symverify.numeric.calculus.limits import Approach
from symverify.numeric.calculus.quadratics import NO_METHOD, Least
from symverify.numeric.evaluate import Evaluator, Scope
from symverify.numeric.values import scalars as s
from symverify.numeric.values.forms import Ring
from symverify.numeric.values.quotients import crossings, inside
from symverify.numeric.values.scalars import ONE, Lifted, Scalar
from symverify.numeric.values.work import DivergentError, UndefinedError, UnsupportedError

_SCAN = "a scan for turning points"


class Curve:
    """The body of an optimum, where its condition holds and it has a value."""

    def __init__(self, ev: Evaluator, node: x.Continuous, scope: Scope) -> None:
        self.ev = ev
        self.node = node
        self.scope = scope
        self._slope = x.Derivative(node.body, node.variable)

    def least(self) -> Least:
        found = list(self._candidates())
        if not found:
            raise UndefinedError("an optimum over an empty set")
        if any(type(one.value) is float for one in found):
            return Least(-inf)
        lowest = min((one.value for one in found), key=s.midpoint)
        best = [one for one in found if one.is_attained and s.may_be_zero(one.value - lowest)]
        return best[0]._replace(is_unique=len(best) == 1 and best[0].is_unique) if best else Least(lowest)

    def _at(self, tree: Expr, place: Scalar) -> Scalar:
        return self.ev.value(tree, self.ev.bind(self.node.variable, place, self.scope))

    def _height(self, place: Scalar) -> Scalar | None:
        """`None` outside the set."""
        try:
            if self.node.where is not None and not s.sign(self._at(self.node.where, place)):
                return None
            height = self._at(self.node.body, place)
        except UndefinedError:
            return None
        if isinstance(height, Lifted):
            raise UnsupportedError(NO_METHOD)
        return height

    def _candidates(self) -> Iterator[Least]:
        cuts = between(-inf, inf, self._cuts())
        heights = [None if type(cut) is float else self._height(cut) for cut in cuts]
        yield from (
            Least(h, True, [cut], True) for cut, h in zip(cuts, heights, strict=True) if h is not None
        )
        is_continuous = not any(map(is_piecewise, walk(self.node.body)))
        for (low, at_low), (high, at_high) in pairwise(zip(cuts, heights, strict=True)):
            middle = inside(low, high)
            if (height := self._height(middle)) is None:
                continue
            slope = self._at(self._slope, middle)
            if s.may_be_zero(slope):
                yield Least(height, True, [middle], False)
                continue
            end, at_end, way = (low, at_low, 1) if slope > 0 else (high, at_high, -1)
            if at_end is None or not is_continuous:
                yield Least(self._limit(end, -way if type(end) is float else way))

    def _limit(self, end: Any, direction: int) -> Any:
        """At the lower end of a stretch, so it is finite or minus infinity."""
        try:
            return Approach(self.ev, self.node, self.scope, end, direction).limit()
        except DivergentError as error:
            if error.direction < 0:
                return -inf
            raise UnsupportedError(NO_METHOD) from None

    def _cuts(self) -> list[Scalar]:
        """The edges of the set, and the body's turning points, kinks and poles."""
        relations = [part for part in walk(self.node.where or x.ONE) if isinstance(part, x.Relation)]
        gaps = [
            part.left - part.right for part in relations if not {x.INFINITY, -x.INFINITY} & {*part.children}
        ]
        slope = x.Derivative(_without_monotone_outside(self.node.body), self.node.variable)
        return [cut for tree in (*gaps, slope) for cut in self._zeros_and_poles(tree)]

    def _zeros_and_poles(self, tree: Expr) -> list[Scalar]:
        work = self.ev.work
        found = crossings(work, lambda unknown: [self._at(tree, unknown)], ONE / 3)
        if found is not None and found.is_exact:
            return found.roots + found.edges
        work.estimated(_SCAN)
        ring = Ring(work)
        variable = ring.variable()
        value = self._at(tree, variable)
        marks = landmarks(ring, value, variable.number, -inf, inf)[0]
        cuts = [mark for mark in marks if type(mark) is not float]
        for lower, upper in pairwise(marks):
            with suppress(UndefinedError):
                cuts += scanned_roots(ring, value, variable.number, lower, upper, False)
        return cuts


def _without_monotone_outside(body: Expr) -> Expr:
    """It has the same turning points, and is more likely to be a quotient of polynomials."""
    match body:
        case x.Neg(inner) | x.Power(x.E, inner) | x.Call("exp", (inner,)) | x.Mul((x.Number(), inner)):
            return _without_monotone_outside(inner)
    return body
