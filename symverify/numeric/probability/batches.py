"""The value of a tree at many draws of its random variables at once, in floating point.

An array has a row, a column and a draw for its axes. What is not random has one draw, and comes from the
exact evaluator.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.functions import FUNCTIONS
from symverify.core.traverse import rational_value
from symverify.numeric.evaluate import Evaluator, Scope, integer
from symverify.numeric.evaluate.members import family_of, weights_of
from symverify.numeric.points import functions
from symverify.numeric.points.caveats import unaveraged
from symverify.numeric.points.point import Key
from symverify.numeric.probability.laws import FAMILIES
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.work import OutOfRangeError, UnsupportedError

Array: TypeAlias = Any

_DIRECT: dict[str, Callable[..., Array]] = {
    **{name: getattr(np, name) for name in "exp log sin cos tanh arctan arcsin abs floor sign".split()},
    "relu": lambda a: np.maximum(a, 0.0),
    "softplus": lambda a: np.logaddexp(a, 0.0),
    "max": np.maximum,
    "min": np.minimum,
}
_SPECIAL = {"normal_cdf": "ndtr", "gamma": "gamma", "binomial": "binom", "sigmoid": "expit"}
_ORDERS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_FOLDS = {x.Sum: np.add, x.Product: np.multiply, x.Maximum: np.maximum, x.Minimum: np.minimum}


class Batch:
    def __init__(self, ev: Evaluator, random: np.random.Generator, size: int) -> None:
        self.ev = ev
        self.random = random
        self.size = size
        self._draws: dict[Key, Array] = {}

    def value(self, node: Expr, scope: Scope) -> Array:
        if not is_random(node):
            return self._constant(node, scope)
        result = self._value(node, scope)
        self.ev.work.spend(20 + result.size // 300)
        return result

    def _constant(self, node: Expr, scope: Scope) -> Array:
        key = (Batch, node, *[(name, id(value)) for name, value in scope.items()])
        if key not in self.ev.memory:
            value = self.ev.value(node, scope)
            numbers = np.array([s.approximate(entry) for entry in m.entries(value)])
            if numbers.imag.any():
                raise UnsupportedError("a simulation of complex numbers")
            self.ev.memory[key] = numbers.real.copy().reshape(*m.dimensions(value), 1), scope
        return self.ev.memory[key][0]

    def _value(self, node: Expr, scope: Scope) -> Array:
        if isinstance(node, x.Random):
            return self._draw(node, scope)
        if isinstance(node, x.Ranged) and is_random(_emptied(node)):
            return self._over_random_range(node, scope)
        if isinstance(node, (x.Sum, x.Product, x.Maximum, x.Minimum)):
            terms = [self.value(node.body, inner) for inner in self.ev.scopes(node, scope)]
            return reduce(_FOLDS[type(node)], terms) if terms else self._constant(_emptied(node), scope)
        if isinstance(node, x.Stack):
            indices = range(1, self.ev.whole(node.size, scope) + 1)
            return _joined(
                [self.value(node.body, {**scope, node.variable.name: integer(i)}) for i in indices], 0
            )
        if isinstance(node, x.Entry):
            return self._entry(node, scope)
        if isinstance(node, x.Apply):
            return self._apply(node, scope)
        if isinstance(node, (x.Binder, x.Derivative, x.Expectation)):
            raise UnsupportedError("an expectation has no closed form, and cannot be simulated")
        return _operation(node, [self.value(child, scope) for child in node.children])

    def _over_random_range(self, node: x.Ranged, scope: Scope) -> Array:
        if not isinstance(node, (x.Sum, x.Product)) or node.where is not None or x.INFINITY in node.children:
            raise UnsupportedError("a range is random")
        lower, upper = self.value(node.lower, scope), self.value(node.upper, scope)
        if (lower % 1).any() or (upper % 1).any():
            raise UnsupportedError("a limit of a range is not whole")
        fold = _FOLDS[type(node)]
        result = self._constant(_emptied(node).replace(lower=x.ONE, upper=x.ZERO), scope)
        for index in range(int(lower.min()), int(upper.max()) + 1):
            self.ev.work.spend(20 + self.size // 100)
            term = self.value(node.body, {**scope, node.variable.name: integer(index)})
            result = np.where((lower <= index) & (index <= upper), fold(result, term), result)
        return result

    def _draw(self, node: x.Random, scope: Scope) -> Array:
        if any(map(is_random, node.indices)):
            raise UnsupportedError("an index is random")
        key = node.name, self.ev.indices(node, scope)
        self.ev.point.read[key] = None
        if key not in self._draws:
            parameters = [self.value(parameter, scope) for parameter in node.parameters]
            height = len(parameters[0])
            self.ev.work.spend(height * self.size // 50)
            try:
                if height == 1:
                    scalars = [parameter[0, 0] for parameter in parameters]
                    self._draws[key] = FAMILIES[node.law].sample(self.random, self.size, *scalars)[None, None]
                else:
                    root = np.linalg.cholesky(parameters[1].transpose(2, 0, 1)).transpose(1, 2, 0)
                    noise = self.random.standard_normal((height, 1, self.size))
                    self._draws[key] = parameters[0] + multiply(root, noise)
            except ValueError:
                raise UnsupportedError("a parameter of a distribution is out of range") from None
        return self._draws[key]

    def _entry(self, node: x.Entry, scope: Scope) -> Array:
        value = self.value(node.matrix, scope)
        for axis, index in enumerate((node.row, node.column)):
            if index is not None:
                if is_random(index):
                    raise UnsupportedError("an index is random")
                if not 1 <= (position := self.ev.whole(index, scope)) <= value.shape[axis]:
                    raise OutOfRangeError("an index is out of range")
                value = value.take([position - 1], axis)
        return value

    def _apply(self, node: x.Apply, scope: Scope) -> Array:
        if node.name in self.ev.prepared.functions:
            raise UnsupportedError("an expectation has no closed form, and cannot be simulated")
        inputs = [entry for part in node.arguments for row in self.value(part, scope) for entry in row]
        family = family_of(node.name, self.ev.prepared, self.ev.point)
        terms = functions.monomials(len(inputs), self.ev.prepared.degree, family)
        monomials = [reduce(np.multiply, [inputs[i] for i in term], np.ones(self.size)) for term in terms]
        height, width = self.ev.dimensions(node.shape, scope)
        self.ev.work.spend(len(terms) * self.size // 100)
        weights = [
            [[float(w) for w in weights_of(self.ev, node.name, len(inputs), i, j)] for j in range(width)]
            for i in range(height)
        ]
        value = np.array(weights) @ np.array(monomials)
        if family is functions.Family.DAMPED:
            return value * np.exp(-sum(t * t for t in inputs) / 2)
        return 1 + value * value if family is functions.Family.POSITIVE else value


def is_random(node: Expr) -> bool:
    known: bool | None = node.__dict__.get("_is_random")
    if known is None:
        known = node.__dict__["_is_random"] = any(True for _ in unaveraged(node))
    return known


def _emptied(node: x.Ranged) -> Expr:
    """With a body that is not random, for a range that never looks at it."""
    return node.replace(body=x.Expectation(node.body))


def multiply(left: Array, right: Array) -> Array:
    if (1, 1) in (left.shape[:2], right.shape[:2]):
        return left * right
    if left.shape[2] == 1:
        return (left[:, :, 0] @ right.reshape(len(right), -1)).reshape(len(left), *right.shape[1:])
    if right.shape[2] == 1:
        return multiply(right.transpose(1, 0, 2), left.transpose(1, 0, 2)).transpose(1, 0, 2)
    return np.einsum("ikn,kjn->ijn", left, right)


def _joined(parts: list[Array], axis: int) -> Array:
    draws = max(part.shape[2] for part in parts)
    return np.concatenate([np.broadcast_to(part, (*part.shape[:2], draws)) for part in parts], axis)


def _operation(node: Expr, parts: list[Array]) -> Array:
    first = parts[0]
    match node:
        case x.Add():
            return reduce(np.add, parts)
        case x.Neg():
            return -first
        case x.Mul():
            return reduce(multiply, parts)
        case x.Div():
            return first / parts[1]
        case x.Hadamard():
            return first * parts[1]
        case x.Power() if first.shape[:2] == (1, 1):
            return _power(first, parts[1], node.exponent)
        case x.Power() if not is_random(node.exponent):
            return np.linalg.matrix_power(first.transpose(2, 0, 1), int(parts[1].item())).transpose(1, 2, 0)
        case x.Root():
            return _power(first, 1 / parts[1], 1 / node.degree)
        case x.Call():
            return _call(node.function, parts)
        case x.Transpose():
            return first.transpose(1, 0, 2)
        case x.Trace():
            return np.trace(first)[None, None]
        case x.Determinant():
            return np.linalg.det(first.transpose(2, 0, 1))[None, None]
        case x.Diag() if 1 in first.shape[:2]:
            entries = first.reshape(-1, 1, first.shape[2])
            return entries * np.eye(len(entries))[:, :, None]
        case x.Diag():
            return np.diagonal(first).T[:, None]
        case x.Norm():
            order = {"1": 1, "inf": np.inf}.get(node.order, 2)
            return np.linalg.norm(first.reshape(-1, first.shape[2]), order, axis=0)[None, None]
        case x.Blocks():
            rest = iter(parts)
            return _joined([_joined([next(rest) for _ in row], 1) for row in node.rows], 0)
        case x.NormalDensity():
            offset, spread = first - parts[1], parts[2].transpose(2, 0, 1)
            solved = multiply(np.linalg.inv(spread).transpose(1, 2, 0), offset)
            distance = (offset * solved).sum(axis=0, keepdims=True)
            return np.exp(-distance / 2) / np.sqrt(np.linalg.det(2 * np.pi * spread))
    return _logic(node, parts)


def _logic(node: Expr, parts: list[Array]) -> Array:
    match node:
        case x.Relation() if node.sign in _ORDERS:
            holds = _ORDERS[node.sign](*parts)
            return 1.0 * (np.any if node.sign == "!=" else np.all)(holds, axis=(0, 1), keepdims=True)
        case x.Delta():
            return 1.0 * (parts[0] == parts[1])
        case x.And() | x.Indicator():
            return reduce(np.minimum, parts)
        case x.Or():
            return reduce(np.maximum, parts)
        case x.Not():
            return 1 - parts[0]
        case x.Cases():
            rest = iter(parts)
            branches = [(next(rest), 1.0 if guard is None else next(rest)) for _, guard in node.branches]
            result: Array = np.nan
            for value, holds in reversed(branches):
                result = np.where(holds != 0, value, result)
            return result
    raise UnsupportedError("an expectation has no closed form, and cannot be simulated")


def _power(base: Array, exponent: Array, written: Expr) -> Array:
    literal = rational_value(written)
    if literal is None:
        return base**exponent
    if literal.denominator == 1:
        return base**literal.numerator
    if literal.denominator % 2:
        return np.sign(base) ** (literal.numerator % 2) * abs(base) ** exponent
    return base**exponent


def _call(name: str, arguments: list[Array]) -> Array:
    if name in _DIRECT:
        return _DIRECT[name](*arguments)
    if name in _SPECIAL:
        from scipy import special

        return getattr(special, _SPECIAL[name])(*arguments)
    formula = FUNCTIONS[name].formula
    if formula is None or name in ("re", "im"):
        raise UnsupportedError(f"{name} cannot be simulated")
    symbols: list[Expr] = [x.Symbol(f"(argument {n})") for n in range(len(arguments))]

    def value(node: Expr) -> Array:
        if node in symbols:
            return arguments[symbols.index(node)]
        if isinstance(node, (x.Number, x.Constant)):
            return np.full(
                (1, 1, 1), float(node.value) if isinstance(node, x.Number) else getattr(np, node.name)
            )
        parts = list(map(value, node.children))
        # A formula works entry by entry, and its products and powers are of scalars.
        if isinstance(node, x.Mul):
            return reduce(np.multiply, parts)
        return (
            _power(parts[0], parts[1], node.exponent)
            if isinstance(node, x.Power)
            else _operation(node, parts)
        )

    return value(formula(*symbols))
