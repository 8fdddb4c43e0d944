"""Seeded Monte Carlo estimates with standard errors, in batches of a fixed size."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq

from symverify.core import expr as x
from symverify.core.claim import Claim
from symverify.core.expr import Expr
from symverify.core.shapes import shape_of
from symverify.core.traverse import free_symbols, rational_value, walk
from symverify.numeric.evaluate import Evaluator, Scope
from symverify.numeric.points.point import Point
from symverify.numeric.points.prepared import PreparedClaim
from symverify.numeric.points.sampling import Style
from symverify.numeric.probability.batches import Array, Batch, is_random, multiply
from symverify.numeric.values import matrices as m
from symverify.numeric.values.matrices import Value
from symverify.numeric.values.work import SIMULATION, STANDARD_ERRORS, EvaluationError, UnsupportedError, Work

_BATCH = 4096
"""Small enough for the arrays to stay in the processor's cache."""


class Estimate(NamedTuple):
    mean: Array
    standard_error: Array


def mean_of(body: Expr, values: Mapping[str, Array], samples: int, seed: int) -> Estimate:
    """`values` holds the symbols by name, and a family as a list of its members. Raises `ValueError`."""
    if samples < 2:
        raise ValueError("a standard error needs at least 2 samples")
    if any(isinstance(node, x.Random) and node.law in ("Arbitrary", "Cauchy") for node in walk(body)):
        raise ValueError("every random variable needs a named distribution that has a mean")
    scope: Scope = {}
    for name, symbol in free_symbols(body).items():
        if name in values:
            _place(symbol, np.asarray(values[name], float), scope)
    if missing := [name for name in free_symbols(body) if name not in scope]:
        raise ValueError(f"no value is given for {', '.join(missing)}")
    point = Point(Style(), seed)
    ev = Evaluator(PreparedClaim(Claim(x.Relation(body, "=", body))), point, Work(10**15))
    try:
        estimate, _ = _estimate(ev, body, scope, samples, seed)
    except EvaluationError as error:
        raise ValueError(str(error)) from None
    if point.values:
        raise ValueError(f"a value is missing for {next(iter(point.values))[0]}")
    return estimate


def _place(symbol: x.Symbol, array: Array, scope: Scope) -> None:
    depth = len(symbol.indices)
    if not np.isfinite(array).all() or array.size == 0 or not depth <= array.ndim <= depth + 2:
        raise ValueError(f"the value of {symbol.name} must be a finite array of its shape")
    array = array.reshape(*array.shape, *[1] * (depth + 2 - array.ndim))
    for size, count in zip(symbol.shape, array.shape[depth:], strict=True):
        expected = (
            scope.setdefault(size.name, fmpq(count)) if isinstance(size, x.Symbol) else rational_value(size)
        )
        if expected is not None and expected != count:
            raise ValueError(f"the value of {symbol.name} has a size {count} where {expected} is expected")
    members = {
        tuple(i + 1 for i in indices): m.from_rows(
            [[fmpq(*entry.as_integer_ratio()) for entry in row] for row in array[indices].tolist()]
        )
        for indices in np.ndindex(array.shape[:depth])
    }
    scope[symbol.name] = members if depth else members[()]


def simulated(ev: Evaluator, body: Expr, scope: Scope, samples: int) -> Value:
    """Balls that reach `STANDARD_ERRORS` either side of the estimate."""
    if any(isinstance(node, x.Random) and node.law == "Cauchy" for node in walk(body)):
        raise UnsupportedError("an expectation has no closed form, and may have no mean to simulate")
    (mean, error), is_heavy_tailed = _estimate(ev, body, scope, samples, ev.point.seed)
    if is_heavy_tailed:
        raise UnsupportedError("a few extreme draws decide a simulation")
    ev.work.estimated(SIMULATION)
    radii = STANDARD_ERRORS * error + 1e-7 * abs(mean) + 1e-12
    return m.build(len(mean), len(mean[0]), lambda i, j: arb(float(mean[i, j]), float(radii[i, j])))


def _estimate(ev: Evaluator, body: Expr, scope: Scope, samples: int, seed: int) -> tuple[Estimate, bool]:
    """And whether one batch of several holds nearly all of a sum of squares."""
    random = np.random.Generator(np.random.SFC64(seed))
    total = squares = largest = np.zeros(())
    with np.errstate(all="ignore"):
        for size in _batch_sizes(samples):
            try:
                first, second = _sums(Batch(ev, random, size), body, scope)
            except np.linalg.LinAlgError:
                raise UnsupportedError("a simulation met a singular matrix") from None
            total, squares, largest = total + first, squares + second, np.maximum(largest, second)
        if not np.isfinite(squares).all():
            raise UnsupportedError("a simulation met values that are undefined or too large")
        mean = total / samples
        error = np.sqrt(np.maximum(squares / samples - mean**2, 0) / max(samples - 1, 1))
        return Estimate(mean, error), samples > 4 * _BATCH and bool((largest > 0.9 * squares).any())


def _batch_sizes(samples: int) -> Iterator[int]:
    return (min(_BATCH, samples - done) for done in range(0, samples, _BATCH))


def _sums(batch: Batch, body: Expr, scope: Scope) -> tuple[Array, Array]:
    """Of the values and of their squares. An outer product is summed by one matrix product."""
    if isinstance(body, x.Mul) and len(body.factors) == 2 and all(map(is_random, body.factors)):
        column, row = (batch.value(factor, scope) for factor in body.factors)
        if shape_of(body.factors[0]).columns == x.ONE == shape_of(body.factors[1]).rows:
            column, row = np.broadcast_to(column[:, 0], (len(column), batch.size)), row[0]
            return column @ row.T, (column * column) @ (row * row).T
        value = multiply(column, row)
    else:
        value = batch.value(body, scope)
    value = np.broadcast_to(value, (*value.shape[:2], batch.size))
    return value.sum(axis=2), np.einsum("ijn,ijn->ij", value, value)
