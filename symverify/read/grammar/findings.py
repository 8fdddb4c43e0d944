"""What reading a formula yields besides its tree."""

from __future__ import annotations

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.reasons import Doubt, Guess, Subject
from symverify.core.reasons.notation import NotationDoubt, NotationGuess
from symverify.read.grammar.surroundings import Choice, Notice, Noticed
from symverify.read.grammar.trees import names_within
from symverify.read.names.name import Name


class Findings:
    def __init__(self) -> None:
        self.choices: dict[Choice, None] = {}
        self.guesses: dict[Guess, None] = {}
        self.doubts: dict[Doubt, None] = {}
        self.facts: dict[Expr, None] = {}
        """What the notation itself states, as the label of a brace does."""
        self.undeclared: dict[str, Expr] = {}
        self.used: set[str] = set()
        self.indexed: dict[str, None] = {}
        """The free letters that stand in an index."""
        self.noticed: set[Noticed] = set()
        self.drawn: set[str] = set()
        """The letters that the subscripts of expectations average over."""
        self.hidden: dict[Expr, None] = {}
        """The parts of opaque quantities, which still show what their names are."""
        self.derivatives: dict[x.Derivative, None] = {}
        """As written, including those that became opaque."""
        self.alike: dict[x.Relation, None] = {}
        """Pairs that have one shape, as an argument has that of its function's variable."""
        self.quantified: set[str] = set()
        self.cycles: set[str] = set()
        """The names of which it was asked whether they are being expanded."""

    def absorb(self, other: Findings) -> None:
        for name, node in other.undeclared.items():
            # A letter that is a real number here and an index elsewhere needs a second reading.
            if name not in self.undeclared or (_is_real(node) and not _is_real(self.undeclared[name])):
                self.undeclared[name] = node
        self.choices |= other.choices
        self.guesses |= other.guesses
        self.doubts |= other.doubts
        self.facts |= other.facts
        self.used |= other.used
        self.indexed |= other.indexed
        self.noticed |= other.noticed
        self.drawn |= other.drawn
        self.hidden |= other.hidden
        self.derivatives |= other.derivatives
        self.alike |= other.alike
        self.quantified |= other.quantified
        self.cycles |= other.cycles

    def notice(self, what: Notice, name: str = "") -> None:
        self.noticed.add((what, name))

    def guess(
        self, kind: NotationGuess, *about: Subject | Name, declaration: str = "", within: Expr | None = None
    ) -> None:
        """It concerns the names `within` a tree, else the names that it is `about`, else the whole step."""
        self.guesses[Guess(kind, _subjects(about), declaration, _names(about, within))] = None

    def guess_of_all(
        self, kind: NotationGuess, names: list[Name], one: str = "is", many: str = "are"
    ) -> None:
        about = ", ".join(name.shown for name in names), one if len(names) == 1 else many
        self.guesses[Guess(kind, about, names=frozenset(name.key for name in names))] = None

    def doubt(self, kind: NotationDoubt, *about: Subject | Name, within: Expr | None = None) -> None:
        self.doubts[Doubt(kind, _subjects(about), "", _names(about, within))] = None


def _is_real(node: Expr) -> bool:
    return isinstance(node, x.Symbol) and node.domain is x.Domain.REAL


def _subjects(about: tuple[Subject | Name, ...]) -> tuple[Subject, ...]:
    return tuple(one.shown if isinstance(one, Name) else one for one in about)


def _names(about: tuple[Subject | Name, ...], within: Expr | None) -> frozenset[str]:
    if within is not None:
        return names_within(within)
    return frozenset(one.key for one in about if isinstance(one, Name))
