"""Products of matrices as words, and a sum of words with its common factors taken out."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from math import gcd, lcm
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.shapes import shape_of
from symverify.prove.form import factoring
from symverify.prove.form.poly import ONE, ZERO, Poly, as_poly, multiply
from symverify.prove.form.workspace import spend
from symverify.prove.simplify.trees import added, multiplied, shortest, transposed

_MOST_TRIED = 3


class Letter(NamedTuple):
    matrix: Expr
    flipped: Expr
    """Its transpose, which for a symmetric matrix is the matrix itself."""


Word = tuple[Letter, ...]
"""The empty word is the identity."""
Terms = dict[Word, Poly]


def letter(matrix: Expr, is_symmetric: bool = False) -> Letter:
    return Letter(matrix, matrix if is_symmetric else transposed(matrix))


def flipped(word: Word) -> Word:
    return tuple(Letter(each.flipped, each.matrix) for each in reversed(word))


def product_of(word: Word, size: Expr = x.ONE) -> Expr:
    """`size` is that of the identity."""
    return multiplied([each.matrix for each in word] or [x.Identity(size)])


class Combiner:
    def __init__(self, scalar: Callable[[Poly], Expr]) -> None:
        self._scalar = scalar
        self._done: dict[tuple[frozenset[tuple[Word, Poly]], Expr], Expr] = {}

    def combined(self, terms: Terms, size: Expr) -> Expr:
        """The sum of the words, each times its scalar. `size` is the number of rows."""
        key = (frozenset(terms.items()), size)
        if key not in self._done:
            spend(10 * len(terms))
            splits = sorted(_splits(terms), key=lambda split: -split.saving)[:_MOST_TRIED]
            self._done[key] = shortest(
                [
                    partial(self._scaled, terms, size),
                    *(partial(self._split, terms, size, split) for split in splits),
                    partial(self._term_by_term, terms, size),
                    partial(self._transposed, terms),
                ]
            )
        return self._done[key]

    def _term_by_term(self, terms: Terms, size: Expr) -> Expr:
        return added(multiplied([self._scalar(scale), product_of(w, size)]) for w, scale in terms.items())

    def _transposed(self, terms: Terms) -> Expr | None:
        if len(terms) == 1 or () in terms:
            return None
        return x.Transpose(self._term_by_term({flipped(w): scale for w, scale in terms.items()}, x.ONE))

    def _scaled(self, terms: Terms, size: Expr) -> Expr | None:
        common = _common_factor(list(terms.values()))
        if len(terms) == 1 or common == ONE:
            return None
        inside = {word: _quotient(scale, common) for word, scale in terms.items()}
        if _common_factor(list(inside.values())) != ONE:
            return None
        return multiplied([self._scalar(common), self.combined(inside, size)])

    def _split(self, terms: Terms, size: Expr, split: _Split) -> Expr:
        inner = next((shape_of(word[-1].matrix).columns for word in split.left if word), size)
        product = multiplied([self.combined(split.left, size), self.combined(split.right, inner)])
        used = {first + second for first in split.left for second in split.right}
        rest = {word: scale for word, scale in terms.items() if word not in used}
        return added([product, self.combined(rest, size)]) if rest else product


class _Split(NamedTuple):
    """Two sums whose product is some of the terms."""

    left: Terms
    right: Terms

    @property
    def saving(self) -> int:
        first, second = (sum(map(len, terms)) for terms in self)
        return first * (len(self.right) - 1) + second * (len(self.left) - 1)


def _splits(terms: Terms) -> Iterator[_Split]:
    yield from _by_prefix(terms)
    for left, right in _by_prefix(_mirrored(terms)):
        yield _Split(_mirrored(right), _mirrored(left))


def _mirrored(terms: Terms) -> Terms:
    return {word[::-1]: scale for word, scale in terms.items()}


def _by_prefix(terms: Terms) -> Iterator[_Split]:
    """Prefixes are added together where what follows them is the same sum, up to a scalar."""
    following: dict[Word, Terms] = {}
    for word, scale in terms.items():
        for end in range(1, len(word) + 1):
            following.setdefault(word[:end], {})[word[end:]] = scale
    groups: dict[frozenset[tuple[Word, Poly]], _Split] = {}
    for prefix, rest in following.items():
        if len(rest) > 1:
            common = _common_factor(list(rest.values()))
            common = -common if rest[min(rest, key=repr)].leading * common.leading < 0 else common
            right = {word: _quotient(scale, common) for word, scale in rest.items()}
            groups.setdefault(frozenset(right.items()), _Split({}, right)).left[prefix] = common
    for left, right in groups.values():
        if len({first + second for first in left for second in right}) == len(left) * len(right):
            # A sum reads better when it opens with a plus sign.
            sign = -1 if all(scale.leading < 0 for scale in left.values()) and len(right) == 2 else 1
            yield _Split(*({word: scale * sign for word, scale in side.items()} for side in (left, right)))


def _common_factor(scales: list[Poly]) -> Poly:
    """The factors that all have; negative if all of them look so."""
    factored = [factoring.factor(scale) for scale in scales]
    powers = [dict(factors) for _, factors in factored]
    shared = {base: [each.get(base, 0) for each in powers] for base in powers[0]}
    parts = [
        base ** min(exponents, key=lambda e: e * e) for base, exponents in shared.items() if all(exponents)
    ]
    number = Fraction(gcd(*(v.numerator for v, _ in factored)), lcm(*(v.denominator for v, _ in factored)))
    return multiply(parts) * as_poly(-number if all(scale.leading < 0 for scale in scales) else number)


def _quotient(poly: Poly, divisor: Poly) -> Poly:
    """With common factors cancelled, which dividing alone leaves to a later comparison."""
    if divisor.constant is not None:
        return poly / divisor
    value, factors = factoring.factor(poly / divisor)
    return multiply(base**exponent for base, exponent in factors) * value if value else ZERO
