"""Optima, and the statements that they decide: "for all" over the reals, and the traits of a known function.

It knows quadratics, and functions of one variable. Of any other function it says that it has no method.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from flint import fmpq

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.functions import is_piecewise
from symverify.core.shapes import is_scalar
from symverify.core.traverse import conjuncts, walk
from symverify.numeric.calculus.quadratics import (
    NO_METHOD,
    Least,
    Quadratic,
    least_anywhere,
    least_on_sphere,
    plane_of,
    quadratic_of,
)
from symverify.numeric.calculus.turning_points import Curve
from symverify.numeric.evaluate import Evaluator, Scope, integer, rule
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.forms import Form, Ring
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.scalars import ONE, ZERO, Scalar
from symverify.numeric.values.work import DivergentError, UndefinedError, UnsupportedError

_UNDECIDED = 'a "for all" over the reals could not be decided at a sample point'
_SAMPLE_POINTS = 14


class _Space:
    """Some variables, whose entries are carried symbolically."""

    def __init__(self, ev: Evaluator, variables: Sequence[x.Symbol], scope: Scope) -> None:
        self.ev = ev
        self.scope = scope
        self.ring = Ring(ev.work)
        self.shapes = {variable: ev.dimensions(variable.shape, scope) for variable in variables}
        self.entries = [
            self.ring.variable() for height, width in self.shapes.values() for _ in range(height * width)
        ]

    def at(self, tree: Expr, entries: Sequence[Scalar]) -> Value:
        scope, rest = self.scope, iter(entries)
        for variable, (height, width) in self.shapes.items():
            scope = self.ev.bind(variable, m.build(height, width, lambda *_: next(rest)), scope)
        return self.ev.value(tree, scope)

    def quadratics(self, tree: Expr) -> list[Quadratic]:
        return [
            quadratic_of(self.ring, entry, self.entries) for entry in m.entries(self.at(tree, self.entries))
        ]

    def least(self, body: Expr, conditions: Sequence[Expr]) -> Least:
        match body, conditions:
            case (x.Norm(order="2" | "F") | x.Neg(x.Norm(order="2" | "F")), _):
                return self._by_squares(body, conditions)
            case (x.Div() | x.Neg(x.Div()), [] | [x.Relation(sign="!=")]) if len(self.entries) > 1:
                return self._of_ratio(body)
            case _, [x.Relation(left, "=" | "<=" | ">=" as sign, right)] if is_scalar(left):
                inner, outer = (right, left) if sign == ">=" else (left, right)
                [gap] = self.quadratics(inner**2 - outer**2 if isinstance(inner, x.Norm) else inner - outer)
                if (roundness := gap.roundness) is not None and (sign == "=" or s.sign(roundness) > 0):
                    [objective] = self.quadratics(body)
                    return least_on_sphere(objective, s.divide(-gap.level, roundness), sign != "=")
        return self._on_plane(body, conditions)

    def _on_plane(self, body: Expr, conditions: Sequence[Expr]) -> Least:
        """Conditions other than linear equations must hold at the optimum without them."""
        equations = [one for one in conditions if isinstance(one, x.Relation) and one.sign == "="]
        rows = [row for one in equations for row in self.quadratics(one.left - one.right)]
        if not all(row.is_linear for row in rows):
            raise UnsupportedError(NO_METHOD)
        entries, free = plane_of(rows, self.entries)
        found = least_anywhere(quadratic_of(self.ring, self.at(body, entries), free))
        if found.place is not None:
            values = {variable.number: value for variable, value in zip(free, found.place, strict=True)}
            found = found._replace(place=[self.ring.substitute(entry, values) for entry in entries])
        others = [one for one in conditions if one not in equations]
        is_inside = found.is_unique and all(s.sign(self.at(one, found.place or ())) for one in others)
        if others and not is_inside:
            raise UnsupportedError(NO_METHOD)
        return found

    def _by_squares(self, body: Expr, conditions: Sequence[Expr]) -> Least:
        is_negated = isinstance(body, x.Neg)
        found = self.least(-(body.children[0] ** 2) if is_negated else body**2, conditions)
        if type(found.value) is float:
            return found
        return found._replace(value=-s.sqrt(-found.value) if is_negated else s.sqrt(found.value))

    def _of_ratio(self, body: Expr) -> Least:
        """A Rayleigh quotient is its numerator on the sphere where its denominator is 1."""
        above, below = (body.operand if isinstance(body, x.Neg) else body).children
        signed = -above if isinstance(body, x.Neg) else above
        if type(self.at(below, self.entries)) is not Form:
            return self._on_plane(body, ())
        doubled = [entry * 2 for entry in self._sample(0)]
        if not s.may_be_zero(self.at(body, doubled) - self.at(body, self._sample(0))):
            raise UnsupportedError(NO_METHOD)
        return Least(self.least(signed, [x.Relation(below, "=", x.ONE)]).value, True)

    def _sample(self, number: int) -> list[Scalar]:
        return [fmpq((37 * number + 59 * k + 11) ** 2 % 211 - 105, 43) for k in range(len(self.entries))]

    def residuals(self, gap: Expr) -> list[Scalar]:
        """The coefficients of a polynomial. An analytic function is 0 if it is so at generic points."""
        values = m.entries(self.at(gap, self.entries))
        functions = [self.ring.atoms[n].function for value in values for n in self.ring.functions_in(value)]
        if not functions:
            return [c for value in values for _, c in sorted(self.ring.terms(value).items())]
        if "step" in functions or "floor" in functions:
            raise UnsupportedError(_UNDECIDED)
        found: list[Scalar] = []
        for number in range(_SAMPLE_POINTS):
            with suppress(UndefinedError):
                found += m.entries(self.at(gap, self._sample(number)))
        if not found:
            raise UnsupportedError(_UNDECIDED)
        return found


def _least(
    ev: Evaluator, body: Expr, variables: Sequence[x.Symbol], where: Expr | None, scope: Scope
) -> Least:
    space = _Space(ev, variables, scope)
    try:
        return space.least(body, conjuncts(where) if where else [])
    except UnsupportedError:
        if len(space.entries) > 1:
            raise
    return Curve(ev, x.Optimum(body, variables[0], where), scope).least()


@rule(x.Optimum)
def _optimum(ev: Evaluator, node: x.Optimum, scope: Scope) -> Value:
    way = 1 if node.kind in ("min", "inf", "argmin") else -1
    found = _least(ev, node.body if way > 0 else -node.body, [node.variable], node.where, scope)
    if type(found.value) is float:
        raise DivergentError("an optimum is not finite", -way if node.kind in ("inf", "sup") else 0)
    if node.kind not in ("inf", "sup") and not found.is_attained:
        raise UndefinedError("an optimum is not attained")
    if not node.kind.startswith("arg"):
        return found.value * way
    if found.place is None:
        raise UnsupportedError(NO_METHOD)
    if not found.is_unique:
        raise UndefinedError("an optimum is attained at more than one point")
    return m.matrix(*ev.dimensions(node.variable.shape, scope), found.place)


def quantified(node: Expr) -> tuple[Expr, list[x.Symbol], Expr | None]:
    """What is inside nested `Every`s, their variables, and their conditions."""
    variables, conditions = [], []
    while isinstance(node, x.Every):
        variables.append(node.variable)
        conditions += [node.where] if node.where else []
        node = node.body
    return node, variables, x.And(tuple(conditions)) if conditions else None


def identity_residuals(ev: Evaluator, node: x.Every, scope: Scope) -> list[Scalar]:
    """Numbers that are all 0 if the equation inside holds everywhere."""
    equation, variables, _ = quantified(node)
    return _Space(ev, variables, scope).residuals(equation.children[0] - equation.children[1])


@rule(x.Every)
def _every(ev: Evaluator, node: x.Every, scope: Scope) -> Value:
    body, variables, where = quantified(node)
    if isinstance(body, x.And):
        parts = [_around(part, variables, where) for part in body.parts]
        return ev.value(x.And(tuple(parts)), scope)
    if isinstance(body, x.Relation) and body.sign == "=":
        holds = all(map(s.may_be_zero, identity_residuals(ev, node, scope)))
        if holds or where is None:
            return integer(int(holds))
    if not isinstance(body, x.Relation) or body.sign[0] not in "<>" or not is_scalar(body.left):
        raise UnsupportedError(_UNDECIDED)
    small, large = body.children if "<" in body.sign else body.children[::-1]
    is_strict = "=" not in body.sign
    # Sides that are exponentials, or a condition with no method, may yield to a stronger statement.
    for gap in (large - small, x.call("log", large) - x.call("log", small)):
        with suppress(UnsupportedError, UndefinedError):
            if _is_positive(_Space(ev, variables, scope).least(gap, ()), is_strict):
                return ONE
            if where is None:
                return ZERO
    return integer(int(_is_positive(_least(ev, large - small, variables, where, scope), is_strict)))


def _around(statement: Expr, variables: Sequence[x.Symbol], where: Expr | None) -> Expr:
    for place, variable in enumerate(reversed(variables)):
        statement = x.Every(statement, variable, None if place else where)
    return statement


def _is_positive(least: Least, is_strict: bool) -> bool:
    if type(least.value) is float:
        return False
    if s.may_be_zero(least.value):
        return not (is_strict and least.is_attained)
    return s.sign(least.value) > 0


@rule(x.Trait)
def _trait(ev: Evaluator, node: x.Trait, scope: Scope) -> Value:
    """By the derivatives of its body, which must have no kink."""
    bodies = [node.body, *(one.body for one in ev.prepared.functions.values())]
    if not is_scalar(node.body) or any(is_piecewise(part) for body in bodies for part in walk(body)):
        raise UnsupportedError(_UNDECIDED)

    def holds(sign: x.Sign) -> Scalar:
        parts = tuple(x.Relation(gap, sign, x.ZERO) for gap in _gaps_of(node))
        return ev.value(x.Every(x.And(parts), node.variable, node.where), scope)

    if s.is_zero(holds(">=")):
        return ZERO
    if node.strict and s.is_zero(holds(">")):
        raise UnsupportedError(_UNDECIDED)
    return ONE


def _gaps_of(node: x.Trait) -> list[Expr]:
    """What the trait keeps from being negative."""
    slope = x.Derivative(node.body, node.variable)
    bend, constant = x.Derivative(slope, node.variable), node.constant or x.ZERO
    least, most = (bend if is_scalar(node.variable) else x.Eigenvalue(bend, end) for end in ("min", "max"))
    if node.kind in ("increasing", "decreasing"):
        return [slope if node.kind == "increasing" else -slope]
    if node.kind == "lipschitz":
        return [constant**2 - x.Norm(slope) ** 2]
    if node.kind == "smooth":
        return [constant - most, constant + least]
    return [-most if node.kind == "concave" else least - constant]
