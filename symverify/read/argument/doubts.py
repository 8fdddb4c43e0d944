"""Reasons why a counterexample is not enough to refute a step. Each rule names what would settle it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from symverify.core.reasons import Doubt, Weight
from symverify.core.reasons.argument import ArgumentDoubt
from symverify.read.argument import constants, cues
from symverify.read.argument.context import names_of, place
from symverify.read.argument.names import (
    definitions_in,
    initial,
    is_unknown_quantity,
    letters_of,
    names_in,
    shown,
)
from symverify.read.argument.situation import Situation
from symverify.read.grammar import Parse
from symverify.read.grammar.trees import is_counter

_USUAL_SIZES = frozenset("DNMKdnp")
Rule = Callable[[Situation, Parse], Iterator[Doubt]]


def doubts_about(s: Situation, reading: Parse) -> list[Doubt]:
    rules = (*ALWAYS, *(() if s.is_marked else UNMARKED))
    found = {rule: list(rule(s, reading)) for rule in rules}
    is_new = any(initial(name) not in s.context.met for name in s.one_sided)
    if is_new and any(doubt.weight is Weight.SLIGHT for doubt in found.get(undefined_name, ())):
        # Neither of these explains a name that comes from nowhere.
        for rule in (unknown_function, unclear_constant):
            found[rule] = [replace(doubt, kind=ArgumentDoubt.SLIGHT) for doubt in found[rule]]
    return [*reading.doubts, *(doubt for doubts in found.values() for doubt in doubts)]


def mistyped_declaration(s: Situation, reading: Parse) -> Iterator[Doubt]:
    if letters := sorted(s.context.mistyped & _letters(s, reading)):
        yield Doubt(ArgumentDoubt.SERIOUS, ((f"a declaration of {shown(letters)} could not be read"),))


def uncertain_rows(s: Situation, reading: Parse) -> Iterator[Doubt]:
    if s.statement.chain.uncertain:
        yield Doubt(ArgumentDoubt.SERIOUS, (("the rows of this display could be joined in another way"),))


def undefined_name(s: Situation, reading: Parse) -> Iterator[Doubt]:
    """A name on one side only has a definition that was not found, or is a slip of the pen."""
    left, right = (names_in(tree).keys() for tree in reading.trees)
    found = {name: node for tree in reading.trees for name, node in names_in(tree).items()}
    if s.thread.grounds:
        known = names_of(s.thread.grounds)
        new = [name for name in s.quantities if name not in known and name in left | right]
    else:
        new = [name for name in reading.undeclared if (name in left) != (name in right)]
    if names := [name for name in new if name in reading.undeclared and not s.context.is_known(name)]:
        # What the prose speaks of may be defined there in words.
        is_stray = s.continues and not any(initial(name) in s.context.mentioned for name in names)
        is_stray = is_stray and not (
            is_unknown_quantity(found[names[0]]) and initial(names[0]) in s.context.unusable
        )
        is_stray = is_stray and (left <= right or right <= left) and len(names) == 1
        is_stray = is_stray and names[0] not in _USUAL_SIZES and not is_counter(reading.undeclared[names[0]])
        verb = "is" if len(names) == 1 else "are"
        yield Doubt(
            ArgumentDoubt.SLIGHT if is_stray else ArgumentDoubt.SERIOUS,
            ((f"{shown(names)} {verb} never defined"),),
            reading.suggestion(names[0]),
        )


def unknown_function(s: Situation, reading: Parse) -> Iterator[Doubt]:
    """An undeclared function, density or random variable is a particular one, not an arbitrary one."""
    found = {name: node for tree in reading.trees for name, node in names_in(tree).items()}
    names = [n for n in reading.undeclared if n in found and is_unknown_quantity(found[n])]
    if names:
        yield Doubt(
            ArgumentDoubt.SERIOUS, ((f"nothing is known of {shown(names)}"),), reading.suggestion(names[0])
        )


def loose_definition(s: Situation, reading: Parse) -> Iterator[Doubt]:
    """A name that was defined in passing, twice, or under another heading may mean something else by now."""
    used = {name for tree in reading.trees for name in definitions_in(tree)}
    for name in sorted(used & s.context.definitions.keys()):
        defined = s.context.definitions[name]
        if not defined.firm:
            text = f"{shown([name])} may no longer be as defined {place(defined.head.span)}"
            yield Doubt(ArgumentDoubt.SLIGHT, ((text),), "claim")


def unused_statement(s: Situation, reading: Parse) -> Iterator[Doubt]:
    letters = sorted(s.context.unusable.keys() & _letters(s, reading))
    if letters and not s.is_declared:
        text = (
            f"what is said of {shown(letters[:1])} {place(s.context.unusable[letters[0]])} could not be used"
        )
        yield Doubt(ArgumentDoubt.SLIGHT, ((text),), "claim")


def approximation(s: Situation, reading: Parse) -> Iterator[Doubt]:
    if cues.APPROXIMATES.search(f"{s.statement.lead} {s.statement.trail}"):
        yield Doubt(ArgumentDoubt.SERIOUS, (("the text speaks of an approximation"),), "claim")
    elif not s.thread.is_exact:
        yield Doubt(ArgumentDoubt.SLIGHT, (("it follows an approximation"),), "claim")


def denial(s: Situation, reading: Parse) -> Iterator[Doubt]:
    if cues.DENIES.search(f"{s.statement.lead} {s.statement.trail}"):
        yield Doubt(ArgumentDoubt.SERIOUS, (("the text may show it as an example of what is wrong"),), "skip")


def borrowed_fact(s: Situation, reading: Parse) -> Iterator[Doubt]:
    """The text may give a reason or a restriction that no formula here states."""
    words = f"{s.statement.lead} {s.statement.trail}"
    is_restricted = cues.RESTRICTS.search(s.statement.trail) and not s.statement.clauses
    if not s.is_declared and (s.link.cites or cues.BORROWS.search(words) or is_restricted):
        yield Doubt(ArgumentDoubt.SLIGHT, (("it may rest on something that the text refers to"),), "claim")


def unclear_constant(s: Situation, reading: Parse) -> Iterator[Doubt]:
    relation = s.relation(reading)
    if constants.has_constant(relation) and not reading.vary and not s.is_declared:
        is_named = bool(constants.variables(s, reading, relation))
        yield Doubt(
            ArgumentDoubt.SLIGHT if is_named else ArgumentDoubt.SERIOUS,
            (("the constant may hold more than was assumed"),),
            "vary ...",
        )


ALWAYS: tuple[Rule, ...] = (mistyped_declaration, uncertain_rows)
UNMARKED: tuple[Rule, ...] = (
    undefined_name,
    unknown_function,
    loose_definition,
    unused_statement,
    approximation,
    denial,
    borrowed_fact,
    unclear_constant,
)


def _letters(s: Situation, reading: Parse) -> set[str]:
    names = [name for tree in reading.trees for name in names_in(tree)]
    return {*letters_of([*s.left, *s.right]), *map(initial, names)}
