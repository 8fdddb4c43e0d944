"""Things that are true or false: assumptions, premises and the conditions of cases and sums."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial
from itertools import pairwise, product
from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.fitting import likely_shape
from symverify.core.sizes import total_size
from symverify.core.source import InputError, Span
from symverify.core.statements import congruent
from symverify.core.traverse import contains, rewrite, substitute
from symverify.read.grammar import densities, ellipses, name_matching, properties, quantifiers, sets
from symverify.read.grammar.trees import names_within
from symverify.read.names.name import Name
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import Item, Items, Kind, find, has, is_only, span_of, split

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser

_SIGNS: dict[str, x.Sign] = {**v.RELATIONS, **dict.fromkeys(v.DEFINING, "=")}
_VERBS = (*_SIGNS, r"\in", r"\notin", r"\perp")
_FOR_ALL = (r"\forall", "for all", "for every", "for each", "for any", "and all", "for")
_DEFINITE = {"succ": x.Property.POSITIVE_DEFINITE, "succeq": x.Property.POSITIVE_SEMIDEFINITE}
_ENTRYWISE: dict[x.Sign, x.Sign] = {"preceq": "<=", "prec": "<", "succeq": ">=", "succ": ">"}


def statement(p: Parser) -> Expr:
    items = p.items
    if not items:
        raise p.error()
    p.position = len(p.items)
    if quantified := _quantified(p, items):
        return quantified.replace(span=span_of(items))
    for words, join in (((r"\lor", "or"), x.Or), ((r"\land", "and"), x.And)):
        parts = _split_at(items, words)
        if len(parts) > 1:
            return join(tuple(map(p.statement, parts)), span=span_of(items))
    return _simple(p, items).replace(span=span_of(items))


def _quantified(p: Parser, items: Items) -> Expr | None:
    """`… ∀ x, y`, or `∀ x, y: …`."""
    statement, *rest = _split_at(items, _FOR_ALL)
    if not rest:
        return None
    comma = Item(Kind.SIGN, ",", items[0].span)
    written = [item for part in rest for item in (*part, comma) if item.text != "and"][:-1]
    if not statement:
        ends = [n for n, item in enumerate(written) if item.text in (":", ",") or (n and item.apart)]
        end = next((n for n in ends if written[n].text == ":"), ends[-1] if ends else 0)
        written, statement = (
            written[:end],
            written[end + (written[end].kind is Kind.SIGN) :] if written else [],
        )
    statement = statement[:-1] if statement and statement[-1].text == "," else statement
    if not statement or not written:
        raise InputError("“for all” needs its variables and a statement", span_of(items))
    return quantifiers.for_all(p, statement, written)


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
    if predicates := [item for item in items if item.kind is Kind.PREDICATE]:
        subjects = name_matching.listed(items[: -len(predicates)])
        return _all([properties.stated(p, subjects, predicate) for predicate in predicates])
    if has(items, (r"\perp",)):
        return _independence(p, items)
    clauses = _clauses(items)
    if len(clauses) > 1:
        return _all(list(map(p.statement, clauses)))
    if (sign := find(items, (r"\in", r"\notin"))) is not None:
        found = _all([sets.membership(p, p.read(part), items[sign + 1 :]) for part in split(items[:sign])])
        return found if items[sign].text == r"\in" else x.Not(found)
    if len(parts := split(items, (r"\mid", r"\nmid"))) == 2 and not has(items, _SIGNS):
        divides = congruent(p.read(parts[1]), x.ZERO, p.read(parts[0]))
        return divides if has(items, (r"\mid",)) else x.Not(divides)
    return _chain(p, items)


def _all(parts: list[Expr]) -> Expr:
    return parts[0] if len(parts) == 1 else x.And(tuple(parts))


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
    modulus = items[-1:] if items[-1].text == r"\pmod" else []
    first, *others = split(items[: len(items) - len(modulus)], _SIGNS)

    if ordered := _ordered(p, items, [first, *others], signs):
        return ordered

    def read(side: Items) -> Expr:
        return p.read(side) if not side or (p.state.depth and not modulus) else p.fragment([*side, *modulus])

    sides = [list(map(read, name_matching.listed(first))), *([read(side)] for side in others)]
    if not signs:
        raise InputError("a relation such as = or > is missing here", span_of(items))
    return _all(
        [
            _as_premise(relation(left, _SIGNS[sign.text], right, sign.span))
            for sign, pair in zip(signs, pairwise(sides), strict=True)
            for left, right in product(*pair)
        ]
    )


def _ordered(p: Parser, items: Items, sides: list[Items], signs: list[Item]) -> Expr | None:
    """`a_1 ≥ … ≥ a_n > 0` says so of each member and the next."""
    gap = next((n for n, side in enumerate(sides[:-1]) if n and is_only(side, (r"\dots",))), None)
    if gap is None:
        return None
    members = ellipses.column([*map(p.read, sides[:gap]), ellipses.DOTS, p.read(sides[gap + 1])])
    if not isinstance(members, x.Stack) or len({sign.text for sign in signs[: gap + 1]}) > 1:
        raise InputError("this ellipsis has no pattern to follow", span_of(sides[gap]))
    index = members.variable
    following = substitute(members.body, {index.name: index + 1})
    step = x.Relation(members.body, _SIGNS[signs[0].text], following)
    ordered = x.ForAll(step, index, x.ONE, total_size([members.size, x.wrap(-1)]))
    rest = items[sum(len(side) + 1 for side in sides[: gap + 1]) :]
    return x.And((ordered, p.statement(rest))) if gap + 2 < len(sides) else ordered


def relation(left: Expr, sign: x.Sign, right: Expr, span: Span) -> x.Relation:
    """Between vectors, `⪯` is the order of the entries."""
    shape = next((shape for side in (left, right) if (shape := likely_shape(side)) != x.SCALAR), None)
    is_entrywise = sign in _ENTRYWISE and shape is not None and x.ONE in shape
    return x.Relation(left, _ENTRYWISE[sign] if is_entrywise else sign, right, span=span)


def both_signs(stated: x.Relation) -> tuple[x.Relation, ...]:
    """With the upper and with the lower signs, or the relation itself if it has no `±`."""

    def signed(node: Expr, is_lower: bool) -> Expr:
        if not isinstance(node, x.PlusMinus):
            return node
        return x.Neg(node.operand, span=node.span) if node.flipped != is_lower else node.operand

    if not contains(stated, x.PlusMinus):
        return (stated,)
    return tuple(
        stated.map(partial(rewrite, change=partial(signed, is_lower=lower))) for lower in (False, True)
    )


def _as_premise(stated: x.Relation) -> Expr:
    """`x = ±1` gives one of the two."""
    is_zero = stated.right == x.ZERO or (isinstance(stated.right, x.Filled) and not stated.right.value)
    if is_zero and stated.sign in _DEFINITE and _may_be_matrix(stated.left):
        return x.Has(stated.left, _DEFINITE[stated.sign], span=stated.span)
    cases = both_signs(stated)
    return stated if len(cases) == 1 else x.Or(cases, span=stated.span)


def _may_be_matrix(tree: Expr) -> bool:
    return x.ONE not in likely_shape(tree) or any(Name.of(name).is_capital for name in names_within(tree))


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
