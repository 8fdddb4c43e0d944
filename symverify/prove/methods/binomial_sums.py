"""Sums over a row of binomial coefficients, by the binomial theorem and Vandermonde's identity.

It cannot sum part of a row, or a term with more than two further factors Γ(±k + a).
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import permutations
from typing import NamedTuple

from symverify.prove.form import atoms, brackets, exponentials, powers, ranges, signs, substitution, sums
from symverify.prove.form.poly import INTEGER, ONE, Atom, Monomial, Poly, Variable, as_poly, product, total
from symverify.prove.form.special import ReciprocalGamma, gamma, reciprocal_gamma
from symverify.prove.form.trigonometry import Alternating
from symverify.prove.form.workspace import NoRuleError, note
from symverify.prove.methods.goals import Finish

_MOST_MISSING = 3


def sum_rows(goal: Poly, finish: Finish) -> bool:
    closed = substitution.Rewriter(lambda atom: ReciprocalGamma() in atom.head.kinds, _closed)(goal)
    return closed != goal and finish(closed)


def _closed(atom: Atom) -> Poly | None:
    if not isinstance(atom.kind, sums.Sum) or atom.head.bound != 1:
        return None
    [index], body = atoms.opened(atom)
    [(monomial, _)] = body
    gammas = [a for a, exponent in monomial if isinstance(a.kind, ReciprocalGamma) and exponent >= 1]
    for rising, falling in permutations(gammas, 2) if index.range.sort == INTEGER else ():
        up, down = rising.operands[0], falling.operands[0]
        is_row = (ranges.slope_in(up, index), ranges.slope_in(down, index)) == (1, -1)
        if is_row and signs.is_whole(up) and signs.is_whole(down):
            try:
                rest = product([*monomial, (rising, -1), (falling, -1)])
                return total(_sum(index, up - 1, down - 1, part) * value for part, value in rest)
            except NoRuleError:
                continue
    return None


def _sum(index: Variable, count: Poly, others: Poly, monomial: Monomial) -> Poly:
    """The sum of the monomial over count! others!, where `count` rises with the index and `others` falls."""
    k = atoms.value_of(index)
    for atom, exponent in monomial:
        if atom.poly == k and exponent >= 1:
            [(rest, _)] = product([*monomial, (atom, -1)])
            return _sum(index, count - 1, others, rest) + _sum(index, count, others, rest) * (k - count)
        if isinstance(atom.kind, powers.Group) and exponent <= -1 and atom.operands[0] == count + 1:
            [(rest, _)] = product([*monomial, (atom, 1)])
            return _sum(index, count + 1, others, rest)
    row, n = _row(index, count, others, monomial), count + others
    lower, upper = ranges.ends(index.range)
    if not signs.is_nonnegative(upper - lower + 1):
        raise NoRuleError("the range may be reversed")
    first = _missing(substitution.substitute(count, {index: lower}))
    last = _missing(substitution.substitute(others, {index: upper}))
    ends = [row.at(as_poly(j), n - j) for j in range(first)] + [
        row.at(n - j, as_poly(j)) for j in range(last)
    ]
    return brackets.guarded(brackets.step(n + 1), lambda: row.whole(n) * reciprocal_gamma(n + 1)) - total(
        ends
    )


def _missing(place: Poly) -> int:
    """How many terms at one end of the row lie outside the range."""
    if place.constant is not None and place.constant <= _MOST_MISSING:
        return max(0, int(place.constant))
    if signs.is_nonnegative(-place):
        return 0
    raise NoRuleError("the range is only part of a row")


class _Row(NamedTuple):
    weight: Callable[[Poly, Poly], Poly]
    """What multiplies 1/(j! m!), where j + m = n."""
    whole: Callable[[Poly], Poly]
    """The sum of the weights times the binomial coefficients."""

    def at(self, j: Poly, m: Poly) -> Poly:
        mask = brackets.step(j + 1) * brackets.step(m + 1)
        return brackets.guarded(
            mask, lambda: self.weight(j, m) * reciprocal_gamma(j + 1) * reciprocal_gamma(m + 1)
        )


def _row(index: Variable, count: Poly, others: Poly, monomial: Monomial) -> _Row:
    if all(isinstance(atom.kind, ReciprocalGamma) for atom, _ in monomial) and monomial:
        return _vandermonde(index, count, others, monomial)
    note("the binomial theorem")
    scale, bases = ONE, {1: ONE, -1: ONE}
    for base, exponent in _powers(index, monomial):
        slope = ranges.slope_in(exponent, index)
        if slope is None or index in base.variables:
            raise NoRuleError("this is not a power")
        extra = exponent - (count if slope == 1 else others)
        if not (signs.is_positive(base) or (signs.is_whole(extra) and _is_safe_power(base, extra))):
            raise NoRuleError("the power cannot be split")
        scale, bases[slope] = scale * exponentials.power(base, extra), bases[slope] * base
    a, b = bases.values()
    return _Row(
        lambda j, m: scale * exponentials.power(a, j) * exponentials.power(b, m),
        lambda n: scale * exponentials.power(a + b, n),
    )


def _is_safe_power(base: Poly, exponent: Poly) -> bool:
    return signs.is_nonzero(base) or signs.is_nonnegative(exponent)


def _powers(index: Variable, monomial: Monomial) -> Iterator[tuple[Poly, Poly]]:
    k = atoms.value_of(index)
    for atom, exponent in monomial:
        if isinstance(atom.kind, exponentials.Exp):
            yield exponentials.exp(atom.operands[0] / k * exponent), k
        elif isinstance(atom.kind, Alternating):
            yield -ONE, atom.operands[0]
        elif isinstance(atom.kind, exponentials.Power) and exponent.denominator == 1:
            if not _is_safe_power(atom.operands[0], as_poly(exponent)):
                raise NoRuleError("the power cannot be split")
            yield atom.operands[0] ** exponent, atom.operands[1]
        else:
            raise NoRuleError("this is not a power")


def _vandermonde(index: Variable, count: Poly, others: Poly, monomial: Monomial) -> _Row:
    note("Vandermonde's identity")
    found = {ranges.slope_in(atom.operands[0], index): (atom.operands[0], e) for atom, e in monomial}
    if len(monomial) == 2 and found.keys() == {1, -1} and found[1][1] == found[-1][1]:
        a, b = found[1][0] - count, found[-1][0] - others
        if found[1][1] == -1 and signs.is_positive(a) and signs.is_positive(b):
            beta = gamma(a) * gamma(b) * reciprocal_gamma(a + b)
            return _Row(lambda j, m: gamma(a + j) * gamma(b + m), lambda n: beta * gamma(a + b + n))
        joint = a + b + count + others - 1
        if found[1][1] == 1 and signs.is_positive(joint):
            return _Row(
                lambda j, m: reciprocal_gamma(a + j) * reciprocal_gamma(b + m),
                lambda n: (
                    gamma(joint + n)
                    * reciprocal_gamma(joint)
                    * reciprocal_gamma(a + n)
                    * reciprocal_gamma(b + n)
                ),
            )
    raise NoRuleError("there is no rule for this sum")
