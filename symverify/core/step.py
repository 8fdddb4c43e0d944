"""A step: a relation sign in a user's file, with the ways it can be read. Front ends make these."""

from __future__ import annotations

import enum
from dataclasses import dataclass

from symverify.core.claim import Claim
from symverify.core.expr import Relation
from symverify.core.source import Problem, Span


class GuessKind(enum.Enum):
    PARSE = "parse"
    """Another way to read the notation. It may support `proved`."""
    MEANING = "meaning"
    """A usual meaning, shape, sign or rounding. It may support `proved`, as a listed condition."""
    CONSTRAINT = "constraint"
    """A matrix property or an equation. A step that needs it is `unknown`."""


@dataclass(frozen=True)
class Guess:
    kind: GuessKind
    text: str
    declaration: str = ""
    """What to write after `symverify:` to settle it."""


@dataclass(frozen=True)
class Reading:
    claims: tuple[Claim, ...]
    """All must hold. There is one, except for an equivalence, whose second claim is the converse."""
    guesses: tuple[Guess, ...] = ()


@dataclass(frozen=True)
class Doubt:
    """A reason why a counterexample is not enough to refute the step."""

    text: str
    declaration: str = ""
    suspect: bool = False
    """Whether a counterexample still makes the step `suspect`, rather than `unknown`."""


class Role(enum.Enum):
    CLAIM = "claim"
    GIVEN = "given"
    GIVEN_UNLESS_PROVED = "given unless proved"
    """A premise or a redefinition, which may happen to follow from what came before."""


@dataclass(frozen=True)
class Step:
    span: Span
    """The relation sign."""
    role: Role
    written: Relation | None
    """The step as it stands on the page, or `None` if it could not be read."""
    readings: tuple[Reading, ...] = ()
    """The likeliest first. A given step needs none."""
    doubts: tuple[Doubt, ...] = ()
    obstacle: Problem | None = None
    """Why there is no reading: the step is `unread` if nothing is `written`, and otherwise `unknown`."""
    continues: bool = False
    """Whether the left side is the previous step's right side."""
    concludes: bool = False
    """Whether it follows "hence" or an implication arrow."""
    defines: bool = False
    caption: str = ""
    note: str = ""
    """What the front end decided, such as "redefines E"."""
    unmarked: bool = False
    """Whether it stands in a document outside `claim` and `given`, where assumptions may go unstated."""
    undeclared: tuple[str, ...] = ()
    """The names of its symbols whose values nobody declared."""
    origins: tuple[tuple[str, str], ...] = ()
    """Each name, and where its meaning came from. Only for showing: it holds line numbers."""
    display: Span | None = None
    """The formula that it stands in, with its delimiters."""
    shortcuts: tuple[Reading, ...] = ()
    """Readings that leave context out. A proof of one proves the step; a counterexample refutes nothing."""
    rival: Reading | None = None
    """For a result that is announced and then derived: that the two formulas agree. It proves nothing."""


@dataclass(frozen=True)
class Passage:
    """Steps that belong together: one derivation of a script, or what stands under one heading."""

    title: str
    steps: tuple[Step, ...]
    description: str = ""


@dataclass(frozen=True)
class Source:
    """What a front end makes of one script or document, with the files that it includes."""

    file: str
    passages: tuple[Passage, ...] = ()
    problems: tuple[Problem, ...] = ()
    skipped: int = 0
    texts: tuple[tuple[str, int | None, str], ...] = ()
    """Each file, cell and text that a span may point into."""

    @property
    def steps(self) -> list[Step]:
        return [step for passage in self.passages for step in passage.steps]
