"""The commands that steer expansion or repeat tokens: `\\csname`, `\\expandafter`, loops and their kin."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from symverify.core.source import InputError
from symverify.read.scan.stream import Stream, joined
from symverify.read.scan.tex.conditionals import constructed_name
from symverify.read.scan.tex.expander import Expander, Handler
from symverify.read.scan.tex.input import split, unbraced
from symverify.read.scan.tex.macros import braced
from symverify.read.scan.tex.standard import commands
from symverify.read.scan.tokens import Token

_LONGEST_RANGE = 200


def _expandafter(tex: Expander, command: Token) -> None:
    first, second = tex.input.take(), tex.input.take()
    if second is not None:
        kept = tex.expand(second) if second.text[0] == "\\" else second
        tex.input.push([kept] if kept else [])
    tex.push([first] if first else [], command)


def _csname(tex: Expander, command: Token) -> None:
    tex.last_constructed = command._replace(text=constructed_name(tex, command))
    tex.push([tex.last_constructed], command)


def _characters(tokens: Sequence[Token], at: Token) -> list[Token]:
    """A backslash alone would be taken for a command, and a brace or dollar sign would act."""
    spelled = {"\\": "\\textbackslash", **{sign: f"\\{sign}" for sign in "{}$%#&"}}
    return [Token(spelled.get(character, character), at.span) for character in joined(tokens)]


def _cased(change: Callable[[str], str], expands: bool, tex: Expander, command: Token) -> None:
    tokens = (
        tex.fully(tex.input.argument(command), keeps_robust=True) if expands else tex.general_text(command)
    )
    is_letter = re.compile("[A-Za-z]").fullmatch
    tex.push([t._replace(text=change(t.text)) if is_letter(t.text) else t for t in tokens], command)


def _defined(name: Token, value: Sequence[Token]) -> list[Token]:
    return [name._replace(text="\\def"), name, *braced(value, name)]


def _for(is_by_commas: bool, tex: Expander, command: Token) -> None:
    """`\\@for\\x:=a,b\\do{...}`, and `\\@tfor`, which goes by tokens."""
    name = tex.input.word(command)
    listed = tex.input.until(("\\do",), command)
    listed = listed[next((n + 1 for n, token in enumerate(listed) if token.text == "="), 0) :]
    body = tex.input.argument(command)
    items = _items(tex, listed) if is_by_commas else list(_arguments(listed, command))
    _repeat(tex, command, items, lambda item: [*_defined(name, item), *body])


def _repeat(
    tex: Expander, command: Token, items: list[list[Token]], each: Callable[[list[Token]], list[Token]]
) -> None:
    for item in reversed(items):
        tex.push(each(item), command)


def _arguments(tokens: Sequence[Token], command: Token) -> Iterator[list[Token]]:
    stream = Stream([token for token in tokens if token.text != " "])
    while stream:
        yield stream.argument(command)


def _items(tex: Expander, tokens: list[Token]) -> list[list[Token]]:
    """A list with commas, or one macro that holds one."""
    if len(tokens) == 1 and tokens[0].text[0] == "\\":
        with tex.input.only():
            kept = tex.expand(tokens[0])
            tokens = [kept] if kept else tex.input.pending[::-1]
    return [unbraced(item) for item in split(tokens) if item]


def _for_list(tex: Expander, command: Token) -> None:
    handler, items = (
        tex.input.argument(command),
        [item for item in split(tex.input.argument(command)) if item],
    )
    _repeat(tex, command, items, lambda item: [*handler, *braced(unbraced(item), command)])


def _foreach(tex: Expander, command: Token) -> None:
    """TikZ's loop, over a list that is written out or a range such as `1,...,5`. Each round is a group."""
    head = tex.input.until(("i", "n"), command, is_short=True)
    names = [token for token in head if token.text[0] == "\\"]
    items = _ranges_filled(_items(tex, tex.input.argument(command)), tex, command)
    if items is None or any(token.text == "[" for token in head) or tex.input.peek() != "{":
        items = [[]]
        for name in names:
            tex.distrust(name.text, "this kind of \\foreach is not understood")
        names = []
    body = tex.input.argument(command) if tex.input.peek() == "{" else []

    def one_round(item: list[Token]) -> list[Token]:
        values = zip(names, split(item, "/"), strict=False)
        defined = [token for name, value in values for token in _defined(name, value)]
        return [Token("\\begingroup", command.span), *defined, *body, Token("\\endgroup", command.span)]

    _repeat(tex, command, items, one_round)


def _ranges_filled(items: list[list[Token]], tex: Expander, at: Token) -> list[list[Token]] | None:
    if [joined(item) for item in items[-2:-1]] != ["..."]:
        return None if any("..." in joined(item) for item in items) else items
    *firsts, _, last = (tex.string(item) for item in items)
    ends = (*firsts, last)
    if all(re.fullmatch(r"-?[0-9]{1,6}", end) for end in ends):
        values, spell = [int(end) for end in ends], str
    elif all(re.fullmatch("[A-Za-z]", end) for end in ends):
        values, spell = [ord(end) for end in ends], chr  # type: ignore[assignment]
    else:
        return None
    stride = values[-2] - values[-3] if len(values) > 2 else 1 if values[-1] >= values[0] else -1
    if not firsts or not stride or abs(values[-1] - values[0]) > _LONGEST_RANGE * abs(stride):
        return None
    filled = [*values[:-2], *range(values[-2], values[-1] + (1 if stride > 0 else -1), stride)]
    return [[Token(character, at.span) for character in spell(value)] for value in filled]


def _ensuremath(tex: Expander, command: Token) -> None:
    inside = tex.input.argument(command)
    edges = [] if tex.in_math else [command._replace(text=f"\\{edge} math") for edge in ("begin", "end")]
    tex.push([*edges[:1], *inside, *edges[1:]], command)


def _endinput(tex: Expander, _: Token) -> None:
    """The rest of its line is still read."""
    tex.input.lexer.end = tex.input.lexer.line_end()


def _stray(tex: Expander, command: Token) -> None:
    if tex.in_math:
        raise InputError(f"this {command.text} closes nothing", command.span)


EXPANDABLE: dict[str, Handler] = {
    "\\expandafter": _expandafter,
    "\\csname": _csname,
    "\\noexpand": lambda tex, _: tex.input.take(),
    "\\expanded": lambda tex, c: tex.push(tex.fully(tex.general_text(c), keeps_robust=True), c),
    "\\string": lambda tex, c: tex.push(_characters([tex.input.take() or c], c), c),
    "\\detokenize": lambda tex, c: tex.push(_characters(tex.general_text(c), c), c),
    "\\endinput": _endinput,
}
COMMANDS: dict[str, Handler] = {
    **dict.fromkeys(commands("relax protect"), lambda *_: None),
    "\\unexpanded": lambda tex, command: tex.push(tex.general_text(command), command),
    "\\uppercase": partial(_cased, str.upper, False),
    "\\lowercase": partial(_cased, str.lower, False),
    "\\MakeUppercase": partial(_cased, str.upper, True),
    "\\MakeLowercase": partial(_cased, str.lower, True),
    "\\@for": partial(_for, True),
    "\\@tfor": partial(_for, False),
    "\\forcsvlist": _for_list,
    "\\foreach": _foreach,
    "\\ensuremath": _ensuremath,
    "\\endcsname": _stray,
    "\\begingroup": lambda tex, _: tex.state.enter("\\begingroup"),
    "\\endgroup": lambda tex, _: tex.state.leave("\\begingroup"),
}
