"""The evaluator, and its table with one rule for each kind of node."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from math import inf
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq

from symverify.core import expr as x
from symverify.core.expr import Expr, Property
from symverify.core.traverse import free_symbols
from symverify.numeric.points.bounds import Stated
from symverify.numeric.points.kinds import UNBOUNDED, Bounds
from symverify.numeric.points.patterns import Formula, Pattern, members_in
from symverify.numeric.points.point import Computed, Point
from symverify.numeric.points.prepared import PreparedClaim
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.scalars import ONE, Scalar
from symverify.numeric.values.work import (
    EvaluationError,
    UndefinedError,
    UnsupportedError,
    Work,
)

Scope: TypeAlias = dict[str, Any]
"""The values of bound variables by name; for a family, a dictionary by indices. Never changed in place."""
HELD = "?held"
"""What the derivatives inside an expectation have moved, as it was: they do not move a law."""
CHANCE = "(chance)"
"""In a scope: what gives random variables their values, inside an expectation."""
SIGNS = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}

Rule: TypeAlias = Callable[["Evaluator", Any, Scope], Value]
_RULES: dict[type[Expr], Rule] = {}
_REMEMBERED = (x.Binder, x.Expectation, x.Derivative, x.Determinant, x.Call, x.Apply, x.Norm, x.Power)
_MOST_ENTRIES = 40_000
LONGEST_RANGE = 100_000


def rule(kind: type[Expr]) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        _RULES[kind] = _remembering(function) if issubclass(kind, _REMEMBERED) else function
        return function

    return register


def _remembering(evaluate: Rule) -> Rule:
    def remembered(ev: Evaluator, node: Expr, scope: Scope) -> Value:
        ev.work.left -= 2
        names = names_read(node) if scope else ()
        bound = [value for name, value in scope.items() if name in names]
        key = (node, *[name for name in scope if name in names], *map(id, bound)) if bound else node
        known = ev.memory.get(key)
        if known is None:
            # The bound values are kept, so that no other object gets their identity.
            known = ev.memory[key] = evaluate(ev, node, scope), bound
        return known[0]

    return remembered


@lru_cache(maxsize=4096)
def integer(value: int) -> Scalar:
    """One object for each index, since results are remembered by the identity of what is bound."""
    return fmpq(value)


def names_read(node: Expr) -> frozenset[str]:
    known: frozenset[str] | None = node.__dict__.get("_names_read")
    if known is None:
        written = members_in(node)
        families = [part.name for part in written if part.indices]
        chance = [CHANCE] if any(isinstance(part, x.Random) for part in written) else []
        known = node.__dict__["_names_read"] = frozenset((*free_symbols(node), *families, *chance))
    return known


def infinite_sign(node: Expr) -> int:
    """±1 for ±∞, else 0."""
    if type(node) is x.Neg:
        return -infinite_sign(node.operand)
    return int(type(node) is x.Constant and node.name == "infinity")


class Evaluator:
    """Remembers results, so the point must not change while it is in use."""

    def __init__(self, prepared: PreparedClaim, point: Point, work: Work) -> None:
        self.prepared = prepared
        self.point = point
        self.work = work
        self.memory: dict[Any, Any] = {}

    def value(self, node: Expr, scope: Scope) -> Value:
        work = self.work
        work.left -= 2
        if work.left < 0:
            work.spend()
        evaluate = _RULES.get(type(node))
        if evaluate is None:
            raise UnsupportedError(f"a {type(node).__name__} has no value here")
        return evaluate(self, node, scope)

    def afresh(self) -> Evaluator:
        """One that remembers nothing, so that it reads every member again."""
        return Evaluator(self.prepared, self.point, self.work)

    @contextmanager
    def recording(self) -> Iterator[Computed]:
        """Notes the traces that the evaluations inside it leave."""
        point, work = self.point, self.work
        outer = point.read, work.estimates, work.caveat, work.extreme_bits, work.is_coarse
        found = Computed([], self.mode)
        point.read, work.estimates, work.caveat, work.extreme_bits = found.read, [], "", 0
        work.is_coarse = False
        try:
            yield found
        finally:
            found.estimates, found.caveat = work.estimates, work.caveat
            found.extreme_bits, found.is_coarse = work.extreme_bits, work.is_coarse
            point.read, work.estimates, work.caveat, work.extreme_bits, work.is_coarse = outer
            self.recall(found)

    @property
    def mode(self) -> tuple[int, ...]:
        return ctx.prec, self.work.second_opinion, self.work.samples, self.work.trusts_ties

    def recall(self, known: Computed) -> bool:
        """Leaves the traces that computing it would; false if it has to be computed again."""
        if known.mode != self.mode:
            return False
        work = self.work
        work.left -= 2 + len(known.read) // 8
        self.point.read.update(known.read)
        for method in known.estimates:
            work.estimated(method)
        work.caveat, work.is_coarse = known.caveat or work.caveat, known.is_coarse or work.is_coarse
        work.extreme_bits = max(work.extreme_bits, known.extreme_bits)
        return True

    def whole(self, node: Expr, scope: Scope) -> int:
        # Not by identity: equal trees share remembered results, so they must cost the same.
        if type(node) is x.Number and node.value.denominator == 1:
            return node.value.numerator
        return s.whole(self.value(node, scope))

    def indices(self, node: x.Symbol | x.Random, scope: Scope) -> tuple[int, ...]:
        return tuple([self.whole(index, scope) for index in node.indices])

    def dimensions(self, shape: x.Shape, scope: Scope) -> tuple[int, int]:
        height, width = self.whole(shape.rows, scope), self.whole(shape.columns, scope)
        if min(height, width) < 1:
            raise UndefinedError("a size is not positive")
        if height * width > _MOST_ENTRIES:
            raise UnsupportedError(f"a matrix has over {_MOST_ENTRIES:,} entries")
        self.work.spend(height * width)
        return height, width

    def end(self, node: Expr, scope: Scope) -> Any:
        """A bound: a scalar, or an infinite `float`."""
        return inf * sign if (sign := infinite_sign(node)) else self.value(node, scope)

    def bind(self, symbol: x.Symbol, value: Value, scope: Scope) -> Scope:
        if symbol.indices:
            value = {**scope.get(symbol.name, {}), self.indices(symbol, scope): value}
        return {**scope, symbol.name: value}

    def scopes(self, node: x.Ranged, scope: Scope) -> Iterator[Scope]:
        """One for each index of a finite range."""
        lower, upper = self.whole(node.lower, scope), self.whole(node.upper, scope)
        if upper - lower > LONGEST_RANGE:
            raise UnsupportedError(f"a range has over {LONGEST_RANGE:,} terms")
        for index in range(lower, upper + 1):
            self.work.spend(2)
            inner = {**scope, node.variable.name: integer(index)}
            if node.where is None or s.sign(self.value(node.where, inner)):
                yield inner

    def matched(self, pattern: Pattern, indices: tuple[int, ...]) -> Scope | None:
        """The values of the pattern's variables at which it is the member with these indices."""
        scope: Scope = {}
        if len(indices) != len(pattern.slots):
            return None
        for slot, written, index in zip(pattern.slots, pattern.member.indices, indices, strict=True):
            if slot is None:
                if self.value(written, {}) != index:
                    return None
            elif (value := slot.value_for(index)) is None or scope.setdefault(
                slot.variable, integer(value)
            ) != value:
                return None
        # The ends of a range may hold a free name that is spelt like its variable.
        outer: Scope = {}
        for around in () if pattern.is_universal else pattern.ranges:
            lower, upper = (float(self.end(end, outer)) for end in (around.lower, around.upper))
            outer = {**outer, around.variable.name: (index := scope[around.variable.name])}
            if not lower <= int(index) <= upper:
                return None
            if around.where is not None and not s.sign(self.value(around.where, outer)):
                return None
        return scope

    def formula_for(self, name: str, indices: tuple[int, ...]) -> tuple[Formula, Scope] | None:
        for formula in self.point.formulas.get(name, ()):
            if (scope := self.matched(formula.pattern, indices)) is not None:
                return formula, scope
        return None

    def stated(
        self, name: str, indices: tuple[int, ...] | None
    ) -> tuple[Bounds, Property, tuple[Value, ...]]:
        """The bounds, properties and only values that the facts give a member, or any member."""
        bounds, properties = UNBOUNDED, Property.NONE
        choices: tuple[Value, ...] = ()
        for stated in self.prepared.bounds.get(name, ()):
            self.work.spend(10)
            try:
                if indices is None:
                    scope = {around.variable.name: ONE for around in stated.pattern.ranges}
                elif (scope := self.matched(stated.pattern, indices)) is None:  # type: ignore[assignment]
                    continue
                if stated.limit is not None:
                    bounds &= _bounds(stated, self.value(stated.limit, scope))
                elif stated.choices:
                    choices = tuple(self.value(choice, {}) for choice in stated.choices)
                else:
                    properties |= stated.properties
            except EvaluationError:
                continue
        return bounds, properties, choices


def _bounds(stated: Stated, limit: Value) -> Bounds:
    """With a short rational end, which is moved inwards if it has to be rounded."""
    inwards = 1 if stated.is_lower else -1
    end = (
        (max if stated.is_lower else min)(m.entries(limit), key=s.midpoint)
        if type(limit) is m.Matrix
        else limit
    )
    if type(end) is not fmpq or end.height_bits() > 300:
        end = s.midpoint(end)
        end = s.rational_near(arb(end + inwards * abs(end) / 2**36), 40)
    if stated.is_of_size:
        return Bounds(least_size=end)
    return Bounds(end, None, stated.is_open) if stated.is_lower else Bounds(None, end, True, stated.is_open)
