"""What a brace or a stroke says of its term, as `\\underbrace{…}_{=0}` and `\\cancelto{0}{…}` do.

The first reading of a step ignores it. A second one takes the author's word, and lists that as a condition.
"""

from __future__ import annotations

import re
from itertools import takewhile
from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.fitting import likely_shape
from symverify.core.printing import latex
from symverify.core.reasons.notation import NotationDoubt, NotationGuess
from symverify.core.traverse import free_symbols
from symverify.read.grammar.trees import holds, is_counter, names_within
from symverify.read.names.clues import Habit
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import Item, Items, Kind, Mark, has, is_only, letters_in, source, split

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser

_SIGNS: dict[str, x.Sign] = {**v.RELATIONS, **dict.fromkeys((*v.DEFINING, r"\eqqcolon"), "=")}
_ZERO = re.compile(r"(?i)(?:is |equals |= ?)?(?:zero|0)\b|vanish")
_DROPPED = re.compile(r"(?i)const|independent|negligible|small|cancel|does not depend|no \S+ dependence")
_NO_WITNESS = (x.Expectation, x.Covariance, x.Mean, x.Total, x.Divergence, x.Integral, x.Derivative, x.Apply)


def is_used(p: Parser, item: Item) -> bool:
    """Whether this reading takes the label of the next item at its word."""
    state, mark = p.state, item.mark
    if mark is None or not mark.label or state.expanding:
        return False
    if count(item) is not None:
        return True
    stated = _stated(mark)
    is_term = p.peek(-1).text in ("", *v.ADDING) and p.peek(1).text in ("", *v.ADDING)
    if mark.command == r"\cancel" and not is_term and Habit.SEVERAL_STROKES in state.local.habits:
        return False
    if stated is None or stated[0] in ("approx", "propto"):
        is_claim = stated or mark.label[0].text == r"\to" or _DROPPED.search(source(mark.label))
        if is_claim and not state.is_result:
            state.doubt(NotationDoubt.LABEL)
        return False
    return bool(letters_in(item.children)) and state.chooses(_kind(p, mark))


def _kind(p: Parser, mark: Mark) -> NotationGuess:
    """A label speaks for the step that leaves its side. Several strokes mostly cancel each other."""
    is_paired = mark.command == r"\cancel" and Habit.SEVERAL_STROKES in p.state.local.habits
    return NotationGuess.ONLY_LABELLED if p.state.is_result or is_paired else NotationGuess.AS_LABELLED


def _stated(mark: Mark) -> tuple[x.Sign, Items] | None:
    label = [item for item in mark.label if item.text != ":"]
    if label and label[0].kind in (Kind.PROSE, Kind.WORD) and _ZERO.match(label[0].text):
        return "=", [Item(Kind.NUMBER, "0", label[0].span)]
    has_sign = bool(label) and label[0].text in _SIGNS
    value = list(takewhile(lambda item: item.kind is not Kind.PROSE and item.text != ",", label[has_sign:]))
    if has_sign:
        return (_SIGNS[label[0].text], value) if value else None
    # Without a sign, a label may as well be a number in brackets, a shape, a count or a word.
    is_value = value == label and not has(value, (r"\times", r"\to", r"\in", *_SIGNS))
    is_value = is_value and not is_only(value, ("(",)) and all(item.kind is not Kind.WORD for item in value)
    return ("=", value) if is_value and value else None


def count(item: Item) -> Items | None:
    """The `n` under `a + ⋯ + a` or `a ⋯ a`."""
    if item.mark is None or not has(item.children, (r"\dots",)):
        return None
    signs = ("+",) if has(item.children, ("+",)) else (r"\cdot", r"\times", r"\dots")
    parts = {source(part) for part in split(item.children, signs)} - {"", r"\dots"}
    label = [one for one in item.mark.label if one.kind not in (Kind.WORD, Kind.PROSE) and one.text != "-"]
    is_count = bool(label) and not has(label, _SIGNS) and not has(item.mark.label[:-1], ("-",))
    return label if len(parts) == 1 and is_count else None


def labelled(p: Parser, item: Item) -> Expr:
    """The value of a group whose label is used."""
    if (times := count(item)) is not None:
        if has(item.children, ("+",)):
            return x.Mul((p.index(times), p.read(split(item.children, ("+",))[0])))
        return x.Power(p.read(split(item.children, (r"\cdot", r"\times", r"\dots"))[0]), p.index(times))
    assert item.mark is not None
    state, body, stated = p.state, p.read(item.children), _stated(item.mark)
    assert stated is not None
    sign, value = stated[0], p.read(stated[1])
    if value == x.ZERO and likely_shape(body) != x.SCALAR:
        value = x.Filled(0, likely_shape(body))
    if not names_within(body):
        return body
    fact, kind = x.Relation(body, sign, value), _kind(p, item.mark)
    # A label in the term's own variables claims to work it out, which is for the step to show.
    if sign == "=" and names_within(value) and names_within(value) <= names_within(body):
        kind = NotationGuess.ONLY_LABELLED
    state.guess(kind, fact, declaration=f"assume {latex(fact)}", within=body)
    bound = [state.bound[name] for name in free_symbols(fact) if name in state.bound]
    counters = [one for one in bound if isinstance(one, Symbol) and is_counter(one)]
    if len(counters) == len(bound) and (sign != "=" or not holds([body], *_NO_WITNESS)):
        state.facts[x.for_every(fact, *counters)] = None
    return value if sign == "=" else body
