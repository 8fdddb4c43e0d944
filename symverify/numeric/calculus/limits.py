"""Limits: from a power series where there is one, else from values very close by, or extrapolated."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from flint import arb, ctx, fmpq

from symverify.core import expr as x
from symverify.numeric.calculus.acceleration import opinion, richardson, settled
from symverify.numeric.calculus.expansions import Germ
from symverify.numeric.evaluate import Evaluator, Scope, rule
from symverify.numeric.points.kinds import WHOLE
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import components, magnitude, undisplaced, widened
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.scalars import ONE, ZERO, Scalar
from symverify.numeric.values.work import DivergentError, ImpreciseError, UndefinedError, UnsupportedError

_NO_LIMIT = "a limit does not exist"
_UNSETTLED = "a limit is approached too slowly to be estimated"


@rule(x.Limit)
def _limit(ev: Evaluator, node: x.Limit, scope: Scope) -> Value:
    if node.variable.shape != x.SCALAR:
        raise UnsupportedError("a limit in a vector")
    point = ev.end(node.point, scope)
    if type(point) is float:
        return Approach(ev, node, scope, point, 1 if point > 0 else -1).limit()
    if node.variable.domain is x.Domain.COMPLEX:
        ev.work.caveat = "a complex limit was taken along the real axis only"
    found: list[Value] = []
    failures: list[UndefinedError] = []
    for direction in {"both": (1, -1), "+": (1,), "-": (-1,)}[node.side]:
        try:
            found.append(Approach(ev, node, scope, point, direction).limit())
        except UndefinedError as failure:
            failures.append(failure)
    # A side on which the expression has no values does not count.
    divergent = {failure.direction for failure in failures if isinstance(failure, DivergentError)}
    if divergent:
        raise DivergentError(_NO_LIMIT, divergent.pop() if len(divergent) == 1 and not found else 0)
    if not found:
        raise failures[0]
    gaps = m.entries(m.subtract(found[0], found[-1]))
    if not all(s.may_be_zero(number) for gap in gaps for number in components(gap)):
        raise DivergentError("the limits from the two sides differ")
    return found[0]


def _constant_term(germ: Germ, value: Value) -> Value | None:
    """`None` if the expansion stops short of it."""
    for entry in m.entries(value):
        if (unbounded := germ.leading(entry, below=0)) is not None:
            is_real = entry is value and s.is_zero(s.call("im", unbounded[1]))
            raise DivergentError(_NO_LIMIT, s.sign(unbounded[1]) if is_real else 0)
    if any(germ.parts(entry)[1] <= 0 for entry in m.entries(value)):
        return None
    return m.entrywise(lambda entry: germ.parts(entry)[0].get(0, ZERO), value)


class Approach:
    """The body of a binder as its variable tends to a point from one side, at a distance h or beyond 1/h."""

    def __init__(self, ev: Evaluator, node: x.Binder, scope: Scope, point: Any, direction: int) -> None:
        self.ev = ev
        self.node = node
        self.scope = scope
        self.point = point
        self.direction = direction
        self.is_whole = type(point) is float and node.variable.domain in WHOLE

    def at(self, h: Scalar) -> Value:
        offset = s.divide(ONE, h) if type(self.point) is float else h
        value = offset * self.direction + (ZERO if type(self.point) is float else self.point)
        # A new evaluator remembers nothing from a lower precision.
        ev = self.ev.afresh()
        return ev.value(self.node.body, ev.bind(self.node.variable, value, self.scope))

    def limit(self) -> Value:
        if self.node.variable.name in self.ev.prepared.dimensions:
            raise UnsupportedError("a limit in the size of a matrix")
        methods: list[tuple[str, Callable[[], Value]]] = [
            ("evaluation very close to the limit", self._close),
            ("Richardson extrapolation", self._extrapolated),
        ]
        try:
            value, is_certain = self._from_series()
        except (UnsupportedError, ImpreciseError):
            return opinion(self.ev.work, methods, _UNSETTLED)
        return (
            value if is_certain else opinion(self.ev.work, [("a power series", lambda: value), *methods], "")
        )

    def by_series(self) -> Value:
        value, is_certain = self._from_series()
        if not is_certain:
            self.ev.work.estimated("a power series")
        return value

    def _from_series(self) -> tuple[Value, bool]:
        for depth in (4, 10):
            germ = Germ(self.ev.work, depth, has_logarithms=True)
            try:
                value = self.at(germ.monomial(1))
            except UnsupportedError:
                continue
            assert germ.slow is not None
            if (value := _constant_term(germ, value)) is not None and (
                value := _constant_term(germ.slow, value)
            ) is not None:
                return value, not (germ.has_guessed or germ.slow.has_guessed)
        raise UnsupportedError(_UNSETTLED)

    def _close(self) -> Value:
        with ctx.workprec(max(ctx.prec, 1500)):
            self.ev.work.spend(3000)
            # Of different parities, and far from any common multiple of a period.
            counts = [fmpq(3**40), fmpq(3**80 + 1), fmpq(3**160 + 2)]
            try:
                values = [self.at(1 / (n if self.is_whole else n * fmpq(7, 11))) for n in counts]
            except UndefinedError:
                values = [self.at(1 / n) for n in counts]
            try:
                return m.entrywise(self._trend, *values)
            except UnsupportedError:
                return m.entrywise(self._trend, *(self.at(arb(2) ** -(2**k)) for k in (20, 44, 60)))

    def _trend(self, first: Scalar, second: Scalar, third: Scalar) -> Scalar:
        early, late = magnitude(second - first), magnitude(third - second)
        if late <= early + 1e-40 and late <= max(magnitude(third), arb(1)) * 1e-11:
            return widened(third, 2 * late + magnitude(third) * 1e-45)
        if not s.may_be_zero(undisplaced(third - second)) and late >= early * 0.9:
            self.ev.work.estimated("evaluation very close to the limit")
            values = [s.call("re", undisplaced(value)) for value in (first, second, third)]
            signs = [sign for sign in (1, -1) if 0 < sign * values[0] < sign * values[1] < sign * values[2]]
            raise DivergentError(_NO_LIMIT, signs[0] if signs else 0)
        raise UnsupportedError(_UNSETTLED)

    def _extrapolated(self) -> Value:
        # A sum up to the variable allows only small counts.
        is_dear = self.node.variable.name in self.ev.prepared.sizes
        steps = [fmpq(1, n if is_dear else 41 * n) for n in range(9, 23)]

        def extrapolated(*values: Scalar) -> Scalar:
            size = max(map(magnitude, values))
            return settled(richardson(steps[2:], values[2:]), richardson(steps, values), size, 1e-8)

        return m.entrywise(extrapolated, *map(self.at, steps))
