"""Cutting one row of a display where a statement ends."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from symverify.read.scan.tokens import Token, spell
from symverify.read.syntax.marks import Mark, Words, is_operator, is_space
from symverify.read.syntax.signs import TENDS_TO, Arrow, Link, is_sign

Quantifier = Literal["", "all", "some"]

_QUANTIFIERS: dict[Quantifier, re.Pattern[str]] = {
    "all": re.compile(r"(?i)\bfor (?:all|every|each|any)\W*$"),
    "some": re.compile(r"(?i)\b(?:for (?:some|at least one|a suitable)|there (?:is|exists?))\b[a-z ]*$"),
}


@dataclass
class Clause:
    """What stands between two breaks that separate statements."""

    marks: list[Mark] = field(default_factory=list)
    words: list[Words] = field(default_factory=list)
    arrow: Arrow | None = None
    uncertain: bool = False
    has_link: bool = False
    follows_comma: bool = False
    goes_on: bool = False
    """Whether another formula follows it in its row."""

    @property
    def quantifier(self) -> Quantifier:
        words = self.words[-1].text if self.words else ""
        return next((kind for kind, pattern in _QUANTIFIERS.items() if words and pattern.search(words)), "")

    @property
    def content(self) -> list[Mark]:
        return [mark for mark in self.marks if isinstance(mark, (list, Link)) and not is_space(mark)]


def clauses_of(row: list[Mark]) -> Iterator[Clause]:
    clause = Clause()
    last: Mark | None = None
    for position, mark in enumerate(row):
        if isinstance(mark, Link) and _means_hence(clause, mark, row[position + 1 : position + 200]):
            mark = Arrow.HENCE
        separates = isinstance(mark, (Words, Arrow))
        if isinstance(mark, str) and isinstance(last, list) and not is_operator(last):
            separates = _separates(clause, row[position : position + 400])
        elif (
            isinstance(mark, list)
            and isinstance(last, list)
            and _is_remark(mark, apart=False)
            and not _belongs_to(last, mark, row[position - 1])
        ):
            mark, separates = Words(spell(mark)), True
        if separates and last is not None:
            clause.goes_on = any(isinstance(later, Link) for later in row[position : position + 400])
            yield clause
            clause, last = Clause(follows_comma=mark == ","), None
        if isinstance(mark, Words):
            clause.words.append(mark)
        elif isinstance(mark, Arrow):
            clause.arrow = mark
        elif not separates:
            clause.marks.append(mark)
            clause.has_link |= isinstance(mark, Link)
            last = last if isinstance(mark, str) or is_space(mark) else mark
    yield clause


def _means_hence(clause: Clause, link: Link, rest: list[Mark]) -> bool:
    """A plain arrow between two equations is no limit."""
    between = link.token.text in TENDS_TO and (clause.has_link or not clause.content)
    return between and any(isinstance(mark, Link) and mark.sign for mark in rest)


def _separates(clause: Clause, marks: list[Mark]) -> bool:
    """Whether the break that opens `marks` ends a statement, rather than spacing it or listing names."""
    gap = []
    for mark in marks:
        if not (isinstance(mark, str) or is_space(mark)):
            break
        gap.append(mark)
    ahead = marks[len(gap) :]
    end = next((i for i, mark in enumerate(ahead) if isinstance(mark, (Words, Arrow))), len(ahead))
    piece = [mark for mark in ahead[:end] if isinstance(mark, (list, Link)) and not is_space(mark)]
    if len(piece) > 1 and isinstance(piece[-1], list) and piece[-1][0].text == ".":
        piece.pop()
    if not piece:
        return True
    first = piece[0]
    if not isinstance(first, list) or first[0].text in (r"\pmod", r"\bmod"):
        return False
    has_sign = any(isinstance(mark, Link) for mark in piece)
    is_wide = r"\quad" in gap or gap.count("&") > 1
    if clause.quantifier:
        return has_sign and (
            is_wide or ":" in gap or ("," in gap and ":" not in ahead[:8] and not _lists_names(piece))
        )
    if "," in gap or ":" in gap:
        return is_wide or (clause.has_link and has_sign)
    if (
        "&" in gap
        and clause.has_link
        and len(piece) == 1
        and first[0].text == "("
        and any(is_sign(token.text) for token in first)
    ):
        return True
    if is_wide and (_is_remark(first, apart=len(piece) == 1) or opens_with_lone_bar(piece)):
        clause.uncertain |= len(piece) > 1 and first[0].text in "(["
        return True
    if is_operator(first):
        clause.uncertain |= is_wide and has_sign and clause.has_link and first[0].text == "-"
        return False
    continues = clause.has_link or is_operator(clause.content[0])
    if continues and not has_sign:
        clause.uncertain |= is_wide
        return gap.count("&") > 1 or (is_wide and end < len(ahead))
    return continues


def _lists_names(piece: Sequence[Mark]) -> bool:
    """Whether it goes on with the variables of a quantifier, as `y ∈ S` does after `∀ x,`."""
    first = next(n for n, mark in enumerate(piece) if isinstance(mark, Link))
    sign = piece[first]
    texts = [mark[0].text for mark in piece[:first] if isinstance(mark, list)]
    is_name = all(text.lstrip("\\").isalpha() or text in "_{" for text in texts) and len(texts) < 4
    return (
        is_name and isinstance(sign, Link) and sign.sign != "=" and (not sign.sign or len(piece) < first + 3)
    )


def _belongs_to(operand: list[Token], bracket: list[Token], previous: Mark) -> bool:
    """Whether words in a bracket are a factor or an argument, as in `P(no rain)`."""
    last = operand[-1].text
    is_name = last[-1].isalpha() or (last == "}" and not operand[-2].text.isdigit())
    is_touching = previous is operand and not bracket[0].spaced
    is_probability = last in ("P", r"\Pr") or (last == "}" and operand[-2].text in ("P", "r"))
    return is_operator(operand) or is_probability or (is_name and is_touching and bracket[1].text == r"\text")


def _is_remark(operand: list[Token], *, apart: bool) -> bool:
    """Brackets round a reason, a condition or an equation's number. `apart`, it ends a row after a gap."""
    texts = [token.text for token in operand]
    if texts[0] not in "([" or len(texts) < 3:
        return False
    if texts[1] in (r"\because", r"\ref", r"\eqref"):
        return True
    if apart:
        return all(text in "0123456789.*" for text in texts[1:-1]) or any(
            is_sign(text) or text.startswith((r"\text", r"\mbox")) for text in texts
        )
    return texts[1] == r"\text" and texts[-2] == "}" and texts.count("}") == 1 and " " in spell(operand[3:-2])


def opens_with_lone_bar(piece: Sequence[Mark]) -> bool:
    """`| · 2` says what is done to both sides."""
    texts = [mark[0].text for mark in piece if isinstance(mark, list)]
    return "|" in texts[:2] and texts.count("|") == 1 and texts[0].lower() in ("|", r"\big", r"\bigg")
