"""A name and what it stands for: a variable, an entry of one, a function or a defined quantity."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.fitting import likely_shape
from symverify.core.reasons.notation import NotationDoubt, NotationGuess
from symverify.core.source import InputError
from symverify.core.traverse import free_symbols
from symverify.read.grammar import (
    calls,
    definitions,
    densities,
    dependence,
    events,
    laws,
    name_matching,
    opaque,
    scripts,
)
from symverify.read.grammar.name_matching import NameMatch
from symverify.read.grammar.state import loosened
from symverify.read.grammar.surroundings import Notice
from symverify.read.names import letters
from symverify.read.names.clues import Habit
from symverify.read.names.glossary import Defined, Distribution, Function, RandomVariable, Sort, Variable
from symverify.read.names.name import Name
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import Item, Items, Kind, embolden, has, letters_in, source

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser


_INCREMENTS = ("d", r"\mathrm{d}", r"\Delta", r"\delta")


def named(p: Parser) -> Expr:
    state, start = p.state, p.position
    if p.peek(1).kind is Kind.LETTER and (merged := name_matching.segment(state, p.items[start : start + 2])):
        p.items[start : start + 2] = [merged]
    item, following = p.peek(), p.peek_past_scripts()
    if following.kind is Kind.GROUP and (
        found := events.probability(p) or densities.density(p) or calls.known_call(p)
    ):
        return found
    if item.children and (found := _conjugate(p)):
        return found
    if item.text in _INCREMENTS and (found := _increment(p)):
        return found
    if following.kind is not Kind.GROUP and following is p.peek(1):
        p.position += 1
        return value(p, NameMatch(name_matching.letter_of(item)), start)
    _split_minus(p)
    if _is_entry_of_result(p):
        p.position += 1
        return value(p, NameMatch(p.peek(-1).text), start)
    guessed = name_matching.guessed_name(state, p.items, start)
    known = name_matching.known_name(state, p.items, start)
    # A mark makes a new name of a known one, as in `w^*`.
    name = known if known and known.length >= guessed.length else guessed
    if name is not known and guessed.length <= 2 and (found := _entry(p)):
        return found
    p.position += name.length
    if found := calls.guessed_call(p, name, start):
        return found
    return value(p, name, start)


def _is_entry_of_result(p: Parser) -> bool:
    """Whether it is `A^{-1}_{ij}` or `A^T_{ij}`: an entry of the inverse or transpose."""
    state, letter, lowered, raised = p.state, p.peek().text, p.peek(1), p.peek(2)
    if not (lowered.late and raised.text == "^" and source(raised.children) in ("-1", *v.TRANSPOSES)):
        return False
    parts = name_matching.index_parts(lowered.children)
    known = name_matching.known_name(state, p.items, p.position)
    if known or len(parts) != 2 or not all(name_matching.is_count(state, part) for part in parts):
        return False
    if state.knows(letter):
        return isinstance(state.meaning(letter), Defined) or state.variable(letter).shape != x.SCALAR
    is_likely = set(letters_in(lowered.children)) <= letters.MATRIX_INDICES
    return Name.of(letter).is_capital and state.either(
        is_likely, NotationGuess.ENTRY_OF_RESULT, NotationGuess.BLOCK
    )


def _split_minus(p: Parser) -> None:
    """Beside `P^-`, the superscript of `P^{-T}` is that mark and a transpose."""
    position = p.position + 1 + (p.peek(1).text == "_")
    script = p.peek(position - p.position)
    is_both = script.text == "^" and len(script.children) == 2 and script.children[0].text == "-"
    if is_both and script.children[1].text in v.TRANSPOSES and p.peek().text in p.state.clues.minus:
        p.items[position : position + 1] = [script._replace(children=(part,)) for part in script.children]


def value(p: Parser, name: NameMatch, start: int) -> Expr:
    """What the name stands for when it has no arguments."""
    state, span = p.state, p.since(start)
    if name.text in state.bound:
        return state.bound[name.text].replace(span=span)
    meaning = state.meaning(name.text)
    state.used.add(name.text)
    if isinstance(meaning, Defined) and (use := definitions.use(p, name, meaning, ())):
        return use.replace(span=span)
    if meaning is None and (use := definitions.without_arguments(p, name)):
        return use.replace(span=span)
    if not isinstance(meaning, RandomVariable) and (found := dependence.stated(p, name, start)):
        return found
    indices, description = tuple(map(p.index, name.indices)), state.described(name.text)
    if isinstance(meaning, RandomVariable) and laws.matters(state, meaning):
        return laws.random_variable(p, name.text, meaning, indices).replace(span=span)
    if isinstance(meaning, (Function, Distribution)) and not meaning.origin:
        raise InputError(f"{Name.of(name.text).shown} needs its arguments here", span)
    if isinstance(meaning, Variable):
        symbol = Symbol(name.text, indices, meaning.shape, meaning.domain, meaning.properties, span=span)
        if description.properties and meaning.shape.rows == meaning.shape.columns != x.ONE:
            symbol = symbol.replace(properties=meaning.properties | description.properties)
        if meaning.origin and meaning.shape != x.SCALAR and state.otherwise(NotationGuess.LOOSE_SIZES):
            symbol = symbol.replace(shape=loosened(name.text, meaning.shape))
        if not meaning.origin and all(map(_is_count, indices)):
            return symbol
    else:
        symbol = state.variable(name.text, span, indices)
        if mean := _sample_mean(p, name):
            return mean
    state.undeclared.setdefault(name.text, symbol)
    if name.text in state.inferred.random or (
        Sort.RANDOM in description.sorts and state.has_noticed(Notice.AVERAGE)
    ):
        return x.Random(name.text, indices, symbol.shape, span=span)
    hidden = state.inferred.dependences.get(name.text) or ()
    if hidden or not all(map(_is_count, indices)):
        return x.Apply(name.text, (*indices, *hidden), symbol.shape, span=span)
    return symbol


def _is_count(index: Expr) -> bool:
    """A family has members at whole numbers only: with a real subscript it is a function."""
    return all(symbol.domain is not x.Domain.REAL for symbol in free_symbols(index).values())


def _sample_mean(p: Parser, name: NameMatch) -> Expr | None:
    """A barred letter that nothing defines may be the mean of the family with that letter."""
    state, parts = p.state, Name.of(name.text)
    letter = parts.kin
    if parts.accents != (r"\bar",) or parts.scripts or letter not in state.local.families:
        return None
    known = state.local.ranges.values() or state.clues.ranges.values()
    if not known:
        return None
    lower, upper = known[-1]
    if letters_in(lower) or lower[0].text != "1":
        return None
    if not state.otherwise(NotationGuess.SAMPLE_MEAN, against_rule=True):
        return None
    index, size = Symbol(r"\iota", domain=x.Domain.INTEGER), p.read(upper)
    with state.binding({index.name: index}):
        lowered = (Item(Kind.LETTER, index.name, p.peek().span),)
        member = value(p, NameMatch(letter + "_{#}", (lowered,)), p.position - 1)
    return x.Div(x.Sum(member, index, x.ONE, size), size)


def _conjugate(p: Parser) -> Expr | None:
    """A bar over a complex name."""
    item = p.peek()
    if Name.of(item.text).accents[:1] != (r"\bar",) or name_matching.known_name(p.state, p.items, p.position):
        return None
    bare = [item.children[0], *p.items[p.position + 1 : p.position + 4]]
    name = name_matching.known_name(p.state, bare, 0) or name_matching.guessed_name(p.state, bare, 0)
    meaning = p.state.meaning(name.text)
    is_formula = isinstance(meaning, Defined) and _is_complex_formula(p, meaning)
    if not is_formula and not name_matching.is_complex_name(p.state, name.text):
        return None
    p.position += name.length
    return x.call("conjugate", value(p, name, p.position - name.length))


def _is_complex_formula(p: Parser, meaning: Defined) -> bool:
    return meaning.is_complex or any(
        name_matching.is_complex_name(p.state, name) for name in sorted(meaning.uses)
    )


def _increment(p: Parser) -> Expr | None:
    """`dS` and `Δx` are one quantity each, and `d(xy)` is an unknown one."""
    state, start, item, following = p.state, p.position, p.peek(), p.peek(1)
    if state.knows(item.text) or state.described(item.text).sorts:
        return None
    is_call = following.kind is Kind.WORD or (following.text == "(" and item.text in ("d", r"\mathrm{d}"))
    if following.text == "(" and has(following.children, v.SEPARATORS):
        return None
    if following.kind is not Kind.LETTER and not is_call:
        return None
    if item.text == "d":
        is_quantity = Habit.LONE_D in state.local.habits or "d" in state.local.sizes or following.apart
        is_quantity = is_quantity or (
            p.peek(-1).kind is Kind.NUMBER and following.text in letters.MATRIX_INDICES
        )
        if is_quantity or (
            is_call and following.kind is Kind.GROUP and len(letters_in(following.children)) < 2
        ):
            return None
    if item.text in ("d", r"\delta") and state.otherwise(NotationGuess.FACTOR, Name.of(item.text)):
        return None
    p.take()
    if is_call:
        operand = p.factor()
        return opaque.written(p, start, [operand], likely_shape(operand))
    inner = name_matching.guessed_name(state, p.items, p.position)
    p.position += inner.length
    prefix = r"\mathrm{d}" if item.text == "d" else item.text
    name = NameMatch(f"{prefix} {inner.text}", inner.indices)
    if not state.knows(name.text):
        state.doubt(NotationDoubt.INCREMENT, Name.of(name.text))
    found = calls.guessed_call(p, name, start) or value(p, name, start)
    if isinstance(found, Symbol) and not state.knows(name.text):
        return found.replace(shape=state.variable(inner.text).shape)
    return found


def _entry(p: Parser) -> Expr | None:
    """`w_i` or `A_{ij}`, beside a vector or matrix of that letter."""
    state, start, letter = p.state, p.position, p.peek().text
    if p.peek(1).text != "_" or p.peek().kind is not Kind.LETTER:
        return None
    lowered = p.peek(1).children
    parts = name_matching.index_parts(lowered)
    is_spare = len(parts) == 2 and f"{letter}," in state.clues.families
    if not all(
        name_matching.is_count(state, part)
        or scripts.is_slice(part)
        or (is_spare and name_matching.is_spare_letter(state, part))
        for part in parts
    ):
        return None
    if any(len(part) == 1 and part[0].text == "0" for part in parts):
        return None
    for whole in _wholes(letter, len(parts)):
        if not _has_entries(p, whole, letter, parts):
            continue
        matrix = value(p, NameMatch(whole), start)
        shape = likely_shape(matrix)
        if shape == x.SCALAR or (len(parts) == 1) != (x.ONE in shape):
            continue
        if found := scripts.entry(p, matrix.replace(span=p.peek().span), lowered):
            p.position += 2
            return found
    return None


def _wholes(letter: str, count: int) -> list[str]:
    found = [letter, embolden(letter)]
    if count == 2 and len(letter) == 1 and not Name.of(letter).is_capital:
        found += [letter.upper(), embolden(letter.upper())]
    return list(dict.fromkeys(found))


def _has_entries(p: Parser, whole: str, letter: str, parts: list[Items]) -> bool:
    state = p.state
    meaning = state.meaning(whole)
    if isinstance(meaning, (Function, Distribution)) or state.is_expanding(whole):
        return False
    if isinstance(meaning, Variable) and meaning.shape == x.SCALAR:
        return False
    is_numbered = not any(letters_in(part) for part in parts)
    if state.is_settled(whole) and not (Name.of(letter).is_bold and len(parts) == 1):
        return True
    member = f"{letter}_{{{' '.join('#' * len(parts))}}}"
    if Name.of(letter).is_bold and len(parts) == 1:
        if is_numbered or not state.is_settled(whole):
            return False
        return not state.otherwise(NotationGuess.OWN_VECTOR)
    if is_numbered and (Name.of(letter).is_bold or not Name.of(whole).is_bold):
        return False
    if not Name.of(letter).is_bold and state.rank(member) != "scalar":
        return False
    if not isinstance(meaning, Defined) and state.variable(whole).shape == x.SCALAR:
        return False
    # Beside a stated vector `x`, the `x_k` of an iteration are vectors too.
    is_stated = isinstance(meaning, Variable) or bool(
        state.described(whole).sorts & {Sort.VECTOR, Sort.MATRIX}
    )
    is_stated = (
        is_stated and letter not in state.clues.iterates and Name.of(member).kin not in state.clues.ranks
    )
    if state.described(member).sorts & {Sort.VECTOR, Sort.MATRIX, Sort.RANDOM}:
        return False
    if not is_stated and whole not in state.local.values and not state.is_free(whole):
        return False
    return not state.otherwise(NotationGuess.NO_ENTRY, Name.of(member), Name.of(whole))
