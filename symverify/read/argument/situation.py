"""One relation sign, with everything about its place that the rules ask for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from symverify.core import expr as x
from symverify.core.claim import Claim
from symverify.core.expr import Expr
from symverify.read.argument.context import Context, Equation
from symverify.read.argument.names import quantities_in
from symverify.read.argument.sections import Statement
from symverify.read.grammar import Glossary, Head, Parse
from symverify.read.scan.stream import joined
from symverify.read.syntax.chains import Side
from symverify.read.syntax.signs import Arrow, Link


@dataclass
class Thread:
    """A chain as far as it has been read, which a later display may continue."""

    opener: Side
    last: Side
    statement: Statement
    length: int = 0
    first_tree: Expr | None = None
    names: set[str] = field(default_factory=set)
    conditions: dict[Expr, None] = field(default_factory=dict)
    """What its earlier sides need in order to be defined, in order."""
    claims: list[Claim] = field(default_factory=list)
    states: list[Equation] = field(default_factory=list)
    """What it says as a whole: its first side against its last, or the parts that were imposed."""
    grounds: list[Equation] = field(default_factory=list)
    """The equations that it is to follow from."""
    roots: list[Equation] = field(default_factory=list)
    """The premises that its run of rearrangements started from."""
    only_equalities: bool = True
    is_exact: bool = True
    is_given: bool = False
    """Whether it starts from a definition or a premise, or follows from one."""
    is_stated: bool = False
    """Whether its last link is a definition or a premise."""
    defines: Head | None = None


@dataclass
class Situation:
    context: Context
    scope: Glossary
    """The context's, with what holds for this statement alone."""
    statement: Statement
    position: int
    left: Side
    right: Side
    parse: Parse
    """The likeliest reading of the two sides, with definitions but without premises."""
    thread: Thread
    before: list[Thread]
    """The latest few chains before this one, the nearest first."""
    provisos: list[Equation]
    """The conditions that stand beside it, such as `for x > 0`."""

    @property
    def link(self) -> Link:
        return self.statement.chain.links[self.position]

    @property
    def arrow(self) -> Arrow | None:
        return self.statement.arrow

    @property
    def is_marked(self) -> bool:
        return bool(self.statement.marker)

    @property
    def continues(self) -> bool:
        return self.thread.length > 0

    @property
    def is_last(self) -> bool:
        return self.position == len(self.statement.chain.links) - 1

    @property
    def previous(self) -> Thread | None:
        return self.before[0] if self.before and self.before[0].states else None

    @property
    def restates(self) -> bool:
        """Whether it opens with the same side as the given equation before it, and so goes on from that."""
        previous = self.previous
        if previous is None or self.continues or self.is_marked or self.link.sign != "=" or self.link.defines:
            return False
        is_exact = previous.only_equalities and previous.is_exact and previous.length > 0
        is_alike = joined(previous.opener) == joined(self.left) and not is_zero(self.parse.trees[0])
        return is_exact and is_alike and previous.is_given and not self.statement.is_alternative

    @property
    def antecedents(self) -> list[Thread]:
        """The chains on the other side of its arrow or, without one, the chain before it."""
        stated = [thread for thread in self.before if thread.statement in self.statement.antecedents]
        return stated[::-1] or self.before[:1]

    @cached_property
    def heads(self) -> tuple[Head | None, Head | None]:
        """The sides that are only a name. A chain's middle side was the right side of the step before."""
        return None if self.continues else self.context.head(self.left), self.context.head(self.right)

    def relation(self, reading: Parse) -> x.Relation:
        """The step, with its sides as this reading has them."""
        assert self.link.sign is not None
        return x.Relation(reading.trees[0], self.link.sign, reading.trees[1], span=self.link.span)

    def named_sides(self) -> Iterator[tuple[Head, Side, Expr]]:
        """Each side that is only a name, with the other side."""
        for head, other, tree in zip(
            self.heads, (self.right, self.left), self.parse.trees[::-1], strict=True
        ):
            if head is not None:
                yield head, other, tree

    @cached_property
    def quantities(self) -> dict[str, Expr]:
        return {**quantities_in(self.parse.trees[0]), **quantities_in(self.parse.trees[1])}

    @property
    def one_sided(self) -> list[str]:
        left, right = map(quantities_in, self.parse.trees)
        return [name for name in self.quantities if (name in left) != (name in right)]

    @property
    def is_declared(self) -> bool:
        return not any(name in self.quantities for name in self.parse.undeclared) and all(
            self.context.is_known(name) or name not in self.context.origins for name in self.quantities
        )

    @property
    def has_zero_side(self) -> bool:
        return any(map(is_zero, self.parse.trees))

    @cached_property
    def equation(self) -> Equation:
        return Equation(self.left, self.link.token, self.right, frozenset(self.quantities))


def is_zero(tree: Expr) -> bool:
    return isinstance(tree, x.Number | x.Filled) and tree.value == 0
