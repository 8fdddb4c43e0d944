"""Readings and judgements as bytes. Loading them makes our own records, and calls nothing else."""

from __future__ import annotations

import enum
import io
import pickle
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

_FOREIGN = {("fractions", "Fraction"), ("builtins", "str")}
"""A script's name is stored as a `str`, and `unfold` may share it with a document."""


def dumps(value: object, number_outside: Callable[[Any], int | None] | None = None) -> bytes:
    """An object to which `number_outside` gives a number is not stored, and `loads` must be given it."""
    data = io.BytesIO()
    pickler = _Pickler(data, pickle.HIGHEST_PROTOCOL)
    if number_outside:
        pickler.persistent_id = number_outside  # type: ignore[method-assign]
    pickler.dump(value)
    return data.getvalue()


def loads(data: bytes, outside: Sequence[object] = ()) -> Any:
    unpickler = _Unpickler(io.BytesIO(data))
    unpickler.persistent_load = outside.__getitem__  # type: ignore[method-assign]
    return unpickler.load()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # Some versions of Python would restore these through `getattr`.
        return (type(value), (value.value,)) if isinstance(value, enum.Enum) else NotImplemented


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        if module.startswith(("symverify.core.", "symverify.read.")) or (module, name) in _FOREIGN:
            found = getattr(import_module(module), name)
            if isinstance(found, type) and found.__module__ == module:
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is no record")
