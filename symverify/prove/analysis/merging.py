"""Adding unevaluated integrals, or series, into one, whose integrand may then vanish or be a derivative.

This is how linearity, integration by parts and shifted series are proved. It needs the order of the ends.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cmp_to_key
from itertools import islice, pairwise, product
from typing import NamedTuple

from symverify.prove.analysis import algebra, antiderivatives, integrals, limits, series, unevaluated
from symverify.prove.analysis.asymptotics import Approach
from symverify.prove.analysis.cases import Cases
from symverify.prove.form import atoms, ranges, signs, sums, symbols
from symverify.prove.form.poly import (
    NEGATIVE,
    POSITIVE,
    ZERO,
    Atom,
    Kind,
    Poly,
    Variable,
    collect,
    term,
    total,
)
from symverify.prove.form.workspace import NoRuleError, note

_LONGEST_HEAD = 2
_MOST_ALIGNMENTS = 27


class Part(NamedTuple):
    """The integral or series of `body` over the variable's range."""

    variable: Variable
    body: Poly


def _linear_in(poly: Poly, kind: type[Kind]) -> tuple[Poly, list[tuple[Atom, Poly]]]:
    """The other terms, and each atom of this kind that stands alone, with its coefficient."""
    rest, found = [], []
    for monomial, part in collect(poly, lambda atom: isinstance(atom.kind, kind)).items():
        if (atom := term(monomial).atom) is not None:
            found.append((atom, part))
        else:
            rest.append(term(monomial) * part)
    return total(rest), found


def _parts_in(poly: Poly, kind: type[unevaluated.Unevaluated]) -> tuple[Poly, list[Part]]:
    """The other terms, and each integral or series that stands alone, with its coefficient taken inside."""
    rest, found = _linear_in(poly, kind)
    parts = []
    for atom, weight in found:
        [variable], body = atoms.opened(atom)
        parts.append(Part(variable, body * weight))
    return rest, parts


def _order(first: Poly, second: Poly) -> int:
    if first == second:
        return 0
    side = {POSITIVE: 1, NEGATIVE: -1}.get(signs.of(first - second))
    if side is None:
        raise NoRuleError("the order of the ends of two integrals is not known")
    return side


def _areas(poly: Poly) -> tuple[Poly, Variable, dict[Poly, Poly]]:
    """The other terms, and for each end what is integrated from 0 up to it."""
    rest, found = _linear_in(poly, unevaluated.Primitive)
    free, by_end = algebra.real_between(), dict[Poly, Poly]()
    for atom, weight in found:
        function, end = atom.operands
        [variable], body = atoms.applied(function)
        by_end[end] = by_end.get(end, ZERO) + body.renamed({variable: free}) * weight
    return rest, free, by_end


def integrals_in(poly: Poly) -> tuple[Poly, list[Part]]:
    """The other terms, and integrals over ranges that do not overlap."""
    rest, parts = _parts_in(poly, unevaluated.Integral)
    rest, free, by_end = _areas(rest)
    base = ZERO if not by_end or not algebra.is_zero(total(by_end.values())) else next(iter(by_end))
    for end, body in by_end.items():
        if side := _order(end, base):
            parts.append(Part(*algebra.confined(body * side, free, *(base, end)[::side])))
    ends = sorted(dict.fromkeys(atoms.ends_of([part.variable for part in parts])), key=cmp_to_key(_order))
    places: list[Poly | None] = [None, *ends, None]
    merged = []
    for position, (lower, upper) in enumerate(pairwise(places)):
        inner = algebra.real_between(lower, upper)
        bodies = [
            algebra.put(body, variable, atoms.value_of(inner))
            for variable, body in parts
            if (variable.range.lower is None or variable.range.lower in ends[:position])
            and (variable.range.upper is None or variable.range.upper in ends[position:])
        ]
        merged += [Part(inner, total(bodies))] if bodies else []
    return rest, merged


def series_in(poly: Poly) -> Iterator[tuple[Poly, Part]]:
    """Ways to write the form as other terms plus one series."""
    rest, parts = _parts_in(poly, unevaluated.Series)
    lowers = atoms.ends_of([part.variable for part in parts])
    starts = [
        [last] * len(parts) for last in lowers if all(signs.is_nonnegative(last - other) for other in lowers)
    ]
    for skips in islice(product(range(_LONGEST_HEAD + 1), repeat=len(parts)), _MOST_ALIGNMENTS):
        if 0 in skips:
            starts.append([lower + skip for lower, skip in zip(lowers, skips, strict=True)])
    for chosen in dict.fromkeys(map(tuple, starts)):
        k, heads, tails = series.index_from(ZERO), [], []
        for (index, body), lower, start in zip(parts, lowers, chosen, strict=True):
            head = ranges.index_over(lower, start - 1)
            heads.append(sums.sum_over([head], algebra.put(body, index, atoms.value_of(head))))
            tails.append(algebra.put(body, index, atoms.value_of(k) + start))
        yield rest + total(heads), Part(k, total(tails))


def with_areas_evaluated(poly: Poly) -> Poly:
    """The same value, with the integrals from 0 to one end replaced where together they are exact."""
    rest, free, by_end = _areas(poly)
    for end, body in by_end.items():
        found = antiderivatives.antiderivative(free, body)
        if found is None:
            rest += unevaluated.primitive(free, body, end)
        else:
            note("integration by parts")
            rest += algebra.put(found, free, end) - algebra.put(found, free, ZERO)
    return rest


def integral_of(part: Part, whole: Poly) -> Poly:
    """`whole` is the form that the part came from, whose integrals all converge."""
    variable, body = part
    if body.has(symbols.Applied) and (found := antiderivatives.antiderivative(variable, body)) is not None:
        start, stop = (_at_end(found, variable, end, whole) for end in limits.ends(variable))
        note("integration by parts")
        return stop - start
    free = [v for poly in (body, *atoms.ends_of([variable])) for v in poly.variables if v != variable]
    return integrals.between(variable, body, variable.range.lower, variable.range.upper, Cases(free))


def _at_end(poly: Poly, variable: Variable, end: Approach, whole: Poly) -> Poly:
    """The limit of the antiderivative of a convergent integral, which exists.

    At infinity it is 0 if a multiple of the antiderivative that is no smaller has a convergent integral too.
    """
    for atom, _ in _linear_in(whole, unevaluated.Integral)[1] if end.point is None else ():
        [own], body = atoms.opened(atom)
        if end in limits.ends(own) and poly:
            ratio = algebra.cancelled(body.renamed({own: variable}) / poly)
            if not ratio.has(symbols.Applied) and algebra.is_zero(
                ratio * poly - body.renamed({own: variable})
            ):
                found = limits.limit(ratio, variable, end)
                if isinstance(found, limits.Infinite) or signs.is_nonzero(found):
                    return ZERO
    return limits.finite_limit(poly, variable, end)
