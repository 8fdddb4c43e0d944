"""The words, formulas, references and comments within one block of Markdown."""

from __future__ import annotations

import html
import os
import re
from collections.abc import Callable

from symverify.core.source import InputError, Span
from symverify.read.scan.markdown.delimiters import Closers, closer_of, inline_end, is_one_display
from symverify.read.scan.markup import Markup
from symverify.read.scan.pieces import Citation, Heading, Label, Reference
from symverify.read.scan.site import read_script
from symverify.read.scan.tex.environments import BEGIN, DISPLAYS, is_mathematics
from symverify.read.scan.tex.mathematics import read_definition
from symverify.read.scan.text import DIRECTIVE, Text, blanked
from symverify.read.scan.tokens import Token

_TEMPLATE_TAG = r"\{%[^\n]{0,2000}?%\}|\{\{[<%][ /\w]{2}[^\n]{0,2000}?[>%]\}\}"
_EVENT = re.compile(
    r"(?=[<%{\[(:$`\\@h\]])(?:(?P<comment><!--)|(?<![^\n ])(?P<percent>%[^\n]*)"
    r"|(?P<raw><(?:pre|code|script|style|h[1-6]))\b[^<>]{0,400}>"
    rf"|(?P<tag>{_TEMPLATE_TAG})"
    r"|(?:\{(?P<myst>[\w:-]{1,40})\}|:(?P<role>[\w:-]{1,40}):|(?P<dollar>\$))?(?P<ticks>`+)"
    r"|\\begin\{(?P<environment>[A-Za-z]+\\?\*?)\}"
    r"|(?P<definition>\\(?:(?:re)?new(?:command|environment)|providecommand|g?def|let|Declare(?:Math|Paired)\w+)\b)"
    r"|(?P<opener>\$\$?|\\{1,2}[\[(])"
    r"|\\{1,2}(?:eq|c|C|auto)?ref\{(?P<ref>[^{}\n]*)\}|\\@ref\((?P<bookdown>[^()\s]*)\)"
    r"|(?<!\w)@(?P<quarto>(?:eq|thm|lem|cor|prp|cnj|def|exm|exr|sec|fig|tbl)[-:][\w:-]*\w)"
    r"|\[\]\(#?(?P<link>[^()\s]+)\)|(?P<citation>\[-?@(?!eq|thm|lem)[^\[\]]{1,400}\]|\\cite\w*\{[^{}\n]*\})"
    r"|(?<![^\n ])\((?P<target>[\w:.-]+)\)=(?=[ ]*$)"
    r"|(?<![^\n ])\[[^\[\]\n]{1,80}\]: +(?:#|<>) +[(\"](?P<aside>[^\n]*)[)\"]"
    r"|(?P<unprinted>\]\([^()\s]{0,2000}(?: \"[^\"\n]*\")?\)|https?://[^\s<>)]+|</?[A-Za-z][^<>$\n]{0,400}>"
    r"|\[\^[^\[\]\s]{1,80}\]|\{[:#.][^{}$\n]{0,200}\})|\\(?P<escaped>[^A-Za-z]))",
    re.M,
)
_INCLUDE = re.compile(
    r"""include(?:_relative|-markdown)?\s+["']?([^\s"'>%]+\.(?:md|qmd|rmd|markdown|tex))""", re.I
)
_LABEL_AFTER = re.compile(
    r"\s*\{#(?P<attribute>[^\s{}]+)[^{}\n]*\}|[ \t]*\((?P<myst>[\w:.-]+)\)(?=[ \t]*(?:\n|$))"
)
_EMPHASIS = re.compile(r"!?\[|[*\]\ufffd]|~~|(?<!\w)_+|_+(?!\w)")
_IN_FORMULA = re.compile(
    rf"<!--(?P<comment>.*?)-->|(?P<tag>{_TEMPLATE_TAG})|<br ?/?>"
    r"|&(?P<entity>lt|gt|amp|nbsp);|\\(?P<escaped>[_*])|\\.",
    re.S,
)
_DOUBLED = re.compile(r"\\\\\\\\|\\\\[{}|,;!]")
_DOUBLED_BACKSLASH = re.compile(r"\\\\(\\\\|[{}|,;!])|\\.", re.S)
_RAW = re.compile(r"\{%-?\s*(?:end)?raw\b")
_MATHEMATICS = re.compile(r"\\(?:frac|sum|prod|int|partial|sqrt|cdot|left|math[a-z]+)(?![A-Za-z])")
_SIGN = re.compile(r"=|\\[lg]eq?\b")


def plain(words: str) -> str:
    return html.unescape(_EMPHASIS.sub("", words))


class Dialect:
    """What a file shows of the renderer that it was written for."""

    def __init__(self, text: Text) -> None:
        content = text.content
        self.is_documenter = "```math" in content or "```@" in content
        """Julia's Documenter writes inline mathematics between double backticks."""
        self.is_myst = bool(
            re.search(r"(?:```|:::)\{(?:math|note|prf:|code-|admonition|figure)|\{eq\}`", content)
        )
        symbol = re.search(r"[^\W\d]{2},? \$\$ ?\\?[A-Za-z]+(?:_\w)? ?\$\$", content)
        self.is_kramdown = text.cell is None and symbol is not None
        """Kramdown writes inline mathematics between `$$` too. Nobody displays a lone symbol."""


