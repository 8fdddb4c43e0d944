"""The use of a defined name."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING
from zlib import crc32

from symverify.core import expr as x
from symverify.core.conditions import is_whole
from symverify.core.expr import Expr, Shape, Symbol
from symverify.core.fitting import fit, likely_shape
from symverify.core.limits import EXPANDED_NODES, EXPANSION_DEPTH
from symverify.core.reasons.notation import NotationDoubt, NotationGuess
from symverify.core.shapes import ShapeError
from symverify.core.sizes import total_size
from symverify.core.source import InputError
from symverify.core.traverse import free_symbols, fresh_symbol
from symverify.read.grammar.name_matching import NameMatch
from symverify.read.grammar.shadowing import unshadowed_definition
from symverify.read.grammar.trees import expanded_size
from symverify.read.names import letters
from symverify.read.names.glossary import Defined, RandomVariable
from symverify.read.names.name import Name
from symverify.read.syntax.items import letters_in, source, stem

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser


_LONGEST_WRITTEN_OUT = EXPANDED_NODES // 10


class CycleError(InputError):
    """A definition leads back to its own name."""


def use(p: Parser, name: NameMatch, meaning: Defined, values: tuple[Expr, ...]) -> Expr | None:
    """`None` for a member of the family that the definition does not give."""
    state = p.state
    if meaning.pinned and not _applies(p, name, meaning):
        return None
    if state.is_expanding(name.text):
        raise CycleError(
            f"the definition of {Name.of(name.text).shown} leads back to itself", p.peek(-1).span
        )
    if len(state.expanding) >= EXPANSION_DEPTH:
        if meaning.origin:
            return _folded(p, name, values, state.guessed_shape(name.text))
        raise InputError(f"definitions are nested over the limit of {EXPANSION_DEPTH} deep", p.peek(-1).span)
    indices = tuple(map(p.index, name.indices))
    counters = [Symbol(letter, domain=x.Domain.INTEGER) for letter in meaning.letters[: len(indices)]]
    places = meaning.letters[len(indices) :]

    def applied(*arguments: Expr) -> x.Use:
        parameters = (
            _parameter(p, name.text, letter, value) for letter, value in zip(places, arguments, strict=True)
        )
        return x.Use(_definition(p, name.text, meaning, counters, tuple(parameters)), (*indices, *arguments))

    found = applied(*values)
    if meaning.origin and expanded_size(found) > _LONGEST_WRITTEN_OUT:
        return _folded(p, name, values, likely_shape(found))
    if meaning.origin and x.ZERO in indices and not meaning.pinned:
        state.doubt(NotationDoubt.NOT_AT_ZERO, Name.of(name.text), within=found)
    if len(values) == 1 and likely_shape(values[0]) != x.SCALAR and not Name.of(places[0]).is_bold:
        try:
            fit(found)
        except ShapeError:
            return entrywise(values[0], applied)
    return found


def _folded(p: Parser, name: NameMatch, values: tuple[Expr, ...], shape: Shape) -> Expr:
    """A long chain of definitions in the text ends in an unknown quantity, and meets no limit."""
    p.state.guess(NotationGuess.LEFT_FOLDED, Name.of(name.text))
    p.state.doubt(NotationDoubt.LEFT_FOLDED, Name.of(name.text))
    return x.Apply(name.text, (*map(p.index, name.indices), *values), shape)


def _applies(p: Parser, name: NameMatch, meaning: Defined) -> bool:
    state = p.state
    if state.is_expanding(name.text):
        return False
    if list(map(source, name.indices)) == list(map(source, meaning.indices)):
        return True
    if not any(map(letters_in, name.indices)):
        return False
    if state.otherwise(NotationGuess.EVERY_INDEX, Name.of(name.text)):
        return True
    state.doubt(NotationDoubt.OTHER_INDICES, Name.of(name.text))
    return False


def _parameter(p: Parser, name: str, letter: str, value: Expr) -> Symbol:
    parameter, shape = p.state.variable(letter), likely_shape(value)
    if p.state.is_declared(letter) and (parameter.shape == x.SCALAR) == (shape == x.SCALAR):
        return Symbol(letter, (), parameter.shape, parameter.domain)
    return Symbol(
        letter,
        (),
        shape,
        x.Domain.INTEGER if Name.of(name).arguments == "[#]" and is_whole(value) else x.Domain.REAL,
    )


def _definition(
    p: Parser, name: str, meaning: Defined, counters: list[Symbol], parameters: tuple[Symbol, ...]
) -> x.Definition:
    state = p.state
    # A binder reaches into the body, as in `∫ E dx`, but does not hide a name that has a meaning of its own.
    bound = {
        letter: value
        for letter, value in state.bound.items()
        if not isinstance(state.meaning(letter), (Defined, RandomVariable))
    }
    for counter, written in zip(counters, meaning.indices, strict=True):
        shift = p.inside(written[1:]).expression() if len(written) > 1 else x.ZERO
        bound[counter.name] = total_size([counter, -shift])
    bound.update({parameter.name: parameter for parameter in parameters})
    outer = state.depth, state.holes
    # Each use of a definition has the same unknown sizes. Only a whole term may hold an order term.
    state.depth, state.holes = int(state.depth > 1), crc32(name.encode()) * EXPANDED_NODES
    try:
        with state.binding(bound, expanding=name):
            body = p.fragment(meaning.body)
    finally:
        state.depth, state.holes = outer
    return unshadowed_definition(x.Definition(name, (*counters, *parameters), body))


def entrywise(argument: Expr, function: Callable[[Expr], Expr]) -> Expr:
    """A function of one number, applied to each entry of a vector."""
    shape = likely_shape(argument)
    if shape == x.SCALAR or shape.columns != x.ONE:
        return function(argument)
    index = fresh_symbol(Symbol("i", domain=x.Domain.INTEGER), argument, function(x.ZERO))
    return x.Stack(function(x.Entry(argument, index)), index, shape.rows)


def without_arguments(p: Parser, name: NameMatch) -> Expr | None:
    """`L`, where `L(w)` is defined."""
    state = p.state
    full = state.latest_function(name.text)
    meaning = state.meaning(full) if full else None
    if not full or not isinstance(meaning, Defined) or state.is_expanding(full):
        return None
    own = Name.of(name.text)
    # In `h_k(h_0, u)`, the parameter is no call.
    if any(stem(argument, 0) == own.stem for argument in meaning.arguments):
        return None
    is_also_variable = name.text in letters.ALSO_VARIABLES or name.text in meaning.uses
    if not state.either(
        not is_also_variable, NotationGuess.SHORT_FOR, NotationGuess.NOT_SHORT, own, Name.of(full)
    ):
        return None
    with state.binding(state.bound, expanding=full):
        values = tuple(map(p.read, meaning.arguments))
    return use(p, NameMatch(full, name.indices), meaning, values)


def with_idle_arguments(
    p: Parser, name: NameMatch, meaning: Defined, values: tuple[Expr, ...]
) -> Expr | None:
    """`Z(β)`, where `Z` is defined by a formula in `β`."""
    if p.state.is_expanding(name.text) or not all(isinstance(value, Symbol) for value in values):
        return None
    found = use(p, name, meaning, ())
    free = free_symbols(found) if found else {}
    return found if all(isinstance(value, Symbol) and value.name in free for value in values) else None
