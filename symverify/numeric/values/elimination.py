"""Linear systems of any shape and rank."""

from __future__ import annotations

from symverify.numeric.values import scalars as s
from symverify.numeric.values.scalars import ONE, ZERO, Scalar

Rows = list[list[Scalar]]


def reduced(rows: Rows, unknowns: int) -> tuple[Rows, list[tuple[int, int]]]:
    """Gauss–Jordan elimination in the first columns, and the row and column of each pivot."""
    rows = [list(row) for row in rows]
    pivots: list[tuple[int, int]] = []
    unused = list(range(len(rows)))
    for column in range(unknowns):
        chosen = next((i for i in unused if not s.may_be_zero(rows[i][column])), None)
        if chosen is None:
            continue
        unused.remove(chosen)
        pivots.append((chosen, column))
        scale = s.divide(ONE, rows[chosen][column])
        pivot = rows[chosen] = [entry * scale for entry in rows[chosen]]
        for i, row in enumerate(rows):
            if i != chosen and not s.is_zero(factor := row[column]):
                rows[i] = [a - factor * b for a, b in zip(row, pivot, strict=True)]
        if not unused:
            break
    return rows, pivots


def solution(matrix: Rows, targets: list[Scalar]) -> list[Scalar] | None:
    """One that uses the earliest unknowns it can and leaves the rest 0; `None` if there is none."""
    unknowns = len(matrix[0])
    rows, pivots = reduced([[*row, target] for row, target in zip(matrix, targets, strict=True)], unknowns)
    used = {row for row, _ in pivots}
    if any(i not in used and not s.may_be_zero(row[-1]) for i, row in enumerate(rows)):
        return None
    found = {column: rows[row][-1] for row, column in pivots}
    return [found.get(column, ZERO) for column in range(unknowns)]


def least_solution(matrix: Rows, targets: list[Scalar], weights: list[Scalar]) -> list[Scalar] | None:
    """The one that minimises Σ xᵢ²/weightᵢ. Weighted by the values themselves, it rescales to a simplex."""
    weighted = [[entry * weight for entry, weight in zip(row, weights, strict=True)] for row in matrix]
    gram = [[dot(first, second) for second in matrix] for first in weighted]
    multipliers = solution(gram, targets)
    if multipliers is None:
        return None
    return [dot(list(column), multipliers) for column in zip(*weighted, strict=True)]


def dot(first: list[Scalar], second: list[Scalar]) -> Scalar:
    return s.total(a * b for a, b in zip(first, second, strict=True))
