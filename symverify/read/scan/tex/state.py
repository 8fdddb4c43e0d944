"""What TeX restores at the end of a group: meanings, numbers and the categories of characters."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

from symverify.read.scan.tex.macros import Meaning

_Value = TypeVar("_Value")
_ALIGNMENT = re.compile(r"^\\begin .*(?:align|array|tabular|gather|multline|split|matrix|cases)")
_ABSENT = object()


class State:
    def __init__(self) -> None:
        self.meanings: dict[str, Meaning] = {}
        self.numbers: dict[str, int | None] = {}
        """By register. `None` is a value that we cannot know."""
        self.catcodes: dict[str, int] = {}
        self.is_flat = False
        """Whether every definition is global, as it is on a web page."""
        self.groups: list[tuple[str, Callable[[], None] | None]] = []
        """The kind of each open group, and what is done at its end."""
        self._open: dict[str, int] = defaultdict(int)
        self._depths: dict[str, int] = {}
        self._saved: list[tuple[int, dict[str, Any], str, object, int]] = []

    def assign(self, table: dict[str, _Value], key: str, value: _Value, *, globally: bool = False) -> None:
        self._save(table, key, globally)
        table[key] = value

    def remove(self, table: dict[str, _Value], key: str) -> None:
        self._save(table, key, False)
        table.pop(key, None)

    def _save(self, table: dict[str, Any], key: str, globally: bool) -> None:
        depth = 0 if globally or self.is_flat else len(self.groups)
        if depth and self._depths.get(key) != depth:
            self._saved.append((depth, table, key, table.get(key, _ABSENT), self._depths.get(key, 0)))
        self._depths[key] = depth

    def enter(self, kind: str, on_leaving: Callable[[], None] | None = None) -> None:
        self.groups.append((kind, on_leaving))
        self._open[kind] += 1

    def is_in(self, kind: str) -> bool:
        return self._open[kind] > 0

    def leave(self, kind: str) -> None:
        """Ends the innermost group if it is of this kind. A stray closer ends nothing."""
        if self.groups and self.groups[-1][0] == kind:
            self.leave_to(len(self.groups) - 1)

    def leave_through(self, kind: str) -> None:
        """Ends the innermost group of this kind, and whatever was left open in it."""
        count = self._open[kind]
        while count and self._open[kind] == count:
            self.leave_to(len(self.groups) - 1)

    def leave_to(self, depth: int) -> None:
        while len(self.groups) > depth:
            kind, on_leaving = self.groups.pop()
            self._open[kind] -= 1
            self._restore_beyond(len(self.groups))
            if on_leaving is not None:
                on_leaving()

    def end_cell(self) -> None:
        """Each cell of a table or alignment is a group of its own."""
        if self.groups and _ALIGNMENT.search(self.groups[-1][0]):
            self._restore_beyond(len(self.groups) - 1)

    def _restore_beyond(self, depth: int) -> None:
        while self._saved and self._saved[-1][0] > depth:
            self._restore(*self._saved.pop()[1:])

    def forget_groups(self, depth: int) -> None:
        """Drops the groups beyond this depth, and keeps what was assigned in them."""
        for kind, _ in self.groups[depth:]:
            self._open[kind] -= 1
        del self.groups[depth:]
        while self._saved and self._saved[-1][0] > depth:
            key = self._saved.pop()[2]
            self._depths[key] = min(depth, self._depths[key])

    def _restore(self, table: dict[str, Any], key: str, value: object, depth: int) -> None:
        if self._depths[key] == 0:
            return
        self._depths[key] = depth
        if value is _ABSENT:
            table.pop(key, None)
        else:
            table[key] = value
