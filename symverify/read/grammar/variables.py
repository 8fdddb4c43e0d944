"""A name and what it stands for: a variable, an entry of one, a function or a defined quantity."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.fitting import likely_shape
from symverify.core.reasons.notation import NotationGuess
from symverify.core.source import InputError
from symverify.core.traverse import free_symbols
from symverify.read.grammar import calls, definitions, densities, laws, name_matching, opaque, scripts
from symverify.read.grammar.name_matching import NameMatch
from symverify.read.grammar.state import LOOSE_SIZES, loosened
from symverify.read.names.clues import Habit
from symverify.read.names.glossary import Defined, Distribution, Function, RandomVariable, Variable
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import (
    Item,
    Items,
    Kind,
    embolden,
    has,
    is_bold,
    is_capital,
    kin,
    letters_in,
    shown,
    source,
)

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser


def named(p: Parser) -> Expr:
    context, start = p.context, p.position
    if found := densities.density(p) or calls.known_call(p) or _conjugate(p) or _increment(p):
        return found
    _split_minus(p)
    if _is_entry_of_result(p):
        p.position += 1
        return value(p, NameMatch(p.peek(-1).text), start)
    guessed = name_matching.guessed_name(context, p.items, start)
    known = name_matching.known_name(context, p.items, start)
    # A mark makes a new name of a known one, as in `w^*`.
    name = known if known and known.length >= guessed.length else guessed
    if name is not known and (found := _entry(p)):
        return found
    p.position += name.length
    if found := calls.guessed_call(p, name, start):
        return found
    return value(p, name, start)


def _is_entry_of_result(p: Parser) -> bool:
    """Whether it is `A^{-1}_{ij}` or `A^T_{ij}`: an entry of the inverse or transpose."""
    context, letter, lowered, raised = p.context, p.peek().text, p.peek(1), p.peek(2)
    if not (lowered.late and raised.text == "^" and source(raised.children) in ("-1", *v.TRANSPOSES)):
        return False
    parts = name_matching.index_parts(lowered.children)
    known = name_matching.known_name(context, p.items, p.position)
    if known or len(parts) != 2 or not all(name_matching.is_count(context, part) for part in parts):
        return False
    if context.knows(letter):
        return isinstance(context.meaning(letter), Defined) or context.variable(letter).shape != x.SCALAR
    is_likely = set(letters_in(lowered.children)) <= set("ijkl")
    text = "subscripts after an inverse or transpose"
    return is_capital(letter) and context.either(is_likely, f"{text} pick an entry", f"{text} name a block")


def _split_minus(p: Parser) -> None:
    """Beside `P^-`, the superscript of `P^{-T}` is that mark and a transpose."""
    position = p.position + 1 + (p.peek(1).text == "_")
    script = p.peek(position - p.position)
    is_both = script.text == "^" and len(script.children) == 2 and script.children[0].text == "-"
    if is_both and script.children[1].text in v.TRANSPOSES and p.peek().text in p.context.clues.minus:
        p.items[position : position + 1] = [script._replace(children=(part,)) for part in script.children]


def value(p: Parser, name: NameMatch, start: int) -> Expr:
    """What the name stands for when it has no arguments."""
    context, span = p.context, p.since(start)
    if name.text in context.bound:
        return context.bound[name.text].replace(span=span)
    meaning = context.meaning(name.text)
    context.used.add(name.text)
    if isinstance(meaning, Defined) and (use := definitions.use(p, name, meaning, ())):
        return use.replace(span=span)
    if meaning is None and (use := definitions.without_arguments(p, name)):
        return use.replace(span=span)
    indices = tuple(map(p.index, name.indices))
    if isinstance(meaning, RandomVariable) and laws.matters(context, meaning):
        return laws.random_variable(p, name.text, meaning, indices).replace(span=span)
    if isinstance(meaning, Function | Distribution) and not meaning.origin:
        raise InputError(f"{shown(name.text)} needs its arguments here", span)
    if isinstance(meaning, Variable):
        symbol = Symbol(name.text, indices, meaning.shape, meaning.domain, meaning.properties, span=span)
        if meaning.origin and meaning.shape != x.SCALAR and context.otherwise(LOOSE_SIZES):
            symbol = symbol.replace(shape=loosened(name.text, meaning.shape))
        if not meaning.origin and all(map(_is_count, indices)):
            return symbol
    else:
        symbol = context.variable(name.text, span).replace(indices=indices)
        if mean := _sample_mean(p, name):
            return mean
    context.undeclared.setdefault(name.text, symbol)
    if name.text in context.setting.random:
        return x.Random(name.text, indices, symbol.shape, span=span)
    hidden = context.setting.dependences.get(name.text, ())
    if hidden or not all(map(_is_count, indices)):
        return x.Apply(name.text, (*indices, *hidden), symbol.shape, span=span)
    return symbol


def _is_count(index: Expr) -> bool:
    """A family has members at whole numbers only: with a real subscript it is a function."""
    return all(symbol.domain is not x.Domain.REAL for symbol in free_symbols(index).values())


def _sample_mean(p: Parser, name: NameMatch) -> Expr | None:
    """A barred letter that nothing defines may be the mean of the family with that letter."""
    context, letter = p.context, kin(name.text)
    if name.text != rf"\bar{{{letter}}}" or letter not in context.local.families or not context.clues.ranges:
        return None
    lower, upper = list((context.local.ranges or context.clues.ranges).values())[-1]
    if letters_in(lower) or lower[0].text != "1":
        return None
    if not context.otherwise("a bar is the mean of a family", against_rule=True, kind=NotationGuess.USUAL):
        return None
    index, size = Symbol(r"\iota", domain=x.Domain.INTEGER), p.read(upper)
    with context.binding({index.name: index}):
        lowered = (Item(Kind.LETTER, index.name, p.peek().span),)
        member = value(p, NameMatch(letter + "_{#}", (lowered,)), p.position - 1)
    return x.Div(x.Sum(member, index, x.ONE, size), size)


def _conjugate(p: Parser) -> Expr | None:
    """A bar over a complex name."""
    item = p.peek()
    if not item.text.startswith(r"\bar{") or name_matching.known_name(p.context, p.items, p.position):
        return None
    plain = [item.children[0], *p.items[p.position + 1 : p.position + 4]]
    name = name_matching.known_name(p.context, plain, 0)
    meaning = name and p.context.meaning(name.text)
    if not name or not isinstance(meaning, Variable | Defined):
        return None
    if isinstance(meaning, Variable) and meaning.domain is not x.Domain.COMPLEX:
        return None
    if isinstance(meaning, Defined) and not _is_complex_formula(p, meaning):
        return None
    p.position += name.length
    return x.call("conjugate", value(p, name, p.position - name.length))


def _is_complex_formula(p: Parser, meaning: Defined) -> bool:
    known = (p.context.meaning(name) for name in meaning.uses)
    has_variable = any(isinstance(one, Variable) and one.domain is x.Domain.COMPLEX for one in known)
    return has_variable or r"\mathrm{i}" in letters_in(meaning.body)


def _increment(p: Parser) -> Expr | None:
    """`dS` and `Δx` are one quantity each, and `d(xy)` is an unknown one."""
    context, start, item, following = p.context, p.position, p.peek(), p.peek(1)
    if item.text not in ("d", r"\mathrm{d}", r"\Delta", r"\delta") or context.knows(item.text):
        return None
    is_call = following.kind is Kind.WORD or (following.text == "(" and item.text in ("d", r"\mathrm{d}"))
    if following.text == "(" and has(following.children, v.SEPARATORS):
        return None
    if following.kind is not Kind.LETTER and not is_call:
        return None
    if item.text == "d":
        is_quantity = Habit.LONE_D in context.local.habits or "d" in context.local.sizes or following.apart
        if is_quantity or (
            is_call and following.kind is Kind.GROUP and len(letters_in(following.children)) < 2
        ):
            return None
    if item.text in ("d", r"\delta") and context.otherwise(
        f"{shown(item.text)} is a factor, not an increment"
    ):
        return None
    p.take()
    if is_call:
        operand = p.factor()
        return opaque.written(p, start, [operand], likely_shape(operand))
    inner = name_matching.guessed_name(context, p.items, p.position)
    p.position += inner.length
    prefix = r"\mathrm{d}" if item.text == "d" else item.text
    name = NameMatch(f"{prefix} {inner.text}", inner.indices)
    if not context.knows(name.text):
        context.doubt(f"{shown(name.text)} is taken as a quantity of its own", suspect=True)
    found = calls.guessed_call(p, name, start) or value(p, name, start)
    if isinstance(found, Symbol) and not context.knows(name.text):
        return found.replace(shape=context.variable(inner.text).shape)
    return found


def _entry(p: Parser) -> Expr | None:
    """`w_i` or `A_{ij}`, beside a vector or matrix of that letter."""
    context, start, letter = p.context, p.position, p.peek().text
    if p.peek(1).text != "_" or p.peek().kind is not Kind.LETTER:
        return None
    lowered = p.peek(1).children
    if name_matching.guessed_name(context, p.items, start).length > 2:
        return None
    parts = name_matching.index_parts(lowered)
    is_spare = len(parts) == 2 and f"{letter}," in context.clues.families
    if not all(
        name_matching.is_count(context, part)
        or scripts.is_slice(part)
        or (is_spare and name_matching.is_spare_letter(context, part))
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
    if count == 2 and len(letter) == 1 and not is_capital(letter):
        found += [letter.upper(), embolden(letter.upper())]
    return list(dict.fromkeys(found))


def _has_entries(p: Parser, whole: str, letter: str, parts: list[Items]) -> bool:
    context = p.context
    meaning = context.meaning(whole)
    if isinstance(meaning, Function | Distribution) or whole in context.expanding:
        return False
    if isinstance(meaning, Variable) and meaning.shape == x.SCALAR:
        return False
    is_numbered = not any(letters_in(part) for part in parts)
    if context.is_settled(whole) and not (is_bold(letter) and len(parts) == 1):
        return True
    member = f"{letter}_{{{' '.join('#' * len(parts))}}}"
    if is_bold(letter) and len(parts) == 1:
        if is_numbered or not context.is_settled(whole):
            return False
        return not context.otherwise("a bold letter with an index is a vector of its own")
    if is_numbered and (is_bold(letter) or not is_bold(whole)):
        return False
    if not is_bold(letter) and context.rank(member) != "scalar":
        return False
    if not isinstance(meaning, Defined) and context.variable(whole).shape == x.SCALAR:
        return False
    if whole not in context.local.values and not context.is_free(whole):
        return False
    return not context.otherwise(f"{shown(member)} is no entry of {shown(whole)}")
