"""What each name means at one place in a document."""

from __future__ import annotations

import enum
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from symverify.core import expr as x
from symverify.core.expr import Shape
from symverify.read.names.name import Name
from symverify.read.syntax.items import Item, Items


@dataclass(frozen=True, kw_only=True)
class Meaning:
    origin: str = ""
    """Where the text says so. It is empty for a declaration."""
    letters: tuple[str, ...] = ()
    """The names of the indices and arguments, as they were written."""
    uses: frozenset[str] = frozenset()
    """The names whose new declaration ends this meaning."""


@dataclass(frozen=True)
class Variable(Meaning):
    shape: Shape = x.SCALAR
    domain: x.Domain = x.Domain.REAL
    properties: x.Property = x.Property.NONE


@dataclass(frozen=True)
class RandomVariable(Meaning):
    law: x.Law
    parameters: tuple[Items, ...] = ()
    shape: Shape | None = None


@dataclass(frozen=True)
class Function(Meaning):
    shape: Shape
    takes: tuple[Shape, ...] = ()


@dataclass(frozen=True)
class Distribution(Meaning):
    pass


@dataclass(frozen=True)
class Defined(Meaning):
    """The body is read again at each use, so that it takes up what has been defined or guessed since."""

    body: tuple[Item, ...]
    indices: tuple[Items, ...] = ()
    """As they were written, such as `k + 1`. The first `letters` are theirs."""
    arguments: tuple[Items, ...] = ()
    pinned: bool = False
    """Whether it gives only the member at these very indices, as a recurrence does."""
    is_complex: bool = False


@dataclass(frozen=True)
class Assumption(Meaning):
    statement: tuple[Item, ...]


Rank = Literal["scalar", "vector", "matrix"]


@dataclass(frozen=True)
class Clues:
    """What the use of undeclared names says of them. A *stem* is a letter, with `_` if it has a subscript."""

    values: frozenset[str] = frozenset()
    """Stems that stand somewhere with no bracket after them."""
    calls: frozenset[str] = frozenset()
    """Stems that stand before a bracket which would be pointless in a product, as in `f(x)`."""
    families: frozenset[str] = frozenset()
    """Letters that carry an index somewhere."""
    indices: frozenset[str] = frozenset()
    sizes: frozenset[str] = frozenset()
    varying: frozenset[str] = frozenset()
    """Stems that are differentiated on their own, and so depend on something."""
    habits: frozenset[str] = frozenset()
    """See `clues.Habit`."""
    random: frozenset[str] = frozenset()
    """Names that stand alone in an expectation."""
    minus: frozenset[str] = frozenset()
    """Letters with a raised `-`, so that `P^{-T}` is no inverse."""
    before_brackets: frozenset[str] = frozenset()
    """Letters that may multiply their bracket or be applied to it."""
    raised: frozenset[str] = frozenset()
    """Letters that count layers or iterations in a superscript without brackets."""
    iterates: frozenset[str] = frozenset()
    """Letters whose script counts iterations, as in `x^k` and `x_{k+1} = …`."""
    wholes: frozenset[str] = frozenset()
    """Letters in a congruence, a remainder or a common divisor."""
    events: frozenset[str] = frozenset()
    """Letters that are joined or complemented in a probability."""
    alone: frozenset[str] = frozenset()
    """Words and upright letters that follow no number somewhere, and so are no units."""
    integrated: frozenset[str] = frozenset()
    gradients: Mapping[str, Items] = field(default_factory=dict)
    """What a `∇` is taken by, where that is shown."""
    densities: Mapping[str, Items] = field(default_factory=dict)
    """The different brackets that follow each letter such as `q`."""
    arguments: Mapping[str, Items] = field(default_factory=dict)
    """For a stem, the bracket of plain names that last followed it."""
    ranks: Mapping[str, Rank] = field(default_factory=dict)
    ranges: Mapping[str, tuple[Items, Items]] = field(default_factory=dict)
    """The limits that each index was last given."""

    def __or__(self, newer: Clues) -> Clues:
        pairs = zip(vars(self).values(), vars(newer).values(), strict=True)
        return Clues(*(old | new if old and new else old or new for old, new in pairs))


class Sort(enum.IntEnum):
    """What words can say of a name. Each one bars the guesses that go against it."""

    NUMBER = enum.auto()
    INTEGER = enum.auto()
    COMPLEX = enum.auto()
    VECTOR = enum.auto()
    MATRIX = enum.auto()
    SQUARE = enum.auto()
    FUNCTION = enum.auto()
    CONSTANT = enum.auto()
    """It is not random, and depends on nothing."""
    RANDOM = enum.auto()
    INDEPENDENT = enum.auto()
    """Of the other variables that the text draws."""
    EVENT = enum.auto()
    RESERVED = enum.auto()
    """It has some meaning of its own, and so none of the usual ones."""


@dataclass(frozen=True)
class Description:
    """What is known of a name beside its meaning, or for want of one."""

    sorts: frozenset[Sort] = frozenset()
    properties: x.Property = x.Property.NONE
    arguments: tuple[Items, ...] = ()
    """What it is a function of, even where that is not written."""


UNDESCRIBED = Description()


class Custom(enum.IntEnum):
    """What the text lays down for all formulas."""

    DEGREES = enum.auto()
    MODULUS = enum.auto()
    LOG_BASE = enum.auto()
    LIMIT = enum.auto()
    """Such as `n → ∞`, for order terms."""


class Glossary:
    """Declarations, definitions and clues. Its tables are replaced and never changed, so a copy is free."""

    def __init__(self) -> None:
        self.meanings: Mapping[str, Meaning] = {}
        self.bases: frozenset[str] = frozenset()
        """The base of each name that has had a meaning."""
        self.functions: Mapping[str, str] = {}
        """For a name without its arguments, the function that was last defined."""
        self.descriptions: Mapping[str, Description] = {}
        self.customs: Mapping[Custom, Items] = {}
        self.assumptions: tuple[Assumption, ...] = ()
        self.clues = Clues()
        self.vary: tuple[Items, ...] = ()

    def copy(self) -> Glossary:
        other = object.__new__(Glossary)
        vars(other).update(vars(self))
        return other

    def is_declared(self, name: str) -> bool:
        return name in self.meanings and not self.meanings[name].origin

    def is_defined(self, name: str) -> bool:
        return isinstance(self.meanings.get(name), Defined)

    def sorts(self, name: str) -> frozenset[Sort]:
        return self.descriptions.get(Name.of(name).without_arguments, UNDESCRIBED).sorts

    def give(self, key: str, meaning: Meaning) -> None:
        name = Name.of(key)
        self.meanings = {**self.meanings, key: meaning}
        if name.base not in self.bases:
            self.bases |= {name.base}
        if isinstance(meaning, Defined) and name.arguments.startswith("("):
            self.functions = {**self.functions, name.without_arguments: key}

    def describe(self, name: str, description: Description) -> None:
        self.descriptions = {**self.descriptions, name: description}

    def forget(self, name: str) -> None:
        if name in self.meanings:
            self.meanings = kept = dict(self.meanings)
            del kept[name]

    def withdraw(self, name: str) -> None:
        """Forget the name, with what was said of it, and the assumptions and definitions that use it."""
        self.forget(name)
        if name in self.descriptions:
            self.describe(name, UNDESCRIBED)
        self.assumptions = tuple(kept for kept in self.assumptions if name not in kept.uses)
        for other in [other for other, meaning in self.meanings.items() if name in meaning.uses]:
            self.withdraw(other)
