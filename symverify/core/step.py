"""A step: a relation sign in a user's file, with the ways it can be read. Front ends make these."""

from __future__ import annotations

from dataclasses import dataclass

from symverify.core.claim import Claim, Fact
from symverify.core.expr import Expr, Relation
from symverify.core.ledger import LedgerEntry, Role
from symverify.core.reasons import Doubt, Guess
from symverify.core.source import Problem, Span


@dataclass(frozen=True)
class Reliance:
    """An earlier statement that a reading is offered."""

    entry: int
    facts: tuple[Fact, ...] = ()
    """What it adds to the claims. With none, it is built into the trees, and the reading needs it."""


@dataclass(frozen=True)
class Reading:
    claims: tuple[Claim, ...]
    """All must hold. There is one, except for the two signs of `±`, and for an equivalence."""
    guesses: tuple[Guess, ...] = ()
    uses: tuple[Reliance, ...] = ()
    can_refute: bool = True
    """False for a reading that leaves context out: its proof counts, but its counterexample does not."""
    is_equivalence: bool = False
    """Whether the claims after the first are its converse."""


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
    entry: int | None = None
    """Its statement in the source's ledger."""
    excluded: tuple[Expr, ...] = ()
    """What may not be guessed, since the text speaks against it. A bare name stands for any sign of it."""
    next_side: Expr | None = None
    """The side after its right one, where the chain goes on with `=`. A good repair keeps that step true."""
    label: str = ""
    """The name by which an exported step is cited."""
    quantified: Expr | None = None
    """The whole statement, where `written` is only the body of its "for all"."""
    totals: tuple[Claim, ...] = ()
    """If it lays down a density: that this sums to 1, over each range that could be meant."""
    tentative: bool = False
    """Whether it is listed only if it is decided, as a lone inline equation is."""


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
    ledger: tuple[LedgerEntry, ...] = ()
    background: tuple[Step, ...] = ()
    """Steps that are decided so that others can rest on them, but are not listed."""
    hidden: int = 0
    """Findings that are left out because a baseline records them."""

    @property
    def steps(self) -> list[Step]:
        return [step for passage in self.passages for step in passage.steps]
