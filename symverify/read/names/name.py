"""The parts of a name. A tree holds only its key: LaTeX with a `#` for each index and argument."""

from __future__ import annotations

import enum
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from symverify.core.plaintext import plain_text
from symverify.read.names import letters
from symverify.read.syntax import vocabulary as v


class Font(enum.Enum):
    PLAIN = enum.auto()
    BOLD = enum.auto()
    UPRIGHT = enum.auto()
    CALLIGRAPHIC = enum.auto()
    BLACKBOARD = enum.auto()
    SANS_SERIF = enum.auto()
    OTHER = enum.auto()


_FONTS = {
    **dict.fromkeys((r"\mathbf", r"\boldsymbol"), Font.BOLD),
    **dict.fromkeys((r"\mathcal", r"\mathscr"), Font.CALLIGRAPHIC),
    r"\mathrm": Font.UPRIGHT,
    r"\mathsf": Font.SANS_SERIF,
    r"\mathbb": Font.BLACKBOARD,
}
_BASE = re.compile(r"((?:\\[A-Za-z]+\{)*)(\\?[A-Za-z0-9]+)(\}*)")
_RAISED = re.compile(r"\^\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}|'")
_ARGUMENTS = re.compile(r"[(\[]#[^{}]*[)\]]$")


@dataclass(frozen=True)
class Name:
    key: str
    letter: str
    """`x` in `\\hat{\\mathbf{x}}_{#}(#)`."""
    font: Font
    accents: tuple[str, ...]
    """The outermost first."""
    base: str
    """The letter with its font and accents."""
    scripts: str
    arguments: str
    """Such as `(#, #)` or `[#]`."""

    @staticmethod
    @lru_cache(maxsize=8192)
    def of(key: str) -> Name:
        called = _ARGUMENTS.search(key)
        bare, arguments = (key[: called.start()], called[0]) if called else (key, "")
        found = _BASE.match(bare)
        if found is None:
            return Name(key, bare, Font.OTHER, (), bare, "", arguments)
        commands = found[1].split("{")[:-1]
        fonts = [_FONTS.get(command, Font.OTHER) for command in commands if command not in v.ACCENTS]
        accents = tuple(command for command in commands if command in v.ACCENTS)
        font = fonts[0] if fonts else Font.PLAIN
        return Name(key, found[2], font, accents, found[0], bare[found.end() :], arguments)

    @cached_property
    def is_bold(self) -> bool:
        """Whether its type marks it as a vector or matrix."""
        is_increment = self.scripts.startswith(" ")
        return (
            self.font is Font.BOLD
            or r"\vec" in self.accents
            or (self.is_capital and (self.font is Font.SANS_SERIF or self.accents == (r"\underline",) * 2))
            or (is_increment and Name.of(self.scripts[1:]).is_bold)
        )

    @cached_property
    def is_capital(self) -> bool:
        return (len(self.letter) == 1 or self.letter in v.GREEK) and self.letter.lower() != self.letter

    @property
    def has_subscript(self) -> bool:
        return self.scripts.startswith("_")

    @property
    def slots(self) -> int:
        """The number of its indices."""
        return self.scripts.count("#")

    @cached_property
    def without_arguments(self) -> str:
        return self.base + self.scripts

    @cached_property
    def stem(self) -> str:
        """The base, with `_` if it has a subscript."""
        return self.base + "_" * self.has_subscript

    @cached_property
    def kin(self) -> str:
        """The key without accents, superscripts and primes, which seldom change a shape."""
        base = self.base
        for accent in self.accents:
            base = base[len(accent) + 1 : -1] if base.startswith(accent) else base
        return base + _RAISED.sub("", self.scripts) + self.arguments

    @cached_property
    def shown(self) -> str:
        """As a message shows it."""
        return plain_text(self.key.replace("#", r"\cdot"))

    def written(self, places: Iterable[str] = letters.NEW_INDICES) -> str:
        """As LaTeX, with one of `places` for each index and argument."""
        first, *rest = self.key.split("#")
        for place, after in zip(places, rest, strict=False):
            first += " " * bool(re.search(r"\\[A-Za-z]+$", first)) + place + after
        return first
