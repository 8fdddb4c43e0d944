"""The block structure of a Markdown text, from markdown-it-py with three rules of our own.

Each line of a token's `content` is the end of a line of the source, which is how its columns are found again.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from symverify.read.scan.markdown.delimiters import Closers, closer_of, is_one_display
from symverify.read.scan.tex.environments import is_mathematics

LEVELS = 60
"""Of markdown-it's nesting, in which a list and its item are two."""

_OPENER = re.compile(
    r"(?P<opener>\$\$|\\{1,2}\[|\\begin\{(?P<environment>[A-Za-z]+)\\?\*?\}|<!--|<(?:pre|script|style)\b|`+)"
    r"|\$[^\s$][^$\n]{0,400}?(?<=\S)\$|\\."
)
_UNDERLINE = re.compile(r"(?:=+|-+)[ \t]*")
_MYST_NAME = re.compile(r"\{[A-Za-z][\w:-]*\}")
_INDENTING = re.compile(r"""(?:!!!|\?\?\?\+?) +\w.*|===\+? +".*|(?P<lead>\[\^[^\]\s]+\]:|:(?= {2,}\S|\t))""")


def blocks_of(content: str) -> list[Token]:
    parser, tokens = _parser(), list[Token]()
    parser.block.parse(content, parser, {"closers": Closers(content)}, tokens)
    return tokens


@cache
def _parser() -> MarkdownIt:
    # MathJax typesets inside HTML too, so that is read as paragraphs.
    parser = MarkdownIt("commonmark", {"maxNesting": LEVELS}).disable(["html_block", "reference", "lheading"])
    parser.block.ruler.at("paragraph", _paragraph)
    parser.block.ruler.before("fence", "colons", _colons, {"alt": ["paragraph", "blockquote", "list"]})
    parser.block.ruler.before("fence", "indenting", _indenting, {"alt": ["paragraph"]})
    return parser


def _line(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]


def _push(state: StateBlock, kind: str, lines: tuple[int, int], content: str = "", info: str = "") -> bool:
    token = state.push(kind, "", 0)
    token.map, token.content, token.info = list(lines), content, info
    state.line = lines[1]
    return True


def _paragraph(state: StateBlock, first: int, end: int, _silent: bool) -> bool:
    """As CommonMark's, but nothing ends it inside a display: there `+ b` is no item and `=` no underline."""
    ends_paragraph = state.md.block.ruler.getRules("paragraph")
    outer, state.parentType = state.parentType, "paragraph"
    line, underline = _past_openers(state, first, end), ""
    while line < end and not state.isEmpty(line):
        if state.sCount[line] >= 0 and not state.is_code_block(line):
            is_title = line == first + 1 and not re.search(r"\$\$|\\\[|\\begin|-->", _line(state, first))
            if (
                is_title
                and state.sCount[line] >= state.blkIndent
                and _UNDERLINE.fullmatch(_line(state, line))
            ):
                underline = _line(state, line)[0]
                break
            if any(rule(state, line, end, True) for rule in ends_paragraph):
                break
        line = _past_openers(state, line, end)
    state.parentType = outer
    content = "\n".join(_line(state, each) for each in range(first, line))
    return _push(state, "title" if underline else "text", (first, line + bool(underline)), content, underline)


def _past_openers(state: StateBlock, line: int, end: int) -> int:
    """The line after this one, or after that on which all that is opened here has been closed."""
    position = state.bMarks[line] + state.tShift[line]
    while match := _OPENER.search(state.src, position, state.eMarks[line]):
        position, opener = match.end(), match["opener"]
        found = state.env["closers"].after(closer_of(opener), position) if opener else None
        if found is None or found > state.eMarks[line if opener[0] == "`" else end - 1]:
            continue
        is_formula = opener[0] in "$\\" and (not match["environment"] or is_mathematics(match["environment"]))
        if not is_formula or is_one_display(state.src, opener, position, found):
            position = found + len(closer_of(opener))
            line = bisect_right(state.eMarks, found, line, end - 1)
    return line + 1


def _colons(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """MyST's `:::{name}` is a fence. Pandoc's divs may nest with equal marks, so each mark is a token."""
    if not state.src.startswith(":::", state.bMarks[first] + state.tShift[first]) or state.is_code_block(
        first
    ):
        return False
    line = _line(state, first)
    marks, info = line[: len(line) - len(line.lstrip(":"))], line.strip(": \t")
    if silent:
        return True
    if not _MYST_NAME.match(info):
        return _push(state, "div", (first, first + 1), info=info)
    closers = (
        n
        for n in range(first + 1, end)
        if _line(state, n).startswith(marks) and not _line(state, n).strip(": \t")
    )
    last = next(closers, end)
    content = state.getLines(first + 1, last, state.sCount[first], True)
    return _push(state, "fence", (first, min(last + 1, end)), content, info)


def _indenting(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """An admonition or tab of MkDocs, a footnote or a definition: what is indented after it is not code."""
    match = _INDENTING.match(state.src, state.bMarks[first] + state.tShift[first], state.eMarks[first])
    if match is None or state.is_code_block(first):
        return False
    if silent:
        return True
    line, indent = first + 1, state.sCount[first] + 4
    while line < end and (state.isEmpty(line) or state.sCount[line] >= indent):
        line += 1
    while match["lead"] and line < end and not state.isEmpty(line - 1) and not state.isEmpty(line):
        if _INDENTING.match(_line(state, line)) or state.sCount[line] < state.blkIndent:
            break
        line += 1
    rest = state.src[match.end() : state.eMarks[first]].lstrip()
    content = f"{rest}\n{state.getLines(first + 1, line, indent, True)}"
    return _push(state, "indenting", (first, line), content, match.group())
