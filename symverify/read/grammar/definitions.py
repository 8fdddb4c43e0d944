"""The use of a defined name."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.conditions import is_whole
from symverify.core.expr import Expr, Symbol
from symverify.core.fitting import fit, likely_shape
from symverify.core.limits import EXPANSION_DEPTH
from symverify.core.shapes import ShapeError
from symverify.core.sizes import total_size
from symverify.core.source import InputError
from symverify.core.traverse import free_symbols, fresh_symbol
from symverify.read.grammar.name_matching import NameMatch
from symverify.read.grammar.shadowing import unshadowed_definition
from symverify.read.names.glossary import Defined, RandomVariable
from symverify.read.syntax.items import is_bold, letters_in, shown, source

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser


class CycleError(InputError):
    """A definition leads back to its own name."""


def use(p: Parser, name: NameMatch, meaning: Defined, values: tuple[Expr, ...]) -> Expr | None:
    """`None` for a member of the family that the definition does not give."""
    context = p.context
    if meaning.pinned and not _applies(p, name, meaning):
        return None
    if name.text in context.expanding:
        raise CycleError(f"the definition of {shown(name.text)} leads back to itself", p.peek(-1).span)
    if len(context.expanding) == EXPANSION_DEPTH:
        raise InputError(f"definitions are nested over the limit of {EXPANSION_DEPTH} deep", p.peek(-1).span)
    indices = tuple(map(p.index, name.indices))
    if meaning.origin and x.ZERO in indices and not meaning.pinned:
        context.doubt(f"the formula for {shown(name.text)} may not hold at 0")
    counters = [Symbol(letter, domain=x.Domain.INTEGER) for letter in meaning.letters[: len(indices)]]
    letters = meaning.letters[len(indices) :]

    def applied(*arguments: Expr) -> Expr:
        parameters = (
            _parameter(p, name.text, letter, value) for letter, value in zip(letters, arguments, strict=True)
        )
        return x.Use(_definition(p, name.text, meaning, counters, tuple(parameters)), (*indices, *arguments))

    found = applied(*values)
    if len(values) == 1 and likely_shape(values[0]) != x.SCALAR and not is_bold(letters[0]):
        try:
            fit(found)
        except ShapeError:
            return entrywise(values[0], applied)
    return found


def _applies(p: Parser, name: NameMatch, meaning: Defined) -> bool:
    context = p.context
    if name.text in context.expanding:
        return False
    if list(map(source, name.indices)) == list(map(source, meaning.indices)):
        return True
    if not any(map(letters_in, name.indices)):
        return False
    if context.otherwise(f"the formula for {shown(name.text)} holds at every index"):
        return True
    context.doubt(f"the formula for {shown(name.text)} may hold at other indices too", suspect=True)
    return False


def _parameter(p: Parser, name: str, letter: str, value: Expr) -> Symbol:
    parameter, shape = p.context.variable(letter), likely_shape(value)
    if p.context.scope.is_declared(letter) and (parameter.shape == x.SCALAR) == (shape == x.SCALAR):
        return Symbol(letter, (), parameter.shape, parameter.domain)
    return Symbol(
        letter, (), shape, x.Domain.INTEGER if name.endswith("[#]") and is_whole(value) else x.Domain.REAL
    )


def _definition(
    p: Parser, name: str, meaning: Defined, counters: list[Symbol], parameters: tuple[Symbol, ...]
) -> x.Definition:
    context = p.context
    # A binder reaches into the body, as in `∫ E dx`, but does not hide a name that has a meaning of its own.
    bound = {
        letter: value
        for letter, value in context.bound.items()
        if not isinstance(context.meaning(letter), Defined | RandomVariable)
    }
    for counter, written in zip(counters, meaning.indices, strict=True):
        shift = p.inside(written[1:]).expression() if len(written) > 1 else x.ZERO
        bound[counter.name] = total_size([counter, -shift])
    bound.update({parameter.name: parameter for parameter in parameters})
    key = (name, frozenset(bound.items()))
    if key not in context.expansions:
        depth, context.depth = context.depth, context.depth // 2
        context.expanding.append(name)
        try:
            with context.binding(bound, alone=True):
                body = p.read(meaning.body)
        finally:
            context.expanding.pop()
            context.depth = depth
        context.expansions[key] = unshadowed_definition(x.Definition(name, (*counters, *parameters), body))
    return context.expansions[key]


def entrywise(argument: Expr, function: Callable[[Expr], Expr]) -> Expr:
    """A function of one number, applied to each entry of a vector."""
    shape = likely_shape(argument)
    if shape == x.SCALAR or shape.columns != x.ONE:
        return function(argument)
    index = fresh_symbol(Symbol("i", domain=x.Domain.INTEGER), argument, function(x.ZERO))
    return x.Stack(function(x.Entry(argument, index)), index, shape.rows)


def without_arguments(p: Parser, name: NameMatch) -> Expr | None:
    """`L`, where `L(w)` is defined."""
    context = p.context
    for full in reversed([full for full in context.scope.meanings if full.startswith(name.text + "(#")]):
        meaning, suffix = context.meaning(full), full.removeprefix(name.text)
        if not isinstance(meaning, Defined) or name.text + suffix in context.expanding:
            continue
        is_also_variable = name.text in (r"\sigma", r"\pi") or name.text in meaning.uses
        text = f"{shown(name.text)} is short for {shown(name.text + suffix)}"
        if not context.either(not is_also_variable, text, f"{shown(name.text)} alone is another quantity"):
            return None
        values = tuple(map(p.read, meaning.arguments))
        return use(p, NameMatch(name.text + suffix, name.indices), meaning, values)
    return None


def with_idle_arguments(
    p: Parser, name: NameMatch, meaning: Defined, values: tuple[Expr, ...]
) -> Expr | None:
    """`Z(β)`, where `Z` is defined by a formula in `β`."""
    if name.text in p.context.expanding or not all(isinstance(value, Symbol) for value in values):
        return None
    found = use(p, name, meaning, ())
    free = free_symbols(found) if found else {}
    return found if all(isinstance(value, Symbol) and value.name in free for value in values) else None
