"""Concrete smooth functions that stand in for an arbitrary one."""

from __future__ import annotations

import enum
from functools import cache
from itertools import combinations_with_replacement

from symverify.numeric.values import scalars as s
from symverify.numeric.values.scalars import HALF, ONE, Scalar

Monomial = tuple[int, ...]
_MOST_PAIRED_INPUTS = 8


class Family(enum.Enum):
    """Each is a way to make a function of a polynomial P. All have Gaussian expectations in closed form."""

    POLYNOMIAL = "{}"
    POSITIVE = "1 + ({})²"
    DAMPED = "({}) exp(−‖t‖²/2)"

    @staticmethod
    def of(variety: int) -> Family:
        return (Family.POLYNOMIAL, Family.POSITIVE, Family.POLYNOMIAL, Family.DAMPED)[variety % 4]


@cache
def monomials(inputs: int, degree: int, family: Family) -> tuple[Monomial, ...]:
    """All those up to degree 2, and of each higher degree the pure powers and a few mixed ones.

    Of many inputs, each is paired with a few others only.
    """
    if family is Family.POSITIVE:
        degree = (degree + 1) // 2
    found = [part for d in range(3) for part in combinations_with_replacement(range(inputs), d)]
    if inputs > _MOST_PAIRED_INPUTS:
        found = [part for part in found if len(part) < 2 or part[1] - part[0] < 2 or sum(part) == inputs - 1]
    for d in range(3, degree + 1):
        found += [(i,) * d for i in range(inputs)]
        found += [tuple(sorted((i + k // 2) % inputs for k in range(1, d + 1))) for i in range(inputs)]
    return tuple(dict.fromkeys(found))


def value_at(
    inputs: list[Scalar], terms: tuple[Monomial, ...], weights: list[Scalar], family: Family
) -> Scalar:
    powers: dict[Monomial, Scalar] = {(): ONE}

    def power(monomial: Monomial) -> Scalar:
        if monomial not in powers:
            powers[monomial] = power(monomial[:-1]) * inputs[monomial[-1]]
        return powers[monomial]

    polynomial = s.total(power(term) * weight for term, weight in zip(terms, weights, strict=True))
    if family is Family.POSITIVE:
        return polynomial * polynomial + 1
    if family is Family.DAMPED:
        return polynomial * s.exp(s.total(t * t for t in inputs) * -HALF)
    return polynomial
