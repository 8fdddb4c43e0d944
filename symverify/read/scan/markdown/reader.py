"""A Markdown page as pieces: its header, and what each block is."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from symverify.core.source import InputError, Span
from symverify.read.scan.files import start_of
from symverify.read.scan.formats import Format, format_of
from symverify.read.scan.markdown.blocks import LEVELS, blocks_of
from symverify.read.scan.markdown.inline import Dialect, Inline, plain
from symverify.read.scan.markup import NESTING, Markup, is_literal, kind_of, leading_options
from symverify.read.scan.notebook import text_cells
from symverify.read.scan.page import Region
from symverify.read.scan.pieces import Heading, Label
from symverify.read.scan.rst import RstReader
from symverify.read.scan.scanning import Scan
from symverify.read.scan.site import read_yaml
from symverify.read.scan.tex.reader import LatexReader
from symverify.read.scan.text import Text, blanked

if TYPE_CHECKING:
    from markdown_it.token import Token

_HEADER = re.compile(
    r"\s*(?:---[ \t]*\n(?=[\w#'\"-])(?P<yaml>.*?)\n(?:---|\.\.\.)|\+\+\+\n\w+ *=.*?\n\+\+\+)[ \t]*(?=\n|$)",
    re.S,
)
_PAIRED_TAG = re.compile(
    r"\{(?:%-?|\{[<%])\s*(?P<end>end|e|/\s*)?(?P<name>comment|highlight|katex|math|m)\b(?P<rest>[^\n{}]{0,200}?)(?:%\}|[>%]\}\})"
)
_INLINE_CODE = re.compile(r"(?<!`)`(?:r|\{r\}|\{python\}|\{julia\}) [^`\n]+`(?!`)")
_DIRECTIVE = re.compile(r"\{\s*(?P<name>[=.]?[\w:-]+)(?P<attributes>[^\n]*?)\}(?:\s+(?P<argument>.*))?$")
_TITLE = re.compile(r"""(?:\b(?:name|title)\s*=\s*|^[^{"]*)["']([^"']*)["']""")
_CHILD = re.compile(r"""\bchild\s*=\s*['"]([^'"]+)""")
_CHUNK_LABEL = re.compile(r"""[\s,]+(?:label\s*=\s*)?['"]?([\w-]+)['"]?\s*(?:,|$)""")
_TABLE_RULE = re.compile(r"^[ |:]*-[- :]*\|[-| :]*$", re.M)
_THEOREMS = dict(
    re.findall(
        r"(\w+) (\w+)",
        "thm theorem lem lemma cor corollary prp proposition cnj conjecture def definition exm example "
        "exr exercise hyp hypothesis sol solution rem remark alg algorithm proof proof",
    )
)
_KNITR_TEXT = ("block", "block2", "asis", *_THEOREMS.values())
_CONTAINERS = {
    "bullet_list": "itemize",
    "ordered_list": "enumerate",
    "list_item": "item",
    "blockquote": "quote",
}


class MarkdownReader(Markup):
    def __init__(self, scan: Scan, latex: LatexReader) -> None:
        super().__init__(scan, latex)
        self._divs: list[Callable[[], object]] = []
        """What ends each open div. One may reach over several cells of a notebook."""

    def read_page(self, text: Text) -> None:
        """Bookdown joins its chapters after `index.Rmd`, so they have its macros."""
        scan = self.scan
        index = os.path.join(os.path.dirname(text.file), "index.Rmd")
        if text.file.lower().endswith(".rmd") and index != text.file and scan.top is not None:
            content, start = scan.project.glance(index, scan.top), self.page.length()
            if "bookdown" in content:
                self.read(scan.paid_for(Text(content, index)))
                self.page.cut(start)
                scan.forget_problems_in([index])
        self.read(text)

    def read_notebook(self, content: str) -> None:
        for cell in text_cells(content, self.scan.file):
            if isinstance(cell, InputError):
                self.scan.report(cell.message, cell.span or start_of(self.scan.file))
            elif level := cell[1]:
                self.heading(level, cell[0].content, self.scan.add(cell[0]).span(0, 0))
            else:
                self.read(self.scan.add(cell[0]))

    def read(self, text: Text) -> None:
        content = text.content
        if header := text.cell in (None, 1) and _HEADER.match(content):
            read_yaml(self.latex, header["yaml"] or "", text.file)
            content = blanked(header.group()) + content[header.end() :]
        if text.file.lower().endswith((".rmd", ".qmd")):
            # What the code would print is not known, so a formula that holds it is not read.
            content = _INLINE_CODE.sub(lambda code: "\ufffd".ljust(len(code.group()), "\u200b"), content)
        content = _without_paired_tags(content)
        _Blocks(self, text, content.split("\n"), Dialect(text)).read(content, 0)

    def include(self, text: Text) -> None:
        if format_of(text.file) is Format.LATEX:
            self.latex.read(text)
        elif format_of(text.file) is not Format.NOTEBOOK:
            self.read(text)

    def heading(self, level: int, title: str, at: Span) -> None:
        words, attributes = re.fullmatch(r"(.*?)(\{[#.:-][^{}]*\})?", title.strip(), re.S).groups("")  # type: ignore[union-attr]
        self.page.add(Heading(level, _title(words), at))
        if label := re.search(r"#([^\s}]+)", attributes):
            self.page.add(Label(label[1]))

    def open_div(self, info: str, title: str, at: Span) -> None:
        label, classes = re.search(r"#([^\s}]+)", info), re.findall(r"(?:^|[\s{]\.)([\w-]+)", info)
        kind = _THEOREMS.get(label[1].partition("-")[0]) if label else None
        if {"hidden", "content-hidden"} & set(classes) and "when" not in info and "unless" not in info:
            self._divs.append(partial(self.page.cut, self.page.length()))
            return
        named = _TITLE.search(info)
        title = title or (named[1] if named else "" if "{" in info else info.partition(" ")[2])
        region = self.begin(kind or next(iter(classes), "div").lower(), title, at, label[1] if label else "")
        self._divs.append(partial(self.page.end, region))

    def close_div(self) -> None:
        if self._divs:
            self._divs.pop()()

    def begin(self, kind: str, title: str, at: Span, label: str = "") -> Region:
        region = self.page.begin(kind, _title(title), at)
        if label:
            self.page.add(Label(label))
        return region


class _Blocks:
    """The blocks of one file or cell."""

    def __init__(self, reader: MarkdownReader, text: Text, lines: list[str], dialect: Dialect) -> None:
        self.reader, self.page, self.text, self.lines, self.dialect = (
            reader,
            reader.page,
            text,
            lines,
            dialect,
        )
        self.depth = 0

    def read(self, content: str, offset: int) -> None:
        """`content` starts on the line `offset` of the text, counted from 0."""
        if self.depth > NESTING:
            self.reader.too_deep(self._span(offset))
            return
        self.depth += 1
        tokens, regions = blocks_of(content), list[Region]()
        is_title = False
        for index, token in enumerate(tokens):
            line = offset + (token.map[0] if token.map else 0)
            container, _, edge = token.type.rpartition("_")
            if container in _CONTAINERS and edge == "close":
                self.page.end(regions.pop())
            elif container in _CONTAINERS:
                label = f"{token.info}{token.markup}" if token.info else ""
                regions.append(self.page.begin(_CONTAINERS[container], label, self._span(line)))
                if token.level >= LEVELS - 1:
                    self.reader.too_deep(self._span(line))
            elif token.type == "div" and token.info:
                # In Quarto, a heading that opens a theorem or callout is its title.
                is_titled = re.search(r"#\w{3}-|\.callout|\.proof|\.solution|\.remark", token.info)
                is_title = bool(is_titled) and [t.type for t in tokens[index + 1 : index + 2]] == [
                    "heading_open"
                ]
                self.reader.open_div(
                    token.info, tokens[index + 2].content if is_title else "", self._span(line)
                )
            elif token.type == "inline":
                if not is_title:
                    self._heading(int(tokens[index - 1].tag[1]), token.content, line)
                is_title = False
            else:
                self._leaf(token, line)
        self.depth -= 1

    def _span(self, line: int) -> Span:
        source = self.lines[min(line, len(self.lines) - 1)]
        number = self.text.first_line + line
        return Span(
            self.text.file,
            number,
            len(source) - len(source.lstrip()) + 1,
            number,
            len(source) + 1,
            self.text.cell,
        )

    def _placed(self, content: str, line: int) -> Text:
        """Content whose lines end lines of the source, with spaces for the marks of quotes and lists."""
        parts = content.removesuffix("\n").split("\n")
        sources = self.lines[line : line + len(parts)]
        return self.text.part(
            "\n".join(p.lstrip().rjust(len(s)) for p, s in zip(parts, sources, strict=False)), line
        )

    def _inline(self, text: Text) -> None:
        Inline(self.reader, text, self.dialect, self.reader.include).read()

    def _heading(self, level: int, title: str, line: int) -> None:
        self.reader.heading(level, title, self._span(line))
        self._formulas_of_title(title, line)

    def _formulas_of_title(self, title: str, line: int) -> None:
        if "$" in title and "=" in title and (column := self.lines[line].rfind(title)) >= 0:
            self._inline(self.text.part(" " * column + title, line))

    def _leaf(self, token: Token, line: int) -> None:
        if token.type == "text":
            is_table = "|" in token.content and _TABLE_RULE.search(token.content)
            table = self.page.begin("tabular", "", self._span(line)) if is_table else None
            self._inline(self._placed(token.content, line))
            if table:
                self.page.end(table)
        elif token.type == "title":
            self._heading(1 if token.info == "=" else 2, token.content, line)
        elif token.type == "fence":
            self._fence(token.info.strip(), token.content, line)
        elif token.type == "div":
            self.reader.close_div()
        elif token.type == "indenting":
            kind = {"[": "footnote", ":": "item", "=": "tab"}.get(token.info[0]) or token.info.split()[
                1
            ].lower()
            title = _TITLE.search(token.info)
            self._container(kind, title[1] if title else "", "", token.content, line, line)
        elif token.type == "code_block" and re.match(
            r"\s*(?:\$\$|\\\[|\\begin\{(?:align|equation))", token.content
        ):
            message = "this display is indented as code, so it is not typeset and not read"
            self.reader.scan.report(message, self._span(line), severity="note")

    def _container(self, kind: str, title: str, label: str, content: str, line: int, first: int) -> None:
        region = self.reader.begin(kind, title, self._span(line), label)
        self._formulas_of_title(title, line)
        self.read(content, first)
        self.page.end(region)

    def _fence(self, info: str, content: str, line: int) -> None:
        if info.partition(" ")[0] in ("math", "katex", "{.math}"):
            text = self._placed(content, line + 1)
            inside = (0, len(text.content))
            self.reader.formula(text, inside, self._span(line).through(text.span(*inside)), "\\[")
        elif directive := _DIRECTIVE.match(info[:1000]):
            self._directive(directive, content, line)

    def _directive(self, directive: re.Match[str], content: str, line: int) -> None:
        """MyST's `{name} argument`, knitr's `{name, attributes}` or Pandoc's `{=format}`."""
        reader, name = self.reader, directive["name"].lower()
        argument, attributes = directive["argument"] or "", directive["attributes"]
        options, content = _without_options(content)
        label = options.get("label") or options.get("name", "")
        child = _CHILD.search(attributes)
        if name == "math":
            reader.equations(self._placed(f"{argument}\n{content}", line), 0, label)
        elif name in ("=latex", "=tex") or (name, argument) == ("raw", "latex"):
            reader.latex.read(self._placed(content, line + 1))
        elif name == "=html" or (name, argument) == ("raw", "html"):
            self._inline(self._placed(content, line + 1))
        elif name == "eval-rst":
            RstReader(reader.scan, reader.latex).read(self._placed(content, line + 1))
        elif child or name == "include":
            if not {"literal", "code"} & options.keys():
                self._include(child[1] if child else argument, line)
        elif name in _KNITR_TEXT or not (self._has_chunks() or name[0] in ".=" or is_literal(name)):
            if chunk := _CHUNK_LABEL.match(attributes):
                prefix = next((short for short, kind in _THEOREMS.items() if kind == name), name)
                label = f"{prefix}:{chunk[1]}"
            title = named[1] if (named := _TITLE.search(attributes)) else argument
            self._container(kind_of(name), title, label, content, line, line + 1)

    def _has_chunks(self) -> bool:
        return self.text.file.lower().endswith((".rmd", ".qmd"))

    def _include(self, name: str, line: int) -> None:
        scan = self.reader.scan
        with scan.including(name.lstrip("/"), scan.folders_up(self.text.file), self._span(line)) as text:
            if text is not None:
                self.reader.include(text)


def _title(words: str) -> str:
    """Without markup, but for its formulas."""
    parts = re.split(r"(\$[^$]*\$)", words)
    parts[::2] = (plain(re.sub(r"\]\([^()]*\)|<[^<>]*>|`", "", part)) for part in parts[::2])
    return " ".join("".join(parts).split())


def _without_options(content: str) -> tuple[dict[str, str], str]:
    """A directive's options, in either of MyST's forms, leave empty lines."""
    if block := re.match(r"---\n(.*?\n)---[ \t]*\n", content, re.S):
        found, end = dict(re.findall(r"(?m)^(\w+): *(.*)", block[1])), block.end()
    else:
        found, end = leading_options(content)
    return found, "\n" * content.count("\n", 0, end) + content[end:]


def _without_paired_tags(content: str) -> str:
    """Jekyll and Hugo run first: comments and code go, and tags round a formula become its delimiters."""
    parts, done, opened = [], 0, None
    for tag in _PAIRED_TAG.finditer(content):
        if opened is None or (opened["name"] in ("katex", "math", "m") and not tag["end"]):
            opened = None if tag["end"] else tag
        elif tag["end"] and tag["name"] == opened["name"]:
            inside = content[opened.end() : tag.start()]
            if tag["name"] in ("comment", "highlight"):
                replacement = blanked(content[opened.start() : tag.end()])
            else:
                is_display = (
                    "display" in opened["rest"] or "\n" in inside or tag["end"] + tag["name"] == "endmath"
                )
                marks = (
                    ("", "")
                    if re.search(r"\$|\\[\[(]", inside)
                    else ("$$", "$$")
                    if is_display
                    else ("\\(", "\\)")
                )
                first, last = (
                    mark.ljust(len(t.group()), "\u200b") for mark, t in zip(marks, (opened, tag), strict=True)
                )
                replacement = first + inside + last
            parts += [content[done : opened.start()], replacement]
            done, opened = tag.end(), None
    return "".join((*parts, content[done:]))
