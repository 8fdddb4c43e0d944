"""Standard inequalities for the vectors of a goal: squares, Cauchy–Schwarz, the triangle inequality, and the
bounds that extreme eigenvalues put on a quadratic form.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations, permutations, product
from typing import NamedTuple

from symverify.core.expr import Property
from symverify.prove import generalities
from symverify.prove.combining.bounds import SQUARE, Bound, recording
from symverify.prove.combining.eliminating import Change
from symverify.prove.combining.places import TOP, Place
from symverify.prove.form import atoms, factoring, matrices, powers, signs, spectra, sums, symbols
from symverify.prove.form.poly import (
    ANY_SIGN,
    NULL,
    ONE,
    Atom,
    Monomial,
    Poly,
    Range,
    Variable,
    fresh_variable,
)
from symverify.prove.form.workspace import NoRuleError, current
from symverify.prove.probability import expectations

_MOST_VECTORS = 14
_MOST_NORMS = 6


class Vector(NamedTuple):
    """`entry` is a form in the one index that all vectors of its length share."""

    place: Place
    variable: Variable
    entry: Poly


def common(first: Place, second: Place) -> Place | None:
    return second if first.lies_in(second) else first if second.lies_in(first) else None


class Vectors:
    def __init__(self, change: Change) -> None:
        self.change = change
        self.known: dict[Vector, None] = {}
        self.has_norms = False
        """Whether a norm occurs that is not squared."""
        self._indices: dict[Range, Variable] = {}
        self._products: dict[tuple[Poly, Poly], Poly] = {}
        self.attained: dict[Atom, Poly] = {}
        """Each extreme eigenvalue of the goal, as a quadratic form."""
        self._units: list[Vector] = []
        self._done: set[tuple[object, ...]] = set()

    def index(self, span: Range) -> Variable:
        if span not in self._indices:
            self._indices[span] = fresh_variable(span)
        return self._indices[span]

    def of(self, place: Place, variable: Variable, entry: Poly) -> Vector:
        index = self.index(variable.range)
        return Vector(place.around(entry), index, entry.renamed({variable: index}))

    def add(self, vector: Vector) -> None:
        if vector.variable in vector.entry.variables and len(self.known) < _MOST_VECTORS:
            entry = factoring.primitive(vector.entry)
            self.known[vector._replace(entry=entry if entry.leading > 0 else -entry)] = None

    def inner(self, index: Variable | None, first: Poly, second: Poly) -> Poly:
        if (first, second) not in self._products:
            whole = first * second if index is None else sums.sum_over([index], first * second)
            self._products[first, second] = self._products[second, first] = whole
        return self._products[first, second]

    def _is_new(self, *key: object) -> bool:
        is_new = key not in self._done
        self._done.add(key)
        return is_new

    def notice(
        self, found: Mapping[Place, Sequence[Atom]], terms: Mapping[Place, Sequence[Monomial]]
    ) -> None:
        """Take in the written vectors, in each place whose variables they can be stated in."""
        self.has_norms = any(
            exponent % 1 and atom.poly.has(sums.Sum) and not isinstance(atom.kind, spectra.Eigenvalue)
            for monomials in terms.values()
            for monomial in monomials
            for atom, exponent in monomial
        )
        kinds = {kind for inside in found.values() for atom in inside for kind in atom.head.kinds}
        for point in generalities.written_vectors():
            [variable], entry = atoms.applied(point)
            for place in found:
                if self._is_new(point, place) and (moved := _moved(entry, variable, place)) is not None:
                    with suppress(NoRuleError):
                        moved = self.change(moved)[0]
                        if all(kind in kinds for kind in moved.kinds if kind.is_member):
                            self.add(self.of(place, variable, moved))

    def bounds(self, found: Mapping[Place, Sequence[Atom]]) -> Iterator[tuple[Place, Bound]]:
        yield from self._of_matrices(found)
        for vector in list(self.known):
            if self._is_new(SQUARE, vector):
                yield from self._squares(vector)
        if self.has_norms:
            yield from self._of_norms({atom for inside in found.values() for atom in inside})

    def _squares(self, vector: Vector) -> Iterator[tuple[Place, Bound]]:
        place, index, entry = vector
        if len(entry) > 1 or entry.has(sums.Sum):
            yield place, Bound(self.inner(index, entry, entry), rule=SQUARE, is_factor=True)
        if (world := place.world) is not None and (given := place.layers[-1].given) is not None:
            with suppress(NoRuleError):
                spread = entry - expectations.mean(world, entry, given)
                if signs.is_defined(spread):
                    yield place, Bound(self.inner(index, spread, spread), rule="a variance is not negative")

    def _of_norms(self, present: set[Atom]) -> Iterator[tuple[Place, Bound]]:
        norms = {
            vector: powers.sqrt(self.inner(vector.variable, vector.entry, vector.entry))
            for vector in self.known
        }
        active = [
            v for v, norm in norms.items() if all(a in present for a in norm.atoms if a.poly.has(sums.Sum))
        ]
        for u, v in combinations(active[:_MOST_NORMS], 2):
            place = common(u.place, v.place)
            if place is None or u.variable != v.variable or not self._is_new(u, v):
                continue
            for side in (1, -1):
                gap = norms[u] * norms[v] + self.inner(u.variable, u.entry, v.entry) * side
                yield place, Bound(gap, rule="the Cauchy–Schwarz inequality")
            yield from self._triangles({u: norms[u], v: norms[v]})

    def _triangles(self, norms: dict[Vector, Poly]) -> Iterator[tuple[Place, Bound]]:
        """Some e of length at most 1 has ⟨e, w⟩ = ‖w‖. That gives every triangle inequality for w."""
        for whole, part in permutations(norms):
            if whole.place == TOP and (
                len(whole.entry) > 1 or whole.entry.has(atoms.Binding) or len(part.entry) > 1
            ):
                unit = self._new_vector(whole, whole.variable)
                yield TOP, Bound(self.inner(whole.variable, unit, whole.entry) - norms[whole], NULL)
                for side in (1, -1):
                    gap = norms[part] + self.inner(whole.variable, unit, part.entry) * side
                    yield part.place, Bound(gap, rule="the triangle inequality")

    def _new_vector(self, purpose: object, index: Variable) -> Poly:
        memo, key = current().memo, (self, purpose)
        if key not in memo:
            memo[key] = symbols.Named(f"?{next(current().serials)}")
        kind: symbols.Named = memo[key]
        return kind.build(atoms.value_of(index))

    def _of_matrices(self, found: Mapping[Place, Sequence[Atom]]) -> Iterator[tuple[Place, Bound]]:
        extremes = [
            (place, a) for place in found for a in found[place] if isinstance(a.kind, spectra.Eigenvalue)
        ]
        is_first = self._is_new("round")
        for place, atom in extremes:
            if place == TOP and is_first and self._is_new(atom):
                yield from self._attained(atom)
        for place, atom in extremes:
            if place == TOP and self._is_new("trace", atom):
                yield from ((TOP, bound) for bound in _on_traces(atom, found[TOP]))
        if extremes:
            for place, inside in found.items():
                self._add_factors(place, inside)
        for place, atom in extremes:
            assert isinstance(atom.kind, spectra.Eigenvalue)
            for vector in list(self.known):
                both = common(place.around(atom.poly), vector.place)
                if both is not None and self._is_new(atom, vector):
                    yield from ((both, bound) for bound in self._rayleigh(atom, atom.kind.side, vector))
        for unit, vector in product(self._units, self.known):
            if (
                vector not in self._units
                and not vector.entry.has(sums.Sum)
                and unit.variable == vector.variable
                and self._is_new("unit", unit, vector)
            ):
                length, along = (self.inner(unit.variable, vector.entry, v.entry) for v in (vector, unit))
                yield vector.place, Bound(length - along**2, rule="the Cauchy–Schwarz inequality")
        kinds = {kind for atom in found[TOP] for kind in atom.head.kinds if isinstance(kind, symbols.Named)}
        for kind in sorted(kinds, key=str):
            if Property.POSITIVE_SEMIDEFINITE in kind.properties and kind.side and "#" not in kind.name:
                for vector in list(self.known):
                    if vector.variable.range[1:] == (ONE, kind.side) and self._is_new(kind, vector):
                        form = _form(matrices.square(kind.side, kind.build), vector)
                        yield vector.place, Bound(form, rule="positive semidefiniteness")

    def _add_factors(self, place: Place, inside: Sequence[Atom]) -> None:
        """The vectors that the sums are products of, such as Bu in uᵀBᵀABu."""
        for atom in inside if len(place.layers) == 1 and place.world is None else ():
            if atom.arguments == tuple(place.variables) and atom.kind is not atoms.INDEX:
                self.add(self.of(TOP, atom.arguments[0], atom.poly))

    def _attained(self, atom: Atom) -> Iterator[tuple[Place, Bound]]:
        matrix = spectra.matrix_of(atom)
        index = self.index(matrix.row.range)
        unit = Vector(TOP, index, self._new_vector(atom, index))
        self.known = {unit: None, **self.known}
        rule = "an extreme eigenvalue is attained at a unit vector"
        yield TOP, Bound(_form(matrix, unit) - atom.poly, NULL, rule=rule)
        if matrix.parts()[0]:
            yield TOP, Bound(sums.sum_over([index], unit.entry**2) - 1, NULL, rule=rule)
        self._products[unit.entry, unit.entry] = ONE
        self._done.add((atom, unit))
        self._units.append(unit)
        self.attained[atom] = _form(matrix, unit)

    def _rayleigh(self, atom: Atom, side: int, vector: Vector) -> Iterator[Bound]:
        matrix = spectra.matrix_of(atom)
        if matrix.row.range != vector.variable.range:
            return
        form, length = _form(matrix, vector), self.inner(vector.variable, vector.entry, vector.entry)
        rule = "the extreme eigenvalues bound a quadratic form"
        yield Bound((atom.poly * length - form) * side, rule=rule)
        if self.has_norms:
            with recording() as used:
                is_semidefinite = matrices.definiteness(matrix) != ANY_SIGN
            if is_semidefinite:
                gap = powers.sqrt(atom.poly) * powers.sqrt(length) - powers.sqrt(form)
                yield Bound(gap * side, sources=frozenset(used), rule=rule, is_factor=True)


def _on_traces(extreme: Atom, beside: Sequence[Atom]) -> Iterator[Bound]:
    """For a semidefinite W, such as I, tr(M W) lies between the extreme eigenvalues times tr(W)."""
    assert isinstance(extreme.kind, spectra.Eigenvalue)
    matrix = spectra.matrix_of(extreme)
    i, j = map(atoms.value_of, matrix[:2])
    kinds = sorted({k for atom in beside for k in atom.head.kinds if isinstance(k, symbols.Named)}, key=str)
    weights = [k for k in kinds if Property.POSITIVE_SEMIDEFINITE in k.properties and k.side == matrix.size]
    for weight in (matrix.unit, *(kind.build(i, j) for kind in weights if "#" not in kind.name)):
        whole, size = (sums.sum_over(matrix[:2], weight * part) for part in (matrix.body, matrix.unit))
        if not set(whole.atoms).isdisjoint(beside):
            gap = (extreme.poly * size - whole) * extreme.kind.side
            yield Bound(gap, rule="the extreme eigenvalues bound a trace")


def _form(matrix: matrices.Square, vector: Vector) -> Poly:
    row, column = (vector.entry.renamed({vector.variable: variable}) for variable in matrix[:2])
    return sums.sum_over(matrix[:2], row * matrix.body * column)


def _moved(entry: Poly, own: Variable, place: Place) -> Poly | None:
    """The entry with the variables of a place for those that were bound where it was written."""
    bound = [variable for variable in entry.variables if variable != own]
    names: dict[Variable, Variable] = {}
    for variable in bound:
        free = (v for v in place.variables if v.range == variable.range and v not in names.values())
        if (new := next(free, None)) is not None:
            names[variable] = new
    return entry.renamed(names) if len(names) == len(bound) == len(place.layers) else None
