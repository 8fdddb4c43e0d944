"""A chain of a document, with what its surroundings say of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from symverify.read.prose.cues import Cue
from symverify.read.scan.pieces import Directive, Formula
from symverify.read.scan.tokens import Token
from symverify.read.syntax.chains import Chain
from symverify.read.syntax.signs import Arrow

_LONGEST_GROUP = 12


class Limit(NamedTuple):
    name: Sequence[Token]
    """Empty if the text names only the order."""
    is_infinite: bool
    order: int | None


@dataclass(eq=False)
class Statement:
    chain: Chain
    formula: Formula
    marker: str = ""
    vary: Directive | None = None
    stance: Cue | None = None
    is_first: bool = True
    """Whether its stance leads straight into it, rather than into a statement before it."""
    cues: frozenset[Cue] = frozenset()
    cites: tuple[str, ...] = ()
    """The labels and printed numbers that its sentence refers to."""
    stands_alone: bool = False
    """Whether it is inline, but set off from the words like a display."""
    is_subject: bool = False
    """Whether a verb follows it, as in "the sum S = a + b has ...". It is then a name, not a result."""
    has_lead: bool = True
    """Whether any words stand between it and the heading or the display before it."""
    arrow: Arrow | None = None
    """The arrow before it, or before the list of statements that it belongs to."""
    next_arrow: Arrow | None = None
    """The arrow that makes it a premise."""
    antecedents: list[Statement] = field(default_factory=list)
    """What stands before its arrow."""
    siblings: list[Statement] = field(default_factory=list)
    """The others on its side of an arrow."""
    quantified: list[Token] = field(default_factory=list)
    """The names for all of whose values it is stated."""
    limit: Limit | None = None
    rewrites: Statement | None = None
    """The formula that this one, which has no sign, is said to be another form of."""
    is_rewritten: bool = False
    alternatives: list[Statement] = field(default_factory=list)
    """All those that are joined by "or", itself included."""

    @property
    def is_inline(self) -> bool:
        return self.chain.inline or not self.formula.displayed

    @property
    def is_in_passing(self) -> bool:
        """Whether it is part of a sentence, or a remark beside a chain."""
        return (self.is_inline and not self.stands_alone) or self.chain.aside


def join_implications(statements: list[Statement]) -> None:
    """An arrow joins the statements of one row before it to those of one row after it."""
    groups: list[list[Statement]] = []
    for statement in statements:
        last = groups[-1][-1] if groups else None
        is_beside = last and last.formula is statement.formula and last.chain.row == statement.chain.row
        if is_beside and statement.chain.arrow is None and len(groups[-1]) < _LONGEST_GROUP:
            groups[-1].append(statement)
        else:
            groups.append([statement])
            if not statement.chain.sides[0]:
                statement.chain.arrow = None
    for position, group in enumerate(groups):
        arrow = group[0].chain.arrow
        before = groups[position - 1] if position and arrow else []
        for statement in group:
            statement.arrow, statement.antecedents = arrow, before
            statement.siblings = [other for other in group if other is not statement]
        for statement in before:
            is_apart = statement.marker and statement.formula is not group[0].formula
            statement.next_arrow = None if is_apart or arrow is Arrow.HENCE else arrow
