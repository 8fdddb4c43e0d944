"""Goals that hold exactly when another does: after cancelling factors, in each case of a bracket, after
substituting from an equation, or with an increasing function applied to both sides.

It cannot split on a value that differs from one term of a sum to the next.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from symverify.prove.analysis import algebra
from symverify.prove.form import alignment, exponentials, factoring, powers, signs, special, spectra, sums
from symverify.prove.form.poly import (
    NEGATIVE,
    NONZERO,
    POSITIVE,
    Atom,
    Poly,
    collect,
    multiply,
    separate,
    term,
    total,
)
from symverify.prove.form.workspace import attempt, current, note
from symverify.prove.methods import cases, solving
from symverify.prove.order import probing
from symverify.prove.order.goals import Finish, Goal, any_goal

_MOST_TERMS = 120


def open_factors(poly: Poly) -> tuple[int, list[tuple[Poly, int]]]:
    """A sign, and the factors of unknown sign to the power 1 or 2, whose product has the sign of the form."""
    value, factors = factoring.factor(poly)
    side, kept = (value > 0) - (value < 0), []
    for base, exponent in factors:
        known = signs.raised(signs.of(base), exponent)
        if known in (POSITIVE, NEGATIVE):
            side *= 1 if known == POSITIVE else -1
        else:
            kept.append((base, 1 if exponent % 2 == 1 or exponent % 1 else 2))
    return side, kept


def core(poly: Poly) -> Poly:
    """A simpler form of the same sign."""
    side, factors = open_factors(algebra.tidy(poly))
    return multiply(base**exponent for base, exponent in factors) * side


def by_factors(goal: Goal, finish: Finish) -> bool:
    if len(goal.poly) > _MOST_TERMS:
        return False
    side, factors = open_factors(algebra.tidy(goal.poly))
    if not goal.strict:
        factors = [(b, e) for b, e in factors if e == 1 and not signs.is_nonnegative(b)]
    if not side or not factors:
        return side > 0 or not (side or goal.strict)
    if len(factors) == 1 and factors[0][1] == 1:
        simpler = factors[0][0] * side
        if _buries_logarithms(goal.poly, simpler):
            return False
        return factoring.primitive(simpler) != factoring.primitive(goal.poly) and finish(goal.of(simpler))

    def each() -> bool:
        sign = side
        for base, exponent in factors:
            seen = probing.signs_seen(base) & NONZERO
            own = -1 if seen == NEGATIVE or signs.is_nonnegative(-base) else 1
            if seen == NONZERO or not finish(goal.of(base * own)):
                return False
            sign *= own**exponent
        return sign > 0

    note("the signs of the factors")
    whole = multiply(base**exponent for base, exponent in factors) * side
    is_simpler = factoring.primitive(whole) != factoring.primitive(goal.poly)
    return attempt(each, current().budget.left // 2) or (is_simpler and finish(goal.of(whole)))


def _buries_logarithms(before: Poly, after: Poly) -> bool:
    """One derivative removes a logarithm with a constant coefficient, but not once fractions are cleared."""

    def are_bare(poly: Poly) -> bool:
        groups = collect(poly, _is_varying_log)
        return len(groups) > 1 and all(part.constant is not None for key, part in groups.items() if key)

    return not before.has(sums.Sum) and are_bare(before) and not are_bare(after)


def by_cases(goal: Goal, finish: Finish) -> bool:
    return cases.split(goal.poly, lambda poly: finish(goal.of(poly)))


def by_substitution(goal: Goal, finish: Finish) -> bool:
    return solving.substitute_solution(goal.poly, lambda poly: finish(goal.of(poly)))


def by_alignment(goal: Goal, finish: Finish) -> bool:
    if not goal.poly.has((sums.Sum, special.Shifting)):
        return False
    [aligned] = alignment.aligned([goal.poly])
    return aligned != goal.poly and finish(goal.of(aligned))


def by_logarithms(goal: Goal, finish: Finish) -> bool:
    note("the logarithm increases")
    return any_goal((goal.of(poly) for poly in _logarithms(goal.poly)), finish)


def by_logarithms_first(goal: Goal, finish: Finish) -> bool:
    """Derivatives only grow while an exponent is not linear."""
    exponents = [atom.operands[0] for atom in goal.poly.atoms if isinstance(atom.kind, exponentials.Exp)]
    is_curved = any(e != 1 for exponent in exponents for monomial in exponent.terms for _, e in monomial)
    is_pair = len(goal.poly) == 2 and any(exponent.atom is None for exponent in exponents)
    return (is_curved or is_pair) and by_logarithms(goal, finish)


def by_logarithms_of_products(goal: Goal, finish: Finish) -> bool:
    """A product of positive factors is the exponential of a sum, which can be compared term by term."""
    exponents = (atom.operands[0] for atom in goal.poly.atoms if isinstance(atom.kind, exponentials.Exp))
    is_product = any(exponent.has(sums.Sum) and exponent.has(exponentials.Log) for exponent in exponents)
    return len(goal.poly) == 2 and is_product and by_logarithms(goal, finish)


def _logarithms(poly: Poly) -> Iterator[Poly]:
    for monomial, value in list(poly)[: 1 if len(poly) == 2 else None]:
        one = term(monomial, value)
        growing = [a for a in (poly if len(poly) == 2 else one).atoms if isinstance(a.kind, exponentials.Exp)]
        known = signs.of(one)
        if growing and known in (POSITIVE, NEGATIVE) and signs.of(one - poly) == known:
            difference = exponentials.log(one) - exponentials.log(one - poly)
            yield difference if known == POSITIVE else -difference


def by_exponentials(goal: Goal, finish: Finish) -> bool:
    """For logarithms that are only added, after dividing by their common coefficient."""
    groups = collect(goal.poly, _is_varying_log)
    logs = [part for monomial, part in groups.items() if monomial]
    if not logs or any(monomial and term(monomial).atom is None for monomial in groups):
        return False
    is_common = signs.is_nonzero(logs[0]) and len({factoring.primitive(part * part) for part in logs}) == 1
    scale = powers.absolute(logs[0]) if is_common else 1
    note("the exponential increases")
    return finish(goal.of(exponentials.exp(algebra.cancelled(goal.poly / scale)) - 1))


def _is_varying_log(atom: Atom) -> bool:
    return isinstance(atom.kind, exponentials.Log) and atom.operands[0].constant is None


def by_squared_norms(goal: Goal, finish: Finish) -> bool:
    """For a ‖u‖ ≥ b ‖v‖, whose square is linear in inner products."""
    groups = collect(
        goal.poly, lambda atom: atom.poly.has(sums.Sum) and not isinstance(atom.kind, spectra.Eigenvalue)
    )
    if len(groups) != 2 or not all(exponent % 1 for monomial in groups for _, exponent in monomial):
        return False
    first, second = (term(monomial) * scale for monomial, scale in groups.items())
    larger, smaller = (first, second) if signs.is_nonnegative(first) else (second, first)
    note("squaring both sides")
    return signs.is_nonnegative(larger) and finish(goal.of(larger**2 - smaller**2))


def by_squares(goal: Goal, finish: Finish) -> bool:
    """a ≥ b follows from a ≥ 0 and a² ≥ b²."""
    note("squaring both sides")
    rooted = [separate(m, lambda atom: atom.head.kinds & {sums.Sum()} != set())[0] for m in goal.poly.terms]
    if not any(exponent.denominator == 2 for monomial in rooted for _, exponent in monomial):
        return False
    larger = total(term(*item) for item in goal.poly if signs.is_nonnegative(term(*item)))
    roots = total(term(m, value) for m, value in goal.poly if any(e.denominator == 2 for _, e in m))
    sides = dict.fromkeys(side for side in (larger, roots, goal.poly - roots) if side and side != goal.poly)

    def squared(side: Poly) -> bool:
        return finish(Goal(side)) and finish(goal.of(side**2 - (side - goal.poly) ** 2))

    return any(attempt(partial(squared, side), current().budget.left // 2) for side in sides)
