"""Letters that have a meaning of their own, unless the document gives them another."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.reasons.notation import NotationDoubt, NotationGuess
from symverify.read.grammar import (
    calls,
    densities,
    events,
    expectations,
    information,
    name_matching,
    norms,
    opaque,
    orders,
)
from symverify.read.grammar.surroundings import Notice
from symverify.read.names import letters
from symverify.read.names.clues import Habit
from symverify.read.names.glossary import Sort
from symverify.read.names.name import Font, Name
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import (
    Item,
    Items,
    Kind,
    has,
    is_one_name,
    is_only,
    letters_in,
    source,
    split,
    units,
)

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser

_OWN_MEANINGS = frozenset(Sort) - {Sort.CONSTANT, Sort.MATRIX, Sort.SQUARE}
_IMAGINARY = {"i": Habit.IMAGINARY_I, "j": Habit.IMAGINARY_J}


def builtin(p: Parser) -> Expr | None:
    state, letter = p.state, p.peek().text
    if (
        letter not in _LETTERS
        or letter in state.bound
        or (letter in _WITH_BRACKET and p.peek_past_scripts().text != "(")
    ):
        return None
    if _is_divergence(p):
        p.position += 2
        return densities.divergence(p, p.position - 2)
    if found := indicator(p) or (Name.of(letter).letter in ("H", "I") and information.measure(p)):
        return found
    bracket = p.peek_past_scripts()
    suffix = calls.signature(bracket)[0] if calls.is_bracket(bracket) else ""
    spellings = name_matching.spellings(p.items, p.position)
    if any(state.knows(name.text) or state.knows(name.text + suffix) for name in spellings):
        return None
    if any(state.described(name.text).sorts & _OWN_MEANINGS for name in spellings):
        return None
    return _LETTERS[letter](p)


def _is_divergence(p: Parser) -> bool:
    label = source(p.peek(1).children) if p.peek(1).text == "_" else ""
    return "D" in p.peek().text and label in ("KL", r"\mathrm{KL}") and p.peek(2).kind is Kind.GROUP


def indicator(p: Parser) -> Expr | None:
    start, following = p.position, p.peek(1)
    if p.peek().text not in letters.INDICATORS or following.text not in ("_", "[", "(", r"\{"):
        return None
    inner = following.children
    inner = inner[0].children if following.text == "_" and is_only(inner, (r"\{", "[", "(")) else inner
    if (
        Name.of(p.peek().text).letter == "1"
        and events.is_event(p, inner)
        and (named := events.event(p, inner))
    ):
        p.position += 2
        return x.Indicator(named)
    if has(inner, v.RELATIONS):
        p.position += 2
        return x.Indicator(p.statement(inner))
    if has(inner, (r"\in", r"\notin")) or (p.peek().text == r"\mathbb{1}" and following.text != "_"):
        p.position += 2
        if has(inner, (r"\in", r"\notin")) and (found := events.event(p, inner)):
            return x.Indicator(found)
        return opaque.written(p, start, opaque.mentioned(p, inner), x.SCALAR)
    return None


def _taken(p: Parser, value: Expr) -> Expr:
    return value.replace(span=p.take().span)


def _is_marked(p: Parser) -> bool:
    """Whether a subscript, prime or mark makes another name of the letter."""
    following = p.peek(1)
    if following.text == "^":
        return is_only(following.children, (*v.MARKS, *v.TRANSPOSES - {"T"}))
    return following.kind is Kind.SCRIPT


def _euler(p: Parser) -> Expr | None:
    state, raised = p.state, p.peek(1).children if p.peek(1).text == "^" else ()
    if _is_marked(p) or (is_only(raised, ("T",)) and "T" not in state.clues.values and not state.knows("T")):
        return None
    if p.peek().text == "e" and (not raised or is_only(raised, ("2",))):
        is_variable = state.rank("e") != "scalar" or "e" in state.clues.calls or "e" in state.clues.families
        if state.either(is_variable, NotationGuess.VARIABLE, NotationGuess.EULER, "e", against_rule=True):
            return None
    return _taken(p, x.E)


def _pi(p: Parser) -> Expr | None:
    state, following = p.state, p.peek(1)
    inner = following.children if calls.is_bracket(following) else ()
    is_call = has(inner, v.SEPARATORS) or (is_one_name(inner) and all(item.text != "^" for item in inner))
    if _is_marked(p) or is_call:
        return None
    varies = Habit.PI_VARIES in state.clues.habits or r"\pi" in state.clues.families
    if varies and p.peek(-1).kind is not Kind.NUMBER and not state.otherwise(NotationGuess.PI):
        return None
    return _taken(p, x.PI)


def _imaginary(p: Parser) -> Expr | None:
    """A plain `i` that is no index may be the imaginary unit."""
    state, letter = p.state, p.peek().text
    if _is_marked(p):
        return None
    if letter in _IMAGINARY:
        if letter in state.local.indices or letter in state.indexed or letter in state.local.wholes:
            return None
        if _IMAGINARY[letter] not in state.clues.habits:
            is_meant = state.otherwise(NotationGuess.IMAGINARY, letter)
            return _taken(p, x.IMAGINARY_UNIT) if is_meant else None
        if state.otherwise(
            NotationGuess.REAL_VARIABLE, letter, is_offered=_IMAGINARY[letter] not in state.local.habits
        ):
            return None
    if Name.of(letter).font is not Font.UPRIGHT:
        state.guess(NotationGuess.IMAGINARY, Name.of(letter).shown)
    return _taken(p, x.IMAGINARY_UNIT)


def _sizes(p: Parser) -> list[Expr] | None:
    """The sizes in a subscript such as that of `I_n`, or `None` if it is some other label."""
    lowered = p.peek(1).children if p.peek(1).text == "_" else ()
    parts = split(lowered, (r"\times", ",")) if lowered else []
    if len(parts) > 2 or not all(map(name_matching.is_arithmetic, parts)):
        return None
    if any(len(units(part)) == 2 or part[0].text in p.state.bound for part in parts):
        return None
    p.position += 1 + bool(lowered)
    p.state.noticed.update((Notice.SIZE, item.text) for part in parts for item in part)
    return list(map(p.index, parts))


def _identity(p: Parser) -> Expr | None:
    state = p.state
    parts = name_matching.index_parts(p.peek(1).children) if p.peek(1).text == "_" else []
    if len(parts) == 2 and all(name_matching.is_index(state, part) for part in parts):
        if p.peek().text == "I":
            state.guess(NotationGuess.IDENTITY)
        p.position += 2
        return x.Delta(*map(p.index, parts))
    if p.peek().text in ("I", r"\mathrm{I}"):
        is_likely = Habit.MATRICES in state.clues.habits or state.has_noticed(Notice.MATRIX)
        is_call = "I" in state.local.calls and calls.is_bracket(p.peek(1))
        if not is_likely or is_call or state.otherwise(NotationGuess.VARIABLE, "I", against_rule=True):
            return None
    if len(parts) == 1 and source(parts[0]) in state.bound:
        state.doubt(NotationDoubt.SIZED_IDENTITY, source(parts[0]))
    sizes = _sizes(p)
    return None if sizes is None else x.Identity(sizes[0] if sizes else state.new_size())


def _filled(p: Parser) -> Expr | None:
    state, is_zero = p.state, p.peek().text == r"\mathbf{0}"
    sizes = _sizes(p)
    if sizes is None:
        return None
    if not sizes:
        is_matrix = is_zero or state.otherwise(NotationGuess.ONES_MATRIX, against_rule=True)
        sizes = [state.new_size(), state.new_size() if is_matrix else x.ONE]
    columns = sizes[1] if len(sizes) > 1 else state.new_size() if is_zero else x.ONE
    return x.Filled(0 if is_zero else 1, x.Shape(sizes[0], columns))


def _delta(p: Parser) -> Expr | None:
    state = p.state
    parts: list[Items] = name_matching.index_parts(p.peek(1).children) if p.peek(1).text == "_" else []
    if len(parts) != 2 or not all(name_matching.is_count(state, part) for part in parts):
        return None
    if state.otherwise(NotationGuess.NOT_KRONECKER, against_rule=True):
        return None
    p.position += 2
    return x.Delta(*map(p.index, parts))


def _expectation(p: Parser) -> Expr | None:
    """A plain `E` is one before a square bracket or braces, and sometimes before a round one."""
    state, letter = p.state, p.peek().text
    bracket = p.peek_past_scripts()
    if letter == "E" and Habit.PLAIN_AVERAGES in state.clues.habits and _is_statistic(p.peek(1)):
        if state.otherwise(NotationGuess.FACTOR, "E"):
            return None
    elif letter in ("E", r"\mathbf{E}", r"\mathcal{E}"):
        if bracket.kind is not Kind.GROUP or bracket.text not in ("[", r"\{", "("):
            return None
        if bracket.text == "(":
            habits = state.clues.habits
            has_random = not letters.RANDOM.isdisjoint(letters_in(bracket.children))
            if not (has_random or Habit.AVERAGES in habits) or has(bracket.children, (",",)):
                return None
            # Beside `\mathbb{E}`, a plain `E(w)` is mostly an error or an energy.
            is_likely = (
                has_random or Habit.PLAIN_AVERAGES in habits or Habit.BLACKBOARD_AVERAGES not in habits
            )
            if not state.either(is_likely, NotationGuess.EXPECTATION, NotationGuess.FUNCTION, "E"):
                return None
    elif letter == r"\mathrm{E}" and bracket.kind is not Kind.GROUP:
        is_factor = bracket.kind is not Kind.LETTER or state.otherwise(NotationGuess.FACTOR, "E")
        return None if is_factor else expectations.expectation(p)
    return expectations.expectation(p)


def _is_statistic(item: Item) -> bool:
    """What is usually random, as in `EX` and `E\\hat\\theta`."""
    return item.kind is Kind.LETTER and (
        Name.of(item.text).letter in letters.RANDOM or r"\hat" in Name.of(item.text).accents
    )


def _variance(p: Parser) -> Expr | None:
    bracket = p.peek_past_scripts()
    is_meant = bracket.text == "[" and Habit.AVERAGES in p.state.clues.habits
    return expectations.covariance(p, 1) if is_meant or p.peek().text == r"\mathbb{V}" else None


_LETTERS = {
    letter: read
    for listed, read in (
        (r"e \mathrm{e}", _euler),
        (r"\pi", _pi),
        (r"i j \imath \jmath \mathrm{i} \mathrm{j}", _imaginary),
        (r"I \mathbf{I} \mathrm{I} \mathbb{I}", _identity),
        (r"\mathbf{0} \mathbf{1} \mathbb{1}", _filled),
        (r"\delta", _delta),
        (" ".join(orders.KINDS), orders.order_term),
        (r"\lambda \sigma", norms.extreme_value),
        (" ".join(letters.EXPECTATIONS), _expectation),
        (r"V \mathbb{V} \mathrm{V}", _variance),
        (r"D \mathrm{D} \mathcal{D} \mathbb{D} H \mathrm{H} \mathbb{H}", lambda p: None),
    )
    for letter in listed.split()
}


_WITH_BRACKET = frozenset({*orders.KINDS, r"\lambda", r"\sigma"})
