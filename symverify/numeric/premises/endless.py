"""Which instances of a fact about every member of a family bear on the members that are in use."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.shapes import shape_of
from symverify.core.traverse import contains, free_symbols, walk
from symverify.numeric.evaluate import Evaluator, Scope, integer
from symverify.numeric.points.patterns import Formula, Slot, members_in, quantified_parts, slot_of
from symverify.numeric.points.point import Key
from symverify.numeric.values import scalars as s

_LEAST_INSTANCES = 3


class _Uses(NamedTuple):
    """Of the variable of a "for all"."""

    places: list[tuple[str, int, Slot]]
    """Each family that it indexes, with the position and the form of that index."""
    sizes: list[Expr]
    """Those along which it picks an entry."""
    is_irregular: bool
    """Whether it also counts in another way, as in `a_{n-k}` or the end of an inner range."""


@lru_cache(maxsize=1024)
def _uses(node: x.ForAll) -> _Uses:
    name, nodes = node.variable.name, list(walk(node.body))
    indices = [
        (part.name, position, slot_of(written, name))
        for part in members_in(node.body)
        for position, written in enumerate(part.indices)
        if name in free_symbols(written)
    ]
    sizes = [
        size
        for part in nodes
        if isinstance(part, x.Entry)
        for side, size in zip((part.row, part.column), shape_of(part.matrix), strict=True)
        if side is not None and name in free_symbols(side)
    ]
    ends = (end for part in nodes if isinstance(part, x.Ranged) for end in (part.lower, part.upper))
    is_irregular = any(name in free_symbols(end) for end in ends)
    is_irregular |= not all(slot for _, _, slot in indices)
    is_irregular |= not (indices or sizes) and name in free_symbols(node.body)
    return _Uses(
        [(family, position, slot) for family, position, slot in indices if slot], sizes, is_irregular
    )


def formula_from(ev: Evaluator, statement: Expr) -> Formula | None:
    formulas = (formula for group in ev.point.formulas.values() for formula in group)
    return next((formula for formula in formulas if formula.equation == statement), None)


@lru_cache(maxsize=256)
def _is_only_fact_about(name: str, equation: Expr, facts: tuple[Expr, ...]) -> bool:
    parts = (part for fact in facts if contains(fact, x.ForAll) for part, _ in quantified_parts(fact))
    return all(part == equation or name not in {one.name for one in members_in(part)} for part in parts)


def relevant_scopes(ev: Evaluator, node: x.ForAll, scope: Scope, used: Collection[Key]) -> Iterator[Scope]:
    lower, upper = (float(ev.end(end, scope)) for end in (node.lower, node.upper))
    indices = _relevant_indices(ev, node, scope, used)
    if not _uses(node).places and lower > indices[-1]:
        indices = range(int(lower), int(lower) + _LEAST_INSTANCES)
    for index in indices:
        ev.work.spend(3)
        inner = {**scope, node.variable.name: integer(index)}
        if lower <= index <= upper and (node.where is None or s.sign(ev.value(node.where, inner))):
            yield inner


def _relevant_indices(
    ev: Evaluator, node: x.ForAll, scope: Scope, used: Collection[Key]
) -> list[int] | range:
    places, sizes, is_irregular = _uses(node)
    ev.work.spend(5 + len(places) * len(used) // 10)
    found = {index for size in sizes for index in range(ev.whole(size, scope) + 1)}
    if is_irregular:
        names = {member.name for member in members_in(node.body)}
        indices = [i for key in used if key[0] in names for i in key[1] if type(i) is int]
        reach = max([_LEAST_INSTANCES, *map(abs, indices)]) + 1
        return range(-reach if min(indices, default=0) < 0 else -1, max(reach, *found, 0) + 1)
    is_recurrence = len({slot for _, _, slot in places}) > 1
    formula = formula_from(ev, node.body) if is_recurrence else None
    given = formula.pattern.member.name if formula else ""
    for name, position, slot in places:
        # What a recurrence gives needs nothing of the members after it, unless another fact limits those.
        is_earlier = name == given and any(name == other and its > slot for other, _, its in places)
        if not (is_earlier and _is_only_fact_about(name, node.body, ev.prepared.facts)):
            members = (key[1] for key in used if key[0] == name and len(key[1]) > position)
            values = (slot.value_for(key[position]) for key in members if type(key[position]) is int)
            found.update(value for value in values if value is not None)
    # A recurrence links the members in use through all those between them.
    return range(min(found), max(found) + 1) if found and is_recurrence else sorted(found or {1})
