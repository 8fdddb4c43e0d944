"""Prose as a run of words, in which a formula or a reference is one word."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symverify.read.prose.name_lists import names_listed
from symverify.read.prose.statements import Statement
from symverify.read.scan.tokens import Token, tokenize

PARAGRAPH = "¶"
END_OF_PROOF = "∎"
SENTENCE_ENDS = frozenset(".?!")
CLAUSE_BREAKS = frozenset((",", ";", ":", "(", ")", *SENTENCE_ENDS))

_ABBREVIATIONS = "eqs? eqns? cf figs? resp al vs thm lem prop sec ch def approx viz etc pp?".replace(" ", "|")
_WORD = re.compile(
    rf"(?P<paragraph>\n[ \t]*\n\s*)|(?P<dotted>(?:[a-z]\.){{2,}}|(?:[a-z]\.)+[a-z]\b|(?:{_ABBREVIATIONS})\.)"
    r"|\((?P<printed>[A-Z]?\.?\d+(?:\.\d+)*[a-z]?|\*+)\)|(?P<number>\d+(?:\.\d+)*)"
    r"|(?P<word>[^\W\d_]+(?:['’][a-z]*)?)|(?P<sign>[,;:.?!()∎□■])",
    re.IGNORECASE,
)
_NUMBER_WORDS = {"zero": "0", "one": "1", "unit": "1", "unity": "1", "two": "2"}
_SHORT_FORMS = {"let's": ("let", "us"), "cannot": ("can", "not"), "it's": ("it", "is")}
_DESCRIBING = frozenset((r"\in", r"\sim", r"\to", r"\rightarrow", r"\coloneqq", r"\ge", r"\geq", "=", ">"))


class Word(NamedTuple):
    """`keys` are what a pattern can match: the word itself, or these kinds.

    NAMES lists names and no more, and SUBJECT opens with such a list. MATH is a formula with no sign, and
    STATED an inline one with a sign. DISPLAY is displayed. VALUE is MATH, or a number in any spelling.
    WORD is any other word, but no sign.
    """

    text: str
    """In lower case. It is empty for a formula or a reference."""
    keys: tuple[str, ...]
    is_capital: bool = False
    tokens: Sequence[Token] = ()
    names: Sequence[Sequence[Token]] = ()
    statement: Statement | None = None
    label: str = ""


def plain_word(text: str, is_capital: bool = False) -> Word:
    return Word(text, (text, "WORD") if text.isalpha() else (text,), is_capital)


def reference(label: str) -> Word:
    return Word("", ("REF",), label=label)


CITATION = Word("", ("CITE",))


def words_of(prose: str) -> Iterator[Word]:
    for match in _WORD.finditer(prose):
        text, kind = match.group().lower().replace("’", "'"), match.lastgroup
        is_capital = match.group()[0].isupper()
        if kind == "printed":
            yield reference(match["printed"])
        elif kind == "number" or text in _NUMBER_WORDS:
            digits = _NUMBER_WORDS.get(text, text)
            yield Word(text, (text, "VALUE", "NUMBER"), is_capital, tokenize(digits))
        elif kind == "paragraph":
            yield plain_word(PARAGRAPH)
        elif kind == "sign":
            yield plain_word(END_OF_PROOF if text in "□■" else text)
        elif text.endswith("n't"):
            yield from (plain_word(text[:-3].replace("ca", "can"), is_capital), plain_word("not"))
        elif text in _SHORT_FORMS:
            yield from (plain_word(_SHORT_FORMS[text][0], is_capital), plain_word(_SHORT_FORMS[text][1]))
        else:
            yield plain_word(text.partition("'")[0].replace(".", ""), is_capital)


def formula_word(statement: Statement) -> Word:
    chain = statement.chain
    keys = [] if statement.is_inline else ["DISPLAY"]
    keys += ["MATH", "VALUE"] if not chain.links else ["STATED"] if statement.is_inline else []
    tokens = chain.tokens()
    if chain.links and chain.links[0].token.text not in _DESCRIBING:
        # In `0 < p < 1`, the name stands in the middle.
        names = names_listed(chain.sides[1]) if len(chain.links) == 2 else []
    else:
        names = names_listed(_before_signature(chain.sides[0])) if statement.is_inline else []
    if names:
        keys += ["SUBJECT"] if chain.links else ["SUBJECT", "NAMES"]
    return Word("", tuple(keys), tokens=tokens, names=names, statement=statement)


def _before_signature(side: Sequence[Token]) -> Sequence[Token]:
    """The `f` of `f: A → B`."""
    return next((side[:i] for i, token in enumerate(side) if token.text in (":", r"\colon")), side)
