"""A point: a value for everything that a claim leaves free, drawn when it is first read."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple, TypeAlias

from symverify.core.expr import Domain, Expr
from symverify.numeric.points.kinds import Bounds, Kind
from symverify.numeric.points.patterns import Formula
from symverify.numeric.points.sampling import Numbers, Sampler, Style, drawn
from symverify.numeric.values.matrices import Value

Key: TypeAlias = tuple[str, tuple[Any, ...]]
"""A name, and what picks one member of its family."""
Formulas: TypeAlias = Mapping[str, Sequence[Formula]]
"""By the name that they give."""


@dataclass(slots=True)
class Computed:
    """Values at a point, with all that computing them again would tell."""

    values: list[Value]
    mode: tuple[int, ...]
    """The precision and the choice of methods."""
    read: dict[Key, None] = field(default_factory=dict)
    estimates: Sequence[str] = ()
    caveat: str = ""
    extreme_bits: int = 0
    is_coarse: bool = False


class Derived(NamedTuple):
    value: Value
    computed: Computed
    formula: Formula
    kind: Kind


class Point:
    """The free members are in `values`. The others follow from them by `formulas`."""

    def __init__(self, style: Style, seed: int, formulas: Formulas | None = None) -> None:
        self.style = style
        self.seed = seed
        self.formulas = formulas or {}
        self.case = 0
        """Of the claim."""
        self.facts: Sequence[Expr] = ()
        """In the order in which they are met."""
        self.values: dict[Key, Value] = {}
        self.kinds: dict[Key, Kind] = {}
        self.bounds: dict[Key, Bounds] = {}
        """Within which the facts are likely to hold."""
        self.derived: dict[Key, Derived] = {}
        self.computed: dict[Hashable, Computed] = {}
        """The values of the sides."""
        self.read: dict[Key, None] = {}
        """What has been read since this was last replaced, in order."""
        self.pending: dict[Key, bool] = {}
        """The members that wait for others: true if for their bounds, and false if for their formula."""
        self.layout: dict[Any, Any] = {}
        """Discrete choices that go with the values, such as the order of a density's variables."""
        self.is_approximate = False
        """Whether some fact is only known to hold to many digits."""
        self._moves: list[Random] = []

    @property
    def is_small(self) -> bool:
        return self.style.numbers is Numbers.SMALL

    @property
    def random(self) -> Random:
        """For moving the point. Its neighbours share it."""
        if not self._moves:
            self._moves.append(Random(self.seed))
        return self._moves[0]

    def sampler(self, label: Hashable) -> Sampler:
        return Sampler(self.style, Random(f"{self.seed} {label}"))

    def member(self, key: Key, describe: Callable[[], tuple[Kind, Bounds]]) -> Value:
        self.read[key] = None
        if key not in self.values:
            kind, bounds = describe()
            if key not in self.values:
                self._draw(key, kind, bounds)
        return self.values[key]

    def _draw(self, key: Key, kind: Kind, bounds: Bounds) -> None:
        taken: tuple[int, ...] = ()
        if kind.domain is Domain.NATURAL:
            sizes = (other for other, its in self.kinds.items() if its == kind and not other[1])
            taken = tuple(self.values[other] for other in sizes if other in self.values)
        label = key[0] if self.style.numbers is Numbers.EQUAL else key
        self.values[key] = drawn(self.style, self.seed, label, kind, bounds, taken)
        self.kinds[key], self.bounds[key] = kind, bounds

    def fresh_value(self, key: Key) -> Value:
        return Sampler(self.style, self.random).draw(self.kinds[key], self.bounds[key])

    def all_values(self) -> dict[Key, Value]:
        """Of the free members, and of the others that have been computed."""
        return {**{key: one.value for key, one in self.derived.items()}, **self.values}

    def changed(self, values: Mapping[Key, Value]) -> Point:
        """Members that are drawn later belong to one of the two points only."""
        other = object.__new__(Point)
        other.__dict__.update(self.__dict__)
        other.values, other.kinds, other.bounds = {**self.values, **values}, {**self.kinds}, {**self.bounds}
        other.derived, other.computed, other.read, other.pending = {}, {}, {}, {}
        return other

    def without(self, keys: Iterable[Key]) -> Point:
        """These members will be drawn or computed again."""
        other = self.changed({})
        for key in keys:
            del other.values[key], other.kinds[key], other.bounds[key]
        return other

    def holding(self, is_held: Callable[[Key], bool]) -> Point:
        """The same point, at which these members no longer follow their formulas."""
        held = {key: one for key, one in self.derived.items() if is_held(key)}
        other = self.changed({key: one.value for key, one in held.items()})
        for key, one in held.items():
            other.kinds[key], other.bounds[key] = one.kind, Bounds()
        return other

    def detached(self) -> Point:
        """A copy whose use leaves no trace on this point or its neighbours."""
        other = self.changed({})
        other.read, other.derived, other.computed = {**self.read}, {**self.derived}, {**self.computed}
        other.layout = {label: {**part} for label, part in self.layout.items()}
        other._moves = []
        return other
