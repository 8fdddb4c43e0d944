"""Telling the constants of a problem, such as a step size, from the quantities that it is linear in.

A wrong choice, or a point that breaks a hypothesis, can only make the search fail.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from random import Random

from symverify.prove.form import (
    atoms,
    exponentials,
    matrices,
    powers,
    signs,
    spectra,
    sums,
    symbols,
    trigonometry,
)
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import (
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Atom,
    Kind,
    Monomial,
    Poly,
    Signs,
    collect,
)
from symverify.prove.form.workspace import current, spend
from symverify.prove.probability.draws import Draw

Coefficients = dict[Monomial, Poly]
"""By product of quantities."""


class Length(symbols.Named):
    """Stands for a norm whose square has several terms."""

    def signs(self, atom: Atom) -> Signs:
        return NONNEGATIVE


_QUANTITIES = (Length, atoms.Binding, symbols.Smooth, Draw, matrices.Inverse)
_FUNCTIONS: dict[type[Kind], Callable[..., float]] = {
    powers.Group: float,
    powers.Abs: abs,
    exponentials.Exp: math.exp,
    exponentials.Log: lambda value: math.log(abs(value)),
    exponentials.Power: math.pow,
    trigonometry.Pi: lambda: math.pi,
}
_DRAWS = 40
_STARTS = 6
_TERMS_PER_UNIT = 6


def may_be_constant(atom: Atom) -> bool:
    """A multiplier needs a known sign, so only an atom that has one is a constant."""
    memo = current().memo
    found: bool | None = memo.get(("constant", atom))
    if found is None:
        used = set(current().used)
        if isinstance(atom.kind, spectra.Eigenvalue):
            found = True
        elif isinstance(atom.kind, (sums.Sum, powers.Group)) and atom.poly.has(_QUANTITIES):
            found = all(map(may_be_constant, atoms.parts_of(atom)[0].atoms))
        else:
            found = not atom.poly.has(_QUANTITIES) and signs.of(atom.poly) & NONZERO != NONZERO
        memo["constant", atom], current().used = found, used
    return found


def scales_in(monomial: Monomial) -> list[Atom]:
    """The atoms of any sign that stand beside a quantity and are none themselves."""
    plain = [atom for atom, _ in monomial if is_plain(atom)]
    return plain if len(plain) < len(monomial) else []


def constants_in(polys: Iterable[Poly]) -> set[Atom]:
    """Those that multiply something else, or that are not linear."""
    monomials = dict.fromkeys(monomial for poly in polys for monomial in poly.terms)
    spend(len(monomials) // 2)
    found = {atom for monomial in monomials for atom in scales_in(monomial)}
    for atom, exponent in (factor for monomial in monomials for factor in monomial):
        is_function = type(atom.kind) in _FUNCTIONS or isinstance(atom.kind, spectra.Eigenvalue)
        if (exponent != 1 or is_function) and may_be_constant(atom):
            found.add(atom)
    for monomial in sorted(monomials, key=lambda monomial: all(may_be_constant(a) for a, _ in monomial)):
        left = [atom for atom, _ in monomial if atom not in found]
        if len(left) > 1:
            left.sort(key=lambda atom: (not may_be_constant(atom), bool(atom.head.operands)))
            found.update(filter(may_be_constant, left[:-1]))
    return found


def coefficients(poly: Poly, constants: set[Atom]) -> Coefficients:
    return collect(poly, lambda atom: atom not in constants)


class Point:
    """Values of the constants. One that no hypothesis mentions is drawn when it is first used."""

    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.leaves: dict[Atom, float] = {}
        self._evaluated = 0

    def __call__(self, poly: Poly) -> float:
        self._evaluated += len(poly)
        spend(self._evaluated // _TERMS_PER_UNIT)
        self._evaluated %= _TERMS_PER_UNIT
        whole = size = 0.0
        for monomial, value in poly:
            part = float(value) * math.prod(math.pow(self._of_atom(a), float(e)) for a, e in monomial)
            whole, size = whole + part, size + abs(part)
        return whole if abs(whole) > 1e-10 * size else 0.0

    def _of_atom(self, atom: Atom) -> float:
        if (function := _FUNCTIONS.get(type(atom.kind))) is not None:
            return function(*map(self, atom.operands))
        if atom not in self.leaves:
            self.draw(atom, 1)
        return self.leaves[atom]

    def draw(self, leaf: Atom, spread: float) -> None:
        used = set(current().used)
        known = signs.of(leaf.poly)
        current().used = used
        value = math.exp(self.random.uniform(-spread, spread))
        if leaf.kind.is_whole(leaf):
            value = float(round(value * 3) + (not known & NULL))
        is_negative = not known & POSITIVE or (known & NEGATIVE and self.random.random() < 0.5)
        self.leaves[leaf] = -value if is_negative else value

    def meets(self, fact: Known) -> bool:
        try:
            value = self(fact.poly)
        except (ArithmeticError, ValueError):
            return False
        return bool(fact.signs & (POSITIVE if value > 0 else NEGATIVE if value < 0 else NULL))


def is_plain(atom: Atom) -> bool:
    return may_be_constant(atom) or not atom.poly.has(_QUANTITIES)


def leaves_of(poly: Poly) -> list[Atom]:
    found: list[Atom] = []
    for atom in poly.atoms:
        is_function = type(atom.kind) in _FUNCTIONS
        found += [leaf for part in atom.operands for leaf in leaves_of(part)] if is_function else [atom]
    return list(dict.fromkeys(found))


def point_within(bounds: Sequence[Known]) -> Point | None:
    """The constants are drawn one by one, each until the bounds that it completes are met."""
    needs = [(bound, leaves_of(bound.poly)) for bound in bounds if bound.signs != NULL]
    order = list(dict.fromkeys(leaf for _, leaves in needs for leaf in leaves))
    for start in range(_STARTS):
        point = Point(start)
        for leaf in order:
            point.leaves[leaf] = 0
            due = [bound for bound, leaves in needs if leaf in leaves and point.leaves.keys() >= set(leaves)]
            for attempt in range(_DRAWS):
                point.draw(leaf, 1 + attempt / 6)
                if all(map(point.meets, due)):
                    break
            else:
                order.insert(0, order.pop(order.index(leaf)))
                break
        else:
            return point
    return None
