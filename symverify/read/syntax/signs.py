"""The relation signs and implication arrows, in all their spellings."""

from __future__ import annotations

import enum
import re
from dataclasses import dataclass

from symverify.core.expr import Sign
from symverify.core.source import Span
from symverify.read.scan.stream import joined
from symverify.read.scan.tokens import Token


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

    @property
    def span(self) -> Span:
        return self.token.span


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
}
_DEFINING = frozenset(_commands("coloneqq Coloneqq eqqcolon eqcolon triangleq equiv doteq"))
_OTHER = frozenset(
    _commands(
        "ne neq sim simeq approxeq cong asymp thickapprox in notin ni subset subseteq supset supseteq ll gg "
        "lesssim gtrsim prec succ preceq succeq succcurlyeq perp gets leftarrow longleftarrow mapsto "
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
_CITATION = re.compile(r"\\(?:eq|c|C|auto)?ref\{([^{}]*)\}")
_FONT = re.compile(r"\\(?:text|math|script)[a-z]*|\\(?:rm|tiny|small)|[{}.]")


def is_sign(text: str) -> bool:
    return text in _STEPS or text in _DEFINING or text in _OTHER


def citations(text: str) -> tuple[str, ...]:
    return tuple(label for labels in _CITATION.findall(text) for label in labels.replace(" ", "").split(","))


def link(token: Token, above: list[Token] | None = None) -> Link:
    """The meaning of a sign, with what is written `above` it."""
    if token.text in _DEFINING:
        return Link(token._replace(text="="), "=", defines=True)
    sign = _STEPS.get(token.text)
    note = joined(above or ())
    word = _FONT.sub("", note).lower()
    if sign == "=" and word in ("d", "law", r"\cald", "c", "+", "+c"):
        # Equal in distribution, or up to a constant.
        return Link(token._replace(text=r"\simeq"), None)
    defines = sign == "=" and word in ("def", "df", "defn", r"\delta", r"\triangle", r"\vartriangle")
    return Link(token, sign, defines, word in ("!", "set"), citations(note))
