"""Infinite sums, from the standard series or by telescoping. What is left stays an atom.

Terms are never rearranged, and two series never change places.
"""

from __future__ import annotations

from symverify.prove.analysis import algebra, limits, power_series, unevaluated
from symverify.prove.analysis.asymptotics import Approach
from symverify.prove.analysis.cases import Cases, DivergentError, UndecidedError
from symverify.prove.form import atoms, brackets, ranges, signs, sums
from symverify.prove.form.poly import (
    INTEGER,
    ZERO,
    Monomial,
    Poly,
    Range,
    Variable,
    collect,
    fresh_variable,
    separate,
    term,
    total,
)
from symverify.prove.form.workspace import NoRuleError, note

_LONGEST_SHIFT = 4
_MOST_SHIFTS = 12


def index_from(lower: Poly) -> Variable:
    return fresh_variable(Range(INTEGER, lower, None))


def sum_series(index: Variable, body: Poly) -> Poly:
    """The sum over a whole index that runs from its lower end to infinity.

    Raises `NoRuleError` unless it is shown to converge and has a closed form.
    """
    k, shifted = from_zero(index, body)
    return Cases([v for v in shifted.variables if v != k]).value(lambda change: _whole(k, change(shifted)))


def summed(index: Variable, body: Poly, splitter: Cases) -> Poly:
    """The sum where it converges. It may hold an unevaluated atom."""
    k, shifted = from_zero(index, body)
    try:
        return splitter.split(lambda change: _whole(k, change(shifted)))
    except DivergentError as error:
        raise NoRuleError(str(error)) from None
    except NoRuleError:
        return partly(index, body)


def partly(index: Variable, body: Poly) -> Poly:
    """The terms that converge to a closed form, and an atom for the others."""
    done, rest = [], []
    for monomial, part in algebra.varying(body, index).items():
        try:
            done.append(_closed(*from_zero(index, term(monomial))) * part)
        except NoRuleError:
            rest.append(term(monomial) * part)
    return total(done) + unevaluated.Series().close([index], total(rest))


def from_zero(index: Variable, body: Poly) -> tuple[Variable, Poly]:
    lower, k = index.range.lower, index_from(ZERO)
    assert lower is not None
    return k, algebra.put(body, index, atoms.value_of(k) + lower)


def _whole(k: Variable, body: Poly) -> Poly:
    try:
        return _closed(k, body)
    except UndecidedError:
        raise
    except NoRuleError:
        limits.require_vanishing(body, k)
        limits.require_integrable(body, k, Approach(None, 1), "the series")
        raise


def _closed(k: Variable, body: Poly) -> Poly:
    """Every way shows that its part converges, so that the parts may be added."""
    done, rest = [], []
    groups = collect(body, lambda atom: k in atom.arguments and not power_series.is_rational(atom, k))
    for monomial, weight in groups.items():
        found = _of_finitely_many(k, monomial, weight)
        found = power_series.summed(k, monomial, weight) if found is None else found
        if found is None:
            rest.append(term(monomial) * weight)
        else:
            done.append(found)
    return total(done) + _telescoped(k, total(rest))


def _of_finitely_many(k: Variable, monomial: Monomial, weight: Poly) -> Poly | None:
    """The sum, if a δ picks one term or a finite sum can be taken outside."""
    for atom, _ in monomial:
        if (
            isinstance(atom.kind, brackets.Delta)
            and (root := ranges.root_of(atom.operands[0], k)) is not None
        ):
            body = term(separate(monomial, lambda other: other == atom)[1]) * weight  # noqa: B023
            return brackets.guarded(brackets.step(root + 1), lambda: algebra.put(body, k, root))  # noqa: B023
    indices, body = sums.opened_sums(monomial, lambda atom: sums.has_free_limits(atom, [k]))
    return sums.sum_over(indices, sum_series(k, body * weight)) if indices else None


def _telescoped(k: Variable, body: Poly) -> Poly:
    """Move the earliest terms on by one until all cancel. Those moved are g, in g(k) − g(k + 1)."""
    value, moved = atoms.value_of(k), ZERO
    for _ in range(_MOST_SHIFTS):
        if algebra.is_zero(body):
            if moved:
                note("telescoping")
            return algebra.put(moved, k, ZERO) - limits.finite_limit(moved, k, Approach(None, 1))
        groups = algebra.varying(body, k)
        early = total(term(m) * part for m, part in groups.items() if _recurs(k, m, groups))
        if not early or signs.is_complex(early):
            break
        body, moved = body - early + algebra.put(early, k, value + 1), moved + early
    raise NoRuleError("no closed form was found for the series")


def _recurs(k: Variable, monomial: Monomial, groups: dict[Monomial, Poly]) -> bool:
    """Whether the monomial at a later index is among the terms too."""
    for shift in range(1, _LONGEST_SHIFT + 1):
        later = algebra.varying(algebra.put(term(monomial), k, atoms.value_of(k) + shift), k)
        if monomial not in later and all(other in groups for other in later):
            return True
    return False
