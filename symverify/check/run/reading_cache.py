"""Remembered readings, so that a document whose mathematics and prose are unchanged is not parsed again.

The files are still opened and scanned on every run, and the key is what the scanners found in them. So an
edit to an included file, a macro or the configuration is noticed without a list of dependencies.
"""

from __future__ import annotations

import contextlib
import enum
import io
import json
import pickle
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from symverify.check.run.cache import Cache
from symverify.check.run.keys import reading_key
from symverify.core import claim, expr, ledger, reasons, source, step
from symverify.core.reasons import argument, notation
from symverify.read.documents import Narration, Narrator
from symverify.read.scan.pieces import Piece

_CLASSES = {
    (value.__module__, value.__name__): value
    for module in (argument, claim, expr, ledger, notation, reasons, source, step)
    for value in vars(module).values()
    if isinstance(value, type) and (value.__module__ == module.__name__ or value is Fraction)
} | {("builtins", "str"): str}  # A script's name is stored as one, and `unfold` may share it with a document.


def remembered(cache: Cache, narrate: Narrator, file: str, pieces: Iterable[Piece]) -> Narration:
    pieces = list(pieces)
    key = reading_key(_spelled_out(pieces))
    if (stored := cache.get_reading(file, key)) is not None:
        with contextlib.suppress(Exception):
            passages, problems, skipped = _DataUnpickler(io.BytesIO(stored)).load()
            return passages, problems, skipped
    narration, data = narrate(file, pieces), io.BytesIO()
    with contextlib.suppress(RecursionError):
        _DataPickler(data).dump(narration)
        cache.put_reading(file, key, data.getvalue())
    return narration


def _spelled_out(pieces: list[Piece]) -> bytes:
    """Not a pickle, whose references would depend on whether equal strings are one object."""
    return json.dumps(pieces, default=_contents, check_circular=False).encode()


def _contents(value: object) -> object:
    return sorted(value) if isinstance(value, frozenset) else [type(value).__name__, vars(value)]


class _DataPickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # Some versions of Python would restore these through `getattr`.
        return (type(value), (value.value,)) if isinstance(value, enum.Enum) else NotImplemented


class _DataUnpickler(pickle.Unpickler):
    """A cache may have come with a repository, so it may name the records of a step and nothing else."""

    def find_class(self, module: str, name: str) -> type:
        return _CLASSES[module, name]
