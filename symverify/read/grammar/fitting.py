"""Fitting the sides of a step to each other, and its statements and assumptions to them."""

from __future__ import annotations

from contextlib import suppress

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.fitting import Fitter, likely_shape
from symverify.core.reasons.notation import NotationDoubt, NotationGuess
from symverify.core.shapes import ShapeError, shape_of
from symverify.core.sizes import is_anonymous, is_hole
from symverify.core.traverse import conjuncts, free_symbols, substitute
from symverify.read.grammar import (
    ranges,
    ranks,
    sizes,
)
from symverify.read.grammar.drafts import Pass, joined_sides
from symverify.read.grammar.state import ParseState, own_sizes
from symverify.read.grammar.trees import (
    holds,
    name_of,
    names_within,
    nodes_within,
)
from symverify.read.names import letters
from symverify.read.names.name import Name


def fit(found: Pass) -> None:
    state = found.state
    try:
        fitter, joined = sizes.arranged(Fitter(), joined_sides(found.trees))
    except ShapeError as error:
        fitter, joined, found.mismatch = Fitter(), joined_sides(found.trees), error
    others: list[Expr | None] = []
    for tree in (*found.statements, *(tree for tree, _ in found.assumptions), *state.facts):
        try:
            trial, arranged = sizes.arranged(fitter, tree) if tree else (fitter, None)
        except ShapeError:
            trial, arranged = fitter, None
        is_harmless = (
            trial is fitter or _collapsed(state, trial) is None or _collapsed(state, fitter) is not None
        )
        fitter = trial if is_harmless else fitter
        others.append(arranged if is_harmless else None)
    for pair in state.alike:
        if isinstance(pair.left, x.Entry) and likely_shape(pair.left) == x.SCALAR:
            found.mismatch = found.mismatch or ShapeError("this function does not take a number", pair.left)
        with suppress(ShapeError):
            fitter, _ = (
                sizes.arranged(fitter, pair) if likely_shape(pair.left) != x.SCALAR else (fitter, pair)
            )
    ranges.unite(fitter, [joined, *filter(None, others)])
    if found.mismatch is None:
        joined = _with_named_dimension(state, fitter, joined)
    every = (joined, *filter(None, others), *state.undeclared.values(), *found.vary)
    resolver = sizes.Resolver(fitter, every)
    others = [tree and _sized(resolver, tree) for tree in others]
    if found.mismatch is None:
        try:
            joined = resolver.sized(joined)
            shape_of(joined)
        except ShapeError as error:
            found.mismatch = error
    holes = list(sizes.holes_in(joined))
    if (len(holes) > 1 or _has_ones(joined)) and any(map(is_anonymous, holes)):
        state.doubt(NotationDoubt.UNFIXED_SIZES)
    if found.mismatch is None and (node := _collapsed(state, fitter)):
        found.mismatch = ShapeError(f"{Name.of(name_of(node)).shown} would have to be a number here", node)
    found.trees = list(joined.children)
    found.statements, assumed = others[: len(found.statements)], others[len(found.statements) :]
    labelled = assumed[len(found.assumptions) :]
    if None in labelled and found.mismatch is None:
        found.mismatch = ShapeError("a label does not have the shape of its term", joined)
    found.facts += filter(None, labelled)
    for tree, (_, assumption) in zip(assumed, found.assumptions, strict=False):
        if tree is None:
            found.doubt(NotationDoubt.UNFIT_ASSUMPTION, assumption)
        else:
            # A sample is stated of its whole family.
            parts = conjuncts(tree) if holds([tree], x.Sample) else [tree]
            found.facts += [
                one if isinstance(one, x.Sample) else ranges.for_all(one, assumption.letters) for one in parts
            ]
    if found.mismatch is None:
        found.facts += ranges.of_free_indices([joined], state.undeclared)
    found.vary = list(map(resolver.symbol, found.vary))
    state.undeclared = {name: resolver.renamed(node) for name, node in state.undeclared.items()}


def _with_named_dimension(state: ParseState, fitter: Fitter, tree: Expr) -> Expr:
    """In `tr I = D`, or `(2π)^{D/2}` beside a determinant, `D` may be the one size that has no name."""
    candidates = {
        name
        for name, node in free_symbols(tree).items()
        if name in letters.DIMENSIONS and _may_be_a_size(state, node)
    }
    nodes = nodes_within(tree) if candidates and (ranks.has_evidence(tree) or _has_ones(tree)) else []
    # As a size, a letter that also counts terms would change inside their sum.
    candidates -= {node.variable.name for node in nodes if isinstance(node, x.Binder)}
    if not nodes or not candidates:
        return tree
    has_volume = any(isinstance(node, (x.Determinant, x.NormalDensity)) for node in nodes)
    raised = {name for node in nodes if isinstance(node, x.Power) for name in free_symbols(node.exponent)}
    if has_volume and raised & candidates:
        candidates &= raised
    elif not _has_ones(tree):
        candidates &= set(names_within(tree.children[0])) ^ set(names_within(tree.children[-1]))
    rows = {
        fitter.resolve(node.shape.rows)
        for node in nodes
        if isinstance(node, (Symbol, x.Random, x.Filled)) and node.shape != x.SCALAR
    }
    squares = {
        fitter.resolve(fitter.shape(n.children[-1]).rows) for n in nodes if isinstance(n, x.Determinant)
    }
    unnamed = [size for size in squares or rows if is_hole(size)]
    if len(candidates) != 1 or len(unnamed) != 1:
        return tree
    size = Symbol(min(candidates), domain=x.Domain.NATURAL)
    if not state.otherwise(NotationGuess.DIMENSION, Name.of(size.name)):
        return tree
    fitter.unify(unnamed[0], size)
    return substitute(tree, {size.name: size})


def _has_ones(tree: Expr) -> bool:
    """Their number then matters, as in `I - 11ᵀ/n`."""
    return holds([tree], x.Filled) and any(isinstance(n, x.Filled) and n.value for n in nodes_within(tree))


def _may_be_a_size(state: ParseState, node: Symbol) -> bool:
    return node.shape == x.SCALAR and (node.name in state.undeclared or node.domain is x.Domain.NATURAL)


def _sized(resolver: sizes.Resolver, tree: Expr) -> Expr | None:
    try:
        return resolver.sized(tree)
    except ShapeError:
        return None


def _collapsed(state: ParseState, fitter: Fitter) -> Expr | None:
    """A name that looks like a vector or a matrix, and only fits as a number."""
    for name, node in state.undeclared.items() if x.ONE in fitter.sizes.values() else ():
        shape = getattr(node, "shape", x.SCALAR)
        is_guessed = shape.rows == own_sizes(name).rows and state.rank(name) != "scalar"
        if is_guessed and all(fitter.resolve(size) == x.ONE for size in shape):
            return node
    return None
