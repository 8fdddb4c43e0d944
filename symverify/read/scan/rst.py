"""reStructuredText, as Sphinx reads it. Blocks keep their indentation, so columns stay true."""

from __future__ import annotations

import re

from symverify.read.scan.formats import Format, format_of
from symverify.read.scan.markup import NESTING, Markup, is_literal, kind_of, leading_options
from symverify.read.scan.pieces import Citation, Heading, Label
from symverify.read.scan.scanning import Scan
from symverify.read.scan.tex.reader import LatexReader
from symverify.read.scan.text import Text

_EXPLICIT = re.compile(
    r"\s*\.\.(?:\s+(?:(?P<name>[\w:.+-]+?) ?::(?=\s|$)|(?P<note>\[[^\]\s]+\])|_(?P<target>[^:]+):)|(?=\s|$))"
)
_MARKER = re.compile(r"\s*(?:[-*+•]|(?P<number>\(?(?:\d+|[A-Za-z#]|[ivx]+)\)|(?:\d+|[a-z#])\.))\s+(?=\S)")
_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1+\s*")
_INLINE = re.compile(
    r"``.{1,2000}?``(?!`)|\\.|(?P<cited>\[[\w#*.-]+\]_)|(?::(?P<role>[\w:.+-]{1,40}):)?`(?P<inside>[^`]+)`"
    r"(?::(?P<after>[\w:.+-]{1,40}):|(?P<link>__?))?|(?P<dollars>\$\$?)(?P<math>[^$`]+)(?P=dollars)",
    re.S,
)


