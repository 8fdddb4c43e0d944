"""Further facts that give a matrix its stated spectrum, or vectors their right angles, by construction."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from symverify.core import expr as x
from symverify.core.expr import Expr, Property, Symbol
from symverify.core.plaintext import plain_text
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.traverse import contains
from symverify.numeric.points.patterns import described, quantified_parts, signed_terms, total_of

_Limit = tuple[x.Sign, Expr]
_MIRRORED: dict[str, x.Sign] = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_FIXED_SPECTRUM = Property.ORTHOGONAL | Property.IDEMPOTENT


def spectral_facts(facts: Sequence[Expr]) -> list[Expr]:
    """They rule out no point that meets the given facts."""
    limits: dict[Symbol, list[_Limit]] = defaultdict(list)
    found: list[Expr] = []
    equations = [fact for fact in facts if isinstance(fact, x.Relation) and fact.sign == "="]
    given = {side for equation in equations for side in equation.children}
    for fact in facts:
        found += _orthonormal_family(fact)
        for matrix, sign, limit in _eigenvalue_limits(fact):
            if isinstance(matrix, Symbol) and matrix not in given and not matrix.properties & _FIXED_SPECTRUM:
                limits[matrix].append((sign, limit))
            elif limit != x.ZERO:
                found.append(x.Relation(x.Eigenvalue(matrix, "min" if ">" in sign else "max"), sign, limit))
            elif ">" in sign:
                found += _with_a_gap(matrix, sign, len(found))
    for matrix, its in limits.items():
        found += _decomposed(matrix, its) if any(limit != x.ZERO for _, limit in its) else ()
    return found


def _eigenvalue_limits(fact: Expr) -> Iterator[tuple[Expr, x.Sign, Expr]]:
    """A matrix, and what all its eigenvalues are compared with."""
    if not isinstance(fact, x.Relation) or fact.sign not in _MIRRORED or not contains(fact, x.Eigenvalue):
        return
    for side, sign, limit in (
        (fact.left, fact.sign, fact.right),
        (fact.right, _MIRRORED[fact.sign], fact.left),
    ):
        if not isinstance(side, x.Eigenvalue) or (side.which == "min") != (">" in sign):
            continue
        if contains(limit, x.Eigenvalue):
            continue
        terms = [(way, term, _multiple_of_identity(term)) for way, term in signed_terms(side.matrix)]
        shifts = [(-way, factor) for way, _, factor in terms if factor is not None]
        rest = [(way, term) for way, term, factor in terms if factor is None]
        shifts += list(signed_terms(limit))
        if len(rest) == 1 and rest[0][0] < 0:
            yield rest[0][1], _MIRRORED[sign], total_of([(-way, term) for way, term in shifts])
        elif rest:
            yield total_of(rest), sign, total_of(shifts)


def _multiple_of_identity(term: Expr) -> Expr | None:
    match term:
        case x.Identity():
            return x.ONE
        case x.Mul((*factors, x.Identity())) if factors and all(map(is_scalar, factors)):
            return x.Mul(tuple(factors)) if len(factors) > 1 else factors[0]
        case x.Div(numerator, denominator) if factor := _multiple_of_identity(numerator):
            return factor / denominator
    return None


def _decomposed(matrix: Symbol, limits: list[_Limit]) -> list[Expr]:
    label, properties = plain_text(matrix.name.replace("#", "")), matrix.properties.implied()
    values = Symbol(described(f"the eigenvalues of {label}"), shape=x.vector(matrix.shape.rows))
    basis = Symbol(
        described(f"the eigenvectors of {label}"), shape=matrix.shape, properties=Property.ORTHOGONAL
    )
    if Property.POSITIVE_SEMIDEFINITE in properties:
        limits = [*limits, (">" if Property.INVERTIBLE in properties else ">=", x.ZERO)]
    built = x.Diag(values) if Property.DIAGONAL in properties else basis * x.Diag(values) * x.Transpose(basis)
    ranges = [x.Relation(low, "<=", high) for a, low in limits for b, high in limits if ">" in a and "<" in b]
    return [
        *ranges,
        *(x.Relation(values, sign, limit) for sign, limit in limits),
        x.Relation(matrix, "=", built),
    ]


def _with_a_gap(matrix: Expr, sign: x.Sign, number: int) -> list[Expr]:
    """`B ⪰ A` is `B = A + P`."""
    terms = list(signed_terms(matrix))
    positive = Property.POSITIVE_DEFINITE if sign == ">" else Property.POSITIVE_SEMIDEFINITE
    gap = Symbol(described(f"gap {number + 1}"), shape=shape_of(matrix), properties=positive)
    for way, term in sorted(terms, key=lambda pair: -pair[0]):
        if isinstance(term, Symbol) and len(terms) > 1:
            rest = [(-way * its, other) for its, other in terms if other is not term]
            return [x.Relation(term, "=", total_of([*rest, (way, gap)]))]
    return []


def _orthonormal_family(fact: Expr) -> Iterator[Expr]:
    """With `u_iᵀ u_j = δ_ij`, the vectors are the columns of an orthogonal matrix."""
    for part, ranges in quantified_parts(fact) if contains(fact, x.Delta) else ():
        match part:
            case x.Relation(x.Mul((x.Transpose(Symbol() as u), Symbol() as v)), "=", x.Delta(i, j)):
                index = next((one.variable for one in ranges if (one.variable,) == u.indices), None)
                if index and u.name == v.name and {i, j} == {*u.indices, *v.indices}:
                    size, name = u.shape.rows, described("the orthonormal vectors, side by side")
                    basis = Symbol(name, shape=x.Shape(size, size), properties=Property.ORTHOGONAL)
                    yield x.ForAll(x.Relation(u, "=", x.Entry(basis, None, index)), index, x.ONE, size)
