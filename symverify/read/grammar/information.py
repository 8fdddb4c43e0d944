"""Entropies and mutual information, where the text around them writes densities of the same letters."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.reasons.notation import NotationGuess
from symverify.read.grammar import calls
from symverify.read.names.name import Name
from symverify.read.scan.tokens import tokenize
from symverify.read.syntax.items import Items, letters_in, source, split
from symverify.read.syntax.typesetting import typeset

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser


def measure(p: Parser) -> Expr | None:
    """`H(X, Y)`, `H(X | Y)` or `I(X; Y | Z)`, as sums over the values of `p`."""
    state, head, bracket = p.state, p.peek(), p.peek(1)
    letter = Name.of(head.text).letter
    if not calls.is_bracket(bracket) or state.knows(head.text + calls.signature(bracket)[0]):
        return None
    stated, *given = split(bracket.children, (r"\mid",))
    groups = [_values(part) for part in (*split(stated, (";",)), *given)]
    count = len(groups) - len(given)
    if count != (1 if letter == "H" else 2) or len(given) > 1 or not all(groups) or state.knows(head.text):
        return None
    written = {one for seen in state.clues.densities.get("p") or () for one in letters_in(seen.children)}
    every = [value for values in groups for value in values]
    if written.isdisjoint(every) or len(set(every)) < len(every):
        return None
    known = groups[-1] if given else []
    if letter == "H":
        sign, argument, words = "-", _density(groups[0], known), "entropy"
    else:
        above, below = _density(groups[0], groups[1] + known), _density(groups[0], known)
        sign, argument, words = "", rf"\frac{{{above}}}{{{below}}}", "mutual information"
    formula = rf"{sign}\sum_{{{', '.join(every)}}} {_density(every, [])} \log {argument}"
    p.position += 2
    found = p.read(typeset([token._replace(span=head.span) for token in tokenize(formula)]))
    state.guess(NotationGuess.SPECIAL_FUNCTION, letter, f"{words} under p")
    return x.Use(x.Definition(source([head, bracket]), (), found))


def _values(items: Items) -> list[str]:
    """The small letters for the values of these variables, or nothing unless all are plain capitals."""
    names = [source(part) for part in split(items)]
    return (
        [name.lower() for name in names] if all(len(name) == 1 and name.isupper() for name in names) else []
    )


def _density(of: list[str], given: list[str]) -> str:
    return "p(" + r" \mid ".join(", ".join(part) for part in (of, given) if part) + ")"
