"""A display as a flat run of marks: operands, signs, arrows, breaks and words."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import takewhile

from symverify.core.units import SPELLINGS
from symverify.read.scan.stream import joined
from symverify.read.scan.tokens import Token, spell
from symverify.read.syntax.layout import ROW, Item, Tag, text_of
from symverify.read.syntax.signs import ARROWS, Arrow, Link, is_sign, link

OPERATORS = frozenset(
    (
        "+",
        "-",
        "/",
        "*",
        r"\times",
        r"\cdot",
        r"\pm",
        r"\mp",
        r"\div",
        r"\odot",
        r"\otimes",
        r"\circ",
        r"\bmod",
    )
)
SPACES = frozenset((r"\,", r"\;", r"\:", r"\!", "\\ ", r"\>", r"\enspace", r"\thinspace", r"\space"))
_OPENERS = frozenset(("(", "[", r"\{", r"\langle", r"\lbrack", r"\lfloor", r"\lceil", r"\llbracket"))
_CLOSERS = frozenset((")", "]", r"\}", r"\rangle", r"\rbrack", r"\rfloor", r"\rceil", r"\rrbracket"))
_STACKED = (r"\overset", r"\stackrel", r"\underset")
_TEXT = re.compile(r"\\(?:text(?:rm|it|bf|sf|up|normal|sc)?|[mh]box|emph|(?:short)?intertext)")
_CONNECTIVE = re.compile(
    r"(?i)[\s,.;(]*(?:and|or|if|iff|for|where|when|whence|with|since|because|so|then|thus|hence|therefore|now|"
    r"let|but|as|at|by|from|using|given|provided|i\.e\.|s\.t\.|subject to|such that|otherwise)(?![a-z])"
)
_ACTS = re.compile(r"\b(?:of|than|from|into|per|twice|half|double|remainder|negative)$|^[Rr]$")
_NOUNS = re.compile(r"[a-z][a-z-]*(?: [A-Za-z-]+)*|[A-Za-z]{1,3}")
_NO_NOUN = re.compile(
    r"(?:is|are|was|has|does|not?|holds|which|that|to|on|also|always|approx|almost|about|up|true|false|"
    r"everywhere|elsewhere|else|yields|gives|implies|means|unless|until|whenever|only|[a-z]+ly)\b"
)
_FRACTIONS = (r"\frac", r"\tfrac", r"\dfrac")
_UPRIGHT_PROSE = re.compile(r"and|or|if|for|where|when|with|since|otherwise|\w+:")
_WORD_COMMANDS = {r"\because": "because", r"\forall": "for all", r"\exists": "for some"}
_WORD_COMMANDS |= {r"\lor": "or", r"\land": "and", r"\checkmark": ""}


@dataclass(frozen=True)
class Words:
    """Prose within a display, and the formulas within that, each with the prose before it."""

    text: str
    formulas: tuple[tuple[str, tuple[Token, ...]], ...] = ()


Operand = list[Token]
Mark = Operand | Link | Arrow | Words | Tag | str
"""A string is a break: `&`, `\\\\`, `\\quad`, `,` or `:`."""


def marks_of(items: list[Item]) -> list[Mark]:
    items = _with_angle_brackets(items)
    closers = _matching_brackets(items)
    marks: list[Mark] = []
    position = 0
    while position < len(items):
        end = closers.get(position)
        if end is None:
            position = _read_mark(items, position, marks)
        else:
            marks.append([token for item in items[position : end + 1] for token in _tokens(item)])
            position = end + 1
    return marks


def is_operator(mark: Mark | None) -> bool:
    return isinstance(mark, list) and mark[0].text in OPERATORS


def is_space(mark: Mark) -> bool:
    return isinstance(mark, Tag) or (isinstance(mark, list) and mark[0].text in SPACES)


def _tokens(item: Item) -> list[Token]:
    return [] if isinstance(item, Tag) else item if isinstance(item, list) else [item]


def _read_mark(items: list[Item], position: int, marks: list[Mark]) -> int:
    """Appends the mark that starts here, and returns where the next one does."""
    item = items[position]
    text = text_of(item)
    following = items[position + 1 : position + 3]
    if isinstance(item, Tag):
        marks.append(item)
    elif isinstance(item, list) or (position and text_of(items[position - 1]) in ("^", "_")):
        marks.append(_tokens(item))
    elif text in _STACKED and len(following) == 2 and (sign := _sign_under(item, *following)):
        marks.append(sign)
        return position + 3
    elif is_sign(text):
        has_note = len(following) == 2 and text_of(following[0]) in ("^", "_")
        marks.append(link(item, _tokens(following[1]) if has_note else None))
        return position + 1 + 2 * has_note
    elif following and isinstance(following[0], list) and _is_text(text, following[0]):
        _read_text(item, following[0], items[position + 2 : position + 6], marks)
        return position + 2
    elif text == ":" and _is_ratio(items[position - 1 : position + 2]):
        marks.append([item])
    else:
        marks.append(_plain_mark(item))
    return position + 1


def _is_ratio(around: list[Item]) -> bool:
    return len(around) == 3 and text_of(around[0]).isdigit() and text_of(around[2]).isdigit()


def _is_text(command: str, group: list[Token]) -> bool:
    """Upright type mostly holds a name, but also stands in for `\\text`."""
    return bool(
        _TEXT.fullmatch(command) or (command == r"\mathrm" and _UPRIGHT_PROSE.fullmatch(_letters(group)))
    )


def _letters(group: list[Token]) -> str:
    return "".join(token.text for token in group[1:-1] if token.text not in SPACES)


def _plain_mark(token: Token) -> Mark:
    if token.text in _WORD_COMMANDS:
        return Words(_WORD_COMMANDS[token.text])
    if token.text == ";":
        return ","
    return token.text if token.text in (",", ":", "&", ROW, r"\quad") else ARROWS.get(token.text, [token])


def _sign_under(command: Token, above: Item, below: Item) -> Link | Arrow | None:
    inside = [token for token in _tokens(below) if token.text not in "{}"]
    text = r"\coloneqq" if joined(inside) == ":=" else joined(inside)
    if not is_sign(text):
        return ARROWS.get(text)
    return link(Token(text, command.span.through(_tokens(below)[-1].span)), _tokens(above))


def _read_text(command: Token, group: list[Token], following: list[Item], marks: list[Mark]) -> None:
    """`\\text` holds a name, such as `var` or `total cost`, or else prose."""
    text = _letters(group) if command.text == r"\mathrm" else spell(group)[1:-1]
    if not text.strip():
        return
    before = next((mark for mark in reversed(marks) if not is_space(mark)), ROW)
    after = next((item for item in following if text_of(item) not in ("&", *SPACES)), None)
    if _belongs_to_number(text.strip(), marks, after):
        marks.append([command, *group])
        return
    is_prose = bool(_CONNECTIVE.match(text)) or text.strip()[0] in ",.;:(-" or "intertext" in command.text
    is_prose = is_prose and not (is_operator(before) and text.strip().startswith("("))
    if not is_prose and not (isinstance(before, Link) or is_operator(before)):
        is_phrase = " " in text or "$" in text or text.endswith(":")
        takes_part = is_sign(text_of(after)) or text_of(after) in ("^", "_", *OPERATORS)
        if isinstance(before, list):
            is_prose = is_phrase and not (takes_part and " " not in text.strip())
        else:
            is_prose = not takes_part and (is_phrase or after is None or text_of(after) == ROW)
    if not is_prose:
        marks.append([command, *group])
    elif "intertext" in command.text:
        marks += [ROW, _words(group[1:-1]), ROW]
    else:
        marks.append(_words(group[1:-1]))


def _belongs_to_number(text: str, marks: list[Mark], after: Item | None) -> bool:
    """Whether dropping the words would change a value: they are its unit, or act on it as "half of" does."""
    side = list(takewhile(lambda mark: isinstance(mark, list), reversed(marks[-40:])))
    operands = [mark for mark in side if isinstance(mark, list) and not is_space(mark)]
    following, words = text_of(after), text.rstrip(".,").replace("/", " ").split()
    is_before_number = following.isdigit() or following in (r"\frac", r"\$")
    if is_before_number and not _CONNECTIVE.match(text) and _ACTS.search(text):
        return True
    is_between = is_before_number and bool(operands) and operands[0][-1].text.isdigit() and len(words) == 1
    if (
        is_between
        and len(words[0]) < 4
        and words[0].isalpha()
        and not (_CONNECTIVE.match(text) or _NO_NOUN.match(text))
    ):
        return True
    if not operands or is_operator(operands[0]) or not words or len(words) > 4 or "$" in text:
        return False
    if words[0] in SPELLINGS and all(word.isalpha() for word in words) and not _CONNECTIVE.match(text):
        return words[0] != "in" or (len(words) == 1 and not following.isalpha() and following != r"\mathbb")
    if words[0] in (r"\%", "°C", "°F") or (
        words[0] == "and" and following in _FRACTIONS and _is_whole(operands)
    ):
        return True
    if not _NOUNS.fullmatch(" ".join(words)) or _CONNECTIVE.match(text) or _NO_NOUN.match(text):
        return False
    is_numeric = not any(mark[0].text.isalpha() and len(mark) == 1 for mark in operands)
    return is_sign(following) or following in OPERATORS or (is_numeric and not following.isalnum())


def _is_whole(side: list[Operand]) -> bool:
    return all(mark[0].text.isdigit() for mark in side)


def _words(tokens: list[Token]) -> Words:
    runs: list[list[Token]] = [[]]
    for token in tokens:
        if token.text in ("$", r"\(", r"\)"):
            runs.append([])
        else:
            runs[-1].append(token)
    formulas = tuple((spell(runs[i - 1]), tuple(runs[i])) for i in range(1, len(runs), 2))
    return Words(" ".join(map(spell, runs[::2])), formulas)


def _matching_brackets(items: list[Item]) -> dict[int, int]:
    """Where each bracket closes. One left open before an aligned sign never does, and hides nothing."""
    closers: dict[int, int] = {}
    opened: list[int] = []
    texts = [ROW, *map(text_of, items), ""]
    for position, text in enumerate(texts[1:-1]):
        if text in _OPENERS:
            opened.append(position)
        elif text in _CLOSERS and opened:
            closers[opened.pop()] = position
        elif (is_sign(text) or text in ARROWS) and (
            texts[position] in ("&", ROW) or texts[position + 2] == "&"
        ):
            opened.clear()
    return closers


def _with_angle_brackets(items: list[Item]) -> list[Item]:
    """A `<` with nothing to its left opens an average, as in `<E>`."""
    result = list(items)
    opened: list[int] = []
    before = ROW
    for position, item in enumerate(items):
        text = text_of(item)
        if text == "<" and (position == 0 or before in OPERATORS or before in "=(>"):
            opened.append(position)
        elif text == ">" and opened:
            for at, name in ((opened.pop(), r"\langle"), (position, r"\rangle")):
                result[at] = _tokens(items[at])[0]._replace(text=name)
        if text != "&":
            before = text or "{}"
    return result
