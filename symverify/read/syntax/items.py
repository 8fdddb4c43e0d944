"""Items: a formula as it looks on the page, with brackets nested and nothing yet given a meaning."""

from __future__ import annotations

import enum
import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from symverify.core.source import Span
from symverify.read.syntax import vocabulary as v


class Kind(enum.IntEnum):
    LETTER = enum.auto()
    """With its font and accents, as in `\\hat{\\mathbf{x}}`. An accented letter's child is the plain one."""
    NUMBER = enum.auto()
    WORD = enum.auto()
    """Such as `sin` or `MSE`. One that was typed as plain letters has them as its children."""
    PROSE = enum.auto()
    SIGN = enum.auto()
    GROUP = enum.auto()
    """Its text is the opening bracket, which is `{` if it is invisible."""
    SCRIPT = enum.auto()
    """`^` or `_` with its contents, or `'`. It follows what it belongs to, subscript first."""
    COMMAND = enum.auto()
    """A fraction, root or the like, with one group for each argument."""
    TABLE = enum.auto()
    """A group for each row, holding a group for each cell."""
    PREDICATE = enum.auto()
    """A word that ends a declaration, such as `convex`. Its children are its constant or variables."""
    END = enum.auto()


class Mark(NamedTuple):
    """A box, line, brace or stroke that is drawn on a group."""

    command: str
    label: tuple[Item, ...] = ()


class Item(NamedTuple):
    kind: Kind
    text: str
    span: Span
    children: tuple[Item, ...] = ()
    spaced: bool = False
    """Whether white space was typed before it."""
    apart: bool = False
    """Whether a spacing command such as `\\,` stands before it."""
    closer: str = ""
    """The closing bracket of a group. For a number, `,` if that is its decimal mark."""
    late: bool = False
    """Whether this subscript was typed after a superscript."""
    guessed: tuple[str, str] | None = None
    """The undefined command that it was typed as, and the LaTeX that this was taken for."""
    mark: Mark | None = None


Items = Sequence[Item]
_COMMAND = re.compile(r"\\[A-Za-z]+$")


def span_of(items: Items) -> Span:
    return items[0].span.through(items[-1].span)


def group(children: Items, span: Span, opener: str = "{") -> Item:
    return Item(Kind.GROUP, opener, span, tuple(children), closer=v.CLOSERS.get(opener, opener))


def every_item(items: Items) -> Iterator[Item]:
    for item in items:
        yield item
        if item.kind not in (Kind.LETTER, Kind.WORD):
            yield from every_item(item.children)


def every_run(items: Items) -> list[Items]:
    """The items, and the contents of each item within them."""
    return [items, *(item.children for item in every_item(items) if item.children)]


def letters_in(items: Items) -> list[str]:
    return [item.text for item in every_item(items) if item.kind is Kind.LETTER]


def find(items: Items, signs: Container[str], start: int = 0) -> int | None:
    """The position of the first of these signs outside all brackets."""
    for position in range(start, len(items)):
        if items[position].kind is Kind.SIGN and items[position].text in signs:
            return position
    return None


def has(items: Items, signs: Container[str]) -> bool:
    return find(items, signs) is not None


def split(items: Items, signs: Container[str] = (",",)) -> list[Items]:
    parts, start = [], 0
    while (position := find(items, signs, start)) is not None:
        parts.append(items[start:position])
        start = position + 1
    return [*parts, items[start:]]


def after_scripts(items: Items, position: int) -> int:
    while position < len(items) and items[position].kind is Kind.SCRIPT:
        position += 1
    return position


def script_in(scripts: Items, text: str) -> Items:
    """The contents of the first of these that is `text`, or nothing."""
    return next((script.children for script in scripts if script.text == text), ())


def units(items: Items) -> list[Items]:
    """Each item with the scripts that follow it."""
    found, start = [], 0
    while start < len(items):
        end = after_scripts(items, start + 1)
        found.append(items[start:end])
        start = end
    return found


def is_one_name(items: Items) -> bool:
    return bool(items) and items[0].kind is Kind.LETTER and after_scripts(items, 1) == len(items)


def is_only(items: Items, texts: Container[str]) -> bool:
    return len(items) == 1 and items[0].text in texts


def is_additive(items: Items) -> bool:
    return find(items, v.ADDING, 1) is not None


def embolden(letter: str) -> str:
    """The bold form of a letter, inside its accents."""
    accent, brace, rest = letter.partition("{")
    if accent in v.ACCENTS:
        return f"{accent}{{{embolden(rest[:-1])}}}"
    if accent in (r"\mathbf", r"\boldsymbol"):
        return letter
    if accent == r"\mathrm":
        return embolden(rest[:-1])
    return rf"\boldsymbol{{{letter}}}" if brace or letter.startswith("\\") else rf"\mathbf{{{letter}}}"


def source(items: Items) -> str:
    """The items as LaTeX, the same however they were spaced or spelled."""
    text = ""
    for item in items:
        part = item.text if item.kind is Kind.LETTER else _source(item)
        text += f" {part}" if part[:1].isalpha() and text[-1:].isalpha() and _COMMAND.search(text) else part
    return text


def _source(item: Item) -> str:
    match item.kind:
        case Kind.WORD:
            return rf"\mathrm{{{item.text}}}"
        case Kind.PROSE:
            return rf"\text{{{item.text}}}"
        case Kind.GROUP if item.text != "{":
            opener, closer = (r"\left.", r"\right|") if item.text == "." else (item.text, item.closer)
            return f"{opener}{' ' * opener[-1].isalpha()}{source(item.children)}{closer}"
        case Kind.GROUP:
            return f"{{{source(item.children)}}}"
        case Kind.SIGN if item.text == r"\degree":
            return r"^{\circ}"
        case Kind.SCRIPT if item.text != "'":
            return f"{item.text}{{{source(item.children)}}}"
        case Kind.COMMAND if item.text in (r"\pdv", r"\dv") and item.children[0].text != "[":
            mark = r"\partial " if item.text == r"\pdv" else "d"
            parts = [mark + source(part.children) for part in item.children]
            above = parts.pop(0) if len(parts) > 1 else mark
            return rf"\frac{{{above}}}{{{' '.join(parts)}}}"
        case Kind.COMMAND:
            return item.text + source(item.children)
        case Kind.TABLE:
            rows = (" & ".join(source(cell.children) for cell in row.children) for row in item.children)
            name = "cases" if item.text == "cases" else "bmatrix"
            return rf"\begin{{{name}}}" + r" \\ ".join(rows) + rf"\end{{{name}}}"
    return item.text


def stem(items: Items, position: int) -> str:
    """The letter at `position`, with `_` if it has a subscript."""
    return items[position].text + "_" * (position + 1 < len(items) and items[position + 1].text == "_")


def terms_of(items: Items, start: int = 0) -> Iterator[tuple[int, int]]:
    """Where each term from `start` on begins and ends. A term's sign belongs to it."""
    for position in range(start + 1, len(items)):
        item, before = items[position], items[position - 1]
        if item.kind is Kind.SIGN and item.text in v.ADDING and before.text not in (*v.MULTIPLYING, "/"):
            yield start, position
            start = position
    yield start, len(items)


def term_end(items: Items, start: int) -> int:
    return next(terms_of(items, start))[1]
