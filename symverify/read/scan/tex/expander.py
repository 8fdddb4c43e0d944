"""The loop at the heart of TeX: expand macros and conditionals, make assignments, and hand on the rest.

A command that is neither the document's nor in our tables is handed on untouched.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from symverify.core.limits import EXPANDED_NODES
from symverify.core.source import InputError
from symverify.read.scan.tex.input import Input, MissingArgumentError
from symverify.read.scan.tex.lexer import ACTIVE
from symverify.read.scan.tex.macros import Macro, Meaning, draws, expansion
from symverify.read.scan.tex.standard import (
    ONLY_IN_MATHEMATICS,
    is_from_package,
    is_standard,
    standard_meaning,
)
from symverify.read.scan.tex.state import State
from symverify.read.scan.tokens import NOWHERE, Token

Handler = Callable[["Expander", Token], Token | None]
"""Carries out a built-in command. A token that it returns is handed on as it is."""

REGISTER = "\\register "
TOKENS_PER_CHARACTER = 10
_TOKENS_FOR_A_RUNAWAY = 100
_REGISTERS = re.compile(r"\\(?:c@.*|count@|@tempcnt[ab])")


class RunawayError(InputError):
    pass


@dataclass
class Condition:
    """A conditional whose `\\fi` has not been reached."""

    opener: Token
    is_guessed: bool
    """Whether its branch, or that of a conditional round it, is a guess."""
    is_unknown: bool = False
    is_being_tested: bool = True


class Expander:
    def __init__(self, expandable: dict[str, Handler], commands: dict[str, Handler]) -> None:
        self.expandable = expandable
        self.commands = commands
        """Those that `\\edef` leaves alone, such as assignments."""
        self.state = State()
        self.input = Input()
        self.faults: list[InputError] = []
        self.conditions: list[Condition] = []
        self.doubts: dict[str, str] = {}
        """For each macro whose meaning we could not work out, the reason."""
        self.prefixes: set[str] = set()
        self.in_math = False
        self.is_quiet = False
        """Whether a file is being read for its definitions only."""
        self.unloaded: set[str] = set()
        """Commands that we know, but that belong to a class which the document has not loaded."""
        self.lent: dict[str, Meaning] = {}
        """The meanings that came from files which the document does not itself include."""
        self.counters_within: dict[str, set[str]] = {}
        self.last_constructed: Token | None = None
        """The last name that `\\csname` made. If it is undefined, `\\ifx` finds it equal to `\\relax`."""
        self._latest = Token("", NOWHERE)
        self._spent = self._started_at = 0
        self._ordinary: set[str] = set()
        """Commands that were found in none of our tables."""
        self._runaways: set[str] = set()

    @property
    def is_guessing(self) -> bool:
        """Whether we are in a branch that was taken only for want of knowing better."""
        return bool(self.conditions) and self.conditions[-1].is_guessed

    def meaning(self, name: str) -> Meaning:
        return self.state.meanings.get(name) or standard_meaning(name)

    def name(self, token: Token) -> str:
        """The character or built-in command that an unexpandable token stands for."""
        meaning = self.meaning(token.text) if token.text[0] == "\\" else token.text
        if isinstance(meaning, Macro):
            return token.text
        return REGISTER + meaning if _REGISTERS.fullmatch(meaning) else meaning

    def is_defined(self, name: str) -> bool:
        meaning = self.meaning(name)
        if isinstance(meaning, Macro):
            return name in self.state.meanings or not is_from_package(name)
        if meaning in self.unloaded:
            return False
        is_built_in = meaning in self.expandable or meaning in self.commands or is_standard(meaning)
        is_register = meaning.startswith(REGISTER) or REGISTER + meaning in self.state.numbers
        return meaning[0] != "\\" or is_built_in or is_register

    def distrust(self, name: str, reason: str) -> None:
        """A formula that uses this macro is not read, until it is defined again."""
        self.doubts[name] = f"the meaning of {name} is not known: {reason}"

    def is_opaque(self, found: Macro) -> bool:
        """Whether it draws its own sign, or rests on a package's internals. Then its name says more."""
        pending, seen = [found], set[str]()
        while pending:
            inner = pending.pop()
            if self.in_math and draws(inner):
                return True
            seen.update(mark for parameter in inner.parameters for mark in parameter.marks)
            for name in sorted(inner.internals - seen):
                seen.add(name)
                self.input.spend(1)
                if isinstance(meaning := self.meaning(name), Macro):
                    pending.append(meaning)
                elif "@" in name and not self.is_defined(name) and "undefined" not in name:
                    return True
        return False

    def printed(self) -> Token | None:
        """The next token that is left once assignments are made, under its built-in name. Never raises."""
        while True:
            try:
                token = self.expanded()
                if token is None or token.text[0] != "\\" or self._is_ordinary(token.text):
                    return token
                name = self.name(token)
                if name == "\\relax" and token.text in ONLY_IN_MATHEMATICS:
                    # It was cleared for a package that we do not read.
                    return token
                handler = self.commands.get(REGISTER if name.startswith(REGISTER) else name)
                if handler is None:
                    if self.meaning(token.text) == name == token.text and not name.startswith(
                        ("\\if", ACTIVE)
                    ):
                        self._ordinary.update(() if name in self.expandable else (name,))
                    is_renamed = name != token.text and "undefined" not in name
                    found = token._replace(text=name) if is_renamed else token
                    return found._replace(text=found.text[-1]) if found.text.startswith(ACTIVE) else found
                if kept := handler(self, token):
                    return kept
            except RecursionError:
                self._recover(self._runaway(self._latest))
            except InputError as error:
                self._recover(error)

    def _is_ordinary(self, name: str) -> bool:
        return name in self._ordinary and name not in self.state.meanings

    def _recover(self, error: InputError) -> None:
        self.prefixes.clear()
        while self.conditions and self.conditions[-1].is_being_tested:
            self.conditions.pop()
        is_harmless = isinstance(error, MissingArgumentError)
        if isinstance(error, RunawayError):
            pending = self.input.pending
            is_hopeless = self._spent > 2 * self._allowance()
            while pending and (is_hopeless or pending[-1].span == error.span or pending[-1].text == " "):
                pending.pop()
            while self.conditions and self.conditions[-1].opener.span == error.span:
                self.conditions.pop()
            # A class's internals may loop for want of the kernel's, and print nothing of the document.
            is_harmless = "@" in self._latest.text and not is_hopeless
        if self.in_math or not (self.is_quiet or is_harmless):
            self.faults.append(error)

    def expanded(self, *, keeps_robust: bool = False) -> Token | None:
        """The next token that cannot be expanded."""
        source = self.input
        while True:
            if source.pending:
                token = source.pending.pop()
            elif (read := source.lexer.token()) is not None:
                token, self._spent, self._started_at = read, 0, source.lexer.position
            elif source.leave():
                continue
            else:
                return None
            if token.text[0] != "\\" or self._is_ordinary(token.text):
                return token
            if kept := self.expand(token, keeps_robust=keeps_robust):
                return kept

    def expand(self, token: Token, *, keeps_robust: bool = False) -> Token | None:
        """Expands a token once, or returns it if it cannot be expanded."""
        self._latest = token
        meaning = self.meaning(token.text)
        if not isinstance(meaning, Macro):
            is_unknown_switch = meaning.startswith("\\if") and meaning not in self.commands
            handler = self.expandable.get(meaning) or (is_unknown_switch and self.expandable["\\if unknown"])
            return handler(self, token) if handler else token
        if (keeps_robust and meaning.is_robust) or (
            meaning.internals and self.in_math and self.is_opaque(meaning)
        ):
            return token
        if token.text in self.doubts:
            if keeps_robust:
                return token
            if self.in_math:
                self.faults.append(InputError(self.doubts[token.text], token.span))
        self.call(meaning, token)
        return None

    def call(self, found: Macro, use: Token) -> None:
        self.push(expansion(found, use, self.input), use)

    def push(self, tokens: Sequence[Token], use: Token) -> None:
        """Puts new tokens in front of the input. Raises `InputError` past the limits."""
        self._spent += len(tokens) + 1
        self.input.spend(len(tokens) + 1)
        if self._spent > _TOKENS_FOR_A_RUNAWAY and (
            self._spent > self._allowance() or use.text in self._runaways
        ):
            raise self._runaway(use)
        self.input.push(tokens)

    def _allowance(self) -> int:
        return EXPANDED_NODES + TOKENS_PER_CHARACTER * max(0, self.input.lexer.position - self._started_at)

    def _runaway(self, use: Token) -> RunawayError:
        # Remembered, so that one bad macro does not use up the credit of all the others.
        self._runaways.add(use.text)
        limit = f"expands to more than {EXPANDED_NODES:,} tokens"
        return RunawayError(f"the macro {use.text} is defined through itself, or {limit}", use.span)

    def fully(self, tokens: Sequence[Token], *, keeps_robust: bool = False) -> list[Token]:
        """As `\\edef` expands them."""
        if all(token.text[0] != "\\" for token in tokens):
            return list(tokens)
        done: list[Token] = []
        with self.input.only(tokens):
            while (token := self.expanded(keeps_robust=keeps_robust)) is not None:
                if token.text == "\\unexpanded":
                    done += self.general_text(token)
                elif token.text == "\\protect" and keeps_robust:
                    done += [token, self.input.word(token)]
                else:
                    done.append(token)
        return done

    def general_text(self, command: Token) -> list[Token]:
        """A group whose brace may come out of an expansion, as in `\\unexpanded\\expandafter{...}`."""
        while (token := self.expanded()) is not None and token.text == " ":
            pass
        self.input.push([token] if token else [])
        return self.input.argument(command)

    def string(self, tokens: Sequence[Token] | None) -> str:
        """A name, such as that of a file, label or environment."""
        names = (self.name(token) for token in self.fully(tokens or ()))
        return "".join(name for name in names if name not in ("\\relax", "\\protect")).strip()

    def named(self, command: Token) -> str:
        """The next argument, as a name."""
        return self.string(self.input.argument(command))

    def takes_global(self) -> bool:
        """Whether the assignment that is being made came after `\\global`."""
        is_global = "\\global" in self.prefixes
        self.prefixes.clear()
        return is_global
