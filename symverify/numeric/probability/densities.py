"""Marginals and conditionals of a finite joint table, and sums over all the values of its variables."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import product

from symverify.core import expr as x
from symverify.core.traverse import walk
from symverify.numeric.calculus.rules import definite_integral, sum_over_range
from symverify.numeric.evaluate import Evaluator, Scope, infinite_sign, integer, rule
from symverify.numeric.points.kinds import POSITIVE, UNBOUNDED, Kind, Role
from symverify.numeric.points.patterns import described
from symverify.numeric.points.point import Key
from symverify.numeric.points.tables import Variable
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import Dual, undisplaced
from symverify.numeric.values.elimination import dot
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.scalars import ONE, Lifted, Scalar
from symverify.numeric.values.work import SymbolicError, UnsupportedError

Positions = Mapping[Variable, int]
CELL_WIDTH = described("the width of a cell")


class Joint:
    """One distribution, at given values of its parameters."""

    def __init__(self, ev: Evaluator, name: str, inputs: list[Scalar]) -> None:
        self.ev = ev
        self.name = name
        self.inputs = inputs
        self._tables = ev.prepared.tables
        self._chances: dict[tuple[Variable, tuple[int, ...]], list[Scalar]] = {}
        self._marginals: dict[frozenset[tuple[Variable, int]], Scalar] = {}

    def count(self, variable: Variable) -> int:
        return self._tables.count(self.name, variable, self.ev)

    def parents(self, variable: Variable) -> tuple[Variable, ...]:
        return self._tables.parents(self.name, variable, self.ev)

    def chance(self, variable: Variable, positions: Positions) -> Scalar:
        """Given its parents."""
        key = variable, tuple(positions[parent] for parent in self.parents(variable))
        if key not in self._chances:
            self._chances[key] = self._tables.chances(self.name, *key, self.inputs, self.ev)
        return self._chances[key][positions[variable]]

    def marginal(self, positions: Positions) -> Scalar:
        key = frozenset(positions.items())
        if key not in self._marginals:
            needed = list(positions)
            for variable in needed:
                needed += [parent for parent in self.parents(variable) if parent not in needed]
            self._marginals[key] = s.total(
                s.product(self.chance(variable, cell) for variable in needed)
                for cell in self.cells([v for v in needed if v not in positions], positions)
            )
        return self._marginals[key]

    def cells(self, variables: list[Variable], fixed: Positions) -> Iterator[Positions]:
        for choice in product(*(range(self.count(variable)) for variable in variables)):
            self.ev.work.spend(5 * (len(variables) + len(fixed)) * (1 + 2 * bool(self.inputs)))
            yield {**fixed, **dict(zip(variables, choice, strict=True))}


def joint(ev: Evaluator, name: str, inputs: list[Scalar]) -> Joint:
    key = (Joint, name, *map(id, inputs))
    if key not in ev.memory:
        ev.memory[key] = Joint(ev, name, inputs)
    known: Joint = ev.memory[key]
    return known


def _joint_of(ev: Evaluator, name: str, parameters: tuple[x.Expr, ...], scope: Scope) -> Joint:
    parameters = parameters or ev.prepared.tables.parameters.get(name, ())
    return joint(ev, name, [entry for part in parameters for entry in m.entries(ev.value(part, scope))])


@rule(x.Density)
def _density(ev: Evaluator, node: x.Density, scope: Scope) -> Value:
    table = _joint_of(ev, node.name, node.parameters, scope)
    positions: dict[Variable, int] = {}
    moves: dict[Variable, Value] = {}
    chances, counts = [], []
    for outcomes in (node.given, node.of):
        for outcome in outcomes:
            variable, value = ev.prepared.tables.variable(outcome, ev, scope), ev.value(outcome.value, scope)
            position, move = _locate(ev, variable, value)
            if positions.setdefault(variable, position) != position:
                raise UnsupportedError("a variable of a density is given two values")
            if move is not None:
                moves[variable] = move
        counts.append(len(positions))
        chances.append(_displaced(table, positions, moves) if moves else table.marginal(dict(positions)))
    tables = ev.prepared.tables
    widths = [_width(ev) for variable in list(positions)[counts[0] :] if variable.label in tables.integrated]
    return s.divide(chances[1], chances[0] * s.product(widths))


def _width(ev: Evaluator) -> Scalar:
    """Of each cell of a histogram. A density is a cell's probability over its width."""
    return ev.point.member((CELL_WIDTH, ()), lambda: (Kind(support=POSITIVE), UNBOUNDED))


