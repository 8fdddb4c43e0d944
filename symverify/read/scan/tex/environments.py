"""`\\begin` and `\\end`, and what the document has said of each environment.

Both commands become one token that carries the name: `\\begin name` for an environment that is built in or
unknown, and `\\enter name` for one that the document defines, whose code follows.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from symverify.core.source import InputError
from symverify.read.scan.pieces import DISPLAY_ENVIRONMENTS
from symverify.read.scan.stream import joined
from symverify.read.scan.tex.expander import Expander, Handler
from symverify.read.scan.tex.input import options
from symverify.read.scan.tex.macros import Macro, arguments_for
from symverify.read.scan.tex.standard import commands, compiled, is_from_package
from symverify.read.scan.tokens import Token

BEGIN, END, ENTER, LEAVE = "\\begin ", "\\end ", "\\enter ", "\\leave "
DISPLAYS = DISPLAY_ENVIRONMENTS | {"xxalignat", "subeqnarray", "subeqnarray*"}
INNER_MATHEMATICS = re.compile(
    r"(?:[pbBvV]?(?:small)?matrix|d?r?cases|(?:sub)?array|aligned(?:at)?|split|gathered|multlined)\*?"
)
PICTURES = frozenset("tikzpicture tikzcd pgfpicture picture pspicture circuitikz forest axis".split())

_BUILT_IN = DISPLAYS | {"document", "math", "subequations", "itemize", "enumerate", "description", "frame"}
_VERBATIM = re.compile(
    r"(?i)(?:[bl]|save|sp|boxed|semi)?verbatim(?:tab|write|out)?\*?|lstlisting|minted|comment|alltt|pycode|asy"
    r"|tcblisting|luacode\*?|sage(?:silent|block)|s(?:input|output)|gnuplot|CCSXML"
)
_MENTIONS_DISPLAY = re.compile(
    r"\$\$|\\[\[\]]|equation|align|eqnarray|gather|multline|displaymath|\\comment|\\setbox"
)


def edge_of(marker: str) -> tuple[str, str]:
    """Which of the four it is, and the name of the environment."""
    kind, space, name = marker.partition(" ")
    return kind + space, name


def is_mathematics(environment: str) -> bool:
    return environment in DISPLAYS or bool(INNER_MATHEMATICS.fullmatch(environment))


class Theorem(NamedTuple):
    caption: Sequence[Token]
    label_prefix: str | None = None
    """Set for tcolorbox's theorems, which take a title and a label in braces."""


