"""Remembered readings, so that a document whose mathematics and prose are unchanged is not parsed again.

The files are still opened and scanned on every run, and the key is what the scanners found in them. So an
edit to an included file, a macro or the configuration is noticed without a list of dependencies.
"""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterable

from symverify.check.run import records
from symverify.check.run.cache import Cache
from symverify.check.run.keys import reading_key
from symverify.read.documents import Narration, Narrator
from symverify.read.scan.pieces import Piece


def remembered(cache: Cache, narrate: Narrator, file: str, pieces: Iterable[Piece]) -> Narration:
    pieces = list(pieces)
    key = reading_key(_spelled_out(pieces))
    narration: Narration | None = cache.get_reading(file, key)
    if narration is None:
        narration = narrate(file, pieces)
        with contextlib.suppress(RecursionError):
            cache.put_reading(file, key, records.dumps(narration))
    return narration


def _spelled_out(pieces: list[Piece]) -> bytes:
    """Not a pickle, whose references would depend on whether equal strings are one object."""
    return json.dumps(pieces, default=_contents, check_circular=False).encode()


def _contents(value: object) -> object:
    return sorted(value) if isinstance(value, frozenset) else [type(value).__name__, vars(value)]
