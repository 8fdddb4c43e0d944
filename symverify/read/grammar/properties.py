"""Statements in words: a matrix is symmetric, a function is convex, random variables are independent."""

from __future__ import annotations

from typing import TYPE_CHECKING, get_args

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.reasons.notation import NotationDoubt
from symverify.core.source import InputError
from symverify.core.traverse import free_symbols
from symverify.read.grammar import calls, events, name_matching
from symverify.read.grammar.surroundings import Notice
from symverify.read.names.glossary import Function
from symverify.read.names.name import Name
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import Item, Items, Kind, group, is_one_name, span_of, units
from symverify.read.syntax.predicates import SHAPES, WITH_CONSTANT

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser

_KINDS: dict[str, x.TraitKind] = {kind: kind for kind in get_args(x.TraitKind)}
_ARGUMENT = r"\zeta"
NOTHING = x.And(())
"""A statement that has no bearing on this step."""


def is_of_functions(word: str) -> bool:
    return word.removeprefix("strictly ") in SHAPES | WITH_CONSTANT


def stated(p: Parser, subjects: list[Items], predicate: Item) -> Expr:
    if predicate.text in v.PROPERTIES:
        parts: list[Expr] = [x.Has(p.read(part), v.PROPERTIES[predicate.text]) for part in subjects]
    elif is_of_functions(predicate.text):
        parts = [_trait(p, part, predicate) for part in subjects]
    elif predicate.text in ("independent", "iid"):
        parts = _independent(p, subjects, predicate.text == "iid")
    else:
        raise InputError(f"“{predicate.text}” can be declared with `let`, but not assumed", predicate.span)
    return parts[0] if len(parts) == 1 else x.And(tuple(parts))


def _trait(p: Parser, subject: Items, predicate: Item) -> Expr:
    state, kind = p.state, _KINDS[predicate.text.removeprefix("strictly ")]
    if kind in WITH_CONSTANT and not predicate.children:
        if kind == "smooth":
            return NOTHING
        raise InputError(
            f"“{predicate.text}” needs its constant", predicate.span, "write it as in `L-smooth`"
        )
    if len(units(subject)) == 2 and calls.is_bracket(subject[-1]) and is_one_name(subject[-1].children):
        subject = subject[:-1]
    if len(units(subject)) != 1 or subject[0].kind not in (Kind.LETTER, Kind.WORD):
        raise InputError("the name of a function is expected here", span_of(subject))
    name = name_matching.known_name(state, subject, 0) or name_matching.guessed_name(state, subject, 0)
    meaning = state.meaning(name.text)
    if isinstance(meaning, Function) and len(meaning.takes) > 1:
        raise InputError("only a function of one argument can have this property", span_of(subject))
    shape = meaning.takes[0] if isinstance(meaning, Function) else state.argument_shape(name.text)
    variable, letter = Symbol(_ARGUMENT, shape=shape), Item(Kind.LETTER, _ARGUMENT, subject[0].span)
    with state.binding({_ARGUMENT: variable}):
        body = p.read([*subject, group([letter], letter.span, "(")])
    if not isinstance(body, (x.Apply, x.Use, x.Call)):
        raise InputError(f"{Name.of(name.text).shown} is no function here", span_of(subject))
    constant = p.read(predicate.children) if predicate.children else None
    return x.Trait(body, variable, None, kind, constant, strict=kind != predicate.text)


def _independent(p: Parser, subjects: list[Items], is_identical: bool) -> list[Expr]:
    """Of each other and, for a family, across its members. Only a step with an average has any use for it."""
    if not p.state.has_noticed(Notice.AVERAGE):
        p.state.used.update(name_matching.guessed_name(p.state, part, 0).text for part in subjects)
        return []
    read = [drawn(p, part) for part in subjects]
    variables = [one for one in read if isinstance(one, x.Random)]
    if len(variables) < len(read):
        raise InputError("only random variables and events can be independent", span_of(subjects[0]))
    if all(one.law != "Arbitrary" for one in variables):
        return []
    families = [one for one in variables if any(map(free_symbols, one.indices))]
    found: list[Expr] = [x.Sample((one,), is_identical) for one in families if one.law == "Arbitrary"]
    if is_identical and not families:
        p.state.doubt(NotationDoubt.ONE_LAW, within=x.And(tuple(variables)))
    return found + [x.Independent((one,), tuple(variables[n + 1 :])) for n, one in enumerate(variables[:-1])]


def drawn(p: Parser, items: Items) -> Expr | None:
    found = events.event(p, items) if events.is_event(p, items) else p.read(items)
    return x.Random(found.name, found.indices) if isinstance(found, x.Event) else found
