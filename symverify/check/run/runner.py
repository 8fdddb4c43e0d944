"""Judging a stream of sources: in parallel, through the cache, and in source order."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, Self

from symverify.check.explain.unjudged import TOO_DEEP, without_judges
from symverify.check.run.files import Inputs, Kind
from symverify.check.run.keys import places_cited, step_key
from symverify.check.run.reading import READING_MODULE, Reader
from symverify.check.run.selection import Selector, narrowed, selected
from symverify.check.run.settings import Settings
from symverify.check.run.settle import Dependencies, Settlement
from symverify.core.step import Source, Step
from symverify.core.verdict import Checked, Judgement, Result, Verdict, grouped
from symverify.read.scan.formats import is_archive

if TYPE_CHECKING:
    from symverify.check.run.cache import Cache
    from symverify.check.run.workers import Judges, Ticket, Workers

_AHEAD = 256
"""How many steps may be started beyond the first unfinished source, besides `_AHEAD_EACH` for each worker."""
_AHEAD_EACH = 32
_DOCUMENTS_AHEAD = 2
_DECIDED = (Verdict.PROVED, Verdict.TESTED, Verdict.REFUTED, Verdict.SUSPECT)

Progress = Callable[[Source, int, int], None]
"""Told of a source, how many steps are decided (first 0), and of how many. It may raise to end the run."""


class _Pending(NamedTuple):
    step: Step
    ticket: Ticket
    key: bytes | None


class _Job(NamedTuple):
    """A source whose steps are being decided."""

    whole: Source
    shown: Source
    listed: Sequence[int]
    """Where the steps that are shown stand in the whole."""
    dependencies: Dependencies
    answers: dict[int, Judgement | _Pending]

    def tickets(self) -> Iterator[Ticket]:
        return (answer.ticket for answer in self.answers.values() if isinstance(answer, _Pending))


class Checker:
    """Keeps its workers and its cache open until it is closed. It serves one thread at a time."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self.judged = 0
        self.recalled = 0
        self._cache: Cache | None = None
        self._workers: Workers | None = None
        self._cluster: Judges | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def cache(self) -> Cache | None:
        if self._cache is None and self.settings.cache is not None:
            from symverify.check.run.cache import Cache

            self._cache = Cache(self.settings.cache)
        return self._cache

    @property
    def workers(self) -> Workers:
        if self._workers is None:
            from symverify.check.run.workers import Workers

            self._workers = Workers(self.settings)
        return self._workers

    def close(self) -> None:
        resources = self._cluster, self._workers, self._cache
        self._cluster = self._workers = self._cache = None
        for resource in resources:
            if resource is not None:
                resource.close()

    def warm_up(self) -> None:
        """For a server, while it has no threads and can still fork: start a worker, and load the reader."""
        if self.settings.scheduler is None:
            self.workers.pool.start_worker()
        import_module(READING_MODULE)

    def read(self, inputs: Inputs) -> Iterator[Source]:
        """Through the cache, for `check` or `stream`. Several documents are read by the workers."""
        reader, jobs = Reader(self.cache), self.settings.most_workers
        documents = [one.path for one in inputs.found if one.kind is Kind.DOCUMENT]
        in_parallel = jobs > 1 and (len(documents) > 1 or any(map(is_archive, documents)))
        ahead = _DOCUMENTS_AHEAD * jobs if in_parallel else 0
        return reader.read_all(inputs.opened(), lambda: self.workers.pool, ahead)

    def check(self, sources: Iterable[Source], select: Selector | None = None) -> Iterator[Checked]:
        with closing(self.stream(sources, select)) as events:
            yield from grouped(events)

    def stream(
        self, sources: Iterable[Source], select: Selector | None = None, progress: Progress | None = None
    ) -> Generator[Source | Result, None, None]:
        """Each source with the steps that are listed, followed by their results."""
        jobs: deque[_Job] = deque()
        started = 0
        try:
            for source in sources:
                jobs.append(self._start(source, select))
                started += len(jobs[-1].answers) + 1
                if self._workers:
                    self._workers.pool.advance()
                while jobs and (self._is_too_far(started - len(jobs[0].answers)) or _is_decided(jobs[0])):
                    yield from self._finish(jobs[0], progress)
                    started -= len(jobs.popleft().answers) + 1
            while jobs:
                yield from self._finish(jobs[0], progress)
                jobs.popleft()
        finally:
            for job in jobs:
                for ticket in job.tickets():
                    ticket.cancel()

    def _is_too_far(self, ahead: int) -> bool:
        judges = self._cluster or self._workers
        return ahead > _AHEAD + _AHEAD_EACH * (judges.size if judges else 0)

    def _start(self, source: Source, select: Selector | None) -> _Job:
        dependencies = Dependencies(source)
        wanted = select(source) if select else None
        shown, listed = selected(source, wanted) if wanted else (source, dependencies.listed)
        chains: list[list[int]] = []
        for position in sorted(dependencies.in_order_of_use(listed)):
            if not dependencies.continues(position):
                chains.append([])
            chains[-1].append(position)
        answers: dict[int, Judgement | _Pending] = {}
        for chain in chains:
            answers.update(zip(chain, self._ask([dependencies.steps[one] for one in chain]), strict=True))
        return _Job(source, shown, listed, dependencies, answers)

    def _finish(self, job: _Job, progress: Progress | None) -> Iterator[Source | Result]:
        total = len(job.answers)

        def first_judgement(position: int) -> Judgement:
            judgement = self._await(job.answers[position])
            job.answers[position] = judgement
            if progress:
                progress(job.whole, next(decided), total)
            return judgement

        decided = iter(range(1, total + 1))
        if progress:
            progress(job.whole, 0, total)
        result_at = Settlement(job.whole, job.dependencies, first_judgement, self._judge_now).result
        shown, listed = job.shown, job.listed
        kept = [
            number
            for number, position in enumerate(listed)
            if not job.dependencies.steps[position].tentative or result_at(position).verdict in _DECIDED
        ]
        if len(kept) < len(listed):
            shown, listed = narrowed(shown, set(kept)), [listed[number] for number in kept]
        yield shown
        for step, position in zip(shown.steps, listed, strict=True):
            result = result_at(position)
            yield result if result.step is step else replace(result, step=step)

    def _ask(self, chain: Sequence[Step], urgent: bool = False) -> list[Judgement | _Pending]:
        looked_up = [self._look_up(step) for step in chain]
        unknown = [
            step for step, found in zip(chain, looked_up, strict=True) if not isinstance(found, Judgement)
        ]
        self.judged += len(unknown)
        tickets = iter(self._judges().submit(unknown, urgent) if unknown else ())
        return [
            found if isinstance(found, Judgement) else _Pending(step, next(tickets), found)
            for step, found in zip(chain, looked_up, strict=True)
        ]

    def _look_up(self, step: Step) -> Judgement | bytes | None:
        """Its judgement if that needs no judge, or else its key in the cache."""
        try:
            if (judgement := without_judges(step)) or (cache := self.cache) is None:
                return judgement
            key = step_key(step)
            judgement = cache.get(key, places_cited(step))
        except RecursionError:
            return TOO_DEEP
        self.recalled += judgement is not None
        return judgement or key

    def _await(self, answer: Judgement | _Pending) -> Judgement:
        if isinstance(answer, Judgement):
            return answer
        judgement, is_complete = answer.ticket.result()
        if self._cache and answer.key and is_complete:
            self._cache.put(answer.key, judgement, places_cited(answer.step))
        return judgement

    def _judge_now(self, step: Step) -> Judgement:
        return self._await(*self._ask([step], urgent=True))

    def _judges(self) -> Judges:
        if self.settings.scheduler is not None and self._cluster is None:
            from symverify.check.run.cluster import Cluster

            self._cluster = Cluster(self.settings, self.workers)
        return self._cluster or self.workers


def _is_decided(job: _Job) -> bool:
    return all(ticket.done() for ticket in job.tickets())
