"""The mean of a form over its world, given some random variables.

Draws with a named law are averaged out, children before parents. The others stay in an atom, which is split
by independence and tidied by the tower rule. A named law is not taken to be independent of an arbitrary
variable unless a fact says so or it is drawn given that variable.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from symverify.core.expr import Expr
from symverify.prove.analysis import algebra, unevaluated
from symverify.prove.form import atoms, brackets, knowledge, renaming, signs, substitution, sums
from symverify.prove.form.poly import (
    ANY_SIGN,
    NULL,
    ONE,
    ZERO,
    Atom,
    Monomial,
    Poly,
    Signs,
    Variable,
    collect,
    multiply,
    product,
    separate,
    term,
    total,
)
from symverify.prove.form.workspace import NoRuleError, current, note, spend
from symverify.prove.lowering import Scope
from symverify.prove.probability import conditioning, draws, growth, model, samples, variables
from symverify.prove.probability.averages import Average
from symverify.prove.probability.draws import Draw, Key
from symverify.prove.probability.families import Family
from symverify.prove.probability.gaussian import Noise, through_covariances
from symverify.prove.probability.growth import Growth

_T = TypeVar("_T")
_ANONYMOUS = "#"


class Given(NamedTuple):
    """Random variables in the world that is averaged over, which keep their values in the `outer` one."""

    values: tuple[Poly, ...] = ()
    outer: Poly = ZERO


class _Condition(growth.Marker):
    """The operands are a variable that is given, and its value in the outer world, and that world."""


class Expected(growth.Mean):
    def __str__(self) -> str:
        return "E"

    def close(self, variables: Sequence[Variable], body: Poly) -> Poly:
        return mean(variables[0], *_unmarked(body)) if body else ZERO

    def derive(self, atom: Atom, derivative: Callable[[Poly], Poly]) -> Poly:
        world, body, given = opened(atom)
        if any(map(derivative, given.values)) or any(map(derivative, _outer_values(world, given))):
            raise NoRuleError("there is no rule for a derivative by what an expectation is given")
        change = growth.derivative_inside(Growth(world), body, derivative)
        whole = multiply([body, *(atoms.applied(value)[1] for value in given.values)])
        spreading = through_covariances(world, body, derivative)
        laws = [draws.law_of(draw) for draw in draws.draws_in(whole, world)] if given.values else []
        if any(derivative(atoms.applied(parameter)[1]) for law in laws for parameter in law.parameters):
            raise NoRuleError("there is no rule for this derivative of a conditional expectation")
        return mean(world, change + spreading, given)

    def is_tame(self, atom: Atom) -> bool:
        world, body, _ = opened(atom)
        return Growth(world).is_tame(body)

    def signs(self, atom: Atom) -> Signs:
        return unevaluated.sign_of_whole(opened(atom)[1]) if self.is_tame(atom) else ANY_SIGN


def opened(atom: Atom) -> tuple[Variable, Poly, Given]:
    [world], body = atoms.opened(atom)
    return world, *_unmarked(body)


def _unmarked(body: Poly) -> tuple[Poly, Given]:
    [(markers, rest)] = collect(body, lambda atom: isinstance(atom.kind, _Condition)).items()
    outer = markers[0][0].operands[2] if markers else ZERO
    return rest, Given(tuple(marker.operands[0] for marker, _ in markers), outer)


def _outer_values(world: Variable, given: Given) -> list[Poly]:
    return [substitution.substitute(value, {world: given.outer}) for value in given.values]


def _atom(world: Variable, monomial: Monomial, given: Given) -> Poly:
    pairs = zip(given.values, _outer_values(world, given), strict=True)
    markers = {atoms.make(_Condition(), *pair, given.outer): None for pair in pairs}
    return atoms.bind(Expected(), [world], multiply([term(monomial), *markers]))


def mean(world: Variable, body: Poly, given: Given = Given()) -> Poly:  # noqa: B008
    groups = algebra.varying(body, world)
    return total(_Term(world, monomial, given).recalled() * rest for monomial, rest in groups.items())


class _Term:
    def __init__(self, world: Variable, monomial: Monomial, given: Given) -> None:
        self.world = world
        self.monomial = monomial
        self.poly = term(monomial)
        self.given = given

    def recalled(self) -> Poly:
        if not self.monomial:
            return ONE
        polys = (atoms.value_of(self.world), self.poly, self.given.outer, *self.given.values)
        return renaming.recalled(("mean", len(polys)), polys, self._mean)

    def _mean(self) -> Poly:
        spend(len(self.monomial))
        indices, body = sums.opened_sums(self.monomial, lambda atom: sums.has_free_limits(atom, [self.world]))
        if indices:
            return sums.sum_over(indices, self._mean_of(body))
        for way in (
            self._known,
            self._less_given,
            self._named,
            self._sampled,
            self._factorised,
            self._towered,
            self._updated,
            self._anonymous,
        ):
            if (found := way()) is not None:
                return found
        return _by_facts(_atom(self.world, self.monomial, self.given))

    def _mean_of(self, poly: Poly) -> Poly:
        return mean(self.world, poly, self.given)

    def _keys(self, *polys: Poly) -> frozenset[Key]:
        return frozenset().union(*(draws.keys_in(poly, self.world) for poly in polys))

    def _plain_keys(self, values: Sequence[Poly]) -> frozenset[Key] | None:
        """The variables, if each is one whole draw."""
        if not all(self._is_plain(value) for value in values):
            return None
        return frozenset().union(*(draws.keys_in(value, self.world, with_parents=False) for value in values))

    def _is_plain(self, value: Poly) -> bool:
        indices, entry = atoms.applied(value)
        atom = entry.atom
        if atom is None or not draws.is_draw(atom, self.world):
            return False
        return draws.place_of(atom)[draws.kind_of(atom).family :] == tuple(map(atoms.value_of, indices))

    def _is_settled_by(self, atom: Atom, values: Sequence[Poly]) -> bool:
        if isinstance(atom.kind, Expected):
            inner, body, given = opened(atom)
            if self.world not in body.variables and set(_outer_values(inner, given)).issubset(values):
                return True
        known = self._plain_keys([value for value in values if self._is_plain(value)])
        return known is not None and draws.keys_in(atom.poly, self.world, with_parents=False) <= known

    def _known(self) -> Poly | None:
        settled, rest = separate(self.monomial, lambda atom: self._is_settled_by(atom, self.given.values))
        if not settled or not self.given.values:
            return None
        note("taking out what is given")
        return substitution.substitute(term(settled), {self.world: self.given.outer}) * self._mean_of(
            term(rest)
        )

    def _less_given(self) -> Poly | None:
        values = self.given.values
        for kept in [(), *(values[:k] + values[k + 1 :] for k in range(len(values)))] if values else ():
            known = self._plain_keys(kept)
            dropped = self._keys(*(value for value in values if value not in kept))
            if known is not None and self._are_independent(self._keys(self.poly), dropped, known):
                return mean(self.world, self.poly, self.given._replace(values=kept))
        return None

    def _are_independent(self, left: frozenset[Key], right: frozenset[Key], given: frozenset[Key]) -> bool:
        if model.current_model().variables.holds(left, right, given):
            return True
        kinds = [draws.kind_of(draw) for draw in self._draws()]
        is_named = all(kind.law != draws.ARBITRARY for kind in kinds)
        return is_named and not given and {name for name, _ in left}.isdisjoint(name for name, _ in right)

    def _draws(self) -> list[Atom]:
        return [draw for poly in (self.poly, *self.given.values) for draw in draws.draws_in(poly, self.world)]

    def _leaves(self) -> list[draws.Draw]:
        """The named laws that are independent of everything else in sight, given their parameters."""
        found = self._draws()
        kinds = list({draws.kind_of(draw): None for draw in found})
        if len({kind.name for kind in kinds}) < len(kinds):
            raise NoRuleError("a random variable is used with two different laws")
        held = [*self.given.values, *(part for draw in found for part in draws.law_of(draw).parameters)]
        held += self._inner_conditions()
        taken = {name for name, _ in self._keys(*held)}
        arbitrary = {kind.name for kind in kinds if kind.law == draws.ARBITRARY}
        leaves = [kind for kind in kinds if kind.name not in taken | arbitrary]
        if any(not arbitrary <= kind.ancestors for kind in leaves):
            keys = self._keys(self.poly, *self.given.values)
            unknown = frozenset(key for key in keys if key[0] in arbitrary)
            if not model.current_model().variables.holds(keys - unknown, unknown, frozenset()):
                leaves = [kind for kind in leaves if arbitrary <= kind.ancestors]
        return sorted(leaves, key=lambda kind: kind.name)

    def _inner_conditions(self) -> list[Poly]:
        """The values that conditional means are given. Nothing else can be put for these."""
        inner = atoms.inner_atoms(self.poly, under_binders=True) if _Condition() in self.poly.kinds else []
        return [a.operands[1] for a in inner if isinstance(a.kind, _Condition) and self.world in a.arguments]

    def _anonymous(self) -> Poly | None:
        """A mean over one Gaussian vector does not depend on its name, nor on which member it is."""
        found = self._draws()
        kind = draws.kind_of(found[0]) if len({draw.kind for draw in found}) == 1 else None
        if kind is None or kind.law not in draws.GAUSSIAN or not kind.sides or kind.name == _ANONYMOUS:
            return None
        members = list({draws.place_of(draw)[: kind.family]: None for draw in found})
        is_free = all(member is not None for _, member in self._keys(self.poly))
        if self.given.values or self._inner_conditions() or not is_free or len(members) > 2:
            return None

        def renamed(names: Sequence[str]) -> Poly:
            def value(draw: Atom) -> Poly:
                own = Draw(names[members.index(draws.place_of(draw)[: kind.family])], kind.law, 0, kind.sides)
                return own.build(draw.operands[0], *draw.operands[1 + kind.family :])

            return self._mean_of(Noise(self.world, [kind]).mapped(self.poly, value))

        if len(members) == 1:
            return renamed([_ANONYMOUS])
        if len({draws.law_of(draw) for draw in found}) > 1:
            return None
        same = multiply(brackets.delta(a - b) for a, b in zip(*members, strict=True))
        return same * renamed([_ANONYMOUS] * 2) + (1 - same) * renamed(["first", "second"])

    def _updated(self) -> Poly | None:
        values, outer = self.given
        is_named = all(draws.kind_of(draw).law != draws.ARBITRARY for draw in self._draws())
        if not values or not is_named or self._inner_conditions():
            return None
        if (move := conditioning.regression(self.world, outer, values)) is not None:
            return mean(self.world, move(self.poly), Given(tuple(map(move, values[1:])), outer))
        for value in values:
            rest = Given(tuple(other for other in values if other != value), outer)
            if (found := conditioning.likelihood(self.world, outer, value)) is not None:
                draw, observed, weight = found
                if conditioning.is_alone(draw, self.world, self.poly * weight, rest.values):
                    settled = substitution.replace_atom(self.poly, draw, observed)
                    return mean(self.world, settled * weight, rest) / mean(self.world, weight, rest)
        return None

    def _named(self) -> Poly | None:
        chosen: tuple[Monomial, Poly] | None = None
        for found in self._reductions(self._leaves()):
            # A new atom that holds other draws would hide them from their own rules.
            is_open = not any(
                isinstance(a.kind, Average) and self.world in a.arguments for a in found[1].atoms
            )
            chosen = found if is_open or chosen is None else chosen
            if is_open:
                break
        if chosen is None:
            return None
        factors, simpler = chosen
        rest = term(factor for factor in self.monomial if factor not in factors)
        if not simpler and not self._converges(rest):
            raise NoRuleError("an expectation is not known to converge")
        return self._mean_of(simpler * rest)

    def _reductions(self, leaves: list[draws.Draw]) -> Iterator[tuple[Monomial, Poly]]:
        """Some factors, and a simpler form to put for them."""
        gaussian = [kind for kind in leaves if kind.law in draws.GAUSSIAN]
        groups = [gaussian] * (len(gaussian) > 1) + [[kind] for kind in gaussian]
        for kinds in groups:
            noise = Noise(self.world, kinds)
            factors = separate(self.monomial, noise.touches)[0]
            if (found := _unless_refused(noise.reduced, factors)) is not None:
                yield factors, found
        for kind in leaves:
            family = Family(self.world, kind)
            factors = separate(self.monomial, lambda atom: bool(family.members(atom.poly)))[0]  # noqa: B023
            if kind.law == "Cauchy" and all(draws.is_draw(atom, self.world) for atom, _ in factors):
                raise NoRuleError("a Cauchy variable has no moments")
            if (
                kind.law != draws.CORRELATED
                and (found := _unless_refused(family.averaged, term(factors))) is not None
            ):
                yield factors, found

    def _converges(self, rest: Poly) -> bool:
        """Whether a factor of mean 0 may be trusted to cancel this one, as it must not in E[X / Y]."""
        if Growth(self.world).is_tame(rest):
            return True
        found = draws.draws_in(rest, self.world)
        return any(draws.kind_of(d).law == draws.ARBITRARY for d in found) or not self._mean_of(rest).has(
            growth.Mean
        )

    def _sampled(self) -> Poly | None:
        return None if self.given.values else samples.mean(self.world, self.monomial, self._mean_of)

    def _factorised(self) -> Poly | None:
        known = self._plain_keys(self.given.values)
        if known is None:
            return None
        groups: list[tuple[frozenset[Key], Monomial]] = []
        for factor in self.monomial:
            keys, factors = self._keys(factor[0].poly) - known, (factor,)
            for group in [group for group in groups if not keys.isdisjoint(group[0])]:
                groups.remove(group)
                keys, factors = keys | group[0], group[1] + factors  # type: ignore[assignment]
            groups.append((keys, factors))
        spend(2 ** len(groups))
        for choice in range(1, 2 ** (len(groups) - 1)):
            sides = [[g for k, g in enumerate(groups) if (choice >> k) % 2 == side] for side in (0, 1)]
            left, right = (frozenset().union(*(keys for keys, _ in side)) for side in sides)
            if self._are_independent(left, right, known):
                note("the mean of a product of independent factors")
                return multiply(
                    self._mean_of(product([f for _, part in side for f in part])) for side in sides
                )
        return None

    def _towered(self) -> Poly | None:
        """Whatever stands beside a conditional mean is conditioned alike; one that stands alone is undone."""
        own = set(self.given.values)
        here = atoms.value_of(self.world)
        inner = {a: opened(a) for a, _ in self.monomial if isinstance(a.kind, Expected)}
        finer = {a: _outer_values(w, given) for a, (w, _, given) in inner.items() if given.outer == here}
        finer = {atom: values for atom, values in finer.items() if own.issubset(values)}
        for atom, values in sorted(finer.items(), key=lambda item: -len(item[1]))[:1]:
            settled, rest = separate(self.monomial, lambda a: self._is_settled_by(a, values))  # noqa: B023
            note("the tower rule")
            if rest and atom in dict(settled):
                return self._mean_of(term(settled) * self._conditioned(rest, values))
            alike = sum(e if e > 0 else 2 for a, e in settled if set(finer.get(a, ())) == set(values))
            if not rest and alike == 1 and dict(settled)[atom] == 1:
                world, body, _ = inner[atom]
                if self.world not in body.variables or self._is_settled_body(body, values):
                    others = term(factor for factor in settled if factor[0] != atom)
                    return self._mean_of(others * substitution.substitute(body, {world: here}))
        for nodes in model.current_model().conditions if not finer else ():
            values = _values_of(nodes, self.world)
            settled, rest = separate(self.monomial, lambda a: self._is_settled_by(a, values))  # noqa: B023
            if rest and own < set(values):
                found = self._conditioned(rest, values)
                if found.atom is None or not isinstance(found.atom.kind, Expected):
                    note("the tower rule")
                    return self._mean_of(term(settled) * found)
        return None

    def _is_settled_body(self, body: Poly, values: Sequence[Poly]) -> bool:
        known = self._plain_keys(values)
        return known is not None and draws.keys_in(body, self.world, with_parents=False) <= known

    def _conditioned(self, monomial: Monomial, values: Sequence[Poly]) -> Poly:
        names = {self.world: draws.new_world()}
        given = Given(tuple(value.renamed(names) for value in values), atoms.value_of(self.world))
        return mean(names[self.world], term(monomial).renamed(names), given)


def _values_of(nodes: tuple[Expr, ...], world: Variable) -> list[Poly]:
    memo = current().memo
    if (key := (_values_of, nodes)) not in memo:
        first = draws.new_world()
        memo[key] = first, variables.given_values(variables.in_world(Scope(), first), nodes)
    first, values = memo[key]
    return [value.renamed({first: world}) for value in values]


def _unless_refused(way: Callable[[_T], Poly | None], argument: _T) -> Poly | None:
    try:
        return way(argument)
    except NoRuleError:
        return None


def _by_facts(value: Poly) -> Poly:
    """What an equation among the facts gives for this mean, if it is the latest mean in that equation."""
    atom = value.atom
    if atom is None or not current().knowledge.equations:
        return value
    for fact in knowledge.instances(value, sharing_a_term=True):
        parts = collect(fact.poly, lambda other: other == atom)
        weight, rest = parts.pop(((atom, 1),), ZERO), parts.pop((), ZERO)
        if fact.signs != NULL or parts or not weight or weight.has(Expected) or not signs.is_nonzero(weight):
            continue
        inner = atoms.inner_atoms(rest, under_binders=True)
        if all(other.head < atom.head for other in inner if isinstance(other.kind, Expected)):
            current().used.update(fact.sources)
            return -rest / weight
    return value