def _locate(ev: Evaluator, variable: Variable, value: Value) -> tuple[int, Value | None]:
    """Its position among the variable's values, and how far a derivative has moved it."""
    ev.work.spend(6)
    plain = m.entrywise(undisplaced, value)
    if any(isinstance(entry, Lifted) for entry in m.entries(plain)):
        raise SymbolicError("the variable of a density varies continuously")
    values = ev.prepared.tables.values(variable.label, ev)
    if plain not in values:
        raise UnsupportedError("a density is taken at a value that its finite table does not have")
    is_moved = any(type(entry) is Dual for entry in m.entries(value))
    return values.index(plain), m.subtract(value, plain) if is_moved else None


def _displaced(table: Joint, positions: Positions, moves: Mapping[Variable, Value]) -> Scalar:
    """Each cell gets a slope of its own, which keeps the product and sum rules but no boundary terms."""
    ev = table.ev
    tables = ev.prepared.tables
    if tables.is_constrained or any(
        variable.label in tables.summed or variable.indices for variable in moves
    ):
        ev.work.caveat = "a finite table has no derivative by its variable"
    everything = tables.plain_variables()
    result = s.ZERO
    for cell in table.cells([v for v in everything if v not in positions], positions):
        factor = ONE
        for variable, move in moves.items():
            slopes = _slopes(ev, (table.name, (variable, *sorted(cell.items()))), len(m.entries(move)))
            factor *= s.exp(dot(slopes, m.entries(move)))
        result += table.marginal(cell) * factor
    return result


def _slopes(ev: Evaluator, key: Key, count: int) -> list[Scalar]:
    return m.entries(ev.point.member(key, lambda: (Kind(count, role=Role.SLOPES), UNBOUNDED)))


@rule(x.Sum)
def _sum(ev: Evaluator, node: x.Sum, scope: Scope) -> Value:
    is_endless = infinite_sign(node.lower) or infinite_sign(node.upper)
    return (_total if is_endless and _runs_over_a_density(node) else sum_over_range)(ev, node, scope)


@rule(x.Integral)
def _integral(ev: Evaluator, node: x.Integral, scope: Scope) -> Value:
    is_everywhere = infinite_sign(node.lower) < 0 < infinite_sign(node.upper)
    return (_total if is_everywhere and _runs_over_a_density(node) else definite_integral)(ev, node, scope)


def _runs_over_a_density(node: x.Binder) -> bool:
    return any(isinstance(part, x.Outcome) and part.value == node.variable for part in walk(node.body))


@rule(x.Total)
def _total(ev: Evaluator, node: x.Binder, scope: Scope) -> Value:
    tables = ev.prepared.tables
    label = tables.label_of_symbol(node.variable, node.body)
    if label is None:
        raise UnsupportedError("a sum or integral has no limits, and its variable belongs to no density")
    scopes = [ev.bind(node.variable, value, scope) for value in tables.values(label, ev)]
    total = reduce(m.add, [ev.value(node.body, inner) for inner in scopes])
    return m.multiply(total, _width(ev)) if label in tables.integrated else total


def independent_under_densities(ev: Evaluator, node: x.Independent, scope: Scope) -> Value:
    tables = ev.prepared.tables
    left, right, given = (
        [tables.variable(part, ev, scope) for part in group] for group in (node.left, node.right, node.given)
    )
    for name in tables.densities:
        table = _joint_of(ev, name, (), scope)
        for cell in table.cells(list(dict.fromkeys(left + right + given)), {}):
            both, first, second, neither = (
                table.marginal({variable: cell[variable] for variable in group + given})
                for group in (left + right, left, right, [])
            )
            if not s.may_be_zero(both * neither - first * second):
                return integer(0)
    return integer(1)
