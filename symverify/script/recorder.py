"""The `d` of a derivation: one call for each line on the page."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from symverify.core import expr as x
from symverify.core.claim import Basis, Claim, Fact
from symverify.core.conditions import conditions_of
from symverify.core.expr import Expr
from symverify.core.fitting import fit
from symverify.core.ledger import LedgerEntry, Role
from symverify.core.limits import OverBudgetError
from symverify.core.printing import plain
from symverify.core.shapes import ShapeError, shape_of
from symverify.core.source import InputError, Problem, Span
from symverify.core.step import Passage, Reading, Step
from symverify.core.traverse import conjuncts, contains
from symverify.script import definitions
from symverify.script.constructs import is_statement, statement
from symverify.script.context import Established, Supposed, doubts_about, opening_arguments
from symverify.script.conversion import tree, trees
from symverify.script.eager import as_on_the_page
from symverify.script.earlier import EarlierStep
from symverify.script.entries import check_indices
from symverify.script.goals import as_relation, goals_in
from symverify.script.names import walk_through_definitions
from symverify.script.places import place_of_caller
from symverify.script.recording import Derivation, Recording, Simplifier
from symverify.script.terms import Term

_ENTRIES = count()
"""Unique across derivations, so that one can cite another. A source numbers them afresh."""


class Recorder:
    """A caption is for the reader, and is never evidence. A `label` names the step in an export."""

    def __init__(self, place: Span | None = None, simplifier: Simplifier | None = None) -> None:
        self.steps: list[Step] = []
        self.ledger: dict[int, LedgerEntry] = {}
        self.used: list[Recording] = []
        self.files: dict[str, None] = {}
        self.place = place
        """Where the call that is being recorded stands, if the caller's own frame does not show it."""
        self._simplifier = simplifier
        self._context = Established()
        self._vary: tuple[x.Symbol, ...] = ()
        self._sides: list[Expr] = []
        """The chain so far."""
        self._conditions: list[Fact] = []
        self._statement: x.Relation | None = None
        """The last relation stated as a whole, which `iff` starts from."""
        self._premise: Fact | None = None
        """The premise from which the latest relations were concluded."""
        self._started_at: Span | None = None

    # Setting the scene

    def define(self, name: str, *parts: Any) -> Any:
        """`define("A", body)`, `define("f", x, y, body)`, or with subscripts `define("w", [j], body)`.

        Returns what to write from then on: `A`, `f(a, b)` or `w[k]`.
        """
        definition, usable = definitions.define(name, parts, self._value)
        body = self._checked(definition.body)
        named = x.Use(replace(definition, body=body), definition.parameters)
        self._add(Role.DEFINES, x.Relation(named, "=", body))
        self._context.definitions.append(named)
        return usable

    def assume(self, *statements: Any) -> None:
        """From here on, for example `s > 0`, `Q.symmetric(S)` or `ForAll(r[n] > 0, (n, 1, N))`."""
        for value in statements:
            for part in conjuncts(self._checked(statement(trees(value)))):
                self._context.supposed.append(Supposed(Fact(part), self._enter(Role.SUPPOSES, plain(part))))

    def vary(self, *variables: Any) -> None:
        """From here on, the constant of `propto` and `+ const` must be free of these variables."""
        symbols = tuple(symbol for symbol in map(tree, variables) if isinstance(symbol, x.Symbol))
        if len(symbols) < len(variables):
            raise InputError("only variables can be varied", remedy="for a family, name one member: w[i]")
        self._vary = symbols

    def use(self, other: Derivation) -> Any:
        """Let later steps rest on the steps of another derivation, where its assumptions hold here too.

        Returns what that derivation returns.
        """
        if not isinstance(other, Derivation):
            raise InputError("use takes a function that is marked with @derivation")
        result = other.result
        self.used.append(other.recording)
        self.files.update(dict.fromkeys(other.recording.files))
        self._context.results += other.recording.results
        self._context.definitions += other.recording.definitions
        return result

    # Chains

    def start(self, value: Any) -> None:
        """Open a chain with its first side."""
        self._close_chain()
        self._sides, self._conditions = [self._value(value)], []
        self._statement = self._premise = None
        self._started_at = self._here()

    def eq(self, value: Any, caption: str = "", *, label: str = "") -> None:
        """The previous side equals this one."""
        self._continue("=", value, caption, label)

    def le(self, value: Any, caption: str = "", *, label: str = "") -> None:
        self._continue("<=", value, caption, label)

    def lt(self, value: Any, caption: str = "", *, label: str = "") -> None:
        self._continue("<", value, caption, label)

    def ge(self, value: Any, caption: str = "", *, label: str = "") -> None:
        self._continue(">=", value, caption, label)

    def gt(self, value: Any, caption: str = "", *, label: str = "") -> None:
        self._continue(">", value, caption, label)

    def propto(self, value: Any, caption: str = "", *, label: str = "") -> None:
        """The previous side is this one times a nonzero factor that is free of the variables of interest."""
        self._continue("propto", value, caption, label)

    def apply(
        self,
        function: Callable[..., Any],
        /,
        *arguments: Any,
        caption: str | None = None,
        label: str = "",
        **options: Any,
    ) -> Any:
        """The next side is `function(previous side, *arguments, **options)`, which is also returned."""
        name = getattr(function, "__name__", "<lambda>")
        place, side = self._here(), function(Term(self._last_side()), *arguments, **options)
        self.place = self.place and place
        self._continue("=", side, name * (name != "<lambda>") if caption is None else caption, label)
        return side

    def simplify(self, caption: str = "", *, label: str = "") -> Term:
        """The next side, which is also returned, is the previous one worked out from its normal form."""
        assert self._simplifier is not None
        side = self._checked(self._last_side())
        claim = self._context.claim(x.Relation(side, "=", side), [*self._context.facts, *self._conditions])
        named = [each for each in self._context.definitions if self._context.agrees_with(each)]
        simpler = Term(self._context.with_declarations(self._simplifier(side, claim.facts, named)))
        self._continue("=", simpler, caption, label)
        return simpler

    # Whole relations

    def claim(self, relation: Any, caption: str = "", *, label: str = "") -> None:
        """A statement that stands alone, such as `Eq(P*P, P)`."""
        self._conditions, self._premise = [], None
        self._state(relation, caption, label, concludes=False)

    def given(self, relation: Any, caption: str = "", *, label: str = "") -> None:
        """A premise: it is not checked, and the rest of the derivation may use it."""
        self._take(Role.SUPPOSES, relation, caption, label)

    def cite(self, relation: Any, caption: str = "", *, label: str = "") -> None:
        """A result from elsewhere. It is used like a premise."""
        self._take(Role.CITES, relation, caption, label)

    def hence(self, relation: Any, caption: str = "", *, label: str = "") -> None:
        """A statement that follows from the assumptions, the premises and the earlier steps."""
        self._state(relation, caption, label, concludes=True)

    def iff(self, relation: Any, caption: str = "", *, label: str = "") -> None:
        """A statement that holds exactly when the one before it does."""
        before = self._statement
        if before is None:
            raise InputError("iff stands between two relations", remedy="state the first one with d.given")
        written = as_relation(statement(trees(relation)))
        after = self._step_relation(written)
        # The premise that opened the equivalences would make every converse hold.
        others = [*(fact for fact in self._context.facts if fact is not self._premise), *self._conditions]
        others += _conditions(before, after)
        claims = [
            self._context.claim(goal, [*others, Fact(premise, Basis.PREMISE)], self._vary)
            for premise, goal in ((before, after), (after, before))[: 2 if _fits(after) else 1]
        ]
        self._add_claim(claims, others, caption=caption, label=label, concludes=True)
        self._sides, self._statement = [written.left, written.right], after

    def finish(self) -> None:
        self._close_chain()
        if not self.steps:
            raise InputError("this derivation has no steps", remedy="write d.start(...) and then d.eq(...)")

    def recording(
        self, title: str = "", description: str = "", returned: Any = None, problems: Sequence[Problem] = ()
    ) -> Recording:
        return Recording(
            Passage(title, tuple(self.steps), description),
            tuple(problems),
            returned,
            tuple(self.files),
            dict(self.ledger),
            tuple(self.used),
            tuple(self._context.results),
            tuple(self._context.definitions),
        )

    def _here(self) -> Span:
        return self.place or place_of_caller(sys._getframe())

    def _close_chain(self) -> None:
        if len(self._sides) == 1:
            raise InputError("this chain has no steps", self._started_at, "continue it with d.eq(...)")

    def _last_side(self) -> Expr:
        if not self._sides:
            raise InputError("there is no chain to continue", remedy="open one with d.start(...)")
        return self._sides[-1]

    def _continue(self, sign: x.Sign, value: Any, caption: str, label: str) -> None:
        last, side = self._last_side(), self._value(value)
        relation = self._step_relation(x.Relation(last, sign, side))
        continues = len(self._sides) > 1
        if continues and sign == "=" and self.steps[-1].written and self.steps[-1].role is Role.CLAIMS:
            self.steps[-1] = replace(self.steps[-1], next_side=relation.right)
        self._claim(relation, self._sides[0], (), caption=caption, label=label, continues=continues)
        self._sides.append(side)
        self._statement = relation

    def _state(self, value: Any, caption: str, label: str, concludes: bool) -> None:
        self._close_chain()
        goals = list(goals_in(statement(trees(value)), self._context.is_taken))
        for goal in goals:
            relation = self._step_relation(goal.relation)
            within = [Fact(self._checked(limit)) for limit in goal.limits]
            own = label if goal is goals[-1] else ""
            whole = goal.quantified and self._checked(goal.quantified)
            shown = {"caption": caption, "label": own, "concludes": concludes, "quantified": whole}
            self._claim(relation, relation.left, within, **shown)
            self._sides = [] if goal.quantified else [goal.relation.left, goal.relation.right]
            self._statement = None if goal.quantified else relation

    def _take(self, role: Role, value: Any, caption: str, label: str) -> None:
        self._close_chain()
        self._conditions = []
        parts = conjuncts(self._checked(statement(trees(value))))
        for part in parts:
            body = part
            while isinstance(body, x.ForAll | x.Every):
                body = body.body
            if not isinstance(body, x.Relation | x.Or):
                raise InputError("a premise is an equation or an inequality", remedy="for this, use d.assume")
            written = as_relation(body)
            own, whole = label if part is parts[-1] else "", None if body is part else part
            entry = self._add(role, written, caption=caption, label=own, quantified=whole)
            self._premise = Fact(part, Basis.PREMISE)
            self._context.supposed.append(Supposed(self._premise, entry))
            self._sides, self._statement = [written.left, written.right], written if body is part else None

    def _claim(self, relation: x.Relation, opening: Expr, within: Sequence[Fact], **shown: Any) -> None:
        has_constant = relation.sign == "propto" or contains(relation, x.Const)
        vary = (self._vary or opening_arguments(as_on_the_page(opening))) if has_constant else ()
        facts = [*self._context.facts, *self._conditions, *within]
        self._add_claim([self._context.claim(relation, facts, vary)], facts, is_local=bool(within), **shown)

    def _add_claim(
        self, claims: list[Claim], facts: list[Fact], is_local: bool = False, **shown: Any
    ) -> None:
        """The conditions of a local claim hold only within its own range."""
        relation = claims[0].relation
        readings = self._context.readings(claims, facts) if _fits(relation) else (Reading(tuple(claims)),)
        entry = self._add(Role.CLAIMS, relation, readings=readings, doubts=doubts_about(claims[0]), **shown)
        if _fits(relation):
            self._context.results.append(EarlierStep(entry, claims[0]))
            self._conditions += [] if is_local else _conditions(relation)

    def _add(self, role: Role, written: x.Relation, caption: Any = "", label: Any = "", **more: Any) -> int:
        if not isinstance(caption, str) or not isinstance(label, str):
            remedy = "a step takes one side; write Eq(a, b) for a relation"
            raise InputError("a caption is a string, and so is a label", remedy=remedy)
        if label and any(step.label == label for step in self.steps):
            raise InputError(f"another step has the label {label!r}")
        entry = self._enter(role)
        self.steps.append(
            Step(self._here(), role, written, caption=caption, label=label, entry=entry, **more)
        )
        return entry

    def _enter(self, role: Role, text: str = "") -> int:
        entry = next(_ENTRIES)
        self.ledger[entry] = LedgerEntry(role, self._here(), text=text)
        return entry

    def _value(self, value: Any) -> Expr:
        expr = None if isinstance(value, bool) else tree(value)
        if expr is None or is_statement(expr):
            raise InputError(
                "an expression is needed here, not a statement", remedy="for a relation, use d.claim"
            )
        return expr

    def _step_relation(self, relation: x.Relation) -> x.Relation:
        """Shapes that fit only for some sizes make a step false, so that step goes on to be refuted."""
        try:
            checked = self._checked(relation)
        except ShapeError as error:
            if error.sizes is None:
                raise
            checked = as_on_the_page(relation)
        assert isinstance(checked, x.Relation)
        return checked

    def _checked(self, expr: Expr) -> Expr:
        """As a step holds it. No variable is left to bind, so its names and indices can be checked."""
        expr = as_on_the_page(expr)
        spans = (node.span for node in walk_through_definitions(expr))
        self.files.update({span.file: None for span in (self._here(), *spans) if span})
        self._context.declare(expr)
        fitted = fit(expr)
        check_indices(fitted)
        return fitted


def _fits(relation: x.Relation) -> bool:
    try:
        shape_of(relation)
    except ShapeError:
        return False
    return True


def _conditions(*relations: x.Relation) -> Iterable[Fact]:
    try:
        return [Fact(found, Basis.CONDITION) for found in conditions_of(*filter(_fits, relations))]
    except OverBudgetError:
        return []
