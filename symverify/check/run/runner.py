"""Judging a stream of sources: in parallel, through the cache, and in source order."""

from __future__ import annotations

import os
import pickle
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Self

from symverify.check.decide.routine import TOO_DEEP, routine_judgement
from symverify.check.run.cache import Cache
from symverify.check.run.chains import Chain
from symverify.check.run.files import read_sources
from symverify.check.run.keys import places_cited, step_key
from symverify.check.run.settings import Settings, cores_at_hand
from symverify.core.step import Source, Step
from symverify.core.verdict import Checked, Judgement, Result, grouped

if TYPE_CHECKING:
    from symverify.check.run.workers import Judges, Ticket
    from symverify.read.documents import Narration
    from symverify.read.scan.pieces import Piece

_AHEAD = 256
"""How far reading may run ahead of the first undecided step, besides `_AHEAD_EACH` for each worker."""
_AHEAD_EACH = 32
_EARLY_BATCH = 12
"""Steps go out in batches while their document is being read, so that a short one starts one worker."""


class _Waiting(NamedTuple):
    step: Step
    answer: Judgement | Ticket
    key: bytes | None = None
    ends_chain: bool = True


class Checker:
    """Keeps its workers and its cache open until it is closed."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self.judged = 0
        self.recalled = 0
        self._cache: Cache | None = None
        self._judges: Judges | None = None
        self._just_read: list[Step] = []
        self._early: dict[int, _Waiting] = {}
        """The steps that were started before their document was read to its end, by identity."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def cache(self) -> Cache | None:
        if self._cache is None and self.settings.cache is not None:
            self._cache = Cache(self.settings.cache)
        return self._cache

    def close(self) -> None:
        judges, cache, self._judges, self._cache = self._judges, self._cache, None, None
        for resource in (judges, cache):
            if resource is not None:
                resource.close()

    def read(self, files: Iterable[str], named: Iterable[str | os.PathLike[str]] = ()) -> Iterator[Source]:
        """`read_sources` through the cache, for `check` or `stream`. Spare cores start judging meanwhile."""
        return read_sources(files, named, self._narrate)

    def check(self, sources: Iterable[Source]) -> Iterator[Checked]:
        with closing(self.stream(sources)) as events:
            yield from grouped(events)

    def stream(self, sources: Iterable[Source]) -> Generator[Source | Result, None, None]:
        """Each source, followed by its results as they are decided."""
        chain = Chain(self._judge_aside)
        with closing(self._in_order(sources)) as items:
            for item in items:
                if isinstance(item, Source):
                    yield item
                else:
                    yield chain.add(item.step, self._finish(item), item.ends_chain)

    def _narrate(self, file: str, pieces: Iterable[Piece]) -> Narration:
        from symverify.check.run.reading_cache import remembered
        from symverify.read.documents import narrate

        has_spare_cores = (self.settings.jobs or cores_at_hand()) > 1
        narrator = partial(narrate, notice=self._start_early) if has_spare_cores else narrate
        return remembered(self.cache, narrator, file, pieces) if self.cache else narrator(file, pieces)

    def _start_early(self, step: Step) -> Step:
        self._just_read.append(step)
        if len(self._just_read) == _EARLY_BATCH:
            while self._just_read:
                first = self._just_read.pop(0)
                self._early[id(first)] = self._start(first, len(self._just_read))
        return step

    def _in_order(self, sources: Iterable[Source]) -> Generator[Source | _Waiting, None, None]:
        """Hands an item on once it is decided, or once enough later work has been given out."""
        waiting: deque[Source | _Waiting] = deque()
        try:
            for item in self._started(sources):
                waiting.append(item)
                ahead = _AHEAD + _AHEAD_EACH * (self._judges.size if self._judges else 0)
                while waiting and (len(waiting) > ahead or _is_decided(waiting[0])):
                    yield waiting[0]
                    waiting.popleft()
            while waiting:
                yield waiting[0]
                waiting.popleft()
        finally:
            for item in waiting:
                _cancel(item)

    def _started(self, sources: Iterable[Source]) -> Iterator[Source | _Waiting]:
        for source in sources:
            early, self._early, self._just_read = self._early, {}, []
            yield source
            steps = source.steps
            for position, step in enumerate(steps, 1):
                ends_chain = position == len(steps) or not steps[position].continues
                item = early.pop(id(step), None) or self._start(step, len(steps) - position)
                self.judged += not isinstance(item.answer, Judgement)
                self.recalled += isinstance(item.answer, Judgement) and item.key is not None
                yield item._replace(ends_chain=ends_chain)
            for dropped in early.values():
                _cancel(dropped)

    def _start(self, step: Step, more_to_come: int = 0) -> _Waiting:
        try:
            if judgement := routine_judgement(step):
                return _Waiting(step, judgement)
            key = step_key(step) if self.cache else None
            if self.cache and key and (judgement := self.cache.get(key, places_cited(step))):
                return _Waiting(step, judgement, key)
            parcel = pickle.dumps(step)
        except RecursionError:
            return _Waiting(step, TOO_DEEP)
        self._judges = self._judges or _open_judges(self.settings)
        return _Waiting(step, self._judges.submit(parcel, more_to_come), key)

    def _judge_aside(self, step: Step) -> Judgement:
        return self._finish(self._start(step))

    def _finish(self, item: _Waiting) -> Judgement:
        if isinstance(item.answer, Judgement):
            return item.answer
        judgement, is_complete = item.answer.result()
        if self._cache and item.key and is_complete:
            self._cache.put(item.key, judgement, places_cited(item.step))
        return judgement


def _cancel(item: Source | _Waiting) -> None:
    if isinstance(item, _Waiting) and not isinstance(item.answer, Judgement):
        item.answer.cancel()


def _is_decided(item: Source | _Waiting) -> bool:
    return isinstance(item, Source) or isinstance(item.answer, Judgement) or item.answer.done()


def _open_judges(settings: Settings) -> Judges:
    if settings.scheduler is not None:
        from symverify.check.run.cluster import Cluster

        return Cluster(settings)
    from symverify.check.run.workers import Workers

    return Workers(settings)