class Environments:
    def __init__(self) -> None:
        self.theorems: dict[str, Theorem] = {}
        self._hidden: dict[str, bool] = {}
        self._never_closed: set[tuple[str, frozenset[str]]] = set()

    def commands(self) -> dict[str, Handler]:
        hides = partial(self._hide, True, "{}")
        return {
            "\\begin": self._begin,
            "\\end": self._end,
            **dict.fromkeys(
                commands("newtheorem spnewtheorem newmdtheoremenv newshadetheorem"), self._new_theorem
            ),
            "\\declaretheorem": self._declare_theorem,
            **dict.fromkeys(commands("newtcbtheorem NewTcbTheorem"), self._new_boxed_theorem),
            **dict.fromkeys(commands("excludecomment excludeversion"), partial(hides, "")),
            **dict.fromkeys(commands("includecomment includeversion"), partial(self._hide, False, "{}", "")),
            "\\specialcomment": partial(self._hide, False, "{}", "m m"),
            "\\lstnewenvironment": partial(hides, "o o m m"),
            "\\DefineVerbatimEnvironment": partial(hides, "m m"),
            "\\newtcblisting": partial(hides, "o o m"),
            "\\newminted": partial(self._hide, True, "{}code", "m"),
        }

    def is_hidden(self, name: str) -> bool:
        return self._hidden.get(name, bool(_VERBATIM.fullmatch(name)))

    def is_the_documents(self, tex: Expander, name: str) -> bool:
        command = f"\\{name}"
        if name in _BUILT_IN or name in self._hidden or INNER_MATHEMATICS.fullmatch(name):
            return False
        if command not in tex.state.meanings:
            return is_from_package(f"\\end{name}")
        meaning = tex.meaning(command)
        if not isinstance(meaning, Macro):
            return meaning not in (command, "\\relax") and "undefined" not in meaning
        if not meaning.internals or not tex.is_opaque(meaning):
            return True
        return bool(
            _MENTIONS_DISPLAY.search(joined(part for part in meaning.body if isinstance(part, Token)))
        )

    def _named(self, tex: Expander, command: Token) -> tuple[str, Token]:
        """The name, and the command with its place drawn out over it."""
        if tex.input.peek() != "{":
            raise InputError(f"{command.text} lacks the name of an environment", command.span)
        brace = tex.input.word(command)
        tokens = tex.input.until(("}",), brace, is_short=True)
        last = tokens[-1].span if tokens else brace.span
        if last[:2] == command.span[:2] and last.column > brace.span.column > command.span.column:
            command = command._replace(span=command.span._replace(end_column=last.end_column + 1))
        return tex.string(tokens), command

    def _begin(self, tex: Expander, command: Token) -> Token | None:
        name, command = self._named(tex, command)
        if not self.is_the_documents(tex, name):
            if tex.in_math and self.is_hidden(name):
                self.skip(tex, frozenset((name,)), command)
                return None
            return command._replace(text=BEGIN + name)
        tex.push([command._replace(text=f"\\{name}")], command)
        return command._replace(text=ENTER + name)

    def _end(self, tex: Expander, command: Token) -> Token | None:
        name, command = self._named(tex, command)
        if not tex.state.is_in(ENTER + name):
            return None if tex.in_math and self.is_hidden(name) else command._replace(text=END + name)
        closing = f"\\end{name}"
        is_defined = closing in tex.state.meanings or is_from_package(closing)
        tex.push([command._replace(text=text) for text in (closing, LEAVE + name)[not is_defined :]], command)
        return None

    def _declare(self, tex: Expander, name: str, theorem: Theorem) -> None:
        self.theorems[name] = theorem
        tex.state.remove(tex.state.meanings, f"\\{name}")

    def _new_theorem(self, tex: Expander, command: Token) -> None:
        _, _, name, _, caption, _ = arguments_for(compiled("s o m o m o").parameters, command, tex.input)
        if command.text == "\\spnewtheorem":
            tex.call(compiled("m m"), command)
        self._declare(tex, tex.string(name), Theorem(caption))

    def _declare_theorem(self, tex: Expander, command: Token) -> None:
        given, names = options(tex.input.optional()), tex.named(command)
        given |= options(tex.input.optional())
        for name in names.split(","):
            self._declare(tex, name.strip(), Theorem(given.get("name") or given.get("title") or ()))

    def _new_boxed_theorem(self, tex: Expander, command: Token) -> None:
        _, name, caption, _, prefix = arguments_for(compiled("o m m m m").parameters, command, tex.input)
        self._declare(tex, tex.string(name), Theorem(caption, tex.string(prefix)))

    def _hide(self, is_hidden: bool, form: str, rest: str, tex: Expander, command: Token) -> None:
        chosen = (
            tex.string(tex.input.optional()) if command.text == "\\newminted" else tex.input.optional() and ""
        )
        name = form.format(tex.named(command))
        self._hidden[chosen or name] = is_hidden
        tex.call(compiled(rest), command)

    def skip(
        self, tex: Expander, names: frozenset[str], at: Token, *, unless: re.Pattern[str] | None = None
    ) -> str | None:
        """Passes over all up to the `\\end` of one of these, and returns what was passed of the file."""
        source, lexer = tex.input, tex.input.lexer
        for position in range(len(source.pending) - 1, -1, -1):
            if source.pending[position].text == "\\end":
                name = joined(reversed(source.pending[max(0, position - 40) : position])).partition("}")[0]
                if name.strip(" {") in names:
                    del source.pending[position + 1 :]
                    return ""
        source.spend(len(source.pending))
        key = (lexer.text.file, names)
        closer = re.compile(rf"\\end\s*\{{(?:{'|'.join(map(re.escape, sorted(names)))})\}}")
        found = None if key in self._never_closed else closer.search(lexer.content, lexer.position, lexer.end)
        if found is None:
            self._never_closed.add(key)
            tex.faults.append(InputError(f"this \\begin{{{min(names)}}} is never closed", at.span))
            return None
        passed = lexer.content[lexer.position : found.start()]
        if unless is not None and unless.search(passed):
            source.spend(len(passed) // 100)
            return None
        source.pending.clear()
        lexer.seek(found.start())
        return passed
