"""Densities, and sums or integrals over all the values of their variables.

A density is a quotient of marginals, each split as far as the independences allow. A total is a `Sum` over
a variable's own sort, from which a variable goes once it stands only in a marginal. It cannot integrate by
parts, nor evaluate a total of a density that is given by a formula.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

from symverify.core import expr as x
from symverify.core.shapes import is_scalar
from symverify.core.traverse import free_symbols, walk
from symverify.prove.form import atoms, powers, sums, symbols
from symverify.prove.form.poly import (
    ANY_SIGN,
    ONE,
    POSITIVE,
    ZERO,
    Atom,
    Kind,
    Monomial,
    Poly,
    Range,
    Signs,
    Variable,
    fresh_variable,
    multiply,
    separate,
    term,
)
from symverify.prove.form.workspace import NoRuleError, current, note, spend
from symverify.prove.lowering import Scope
from symverify.prove.lowering.arithmetic import packaged
from symverify.prove.lowering.scope import rule
from symverify.prove.probability import growth, model, promises
from symverify.prove.probability.independence import Independences, subsets
from symverify.prove.probability.model import Formula, Joint, current_model

Values = Mapping[str, Poly]


class _Coordinate(Kind):
    """An entry of a vector that is summed over. The operands are its variable and the entry's indices."""


class Marginal(symbols.Smooth):
    """Its arguments are the density's parameters, then the values of `variables`."""

    layout: tuple[x.Shape, ...] = ()
    variables: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.name}({','.join(self.variables)})"

    def signs(self, atom: Atom) -> Signs:
        return POSITIVE if atom.operands[-1] == ONE else ANY_SIGN

    def summed(self, variable: Variable, monomial: Monomial) -> Poly | None:
        inside, outside = separate(monomial, lambda atom: variable in atom.arguments)
        if not all(isinstance(atom.kind, Marginal) for atom, _ in inside):
            return None
        found = _of_derivative(variable, inside)
        found = _marginalised(variable, inside) if found is None else found
        if found is None:
            return None
        note("marginalising")
        return found * term(outside)


@dataclass(frozen=True)
class Distribution:
    """A density at some values of its parameters."""

    joint: Joint
    parameters: tuple[Poly, ...]

    def marginal(self, values: Values) -> Poly:
        if not values:
            return ONE
        for formula in current_model().formulas:
            if (found := self._by_formula(formula, values)) is not None:
                current().used.add(formula.source)
                return found
        if (split := self._split(frozenset(values))) is not None:
            left, right = split
            parts = [{v: values[v] for v in values if v not in gone} for gone in (left, right, left | right)]
            return self.marginal(parts[0]) * self.marginal(parts[1]) / self.marginal(parts[2])
        return self.atom(values, ONE)

    def atom(self, values: Values, slots: Poly) -> Poly:
        names = tuple(sorted(values))
        kind = Marginal(self.joint.name, len(self.parameters) + len(names), self.joint.layout, names)
        return kind.build(*self.parameters, *(values[name] for name in names), slots)

    def _independences(self) -> Independences:
        facts = current_model()
        own = [
            s for at, s in facts.under.get(self.joint, []) if at is None or _lowered(at) == self.parameters
        ]
        key = (Independences, *own)
        if key not in current().memo:
            current().memo[key] = Independences([*facts.outcomes, *own], is_positive=True)
        found: Independences = current().memo[key]
        return found

    def _split(self, variables: frozenset[str]) -> tuple[frozenset[str], frozenset[str]] | None:
        """Two variables that are independent given the others."""
        known = self._independences()
        for first, second in combinations(sorted(variables), 2) if known.statements else ():
            left, right = frozenset([first]), frozenset([second])
            if known.holds(left, right, variables - left - right):
                return left, right
        return None

    def _by_formula(self, formula: Formula, values: Values) -> Poly | None:
        written = formula.marginal
        if written.joint != self.joint or not written.variables.issuperset(values):
            return None
        fixed = dict(zip(formula.fixed, _lowered(tuple(formula.fixed.values())), strict=True))
        if not formula.for_all_parameters and _lowered(written.parameters) != self.parameters:
            return None
        if any(values.get(name) != value for name, value in fixed.items() if name in written.variables):
            return None
        missing = [fresh_variable(Range(name)) for name in sorted(written.variables.difference(values))]
        if missing and any(factor.joint == self.joint for factor, _ in formula.factors):
            return None
        at = {**fixed, **values, **{variable.range.sort: atoms.value_of(variable) for variable in missing}}
        parts = []
        for factor, exponent in formula.factors:
            is_shared = formula.for_all_parameters and factor.parameters
            density = Distribution(
                factor.joint, self.parameters if is_shared else _lowered(factor.parameters)
            )
            parts.append(density.marginal({name: at[name] for name in sorted(factor.variables)}) ** exponent)
        return sums.sum_over(missing, multiply(parts))


def _lowered(nodes: tuple[x.Expr, ...]) -> tuple[Poly, ...]:
    return tuple(packaged(Scope(), node) for node in nodes)


