"""What a step leaves for the next in its chain, and for the rest of its region."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from symverify.core import expr as x
from symverify.core.conditions import conditions_of
from symverify.core.ledger import RegionKind, Role
from symverify.core.limits import OverBudgetError
from symverify.core.source import InputError
from symverify.core.traverse import rational_value
from symverify.read.argument.asides import written
from symverify.read.argument.names import letters_of, names_in, quantities_in
from symverify.read.argument.roles import Decision
from symverify.read.argument.situation import Situation, is_number
from symverify.read.argument.stated import Stated
from symverify.read.prose.cues import DISOWNING, Cue
from symverify.read.prose.name_lists import without_arguments
from symverify.read.scan.tokens import tokenize

_CONDITIONS_KEPT = 24
_DIRECTIONS = {
    "<": "<",
    "<=": "<",
    ">": ">",
    ">=": ">",
    "prec": "≺",
    "preceq": "≺",
    "succ": "≻",
    "succeq": "≻",
}


def record(s: Situation, decision: Decision, entry: int, offered: Iterable[Stated]) -> Stated | None:
    """Returns the step as a statement, unless it is one that nothing may use."""
    thread, scope = s.thread, s.scope
    thread.names.update(s.quantities)
    thread.last_tree = s.parse.trees[1]
    thread.first_tree = thread.first_tree or s.parse.trees[0]
    if s.stance in DISOWNING or s.link.asks:
        thread.states, thread.is_broken = [], True
        _end_refuted_supposition(s)
        return None
    scope.met.update(s.names)
    thread.proportion = _as_proportion(s, decision, entry)
    if s.link.sign in ("approx", "propto"):
        _pass_inexact(s)
        return None
    if s.parse.mismatch is None and len(thread.conditions) < _CONDITIONS_KEPT:
        with suppress(InputError, OverBudgetError):
            thread.conditions.update(dict.fromkeys(conditions_of(s.parse.trees[0])))
    stated = _as_stated(s, decision, entry, list(offered))
    if s.is_conclusion and decision.role is Role.CLAIMS:
        thread.states = [_joined(s, stated) or stated] if s.continues else [stated]
        return stated
    if decision.formula and decision.replaces and _define(s, stated):
        thread.states = [*thread.states, stated] if s.continues else [stated]
    elif decision.role is Role.CLAIMS and s.continues:
        _extend(s, decision, stated)
    else:
        is_added = s.continues and not s.is_equation
        thread.states = [*thread.states, stated] if is_added else [stated]
        thread.is_broken = is_added
        if not s.statement.alternatives and not (s.statement.next_arrow and s.statement.marker == "claim"):
            _enter(s, stated)
    return stated


def _as_proportion(s: Situation, decision: Decision, entry: int) -> Stated | None:
    earlier = s.thread.proportion or next(iter(s.thread.states), None) if s.continues else None
    is_joined = not s.continues or s.thread.proportion or (earlier and earlier.is_equation)
    is_proportion = s.link.sign == "propto" or (s.is_equation and s.thread.proportion)
    if not is_joined or not is_proportion or s.is_conclusion or not s.thread.is_exact:
        return None
    tree = x.Relation(s.thread.first_tree or s.parse.trees[0], "propto", s.parse.trees[1])
    entries = (*(earlier.entries if earlier else ()), entry)
    return Stated([], s.link.span, decision.role, entries, tree, s.names, sides=(s.thread.opener, s.right))


def _end_refuted_supposition(s: Situation) -> None:
    """A contradiction ends the supposition that it was derived from."""
    before = [one for thread in s.before[:2] for one in thread.states]
    if assumed := [one for stated in before for one in (stated, *stated.needs) if one.is_assumed]:
        s.scope.retire(max(assumed, key=lambda one: one.order))


def _as_stated(s: Situation, decision: Decision, entry: int, offered: list[Stated]) -> Stated:
    head, body = decision.formula or (s.heads[0], s.right)
    other = s.right if body is s.left else s.left
    tree = s.relation(s.parse)
    tokens = list(s.link.statement(s.left, s.right))
    if s.statement.quantified and decision.role is not Role.CLAIMS:
        tokens += [token._replace(span=s.link.span) for token in tokenize(r"\quad \forall")]
        tokens += s.statement.quantified
    is_found = decision.role is Role.CLAIMS and not s.is_arithmetic
    sure = [one for one in offered if is_found and not one.is_doubtful] + (
        s.thread.grounds if is_found else []
    )
    needs = [need for one in sure for need in (*one.needs, *[one] * _is_supposition(one))]
    return Stated(
        tokens,
        s.link.span,
        decision.role,
        (entry,),
        tree,
        s.names | {head.name} if head else s.names,
        frozenset(s.quantities),
        (other, body) if s.is_equation and not s.link.modulus else None,
        head,
        s.stance,
        frozenset(filter(s.scope.holds, needs)),
        frozenset(result for one in offered for result in one.awaits),
        binds=not s.can_be_worked_out
        and (s.is_constraint or any(one.is_premise or one.binds for one in s.thread.grounds)),
        is_derived=decision.rearranges
        or (decision.follows and (s.has(Cue.OPERATES) or s.is_in_same_display)),
        is_assumed=s.has(Cue.ASSUMES) and s.stance is Cue.SUPPOSES,
        constrains=s.has(Cue.CONSTRAINS) and s.stance is Cue.SUPPOSES,
        is_local=s.scope.region.kind not in (RegionKind.HEADING, RegionKind.DOCUMENT),
        is_aside=s.statement.chain.aside and s.stance is not Cue.EXPLAINS,
    )


def _is_supposition(stated: Stated) -> bool:
    return stated.is_definition or (stated.is_premise and bool(stated.names))


def _define(s: Situation, stated: Stated) -> bool:
    """A mere number is kept as a fact, so that the name can still vary, and take another value."""
    scope, head = s.scope, stated.head
    assert head is not None
    is_value = not head.arguments and not head.indices and not letters_of(stated.body)
    is_index = head.name in scope.glossary.clues.indices and s.statement.is_in_passing
    if stated.body and not s.is_marked and not s.link.defines:
        is_value = is_value and is_number(s.parse.trees[1]) and rational_value(s.parse.trees[0]) is None
        if (is_value and not scope.is_defined(head)) or is_index or s.stance is Cue.CONDITION:
            return False
    is_firm = stated.role is Role.DEFINES and (not s.statement.is_in_passing or s.is_imposed)
    if stated.body and scope.define(stated, firm=is_firm):
        s.ledger.note_formula(stated)
        return True
    if stated.body and not scope.is_defined(head):
        return False
    scope.forget(head.name, stated.order)
    stated.tree = None if not stated.body else stated.tree
    return not stated.body


def _enter(s: Situation, stated: Stated) -> None:
    is_value = stated.head is not None and is_number(s.parse.trees[1])
    is_remark = (
        s.statement.is_in_passing and is_value and s.stance in (None, Cue.STATES) and stated.is_premise
    )
    stated.in_passing = is_remark or (s.statement.next_arrow is not None and s.statement.is_in_passing)
    if stated.head and rational_value(s.parse.trees[1]) and not (stated.head.arguments or stated.in_passing):
        s.scope.declare_from_prose([*s.left, *written(" scalar", stated.at)], is_lasting=False)
    if stated.is_recurrence and stated.head and s.scope.is_defined(stated.head):
        s.scope.forget(stated.head.name, stated.order)
    if stated.is_premise or s.statement.next_arrow:
        s.scope.suppose(
            stated, instead=s.has(Cue.RENAMES) or (s.stance is Cue.POSES and s.statement.is_first)
        )
    else:
        s.scope.add(stated)
    if stated.head and not is_value and not stated.in_passing:
        s.ledger.note_formula(stated)


def _extend(s: Situation, decision: Decision, link: Stated) -> None:
    thread = s.thread
    if s.left is thread.opener:
        # Only together do `∂L/∂w = 0` and the derivative's formula say where it vanishes.
        thread.states, thread.is_broken = [*thread.states, link], True
        s.scope.add(link)
        return
    whole = None if thread.is_broken else _joined(s, link)
    thread.is_broken = whole is None
    for earlier in thread.states:
        if not earlier.is_premise and not earlier.is_definition and whole is not None:
            s.scope.retire(earlier)
    thread.states = [whole or link]
    if whole is not None or decision.follows:
        s.scope.add(whole or link)
    if whole and whole.head and not is_number(s.parse.trees[1]):
        s.ledger.note_formula(whole)


def _joined(s: Situation, link: Stated) -> Stated | None:
    """From `a = b` and `b ≤ c`, the statement `a ≤ c`."""
    first = s.thread.states[0] if len(s.thread.states) == 1 else None
    if first is None or not isinstance(first.tree, x.Relation) or not isinstance(link.tree, x.Relation):
        return None
    signs = {_DIRECTIONS.get(one.sign, one.sign) for one in (first.tree, link.tree)} - {"="}
    if len(signs) > 1:
        return None
    opener = first.sides[0] if first.sides else s.thread.opener
    sign = first.tokens[len(opener)] if s.is_equation else s.link.token
    tree = x.Relation(first.tree.left, first.tree.sign if s.is_equation else link.tree.sign, link.tree.right)
    names = (
        frozenset(names_in(tree))
        | (s.uses.keys() & link.names)
        | ({first.head.name} if first.head else set())
    )
    return replace(
        link,
        tokens=[*opener, sign, *s.right, *s.link.modulus],
        entries=(*first.entries, *link.entries),
        tree=tree,
        names=names,
        quantities=frozenset(quantities_in(tree)),
        sides=None if signs or s.link.modulus or not first.sides else (opener, s.right),
        head=None if signs else first.head,
        needs=first.needs | link.needs | ({first} if _is_supposition(first) else set()),
        awaits=first.awaits | link.awaits,
        binds=first.binds or first.is_premise or link.binds,
        is_derived=first.is_derived,
    )


def _pass_inexact(s: Situation) -> None:
    thread = s.thread
    thread.is_exact &= s.link.sign == "propto"
    thread.is_broken = True
    if not s.continues:
        is_call = isinstance(s.parse.trees[0], (x.Density, x.Apply))
        s.scope.set_aside(without_arguments(s.left) if is_call else s.left)
    before, after = map(_leading_number, s.parse.trees)
    if s.link.sign == "propto" and before is not None and after is None and thread.dropped is None:
        thread.dropped = before, s.link.span


def _leading_number(tree: x.Expr) -> x.Expr | None:
    match tree:
        case x.Mul(factors=(first, *_)) if rational_value(first) not in (None, 1):
            return first
        case x.Expectation(body=inner) | x.Sum(body=inner) | x.Mean(body=inner):
            return _leading_number(inner)
    return None
