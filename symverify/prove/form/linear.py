"""Linear inequalities over ℚ by Fourier–Motzkin elimination, with each monomial as an unknown."""

from __future__ import annotations

from typing import NamedTuple

from symverify.prove.form.poly import Monomial, Poly, Rational
from symverify.prove.form.workspace import spend

_MOST_ROWS = 120
_Terms = dict[Monomial, Rational]


class Row(NamedTuple):
    """`poly > 0` if `strict`, else `poly ≥ 0`."""

    poly: Poly
    strict: bool
    sources: frozenset[int] = frozenset()


def contradiction(rows: list[Row]) -> frozenset[int] | None:
    """The sources of a contradiction among the rows, or `None` if none was found."""
    left = [(poly.terms, strict, sources) for poly, strict, sources in rows]
    while left and len(left) <= _MOST_ROWS:
        spend(len(left))
        above: dict[Monomial, int] = {}
        below: dict[Monomial, int] = {}
        for terms, strict, sources in left:
            if len(terms) == (() in terms) and (terms[()] < 0 if terms else strict):
                return sources
            for monomial, weight in terms.items():
                counts = above if weight.numerator > 0 else below
                counts[monomial] = counts.get(monomial, 0) + 1
        pairs = {m: count * below[m] for m, count in above.items() if m and m in below}
        if not pairs:
            return None
        bounded = {(), *pairs}
        useful = [row for row in left if bounded.issuperset(row[0]) and len(row[0]) > (() in row[0])]
        if len(useful) < len(left):
            left = useful
            continue
        unknown = min(pairs, key=pairs.__getitem__)
        lower = [row for row in left if row[0].get(unknown, 0) > 0]
        upper = [row for row in left if row[0].get(unknown, 0) < 0]
        left = [row for row in left if unknown not in row[0]] + [
            (_without(unknown, low[0], high[0]), low[1] or high[1], low[2] | high[2])
            for low in lower
            for high in upper
        ]
    return None


def _without(unknown: Monomial, low: _Terms, high: _Terms) -> _Terms:
    """The positive combination of two rows in which the unknown cancels."""
    first, second = -high[unknown], low[unknown]
    terms = {monomial: weight * first for monomial, weight in low.items()}
    for monomial, weight in high.items():
        terms[monomial] = terms.get(monomial, 0) + weight * second
    return {monomial: weight for monomial, weight in terms.items() if weight}
