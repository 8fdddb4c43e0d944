"""Entries of matrices: SymPy counts them from 0, and the page from 1."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from symverify.core import expr as x
from symverify.core.conditions import is_whole
from symverify.core.expr import ONE, Expr
from symverify.core.fitting import fit
from symverify.core.printing import plain
from symverify.core.shapes import shape_of
from symverify.core.sizes import linear_form
from symverify.core.source import InputError
from symverify.core.traverse import free_symbols, rational_value, substitute

# Told from a 1 that the user wrote by its identity.
_SHIFT = x.Number(Fraction(1))
_NUMBERING = "square brackets count from 0, as in SymPy; Entry, Row and Column count from 1, as on the page"


def shifted(index: Expr) -> Expr:
    """The page's number for one of SymPy's."""
    match index:
        case x.Number():
            return x.wrap(index.value + 1)
        case x.Add(terms=(*rest, x.Neg(operand=x.ONE))):
            return rest[0] if len(rest) == 1 else x.Add(tuple(rest))
    return x.Add((index, _SHIFT))


def is_shifted(index: Expr) -> bool:
    return isinstance(index, x.Add) and index.terms[-1] is _SHIFT


def entry(matrix: Expr, *indices: Expr | None) -> Expr:
    """Counted from 1. A vector needs one index, and `None` takes a whole row or column."""
    shape = shape_of(fit(matrix))
    if len(indices) == 1 and ONE in shape:
        indices = (*indices, ONE) if shape.columns == ONE else (ONE, *indices)
    if len(indices) != 2:
        raise InputError("an entry of a matrix takes two indices, and an entry of a vector takes one")
    if shape != x.SCALAR:
        return x.Entry(matrix, *indices)
    if any(index not in (ONE, None) for index in indices):
        raise InputError("a scalar has no entries", remedy="for a family of scalars, use an IndexedBase")
    return matrix


def subscripted(matrix: Expr, *indices: Any) -> Expr:
    """`matrix[indices]`, counted from 0."""
    if not all(isinstance(index, Expr) or index == slice(None) for index in indices):
        raise InputError("the only slice that is supported is a whole row or column, such as A[i, :]")
    values = [rational_value(index) for index in indices if isinstance(index, Expr)]
    if any(value is not None and value < 0 for value in values):
        raise InputError(f"an index of {plain(matrix)} is out of range: it is negative", remedy=_NUMBERING)
    return entry(matrix, *(shifted(index) if isinstance(index, Expr) else None for index in indices))


def check_indices(expr: Expr, ranges: tuple[tuple[x.Symbol, Expr, Expr], ...] = ()) -> None:
    """Raise `InputError` for an index that is no integer, or that is out of range for every size."""
    for index in indices_of(expr):
        if index is not None and not is_whole(index):
            for symbol in free_symbols(index).values():
                if not is_whole(symbol) and isinstance(index, x.Symbol | x.Add):
                    message = (
                        f"{plain(symbol)} is used as an index or a limit, but is not declared an integer"
                    )
                    raise InputError(message, expr.span, "give it integer=True, and a size positive=True too")
    match expr:
        case x.Entry():
            for index, size in zip((expr.row, expr.column), shape_of(expr.matrix), strict=True):
                if index is not None and _leaves_range(index, size, ranges):
                    message = f"an index of {plain(expr.matrix)} is out of range: its size is {plain(size)}"
                    raise InputError(message, expr.span, _NUMBERING)
        case x.Cases() | x.Ranged(where=Expr()):
            return
        case x.Ranged():
            ranges = (*ranges, (expr.variable, expr.lower, expr.upper))
        case x.Stack():
            ranges = (*ranges, (expr.variable, ONE, expr.size))
    for child in expr.children:
        check_indices(child, ranges)


def indices_of(expr: Expr) -> tuple[Expr | None, ...]:
    match expr:
        case x.Symbol() | x.Random() | x.Event():
            return expr.indices
        case x.Entry():
            return expr.row, expr.column
        case x.Ranged():
            return expr.lower, expr.upper
    return ()


def _leaves_range(index: Expr, size: Expr, ranges: tuple[tuple[x.Symbol, Expr, Expr], ...]) -> bool:
    for end in _ends(index, ranges):
        for margin in (linear_form(end - 1), linear_form(size - end)):
            if margin.keys() == {ONE} and margin[ONE] < 0:
                return True
    return False


def _ends(index: Expr, ranges: tuple[tuple[x.Symbol, Expr, Expr], ...]) -> Iterator[Expr]:
    """The index at the ends of the innermost range that it depends on."""
    for variable, lower, upper in reversed(ranges):
        if variable.name in free_symbols(index):
            yield from (substitute(index, {variable.name: end}) for end in (lower, upper))
            return
    yield index
