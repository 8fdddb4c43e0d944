"""An export before it has a format: running text with displays in it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from symverify.report.typeset.prose import Math, in_a_list

_POINTS_IN_EM = 10


@dataclass(frozen=True)
class Layout:
    standalone: bool = False
    reasons: bool = False
    """Whether each proved step says why it holds."""
    points: int = 345
    """The width of the text."""
    format: Literal["latex", "markdown"] = "latex"

    @property
    def ems(self) -> float:
        return self.points / _POINTS_IN_EM


@dataclass(frozen=True)
class Cite:
    label: str


@dataclass(frozen=True)
class Strong:
    words: str


Inline = str | Math | Cite | Strong


def cited(labels: Iterable[str]) -> tuple[Inline, ...]:
    return in_a_list([(Cite(label),) for label in labels])


@dataclass(frozen=True)
class Line:
    """One step, or one formula. The sides are LaTeX, and `left` is empty where a chain goes on."""

    left: str
    sign: str = ""
    right: str = ""
    stop: str = ""
    """The punctuation after it."""
    label: str = ""
    """A line is numbered if it has one."""
    reason: tuple[Inline, ...] = ()
    """Its caption: beside it if it fits there."""
    cites: tuple[str, ...] = ()
    """The labels of the steps that it uses."""
    remark: tuple[Inline, ...] = ()
    """Whole sentences, beneath it."""


@dataclass(frozen=True)
class Display:
    lines: tuple[Line, ...]


Sentence = tuple[Inline | Display, ...]


@dataclass(frozen=True)
class Section:
    title: tuple[Inline, ...]
    sentences: tuple[Sentence, ...]
