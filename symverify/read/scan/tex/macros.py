"""A macro: the arguments that it takes, in any of TeX's, LaTeX's and xparse's ways, and its body."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from symverify.core.source import InputError
from symverify.read.scan.stream import Stream, joined
from symverify.read.scan.tex.input import Input, MissingArgumentError, split, unbraced
from symverify.read.scan.tokens import NOWHERE, Token

NO_VALUE, TRUE, FALSE = "\\NoValue", "\\BooleanTrue", "\\BooleanFalse"

_DRAWING = frozenset(
    f"\\{name}" for name in "mathpalette setbox sbox ooalign mathaccent aftergroup afterassignment".split()
)
_BINDING = frozenset(f"\\{name}" for name in "def edef gdef xdef let futurelet ifx @for @tfor".split())


class Parameter(NamedTuple):
    kind: str
    """xparse's m, o (also d, r, g), t (also s), e, u, v or b; or `[` for LaTeX's unnested option."""
    marks: tuple[str, ...] = ()
    """The delimiters, or the name of the environment whose body it is."""
    default: tuple[Token, ...] = (Token(NO_VALUE, NOWHERE),)
    parts: tuple[int, str] | None = None
    """Into how many groups the argument is split, with 0 for any number, and at which token."""


class Macro(NamedTuple):
    body: tuple[Token | int, ...]
    """A number stands for that argument, counted from 0."""
    parameters: tuple[Parameter, ...] = ()
    prefix: tuple[str, ...] = ()
    """What must follow the name, before the first argument."""
    is_robust: bool = False
    """Whether `\\edef` leaves it alone."""
    keeps_places: bool = False
    """Whether the body is part of the document, rather than standing where the macro is used."""
    internals: frozenset[str] = frozenset()
    """The commands of its body that have `@` in their names or build boxes."""

    def spelling(self) -> tuple[object, ...]:
        """What `\\ifx` compares."""
        body = tuple(part if isinstance(part, int) else part.text for part in self.body)
        return body, self.prefix, tuple(parameter[:2] for parameter in self.parameters)


Meaning = Macro | str
"""A string is the character or built-in command that a name stands for. An unknown one stands for itself."""

MANDATORY = Parameter("m")
STAR = Parameter("t", ("*",))
OPTION = Parameter("[", ("[", "]"))


def macro(
    tokens: Sequence[Token],
    parameters: Sequence[Parameter] = (),
    *,
    unnumbered: int = 0,
    is_robust: bool = False,
) -> Macro:
    """The first `unnumbered` parameters are read, but `#1` is the one after them."""
    body: list[Token | int] = []
    position = 0
    while position < len(tokens):
        token = tokens[position]
        position += 1
        following = tokens[position].text if token.text == "#" and position < len(tokens) else ""
        if "1" <= following <= "9" and int(following) + unnumbered <= len(parameters):
            body.append(int(following) + unnumbered - 1)
            position += 1
        else:
            body.append(token)
            position += following == "#"
    return Macro(tuple(body), tuple(parameters), is_robust=is_robust, internals=_internals(tokens))


def _internals(tokens: Sequence[Token]) -> frozenset[str]:
    used = {t.text for t in tokens if t.text in _DRAWING or ("@" in t.text and t.text[0] == "\\")}
    bound = {name.text for command, name in pairwise(tokens) if command.text in _BINDING} if used else ()
    return frozenset(used.difference(bound))


def draws(found: Macro) -> bool:
    return not found.internals.isdisjoint(_DRAWING)


def expansion(found: Macro, use: Token, source: Input) -> list[Token]:
    """Takes the arguments from the input. The tokens of the body are placed where the macro is used."""
    for text in found.prefix:
        if not source.accept(text):
            raise MissingArgumentError(f"{use.text} must be followed by {text}", use.span)
    arguments = arguments_for(found.parameters, use, source) if found.parameters else []
    span, tokens = use.span, []
    for part in found.body:
        if isinstance(part, int):
            tokens += arguments[part]
        elif found.keeps_places or part.text[0] in " %":
            tokens.append(part)
        else:
            tokens.append(Token(part.text, span, part.spaced if tokens else use.spaced))
    return tokens


def arguments_for(parameters: Sequence[Parameter], use: Token, source: Input) -> list[list[Token]]:
    found: dict[int, list[Token] | None] = {}
    for position, parameter in enumerate(parameters):
        if parameter.kind != "e":
            found[position] = _argument(parameter, use, source)
            continue
        # Subscripts and superscripts come in any order.
        waiting = {p.marks[0]: n for n, p in enumerate(parameters) if p.kind == "e" and n not in found}
        while (mark := source.peek()) in waiting:
            source.accept(mark)
            found[waiting.pop(mark)] = source.argument(use)
    return [_value(parameter, found.get(position), use) for position, parameter in enumerate(parameters)]


def _argument(parameter: Parameter, use: Token, source: Input) -> list[Token] | None:
    kind, marks = parameter.kind, parameter.marks
    if kind == "m":
        return source.argument(use)
    if kind in "o[":
        return source.optional(*marks, nests=kind == "o")
    if kind == "t":
        return [Token(TRUE if source.accept(marks[0]) else FALSE, use.span)]
    if kind == "u":
        inside = unbraced(source.until(marks, use))
        source.push([Token("{", use.span)] if marks[-1] == "{" else [])
        return inside
    return _verbatim(use, source) if kind == "v" else _environment_body(marks[0], use, source)


def _value(parameter: Parameter, given: list[Token] | None, use: Token) -> list[Token]:
    if given is None:
        return [token._replace(span=use.span) for token in parameter.default]
    if parameter.parts is None:
        return given
    count, separator = parameter.parts
    parts = split(given, separator)
    parts += [[Token(NO_VALUE, use.span)]] * (count - len(parts))
    return [token for part in parts for token in braced(part, use)]


def braced(tokens: Sequence[Token], at: Token) -> list[Token]:
    return [Token("{", at.span), *tokens, Token("}", at.span)]


def _verbatim(use: Token, source: Input) -> list[Token]:
    if not source.pending and (found := source.lexer.verbatim()) is not None:
        return found
    if source.peek() == "{":
        return source.argument(use)
    return source.until((source.word(use).text,), use, is_short=True)


def _environment_body(name: str, use: Token, source: Input) -> list[Token]:
    """The `\\end` is left to be read."""
    mark, taken = source.mark(), list[Token]()
    named, depth = f"{{{name}}}", 1
    while (token := source.take()) is not None:
        taken.append(token)
        if token.text == "}" and len(taken) > len(named) and joined(taken[-len(named) :]) == named:
            edge = taken[-len(named) - 1].text
            depth += (edge == "\\begin") - (edge == "\\end")
            if not depth:
                source.push(taken[-len(named) - 1 :])
                return taken[: -len(named) - 1]
    source.rewind(mark, taken)
    raise InputError(f"this \\begin{{{name}}} is never closed", use.span)


def signature(tokens: Sequence[Token], at: Token, environment: str = "") -> Iterator[Parameter]:
    """The parameters that xparse's letters ask for. Raises `InputError` at one that is not understood."""
    letters = Stream([token for token in tokens if token.text not in (" ", "+", "!", "\\par")])
    parts = None
    while letters:
        letter = letters.take().text
        if letter == "=":
            letters.argument(at)
        elif letter == ">":
            parts = _processor(Stream(letters.argument(at)), at)
        else:
            yield from (
                found._replace(parts=parts) for found in _parameters(letter, letters, at, environment)
            )
            parts = None


