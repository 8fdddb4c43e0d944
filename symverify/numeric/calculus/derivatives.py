"""Derivatives: by dual numbers, and where those meet a kink, by a series on each side of it."""

from __future__ import annotations

from collections.abc import Callable

from flint import fmpq

from symverify.core import expr as x
from symverify.core.shapes import shape_of
from symverify.numeric.calculus.expansions import Germ
from symverify.numeric.evaluate import CHANCE, HELD, Evaluator, Scope, rule
from symverify.numeric.evaluate.linear_algebra import positions
from symverify.numeric.points.kinds import WHOLE
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import Dual, components, slope_of
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.scalars import ONE, ZERO, Scalar
from symverify.numeric.values.work import (
    KinkError,
    UnsupportedError,
)


@rule(x.At)
def _at(ev: Evaluator, node: x.At, scope: Scope) -> Value:
    value = ev.value(node.value, scope)
    if CHANCE in scope:
        # Many outcomes give the same place. As one object, it lets the body be remembered.
        entries = m.entries(value)
        place = tuple(entry if type(entry) is fmpq else (id(entry),) for entry in entries)
        value = ev.memory.setdefault((x.At, m.dimensions(value), place), value)
    return ev.value(node.body, ev.bind(node.variable, value, scope))


@rule(x.Derivative)
def _derivative(ev: Evaluator, node: x.Derivative, scope: Scope) -> Value:
    variable = node.variable
    symbol = variable.matrix if isinstance(variable, x.Entry) else variable
    assert isinstance(symbol, x.Symbol)
    if symbol.domain is x.Domain.COMPLEX:
        ev.work.caveat = "a derivative by a complex variable has more than one convention"
    elif symbol.domain in WHOLE and symbol.name in ev.prepared.sizes:
        raise UnsupportedError("a derivative by a size")
    base = ev.value(symbol, scope)
    (height, width), entries = m.dimensions(base), m.entries(base)
    if CHANCE in scope:
        scope = {
            **scope,
            HELD: {symbol.name: ev.bind(symbol, base, scope)[symbol.name], **scope.get(HELD, {})},
        }

    def slope(position: int) -> Value:
        def body(entry: Scalar) -> Value:
            moved = m.matrix(height, width, [*entries[:position], entry, *entries[position + 1 :]])
            return ev.value(node.body, ev.bind(symbol, moved, scope))

        ev.work.spend(10)
        tag = s.new_tag()
        try:
            return m.entrywise(lambda entry: slope_of(entry, tag), body(Dual(tag, entries[position], ONE)))
        except KinkError as kink:
            try:
                return _from_both_sides(ev, body, entries[position])
            except UnsupportedError:
                raise kink from None

    if isinstance(variable, x.Entry):
        row, column = (
            positions(ev, variable.row, height, scope),
            positions(ev, variable.column, width, scope),
        )
        return slope(row[0] * width + column[0])
    slopes = [slope(position) for position in range(len(entries))]
    body = shape_of(node.body)
    if body == x.SCALAR or symbol.shape == x.SCALAR:
        return m.matrix(height, width, slopes)
    by_variable = m.from_rows([m.entries(one) for one in slopes])
    return m.transpose(by_variable) if body.columns == x.ONE else by_variable


def _from_both_sides(ev: Evaluator, body: Callable[[Scalar], Value], centre: Scalar) -> Value:
    """The limit of the difference quotient, which exists for `x |x|` at 0, but not for `|x|`."""
    level, germ = body(centre), Germ(ev.work, 4)

    def limit(quotient: Scalar) -> Scalar:
        terms, order = germ.parts(quotient)
        if order <= 0 or germ.leading(quotient, below=0) is not None:
            raise KinkError
        return terms.get(0, ZERO)

    right, left = (
        m.entrywise(limit, m.multiply(m.subtract(body(centre + step), level), germ.monomial(-1) * way))
        for way, step in ((1, germ.monomial(1)), (-1, -germ.monomial(1)))
    )
    if not all(s.may_be_zero(part) for gap in m.entries(m.subtract(right, left)) for part in components(gap)):
        raise KinkError
    return right
