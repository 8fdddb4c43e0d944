"""What the names mean while a tree is lowered, and the table of rules."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from symverify.core import expr as x
from symverify.core.expr import Expr, Property
from symverify.core.shapes import shape_of
from symverify.prove.form import atoms, knowledge, ranges, renaming, signs, sums
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import ONE, Poly, Signs, Variable, as_poly, total
from symverify.prove.form.workspace import NoRuleError, current, spend

Value = Callable[..., Poly]
"""The entry of a bound name, given its family's indices and then an index for each long side."""

_Rule = TypeVar("_Rule", bound=Callable[..., Poly])
_RULES: dict[type[Expr], Callable[[Scope, Any, Poly, Poly], Poly]] = {}
_COSTLY = (x.Mul, x.Power, x.Call, x.Binder, x.Derivative, x.Expectation, x.Random, x.Apply)
"""Nodes that take longer to lower at new indices than to rename."""


def rule(*nodes: type[Expr]) -> Callable[[_Rule], _Rule]:
    """Register `lower(scope, node, row, column)`, which gives that entry of the node."""

    def register(lower: _Rule) -> _Rule:
        _RULES.update(dict.fromkeys(nodes, lower))
        return lower

    return register


def long_sides(shape: x.Shape, row: Poly, column: Poly) -> list[Poly]:
    return [index for size, index in zip(shape, (row, column), strict=True) if size != x.ONE]


def row_and_column(shape: x.Shape, operands: tuple[Poly, ...]) -> tuple[Poly, Poly]:
    """The inverse of `long_sides`, read from the end of `operands`."""
    left = list(operands)
    column = ONE if shape.columns == x.ONE else left.pop()
    return ONE if shape.rows == x.ONE else left.pop(), column


@dataclass(frozen=True)
class Scope:
    """Trees must be unfolded. A scope remembers its results, so it must not outlive a hypothesis."""

    properties: Mapping[str, Property] = field(default_factory=dict)
    """What the facts say of matrices, beyond their declarations."""
    values: Mapping[str, Value] = field(default_factory=dict)
    is_conditional: bool = False
    """Whether what is lowered here may be undefined although the whole side is defined."""
    since: int = 0
    """A serial number later than those of the variables that `values` use."""
    memo: dict[Any, Any] = field(default_factory=dict)

    def entry(self, node: Expr, row: Poly = ONE, column: Poly = ONE) -> Poly:
        """For a statement, 1 where it holds and 0 elsewhere."""
        rows, columns = shape_of(node)
        row, column = ONE if rows == x.ONE else row, ONE if columns == x.ONE else column
        key = (node, row, column)
        known: Poly | None = self.memo.get(key)
        if known is None:
            spend()
            lower = _RULES.get(type(node))
            if lower is None:
                raise NoRuleError(f"there is no rule for {type(node).__name__.lower()} here")
            if isinstance(node, _COSTLY) and (row.variables or column.variables):
                shape, variables = renaming.outline((row, column), self.since)
                alike = (node, shape, current().knowledge)
                if alike not in self.memo:
                    self.memo[alike] = lower(self, *key), variables
                first, old = self.memo[alike]
                known = renaming.moved(first, old, variables)
            else:
                known = lower(self, *key)
            self.memo[key] = known
        return known

    def binding(self, name: str, value: Value) -> Scope:
        values = {**self.values, name: value}
        return Scope(self.properties, values, self.is_conditional, next(current().serials))

    def fixing(self, name: str, value: Poly) -> Scope:
        return self.binding(name, lambda: value)

    def with_index(self, symbol: x.Symbol, variable: Variable) -> Scope:
        inner = self.fixing(symbol.name, atoms.value_of(variable))
        return inner if signs.is_inhabited(variable.range) else inner.conditional()

    def conditional(self) -> Scope:
        return self if self.is_conditional else replace(self, is_conditional=True, memo={})

    def places(self, size: Expr) -> list[Poly]:
        """Each index of a short side, or one that stands for all."""
        length = self.entry(size)
        if length.constant is not None and length.constant <= ranges.FEW:
            return [as_poly(place + 1) for place in range(int(length.constant))]
        return [atoms.value_of(ranges.index_over(ONE, length))]

    def entries(self, node: Expr) -> list[tuple[Poly, Poly]]:
        rows, columns = shape_of(node)
        return [(row, column) for row in self.places(rows) for column in self.places(columns)]

    def summed(self, size: Expr, term: Callable[[Poly], Poly]) -> Poly:
        return total(sums.sum_over(place.variables, term(place)) for place in self.places(size))

    def remember(self, node: Expr) -> None:
        """Keep a column vector as it is written, since multiplying out loses it."""
        workspace = current()
        if shape_of(node).columns == x.ONE and not workspace.stand_ins:
            workspace.vectors.append((self, node))

    def promise(self, poly: Poly, known: Signs, *, is_evident: bool = False) -> None:
        """Learn what holds wherever the node that is being lowered is defined, for all indices."""
        if not self.is_conditional and not signs.is_within(poly, known):
            sources = frozenset(() if is_evident else current().used)
            knowledge.learn(Known(poly, known, _with_outer(poly.variables), sources))


def _with_outer(variables: tuple[Variable, ...]) -> tuple[Variable, ...]:
    outer = tuple(v for end in atoms.ends_of(variables) for v in end.variables)
    return tuple(dict.fromkeys((*(_with_outer(outer) if outer else ()), *variables)))
