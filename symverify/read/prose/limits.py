"""The limit in which a sentence says that an approximation holds."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from symverify.read.prose.lexicon import lexicon
from symverify.read.prose.statements import Limit
from symverify.read.prose.words import Word
from symverify.read.scan.stream import joined

_ORDERS = {"first": 1, "linear": 1, "second": 2, "quadratic": 2, "third": 3, "cubic": 3, "fourth": 4}
_SMALL = (r"\to0", r"\rightarrow0", r"\ll1", r"\approx0")
_LARGE = (r"\to\infty", r"\rightarrow\infty", r"\gg1")


def limit_in(words: Sequence[Word]) -> Limit | None:
    """From "for small h", "as n → ∞" or "to second order in ε"."""
    pairs = itertools.pairwise(words)
    order = next((_ORDERS[a.text] for a, b in pairs if b.text == "order" and a.text in _ORDERS), None)
    for position, word in enumerate(words):
        if word.statement is not None and word.statement.is_inline and len(word.statement.chain.links) == 1:
            name = word.statement.chain.sides[0]
            if (rest := joined(word.tokens[len(name) :])) in (*_SMALL, *_LARGE):
                return Limit([token for token in name if token.text != "|"], rest in _LARGE, order)
        for pattern, is_large in (("SMALL_NAME", False), ("LARGE_NAME", True)):
            if end := lexicon().end_of(pattern, words, position):
                return Limit(next(one.names[0] for one in words[position:end] if one.names), is_large, order)
    return Limit((), False, order) if order else None
