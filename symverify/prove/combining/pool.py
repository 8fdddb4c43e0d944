"""Everything that may go into a combination: instances of hypotheses, standard inequalities and squares.

Each round adds what the terms of the last one call for. It cannot think of a point or a vector that is
neither written nor a gradient step away from one that is.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain, combinations

from symverify.core import expr as x
from symverify.prove.analysis import algebra
from symverify.prove.combining import functions, maxima, vectors
from symverify.prove.combining.bounds import SQUARE, Bound, Space, recording
from symverify.prove.combining.eliminating import Change
from symverify.prove.combining.parameters import Length, may_be_constant, scales_in
from symverify.prove.combining.places import TOP, Place, Places
from symverify.prove.form import (
    alignment,
    atoms,
    brackets,
    exponentials,
    knowledge,
    powers,
    products,
    signs,
    spectra,
    sums,
    symbols,
)
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import (
    NONZERO,
    NULL,
    ONE,
    Atom,
    Monomial,
    Poly,
    multiply,
    product,
    term,
    total,
)
from symverify.prove.form.workspace import NoRuleError, current, spend
from symverify.prove.methods.goals import defined_atoms

_UNION_BOUND = "the union bound"
_MOST_BOUNDS = 250
_MOST_VECTORS = 8


class Pool:
    def __init__(self, goal: Poly, change: Change) -> None:
        self.goal, self.change = goal, change
        self.places = Places()
        self.places.add([goal])
        self.bounds: dict[Poly, Bound] = {}
        """Closed, so that each is a statement about the goal's own terms."""
        self._open: dict[tuple[Place, Poly], Bound] = {}
        self._vectors = vectors.Vectors(change)
        self._functions = functions.Instances(change, self._vectors)
        self._maxima = maxima.Maxima()
        self._done: set[tuple[object, ...]] = set()

    def grow(self) -> bool:
        count = len(self.bounds)
        terms = {place: list(monomials) for place, monomials in self.places.terms.items()}
        found = {
            place: defined_atoms(Poly(dict.fromkeys(monomials, 1))) for place, monomials in terms.items()
        }
        # A fact about two members may need one from inside a sum and one from outside it.
        has_pairs = any(len(fact.variables) > 1 and fact.signs != NULL for fact in current().knowledge.facts)
        outer = [m for m in self.goal.terms if has_pairs and not term(m).has(sums.Sum)]
        for place, inside in found.items():
            self._add(place, _stated([*terms[place], *(outer if place.layers else ())], inside))
            self._add(place, (bound for atom in inside for bound in _of_atom(atom, inside)))
        self._vectors.notice(found, terms)
        for place, bound in self._functions.at(found):
            self._add(place, [bound])
        for place, bound in chain(self._vectors.bounds(found), self._maxima.bounds(found)):
            self._add(place, [bound])
        for place, monomials in terms.items():
            self._add(place, list(self._multiples(place, monomials)))
        return len(self.bounds) > count

    def _add(self, place: Place, bounds: Iterable[Bound]) -> None:
        for bound in bounds:
            own = place.around(bound.poly)
            if (
                (own, bound.poly) in self._open
                or len(self.bounds) >= _MOST_BOUNDS
                or signs.is_complex(bound.poly)
            ):
                continue
            self._open[own, bound.poly] = bound
            with suppress(NoRuleError):
                with recording() as used:
                    poly, sources = self.change(own.closed(bound.poly))
                known = bound.signs | NULL if own.layers else bound.signs
                if poly.constant is None and poly not in self.bounds:
                    self.bounds[poly] = Bound(poly, known, bound.sources | sources | used, bound.rule)
                    is_opened = (
                        bool(bound.sources) or known == NULL or bound.rule == _UNION_BOUND or bound.is_factor
                    )
                    self.places.add([poly] if bound.rule != SQUARE else [], is_opened=is_opened)

    def _multiples(self, place: Place, monomials: Sequence[Monomial]) -> Iterator[Bound]:
        """Hypotheses times what it takes to reach a term, where that is not just a constant."""

        variables = set(place.variables)

        def essential(monomial: Monomial) -> Monomial:
            scales = scales_in(monomial)
            fixed = [
                a
                for a, _ in monomial
                if variables.isdisjoint(a.arguments) and (a in scales or may_be_constant(a))
            ]
            return tuple(factor for factor in monomial if factor[0] not in fixed)

        wanted = [dict(m) for m in dict.fromkeys(map(essential, monomials)) if m]
        for (own, _), bound in list(self._open.items()):
            if not bound.is_factor or not own.lies_in(place) or (place.layers and not own.layers):
                continue
            spend(1 + len(wanted) * len(bound.poly) // 20)
            for part in dict.fromkeys(map(essential, bound.poly.terms)):
                core = [factor for factor in part if not may_be_constant(factor[0])] or part
                for whole in wanted if core else ():
                    if all(whole.get(atom, 0) >= exponent > 0 for atom, exponent in core):
                        key = (place, bound.poly, part, *whole.items())
                        if key not in self._done:
                            self._done.add(key)
                            yield from _times(bound, product([*whole.items(), *((a, -e) for a, e in part)]))

    def settled(self) -> tuple[Poly, list[Bound], list[Space]]:
        """In common ranges, and with a name for each norm whose square has several terms."""
        bounds = list(self.bounds.values())
        goal = self.goal
        for atom, form in self._vectors.attained.items():
            assert isinstance(atom.kind, spectra.Eigenvalue)
            weight = goal.terms.get(((atom, 1),), 0)
            weight = weight if weight * atom.kind.side < 0 else 0
            goal += (form - atom.poly) * weight
            bounds = [bound for bound in bounds if not (weight and bound.poly == form - atom.poly)]
        goal, *polys = alignment.aligned([goal, *(bound.poly for bound in bounds)])
        roots = {
            atom: Length(f"?norm {atom.head}").build()
            for poly in (goal, *polys)
            for monomial in poly.terms
            for atom, exponent in monomial
            if isinstance(atom.kind, powers.Group)
            and exponent > 0
            and not atom.arguments
            and not may_be_constant(atom)
        }

        def named(poly: Poly) -> Poly:
            if roots.keys().isdisjoint(poly.atoms):
                return poly
            return total(
                product(
                    [(roots[a].atoms[0], 2 * e) if a in roots and e > 0 else (a, e) for a, e in monomial],
                    value,
                )
                for monomial, value in poly
            )

        bounds = [bound._replace(poly=named(poly)) for bound, poly in zip(bounds, polys, strict=True)]
        bounds += [Bound(name * name - atom.operands[0], NULL) for atom, name in roots.items()]
        bounds.sort(key=lambda bound: (bool(bound.rule), len(bound.poly)))
        goal = named(goal)
        tops = [monomial for poly in (goal, *(bound.poly for bound in bounds)) for monomial in poly.terms]
        return goal, bounds, self._spaces({**self.places.terms, TOP: dict.fromkeys(tops)})

    def _spaces(self, terms: dict[Place, dict[Monomial, None]]) -> list[Space]:
        roots = {
            place: [root for m in found if (root := _root(m, place)) is not None]
            for place, found in terms.items()
        }
        spaces = []
        for place in sorted(terms, key=lambda place: -len(place.layers)):
            outer = [
                root for other in terms if other.layers and other.lies_in(place) for root in roots[other]
            ]
            found = list(dict.fromkeys([*roots[place], *outer]))[:_MOST_VECTORS]
            if roots[place]:
                spaces.append(Space(place, [*found, ONE], self.change))
        return spaces


def _root(monomial: Monomial, place: Place) -> Poly | None:
    """What a term is the square of, apart from constants and with any weight shared out."""
    factors = [
        (atom, exponent)
        for atom, exponent in monomial
        if (
            not set(place.variables).isdisjoint(atom.arguments) if place.layers else not may_be_constant(atom)
        )
    ]
    is_square = all(e % 2 == 0 or (e % 1 == 0 and signs.is_nonnegative(a.poly)) for a, e in factors)
    is_bare = any(e % 2 == 0 or isinstance(a.kind, sums.Sum) for a, e in factors)
    if not (is_square and is_bare and set(place.variables) <= set(term(factors).variables)):
        return None
    return product([(atom, Fraction(exponent) / 2) for atom, exponent in factors])


def _times(bound: Bound, factor: Poly) -> Iterator[Bound]:
    with recording() as used:
        is_allowed = factor.constant is None and signs.is_defined(factor)
        is_allowed = is_allowed and (bound.signs == NULL or signs.is_nonnegative(factor))
    if is_allowed:
        yield Bound(bound.poly * factor, bound.signs | NULL, bound.sources | used, bound.rule)


def _stated(monomials: Sequence[Monomial], inside: Sequence[Atom]) -> Iterator[Bound]:
    wanted = Poly(dict.fromkeys(monomials, 1))
    present, members = set(inside), {kind for kind in wanted.kinds if kind.is_member}
    logged = set(map(algebra.logged_atom, inside))
    for fact in knowledge.instances(wanted):
        is_known = fact.signs == NULL or fact.signs & NONZERO != NONZERO
        is_related = fact.poly.has(spectra.Eigenvalue) and any(
            kind in members for kind in _matrices_in(fact.poly)
        )
        if is_known and (
            is_related or not present.isdisjoint(fact.poly.atoms) or fact not in current().knowledge.facts
        ):
            yield (bound := Bound.of(fact)._replace(is_factor=len(fact.poly) > 1 or fact.signs == NULL))
            if len(fact.poly) == 2 and not logged.isdisjoint(fact.poly.atoms):
                yield from _logarithmic(bound)


def _logarithmic(bound: Bound) -> Iterator[Bound]:
    smaller, larger = (term(*item) for item in sorted(bound.poly, key=lambda item: item[1]))
    with recording() as used:
        are_positive = signs.is_positive(larger) and signs.is_positive(-smaller)
    if are_positive:
        gap = exponentials.log(larger) - exponentials.log(smaller)
        yield bound._replace(poly=gap, sources=bound.sources | used)


def _matrices_in(poly: Poly) -> list[symbols.Named]:
    return [kind for kind in poly.kinds if isinstance(kind, symbols.Named) and x.ONE not in kind.shape]


def _of_atom(atom: Atom, beside: Sequence[Atom]) -> Iterator[Bound]:
    for poly, known in () if isinstance(atom.kind, (symbols.Named, atoms.Index)) else atom.kind.bounds(atom):
        if known & NONZERO != NONZERO:
            yield Bound.of(Known(poly, known))._replace(is_factor=isinstance(atom.kind, brackets.Bracket))
    if isinstance(atom.kind, brackets.Bracket):
        events = [other for other in beside if isinstance(other.kind, brackets.Bracket)][:4]
        for chosen in (*combinations(events, 2), *combinations(events, 3)):
            if chosen[0] == atom:
                yield Bound(multiply(1 - event.poly for event in chosen))
    if isinstance(atom.kind, products.Product):
        variables, factor = atoms.opened(atom)
        if signs.is_nonnegative(factor) and signs.is_nonnegative(1 - factor):
            yield Bound(1 - atom.poly)
            yield Bound(atom.poly - 1 + sums.sum_over(variables, 1 - factor), rule=_UNION_BOUND)
