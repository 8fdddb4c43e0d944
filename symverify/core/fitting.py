"""Settling what the page leaves to the reader: the size of **I**, the shape of 0, a gradient's layout."""

from __future__ import annotations

from collections.abc import Callable
from itertools import count

from symverify.core import expr as x
from symverify.core.expr import ONE, SCALAR, Expr, Shape
from symverify.core.shapes import ShapeError, ShapeRules
from symverify.core.sizes import is_hole, same_size, size_hole, without_common_terms
from symverify.core.traverse import rewrite, walk


def fit(expr: Expr) -> Expr:
    """`expr` (often a `Relation`) in the form that `shape_of` accepts; raises `ShapeError` if there is none.

    Size holes take the sizes that their use forces, a plain 0 takes the shape of what it is compared with
    or added to, and a scalar inside a longer product (`A wᵀx`) is bracketed. Derivatives are transposed
    only if nothing else fits. Holes that nothing forces remain, as arbitrary sizes.
    """
    try:
        return Fitter().fit(expr)
    except ShapeError as error:
        for layout in other_layouts(expr):
            try:
                return Fitter().fit(layout)
            except ShapeError:
                continue
        raise error from None


def other_layouts(expr: Expr) -> list[Expr]:
    """`expr` with all its derivatives transposed, and then with single ones."""
    derivatives = [node for node in walk(expr) if isinstance(node, x.Derivative)]
    choices = [derivatives] + [[one] for one in derivatives[:4] if len(derivatives) > 1]
    return [_transposing(expr, chosen) for chosen in choices if chosen]


def _transposing(expr: Expr, chosen: list[x.Derivative]) -> Expr:
    if any(expr is derivative for derivative in chosen):
        return expr.replace(transposed=True)
    return expr.map(lambda child: _transposing(child, chosen))


class Fitter:
    """Unifies size holes across every expression that it is given."""

    def __init__(self) -> None:
        self.sizes: dict[Expr, Expr] = {}
        self._shapes: dict[int, tuple[Expr, Shape]] = {}
        self._bodies: dict[Expr, Expr] = {}

    def copy(self) -> Fitter:
        """One that knows the same sizes, to try something that may not fit."""
        other = Fitter()
        other.sizes = dict(self.sizes)
        return other

    def fit(self, expr: Expr) -> Expr:
        return self.resolve(self.arrange(expr))

    def arrange(self, expr: Expr) -> Expr:
        """Record what `expr` forces. Pass the result to `resolve` once everything has been arranged."""
        return rewrite(expr, self._arrange_node)

    def resolve(self, expr: Expr) -> Expr:
        if not self.sizes:
            return expr
        if type(expr) is x.Symbol and not expr.children:
            return self.resolve(self.sizes[expr]) if expr in self.sizes else expr
        return rewrite(expr, self._resolve_node)

    def shape(self, expr: Expr) -> Shape:
        # By identity, since comparing two large trees costs more than finding their shape.
        known = self._shapes.get(id(expr))
        if known is None:
            known = self._shapes[id(expr)] = expr, ShapeRules(self.shape, self.unify).shape(expr)
        shape = known[1]
        if shape is SCALAR or not self.sizes:
            return shape
        return Shape(self.resolve(shape.rows), self.resolve(shape.columns))

    def unify(self, first: Expr, second: Expr) -> bool:
        if first is second:
            return True
        first, second = self.resolve(first), self.resolve(second)
        if is_hole(first) and is_hole(second) and first != second:
            self.sizes[first] = second
            return True
        if same_size(first, second):
            return True
        first, second = without_common_terms(first, second)
        for hole, size in ((first, second), (second, first)):
            if is_hole(hole) and hole not in walk(size):
                self.sizes[hole] = size
                return True
        return False

    def _resolve_node(self, node: Expr) -> Expr:
        if isinstance(node, x.Use):
            old = node.definition
            body = self.resolve(old.body)
            parameters = tuple(parameter.map(self.resolve) for parameter in old.parameters)
            unchanged = body is old.body and parameters == old.parameters
            return node if unchanged else node.replace(definition=x.Definition(old.name, parameters, body))
        return self.resolve(self.sizes[node]) if is_hole(node) and node in self.sizes else node

    def _arrange_node(self, node: Expr) -> Expr:
        match node:
            case x.Mul():
                node = _bracket_scalars(node, self.shape)
            case x.Add() | x.Relation() | x.Cases():
                node = self._widen_zeros(node)
            case x.Blocks():
                node = self._widen_zero_blocks(node)
            case x.Use():
                old = node.definition
                if (body := self._arranged_body(old.body)) is not old.body:
                    node = node.replace(definition=x.Definition(old.name, old.parameters, body))
            case x.NormalDensity() if node.mean == x.ZERO:
                node = node.replace(mean=_zeros(self.shape(node.point), node.mean))
        self.shape(node)
        return node

    def _arranged_body(self, body: Expr) -> Expr:
        if body not in self._bodies:
            self._bodies[body] = self.arrange(body)
        return body if self._bodies[body] == body else self._bodies[body]

    def _widen_zeros(self, node: x.Add | x.Relation | x.Cases) -> Expr:
        if x.ZERO not in node.children:
            return node
        shape = next((shape for part in node.children if (shape := self.shape(part)) != SCALAR), SCALAR)
        return node.map(lambda part: _zeros(shape, part) if part == x.ZERO else part)

    def _widen_zero_blocks(self, node: x.Blocks) -> Expr:
        def widened(row: tuple[Expr, ...], position: int) -> Expr:
            column = [other[position] for other in node.rows if position < len(other)]
            height = next((self.shape(block).rows for block in row if block != x.ZERO), ONE)
            width = next((self.shape(block).columns for block in column if block != x.ZERO), ONE)
            return _zeros(Shape(height, width), row[position])

        rows = tuple(
            tuple(
                widened(row, position) if block == x.ZERO else block for position, block in zip(count(), row)
            )
            for row in node.rows
        )
        return node.replace(rows=rows)


