"""A statement that later steps may use."""

from __future__ import annotations

from dataclasses import dataclass

from symverify.core import expr as x
from symverify.core.ledger import Role
from symverify.core.source import Span
from symverify.read.grammar import Head
from symverify.read.prose.cues import Cue
from symverify.read.syntax.chains import Side


@dataclass(eq=False)
class Stated:
    """It is read again with each step that uses it, so that the guesses about their names agree."""

    tokens: Side
    at: Span
    role: Role
    entries: tuple[int, ...]
    """In the ledger. That the ends of a chain are equal takes all its links."""
    tree: x.Expr | None = None
    """As it was first read."""
    names: frozenset[str] = frozenset()
    quantities: frozenset[str] = frozenset()
    """Its names, less the sizes and indices."""
    sides: tuple[Side, Side] | None = None
    """If it is one equation."""
    head: Head | None = None
    """The name that it gives a formula for, which is its second side."""
    stance: Cue | None = None
    needs: frozenset[Stated] = frozenset()
    """The suppositions under which it was derived."""
    awaits: frozenset[Stated] = frozenset()
    """The announced results that it may depend on, and so cannot help to prove."""
    hypotheses: tuple[Stated, ...] = ()
    """For the conclusion of a theorem."""
    is_definition: bool = False
    """Whether the glossary has it as the meaning of its name."""
    binds: bool = False
    """For a claim, whether it says something of its unknowns, as an identity does not."""
    is_derived: bool = False
    """Whether it was worked from the statement before it."""
    is_assumed: bool = False
    """Whether the text assumes it in so many words, so that even a definition is only one case."""
    constrains: bool = False
    """Whether it is the constraint of a problem of optimisation."""
    is_local: bool = False
    """Whether it was made within an example, case, item, theorem or proof."""
    is_aside: bool = False
    """Whether it stands beside one chain of a display, and qualifies that one only."""
    in_passing: bool = False
    """Whether it was said for one sentence, as "for N = 1" is, and may or may not still hold."""

    @property
    def is_premise(self) -> bool:
        return self.role in (Role.SUPPOSES, Role.DEFINES) and not self.is_definition

    @property
    def is_equation(self) -> bool:
        return isinstance(self.tree, x.Relation) and self.tree.sign == "="

    @property
    def is_recurrence(self) -> bool:
        return self.is_premise and self.head is not None and bool(self.head.indices)

    @property
    def is_doubtful(self) -> bool:
        return self.in_passing or any(need.in_passing for need in self.needs)

    @property
    def body(self) -> Side:
        assert self.sides is not None
        return self.sides[1]

    @property
    def order(self) -> int:
        return max(self.entries)

    def awaits_any(self, results: frozenset[Stated]) -> bool:
        """Also through results whose own proofs came later, and used them."""
        seen, pending = {self}, [self]
        while pending and results:
            if (one := pending.pop()) in results:
                return True
            pending += one.awaits - seen
            seen |= one.awaits
        return False
