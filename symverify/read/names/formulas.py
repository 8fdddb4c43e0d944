"""The items of a formula with their clues, kept for all the steps that have it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from symverify.read.names.clues import clues_in
from symverify.read.names.glossary import Clues
from symverify.read.scan.tokens import Token
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import (
    Item,
)
from symverify.read.syntax.predicates import with_predicates
from symverify.read.syntax.typesetting import typeset


def typeset_with_clues(tokens: Sequence[Token]) -> tuple[tuple[Item, ...], Clues]:
    return _typeset(tuple(tokens))


def statement_with_clues(tokens: Sequence[Token]) -> tuple[tuple[Item, ...], Clues]:
    """A statement may end in words, as `A \\text{ symmetric}` does."""
    has_relation = any(token.text in v.RELATIONS or token.text in (r"\leq", r"\geq") for token in tokens)
    if has_relation or len(tokens) < 4 or not tokens[-3].text.isalpha():
        return typeset_with_clues(tokens)
    subject, predicates = with_predicates(tokens)
    items, clues = typeset_with_clues(subject)
    return (*items, *predicates), clues


@lru_cache(maxsize=2048)
def _typeset(tokens: tuple[Token, ...]) -> tuple[tuple[Item, ...], Clues]:
    items = typeset(tokens)
    return items, clues_in(items)
