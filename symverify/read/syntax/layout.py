"""Taking a display out of its wrapping: the environments, boxes and labels that only lay it out."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from symverify.core.source import InputError
from symverify.read.scan.pieces import DISPLAY_ENVIRONMENTS
from symverify.read.scan.stream import Stream, joined
from symverify.read.scan.tokens import Token, spell
from symverify.read.syntax.respelling import respelled
from symverify.read.syntax.signs import ARROWS, PAIRS, is_sign

ROW = "\\\\"
_LAYOUTS = DISPLAY_ENVIRONMENTS | {"aligned", "alignedat", "split", "gathered", "multlined", "subequations"}
_TABLES = ("array", "cases", "dcases", "rcases", "matrix")
_WITH_COLUMNS = ("alignat", "alignedat", "xalignat", "array", "IEEEeqnarray", "empheq")
_DROPPED = {
    **dict.fromkeys(("nonumber", "notag", "displaystyle", "textstyle", "displaybreak", "hline", "hfill"), 0),
    **dict.fromkeys(("small", "footnotesize", "scriptsize", "large", "Large", "blacksquare", "qed"), 0),
    **dict.fromkeys(("vspace", "phantom", "hphantom", "vphantom", "footnote", "color", "require"), 1),
    **dict.fromkeys(("refstepcounter", "stepcounter", "noalign"), 1),
    **dict.fromkeys(("addtocounter", "setcounter", "setlength"), 2),
}
_BOXES = {
    **dict.fromkeys(("boxed", "Aboxed", "mathrel", "mathbin", "underline", "smash", "mathclap"), 0),
    **dict.fromkeys(("textcolor", "mathcolor", "colorbox"), 1),
}
_LABELLED_ARROWS = {"xrightarrow": r"\to", "xRightarrow": r"\implies", "xLeftrightarrow": r"\iff"}
_OVERLAYS = ("only", "onslide", "uncover", "visible", "alert")
_SIZED = re.compile(r"\\(?:left|right|middle|[Bb]igg?[lrm]?)")
_DIMENSION = re.compile(r"-?[\d.]*(?:pt|em|ex|mm|cm|in|mu|\\[a-z]+skip|\\jot)")
_RESPELLED = {r"\cr": ROW, r"\newline": ROW, r"\lbrace": r"\{", r"\rbrace": r"\}", r"\qquad": r"\quad"}


@dataclass(frozen=True)
class Tag:
    """A `\\label`, or the words of a `\\tag`."""

    label: str = ""
    words: str = ""


Item = Token | Tag | list[Token]
"""A list is a group in braces, or an environment that stands for a value."""


def unwrap(tokens: Sequence[Token], environment: str = "") -> list[Item]:
    stream = Stream(respelled(tokens))
    items: list[Item] = []
    if environment.startswith(_WITH_COLUMNS):
        _skip_columns(stream)
    while stream:
        if stream.peek() == "{":
            _group(stream, items)
            continue
        token = stream.take()
        try:
            _token(token, stream, items)
        except InputError:
            # The grammar says what is wrong with it, for the one side that holds it.
            items.append(token)
    return items


def text_of(item: Item | None) -> str:
    return item.text if isinstance(item, Token) else ""


def _last(items: list[Item], back: int = 1) -> str:
    return text_of(items[-back]) if len(items) >= back else ""


def _token(token: Token, stream: Stream, items: list[Item]) -> None:
    name = token.text[1:] if token.text[0] == "\\" else ""
    if name in _DROPPED or name in ("label", "tag", "hspace"):
        stream.accept("*")
        arguments = [_argument(token, stream) for _ in range(_DROPPED.get(name, 1))]
        if name in ("label", "tag"):
            items.append(Tag(joined(arguments[0])) if name == "label" else Tag(words=spell(arguments[0])))
        elif name == "hspace" and not joined(arguments[0]).startswith("-"):
            items.append(token._replace(text=r"\quad"))
    elif token.text == "(" and stream.peek() == r"\#":  # A label in bookdown.
        stream.put_back([token])
        items.append(Tag(joined(stream.enclosed(")")[1:])))
    elif name in _LABELLED_ARROWS:
        stream.optional()
        _argument(token, stream)
        items.append(token._replace(text=_LABELLED_ARROWS[name]))
    elif name in _OVERLAYS:
        if stream.peek() == "<":
            stream.enclosed(">")
        stream.put_back(_argument(token, stream) if stream.peek() == "{" else [])
    elif name in _BOXES and stream.peek() == "{":
        groups = [stream.group() for _ in range(_BOXES[name] + 1) if stream.peek() == "{"]
        if _holds_statement(groups[-1][1:-1]):
            stream.put_back(groups[-1][1:-1])
        else:
            items.append([token, *(part for group in groups for part in group)])
    elif name == "begin":
        _environment(token, stream, items)
    elif name == "end":
        _argument(token, stream)
    else:
        items.append(_normalised(token, stream, items))


def _argument(command: Token, stream: Stream) -> list[Token]:
    """Unlike `Stream.argument`, this loses nothing if the group is never closed."""
    if stream.peek() != "{":
        return stream.argument(command)
    group = stream.group()
    if not _is_balanced(group):
        stream.put_back(group)
        raise InputError("this { is never closed", group[0].span)
    return group[1:-1]


def _normalised(token: Token, stream: Stream, items: list[Item]) -> Token:
    if token.text == ROW:
        stream.accept("*")
        ahead = "".join(stream.peek(i) for i in range(12)) if stream.peek() == "[" else ""
        if _DIMENSION.fullmatch(ahead[1:].partition("]")[0]):
            stream.optional()
    elif token.text in "<>" and _SIZED.fullmatch(_last(items)):
        return token._replace(text=r"\langle" if token.text == "<" else r"\rangle")
    elif token.text + stream.peek() in PAIRS:
        second = stream.take()
        if not second.spaced or token.text == ":":
            return Token(PAIRS[token.text + second.text], token.span.through(second.span), token.spaced)
        stream.put_back([second])
    elif token.text == r"\not" and is_sign(stream.peek()):
        return token._replace(text=r"\ne" if stream.take().text == "=" else r"\nleq")
    return token._replace(text=_RESPELLED[token.text]) if token.text in _RESPELLED else token


def _group(stream: Stream, items: list[Item]) -> None:
    group = stream.group()
    if not _is_balanced(group):
        items.append(group[0])
        stream.put_back(group[1:])
        return
    before = _last(items)
    is_argument = bool(items) and not (is_sign(before) or before in ("&", ROW, r"\quad", *ARROWS))
    if len(group) == 2 and not is_argument:
        if stream.peek() in ("^", "_"):
            items.append(group)
    elif not is_argument and _holds_statement(group[1:-1]):
        stream.put_back(group[1:-1])
    else:
        items.append(group)


def _is_balanced(group: list[Token]) -> bool:
    return sum((token.text == "{") - (token.text == "}") for token in group) == 0


def _holds_statement(tokens: list[Token]) -> bool:
    """Whether a sign stands outside all braces and round or square brackets."""
    depth = 0
    for token in tokens:
        depth += (token.text in "{([") - (token.text in "})]")
        if depth == 0 and (is_sign(token.text) or token.text in ARROWS):
            return True
    return False


def _environment(begin: Token, stream: Stream, items: list[Item]) -> None:
    opening = stream.group() if stream.peek() == "{" else []
    name = joined(opening[1:-1])
    body: list[Token] = []
    depth = 1
    while stream and depth:
        body.append(stream.take())
        depth += (body[-1].text == r"\begin") - (body[-1].text == r"\end")
    closing = stream.group() if stream.peek() == "{" else []
    brace = 2 if _last(items, 2) == r"\left" and _last(items) in (r"\{", ".") else 0
    before = _last(items, brace + 1)
    opens_statement = (
        len(items) == brace or before in (ROW, r"\quad", ",", *ARROWS) or isinstance(items[-1], Tag)
    )
    is_system = opens_statement and (name in _LAYOUTS or (name in _TABLES and _holds_statement(body)))
    if not is_system and (brace or name not in _LAYOUTS):
        items.append([begin, *opening, *body, *closing])
        return
    if brace:
        del items[-2:]
        if stream.accept(r"\right") and stream:
            stream.take()
    inside = Stream(body if depth else body[:-1])
    if inside.peek() == "[" and inside.peek(2) == "]" and inside.peek(1) in "tbc":
        inside.optional()
    if name.startswith(_WITH_COLUMNS):
        _skip_columns(inside)
    stream.put_back([inside.take() for _ in range(len(inside))])


def _skip_columns(stream: Stream) -> None:
    if stream.peek() == "[":
        while stream and stream.take().text != "]":
            pass
    if stream.peek() == "{":
        stream.group()
