"""Formulas for a step's names other than their definitions: found earlier, given afar, or customary."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.printing import latex
from symverify.core.reasons import Guess
from symverify.core.reasons.argument import ArgumentGuess
from symverify.core.sizes import is_hole
from symverify.core.source import InputError
from symverify.core.traverse import walk
from symverify.read.argument.names import (
    definitions_in,
    has_parameters,
    initial,
    letters_of,
    names_in,
    shown,
    undecorated,
    with_letters,
)
from symverify.read.argument.situation import Situation
from symverify.read.argument.spellings import twins
from symverify.read.argument.stated import Stated
from symverify.read.grammar import Glossary, Head, Parse, define, parse, read_head
from symverify.read.names.name import Name
from symverify.read.prose.cues import Cue
from symverify.read.prose.statements import Statement
from symverify.read.scan.tokens import spell, tokenize
from symverify.read.syntax.chains import Side

_BARRED = re.compile(r"\\(?:bar|overline)\{(?P<inner>.*)\}")
_ROUNDS = 2


class _Formula(NamedTuple):
    head: Head
    body: Side
    guess: Guess | None = None
    stated: Stated | None = None
    later: Statement | None = None


Borrowed = tuple[Glossary, tuple[Stated, ...], tuple[Guess, ...]]
"""A glossary, with the statements and the guesses that went into it."""


def glossaries(s: Situation, glossary: Glossary, free: Collection[str]) -> Iterator[Borrowed]:
    """With formulas for the names that are most in need of one, and then for all but the `free`."""
    undefined = [name for name in s.parse.undeclared if name not in free]
    needy = [name for name in undefined if name in s.one_sided or "(#" in name]
    taken: list[list[str]] = [[]]
    tried: dict[frozenset[str], tuple[Glossary, Parse | None]] = {}
    put_in = [name for name in undefined if _seems_put_in(s, name)]
    for names, rounds in (
        (needy, 1),
        ([*s.uses, *needy], 1),
        (put_in, 1),
        ([*s.uses, *undefined], _ROUNDS),
    ):
        wider, formulas = _with_formulas(s, glossary, names, rounds, free, tried)
        if sorted(formulas) not in taken:
            taken.append(sorted(formulas))
            s.ledger.borrowed.update(one.later for one in formulas.values() if one.later)
            stated = tuple(one.stated for one in formulas.values() if one.stated)
            yield wider, stated, tuple(one.guess for one in formulas.values() if one.guess)


def with_cited_definitions(
    s: Situation, glossary: Glossary, cited: Sequence[Stated]
) -> tuple[Glossary, tuple[Stated, ...]]:
    taken = []
    for one in cited:
        if one.is_definition and one.head and not glossary.is_defined(one.head.name):
            with suppress(InputError):
                define(trial := glossary.copy(), one.head, one.body)
                glossary = trial
                taken.append(one)
    return glossary, tuple(taken)


def special_values(s: Situation, equations: Sequence[Stated]) -> tuple[Glossary, tuple[Guess, ...]]:
    """An equation in θ is solved by giving a formula for θ̂ or θ*."""
    before = frozenset[str]().union(*(one.names for one in equations))
    glossary, guesses = s.glossary, []
    for name in s.quantities if equations else ():
        bare = undecorated(name)
        if bare == name or bare not in before or bare in s.quantities or s.scope.is_declared(name):
            continue
        if any({name, bare} <= one.names for one in equations):
            continue
        with suppress(InputError):
            trial = glossary.copy()
            if head := read_head(trial, tokenize(with_letters(name))):
                define(trial, head, tokenize(with_letters(bare)))
                glossary = trial
                about = (shown([name]), shown([bare]))
                guesses.append(Guess(ArgumentGuess.SPECIAL_VALUE, about, names=frozenset({name})))
    return glossary, tuple(guesses)


def _seems_put_in(s: Situation, name: str) -> bool:
    """Whether the step shows the name, and also all the names of an earlier formula for it."""
    stated = s.ledger.formulas.get(initial(name), {}).get(name)
    if stated is None or stated.tree is None or name in names_in(stated.tree.children[1]):
        return False
    is_shown = set(letters_of(stated.tokens)) <= set(letters_of([*s.left, *s.right]))
    return is_shown and len(stated.quantities) > 1 and stated.quantities <= {*s.names, *s.uses}


def _with_formulas(
    s: Situation,
    glossary: Glossary,
    names: Collection[str],
    rounds: int,
    free: Collection[str],
    tried: dict[frozenset[str], tuple[Glossary, Parse | None]],
) -> tuple[Glossary, dict[str, _Formula]]:
    """`tried` keeps the reading with each set of formulas."""
    formulas: dict[str, _Formula] = {}
    used: dict[str, x.Use] = {}
    for _ in range(rounds if names else 0):
        trial, added = glossary.copy(), dict[str, _Formula]()
        for formula in (one for name in names for one in _candidates(s, name)):
            name = formula.head.name
            is_taken = name in added or name in formulas or s.scope.is_declared(name)
            if not is_taken and (name in s.uses or not trial.is_defined(name)):
                with suppress(InputError):
                    define(trial, formula.head, formula.body)
                    added[name] = formula
        if not added:
            break
        if (key := frozenset((*formulas, *added))) not in tried:
            tried[key] = trial, _fitting(s, trial)
        trial, reading = tried[key]
        if reading is None:
            break
        used = {name: use for tree in reading.trees for name, use in definitions_in(tree).items()}
        glossary, names = trial, [n for n in reading.undeclared if n not in names and n not in free]
        formulas |= added
    return glossary, {name: formula for name, formula in formulas.items() if name in used}


def _fitting(s: Situation, glossary: Glossary) -> Parse | None:
    """Formulas that fit only if the step is read in another way are of other things."""
    with suppress(InputError):
        reading = parse(glossary, s.link.sides(s.left, s.right), like=s.parse)
        return reading if reading.mismatch is None else None
    return None


def _candidates(s: Situation, name: str) -> Iterator[_Formula]:
    """The best first. Whether a letter before a bracket is a function shows only once it has a formula."""
    scope, stem = s.scope, name.partition("(#")[0]

    def fits(head: Head, body: Side) -> bool:
        is_general = bool(letters_of(body)) or name in s.one_sided
        return head.name.partition("(#")[0] == stem and is_general and body is not s.right

    earlier = [one for one in s.ledger.formulas.get(initial(name), {}).values() if one.head]
    visible = scope.about([name, *(one.head.name for one in earlier if one.head)])
    for one in visible:
        if one.head and fits(one.head, one.body) and not one.is_doubtful and one not in s.thread.states:
            yield _Formula(one.head, one.body, stated=one)
    if name in s.uses or not (s.is_equation or s.link.sign == "propto" or name in s.one_sided):
        return
    is_short = name == Name.of(name).letter
    is_lopsided = name in s.one_sided or (not is_short and (bool(s.one_sided) or "(#" in name))
    is_lopsided = is_lopsided and not s.has(Cue.GENERALISES)
    for later in s.ledger.ahead.get(initial(name), {}).values():
        if later and fits(head := later[-1][0], body := later[-1][1].chain.sides[1]):
            yield _Formula(head, body, _as_defined(head, body), later=later[-1][1])
    for one in earlier:
        if one.head and fits(one.head, one.body) and is_lopsided and scope.may_borrow(one):
            yield _Formula(one.head, one.body, _as_defined(one.head, one.body), one)
    for head, twin in twins(s, name):
        guess = Guess(ArgumentGuess.SAME_NAME, (shown([name]), shown([twin])), names=frozenset({name}))
        yield _Formula(head, tokenize(with_letters(twin)), guess)
    yield from _the_only_law(s, name)
    if mean := _sample_mean(s, name):
        yield _Formula(*mean, Guess(ArgumentGuess.SAMPLE_MEAN, (shown([name]),), _declaration(*mean)))


def _the_only_law(s: Situation, name: str) -> Iterator[_Formula]:
    """A bare `p(x | μ)`, where the text has defined just one density with those arguments."""
    nodes = (node for tree in s.parse.trees for node in walk(tree) if isinstance(node, x.Density))
    letters = {tuple(one.variable for one in (*node.of, *node.given)) for node in nodes if node.name == name}
    laws = [
        (one.head, one)
        for one in s.scope.definitions.values()
        if one.head and has_parameters(one.head.name) and {one.head.letters} == letters
    ]
    for head, one in laws if len(laws) == 1 else ():
        own = replace(head, name=name + head.name[head.name.index("(#") :])
        guess = Guess(ArgumentGuess.SAME_LAW, (shown([name]), shown([head.name])), at=head.span)
        yield _Formula(own, one.body, guess, one)


def _as_defined(head: Head, body: Side) -> Guess:
    return Guess(ArgumentGuess.AS_DEFINED, (shown([head.name]),), _declaration(head, body), at=head.span)


def _declaration(head: Head, body: Side) -> str:
    return f"let {with_letters(head.name, head.letters)} := {spell(body)}"


def _sample_mean(s: Situation, name: str) -> tuple[Head, Side] | None:
    """`x̄` beside a sum from 1 over the `x_i`."""
    barred = _BARRED.fullmatch(name)
    head = barred and s.scope.head(tokenize(name))
    if not barred or not head:
        return None
    trees = [*s.parse.trees, *(one.tree for one in s.thread.grounds if one.tree)]
    for total in (node for tree in trees for node in walk(tree)):
        if not isinstance(total, x.Sum) or total.lower != x.ONE or not isinstance(total.upper, x.Symbol):
            continue
        if is_hole(total.upper):
            continue
        for family in (f"{barred['inner']}_{{#}}", f"{barred['inner']}^{{(#)}}"):
            if family in names_in(total.body):
                size, index = latex(total.upper), total.variable.name
                body = rf"\frac{{1}}{{{size}}} \sum_{{{index}=1}}^{{{size}}} {with_letters(family, [index])}"
                return head, tokenize(body)
    return None
