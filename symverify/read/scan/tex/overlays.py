"""Beamer's overlays. A formula whose parts replace each other is read once for each slide that differs."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from symverify.read.scan.stream import joined
from symverify.read.scan.tex.expander import Expander, Handler
from symverify.read.scan.tex.standard import commands
from symverify.read.scan.tokens import Token

SHOWN, END_SHOWN = "\\shown ", "\\shown end"
"""These enclose what only some slides show. The first is followed by `+` or `-` and the overlay."""
FROM_HERE = SHOWN + "="
"""Stands for an `\\onslide` with no argument, which holds until the next."""
STYLES = commands("alert structure color textcolor mathcolor colorbox textbf textit emph label")

_OVERLAY = re.compile(r"[-+.,()|:@\w *]{1,80}")
_DEFINING = commands("def gdef edef let renewcommand")
_LAST_SLIDE = 60


def overlay(tex: Expander) -> str | None:
    """Takes a specification such as `<2->`, if one comes next."""
    if tex.input.peek() != "<":
        return None
    mark, taken = tex.input.mark(), list[Token]()
    while len(taken) < 80 and (token := tex.input.take()) is not None:
        taken.append(token)
        if token.text == ">":
            inside = taken[[t.text for t in taken].index("<") + 1 : -1]
            if any(t.text[0] == "\\" for t in inside) and "$" not in joined(inside):
                return tex.string(inside)
            if _OVERLAY.fullmatch(joined(inside)):
                return joined(inside)
            break
    tex.input.rewind(mark, taken)
    return None


def slides(specification: str, pauses: int = 1) -> frozenset[int]:
    """Those of a presentation that it names. `+` is slide number `pauses`. In doubt, all."""
    modes = [part.replace(" ", "").rpartition(":") for part in specification.split("|") if "@" not in part]
    own = [ranges for mode, _, ranges in modes if mode in ("", "beamer", "presentation", "all")]
    numbered = [ranges for ranges in own if not ranges.isalpha()]
    if not numbered:
        is_elsewhere = bool(own) and set(own) <= {"handout", "article", "trans"}
        return frozenset(() if is_elsewhere else range(1, _LAST_SLIDE + 1))

    def counted(match: re.Match[str]) -> str:
        return str(max(0, pauses - (match[1] == ".") + int(match[2] or 0)))

    found: set[int] = set()
    for part in re.sub(r"([+.])(?:\((-?[0-9]{1,3})\))?", counted, numbered[-1]).split(","):
        ends = re.fullmatch(r"([0-9]{0,4})(-?)([0-9]{0,4})", part)
        first, dash, last = ends.groups() if ends else ("", "-", "")
        until = int(last or _LAST_SLIDE) if dash else int(first or 0)
        found.update(range(min(max(int(first or 1), 1), _LAST_SLIDE), min(until, _LAST_SLIDE) + 1))
    return frozenset(found)


def is_passing(marker: str) -> bool:
    """Whether what this marker opens is gone on the last slide."""
    return (_LAST_SLIDE in slides(marker[len(SHOWN) + 1 :])) == (marker[len(SHOWN)] == "-")


def _shown(sign: str, specification: str, tokens: Sequence[Token], at: Token) -> list[Token]:
    if sign == "+" and not slides(specification):
        return []
    if any(token.text in _DEFINING for token in tokens):
        # A macro that differs from slide to slide has no one meaning.
        tokens = [at._replace(text="\\if guessed"), *tokens, at._replace(text="\\fi")]
    return [at._replace(text=SHOWN + sign + specification), *tokens, at._replace(text=END_SHOWN)]


def _alternatives(signs: str, tex: Expander, command: Token) -> Token | None:
    """One argument for each of the `signs`: `+` is shown on the slides named, `-` on the others."""
    specification = overlay(tex)
    is_other_command = specification is None and command.text in tex.unloaded and command.text != "\\only"
    if tex.input.peek() != "{" or is_other_command:
        if command.text == "\\onslide":
            return command._replace(text=FROM_HERE + (specification or "1-"))
        return command if specification is None else None
    branches = [tex.input.argument(command) for _ in signs]
    specification = specification or overlay(tex) or "1-"
    named = slides(specification)
    choices = {"<": f"-{min(named, default=1) - 1}", ">": f"{max(named, default=0) + 1}-"}
    tokens: list[Token] = []
    for sign, branch in zip(signs, branches, strict=True):
        tokens += _shown("+" if sign in choices else sign, choices.get(sign, specification), branch, command)
    tex.push(tokens, command)
    return None


def versions(tokens: list[Token]) -> list[list[Token]]:
    """What the slides show of a formula, in order, but none that a fuller one only adds to."""
    everywhere = frozenset(range(1, _LAST_SLIDE + 1))
    stack, shown_on, pauses = [everywhere], [], 1
    for token in tokens:
        if token.text == END_SHOWN:
            del stack[max(1, len(stack) - 1) :]
        elif token.text.startswith(SHOWN):
            sign, specification = token.text[len(SHOWN)], token.text[len(SHOWN) + 1 :]
            named = slides(specification, pauses - (sign == "-" and "+" in specification and pauses > 1))
            pauses += sign != "-" and "+" in specification
            if sign == "=":
                stack[0] = named
            else:
                stack.append(stack[-1] & named if sign == "+" else stack[-1] - named)
        else:
            shown_on.append((token, stack[-1]))
    parts = {named for _, named in shown_on}
    views = list(dict.fromkeys(frozenset(p for p in parts if slide in p) for slide in sorted(everywhere)))
    fullest = [view for view in views if not any(view < other for other in views)]
    return [[token for token, named in shown_on if named in view] for view in fullest]


COMMANDS: dict[str, Handler] = {
    **dict.fromkeys(commands("only uncover visible onslide action"), partial(_alternatives, "+")),
    "\\invisible": partial(_alternatives, "-"),
    "\\alt": partial(_alternatives, "+-"),
    "\\temporal": partial(_alternatives, "<+>"),
}
