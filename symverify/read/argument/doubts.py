"""Reasons why a counterexample is not enough to refute a step. Each rule names what it concerns."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.reasons import Doubt
from symverify.core.reasons.argument import ArgumentDoubt, ArgumentGuess
from symverify.core.reasons.notation import NotationDoubt
from symverify.core.traverse import contains
from symverify.read.argument import chain_rule, constants
from symverify.read.argument.assertion import another_case, new_value, not_asserted
from symverify.read.argument.first_reading import FirstReading
from symverify.read.argument.folding import needed_definitions
from symverify.read.argument.names import (
    definitions_in,
    initial,
    is_unknown_quantity,
    letters_of,
    names_in,
    quantities_in,
    shown,
)
from symverify.read.argument.situation import Situation
from symverify.read.argument.stated import Stated
from symverify.read.grammar.trees import is_counter, name_of
from symverify.read.names.name import Name
from symverify.read.prose.cues import DISOWNING, Cue
from symverify.read.scan.stream import joined

_TOTIENT = re.compile(r"\\(?:var)?phi(?:\\left)?\(")
_ANALYSIS = re.compile(r"\\(?:pi|Phi|exp|int|partial)|e\^|['.]|\{d")
_FRACTIONAL_PART = re.compile(r"\\\{\\?[A-Za-z]+(?:\\right)?\\\}")
_OPERATIONS = (x.Binder, x.Expectation, x.Covariance, x.Derivative, x.Transpose)


def doubts_about(first: FirstReading) -> tuple[Doubt, ...]:
    rules = (*ALWAYS, *(() if first.s.is_marked else UNMARKED))
    own = (doubt for doubt in first.parse.doubts if not _is_about_another_function(doubt, first))
    doubts = dict.fromkeys((*own, *(doubt for rule in rules for doubt in rule(first))))
    if _is_by_the_chain_rule(first):
        return tuple(doubt for doubt in doubts if not any(map(chain_rule.is_supplied, doubt.names)))
    return tuple(doubts)


def mistyped_declaration(first: FirstReading) -> Iterator[Doubt]:
    s = first.s
    letters = {*letters_of([*s.left, *s.right]), *map(initial, first.names)}
    if mistyped := sorted(s.scope.mistyped & letters):
        yield Doubt(ArgumentDoubt.MISTYPED_DECLARATION, (shown(mistyped),))


def uncertain_rows(first: FirstReading) -> Iterator[Doubt]:
    s = first.s
    is_resumed = s.statement.is_inline and s.statement.has_lead and s.left is not s.thread.opener
    is_resumed = is_resumed and not s.has(Cue.SIMPLIFIES)
    if s.statement.chain.uncertain or (
        is_resumed and s.right is s.statement.chain.sides[1] and not s.statement.chain.sides[0]
    ):
        yield Doubt(ArgumentDoubt.UNCERTAIN_ROWS)


def lost_premise(first: FirstReading) -> Iterator[Doubt]:
    s = first.s
    yield from (Doubt(ArgumentDoubt.LOST_PREMISE, at=one.at) for one in first.lost)
    is_derived = not s.continues and (s.arrow is not None or (s.is_derived and not s.can_be_worked_out))
    if is_derived and not all(thread.states for thread in s.antecedents):
        yield Doubt(ArgumentDoubt.UNREAD_PREMISE)


def denial(first: FirstReading) -> Iterator[Doubt]:
    s = first.s
    if s.stance in DISOWNING or s.link.asks:
        yield Doubt(ArgumentDoubt.DENIED)
    elif s.statement.chain.quantifier == "some" or (s.has(Cue.EXISTS) and _is_unquantified(s)):
        yield Doubt(ArgumentDoubt.FOR_SOME)
    elif not s.continues and s.is_equation and all(map(_is_a_digit, s.parse.trees)):
        yield Doubt(ArgumentDoubt.ABSURD)


def other_base(first: FirstReading) -> Iterator[Doubt]:
    if first.s.has(Cue.OTHER_BASE) and first.s.is_arithmetic:
        yield Doubt(ArgumentDoubt.OTHER_BASE)


def number_theory(first: FirstReading) -> Iterator[Doubt]:
    """Among whole numbers, φ(n) is no normal density, and beside a floor, {x} is no bracket."""
    s = first.s
    text = joined([*s.left, *s.right])
    if _TOTIENT.search(text) and not _ANALYSIS.search(text) and not contains(first.relation, x.Apply):
        yield Doubt(ArgumentDoubt.OTHER_MEANING, ("φ", "Euler's function"))
    if _FRACTIONAL_PART.search(text) and r"\lfloor" in text:
        yield Doubt(ArgumentDoubt.OTHER_MEANING, ("{·}", "the fractional part"))


def undefined_name(first: FirstReading) -> Iterator[Doubt]:
    """A name on one side only has a definition that was not found, or is a slip of the pen."""
    s, reading = first.s, first.parse
    loose = dict.fromkeys(
        (*(quantities_in(first.relation) if first.premises.grounds else ()), *first.one_sided)
    )
    names = [
        n for n in loose if n in reading.undeclared and n not in first.tied and not s.scope.is_declared(n)
    ]
    if s.can_be_worked_out and not s.continues:
        # The parameters of an integral may drop out, and a derivative by them.
        names = [name for name in names if name not in names_in(first.relation.left)]
    for name in names:
        left, right = (names_in(side).keys() for side in first.relation.children)
        # What the prose speaks of may be defined there in words.
        is_stray = s.continues and len(names) == 1 and (left <= right or right <= left)
        is_stray = is_stray and initial(name) not in (*s.scope.mentioned, *s.scope.unusable)
        is_stray = is_stray and not is_counter(reading.undeclared[name]) and name in right
        is_stray = is_stray or (s.continues and s.scope.is_introduced(name) and name not in right)
        kind = ArgumentDoubt.STRAY_NAME if is_stray else ArgumentDoubt.UNDEFINED
        yield Doubt(kind, (shown([name]),), reading.suggestion(name), frozenset({name}))


def unknown_function(first: FirstReading) -> Iterator[Doubt]:
    """An undeclared function, density or random variable is a particular one, not an arbitrary one."""
    for name in first.parse.undeclared:
        if (
            name in first.names
            and is_unknown_quantity(first.names[name])
            and not first.s.scope.is_arbitrary(name)
        ):
            if initial(name) in first.s.scope.bound_in_words:
                yield Doubt(ArgumentDoubt.UNUSED_PROPERTY, (shown([name]),))
            declaration = first.parse.suggestion(name)
            yield Doubt(ArgumentDoubt.UNKNOWN_QUANTITY, (shown([name]),), declaration, frozenset({name}))


def loose_definition(first: FirstReading) -> Iterator[Doubt]:
    """A name that was defined in passing, twice, or under another heading may mean something else by now."""
    scope = first.s.scope
    needed = needed_definitions(first.relation)
    for name in sorted(definitions_in(first.relation).keys() & scope.loose & scope.definitions.keys()):
        is_old = name in needed and name in scope.inherited
        yield Doubt(
            ArgumentDoubt.OLD_DEFINITION if is_old else ArgumentDoubt.LOOSE_DEFINITION,
            (shown([name]),),
            "claim",
            at=scope.definitions[name].at,
        )


def unused_statement(first: FirstReading) -> Iterator[Doubt]:
    scope = first.s.scope
    # Words that are not understood often hide an equation, but seldom a bound.
    described = ArgumentDoubt.BOUND_IN_WORDS if first.relation.sign[0] in "<>" else ArgumentDoubt.DESCRIBED
    for letter in sorted(set(map(initial, first.names))) if not first.s.is_declared else ():
        for kind, places in (
            (ArgumentDoubt.UNUSED_STATEMENT, scope.unusable),
            (described, scope.described),
        ):
            if letter in places and not (kind is ArgumentDoubt.DESCRIBED and first.context.is_reworked):
                yield Doubt(kind, (shown([letter]),), "claim", first.with_letter(letter), places[letter])


def approximation(first: FirstReading) -> Iterator[Doubt]:
    s = first.s
    if s.link.sign == "approx" and any(
        one.is_equation and len(one.names) > 1 for one in first.premises.facts
    ):
        yield Doubt(ArgumentDoubt.NEGLECTED)
    if s.link.sign == "approx" or contains(first.relation, (x.Order, x.BigO, x.Limit)) or s.is_arithmetic:
        return
    if constants.has_constant(first.relation) and s.statement.vary:
        return  # What is neglected is the constant.
    if s.has(Cue.NEGLECTS):
        yield Doubt(ArgumentDoubt.NEGLECTED)
    elif s.has(Cue.APPROXIMATES):
        yield Doubt(ArgumentDoubt.APPROXIMATED)
    elif not s.thread.is_exact:
        yield Doubt(ArgumentDoubt.AFTER_APPROXIMATION)


def unused_reason(first: FirstReading) -> Iterator[Doubt]:
    """The text gives a reason that no formula here states."""
    s, used = first.s, first.premises.statements or first.premises.built_in
    if s.is_declared or not s.quantities:
        return
    dropped = _terms_dropped(first.relation)
    if dropped and (
        s.has(Cue.VANISHES) or (s.has(Cue.REASON) and contains(x.Add(tuple(dropped)), _OPERATIONS))
    ):
        yield Doubt(ArgumentDoubt.TERMS_VANISH)
    elif any(token.text == r"\cancel" for token in s.left) and contains(first.relation.left, x.Expectation):
        # A mean that is struck out vanishes by some law or independence, which may not have been read.
        yield Doubt(ArgumentDoubt.TERMS_VANISH)
    cited = first.context.cited
    is_cited = (s.link.cites or s.link.note or s.has(Cue.REFERS)) and not cited
    is_cited = is_cited or any(_is_for_any_member(one, first) for one in cited)
    is_written = any(
        one.states and one.statement and one.statement.cues is s.statement.cues for one in s.before[:1]
    )
    if is_cited or (
        s.has(Cue.REASON, Cue.VANISHES) and not used and not is_written and not first.parse.facts
    ):
        yield Doubt(ArgumentDoubt.UNUSED_REASON)


def other_routes(first: FirstReading) -> Iterator[Doubt]:
    """Names with no formula may be tied in any way, as by `F(x, y) = 0`."""
    variables = {name_of(one.variable) for one in first.s.parse.derivatives}
    if _is_by_the_chain_rule(first) and any(
        name_of(one.body) in variables for one in first.s.parse.derivatives
    ):
        yield Doubt(ArgumentDoubt.OTHER_ROUTES)


def unclear_constant(first: FirstReading) -> Iterator[Doubt]:
    s = first.s
    if constants.has_constant(first.relation) and not first.parse.vary and not s.is_declared:
        is_named = bool(constants.variables(s, first.parse, first.relation))
        yield Doubt(ArgumentDoubt.LOOSE_CONSTANT if is_named else ArgumentDoubt.UNCLEAR_VARIABLES)


Rule = Callable[[FirstReading], Iterator[Doubt]]
ALWAYS: tuple[Rule, ...] = (mistyped_declaration, uncertain_rows, lost_premise)
UNMARKED: tuple[Rule, ...] = (
    denial,
    other_base,
    number_theory,
    not_asserted,
    another_case,
    new_value,
    undefined_name,
    unknown_function,
    loose_definition,
    unused_statement,
    approximation,
    unused_reason,
    other_routes,
    unclear_constant,
)


def _is_for_any_member(stated: Stated, first: FirstReading) -> bool:
    """Whether it speaks of `q_i`, where the step has a member with a label, such as `q_B`."""
    stems = tuple(name.removesuffix("#}") for name in stated.names if name.endswith("_{#}"))
    return any(name.startswith(stems) and "#" not in name for name in first.s.names)


def _is_by_the_chain_rule(first: FirstReading) -> bool:
    return any(guess.kind is ArgumentGuess.ONLY_THROUGH for guess in first.premises.guesses)


def _is_about_another_function(doubt: Doubt, first: FirstReading) -> bool:
    """A property of `h` shares its constant with a step about `f`, and yet cannot bear on it."""
    functions = {name for name in doubt.names if Name.of(name).arguments}
    is_absent = functions.isdisjoint((*first.names, *first.s.uses))
    return doubt.kind is NotationDoubt.UNFIT_ASSUMPTION and bool(functions) and is_absent


def _is_unquantified(s: Situation) -> bool:
    return bool(s.names) and not s.continues and not s.statement.chain.quantifier


def _is_a_digit(tree: Expr) -> bool:
    number = tree.operand if isinstance(tree, x.Neg) else tree
    return isinstance(number, x.Number) and number.value in range(10)


def _terms_dropped(relation: x.Relation) -> set[Expr]:
    """Where that is all that the step does."""
    left, right = ({*side.terms} if isinstance(side, x.Add) else {side} for side in relation.children)
    return left - right if right < left else set()
