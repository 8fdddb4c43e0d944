"""A polynomial times a Gaussian, over all the entries of a vector.

The precision matrix must be seen to be positive definite from its terms or from a hypothesis.
"""

from __future__ import annotations

from fractions import Fraction

from symverify.prove.analysis import algebra
from symverify.prove.form import (
    atoms,
    exponentials,
    matrices,
    ranges,
    signs,
    substitution,
    sums,
    symbols,
    trigonometry,
)
from symverify.prove.form.poly import ONE, POSITIVE, ZERO, Atom, Kind, Poly, Rational, collect, term, total
from symverify.prove.form.workspace import NoRuleError, note
from symverify.prove.order import quadratic_forms


def _degree(poly: Poly, kind: Kind) -> int:
    def of_atom(atom: Atom, exponent: Rational) -> int:
        if kind not in atom.head.kinds:
            return 0
        if (
            exponent < 0
            or exponent.denominator != 1
            or not (atom.kind == kind or isinstance(atom.kind, sums.Sum))
        ):
            raise NoRuleError("an integral over a vector must be of a polynomial times a Gaussian")
        return int(exponent) * (1 if atom.kind == kind else _degree(atoms.opened(atom)[1], kind))

    return max((sum(of_atom(*factor) for factor in monomial) for monomial in poly.terms), default=0)


def integral(kind: Kind, size: Poly, body: Poly) -> Poly:
    """Over the vector of this size whose entries are the atoms of this kind."""
    note("the Gaussian integral")
    groups = collect(body, lambda atom: isinstance(atom.kind, exponentials.Exp) and kind in atom.head.kinds)
    return total(
        _of_gaussian(kind, size, exponentials.log(term(bell)), weight) for bell, weight in groups.items()
    )


def _of_gaussian(kind: Kind, size: Poly, exponent: Poly, weight: Poly) -> Poly:
    def slope(poly: Poly, place: Poly) -> Poly:
        return symbols.by_entry(kind, [place])(poly)

    if _degree(exponent, kind) != 2:
        raise NoRuleError("an integral over a vector must be of a polynomial times a Gaussian")
    degree = _degree(weight, kind)
    precision = matrices.square(size, lambda i, j: -slope(slope(exponent, i), j))
    if quadratic_forms.definiteness(precision) != POSITIVE:
        raise NoRuleError("the quadratic in the exponent is not known to be negative definite")
    covariance = matrices.inverse(precision)

    def pull(place: Poly) -> Poly:
        return substitution.replace(slope(exponent, place), kind, lambda _: ZERO)

    def mean(place: Poly) -> Poly:
        k = ranges.index_over(ONE, size)
        return sums.sum_over([k], covariance(place, atoms.value_of(k)) * pull(atoms.value_of(k)))

    # The mean of a polynomial is exp(½ Σ Cᵢⱼ ∂ᵢ∂ⱼ) applied to it at the mean.
    parts = [weight]
    for order in range(1, degree // 2 + 1):
        indices = [ranges.index_over(ONE, size) for _ in range(2)]
        i, j = map(atoms.value_of, indices)
        parts.append(sums.sum_over(indices, covariance(i, j) * slope(slope(parts[-1], i), j)) / (2 * order))
    k = ranges.index_over(ONE, size)
    peak = sums.sum_over([k], pull(atoms.value_of(k)) * mean(atoms.value_of(k))) / 2
    spread = matrices.determinant(precision)
    if not signs.is_positive(spread):
        quadratic_forms.learn_determinant(precision)
    volume = exponentials.power(2 * trigonometry.pi(), size / 2) * spread ** Fraction(-1, 2)
    return algebra.tidy(substitution.replace(total(parts), kind, mean) * exponentials.exp(peak)) * volume