def _parameters(letter: str, letters: Stream, at: Token, environment: str) -> Iterator[Parameter]:
    kind = letter.lower()
    if kind == "e":
        marks = letters.argument(at)
        defaults = Stream(letters.argument(at) if letter == "E" else ())
        for mark in marks:
            found = Parameter("e", (mark.text,))
            yield found._replace(default=tuple(defaults.argument(at))) if defaults else found
        return
    if kind in ("d", "r"):
        found = Parameter("o", (joined(letters.argument(at)), joined(letters.argument(at))))
    elif kind in ("t", "u"):
        found = Parameter(kind, tuple(token.text for token in letters.argument(at)) or ("\\relax",))
    elif kind in _PLAIN_LETTERS:
        found = Parameter("b", (environment,)) if kind == "b" else _PLAIN_LETTERS[kind]
    else:
        raise InputError(f"the argument type {letter} is not understood", at.span)
    yield found._replace(default=tuple(letters.argument(at))) if letter.isupper() else found


_PLAIN_LETTERS = {
    "m": MANDATORY,
    "s": STAR,
    "o": Parameter("o", ("[", "]")),
    "g": Parameter("o", ("{", "}")),
    "l": Parameter("u", ("{",)),
    "v": Parameter("v"),
    "b": Parameter("b"),
}


def _processor(call: Stream, at: Token) -> tuple[int, str] | None:
    name = joined(call.argument(at))
    if name == "\\TrimSpaces":
        return None
    count = joined(call.argument(at)) if name == "\\SplitArgument" else ""
    if name != "\\SplitList" and not (len(count) == 1 and "0" <= count <= "9"):
        raise InputError(f"the argument processor {name} is not understood", at.span)
    return int(count or -1) + 1, joined(call.argument(at))
