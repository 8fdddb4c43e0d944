"""A claim: pure mathematics, complete in itself. It is all that a judge sees, and what the cache keys on."""

from __future__ import annotations

import enum
from dataclasses import dataclass

from symverify.core import expr as x
from symverify.core.traverse import free_symbols, inline, walk


class Basis(enum.Enum):
    """Why a fact may be used."""

    ASSUMPTION = "assumption"
    PREMISE = "premise"
    CONDITION = "condition"
    """What an earlier side of the same chain needs in order to be defined."""
    RESULT = "result"
    """An earlier step that was proved."""
    GUESS = "guess"


@dataclass(frozen=True)
class Fact:
    statement: x.Expr
    basis: Basis = Basis.ASSUMPTION


@dataclass(frozen=True)
class Claim:
    """`relation` holds wherever the `facts` hold and both its sides are defined. Every tree is fitted."""

    relation: x.Relation
    facts: tuple[Fact, ...] = ()
    vary: tuple[x.Symbol, ...] = ()
    """The variables of interest of `∝` and `+ const`. A family's member stands for the family."""

    def varied_names(self) -> frozenset[str]:
        """The names that the constant of `∝` or `+ const` must be free of."""
        if self.vary:
            return frozenset(symbol.name for symbol in self.vary)
        symbols = free_symbols(self.relation).values()
        random = (node.name for node in walk(inline(self.relation)) if isinstance(node, x.Random))
        others = (node for node in walk(self.relation) if isinstance(node, (x.Apply, x.Density, x.Random)))
        scalars = (s for s in symbols if s.indices or s.domain is not x.Domain.NATURAL)
        return frozenset([*(s.name for s in scalars), *(node.name for node in others)]).union(random)
