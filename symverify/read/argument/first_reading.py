"""A step in its likeliest reading, which is the one that doubts are about."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.traverse import contains
from symverify.read.argument.names import (
    initial,
    names_in,
    quantities_in,
)
from symverify.read.argument.premises import Context, Premises
from symverify.read.argument.situation import Situation
from symverify.read.argument.stated import Stated
from symverify.read.grammar import Parse


@dataclass
class FirstReading:
    s: Situation
    context: Context
    premises: Premises
    parse: Parse
    relation: x.Relation
    lost: list[Stated]

    @cached_property
    def names(self) -> dict[str, Expr]:
        return names_in(self.relation)

    @cached_property
    def tied(self) -> frozenset[str]:
        """The names that its premises say enough about."""
        stated = (*self.premises.grounds, *self.premises.facts)
        binding = (one for one in stated if one.is_equation or not self.s.is_equation)
        traits = (fact.statement for fact in self.parse.facts if contains(fact.statement, x.Trait))
        return frozenset[str]().union(*(one.names for one in binding), *map(names_in, traits))

    @cached_property
    def one_sided(self) -> list[str]:
        left, right = (names_in(side).keys() for side in self.relation.children)
        return [name for name in self.names if (name in left) != (name in right)]

    @cached_property
    def is_settled(self) -> bool:
        """Whether the statements that it is read with are enough to fix all its unknowns."""
        stated = [one for one in self.premises.statements if one.is_equation or not self.s.is_equation]
        binding = [one for one in stated if one.is_premise or one.binds]
        unknowns = set(quantities_in(self.relation) or self.names)
        fixed = {name for one in binding if len(own := one.quantities or one.names) == 1 for name in own}
        roots = [one for one in binding if one.is_premise or not one.is_derived]
        every = unknowns.union(*(one.quantities for one in roots))
        distinct = {frozenset(one.tree.children) for one in roots if one.tree}
        return unknowns <= fixed or len(distinct) >= len(every)

    @cached_property
    def has_values(self) -> bool:
        """Whether the text has laid down a number for each of its unknowns."""
        stated = (one for one in self.premises.facts if one.is_premise and one.is_equation and one.head)
        valued = {name for one in stated if len(one.names) == 1 for name in one.names}
        return bool(self.names) and valued >= self.names.keys()

    def with_letter(self, letter: str) -> frozenset[str]:
        return frozenset(name for name in self.names if initial(name) == letter)