class Inline:
    def __init__(self, markup: Markup, text: Text, dialect: Dialect, include: Callable[[Text], None]) -> None:
        self.markup, self.page, self.text, self.content = markup, markup.page, text, text.content
        self.dialect = dialect
        self.include = include
        self.closers = Closers(text.content)
        self.position = 0
        self._stray: re.Match[str] | None = None
        self._has_sign = False

    def read(self) -> None:
        while match := _EVENT.search(self.content, self.position):
            self._words(self.position, match.start())
            self.position = match.end()
            self._event(match)
        self._words(self.position, len(self.content))
        self.page.paragraph()
        if self._stray is not None and self._has_sign:
            message = "this mathematics stands in no formula, and is not read"
            self.markup.scan.report(message, self.text.span(*self._stray.span()))

    def _words(self, start: int, end: int) -> None:
        if end > start:
            self._stray = self._stray or _MATHEMATICS.search(self.content, start, end)
            self._has_sign |= "=" in self.content[start:end]
            self.page.words(plain(self.content[start:end]), self.text.span(start, end))

    def _event(self, match: re.Match[str]) -> None:
        kind, at = match.lastgroup or "", self.text.span(*match.span())
        if kind in ("ref", "bookdown", "quarto", "link"):
            self.page.add(Reference(match[kind], at))
        elif kind == "citation":
            self.page.add(Citation(at))
        elif kind == "target":
            self.page.add(Label(match[kind]))
        elif kind == "aside":
            self.markup.comment(match[kind], self.text.span(*match.span(kind)))
        elif kind == "escaped":
            self.page.words(match[kind], at)
        elif kind != "unprinted":
            _HANDLERS[kind](self, match)

    def _inside(self, closer: str) -> tuple[int, int] | None:
        """Passes the closer, if there is one."""
        start, end = self.position, self.closers.after(closer, self.position)
        if end is None:
            return None
        self.position = end + len(closer)
        return start, end

    def _comment(self, _: re.Match[str]) -> None:
        if inside := self._inside("-->"):
            self.markup.comment(self.content[slice(*inside)], self.text.span(*inside))

    def _percent(self, match: re.Match[str]) -> None:
        opens_line = not self.content[max(0, match.start() - 80) : match.start()].rpartition("\n")[2].strip()
        if opens_line and (
            self.dialect.is_myst or DIRECTIVE.match(match.group()) or match.group().startswith("%%")
        ):
            self.markup.comment(match.group(), self.text.span(*match.span()))
        else:
            self.position = match.start() + 1
            self._words(match.start(), self.position)

    def _raw(self, match: re.Match[str]) -> None:
        inside = self._inside(closer_of(match["raw"]))
        if inside is None:
            return
        content = self.content[slice(*inside)]
        if "math/tex" in match.group():
            self._formula(match, inside, "\\[" if "display" in match.group() else "$")
        elif match["raw"] == "<script":
            read_script(self.markup.latex, content, self.text.file)
        elif match["raw"][1] == "h":
            title = " ".join(plain(re.sub(r"<[^<>]*>", "", content)).split())
            self.page.add(Heading(int(match["raw"][2]), title, self.text.span(*match.span())))
            self.position = inside[0] if "$" in content else self.position

    def _include(self, tag: str, at: Span) -> bool:
        """Reads the file that a template's tag names, if it names one."""
        included, scan = _INCLUDE.search(tag), self.markup.scan
        if included is None:
            return False
        above = scan.folders_up(self.text.file)
        folders = [path for folder in above for path in (folder, os.path.join(folder, "_includes"))]
        with scan.including(included[1].lstrip("/"), folders, at) as text:
            if text is not None:
                self.include(text)
        return True

    def _tag(self, match: re.Match[str]) -> None:
        if not self._include(match.group(), self.text.span(*match.span())) and "$" in match.group():
            # Such as a margin note, whose text is an argument of the tag.
            region = self.page.begin("footnote", "", self.text.span(*match.span()))
            start, end = match.start() + 2, match.end() - 2
            text = Text(self.content[start:end], self.text.file, self.text.cell, *self.text.place(start))
            Inline(self.markup, text, self.dialect, self.include).read()
            self.page.end(region)

    def _ticks(self, match: re.Match[str]) -> None:
        inside = self._inside(match["ticks"])
        if inside is None:
            return
        role, code = match["myst"] or match["role"], self.content[slice(*inside)]
        if match["dollar"] and self.content.startswith("$", self.position):
            self.position += 1
            self._formula(match, inside, "$")
        elif role:
            self.markup.role(role, self.text, inside, self.text.span(match.start(), self.position))
        elif match["ticks"] == "``" and self.dialect.is_documenter:
            self._formula(match, inside, "$")
        else:
            self.page.words(code.replace("$", ""), self.text.span(*inside))

    def _definition(self, match: re.Match[str]) -> None:
        """Pandoc takes definitions outside mathematics too."""
        lexer = self.markup.latex.inclusion.lexer(self.text, match.start())
        self.position = max(self.position, read_definition(self.markup.scan.tex, lexer))

    def _environment(self, match: re.Match[str]) -> None:
        name = match["environment"].replace("\\", "")
        if name in DISPLAYS:
            self._display(match, BEGIN + name)
        elif self._inside(closer_of(match.group())):
            if is_mathematics(name):
                self._formula(match, (match.start(), self.position), "\\[")
            else:
                self.markup.latex.read(self.text, match.start(), self.position)

    def _opener(self, match: re.Match[str]) -> None:
        opener = match.group()
        if opener == "$$" or opener.endswith("["):
            self._display(match, "$$" if opener == "$$" else "\\[")
        elif opener != "$":
            if inside := self._inside(closer_of(opener)):
                self._formula(match, inside, "$")
        elif (end := inline_end(self.content, self.position)) is not None:
            self.position = end + 1
            # People put a whole display between single signs, and MathJax prints it.
            is_display = re.match(
                r"\s*\\begin\{(?:align|eqnarray|equation|gather|split)", self.content[match.end() : end]
            )
            self._formula(match, (match.end(), end), "\\[" if is_display else "$")
        else:
            self._words(*match.span())

    def _display(self, match: re.Match[str], kind: str) -> None:
        start, closer = self.position, closer_of(match.group())
        end = self.closers.after(closer, start)
        if end is not None and is_one_display(self.content, match.group(), start, end):
            self.position = end + len(closer)
            is_inline = kind == "$$" and self.dialect.is_kramdown and self._is_among_words(match.start(), end)
            self._formula(match, (start, end), "$" if is_inline else kind)
            if label := _LABEL_AFTER.match(self.content, self.position):
                self.position = label.end()
                name = label["attribute"] or label["myst"]
                self.markup.amend(label=name, number=name if name[0].isdigit() else "")
            return
        following = self.content.find(match.group(), start)
        end = len(self.content) if following < 0 else following
        # An escaped bracket, or dollars in a sentence, open nothing.
        if kind.startswith(BEGIN) or _SIGN.search(self.content, start, end):
            self.position = end
            self._formula(match, (start, end), kind)
            at = self.text.span(match.start(), end)
            self.markup.amend(problem=InputError(f"this display is never closed by {closer}", at))

    def _is_among_words(self, start: int, end: int) -> bool:
        inside = self.content[start:end]
        before = self.content[max(0, start - 200) : start].rpartition("\n")[2]
        after = re.sub(r"[{(].*", "", self.content[self.position : self.position + 200].partition("\n")[0])
        return (
            "\n" not in inside and "\\begin" not in inside and bool(re.search(r"[^\W\d]{2}", before + after))
        )

    def _formula(self, match: re.Match[str], inside: tuple[int, int], kind: str) -> None:
        """Takes out what the site's generator would, keeping every column."""
        start, end = inside
        whole, comments = self.text.span(match.start(), self.position), list[Token]()

        def as_typeset(found: re.Match[str]) -> str:
            if found["comment"]:
                at = self.text.span(start + found.start("comment") - 1, start + found.end("comment"))
                comments.append(Token(f"%{found['comment']}", at))
            if found["tag"] and not self._include(found.group(), whole) and not _RAW.search(found.group()):
                # What the generator would put here is not known, so the formula is not read.
                return "\ufffd".ljust(len(found.group()))
            if found["entity"] or found["escaped"]:
                return (found["escaped"] or html.unescape(found.group())).ljust(len(found.group()))
            return found.group() if found.group()[0] == "\\" else blanked(found.group())

        source = self.content[start:end]
        typeset = _IN_FORMULA.sub(as_typeset, source)
        if _is_doubled(typeset) or match.group().startswith("\\\\"):
            typeset = _DOUBLED_BACKSLASH.sub(_single, typeset)
        if typeset == source:
            self.markup.formula(self.text, inside, whole, kind)
        else:
            line, column = self.text.place(start)
            text = Text(typeset, self.text.file, self.text.cell, line, column)
            self.markup.formula(text, (0, len(typeset)), whole, kind, comments)


_HANDLERS = {
    "comment": Inline._comment,
    "percent": Inline._percent,
    "raw": Inline._raw,
    "tag": Inline._tag,
    "ticks": Inline._ticks,
    "definition": Inline._definition,
    "environment": Inline._environment,
    "opener": Inline._opener,
}


def _is_doubled(formula: str) -> bool:
    """Whether backslashes were doubled to survive Markdown, as in `\\\\{ a \\\\}`."""
    found = set(_DOUBLED.findall(formula))
    # In a formula with rows, `\\{` and `\\|` may be a new row that opens with a brace or bar.
    has_rows = any(mark in formula for mark in ("\\begin", "&", "\n"))
    return bool(found - {"\\\\{", "\\\\|"} if has_rows else found)


def _single(found: re.Match[str]) -> str:
    if found[1] is None:
        return found.group()
    return "\\\\  " if found[1] == "\\\\" else f" \\{found[1]}"
