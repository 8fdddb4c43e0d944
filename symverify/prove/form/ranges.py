"""Ranges of integers, and cutting one into pieces. Sums and products share this."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from symverify.prove.form import atoms, brackets, signs, substitution, symbols
from symverify.prove.form.poly import INTEGER, NEGATIVE, ONE, Atom, Poly, Range, Variable, fresh_variable
from symverify.prove.form.workspace import current

FEW = 4
"""Up to this size, sums and matrices are always written out."""
_MOST_NUMBERS = 2000


class Piece(NamedTuple):
    """The index is `value`, where `mask` is 1, for all values of `variables` (one or none)."""

    value: Poly
    variables: tuple[Variable, ...] = ()
    mask: Poly = ONE

    def of(self, body: Poly, index: Variable) -> Poly:
        return brackets.guarded(self.mask, lambda: substitution.substitute(body, {index: self.value}))


def index_over(lower: Poly, upper: Poly) -> Variable:
    return fresh_variable(Range(INTEGER, lower, upper))


def stretch(lower: Poly, upper: Poly) -> Piece:
    variable = index_over(lower, upper)
    return Piece(atoms.value_of(variable), (variable,))


def ends(span: Range) -> tuple[Poly, Poly]:
    assert span.lower is not None and span.upper is not None
    return span.lower, span.upper


def mask(value: Poly, span: Range) -> Poly:
    """Whether a whole value lies in the range."""
    lower, upper = ends(span)
    return brackets.step(value - lower + 1) * brackets.step(upper - value + 1)


def few_values(variable: Variable, body: Poly) -> list[Poly] | None:
    """All the values of an index, if they are few enough to write the body out for each."""
    if variable.range.sort != INTEGER:
        return None
    length = signs.length(variable.range)
    if length.constant is None:
        return [] if signs.is_within(length, NEGATIVE) else None
    lower, count = ends(variable.range)[0], length.constant + 1
    alignment = current().alignment
    most = FEW if alignment is None else alignment.most_written_out
    if count <= most or (count <= _MOST_NUMBERS and not body.has((symbols.Named, symbols.Smooth))):
        return [lower + offset for offset in range(int(count))]
    return None


def slope_in(poly: Poly, variable: Variable) -> int | None:
    """1 or −1, if `poly` is that multiple of the variable plus something free of it."""
    value = atoms.value_of(variable)
    slope = poly.terms.get(next(iter(value.terms)))
    if slope in (1, -1) and variable not in (poly - value * slope).variables:
        return int(slope)
    return None


def root_of(poly: Poly, variable: Variable) -> Poly | None:
    """The whole value of an index at which `poly` is 0."""
    slope = slope_in(poly, variable) if variable.range.sort == INTEGER else None
    if slope is None:
        return None
    root = atoms.value_of(variable) - poly * slope
    return root if signs.is_whole(root) else None


def cut_at_step(variable: Variable, body: Poly, bound: Sequence[Variable]) -> list[Piece] | None:
    """The range in two, cut where a bracket in the body changes, if that is known to be inside it."""
    tests = [test for atom in body.atoms for test in (atom.operands[0].atoms if _is_guard(atom) else [atom])]
    for test in tests:
        if isinstance(test.kind, brackets.Step) and (root := root_of(test.operands[0], variable)) is not None:
            lower, upper = ends(variable.range)
            last = root if slope_in(test.operands[0], variable) == 1 else root - 1
            is_inside = signs.is_nonnegative(last - lower + 1) and signs.is_nonnegative(upper - last)
            if is_inside and not any(other in bound for other in root.variables):
                return [from_one(lower, last), from_one(last + 1, upper)]
    return None


def _is_guard(atom: Atom) -> bool:
    return isinstance(atom.kind, brackets.Guarded)


def from_one(lower: Poly, upper: Poly) -> Piece:
    """A stretch that starts at a symbol is counted from 1, as the rows of a block are."""
    if lower.constant is not None or lower.variables:
        return stretch(lower, upper)
    piece = stretch(ONE, upper - lower + 1)
    return piece._replace(value=piece.value + lower - 1)
