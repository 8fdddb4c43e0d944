"""Breaking a long formula into lines. A matrix is never broken, nor a script other than that of `e`."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from symverify.report.typeset import formula as f
from symverify.report.typeset.formula import Atom, Formula
from symverify.report.typeset.widths import atom_width, is_tall, width

INDENT = 2.0
"""By how many ems a line after the first is set in."""

_TIMES = Atom(r"\times")
_PREFIXES = f.WORDS | f.WITH_LIMITS | {r"\int", r"\oint", r"\operatorname", r"\nabla", r"\partial"}
_SPACES = (r"\,", r"\;", r"\quad", f.TEXT)
_NEARLY_EMPTY = 4


class _Break(NamedTuple):
    cost: int
    lead: Formula = ()
    """What opens the new line."""


def broken(formula: Formula, room: float) -> list[Formula]:
    """Lines that fit in `room` ems, broken before a + or − where possible, and as far out of brackets."""
    if width(formula) <= room:
        return [formula]
    atoms = tuple(_opened(formula, room - INDENT - atom_width(_TIMES)))
    breaks = _breaks(atoms)
    lines: list[Formula] = []
    start = 0
    while start < len(atoms):
        lead = breaks[start].lead if start else ()
        end = _line_end(atoms, breaks, start, room - INDENT * bool(start) - width(lead))
        lines.append((*lead, *atoms[start:end]))
        start = end
    return lines


def _line_end(atoms: Formula, breaks: dict[int, _Break], start: int, room: float) -> int:
    used, candidates = 0.0, []
    for position in range(start, len(atoms)):
        if position > start and position in breaks:
            candidates.append((breaks[position].cost + _NEARLY_EMPTY * (used < room / 3), -position))
        used += atom_width(atoms[position])
        if used > room and candidates:
            return -min(candidates)[1]
    return len(atoms)


def _breaks(atoms: Formula) -> dict[int, _Break]:
    """The places where a line may start."""
    found, depth = {}, 0
    for position, (before, atom) in enumerate(pairwise(atoms), 1):
        depth += _opens(before) - _closes(before)
        if one := _break_between(before, atom):
            found[position] = one._replace(cost=one.cost + 2 * depth)
    return found


def _break_between(before: Atom, atom: Atom) -> _Break | None:
    if _is_sign(before) or _opens(before) or _closes(atom) or atom.head in (",", ";"):
        return None
    if _is_sign(atom):
        # After {}, TeX spaces a leading sign as an operation.
        return (
            None
            if _is_prefix(before) or before.head == ","
            else _Break(-(atom.head in f.RELATIONS), (f.EMPTY,))
        )
    if not atom.spaced or before.head == r"\,":
        return None
    if before.head in (",", ";") or f.TEXT in (atom.head, before.head):
        return _Break(1)
    if _is_prefix(before) or atom.head in _SPACES:
        return _Break(5)
    # The printer puts a space between factors, and nowhere else between operands.
    return _Break(1 if _closes(before) or before.is_fenced else 3, (f.EMPTY, _TIMES))


def _is_sign(atom: Atom) -> bool:
    return atom.head in f.OPERATIONS or atom.head in f.RELATIONS


def _is_prefix(atom: Atom) -> bool:
    is_derivative = atom.head == r"\frac" and atom.parts[0] == (Atom(r"\partial"),)
    return is_derivative or atom.head in _PREFIXES


def _opens(atom: Atom) -> bool:
    return atom.head in f.OPENING or atom.head.startswith((r"\Bigl", r"\biggl"))


def _closes(atom: Atom) -> bool:
    return atom.head in f.CLOSING or atom.head.startswith((r"\Bigr", r"\biggr"))


def _opened(formula: Formula, room: float) -> Iterator[Atom]:
    """`formula` with each bracket, fraction or root that is too wide in a form that can span lines."""
    for atom in formula:
        wide = atom_width(atom)
        if atom.is_fenced and wide > 0.7 * room:
            size = r"\bigg" if is_tall(atom.parts[0]) else r"\Big"
            yield Atom(atom.head.replace(r"\left", size + "l", 1), spaced=atom.spaced)
            yield from _opened(atom.parts[0], room)
            closing = atom.closing.replace(r"\right", size + "r", 1)
            yield atom._replace(head=closing, parts=(), closing="", spaced=False)
        elif wide > room and not (atom.has_scripts and atom.head != "e") and (flat := _flat(atom, room)):
            yield from _opened((flat[0]._replace(spaced=atom.spaced), *flat[1:]), room)
        else:
            yield atom


def _flat(atom: Atom, room: float) -> Formula:
    """The same value, written with brackets."""
    match atom:
        case Atom(r"\frac", (top, bottom)) if width(bottom) < room / 2:
            return Atom(r"\frac", (f.parse("1"), bottom)), _bracketed(top)
        case Atom(r"\frac", (top, bottom)):
            inverse = _bracketed(bottom, f.parse("-1"))
            return (inverse,) if top == f.parse("1") else (_bracketed(top), inverse)
        case Atom(r"\sqrt", (radicand,)):
            return (_bracketed(radicand, f.parse("1/2")),)
        case Atom(r"\sqrt", (radicand, degree)):
            return (_bracketed(radicand, (*f.parse("1/("), *degree, Atom(")"))),)
        case Atom("e", above=tuple(exponent), below=None, primes=0):
            return Atom(r"\exp"), _bracketed(exponent)._replace(spaced=False)
    return ()


def _bracketed(inside: Formula, power: Formula | None = None) -> Atom:
    return Atom(r"\left(", (inside,), r"\right)", above=power, spaced=True)
