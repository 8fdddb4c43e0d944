"""Meanings for undefined names that come from afar: a later line, another section, or custom."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from symverify.core import expr as x
from symverify.core.printing import latex
from symverify.core.reasons import Guess
from symverify.core.reasons.argument import ArgumentGuess
from symverify.core.sizes import is_hole
from symverify.core.source import InputError
from symverify.core.traverse import walk
from symverify.read.argument.context import Defined, place
from symverify.read.argument.names import definitions_in, initial, letters_of, names_in, shown, with_letters
from symverify.read.argument.situation import Situation
from symverify.read.argument.spellings import other_spellings
from symverify.read.grammar import Glossary, define, parse
from symverify.read.scan.tokens import spell, tokenize

_BARRED = re.compile(r"\\(?:bar|overline)\{(?P<inner>.*)\}")
_ROUNDS = 2


def scopes(
    s: Situation, scope: Glossary, free: Collection[str]
) -> Iterator[tuple[Glossary, tuple[Guess, ...]]]:
    """With definitions of the names that are most in need of one, and then of all but the `free`."""
    undefined = [name for name in s.parse.undeclared if name not in free]
    needy = [name for name in undefined if name in s.one_sided or "(#" in name]
    taken: list[str] = []
    for names, rounds in ((needy, 1), (undefined, _ROUNDS)):
        wider, guesses = _with_definitions(s, scope, names, rounds, free)
        if guesses and list(guesses) != taken:
            taken = list(guesses)
            yield wider, tuple(guesses.values())


def lacks_definition(s: Situation, wider: Glossary) -> bool:
    return any(wider.is_defined(name) for name in s.one_sided)


def declaration(defined: Defined) -> str:
    return f"let {with_letters(defined.head.name, defined.head.letters)} := {spell(defined.body)}"


def _with_definitions(
    s: Situation, scope: Glossary, names: Collection[str], rounds: int, free: Collection[str]
) -> tuple[Glossary, dict[str, Guess]]:
    guesses: dict[str, Guess] = {}
    used: dict[str, x.Use] = {}
    for _ in range(rounds if names else 0):
        trial, added = scope.copy(), {}
        for defined, text in (found for name in names for found in _candidates(s, name)):
            if not trial.is_defined(defined.head.name) and not s.context.is_known(defined.head.name):
                try:
                    define(trial, defined.head, defined.body)
                except InputError:
                    continue
                added[defined.head.name] = Guess(ArgumentGuess.USUAL, ((text),), declaration(defined))
        try:
            reading = parse(trial, [s.left, s.right]) if added else None
        except InputError:
            break
        if reading is None or reading.mismatch is not None:
            break
        used = {name: use for tree in reading.trees for name, use in definitions_in(tree).items()}
        scope, names = trial, [name for name in reading.undeclared if name not in names and name not in free]
        guesses |= added
    return scope, {name: guess for name, guess in guesses.items() if name in used}


def _candidates(s: Situation, name: str) -> Iterator[tuple[Defined, str]]:
    """Whether a letter before a bracket is a function shows only once it has a definition."""
    context, stem = s.context, name.partition("(#")[0]
    later = [found[-1] for found in context.ahead.get(initial(name), {}).values() if found]
    for defined in (*later, *context.elsewhere.get(initial(name), {}).values()):
        is_general = bool(letters_of(defined.body)) or name in s.one_sided
        if defined.head.name.partition("(#")[0] == stem and is_general and defined.body is not s.right:
            yield defined, f"{shown([defined.head.name])} is as defined {place(defined.head.span)}"
    yield from other_spellings(s, name)
    if mean := _sample_mean(s, name):
        yield mean, f"{shown([name])} is a mean"


def _sample_mean(s: Situation, name: str) -> Defined | None:
    """`x̄` beside a sum from 1 over the `x_i`."""
    barred = _BARRED.fullmatch(name)
    head = barred and s.context.head(tokenize(name))
    if not barred or not head:
        return None
    for total in (node for tree in s.parse.trees for node in walk(tree)):
        if not isinstance(total, x.Sum) or total.lower != x.ONE or not isinstance(total.upper, x.Symbol):
            continue
        if is_hole(total.upper):
            continue
        for family in (f"{barred['inner']}_{{#}}", f"{barred['inner']}^{{(#)}}"):
            if family in names_in(total.body):
                size, index = latex(total.upper), total.variable.name
                body = rf"\frac{{1}}{{{size}}} \sum_{{{index}=1}}^{{{size}}} {with_letters(family, [index])}"
                return Defined(head, tokenize(body))
    return None
