"""Random variables and expectations.

A variable with a named law is carried through the body symbolically and then integrated out. The outcomes
of arbitrary variables are enumerated. Outside any expectation, a variable takes a value drawn for the point.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import product
from typing import Any, TypeVar

from flint import fmpq

from symverify.core import expr as x
from symverify.core.expr import Domain, Expr
from symverify.core.limits import OverBudgetError
from symverify.core.traverse import contains, free_symbols, walk
from symverify.numeric.evaluate import CHANCE, HELD, Evaluator, Scope, integer, rule
from symverify.numeric.points.kinds import UNBOUNDED, Bounds, Kind, Role
from symverify.numeric.points.patterns import members_in
from symverify.numeric.points.point import Key
from symverify.numeric.points.tables import ARBITRARY, Variable
from symverify.numeric.probability.conditioning import conditioned
from symverify.numeric.probability.densities import independent_under_densities, joint
from symverify.numeric.probability.laws import Law
from symverify.numeric.probability.means import mean
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import undisplaced
from symverify.numeric.values.forms import Ring
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.properties import normal_density, require_covariance
from symverify.numeric.values.scalars import ONE, ZERO, Scalar
from symverify.numeric.values.work import SymbolicError, UndefinedError, UnsupportedError

_T = TypeVar("_T")
_SAMPLES = 40_000
_LONGEST_RECURRENCE = 24


class Unadjusted(x.Random):
    """An arbitrary random variable as it is drawn, before its formula shifts and stretches it."""


class Chance:
    """One outcome of the arbitrary variables, which begins as `script` says and goes on with first values."""

    def __init__(self, ring: Ring | None, script: Sequence[int]) -> None:
        self.ring = ring
        """Where variables with a named law are carried; without it they take the point's values."""
        self.laws: dict[int, Law] = {}
        self.values: dict[Key, Value] = {}
        self.script = script
        self.coins: dict[Variable, int] = {}
        self.weight: Scalar = ONE

    def toss(self, coin: Variable, ev: Evaluator) -> int:
        if coin not in self.coins:
            table = joint(ev, ARBITRARY, [])
            for parent in table.parents(coin):
                self.toss(parent, ev)
            self.coins[coin] = self.script[len(self.coins)] if len(self.coins) < len(self.script) else 0
            self.weight = self.weight * table.chance(coin, self.coins)
        return self.coins[coin]

    def variable(self, law: Law) -> Scalar:
        assert self.ring is not None
        form = self.ring.variable()
        self.laws[form.number] = law
        return form


def _each_outcome(ev: Evaluator, run: Callable[[Chance], _T], is_symbolic: bool) -> Iterator[_T]:
    """Which coins matter shows only as `run` tosses them, so each run suggests the script of the next."""
    table = joint(ev, ARBITRARY, [])
    script: list[int] = []
    while True:
        ev.work.spend(25)
        chance = Chance(Ring(ev.work) if is_symbolic else None, script)
        yield run(chance)
        tossed = list(chance.coins.items())
        while tossed and tossed[-1][1] + 1 == table.count(tossed[-1][0]):
            tossed.pop()
        if not tossed:
            return
        script = [position for _, position in tossed]
        script[-1] += 1


def outcomes_of(ev: Evaluator, variables: Sequence[Expr], scope: Scope) -> Iterator[Scope]:
    """A scope for each outcome on which these depend."""

    def run(chance: Chance) -> Scope:
        inner = {**scope, CHANCE: chance}
        for variable in variables:
            ev.value(variable, inner)
        return inner

    return _each_outcome(ev, run, is_symbolic=False)


