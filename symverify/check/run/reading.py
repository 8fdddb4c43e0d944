"""From scanned documents to sources: through the cache, and on several cores.

The files are opened and scanned on every run, and a reading is remembered by what the scanners found in them.
So an edit to an included file, a macro or the configuration is noticed without a list of dependencies.
"""

from __future__ import annotations

import gc
import json
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from symverify.check.run import records
from symverify.check.run.files import Inputs
from symverify.check.run.keys import program_digest, reading_key
from symverify.core.step import Source
from symverify.read.documents import Scanned, narrate
from symverify.read.scan.pieces import Piece

if TYPE_CHECKING:
    from symverify.check.run.cache import Cache
    from symverify.check.run.pool import Call, Pool
    from symverify.check.run.sections import Records

READING_MODULE = "symverify.read.argument"
_SECTIONS = "@sections"
_STEPS_THAT_A_DOCUMENT_IS_WORTH = 8
_DOCUMENTS_TO_A_COLLECTION = 500
"""A scanner leaves cycles, and our processes seldom collect them unasked."""
_PIECES_OF_A_BOOK = 4000
"""A book is read in a worker that is then replaced, since reading takes far more memory than its result."""


class _Narration(NamedTuple):
    """As the cache stores it."""

    source: bytes
    sections: bytes | None


class _Elsewhere(NamedTuple):
    """A document that a worker is reading."""

    scanned: Scanned
    key: bytes
    call: Call[_Narration]


def read_sources(files: Iterable[str]) -> Iterator[Source]:
    """In this process, and with no cache."""
    return map(Reader(None).read, Inputs(list(files)).opened())


class Reader:
    def __init__(self, cache: Cache | None) -> None:
        self._cache = cache

    def read(self, item: Scanned | Source, version: str = "") -> Source:
        """The cache keeps one reading for each file and `version`."""
        if isinstance(item, Source):
            return item
        key = self._key(item)
        return self._recalled(item, key, version) or self._read_here(item, key, version)

    def read_all(
        self, items: Iterable[Scanned | Source], pool: Callable[[], Pool], ahead: int
    ) -> Iterator[Source]:
        """In order, with workers reading so many `ahead`. A document in the cache needs no pool."""
        started: deque[Source | _Elsewhere] = deque()
        try:
            for count, item in enumerate(items, 1):
                if count % _DOCUMENTS_TO_A_COLLECTION == 0:
                    gc.collect()
                started.append(item if isinstance(item, Source) else self._start(item, pool, ahead > 0))
                while started and (len(started) > ahead or _is_read(started[0])):
                    yield self._finish(started.popleft())
            while started:
                yield self._finish(started.popleft())
        finally:
            for left in started:
                if isinstance(left, _Elsewhere):
                    left.call.cancel()

    def _start(self, scanned: Scanned, pool: Callable[[], Pool], in_parallel: bool) -> Source | _Elsewhere:
        key = self._key(scanned)
        if source := self._recalled(scanned, key):
            return source
        is_a_book = len(scanned.pieces) >= _PIECES_OF_A_BOOK
        if not is_a_book and not (in_parallel and scanned.pieces):
            return self._read_here(scanned, key)
        from symverify.check.run.pool import Task

        weight = len(scanned.pieces) if is_a_book else _STEPS_THAT_A_DOCUMENT_IS_WORTH
        task = Task(_narrated, (READING_MODULE,), weight=weight)
        [call] = pool().submit(task, [(scanned.pieces, self._sections(scanned))])
        pool().advance()
        return _Elsewhere(scanned, key, call)

    def _finish(self, item: Source | _Elsewhere) -> Source:
        if isinstance(item, Source):
            return item
        try:
            narration = item.call.result()
        except Exception:
            # What is read, or raised, must not depend on the number of jobs.
            return self._read_here(item.scanned, item.key)
        self._store(item.scanned, item.key, narration)
        return item.scanned.source(pickle.loads(narration.source))

    def _key(self, scanned: Scanned) -> bytes:
        return reading_key(_spelled_out(scanned.pieces)) if self._cache else b""

    def _recalled(self, scanned: Scanned, key: bytes, version: str = "") -> Source | None:
        narration = self._cache.get_reading(scanned.file + version, key) if self._cache else None
        return None if narration is None else scanned.source(narration)

    def _read_here(self, scanned: Scanned, key: bytes, version: str = "") -> Source:
        source, sections = _narrate(scanned.pieces, self._sections(scanned))
        if self._cache:
            with suppress(RecursionError):
                self._store(
                    scanned, key, _Narration(records.dumps(source), None if version else sections), version
                )
        return scanned.source(source)

    def _sections(self, scanned: Scanned) -> Records | None:
        """What the last reading of the file recorded, or `None` if there is no cache to keep records in."""
        if self._cache is None:
            return None
        return self._cache.get_reading(scanned.file + _SECTIONS, reading_key(program_digest())) or {}

    def _store(self, scanned: Scanned, key: bytes, narration: _Narration, version: str = "") -> None:
        if self._cache:
            self._cache.put_reading(scanned.file + version, key, narration.source)
            if narration.sections:
                self._cache.put_reading(
                    scanned.file + _SECTIONS, reading_key(program_digest()), narration.sections
                )


def _is_read(item: Source | _Elsewhere) -> bool:
    return isinstance(item, Source) or item.call.done()


def _narrate(pieces: Sequence[Piece], earlier: Records | None) -> tuple[Source, bytes | None]:
    if earlier is None:
        return narrate(pieces), None
    from symverify.check.run.sections import read_again

    source, sections = read_again(pieces, earlier)
    return source, records.dumps(sections) if sections else None


def _narrated(given: tuple[Sequence[Piece], Records | None]) -> _Narration:
    source, sections = _narrate(*given)
    return _Narration(records.dumps(source), sections)


def _spelled_out(pieces: Sequence[Piece]) -> bytes:
    """Not a pickle, whose references would depend on whether equal strings are one object."""
    return json.dumps(pieces, default=_contents, check_circular=False).encode()


def _contents(value: object) -> object:
    return sorted(value) if isinstance(value, frozenset) else [type(value).__name__, vars(value)]
