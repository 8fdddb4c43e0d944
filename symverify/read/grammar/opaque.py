"""Unfamiliar notation as one unknown quantity, which depends on every variable within it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.expr import Expr, Shape
from symverify.core.fitting import likely_shape
from symverify.core.plaintext import plain_text
from symverify.core.sizes import is_hole
from symverify.core.source import InputError, Span
from symverify.core.traverse import free_symbols, walk
from symverify.read.grammar.state import unknown_size
from symverify.read.grammar.trees import is_counter, names_within
from symverify.read.syntax.items import Items, Kind, every_item, source, units

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser


def atom(p: Parser, text: str, parts: Sequence[Expr], span: Span, shape: Shape | None = None) -> Expr:
    """The quantity that is written `text` and made of `parts`."""
    p.context.hidden += [part for part in parts if part.children and not isinstance(part, x.Symbol)]
    if shape is None:
        shape = unknown_shape(text, parts)
    return noted(p, x.Apply(text, _variables(parts), shape, span=span), text)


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


def noted(p: Parser, node: Expr, text: str) -> Expr:
    shown = plain_text(text)
    p.context.doubt(f"{shown if len(shown) <= 60 else shown[:59] + '…'} is taken as an unknown quantity")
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
        if item.kind is Kind.LETTER and not item.text.startswith((r"\mathbb", r"\mathcal")):
            found.append(p.context.bound.get(item.text) or p.context.variable(item.text, item.span))
        elif item.kind is Kind.SIGN and item.text[1:].isalpha() and not _is_standard(item.text):
            raise InputError(f"the command `{item.text}` is not known", item.span)
    return found


def _is_standard(command: str) -> bool:
    return command[1:] in _STANDARD


_STANDARD = frozenset(
    "in notin mid le ge ne sim to dots times cdot infty setminus backslash cup cap subset subseteq top sum "
    "prod forall exists pm neg land lor partial nabla star dagger emptyset varnothing approx perp".split()
)


def _variables(parts: Sequence[Expr]) -> tuple[Expr, ...]:
    found: dict[Expr, None] = {}
    for part in parts:
        free = free_symbols(part)
        for node in walk(part):
            is_free = isinstance(node, x.Symbol) and node.name in free and not is_hole(node)
            if is_free or isinstance(node, x.Random | x.Use):
                found[node] = None
    return tuple(found)


def may_hide(p: Parser, body: Expr, variable: Expr) -> bool:
    """Whether `body` lacks the variable, but has an undeclared name that may depend on it."""
    names = names_within(body)
    if names & names_within(variable, outermost=True):
        return False
    undeclared = p.context.undeclared
    return any(name in undeclared and not is_counter(undeclared[name]) for name in names)
