"""A plan for computing with arrays whose axes have names, and its evaluation.

Products stay unevaluated until their sums are known, and then become one `einsum`. A Kronecker delta on a
summed axis renames that axis, which is why a diagonal or identity matrix in a product is never built.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Values = Mapping[str, Any]

_MOST_TERMS_TO_DISTRIBUTE = 16
_MOST_FACTORS_FOR_BEST_ORDER = 5


@dataclass(frozen=True, eq=False)
class Axis:
    """The whole numbers from `first` to `last`, over every value that these take."""

    first: Tensor
    last: Tensor

    def values(self, values: Values) -> range:
        first, last = self.first.evaluate(values), self.last.evaluate(values)
        return range(int(first.min()), int(last.max()) + 1) if first.size and last.size else range(0)


Axes = tuple[Axis, ...]


def _union(groups: Iterable[Axes]) -> Axes:
    return tuple(dict.fromkeys(axis for group in groups for axis in group))


class Tensor(ABC):
    @property
    def axes(self) -> Axes:
        return ()

    @abstractmethod
    def evaluate(self, values: Values) -> Array:
        """An array with one dimension for each of `axes`."""

    def along(self, axes: Axes, values: Values) -> Array:
        """With the dimensions of `axes`, of length 1 where it does not vary."""
        order = [self.axes.index(axis) for axis in axes if axis in self.axes]
        missing = [position for position, axis in enumerate(axes) if axis not in self.axes]
        return np.expand_dims(self.evaluate(values).transpose(order), missing)

    def spread(self, axes: Axes, values: Values) -> Array:
        """With the dimensions of `axes` at their full lengths, as a view."""
        return np.broadcast_to(self.along(axes, values), [len(axis.values(values)) for axis in axes])


@dataclass(frozen=True, eq=False)
class Constant(Tensor):
    value: int | float | complex

    def evaluate(self, values: Values) -> Array:
        return np.asarray(self.value)


@dataclass(frozen=True, eq=False)
class Index(Tensor):
    """The number of each place along an axis."""

    axis: Axis

    @property
    def axes(self) -> Axes:
        return (self.axis,)

    def evaluate(self, values: Values) -> Array:
        numbers = self.axis.values(values)
        return np.arange(numbers.start, numbers.stop)


@dataclass(frozen=True, eq=False)
class Input(Tensor):
    name: str
    axes: Axes = field(default=())

    def evaluate(self, values: Values) -> Array:
        return np.asarray(values[self.name])


@dataclass(frozen=True, eq=False)
class Last(Tensor):
    """The number of the last entry along one dimension of an input."""

    name: str
    position: int
    first: int

    def evaluate(self, values: Values) -> Array:
        return np.asarray(self.first + values[self.name].shape[self.position] - 1)


@dataclass(frozen=True, eq=False)
class Pointwise(Tensor):
    function: Callable[..., Any]
    parts: tuple[Tensor, ...]

    @cached_property
    def axes(self) -> Axes:
        return _union(part.axes for part in self.parts)

    def evaluate(self, values: Values) -> Array:
        return np.asarray(self.function(*(part.along(self.axes, values) for part in self.parts)))


@dataclass(frozen=True, eq=False)
class Blockwise(Tensor):
    """`function` takes each part with its own `inner` axes last, and returns an array with `outer` last."""

    function: Callable[..., Any]
    parts: tuple[Tensor, ...]
    inner: tuple[Axes, ...]
    outer: Axes = ()

    @cached_property
    def axes(self) -> Axes:
        pairs = zip(self.parts, self.inner, strict=True)
        batch = _union(tuple(axis for axis in part.axes if axis not in inner) for part, inner in pairs)
        return batch + self.outer

    def evaluate(self, values: Values) -> Array:
        batch = self.axes[: len(self.axes) - len(self.outer)]
        pairs = zip(self.parts, self.inner, strict=True)
        return np.asarray(self.function(*(part.spread(batch + inner, values) for part, inner in pairs)))


@dataclass(frozen=True, eq=False)
class Gather(Tensor):
    """`source` with each of its `read` axes taken at a computed index."""

    source: Tensor
    read: Axes
    indices: tuple[Tensor, ...]
    label: str
    guarded: bool = False
    """Whether a condition may discard the places where an index is out of range."""

    @cached_property
    def _kept(self) -> Axes:
        return tuple(axis for axis in self.source.axes if axis not in self.read)

    @cached_property
    def axes(self) -> Axes:
        return _union((self._kept, *(index.axes for index in self.indices)))

    def evaluate(self, values: Values) -> Array:
        array = self.source.spread(self._kept + self.read, values)
        ranges = [axis.values(values) for axis in self.read]
        if (window := self._window(ranges, values)) is not None:
            key: Any = (..., *window)
            return np.asarray(array[key])
        places = [Index(axis).along(self.axes, values) - axis.values(values).start for axis in self._kept]
        outside = np.asarray(False)
        for index, numbers in zip(self.indices, ranges, strict=True):
            place = index.along(self.axes, values).astype(np.intp) - numbers.start
            outside = outside | (place < 0) | (place >= len(numbers))
            places.append(place.clip(0, len(numbers) - 1))
        if not outside.any():
            return np.asarray(array[tuple(places)])
        if not self.guarded:
            raise IndexError(f"an index of {self.label} is out of range")
        return np.where(outside, np.nan, array[tuple(places)])

    def _window(self, ranges: list[range], values: Values) -> list[slice] | None:
        """Slices, if each index is a different axis that stays in range: then nothing is copied."""
        axes = [index.axis for index in self.indices if isinstance(index, Index)]
        if len(axes) < len(self.indices) or len(self.axes) < len(self._kept) + len(axes):
            return None
        pairs = list(zip((axis.values(values) for axis in axes), ranges, strict=True))
        if any(not has.start <= wants.start <= wants.stop <= has.stop for wants, has in pairs):
            return None
        return [slice(wants.start - has.start, wants.stop - has.start) for wants, has in pairs]


@dataclass(frozen=True, eq=False)
class Terms(Tensor):
    terms: tuple[Tensor, ...]

    @cached_property
    def axes(self) -> Axes:
        return _union(term.axes for term in self.terms)

    def evaluate(self, values: Values) -> Array:
        first, *rest = (term.along(self.axes, values) for term in self.terms)
        return np.asarray(sum(rest, start=first))


@dataclass(frozen=True, eq=False)
class Product(Tensor):
    """The product of `factors` and of a delta for each pair in `ties`, summed over `summed`."""

    factors: tuple[Tensor, ...] = ()
    summed: Axes = ()
    ties: tuple[tuple[Axis, Axis], ...] = ()
    """Both axes of a pair have the same range."""

    @cached_property
    def axes(self) -> Axes:
        every = _union((*(factor.axes for factor in self.factors), *self.ties))
        return tuple(axis for axis in every if axis not in self.summed)

    def evaluate(self, values: Values) -> Array:
        operands = [(factor.evaluate(values), factor.axes) for factor in self.factors]
        summed, operands = self._untied(operands, values)
        used = _union(axes for _, axes in operands)
        scale: Any = math.prod(len(axis.values(values)) for axis in summed if axis not in used)
        operands += [(np.ones(len(axis.values(values))), (axis,)) for axis in self.axes if axis not in used]
        scale = math.prod((array for array, axes in operands if not axes), start=scale)
        arrays = [(array, axes) for array, axes in operands if axes]
        if not arrays:
            return np.asarray(scale)
        result = _contracted(arrays, self.axes)
        return result if scale == 1 else scale * result

    def _untied(
        self, operands: list[tuple[Array, Axes]], values: Values
    ) -> tuple[list[Axis], list[tuple[Array, Axes]]]:
        summed, ties = list(self.summed), list(self.ties)
        while ties:
            old, new = sorted(ties.pop(), key=lambda axis: axis not in summed)
            if old in summed and old is not new:
                summed.remove(old)
                operands = [(array, _renamed(axes, old, new)) for array, axes in operands]
                ties = [(new if a is old else a, new if b is old else b) for a, b in ties]
            elif old is not new:
                operands = [*operands, (np.eye(len(old.values(values))), (old, new))]
        return summed, operands


def _renamed(axes: Axes, old: Axis, new: Axis) -> Axes:
    return tuple(new if axis is old else axis for axis in axes)


def _contracted(operands: list[tuple[Array, Axes]], result: Axes) -> Array:
    numbers = {axis: number for number, axis in enumerate(_union(axes for _, axes in operands))}
    arguments = [part for array, axes in operands for part in (array, [numbers[axis] for axis in axes])]
    search = "optimal" if len(operands) <= _MOST_FACTORS_FOR_BEST_ORDER else "greedy"
    # Under NumPy's default limit on memory, a product that needs one larger array falls back on nested loops.
    order = (search, 1 << 62) if len(operands) > 1 else False
    return np.asarray(np.einsum(*arguments, [numbers[axis] for axis in result], optimize=order))


def multiply(*factors: Tensor) -> Product:
    parts = [factor if isinstance(factor, Product) else Product((factor,)) for factor in factors]
    return Product(
        tuple(factor for part in parts for factor in part.factors),
        tuple(axis for part in parts for axis in part.summed),
        tuple(tie for part in parts for tie in part.ties),
    )


def total(tensor: Tensor, *axes: Axis) -> Tensor:
    """The sum over `axes`, taken inside sums of terms wherever that spares building a larger array."""
    if not axes:
        return tensor
    if isinstance(tensor, Terms):
        return Terms(tuple(total(term, *axes) for term in tensor.terms))
    product = multiply(tensor)
    sums = [factor for factor in product.factors if isinstance(factor, Terms)]
    spared = [factor for factor in sums if any(_ties_one_of(term, axes) for term in factor.terms)]
    if len(sums) == 1 and not any(factor.axes for factor in product.factors if factor is not sums[0]):
        spared = sums
    if not spared or math.prod(len(factor.terms) for factor in spared) > _MOST_TERMS_TO_DISTRIBUTE:
        return replace(product, summed=product.summed + axes)
    others = Product(tuple(factor for factor in product.factors if factor is not spared[0]), (), product.ties)
    return Terms(tuple(total(multiply(others, term), *product.summed, *axes) for term in spared[0].terms))


def _ties_one_of(tensor: Tensor, axes: Axes) -> bool:
    return isinstance(tensor, Product) and any(axis in axes for tie in tensor.ties for axis in tie)
