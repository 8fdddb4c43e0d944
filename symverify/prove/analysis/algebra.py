"""A form seen as a function of one variable.

Roots are found only where a factor is linear or quadratic in the variable, in its logarithm or in one
exponential. They are proposals: the list need not be complete.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from symverify.prove.form import atoms, exponentials, factoring, powers, signs, substitution
from symverify.prove.form.poly import (
    REAL,
    ZERO,
    Atom,
    Monomial,
    Poly,
    Range,
    Rational,
    Variable,
    collect,
    fresh_variable,
    multiply,
    product,
    separate,
    term,
    total,
)
from symverify.prove.form.workspace import NoRuleError, spend

_MOST_DIVISIONS = 40


def real_between(lower: Poly | None = None, upper: Poly | None = None) -> Variable:
    return fresh_variable(Range(REAL, lower, upper))


def put(poly: Poly, variable: Variable, value: Poly) -> Poly:
    """Substitute, and simplify again by what is known of the value."""
    return substitution.Rewriter(
        lambda atom: variable in atom.arguments, lambda atom: value if atom.kind is atoms.INDEX else None
    )(poly)


def confined(poly: Poly, variable: Variable, lower: Poly | None, upper: Poly | None) -> tuple[Variable, Poly]:
    """The same formula in a new real variable with these ends."""
    inner = real_between(lower, upper)
    return inner, put(poly, variable, atoms.value_of(inner))


def varying(poly: Poly, variable: Variable) -> dict[Monomial, Poly]:
    """The coefficient of each product of atoms that depend on the variable."""
    return collect(poly, lambda atom: variable in atom.arguments)


def coefficients(poly: Poly, variable: Variable) -> dict[Rational, Poly] | None:
    """By exponent, if `poly` is a sum of powers of the variable."""
    groups = varying(poly, variable)
    if any(atom.kind is not atoms.INDEX for monomial in groups for atom, _ in monomial):
        return None
    return {monomial[0][1] if monomial else 0: part for monomial, part in groups.items()}


def polynomial(poly: Poly, variable: Variable, degree: int | None = None) -> list[Poly] | None:
    """The coefficients from the constant one up, padded to `degree`; `None` if it is no such polynomial."""
    found = coefficients(poly, variable)
    if found is None or any(exponent < 0 or exponent.denominator != 1 for exponent in found):
        return None
    highest = int(max(found, default=0))
    if degree is not None and highest > degree:
        return None
    spend(highest)
    return [found.get(exponent, ZERO) for exponent in range((degree or highest) + 1)]


def logged_atom(atom: Atom) -> Atom | None:
    """The atom that this one is the logarithm of, if it is one."""
    if not isinstance(atom.kind, exponentials.Log):
        return None
    return atom.operands[0].atom or (-atom.operands[0]).atom


def _is_divisor(atom: Atom, exponent: Rational) -> bool:
    return exponent < 0 and isinstance(atom.kind, powers.Group)


def has_divisor(poly: Poly) -> bool:
    return any(_is_divisor(*factor) for monomial in poly.terms for factor in monomial)


def cancelled(poly: Poly) -> Poly:
    """One fraction in lowest terms."""
    if len(poly) < 2 or not has_divisor(poly):
        return poly
    if signs.is_complex(poly):
        real, imaginary = map(cancelled, powers.real_and_imaginary(poly))
        return real + imaginary * powers.imaginary_unit()
    value, factors = factoring.factor(poly)
    return multiply(base**exponent for base, exponent in factors) * value if value else ZERO


def _proper(poly: Poly) -> Poly:
    """A polynomial part plus fractions that long division leaves alone."""
    for _ in range(_MOST_DIVISIONS):
        change = next((found for item in poly for found in _divisions(*item)), None)
        if change is None:
            break
        poly += change
    return poly


def _divisions(monomial: Monomial, value: Rational) -> Iterator[Poly]:
    """Forms that are 0, and that cancel this term against smaller ones."""
    own = dict(monomial)
    for atom, exponent in monomial:
        if _is_divisor(atom, exponent) and exponent <= -1:
            [base] = atom.operands
            order = sorted(base.atoms)
            lead, weight = max(base, key=lambda item: [dict(item[0]).get(a, 0) for a in order])
            if all(own.get(a, 0) >= e > 0 and e.denominator == 1 for a, e in lead):
                rest = [*monomial, *((a, -e) for a, e in lead)]
                yield (product([*rest, (atom, 1)]) - product(rest) * base) * value / weight


def split_exponential(monomial: Monomial) -> tuple[Poly, Monomial]:
    """The exponent of all its exponentials together, and the other factors."""
    growing, others = separate(monomial, lambda atom: isinstance(atom.kind, exponentials.Exp))
    return total(atom.operands[0] * times for atom, times in growing), others


def tidy(poly: Poly) -> Poly:
    """The same value, with the exponent of each term in a form that equal exponents share."""
    parts = []
    for monomial, value in poly:
        exponent, others = split_exponential(monomial)
        if has_divisor(exponent):
            parts.append(exponentials.exp(_proper(cancelled(exponent))) * term(others, value))
        else:
            parts.append(term(monomial, value))
    return total(parts)


def is_zero(poly: Poly) -> bool:
    return not poly or not factoring.numerator(tidy(poly))


def roots(poly: Poly, variable: Variable) -> list[Poly]:
    """Values of the variable at which a factor is 0. Each is defined under the hypotheses."""
    found: dict[Poly, None] = {}
    for base, exponent in factoring.factor(poly)[1]:
        if exponent > 0 and variable in base.variables:
            with suppress(NoRuleError):
                found.update(dict.fromkeys(map(cancelled, _roots_of_base(base, variable))))
    return list(found)


def _roots_of_base(base: Poly, variable: Variable) -> Iterator[Poly]:
    groups = varying(base, variable)
    if (quadratic := polynomial(base, variable, 2)) is not None:
        c, b, a = quadratic
        if not a and signs.is_nonzero(b):
            yield -c / b
        elif a and signs.is_nonzero(a) and signs.is_nonnegative(spread := b * b - a * c * 4):
            yield from ((powers.sqrt(spread) * side - b) / (a * 2) for side in (-1, 1))
        return
    moving = [monomial for monomial in groups if monomial]
    atom = term(moving[0]).atom if len(moving) == 1 else None
    if atom is not None and isinstance(atom.kind, exponentials.Log) and signs.is_nonzero(groups[moving[0]]):
        level = exponentials.exp(-groups.get((), ZERO) / groups[moving[0]])
        yield from (root for side in (1, -1) for root in roots(atom.operands[0] - level * side, variable))
    elif len(groups) == 2:
        first, second = (term(monomial) * part for monomial, part in groups.items())
        is_plain = all(isinstance(a.kind, (exponentials.Exp, atoms.Index)) for m in moving for a, _ in m)
        if is_plain and signs.is_positive(-multiply(groups.values())):
            level = exponentials.log(first) - exponentials.log(second)
            if len(varying(level - level.offset + 1, variable)) <= 2:
                yield from roots(level, variable)
