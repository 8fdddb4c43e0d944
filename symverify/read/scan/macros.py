"""A document's own macros: learning their definitions, and expanding their uses."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from symverify.core.limits import EXPANDED_NODES, EXPANSION_DEPTH
from symverify.core.source import InputError
from symverify.read.scan.stream import Stream, fill, joined
from symverify.read.scan.tokens import Token, tokenize

_NEW_COMMAND = ("newcommand", "renewcommand", "providecommand", "DeclareRobustCommand", "newrobustcmd")
_DOCUMENT_COMMAND = ("NewDocumentCommand", "RenewDocumentCommand", "DeclareDocumentCommand")
_DEF = ("def", "gdef", "edef", "xdef")
DEFINING_COMMANDS = {
    **dict.fromkeys((*_NEW_COMMAND, *_DEF, "DeclareMathOperator"), 1),
    **dict.fromkeys((*_DOCUMENT_COMMAND, "DeclarePairedDelimiter"), 2),
    "let": 0,
}
"""The commands that define a macro, with the number of groups that follow the macro's name."""

_SIZES = ("\\big", "\\Big", "\\bigg", "\\Bigg")
# These take their arguments before any macro in them is expanded.
_ARGUMENTS = {
    **dict.fromkeys(("\\frac", "\\dfrac", "\\tfrac", "\\binom"), 2),
    **dict.fromkeys(("\\hat", "\\bar", "\\tilde", "\\vec", "\\dot", "\\widehat", "\\widetilde"), 1),
    **dict.fromkeys(("\\overline", "\\sqrt", "\\mathbf", "\\boldsymbol", "\\bm", "\\pmb"), 1),
}
# Documents restyle these, and mean the same by them.
_KEPT = frozenset(
    ("\\left", "\\right", "\\frac", "\\sqrt", "\\sum", "\\prod", "\\int", "\\top", "\\[", "\\]", "\\\\")
)
_PRIMITIVE = "\0"


@dataclass(frozen=True)
class Macro:
    body: tuple[Token, ...]
    arity: int = 0
    default: tuple[Token, ...] | None = None
    """The value of an optional first argument."""
    sized: bool = False
    """Whether a star or a size may follow the name, as for a paired delimiter."""


def _standard(names: str, body: str, arity: int = 0) -> dict[str, Macro]:
    return {f"\\{name}": Macro(tuple(tokenize(body)), arity) for name in names.split()}


# Commands that may hide a sign or a break between statements. The grammar knows those that stand for values.
_STANDARD = {
    **_standard("xspace protect relax pause global long allowbreak qedhere checkmark", ""),
    **_standard("ensuremath lefteqn shoveleft shoveright", "#1", 1),
    **_standard("class cssId href", "#2", 2),
    **_standard("mathchoice", "#1", 4),
    **_standard("defeq coloneq", r"\coloneqq"),
    **_standard("qq qqtext", r"\quad \text{ #1 } \quad", 1),
    **_standard("qc", r", \quad"),
    **_standard("qand", r"\quad \text{ and } \quad"),
    **_standard("qfor qif", r"\quad \text{ for } \quad"),
}


