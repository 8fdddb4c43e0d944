"""The words that end a declaration or a statement, such as `symmetric`, `L-smooth` and `function of x`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from symverify.read.scan.tokens import Token
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import Item, Kind
from symverify.read.syntax.typesetting import typeset

SHAPES = frozenset({"convex", "concave", "increasing", "decreasing"})
WITH_CONSTANT = frozenset({"smooth", "lipschitz", "strongly convex"})
SORTS = frozenset(
    "scalar number real complex integer vector matrix function constant random independent iid event density "
    "reserved".split()
) | {"square matrix"}
_SPELLINGS = {
    **{word: word for word in (*v.PROPERTIES, *SHAPES, *WITH_CONSTANT, *SORTS)},
    **{f"strictly {word}": f"strictly {word}" for word in SHAPES},
    "densities": "density",
    "events": "event",
    "i.i.d": "iid",
    "lipschitz continuous": "lipschitz",
    "nondecreasing": "increasing",
    "nonincreasing": "decreasing",
    **dict.fromkeys(("and", "is", "are"), ""),
}
_WORDS = {spelling.replace(" ", ""): word for spelling, word in _SPELLINGS.items()}
_LAST_WORD = re.compile(
    "(?:" + "|".join("-?".join(map(re.escape, word)) for word in _WORDS) + ")$", re.IGNORECASE
)
_LONGEST_WORD = max(map(len, _WORDS)) + 3


def with_predicates(tokens: Sequence[Token]) -> tuple[Sequence[Token], list[Item]]:
    """What the words are said of, and an item for each word, with its constant or variables as children."""
    rest = _without_text(tokens)
    found: list[Item] = []
    letters = _characters(rest)
    if (start := letters.rfind("functionof")) > 0 and len(rest) > start + 10:
        found.append(Item(Kind.PREDICATE, "function", rest[start].span, typeset(rest[start + 10 :])))
        rest = rest[:start]
    while True:
        while rest and rest[-1].text in (",", ".", *v.GAPS):
            rest = rest[:-1]
        match = _LAST_WORD.search(_characters(rest), max(len(rest) - _LONGEST_WORD, 1))
        if match is None:
            break
        start, word = match.start(), _WORDS[match[0].lower().replace("-", "")]
        first, before, constant = rest[start], rest[start - 1].text, tuple[Item, ...]()
        if word in WITH_CONSTANT and before == "-":
            end, start = start - 1, _start_of_constant(rest, start - 1)
            constant = typeset(rest[start:end])
        elif not (first.spaced or before in ("}", ",", *v.GAPS)) or not (word or found):
            break
        found += [Item(Kind.PREDICATE, word, first.span, constant)] * bool(word)
        rest = rest[:start]
    return (rest, found[::-1]) if found else (tokens, [])


def _characters(tokens: Sequence[Token]) -> str:
    return "".join(token.text if len(token.text) == 1 else "\\" for token in tokens)


def _without_text(tokens: Sequence[Token]) -> Sequence[Token]:
    """With the contents of each `\\text` that holds one of the words in its place."""
    found: list[Token] = []
    opened: list[int] = []
    for token in tokens:
        opened += [len(found)] * (token.text == "{")
        start = opened.pop() if token.text == "}" and opened else 0
        inner = [one for one in found[start + 1 :] if one.text != "$"] if start else []
        is_text = bool(inner) and found[start - 1].text == r"\text"
        if is_text and (
            _LAST_WORD.search(_characters(inner).rstrip(",.")) or "functionof" in _characters(inner)
        ):
            found[start - 1 :] = [inner[0]._replace(spaced=inner[0].text != "-"), *inner[1:]]
        else:
            found.append(token)
    return found


def _start_of_constant(tokens: Sequence[Token], end: int) -> int:
    depth = 0
    for place in range(end - 1, 0, -1):
        depth += (tokens[place].text in ")}") - (tokens[place].text in "({")
        if not depth and (tokens[place].spaced or tokens[place - 1].text in (",", *v.GAPS)):
            return place
    return max(end - 1, 0)
