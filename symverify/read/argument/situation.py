"""One relation sign, with everything about its place that the rules ask for."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.source import Span
from symverify.core.traverse import consists_of, contains, inline, rational_value, walk
from symverify.read.argument.ledger import Ledger
from symverify.read.argument.names import (
    definitions_in,
    is_unknown_quantity,
    letters_of,
    names_in,
    quantities_in,
    undecorated,
)
from symverify.read.argument.scope import Scope
from symverify.read.argument.stated import Stated
from symverify.read.grammar import Glossary, Head, Parse
from symverify.read.grammar.trees import name_of
from symverify.read.prose.cues import DERIVING, IMPOSING, Cue
from symverify.read.prose.statements import Statement
from symverify.read.syntax.chains import Side
from symverify.read.syntax.signs import Arrow, Link

_DERIVATIVES = (r"\partial", r"\nabla", r"\pdv", r"\dv", r"\grad", "∂", "∇")
_OPERATIONS = (x.Binder, x.Derivative, x.Prime, x.Antiderivative, x.Expectation, x.Covariance, x.Order)
_ARITHMETIC = (x.Symbol, x.Number, x.Add, x.Neg, x.Mul, x.Power)


@dataclass(eq=False)
class Thread:
    """A chain as far as it has been read, which a later display may continue."""

    opener: Side
    last: Side
    statement: Statement | None
    length: int = 0
    first_tree: Expr | None = None
    last_tree: Expr | None = None
    names: set[str] = field(default_factory=set)
    conditions: dict[Expr, None] = field(default_factory=dict)
    """What its earlier sides need in order to be defined, in order."""
    states: list[Stated] = field(default_factory=list)
    """What it says as a whole: its first side against its last, or the parts that were imposed."""
    grounds: list[Stated] = field(default_factory=list)
    """The statements that it is to follow from."""
    proportion: Stated | None = None
    """What its first side is proportional to, where a `∝` joins its ends."""
    dropped: tuple[Expr, Span] | None = None
    """The number that a `∝` in it left out, and where."""
    is_exact: bool = True
    is_broken: bool = False
    """Whether its ends are no longer joined by one sign."""

    @property
    def is_derivative(self) -> bool:
        is_written_so = any(token.text in _DERIVATIVES for token in self.opener)
        return is_written_so or isinstance(self.first_tree, (x.Derivative, x.Prime))


@dataclass
class Situation:
    ledger: Ledger
    scope: Scope
    glossary: Glossary
    """The scope's, with what holds for this statement alone."""
    statement: Statement
    link: Link
    left: Side
    right: Side
    parse: Parse
    """The likeliest reading of the two sides, with definitions but without premises."""
    thread: Thread
    before: list[Thread]
    """The latest few chains before this one, the nearest first."""
    continues: bool
    is_last: bool
    is_conclusion: bool
    """Whether it is announced, or is what a theorem claims, and so is proved later."""

    @property
    def arrow(self) -> Arrow | None:
        return self.statement.arrow

    @property
    def stance(self) -> Cue | None:
        return self.statement.stance

    def has(self, *cues: Cue) -> bool:
        return not self.statement.cues.isdisjoint(cues)

    @property
    def is_marked(self) -> bool:
        return bool(self.statement.marker)

    @property
    def is_equation(self) -> bool:
        return self.link.sign == "="

    @property
    def is_imposed(self) -> bool:
        return self.stance in IMPOSING and self.arrow is None

    @property
    def is_derived(self) -> bool:
        """Whether the text says that it comes from what went before."""
        is_solved = self.has(Cue.SOLVES) and self.stance not in IMPOSING
        return self.arrow is not None or self.stance in DERIVING or is_solved

    @property
    def previous(self) -> Thread | None:
        return self.before[0] if self.before and self.before[0].states else None

    @property
    def is_in_same_display(self) -> bool:
        """Whether the chain before it stands on an earlier row, or just above with no word between."""
        other = self.previous and self.previous.statement
        if other and other.formula is self.statement.formula:
            return other.chain.row != self.statement.chain.row
        return bool(other) and not self.statement.has_lead

    @property
    def antecedents(self) -> list[Thread]:
        """The chains on the other side of its arrow or, without one, the chain before it."""
        stated = [thread for thread in self.before if thread.statement in self.statement.antecedents]
        others = (one for one in self.before if one.statement not in self.statement.alternatives)
        return stated[::-1] or [one for one in (next(others, None),) if one]

    @cached_property
    def heads(self) -> tuple[Head | None, Head | None]:
        """The sides that are only a name. A chain's middle side was the right side of the step before."""
        if not self.is_equation or self.statement.chain.modulus:
            return None, None
        if self.continues:
            return None, self.scope.head(self.right)
        is_function = _is_polynomial_in(letters_of(self.left[1:]), self.parse.trees[1])
        return self.scope.head(self.left, may_be_p=is_function), self.scope.head(self.right)

    def relation(self, reading: Parse) -> x.Relation:
        """The step, with its sides as this reading has them."""
        return reading.relation(self.link)

    def named_sides(self) -> Iterator[tuple[Head, Side, Expr]]:
        """Each side that is only a name, with the other side."""
        others = zip((self.right, self.left), self.parse.trees[::-1], strict=True)
        for head, (other, tree) in zip(self.heads, others, strict=True):
            if head is not None:
                yield head, other, tree

    @cached_property
    def quantities(self) -> dict[str, Expr]:
        return {**quantities_in(self.parse.trees[0]), **quantities_in(self.parse.trees[1])}

    @cached_property
    def uses(self) -> dict[str, x.Use]:
        return {**definitions_in(self.parse.trees[0]), **definitions_in(self.parse.trees[1])}

    @cached_property
    def names(self) -> frozenset[str]:
        """With the sizes, the indices and the defined names."""
        return frozenset((*names_in(self.parse.trees[0]), *names_in(self.parse.trees[1]), *self.uses))

    @cached_property
    def one_sided(self) -> list[str]:
        left, right = map(quantities_in, self.parse.trees)
        return [name for name in self.quantities if (name in left) != (name in right)]

    @cached_property
    def is_even(self) -> bool:
        """Whether it goes on with a chain in the very same names, so that it needs no formula for any."""
        left, right = ({name_of(node) for node in walk(tree)} for tree in self.parse.trees)
        has_operation = any(contains(tree, _OPERATIONS) for tree in self.parse.trees)
        return self.continues and self.is_equation and left == right and not has_operation

    @cached_property
    def is_declared(self) -> bool:
        """Whether comments declare all its unknowns, so that nothing in the prose is needed."""
        unknowns = [name for name, node in self.quantities.items() if not isinstance(node, x.Outcome)]
        names = unknowns or self.names - self.uses.keys()
        is_said = any(
            name in self.parse.undeclared or name in self.scope.origins
            for name in names
            if not self.scope.is_declared(name)
        )
        return not is_said and bool(names) and not any(self.glossary.sorts(name) for name in names)

    @property
    def is_arithmetic(self) -> bool:
        return not any(map(names_in, self.parse.trees))

    @property
    def has_zero_side(self) -> bool:
        return any(map(is_zero, self.parse.trees))

    @property
    def is_constraint(self) -> bool:
        """Whether it sets a formula with unknowns against a mere number."""
        is_bound = not self.is_equation and not any(contains(tree, _OPERATIONS) for tree in self.parse.trees)
        return sum(bool(names_in(tree)) for tree in self.parse.trees) == 1 and (
            bool(self.quantities) or is_bound
        )

    @cached_property
    def can_be_worked_out(self) -> bool:
        """Arithmetic, or the value, derivative, integral, sum or moment of something known."""
        left, right = self.parse.trees
        is_value = isinstance(left, x.Use) and bool(left.arguments) and self.heads[0] is None
        return self.is_arithmetic or any(
            (contains(side, _OPERATIONS) or (is_value and side is left)) and self._is_known(side, other)
            for side, other in ((left, right), (right, left))
        )

    def _is_known(self, side: Expr, other: Expr) -> bool:
        """A sum of unknown terms, which the other side lacks, is being constrained rather than evaluated."""
        written = inline(side)
        if any(
            is_unknown_quantity(node) and not self.scope.is_arbitrary(node.name) for node in _named(written)
        ):
            return False
        summed = (node.body for node in walk(written) if isinstance(node, x.Ranged))
        lists = {
            name
            for body in summed
            for name, node in quantities_in(body).items()
            if getattr(node, "indices", ()) or getattr(node, "shape", x.SCALAR) != x.SCALAR
        }
        return lists <= names_in(other).keys() or contains(side, (x.Derivative, x.Prime, x.Expectation))

    @cached_property
    def constraints(self) -> list[Stated]:
        """The earlier statements that bind its unknowns, and so may give it."""
        unknowns = {*self.quantities, *map(undecorated, self.quantities)}
        known = self.scope.about(unknowns or self.names)
        return [one for one in known if not one.is_doubtful and (one.is_equation or not self.is_equation)]


def _named(tree: Expr) -> Iterator[x.Apply | x.Density | x.Random]:
    return (node for node in walk(tree) if isinstance(node, (x.Apply, x.Density, x.Random)))


def _is_polynomial_in(arguments: Collection[str], tree: Expr) -> bool:
    """With several terms and a power of an argument, as hardly a density is."""
    if not isinstance(tree, x.Add) or not consists_of(tree, _ARITHMETIC):
        return False
    powers = [node for node in walk(tree) if isinstance(node, x.Power)]
    are_whole = all(isinstance(p.exponent, x.Number) and p.exponent.value.denominator == 1 for p in powers)
    return are_whole and any(name_of(p.base) in arguments for p in powers)


def is_zero(tree: Expr) -> bool:
    return isinstance(tree, (x.Number, x.Filled)) and tree.value == 0


def is_number(tree: Expr) -> bool:
    return rational_value(tree) is not None or (not names_in(tree) and not definitions_in(tree))
