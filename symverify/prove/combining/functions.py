"""The inequalities that a convex, smooth, Lipschitz or monotone function satisfies at each pair of points.

Those for a function with two properties are the interpolation conditions of Taylor, Hendrickx and Glineur.
It cannot use a subgradient, or a norm other than the Euclidean one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.traverse import contains, rebind
from symverify.prove import generalities
from symverify.prove.combining.bounds import SQUARE, Bound, recording
from symverify.prove.combining.eliminating import Change
from symverify.prove.combining.places import TOP, Place
from symverify.prove.combining.vectors import Vectors, common
from symverify.prove.form import atoms, knowledge, powers, signs, spectra, symbols
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import (
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    NULL,
    ONE,
    POSITIVE,
    ZERO,
    Atom,
    Poly,
    Variable,
    total,
)
from symverify.prove.form.workspace import NoRuleError, current
from symverify.prove.generalities import Generality
from symverify.prove.lowering import Scope, linear_algebra
from symverify.prove.methods.goals import defined_atoms
from symverify.prove.probability.draws import Draw

_MOST_POINTS = 6


class _Sample(NamedTuple):
    """A function at one point. The point and the gradient are forms in the shared index."""

    place: Place
    point: Poly
    value: Poly
    gradient: Poly | None
    sources: frozenset[int]


class _Property(NamedTuple):
    constant: Poly
    sources: frozenset[int]
    is_strict: bool = False


class _Function:
    def __init__(self, index: Variable | None, is_total: bool) -> None:
        self.index = index
        self.is_total = is_total
        """Whether its properties hold on the whole space."""
        self.value_index: Variable | None = None
        """For a function whose values are vectors."""
        self.properties: dict[str, _Property] = {}
        self.samples: dict[tuple[Place, Poly], _Sample] = {}


class Instances:
    def __init__(self, change: Change, vectors: Vectors) -> None:
        self.change, self.vectors = change, vectors
        self._functions: dict[object, _Function] = {}
        self._done: set[object] = set()
        self._later: list[Callable[[], object]] = []
        """Adds the gradient step from each point whose gradient the goal has, if the first round fails."""
        self._rounds = 0

    def at(self, found: Mapping[Place, Sequence[Atom]]) -> Iterator[tuple[Place, Bound]]:
        stated = current().generalities
        calls = [(place, a) for place in found for a in found[place] if isinstance(a.kind, symbols.Applied)]
        if not stated:
            return
        self._rounds += 1
        for add in self._later if self._rounds == 2 else ():
            with suppress(NoRuleError):
                add()
        # An equation may be all that mentions a minimiser.
        equations = [fact.poly for fact in current().knowledge.equations]
        named = (atom for poly in (*self.change.points, *equations) for atom in defined_atoms(poly))
        calls += [(TOP, atom) for atom in named if isinstance(atom.kind, symbols.Applied) and _is_fixed(atom)]
        for fact in stated:
            if isinstance(fact.statement, x.Trait):
                for place, atom in calls:
                    with suppress(NoRuleError):
                        yield from self._sample(fact, fact.statement, place, atom)
        for function in self._functions.values():
            for first, second in combinations(function.samples.values(), 2):
                both = common(first.place, second.place)
                key = (first, second, self.vectors.has_norms, *function.properties)
                if both is not None and first.point != second.point and key not in self._done:
                    self._done.add(key)
                    yield from ((both, bound) for bound in self._between(function, first, second))
        for fact in stated:
            if not isinstance(fact.statement, x.Trait):
                yield from self._of_for_all(fact, calls)

    def _of_for_all(
        self, fact: Generality, calls: Sequence[tuple[Place, Atom]]
    ) -> Iterator[tuple[Place, Bound]]:
        for place in dict.fromkeys([TOP, *(place for place, _ in calls)]):
            inside = [atom for own, atom in calls if own.lies_in(place)]
            found = generalities.instances(fact, inside, place.world, self._done)
            for known in (each for own in found for each in (own, *knowledge.about_bounded(own))):
                if not known.variables and known.signs & NONZERO != NONZERO:
                    yield place, Bound.of(known)._replace(is_factor=True)

    def _sample(
        self, fact: Generality, trait: x.Trait, place: Place, atom: Atom
    ) -> Iterator[tuple[Place, Bound]]:
        for values in generalities.matches(fact, atom):
            if trait.variable.name not in values or (key := (fact.source, trait, place, atom)) in self._done:
                continue
            self._done.add(key)
            point = self.change.in_argument(values.pop(trait.variable.name))
            with recording() as used:
                scope = generalities.bound(fact, values, place.world)
                constant = ZERO if scope is None or trait.constant is None else scope.entry(trait.constant)
            if scope is None or len(variables := atoms.applied(point)[0]) > 1:
                continue
            index = self.vectors.index(variables[0].range) if variables else None
            plain = rebind(trait, trait.variable.replace(name="?point"))
            assert isinstance(plain, x.Trait)
            world = place.world if contains(trait, x.Random) else None
            name = (plain.body, plain.where, world, *values.items())
            function = self._functions.setdefault(name, _Function(index, trait.where is None))
            function.properties.setdefault(trait.kind, _Property(constant, fact.sources, trait.strict))
            own = place.around(
                total([point, *values.values(), ZERO if world is None else atoms.value_of(world)])
            )
            sample = self._add(function, trait, scope, own, point, frozenset(used))
            if sample is not None:
                yield from ((own, bound) for bound in self._alone(function, trait, scope, sample, atom))

    def _add(
        self,
        function: _Function,
        trait: x.Trait,
        scope: Scope,
        place: Place,
        point: Poly,
        used: frozenset[int],
    ) -> _Sample | None:
        variables, entry = atoms.applied(point)
        entry = entry.renamed(dict.fromkeys(variables, function.index)) if function.index else entry
        if (place, entry) not in function.samples and len(function.samples) < _MOST_POINTS:
            inner = generalities.with_value(scope, trait.variable, point)
            with recording() as needed:
                if trait.where is not None and inner.entry(trait.where).constant != 1:
                    return None
                value, gradient = self._evaluated(function, trait, inner)
                if not signs.is_defined(value):
                    return None
            function.samples[place, entry] = _Sample(place, entry, value, gradient, used | needed)
        return function.samples.get((place, entry))

    def _evaluated(self, function: _Function, trait: x.Trait, scope: Scope) -> tuple[Poly, Poly | None]:
        if not is_scalar(trait.body):
            if shape_of(trait.body).columns != x.ONE:
                raise NoRuleError("there is no rule for a Lipschitz function with matrix values")
            function.value_index = self.vectors.index(generalities.range_of(scope, shape_of(trait.body).rows))
            return scope.entry(trait.body, atoms.value_of(function.value_index)), None
        value = scope.entry(trait.body)
        if not generalities.is_smooth(trait.body, trait.variable):
            return value, None
        place = () if function.index is None else (atoms.value_of(function.index),) * 2
        gradient = scope.entry(x.Derivative(trait.body, trait.variable), *place)
        return value, gradient if signs.is_defined(gradient) else None

    def _alone(
        self, function: _Function, trait: x.Trait, scope: Scope, at: _Sample, atom: Atom
    ) -> Iterator[Bound]:
        """What one property says at one point."""
        own = function.properties[trait.kind]
        if at.gradient is None:
            return
        sources = at.sources | own.sources
        bound = partial(Bound, sources=sources, rule=_NAMES[trait.kind], is_factor=True)
        steepness = self.vectors.inner(function.index, at.gradient, at.gradient)
        if trait.kind == "lipschitz" and function.is_total:
            yield bound(own.constant**2 - steepness)
            if self.vectors.has_norms or function.index is None:
                yield bound(own.constant - powers.sqrt(steepness))
                self._keep(function, at.place, at.gradient)
        elif trait.kind in ("increasing", "decreasing") and function.index is None and function.is_total:
            yield bound(at.gradient * (1 if trait.kind == "increasing" else -1))
        elif len(symbols.slots_of(atom)) == 2 and function.is_total:
            inner = generalities.with_value(scope, trait.variable, _packed(function.index, at.point))
            yield from map(bound, _curvature(trait, inner, own.constant))
        if trait.kind == "smooth" and function.is_total and atom.operands[-1] != ONE and _has_lower_bound():
            step = _packed(function.index, at.point - at.gradient / own.constant)
            self._later.append(partial(self._add, function, trait, scope, at.place, step, sources))

    def _keep(self, function: _Function, place: Place, entry: Poly) -> None:
        if function.index is not None:
            self.vectors.add(self.vectors.of(place, function.index, self.change(entry)[0]))

    def _between(self, function: _Function, first: _Sample, second: _Sample) -> Iterator[Bound]:
        sources = first.sources | second.sources
        place = common(first.place, second.place) or TOP
        self._keep(function, place, first.point - second.point)
        if first.gradient is not None and second.gradient is not None and "smooth" in function.properties:
            self._keep(function, place, first.gradient - second.gradient)
        yield from _Pair(function, first, second, self.vectors).squares()
        for a, b in ((first, second), (second, first)):
            with recording() as used:
                found = list(_Pair(function, a, b, self.vectors).bounds())
            for kinds, gap in found:
                stated = {source for kind in kinds for source in function.properties[kind].sources}
                rule = " and ".join(_NAMES[kind] for kind in kinds)
                yield Bound.of(gap)._replace(sources=sources | stated | used, rule=rule, is_factor=True)


_NAMES = {
    "convex": "convexity",
    "concave": "concavity",
    "strongly convex": "strong convexity",
    "smooth": "smoothness",
    "lipschitz": "the Lipschitz bound",
    "increasing": "monotonicity",
    "decreasing": "monotonicity",
}


class _Pair:
    """The inequalities that bound the function at one point by what is known at another."""

    def __init__(self, function: _Function, at: _Sample, base: _Sample, vectors: Vectors) -> None:
        self.function, self.at, self.base, self.vectors = function, at, base, vectors
        self.step, self.rise = at.point - base.point, at.value - base.value
        self.constants = {kind: own.constant for kind, own in function.properties.items()}

    def _inner(self, first: Poly, second: Poly) -> Poly:
        return self.vectors.inner(self.function.index, first, second)

    def bounds(self) -> Iterator[tuple[tuple[str, ...], Known]]:
        yield from self._of_monotony()
        found = [*self._of_lipschitz(), *self._of_tangents()]
        yield from ((kinds, Known(gap, NONNEGATIVE)) for kinds, gap in found)

    def squares(self) -> Iterator[Bound]:
        """Those that vanish for the quadratics at which the constants are tight."""
        for kind in ("smooth", "strongly convex"):
            if kind in self.constants and self.at.gradient is not None and self.base.gradient is not None:
                turn, scale = self.at.gradient - self.base.gradient, self.constants[kind]
                parts = (
                    self._inner(turn, turn),
                    self._inner(turn, self.step),
                    self._inner(self.step, self.step),
                )
                yield Bound(parts[0] - 2 * scale * parts[1] + scale**2 * parts[2], rule=SQUARE)

    def _of_monotony(self) -> Iterator[tuple[tuple[str, ...], Known]]:
        for kind, side in (("increasing", 1), ("decreasing", -1)):
            if kind in self.constants and self.function.index is None:
                yield (kind,), Known(self.rise * self.step * side, NONNEGATIVE)
                if not (known := signs.of(self.step)) & NEGATIVE:
                    is_strict = self.function.properties[kind].is_strict
                    yield (kind,), Known(self.rise * side, POSITIVE | (known & NULL if is_strict else NULL))

    def _of_lipschitz(self) -> Iterator[tuple[tuple[str, ...], Poly]]:
        if (slope := self.constants.get("lipschitz")) is not None:
            length, rise = (
                self._inner(self.step, self.step),
                self.vectors.inner(self.function.value_index, self.rise, self.rise),
            )
            yield ("lipschitz",), slope**2 * length - rise
            if self.function.value_index is None:
                yield ("lipschitz",), slope * powers.sqrt(length) - self.rise
            if self.vectors.has_norms or self.function.value_index is None:
                yield ("lipschitz",), slope * powers.sqrt(length) - powers.sqrt(rise)

    def _of_tangents(self) -> Iterator[tuple[tuple[str, ...], Poly]]:
        if self.base.gradient is None or self.constants.keys() <= {"lipschitz", "increasing", "decreasing"}:
            return
        above = self.rise - self._inner(self.base.gradient, self.step)
        upper, lower = self.constants.get("smooth"), self.constants.get("strongly convex")
        for kind, side in (("convex", 1), ("concave", -1)):
            if kind in self.constants:
                yield (kind,), above * side
        if lower is None and upper is None:
            return
        length = self._inner(self.step, self.step)
        if lower is not None:
            yield ("strongly convex",), above - lower * length / 2
        if upper is None or self.at.gradient is None:
            return
        turn = self.at.gradient - self.base.gradient
        turned = self._inner(turn, turn)
        yield ("smooth",), upper**2 * length - turned
        if self.vectors.has_norms or self.function.index is None:
            yield ("smooth",), upper * powers.sqrt(length) - powers.sqrt(turned)
        if not self.function.is_total:
            return
        yield from ((("smooth",), upper * length / 2 + above * side) for side in (-1, 1))
        for kind, side in (("convex", 1), ("strongly convex", 1), ("concave", -1)):
            if kind in self.constants:
                yield (kind, "smooth"), upper * above * side - turned / 2
        if lower is not None:
            yield ("strongly convex", "smooth"), upper - lower
            cross = self._inner(turn, self.step)
            yield (
                ("strongly convex", "smooth"),
                (upper - lower) * above - turned / 2 - lower * (upper * length / 2 - cross),
            )


def _packed(index: Variable | None, entry: Poly) -> Poly:
    return entry if index is None else atoms.abstracted(index, entry)


def _is_fixed(atom: Atom) -> bool:
    """Whether its arguments are free of chance, and of the variables of the equation that it stands in."""
    assert isinstance(atom.kind, symbols.Applied)
    return not any(part.variables or part.has(Draw) for part in atom.operands[: atom.kind.arity])


def _has_lower_bound() -> bool:
    return any(not isinstance(fact.statement, x.Trait) for fact in current().generalities)


def _curvature(trait: x.Trait, scope: Scope, constant: Poly) -> Iterator[Poly]:
    hessian = x.Derivative(x.Derivative(trait.body, trait.variable), trait.variable)
    if is_scalar(hessian):
        least = most = scope.entry(hessian)
    else:
        matrix = linear_algebra.square_of(scope, hessian)
        least, most = spectra.least(matrix), spectra.greatest(matrix)
    if trait.kind in ("convex", "strongly convex"):
        yield least - constant
    if trait.kind in ("concave", "smooth"):
        yield constant - most
    if trait.kind == "smooth":
        yield constant + least
