"""What is read off a claim once, before any point is drawn. What few claims need is read on demand."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.claim import Basis, Claim
from symverify.core.conditions import conditions_of, is_complex, is_whole
from symverify.core.expr import Expr
from symverify.core.members import statements_of
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.traverse import conjuncts, contains, free_symbols, rational_value, substitute, walk
from symverify.core.unfold import unfold
from symverify.numeric.points.bounds import stated_bounds
from symverify.numeric.points.caveats import caveat_of, may_switch_late, positive_function, unaveraged
from symverify.numeric.points.kinds import WHOLE
from symverify.numeric.points.tables import Tables

_PRESUMED = (Basis.ASSUMPTION, Basis.PREMISE, Basis.GUESS)
_DISCRETE = ("Arbitrary", "Bernoulli", "Binomial", "Poisson")


class PreparedClaim:
    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.functions: Mapping[str, x.Definition] = {}
        """The concrete ones that stand in for arbitrary functions of which something is assumed."""
        self.translate: Callable[[Expr], Expr] = unfold
        """From a tree as the claim has it to one that can be evaluated."""
        self.is_special = False
        """Whether it is so narrow a case of the claim that agreement shows nothing."""
        # An earlier result follows from the other facts, so it rules nothing out.
        kept = tuple(fact for fact in claim.facts if fact.basis is not Basis.RESULT)
        self._read(unfold(claim.relation), statements_of(Claim(claim.relation, kept)))

    def _read(self, relation: Expr, statements: Iterable[Expr]) -> None:
        assert isinstance(relation, x.Relation)
        self.relation = relation
        self.facts = tuple(dict.fromkeys(part for statement in statements for part in conjuncts(statement)))
        self.trees = (*relation.children, *self.facts)
        outlines = list(map(_outline, self.trees))
        self.conditions = tuple(dict.fromkeys(outlines[0].conditions + outlines[1].conditions))
        self.symbols = {name: symbol for tree in self.trees for name, symbol in free_symbols(tree).items()}
        self.constrained = frozenset(name for fact in self.facts for name in free_symbols(fact))
        needed = (statement for outline in outlines for statement in outline.conditions + outline.ranges)
        bases = (statement for fact in self.facts for statement in _positive_bases(fact))
        self.bounds = stated_bounds(dict.fromkeys((*self.facts, *needed, *bases)))
        self.tables = Tables(relation, self.facts)
        self.dimensions = frozenset().union(*(outline.dimensions for outline in outlines))
        """The names on which a shape depends."""
        self.sizes = self.dimensions.union(*(outline.counts for outline in outlines))
        """Those, and the names on which the range of an index depends."""
        self.endless = frozenset().union(*(outline.endless for outline in outlines))
        """The families that an infinite sum or product runs through."""

    def case(
        self,
        facts: Iterable[Expr],
        functions: Mapping[str, x.Definition] | None = None,
        translate: Callable[[Expr], Expr] | None = None,
        is_special: bool = False,
    ) -> PreparedClaim:
        """A case of the claim: whatever meets these facts, with these functions, meets the claim's own."""
        other = object.__new__(PreparedClaim)
        other.claim, other.is_special = self.claim, self.is_special or is_special
        other.functions = {**self.functions, **(functions or {})}
        other.translate = (lambda tree: translate(self.translate(tree))) if translate else self.translate
        trees = [translate(tree) if translate else tree for tree in (self.relation, *facts)]
        other._read(trees[0], trees[1:])
        return other

    def about(self, relation: x.Relation) -> PreparedClaim:
        """For a relation that differs little from the claim's, so that the same points serve."""
        other = copy.copy(self)
        translated = self.translate(relation)
        assert isinstance(translated, x.Relation)
        other.relation = translated
        return other

    def _nodes(self) -> Iterator[Expr]:
        return (node for tree in self.trees for node in walk(tree))

    @cached_property
    def varied(self) -> frozenset[str]:
        return self.claim.varied_names()

    @cached_property
    def degree(self) -> int:
        """Of the polynomials that stand in for an arbitrary function."""
        return max(3, *map(_degree_needed, self.trees))

    @cached_property
    def reach(self) -> int:
        """How far out, or how close in, the numbers that are written may hide a feature."""
        return max(map(_magnitude, self._nodes()))

    @cached_property
    def may_switch_late(self) -> bool:
        return any(map(may_switch_late, self._nodes()))

    @cached_property
    def continuous(self) -> frozenset[str]:
        """The random variables that take no one value with any probability."""
        return frozenset(node.name for node in unaveraged(self.relation) if node.law not in _DISCRETE)

    @cached_property
    def positive_functions(self) -> frozenset[str]:
        return frozenset(filter(None, map(positive_function, self.facts)))

    @cached_property
    def caveat(self) -> str:
        """Why no disagreement would be a counterexample, if none would."""
        presumed = (unfold(fact.statement) for fact in self.claim.facts if fact.basis in _PRESUMED)
        parts = [part for statement in presumed for part in conjuncts(statement)]
        return self.tables.caveat or caveat_of(unfold(self.claim.relation), parts, self.endless)


