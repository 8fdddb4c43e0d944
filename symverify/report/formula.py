"""A printed formula as nested groups of known commands.

The names in a formula come from a document. Whatever they hold, what comes out of here is balanced and
uses only the commands listed below, so it can neither read a file nor end its display.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from symverify.core.plaintext import plain_text
from symverify.report.escaping import GREEK, as_math, escaped


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


FONTS = _commands("mathbf boldsymbol mathrm mathcal mathbb mathsf mathit mathfrak mathtt")
ACCENTS = _commands("bar overline underline hat widehat tilde widetilde dot ddot vec check breve acute grave")
WORDS = _commands("exp log ln sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan det arg Pr")
WITH_LIMITS = _commands("sum prod max min sup inf lim bigcup bigcap")
RELATIONS = _commands("ne le ge propto approx perp to mid sim in notin implies subset") | set("=<>:")
OPERATIONS = _commands("cdot odot times otimes oplus circ ast star pm mp cup cap setminus") | set("+-*")
OPENING = _commands("{ lVert lvert lfloor lceil langle") | set("([")
CLOSING = _commands("} rVert rvert rfloor rceil rangle") | set(")]")
DELIMITERS = OPENING | CLOSING | {"|", r"\|", "."}

_KNOWN = _commands(
    "frac binom sqrt operatorname int oint partial nabla infty ell hbar top dagger prime dots ldots cdots "
    "vdots ddots quad varepsilon varphi vartheta varrho varsigma varpi imath jmath emptyset forall exists "
    "Re Im , ; ! # % & _ $ " + " ".join(GREEK)
).union(FONTS, ACCENTS, WORDS, WITH_LIMITS, RELATIONS, OPERATIONS, DELIMITERS)
_SPELLINGS = {
    r"\bm": r"\boldsymbol",
    r"\pmb": r"\boldsymbol",
    r"\mathscr": r"\mathcal",
    r"\mathds": r"\mathbb",
}
_ENVIRONMENTS = ("bmatrix", "pmatrix", "vmatrix", "matrix", "cases")
_TOKEN = re.compile(
    r"\\text\s*\{(?:\\.|[^{}\\]|\{[^{}]*\})*\}|\\(?:begin|end)\{\w+\}"
    r"|\\(?:left|right)(?![A-Za-z])\s*(?:\\[A-Za-z]+|\\.|.)|\\[A-Za-z]+|\\.|\S",
    re.DOTALL,
)


class Text(NamedTuple):
    words: str


class Group(NamedTuple):
    """Braces, an environment, or what stands between `\\left` and `\\right`."""

    opening: str
    items: list[Item]
    closing: str


Item = str | Text | Group
EMPTY = Group("{", [], "}")


def parse(latex: str) -> list[Item]:
    # amssymb has no blackboard digits.
    latex = latex.replace(r"\mathbb{1}", r"\mathbf{1}")
    return _group(iter(_TOKEN.findall(latex)), "").items


def _group(tokens: Iterator[str], opening: str) -> Group:
    closing = _closing(opening)
    items: list[Item] = []
    for token in tokens:
        if token == closing:
            break
        if opening.startswith(r"\left") and _delimiter(token, r"\right"):
            closing = token
            break
        if _closing(token):
            items.append(_group(tokens, token))
        elif token in ("&", r"\\") and opening.startswith(r"\begin"):
            items.append(token)
        else:
            items.append(_item(token))
    return Group(opening, list(_with_sound_scripts(items)), closing)


def _with_sound_scripts(items: list[Item]) -> Iterator[Item]:
    """TeX stops at a second superscript, and reads ^^ and two digits as any character, even a backslash."""
    attached: list[Item] = []
    for previous, item, following in zip([None, *items], items, [*items[1:], None], strict=False):
        if item in ("^", "_", "'"):
            if item in attached or (item == "'" and "^" in attached):
                attached.clear()
                yield EMPTY
            attached += [item] if item != "'" else []
        elif previous not in ("^", "_"):
            attached.clear()
        yield item
        if item in ("^", "_") and following in ("^", "_", "'", None):
            yield EMPTY


def _closing(token: str) -> str:
    """What ends the group that `token` opens, if it opens one."""
    if token == "{":
        return "}"
    if token.startswith(r"\begin{") and token[7:-1] in _ENVIRONMENTS:
        return rf"\end{token[6:]}"
    return r"\right." if _delimiter(token, r"\left") else ""


def _delimiter(token: str, side: str) -> bool:
    return token.startswith(side) and token.removeprefix(side).strip() in DELIMITERS


def _item(token: str) -> Item:
    token = _SPELLINGS.get(token, token)
    if re.match(r"\\text\s*\{", token):
        words = token[token.index("{") + 1 : -1]
        return Text(re.sub(r"\\([#$%&_{}])|\\\S+", lambda found: found[1] or plain_text(found[0]), words))
    if token in _KNOWN or (len(token) == 1 and token not in "\\#$%&~}" and token.isprintable()):
        return token
    return Text(token.removeprefix("\\") or token)


def source(items: list[Item], unicode: bool = False) -> str:
    """LaTeX again: for pdflatex, or with `unicode` for a converter that takes any character."""
    text = ""
    for item in items:
        piece = _piece(item, unicode)
        joins = piece[:1].isalpha() and re.search(r"\\[A-Za-z]+$", text[-20:])
        text += " " + piece if joins else piece.lstrip() if text.endswith(":") else piece
    return text


def _piece(item: Item, unicode: bool) -> str:
    if isinstance(item, Group):
        return source([item.opening, *item.items, item.closing], unicode)
    if isinstance(item, Text):
        words = re.sub(r"[\\{}$%]", "", item.words) if unicode else escaped(item.words)
        return rf"\text{{{words}}}"
    if item in ("+", "&", r"\\") or item in RELATIONS - {":"}:
        return f" {item} "
    return item if item.isascii() or unicode else f"{{{as_math(item)}}}"


def safe(latex: str) -> str:
    return source(parse(latex))
