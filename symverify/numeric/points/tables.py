"""Finite joint distributions, which stand in for arbitrary densities and arbitrary random variables.

Each is a product of conditional tables along a graph that has the independences which the facts state.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from flint import fmpq

from symverify.core import expr as x
from symverify.core.expr import Domain, Expr, Property
from symverify.core.printing import fill
from symverify.core.traverse import contains, free_symbols, rational_value, walk
from symverify.numeric.points.kinds import POSITIVE, UNBOUNDED, Bounds, Kind, Role
from symverify.numeric.points.networks import Separation, densest_graph
from symverify.numeric.points.point import Point
from symverify.numeric.values import matrices as m
from symverify.numeric.values import scalars as s
from symverify.numeric.values.elimination import dot
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.scalars import ONE, ZERO, Scalar
from symverify.numeric.values.work import UnsupportedError, Work

ARBITRARY = "(P)"
"""The name of the distribution of the arbitrary random variables."""
_EVERY_DENSITY = ""
_PROBABILITY = Kind(support=Bounds(ZERO, ONE, False, False), role=Role.TABLE)


class Reader(Protocol):
    """What the tables need of the evaluator, which is built on them."""

    point: Point
    work: Work

    def whole(self, node: Expr, scope: dict[str, Any]) -> int: ...
    def indices(self, node: x.Symbol | x.Random, scope: dict[str, Any]) -> tuple[int, ...]: ...
    def dimensions(self, shape: x.Shape, scope: dict[str, Any]) -> tuple[int, int]: ...
    def stated(self, name: str, indices: None) -> tuple[Bounds, Property, tuple[Value, ...]]: ...


class Variable(NamedTuple):
    label: str
    indices: tuple[int, ...] = ()
    """Only for a family whose members the claim does not list one by one."""


SHARED = Variable("ω")
"""The one outcome on which all the arbitrary random variables depend, where nothing calls for more."""


class Tables:
    def __init__(self, relation: Expr, facts: Sequence[Expr]) -> None:
        trees = (*facts, relation)
        has_any = any(contains(tree, (x.Outcome, x.Random)) for tree in trees)
        nodes = [node for tree in trees for node in walk(tree)] if has_any else []
        facts = facts if has_any else ()
        subjects = [
            n for n in nodes if isinstance(n, x.Outcome) or (isinstance(n, x.Random) and n.law == "Arbitrary")
        ]
        self._families = {
            member.name
            for member in map(_member, subjects)
            if member and any(rational_value(index) is None for index in member.indices)
        }
        self._outcomes: dict[str, list[x.Outcome]] = defaultdict(list)
        for outcome in subjects:
            if isinstance(outcome, x.Outcome):
                self._outcomes[self.label(outcome)].append(outcome)
        self._randoms = list(dict.fromkeys(self.label(n) for n in subjects if isinstance(n, x.Random)))
        self._sums = [node for node in nodes if isinstance(node, x.Sum)]
        self._separations: dict[str, list[Separation]] = defaultdict(list)
        for fact in facts:
            self._learn(fact)
        self._is_conditional = any(isinstance(node, x.Expectation) and node.given for node in nodes)
        self.parameters: dict[str, tuple[Expr, ...]] = {}
        """For each density, those that it has wherever none are written."""
        densities = [node for node in nodes if isinstance(node, x.Density)]
        self.densities = list(dict.fromkeys(density.name for density in densities))
        for density in densities:
            if density.parameters:
                self.parameters.setdefault(density.name, density.parameters)
        self.is_constrained = any(contains(fact, x.Outcome) for fact in facts)
        totals = (node for node in nodes if isinstance(node, (x.Total, x.Integral, x.Sum)))
        self.summed = {self.label_of_symbol(total.variable, total.body) for total in totals}
        integrals = (n for n in nodes if isinstance(n, x.Integral) or (isinstance(n, x.Total) and n.integral))
        self.integrated = {self.label_of_symbol(one.variable, one.body) for one in integrals} - {None}
        """The variables whose table is a histogram, so that their density may exceed 1."""
        values = (outcome.value for group in self._outcomes.values() for outcome in group)
        self.subjects = frozenset(value.name for value in values if isinstance(value, x.Symbol))
        """The names that take their values from a table."""
        self.events = _events(nodes)
        self._event_labels = {
            self.label(n) for n in subjects if isinstance(n, x.Random) and n.name in self.events
        }
        self._samples = {m.name: fact for fact in facts if isinstance(fact, x.Sample) for m in fact.members}
        self.caveat = self._caveat(densities, facts)

    def label(self, subject: Expr) -> str:
        member = _member(subject)
        if member is None:
            return subject.variable if isinstance(subject, x.Outcome) else ""
        return member.name if member.name in self._families else fill(member.name, member.indices)

    def variable(self, subject: Expr, ev: Reader, scope: dict[str, Any]) -> Variable:
        member = _member(subject)
        is_late = member is not None and member.name in self._families
        return Variable(self.label(subject), ev.indices(member, scope) if member and is_late else ())

    def plain_variables(self) -> list[Variable]:
        return [Variable(label) for label in self._outcomes if label not in self._families]

    def coin(self, node: x.Random, ev: Reader, scope: dict[str, Any]) -> Variable:
        """The variable whose outcome settles the value of an arbitrary random variable."""
        needs_own = self._is_conditional and ev.point.style.variety % 4 != 3
        needs_own = needs_own or bool(self._separations[ARBITRARY] or self._samples or self.events)
        return self.variable(node, ev, scope) if needs_own else SHARED

    def is_repeated(self, name: str) -> bool:
        """Whether all the members of this family have one law."""
        return name in self._samples and self._samples[name].identical

    def label_of_symbol(self, symbol: x.Symbol, within: Expr | None = None) -> str | None:
        """That of the variable of a density whose value `symbol` is."""
        everywhere = (outcome for outcomes in self._outcomes.values() for outcome in outcomes)
        found = [o for o in (walk(within) if within else everywhere) if isinstance(o, x.Outcome)]
        exact = [o for o in found if o.value == symbol]
        alike = [o for o in found if isinstance(o.value, x.Symbol) and o.value.name == symbol.name]
        if exact or alike:
            return self.label((exact or alike)[0])
        return self.label_of_symbol(symbol) if within else None

    def values_of_symbol(self, symbol: x.Symbol, ev: Reader) -> tuple[Value, ...]:
        """Nothing, unless it is the value of a density's variable."""
        label = self.label_of_symbol(symbol) if self._outcomes else None
        return () if label is None else self.values(label, ev)

    def values(self, label: str, ev: Reader) -> tuple[Value, ...]:
        """All that a density's variable takes."""
        known: dict[Any, tuple[Value, ...]] = ev.point.layout.setdefault("values", {})
        if label not in known:
            written = [outcome.value for outcome in self._outcomes.get(label, ())]
            symbols = [value for value in written if isinstance(value, x.Symbol)]
            literals = [n for value in written if (n := rational_value(value)) is not None]
            named = [fmpq(n.numerator, n.denominator) for n in dict.fromkeys(literals)]
            known[label] = self._listed(symbols, ev) or _drawn(symbols[:1], named, ev, known)
        return known[label]

    def _listed(self, symbols: list[x.Symbol], ev: Reader) -> tuple[Value, ...]:
        for total in self._sums:
            if total.variable in symbols and x.INFINITY not in (*walk(total.lower), *walk(total.upper)):
                return tuple(map(fmpq, range(ev.whole(total.lower, {}), ev.whole(total.upper, {}) + 1)))
        for symbol in symbols[:1]:
            is_binary = symbol.domain is Domain.BINARY and symbol.shape == x.SCALAR
            return (ZERO, ONE) if is_binary else ev.stated(symbol.name, None)[2]
        return ()

    def count(self, name: str, variable: Variable, ev: Reader) -> int:
        if name == ARBITRARY and variable.label in self._event_labels:
            return 2
        if name == ARBITRARY:
            return ev.point.style.outcomes + (variable == SHARED and not ev.point.is_small)
        return len(self.values(variable.label, ev))

    def parents(self, name: str, variable: Variable, ev: Reader) -> tuple[Variable, ...]:
        known: dict[Variable, tuple[Variable, ...]] = ev.point.layout.setdefault(("parents", name), {})
        if variable not in known:
            found = []
            for label in self._graph(name, ev).get(variable.label, ()):
                if label not in self._families:
                    found.append(Variable(label))
                elif len(variable.indices) == label.count("#"):
                    found.append(Variable(label, variable.indices))
            if sample := self._samples.get(variable.label) if name == ARBITRARY else None:
                found = [parent for parent in found if self._samples.get(parent.label) is sample]
            for parent in found:
                self.parents(name, parent, ev)
            if not sample and self._is_chained(name, variable.label, ev):
                found += [other for other in known if other.label == variable.label][-2:]
            known[variable] = tuple(found)
        return known[variable]

    def _stated(self, name: str) -> list[Separation]:
        return self._separations[name] + (self._separations[_EVERY_DENSITY] if name != ARBITRARY else [])

    def _graph(self, name: str, ev: Reader) -> dict[str, list[str]]:
        graphs: dict[str, dict[str, list[str]]] = ev.point.layout.setdefault("graphs", {})
        if name not in graphs:
            labels = self._randoms if name == ARBITRARY else list(self._outcomes)
            plain_first = sorted(labels, key=self._families.__contains__)
            stated = [] if self._is_parity(name, ev) else self._stated(name)
            graphs[name] = densest_graph(plain_first, stated, ev.point.sampler(name).random)
        return graphs[name]

    def _is_parity(self, name: str, ev: Reader) -> bool:
        """Whether to try fair coins whose parity is biased: independent in any group short of all."""
        is_tried = ev.point.style.variety % 5 == 4 and ev.point.style.outcomes == 2
        return is_tried and len(self._stated(name)) > 1 and not self._families

    def _is_chained(self, name: str, label: str, ev: Reader) -> bool:
        """Whether the members of a family depend on each other. The facts are checked all the same."""
        is_named = any(label in left | right for left, right, _ in self._stated(name))
        return not is_named or ev.point.style.variety % 3 == 2

    def chances(
        self, name: str, variable: Variable, parents: tuple[int, ...], inputs: list[Scalar], ev: Reader
    ) -> list[Scalar]:
        """Of each value, given the parents' values by position. They are smooth in `inputs`."""
        count = self.count(name, variable, ev)
        ev.work.spend(10 + 4 * count * (1 + len(inputs)))
        table = Kind(count, support=POSITIVE, role=Role.TABLE)
        if name == ARBITRARY and self.is_repeated(variable.label):
            variable = Variable(variable.label)
        if name == ARBITRARY and variable.label in self._event_labels and not self._is_parity(name, ev):
            # Every probability is linear in this one, and may be 0.
            chance = ev.point.member((name, (variable, parents)), lambda: (_PROBABILITY, UNBOUNDED))
            return [chance, 1 - chance]
        if self._is_parity(name, ev):
            is_last = len(parents) + 1 == len(self._graph(name, ev))
            fixed = m.matrix(count, 1, [ONE + 2 * (is_last and (sum(parents) + k) % 2) for k in range(count)])
            table = Kind(count, choices=(fixed,), role=Role.TABLE)
        weights = m.entries(ev.point.member((name, (variable, parents)), lambda: (table, UNBOUNDED)))
        if inputs:
            kind = Kind(count, len(inputs), role=Role.SLOPES)
            slopes = ev.point.member((name, (variable, parents, len(inputs))), lambda: (kind, UNBOUNDED))
            shifts = [1 + dot(row, inputs) for row in m.rows(slopes)]
            weights = [weight + shift * shift for weight, shift in zip(weights, shifts, strict=True)]
        scale = s.divide(ONE, s.total(weights))
        return [weight * scale for weight in weights]

    def _learn(self, fact: Expr) -> None:
        while isinstance(fact, x.ForAll):
            fact = fact.body
        if isinstance(fact, x.Or):
            for part in fact.parts:
                self._learn(part)
        elif isinstance(fact, x.Independent):
            is_density = any(isinstance(part, x.Outcome) for part in fact.left)
            groups = (self._labels(group) for group in (fact.left, fact.right, fact.given))
            self._separations[_EVERY_DENSITY if is_density else ARBITRARY].append(Separation(*groups))
        elif isinstance(fact, x.Relation) and fact.sign == "=":
            for whole, parts in ((fact.left, fact.right), (fact.right, fact.left)):
                factors = list(_factors(parts))
                densities = [factor for factor in factors if isinstance(factor, x.Density)]
                if isinstance(whole, x.Density) and len(densities) == len(factors):
                    self._separations[whole.name] += self._factorised(whole, densities)

    def _labels(self, group: Sequence[Expr]) -> frozenset[str]:
        nodes = (node for part in group for node in walk(part))
        labels = frozenset(self.label(node) for node in nodes if isinstance(node, (x.Outcome, x.Random)))
        return labels & {*self._outcomes, *self._randoms}

    def _factorised(self, whole: x.Density, factors: list[x.Density]) -> Iterator[Separation]:
        """By the chain rule, each factor is independent of whatever it leaves out."""
        if any(factor.name != whole.name for factor in factors):
            return
        before = self._labels(whole.given)
        pending = [(self._labels(factor.of), self._labels(factor.given)) for factor in factors]
        while ready := [pair for pair in pending if pair[1] <= before]:
            of, given = ready[0]
            pending.remove(ready[0])
            if before - given or of & self._families:
                yield Separation(of, before - given, given)
            before |= of

    def _caveat(self, densities: list[x.Density], facts: Sequence[Expr]) -> str:
        if any(not density.parameters and density.name in self.parameters for density in densities):
            return "a density is written both with and without its parameters"
        for label, outcomes in self._outcomes.items():
            indices = set(re.findall(r"(?<![\\a-zA-Z])[a-z]", label.partition("_")[2]))
            is_bound = any(total.variable.name in indices for total in self._sums)
            if is_bound and any(_member(outcome) is None for outcome in outcomes):
                return "the variable of a density changes with the index of a sum"
        names = {name for group in self._outcomes.values() for o in group for name in free_symbols(o.value)}
        for fact in facts:
            if contains(fact, x.Density) and _uses_as_number(fact, names):
                return "a density that is given by a formula need not be a finite table"
        return ""


