"""From one sign in its situation to a step, with its role, readings and doubts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from symverify.core import expr as x
from symverify.core.ledger import Role
from symverify.core.plaintext import plain_text
from symverify.core.reasons import Doubt
from symverify.core.reasons.argument import ArgumentDoubt
from symverify.core.source import Problem
from symverify.core.step import Step
from symverify.read.argument.doubts import doubts_about
from symverify.read.argument.first_reading import FirstReading
from symverify.read.argument.names import definitions_in, initial, letters_of, names_in, shown
from symverify.read.argument.readings import Readings
from symverify.read.argument.recording import record
from symverify.read.argument.roles import Decision, decide
from symverify.read.argument.situation import Situation
from symverify.read.argument.stated import Stated
from symverify.read.argument.totals import totals
from symverify.read.grammar import Glossary, Parse
from symverify.read.prose.cues import DISOWNING, Cue
from symverify.read.prose.statements import Statement
from symverify.read.scan.tokens import Token, spell


@dataclass(eq=False)
class Made:
    """A step, with what it was made from. A conclusion is read again once its proof is over."""

    step: Step
    is_skipped: bool = False
    situation: Situation | None = None
    decision: Decision | None = None
    stated: Stated | None = None


def understood(step: Step, s: Situation) -> Made | None:
    decision = decide(s)
    if (decision.follows and not s.continues) or (s.arrow and decision.follows):
        s.thread.grounds = [one for thread in s.antecedents for one in thread.states]
    is_certain = is_always_listed(s.statement) or (s.is_conclusion and decision.role is Role.CLAIMS)
    is_listed = is_certain or (decision.role is Role.CLAIMS and _may_be_decided(s, decision))
    text = "" if is_listed else plain_text(spell([*s.left, s.link.token, *s.right]))
    entry = s.ledger.enter(decision.role, s.link.span, s.scope.region, text)
    step = replace(
        step,
        role=decision.role,
        written=s.relation(s.parse),
        concludes=step.concludes or (not s.continues and decision.follows and s.is_derived),
        note=decision.note,
        entry=entry,
        tentative=not is_certain,
    )
    offered: list[Stated] = []
    if is_listed:
        step = replace(step, origins=_origins(s), totals=totals(s))
        if decision.may_hold:
            step, offered = with_readings(step, s, decision)
    stated = record(s, decision, entry, offered or s.thread.grounds)
    return Made(step, False, s, decision, stated) if is_listed else None


def with_readings(step: Step, s: Situation, decision: Decision) -> tuple[Step, list[Stated]]:
    """Also returns the statements that they were offered."""
    readings = Readings(s, decision)
    context, premises, first = readings.gather()
    relation = readings.found[0].claims[0].relation
    doubts = doubts_about(FirstReading(s, context, premises, first, relation, readings.lost))
    step = replace(step, doubts=doubts, undeclared=tuple(first.undeclared), excluded=_excluded(s, first))
    clash = first.mismatch
    if clash is None or not (first.undeclared or doubts):
        return replace(step, readings=tuple(readings.found)), list(readings.offered)
    message = f"{clash.message}, as far as the shapes can be guessed" if first.undeclared else clash.message
    guessed = (
        Doubt(ArgumentDoubt.GUESSED_SHAPE, (shown([name]),), first.suggestion(name), frozenset({name}))
        for name in list(first.undeclared)[:4]
    )
    return replace(
        step, obstacle=Problem("note", message, clash.span or step.span), doubts=tuple(guessed)
    ), []


def is_always_listed(statement: Statement) -> bool:
    """A display is, and an inline chain. A lone inline equation is listed only if it is decided."""
    signs = [link.sign for link in statement.chain.links if link.sign]
    if not statement.is_inline and not statement.chain.aside:
        return True
    is_definition = statement.stance is Cue.EXPLAINS and not statement.is_inline
    return ("=" in signs or "approx" in signs) and (len(signs) > 1 or is_definition)


def _may_be_decided(s: Situation, decision: Decision) -> bool:
    is_balanced = not s.one_sided and bool(s.quantities)
    return s.stance not in DISOWNING and (s.can_be_worked_out or is_balanced or decision.follows)


def _excluded(s: Situation, reading: Parse) -> tuple[x.Expr, ...]:
    found: list[x.Expr] = list(s.quantities.values()) if s.scope.seeks_roots else []
    for name, node in s.quantities.items():
        for tokens in s.scope.excluded.get(initial(name), ()):
            if len(letters_of(tokens)) == 1:
                found.append(node)
            elif getattr(node, "shape", x.SCALAR) != x.SCALAR:
                found += _denied_properties(s.glossary, tokens, node)
    return tuple(dict.fromkeys(one for one in found if not isinstance(one, (x.Apply, x.Density))))


def _denied_properties(glossary: Glossary, declaration: Sequence[Token], node: x.Expr) -> Iterator[x.Expr]:
    words = spell(declaration).split()
    for flag in x.Property:
        if flag.name and flag.name.lower().split("_") == words[-len(flag.name.split("_")) :]:
            yield x.Has(node, flag)


def _origins(s: Situation) -> tuple[tuple[str, str], ...]:
    names = [name for tree in s.parse.trees for name in (*definitions_in(tree), *names_in(tree))]
    guessed = "guessed from its typography and use"
    return tuple((name, s.scope.origins.get(name, guessed)) for name in dict.fromkeys(names))
