"""A formula that can be called on arrays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from symverify.codegen.lowering import Lowering, present
from symverify.codegen.pointwise import inexact
from symverify.codegen.signature import Parameter, Signature
from symverify.codegen.tensors import Array, Axis, Constant, Input, Last
from symverify.core import expr as x
from symverify.core.conditions import is_whole
from symverify.core.printing import plain
from symverify.core.shapes import shape_of


class NumpyFunction:
    """Vectors go in and come out flat, a family's indices come first, and sizes follow from the arrays."""

    def __init__(self, formulas: Sequence[x.Expr], signature: Signature, returns_tuple: bool) -> None:
        self._signature, self._returns_tuple = signature, returns_tuple
        inputs = {size.name: Input(size.name) for size in signature.sizes}
        inputs |= {parameter.symbol.name: _input(parameter) for parameter in signature.parameters}
        lowering = Lowering(inputs, {})
        sides = [lowering.sides(formula) for formula in formulas]
        self._plans = [
            (lowering.lower(formula, *pair), present(*pair))
            for formula, pair in zip(formulas, sides, strict=True)
        ]
        self.__name__ = "formula"
        self.__doc__ = "; ".join(map(plain, formulas))

    def __repr__(self) -> str:
        return f"<NumPy function of {', '.join(parameter.label for parameter in self._signature.parameters)}>"

    def __call__(self, *arguments: ArrayLike) -> Any:
        """Where the formula is undefined, the result is `nan` or infinite, or NumPy raises `LinAlgError`."""
        parameters = self._signature.parameters
        if len(arguments) != len(parameters):
            raise TypeError(f"{self!r} takes {len(parameters)} arguments, not {len(arguments)}")
        arrays = [_array(*pair) for pair in zip(parameters, arguments, strict=True)]
        values: dict[str, Any] = {p.symbol.name: array for p, array in zip(parameters, arrays, strict=True)}
        whole = {p.symbol.name for p in parameters if not p.dimensions and is_whole(p.symbol)}
        given = {name: int(array) for name, array in values.items() if name in whole}
        values = self._signature.solve_sizes([array.shape for array in arrays], given) | values
        # Both branches of a choice are computed, and the one that is not taken may be undefined.
        with np.errstate(all="ignore"):
            results = tuple(np.array(plan.spread(axes, values))[()] for plan, axes in self._plans)
        return results if self._returns_tuple else results[0]


def _input(parameter: Parameter) -> Input:
    """Its axes take their lengths from the array itself."""
    name, dimensions = parameter.symbol.name, enumerate(parameter.dimensions)
    axes = (Axis(Constant(each.first), Last(name, position, each.first)) for position, each in dimensions)
    return Input(name, tuple(axes))


def _array(parameter: Parameter, value: ArrayLike) -> Array:
    array = inexact(np.asarray(value))
    family = len(parameter.symbol.indices)
    if array.ndim == family + 2 > len(parameter.dimensions):
        sides = enumerate(shape_of(parameter.symbol), family)
        array = array.squeeze(tuple(k for k, size in sides if size == x.ONE and array.shape[k] == 1))
    if array.ndim != len(parameter.dimensions):
        wanted = len(parameter.dimensions)
        raise ValueError(f"{parameter.label} must have {wanted} dimensions, and its shape is {array.shape}")
    if is_whole(parameter.symbol) and np.any(array % 1):
        raise ValueError(f"{parameter.label} must hold whole numbers")
    return array