@rule(x.Random)
@rule(Unadjusted)
def _random(ev: Evaluator, node: x.Random, scope: Scope) -> Value:
    key = node.name, ev.indices(node, scope)
    chance: Chance | None = scope.get(CHANCE)
    ev.point.read[key] = None
    if node.law == "Arbitrary":
        if type(node) is not Unadjusted and (found := ev.formula_for(*key)):
            return _by_formula(ev, key, found[0].value, found[1], chance)
        return _arbitrary(ev, node, key, chance, scope)
    if chance is None or chance.ring is None:
        return _drawn(ev, node, key, scope)
    if key not in chance.values:
        parameters = [ev.value(parameter, {**scope, **scope.get(HELD, {})}) for parameter in node.parameters]
        if node.law == "Normal":
            chance.values[key] = _normal(chance, *parameters)
        else:
            chance.values[key] = chance.variable(Law(node.law, tuple(parameters)).checked())
    return chance.values[key]


def _arbitrary(ev: Evaluator, node: x.Random, key: Key, chance: Chance | None, scope: Scope) -> Value:
    tables = ev.prepared.tables
    coin = tables.coin(node, ev, scope)
    if chance is None:
        kind = Kind(choices=tuple(map(integer, range(tables.count(ARBITRARY, coin, ev)))), role=Role.COIN)
        position = s.whole(ev.point.member((ARBITRARY, (coin,)), lambda: (kind, UNBOUNDED)))
    else:
        position = chance.toss(coin, ev)

    if node.name in tables.events:
        return integer(1 - position)

    def describe() -> tuple[Kind, Bounds]:
        bounds, _, choices = ev.stated(*key)
        ev.work.spend(25)
        return Kind(*ev.dimensions(node.shape, scope), choices=choices, role=Role.OUTCOMES), bounds

    indices = () if tables.is_repeated(node.name) else key[1]
    return ev.point.member((node.name, (*indices, position)), describe)


def _by_formula(ev: Evaluator, key: Key, formula: Expr, scope: Scope, chance: Chance | None) -> Value:
    known = ev.memory if chance is None else chance.values
    waiting = ev.memory.setdefault(Unadjusted, set())
    if key not in known:
        if key in waiting or len(waiting) > _LONGEST_RECURRENCE:
            raise UnsupportedError("a random variable depends on itself, or on too many others")
        waiting.add(key)
        try:
            known[key] = ev.value(formula, scope if chance is None else {**scope, CHANCE: chance, HELD: {}})
        finally:
            waiting.remove(key)
    return known[key]


def _drawn(ev: Evaluator, node: x.Random, key: Key, scope: Scope) -> Value:
    parameters = tuple(m.entrywise(undisplaced, ev.value(part, scope)) for part in node.parameters)
    kind = Kind(*ev.dimensions(node.shape, scope), role=Role.DRAW)
    if node.law == "Normal":
        require_covariance(parameters[1])
        return ev.point.member(key, lambda: (kind, ev.stated(*key)[0]))
    law = Law(node.law, parameters).checked()
    lower, upper = (None if type(end) is float else end for end in law.support)
    is_open = not law.family.is_discrete
    low, high = (None if end is None else s.rational_near(end) for end in (lower, upper))
    near = Bounds(low, high, is_open, is_open)
    kind = Kind(domain=Domain.REAL if is_open else Domain.INTEGER, role=Role.DRAW)
    value = ev.point.member(key, lambda: (kind, near & ev.stated(*key)[0]))
    if isinstance(value, s.Lifted):
        return value
    if not Bounds(lower, upper, is_open, is_open).allow(value) or (
        not is_open and s.is_zero(law.density(value))
    ):
        raise UndefinedError("a random variable takes a value that has probability 0")
    return value


def _normal(chance: Chance, centre: Value, covariance: Value) -> Value:
    """From independent normals, through an LDLᵀ factorisation, which takes no square roots."""
    require_covariance(covariance)
    # A derivative moves one entry alone, and the factorisation reads only the upper ones.
    covariance = m.multiply(m.add(covariance, m.transpose(covariance)), s.divide(ONE, integer(2)))
    rest, entries = m.rows(covariance), list(m.entries(centre))
    for i, row in enumerate(rest):
        noise = chance.variable(Law("Normal", (ZERO, row[i])))
        entries[i] = entries[i] + noise
        for j in range(i + 1, len(rest)):
            if not s.is_zero(row[j]):
                share = s.divide(row[j], row[i])
                entries[j] = entries[j] + noise * share
                rest[j] = [a - share * b for a, b in zip(rest[j], row, strict=True)]
    return m.matrix(len(entries), 1, entries)


