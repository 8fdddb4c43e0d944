"""A digest of the reader's own objects that stays the same when their lines move."""

from __future__ import annotations

import dataclasses
import enum
import hashlib
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from symverify.check.run.keys import PLACE, digest_of
from symverify.core.expr import Expr
from symverify.core.source import Span
from symverify.read.argument.scope import Scope
from symverify.read.argument.stated import Stated

Line = tuple[str, int | None, int]
"""A file, a cell and a line."""

_PLAIN = frozenset({int, bool, float, Fraction, type(None), bytes, range})


class NoFingerprintError(Exception):
    """Something was met whose contents cannot be told."""


class Places(NamedTuple):
    """In the order in which they were met. Equal fingerprints pair these off."""

    lines: list[Line]
    phrases: list[str]
    """Such as "on line 3", where a text holds one."""
    entries: list[int]
    """Of the ledger. The first is the next that will be made."""


class Fingerprint:
    """A line, an entry of the ledger or an object with an identity stands for the order in which it was met.

    Which of two lines or entries comes first is kept, since the reader compares them. How far apart they are
    is not.
    """

    def __init__(self, next_entry: int) -> None:
        self.statements: list[Stated] = []
        self._parts: list[object] = []
        self._lines: dict[Line, int] = {}
        self._entries = {next_entry: 0}
        self._phrases: dict[str, int] = {}
        self._objects: dict[int, int] = {}
        self._states: list[tuple[object, ...]] = []

    @property
    def places(self) -> Places:
        return Places(list(self._lines), list(self._phrases), list(self._entries))

    def digest(self) -> bytes:
        order = sorted(self._lines, key=lambda line: (line[0], line[1] or 0, line[2]))
        texts = [(self._lines[line], *line[:2]) for line in order]
        entries = [self._entries[entry] for entry in sorted(self._entries)]
        return hashlib.sha256(ascii((self._parts, texts, entries)).encode()).digest()

    def statements_are_unchanged(self) -> bool:
        return self._states == [tuple(vars(one).values()) for one in self.statements]

    def add(self, value: Any) -> None:
        kind, parts = type(value), self._parts
        if kind is str:
            parts.append(PLACE.sub(self._phrase, value) if "on line" in value else value)
        elif kind is Span:
            parts.append(self._span(value))
        elif kind in _PLAIN:
            parts.append(value)
        elif isinstance(value, (tuple, list)):
            parts.append([len(value)])
            for item in value:
                self.add(item)
        elif isinstance(value, enum.Enum):
            parts.append([kind.__name__, value.name])
        elif isinstance(value, Expr):
            parts.append(digest_of(value))
        elif isinstance(value, Mapping):
            self.add(list(value.items()))
        elif isinstance(value, (set, frozenset)):
            self.add(sorted(value, key=_rank))
        elif kind.__module__.startswith("symverify.") and hasattr(value, "__dict__"):
            self._add_object(value)
        else:
            raise NoFingerprintError(kind.__name__)

    def _add_object(self, value: Any) -> None:
        kind: Any = type(value)
        if kind.__eq__ is object.__eq__:
            if id(value) in self._objects:
                return self._parts.append({"again": self._objects[id(value)]})
            self._objects[id(value)] = len(self._objects)
        if isinstance(value, Stated):
            self.statements.append(value)
            self._states.append(tuple(vars(value).values()))
        self._parts.append([kind.__name__])
        # Of a dataclass only the fields, since it may also hold what it has worked out.
        names = (
            [field.name for field in dataclasses.fields(value)]
            if dataclasses.is_dataclass(value)
            else vars(value)
        )
        fields = {name: getattr(value, name) for name in names}
        if isinstance(value, Stated):
            fields["entries"] = list(map(self._entry, value.entries))
        elif isinstance(value, Scope):
            fields["ended"] = {name: self._entry(entry) for name, entry in value.ended.items()}
        return self.add(list(fields.values()))

    def _entry(self, entry: int) -> int:
        return self._entries.setdefault(entry, len(self._entries))

    def _span(self, span: Span) -> tuple[object, ...]:
        file, line, column, end_line, end_column, cell = span
        if not file:
            return span
        lines = self._lines
        first = lines.setdefault((file, cell, line), len(lines))
        last = first if end_line == line else lines.setdefault((file, cell, end_line), len(lines))
        return first, column, last, end_column

    def _phrase(self, found: Any) -> str:
        return f"on line #{self._phrases.setdefault(found[0], len(self._phrases))}"


def _rank(member: object) -> tuple[object, ...]:
    """An order for the members of a set that is the same in every process."""
    return (0, member.entries, member.at.column) if isinstance(member, Stated) else (1, repr(member))
