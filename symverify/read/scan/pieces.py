"""What the scanners find in a document, in reading order."""

from __future__ import annotations

import re
from dataclasses import dataclass

from symverify.core.source import InputError, Span
from symverify.read.scan.tokens import Token

DISPLAY_ENVIRONMENTS = frozenset(
    f"{name}{star}"
    for name in re.findall(
        r"\w+",
        "equation align alignat flalign xalignat gather multline eqnarray displaymath IEEEeqnarray dmath "
        "empheq",
    )
    for star in ("", "*")
)


@dataclass(frozen=True)
class Heading:
    level: int
    title: str


@dataclass(frozen=True)
class Prose:
    text: str


@dataclass(frozen=True)
class Directive:
    """A `symverify:` comment: its first word, and all its tokens from that word on."""

    keyword: str
    tokens: tuple[Token, ...]
    span: Span


@dataclass(frozen=True)
class Formula:
    """Inline or displayed mathematics, with macros expanded unless there is a `problem`."""

    tokens: tuple[Token, ...]
    span: Span
    displayed: bool
    environment: str = ""
    skipped_lines: frozenset[int] = frozenset()
    problem: InputError | None = None


Piece = Heading | Prose | Directive | Formula
