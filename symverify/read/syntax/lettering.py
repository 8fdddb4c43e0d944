"""Fonts, accents and text. Letters that print differently stay different."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby

from symverify.core.source import InputError, Span
from symverify.core.units import SPELLINGS
from symverify.read.scan.tokens import Token
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import Item, Items, Kind, embolden, group, is_one_name, source, span_of

_WORD_FONTS = (r"\mathrm", r"\mathit", r"\mathsf", r"\mathtt")
_AS_UPRIGHT = frozenset("TEHPdei")
"""In any upright font, these are operators or constants."""
_SILENT = frozenset(
    {"{", "}", r"\!", r"\-", r"\/", r"\xspace", r"\normalfont", r"\itshape", r"\upshape", r"\scshape"}
    | {r"\text", *v.FONTS, *v.FONT_SWITCHES, *v.INVISIBLE}
)
_IN_TEXT = {
    **dict.fromkeys((r"\%", r"\textpercent"), "%"),
    **dict.fromkeys((r"\$", r"\textdollar"), "$"),
    **dict.fromkeys((r"\textdegree", r"\degree"), "°"),
    **dict.fromkeys((r"\_", "_", r"\textunderscore"), "-"),
    **dict.fromkeys((r"\#", "#"), "♯"),
    r"\&": "&",
}
_SIGNS = {"%": r"\%", "$": r"\$", "°": r"\degree"}
_CHOICE = re.compile(r"\([A-E]\)")
_OVER_LETTERS = {r"\sim": r"\tilde", r"\land": r"\hat", ".": r"\dot", r"\cdot": r"\dot", r"\to": r"\vec"}


def text(tokens: Sequence[Token], span: Span) -> list[Item]:
    """What `\\text` holds: signs, a letter, a word or prose, perhaps after a number."""
    shown = (token for token in tokens if v.SYNONYMS.get(token.text, token.text) not in _SILENT)
    typed = "".join(" " if t.text in v.GAPS else " " * t.spaced + _IN_TEXT.get(t.text, t.text) for t in shown)
    is_bold = any(v.SYNONYMS.get(token.text, token.text) == r"\mathbf" for token in tokens)
    words = " ".join(typed.split())
    items = [] if _CHOICE.fullmatch(words) else _words(words, span, is_bold)
    return [items[0]._replace(apart=True), *items[1:]] if items and typed.startswith(" ") else items


def _words(words: str, span: Span, is_bold: bool) -> list[Item]:
    bare = words.rstrip(".")
    if not any(character.isalnum() for character in words):
        return [Item(Kind.SIGN, _SIGNS.get(one, one), span) for one in words if one != " "]
    if found := re.fullmatch(r"(\$?)(\d{1,20}(?:\.\d{1,20})?)((?:[ %°].*)?)", words, re.ASCII):
        rest = [item._replace(apart=True) for item in _words(found[3].strip(), span, is_bold)]
        return [*_words(found[1], span, is_bold), Item(Kind.NUMBER, found[2], span), *rest]
    if re.fullmatch("[A-Za-z]", bare):
        return [Item(Kind.LETTER, embolden(bare) if is_bold else rf"\mathrm{{{bare}}}", span)]
    if bare.replace(" ", "") in ("argmax", "argmin"):
        bare = bare.replace(" ", "")
    if re.fullmatch("[A-Za-z][A-Za-z0-9-]*", bare) and bare.lower() not in v.CONNECTIVES:
        return [Item(Kind.WORD, bare, span)]
    return [Item(Kind.PROSE, words, span)]


def in_font(font: str, items: Items) -> list[Item]:
    if font in _WORD_FONTS:
        return _spelled(items, font)
    changed = []
    for item in items:
        if item.kind is Kind.LETTER or (item.kind is Kind.NUMBER and item.text in ("0", "1")):
            letter = embolden(item.text) if font == r"\mathbf" else f"{font}{{{item.text}}}"
            item = item._replace(kind=Kind.LETTER, text=letter)
        elif item.kind is Kind.GROUP:
            item = item._replace(children=tuple(in_font(font, item.children)))
        changed.append(item)
    return changed


def _spelled(items: Items, font: str) -> list[Item]:
    """In these fonts a run of letters is a word. What stands in a bracket after it is its argument."""
    end = next((n for n, item in enumerate(items) if item.text in v.CLOSERS), len(items))
    found: list[Item] = []
    for is_run, run in groupby(items[:end], lambda item: item.kind is Kind.LETTER and item.text.isalpha()):
        parts = list(run)
        found += _run(parts, font) if is_run else parts
    if len(found) == 2 and found[1].text == "." and found[0].kind is not Kind.NUMBER:
        found.pop()
    return [*found, *items[end:]]


def _run(run: list[Item], font: str) -> list[Item]:
    word = "".join(item.text for item in run)
    parts = "".join(" " * item.apart + item.text for item in run).split()
    if len(parts) > 1 and all(part in SPELLINGS or part == "per" for part in parts):
        return [run[0]._replace(kind=Kind.PROSE, text=" ".join(parts), span=span_of(run))]
    if len(word) == 1 and font == r"\mathit":
        return run
    if len(word) == 1 or word in ("dx", "dy", "dz", "dt", "du"):
        font = r"\mathrm" if word[0] in _AS_UPRIGHT else font
        return [run[0]._replace(text=f"{font}{{{word[0]}}}"), *run[1:]]
    kind = Kind.PROSE if word in v.CONNECTIVES else Kind.WORD
    return [run[0]._replace(kind=kind, text=word, span=span_of(run))]


def is_letter(items: Items, movable: tuple[str, ...] = ("_",)) -> bool:
    """Whether it is one letter or word, with no other scripts than these."""
    is_named = bool(items) and items[0].kind in (Kind.LETTER, Kind.WORD)
    return is_named and all(item.kind is Kind.SCRIPT and item.text in movable for item in items[1:])


def unbraced(items: Items) -> Items:
    while len(items) == 1 and items[0].text == "{" and items[0].mark is None:
        items = items[0].children
    return items


def accented(accent: str, items: Items, span: Span) -> list[Item]:
    items = unbraced(items)
    # A bar over a power is the mean of that power, whereas a hat belongs to the letter.
    if not is_letter(items, ("_",) if accent == r"\bar" else ("_", "^")):
        return [Item(Kind.COMMAND, accent, span, (group(items, span),))]
    letter = f"{accent}{{{source(items[:1])}}}"
    return [Item(Kind.LETTER, letter, span, (items[0],), guessed=items[0].guessed), *items[1:]]


def overset(above: Items, base: Items, span: Span) -> list[Item]:
    """What is set over a letter is an accent or a label, and never a power."""
    if not is_one_name(base):
        return [*base, Item(Kind.SCRIPT, "^", span, tuple(above))]
    if source(above) in _OVER_LETTERS:
        return accented(_OVER_LETTERS[source(above)], base, span)
    label = Item(Kind.PROSE, source(above), span)
    return [*base, Item(Kind.SCRIPT, "^", span, (label,))]


def with_left_scripts(above: Items, below: Items, base: Items, span: Span) -> list[Item]:
    """A letter with scripts on its left is a name of its own."""
    if not is_one_name(base):
        raise InputError("scripts on the left are only read on a letter", span)
    label = Item(Kind.PROSE, f"{source(above)}|{source(below)}|", span)
    return [*base, Item(Kind.SCRIPT, "^", span, (label,))]
