"""Finding the headings, prose, declarations and formulas of a Markdown text.

Markdown parsers disagree about where mathematics stands (in a list, beside text, across an empty line), and
drop what they do not expect. So this looks only for what hides mathematics, and takes all the rest.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from symverify.core.source import InputError
from symverify.read.scan.inclusion import Inclusion
from symverify.read.scan.pieces import DISPLAY_ENVIRONMENTS, Heading, Piece, Prose, Reference
from symverify.read.scan.scanning import Text, with_macros
from symverify.read.scan.tokens import tokenize

_EVENT = re.compile(
    r"^[ \t]*(?P<fence>`{3,}(?=[^`\n]*$)|~{3,}|:{3,}(?=\s*\{math\}))(?P<info>[^\n]*)"
    r"|^ {0,3}(?P<hashes>#{1,6})[ \t]+(?P<title>[^\n]*)"
    r"|^(?P<underlined>\w[^\n$]*)\n(?P<rule>={3,}|-{3,})[ \t]*$"
    r"|(?P<comment><!--)|^%(?P<myst>[ \t]*symverify[^\n]*)"
    r"|<(?P<tag>pre|code|script|style)\b|\{%-?\s*(?P<liquid>highlight|comment)\b"
    r"|\{\{<\s*include\s+(?P<include>[^\s>]+)\s*>\}\}"
    r"|(?P<role>\{math\}|:math:|\$(?=`))?(?P<ticks>`+)"
    r"|\\begin\{(?P<environment>[A-Za-z*]+)\}"
    r"|(?P<opener>\$\$?|\\{1,2}[\[(])|\\.",
    re.M,
)
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w#-]).*?\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.S)
_MYST_MACRO = re.compile(r"""^\s+(['"]?)(\\[A-Za-z]+)\1:\s*'(.*)'\s*$""", re.M)
_DEFINITION_LINE = re.compile(r"^[ \t-]*(\\(?:(?:re)?newcommand|def\b|DeclareMathOperator).*)$", re.M)
_QUOTE_MARKS = re.compile(r"^(?:[ \t]*>)+(?= |$)", re.M)
_ESCAPED = re.compile(r"(?<!\\)\\([_*])")
_OPTION_LINES = re.compile(r"(?:\s*^[ \t]*:\w[\w-]*:[^\n]*)*", re.M)
_PROSE_DIRECTIVE = re.compile(
    r"\{(?:note|tip|admonition|important|warning|hint|dropdown|proof|prf:\w+|exercise|solution)\}"
)
_INLINE_END = re.compile(r"\\.|\$|\n[ \t]*\n", re.S)
_SYMBOL_IN_TEXT = re.compile(r"[^\W\d]{2},? \$\$ ?\\?[A-Za-z]+(?:_\w)? ?\$\$")
_MATH_FENCES = ("math", "{math}", "{.math}", "katex", "{=latex}", "{=tex}")


class MarkdownScanner:
    def __init__(self, text: Text, inclusion: Inclusion) -> None:
        # Blanked rather than removed, so that columns stay true.
        self.quoted = Text(_ESCAPED.sub(r"\1 ", text.content), text.file, text.cell)
        self.content = _QUOTE_MARKS.sub(lambda marks: " " * len(marks.group()), self.quoted.content)
        self.text = Text(self.content, text.file, text.cell)
        self.inclusion = inclusion
        self.position = 0
        self._absent: set[str] = set()
        # Julia's Documenter writes inline mathematics between double backticks.
        self._double_ticks_are_math = "```math" in self.content

    def pieces(self) -> Iterator[Piece]:
        self._front_matter()
        while match := _EVENT.search(self.content, self.position):
            yield self._prose(match.start())
            self.position = match.end()
            yield from self._event(match)
        yield self._prose(len(self.content))
        yield Prose("\n\n", self.text.span(len(self.content), len(self.content)))

    def _prose(self, end: int) -> Prose:
        return Prose(
            re.sub(r"\]\([^()\s]*\)|[*\[]", "", self.content[self.position : end]),
            self.text.span(self.position, end),
        )

    def _front_matter(self) -> None:
        if self.text.cell is None and (matter := _FRONT_MATTER.match(self.content)):
            self.position = matter.end()
            for _, name, body in _MYST_MACRO.findall(matter.group()):
                arity = max(map(int, re.findall(r"#([1-9])", body)), default=0)
                self._learn(rf"\newcommand{name}[{arity}]{{{body}}}")
        # Pandoc takes definitions outside mathematics too.
        for line in _DEFINITION_LINE.findall(self.content):
            self._learn(line)

    def _learn(self, definition: str) -> None:
        with suppress(InputError):
            self.inclusion.macros.expand(tokenize(definition))

    def _event(self, match: re.Match[str]) -> Iterator[Piece]:
        if match["fence"]:
            yield from self._fence(match)
        elif match["hashes"]:
            yield Heading(len(match["hashes"]), match["title"].strip(" #\t"))
        elif match["rule"]:
            yield Heading(1 if match["rule"][0] == "=" else 2, match["underlined"].strip())
        elif match["comment"] or match["myst"]:
            inside = match.span("myst") if match["myst"] else (match.end(), self._skip_past("-->"))
            if directive := self.text.directive(*inside):
                yield with_macros(directive, self.inclusion.macros)
        elif match["tag"] or match["liquid"]:
            self._skip_past(f"</{match['tag']}>" if match["tag"] else f"end{match['liquid']}")
        elif match["include"]:
            yield from self._include(match)
        elif match["ticks"]:
            yield from self._code_span(match)
        elif match["environment"] in DISPLAY_ENVIRONMENTS:
            yield from self._display(match, rf"\end{{{match['environment']}}}")
        elif match["opener"]:
            yield from self._delimited(match, match["opener"])
        elif match.group() == r"\e" and (cited := re.match(r"qref\{[^{}]*\}", self._ahead(80))):
            self.position += cited.end()
            yield Reference(cited.group()[5:-1], self.text.span(match.start(), self.position))

    def _fence(self, match: re.Match[str]) -> Iterator[Piece]:
        info = match["info"].strip()
        if _PROSE_DIRECTIVE.match(info):
            # Its content is Markdown, so only the closing fence is taken out.
            if closing := self._closing_fence(match["fence"]):
                blank = " " * len(closing.group())
                self.content = self.content[: closing.start()] + blank + self.content[closing.end() :]
            return
        closing = self._closing_fence(match["fence"])
        end, self.position = closing.span() if closing else (len(self.content),) * 2
        if info.startswith(_MATH_FENCES) and info.split()[0] in _MATH_FENCES:
            options = _OPTION_LINES.match(self.content, match.end(), end)
            yield from self._formula(match, (options.end() if options else match.end(), end), displayed=True)

    def _closing_fence(self, fence: str) -> re.Match[str] | None:
        return re.compile(rf"^[ \t]*{fence}+[ \t]*$", re.M).search(self.content, self.position)

    def _code_span(self, match: re.Match[str]) -> Iterator[Piece]:
        ticks = match["ticks"]
        end = self._ahead(2000).partition("\n\n")[0].find(ticks)
        if end < 0:
            return
        self.position += end + len(ticks) + (match["role"] == "$")
        if match["role"] or (ticks == "``" and self._double_ticks_are_math):
            yield from self._formula(match, (match.end(), match.end() + end), displayed=False)

    def _delimited(self, match: re.Match[str], opener: str) -> Iterator[Piece]:
        if opener == "$$":
            yield from self._display(match, "$$")
        elif opener.endswith("["):
            yield from self._display(match, opener.replace("[", "]"))
        elif (end := self._inline_end(opener)) is not None:
            self.position = end + len(opener)
            yield from self._formula(match, (match.end(), end), displayed=False)

    def _inline_end(self, opener: str) -> int | None:
        if opener != "$":
            end = self._ahead(2000).partition("\n\n")[0].find(opener.replace("(", ")"))
            return None if end < 0 else self.position + end
        for match in _INLINE_END.finditer(self.content, self.position):
            if match.group()[0] != "\\":
                # In "$5 or $10" the second sign opens a price too.
                is_price = self.content[match.end() : match.end() + 1].isdigit()
                return match.start() if match.group() == "$" and not is_price else None
        return None

    def _display(self, match: re.Match[str], closer: str) -> Iterator[Piece]:
        end = self._skip_past(closer)
        is_closed = self.position > end
        if not is_closed:
            end = self.position = self.text.paragraph_end(end)
        displayed = closer != "$$" or not is_closed or self._stands_alone(match.start(), end)
        problem = "" if is_closed else f"this display is never closed by {closer}"
        yield from self._formula(match, (match.end(), end), displayed=displayed, problem=problem)

    def _stands_alone(self, start: int, end: int) -> bool:
        """Kramdown writes inline mathematics between `$$` too, so one within a line of text may be either."""
        inside = self.content[start:end]
        before = self.content[max(0, start - 200) : start].rpartition("\n")[2]
        after = self._ahead(200).partition("\n")[0]
        if (
            "\n" in inside
            or r"\begin" in inside
            or not re.search(r"[^\W\d]{2}", before + re.sub(r"[{(].*", "", after))
        ):
            return True
        return not self._is_kramdown

    @cached_property
    def _is_kramdown(self) -> bool:
        """Nobody displays a lone symbol in the middle of a sentence."""
        return self.text.cell is None and bool(_SYMBOL_IN_TEXT.search(self.content))

    def _include(self, match: re.Match[str]) -> Iterator[Piece]:
        text = self.inclusion.open(match["include"], "", self.text.span(*match.span()))
        if text is not None:
            with self.inclusion.nested():
                yield from MarkdownScanner(text, self.inclusion).pieces()

    def _formula(
        self, match: re.Match[str], inside: tuple[int, int], *, displayed: bool, problem: str = ""
    ) -> Iterator[Piece]:
        # Outside a quotation, a `>` that opens a line of a formula is a sign.
        line_start = match.start() + 1 - self.text.place(match.start())[1]
        text = self.text if _QUOTE_MARKS.match(self.quoted.content, line_start) else self.quoted
        return text.formula(
            (match.start(), self.position),
            inside,
            self.inclusion.macros,
            displayed=displayed,
            environment=match["environment"] or "",
            problem=problem,
        )

    def _skip_past(self, closer: str) -> int:
        """Returns where `closer` starts, or stays in place if there is none."""
        found = -1 if closer in self._absent else self.content.find(closer, self.position)
        if found < 0:
            self._absent.add(closer)
            return self.position
        self.position = found + len(closer)
        return found

    def _ahead(self, length: int) -> str:
        return self.content[self.position : self.position + length]
