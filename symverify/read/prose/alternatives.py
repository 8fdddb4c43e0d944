"""Statements of which the text claims only one, as of the roots of an equation."""

from __future__ import annotations

from itertools import pairwise

from symverify.read.prose.statements import Statement
from symverify.read.scan.stream import joined
from symverify.read.syntax.chains import Chain


def is_another_root(first: Chain, second: Chain) -> bool:
    """In "the roots are x = 2 and x = 3", "and" means "or"."""
    is_alike = joined(first.sides[0]) == joined(second.sides[0]) and len(first.sides[0]) == 1
    has_letters = any(len(token.text) == 1 and token.text.isalpha() for token in second.sides[-1])
    return is_alike and first.links[0].sign == second.links[0].sign == "=" and not has_letters


def join_alternatives(statements: list[Statement]) -> None:
    for before, statement in pairwise(statements):
        is_root = (
            statement.chain.joins
            and before.chain.links
            and statement.chain.links
            and is_another_root(before.chain, statement.chain)
        )
        if (statement.chain.joins == "or" or is_root) and statement not in before.alternatives:
            before.alternatives = before.alternatives or [before]
            before.alternatives.append(statement)
            statement.alternatives = before.alternatives
