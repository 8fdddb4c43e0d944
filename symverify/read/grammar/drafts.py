"""The formulas of one step, and what one pass over them has made of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.reasons import Doubt
from symverify.core.reasons.notation import NotationDoubt
from symverify.core.shapes import ShapeError
from symverify.read.grammar.state import ParseState
from symverify.read.grammar.surroundings import Surroundings
from symverify.read.grammar.trees import (
    nodes_within,
    written_out,
)
from symverify.read.names.glossary import Assumption, Clues, Glossary
from symverify.read.syntax.items import Items


@dataclass(frozen=True)
class Text:
    """The formulas of one step."""

    glossary: Glossary
    sides: tuple[Items, ...]
    statements: tuple[Items | None, ...]
    local: Clues


@dataclass
class Pass:
    state: ParseState
    trees: list[Expr]
    statements: list[Expr | None]
    assumptions: list[tuple[Expr, Assumption]]
    facts: list[Expr] = field(default_factory=list)
    vary: list[Symbol] = field(default_factory=list)
    mismatch: ShapeError | None = None
    certain: frozenset[str] = frozenset()
    """The names whose rank is beyond doubt."""

    @property
    def surroundings(self) -> Surroundings:
        return self.state.record.surroundings

    def others(self) -> list[Expr]:
        """The statements and assumptions."""
        return [*filter(None, self.statements), *(tree for tree, _ in self.assumptions)]

    def nodes(self) -> list[Expr]:
        return [node for tree in (*self.trees, *self.statements) if tree for node in nodes_within(tree)]

    def doubt(self, kind: NotationDoubt, assumption: Assumption) -> None:
        self.state.doubts[Doubt(kind, names=assumption.uses)] = None

    def change(self, changed: Callable[[Expr], Expr | None]) -> None:
        """A statement or assumption for which there is no new tree is left out."""
        self.trees = [changed(tree) or tree for tree in self.trees]
        self.statements = [tree and changed(tree) for tree in self.statements]
        self.assumptions = [(new, one) for tree, one in self.assumptions if (new := changed(tree))]

    def written_out(self) -> list[Expr]:
        """The sides as one relation, and the statements, without definitions."""
        stated = (written_out(tree) for tree in self.statements if tree is not None)
        return [joined_sides([written_out(tree) for tree in self.trees]), *stated]


def joined_sides(sides: Sequence[Expr]) -> Expr:
    return x.Relation(sides[0], "=", sides[1]) if len(sides) == 2 else x.And(tuple(sides))
