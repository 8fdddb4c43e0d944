"""The state of one reading: the names bound, what it has found, and what it has asked of its surroundings.

The grammar asks only through this class. That is what lets `fragments` reuse a tree safely.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache

from symverify.core import expr as x
from symverify.core.conditions import is_whole
from symverify.core.expr import Expr, Shape, Symbol
from symverify.core.fitting import likely_shape
from symverify.core.limits import EXPANDED_NODES
from symverify.core.reasons import Subject
from symverify.core.reasons.notation import NotationGuess
from symverify.core.sizes import size_hole
from symverify.core.source import InputError, Span
from symverify.read.grammar.findings import Findings
from symverify.read.grammar.surroundings import (
    Choice,
    Notice,
    Record,
    Surroundings,
    Watched,
    WatchedClues,
    WatchedInferred,
)
from symverify.read.names import letters
from symverify.read.names.clues import Habit
from symverify.read.names.glossary import (
    UNDESCRIBED,
    Custom,
    Defined,
    Description,
    Meaning,
    RandomVariable,
    Rank,
    Sort,
    Variable,
)
from symverify.read.names.name import Name
from symverify.read.syntax.items import Items

WHOLE = (x.Domain.INTEGER, x.Domain.NATURAL)


class ParseState(Findings):
    def __init__(self, surroundings: Surroundings) -> None:
        super().__init__()
        record = self.record = Record(surroundings)
        self.meanings: Watched[Meaning] = record["glossary", "meanings"]
        self.bases: Watched[None] = record["glossary", "bases"]
        self._descriptions: Watched[Description] = record["glossary", "descriptions"]
        self.local = WatchedClues(record, "local")
        self.clues = WatchedClues(record, "clues")
        self.inferred = WatchedInferred(record, "inferred")
        self.bound: dict[str, Expr] = {}
        self.expanding: tuple[str, ...] = ()
        self.depth = 0
        self.is_result = False
        """Whether it is the right side of a step."""
        self.holes = 0
        self._nodes = 0

    def count_node(self, span: Span) -> None:
        self._nodes += 1
        if self._nodes > EXPANDED_NODES:
            raise InputError(f"this formula is over the limit of {EXPANDED_NODES:,} nodes", span)

    def meaning(self, name: str) -> Meaning | None:
        return self.meanings.get(name)

    def knows(self, name: str) -> bool:
        return name in self.bound or name in self.meanings

    def is_declared(self, name: str) -> bool:
        meaning = self.meanings.get(name)
        return meaning is not None and not meaning.origin

    def is_defined(self, name: str) -> bool:
        return isinstance(self.meanings.get(name), Defined)

    def is_settled(self, name: str) -> bool:
        """Whether it is bound or declared, so that nothing about it is for guessing."""
        return name in self.bound or self.is_declared(name)

    def described(self, name: str) -> Description:
        return self._descriptions.get(Name.of(name).without_arguments) or UNDESCRIBED

    def is_a(self, name: str, sort: Sort) -> bool:
        """Whether the text says so in words."""
        return sort in self.described(name).sorts

    def custom(self, custom: Custom) -> Items | None:
        found: Items | None = self.record["glossary", "customs"].get(custom)
        return found

    def latest_function(self, name: str) -> str | None:
        """`L(#)` for `L`, if such a function was defined."""
        found: str | None = self.record["glossary", "functions"].get(name)
        return found

    def varied(self) -> list[Items]:
        return self.record["own", "vary"].values()

    def is_expanding(self, name: str) -> bool:
        self.cycles.add(name)
        return name in self.expanding

    def is_free(self, name: str) -> bool:
        """Whether the step has this name outside every binder. Asking may bring about a second reading."""
        return name in self.inferred.free

    def has_noticed(self, what: Notice, name: str = "") -> bool:
        """Whether any part of the step shows this. Asking may bring about a second reading."""
        return (what, name) in self.inferred.noticed

    def is_whole(self, letter: str) -> bool:
        known = self.bound.get(letter) or self.meaning(letter)
        if known is None:
            return False
        if isinstance(known, Expr) and not isinstance(known, Symbol):
            return is_whole(known)
        return isinstance(known, (Symbol, Variable)) and known.domain in WHOLE and known.shape == x.SCALAR

    def chooses(
        self, kind: NotationGuess, *about: Subject | Name, against_rule: bool = False, is_offered: bool = True
    ) -> bool:
        """Whether to read this notation the less likely way. One place in a step offers it for all."""
        choice = Choice(kind, about, against_rule)
        if is_offered:
            self.choices[choice] = None
        return choice in self.record["own", "taken"]

    def otherwise(
        self, kind: NotationGuess, *about: Subject | Name, against_rule: bool = False, is_offered: bool = True
    ) -> bool:
        """Like `chooses`, and the choice is listed as a guess."""
        is_taken = self.chooses(kind, *about, against_rule=against_rule, is_offered=is_offered)
        if is_taken:
            self.guess(kind, *about)
        return is_taken

    def either(
        self,
        likely: bool,
        yes: NotationGuess,
        no: NotationGuess,
        *about: Subject | Name,
        against_rule: bool = False,
    ) -> bool:
        """`likely`, unless this reading takes the other way."""
        return likely != self.otherwise(no if likely else yes, *about, against_rule=against_rule)

    @contextmanager
    def binding(self, values: Mapping[str, Expr], expanding: str = "") -> Iterator[None]:
        """While `expanding` a name, nothing else is bound."""
        outer = self.bound, self.expanding
        self.bound = dict(values) if expanding else {**self.bound, **values}
        self.expanding += (expanding,) if expanding else ()
        try:
            yield
        finally:
            self.bound, self.expanding = outer

    def new_size(self) -> Symbol:
        """A size of its own for one occurrence of **I** or the like."""
        self.holes += 1
        return size_hole(self.holes)

    def rank(self, name: str) -> Rank:
        found: Rank | None = self.record["own", "rank"].get(name)
        return found or "scalar"

    def guessed_shape(self, name: str) -> Shape:
        relative = self.meaning(Name.of(name).kin)
        if isinstance(relative, (Variable, RandomVariable)) and relative.shape not in (None, x.SCALAR):
            assert relative.shape is not None
            is_loose = relative.origin and self.otherwise(NotationGuess.LOOSE_SIZES)
            return loosened(name, relative.shape) if is_loose else relative.shape
        rank = self.rank(name)
        if rank == "scalar":
            return x.SCALAR
        rows, columns = own_sizes(name)
        if rank == "matrix":
            return Shape(rows, rows if self.is_a(name, Sort.SQUARE) else columns)
        return Shape(x.ONE, rows) if self.otherwise(NotationGuess.ROWS) else Shape(rows, x.ONE)

    def argument_shape(self, function: str) -> Shape:
        """That of the argument which this step gives a function."""
        rows, columns = unknown_size(f"argument of {function}".replace("#", "·"))
        if self.has_noticed(Notice.MATRIX_ARGUMENT, function):
            return Shape(rows, columns)
        return x.vector(rows) if self.has_noticed(Notice.VECTOR_ARGUMENT, function) else x.SCALAR

    def note_argument(self, function: str, value: Expr, shape: Shape | None = None) -> None:
        """All arguments of a function have one shape: the declared `shape`, or that of any of them."""
        own = likely_shape(value)
        if shape is None and own != x.SCALAR and self.is_a(function, Sort.FUNCTION):
            self.notice(Notice.VECTOR_ARGUMENT if x.ONE in own else Notice.MATRIX_ARGUMENT, function)
        if shape is None and self.is_a(function, Sort.FUNCTION):
            shape = self.argument_shape(function)
        if shape not in (None, x.SCALAR, own):
            self.alike[x.Relation(value, "=", Symbol("argument", shape=shape or own))] = None

    def guessed_domain(self, name: str) -> x.Domain:
        shown: x.Domain | None = self.record["own", "domain"].get(name)
        if shown is not None:
            return shown
        # As in `sin nπ = 0`, where nothing else shows it.
        may_be_whole = name in letters.MAY_BE_WHOLE and Habit.PERIODIC in self.local.habits
        is_whole = name in self.indexed or (
            may_be_whole and self.otherwise(NotationGuess.WHOLE, Name.of(name))
        )
        return x.Domain.INTEGER if is_whole else x.Domain.REAL

    def outcome(self, name: str, span: Span | None = None) -> Symbol:
        """A density's variable, which is real unless it was declared to be something else."""
        found = self.variable(name, span)
        return found if isinstance(self.meaning(name), Variable) else found.replace(domain=x.Domain.REAL)

    def variable(self, name: str, span: Span | None = None, indices: tuple[Expr, ...] = ()) -> Symbol:
        """The name as a plain variable, whatever else it may stand for: what a binder or density takes."""
        known = self.bound.get(name) or self.meaning(name)
        if isinstance(known, (Symbol, Variable)):
            return Symbol(name, indices, known.shape, known.domain, known.properties, span=span)
        shape = getattr(known, "shape", None) or self.guessed_shape(name)
        description = self.described(name)
        is_listed = shape == x.SCALAR or Sort.COMPLEX in description.sorts
        domain = self.guessed_domain(name) if is_listed else x.Domain.REAL
        return Symbol(name, indices, shape, domain, description.properties, span=span)


def own_sizes(name: str) -> Shape:
    """Unknown sizes that every occurrence of the name shares."""
    return unknown_size(name.replace("#", "·"))


@lru_cache(maxsize=2048)
def unknown_size(label: str) -> Shape:
    return Shape(size_hole(f"{label} rows"), size_hole(f"{label} columns"))


def loosened(name: str, shape: Shape) -> Shape:
    """`shape` with the name's own unknown sizes. A column stays one, and a square stays square."""
    rows, columns = own_sizes(name)
    return Shape(rows, x.ONE if shape.columns == x.ONE else rows if shape.rows == shape.columns else columns)
