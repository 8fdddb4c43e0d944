"""A form with no row or column, as a scalar expression: multiplied out, in factors, or collected."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from functools import partial

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.prove.form import exponentials, factoring, special
from symverify.prove.form.poly import ONE, Atom, Monomial, Poly, Rational, collect, separate, term, total
from symverify.prove.simplify.trees import added, multiplied, shortest

_MOST_COLLECTED = 2
_LONGEST_COLLECTED = 24


class Scalars:
    def __init__(self, form: Callable[[Poly], Expr], atom: Callable[[Atom], Expr]) -> None:
        """`form` writes a smaller form in any way, and `atom` writes one atom."""
        self._form = form
        self._atom = atom

    def written(self, poly: Poly) -> Expr:
        if len(poly) < 2:
            return self._multiplied_out(poly)
        ways: list[Callable[[], Expr | None]] = [
            partial(self._in_factors, poly),
            partial(self._multiplied_out, poly),
        ]
        ways.append(partial(self._with_one_logarithm, poly))
        counts = Counter(factor for monomial in poly.terms for factor in monomial)
        shared = [factor for factor, count in counts.most_common(_MOST_COLLECTED) if 1 < count < len(poly)]
        if len(poly) <= _LONGEST_COLLECTED:
            ways += [partial(self._collected, poly, *factor) for factor in shared]
        return shortest(ways)

    def _multiplied_out(self, poly: Poly) -> Expr:
        return added(self._term(monomial, value) for monomial, value in poly)

    def _in_factors(self, poly: Poly) -> Expr | None:
        value, factors = factoring.factor(poly)
        if not value:
            return x.ZERO
        single = [(base.atom, exponent) for base, exponent in factors if base.atom is not None]
        sums = [(base, exponent) for base, exponent in factors if base.atom is None]
        if len(factors) == 1 and abs(value) == 1 == factors[0][1]:
            return None
        above: list[Expr] = []
        below: list[Expr] = []
        for base, exponent in sums:
            is_negative = all(scale < 0 for _, scale in base) or (value < 0 < max(-v for _, v in base))
            if is_negative and exponent.denominator == 1:
                base, value = -base, -value if exponent % 2 else value
            (above if exponent > 0 else below).append(raised(self._form(base), max(exponent, -exponent)))
        return multiplied([self._term(tuple(single), value), *above], below)

    def _with_one_logarithm(self, poly: Poly) -> Expr | None:
        """`n ln 2 + 2 n ln σ` is `n ln(2σ²)`."""
        groups: dict[Monomial, dict[Monomial, Rational]] = {}
        for monomial, value in poly:
            logarithms, others = separate(monomial, lambda atom: isinstance(atom.kind, exponentials.Log))
            if term(logarithms).atom is not None:
                groups.setdefault(others, {})[logarithms] = value
        scale, terms = max(groups.items(), key=lambda item: len(item[1]), default=((), {}))
        if len(terms) < 2:
            return None
        merged = Poly(terms)
        number = factoring.content(merged) * (-1 if all(value < 0 for _, value in merged) else 1)
        parts: tuple[list[Expr], list[Expr]] = ([], [])
        for ((atom, _),), power in merged / number:
            parts[power < 0].append(raised(self._atom(atom).children[0], max(power, -power)))
        logarithm = multiplied([self._term(scale, number), x.call("log", multiplied(*parts))])
        rest = poly - merged * term(scale)
        return added([logarithm, self._form(rest)]) if rest else logarithm

    def _collected(self, poly: Poly, atom: Atom, exponent: Rational) -> Expr:
        having = Poly({monomial: value for monomial, value in poly if (atom, exponent) in monomial})
        return added([self._form(having), self._form(poly - having)])

    def _term(self, monomial: Monomial, value: Rational) -> Expr:
        growing, others = separate(monomial, lambda atom: isinstance(atom.kind, exponentials.Exp))
        above = self._exponentials(exponentials.log(term(growing)))
        below: list[Expr] = []
        roots: tuple[list[Expr], list[Expr]] = ([], [])
        for atom, power in others:
            base: Expr
            if isinstance(atom.kind, special.ReciprocalGamma):
                base, power = x.call("gamma", self._form(atom.operands[0])), -power
            else:
                base = self._atom(atom)
            # The normal form has √2/2 for 1/√2.
            if isinstance(base, x.Number) and value.denominator % base.value == 0:
                value, power = value * base.value, power - 1
            if abs(power) == Fraction(1, 2) and not _is_squared_norm(base):
                roots[power < 0].append(base)
            else:
                (above if power > 0 else below).append(raised(base, max(power, -power)))
        if roots[False]:
            above.append(x.Root(multiplied(*roots)))
        elif roots[True]:
            below.append(x.Root(multiplied(roots[True])))
        return multiplied([x.wrap(value.numerator), *above], [x.wrap(value.denominator), *below])

    def _exponentials(self, exponent: Poly) -> list[Expr]:
        """`exp(n ln a)` is a power of `a`."""
        groups = collect(exponent, lambda atom: isinstance(atom.kind, exponentials.Log))
        bases: dict[Poly, list[Expr]] = {}
        rest = []
        for logarithms, scale in groups.items():
            if (atom := term(logarithms).atom) is not None:
                base = self._atom(atom).children[0]
                is_opposite = -scale in bases
                bases.setdefault(-scale if is_opposite else scale, []).append(
                    1 / base if is_opposite else base
                )
            else:
                rest.append(term(logarithms) * scale)
        found: list[Expr] = [multiplied(base) ** self._form(scale) for scale, base in bases.items()]
        if rest:
            found.append(x.E if total(rest) == ONE else x.call("exp", self._form(total(rest))))
        return found


def _is_squared_norm(expr: Expr) -> bool:
    return isinstance(expr, x.Power) and isinstance(expr.base, x.Norm) and expr.exponent == x.TWO


def raised(base: Expr, exponent: Rational) -> Expr:
    if _is_squared_norm(base):
        base, exponent = base.children[0], 2 * exponent
    if exponent == 1:
        return base
    if exponent == Fraction(1, 2):
        return x.Root(base)
    return base ** multiplied([x.wrap(exponent.numerator)], [x.wrap(exponent.denominator)])
