"""Derivatives, entry by entry.

The body is lowered in a stand-in for the variable, about which nothing is known but its strict signs, so
no equation or symmetry of the variable is used before the derivative has been taken.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from symverify.core import expr as x
from symverify.core.expr import Domain
from symverify.core.shapes import is_scalar, shape_of
from symverify.prove import writing
from symverify.prove.form import atoms, brackets, powers, signs, substitution, symbols
from symverify.prove.form.exponentials import Log
from symverify.prove.form.poly import NONZERO, NULL, Atom, Poly, collect
from symverify.prove.form.workspace import NoRuleError, current, note
from symverify.prove.lowering import arithmetic, linear_algebra
from symverify.prove.lowering.scope import Scope, long_sides, rule


@contextmanager
def varying(scope: Scope, symbol: x.Symbol) -> Iterator[tuple[Scope, symbols.Named]]:
    """A scope in which the symbol is a new variable close to its value, and the kind of that variable."""
    if symbol.domain is Domain.COMPLEX:
        raise NoRuleError("there is no rule for a derivative by a complex variable")
    workspace = current()
    serial = next(workspace.serials)
    kind = arithmetic.named(scope, symbol.replace(domain=Domain.REAL), f"@{serial}")
    workspace.stand_ins[kind] = arithmetic.value_of_symbol(scope, symbol)
    outer, workspace.last_stand_in = workspace.last_stand_in, serial
    try:
        yield scope.binding(symbol.name, kind.build), kind
    finally:
        del workspace.stand_ins[kind]
        workspace.last_stand_in = outer


@rule(x.Derivative)
def _derivative(scope: Scope, node: x.Derivative, row: Poly, column: Poly) -> Poly:
    of, by = _places(node, row, column)
    symbol = node.variable
    if isinstance(symbol, x.Entry):
        by, symbol = linear_algebra.place_of(scope, symbol), symbol.matrix
    assert isinstance(symbol, x.Symbol)
    target = [*map(scope.entry, symbol.indices), *long_sides(symbol.shape, *by)]
    note("differentiating")
    with varying(scope, symbol) as (inner, kind):
        body = inner.entry(node.body, *of)
        slope = brackets.without_null_terms(symbols.by_entry(kind, target)(body))
        unsure = list(_unsure(body, slope, kind))
    point = arithmetic.value_of_symbol(scope, symbol)
    for part in unsure:
        _provide_nonzero(scope, substitution.replace(part, kind, point))
    for edge, step in _jumps(slope, kind):
        # Only an edge that is crossed makes a kink.
        jump = step * symbols.by_entry(kind, target)(edge)
        edge, jump = (substitution.replace(part, kind, point) for part in (edge, jump))
        # Where the slope jumps, the derivative is undefined.
        scope.promise(brackets.delta(edge) * jump, NULL)
        if signs.is_nonzero(jump):
            scope.promise(edge, NONZERO)
    return substitution.replace(slope, kind, point)


def _unsure(body: Poly, slope: Poly, kind: symbols.Named) -> Iterator[Poly]:
    """Forms at whose zeros the slope says nothing, although the derivative may exist there."""
    before = [*_divisors(body), *(a.operands[0] for a in atoms.inner_atoms(body) if isinstance(a.kind, Log))]
    yield from (divisor for divisor in _divisors(slope) if divisor not in before and kind in divisor.kinds)
    steps = [a for a in atoms.inner_atoms(body) if isinstance(a.kind, brackets.Step) and _is_edge(a, kind)]
    if body.has(powers.Abs) and any(brackets.delta(a.operands[0]).atom in slope.atoms for a in steps):
        raise NoRuleError("there is no rule for a derivative where a jump and a kink may cancel")


def _divisors(poly: Poly) -> Iterator[Poly]:
    return (atom.poly for monomial in poly.terms for atom, exponent in monomial if exponent < 0)


def _provide_nonzero(scope: Scope, poly: Poly) -> None:
    # Inside another derivative, it is enough that this holds at that one's own point.
    for kind, point in reversed(current().stand_ins.items()):
        if kind in poly.kinds and all(inner.continuous for inner in poly.kinds):
            poly = substitution.replace(poly, kind, point)
    if not signs.is_nonzero(poly) and not poly.variables and not scope.is_conditional:
        current().provisos[x.Relation(writing.written(poly), "!=", x.ZERO)] = None
        scope.promise(poly, NONZERO)


def _places(node: x.Derivative, row: Poly, column: Poly) -> tuple[tuple[Poly, Poly], tuple[Poly, Poly]]:
    """Which entry of the body is differentiated, and by which entry of the variable."""
    if is_scalar(node.body) or is_scalar(node.variable):
        return (row, column), (row, column)
    is_column = shape_of(node.body).columns == x.ONE
    return ((row, row), (column, column)) if is_column else ((column, column), (row, row))


def _jumps(slope: Poly, kind: symbols.Named) -> Iterator[tuple[Poly, Poly]]:
    """Where the slope changes from one case to the other, and by how much, if it has just two cases."""
    edges = [a for a in atoms.inner_atoms(slope, under_binders=True) if _is_edge(a, kind)]
    at_steps = [brackets.delta(a.operands[0]) for a in edges if isinstance(a.kind, brackets.Step)]
    edges = [edge for edge in edges if edge.poly not in at_steps]
    if len(edges) == 1 and isinstance(edges[0].kind, brackets.Step):
        for key, jump in collect(slope, lambda atom: atom == edges[0]).items():
            if key and edges[0] not in atoms.inner_atoms(jump):
                yield edges[0].operands[0], jump


def _is_edge(atom: Atom, kind: symbols.Named) -> bool:
    return not atom.kind.continuous and kind in atom.head.kinds
