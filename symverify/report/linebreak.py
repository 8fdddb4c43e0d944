"""Breaking a long formula into lines. Widths are estimates in ems, from the metrics of Computer Modern."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from symverify.report import formula as f
from symverify.report.formula import Group, Item, Text

INDENT = 1.0
"""By how much a line after the first is set in."""

_SCRIPT_SCALE = 0.78
_WIDTHS = {
    **dict.fromkeys(f.RELATIONS, 1.35),
    **dict.fromkeys(f.OPERATIONS, 1.23),
    **dict.fromkeys(f.DELIMITERS, 0.42),
    **dict.fromkeys(f.FONTS | f.ACCENTS, 0.05),
    **{word: 0.48 * len(word) - 0.2 for word in f.WORDS},
    **dict.fromkeys(f.WITH_LIMITS, 1.8),
    **dict.fromkeys((",", ";", "i", "j", "l", "t"), 0.42),
    **dict.fromkeys((r"\operatorname", r"\,"), 0.2),
    **dict.fromkeys((r"\int", r"\sqrt", r"\quad"), 1.05),
    **dict.fromkeys("mw", 0.82),
}
_STACKED = (r"\frac", r"\binom")


class _Piece(NamedTuple):
    """What a break never divides: a symbol or command with its arguments and scripts."""

    items: list[Item]
    width: float


def width(items: list[Item], script: bool = False) -> float:
    return sum(piece.width for piece in _pieces(items, script))


def broken(items: list[Item], room: float) -> list[list[Item]]:
    """Lines that fit in `room`, broken before a + or − where possible, and as far out of brackets."""
    if width(items) <= room:
        return [items]
    pieces = list(_pieces(list(_opened(items, room - INDENT))))
    costs = _break_costs(pieces)
    lines: list[list[Item]] = []
    start = 0
    while start < len(pieces):
        end = _line_end(pieces, costs, start, room - INDENT * 2 * bool(lines))
        line = [item for piece in pieces[start:end] for item in piece.items]
        if lines:
            # After {}, TeX spaces a leading sign as an operation. A break inside a product says so.
            line = [f.EMPTY, *([] if costs[start][1] else [r"\times"]), *line]
        lines.append(line)
        start = end
    return lines


def _line_end(pieces: list[_Piece], costs: dict[int, tuple[int, bool]], start: int, room: float) -> int:
    used, candidates = 0.0, []
    for position in range(start, len(pieces)):
        if position > start and position in costs:
            nearly_empty = used < room / 3
            candidates.append((costs[position][0] + 4 * nearly_empty, -position))
        used += pieces[position].width
        if used > room and candidates:
            return -min(candidates)[1]
    return len(pieces)


def _break_costs(pieces: list[_Piece]) -> dict[int, tuple[int, bool]]:
    """For each place where a line may start, how bad that is and whether a sign stands there."""
    costs, depth = {}, 0
    ends_operand = ends_bracket = False
    for position, piece in enumerate(pieces):
        head = piece.items[0] if isinstance(piece.items[0], str) else ""
        opens = head in f.OPENING or head.startswith(r"\Bigl")
        closes = head in f.CLOSING or head.startswith(r"\Bigr")
        is_sign = head in f.OPERATIONS or head in f.RELATIONS
        if is_sign and ends_operand:
            costs[position] = 2 * depth, True
        elif ends_bracket and (
            opens or head.isalpha() or head in f.FONTS | f.WORDS | f.WITH_LIMITS or not head
        ):
            costs[position] = 2 * depth + 3, False
        depth += opens - closes
        ends_operand = not (is_sign or opens or head == ",")
        ends_bracket = closes or _is_fenced(piece.items[0])
    return costs


def _is_fenced(item: Item) -> bool:
    return isinstance(item, Group) and item.opening.startswith(r"\left")


def _opened(items: list[Item], room: float) -> Iterator[Item]:
    """`items` with each bracket or fraction that is too wide in a form that can span lines."""
    for piece in _pieces(items):
        head, *rest = piece.items
        if isinstance(head, Group) and _is_fenced(head) and piece.width > room * 0.7:
            yield head.opening.replace(r"\left", r"\Bigl", 1)
            yield from _opened(head.items, room)
            yield head.closing.replace(r"\right", r"\Bigr", 1)
            yield from rest
        elif head == r"\frac" and piece.width > room and len(rest) == 2:
            top, bottom = (Group(r"\left(", _contents(part), r"\right)") for part in rest)
            yield from _opened([top, bottom, "^", Group("{", ["-", "1"], "}")], room)
        else:
            yield from piece.items


def _contents(item: Item) -> list[Item]:
    return item.items if isinstance(item, Group) else [item]


def _pieces(items: list[Item], script: bool = False) -> Iterator[_Piece]:
    position = 0
    while position < len(items):
        start, head = position, items[position]
        takes = 2 if head in _STACKED else isinstance(head, str) and _takes_argument(head)
        arguments = [_width(item, script) for item in items[position + 1 : position + 1 + takes]]
        position += 1 + takes
        scripts = [0.0]
        while position + 1 < len(items) and items[position] in ("^", "_"):
            scripts.append(_SCRIPT_SCALE * _width(items[position + 1], script=True))
            position += 2
        own = max(arguments, default=0) + (0.3 if head in _STACKED else _width(head, script))
        has_limits = isinstance(head, str) and head in f.WITH_LIMITS and not script
        yield _Piece(
            items[start:position], max(own, max(scripts) + 0.3) if has_limits else own + max(scripts)
        )


def _takes_argument(command: str) -> bool:
    return command in f.FONTS or command in f.ACCENTS or command in (r"\operatorname", r"\sqrt")


def _width(item: Item, script: bool) -> float:
    if isinstance(item, Text):
        return 0.48 * len(item.words)
    if isinstance(item, str):
        if script and (item in f.RELATIONS or item in f.OPERATIONS):
            return 0.8
        return _WIDTHS.get(item, 0.82 if item.lstrip("\\")[:1].isupper() else 0.56)
    if item.opening.startswith(r"\begin"):
        return _matrix_width(item.items)
    return width(item.items, script) + 1.6 * _is_fenced(item)


def _matrix_width(items: list[Item]) -> float:
    columns: dict[int, float] = {}
    column, start = 0, 0
    for position, item in enumerate([*items, r"\\"]):
        if item in ("&", r"\\"):
            columns[column] = max(columns.get(column, 0), width(items[start:position]))
            column, start = (column + 1 if item == "&" else 0), position + 1
    return sum(columns.values()) + len(columns) + 0.4
