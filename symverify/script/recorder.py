"""The `d` of a derivation: one call for each line on the page."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from symverify.core import expr as x
from symverify.core.claim import Basis, Claim, Fact
from symverify.core.conditions import conditions_of
from symverify.core.expr import Expr
from symverify.core.fitting import fit
from symverify.core.ledger import Role
from symverify.core.limits import OverBudgetError
from symverify.core.shapes import ShapeError, shape_of
from symverify.core.source import InputError, Span
from symverify.core.step import Reading, Step
from symverify.core.traverse import conjuncts, contains
from symverify.script.binding import bind
from symverify.script.constructs import is_statement, statement
from symverify.script.context import Established, doubts_about, opening_arguments
from symverify.script.conversion import tree, trees
from symverify.script.entries import check_indices
from symverify.script.names import typeset, walk_through_definitions
from symverify.script.recording import Derivation
from symverify.script.terms import Family, Function, Term


class Recorder:
    """Captions are for the reader, and are never evidence."""

    def __init__(self, place: Span) -> None:
        self.place = place
        """Where the call that is being recorded stands."""
        self.steps: list[Step] = []
        self.files = {place.file: None}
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
        if not parts:
            raise InputError(f"the definition of {name} has no body")
        subscripts = list(parts[0]) if len(parts) > 1 and isinstance(parts[0], list) else []
        variables = [tree(part) for part in (*subscripts, *parts[bool(subscripts) : -1])]
        body = self._checked(self._value(parts[-1]))
        parameters = []
        for position, variable in enumerate(variables):
            bound, (body,) = bind(variable, x.Domain.INTEGER if position < len(subscripts) else None, body)
            parameters.append(bound)
        if len({parameter.name for parameter in parameters}) < len(parameters):
            raise InputError(f"the parameters of {name} must differ")
        arguments = len(parameters) - len(subscripts)
        typeset_name = typeset(name, shape_of(body), len(subscripts), arguments)
        definition = x.Definition(typeset_name, tuple(parameters), body)
        written = x.Relation(x.Use(definition, definition.parameters), "=", self._checked(body, final=True))
        self.steps.append(Step(self.place, Role.DEFINES, written))
        return _defined(name, definition, len(subscripts))

    def assume(self, *statements: Any) -> None:
        """From here on, for example `s > 0`, `Q.symmetric(S)` or `ForAll(r[n] > 0, (n, 1, N))`."""
        for value in statements:
            for part in conjuncts(self._checked(statement(trees(value)), final=True)):
                self._context.facts.append(Fact(part))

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
        self.files.update(dict.fromkeys(other.recording.files))
        for step in other.recording.passage.steps:
            if step.role is Role.CLAIMS and step.written is not None and _fits(step.written):
                self._context.results.append(step.written)
        return result

    # Chains

    def start(self, value: Any) -> None:
        """Open a chain with its first side."""
        self._close_chain()
        self._sides, self._conditions = [self._value(value)], []
        self._statement = self._premise = None
        self._started_at = self.place

    def eq(self, value: Any, caption: str = "") -> None:
        """The previous side equals this one."""
        self._continue("=", value, caption)

    def le(self, value: Any, caption: str = "") -> None:
        self._continue("<=", value, caption)

    def lt(self, value: Any, caption: str = "") -> None:
        self._continue("<", value, caption)

    def ge(self, value: Any, caption: str = "") -> None:
        self._continue(">=", value, caption)

    def gt(self, value: Any, caption: str = "") -> None:
        self._continue(">", value, caption)

    def propto(self, value: Any, caption: str = "") -> None:
        """The previous side is this one times a nonzero factor that is free of the variables of interest."""
        self._continue("propto", value, caption)

    # Whole relations

    def claim(self, relation: Any, caption: str = "") -> None:
        """A relation that stands alone, such as `Eq(P*P, P)`."""
        self._conditions, self._premise = [], None
        self._state(relation, caption, concludes=False)

    def given(self, relation: Any, caption: str = "") -> None:
        """A premise: it is not checked, and the rest of the derivation may use it."""
        self._close_chain()
        self._conditions = []
        for part in conjuncts(self._checked(statement(trees(relation)), final=True)):
            written = part
            while isinstance(written, x.ForAll):
                written = written.body
            if not isinstance(written, x.Relation):
                raise InputError("a premise is an equation or an inequality", remedy="for this, use d.assume")
            self._premise = Fact(part, Basis.PREMISE)
            self._context.facts.append(self._premise)
            self.steps.append(Step(self.place, Role.SUPPOSES, written, caption=_caption(caption)))
            self._sides, self._statement = [written.left, written.right], written if written is part else None

    def hence(self, relation: Any, caption: str = "") -> None:
        """A relation that follows from the assumptions, the premises and the earlier steps."""
        self._state(relation, caption, concludes=True)

    def iff(self, relation: Any, caption: str = "") -> None:
        """A relation that holds exactly when the one before it does."""
        before, after = self._statement, statement(trees(relation))
        if before is None or not isinstance(after, x.Relation):
            raise InputError("iff stands between two relations", remedy="state the first one with d.given")
        after = self._step_relation(after)
        # The premise that opened the equivalences would make every converse hold.
        others = [*(fact for fact in self._context.facts if fact is not self._premise), *self._conditions]
        others += _conditions(before, after)
        claims = [
            self._context.claim(goal, [*others, Fact(premise, Basis.PREMISE)], self._vary)
            for premise, goal in ((before, after), (after, before))[: 2 if _fits(after) else 1]
        ]
        self._add(claims, caption, concludes=True)
        self._sides, self._statement = [after.left, after.right], after

    def finish(self) -> None:
        self._close_chain()
        if not self.steps:
            raise InputError("this derivation has no steps", remedy="write d.start(...) and then d.eq(...)")

    def _close_chain(self) -> None:
        if len(self._sides) == 1:
            raise InputError("this chain has no steps", self._started_at, "continue it with d.eq(...)")

    def _continue(self, sign: x.Sign, value: Any, caption: str) -> None:
        if not self._sides:
            raise InputError("there is no chain to continue", remedy="open one with d.start(...)")
        side = self._value(value)
        relation = self._step_relation(x.Relation(self._sides[-1], sign, side))
        self._add([self._claim(relation, self._sides[0])], caption, continues=len(self._sides) > 1)
        self._sides.append(side)
        self._statement = relation

    def _state(self, value: Any, caption: str, concludes: bool) -> None:
        self._close_chain()
        for part in conjuncts(statement(trees(value))):
            if not isinstance(part, x.Relation):
                remedy = "leave an index free to claim it for every value"
                raise InputError("a step is an equation or an inequality", remedy=remedy)
            relation = self._step_relation(part)
            self._add([self._claim(relation, relation.left)], caption, concludes=concludes)
            self._sides, self._statement = [part.left, part.right], relation

    def _claim(self, relation: x.Relation, opening: Expr) -> Claim:
        has_constant = relation.sign == "propto" or contains(relation, x.Const)
        vary = (self._vary or opening_arguments(opening)) if has_constant else ()
        return self._context.claim(relation, [*self._context.facts, *self._conditions], vary)

    def _add(
        self, claims: list[Claim], caption: str, continues: bool = False, concludes: bool = False
    ) -> None:
        relation = claims[0].relation
        self.steps.append(
            Step(
                self.place,
                Role.CLAIMS,
                relation,
                (Reading(tuple(claims)),),
                doubts_about(claims[0]),
                continues=continues,
                concludes=concludes,
                caption=_caption(caption),
            )
        )
        if _fits(relation):
            self._context.results.append(relation)
            self._conditions += _conditions(relation)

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
            checked = self._checked(relation, final=True)
        except ShapeError as error:
            if error.sizes is None:
                raise
            return relation
        assert isinstance(checked, x.Relation)
        return checked

    def _checked(self, expr: Expr, final: bool = False) -> Expr:
        """Fitted. A `final` expression has no variable left to bind, so its names and indices are checked."""
        spans = (node.span for node in walk_through_definitions(expr))
        self.files.update({span.file: None for span in (self.place, *spans) if span})
        if final:
            self._context.declare(expr)
        fitted = fit(expr)
        if final:
            check_indices(fitted)
        return fitted


def _defined(name: str, definition: x.Definition, subscripts: int) -> Any:
    arguments = len(definition.parameters) - subscripts

    def use(values: tuple[Expr, ...]) -> Expr:
        pairs = zip(definition.parameters, values, strict=True)
        shaped = (x.Filled(0, p.shape) if v == x.ZERO and p.shape != x.SCALAR else v for p, v in pairs)
        return x.Use(definition, tuple(shaped))

    def member(indices: tuple[Expr, ...]) -> Term | Function:
        return (
            Function(name, lambda rest: use(indices + rest), arguments) if arguments else Term(use(indices))
        )

    return Family(name, member, subscripts) if subscripts else member(())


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


def _caption(caption: Any) -> str:
    if not isinstance(caption, str):
        raise InputError(
            "a caption is a string", remedy="a step takes one side; write Eq(a, b) for a relation"
        )
    return caption