@rule(x.Expectation)
def _expectation(ev: Evaluator, node: x.Expectation, scope: Scope) -> Value:
    if CHANCE in scope and not node.given:
        return ev.value(node, {name: value for name, value in scope.items() if name != CHANCE})
    laws = {part.law for part in members_in(node) if isinstance(part, x.Random)}
    can_be_simulated = bool(laws) and not node.given and "Arbitrary" not in laws
    if not can_be_simulated or ev.work.second_opinion:
        return _computed(ev, node, scope)
    too_dear = ev.work.too_dear
    if not ev.work.samples and node not in (too_dear or ()):
        reserve = 0 if too_dear is None else ev.work.left // 4
        ev.work.left -= reserve
        try:
            return _computed(ev, node, scope)
        except OverBudgetError:
            if too_dear is None or not ev.work.estimates:
                raise  # A larger budget, or smaller sizes, will do.
            too_dear.add(node)
            ev.work.left = 0
        except UnsupportedError:
            pass
        finally:
            ev.work.left += reserve
    # NumPy is slow to import, and most steps never need it.
    from symverify.numeric.probability.simulation import simulated

    return simulated(ev, node.body, scope, ev.work.samples or _SAMPLES)


def _computed(ev: Evaluator, node: x.Expectation, scope: Scope) -> Value:
    conditions = [_condition(ev, given, scope) for given in node.given]
    known = [entry for _, value in conditions for entry in m.entries(value)]
    if CHANCE not in scope or not all(type(entry) is fmpq for entry in known):
        return _averaged(ev, node, conditions, scope)
    # Many outcomes of the enclosing expectation agree on what is given.
    bound = {name: value for name, value in scope.items() if name not in (CHANCE, HELD)}
    key = (node, tuple(known), *bound, *map(id, bound.values()))
    if key not in ev.memory:
        ev.memory[key] = _averaged(ev, node, conditions, scope), bound
    return ev.memory[key][0]


def _averaged(ev: Evaluator, node: x.Expectation, conditions: list[tuple[Any, Value]], scope: Scope) -> Value:
    def run(chance: Chance) -> tuple[Value, Scalar]:
        inner = {**scope, CHANCE: chance, HELD: {}}
        held = [(part, value) for part, value in conditions if _has_named_law(part)]
        chance.values.update({(part.name, ev.indices(part, scope)): value for part, value in held})
        ring, gaps = chance.ring, list[Scalar]()
        assert ring is not None
        weight = s.product(_likelihood(ev, part, value, inner, gaps) for part, value in conditions)
        if s.is_zero(weight):
            return ZERO, ZERO
        body, weight = ev.value(node.body, inner), weight * chance.weight
        if gaps:
            (weight, *entries), density = conditioned(ring, [weight, *m.entries(body)], gaps, chance.laws)
            body, weight = (
                m.matrix(*m.dimensions(body), entries),
                weight * density if chance.coins else weight,
            )
        if not chance.laws:
            return m.multiply(body, weight), weight
        weighted = m.entrywise(lambda entry: mean(ring, entry * weight, chance.laws), body)
        return weighted, mean(ring, weight, chance.laws) if conditions else ZERO

    parts = list(_each_outcome(ev, run, is_symbolic=True))
    result = reduce(m.add, [weighted for weighted, _ in parts])
    if not conditions:
        return result
    if s.is_zero(probability := s.total(weight for _, weight in parts)):
        raise UnsupportedError("an expectation is conditional on an event of probability 0")
    return m.multiply(result, s.divide(ONE, probability))


