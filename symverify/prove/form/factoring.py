"""Common denominators and factors, with each atom as an unknown of a polynomial ring over ℚ."""

from __future__ import annotations

from fractions import Fraction
from math import gcd, lcm

from symverify.prove.form import signs
from symverify.prove.form.poly import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NULL,
    POSITIVE,
    Atom,
    Factor,
    Monomial,
    Poly,
    Rational,
    as_poly,
    product,
    total,
)
from symverify.prove.form.workspace import current, spend

Factors = tuple[Rational, list[tuple[Poly, Rational]]]
_MOST_TERMS = 300
_HIGHEST_DEGREE = 64


def _lowest_powers(poly: Poly) -> list[Factor]:
    lowest: dict[Atom, Rational] = {}
    counts: dict[Atom, int] = {}
    for monomial in poly.terms:
        for atom, exponent in monomial:
            counts[atom] = counts.get(atom, 0) + 1
            if atom not in lowest or exponent < lowest[atom]:
                lowest[atom] = exponent
    return [(atom, e) for atom, e in lowest.items() if e < 0 or counts[atom] == len(poly.terms)]


def _divided(poly: Poly, factors: list[Factor]) -> Poly:
    inverse = [(atom, -exponent) for atom, exponent in factors]
    spend(len(poly))
    return total(product([*monomial, *inverse], value) for monomial, value in poly)


def numerator(poly: Poly) -> Poly:
    """`poly` times its denominators, which is 0 exactly where `poly` is. Those inside sums remain."""
    while below := [(atom, exponent) for atom, exponent in _lowest_powers(poly) if exponent < 0]:
        poly = _divided(poly, below)
    return poly


def without_monomial(poly: Poly) -> tuple[list[Factor], Poly]:
    """Factors, and a form without denominators or a common atom, whose product is `poly`."""
    if len(poly) == 1:
        [(monomial, value)] = poly
        return list(monomial), as_poly(value)
    taken: dict[Atom, Rational] = {}
    while common := _lowest_powers(poly):
        poly = _divided(poly, common)
        for atom, exponent in common:
            taken[atom] = taken.get(atom, 0) + exponent
    return [(atom, exponent) for atom, exponent in taken.items() if exponent], poly


def content(poly: Poly) -> Rational:
    """The positive number that leaves whole coefficients with no common divisor."""
    values = poly.terms.values()
    above, below = gcd(*(v.numerator for v in values)), lcm(*(v.denominator for v in values))
    return above if below == 1 else Fraction(above, below)


def primitive(poly: Poly) -> Poly:
    return poly / content(poly) if poly else poly


def factor(poly: Poly) -> Factors:
    """A number and powers of bases whose product is `poly`. A base is an atom or has several terms."""
    memo = current().memo
    key = ("factor", poly)
    found: Factors | None = memo.get(key)
    if found is None:
        found = memo[key] = _factor(poly)
    return found


def _factor(poly: Poly) -> Factors:
    common, rest = without_monomial(poly)
    powers: dict[Poly, Rational] = {}
    value, pieces = _irreducible(rest) if rest.constant is None else (rest.constant, [])
    for base, exponent in [*((atom.poly, exponent) for atom, exponent in common), *pieces]:
        if len(base) > 1 and exponent.denominator == 1 and base.leading < 0:
            base, value = -base, -value if exponent % 2 else value
        powers[base] = powers.get(base, 0) + exponent
    return value, [(base, exponent) for base, exponent in powers.items() if exponent]


def _irreducible(poly: Poly) -> Factors:
    scale = content(poly)
    if len(poly) > _MOST_TERMS or _has_lone_atom(poly):
        return scale, [(poly / scale, 1)]
    unknowns = sorted(poly.atoms)
    rows = [dict(monomial) for monomial in poly.terms]
    units = [lcm(*[row[atom].denominator for row in rows if atom in row]) for atom in unknowns]
    degrees = [
        tuple([int(row.get(a, 0) * unit) for a, unit in zip(unknowns, units, strict=True)]) for row in rows
    ]
    if max(map(max, degrees)) > _HIGHEST_DEGREE:
        return scale, [(poly / scale, 1)]
    import flint

    spend(5 * len(poly))
    ring = flint.fmpz_mpoly_ctx.get(("x", len(unknowns)), "lex")
    values = [value // scale for value in poly.terms.values()]
    sign, pieces = ring.from_dict(dict(zip(degrees, values, strict=True))).factor()

    def monomial(row: tuple[int, ...]) -> Monomial:
        powers = zip(unknowns, map(int, row), units, strict=True)
        return tuple((a, n if unit == 1 else Fraction(n, unit)) for a, n, unit in powers if n)

    return scale * int(sign), [
        (Poly({monomial(row): int(value) for row, value in piece.to_dict().items()}), int(times))
        for piece, times in pieces
    ]


def _has_lone_atom(poly: Poly) -> bool:
    """Whether it is linear in an atom of only one term. Any factor would then divide that term."""
    lone: dict[Atom, bool] = {}
    for monomial in poly.terms:
        for atom, exponent in monomial:
            lone[atom] = atom not in lone and exponent.numerator == 1
    return any(lone.values())


def oriented(base: Poly) -> tuple[int, Poly]:
    """A sign, and ±`base`: the one that is known not to be negative, else the one that looks more so."""
    known = signs.of(base)
    if known in (POSITIVE, NONNEGATIVE):
        return 1, base
    if known in (NEGATIVE, NONPOSITIVE):
        return -1, -base
    if known != NULL:
        definite = Poly({m: value for m, value in base if signs.is_nonnegative(Poly({m: 1}))})
        if (definite or base).leading < 0:
            return -1, -base
    return 1, base
