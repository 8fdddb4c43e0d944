"""Guesses and doubts, as data. Each stage lists its kinds, with their wording, in one module here."""

from __future__ import annotations

import enum
from dataclasses import dataclass

from symverify.core.expr import Expr
from symverify.core.printing import plain
from symverify.core.source import Span

Subject = Expr | str
"""What a reason is about: a tree, or a name or a word as it is shown."""


class Cost(enum.IntEnum):
    """What becomes of a step that holds only with the guess."""

    USUAL = enum.auto()
    """A usual meaning, shape, sign, rounding or second reading: `proved`, with the guess as a condition."""
    CONSTRAINT = enum.auto()
    """A matrix property or an equation: `unknown`, with the declaration that would settle it."""
    SLIP = enum.auto()
    """A rescue that is itself a classic slip: `suspect`."""


class Weight(enum.IntEnum):
    """What a doubt withholds from a step that fails. No step with a doubt is `refuted`."""

    SLIGHT = enum.auto()
    """Nothing more: it cannot explain why the sides differ."""
    MODERATE = enum.auto()
    """Also `suspect`, unless some small repair mends the step."""
    SERIOUS = enum.auto()
    """Also `suspect`, if it bears on the difference of the sides and no telling repair mends the step."""
    SILENCING = enum.auto()
    """Every alarm: the text denies the step, or it is no claim of the author's."""


class GuessKind(enum.Enum):
    """In a wording, `{0}` and so on stand for the subjects, and `{at}` for the place."""

    def __init__(self, cost: Cost, wording: str) -> None:
        self.cost = cost
        self.wording = wording


class DoubtKind(enum.Enum):
    def __init__(self, weight: Weight, wording: str) -> None:
        self.weight = weight
        self.wording = wording


@dataclass(frozen=True)
class Guess:
    """Something that a reading takes for granted although the document does not say it."""

    kind: GuessKind
    about: tuple[Subject, ...] = ()
    declaration: str = ""
    """What to write after `symverify:` to settle it."""
    names: frozenset[str] = frozenset()
    """The names of the tree that it concerns. With none, it concerns the whole step."""
    at: Span | None = None

    @property
    def cost(self) -> Cost:
        return self.kind.cost

    @property
    def text(self) -> str:
        return _worded(self.kind.wording, self.about, self.at)


@dataclass(frozen=True)
class Doubt:
    """A reason why a counterexample is not enough to refute the step."""

    kind: DoubtKind
    about: tuple[Subject, ...] = ()
    declaration: str = ""
    names: frozenset[str] = frozenset()
    """The names of the tree that it concerns. With none, it concerns the whole step."""
    at: Span | None = None

    @property
    def weight(self) -> Weight:
        return self.kind.weight

    @property
    def text(self) -> str:
        return _worded(self.kind.wording, self.about, self.at)


def _worded(wording: str, about: tuple[Subject, ...], at: Span | None) -> str:
    place = "" if at is None else f"on line {at.line}" + (f" of cell {at.cell}" if at.cell else "")
    return wording.format(*(one if isinstance(one, str) else plain(one) for one in about), at=place)