class _Outline(NamedTuple):
    """Of one side or fact. The steps of a chain share most of theirs."""

    dimensions: frozenset[str]
    counts: frozenset[str]
    endless: frozenset[str]
    conditions: tuple[Expr, ...]
    ranges: tuple[Expr, ...]
    """A free index of an entry has to lie within its matrix."""


@lru_cache(maxsize=2048)
def _outline(tree: Expr) -> _Outline:
    sizes: set[Expr] = set()
    counts: set[str] = set()
    endless: set[str] = set()
    ranges: list[Expr] = []
    for node in walk(tree):
        if isinstance(node, (x.Symbol, x.Random, x.Apply, x.Filled)):
            if node.shape != x.SCALAR:
                sizes.update(node.shape)
        elif isinstance(node, (x.Identity, x.Stack)):
            sizes.add(node.size)
        elif isinstance(node, x.Ranged):
            ends = {**free_symbols(node.lower), **free_symbols(node.upper)}
            counts.update(name for name, symbol in ends.items() if symbol.domain in WHOLE)
            endless.update(_summed_to_infinity(node))
        elif isinstance(node, x.Entry):
            ranges += _index_ranges(node, free_symbols(tree))
    dimensions = frozenset(name for size in sizes for name in free_symbols(size))
    return _Outline(dimensions, frozenset(counts), frozenset(endless), conditions_of(tree), tuple(ranges))


@lru_cache(maxsize=2048)
def _positive_bases(node: Expr) -> tuple[Expr, ...]:
    """A power whose exponent varies has a value at hardly any other base, so a fact can be met only there."""
    found = [one for child in node.children if contains(child, x.Power) for one in _positive_bases(child)]
    if isinstance(node, x.At):
        return tuple(substitute(one, {node.variable.name: node.value}) for one in found)
    if isinstance(node, x.Binder):
        return tuple(one for one in found if node.variable.name not in free_symbols(one))
    if isinstance(node, x.Power) and free_symbols(node.exponent) and not is_whole(node.exponent):
        found += [x.Relation(node.base, ">", x.ZERO)] if is_scalar(node.base) and not is_complex(node) else []
    return tuple(found)


def _index_ranges(entry: x.Entry, free: Mapping[str, x.Symbol]) -> Iterator[Expr]:
    for index, size in zip((entry.row, entry.column), shape_of(entry.matrix), strict=True):
        if isinstance(index, x.Symbol) and index.name in free and not index.indices:
            yield x.Relation(index, ">=", x.ONE)
            if index.name not in free_symbols(size):
                yield x.Relation(index, "<=", size)


def _degree_needed(node: Expr) -> int:
    if isinstance(node, x.BigO):
        return min(node.order, 8) + 2
    if isinstance(node, x.Order):
        return min(_magnitude(node.bound.exponent) if isinstance(node.bound, x.Power) else 1, 8) + 2
    if not contains(node, (x.Derivative, x.BigO, x.Order)):
        return 1
    return isinstance(node, x.Derivative) + max(map(_degree_needed, node.children))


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


def _summed_to_infinity(node: Expr) -> Iterator[str]:
    if isinstance(node, (x.Sum, x.Product)) and x.INFINITY in (*walk(node.lower), *walk(node.upper)):
        for part in walk(node.body):
            if isinstance(part, x.Symbol) and node.variable.name in free_symbols(x.And(part.indices)):
                yield part.name
