"""Making the unknown sizes of a step's formulas agree.

Each side is fitted once, alone. What it forces is kept with its tree, so a step only joins a few equations
between sizes, and rebuilds a tree only for sizes that it has not had before.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.expr import Expr, Shape, Symbol
from symverify.core.fitting import Fitter, other_layouts
from symverify.core.shapes import ShapeError, shape_of
from symverify.core.sizes import is_anonymous, is_hole
from symverify.core.traverse import rewrite
from symverify.read.grammar.ranks import has_evidence
from symverify.read.grammar.shadowing import unshadowed
from symverify.read.grammar.trees import holds

_NO_HOLES = frozenset[Expr]()
_KEPT_OF_EACH = 8


class _Alone(NamedTuple):
    tree: Expr
    shape: Shape
    forced: Mapping[Expr, Expr]


def _alone(tree: Expr) -> _Alone | None:
    if "_alone" not in tree.__dict__:
        found = _Alone(tree, x.SCALAR, {})
        if has_evidence(tree):
            fitter = Fitter()
            try:
                arranged = fitter.arrange(tree)
                found = _Alone(arranged, fitter.shape(arranged), fitter.sizes)
            except ShapeError:
                tree.__dict__["_alone"] = None
                return None
        tree.__dict__["_alone"] = found
    known: _Alone | None = tree.__dict__["_alone"]
    return known


def _joined(fitter: Fitter, tree: Expr) -> Expr | None:
    """The tree arranged, if its parts fit each other as they stand."""
    is_split = (
        isinstance(tree, x.Relation) and x.ZERO not in tree.children and not holds([tree], x.Const, x.Order)
    )
    parts = [_alone(part) for part in (tree.children if is_split else (tree,))]
    found = [part for part in parts if part is not None]
    if len(found) < len(parts):
        return None
    pairs = [pair for part in found for pair in part.forced.items()]
    if is_split:
        pairs += zip(found[0].shape, found[1].shape, strict=True)
    if not all(first is second or fitter.unify(first, second) for first, second in pairs):
        return None
    arranged = iter(found)
    return tree.map(lambda _: next(arranged).tree) if is_split else found[0].tree


def arranged(fitter: Fitter, tree: Expr) -> tuple[Fitter, Expr]:
    """Like `fit`, with the sizes that other formulas have forced. It leaves `fitter` as it was."""
    if not has_evidence(tree):
        return fitter, tree
    trial = fitter.copy()
    if (found := _joined(trial, tree)) is not None:
        return trial, found
    errors: list[ShapeError] = []
    for layout in _layouts(tree):
        trial = fitter.copy()
        try:
            return trial, trial.arrange(layout)
        except ShapeError as error:
            errors.append(error)
    raise errors[0]


def _layouts(tree: Expr) -> Iterator[Expr]:
    yield tree
    yield from other_layouts(tree)


def holes_in(tree: Expr) -> frozenset[Expr]:
    known: frozenset[Expr] | None = tree.__dict__.get("_holes")
    if known is None:
        parts = tree.children
        if type(tree) is x.Use:
            parts += (tree.definition.body, *tree.definition.parameters)
        known = frozenset({tree}) if is_hole(tree) else _NO_HOLES
        for inner in map(holes_in, parts):
            # Most nodes can share the set of a child.
            known = known if inner <= known else inner if known <= inner else known | inner
        tree.__dict__["_holes"] = known
    return known


class Resolver:
    """Puts in the sizes that a fitter has found. Of equal unknown sizes it keeps the first by name."""

    def __init__(self, fitter: Fitter, trees: Iterable[Expr]) -> None:
        self._sizes: dict[Expr, Expr] = {}
        if not fitter.sizes:
            return
        holes = sorted(
            _NO_HOLES.union(*map(holes_in, trees)), key=lambda hole: (is_anonymous(hole), repr(hole))
        )
        roots = {hole: fitter.resolve(hole) for hole in holes}
        first = {root: hole for hole, root in reversed(roots.items()) if is_hole(root)}
        sizes = {hole: rewrite(root, lambda node: first.get(node, node)) for hole, root in roots.items()}
        self._sizes = {hole: size for hole, size in sizes.items() if size != hole}

    def sized(self, tree: Expr) -> Expr:
        """Raises `ShapeError` if the tree does not fit with these sizes."""
        if isinstance(tree, (x.Relation, x.And)):
            joined = tree.map(self.sized)
            return Fitter().fit(joined) if joined is not tree and self._has_one(tree) else joined
        changed = frozenset((hole, self._sizes[hole]) for hole in holes_in(tree) if hole in self._sizes)
        if not changed:
            return tree
        earlier: dict[object, Expr] = tree.__dict__.setdefault("_sized", {})
        if changed not in earlier:
            if len(earlier) == _KEPT_OF_EACH:
                earlier.clear()
            found = self.renamed(tree)
            found = rewrite(found, unshadowed) if holds([tree], x.Sum, x.Product, x.ForAll) else found
            # A size that turns out to be 1 can change how a product is bracketed.
            found = Fitter().fit(found) if self._has_one(tree) else found
            shape_of(found)
            earlier[changed] = found
        return earlier[changed]

    def _has_one(self, tree: Expr) -> bool:
        return any(self._sizes.get(hole) == x.ONE for hole in holes_in(tree))

    def symbol(self, symbol: Symbol) -> Symbol:
        return symbol.map(self.renamed)

    def renamed(self, tree: Expr) -> Expr:
        if self._sizes.keys().isdisjoint(holes_in(tree)):
            return tree
        if not tree.children and type(tree) is not x.Use:
            return self._sizes[tree]
        if isinstance(tree, x.Use):
            old = tree.definition
            new = replace(old, parameters=tuple(map(self.symbol, old.parameters)), body=self.sized(old.body))
            tree = tree.replace(definition=new)
        return tree.map(self.renamed)
