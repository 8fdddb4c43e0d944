"""The words before and after a formula, taken from its source, so that a finding can be read in place."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from symverify.core.source import Span
from symverify.report.findings import Texts, is_markdown, is_script
from symverify.report.typeset.formula import is_standard
from symverify.report.typeset.prose import Math, Phrase, with_mathematics

_LINES = 12
_MOST_BEFORE, _MOST_AFTER = 320, 200

_TEX_COMMENT = re.compile(r"(?<!\\)%.*\n?")
_HTML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)|\A(?:(?!<!--).)*?-->", re.DOTALL)
_BOUNDARY = re.compile(
    r"\n\s*\n|\$\$|```|\\[\[\]]|\\(?:begin|end)\{[^{}]*\}|\\item\b|\\\w*(?:section|paragraph|chapter)\*?\{.*|^#.*",
    re.MULTILINE,
)
_UNPRINTED = re.compile(r"\\(?:label|index|[hv]space\*?)\{[^{}]*\}|\\(?:noindent|newline|\\)")
_REFERENCE = re.compile(r"\\\w*(?:ref|cite[a-z]*)\{([^{}]*)\}")
_STYLED = re.compile(r"\\(?:emph|text(?:bf|it|sc|rm|tt))\{([^{}]*)\}")


class Surroundings(NamedTuple):
    before: Phrase = ()
    after: Phrase = ()


def surroundings(formula: Span, texts: Texts) -> Surroundings:
    """They end at the paragraph's end or at another display. The author's comments are left out."""
    lines = texts.lines(formula)
    if is_script(formula.file) or formula.end_line > len(lines):
        return Surroundings()
    above = [
        *lines[max(formula.line - _LINES, 0) : formula.line - 1],
        lines[formula.line - 1][: formula.column - 1],
    ]
    below = [lines[formula.end_line - 1][formula.end_column - 1 :], *lines[formula.end_line :][:_LINES]]
    comment = _HTML_COMMENT if is_markdown(formula.file) else _TEX_COMMENT
    before = _BOUNDARY.split(comment.sub("", "\n".join(above)).rstrip())[-1]
    after = _BOUNDARY.split(comment.sub("", "\n".join(below)).lstrip())[0]
    return Surroundings(_last(_words(before), _MOST_BEFORE), _first(_words(after), _MOST_AFTER))


def _words(source: str) -> list[str | Math]:
    source = _UNPRINTED.sub("", source).replace(r"\(", "$").replace(r"\)", "$")
    return [word for piece in with_mathematics(source) for word in _split(piece)]


def _split(piece: str | Math) -> Iterator[str | Math]:
    if isinstance(piece, str):
        text = _STYLED.sub(r"\1", _REFERENCE.sub(r"[\1]", piece)).replace("~", " ")
        yield from re.findall(r"\S+|\s+", text)
    else:
        # The document's macros are not at hand here, and a formula set without them would mislead.
        yield piece if is_standard(piece.latex) else f"${piece.latex}$"


def _first(words: list[str | Math], most: int) -> Phrase:
    used = 0
    for position, word in enumerate(words):
        used += len(word.latex) // 2 if isinstance(word, Math) else len(word)
        if used > most:
            return *words[:position], "…"
    return tuple(words)


def _last(words: list[str | Math], most: int) -> Phrase:
    return _first(words[::-1], most)[::-1]
