"""Steps and judgements as bytes. Loading them makes the records of `core`, and calls nothing else."""

from __future__ import annotations

import enum
import io
import pickle
from importlib import import_module
from typing import Any

_FOREIGN = {("fractions", "Fraction"), ("builtins", "str")}
"""A script's name is stored as a `str`, and `unfold` may share it with a document."""


def dumps(value: object) -> bytes:
    data = io.BytesIO()
    _Pickler(data, pickle.HIGHEST_PROTOCOL).dump(value)
    return data.getvalue()


def loads(data: bytes) -> Any:
    return _Unpickler(io.BytesIO(data)).load()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # Some versions of Python would restore these through `getattr`.
        return (type(value), (value.value,)) if isinstance(value, enum.Enum) else NotImplemented


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        if module.startswith("symverify.core.") or (module, name) in _FOREIGN:
            found = getattr(import_module(module), name)
            if isinstance(found, type) and found.__module__ == module:
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is no record")
