"""The state of one reading: the choices made, the names bound, and what the caller must be told."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.conditions import is_whole
from symverify.core.expr import Expr, Shape, Symbol
from symverify.core.limits import EXPANDED_NODES
from symverify.core.reasons import Doubt, Guess, GuessKind
from symverify.core.reasons.notation import NotationDoubt, NotationGuess
from symverify.core.sizes import size_hole
from symverify.core.source import InputError, Span
from symverify.read.names.clues import Habit
from symverify.read.names.glossary import Clues, Glossary, Meaning, RandomVariable, Rank, Variable
from symverify.read.syntax.items import is_bold, is_capital, kin

WHOLE = (x.Domain.INTEGER, x.Domain.NATURAL)
ROWS = "vectors are rows"
LOOSE_SIZES = "the sizes that the text gives do not hold here"
LAST_RESORTS = (ROWS, LOOSE_SIZES)
"""Choices that are taken only where the shapes do not fit otherwise."""
INDEFINITE = "an integral without limits is indefinite"
AVERAGE = "an average"
_WHOLE_LETTERS = frozenset("jklmnpqKLMN")


class Choice(NamedTuple):
    """The other way to read some notation. It is taken everywhere in a step, or nowhere."""

    guess: Guess
    against_rule: bool = False
    """Whether the manual fixes the first reading, so that this one is only for undeclared formulas."""
    is_informal: bool = False
    """Whether it is a liberty that no step under `claim` may take."""


@dataclass(frozen=True)
class Inferred:
    """What a first look at the formulas being read has shown. Unlike clues, it holds for them alone."""

    free: frozenset[str] = frozenset()
    """The names that are free in the sides. It is empty if nothing in them has asked."""
    random: frozenset[str] = frozenset()
    ranks: Mapping[str, Rank] = field(default_factory=dict)
    dependences: Mapping[str, tuple[Expr, ...]] = field(default_factory=dict)
    """What each undeclared name is a function of."""
    indexed: frozenset[str] = frozenset()
    noticed: frozenset[str] = frozenset()


class ParseState:
    def __init__(
        self, scope: Glossary, local: Clues, setting: Inferred | None = None, taken: tuple[Choice, ...] = ()
    ) -> None:
        self.scope = scope
        self.local = local
        """The clues in the formulas being read, which outweigh the scope's."""
        self.clues = scope.clues | local
        self.setting = setting or Inferred()
        self.taken = taken
        self.bound: dict[str, Expr] = {}
        self.choices: dict[Choice, None] = {}
        self.guesses: dict[Guess, None] = {}
        self.doubts: dict[Doubt, None] = {}
        self.undeclared: dict[str, Expr] = {}
        self.used: set[str] = set()
        self.asked_free: set[str] = set()
        self.indexed: dict[str, None] = {}
        """The free letters that stand in an index."""
        self.noticed: set[str] = set()
        """What one part of a formula shows that bears on how another is read."""
        self.drawn: set[str] = set()
        """The letters that the subscripts of expectations average over."""
        self.hidden: list[Expr] = []
        """The parts of opaque quantities, which still show what their names are."""
        self.asked: set[str] = set()
        self.derivatives: list[x.Derivative] = []
        """As written, including those that became opaque."""
        self.expanding: list[str] = []
        self.expansions: dict[object, x.Definition] = {}
        self.depth = 0
        self._nodes = 0
        self._holes = 0

    def count_node(self, span: Span) -> None:
        self._nodes += 1
        if self._nodes > EXPANDED_NODES:
            raise InputError(f"this formula is over the limit of {EXPANDED_NODES:,} nodes", span)

    def meaning(self, name: str) -> Meaning | None:
        return self.scope.meanings.get(name)

    def knows(self, name: str) -> bool:
        return name in self.bound or name in self.scope.meanings

    def is_settled(self, name: str) -> bool:
        """Whether it is bound or declared, so that nothing about it is for guessing."""
        return name in self.bound or self.scope.is_declared(name)

    def is_free(self, name: str) -> bool:
        """Whether the step has this name outside every binder. Asking brings about a second reading."""
        self.asked_free.add(name)
        return name in self.setting.free

    def has_noticed(self, what: str) -> bool:
        """Whether any part of the step shows this. Asking may bring about a second reading."""
        self.asked.add(what)
        return what in self.setting.noticed

    def is_whole(self, letter: str) -> bool:
        known = self.bound.get(letter) or self.meaning(letter)
        if isinstance(known, Expr) and not isinstance(known, Symbol):
            return is_whole(known)
        return isinstance(known, Symbol | Variable) and known.domain in WHOLE and known.shape == x.SCALAR

    def otherwise(
        self,
        text: str,
        declaration: str = "",
        against_rule: bool = False,
        kind: GuessKind = NotationGuess.PARSE,
    ) -> bool:
        """Whether to read this notation the less likely way, which `text` describes."""
        choice = Choice(Guess(kind, ((text),), declaration), against_rule)
        self.choices[choice] = None
        if choice in self.taken:
            self.guesses[choice.guess] = None
        return choice in self.taken

    def either(
        self,
        likely: bool,
        yes: str,
        no: str,
        against_rule: bool = False,
        kind: GuessKind = NotationGuess.PARSE,
    ) -> bool:
        """`likely`, unless this reading takes the other way. `yes` and `no` describe the two answers."""
        return likely != self.otherwise(no if likely else yes, against_rule=against_rule, kind=kind)

    def informally(self, text: str, is_offered: bool = True) -> bool:
        """Like `otherwise`. Once one place in a step has offered it, it is taken in every place."""
        choice = Choice(Guess(NotationGuess.USUAL, ((text),)), is_informal=True)
        if is_offered:
            self.choices[choice] = None
        if choice in self.taken:
            self.guesses[choice.guess] = None
        return choice in self.taken

    def guess_command(self, command: str, meaning: str) -> None:
        self.guess(f"the undefined command {command} is {meaning}")

    def guess(self, text: str, declaration: str = "") -> None:
        self.guesses[Guess(NotationGuess.USUAL, ((text),), declaration)] = None

    def doubt(self, text: str, declaration: str = "", suspect: bool = False) -> None:
        self.doubts[
            Doubt(NotationDoubt.SLIGHT if suspect else NotationDoubt.SERIOUS, ((text),), declaration)
        ] = None

    @contextmanager
    def binding(self, values: Mapping[str, Expr], alone: bool = False) -> Iterator[None]:
        outer = self.bound
        self.bound = dict(values) if alone else {**outer, **values}
        try:
            yield
        finally:
            self.bound = outer

    def new_size(self) -> Symbol:
        """A size of its own for one occurrence of **I** or the like."""
        self._holes += 1
        return size_hole(self._holes)

    def rank(self, name: str) -> Rank:
        key = kin(name)
        if key in self.setting.ranks:
            return self.setting.ranks[key]
        if not is_bold(name):
            return "scalar"
        return "matrix" if is_capital(name) and r"\vec" not in name else "vector"

    def guessed_shape(self, name: str) -> Shape:
        relative = self.meaning(kin(name))
        shape = relative.shape if isinstance(relative, Variable | RandomVariable) else None
        if relative and shape and shape != x.SCALAR:
            if not (relative.origin and self.otherwise(LOOSE_SIZES)):
                return shape
            return loosened(name, shape)
        rank = self.rank(name)
        if rank == "scalar":
            return x.SCALAR
        rows, columns = own_sizes(name)
        if rank == "matrix":
            return Shape(rows, columns)
        return Shape(x.ONE, rows) if self.otherwise(ROWS) else Shape(rows, x.ONE)

    def guessed_domain(self, name: str) -> x.Domain:
        if self.has_noticed(f"{name} is continuous"):
            return x.Domain.REAL
        if self.has_noticed(f"{name} is a size"):
            return x.Domain.NATURAL
        if name in self.local.sizes or (name in self.clues.sizes and name not in self.local.indices):
            return x.Domain.NATURAL
        is_index = name in self.local.indices or name in self.setting.indexed or name in self.indexed
        is_index = is_index or (name in _WHOLE_LETTERS and self._is_taken_as_whole(name))
        return x.Domain.INTEGER if is_index else x.Domain.REAL

    def _is_taken_as_whole(self, letter: str) -> bool:
        """As in `sin nπ = 0`, where nothing else shows it."""
        if Habit.PERIODIC not in self.local.habits:
            return False
        return self.otherwise(
            f"{letter} is a whole number", rf"let {letter} \in \mathbb{{Z}}", kind=NotationGuess.USUAL
        )

    def outcome(self, name: str, span: Span | None = None) -> Symbol:
        """A density's variable, which is real unless it was declared to be something else."""
        found = self.variable(name, span)
        return found if isinstance(self.meaning(name), Variable) else found.replace(domain=x.Domain.REAL)

    def variable(self, name: str, span: Span | None = None) -> Symbol:
        """The name as a plain variable, whatever else it may stand for: what a binder or density takes."""
        known = self.bound.get(name) or self.meaning(name)
        if isinstance(known, Symbol | Variable):
            return Symbol(name, (), known.shape, known.domain, known.properties, span=span)
        shape = getattr(known, "shape", None) or self.guessed_shape(name)
        domain = self.guessed_domain(name) if shape == x.SCALAR else x.Domain.REAL
        return Symbol(name, (), shape, domain, span=span)


def own_sizes(name: str) -> Shape:
    """Unknown sizes that every occurrence of the name shares."""
    return unknown_size(name.replace("#", "·"))


def unknown_size(label: str) -> Shape:
    return Shape(size_hole(f"{label} rows"), size_hole(f"{label} columns"))


def loosened(name: str, shape: Shape) -> Shape:
    """`shape` with the name's own unknown sizes. A column stays one."""
    rows, columns = own_sizes(name)
    return Shape(rows, x.ONE if shape.columns == x.ONE else columns)
