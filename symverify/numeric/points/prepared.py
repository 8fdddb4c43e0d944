"""What is read off a claim once, before any point is drawn."""

from __future__ import annotations

import copy
from collections.abc import Iterator

from symverify.core import expr as x
from symverify.core.claim import Basis, Claim
from symverify.core.conditions import conditions_of
from symverify.core.expr import Expr
from symverify.core.members import statements_of
from symverify.core.shapes import shape_of
from symverify.core.traverse import conjuncts, free_symbols, rational_value, walk
from symverify.core.unfold import unfold
from symverify.numeric.points.bounds import StatedBounds
from symverify.numeric.points.caveats import caveat_of, may_switch_late, positive_function, unaveraged
from symverify.numeric.points.sampling import WHOLE
from symverify.numeric.points.tables import Tables

_PRESUMED = (Basis.ASSUMPTION, Basis.PREMISE, Basis.GUESS)
_DISCRETE = ("Arbitrary", "Bernoulli", "Binomial", "Poisson")


class PreparedClaim:
    def __init__(self, claim: Claim) -> None:
        relation = unfold(claim.relation)
        assert isinstance(relation, x.Relation)
        self.relation = relation
        # An earlier result follows from the other facts, so it rules nothing out.
        kept = [fact for fact in claim.facts if fact.basis is not Basis.RESULT]
        statements = statements_of(Claim(relation, tuple(kept)))
        self.facts = tuple(dict.fromkeys(part for statement in statements for part in conjuncts(statement)))
        self.conditions = conditions_of(relation)
        self.varied = claim.varied_names()

        whole = x.And((relation, *self.facts))
        nodes = list(walk(whole))
        self.symbols = free_symbols(whole)
        self.bounds = StatedBounds((*self.facts, *self.conditions, *_index_ranges(whole)))
        self.tables = Tables(relation, self.facts)
        self.dimensions = frozenset(name for node in nodes for name in _dimension_names(node))
        """The names on which a shape depends."""
        self.sizes = self.dimensions | {name for node in nodes for name in _bound_names(node)}
        """Those, and the names on which the range of an index depends."""
        self.degree = max([3, _derivative_depth(whole) + 1, *(_order(node) + 2 for node in nodes)])
        """Of the polynomials that stand in for an arbitrary function."""
        self.endless = frozenset(name for node in nodes for name in _summed_to_infinity(node))
        """The families that an infinite sum or product runs through."""
        self.reach = max(map(_magnitude, nodes))
        """How far out, or how close in, the numbers that are written may hide a feature."""
        self.may_switch_late = any(map(may_switch_late, nodes))
        self.continuous = frozenset(node.name for node in unaveraged(relation) if node.law not in _DISCRETE)
        """The random variables that take no one value with any probability."""
        self.too_dear: set[Expr] = set()
        """The expectations that ran over their budget once, and are simulated from then on."""
        self.constrained = frozenset(free_symbols(x.And(self.facts)))
        self.positive_functions = frozenset(filter(None, map(positive_function, self.facts)))
        presumed = [part for f in kept if f.basis in _PRESUMED for part in conjuncts(unfold(f.statement))]
        self.caveat = self.tables.caveat or caveat_of(relation, presumed, self.endless)
        """Why no disagreement would be a counterexample, if none would."""

    def about(self, relation: x.Relation) -> PreparedClaim:
        """For a relation that differs little from the claim's, so that the same points serve."""
        other = copy.copy(self)
        other.relation = relation.map(unfold)
        return other


def _index_ranges(whole: Expr) -> Iterator[Expr]:
    """A free index of an entry has to lie within its matrix."""
    free = free_symbols(whole)
    for node in walk(whole):
        if isinstance(node, x.Entry):
            for index, size in zip((node.row, node.column), shape_of(node.matrix), strict=True):
                if isinstance(index, x.Symbol) and index.name in free and not index.indices:
                    yield x.Relation(index, ">=", x.ONE)
                    if index.name not in free_symbols(size):
                        yield x.Relation(index, "<=", size)


def _dimension_names(node: Expr) -> Iterator[str]:
    if isinstance(node, x.Symbol | x.Random | x.Apply | x.Filled):
        for size in node.shape:
            yield from free_symbols(size)
    elif isinstance(node, x.Identity | x.Stack):
        yield from free_symbols(node.size)


def _bound_names(node: Expr) -> Iterator[str]:
    if isinstance(node, x.Ranged):
        for end in (node.lower, node.upper):
            yield from (name for name, symbol in free_symbols(end).items() if symbol.domain in WHOLE)


def _derivative_depth(node: Expr) -> int:
    return isinstance(node, x.Derivative) + max(map(_derivative_depth, node.children), default=0)


def _magnitude(node: Expr) -> int:
    if isinstance(node, x.Number) and node.value:
        return int(max(abs(node.value), 1 / abs(node.value)))
    if (
        isinstance(node, x.Power)
        and isinstance(node.base, x.Number)
        and (power := rational_value(node.exponent))
    ):
        return int(min(_magnitude(node.base), 10**6) ** min(int(abs(power)), 40))
    return 1


def _order(node: Expr) -> int:
    return min(node.order, 8) if isinstance(node, x.BigO) else 0


def _summed_to_infinity(node: Expr) -> Iterator[str]:
    if isinstance(node, x.Sum | x.Product) and x.INFINITY in (*walk(node.lower), *walk(node.upper)):
        for part in walk(node.body):
            if isinstance(part, x.Symbol) and node.variable.name in free_symbols(x.And(part.indices)):
                yield part.name
