"""All that can change how a formula is read, and a record of which parts of it one reading looked at."""

from __future__ import annotations

import enum
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.reasons import Subject
from symverify.core.reasons.notation import NotationGuess
from symverify.read.names.glossary import Clues, Custom, Glossary, Rank, Sort
from symverify.read.names.name import Name
from symverify.read.syntax.items import Items

_Value = TypeVar("_Value")
_STATED_RANKS: dict[Sort, Rank] = {Sort.NUMBER: "scalar", Sort.VECTOR: "vector", Sort.MATRIX: "matrix"}


class Choice(NamedTuple):
    """The other way to read some notation. It is taken everywhere in a step, or nowhere."""

    kind: NotationGuess
    about: tuple[Subject | Name, ...] = ()
    against_rule: bool = False
    """Whether the manual fixes the first reading, so that this one is only for undeclared formulas."""


class Notice(enum.IntEnum):
    """What one part of a step shows that bears on how another is read."""

    AVERAGE = enum.auto()
    AVERAGE_UNDER = enum.auto()
    SEVERAL_AVERAGES = enum.auto()
    MATRIX = enum.auto()
    CONTINUOUS = enum.auto()
    SIZE = enum.auto()
    SEVERAL_VARIABLES = enum.auto()
    """Two members of this family stand in one density."""
    EVENTS = enum.auto()
    HIGHER_DERIVATIVE = enum.auto()
    FROBENIUS = enum.auto()
    VECTOR_ARGUMENT = enum.auto()
    MATRIX_ARGUMENT = enum.auto()


Noticed = tuple[Notice, str]


@dataclass(frozen=True)
class Inferred:
    """What a first look at the formulas being read has shown. Unlike clues, it holds for them alone."""

    free: frozenset[str] = frozenset()
    """The names that are free in the sides, among those that were asked about."""
    random: frozenset[str] = frozenset()
    ranks: Mapping[str, Rank] = field(default_factory=dict)
    dependences: Mapping[str, tuple[Expr, ...]] = field(default_factory=dict)
    """What each undeclared name is a function of."""
    indexed: frozenset[str] = frozenset()
    noticed: frozenset[Noticed] = frozenset()


class _Computed(NamedTuple):
    get: Callable[[str], object]


class Surroundings:
    def __init__(
        self,
        glossary: Glossary,
        local: Clues,
        inferred: Inferred | None = None,
        taken: tuple[Choice, ...] = (),
    ) -> None:
        self.glossary = glossary
        self.local = local
        """The clues in the formulas being read, which outweigh the glossary's."""
        self.inferred = inferred or Inferred()
        self.taken = taken
        self._tables: dict[tuple[str, str], Any] = {
            ("own", "taken"): taken,
            ("own", "vary"): dict(enumerate(glossary.vary)),
        }

    def table(self, key: tuple[str, str]) -> Any:
        """A set or mapping, by its holder and attribute. `clues` are the glossary's and the local ones."""
        found = self._tables.get(key)
        if found is None:
            holder, attribute = key
            if holder == "own":
                return _Computed(getattr(self, attribute))  # To store it would make a cycle.
            if holder == "clues":
                found = getattr(self.glossary.clues, attribute) | getattr(self.local, attribute)
            else:
                found = getattr(getattr(self, holder), attribute)
            self._tables[key] = found
        return found

    def stated_rank(self, key: str) -> Rank | None:
        sorts = self.glossary.sorts(key) or self.glossary.sorts(Name.of(key).kin)
        return next((rank for sort, rank in _STATED_RANKS.items() if sort in sorts), None) if sorts else None

    def rank(self, key: str) -> Rank:
        name = Name.of(key)
        if rank := self.stated_rank(key) or self.inferred.ranks.get(name.kin):
            return rank
        if not name.is_bold:
            return "scalar"
        return "matrix" if name.is_capital and r"\vec" not in name.accents else "vector"

    def domain(self, key: str) -> x.Domain | None:
        """`None` if nothing shows it."""
        local, inferred, sorts = self.local, self.inferred, self.glossary.sorts(key)
        if Sort.COMPLEX in sorts:
            return x.Domain.COMPLEX
        if (Notice.CONTINUOUS, key) in inferred.noticed:
            return x.Domain.REAL
        is_size = key in local.sizes or (key in self.glossary.clues.sizes and key not in local.indices)
        if is_size or (Notice.SIZE, key) in inferred.noticed:
            return x.Domain.NATURAL
        is_whole = key in local.indices or key in inferred.indexed or Sort.INTEGER in sorts
        is_whole = is_whole or key in local.wholes or Custom.MODULUS in self.glossary.customs
        return x.Domain.INTEGER if is_whole else None


class Watched(Generic[_Value]):
    """A set or mapping that keeps each answer that it gives."""

    __slots__ = ("asked", "got", "listed", "table")

    def __init__(self, table: Any) -> None:
        self.table = table
        self.asked: dict[Hashable, bool] = {}
        self.got: dict[Hashable, _Value | None] = {}
        self.listed: list[tuple[str, _Value]] | None = None

    def __contains__(self, key: Hashable) -> bool:
        found = self.asked[key] = key in self.table
        return found

    def get(self, key: Hashable) -> _Value | None:
        if key not in self.got:
            self.got[key] = self.table.get(key)
        return self.got[key]

    def items(self) -> list[tuple[str, _Value]]:
        self.listed = list(self.table.items())
        return self.listed

    def values(self) -> list[_Value]:
        return [value for _, value in self.items()]

    @property
    def was_used(self) -> bool:
        return bool(self.asked or self.got) or self.listed is not None

    def add(self, other: Watched[_Value]) -> None:
        self.asked.update(other.asked)
        self.got.update(other.got)
        self.listed = self.listed if other.listed is None else other.listed

    def is_true_of(self, table: Any) -> bool:
        """Whether `table` would have given the same answers."""
        if self.asked and list(map(table.__contains__, self.asked)) != list(self.asked.values()):
            return False
        if self.got and list(map(table.get, self.got)) != list(self.got.values()):
            return False
        return self.listed is None or self.listed == list(table.items())


class Record(dict[tuple[str, str], Watched[Any]]):
    """What one reading has asked of its surroundings, by table."""

    def __init__(self, surroundings: Surroundings) -> None:
        self.surroundings = surroundings

    def __missing__(self, key: tuple[str, str]) -> Watched[Any]:
        found = self[key] = Watched(self.surroundings.table(key))
        return found


class _View:
    def __init__(self, record: Record, holder: str) -> None:
        self._record, self._holder = record, holder

    def __getattr__(self, attribute: str) -> Watched[Any]:
        found = self.__dict__[attribute] = self._record[self._holder, attribute]
        return found


class WatchedClues(_View):
    """`Clues`, with each answer recorded."""

    ranges: Watched[tuple[Items, Items]]
    gradients: Watched[Items]
    densities: Watched[Items]
    arguments: Watched[Items]


class WatchedInferred(_View):
    """`Inferred`, with each answer recorded."""

    dependences: Watched[tuple[Expr, ...]]
