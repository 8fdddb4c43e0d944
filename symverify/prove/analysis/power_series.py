"""Series from 0 whose terms are a rational function times a power, with factorials of the standard kinds.

These are the geometric, exponential, binomial, logarithmic and trigonometric series, and sums of powers of
1/(k + a). It knows no series with more than two Γ functions of the index, and none on its circle of
convergence unless the term is rational.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import factorial

from symverify.prove.analysis import algebra, cases, smoothness
from symverify.prove.form import atoms, exponentials, factoring, powers, signs, special, trigonometry
from symverify.prove.form.poly import (
    NEGATIVE,
    NULL,
    ONE,
    POSITIVE,
    ZERO,
    Atom,
    Monomial,
    Poly,
    Rational,
    Variable,
    term,
    total,
)
from symverify.prove.form.substitution import derivative
from symverify.prove.form.workspace import note, spend

_FARTHEST = 40
_MOST_ABSORBED = 4
_Pole = tuple[Poly, int, Poly]
"""`weight / (k + start) ** order`, as the start, the order and the weight."""


def is_rational(atom: Atom, index: Variable) -> bool:
    if isinstance(atom.kind, powers.Group):
        return algebra.polynomial(atom.operands[0], index) is not None
    return atom.kind is atoms.INDEX


def summed(index: Variable, monomial: Monomial, weight: Poly) -> Poly | None:
    """The sum of `weight`, a rational function, times the monomial."""
    if any(index in atom.arguments and e.denominator != 1 for m in weight.terms for atom, e in m):
        return None
    ratio, factorials, bases = ONE, [], []
    for atom, exponent in monomial:
        if isinstance(atom.kind, (special.ReciprocalGamma, special.Binomial)):
            factorials.append((atom, exponent))
            continue
        is_power = isinstance(atom.kind, (exponentials.Exp, exponentials.Power, trigonometry.Alternating))
        line = algebra.polynomial(atom.operands[-1], index, 1) if is_power else None
        if line is None:
            return None
        if isinstance(atom.kind, exponentials.Power):
            if (
                index in atom.operands[0].variables
                or line[1].constant is None
                or line[1].constant * exponent < 0
            ):
                return None
            bases.append(atom.operands[0])
            ratio *= exponentials.power(atom.operands[0], line[1]) ** exponent
        elif isinstance(atom.kind, exponentials.Exp):
            ratio *= exponentials.exp(line[1] * exponent)
        else:
            ratio *= exponentials.power(-ONE, line[1])
    # The radius comes before the sign of a base, so that a condition for convergence reads simply.
    if not _is_entire(factorials) and any(cases.sign_of(gap) == NEGATIVE for gap in (1 - ratio, 1 + ratio)):
        return None
    side = cases.sign_of(ratio)
    if bases or side == NULL:
        for base in bases:
            cases.sign_of(base)
        return None
    size, sign = (ratio, 1) if side == POSITIVE else (-ratio, -1)
    if factorials:
        return _with_factorials(index, factorials, weight, size, sign)
    return _without_factorials(index, weight, size, sign)


def _is_entire(factorials: list[tuple[Atom, Rational]]) -> bool:
    return len(factorials) == 1 and isinstance(factorials[0][0].kind, special.ReciprocalGamma)


def _weighted(function: Callable[[Poly], Poly], weights: list[Poly], size: Poly, radius: Poly | None) -> Poly:
    """Σ weights(j) aⱼ sizeʲ from the function Σ aⱼ yʲ: each factor j is the operator y d/dy."""
    y = algebra.real_between(ZERO, radius)
    value = atoms.value_of(y)
    part, parts = function(value), []
    for weight in weights:
        parts.append(algebra.put(part, y, size) * weight)
        part = algebra.cancelled(value * derivative(part, y))
    return total(parts)


def _with_factorials(
    index: Variable, factorials: list[tuple[Atom, Rational]], weight: Poly, size: Poly, sign: int
) -> Poly | None:
    k = atoms.value_of(index)
    for position, (atom, exponent) in enumerate(factorials):
        line = algebra.polynomial(atom.operands[-1], index, 1)
        if exponent != 1 or line is None or line[1].constant not in (1, 2):
            continue
        start, stride = line[0].constant, 1 if line[1] == ONE else 2
        if start is None or start.denominator != 1 or abs(int(start)) > _FARTHEST:
            continue
        others = factorials[:position] + factorials[position + 1 :]
        if isinstance(atom.kind, special.Binomial):
            shift, parity, scaled = int(start), 0, weight
            whole = [(atom, exponent)]
        else:
            # 1/((k + m) Γ(k + m)) is 1/Γ(k + m + 1).
            scaled, top = weight, int(start)
            while algebra.polynomial(scaled, index) is None and top < int(start) + _MOST_ABSORBED:
                scaled, top = algebra.cancelled(scaled * (k * stride + top)), top + 1
            shift, parity = divmod(top - 1, stride)
            whole = [(atoms.intern(special.ReciprocalGamma(), [[k * stride + top]]), 1)]
        # In terms of j = k + shift, the factorial is (stride j + parity)!.
        j = algebra.real_between()
        moved = atoms.value_of(j) - shift
        weights = algebra.polynomial(algebra.put(scaled, index, moved), j)
        family = _family(atom, stride, parity, others, index, shift, sign)
        if weights is None or family is None:
            continue
        function, radius = family
        if radius is not None and not signs.is_positive(radius - size):
            return None
        general = scaled * term(whole) * term(others)
        head = total(
            algebra.put(general, index, ONE * (n - shift)) * (size * sign) ** n for n in range(shift)
        )
        return (_weighted(function, weights, size, radius) - head) * (size * sign) ** -shift
    return None


def _family(
    main: Atom,
    stride: int,
    parity: int,
    others: list[tuple[Atom, Rational]],
    index: Variable,
    shift: int,
    sign: int,
) -> tuple[Callable[[Poly], Poly], Poly | None] | None:
    """The function of y > 0 that the series in `sign · y` adds up to, and its radius."""
    if isinstance(main.kind, special.Binomial):
        top = main.operands[0]
        if others or stride != 1 or index in top.variables:
            return None
        note("the binomial series")
        return lambda y: exponentials.power(1 + y * sign, top), ONE
    if not others:
        note("the exponential series")
        return (
            lambda y: exponentials.exp(y * sign) if stride == 1 else _alternate_terms(y, sign, parity),
            None,
        )
    (atom, exponent), *rest = others
    line = (
        algebra.polynomial(atom.operands[0], index, 1)
        if isinstance(atom.kind, special.ReciprocalGamma)
        else None
    )
    if rest or stride != 1 or line is None:
        return None
    start = line[0] - line[1] * shift
    note("the binomial series")
    if exponent == -1 and line[1] == ONE and signs.is_positive(start):
        return lambda y: special.gamma(start) * exponentials.power(1 - y * sign, -start), ONE
    if exponent == 1 and line[1] == -ONE:
        return lambda y: special.reciprocal_gamma(start) * exponentials.power(1 + y * sign, start - 1), ONE
    return None


def _alternate_terms(y: Poly, sign: int, parity: int) -> Poly:
    """Σ (sign y)ʲ/(2j + parity)!."""
    root = powers.sqrt(y)
    if sign < 0:
        return trigonometry.cos_and_sin(root)[parity] / root**parity
    return (exponentials.exp(root) + exponentials.exp(-root) * (-1 if parity else 1)) / (root**parity * 2)


def _partial_fractions(index: Variable, weight: Poly) -> tuple[list[Poly], list[_Pole]] | None:
    free, rest = algebra.confined(weight, index, None, None)
    poles: list[_Pole] = []
    while (whole := algebra.polynomial(rest := algebra.cancelled(rest), free)) is None:
        below = [(b, e) for b, e in factoring.factor(rest)[1] if e < 0 and free in b.variables]
        line = algebra.polynomial(below[0][0], free, 1) if below and len(poles) < _FARTHEST else None
        if line is None or not signs.is_nonzero(line[1]):
            return None
        start, order = algebra.cancelled(line[0] / line[1]), -int(below[0][1])
        cleared = algebra.cancelled(rest * (atoms.value_of(free) + start) ** order)
        if not (signs.is_positive(start) and smoothness.at(cleared, free, -start)):
            return None
        poles.append((start, order, algebra.put(cleared, free, -start)))
        rest -= poles[-1][2] * (atoms.value_of(free) + start) ** -order
    return whole if rest else [], poles


def _without_factorials(index: Variable, weight: Poly, size: Poly, sign: int) -> Poly | None:
    if (fractions := _partial_fractions(index, weight)) is None:
        return None
    whole, poles = fractions
    if signs.is_positive(1 - size):
        note("the geometric series")
        parts = [_logarithmic(start, size, sign) if order == 1 else None for start, order, _ in poles]
        found = _weighted(lambda y: 1 / (1 - y * sign), whole, size, ONE)
    elif whole or signs.of(1 - size) != NULL:
        return None
    elif sign < 0:
        parts, found = [_alternating(start, order) for start, order, _ in poles], ZERO
    elif algebra.is_zero(total(part for _, order, part in poles if order == 1)):
        parts, found = [_hurwitz(start, order) for start, order, _ in poles], ZERO
    else:
        return None
    for part, (_, _, scale) in zip(parts, poles, strict=True):
        if part is None:
            return None
        found += part * scale
    return found


def _logarithmic(start: Poly, size: Poly, sign: int) -> Poly | None:
    """Σ (sign size)ᵏ/(k + start), for a whole or half-integer start."""
    number = start.constant
    if number is None or number.denominator > 2 or number > _FARTHEST:
        return None
    note("the logarithmic series")
    z, root = size * sign, powers.sqrt(size)
    if number.denominator == 1:
        first, found = Fraction(1), -exponentials.log(1 - z) / z
    elif sign < 0:
        first, found = Fraction(1, 2), trigonometry.Arctan().build(root) * 2 / root
    else:
        first, found = Fraction(1, 2), (exponentials.log(1 + root) - exponentials.log(1 - root)) / root
    while first < number:
        spend()
        first, found = first + 1, (found - 1 / first) / z
    return found


def _hurwitz(start: Poly, order: int) -> Poly:
    """Σ 1/(k + start)^order; for order 1, less a divergent part that does not depend on the start."""
    note("partial fractions")
    return special.Polygamma(order - 1).build(start) * Fraction((-1) ** order, factorial(order - 1))


def _alternating(start: Poly, order: int) -> Poly:
    if order == 1 and (found := _logarithmic(start, ONE, -1)) is not None:
        return found
    return (_hurwitz(start / 2, order) - _hurwitz((start + 1) / 2, order)) / (1 << order)
