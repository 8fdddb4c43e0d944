"""The relation signs and implication arrows, in all their spellings."""

from __future__ import annotations

import enum
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from symverify.core.expr import Sign
from symverify.core.source import Span
from symverify.read.scan.tokens import Token, spell


class Arrow(enum.Enum):
    IMPLIES = "implies"
    IFF = "iff"
    HENCE = "hence"
    """An arrow that may mean no more than "next"."""


@dataclass(frozen=True)
class Link:
    """A relation sign between two sides. One that makes no step, such as `\\in`, has no `sign`."""

    token: Token
    sign: Sign | None
    defines: bool = False
    imposed: bool = False
    cites: tuple[str, ...] = ()
    """The labels and printed numbers in its note and reason."""
    note: str = ""
    """What is written on the sign."""
    reason: str = ""
    """The words beside its row."""
    assigns: bool = False
    asks: bool = False
    is_equivalence: bool = False
    """Whether it was written `≡`."""
    modulus: tuple[Token, ...] = ()
    """For a congruence, `\\pmod` with its argument."""

    @property
    def span(self) -> Span:
        return self.token.span

    def sides(self, left: Sequence[Token], right: Sequence[Token]) -> list[list[Token]]:
        """The two formulas that it compares."""
        return [[*side, *self.modulus] if side else [] for side in (left, right)]

    def statement(self, left: Sequence[Token], right: Sequence[Token]) -> list[Token]:
        return [*left, self.token, *right, *self.modulus]

    def because(self, words: str) -> Link:
        reason = f"{self.reason} {words.strip()}".strip()
        return replace(self, reason=reason, cites=tuple(dict.fromkeys((*self.cites, *_cited(words)))))


def _commands(names: str) -> list[str]:
    return [f"\\{name}" for name in names.split()]


_STEPS: dict[str, Sign] = {
    "=": "=",
    **dict.fromkeys(["<", r"\lt"], "<"),
    **dict.fromkeys([">", r"\gt"], ">"),
    **dict.fromkeys(_commands("le leq leqslant leqq"), "<="),
    **dict.fromkeys(_commands("ge geq geqslant geqq"), ">="),
    **dict.fromkeys(_commands("propto varpropto"), "propto"),
    r"\approx": "approx",
    **dict.fromkeys(_commands("preceq preccurlyeq"), "preceq"),
    **dict.fromkeys(_commands("succeq succcurlyeq"), "succeq"),
    r"\prec": "prec",
    r"\succ": "succ",
}
_DEFINING = frozenset(_commands("coloneqq Coloneqq eqqcolon eqcolon triangleq equiv doteq"))
_ASSIGNING = frozenset(_commands("gets leftarrow longleftarrow"))
_OTHER = _ASSIGNING | frozenset(
    _commands(
        "ne neq sim simeq approxeq cong asymp thickapprox in notin ni subset subseteq supset supseteq ll gg "
        "lesssim gtrsim perp nmid nless ngtr lessapprox gtrapprox mapsto "
        "longmapsto to rightarrow longrightarrow nleq ngeq"
    )
)
ARROWS = {
    **dict.fromkeys(_commands("implies Rightarrow Longrightarrow"), Arrow.IMPLIES),
    **dict.fromkeys(_commands("iff Leftrightarrow Longleftrightarrow"), Arrow.IFF),
    **dict.fromkeys(
        _commands("therefore leadsto leftrightarrow longleftrightarrow Leftarrow impliedby Longleftarrow"),
        Arrow.HENCE,
    ),
}
TENDS_TO = frozenset(_commands("to rightarrow longrightarrow"))
PAIRS = {":=": r"\coloneqq", "=:": r"\eqqcolon", "<=": r"\le", ">=": r"\ge", "==": "=", "=>": r"\Rightarrow"}
PAIRS |= {"->": r"\to", "+=": r"\leftarrow"}
_CITATION = re.compile(r"\\(?:eq|c|C|auto)?ref\{([^{}]*)\}")
_PRINTED = re.compile(
    r"\((\d+(?:\.\d+)*[a-z]?|[A-Z]\.?\d+|[a-z]|[ivx]+|\*+)\)|\b[Ee]q(?:uation|n)?s?\.? (\d+(?:\.\d+)*)"
)
_FONT = re.compile(r"\\(?:text|math|script)[a-z]*|\\(?:rm|tiny|small)|[{}$]")


def is_sign(text: str) -> bool:
    return text in _STEPS or text in _DEFINING or text in _OTHER


def citations(text: str) -> tuple[str, ...]:
    return tuple(label for labels in _CITATION.findall(text) for label in labels.replace(" ", "").split(","))


def _cited(words: str) -> tuple[str, ...]:
    return (*citations(words), *(bracketed or named for bracketed, named in _PRINTED.findall(words)))


def link(token: Token, above: list[Token] | None = None) -> Link:
    """The meaning of a sign, with what is written `above` it."""
    typed = spell(above or ())
    note = " ".join(_FONT.sub("", typed).split())
    if token.text in _DEFINING:
        return Link(
            token._replace(text="="), "=", defines=True, note=note, is_equivalence=token.text == r"\equiv"
        )
    sign, word = _STEPS.get(token.text), note.lower().replace(" ", "").replace(".", "")
    if sign == "=" and word in ("d", "law", r"\cald", "c", "+", "+c", r"\cdot"):
        # Equal in distribution, or up to a constant.
        return Link(token._replace(text=r"\simeq"), None, note=note)
    defines = sign == "=" and word in ("def", "df", "defn", r"\delta", r"\triangle", r"\vartriangle")
    cites = (*citations(typed), *_cited(f"({note})" if note.isdigit() else note))
    is_imposed, assigns = word in ("!", "set"), token.text in _ASSIGNING
    return Link(token, sign, defines, is_imposed, cites, note, assigns=assigns, asks=word == "?")
