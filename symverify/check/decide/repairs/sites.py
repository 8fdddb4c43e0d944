"""The places in a relation where a slip can be, and how to put something else there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import TypeVar

from symverify.core import expr as x
from symverify.core.claim import Basis, Claim
from symverify.core.expr import Expr, Relation
from symverify.core.shapes import ShapeError, shape_of
from symverify.core.traverse import averaged_symbols, free_symbols, inline, walk

Path = tuple[int, ...]
_Node = TypeVar("_Node", bound=Expr)
_NAMED = (x.Symbol, x.Random, x.Entry, x.Use, x.Apply, x.Density)
_OPERATORS = (x.Sum, x.Expectation, x.Mean, x.Trace, x.Derivative)
_MOST_ATOMS = 14
_MOST_PIECES = 20


@dataclass(frozen=True)
class Site:
    node: Expr
    parent: Expr
    path: Path
    bound: tuple[x.Symbol, ...] = ()
    """The variables of the binders around it."""
    is_index: bool = False
    """Whether it is, or is part of, a subscript or a limit of a sum."""

    @cached_property
    def shape(self) -> x.Shape | None:
        return shape_if_any(self.node)

    @property
    def is_value(self) -> bool:
        """Whether arithmetic on it makes sense."""
        is_statement = x.is_statement(self.node) or isinstance(self.node, (x.Outcome, x.OneOf, x.Past))
        is_formal = isinstance(self.node, (x.Const, x.BigO, x.Order, x.Unit)) or isinstance(
            self.parent, x.Outcome
        )
        return not (self.is_index or is_statement or is_formal)

    @property
    def is_scalar(self) -> bool:
        return self.is_value and self.shape == x.SCALAR

    @property
    def is_term(self) -> bool:
        """Whether it is a whole side, term, summand, argument or entry, and no mere part of a product."""
        return self.is_value and not isinstance(self.parent, _PRODUCT_PARTS)


_PRODUCT_PARTS = (x.Mul, x.Div, x.Neg, x.Transpose, x.Hadamard, x.Entry)


def shape_if_any(node: Expr) -> x.Shape | None:
    try:
        return shape_of(node)
    except ShapeError:
        return None


def sites_of(relation: Relation) -> list[Site]:
    """The right side first, since it is the newer one; outer nodes before inner ones."""
    return [site for side in (1, 0) for site in _below(Site(relation.children[side], relation, (side,)))]


def _below(site: Site) -> Iterator[Site]:
    yield site
    node, bound = site.node, site.bound
    if isinstance(node, x.Binder):
        bound = (*bound, node.variable)
    elif isinstance(node, (x.Mean, x.Divergence)):
        bound = (*bound, *averaged_symbols(node))
    for position, is_index in _written_children(node):
        is_limit = isinstance(node, x.Binder) and position > 0
        child = node.children[position]
        scope = site.bound if is_limit else bound
        yield from _below(Site(child, node, (*site.path, position), scope, site.is_index or is_index))


def _written_children(node: Expr) -> list[tuple[int, bool]]:
    """Each position that stands on the page as an expression of its own, and whether it is an index."""
    everything = range(len(node.children))
    match node:
        case x.Symbol() | x.Random() | x.Event():
            return [(position, True) for position in range(len(node.indices))]
        case x.Apply():
            return [(position, False) for position in range(min(node.name.count("#"), len(node.arguments)))]
        case x.Use():
            return [(n, _is_counter(parameter)) for n, parameter in enumerate(node.definition.parameters)]
        case x.Entry():
            shown = [n for n in everything[1:] if node.children[n] != x.ONE]
            return [(n, True) for n in shown] + [(0, False)] * (not isinstance(node.matrix, x.Symbol))
        case x.Delta():
            return [(position, True) for position in everything]
        case x.Ranged():
            return [(0, False), (2, True), (3, True)]
        case x.Integral() | x.Limit() | x.At():
            return [(position, False) for position in everything if position != 1]
        case x.Binder() | x.Derivative() | x.Antiderivative() | x.Mean() | x.Root() | x.Expectation():
            return [(0, False)]
        case (
            x.Filled()
            | x.Identity()
            | x.BigO()
            | x.Order()
            | x.Past()
            | x.Density()
            | x.Divergence()
            | x.Prime()
        ):
            return []
    return [(position, False) for position in everything]


def _is_counter(symbol: x.Symbol) -> bool:
    return symbol.domain in (x.Domain.INTEGER, x.Domain.NATURAL)


def node_at(expr: Expr, path: Path) -> Expr | None:
    for position in path:
        if position >= len(expr.children):
            return None
        expr = expr.children[position]
    return expr


def replaced(expr: _Node, path: Path, replacement: Expr) -> _Node:
    """`path` is not empty."""
    positions = count()

    def changed(child: Expr) -> Expr:
        if next(positions) != path[0]:
            return child
        return replaced(child, path[1:], replacement) if len(path) > 1 else replacement

    return expr.map(changed)


class Vocabulary:
    """The names and pieces that a step already has: a slip seldom involves any other."""

    def __init__(self, claim: Claim, next_side: Expr | None = None) -> None:
        relation = claim.relation
        premises = [fact.statement for fact in claim.facts if fact.basis is Basis.PREMISE]
        self._free = {name for part in (relation, *premises) for name in free_symbols(part)}
        self._sides = [set(free_symbols(side)) for side in (relation.left, relation.right)]
        self._written = set(walk(inline(relation)))
        calls = (node for node in walk(inline(relation)) if isinstance(node, x.Call))
        self.bases = list(dict.fromkeys(one.arguments[0] for one in calls if one.function == "logbase"))
        wholes = [relation, *premises, inline(relation), *([x.Neg(next_side)] if next_side else [])]
        sites = [site for whole in wholes for site in _below(Site(whole, whole, ()))]
        named = [site.node for site in sites if isinstance(site.node, _NAMED)]
        sizes = [s for s in free_symbols(relation).values() if not s.indices]
        parameters = [p for node in named if isinstance(node, x.Random) for p in free_symbols(node).values()]
        self._atoms = list(dict.fromkeys([*named, *sizes, *parameters]))
        pieces = [site.node for site in sites if site.path and site.is_value and site.node.children]
        self._pieces = [piece for piece in dict.fromkeys(pieces) if not isinstance(piece, (*_NAMED, x.Neg))]

        found = (node for node in walk(relation) if isinstance(node, _OPERATORS))
        self.operators = list({node.replace(**{node.field_names[0]: x.ZERO}): None for node in found})[:3]
        """Each with 0 for what it applies to, which is its first field."""

    def atoms(self, site: Site) -> list[Expr]:
        return self._in_scope(self._atoms, site)[:_MOST_ATOMS]

    def scalars(self, site: Site) -> list[Expr]:
        return [atom for atom in self.atoms(site) if shape_if_any(atom) == x.SCALAR]

    def counters(self, site: Site) -> list[Expr]:
        return [a for a in self._in_scope(self._atoms, site) if isinstance(a, x.Symbol) and _is_counter(a)]

    def pieces(self, site: Site) -> list[Expr]:
        return [piece for piece in self._in_scope(self._pieces, site) if piece != site.node][:_MOST_PIECES]

    def lost(self, site: Site) -> list[Expr]:
        """The atoms that the other side or a premise has, and this side lacks."""
        missing = self._sides[1 - site.path[0]] - self._sides[site.path[0]]
        atoms = self._in_scope(self._atoms, site)
        lost: list[Expr] = [atom for atom in atoms if isinstance(atom, x.Symbol) and atom.name in missing]
        absent = [atom for atom in atoms if isinstance(atom, x.Symbol) and atom not in self._written]
        return lost[:3] + (absent[:3] if len(site.path) == 1 else [])

    def _in_scope(self, candidates: Sequence[Expr], site: Site) -> list[Expr]:
        known = self._free.union(symbol.name for symbol in site.bound)
        return [candidate for candidate in candidates if known.issuperset(free_symbols(candidate))]
