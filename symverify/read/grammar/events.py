"""The probability of an event, such as `P(|X| ≥ t)` or `P(A ∩ Bᶜ | C)`. `densities` reads `p(x | z)`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.reasons.notation import NotationDoubt
from symverify.core.sizes import total_size
from symverify.core.source import InputError
from symverify.core.traverse import contains, rational_value, rewrite, walk
from symverify.read.grammar import binders, calls, name_matching, opaque
from symverify.read.grammar.surroundings import Notice
from symverify.read.grammar.trees import written_out
from symverify.read.names import letters
from symverify.read.names.glossary import RandomVariable, Sort
from symverify.read.names.name import Name
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import (
    Items,
    Kind,
    has,
    is_one_name,
    is_only,
    script_in,
    span_of,
    split,
    units,
)

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser

_JOINS: tuple[tuple[tuple[str, ...], type[x.And | x.Or]], ...] = (
    ((r"\cup", r"\lor", "or"), x.Or),
    ((r"\cap", r"\land", "and", ",", r"\setminus"), x.And),
)
_COMPLEMENTS = ("c", "C", r"\mathrm{c}", r"\mathsf{c}", r"\mathrm{C}", r"\complement")
_EMPTY_SETS = (r"\emptyset", r"\varnothing")
_COMPARISONS = ("<", ">", r"\le", r"\ge", r"\ne", r"\in", r"\notin")
_BIG: dict[str, type[x.Ranged]] = {r"\bigcup": x.Exists, r"\bigcap": x.ForAll}
_OPERATIONS = (r"\cup", r"\cap", r"\setminus", r"\neg", r"\land", r"\lor", *_BIG)


def probability(p: Parser) -> Expr | None:
    state, start, head, bracket = p.state, p.position, name_matching.letter_of(p.peek()), p.peek(1)
    if (
        head not in letters.PROBABILITIES
        or bracket.kind is not Kind.GROUP
        or bracket.text not in ("(", "[", r"\{")
    ):
        return None
    if state.knows(head) or state.knows(head + calls.signature(bracket)[0]) or state.is_a(head, Sort.MATRIX):
        return None
    stated, *conditions = parts = split(bracket.children, (r"\mid",))
    is_shown = any(_shows_event(p, part, is_plain=head == "P") for part in parts)
    if len(conditions) > 1 or not all(parts) or not (is_shown or state.has_noticed(Notice.EVENTS)):
        return None
    if is_shown:
        state.notice(Notice.EVENTS)
    state.notice(Notice.AVERAGE)
    p.position += 2
    given = [condition(p, part) for side in conditions for part in split(side)]
    found, known = event(p, stated), [one for one in given if one is not None]
    if found is None or len(known) < len(given):
        return opaque.written(p, start, opaque.mentioned(p, bracket.children), x.SCALAR)
    return x.Probability(found, tuple(known))


def _shows_event(p: Parser, items: Items, is_plain: bool) -> bool:
    """Whether it could not be the argument of a density."""
    state = p.state
    if has(items, (*_COMPARISONS, *_OPERATIONS, *_EMPTY_SETS)):
        return True
    for part in split(items):
        left, *values = split(part, ("=",))
        if not left:
            continue
        name = name_matching.guessed_name(state, left, 0).text if left[0].kind is Kind.LETTER else ""
        meaning = state.meaning(name)
        if values and (isinstance(meaning, RandomVariable) and meaning.law != "Arbitrary"):
            return True
        if values and not is_one_name(left) and left[0].kind is not Kind.WORD:
            return True
        if not values and is_event(p, left, is_expected=not is_plain):
            return True
    return False


def is_event(p: Parser, items: Items, is_expected: bool = False) -> bool:
    """Whether the items are the name of one, or its complement."""
    state = p.state
    if not is_one_name(items):
        return False
    letter = items[0].children[0] if items[0].children else items[0]
    key = name_matching.guessed_name(state, [letter, *(s for s in items[1:] if s.text == "_")], 0).text
    if state.is_a(key, Sort.EVENT):
        return True
    if state.knows(key) or state.described(key).sorts:
        return False
    return letter.text in state.clues.events or (is_expected and letter.text in letters.EVENTS)


def condition(p: Parser, items: Items) -> Expr | None:
    """What stands after a bar: an event, all that has happened so far, or a random quantity."""
    if not items:
        return None
    if items[0].text in letters.PASTS and is_one_name(items) and not p.state.knows(items[0].text):
        return past(p, items[0].text, script_in(items[1:], "_"))
    if has(items, (*v.RELATIONS, *_COMPARISONS, *_OPERATIONS)) or is_event(p, items):
        return event(p, items)
    if has(items, (r"\dots",)):
        return None
    tree = p.read(items)
    is_loose = isinstance(tree, Symbol) and tree.name in p.state.undeclared
    return tree if is_loose or contains(written_out(tree), x.Random) else None


def past(p: Parser, letter: str, lowered: Items) -> x.Past:
    return x.Past(letter + "_{#}", (p.index(lowered),)) if lowered else x.Past(letter)


def event(p: Parser, items: Items) -> Expr | None:
    """`None` if it is told in words, or in notation that is not known."""
    if not items:
        return None
    if items[0].text in _BIG or (items[0].text in (r"\cup", r"\cap") and len(items) > 1):
        return _of_many(p, items)
    for signs, join in _JOINS:
        places = [
            n for n, item in enumerate(items) if item.kind in (Kind.SIGN, Kind.PROSE) and item.text in signs
        ]
        if places:
            parts = []
            for before, after in pairwise([-1, *places, len(items)]):
                part = event(p, items[before + 1 : after])
                if part is None:
                    return None
                parts.append(x.Not(part) if before >= 0 and items[before].text == r"\setminus" else part)
            return join(tuple(parts), span=span_of(items))
    if has(items, (*v.RELATIONS, *_COMPARISONS)):
        try:
            return p.statement(items)
        except InputError:
            return None
    return _single(p, items)


def _single(p: Parser, items: Items) -> Expr | None:
    first, last = items[0], items[-1]
    if first.text in (r"\neg", "not"):
        return _complement(event(p, items[1:]))
    if last.text == "'" or (last.text == "^" and is_only(last.children, _COMPLEMENTS)):
        return _complement(event(p, items[:-1]))
    if first.kind is Kind.COMMAND and first.text == r"\bar" and len(items) == 1:
        return _complement(event(p, first.children[0].children))
    if first.kind is Kind.GROUP and first.text in ("(", r"\{", "{", "[") and len(items) == 1:
        return event(p, first.children)
    if len(units(items)) > 1:
        parts = [event(p, unit) for unit in units(items) if Name.of(unit[0].text).is_capital]
        known = tuple(part for part in parts if part is not None)
        return x.And(known) if len(known) == len(units(items)) else None
    if first.kind is Kind.LETTER and Name.of(first.text).accents[:1] == (r"\bar",):
        return _complement(event(p, [first.children[0], *items[1:]]))
    if len(items) == 1 and first.text in _EMPTY_SETS:
        return x.Use(x.Definition(r"\emptyset", (), x.Relation(x.ZERO, "=", x.ONE)), span=first.span)
    if first.kind not in (Kind.LETTER, Kind.WORD, Kind.PROSE) or first.text == r"\Omega":
        return None
    name = name_matching.guessed_name(p.state, items, 0)
    if name.length < len(items) or p.state.knows(name.text):
        return None
    p.state.used.add(name.text)
    found = x.Event(name.text, tuple(map(p.index, name.indices)), span=span_of(items))
    if not p.state.is_a(name.text, Sort.EVENT):
        p.state.doubt(NotationDoubt.UNKNOWN_EVENT, Name.of(name.text))
    return found


def _complement(inner: Expr | None) -> Expr | None:
    return inner and x.Not(inner)


def _of_many(p: Parser, items: Items) -> Expr | None:
    inner = p.inside(items)
    kind = _BIG[inner.take().text.replace(r"\c", r"\bigc")]
    return binders.over_indices(inner, kind, lambda: event(p, inner.items[inner.position :]))


def with_known(trees: Sequence[Expr]) -> tuple[Callable[[Expr], Expr], list[str]]:
    """How to tell each `Past` what it settles, and the names of that.

    A member of a random family is settled if the step has it outside every average that is given the past.
    An update, `x_{k+1} = x_k - g_k`, shows that only of its own family: `g_k` is drawn at that step.
    """
    outside: dict[x.Random, None] = {}
    drawn: list[x.Random] = []
    pending = [written_out(tree) for tree in trees]
    while pending:
        node = pending.pop()
        if isinstance(node, x.Random) and node.indices:
            outside[node] = None
        elif isinstance(node, x.Relation) and isinstance(node.left, x.Random) and node.left.indices:
            for one in (part for part in walk(node) if isinstance(part, x.Random)):
                (pending if one.name == node.left.name else drawn).append(one)
        elif not any(isinstance(part, x.Past) for part in node.children):
            pending += node.children
    # Nobody takes the mean of what is known already.
    for mean in (node for tree in trees for node in walk(tree) if isinstance(node, x.Expectation)):
        if isinstance(mean.body, x.Random) and any(isinstance(part, x.Past) for part in mean.given):
            drawn.append(mean.body)
    settled: dict[str, None] = {}

    def told(node: Expr) -> Expr:
        if not isinstance(node, x.Past) or not node.indices:
            return node
        leads = (
            (one, rational_value(total_size([one.indices[-1], -node.indices[0]])))
            for one in outside
            if one not in drawn
        )
        known = tuple(one for one, lead in leads if lead is not None and lead <= 0)
        settled.update(dict.fromkeys(one.name for one in known))
        return node.replace(known=known)

    for tree in trees:
        rewrite(tree, told)
    return (lambda tree: rewrite(tree, told)), list(settled)