def _has_named_law(node: Expr) -> bool:
    return isinstance(node, x.Random) and node.law != "Arbitrary"


def _condition(ev: Evaluator, given: Expr, scope: Scope) -> tuple[Any, Value]:
    """An expression, and the value that it is known to have."""
    if isinstance(given, x.Relation) and given.sign == "=" and not contains(given.right, x.Random):
        return given.left, ev.value(given.right, scope)
    if isinstance(given, (x.Relation, x.And, x.Or, x.Not)):
        return given, ONE
    return given, ev.value(given, scope)


def _likelihood(ev: Evaluator, part: Any, value: Value, inner: Scope, continuous: list[Scalar]) -> Scalar:
    """What has no probability of its own is added to `continuous`, as a form that has to be 0."""
    if not _has_named_law(part):
        chance: Chance = inner[CHANCE]
        assert chance.ring is not None
        result = ONE
        for gap in m.entries(m.subtract(ev.value(part, inner), value)):
            laws = [chance.laws[number].name for number in chance.ring.variables_in(gap)]
            if laws and set(laws) == {"Normal"} and not chance.ring.functions_in(gap):
                continuous.append(gap)
            elif not s.may_be_zero(gap):  # The same outcome gives the same ball.
                result = result * s.step(gap, (0,))
        return result
    if not any(contains(parameter, x.Random) for parameter in part.parameters):
        return ONE
    parameters = tuple(ev.value(parameter, inner) for parameter in part.parameters)
    if part.law == "Normal":
        return normal_density(value, *parameters)
    law = Law(part.law, parameters)
    if any(isinstance(end, s.Lifted) for end in law.support):
        raise SymbolicError("the support of a given variable is random")
    return law.density(value)


@rule(x.Sample)
def _sample(_: Evaluator, node: x.Sample, __: Scope) -> Value:
    """The tables are built to meet it, and a named law implies the independence."""
    laws = [member.parameters for member in node.members if member.law != "Arbitrary"]
    indices = {name for member in node.members for index in member.indices for name in free_symbols(index)}
    for parameter in (parameter for law in laws for parameter in law):
        if contains(parameter, x.Random) or (node.identical and indices & free_symbols(parameter).keys()):
            raise UnsupportedError("a sample whose law is random, or changes with its index")
    return ONE


@rule(x.Independent)
def _independent(ev: Evaluator, node: x.Independent, scope: Scope) -> Value:
    if contains(node, x.Outcome):
        return independent_under_densities(ev, node, scope)
    groups = (node.left, node.right, node.given)
    if any(map(_has_named_law, walk(node))):
        left, right, given = (_sources(ev, group, scope) for group in groups)
        if left & right or left & given or right & given:
            raise UnsupportedError("an independence is assumed between variables that share a distribution")
        return ONE
    cells: dict[tuple[str, ...], Scalar] = defaultdict(lambda: ZERO)
    for inner in outcomes_of(ev, node.children, scope):
        cell = tuple(repr([ev.value(part, inner) for part in group]) for group in groups)
        for mask in product((True, False), repeat=2):
            cells[cell[0] * mask[0], cell[1] * mask[1], cell[2]] += inner[CHANCE].weight
    firsts, seconds = [c for c in cells if c[0] and not c[1]], [c for c in cells if c[1] and not c[0]]
    gaps = (
        cells.get((a[0], b[1], a[2]), ZERO) * cells["", "", a[2]] - cells[a] * cells[b]
        for a in firsts
        for b in seconds
        if a[2] == b[2]
    )
    return integer(int(all(map(s.may_be_zero, gaps))))


def _sources(ev: Evaluator, group: Sequence[Expr], scope: Scope) -> set[Key]:
    randoms = [node for part in group for node in walk(part) if isinstance(node, x.Random)]
    return {(n.name, ev.indices(n, scope)) if n.law != "Arbitrary" else (ARBITRARY, ()) for n in randoms}
