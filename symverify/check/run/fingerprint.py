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


class Fingerprint:
    """A line stands for the order in which it was first met, and so does an object that has an identity."""

    def __init__(self) -> None:
        self.statements: list[Stated] = []
        self._parts: list[object] = []
        self._lines: dict[Line, int] = {}
        self._phrases: dict[str, int] = {}
        self._objects: dict[int, int] = {}
        self._states: list[tuple[object, ...]] = []

    @property
    def places(self) -> Places:
        return Places(list(self._lines), list(self._phrases))

    def digest(self) -> bytes:
        order = sorted(self._lines, key=lambda line: (line[0], line[1] or 0, line[2]))
        texts = [(self._lines[line], *line[:2]) for line in order]
        return hashlib.sha256(ascii((self._parts, texts)).encode()).digest()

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
        elif isinstance(value, tuple | list):
            parts.append([len(value)])
            for item in value:
                self.add(item)
        elif isinstance(value, enum.Enum):
            parts.append([kind.__name__, value.name])
        elif isinstance(value, Expr):
            parts.append(digest_of(value))
        elif isinstance(value, Mapping):
            self.add(list(value.items()))
        elif isinstance(value, set | frozenset):
            self.add(sorted(value, key=_rank))
        elif kind.__module__.startswith("symverify.") and hasattr(value, "__dict__"):
            self._add_object(value)
        else:
            raise NoFingerprintError(kind.__name__)

    def _add_object(self, value: Any) -> None:
        if type(value).__eq__ is object.__eq__:
            if id(value) in self._objects:
                return self._parts.append({"again": self._objects[id(value)]})
            self._objects[id(value)] = len(self._objects)
        if isinstance(value, Stated):
            self.statements.append(value)
            self._states.append(tuple(vars(value).values()))
        self._parts.append([type(value).__name__])
        # Of a dataclass only the fields, since it may also hold what it has worked out.
        names = (
            [field.name for field in dataclasses.fields(value)]
            if dataclasses.is_dataclass(value)
            else vars(value)
        )
        return self.add([getattr(value, name) for name in names])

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
