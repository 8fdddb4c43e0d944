"""Relations with O, o, Θ or Ω: by a series where there is one, else by the remainder over its bound."""

from __future__ import annotations

from fractions import Fraction
from math import inf
from typing import Any

from flint import ctx, fmpq

from symverify.core import expr as x
from symverify.core.expr import Expr, Relation
from symverify.core.shapes import is_scalar
from symverify.core.traverse import contains, free_symbols, rewrite, walk
from symverify.numeric.calculus.expansions import Germ
from symverify.numeric.calculus.limits import Approach
from symverify.numeric.evaluate import Evaluator, Scope, rule
from symverify.numeric.points.kinds import WHOLE
from symverify.numeric.points.patterns import signed_terms
from symverify.numeric.search.comparison import IncomparableError, Sides
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import magnitude
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.scalars import ONE, ZERO
from symverify.numeric.values.work import (
    DivergentError,
    EvaluationError,
    ImpreciseError,
    UnsupportedError,
)

ORDERS = (x.Order, x.BigO)
_GERM = "(germ)"
_BEYOND = Fraction(1, 1000)
"""What `o` adds to the order of its bound."""
_FAR = (10**2, 10**7, 10**13, 10**26)
_TREND = "values ever closer to the limit"


def _as_order(node: Expr) -> x.Order:
    if isinstance(node, x.BigO):
        return x.Order(node.variable**node.order, node.variable)
    assert isinstance(node, x.Order)
    return node


@rule(x.BigO)
@rule(x.Order)
def _order(ev: Evaluator, node: Expr, scope: Scope) -> Value:
    if _GERM not in scope:
        raise UnsupportedError("an O(·) term has no value here")
    germ: Germ = scope[_GERM]
    return germ.remainder(_order_of(ev, _as_order(node), scope))


def _order_of(ev: Evaluator, term: x.Order, scope: Scope) -> Any:
    leading = [scope[_GERM].leading(entry) for entry in m.entries(ev.value(term.bound, scope))]
    if not any(leading):
        raise UnsupportedError("the bound of an O(·) term is 0, or has no series")
    return min(found[0] for found in leading if found) + (_BEYOND if term.kind == "o" else 0)


def asymptotic_sides(ev: Evaluator, relation: Relation) -> Sides:
    """From each side on which the facts let the variable approach, until one shows a difference."""
    terms = [_as_order(node) for node in walk(relation) if isinstance(node, ORDERS)]
    variable, point = terms[0].variable, terms[0].point
    if not is_scalar(variable) or any((term.variable, term.point) != (variable, point) for term in terms):
        raise UnsupportedError("only a relation with O(·) in one scalar can be tested")
    if variable.name in ev.prepared.dimensions:
        raise UnsupportedError("an O(·) in the size of a matrix")
    end = ev.end(point, {})
    found = None
    failure: EvaluationError = UnsupportedError("the assumptions keep the variable of O(·) from its limit")
    for direction in (s.sign(end),) if type(end) is float else (1, -1):
        try:
            found = _Approached(ev, relation, terms, end, direction).sides()
            if found.remark:
                break
        except (ImpreciseError, IncomparableError):
            raise
        except EvaluationError as error:
            failure = error
    if found is None:
        raise failure
    return found


