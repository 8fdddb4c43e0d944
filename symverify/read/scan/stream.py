"""Taking arguments from a run of tokens, the way TeX does."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from symverify.core.source import InputError
from symverify.read.scan.tokens import Token, tokenize


class Stream:
    """Tokens still to be read. More can be put back in front."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self._reversed = list(reversed(tokens))

    def __len__(self) -> int:
        return len(self._reversed)

    def peek(self, ahead: int = 0) -> str:
        return self._reversed[-1 - ahead].text if ahead < len(self._reversed) else ""

    def take(self) -> Token:
        return self._reversed.pop()

    def accept(self, text: str) -> bool:
        found = self.peek() == text
        if found:
            self.take()
        return found

    def put_back(self, tokens: Sequence[Token]) -> None:
        self._reversed.extend(reversed(tokens))

    def argument(self, command: Token) -> list[Token]:
        """One token, or what stands between braces."""
        if self.peek() in ("", "}"):
            raise InputError(f"{command.text} lacks an argument", command.span)
        return self.enclosed("}") if self.peek() == "{" else [self.take()]

    def group(self) -> list[Token]:
        """The next group with its braces, or all that remains if it is never closed."""
        taken = [self.take()]
        depth = 1
        while self and depth:
            taken.append(self.take())
            depth += (taken[-1].text == "{") - (taken[-1].text == "}")
        return taken

    def optional(self) -> list[Token] | None:
        return self.enclosed("]") if self.peek() == "[" else None

    def enclosed(self, closer: str) -> list[Token]:
        """What stands between the next token and its `closer`."""
        opener = self.take()
        inside: list[Token] = []
        braces = brackets = 0
        while self:
            token = self.take()
            if token.text == closer and braces == brackets == 0:
                return inside
            braces += (token.text == "{") - (token.text == "}")
            if closer != "}" and braces == 0:
                brackets += (token.text == opener.text) - (token.text == closer)
            inside.append(token)
        raise InputError(f"this {opener.text} is never closed", opener.span)


def joined(tokens: Iterable[Token]) -> str:
    """The tokens without white space, for comparing."""
    return "".join(token.text for token in tokens)


def fill(template: str | Sequence[Token], at: Token, *arguments: Sequence[Token]) -> list[Token]:
    """`template` placed where `at` stands, with `#1`, `#2`… replaced by the arguments."""
    body = Stream(tokenize(template) if isinstance(template, str) else template)
    filled: list[Token] = []
    while body:
        token = body.take()
        if token.text == "#" and body.peek().isdecimal() and 0 < int(body.peek()) <= len(arguments):
            filled.extend(arguments[int(body.take().text) - 1])
        else:
            if token.text == "#":
                body.accept("#")
            filled.append(Token(token.text, at.span, token.spaced if filled else at.spaced))
    return filled