def _member(subject: Expr) -> x.Symbol | x.Random | None:
    """The member of a family that names the variable."""
    if isinstance(subject, x.Random):
        return subject
    value = subject.value if isinstance(subject, x.Outcome) else None
    if isinstance(subject, x.Outcome) and isinstance(value, x.Symbol) and value.indices:
        return value if subject.variable.startswith(value.name.partition("#")[0]) else None
    return None


def _events(nodes: list[Expr]) -> frozenset[str]:
    """The arbitrary random variables of which only the sign is asked, as `unfold` writes an event."""
    uses = Counter(n.name for n in nodes if isinstance(n, x.Random) and n.law == "Arbitrary")
    for node in nodes:
        match node:
            case x.Relation(x.Random(name, shape=x.SCALAR, law="Arbitrary"), ">", x.ZERO):
                uses[name] -= 1
            case x.Independent():
                uses.subtract(part.name for part in node.children if isinstance(part, x.Random))
    signed = {n.left.name for n in nodes if isinstance(n, x.Relation) and isinstance(n.left, x.Random)}
    return frozenset(name for name, others in uses.items() if not others and name in signed)


def _factors(product: Expr) -> Iterator[Expr]:
    if isinstance(product, x.Mul):
        for factor in product.factors:
            yield from _factors(factor)
    else:
        yield from _factors(product.body) if isinstance(product, x.Product) else (product,)


