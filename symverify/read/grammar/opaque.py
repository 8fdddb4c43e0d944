"""Unfamiliar notation as one unknown quantity, which depends on every variable within it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.expr import Expr, Shape
from symverify.core.fitting import likely_shape
from symverify.core.reasons.notation import NotationDoubt
from symverify.core.sizes import is_hole
from symverify.core.source import InputError, Span
from symverify.core.traverse import free_symbols, walk
from symverify.read.grammar.state import unknown_size
from symverify.read.grammar.trees import is_counter, names_within, outermost_name
from symverify.read.names.glossary import Sort
from symverify.read.names.name import Font, Name
from symverify.read.syntax.items import Items, Kind, every_item, source, units

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser


def atom(p: Parser, text: str, parts: Sequence[Expr], span: Span, shape: Shape | None = None) -> Expr:
    """The quantity that is written `text` and made of `parts`."""
    p.state.hidden |= {part: None for part in parts if part.children and not isinstance(part, x.Symbol)}
    if shape is None:
        shape = unknown_shape(text, parts)
    return noted(p, x.Apply(text, variables(parts), shape, span=span), text)


def member_of(p: Parser, variable: Expr, items: Items) -> Expr:
    """The indicator of an unknown set, as an unknown function."""
    name = rf"\mathbb{{1}}[# \in {source(items)}]"
    return noted(p, x.Apply(name, (variable, *mentioned(p, items)), span=items[0].span), source(items))


def written(p: Parser, start: int, parts: Sequence[Expr], shape: Shape | None = None) -> Expr:
    """The atom for everything that the parser has consumed since `start`."""
    items = p.items[start : p.position]
    text = text_since(p, start)
    is_open = len(units(items)) > 1 and not (len(units(items)) == 2 and items[-1].kind is Kind.GROUP)
    return atom(p, rf"\left({text}\right)" if is_open else text, parts, p.since(start), shape)


def text_since(p: Parser, start: int) -> str:
    return source(p.items[start : p.position])


def noted(p: Parser, node: x.Apply, text: str) -> Expr:
    shown = Name.of(text).shown
    p.state.doubt(
        NotationDoubt.OPAQUE,
        shown if len(shown) <= 60 else shown[:59] + "…",
        within=node.replace(arguments=()),
    )
    return node


def unknown_shape(name: str, parts: Sequence[Expr]) -> Shape:
    """What is made of matrices may be a matrix, and must not commute."""
    if all(likely_shape(part) == x.SCALAR for part in parts):
        return x.SCALAR
    return unknown_size(name.replace("#", ""))


def mentioned(p: Parser, items: Items) -> list[Expr]:
    """The variables in notation that is only a label, such as the set that a maximum runs over."""
    found = []
    for item in every_item(items):
        if item.kind is Kind.LETTER and Name.of(item.text).font not in _FONTS_OF_SETS:
            found.append(p.state.bound.get(item.text) or p.state.variable(item.text, item.span))
        elif item.kind is Kind.SIGN and item.text[1:].isalpha() and not _is_standard(item.text):
            raise InputError(f"the command `{item.text}` is not known", item.span)
    return found


def _is_standard(command: str) -> bool:
    return command[1:] in _STANDARD


_FONTS_OF_SETS = (Font.BLACKBOARD, Font.CALLIGRAPHIC)
_STANDARD = frozenset(
    "in notin mid le ge ne sim to dots times cdot infty setminus backslash cup cap subset subseteq top sum "
    "bigcup bigcap prod forall exists pm neg land lor partial nabla star dagger "
    "emptyset varnothing approx perp".split()
)


def variables(parts: Sequence[Expr]) -> tuple[Expr, ...]:
    found: dict[Expr, None] = {}
    for part in parts:
        free = free_symbols(part)
        for node in walk(part):
            is_free = isinstance(node, x.Symbol) and node.name in free and not is_hole(node)
            if is_free or isinstance(node, (x.Random, x.Use)):
                found[node] = None
    return tuple(found)


def may_hide(p: Parser, body: Expr, variable: Expr) -> bool:
    """Whether `body` lacks the variable, but has an undeclared name that may depend on it."""
    names = names_within(body)
    if outermost_name(variable) in names:
        return False
    undeclared = p.state.undeclared
    return any(
        name in undeclared and not is_counter(undeclared[name]) and not p.state.is_a(name, Sort.CONSTANT)
        for name in sorted(names)
    )
