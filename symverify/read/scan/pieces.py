"""What the scanners find in a document, in reading order."""

from __future__ import annotations

import re
from dataclasses import dataclass

from symverify.core.source import InputError, Span
from symverify.read.scan.tokens import NOWHERE, Token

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
    span: Span = NOWHERE


@dataclass(frozen=True)
class Prose:
    """Words as they are printed. A paragraph break is `"\\n\\n"`; one sentence may come in several pieces."""

    text: str
    span: Span


@dataclass(frozen=True)
class Begin:
    """Opens an environment, list item or container. Each has its `End`, and they nest properly.

    `kind` is in lower case: a theorem's caption ("lemma"), else the environment's name without a star, or
    "item", "footnote" or "caption". `title` is the optional argument, or an item's label; the references,
    citations and labels in it follow as pieces. A list is "itemize" or "enumerate". An "overlay" holds what
    an earlier slide shows in place of the formula after it.
    """

    kind: str
    title: str
    span: Span


@dataclass(frozen=True)
class End:
    kind: str


@dataclass(frozen=True)
class Reference:
    """`\\ref` and its kin, in prose."""

    label: str
    span: Span


@dataclass(frozen=True)
class Citation:
    span: Span


@dataclass(frozen=True)
class Label:
    """A label outside mathematics. It names the innermost open region, or else the last heading."""

    name: str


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
    label: str = ""
    """A label that stands outside the formula, as in MyST or Quarto. A `\\label` stays among the tokens."""
    number: str = ""
    """The first equation number that is printed beside it, if that is known."""


Piece = Heading | Prose | Directive | Formula | Begin | End | Reference | Citation | Label
