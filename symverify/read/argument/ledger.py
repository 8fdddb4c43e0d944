"""What a whole document has stated, whether or not it still holds."""

from __future__ import annotations

from dataclasses import dataclass, field

from symverify.core.ledger import LedgerEntry, Region, Role
from symverify.core.source import InputError, Problem, Span
from symverify.read.argument.names import initial
from symverify.read.argument.stated import Stated
from symverify.read.grammar import Head
from symverify.read.prose.statements import Statement


@dataclass
class Ledger:
    entries: list[LedgerEntry] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    labelled: dict[str, list[Stated]] = field(default_factory=dict)
    """By label and by printed number."""
    formulas: dict[str, dict[str, Stated]] = field(default_factory=dict)
    """By initial and name, the latest formula that each name was given."""
    equations: dict[str, Stated] = field(default_factory=dict)
    """By the text of its first side, and by that of both, the latest equation."""
    ahead: dict[str, dict[str, list[tuple[Head, Statement]]]] = field(default_factory=dict)
    """By initial and name, the definitions still to come under this heading, the nearest last."""
    borrowed: set[Statement] = field(default_factory=set)
    """Those of them that an earlier step has used. They are definitions then, or it would prove itself."""

    def enter(self, role: Role, at: Span, region: Region, text: str = "") -> int:
        self.entries.append(LedgerEntry(role, at, region, text))
        return len(self.entries) - 1

    def report(self, error: InputError, at: Span) -> None:
        self.problems.append(Problem("error", error.message, error.span or at, error.remedy))

    def note_formula(self, stated: Stated) -> None:
        assert stated.head is not None
        self.formulas.setdefault(initial(stated.head.name), {})[stated.head.name] = stated

    def expect(self, head: Head, statement: Statement) -> None:
        self.ahead.setdefault(initial(head.name), {}).setdefault(head.name, []).append((head, statement))

    def reach(self, statement: Statement, letter: str) -> None:
        for later in self.ahead.get(letter, {}).values():
            if any(one is statement for _, one in later[-4:]):
                later[-4:] = [pair for pair in later[-4:] if pair[1] is not statement]