def _bracket_scalars(node: x.Mul, shape_of: Callable[[Expr], Shape]) -> x.Mul:
    """A row that does not fit what precedes it opens a product of its own, closed by a column."""
    runs: list[list[Expr]] = [[]]
    widths: list[Shape] = [SCALAR]
    for factor in node.factors:
        shape = shape_of(factor)
        if SCALAR not in (widths[-1], shape) and shape.rows == ONE and widths[-1].columns != ONE:
            runs.append([])
            widths.append(SCALAR)
        runs[-1].append(factor)
        if shape != SCALAR:
            widths[-1] = shape if widths[-1] == SCALAR else Shape(widths[-1].rows, shape.columns)
        if len(runs) > 1 and widths[-1] == SCALAR:
            inner = runs.pop()
            widths.pop()
            runs[-1].append(x.Mul(tuple(inner), span=inner[0].span and inner[0].span.through(factor.span)))
    is_changed = len(runs) == 1 and len(runs[0]) < len(node.factors)
    return node.replace(factors=tuple(runs[0])) if is_changed else node


def likely_shape(expr: Expr) -> Shape:
    """The shape that `expr` will have if it can be fitted. It never fails: a parser decides by it."""
    known: Shape | None = expr.__dict__.get("_likely")
    if known is None:
        known = expr.__dict__["_likely"] = _likely_shape(expr)
    return known


def _likely_shape(expr: Expr) -> Shape:
    if isinstance(expr, (x.Add, x.Cases)):
        return next((shape for part in expr.children if (shape := likely_shape(part)) != SCALAR), SCALAR)
    try:
        return _LENIENT.shape(_bracket_scalars(expr, likely_shape) if isinstance(expr, x.Mul) else expr)
    except ShapeError:
        return Shape(size_hole("rows"), size_hole("columns"))


_LENIENT = ShapeRules(likely_shape, lambda first, second: True)


def _zeros(shape: Shape, written: Expr) -> Expr:
    return written if shape == SCALAR else x.Filled(0, shape, span=written.span)
