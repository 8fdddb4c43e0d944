"""Following each statement's chain of signs, and the chains that later displays continue."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from symverify.core import expr as x
from symverify.core.faults import is_debugging, our_bug
from symverify.core.ledger import RegionKind, Role
from symverify.core.source import InputError, Problem
from symverify.core.step import Step
from symverify.read.argument import asides
from symverify.read.argument.ledger import Ledger
from symverify.read.argument.names import definitions_in, letters_of
from symverify.read.argument.scope import Scope
from symverify.read.argument.situation import Situation, Thread
from symverify.read.argument.steps import Made, is_always_listed, understood
from symverify.read.grammar import Glossary, Parse, parse
from symverify.read.grammar.definitions import CycleError
from symverify.read.prose.cues import DERIVING, DISOWNING, IMPOSING, Cue
from symverify.read.prose.statements import Statement
from symverify.read.scan.stream import joined
from symverify.read.syntax.chains import Side
from symverify.read.syntax.signs import Link

_THREADS_KEPT = 12


@dataclass
class ChainReader:
    ledger: Ledger
    scope: Scope
    threads: list[Thread] = field(default_factory=list)
    """The latest first."""

    def open(self, thread: Thread) -> Thread:
        self.threads[:] = [thread, *self.threads[: _THREADS_KEPT - 1]]
        return thread

    def steps(self, statement: Statement) -> list[Made]:
        chain = statement.chain
        for letter in letters_of(chain.sides[0])[:1]:
            self.ledger.reach(statement, letter)
        if not chain.links:
            return list(self._expression(statement))
        if (
            statement.is_inline
            and statement.stance not in (*DERIVING, *DISOWNING)
            and _orders_a_family(statement)
        ):
            asides.suppose(self.ledger, self.scope, statement.formula.tokens, statement.stance)
            return []
        signs = [link for link in chain.links if link.sign]
        if (statement.formula.problem and statement.is_inline) or (chain.enumerates and len(signs) < 2):
            return []
        is_clause = chain.aside or statement.stance is Cue.EXPLAINS
        is_clause = is_clause or (statement.is_in_passing and statement.stance in (Cue.CONDITION, Cue.REASON))
        if chain.sides[0] or not self.threads:
            thread, before = Thread(chain.sides[0], chain.sides[0], statement), list(self.threads)
        else:
            thread, *before = self.threads
        made: list[Made] = []
        for position, link in enumerate(chain.links):
            left, thread.last = thread.last, chain.sides[position + 1]
            if _passes_zero(thread, left, link):
                left = thread.opener
            if link.sign is None:
                self._pass_sign(statement, thread)
            else:
                made += self._step(statement, link, left, thread, before, link is signs[-1])
            thread.length += 1
        is_worth_keeping = (
            not statement.is_in_passing
            or any(
                one.is_equation or one.role is Role.CLAIMS or statement.stance is Cue.POSES
                for one in thread.states
            )
            or bool(statement.next_arrow)
        )
        is_worth_keeping = is_worth_keeping and (not is_clause or bool(statement.next_arrow))
        if thread not in self.threads and is_worth_keeping and (signs or not statement.is_in_passing):
            self.open(thread)
        self._close(statement, thread, before)
        return made

    def _pass_sign(self, statement: Statement, thread: Thread) -> None:
        if not thread.length and thread.opener and not statement.marker:
            thread.states = asides.take_statement(self.ledger, self.scope, statement)
        thread.is_exact &= statement.chain.links[0].token.text == r"\in"
        thread.is_broken = True

    def _close(self, statement: Statement, thread: Thread, before: list[Thread]) -> None:
        """Make what the chain says available by its labels and by its first side."""
        if statement.alternatives and statement is statement.alternatives[-1]:
            self._join_alternatives(statement, thread, before)
        chain, formula = statement.chain, statement.formula
        is_first = not any(one.statement and one.statement.formula is formula for one in before[:1])
        labels = [*chain.labels, *chain.tags, *([formula.label, formula.number] if is_first else [])]
        self.ledger.labelled.update(
            {label: list(thread.states) for label in labels if label and thread.states}
        )
        for stated in thread.states:
            if (
                stated.sides
                and not stated.in_passing
                and not stated.is_definition
                and self.scope.holds(stated)
            ):
                left, right = map(joined, stated.sides)
                self.ledger.equations[left] = self.ledger.equations[left + right] = stated

    def _join_alternatives(self, statement: Statement, thread: Thread, before: list[Thread]) -> None:
        others = [one for one in before if one.statement in statement.alternatives]
        states = [stated for one in (*others[::-1], thread) for stated in one.states]
        for one in (*others, thread):
            one.states, one.is_broken = [], True
        if len(states) == len(statement.alternatives) and all(one.tree for one in states):
            glue = asides.written(r"\lor", states[0].at)
            either = replace(
                states[-1],
                tokens=[token for i, one in enumerate(states) for token in (*glue * bool(i), *one.tokens)],
                entries=tuple(entry for one in states for entry in one.entries),
                tree=x.Or(tuple(one.tree for one in states if one.tree)),
                names=frozenset[str]().union(*(one.names for one in states)),
                sides=None,
                head=None,
            )
            thread.states = [either]
            self.scope.add(either)
            self.threads[:] = [one for one in self.threads if one not in others]

    def _expression(self, statement: Statement) -> Iterator[Made]:
        """A formula with no sign may be the one before it rewritten, or be continued by a later sign."""
        side, formula = statement.chain.sides[0], statement.formula
        if formula.problem and formula.displayed:
            self.ledger.report(formula.problem, formula.span)
        if not side or statement.chain.aside or statement.marker or formula.problem:
            return
        previous = self.threads[0] if self.threads else None
        if statement.rewrites and previous and previous.statement is statement.rewrites and previous.last:
            left, previous.last = previous.last, side
            link = Link(side[0]._replace(text="="), "=")
            yield from self._step(statement, link, left, previous, self.threads[1:], True)
            previous.length += 1
            previous.statement = statement
        elif not statement.is_in_passing or statement.is_rewritten:
            self.open(Thread(side, side, statement))

    def _step(
        self,
        statement: Statement,
        link: Link,
        left: Side,
        thread: Thread,
        before: list[Thread],
        is_last: bool,
    ) -> Iterator[Made]:
        continues, right = thread.length > 0, thread.last
        step = Step(link.span, Role.CLAIMS, None, continues=continues, unmarked=not statement.marker)
        step = replace(
            step, concludes=bool(statement.arrow) and not continues, display=statement.formula.span
        )
        is_skipped = statement.marker == "skip" or link.span.line in statement.formula.skipped_lines
        try:
            glossary, reading = self._parse(statement, (left, right), link)
            s = Situation(
                self.ledger, self.scope, glossary, statement, link, left, right, reading, thread, before,
                continues or not statement.chain.links, is_last, self._is_conclusion(statement),
            )  # fmt: skip
            if made := understood(step, s):
                made.is_skipped = is_skipped
                yield made
            return
        except InputError as error:
            failure = error
        except RecursionError:
            failure = InputError("this is nested too deeply once its definitions are expanded")
        except Exception as error:
            if is_debugging():
                raise
            failure = InputError(our_bug(error))
        self._lose(statement, (left, right), thread)
        role = Role.SUPPOSES if statement.is_in_passing and statement.stance in IMPOSING else Role.CLAIMS
        entry = self.ledger.enter(role, link.span, self.scope.region)
        if is_always_listed(statement):
            obstacle = Problem("error", failure.message, failure.span or link.span, failure.remedy)
            yield Made(replace(step, role=role, obstacle=obstacle, entry=entry), is_skipped)

    def _is_conclusion(self, statement: Statement) -> bool:
        if (
            statement.marker
            or statement.stance in (*IMPOSING, *DISOWNING, Cue.REASON)
            or statement.chain.aside
        ):
            return False
        if statement.is_subject and self.scope.head(statement.chain.sides[0]):
            return False
        return statement.stance is Cue.ANNOUNCES or self.scope.region.kind is RegionKind.THEOREM

    def _parse(self, statement: Statement, written: tuple[Side, Side], link: Link) -> tuple[Glossary, Parse]:
        if statement.formula.problem:
            raise statement.formula.problem
        if not all(written):
            raise InputError(f"nothing stands {'after' if written[0] else 'before'} this sign", link.span)
        sides = link.sides(*written)
        scope, glossary = self.scope, self.scope.glossary
        if statement.vary:
            try:
                scope.declare(statement.vary, glossary := glossary.copy())
            except InputError as error:
                self.ledger.report(error, statement.vary.span)
        try:
            reading = parse(glossary, sides)
        except CycleError:
            # The formulas of an iteration define their names by each other.
            glossary = _without(glossary, set(scope.definitions))
            reading = parse(glossary, sides)
        used = {name for tree in reading.trees for name in definitions_in(tree)} & scope.definitions.keys()
        if reading.mismatch is None or not used or statement.marker:
            return glossary, reading
        # A definition from the text that does not fit here is of some other thing with the same name.
        other = parse(bare := _without(glossary, used), sides)
        is_better = other.mismatch is None and other.undeclared.keys() - used
        return (bare, other) if is_better else (glossary, reading)

    def _lose(self, statement: Statement, sides: tuple[Side, Side], thread: Thread) -> None:
        """What could not be read may have defined or constrained its names."""
        head = None if thread.length else self.scope.head(sides[0])
        if head is not None and (not statement.is_in_passing or statement.stance not in DERIVING):
            self.scope.forget(head.name, len(self.ledger.entries))
        if not thread.length and statement.stance not in DISOWNING:
            self.scope.set_aside(sides[0] if head else [*sides[0], *sides[1]])
        thread.states, thread.is_broken = [], True


def _passes_zero(thread: Thread, side: Side, link: Link) -> bool:
    """In `∂L/∂w = 0 = ...` the derivative is set to zero, and then worked out."""
    is_set = thread.length == 1 and all(one.role is Role.SUPPOSES for one in thread.states)
    return is_set and thread.is_derivative and link.sign == "=" and joined(side) in ("0", r"\mathbf{0}")


def _orders_a_family(statement: Statement) -> bool:
    """As `λ_1 ≥ ... ≥ λ_d` does."""
    texts = [token.text for token in statement.formula.tokens]
    is_order = all(link.sign in ("<", "<=", ">", ">=") for link in statement.chain.links)
    signs = {link.token.text for link in statement.chain.links}
    return is_order and any(sign in signs and after.endswith("dots") for sign, after in pairwise(texts))


def _without(glossary: Glossary, names: set[str]) -> Glossary:
    bare = glossary.copy()
    for name in names:
        bare.forget(name)
    return bare
