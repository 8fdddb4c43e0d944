"""The value of an unfolded tree at a point. Real domains are enforced at every node."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, lru_cache, reduce
from math import inf
from operator import mul
from typing import Any, TypeAlias

from flint import acb, arb, fmpq

from symverify.core import expr as x
from symverify.core.expr import Expr, Property
from symverify.core.functions import FUNCTIONS
from symverify.core.shapes import shape_of
from symverify.core.traverse import free_symbols, rational_value, walk
from symverify.numeric.points import functions
from symverify.numeric.points.point import Point
from symverify.numeric.points.prepared import PreparedClaim
from symverify.numeric.points.sampling import WHOLE, Bounds, Kind, Role
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import Dual, slope_of, undisplaced
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.scalars import HALF, ONE, ZERO, Lifted, Scalar
from symverify.numeric.values.work import (
    EvaluationError,
    OutOfRangeError,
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
_REMEMBERED = (x.Binder, x.Expectation, x.Derivative, x.Power, x.Determinant, x.Call, x.Apply, x.Norm)
_LARGEST_SIZE = 200
_LONGEST_RANGE = 100_000
_LAST_DISTINCT_MEMBER = 5


def rule(kind: type[Expr]) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        _RULES[kind] = function
        return function

    return register


@lru_cache(maxsize=4096)
def integer(value: int) -> Scalar:
    """One object for each index, since results are remembered by the identity of what is bound."""
    return fmpq(value)


def names_read(node: Expr) -> frozenset[str]:
    known: frozenset[str] | None = node.__dict__.get("_names_read")
    if known is None:
        parts = list(walk(node))
        families = [part.name for part in parts if isinstance(part, x.Symbol) and part.indices]
        chance = [CHANCE] if any(isinstance(part, x.Random) for part in parts) else []
        known = node.__dict__["_names_read"] = frozenset((*free_symbols(node), *families, *chance))
    return known


def infinite_sign(node: Expr) -> int:
    """±1 for ±∞, else 0."""
    if isinstance(node, x.Neg):
        return -infinite_sign(node.operand)
    return int(node == x.INFINITY)


class Evaluator:
    """Remembers results, so the point must not change while it is in use."""

    def __init__(self, prepared: PreparedClaim, point: Point, work: Work) -> None:
        self.prepared = prepared
        self.point = point
        self.work = work
        self.memory: dict[Any, Any] = {}
        self._being_drawn: set[str] = set()

    def value(self, node: Expr, scope: Scope) -> Value:
        self.work.spend(3)
        evaluate = _RULES.get(type(node))
        if evaluate is None:
            raise UnsupportedError(f"a {type(node).__name__} has no value here")
        if not isinstance(node, _REMEMBERED):
            return evaluate(self, node, scope)
        names = names_read(node)
        bound = [(name, value) for name, value in scope.items() if name in names]
        key = (node, *[(name, id(value)) for name, value in bound])
        if key not in self.memory:
            self.memory[key] = evaluate(self, node, scope), bound
        return self.memory[key][0]

    def whole(self, node: Expr, scope: Scope) -> int:
        return s.whole(self.value(node, scope))

    def indices(self, node: x.Symbol | x.Random, scope: Scope) -> tuple[int, ...]:
        return tuple([self.whole(index, scope) for index in node.indices])

    def dimensions(self, shape: x.Shape, scope: Scope) -> tuple[int, int]:
        height, width = self.whole(shape.rows, scope), self.whole(shape.columns, scope)
        if min(height, width) < 1:
            raise UndefinedError("a size is not positive")
        if max(height, width) > _LARGEST_SIZE:
            raise UnsupportedError(f"a size is over {_LARGEST_SIZE}")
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
        if upper - lower > _LONGEST_RANGE:
            raise UnsupportedError(f"a range has over {_LONGEST_RANGE:,} terms")
        for index in range(lower, upper + 1):
            self.work.spend(2)
            inner = {**scope, node.variable.name: integer(index)}
            if node.where is None or s.sign(self.value(node.where, inner)):
                yield inner

    def call(self, name: str, *arguments: Scalar) -> Scalar:
        """A built-in function of scalars."""
        self.work.spend(6)
        if name in s.PRIMITIVES:
            return s.call(name, *arguments)
        formula, domain, names = _formula(name)
        scope = dict(zip(names, arguments, strict=True))
        plain = {name: undisplaced(value) for name, value in scope.items()}
        is_real = not any(isinstance(value, Lifted | acb) for value in plain.values())
        if is_real and not all(self.value(condition, plain) for condition in domain):
            raise UndefinedError(f"an argument outside the domain of {name}")
        return self.value(formula, scope)

    def stated_bounds(self, name: str) -> Bounds:
        bounds = Bounds()
        if name in self._being_drawn:
            raise UnsupportedError("two variables bound each other")
        self._being_drawn.add(name)
        for sign, limit in self.prepared.bounds.limits.get(name, ()):
            try:
                value = s.rational_near(self.value(limit, {}))
            except EvaluationError:
                continue
            is_open = sign in ("<", ">")
            bounds &= Bounds(value, None, is_open) if ">" in sign else Bounds(None, value, True, is_open)
        self._being_drawn.remove(name)
        return bounds

    def stated_choices(self, name: str) -> tuple[Value, ...]:
        return tuple(self.value(choice, {}) for choice in self.prepared.bounds.choices.get(name, ()))


@cache
def _formula(name: str) -> tuple[Expr, tuple[Expr, ...], list[str]]:
    function = FUNCTIONS[name]
    assert function.formula is not None
    arguments = [x.Symbol(f"(argument {n})") for n in range(function.arity)]
    domain = function.domain(*arguments) if function.domain else ()
    return function.formula(*arguments), domain, [argument.name for argument in arguments]


# Leaves


@rule(x.Number)
def _number(_: Evaluator, node: x.Number, __: Scope) -> Value:
    return fmpq(node.value.numerator, node.value.denominator)


@rule(x.Constant)
def _constant(_: Evaluator, node: x.Constant, __: Scope) -> Value:
    if node.name == "infinity":
        raise UnsupportedError("∞ is used as a number")
    return arb.pi() if node.name == "pi" else arb.const_e() if node.name == "e" else acb(0, 1)


@rule(x.Symbol)
def _symbol(ev: Evaluator, node: x.Symbol, scope: Scope) -> Value:
    name = node.name
    if not node.indices and name in scope:
        return scope[name]
    indices = ev.indices(node, scope) if node.indices else ()
    if indices in scope.get(name, ()):
        return scope[name][indices]
    if name in ev.prepared.endless and max(map(abs, indices)) > _LAST_DISTINCT_MEMBER:
        # An infinite sum needs a family that settles down: to 0 where no fact forbids it, or to a constant.
        if name not in ev.prepared.constrained and ev.point.sampler.style.variety % 2 == 0:
            return ev.value(x.Filled(0, node.shape), scope)
        indices = tuple(max(-_LAST_DISTINCT_MEMBER, min(i, _LAST_DISTINCT_MEMBER)) for i in indices)

    def describe() -> tuple[Kind, Bounds]:
        height, width = ev.dimensions(node.shape, scope)
        ev.work.spend(25 + 8 * height * width)
        if ev.prepared.bounds.leave_out(name, indices):
            return Kind(height, width, node.domain, node.properties), Bounds()
        properties = node.properties | ev.prepared.bounds.properties.get(name, Property.NONE)
        if height != width:
            properties &= Property.ORTHOGONAL
        choices = ev.stated_choices(name) or ev.prepared.tables.values_of_symbol(node, ev)
        return Kind(height, width, node.domain, properties, choices=choices), ev.stated_bounds(name)

    return ev.point.member((name, indices), describe)


def family_of(name: str, prepared: PreparedClaim, point: Point) -> functions.Family:
    if name in prepared.positive_functions:
        return functions.Family.POSITIVE
    return functions.Family.of(point.sampler.style.variety)


def weights_of(ev: Evaluator, name: str, inputs: int, row: int, column: int) -> list[Scalar]:
    """Of the monomials in one entry of an arbitrary function."""
    terms = functions.monomials(inputs, ev.prepared.degree, family_of(name, ev.prepared, ev.point))
    kind = Kind(len(terms), role=Role.FUNCTION)
    return m.entries(ev.point.member((name, (inputs, row, column)), lambda: (kind, Bounds())))


@rule(x.Apply)
def _apply(ev: Evaluator, node: x.Apply, scope: Scope) -> Value:
    inputs = [entry for argument in node.arguments for entry in m.entries(ev.value(argument, scope))]
    family = family_of(node.name, ev.prepared, ev.point)
    terms = functions.monomials(len(inputs), ev.prepared.degree, family)

    def output(row: int, column: int) -> Scalar:
        ev.work.spend(3 * len(terms))
        return functions.value_at(inputs, terms, weights_of(ev, node.name, len(inputs), row, column), family)

    return m.build(*ev.dimensions(node.shape, scope), output)


# Arithmetic


@rule(x.Add)
def _add(ev: Evaluator, node: x.Add, scope: Scope) -> Value:
    return reduce(m.add, [ev.value(term, scope) for term in node.terms])


@rule(x.Neg)
def _negate(ev: Evaluator, node: x.Neg, scope: Scope) -> Value:
    return m.multiply(ev.value(node.operand, scope), -ONE)


@rule(x.Mul)
def _multiply(ev: Evaluator, node: x.Mul, scope: Scope) -> Value:
    result = ev.value(node.factors[0], scope)
    for factor in node.factors[1:]:
        value = ev.value(factor, scope)
        if type(value) is m.Matrix:
            ev.work.spend(_cost(value) * m.dimensions(result)[0])
        result = m.multiply(result, value)
    return result


def _cost(value: Value) -> int:
    """Of touching each entry once."""
    entries = m.entries(value)
    if any(isinstance(entry, Lifted) for entry in entries):
        return 5 * len(entries)
    first = entries[0]
    return len(entries) * (1 + first.height_bits() // 100 if type(first) is fmpq else 2)


@rule(x.Div)
def _divide(ev: Evaluator, node: x.Div, scope: Scope) -> Value:
    return m.multiply(ev.value(node.numerator, scope), s.divide(ONE, ev.value(node.denominator, scope)))


@rule(x.Power)
def _power(ev: Evaluator, node: x.Power, scope: Scope) -> Value:
    exponent = ev.value(node.exponent, scope)
    ev.work.spend(6)
    if node.base == x.E:
        return s.exp(exponent)
    if isinstance(node.base, x.Norm) and node.base.order in "2F" and s.is_whole(exponent * HALF):
        return s.power(_sum_of_squares(ev.value(node.base.operand, scope)), exponent * HALF)
    base = ev.value(node.base, scope)
    if type(base) is m.Matrix:
        ev.work.spend(_cost(base) * base.height * (1 + 2 * s.whole(exponent).bit_length()))
        return m.power(base, s.whole(exponent))
    literal = rational_value(node.exponent)
    if literal is not None and literal.denominator % 2 and literal.denominator > 1:
        return s.odd_root_power(base, exponent)
    return s.power(base, exponent)


@rule(x.Root)
def _root(ev: Evaluator, node: x.Root, scope: Scope) -> Value:
    radicand, degree = ev.value(node.radicand, scope), ev.value(node.degree, scope)
    ev.work.spend(8)
    is_odd = s.is_whole(degree) and degree.p % 2
    return (s.odd_root_power if is_odd else s.power)(radicand, s.divide(ONE, degree))


@rule(x.Call)
def _call(ev: Evaluator, node: x.Call, scope: Scope) -> Value:
    arguments = [ev.value(argument, scope) for argument in node.arguments]
    return m.entrywise(lambda *entries: ev.call(node.function, *entries), *arguments)


# Matrices


@rule(x.Transpose)
def _transpose(ev: Evaluator, node: x.Transpose, scope: Scope) -> Value:
    return m.transpose(ev.value(node.operand, scope))


@rule(x.Trace)
def _trace(ev: Evaluator, node: x.Trace, scope: Scope) -> Value:
    return s.total(m.diagonal(ev.value(node.operand, scope)))


@rule(x.Determinant)
def _determinant(ev: Evaluator, node: x.Determinant, scope: Scope) -> Value:
    value = ev.value(node.operand, scope)
    ev.work.spend(_cost(value) * m.dimensions(value)[0])
    return m.determinant(value)


@rule(x.Diag)
def _diag(ev: Evaluator, node: x.Diag, scope: Scope) -> Value:
    value = ev.value(node.operand, scope)
    if 1 in m.dimensions(value):
        return m.from_diagonal(m.entries(value))
    return m.matrix(value.height, 1, m.diagonal(value))


@rule(x.Norm)
def _norm(ev: Evaluator, node: x.Norm, scope: Scope) -> Value:
    value = ev.value(node.operand, scope)
    if node.order in "2F" and type(value) is m.Matrix:
        return s.sqrt(_sum_of_squares(value))
    sizes = [s.call("abs", entry) for entry in m.entries(value)]
    return s.total(sizes) if node.order == "1" else reduce(lambda a, b: ev.call("max", a, b), sizes)


def _sum_of_squares(value: Value) -> Scalar:
    return s.call("re", s.total(entry * s.call("conjugate", entry) for entry in m.entries(value)))


@rule(x.Hadamard)
def _hadamard(ev: Evaluator, node: x.Hadamard, scope: Scope) -> Value:
    return m.entrywise(mul, ev.value(node.left, scope), ev.value(node.right, scope))


@rule(x.Entry)
def _entry(ev: Evaluator, node: x.Entry, scope: Scope) -> Value:
    value = ev.value(node.matrix, scope)
    (height, width), entries = m.dimensions(value), m.entries(value)
    rows, columns = _positions(ev, node.row, height, scope), _positions(ev, node.column, width, scope)
    return m.matrix(len(rows), len(columns), [entries[i * width + j] for i in rows for j in columns])


def _positions(ev: Evaluator, index: Expr | None, size: int, scope: Scope) -> range:
    if index is None:
        return range(size)
    position = ev.whole(index, scope)
    if not 1 <= position <= size:
        raise OutOfRangeError("an index is out of range")
    return range(position - 1, position)


@rule(x.Identity)
def _identity(ev: Evaluator, node: x.Identity, scope: Scope) -> Value:
    return m.identity(ev.dimensions(x.Shape(node.size, node.size), scope)[0])


@rule(x.Filled)
def _filled(ev: Evaluator, node: x.Filled, scope: Scope) -> Value:
    return m.build(*ev.dimensions(node.shape, scope), lambda *_: integer(node.value))


@rule(x.Blocks)
def _blocks(ev: Evaluator, node: x.Blocks, scope: Scope) -> Value:
    rows: list[list[Scalar]] = []
    for blocks in node.rows:
        tables = [m.rows(ev.value(block, scope)) for block in blocks]
        rows += [[entry for part in parts for entry in part] for parts in zip(*tables, strict=True)]
    return m.from_rows(rows)


@rule(x.Stack)
def _stack(ev: Evaluator, node: x.Stack, scope: Scope) -> Value:
    size = ev.dimensions(x.vector(node.size), scope)[0]
    scopes = [{**scope, node.variable.name: integer(index + 1)} for index in range(size)]
    return m.from_rows([m.entries(ev.value(node.body, inner)) for inner in scopes])


# Statements have the value 1 or 0, or a lifted scalar that will be one of them.


@rule(x.Relation)
def _relation(ev: Evaluator, node: x.Relation, scope: Scope) -> Value:
    if node.sign not in SIGNS:
        raise UnsupportedError("a proportion or an approximation is used as a condition")
    left, right = ev.end(node.left, scope), ev.end(node.right, scope)
    if type(left) is float or type(right) is float:
        order = infinite_sign(node.left) - infinite_sign(node.right)
        return integer(int(s.sign(order) in SIGNS[node.sign]))
    gaps = m.entries(m.subtract(left, right))
    if node.sign == "!=":
        return 1 - _all(1 - s.step(gap, SIGNS["!="]) for gap in gaps)
    return _all(s.step(gap, SIGNS[node.sign]) for gap in gaps)


def _all(truths: Iterator[Scalar]) -> Scalar:
    result = ONE
    for truth in truths:
        if s.is_zero(truth):
            return ZERO
        result = result * truth
    return result


@rule(x.And)
def _and(ev: Evaluator, node: x.And, scope: Scope) -> Value:
    return _all(ev.value(part, scope) for part in node.parts)


@rule(x.Or)
def _or(ev: Evaluator, node: x.Or, scope: Scope) -> Value:
    return 1 - _all(1 - ev.value(part, scope) for part in node.parts)


@rule(x.Not)
def _not(ev: Evaluator, node: x.Not, scope: Scope) -> Value:
    return 1 - ev.value(node.operand, scope)


@rule(x.ForAll)
def _for_all(ev: Evaluator, node: x.ForAll, scope: Scope) -> Value:
    return _all(ev.value(node.body, inner) for inner in ev.scopes(node, scope))


@rule(x.Has)
def _has(ev: Evaluator, node: x.Has, scope: Scope) -> Value:
    value = ev.value(node.matrix, scope)
    ev.work.spend(_cost(value) * m.dimensions(value)[0])
    holds = all(map(s.may_be_zero, m.defects(value, node.property))) and m.is_regular(value, node.property)
    return integer(int(holds))


@rule(x.Delta)
def _delta(ev: Evaluator, node: x.Delta, scope: Scope) -> Value:
    return s.step(ev.value(node.left, scope) - ev.value(node.right, scope), (0,))


@rule(x.Indicator)
def _indicator(ev: Evaluator, node: x.Indicator, scope: Scope) -> Value:
    return ev.value(node.condition, scope)


@rule(x.Cases)
def _cases(ev: Evaluator, node: x.Cases, scope: Scope) -> Value:
    parts, remaining = [], ONE
    for value, condition in node.branches:
        holds = ONE if condition is None else ev.value(condition, scope)
        if not s.is_zero(holds):
            parts.append(m.multiply(ev.value(value, scope), remaining * holds))
        if s.is_zero(1 - holds):
            return reduce(m.add, parts)
        remaining = remaining * (1 - holds)
    if not parts:
        raise UndefinedError("none of the cases applies")
    # Dividing by the condition that some case applies leaves the value undefined where none does.
    return m.multiply(reduce(m.add, parts), s.divide(ONE, 1 - remaining))


# Binders over finite ranges, and derivatives


def finite_sum(ev: Evaluator, node: x.Sum, scope: Scope) -> Value:
    terms = [ev.value(node.body, inner) for inner in ev.scopes(node, scope)]
    return reduce(m.add, terms) if terms else ev.value(x.Filled(0, shape_of(node.body)), scope)


def finite_product(ev: Evaluator, node: x.Product, scope: Scope) -> Value:
    return s.product(ev.value(node.body, inner) for inner in ev.scopes(node, scope))


@rule(x.Maximum)
@rule(x.Minimum)
def _extremum(ev: Evaluator, node: x.Ranged, scope: Scope) -> Value:
    values = [ev.value(node.body, inner) for inner in ev.scopes(node, scope)]
    if not values:
        raise UndefinedError("a maximum or minimum of nothing")
    return reduce(lambda a, b: ev.call("max" if isinstance(node, x.Maximum) else "min", a, b), values)


@rule(x.At)
def _at(ev: Evaluator, node: x.At, scope: Scope) -> Value:
    return ev.value(node.body, ev.bind(node.variable, ev.value(node.value, scope), scope))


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
        tag, moved = s.new_tag(), list(entries)
        moved[position] = Dual(tag, entries[position], ONE)
        value = ev.value(node.body, ev.bind(symbol, m.matrix(height, width, moved), scope))
        return m.entrywise(lambda entry: slope_of(entry, tag), value)

    if isinstance(variable, x.Entry):
        row, column = (
            _positions(ev, variable.row, height, scope),
            _positions(ev, variable.column, width, scope),
        )
        return slope(row[0] * width + column[0])
    slopes = [slope(position) for position in range(len(entries))]
    body = shape_of(node.body)
    if body == x.SCALAR or symbol.shape == x.SCALAR:
        return m.matrix(height, width, slopes)
    by_variable = m.from_rows([m.entries(one) for one in slopes])
    return m.transpose(by_variable) if body.columns == x.ONE else by_variable


@rule(x.NormalDensity)
def _normal_density(ev: Evaluator, node: x.NormalDensity, scope: Scope) -> Value:
    point, mean, covariance = (ev.value(part, scope) for part in node.children)
    ev.work.spend(40 + 4 * _cost(covariance) * m.dimensions(covariance)[0])
    return m.normal_density(point, mean, covariance)
