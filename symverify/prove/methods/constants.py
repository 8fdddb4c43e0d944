"""`∝` and `+ const`: the ratio or the difference of the sides is free of the variables of interest.

It cannot show that a ratio is not 0 unless the signs of its factors do.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from symverify.core import expr as x
from symverify.prove import writing
from symverify.prove.form import atoms, factoring, signs, substitution, symbols
from symverify.prove.form.poly import ONE, ZERO, Kind, Poly, multiply, term, total
from symverify.prove.form.workspace import NoRuleError, attempt, current
from symverify.prove.lowering import Scope, logic
from symverify.prove.lowering.scope import rule
from symverify.prove.methods.search import ProofSearch


class _Unknown(Kind):
    """One `const`."""

    serial: int


@rule(x.Const)
def _const(scope: Scope, node: x.Const, row: Poly, column: Poly) -> Poly:
    return atoms.make(_Unknown(next(current().serials)))


def _varies(poly: Poly, names: frozenset[str]) -> bool:
    """Variables, random variables, functions and densities all carry a name."""
    return any(getattr(kind, "name", None) in names for kind in poly.kinds)


def _fixed_terms(poly: Poly, names: frozenset[str]) -> Poly:
    return total(term(monomial, value) for monomial, value in poly if not _varies(term(monomial), names))


def differ_by_constant(
    scope: Scope, relation: x.Relation, names: frozenset[str], search: ProofSearch
) -> bool:
    difference = logic.difference_of(relation)
    for place in scope.entries(difference):
        whole = substitution.simplified(_with_distinct_constants(scope, relation, place))
        unknowns = [atom for atom in whole.atoms if isinstance(atom.kind, _Unknown)]
        known = whole
        for unknown in unknowns:
            known = substitution.replace_atom(known, unknown, ZERO)
        # The constants must enter as plain terms, one of them with a weight that is not 0.
        weights = [symbols.by_entry(unknown.kind, ())(whole) for unknown in unknowns]
        if known.has(_Unknown) or any(w.has(_Unknown) or _varies(w, names) for w in weights):
            raise NoRuleError("a constant must stand as a term of its own")
        if not any(map(signs.is_nonzero, weights)) or not _is_fixed(known, names, search):
            return False
    return True


def _with_distinct_constants(scope: Scope, relation: x.Relation, place: tuple[Poly, Poly]) -> Poly:
    left = scope.entry(relation.left, *place)
    return left - scope.binding("#const", lambda: ZERO).entry(relation.right, *place)


def _is_fixed(poly: Poly, names: frozenset[str], search: ProofSearch) -> bool:
    return any(
        attempt(partial(search.vanishes, poly - value), current().budget.left // 2)
        for value in _candidates(poly, names, _fixed_terms(poly, names))
    )


def _candidates(poly: Poly, names: frozenset[str], first: Poly) -> Iterator[Poly]:
    """What a form that does not vary would be: `first`, or its value where the variables are numbers."""
    yield first
    kinds = {
        a.kind: None for a in atoms.inner_atoms(poly, under_binders=True) if isinstance(a.kind, symbols.Named)
    }
    for number in (ZERO, ONE, ONE / 2):
        try:
            value = poly
            for kind in (kind for kind in kinds if kind.name in names):
                value = substitution.replace(value, kind, lambda *_, number=number: number)
        except NoRuleError:
            continue
        if not _varies(value, names) and signs.is_defined(value):
            yield from [value] if value != first else []
            return


def proportional(
    scope: Scope, relation: x.Relation, names: frozenset[str], search: ProofSearch
) -> tuple[bool, x.Expr | None]:
    places = scope.entries(logic.difference_of(relation))
    pairs = [
        [substitution.simplified(scope.entry(side, *at)) for side in (relation.left, relation.right)]
        for at in places
    ]
    indices = {variable for place in places for index in place for variable in index.variables}
    left, right = next((pair for pair in pairs if pair[1]), pairs[0])
    if not left or not right:
        return False, None
    for constant in _ratios(left, right, names):
        if (
            indices.isdisjoint(constant.variables)
            and signs.is_nonzero(constant)
            and signs.is_defined(constant)
        ):
            goals = [a - constant * b for a, b in pairs]
            if attempt(lambda: all(map(search.vanishes, goals)), current().budget.left // 2):  # noqa: B023
                return True, _written(constant)
    return False, None


def _ratios(left: Poly, right: Poly, names: frozenset[str]) -> Iterator[Poly]:
    yield from _candidates(left / right, names, _fixed_factors(left, names) / _fixed_factors(right, names))


def _fixed_factors(poly: Poly, names: frozenset[str]) -> Poly:
    value, factors = factoring.factor(poly)
    return multiply(base**exponent for base, exponent in factors if not _varies(base, names)) * value


def _written(constant: Poly) -> x.Expr | None:
    try:
        return writing.written(constant)
    except NoRuleError:
        return None
