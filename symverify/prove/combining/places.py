"""The sums and means that a goal holds, opened, so that an inequality can be stated inside and summed."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from symverify.prove.form import atoms, sums, symbols
from symverify.prove.form.poly import Atom, Monomial, Poly, Variable, fresh_variable, product, term, total
from symverify.prove.form.workspace import current
from symverify.prove.order import summands
from symverify.prove.probability import draws, expectations, pointwise
from symverify.prove.probability.expectations import Expected, Given

_DEEPEST = 3
_MOST_PLACES = 12


class Layer(NamedTuple):
    """A sum over an index or, with `given`, a mean over a world."""

    variable: Variable
    given: Given | None = None


class Place(NamedTuple):
    """The layers, outermost first. A mean is always the last."""

    layers: tuple[Layer, ...] = ()

    @property
    def variables(self) -> list[Variable]:
        return [layer.variable for layer in self.layers]

    @property
    def world(self) -> Variable | None:
        return self.layers[-1].variable if self.layers and self.layers[-1].given is not None else None

    def closed(self, poly: Poly) -> Poly:
        """It keeps the sign of a form that has it for all values of the variables."""
        for variable, given in reversed(self.layers):
            poly = (
                sums.sum_over([variable], poly) if given is None else expectations.mean(variable, poly, given)
            )
        return poly

    def around(self, poly: Poly) -> Place:
        """Only the layers that the form depends on."""
        needed, kept = set(poly.variables), []
        for layer in reversed(self.layers):
            if layer.variable in needed:
                kept.append(layer)
                outer = atoms.ends_of([layer.variable]) if layer.given is None else layer.given.values
                needed.update(variable for part in outer for variable in part.variables)
        return Place(tuple(reversed(kept)))

    def lies_in(self, other: Place) -> bool:
        return all(layer in other.layers for layer in self.layers)


TOP = Place()


def _is_worth_opening(inner: Atom) -> bool:
    """A sum inside another, unless it is only a product of matrices."""
    is_square = all(
        exponent % 2 == 0 for monomial in inner.head.operands[0].terms for _, exponent in monomial
    )
    general = (fact.poly.kinds for fact in current().knowledge.facts if fact.variables)
    members = [kind for kind in inner.head.kinds if kind.is_member]
    is_stated = any(kind in kinds for kinds in general for kind in members)
    return is_square or is_stated or inner.poly.has((Expected, symbols.Applied))


class Places:
    """The products of atoms that occur in each place."""

    def __init__(self) -> None:
        self.terms: dict[Place, dict[Monomial, None]] = {TOP: {}}
        self._world = draws.new_world()
        self._indices: dict[Hashable, Variable] = {}
        self._by_layers: dict[frozenset[Layer], Place] = {}

    def add(self, polys: Iterable[Poly], place: Place = TOP, *, is_opened: bool = True) -> None:
        known = self.terms.setdefault(place, {})
        for monomial in [monomial for poly in polys for monomial in poly.terms]:
            if monomial and monomial not in known:
                known[monomial] = None
                if is_opened and place.world is None and len(place.layers) < _DEEPEST:
                    self._open(monomial, place)

    def _open(self, monomial: Monomial, place: Place) -> None:
        found = [atom for atom, _ in monomial if isinstance(atom.kind, sums.Sum)]
        self.add((atom.poly for atom, exponent in monomial if atom in found and exponent < 1), place)
        for span in summands.ranges_of(
            [atom for atom in found if not place.layers or _is_worth_opening(atom)]
        ):
            key = span, sum(variable.range == span for variable in place.variables)
            if key not in self._indices:
                self._indices[key] = fresh_variable(span)
            self._enter(
                place, Layer(self._indices[key]), summands.terms_of_product(monomial, self._indices[key])
            )
        for given, body in self._lifted(monomial) if term(monomial).has(Expected) else ():
            self._enter(place, Layer(self._world, given), [body])

    def _enter(self, place: Place, layer: Layer, bodies: Iterable[Poly]) -> None:
        layers = (*place.layers, layer)
        inner = self._by_layers.setdefault(frozenset(layers), Place(layers))
        if inner in self.terms or len(self.terms) < _MOST_PLACES:
            self.add(bodies, inner)

    def _lifted(self, monomial: Monomial) -> Iterator[tuple[Given, Poly]]:
        """Each way to write the product as the mean of a random form."""
        for atom, exponent in monomial:
            if exponent < 1 or not atom.poly.has(Expected):
                continue
            rest = product([*monomial, (atom, -1)])
            if isinstance(atom.kind, Expected):
                body, given = pointwise.in_world(atom, self._world)
                yield given, body * rest
            elif isinstance(atom.kind, sums.Sum):
                variables, body = atoms.opened(atom)
                for given, lifted in (way for inner in body.terms for way in self._lifted(inner)):
                    if set(variables).isdisjoint(total(given.values).variables):
                        yield given, sums.sum_over(variables, lifted) * rest
