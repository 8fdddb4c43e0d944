"""Computing a value case by case, where it depends on the sign of a parameter.

It gives up past a few nested splits, and never splits on a form that holds a bound variable.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from symverify.prove.analysis import algebra
from symverify.prove.form import (
    atoms,
    brackets,
    exponentials,
    factoring,
    knowledge,
    signs,
    substitution,
    symbols,
)
from symverify.prove.form.knowledge import Known
from symverify.prove.form.poly import NEGATIVE, NULL, POSITIVE, ZERO, Poly, Signs, Variable, term, total
from symverify.prove.form.workspace import NoRuleError

Change = Callable[[Poly], Poly]
"""Simplifies a form by what the present case says."""
Case = tuple[tuple[Poly, Signs], ...]

EACH_SIGN = (POSITIVE, NEGATIVE, NULL)
_DEEPEST = 4


class UndecidedError(NoRuleError):
    def __init__(self, pivot: Poly) -> None:
        super().__init__("the result depends on a sign that the assumptions leave open")
        self.pivot = pivot


class DivergentError(NoRuleError):
    """The whole integral, series or limit was shown to have no value."""


def sign_of(poly: Poly) -> Signs:
    """One sign, or a request for a split."""
    known = signs.of(poly)
    if known not in EACH_SIGN:
        raise UndecidedError(poly)
    return known


def is_positive(poly: Poly) -> bool:
    return bool(signs.of(poly) & POSITIVE) and sign_of(poly) == POSITIVE


def is_nonzero(poly: Poly) -> bool:
    return signs.is_nonzero(poly) or sign_of(poly) != NULL


def unchanged(poly: Poly) -> Poly:
    return poly


def open_factor(pivot: Poly) -> Poly:
    """The simplest form whose sign helps to settle that of `pivot`."""
    for base, exponent in factoring.factor(pivot)[1]:
        if signs.raised(signs.of(base), exponent) not in EACH_SIGN:
            atom = base.atom
            if atom is not None and isinstance(atom.kind, exponentials.Log):
                [inner] = atom.operands
                if (side := signs.of(inner)) in (POSITIVE, NEGATIVE):
                    level = inner - (1 if side == POSITIVE else -1)
                    return base if signs.of(level) in EACH_SIGN else level
            return _without_logarithms(base)
    return pivot


def _without_logarithms(pivot: Poly) -> Poly:
    """ln a − ln b has the sign of a − b."""
    logs = [term(monomial).atom for monomial in pivot.terms]
    if all(atom is not None and isinstance(atom.kind, exponentials.Log) for atom in logs):
        gap = factoring.numerator(exponentials.exp(pivot) - 1)
        return pivot if signs.of(gap) in EACH_SIGN else gap
    return pivot


@contextmanager
def supposing(pivot: Poly, sign: Signs) -> Iterator[Change]:
    """Work in the case where `pivot` has this sign."""
    solved = _solved(pivot) if sign == NULL else unchanged
    with knowledge.assuming(Known(pivot, sign)):
        yield lambda poly: substitution.simplified(solved(poly))


def _solved(zero: Poly) -> Change:
    for monomial, value in zero:
        atom, rest = term(monomial).atom, zero - term(monomial, value)
        if atom is None or not isinstance(atom.kind, (symbols.Named, atoms.Index)):
            continue
        is_free = atom not in atoms.inner_atoms(rest, under_binders=True)
        if is_free and (not atom.kind.is_whole(atom) or signs.is_whole(rest / value)):
            return lambda poly: substitution.replace_atom(poly, atom, -rest / value)
    return unchanged


class Cases:
    """With `may_exclude`, the cases in which there is no value are left out and listed in `excluded`."""

    def __init__(self, free: Collection[Variable], may_exclude: bool = False) -> None:
        self.free = set(free)
        self.may_exclude = may_exclude
        self.excluded: list[Case] = []
        self._path: Case = ()

    def value(self, compute: Callable[[Change], Poly]) -> Poly:
        """For an outermost call: a caller may not take its divergence for that of its own whole."""
        try:
            return self.split(compute)
        except DivergentError as error:
            raise NoRuleError(str(error)) from None

    def split(self, compute: Callable[[Change], Poly], change: Change = unchanged) -> Poly:
        before = len(self.excluded)
        try:
            try:
                return compute(change)
            except UndecidedError as error:
                pivot = open_factor(error.pivot)
                is_new = signs.of(pivot) not in EACH_SIGN and not signs.is_complex(pivot)
                if not is_new or len(self._path) >= _DEEPEST or not self.free.issuperset(pivot.variables):
                    raise
            del self.excluded[before:]
            return self._each_sign(compute, change, pivot)
        except NoRuleError:
            del self.excluded[before:]
            raise

    def _each_sign(self, compute: Callable[[Change], Poly], change: Change, pivot: Poly) -> Poly:
        possible, path = signs.of(pivot), self._path
        values: dict[Poly, Signs] = {}
        divergent, reason = 0, ""
        for sign in (sign for sign in EACH_SIGN if sign & possible):
            self._path = (*path, (pivot, sign))
            try:
                with supposing(pivot, sign) as inner:
                    value = self.split(compute, _composed(inner, change))
                    value = next((other for other in values if _serves(other, value, inner)), value)
                values[value] = values.get(value, 0) | sign
            except DivergentError as error:
                divergent, reason = divergent | sign, str(error)
            finally:
                self._path = path
        if not values:
            raise DivergentError(reason)
        if divergent:
            if not self.may_exclude or pivot.variables:
                raise NoRuleError(f"{reason} for some of the values that the assumptions allow")
            self.excluded.append((*path, (pivot, divergent)))
        if len(values) == 1:
            return next(iter(values))
        return total(_only_where(pivot, allowed, value) for value, allowed in values.items())


def _composed(outer: Change, inner: Change) -> Change:
    return lambda poly: outer(inner(poly))


def _only_where(pivot: Poly, allowed: Signs, value: Poly) -> Poly:
    return brackets.guarded(brackets.of_signs(pivot, allowed), lambda: value) if value else ZERO


def _serves(other: Poly, value: Poly, change: Change) -> bool:
    """Whether the formula from another case gives this case's value too."""
    try:
        return other == value or (signs.is_defined(other) and algebra.is_zero(change(other) - value))
    except NoRuleError:
        return False
