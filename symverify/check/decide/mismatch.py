"""Shapes that fit only when two sizes coincide: the sizes are the counterexample."""

from __future__ import annotations

from collections.abc import Callable

from symverify.check.decide.answers import SHAPES
from symverify.core import expr as x
from symverify.core.claim import Claim
from symverify.core.evidence import Counterexample, Evidence, Finding
from symverify.core.fitting import fit
from symverify.core.printing import plain
from symverify.core.shapes import ShapeError, shape_of
from symverify.core.sizes import is_hole
from symverify.core.traverse import free_symbols, walk


def size_mismatch(claim: Claim, search: Callable[[Claim], Evidence | None]) -> Evidence | None:
    """`None` if the shapes fit. Raises `ShapeError` if no choice of sizes has a bearing on it."""
    error = _shape_error(claim.relation)
    if error is None:
        return None
    if error.sizes is None or any(is_hole(node) for size in error.sizes for node in walk(size)):
        raise error
    first, second = error.sizes
    equal = x.Relation(first, "=", second)
    evidence = search(Claim(equal, claim.facts))
    found = evidence.counterexample if evidence else None
    if found is None:
        return Evidence(Finding.NO_WITNESS, f"{error.message}; declare sizes {plain(equal)} with one name")
    names = [plain(size) for size in free_symbols(equal).values()]
    values = tuple((name, value) for name, value in found.values if name in names)
    summary = f"{error.message}: {_shapes_of_parts(error.node)}".removesuffix(": ")
    left, right = f"size {found.left}", f"size {found.right}"
    return Evidence(Finding.SEPARATED, summary, 1, Counterexample(values, left, right, SHAPES))


def _shape_error(relation: x.Relation) -> ShapeError | None:
    try:
        shape_of(relation)
    except ShapeError as unfitted:
        try:
            fit(relation)  # It looks past a plain 0 or a size hole, to the real clash.
        except ShapeError as error:
            return error
        return ShapeError(unfitted.message, unfitted.node)
    return None


def _shapes_of_parts(node: x.Expr) -> str:
    try:
        shapes = [shape_of(part) for part in node.children]
    except ShapeError:
        return ""
    if isinstance(node, x.Mul):
        shapes = [shape for shape in shapes if shape != x.SCALAR]
    texts = ["a scalar" if shape == x.SCALAR else " × ".join(map(plain, shape)) for shape in shapes]
    return " against ".join(texts if isinstance(node, x.Mul) else dict.fromkeys(texts))
