"""The shape of each expression."""

from __future__ import annotations

from collections.abc import Callable

from symverify.core import expr as x
from symverify.core.expr import ONE, SCALAR, Expr, Shape
from symverify.core.sizes import product_size, same_size, total_size
from symverify.core.source import InputError
from symverify.core.traverse import rational_value


class ShapeError(InputError):
    """Shapes do not fit. `sizes` are the two that would have to be equal, if that would mend it."""

    def __init__(self, message: str, node: Expr, sizes: tuple[Expr, Expr] | None = None) -> None:
        super().__init__(message, node.span)
        self.node = node
        self.sizes = sizes


def shape_of(expr: Expr) -> Shape:
    """Raises `ShapeError` if the parts do not fit. A statement counts as a scalar."""
    known: Shape | None = expr.__dict__.get("_shape")
    if known is None:
        known = expr.__dict__["_shape"] = _STRICT.shape(expr)
    return known


def is_scalar(expr: Expr) -> bool:
    return shape_of(expr) == SCALAR


def flipped(shape: Shape) -> Shape:
    return Shape(shape.columns, shape.rows)


class ShapeRules:
    """One rule for each node, given the shapes of its children and a way to match two sizes."""

    def __init__(self, of: Callable[[Expr], Shape], match: Callable[[Expr, Expr], bool]) -> None:
        self.of = of
        self.match = match

    def shape(self, node: Expr) -> Shape:
        if not node.children and type(node) is not x.Use:
            return SCALAR
        match node:
            case x.Symbol() | x.Random() | x.Apply() | x.Filled():
                return self._leaf(node)
            case x.Add() | x.Hadamard() | x.Relation():
                return self._common(node, [c for c in node.children if not _fits_any_shape(c)])
            case x.Cases():
                self._scalars(node, [condition for _, condition in node.branches])
                return self._common(node, [value for value, _ in node.branches])
            case x.Call():
                return self._common(node, [a for a in node.arguments if self.of(a) != SCALAR])
            case x.Neg() | x.PlusMinus():
                return self.of(node.operand)
            case x.Mul():
                shape = SCALAR
                for factor in node.factors:
                    shape = self._product(node, shape, self.of(factor))
                return shape
            case x.Div():
                self._scalars(node, [node.denominator])
                return self.of(node.numerator)
            case x.Power():
                return self._power(node)
            case x.Transpose():
                return flipped(self.of(node.operand))
            case x.Trace() | x.Determinant() | x.Has() | x.Eigenvalue():
                self._square(node, self.of(node.children[0]))
                return SCALAR
            case x.Inner():
                self._common(node, [node.left, node.right])
                return SCALAR
            case x.Kronecker():
                return Shape(*map(product_size, self.of(node.left), self.of(node.right)))
            case x.Vec():
                return Shape(product_size(*self.of(node.operand)), ONE)
            case x.Optimum():
                self._scalars(node, [node.body, node.where])
                return node.variable.shape if node.kind.startswith("arg") else SCALAR
            case x.Trait():
                self._scalars(node, [node.constant, None if node.kind == "lipschitz" else node.body])
                return SCALAR
            case x.Diag():
                rows, columns = shape = self.of(node.operand)
                if ONE in shape:
                    return Shape(rows, rows) if columns == ONE else Shape(columns, columns)
                return Shape(self._square(node, shape), ONE)
            case x.Entry():
                self._scalars(node, [node.row, node.column])
                rows, columns = self.of(node.matrix)
                return Shape(rows if node.row is None else ONE, columns if node.column is None else ONE)
            case x.Identity():
                return Shape(node.size, node.size)
            case x.Blocks():
                return self._blocks(node)
            case x.Stack():
                self._equal(node, self.of(node.body).rows, ONE, "each item of a stack must be one row")
                return Shape(node.size, self.of(node.body).columns)
            case x.Product() | x.Maximum() | x.Minimum() | x.Root() | x.Delta() | x.OneOf():
                self._scalars(node, list(node.children))
                return SCALAR
            case x.At():
                self._common(node, [node.variable, node.value])
                return self.of(node.body)
            case x.Binder() | x.Expectation() | x.Mean() | x.Antiderivative():
                if isinstance(node, (x.Ranged, x.Integral)):
                    self._scalars(node, [node.lower, node.upper])
                return self.of(node.body)
            case x.Derivative():
                shape = self._derivative(node, self.of(node.body), self.of(node.variable))
                return flipped(shape) if node.transposed else shape
            case x.Prime():
                shape, variable = self.of(node.call), self.of(node.call.children[-1])
                if isinstance(node.call, x.Apply):
                    variable = self.of(node.call.arguments[-1])
                for _ in range(node.order):
                    shape = self._derivative(node, shape, variable)
                return shape
            case x.Covariance():
                left, right = self.of(node.left), self.of(node.left if node.right is None else node.right)
                for side in (left, right):
                    self._equal(node, side.columns, ONE, "a covariance needs scalars or column vectors")
                return Shape(left.rows, right.rows)
            case x.NormalDensity():
                self._normal(node, self.of(node.point), node.mean, node.covariance)
                return SCALAR
            case x.Use():
                for parameter, argument in zip(node.definition.parameters, node.arguments, strict=True):
                    self._common(node, [parameter, argument])
                return self.of(node.definition.body)
        for child in node.children:
            self.of(child)
        return SCALAR

    def _leaf(self, node: x.Symbol | x.Random | x.Apply | x.Filled) -> Shape:
        if isinstance(node, x.Apply):
            for argument in node.arguments:
                self.of(argument)
        elif isinstance(node, x.Random) and node.law == "Normal":
            self._normal(node, node.shape, *node.parameters)
        if isinstance(node, (x.Symbol, x.Random)):
            self._scalars(node, list(node.indices))
        return node.shape

    def _normal(self, node: Expr, point: Shape, mean: Expr, covariance: Expr) -> None:
        problem = "a normal distribution needs a vector, a mean of its shape and a square covariance"
        expected = (ONE, point.rows, ONE, point.rows, point.rows)
        for size, wanted in zip((point.columns, *self.of(mean), *self.of(covariance)), expected, strict=True):
            self._equal(node, size, wanted, problem)

    def _equal(self, node: Expr, first: Expr, second: Expr, problem: str) -> None:
        if first is not second and not self.match(first, second):
            raise ShapeError(problem, node, (first, second))

    def _scalars(self, node: Expr, parts: list[Expr | None]) -> None:
        for part in parts:
            for size in self.of(part) if part is not None else ():
                self._equal(node, size, ONE, "a scalar is needed here")

    def _square(self, node: Expr, shape: Shape) -> Expr:
        self._equal(node, *shape, "a square matrix is needed here")
        return shape.rows

    def _common(self, node: Expr, parts: list[Expr]) -> Shape:
        shapes = [self.of(part) for part in parts] or [SCALAR]
        for shape in shapes[1:]:
            if shape is not shapes[0]:
                what = "the two sides" if isinstance(node, x.Relation) else "the parts"
                for first, second in zip(shapes[0], shape, strict=True):
                    self._equal(node, first, second, f"{what} have different shapes")
        return SCALAR if isinstance(node, x.Relation) else shapes[0]

    def _product(self, node: Expr, left: Shape, right: Shape) -> Shape:
        if SCALAR in (left, right):
            return right if left == SCALAR else left
        self._equal(node, left.columns, right.rows, "the inner sizes of this product differ")
        return Shape(left.rows, right.columns)

    def _power(self, node: x.Power) -> Shape:
        self._scalars(node, [node.exponent])
        shape = self.of(node.base)
        if shape != SCALAR:
            self._square(node, shape)
            exponent = rational_value(node.exponent)
            if exponent is not None and exponent.denominator != 1:
                raise ShapeError("a power of a matrix must be a whole number", node)
        return shape

    def _blocks(self, node: x.Blocks) -> Shape:
        if len({len(row) for row in node.rows}) != 1:
            raise ShapeError("the rows of this matrix have different lengths", node)
        heights = [self.of(row[0]).rows for row in node.rows]
        widths = [self.of(block).columns for block in node.rows[0]]
        for row, height in zip(node.rows, heights, strict=True):
            for block, width in zip(row, widths, strict=True):
                self._equal(node, self.of(block).rows, height, "the blocks in a row differ in height")
                self._equal(node, self.of(block).columns, width, "the blocks in a column differ in width")
        return Shape(total_size(heights), total_size(widths))

    def _derivative(self, node: Expr, body: Shape, variable: Shape) -> Shape:
        """By a vector, a column's entries stay rows and a row's entries stay columns."""
        if SCALAR in (body, variable):
            return variable if body == SCALAR else body
        if ONE in body and ONE in variable:
            size = variable.rows if variable.columns == ONE else variable.columns
            return Shape(body.rows, size) if body.columns == ONE else Shape(size, body.columns)
        raise ShapeError("this derivative has more than two indices", node)


def _fits_any_shape(expr: Expr) -> bool:
    return isinstance(expr.operand if isinstance(expr, x.Neg) else expr, (x.Const, x.BigO, x.Order))


_STRICT = ShapeRules(shape_of, same_size)
