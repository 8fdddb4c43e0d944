"""A point: a value for everything that a claim leaves free, drawn when it is first read."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from symverify.numeric.points.sampling import Bounds, Kind, Numbers, Sampler
from symverify.numeric.values.matrices import Value

Key: TypeAlias = tuple[str, tuple[Any, ...]]
"""A name, and what picks one member of its family."""


class Point:
    def __init__(self, sampler: Sampler) -> None:
        self.sampler = sampler
        self.values: dict[Key, Value] = {}
        self.kinds: dict[Key, Kind] = {}
        self.bounds: dict[Key, Bounds] = {}
        self.read: dict[Key, None] = {}
        """What has been read since this was last replaced, in order."""
        self.layout: dict[Any, Any] = {}
        """Discrete choices that go with the values, such as the order of a density's variables."""
        self.is_approximate = False
        """Whether some fact is only known to hold to many digits."""

    @property
    def is_small(self) -> bool:
        return self.sampler.style.numbers is Numbers.SMALL

    def member(self, key: Key, describe: Callable[[], tuple[Kind, Bounds]]) -> Value:
        """`describe` gives its kind, and bounds within which the facts are likely to hold."""
        self.read[key] = None
        if key not in self.values:
            kind, hint = describe()
            if key not in self.values:
                self.kinds[key], self.bounds[key] = kind, hint
                self.values[key] = self.sampler.draw(kind, hint)
        return self.values[key]

    def fresh_value(self, key: Key) -> Value:
        return self.sampler.draw(self.kinds[key], self.bounds[key])

    def changed(self, values: Mapping[Key, Value]) -> Point:
        """Members that are drawn later belong to one of the two points only."""
        other = copy.copy(self)
        other.values, other.read = {**self.values, **values}, {}
        other.kinds, other.bounds = dict(self.kinds), dict(self.bounds)
        return other