def parts_of(atom: Atom) -> tuple[Distribution, dict[str, Poly]]:
    """The density and the values of a marginal."""
    kind = atom.kind
    assert isinstance(kind, Marginal)
    count = len(kind.layout)
    values = dict(zip(kind.variables, atom.operands[count:-1], strict=True))
    return Distribution(Joint(kind.name, kind.layout), atom.operands[:count]), values


def _is_bare(value: Poly, variable: Variable) -> bool:
    indices, entry = atoms.applied(value)
    return entry == _value_of(variable, *map(atoms.value_of, indices))


def _value_of(variable: Variable, *place: Poly) -> Poly:
    return atoms.make(_Coordinate(), atoms.value_of(variable), *place) if place else atoms.value_of(variable)


def _without(variable: Variable, density: Distribution, values: Values) -> Values | None:
    """The other values, if the variable is that of its sort and stands nowhere else."""
    name = variable.range.sort
    rest = {other: value for other, value in values.items() if other != name}
    is_elsewhere = any(variable in part.variables for part in (*density.parameters, *rest.values()))
    return None if is_elsewhere or name not in values or not _is_bare(values[name], variable) else rest


def _marginalised(variable: Variable, factors: Monomial) -> Poly | None:
    """The factors must be one marginal, but for what is free of the variable."""
    values: dict[str, Poly] = {}
    for atom, _ in factors:
        values = {**parts_of(atom)[1], **values}
    for density in {parts_of(atom)[0]: None for atom, _ in factors}:
        for kept in _supersets(density, values, factors):
            if (rest := _without(variable, density, kept)) is not None:
                ratio = term(factors) / density.marginal(kept)
                if variable not in ratio.variables:
                    return ratio * density.marginal(rest)
    return None


def _supersets(density: Distribution, values: Values, factors: Monomial) -> Iterator[Values]:
    """The variables of the density's own factors, and then with more of the others."""
    own = {name for atom, _ in factors if parts_of(atom)[0] == density for name in parts_of(atom)[1]}
    for extra in subsets(frozenset(values.keys() - own)):
        spend()
        yield {name: value for name, value in values.items() if name in own or name in extra}


def _of_derivative(variable: Variable, factors: Monomial) -> Poly | None:
    """Derivatives pass under the total, unless one is by the variable itself."""
    (atom, exponent), *others = factors
    density, values = parts_of(atom)
    rest, slots = _without(variable, density, values), symbols.slots_of(atom)
    if others or exponent != 1 or not slots or rest is None or variable in atom.operands[-1].variables:
        return None
    gone = len(density.parameters) + list(values).index(variable.range.sort)
    moved = []
    for slot in slots:
        assert isinstance(slot.kind, symbols.Slot)
        if slot.kind.position == gone:
            return None
        moved.append(
            atoms.make(symbols.Slot(slot.kind.position - (slot.kind.position > gone)), *slot.operands)
        )
    return density.atom(rest, multiply(moved)) if rest else ZERO


@rule(x.Density)
def _density(scope: Scope, node: x.Density, row: Poly, column: Poly) -> Poly:
    outcomes = (*node.of, *node.given)
    values = {outcome.variable: packaged(scope, outcome.value) for outcome in outcomes}
    if len(values) < len(outcomes):
        raise NoRuleError("a density takes each of its variables once")
    density = Distribution(model.joint_of(node), tuple(packaged(scope, part) for part in node.parameters))
    powers.require_real(*values.values(), *density.parameters)
    if node.given:
        note("the product rule of probability")
    return density.marginal(values) / density.marginal({o.variable: values[o.variable] for o in node.given})


def ranging(scope: Scope, symbol: x.Symbol, body: x.Expr) -> tuple[Scope, Variable]:
    """A scope in which the symbol stands for every value of the variable that it is a value of."""
    names = {n.variable: None for n in walk(body) if isinstance(n, x.Outcome) and n.value == symbol}
    if symbol.indices or symbol.domain is x.Domain.COMPLEX or (len(names) > 1 and symbol.name not in names):
        raise NoRuleError(f"it is not clear which values {symbol.name} runs over")
    variable = fresh_variable(Range(next(iter(names)) if len(names) == 1 else symbol.name))
    return scope.binding(symbol.name, lambda *place: _value_of(variable, *place)), variable


@rule(x.Total)
def _total(scope: Scope, node: x.Total, row: Poly, column: Poly) -> Poly:
    inner, variable = ranging(scope, node.variable, node.body)
    promises.defined(inner, node.body, lambda condition: node.variable.name in free_symbols(condition))
    body = inner.entry(node.body, row, column)
    moving = current().stand_ins.keys()
    for atom in atoms.inner_atoms(body, under_binders=True) if moving else ():
        if (
            growth.has_kink(atom.kind)
            and variable in atom.arguments
            and not atom.head.kinds.isdisjoint(moving)
        ):
            raise NoRuleError("a derivative does not pass into an integral of a jump or kink")
    found = sums.sum_over([variable], body)
    if is_scalar(node) and found.has(sums.Sum):
        promises.signed(scope, found, inner, node.body)
    return found
