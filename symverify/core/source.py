"""Places in a user's files, and the errors that point at them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple


class Span(NamedTuple):
    """A stretch of source text. Everything counts from 1; `end_column` is one past the last character."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    cell: int | None = None

    def __str__(self) -> str:
        cell = f":cell {self.cell}" if self.cell else ""
        return f"{self.file}{cell}:{self.line}:{self.column}"

    def through(self, other: Span | None) -> Span:
        """The smallest span that covers both, or this one if they lie in different texts."""
        if other is None or (other.file, other.cell) != (self.file, self.cell):
            return self
        start = min((self.line, self.column), (other.line, other.column))
        end = max((self.end_line, self.end_column), (other.end_line, other.end_column))
        return Span(self.file, *start, *end, self.cell)


class InputError(Exception):
    """Something the user wrote cannot be understood."""

    def __init__(self, message: str, span: Span | None = None, remedy: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.span = span
        self.remedy = remedy


@dataclass(frozen=True)
class Problem:
    """A message about a file rather than a step. A `fatal` one means the file was not opened or run."""

    severity: Literal["fatal", "error", "note"]
    message: str
    span: Span
    remedy: str = ""
