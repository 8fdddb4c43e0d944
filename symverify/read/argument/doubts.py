"""Reasons why a counterexample is not enough to refute a step. Each rule names what it concerns."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.reasons import Doubt
from symverify.core.reasons.argument import ArgumentDoubt
from symverify.core.traverse import contains, inline, walk
from symverify.read.argument import constants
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
from symverify.read.argument.premises import Context, Premises
from symverify.read.argument.situation import Situation, is_number, is_zero
from symverify.read.argument.stated import Stated
from symverify.read.grammar import Parse
from symverify.read.grammar.trees import is_counter
from symverify.read.prose.cues import DISOWNING, Cue
from symverify.read.scan.stream import joined

_OPERATIONS = (x.Binder, x.Expectation, x.Covariance, x.Derivative, x.Transpose)
_POLYNOMIAL = (x.Symbol, x.Number, x.Add, x.Neg, x.Mul, x.Div, x.Power, x.Relation)


@dataclass
class FirstReading:
    s: Situation
    context: Context
    premises: Premises
    parse: Parse
    relation: x.Relation
    lost: list[Stated]

    @cached_property
    def names(self) -> dict[str, Expr]:
        return names_in(self.relation)

    @cached_property
    def tied(self) -> frozenset[str]:
        """The names that its premises say enough about."""
        stated = (*self.premises.grounds, *self.premises.facts)
        binding = (one for one in stated if one.is_equation or not self.s.is_equation)
        traits = (fact.statement for fact in self.parse.facts if contains(fact.statement, x.Trait))
        return frozenset[str]().union(*(one.names for one in binding), *map(names_in, traits))

    @cached_property
    def one_sided(self) -> list[str]:
        left, right = (names_in(side).keys() for side in self.relation.children)
        return [name for name in self.names if (name in left) != (name in right)]

    @cached_property
    def is_settled(self) -> bool:
        """Whether the statements that it is read with are enough to fix all its unknowns."""
        stated = [one for one in self.premises.statements if one.is_equation or not self.s.is_equation]
        binding = [one for one in stated if one.is_premise or one.binds]
        unknowns = set(quantities_in(self.relation) or self.names)
        fixed = {name for one in binding if len(own := one.quantities or one.names) == 1 for name in own}
        roots = [one for one in binding if one.is_premise or not one.is_derived]
        every = unknowns.union(*(one.quantities for one in roots))
        distinct = {frozenset(one.tree.children) for one in roots if one.tree}
        return unknowns <= fixed or len(distinct) >= len(every)

    @cached_property
    def has_values(self) -> bool:
        """Whether the text has laid down a number for each of its unknowns."""
        stated = (one for one in self.premises.facts if one.is_premise and one.is_equation and one.head)
        valued = {name for one in stated if len(one.names) == 1 for name in one.names}
        return bool(self.names) and valued >= self.names.keys()

    def with_letter(self, letter: str) -> frozenset[str]:
        return frozenset(name for name in self.names if initial(name) == letter)


def doubts_about(first: FirstReading) -> tuple[Doubt, ...]:
    rules = (*ALWAYS, *(() if first.s.is_marked else UNMARKED))
    return tuple(dict.fromkeys((*first.parse.doubts, *(doubt for rule in rules for doubt in rule(first)))))


def mistyped_declaration(first: FirstReading) -> Iterator[Doubt]:
    s = first.s
    letters = {*letters_of([*s.left, *s.right]), *map(initial, first.names)}
    if mistyped := sorted(s.scope.mistyped & letters):
        yield Doubt(ArgumentDoubt.MISTYPED_DECLARATION, (shown(mistyped),))


def uncertain_rows(first: FirstReading) -> Iterator[Doubt]:
    s = first.s
    is_resumed = s.statement.is_inline and s.statement.has_lead and s.left is not s.thread.opener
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


def not_asserted(first: FirstReading) -> Iterator[Doubt]:
    """An equation that stands alone may be a new one, rather than an identity or the last one rearranged."""
    s = first.s
    if s.continues:
        is_open = s.is_constraint or (s.scope.has_task and (bool(first.one_sided) or not s.is_equation))
        if is_open and not (s.can_be_worked_out or s.is_declared or (first.is_settled and s.is_equation)):
            yield Doubt(ArgumentDoubt.NOT_ASSERTED)
        return
    if s.is_declared and (s.arrow or not s.is_imposed) and not first.context.restated:
        return
    is_said = s.stance in (Cue.ASSERTS, Cue.ANNOUNCES) or s.is_conclusion
    if s.is_arithmetic and s.heads[0] is None:
        return
    if s.can_be_worked_out and not s.is_arithmetic:
        is_slope = contains(first.relation, (x.Derivative, x.Prime)) and not s.has(Cue.GENERALISES)
        is_sure = not s.is_imposed and not (s.is_constraint and (is_slope or s.scope.has_task))
        if is_sure:
            return
    elif first.context.decision.follows or first.context.restated or s.heads[0]:
        is_sure = _is_worked_from_what_precedes(first) or (is_said and not _names_come_or_go(first))
        is_sure = is_sure or (
            _looks_like_an_identity(first) and (is_said or s.is_derived or not _is_polynomial(first.relation))
        )
    else:
        is_sure = _looks_like_an_identity(first) or (is_said and not first.one_sided)
        if is_sure and (is_said or not s.statement.has_lead):
            return
        is_sure = is_sure or (first.has_values and not s.scope.has_task and not s.is_imposed)
    yield Doubt(ArgumentDoubt.MORE_GROUNDS if is_sure else ArgumentDoubt.NOT_ASSERTED)


def _is_worked_from_what_precedes(first: FirstReading) -> bool:
    """An equation that only adds to the earlier ones may come from the story, whatever leads into it."""
    s, context = first.s, first.context
    if s.scope.has_task and _may_start_afresh(first):
        return False
    if context.cited and s.has(Cue.OPERATES) and not set(first.one_sided) - first.tied:
        return not s.scope.has_task or first.is_settled
    if _names_come_or_go(first) or (s.has(Cue.REASON, Cue.REFERS) and not context.cited and not s.arrow):
        return False
    is_next_row = s.is_in_same_display and not s.has(Cue.LISTS) and s.previous is not None
    is_operation = s.arrow is not None or s.has(Cue.OPERATES, Cue.SOLVES) or s.stance is Cue.REWRITES
    is_operation = is_operation or bool(s.statement.alternatives)
    if first.is_settled:
        return is_operation or (s.is_equation and (s.is_derived or is_next_row))
    is_next_row = is_next_row and not (s.is_constraint and len(s.quantities) > 1)  # The rows of a system.
    is_direct = context.decision.rearranges or context.restated is not None
    if s.scope.has_task:
        is_rewritten = s.stance is Cue.REWRITES and not s.statement.is_in_passing
        return is_direct and is_rewritten and len(first.premises.grounds) == 1
    return is_direct and (is_operation or is_next_row)


def _may_start_afresh(first: FirstReading) -> bool:
    """A solution goes back to earlier equations, takes up one of several cases, and picks from a range."""
    s = first.s
    before = s.previous.states if s.previous else []
    is_picked = s.is_equation and not all(one.is_equation for one in before)
    is_repeated = joined([*s.left, *s.right]) in s.ledger.equations
    trees = (one.tree for one in s.constraints if one.tree and s.heads[0] and not s.arrow)
    has_cases = any(contains(tree, (x.Or, x.PlusMinus)) for tree in trees)
    is_premise = s.statement.next_arrow is not None and s.arrow is None
    return is_picked or is_repeated or has_cases or is_premise or not first.premises.grounds


def new_value(first: FirstReading) -> Iterator[Doubt]:
    """`x = 3` after `x = 2` opens another case more often than it contradicts the first."""
    s, earlier = first.s, first.context.restated
    if s.continues or s.is_conclusion or s.arrow or not s.is_equation or s.can_be_worked_out:
        return
    before = [earlier.tree.children[1]] if earlier and earlier.tree else []
    before += [s.parse.trees[0]] if s.heads[0] and s.scope.is_defined(s.heads[0]) else []
    is_slight = any(len(quantities_in(tree)) < 2 for tree in before) and not s.is_in_same_display
    is_solved = s.is_derived and any(one is not earlier for one in first.premises.grounds)
    is_rewritten = s.heads[0] and s.heads[0].arguments and s.has(Cue.REWRITES, Cue.CONCLUDES)
    if is_slight and not (is_solved or is_rewritten) and (not s.is_derived or is_number(s.parse.trees[1])):
        yield Doubt(ArgumentDoubt.NEW_VALUE, (s.parse.trees[0],), "given")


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
    for letter in sorted(set(map(initial, first.names))) if not first.s.is_declared else ():
        for kind, places in (
            (ArgumentDoubt.UNUSED_STATEMENT, scope.unusable),
            (ArgumentDoubt.DESCRIBED, scope.described),
        ):
            if letter in places:
                yield Doubt(kind, (shown([letter]),), "claim", first.with_letter(letter), places[letter])


def approximation(first: FirstReading) -> Iterator[Doubt]:
    s = first.s
    if s.link.sign == "approx" or contains(first.relation, (x.Order, x.BigO, x.Limit)) or s.is_arithmetic:
        return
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
    is_cited = (s.link.cites or s.link.note or s.has(Cue.REFERS)) and not first.context.cited
    if is_cited or (s.has(Cue.REASON, Cue.VANISHES) and not used and not first.parse.facts):
        yield Doubt(ArgumentDoubt.UNUSED_REASON)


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
    not_asserted,
    new_value,
    undefined_name,
    unknown_function,
    loose_definition,
    unused_statement,
    approximation,
    unused_reason,
    unclear_constant,
)


def _names_come_or_go(first: FirstReading) -> bool:
    """An unknown can be eliminated only by a further equation."""
    equations = [one for one in first.premises.statements if one.is_equation == first.s.is_equation]
    own = quantities_in(first.relation).keys()
    gone = frozenset[str]().union(*(one.quantities for one in first.premises.grounds)) - own
    gone = frozenset(name for name in gone if not all(_cancels(name, one) for one in first.premises.grounds))
    return (bool(gone) and len(gone) >= len(equations)) or bool(set(first.one_sided) - first.tied)


def _looks_like_an_identity(first: FirstReading) -> bool:
    """Both sides have the same names, and it is not the kind of equation that is set to be solved."""
    s = first.s
    is_exercise = _is_polynomial(first.relation) and len(first.names) < 2 and s.statement.has_lead
    left, right = map(inline, first.relation.children)
    member = left.base if isinstance(left, x.Power) else left
    is_formula = isinstance(member, x.Symbol) and member not in walk(right)
    is_to_solve = s.scope.has_task and (_is_polynomial(first.relation) or s.is_constraint or not s.is_equation or any(s.heads))
    return not (first.one_sided or is_formula or is_exercise or is_to_solve)


def _is_polynomial(relation: Expr) -> bool:
    return all(isinstance(node, _POLYNOMIAL) for node in walk(inline(relation)))


def _cancels(name: str, stated: Stated) -> bool:
    """Whether every term of the equation has the name."""
    sides = stated.tree.children if isinstance(stated.tree, x.Relation) else ()
    terms = [term for side in sides for term in (side.terms if isinstance(side, x.Add) else [side])]
    return bool(terms) and all(name in names_in(term) or is_zero(term) for term in terms)


def _is_unquantified(s: Situation) -> bool:
    return bool(s.names) and not s.continues and not s.statement.chain.quantifier


def _is_a_digit(tree: Expr) -> bool:
    number = tree.operand if isinstance(tree, x.Neg) else tree
    return isinstance(number, x.Number) and number.value in range(10)


def _terms_dropped(relation: x.Relation) -> set[Expr]:
    """Where that is all that the step does."""
    left, right = ({*side.terms} if isinstance(side, x.Add) else {side} for side in relation.children)
    return left - right if right < left else set()