class _Approached:
    def __init__(
        self, ev: Evaluator, relation: Relation, terms: list[x.Order], end: Any, direction: int
    ) -> None:
        self.ev, self.relation, self.terms = ev, relation, terms
        self.variable, self.end, self.direction = terms[0].variable, end, direction

    def sides(self) -> Sides:
        self._require_facts()
        if self.relation.sign == "=" and all(term.kind in ("O", "o") for term in self.terms):
            try:
                return self._by_series()
            except UnsupportedError:
                pass
        return self._by_ratio()

    def _near(self, depth: int) -> Scope:
        germ = Germ(self.ev.work, depth)
        is_far = type(self.end) is float
        value = germ.monomial(-1 if is_far else 1) * self.direction + (ZERO if is_far else self.end)
        return {**self.ev.bind(self.variable, value, {}), _GERM: germ}

    def _require_facts(self) -> None:
        scope = self._near(5)
        about = [fact for fact in self.ev.point.facts if self.variable.name in free_symbols(fact)]
        if not all(s.sign(self.ev.value(fact, scope)) for fact in about):
            raise UnsupportedError("the assumptions keep the variable of O(·) from its limit")

    def _by_series(self) -> Sides:
        """The coefficients of the first power at which the sides differ or, if there is none, of them all."""
        ev, relation = self.ev, self.relation
        highest = max(_order_of(ev, term, self._near(5)) for term in self.terms)
        scope = self._near(int(abs(highest)) + 5)
        germ: Germ = scope[_GERM]
        lefts, rights = [], []
        for pair in m.entries(
            m.entrywise(lambda *two: two, *(ev.value(side, scope) for side in relation.children))
        ):
            (left, left_order), (right, right_order) = map(germ.parts, pair)
            order = min(left_order, right_order)
            for power in sorted(power for power in {*left, *right} if power < order):
                a, b = left.get(power, ZERO), right.get(power, ZERO)
                if not s.may_be_zero(a - b):
                    if germ.has_guessed and magnitude(a - b) < 1e-12:
                        raise ImpreciseError
                    return Sides(a, "=", b, ([a], [b]), remark=f"the coefficients of order {power}")
                lefts.append(a)
                rights.append(b)
            if all(contains(side, ORDERS) for side in relation.children) and left_order < right_order:
                raise IncomparableError("the sides are not known to the order that is claimed")
            if order < highest and len(self.terms) == 1 and self._added_term():
                raise UnsupportedError("the sides are not known to the order that is claimed")
        return Sides(m.from_rows([lefts or [ZERO]]), "=", m.from_rows([rights or [ZERO]]), ([], []))

    def _added_term(self) -> bool:
        parts = (term for side in self.relation.children for _, term in signed_terms(side))
        return sum(isinstance(part, ORDERS) for part in parts) == len(self.terms)

    def _by_ratio(self) -> Sides:
        """For O(·) terms of one kind that are simply added."""
        relation, kinds = self.relation, {term.kind for term in self.terms}
        is_on_both = all(contains(side, ORDERS) for side in relation.children)
        if len(kinds) > 1 or is_on_both or not self._added_term() or not is_scalar(relation.left):
            raise UnsupportedError("there is no series for a relation with O(·)")
        plain = rewrite(relation, lambda node: x.ZERO if isinstance(node, ORDERS) else node)
        bound = x.Add(tuple(x.call("abs", term.bound) for term in self.terms))
        remainder = plain.children[0] - plain.children[1]
        ratio = self._limit(remainder / bound)
        kind, sign = kinds.pop(), relation.sign
        if sign != "=":
            # "≤ O(g)" and "≥ Ω(g)" bound the remainder on one side only.
            is_above = ("<" in sign) == contains(relation.right, ORDERS)
            if is_above == (kind == "Omega") or kind == "Theta" or sign[0] not in "<>":
                raise IncomparableError("an inequality points the other way from its O(·)")
            ratio = ratio if (ratio > 0) == (contains(relation.right, ORDERS)) else ZERO
        is_zero = type(ratio) is not float and s.may_be_zero(ratio)
        is_bounded = type(ratio) is not float
        holds = {"O": is_bounded, "o": is_zero, "Theta": is_bounded and not is_zero, "Omega": not is_zero}[
            kind
        ]
        if holds:
            return Sides(ONE, "=", ONE, ([], []))
        wanted = ZERO if kind == "o" else ONE
        return Sides(
            ZERO,
            "=",
            ONE,
            ([ratio], [wanted]),
            remark="the limits of the remainder and of its bound, over that bound",
        )

    def _limit(self, ratio: Expr) -> Any:
        """A scalar or an infinite `float`. One that stays bounded without settling gives its last value."""
        approach = Approach(
            self.ev, x.Limit(ratio, self.variable, self.terms[0].point), {}, self.end, self.direction
        )
        try:
            return approach.by_series()
        except DivergentError as error:
            if error.direction:
                return inf * error.direction
        except (UnsupportedError, ImpreciseError):
            pass
        self.ev.work.estimated(_TREND)
        with ctx.workprec(max(ctx.prec, 600)):
            share = ONE if self.variable.domain in WHOLE else fmpq(7, 11)
            groups = [[approach.at(share / (far + k)) for k in range(3 if far < 1000 else 1)] for far in _FAR]
        sizes = [max(map(magnitude, group)) for group in groups]
        last = groups[-1][0]
        floors = [s.ball(group[0]).abs_lower() for group in groups]
        if (
            all(floor > 1.15 * size for floor, size in zip(floors[2:], sizes[1:], strict=False))
            and floors[-1] > 1.5 * sizes[0]
        ):
            return inf * s.sign(last)
        if all(
            later < 0.87 * floor or later == 0 for later, floor in zip(sizes[2:], floors[1:], strict=False)
        ):
            return ZERO
        if sizes[-1] <= 1.12 * max(sizes[:-1]) and floors[-1] > 0:
            return last
        raise UnsupportedError("a remainder changes too slowly to be compared with its bound")
