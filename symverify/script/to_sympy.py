"""From a tree to SymPy: the one way in which a recorded expression reaches SymPy's algorithms.

SymPy simplifies as it builds, so conditions are lost, and what comes back is never trusted. Defined names are
written out. What SymPy lacks, or refuses to build, becomes a stand-in.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import sympy

from symverify.core import expr as x
from symverify.core.expr import Domain, Expr
from symverify.core.fitting import fit
from symverify.core.functions import FUNCTIONS
from symverify.core.limits import NUMBER_BITS
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.source import InputError
from symverify.core.traverse import contains, free_symbols, instantiate
from symverify.script import stats
from symverify.script.eager import WorkedOut
from symverify.script.names import origin_of, walk_through_definitions
from symverify.script.stand_ins import StandIn, stand_in

CONSTANTS = {x.PI: sympy.pi, x.E: sympy.E, x.IMAGINARY_UNIT: sympy.I, x.INFINITY: sympy.oo}
_ASSUMPTIONS = {
    Domain.REAL: {"real": True},
    Domain.COMPLEX: {"complex": True},
    Domain.INTEGER: {"integer": True},
    Domain.NATURAL: {"integer": True, "positive": True},
}
_RELATIONS = {"=": sympy.Eq, "!=": sympy.Ne, "<": sympy.Lt, "<=": sympy.Le, ">": sympy.Gt, ">=": sympy.Ge}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{
        f.name: getattr(sympy, f.sympy)
        for f in FUNCTIONS.values()
        if f.sympy and f.name not in ("gcd", "lcm")
    },
    "logbase": lambda base, value: sympy.log(value, base),
    "relu": lambda value: sympy.Max(value, 0),
    "normal_cdf": lambda value: (1 + sympy.erf(value / sympy.sqrt(2))) / 2,
}


def to_sympy(expr: Expr) -> Any:
    """What SymPy would have built from the same source. A literal matrix is a mutable one."""
    value = _Conversion(frozenset(free_symbols(expr))).of(fit(expr))
    return value.as_mutable() if isinstance(value, sympy.MatrixBase) else value


def _is_matrix(value: Any) -> bool:
    return isinstance(value, sympy.MatrixBase | sympy.MatrixExpr)


def _as_scalar(value: Any) -> Any:
    """SymPy keeps a 1 by 1 matrix apart from its entry. The trace is that entry, with products left whole."""
    if not _is_matrix(value) or value.shape != (1, 1):
        return value
    return value[0, 0] if isinstance(value, sympy.MatrixBase | sympy.MatrixSymbol) else sympy.Trace(value)


def _alike(values: list[Any]) -> list[Any]:
    return values if all(map(_is_matrix, values)) else list(map(_as_scalar, values))


def _times(left: Any, right: Any) -> Any:
    if _is_matrix(left) and _is_matrix(right) and left.shape[1] != right.shape[0]:
        left, right = _as_scalar(left), _as_scalar(right)
    return left * right


@dataclass(frozen=True)
class _Conversion:
    free: frozenset[str]
    bound: dict[str, Any] = field(default_factory=dict)
    takes_derivatives: bool = False

    def of(self, node: Expr) -> Any:
        try:
            value = self._arithmetic(node)
            for rules in (self._matrix, self._statement, self._analysis, self._probability):
                value = rules(node) if value is None else value
        except (TypeError, ValueError, LookupError, AttributeError, RuntimeError):
            value = None
        if isinstance(value, sympy.MatrixBase):
            return value.as_immutable()
        return self._stand_in(node) if value is None else value

    def scalar(self, node: Expr) -> Any:
        return _as_scalar(self.of(node))

    def _stand_in(self, node: Expr) -> Any:
        variables: list[tuple[str | None, Any]] = []
        for name, symbol in free_symbols(node).items():
            if symbol.indices and origin_of(symbol.name) is not None:
                variables.append((None, origin_of(symbol.name)))
            elif not symbol.indices and symbol != node:
                variables.append((name, self.of(symbol)))
        for part in dict.fromkeys(walk_through_definitions(node)):
            if isinstance(part, x.Random) and part != node and not part.indices:
                variables.append((None, self.of(part)))
        return stand_in(node, [self.of(size) for size in shape_of(node)], variables)

    def _arithmetic(self, node: Expr) -> Any:
        match node:
            case x.Number():
                return sympy.Rational(node.value.numerator, node.value.denominator)
            case x.Constant():
                return CONSTANTS[node]
            case x.Symbol():
                return self._symbol(node)
            case x.Use():
                return self.of(instantiate(node, node.definition.body))
            case x.Apply(shape=x.SCALAR):
                function = origin_of(node.name) or sympy.Function(node.name.partition("(#")[0])
                return function(*map(self.scalar, node.arguments))
            case WorkedOut(terms=(inner,)):
                return self._worked_out(inner)
            case x.Add():
                terms = _alike([self.of(term) for term in node.terms])
                return reduce(operator.add, terms) if _is_matrix(terms[0]) else sympy.Add(*terms)
            case x.Neg():
                return -self.of(node.operand)
            case x.Mul():
                return reduce(_times, map(self.of, node.factors))
            case x.Div():
                return self.of(node.numerator) / self.scalar(node.denominator)
            case x.Power():
                return self._power(self.scalar(node.base), self.scalar(node.exponent))
            case x.Root():
                return self._power(self.scalar(node.radicand), 1 / self.scalar(node.degree))
            case x.Call():
                return self._call(node)
        return None

    def _worked_out(self, node: Expr) -> Any:
        if isinstance(node, x.Expectation | x.Covariance | x.Probability):
            return self._probability(node, is_eager=True)
        value = replace(self, takes_derivatives=contains(node, x.Derivative)).scalar(node)
        return _each(value, lambda part: part.doit(deep=False)) if isinstance(node, x.Binder) else value

    def _symbol(self, node: x.Symbol) -> Any:
        origin = self.bound.get(node.name, origin_of(node.name))
        if node.indices:
            if origin is None and node.shape == x.SCALAR and node.domain in _ASSUMPTIONS:
                stem = node.name.removesuffix(f"_{{{' '.join('#' * len(node.indices))}}}")
                origin = None if "#" in stem else sympy.IndexedBase(stem, **_ASSUMPTIONS[node.domain])
            return None if origin is None else origin[tuple(map(self.scalar, node.indices))]
        if node.shape != x.SCALAR:
            name = str(node.name) if origin is None else origin.name
            return sympy.MatrixSymbol(name, *map(self.of, node.shape))
        if origin is None and node.domain in _ASSUMPTIONS:
            return sympy.Symbol(str(node.name), **_ASSUMPTIONS[node.domain])
        return origin

    def _power(self, base: Any, exponent: Any) -> Any:
        if exponent.is_Rational and not _is_matrix(base):
            if base.is_Rational and abs(exponent) * (max(abs(base.p), base.q).bit_length() - 1) > NUMBER_BITS:
                raise InputError(f"this number is over the limit of {NUMBER_BITS:,} bits")
            if exponent.q > 1 and exponent.q % 2 and base.is_negative:
                return (-1) ** (exponent.p % 2) * (-base) ** exponent
        return base**exponent

    def _call(self, node: x.Call) -> Any:
        if not is_scalar(node):
            entry = sympy.Dummy("t", real=True)
            [matrix] = {argument for argument in node.arguments if not is_scalar(argument)}
            inner = replace(self, bound={**self.bound, "#": entry})
            body = inner.of(node.map(lambda part: x.Symbol("#") if part == matrix else part))
            return self.of(matrix).applyfunc(sympy.Lambda(entry, body))
        if node.function in _FUNCTIONS:
            return _FUNCTIONS[node.function](*map(self.scalar, node.arguments))
        formula = FUNCTIONS[node.function].formula
        return None if formula is None or node.function == "lcm" else self.of(formula(*node.arguments))

    def _matrix(self, node: Expr) -> Any:
        match node:
            case x.Transpose() | x.Trace() | x.Determinant() | x.Diag() | x.Vec() if is_scalar(node.operand):
                is_number = isinstance(node, x.Trace | x.Determinant)
                return self.scalar(node.operand) if is_number else self.of(node.operand)
            case x.Transpose():
                return self.of(node.operand).T
            case x.Trace():
                return sympy.trace(self.of(node.operand))
            case x.Determinant():
                return sympy.det(self.of(node.operand))
            case x.Diag():
                return _diagonal(self.of(node.operand))
            case x.Vec():
                return matrix.vec() if isinstance(matrix := self.of(node.operand), sympy.MatrixBase) else None
            case x.Norm():
                return self._norm(node)
            case x.Inner():
                return self.scalar(x.Trace(x.Transpose(node.left) * node.right))
            case x.Hadamard() | x.Kronecker() if is_scalar(node.left) or is_scalar(node.right):
                return self.of(node.left * node.right)
            case x.Hadamard():
                return sympy.hadamard_product(self.of(node.left), self.of(node.right))
            case x.Kronecker():
                return sympy.kronecker_product(self.of(node.left), self.of(node.right))
            case x.Entry():
                matrix = self.of(node.matrix)
                place = [slice(None) if i is None else self.scalar(i) - 1 for i in (node.row, node.column)]
                is_whole_line = node.row is None or node.column is None
                return None if is_whole_line and not isinstance(matrix, sympy.MatrixBase) else matrix[*place]
            case x.Identity():
                size = self.of(node.size)
                return sympy.eye(size) if size.is_Integer else sympy.Identity(size)
            case x.Filled():
                shape = [self.of(size) for size in node.shape]
                filled = (sympy.OneMatrix if node.value else sympy.ZeroMatrix)(*shape)
                return filled.as_explicit() if all(size.is_Integer for size in shape) else filled
            case x.Blocks():
                return _blocks([[self.scalar(block) for block in row] for row in node.rows])
        return None

    def _norm(self, node: x.Norm) -> Any:
        value = self.of(node.operand)
        if not _is_matrix(value):
            return sympy.Abs(value)
        if isinstance(value, sympy.MatrixBase) and (node.order in ("2", "F") or 1 in value.shape):
            return value.norm({"1": 1, "inf": sympy.oo}.get(node.order))
        return sympy.sqrt(sympy.Trace(value.T * value)) if node.order in ("2", "F") else None

    def _statement(self, node: Expr) -> Any:
        match node:
            case x.Relation() if node.sign in _RELATIONS:
                sides = _alike([self.of(node.left), self.of(node.right)])
                return _RELATIONS[node.sign](*(sides if node.sign in ("=", "!=") else map(_as_scalar, sides)))
            case x.And() | x.Or() | x.Not():
                return getattr(sympy, type(node).__name__)(*map(self.of, node.children))
            case x.Delta():
                return sympy.KroneckerDelta(self.scalar(node.left), self.scalar(node.right))
            case x.Indicator():
                return sympy.Piecewise((1, self.of(node.condition)), (0, True))
            case x.Cases() if is_scalar(node):
                pairs = ((self.scalar(value), not guard or self.of(guard)) for value, guard in node.branches)
                return sympy.Piecewise(*pairs)
        return None

    def _analysis(self, node: Expr) -> Any:
        match node:
            case x.Sum(where=None) | x.Product(where=None) | x.Integral() if is_scalar(node.variable):
                variable, body = self._opened(node)
                if _is_matrix(body) and not isinstance(body, sympy.MatrixBase):
                    return None  # SymPy would take the result for a scalar.
                limits = (variable, self.scalar(node.lower), self.scalar(node.upper))
                return _each(body, lambda entry: getattr(sympy, type(node).__name__)(entry, limits))
            case x.Limit() if is_scalar(node):
                variable, body = self._opened(node)
                return sympy.Limit(body, variable, self.scalar(node.point), node.side.replace("both", "+-"))
            case x.At() if is_scalar(node.variable):
                variable, body = self._opened(node)
                point = self.scalar(node.value)
                if self.takes_derivatives:
                    return body.subs(variable, point)
                return None if _is_matrix(body) else sympy.Subs(body, variable, point)
            case x.Derivative(transposed=False) if not isinstance(node.variable, x.Use):
                return self._derivative(node)
            case x.Prime() if all(map(is_scalar, (node.call, *node.call.children[-1:]))):
                assert isinstance(node.call, x.Apply | x.Use | x.Call)
                *others, point = node.call.arguments
                variable = sympy.Dummy("xi", real=True)
                inner = replace(self, bound={**self.bound, "#": variable})
                value = inner.of(node.call.replace(arguments=(*others, x.Symbol("#"))))
                return value.diff(variable, node.order).subs(variable, self.scalar(point))
            case x.Antiderivative() if is_scalar(node):
                return sympy.Integral(self.scalar(node.body), self.of(node.variable))
            case x.Order(kind="O"):
                return sympy.Order(self.scalar(node.bound), (self.of(node.variable), self.scalar(node.point)))
        return None

    def _derivative(self, node: x.Derivative) -> Any:
        body, variable = self.scalar(node.body), self.of(node.variable)
        if not self.takes_derivatives:
            is_plain = is_scalar(node) or (isinstance(body, sympy.MatrixBase) and is_scalar(node.variable))
            return _each(body, lambda entry: sympy.Derivative(entry, variable)) if is_plain else None
        # By a matrix, SymPy differentiates some 1 by 1 products only as they are, and others only as traces.
        for value in (each.diff(variable) for each in dict.fromkeys((self.of(node.body), body))):
            value = _as_scalar(value) if is_scalar(node) else value
            if value == 0 and not is_scalar(node):
                return self.of(x.Filled(0, shape_of(node)))
            if isinstance(value, sympy.Expr) and _is_matrix(value) != is_scalar(node):
                return value
        return None

    def _opened(self, node: x.Binder) -> tuple[Any, Any]:
        """SymPy confuses a bound variable with any other of its name, so such a one is renamed."""
        name, variable = str(node.variable.name), origin_of(node.variable.name)
        taken = {*self.free, *self.bound, *(other.name for other in self.bound.values())}
        if variable is None or name in taken:
            while name in taken:
                name += "'"
            variable = sympy.Dummy(name, **_ASSUMPTIONS[node.variable.domain])
        inner = replace(self, bound={**self.bound, node.variable.name: variable})
        return variable, inner.scalar(node.body)

    def _probability(self, node: Expr, is_eager: bool = False) -> Any:
        match node:
            case x.Random(indices=(), shape=x.SCALAR):
                return stats.as_random_symbol(node, [self.scalar(part) for part in node.parameters])
            case x.Expectation(given=()) | x.Covariance(given=()) | x.Probability(given=()):
                parts = [self.scalar(part) for part in node.children]
                # SymPy would take a stand-in for a constant.
                if any(_is_matrix(part) or _has_stand_in(part) for part in parts):
                    return None
                return stats.moment(node, parts, is_eager)
            case x.NormalDensity():
                gap, spread = node.point - node.mean, node.covariance
                exponent = -x.Mul((x.Transpose(gap), spread**-1, gap)) / 2
                return self.of(x.call("exp", exponent) / x.Root(x.Determinant(2 * x.PI * spread)))
        return None


def _has_stand_in(value: Any) -> bool:
    return any(isinstance(part, StandIn) for part in sympy.preorder_traversal(value))


def _each(value: Any, change: Callable[[Any], Any]) -> Any:
    return value.applyfunc(change) if isinstance(value, sympy.MatrixBase) else change(value)


def _diagonal(matrix: Any) -> Any:
    if not isinstance(matrix, sympy.MatrixBase):
        return sympy.DiagMatrix(matrix) if 1 in matrix.shape else sympy.DiagonalOf(matrix)
    return sympy.diag(*matrix) if 1 in matrix.shape else matrix.diagonal().T


def _blocks(rows: list[list[Any]]) -> Any:
    if not any(_is_matrix(block) for row in rows for block in row):
        return sympy.Matrix(rows)
    rows = [[block if _is_matrix(block) else sympy.Matrix([block]) for block in row] for row in rows]
    is_literal = all(isinstance(block, sympy.MatrixBase) for row in rows for block in row)
    return sympy.BlockMatrix(rows).as_explicit() if is_literal else sympy.BlockMatrix(rows)
