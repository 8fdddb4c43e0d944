"""Estimates of the limit of a sequence from a few of its terms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from math import comb
from typing import TypeVar

from flint import fmpq

from symverify.numeric.values import scalars as s
from symverify.numeric.values.duals import magnitude, widened
from symverify.numeric.values.scalars import ONE, ZERO, Scalar
from symverify.numeric.values.work import ImpreciseError, SymbolicError, UnsupportedError, Work

_T = TypeVar("_T")


def opinion(work: Work, methods: Sequence[tuple[str, Callable[[], _T]]], failure: str) -> _T:
    """From the first method that applies or, for a second opinion, from the next one."""
    to_skip, error = int(work.second_opinion), UnsupportedError(failure)
    for name, method in methods:
        try:
            value = method()
        except (UnsupportedError, ImpreciseError) as reason:
            error = reason if isinstance(reason, SymbolicError) else UnsupportedError(failure)
            continue
        if to_skip == 0:
            work.estimated(name)
            return value
        to_skip -= 1
    raise error


def settled(rough: Scalar, fine: Scalar, size: Scalar, tolerance: float = 1e-10) -> Scalar:
    """The finer of two estimates, widened by their difference, which must be small beside `size`."""
    error = magnitude(fine - rough)
    if not error <= size * tolerance:
        raise UnsupportedError("the estimates do not settle")
    return widened(fine, 4 * error)


def levin(terms: Sequence[Scalar], first: int) -> Scalar:
    """The sum of a series by Levin's u-transform. `first` counts the terms that came before."""
    order = len(terms) - 1
    above = below = ZERO
    for j, (term, partial) in enumerate(zip(terms, accumulate(terms), strict=True)):
        if s.may_be_zero(term):
            raise UnsupportedError("a term is 0")
        weight = s.divide(fmpq((-1) ** j * comb(order, j) * (first + j + 1) ** (order - 2)), term)
        above, below = above + weight * partial, below + weight
    if s.may_be_zero(below):
        raise ImpreciseError
    return s.divide(above, below)


def wynn(terms: Sequence[Scalar]) -> Scalar:
    """The sum of a series by the ε algorithm."""
    column = list(accumulate([term for term in terms if not s.may_be_zero(term)] or [ZERO]))
    if s.is_zero(terms[-1]) and all(map(s.is_zero, terms[len(terms) // 2 :])):
        return column[-1]
    before, best = [ZERO] * len(column), column[-1]
    for depth in range(1, len(column)):
        gaps = [b - a for a, b in pairwise(column)]
        if not all(gap.rel_accuracy_bits() > 30 for gap in map(s.ball, gaps)) or any(
            map(s.may_be_zero, gaps)
        ):
            break
        before, column = (
            column,
            [old + s.divide(ONE, gap) for old, gap in zip(before[1:], gaps, strict=False)],
        )
        best = best if depth % 2 else column[-1]
    return best


def richardson(steps: Sequence[Scalar], values: Sequence[Scalar]) -> Scalar:
    """The value at 0 of the polynomial through these points."""
    weights = (s.product(other / (other - step) for other in steps if other != step) for step in steps)
    return s.total(value * weight for value, weight in zip(values, weights, strict=True))


def gregory(terms: Sequence[Scalar]) -> Scalar:
    """What a series exceeds the integral of its terms by, from the differences of the first few."""
    weights = [ONE]
    for n in range(1, len(terms) + 1):
        weights.append(-s.total(weights[k] * fmpq((-1) ** (n - k), n - k + 1) for k in range(n)))
    result, differences = ZERO, list(terms)
    for weight in weights[1:]:
        result += weight * differences[0]
        differences = [b - a for a, b in pairwise(differences)]
    return result
