"""Writing atoms that differ by a shift in the same terms: ranges, arguments of Γ, and fractions of an angle.

Ranges are only ever cut, never extended, so no term is evaluated where it was not written.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from itertools import permutations
from math import lcm
from typing import Any

from symverify.prove.form import (
    atoms,
    brackets,
    exponentials,
    products,
    ranges,
    signs,
    special,
    substitution,
    sums,
    symbols,
    trigonometry,
)
from symverify.prove.form.poly import INTEGER, ONE, Atom, Poly, Rational, Variable
from symverify.prove.form.workspace import current, note

_FARTHEST = 12


def _family(poly: Poly) -> Hashable:
    """The same for forms that differ by a whole number, or in the names of their variables."""
    terms = [(tuple((atom.head, e) for atom, e in monomial), value) for monomial, value in poly if monomial]
    return tuple(sorted(terms)), poly.offset % 1


class Alignment:
    """As it starts, it only shifts each index so that the body uses it bare. `observe` adds the cuts."""

    most_written_out = 32

    def __init__(self, free: Collection[Variable] = ()) -> None:
        self.free = frozenset(free)
        self.cuts: dict[Hashable, tuple[Poly, Rational, Rational]] = {}
        """For each family of places between two integers: one of them, and the least and most offset."""
        self.gamma_offsets: dict[Hashable, Rational] = {}
        self.divisors: dict[Hashable, int] = {}

    def observe(self, poly: Poly) -> None:
        for atom in atoms.inner_atoms(poly, under_binders=True):
            if isinstance(atom.kind, (sums.Sum, products.Product)):
                for variable in atoms.opened(atom)[0]:
                    if variable.range.sort == INTEGER:
                        lower, upper = ranges.ends(variable.range)
                        self._observe_cut(lower - 1, "lower")
                        self._observe_cut(upper, "upper")
            elif isinstance(atom.kind, special.Shifting):
                [argument] = atom.operands
                known = self.gamma_offsets.get(_family(argument), argument.offset)
                self.gamma_offsets[_family(argument)] = max(known, argument.offset)
            elif isinstance(atom.kind, (trigonometry.Cos, trigonometry.Sin)):
                [(monomial, value)] = atom.operands[0]
                key = _family(Poly({monomial: 1}))
                self.divisors[key] = lcm(self.divisors.get(key, 1), value.denominator)

    def _cut(self, place: Poly, end: str) -> Hashable:
        """Bound variables cannot be told apart, so a lower end that has one is never matched to an upper."""
        is_free = self.free.issuperset(place.variables)
        return _family(place), frozenset(place.variables) if is_free else end

    def _observe_cut(self, place: Poly, end: str) -> None:
        _, least, most = self.cuts.get(self._cut(place, end), (place, place.offset, place.offset))
        least, most = min(least, place.offset), max(most, place.offset)
        if most - least <= _FARTHEST:
            self.cuts[self._cut(place, end)] = place - place.offset, least, most

    def gamma_shift(self, argument: Poly) -> int:
        shift = self.gamma_offsets.get(_family(argument), argument.offset) - argument.offset
        return int(shift) if 0 <= shift <= _FARTHEST else 0

    def is_doubled(self, argument: Poly) -> bool:
        """Whether Γ is also taken of about half this argument, at an odd number of halves."""
        half = (argument - argument.offset + 1) / 2
        return argument.offset.denominator == 1 and _family(half) in self.gamma_offsets

    def angle_divisor(self, unit: Poly, own: int) -> int:
        return lcm(self.divisors.get(_family(unit), 1), own)

    def pieces(self, variable: Variable, body: Poly) -> list[ranges.Piece] | None:
        """One step towards the common ranges, or `None` if this range is aligned."""
        if variable.range.sort != INTEGER:
            return None
        lower, upper = ranges.ends(variable.range)
        if not self.cuts:
            return _shifted(variable, body)
        own = self._cut(lower, "lower"), self._cut(upper, "upper")
        is_inhabited = brackets.step(upper - lower + 1)
        if (cut := self.cuts.get(own[0])) is not None and cut[1] <= lower.offset - 1 < cut[2]:
            note("taking a term out of a range")
            return [ranges.Piece(lower, mask=is_inhabited), ranges.stretch(lower + 1, upper)]
        if (cut := self.cuts.get(own[1])) is not None and cut[1] < upper.offset <= cut[2]:
            note("taking a term out of a range")
            return [ranges.stretch(lower, upper - 1), ranges.Piece(upper, mask=is_inhabited)]
        for family, (symbolic, least, _) in self.cuts.items():
            place = symbolic + least
            is_new = family not in own and self.free.issuperset(place.variables)
            if is_new and signs.is_nonnegative(place - lower + 1) and signs.is_nonnegative(upper - place):
                note("splitting a range")
                return [ranges.stretch(lower, place), ranges.from_one(place + 1, upper)]
        return None


def _shifted(variable: Variable, body: Poly) -> list[ranges.Piece] | None:
    index = atoms.value_of(variable)
    lower, upper = ranges.ends(variable.range)
    bare = min(_uses(variable, body), key=lambda use: use[0], default=(None, index - lower))[1]
    if bare == index:
        return None
    slope = ranges.slope_in(bare, variable) or 1
    offset = bare - index * slope
    piece = ranges.stretch(*(end * slope + offset for end in (lower, upper)[::slope]))
    note("shifting an index")
    return [piece._replace(value=(piece.value - offset) * slope)]


def _uses(variable: Variable, body: Poly) -> Iterator[tuple[tuple[Any, ...], Poly]]:
    """The operands that are ±variable plus something, each with a rank that no shift disturbs."""
    index = atoms.value_of(variable)
    if any((e < 0 or e % 1) and atom.poly == index for monomial, _ in body for atom, e in monomial):
        yield (True, "", 0, -1, 0, 1), index
    for atom in atoms.inner_atoms(body):
        if atom.head.bound or isinstance(atom.kind, (exponentials.Exp, trigonometry.Wave, brackets.Bracket)):
            continue
        is_named = isinstance(atom.kind, symbols.Named)
        for position, operand in enumerate(atom.operands):
            slope = ranges.slope_in(operand, variable)
            if slope is None or len(operand.variables) != 1 or not signs.is_whole(operand):
                continue
            if is_named or (slope == 1 and (operand - index).constant is not None):
                rank = str(atom.kind) if is_named else ""
                yield (not is_named, rank, position, -slope, operand.offset, len(operand)), operand


@contextmanager
def _following(alignment: Alignment) -> Iterator[None]:
    workspace = current()
    outer, workspace.alignment = workspace.alignment, alignment
    try:
        yield
    finally:
        workspace.alignment = outer


def _are_plain(polys: Sequence[Poly]) -> bool:
    """Whether every index is bare and runs from 1 to a size, and the sizes are in no known order."""
    sizes: dict[Poly, None] = {}
    memo = current().memo
    for atom in (atom for poly in polys for atom in poly.atoms):
        if (key := ("plain sizes", atom)) not in memo:
            memo[key] = _plain_sizes(atom)
        if memo[key] is None:
            return False
        sizes.update(memo[key])
    return not any(signs.is_nonnegative(first - second) for first, second in permutations(sizes, 2))


def _plain_sizes(outer: Atom) -> dict[Poly, None] | None:
    sizes: dict[Poly, None] = {}
    for atom in atoms.inner_atoms(outer.alone, under_binders=True):
        if isinstance(atom.kind, (special.Shifting, trigonometry.Wave)):
            return None
        if isinstance(atom.kind, (sums.Sum, products.Product)):
            for sort, lower, upper in (variable.range for variable in atoms.opened(atom)[0]):
                if sort == INTEGER and (lower != ONE or upper is None or upper.atom is None):
                    return None
                sizes.update({} if upper is None else {upper: None})
        elif not atom.head.bound and not isinstance(atom.kind, brackets.Delta):
            indices = [part for part in atom.operands if part.variables and signs.is_whole(part)]
            if any(index.atom is None for index in indices):
                return None
    return sizes


def aligned(polys: Sequence[Poly]) -> list[Poly]:
    """The same values, in common terms."""
    if _are_plain(polys):
        return list(polys)
    alignment = Alignment([variable for poly in polys for variable in poly.variables])
    with _following(alignment):
        shifted = [substitution.simplified(poly) for poly in polys]
        for poly in shifted:
            alignment.observe(poly)
        return [substitution.simplified(poly) for poly in shifted]