def _uses_as_number(node: Expr, names: set[str]) -> bool:
    if isinstance(node, (x.Density, x.Total)):
        return False
    return (isinstance(node, x.Symbol) and node.name in names) or any(
        _uses_as_number(child, names) for child in node.children
    )


def _drawn(
    symbols: list[x.Symbol], named: list[Value], ev: Reader, known: dict[Any, tuple[Value, ...]]
) -> tuple[Value, ...]:
    """Variables of one kind share their values, so that one symbol can be the value of both."""
    kind, bounds = Kind(), UNBOUNDED
    for symbol in symbols:
        kind = Kind(*ev.dimensions(symbol.shape, {}), symbol.domain, symbol.properties)
        bounds = ev.stated(symbol.name, None)[0]
    key = (kind, bounds, *named)
    if key not in known:
        # p(y = 0) and p(y = 1) are likely to be all there is.
        wanted = max(len(named), 2) if named else ev.point.style.outcomes
        values = named + [ZERO] * (named == [ONE])
        sampler = ev.point.sampler(len(known))
        ev.work.spend(10 * wanted + wanted**2 // 4)
        for _ in range(40 + 8 * wanted):
            if len(values) < wanted and (value := sampler.draw(kind, bounds)) not in values:
                values.append(value)
        if len(values) < 2:
            raise UnsupportedError("a density's variable has too few values")
        known[key] = tuple(values)
    return known[key]
