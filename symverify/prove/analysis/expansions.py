"""Asymptotic expansions in one large variable X, with their errors.

A *scale* is a product of powers of X, of its iterated logarithms, and of exponentials of scales that tend
to infinity. Two scales cannot always be compared: X^a and X^b need the sign of a − b.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from math import factorial
from typing import NamedTuple

from symverify.prove.analysis import algebra, cases
from symverify.prove.form import atoms, exponentials, signs
from symverify.prove.form.poly import (
    ANY_SIGN,
    NEGATIVE,
    NONZERO,
    NULL,
    ONE,
    POSITIVE,
    ZERO,
    Atom,
    Monomial,
    Poly,
    Rational,
    Signs,
    as_poly,
    product,
    term,
    total,
)
from symverify.prove.form.workspace import NoRuleError, UndefinedError, spend


class CoarseError(NoRuleError):
    """An expansion with more terms may do."""

    def __init__(self) -> None:
        super().__init__("the terms of an expansion do not settle the limit")


class Expansion(NamedTuple):
    """`terms`, plus something that is at most a constant times the sum of `errors` for all large X."""

    terms: Poly
    errors: tuple[Monomial, ...] = ()


BOUNDED = Expansion(ZERO, ((),))


def _monomial(factors: Iterable[tuple[Atom, Rational]]) -> Monomial:
    return next(iter(product(list(factors)).terms))


def ratio(first: Monomial, second: Monomial) -> Monomial:
    return _monomial([*first, *((atom, -exponent) for atom, exponent in second)])


def _log_depth(atom: Atom) -> int | None:
    if atom.kind is atoms.INDEX:
        return 0
    inner = algebra.logged_atom(atom)
    depth = None if inner is None else _log_depth(inner)
    return None if depth is None else depth + 1


class Scales:
    """Arithmetic on expansions, under fixed hypotheses. Each function is expanded to `order` terms."""

    def __init__(self, order: int) -> None:
        self.order = order
        self.variable = algebra.real_between(as_poly(16))
        self.large = atoms.value_of(self.variable)
        self._growths: dict[Monomial, tuple[Signs, Poly | None]] = {}

    def parts(self, poly: Poly) -> dict[Monomial, Poly]:
        groups = (
            (scale, algebra.cancelled(part)) for scale, part in algebra.varying(poly, self.variable).items()
        )
        return {scale: part for scale, part in groups if signs.of(part) != NULL}

    def growth(self, scale: Monomial) -> Signs:
        """`POSITIVE` if it tends to infinity, `NEGATIVE` if to 0, and `NULL` if it is 1."""
        return self._growth(scale)[0]

    def settled_growth(self, scale: Monomial) -> Signs:
        known, doubt = self._growth(scale)
        if known in cases.EACH_SIGN:
            return known
        raise (
            NoRuleError("two rates of growth cannot be compared")
            if doubt is None
            else cases.UndecidedError(doubt)
        )

    def _growth(self, scale: Monomial) -> tuple[Signs, Poly | None]:
        if scale not in self._growths:
            spend()
            depths = [(depth, e) for atom, e in scale if (depth := _log_depth(atom)) is not None]
            if len(depths) == len(scale):
                self._growths[scale] = signs.of_number(min(depths)[1] if depths else 0), None
            elif all(isinstance(a.kind, exponentials.Exp) or _log_depth(a) is not None for a, _ in scale):
                self._growths[scale] = self._eventual_sign(self.parts(exponentials.log(term(scale))))
            else:
                raise NoRuleError("there is no rule for this rate of growth")
        return self._growths[scale]

    def _eventual_sign(self, parts: dict[Monomial, Poly]) -> tuple[Signs, Poly | None]:
        """The signs that the sum may have for large X, and a coefficient whose sign would narrow them."""
        together = reduce(signs.plus, map(signs.of, parts.values()), NULL)
        if together in cases.EACH_SIGN:
            return together, None
        for scale, part in parts.items():
            rest = {other: value for other, value in parts.items() if other != scale}
            if all(self.growth(ratio(scale, other)) == POSITIVE for other in rest):
                own = signs.of(part)
                return own & NONZERO | (self._eventual_sign(rest)[0] if own & NULL else 0), part
        doubts = (self._growth(ratio(first, second))[1] for first in parts for second in parts)
        return ANY_SIGN, next((doubt for doubt in doubts if doubt is not None), None)

    def _is_at_most(self, scale: Monomial, bound: Monomial) -> bool:
        return not self.growth(ratio(scale, bound)) & POSITIVE

    def made(self, terms: Poly, errors: Iterable[Monomial] = ()) -> Expansion:
        """Without the errors and terms that another error covers."""
        kept: list[Monomial] = []
        for error in dict.fromkeys(errors):
            if not any(self._is_at_most(error, other) for other in kept):
                kept = [*(other for other in kept if not self._is_at_most(other, error)), error]
        parts = self.parts(terms).items()
        visible = (term(s) * part for s, part in parts if not any(self._is_at_most(s, e) for e in kept))
        return Expansion(total(visible), tuple(kept))

    def add(self, *parts: Expansion) -> Expansion:
        return self.made(total(part.terms for part in parts), (e for part in parts for e in part.errors))

    def sizes(self, value: Expansion) -> list[Monomial]:
        return [*algebra.varying(value.terms, self.variable), *value.errors]

    def times(self, first: Expansion, second: Expansion) -> Expansion:
        pairs = ((first, second), (second, first))
        errors = [
            _monomial(e + size) for one, other in pairs for e in one.errors for size in self.sizes(other)
        ]
        return self.made(first.terms * second.terms, errors)

    def leading(self, value: Expansion) -> tuple[Poly, Monomial]:
        """The term that outgrows the rest. Its coefficient is not 0."""
        parts = self.parts(value.terms)
        if not parts:
            raise CoarseError if value.errors else UndefinedError("it divides by zero")
        best, *others = parts
        for scale in others:
            best = scale if self.growth(ratio(scale, best)) == POSITIVE else best
        for scale in (*(other for other in parts if other != best), *value.errors):
            if self.settled_growth(ratio(best, scale)) != POSITIVE:
                raise CoarseError
        if not cases.is_nonzero(parts[best]):
            raise CoarseError
        return parts[best], best

    def sign(self, value: Expansion) -> Signs:
        """The sign for all large X."""
        return NULL if value == Expansion(ZERO) else cases.sign_of(self.leading(value)[0])

    def split(self, value: Expansion) -> tuple[Poly, Poly, Expansion]:
        """The terms that grow, the constant, and the rest, whose errors need not be small."""
        groups: dict[Signs, list[Poly]] = {POSITIVE: [], NULL: [], NEGATIVE: []}
        for scale, part in self.parts(value.terms).items():
            growth = self.settled_growth(scale)
            groups[growth].append(part if growth == NULL else term(scale) * part)
        return total(groups[POSITIVE]), total(groups[NULL]), Expansion(total(groups[NEGATIVE]), value.errors)

    def is_small(self, value: Expansion) -> bool:
        return all(self.settled_growth(scale) == NEGATIVE for scale in self.sizes(value))

    def composed(self, coefficients: Sequence[Poly | Rational], small: Expansion) -> Expansion:
        """A smooth function of something that tends to 0, from the first Taylor coefficients."""
        if not self.is_small(small):
            raise CoarseError
        result = BOUNDED
        for coefficient in reversed(coefficients):
            result = self.add(Expansion(as_poly(coefficient)), self.times(result, small))
        return result

    def _factored(self, value: Expansion) -> tuple[Poly, Monomial, Expansion]:
        """`c`, `s` and a small `u` such that the value is `c s (1 + u)`."""
        coefficient, scale = self.leading(value)
        rest = total(term(s) * part for s, part in self.parts(value.terms).items() if s != scale)
        inverse = Expansion(term(ratio((), scale)) / coefficient)
        return coefficient, scale, self.times(Expansion(rest, value.errors), inverse)

    def power(self, value: Expansion, exponent: Rational) -> Expansion:
        if exponent > 0 and not value.terms:
            return Expansion(ZERO, tuple(_monomial((a, e * exponent) for a, e in s) for s in value.errors))
        if exponent > 0 and exponent.denominator == 1:
            spend(int(exponent))
            return reduce(self.times, [value] * int(exponent))
        coefficient, scale, small = self._factored(value)
        if exponent.denominator != 1 and not cases.is_positive(coefficient):
            raise UndefinedError("it takes a root of a negative number")
        binomials: list[Rational] = [1]
        for k in range(1, self.order):
            binomials.append(binomials[-1] * Fraction(exponent - k + 1) / k)
        lead = coefficient**exponent * term(_monomial((atom, e * exponent) for atom, e in scale))
        return self.times(Expansion(lead), self.composed(binomials, small))

    def log(self, value: Expansion) -> Expansion:
        """Of the absolute value."""
        coefficient, scale, small = self._factored(value)
        series = [Fraction((-1) ** (k + 1), k) if k else 0 for k in range(self.order)]
        lead = exponentials.log(coefficient) + exponentials.log(term(scale))
        return self.add(Expansion(lead), self.composed(series, small))

    def exp(self, value: Expansion) -> Expansion:
        growing, constant, small = self.split(value)
        if any(self.growth(error) & POSITIVE for error in value.errors):
            raise CoarseError
        series = [Fraction(1, factorial(k)) for k in range(self.order)]
        rest = self.composed(series, small) if self.is_small(small) else BOUNDED
        return self.times(Expansion(exponentials.exp(growing + constant) if value.terms else ONE), rest)
