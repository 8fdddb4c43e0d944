"""The state of one proof: its atoms, hypotheses, budget and record. No form outlives its workspace."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count
from typing import TYPE_CHECKING, Any

from symverify.core.expr import Expr
from symverify.core.limits import Budget, OverBudgetError

if TYPE_CHECKING:
    from symverify.prove.form.alignment import Alignment
    from symverify.prove.form.knowledge import Knowledge
    from symverify.prove.form.poly import Head, Kind, Poly
    from symverify.prove.generalities import Generality
    from symverify.prove.lowering.scope import Scope


class NoRuleError(Exception):
    """The normal form cannot express this. The message completes "No proof: …"."""


class UndefinedError(NoRuleError):
    """A division by zero or the like. It never shows that a case is impossible."""


class Workspace:
    def __init__(self, units: int, knowledge: Knowledge) -> None:
        self.budget = Budget(units, "the search for a proof")
        self.units = units
        self.serials = count(1)
        self.kinds: dict[Any, Kind] = {}
        self.heads: dict[Any, Head] = {}
        self.memo: dict[Any, Any] = {}
        """Results that hold whatever the hypotheses."""
        self.knowledge = knowledge
        self.alignment: Alignment | None = None
        self.depth = 0
        """How many appeals to the hypotheses the present question about a sign lies under."""
        self.rules: dict[str, None] = {}
        self.used: set[int] = set()
        """Positions in the claim's facts."""
        self.needed: set[int] = set()
        """Those that went into a linear combination, so that there is no use in trying to do without them."""
        self.is_cut_short = False
        """Whether some method was stopped, or left out, for want of budget."""
        self.provisos: dict[Expr, None] = {}
        """Conditions that the proof needs and the written tree does not show."""
        self.stand_ins: dict[Kind, Callable[..., Poly]] = {}
        """The variables of the derivatives being taken, each with the point that it stays close to."""
        self.vectors: list[tuple[Scope, Expr]] = []
        """Those written in a norm or a product, at which lemmas are instantiated."""
        self.generalities: list[Generality] = []
        """The facts about all real values, which have no normal form."""
        self.last_stand_in = 0
        """Its serial number, or 0 if there is none. Its point may depend on any earlier variable."""


_CURRENT: ContextVar[Workspace] = ContextVar("workspace")
current = _CURRENT.get


@contextmanager
def working_in(workspace: Workspace) -> Iterator[Workspace]:
    token = _CURRENT.set(workspace)
    try:
        yield workspace
    finally:
        _CURRENT.reset(token)


def spend(units: int = 1) -> None:
    budget = current().budget
    budget.left -= units
    if budget.left < 0:
        budget.spend(0)


def note(rule: str) -> None:
    """Record a rule for the reader, in a student's words."""
    current().rules[rule] = None


def attempt(method: Callable[[], bool], units: int | None = None) -> bool:
    """Run `method` on at most `units` of the budget. If it fails, its notes are dropped."""
    workspace = current()
    budget, rules, used = workspace.budget, dict(workspace.rules), set(workspace.used)
    reserve = 0 if units is None else max(0, budget.left - units)
    budget.left -= reserve
    try:
        if method():
            return True
    except NoRuleError:
        pass
    except OverBudgetError:
        workspace.is_cut_short = True
        if not reserve:
            raise
    finally:
        budget.left += reserve
    workspace.rules, workspace.used = rules, used
    return False