class RstReader(Markup):
    def __init__(self, scan: Scan, latex: LatexReader, settings: str = "") -> None:
        """`settings` is the text of Sphinx's `conf.py`."""
        super().__init__(scan, latex)
        default = re.search(r"""^default_role\s*=\s*['"](\w+)""", settings, re.M)
        self._roles = {"": default[1] if default else ""}
        self._has_dollars = bool(re.search("dollar", settings))
        self._styles: list[tuple[str, bool]] = []
        self._depth = 0

    def read(self, text: Text) -> None:
        if self._depth > NESTING:
            self.too_deep(text.span(0, 0))
            return
        self._depth += 1
        lines = text.content.split("\n")
        line = 0
        while line < len(lines):
            line = self._block(text, lines, line) if lines[line].strip() else line + 1
        self._depth -= 1

    def _block(self, text: Text, lines: list[str], first: int) -> int:
        """Reads the block that starts on this line, and returns the line after it."""
        if explicit := _EXPLICIT.match(lines[first]):
            end = _extent(lines, first)
            # An empty comment does not take what is indented after an empty line.
            end = (
                first + 1
                if lines[first].strip() == ".." and not "".join(lines[first + 1 : first + 2]).strip()
                else end
            )
            self._explicit(explicit, _body(text, lines, first, end, explicit.end()))
            return end
        if after := self._heading(text, lines, first):
            return after
        return (
            self._list(text, lines, first)
            if _MARKER.match(lines[first])
            else self._paragraph(text, lines, first)
        )

    def _heading(self, text: Text, lines: list[str], first: int) -> int | None:
        has_overline = bool(_ADORNMENT.fullmatch(lines[first]))
        title, underline, *_ = (*lines[first + has_overline : first + has_overline + 2], "", "")
        if (
            not title.strip()
            or not _ADORNMENT.fullmatch(underline)
            or len(underline) < min(len(title.strip()), 4)
        ):
            return first + 1 if has_overline and len(lines[first]) > 3 else None
        style = (underline[0], has_overline)
        self._styles += [] if style in self._styles else [style]
        at = text.part(title, first + has_overline).span(0, len(title))
        self.page.add(
            Heading(self._styles.index(style) + 1, re.sub(r":math:`([^`]*)`", r"$\1$", title.strip()), at)
        )
        return first + has_overline + 2

    def _list(self, text: Text, lines: list[str], line: int) -> int:
        indent, whole = _indent(lines[line]), None
        while line < len(lines) and _indent(lines[line]) == indent and (marker := _MARKER.match(lines[line])):
            end = _extent(lines, line)
            # Lines that wrap without indentation make it a paragraph that happens to open like an item.
            if end == line + 1 < len(lines) and lines[end].strip() and not _MARKER.match(lines[end]):
                line = self._paragraph(text, lines, line)
                break
            body = _body(text, lines, line, end, marker.end())
            at = body.span(0, marker.end())
            whole = whole or self.page.begin("enumerate" if marker["number"] else "itemize", "", at)
            item = self.page.begin("item", marker["number"] or "", at)
            self.read(body)
            self.page.end(item)
            line = end
        if whole is not None:
            self.page.end(whole)
        return line

    def _paragraph(self, text: Text, lines: list[str], first: int) -> int:
        end = first + 1
        while end < len(lines) and lines[end].strip() and not _EXPLICIT.match(lines[end]):
            end += 1
        if not lines[first].lstrip().startswith(">>>"):
            self._inline(_body(text, lines, first, end, 0))
        return _extent(lines, end - 1) if lines[end - 1].rstrip().endswith("::") else end

    def _inline(self, text: Text) -> None:
        content, position = text.content, 0
        if (lost := content.find(".. math::")) >= 0 and content.lstrip()[0] in "+=|":
            self.scan.report("a display in a table's cell is not read", text.span(lost, lost + 9))
        while match := _INLINE.search(content, position):
            end = match.start() + 1 if match["math"] and not self._has_dollars else match.end()
            self._words(text, position, match.start())
            whole, position = text.span(match.start(), end), end
            if match["inside"] and not match["link"]:
                name = match["role"] or match["after"] or ""
                self.role(self._roles.get(name, name), text, match.span("inside"), whole)
            elif match["math"] and self._has_dollars:
                self.formula(text, match.span("math"), whole, match["dollars"])
            elif match["cited"]:
                self.page.add(Citation(whole))
            else:
                self.page.words(
                    (match["inside"] or content[match.start() : end]).strip("`\\").partition(" <")[0], whole
                )
        self._words(text, position, len(content))
        self.page.paragraph()

    def _words(self, text: Text, start: int, end: int) -> None:
        self.page.words(text.content[start:end].replace("*", "").replace("::", ":"), text.span(start, end))

    def _explicit(self, match: re.Match[str], body: Text) -> None:
        start = match.end()
        at = body.span(start, start)
        if match["name"]:
            self._directive(match["name"].lower(), body, start)
        elif match["target"]:
            self.page.add(Label(match["target"].strip("`")))
        elif match["note"]:
            region = self.page.begin("footnote", "", at)
            self.read(body)
            self.page.end(region)
        else:
            self.comment(body.content[start:], at)

    def _directive(self, name: str, body: Text, start: int) -> None:
        first_line, _, _ = body.content.partition("\n")
        argument, at = first_line.strip(), body.span(start, len(first_line))
        options, end = leading_options(body.content, len(first_line) + 1)
        skipped = body.content[len(first_line) : end]
        content = body.part(first_line + re.sub(r"[^\n]", "", skipped) + body.content[end:])
        label = options.get("label") or options.get("name", "")
        if name == "math":
            self.equations(content, 0, label)
        elif name == "default-role":
            self._roles[""] = self._roles.get(argument, argument)
        elif name == "role":
            role, _, base = argument.rstrip(")").partition("(")
            self._roles[role.strip()] = base
        elif name == "raw" and "latex" in argument:
            self.latex.read(content, len(first_line))
        elif name == "include" and not {"literal", "code"} & options.keys() and not argument.startswith("<"):
            with self.scan.including(argument.lstrip("/"), self.scan.folders_up(body.file), at) as text:
                if text is not None and format_of(text.file) in (None, Format.RST):
                    self.read(text)
        elif not is_literal(name) and name != "include":
            region = self.page.begin(kind_of(name), argument, at)
            if label:
                self.page.add(Label(label))
            is_text = "`" in argument or name in ("note", "warning", "tip", "hint", "important", "seealso")
            self.read(content if is_text else content.part(content.content[len(first_line) :]))
            self.page.end(region)


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs())


def _extent(lines: list[str], first: int) -> int:
    """The next line that is indented no more than this one."""
    indent, end = _indent(lines[first]), first + 1
    while end < len(lines) and (not lines[end].strip() or _indent(lines[end]) > indent):
        end += 1
    return end


def _body(text: Text, lines: list[str], first: int, end: int, column: int) -> Text:
    """Some lines, with the marker that opens the first of them blanked."""
    return text.part("\n".join([" " * column + lines[first][column:], *lines[first + 1 : end]]), first)
