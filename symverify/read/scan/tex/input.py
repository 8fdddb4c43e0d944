"""The tokens still to be read, from macros and from nested files, and taking arguments from them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from symverify.core.source import InputError, Span
from symverify.read.scan.tex.lexer import PARAGRAPH, Lexer, Mark
from symverify.read.scan.text import Text
from symverify.read.scan.tokens import NOWHERE, Token

_NOTHING = Text("", "")
_FIRST_CREDIT = 300_000


class MissingArgumentError(InputError):
    """Outside mathematics this is no fault: the macro is being handed to a command that we do not know."""


class ExhaustedError(Exception):
    """The work allowed for a document has run out. Unlike an `InputError`, this ends its scan."""

    message = "the rest is not read: macros, includes or unclosed arguments make too many tokens for its size"

    def __init__(self, at: Span | None) -> None:
        super().__init__(self.message)
        self.at = at


class _Outer(NamedTuple):
    lexer: Lexer
    pending: list[Token]
    on_leaving: Callable[[], None] | None
    """`None` if reading stops at the end of the inner text, rather than going on here."""


class Input:
    def __init__(self) -> None:
        self.lexer = self._no_text = Lexer(_NOTHING, {})
        self.pending: list[Token] = []
        """What macros have left to be read before the text goes on, last token first."""
        self.credit = _FIRST_CREDIT
        """The tokens that may still be made or read twice. Each new file adds some, so the work is linear."""
        self.stops_at_paragraph = False
        self._outer: list[_Outer] = []

    def spend(self, tokens: int) -> None:
        self.credit -= tokens
        if self.credit < 0:
            lexers = (self.lexer, *(outer.lexer for outer in reversed(self._outer)))
            places = (lexer.text.span(lexer.position, lexer.position) for lexer in lexers if lexer.text.file)
            raise ExhaustedError(next(places, None))

    def enter(self, lexer: Lexer, on_leaving: Callable[[], None] | None) -> None:
        self._outer.append(_Outer(self.lexer, self.pending, on_leaving))
        self.lexer, self.pending = lexer, []

    def leave(self) -> bool:
        """Goes on after an included file. `False` if the text that has ended is read for its own sake."""
        if not self._outer or self._outer[-1].on_leaving is None:
            return False
        self.lexer, self.pending, on_leaving = self._outer.pop()
        assert on_leaving is not None
        on_leaving()
        return True

    @contextmanager
    def only(self, tokens: Sequence[Token] = (), lexer: Lexer | None = None) -> Iterator[None]:
        """Meanwhile the input ends after these tokens and this text."""
        self.enter(lexer or self._no_text, None)
        self.push(tokens)
        try:
            yield
        finally:
            while self.leave():
                pass
            self.lexer, self.pending, _ = self._outer.pop()

    def abandon(self) -> None:
        """Nothing more is read of this file."""
        self.pending.clear()
        self.lexer.seek(self.lexer.end)

    def take(self) -> Token | None:
        """`None` at the end of a file: no argument reaches past it."""
        return self.pending.pop() if self.pending else self.lexer.token()

    def push(self, tokens: Sequence[Token]) -> None:
        self.pending.extend(reversed(tokens))

    def peek(self) -> str:
        """The next token that is no space."""
        for token in reversed(self.pending):
            if token.text != " ":
                return token.text
        return self.lexer.peek()

    def words(self) -> tuple[str, Span] | None:
        """The plain text that comes next, and its place."""
        pending = self.pending
        if not pending:
            return self.lexer.words()
        taken = []
        while pending and len(pending[-1].text) == 1 and pending[-1].text not in "{}$&~^":
            taken.append(pending.pop())
        placed = [token.span for token in taken if token.text != " "] or [NOWHERE]
        return ("".join(token.text for token in taken), placed[0].through(placed[-1])) if taken else None

    def follows(self, text: str) -> bool:
        """Whether this character comes next, with not even a space before it."""
        lexer = self.lexer
        if self.pending:
            return self.pending[-1].text == text
        return lexer.content.startswith(text, lexer.position, lexer.end)

    def word(self, command: Token) -> Token:
        """The next token that is no space."""
        while (token := self.take()) is not None:
            if token.text != " ":
                return token
        raise MissingArgumentError(f"{command.text} lacks an argument", command.span)

    def accept(self, text: str) -> Token | None:
        if self.peek() != text:
            return None
        while (token := self.take()) is not None and token.text == " ":
            pass
        return token

    def argument(self, command: Token) -> list[Token]:
        """One token, or what stands between braces."""
        token = self.word(command)
        comments = []
        while token.text[0] == "%" and len(token.text) > 1:
            comments.append(token)
            token = self.word(command)
        try:
            if token.text == "}" or (self.stops_at_paragraph and token.text in (PARAGRAPH, "$", "\\]")):
                raise MissingArgumentError(f"{command.text} lacks an argument", command.span)
            return [*comments, *(self.until(("}",), token) if token.text == "{" else [token])]
        except InputError:
            self.push([*comments, token])
            raise

    def optional(self, opener: str = "[", closer: str = "]", *, nests: bool = False) -> list[Token] | None:
        """`None` if there is no such argument, or it does not end in this paragraph."""
        token = self.accept(opener)
        if token is None:
            return None
        try:
            inside = self.until((closer,), token, is_short=opener != "{", nests=nests)
            return inside if opener == "{" else unbraced(inside)
        except InputError:
            self.pending.append(token)
            return None

    def until(
        self, closer: tuple[str, ...], opener: Token, *, is_short: bool = False, nests: bool = False
    ) -> list[Token]:
        """The tokens before `closer` at this level of braces. If it never comes, none is taken."""
        mark, taken = self.mark(), []
        last, is_short = closer[-1], is_short or self.stops_at_paragraph
        depth = inner = 0
        while (token := self.take()) is not None:
            taken.append(token)
            text = token.text
            if text == last and not depth and (len(closer) == 1 or _ends_with(taken, closer)):
                if not inner:
                    return taken[: -len(closer)]
                inner -= 1
            elif text == "{":
                depth += 1
            elif text == "}":
                depth -= 1
            elif nests and text == opener.text and not depth:
                inner += 1
            elif last == "}" and text.isalpha() and not self.pending:
                taken += self.lexer.characters()
            if depth < 0 or (is_short and text == PARAGRAPH):
                break
        self.rewind(mark, taken)
        if opener.text == "{":
            raise InputError("this { is never closed", opener.span)
        raise InputError(f"the argument of {opener.text} is never closed by {''.join(closer)}", opener.span)

    def mark(self) -> tuple[int, Mark]:
        return len(self.pending), self.lexer.mark()

    def rewind(self, mark: tuple[int, Mark], taken: list[Token]) -> None:
        """Gives back all that was `taken` since the mark."""
        self.push(taken[: mark[0]])
        self.lexer.rewind(mark[1])
        self.spend(len(taken))


def _ends_with(tokens: list[Token], texts: tuple[str, ...]) -> bool:
    return tuple(token.text for token in tokens[-len(texts) :]) == texts


def unbraced(tokens: list[Token]) -> list[Token]:
    """A delimited argument that is one group loses its braces."""
    if len(tokens) < 2 or tokens[0].text != "{":
        return tokens
    return tokens[1:-1] if group_end(tokens, 0) == len(tokens) - 1 else tokens


def group_end(tokens: Sequence[Token], start: int) -> int:
    """Where the brace at `start` is closed, or the length if it never is."""
    depth = 0
    for position in range(start, len(tokens)):
        depth += (tokens[position].text == "{") - (tokens[position].text == "}")
        if depth <= 0:
            return position
    return len(tokens)


def split(tokens: Sequence[Token], separator: str = ",") -> list[list[Token]]:
    """The parts between the separators that stand outside braces, without spaces round them."""
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.text == "{") - (token.text == "}")
        if token.text == separator and not depth:
            parts.append([])
        elif token.text != " " or parts[-1]:
            parts[-1].append(token)
    return [part[:-1] if part and part[-1].text == " " else part for part in parts]


def options(tokens: Sequence[Token] | None) -> dict[str, list[Token]]:
    """A list such as `name=Lemma, numbered=no`."""
    found = {}
    for option in split(tokens or ()):
        key, *value = split(option, "=")
        found["".join(token.text for token in key)] = unbraced(value[0]) if value else []
    return found
