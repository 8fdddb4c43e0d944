"""From factors with indices to one word: Σ_jk A_ij B_kj v_k is A Bᵀ v.

It cannot sum over an index that joins three matrices.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.prove.form.poly import Variable
from symverify.prove.form.workspace import NoRuleError
from symverify.prove.simplify.trees import length, multiplied
from symverify.prove.simplify.words import Letter, Word, flipped, letter, product_of


class Piece(NamedTuple):
    """A column vector with one index, or a matrix with two."""

    word: Word
    ends: tuple[Variable, ...]

    def starting_at(self, index: Variable) -> Piece:
        return self if self.ends[0] == index else Piece(flipped(self.word), self.ends[::-1])


class Network:
    def __init__(self, pieces: Sequence[Piece], size: Callable[[Variable], Expr]) -> None:
        self._pieces = list(pieces)
        self._size = size
        self.scalars: list[Expr] = []
        """The parts that have been summed over all their indices."""

    def sum_over(self, indices: Sequence[Variable]) -> None:
        left = list(indices)
        while left:
            # From the ends of a chain inwards, and round a cycle last.
            index = min(left, key=lambda each: len(self._matrices_at(each)))
            left.remove(index)
            self._sum_over(index)

    def word(self, row: Variable | None, column: Variable | None) -> Word:
        """What is left, as a column, a row or a matrix."""
        if row is None or column is None:
            index = row or column
            assert index is not None
            vector = self._weights(index) or self._ones(index)
            return flipped(vector) if row is None else vector
        matrices = [piece.starting_at(row).word for piece in self._matrices_at(row)]
        left, right = self._weights(row), self._weights(column)
        if not matrices:
            return (left or self._ones(row)) + flipped(right or self._ones(column))
        if matrices == [()]:
            return _diagonal(_entrywise([word for word in (left, right) if word], x.ONE))
        return _diagonal(left) + _entrywise(matrices, self._size(row)) + _diagonal(right)

    def _matrices_at(self, index: Variable) -> list[Piece]:
        return [piece for piece in self._pieces if index in piece.ends and len(set(piece.ends)) == 2]

    def _vectors_at(self, index: Variable) -> list[Word]:
        return [
            piece.word if len(piece.ends) == 1 else (letter(x.Diag(product_of(piece.word))),)
            for piece in self._pieces
            if set(piece.ends) == {index}
        ]

    def _weights(self, index: Variable) -> Word:
        return _entrywise(self._vectors_at(index), x.ONE)

    def _ones(self, index: Variable) -> Word:
        return (letter(x.Filled(1, x.vector(self._size(index)))),)

    def _sum_over(self, index: Variable) -> None:
        own = [piece for piece in self._pieces if index in piece.ends]
        matrices = [piece.starting_at(index) for piece in self._matrices_at(index)]
        vectors, weights = self._vectors_at(index), self._weights(index)
        self._pieces = [piece for piece in self._pieces if index not in piece.ends]
        if len(matrices) > 2:
            by_end = {piece.ends: [m.word for m in matrices if m.ends == piece.ends] for piece in matrices}
            matrices = [Piece(_entrywise(words, self._size(index)), ends) for ends, words in by_end.items()]
        match matrices:
            case []:
                self.scalars.append(self._closed(own, vectors, index))
            case [matrix]:
                self._pieces.append(
                    Piece(flipped(matrix.word) + (weights or self._ones(index)), matrix.ends[1:])
                )
            case [first, second]:
                word = flipped(first.word) + _diagonal(weights) + second.word
                self._pieces.append(Piece(word, (first.ends[1], second.ends[1])))
            case _:
                raise NoRuleError("an index joins three matrices")

    def _closed(self, pieces: list[Piece], vectors: list[Word], index: Variable) -> Expr:
        if len(pieces) == 1 and len(pieces[0].ends) == 2:
            return _trace(pieces[0].word)
        first, *others = vectors
        if others == [first]:
            return x.Norm(min(product_of(first), product_of(flipped(first)), key=length)) ** 2
        word = flipped(_entrywise(others, x.ONE) or self._ones(index)) + first
        return min(product_of(word), product_of(flipped(word)), key=length)


def _trace(word: Word) -> Expr:
    turns = [each[start:] + each[:start] for each in (word, flipped(word)) for start in range(len(word))]
    half, product = len(word) // 2, min(map(product_of, turns), key=length)
    ways = [product.size if isinstance(product, x.Identity) else x.Trace(product)]
    for turn in turns:
        if turn[:half] == flipped(turn[half:]) and turn[:half] != turn[half:]:
            ways.insert(
                0, x.Norm(min(product_of(turn[:half]), product_of(turn[half:]), key=length), "F") ** 2
            )
    return min(ways, key=lambda way: length(way) - 2 * isinstance(way, x.Power))


def _entrywise(words: list[Word], size: Expr) -> Word:
    """The entrywise product. Of no words it is empty."""
    if len(words) < 2:
        return words[0] if words else ()
    factors = sorted((product_of(word, size) for word in words), key=repr)
    return (letter(reduce(x.Hadamard, factors)),)


def _diagonal(vector: Word) -> Word:
    if not vector:
        return ()
    matrix = x.Diag(multiplied(each.matrix for each in vector))
    return (Letter(matrix, matrix),)
