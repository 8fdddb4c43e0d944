"""Brackets that are 1 where a condition holds and 0 elsewhere, and values that exist only where one does.

Two brackets do not know of each other: `[x > 0][x < 0]` is 0 only after a split into cases.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from symverify.prove.form import atoms, factoring, knowledge, powers, renaming, signs
from symverify.prove.form.poly import (
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    NULL,
    ONE,
    POSITIVE,
    ZERO,
    Atom,
    Kind,
    Monomial,
    Poly,
    Rational,
    Signs,
    collect,
    multiply,
    term,
    total,
)
from symverify.prove.form.workspace import NoRuleError, UndefinedError

_MOST_STEPS_MOVED = 3


class Bracket(Kind):
    reducible = True
    continuous = False

    def reduced(self, atom: Atom, exponent: Rational) -> Poly | None:
        return None if exponent == 1 else atom.poly

    def signs(self, atom: Atom) -> Signs:
        return NONNEGATIVE

    def bounds(self, atom: Atom) -> Iterator[tuple[Poly, Signs]]:
        yield 1 - atom.poly, NONNEGATIVE

    def is_whole(self, atom: Atom) -> bool:
        return True


class Step(Bracket):
    """Whether the operand is positive."""

    def build(self, *operands: Poly) -> Poly:
        return step(operands[0])

    def slope(self, operand: Poly) -> Poly:
        return ZERO


class Delta(Bracket):
    """Whether the operand is 0."""

    def build(self, *operands: Poly) -> Poly:
        return delta(operands[0])

    def derive(self, atom: Atom, derivative: Callable[[Poly], Poly]) -> Poly:
        if derivative(atom.operands[0]):
            raise NoRuleError("there is no rule for the derivative of a case that is one point")
        return ZERO


class Guarded(Kind):
    """The second operand where the first is 1, and 0 where it is 0, even if the second is undefined."""

    continuous = False

    def rebuild(self, atom: Atom, change: Callable[[Poly], Poly]) -> Poly:
        mask, value = atom.operands
        return guarded(change(mask), lambda: change(value))

    def derive(self, atom: Atom, derivative: Callable[[Poly], Poly]) -> Poly:
        mask, value = atom.operands
        derivative(mask)  # Refuses a mask that is one point.
        return guarded(mask, lambda: derivative(value))

    def signs(self, atom: Atom) -> Signs:
        return signs.of(atom.operands[1]) | NULL


def step(poly: Poly) -> Poly:
    """`[poly > 0]`."""
    powers.require_real(poly)
    known = signs.of(poly)
    if known == POSITIVE or not known & POSITIVE:
        return ONE if known == POSITIVE else ZERO
    if not signs.is_whole(poly) and (core := _without_signed_factors(poly)) != poly:
        return step(core)
    if signs.is_whole(poly):
        return _whole_step(poly)
    if known == NONNEGATIVE:
        return 1 - delta(poly)
    if _orientation(poly) < 0:
        return 1 - atoms.make(Step(), -poly) - delta(poly)
    return atoms.make(Step(), poly)


def _whole_step(poly: Poly) -> Poly:
    offset = int(poly.offset)
    divisor = factoring.content(poly - offset)
    varying, offset = (poly - offset) / divisor, -(-offset // int(divisor))
    orientation = _orientation(varying)
    if orientation < 0:
        return 1 - atoms.make(Step(), 1 - varying - offset)
    if orientation > 0 or abs(offset) > _MOST_STEPS_MOVED:
        return atoms.make(Step(), varying + offset)
    between = total(delta(varying + shift) for shift in range(min(offset, 0), max(offset, 0)))
    return atoms.make(Step(), varying) + (between if offset > 0 else -between)


def _orientation(poly: Poly) -> int:
    """The sign of the first term, or 0 if which term is first depends on the names of variables."""

    def outline(monomial: Monomial) -> list[tuple[int, Rational]]:
        return [(atom.head, exponent) for atom, exponent in monomial]

    first = min(outline(monomial) for monomial in poly.terms if monomial)
    found = {value > 0 for monomial, value in poly if outline(monomial) == first}
    return 0 if len(found) > 1 else 1 if True in found else -1


def _without_signed_factors(poly: Poly) -> Poly:
    """A simpler form of the same sign."""
    value, factors = factoring.factor(poly)
    sign, kept = signs.of_number(value), []
    for base, exponent in factors:
        own = signs.raised(signs.of(base), exponent)
        if own in (POSITIVE, NEGATIVE):
            sign = signs.times(sign, own)
        else:
            kept.append(base if exponent % 2 == 1 or exponent % 1 else base**2)
    return multiply(kept) * {POSITIVE: 1, NEGATIVE: -1, NULL: 0}[sign]


def delta(poly: Poly) -> Poly:
    """`[poly = 0]`."""
    if poly.constant is not None:
        return ZERO if poly else ONE
    return renaming.recalled(delta, [poly], partial(_delta, poly))


def _delta(poly: Poly) -> Poly:
    if signs.is_complex(poly):
        return multiply(map(delta, powers.real_and_imaginary(poly)))
    known = signs.of(poly)
    if known == NULL or not known & NULL:
        return ONE if known == NULL else ZERO
    value, factors = factoring.factor(poly)
    bases = [base for base, exponent in factors if exponent > 0 and signs.of(base) & NULL]
    if not value or not bases:
        return ZERO if value else ONE
    return 1 - multiply(1 - _delta_of_base(base) for base in bases)


def _delta_of_base(base: Poly) -> Poly:
    atom = base.atom
    if atom is not None and isinstance(atom.kind, (powers.Abs, powers.Group)):
        return delta(atom.operands[0])
    if atom is not None and base * base == base:
        return 1 - base
    return atoms.intern(Delta(), [[base], [-base]]).poly


def of_signs(poly: Poly, allowed: Signs) -> Poly:
    """Whether the sign of `poly` is one of those `allowed`."""
    if allowed in (NULL, NONZERO):
        return delta(poly) if allowed == NULL else 1 - delta(poly)
    if allowed & NULL:
        return 1 - step(-poly if allowed & POSITIVE else poly)
    return step(poly if allowed & POSITIVE else -poly)


def guarded(mask: Poly, value: Callable[[], Poly]) -> Poly:
    """`value()` where `mask` is 1, and 0 where it is 0. The value need only be defined in the first case."""
    if mask.constant is not None:
        return value() if mask else ZERO
    try:
        with knowledge.forgetting():
            poly = value()
    except UndefinedError as error:
        raise NoRuleError(f"{error} in one of its cases") from None
    parts = []
    for monomial, coefficient in poly:
        partial = [factor for factor in monomial if not signs.is_defined(term([factor]))]
        rest = term([factor for factor in monomial if factor not in partial], coefficient)
        parts.append(rest * (atoms.make(Guarded(), mask, term(partial)) if partial else mask))
    return total(parts)


def without_null_terms(poly: Poly) -> Poly:
    """Drop each multiple of `p [p = 0]`."""
    if not poly.has(Delta):
        return poly
    kept = []
    for deltas, coefficient in collect(poly, lambda atom: isinstance(atom.kind, Delta)).items():
        zeros = [sign * atom.operands[0] for atom, _ in deltas for sign in (1, -1)]
        if not zeros or not any(e > 0 and base in zeros for base, e in factoring.factor(coefficient)[1]):
            kept.append(term(deltas) * coefficient)
    return total(kept)