class Macros:
    def __init__(self) -> None:
        self.known = dict(_STANDARD)
        self.closers: dict[str, list[str]] = {}
        """For the end of a display, the macros such as `\\ee` that stand for it."""

    def expand(self, tokens: Sequence[Token]) -> list[Token]:
        """Learns the definitions among `tokens`. Raises `InputError` at a cycle or a limit."""
        stream = Stream(tokens)
        expanded: list[Token] = []
        # For each body being read, its macro and how many tokens remain once it is finished.
        active: list[tuple[str, int]] = []
        produced = 0
        while stream:
            token = stream.take()
            if token.text[0] != "\\":
                expanded.append(token._replace(text=token.text[1:]) if token.text[0] == _PRIMITIVE else token)
                continue
            while active and len(stream) < active[-1][1]:
                active.pop()
            body = self._replacement(token, stream)
            if body is None:
                expanded.append(token)
                self._brace_arguments(token, stream)
                continue
            active.append((token.text, len(stream)))
            produced += len(body)
            _check_limits([name for name, _ in active], produced, token)
            stream.put_back(body)
        return expanded

    def _replacement(self, token: Token, stream: Stream) -> list[Token] | None:
        if token.text[1:] in DEFINING_COMMANDS:
            self._learn(token, stream)
            return []
        macro = self.known.get(token.text)
        if macro is None:
            return _conditional(stream) if token.text == "\\ifmmode" else None
        if macro.sized and not stream.accept("*") and stream.peek(1) in _SIZES:
            stream.optional()
        arguments: list[Sequence[Token]] = []
        if macro.default is not None:
            given = stream.optional()
            arguments.append(fill(macro.default, token) if given is None else given)
        arguments += [stream.argument(token) for _ in range(macro.arity - len(arguments))]
        return fill(macro.body, token, *arguments)

    def _brace_arguments(self, command: Token, stream: Stream) -> None:
        count = _ARGUMENTS.get(command.text, 0)
        if not count or (count == 1 and stream.peek() == "{"):
            return
        taken: list[Token] = []
        for _ in range(count):
            macro = self.known.get(stream.peek())
            if macro is not None and macro.arity == 0:
                name = stream.take()
                taken += fill("{#1}", name, [name])
            elif stream.peek() == "{":
                taken += stream.group()
            elif stream.peek().isalnum():
                taken.append(stream.take())
        stream.put_back(taken)

    def _learn(self, command: Token, stream: Stream) -> None:
        kind = command.text[1:]
        stream.accept("*")
        name = joined(stream.argument(command))
        macro: Macro | None
        if kind == "let":
            stream.accept("=")
            macro = self._alias(stream.argument(command))
        elif kind == "DeclareMathOperator":
            macro = Macro(tuple(fill(r"\operatorname{#1}", command, stream.argument(command))))
        elif kind == "DeclarePairedDelimiter":
            left, right = stream.argument(command), stream.argument(command)
            macro = Macro((*tokenize(r"\left"), *left, *tokenize(r"#1 \right"), *right), 1, sized=True)
        elif kind in _NEW_COMMAND:
            macro = _new_command(command, stream)
        else:
            macro = _def(command, stream) if kind in _DEF else _document_command(command, stream)
        if name in _KEPT or (kind == "providecommand" and name in self.known):
            return
        if macro is None:
            self.known.pop(name, None)
        else:
            self.known[name] = macro
            if (body := joined(macro.body)).startswith(("\\end{", "\\]")):
                self.closers.setdefault(body, []).append(name)

    def _alias(self, target: list[Token]) -> Macro | None:
        """`\\let` keeps the meaning that the target has now, whatever the target becomes later."""
        name = joined(target)
        if name in ("\\relax", "\\undefined"):
            return None
        if not name.startswith("\\"):
            return self.known.get(name, Macro(tuple(target)))
        return self.known.get(name, Macro((target[0]._replace(text=_PRIMITIVE + name),)))


def _check_limits(names: list[str], produced: int, use: Token) -> None:
    if len(names) > EXPANSION_DEPTH:
        if len(set(names)) < len(names) / 2:
            cycle = f"the macro {names[-1]} is defined through itself, or nested over {EXPANSION_DEPTH} deep"
            raise InputError(cycle, use.span)
        raise InputError(f"macros are nested more than {EXPANSION_DEPTH} deep", use.span)
    if produced > EXPANDED_NODES:
        raise InputError(f"macros expand to more than {EXPANDED_NODES:,} tokens", use.span)


def _conditional(stream: Stream) -> list[Token]:
    """`\\ifmmode A \\else B \\fi` is `A`."""
    kept: list[Token] = []
    while stream.peek() not in ("", "\\else", "\\fi"):
        kept.append(stream.take())
    while stream and stream.take().text != "\\fi":
        pass
    return kept


def _new_command(command: Token, stream: Stream) -> Macro | None:
    count = joined(stream.optional() or ()) or "0"
    default = stream.optional()
    body = tuple(stream.argument(command))
    if len(count) > 1 or not count.isdecimal():
        return None
    return Macro(body, int(count), None if default is None else tuple(default))


def _def(command: Token, stream: Stream) -> Macro | None:
    """Parameters that are delimited by other tokens leave the macro unknown."""
    parameters = ""
    while stream.peek() not in ("{", ""):
        parameters += stream.take().text
    body = tuple(stream.argument(command))
    return Macro(body, len(parameters) // 2) if "#1#2#3#4#5#6#7#8#9".startswith(parameters) else None


def _document_command(command: Token, stream: Stream) -> Macro | None:
    signature = Stream(stream.argument(command))
    body = tuple(stream.argument(command))
    default = tuple(signature.argument(command)) if signature.accept("O") else None
    arity = int(default is not None)
    while signature.accept("m"):
        arity += 1
    return None if signature else Macro(body, arity, default)
