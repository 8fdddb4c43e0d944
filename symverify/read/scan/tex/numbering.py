"""The numbers that LaTeX prints beside equations."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symverify.core.source import InputError
from symverify.read.scan.stream import joined
from symverify.read.scan.tex.expander import Expander
from symverify.read.scan.tex.input import group_end
from symverify.read.scan.tex.numbers import step
from symverify.read.scan.tokens import Token

_ONE_NUMBER = ("equation", "multline", "dmath")
_UNNUMBERED = frozenset(("\\nonumber", "\\notag"))


def first_number(tex: Expander, tokens: Sequence[Token], environment: str, at: Token) -> str:
    """Steps the counter for each numbered row. Empty if no number is printed, or we cannot know it."""
    is_numbered = environment not in ("", "displaymath", "math") and not environment.endswith("*")
    numbers = []
    for row in [tokens] if environment in _ONE_NUMBER or not is_numbered else _rows(tokens):
        texts = [token.text for token in row]
        if "\\tag" in texts:
            start = texts.index("\\tag") + 1
            start += texts[start : start + 1] == ["*"]
            numbers.append(joined(row[start : group_end(row, start) + 1]).strip("{}()"))
        elif is_numbered and _UNNUMBERED.isdisjoint(texts):
            step(tex, "equation")
            numbers.append("" if numbers else current_number(tex, at))
    return numbers[0] if numbers and "\\unknownnumber" not in numbers[0] else ""


def current_number(tex: Expander, at: Token) -> str:
    try:
        number = tex.string([at._replace(text="\\theequation")])
    except (InputError, RecursionError):
        return ""
    return "" if "\\" in number else number


def _rows(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    depth = start = 0
    for position, token in enumerate(tokens):
        depth += (token.text in ("{", "\\begin")) - (token.text in ("}", "\\end"))
        if token.text == "\\\\" and not depth:
            yield tokens[start:position]
            start = position + 1
    yield tokens[start:]
