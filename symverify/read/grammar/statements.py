"""Things that are true or false: assumptions, premises and the conditions of cases and sums."""

from __future__ import annotations

from collections.abc import Collection
from itertools import pairwise, product
from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.source import InputError
from symverify.read.grammar import densities, sets
from symverify.read.names import letters
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import Item, Items, Kind, find, has, is_only, source, span_of, split

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser

_SIGNS: dict[str, x.Sign] = {**v.RELATIONS, **dict.fromkeys(v.DEFINING, "=")}
_VERBS = (*_SIGNS, r"\in", r"\notin", r"\perp", r"\succ")


def statement(p: Parser) -> Expr:
    items = _without_quantifier(p.items)
    if not items:
        raise p.error()
    p.position = len(p.items)
    for words, join in (((r"\lor", "or"), x.Or), ((r"\land", "and"), x.And)):
        parts = _split_at(items, words)
        if len(parts) > 1:
            return join(tuple(map(p.statement, parts)), span=span_of(items))
    return _simple(p, items).replace(span=span_of(items))


def _without_quantifier(items: Items) -> Items:
    """A free index already means "for all"."""
    parts = _split_at(items, (r"\forall", "for all", "for every", "for each"))
    if len(parts) != 2 or not all(item.kind is Kind.LETTER or item.text == "," for item in parts[1]):
        return items
    if not all(item.text in letters.INDICES or item.text == "," for item in parts[1]):
        return items
    return parts[0][:-1] if parts[0] and parts[0][-1].text == "," else parts[0]


def _split_at(items: Items, words: Collection[str]) -> list[Items]:
    parts: list[list[Item]] = [[]]
    for item in items:
        if item.kind in (Kind.SIGN, Kind.PROSE) and item.text in words:
            parts.append([])
        else:
            parts[-1].append(item)
    return list(parts)


def _simple(p: Parser, items: Items) -> Expr:
    if items[0].text in (r"\neg", "not"):
        return x.Not(p.statement(items[1:]))
    if is_only(items, ("(", "{", r"\{")) and items[0].kind is Kind.GROUP:
        return p.statement(items[0].children)
    if items[-1].kind in (Kind.PROSE, Kind.WORD) and (flags := _properties(items[-1].text)):
        return _all([x.Has(p.read(part), flags) for part in split(items[:-1])])
    if has(items, (r"\perp",)):
        return _independence(p, items)
    clauses = _clauses(items)
    if len(clauses) > 1:
        return _all(list(map(p.statement, clauses)))
    if (sign := find(items, (r"\in", r"\notin"))) is not None:
        found = _all([sets.membership(p, p.read(part), items[sign + 1 :]) for part in split(items[:sign])])
        return found if items[sign].text == r"\in" else x.Not(found)
    if (sign := find(items, (r"\succ",))) is not None and source(items[sign + 1 :]) in ("0", r"\mathbf{0}"):
        return _all([x.Has(p.read(part), x.Property.POSITIVE_DEFINITE) for part in split(items[:sign])])
    return _chain(p, items)


def _all(parts: list[Expr]) -> Expr:
    return parts[0] if len(parts) == 1 else x.And(tuple(parts))


def _properties(text: str) -> x.Property:
    words = [word.strip() for word in text.removeprefix("is ").removeprefix("are ").split(",")]
    flags = x.Property.NONE
    for word in words if all(word in v.PROPERTIES for word in words) else ():
        flags |= v.PROPERTIES[word]
    return flags


def _clauses(items: Items) -> list[Items]:
    """`a, b > 0, c < 1` has two."""
    found: list[Items] = []
    start = end = 0
    for part in split(items):
        end += len(part) + 1
        if has(part, _VERBS):
            found.append(items[start : end - 1])
            start = end
    return found if start > len(items) else [items]


def _chain(p: Parser, items: Items) -> Expr:
    items = [a for a, b in zip(items, [*items[1:], items[0]], strict=True) if (a.text, b.text) != (":", "=")]
    signs = [item for item in items if item.kind is Kind.SIGN and item.text in _SIGNS]
    first, *others = split(items, _SIGNS)
    read = p.read if p.state.depth else p.fragment
    sides = [list(map(read, split(first))), *([read(side)] for side in others)]
    if not signs:
        raise InputError("a relation such as = or > is missing here", span_of(items))
    return _all(
        [
            x.Relation(left, _SIGNS[sign.text], right, span=sign.span)
            for sign, pair in zip(signs, pairwise(sides), strict=True)
            for left, right in product(*pair)
        ]
    )


def _independence(p: Parser, items: Items) -> Expr:
    stated, *given = split(items, (r"\mid",))
    sides = [*split(stated, (r"\perp",)), *given]
    if len(sides) != 2 + len(given) or len(given) > 1:
        raise InputError("independence is stated between two sides", span_of(items))
    parts = [split(side[0].children if is_only(side, ("(",)) else side) for side in sides]
    trees = [tuple(densities.variable_or_outcome(p, part) for part in side) for side in parts]
    if len({type(tree) for side in trees for tree in side}) > 1:
        raise InputError("only some of these are declared random", span_of(items))
    return x.Independent(*trees)
