"""Finding the headings, prose, declarations and formulas of a LaTeX text."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from symverify.core.limits import DISPLAY_CHARACTERS
from symverify.core.source import InputError
from symverify.read.scan.inclusion import ChapterReachedError, Inclusion
from symverify.read.scan.macros import DEFINING_COMMANDS
from symverify.read.scan.pieces import (
    DISPLAY_ENVIRONMENTS,
    Begin,
    Citation,
    Directive,
    End,
    Formula,
    Heading,
    Label,
    Piece,
    Prose,
    Reference,
)
from symverify.read.scan.scanning import Text, with_macros
from symverify.read.scan.stream import joined
from symverify.read.scan.tokens import tokenize

_HEADINGS = ("part", "chapter", "section", "subsection", "subsubsection", "paragraph", "subparagraph")
_NOT_TEXT = re.compile(
    r"(?i)b?verbatim\*?|lstlisting|minted|comment|alltt|filecontents\*?|tikzpicture|pycode"
)
_EVENT = re.compile(
    r"%[^\n]*|\$\$?|\\(?P<edge>begin|end)\s*\{(?P<environment>[^{}\n]*)\}|\\(?P<name>[A-Za-z]+|.)"
)
_BRACE = re.compile(r"\\.|%[^\n]*|[{}]")
_LET = re.compile(r"\s*\\(?:[A-Za-z@]+|.)\s*=?\s*(?:\\[A-Za-z@]+|\\?.)")
_CONDITIONAL = re.compile(r"%[^\n]*|\\(?:if(?!f\b|thenelse)[A-Za-z]*|else\b|fi\b)|\\.")
_OPTIONS = r"\*?(?:<[^<>\n]{0,80}>)?\s*(?:\[[^\[\]]{0,400}\])?\s*"
_ARGUMENT = re.compile(_OPTIONS + r"\{(?P<content>(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,400}\}){0,400}\}){0,400})\}")
INCLUDE = re.compile(
    r"\\(?:(?:input|include|subfile)\s*\{(?P<file>[^{}\n]+)\}|input\s+(?P<bare>[\w./-]+)"
    r"|(?:sub)?import\*?\s*\{(?P<folder>[^{}\n]*)\}\s*\{(?P<inner>[^{}\n]+)\})"
)
_OPENER = re.compile(r"\\\[|\$\$|\\begin\{(?P<environment>[A-Za-z*]+)\}")
_TITLE = re.compile(r"\s*\[([^\]]{0,400})\]")
_CLOSERS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"}


def included_name(match: re.Match[str]) -> str:
    if match["inner"]:
        return f"{match['folder'] or '.'}/{match['inner']}"
    return str(match["file"] or match["bare"]).strip().strip('"')


class LatexScanner:
    def __init__(self, text: Text, inclusion: Inclusion) -> None:
        self.text = text
        self.content = text.content
        self.inclusion = inclusion
        self.macros = inclusion.macros
        self.position = 0
        self.open: list[tuple[str, str]] = []

    def pieces(self) -> Iterator[Piece]:
        while match := _EVENT.search(self.content, self.position):
            if match.start() > self.position:
                yield self._prose(match.start())
            self.position = match.end()
            yield from self._event(match)
        yield self._prose(len(self.content))
        yield from self._close(0)

    def _prose(self, end: int) -> Prose:
        words = re.sub(r"[{}]", "", self.content[self.position : end]).replace("~", " ")
        return Prose(re.sub(r"\n\s*\n", "\n\n", words), self.text.span(self.position, end))

    def _begin(self, name: str, match: re.Match[str]) -> Begin:
        title = _TITLE.match(self.content, self.position)
        self.position = title.end() if title else self.position
        kind = self.inclusion.captions.get(name, name.rstrip("*").lower())
        self.open.append((name, kind))
        return Begin(kind, title[1] if title else "", self.text.span(*match.span()))

    def _close(self, depth: int) -> Iterator[Piece]:
        while len(self.open) > depth:
            yield End(self.open.pop()[1])

    def pieces_before(self, chapter: str) -> Iterator[Piece]:
        """Stops where `chapter` is included."""
        self.inclusion.stop_at = os.path.realpath(chapter)
        with suppress(ChapterReachedError):
            yield from self.pieces()
        self.inclusion.stop_at = None

    def pieces_or_display(self) -> Iterator[Piece]:
        """A text without any delimiters is one display."""
        found = list(self.pieces())
        if any(isinstance(piece, Formula | Heading) for piece in found) or "{document}" in self.content:
            return iter(found)
        whole = (0, len(self.content))
        return self.text.formula(whole, whole, self.macros, displayed=True)

    def _event(self, match: re.Match[str]) -> Iterator[Piece]:
        found = match.group()
        if found[0] == "%":
            self.position += self.content.startswith("\n", self.position)
            if directive := self.text.directive(*match.span()):
                yield with_macros(directive, self.macros)
        elif found in _CLOSERS:
            yield from self._formula(match, found)
        elif match["edge"]:
            yield from self._environment(match, match["environment"].strip())
        else:
            yield from self._command(match, match["name"])

    def _environment(self, match: re.Match[str], name: str) -> Iterator[Piece]:
        if match["edge"] == "end":
            if name == "document":
                self.position = len(self.content)
            depths = [depth for depth, (opened, _) in enumerate(self.open) if opened == name]
            yield from self._close(depths[-1]) if depths else ()
        elif name in DISPLAY_ENVIRONMENTS or name in self.inclusion.environments or name == "math":
            yield from self._formula(match, rf"\begin{{{name}}}", name)
        elif _NOT_TEXT.fullmatch(name):
            self._skip_past(rf"\end{{{name}}}")
        elif name != "document":
            yield self._begin(name, match)

    def _command(self, match: re.Match[str], name: str) -> Iterator[Piece]:
        if name in DEFINING_COMMANDS:
            self._define(match, name)
        elif name in ("newenvironment", "renewenvironment"):
            self._define_environment()
        elif name in _HEADINGS and (title := self._argument()) is not None:
            yield Heading(_HEADINGS.index(name), " ".join(re.sub(r"\\label\{.*?\}", "", title).split()))
        elif include := INCLUDE.match(self.content, match.start()):
            self.position = include.end()
            yield from self._include(included_name(include), ".tex", match)
        elif name in ("usepackage", "RequirePackage"):
            for package in (self._argument() or "").split(","):
                yield from self._include(package.strip(), ".sty", match)
        elif name in ("ref", "eqref", "cref", "Cref", "autoref"):
            yield Reference(self._argument() or "", self.text.span(*match.span()))
        elif name.startswith("cite"):
            self._argument()
            yield Citation(self.text.span(*match.span()))
        elif name == "label":
            yield Label(self._argument() or "")
        elif name == "newtheorem":
            theorem = self._argument() or ""
            self.inclusion.captions[theorem] = (self._argument() or theorem).lower()
        elif name == "item":
            yield from self._close(len(self.open) - (bool(self.open) and self.open[-1][0] == name))
            yield self._begin(name, match)
        elif opener := self._opener_in(match.group()):
            yield from self._macro_display(match, opener)
        else:
            self._skip_what_is_not_text(name)
            yield Prose("\n\n" if name == "par" else " ", self.text.span(*match.span()))

    def _skip_what_is_not_text(self, name: str) -> None:
        if name in ("url", "href", "label", "includegraphics") or (
            name == "lstinline" and self._next() in "{["
        ):
            self._argument()
        elif name in ("verb", "lstinline"):
            self.position += self._next() == "*"
            delimiter = self._next()
            self.position += 1
            end = self.content.find(delimiter, self.position, self.position + 400)
            self.position = max(self.position, end + 1)
        elif name == "mintinline":
            self._argument()
            self._argument()
        elif name == "endinput":
            self.position = len(self.content)
        elif name == "iffalse":
            self._skip_false_branch()

    def _skip_false_branch(self) -> None:
        depth = 1
        for match in _CONDITIONAL.finditer(self.content, self.position):
            depth += match.group().startswith(r"\if") - (match.group() == r"\fi")
            self.position = match.end()
            if depth == 0 or (depth == 1 and match.group() == r"\else"):
                return

    def _formula(self, match: re.Match[str], opener: str, environment: str = "") -> Iterator[Piece]:
        closer = rf"\end{{{environment}}}" if environment else _CLOSERS[opener]
        displayed = opener not in ("$", r"\(") and environment != "math"
        closers = (closer, "$$") if opener == "$" else (closer, *self.macros.closers.get(closer, ()))
        own_opener = "".join(match.group().split()) if environment or opener == r"\[" else ""
        found = self.text.closer(self.position, closers, opener=own_opener)
        if found is None and not displayed:
            return
        start = self.position
        end = self.text.paragraph_end(start) if found is None else found.start()
        self.position = end if found is None else end + 1 if opener == "$" else found.end()
        yield from self.text.formula(
            (match.start(), self.position),
            (start, end),
            self.macros,
            displayed=displayed,
            environment=environment,
            problem="" if found else f"this display is never closed by {closer}",
        )

    def _opener_in(self, command: str) -> re.Match[str] | None:
        macro = self.macros.known.get(command)
        for opener in _OPENER.finditer(joined(macro.body)) if macro is not None else ():
            if opener["environment"] is None or opener["environment"] in DISPLAY_ENVIRONMENTS:
                return opener
        return None

    def _macro_display(self, match: re.Match[str], opener: re.Match[str]) -> Iterator[Piece]:
        """A macro that opens a display, or one that wraps its argument in one."""
        macro = self.macros.known[match.group()]
        if macro.arity == 0 and opener.end() == len(opener.string):
            yield from self._formula(match, opener.group(), opener["environment"] or "")
            return
        self.position = self._after_groups(macro.arity - (macro.default is not None))
        whole = (match.start(), self.position)
        yield from self.text.formula(whole, whole, self.macros, displayed=True)

    def _include(self, name: str, suffix: str, match: re.Match[str]) -> Iterator[Piece]:
        is_package = suffix == ".sty"
        at = self.text.span(match.start(), self.position)
        text = self.inclusion.open(name, suffix, at, quietly=is_package)
        if text is not None:
            with self.inclusion.nested():
                pieces = LatexScanner(text, self.inclusion).pieces()
                yield from declarations_among(pieces) if is_package else pieces

    def _define(self, match: re.Match[str], name: str) -> None:
        if name == "let":
            self.position = (_LET.match(self.content, self.position) or match).end()
        else:
            braced = self.content[self.position : self.position + 40].lstrip("* \t\n").startswith("{")
            self.position = self._after_groups(DEFINING_COMMANDS[name] + braced)
        # A definition that cannot be learnt is reported where the macro is used. Names with @ are internal.
        definition = self.content[match.start() : self.position]
        if not re.match(r"\\[A-Za-z]+\W*\\[A-Za-z]*@", definition):
            with suppress(InputError):
                self.macros.expand(tokenize(definition))

    def _define_environment(self) -> None:
        name = self._argument()
        start, self.position = self.position, self._after_groups(2)
        openers = _OPENER.finditer(self.content, start, self.position)
        if name and any(found["environment"] in (None, *DISPLAY_ENVIRONMENTS) for found in openers):
            self.inclusion.environments.add(name.strip())

    def _after_groups(self, count: int) -> int:
        """The offset after so many groups in braces or, if they are never closed, the end of the line."""
        depth = 0
        for match in _BRACE.finditer(self.content, self.position, self.position + DISPLAY_CHARACTERS):
            if count <= 0:
                break
            depth += (match.group() == "{") - (match.group() == "}")
            count -= match.group() == "}" and depth == 0
            if count == 0:
                return match.end()
        return self.position if count <= 0 else max(self.position, self.content.find("\n", self.position))

    def _argument(self) -> str | None:
        match = _ARGUMENT.match(self.content, self.position)
        if match is None:
            return None
        self.position = match.end()
        return match["content"]

    def _next(self) -> str:
        return self.content[self.position : self.position + 1]

    def _skip_past(self, end: str) -> None:
        found = self.content.find(end, self.position)
        self.position = len(self.content) if found < 0 else found + len(end)


def declarations_among(pieces: Iterator[Piece]) -> Iterator[Piece]:
    """Reads a file for its macros, and keeps only what it declares for the whole document."""
    under_heading = False
    for piece in pieces:
        under_heading = under_heading or isinstance(piece, Heading)
        if isinstance(piece, Directive) and piece.keyword in ("let", "assume") and not under_heading:
            yield piece
