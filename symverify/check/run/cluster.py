"""Judging steps on a Dask cluster. Each Dask thread keeps one local worker, so the limits are the same."""

from __future__ import annotations

import dataclasses
import pickle
import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError
from typing import Any, NamedTuple

from symverify.check.run.keys import program_digest
from symverify.check.run.settings import RunnerError, Settings
from symverify.check.run.workers import Answer, Ticket, Workers
from symverify.core.step import Step
from symverify.core.verdict import Judgement, Verdict

_CONNECT_SECONDS = 10
_EMPTY_SECONDS = 60
"""How long to wait on a cluster that has no workers."""
_this_thread = threading.local()


class Cluster:
    def __init__(self, settings: Settings, here: Workers) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise RunnerError("a scheduler needs Dask: install symverify with its `cluster` extra") from None
        self._here = here
        self._settings = dataclasses.replace(settings, jobs=1, cache=None, scheduler=None)
        try:
            self._client: Any = Client(  # type: ignore[no-untyped-call]
                settings.scheduler, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise RunnerError(f"cannot reach the scheduler at {settings.scheduler}: {error}") from None
        self.size = sum(self._client.nthreads().values())  # type: ignore[no-untyped-call]

    def submit(self, chain: Sequence[Step], urgent: bool = False) -> list[Ticket]:
        try:
            # As bytes, so that the versions are compared before any step is loaded.
            parcel = pickle.dumps(chain)
        except RecursionError:
            return self._here.submit(chain, urgent)
        arguments = parcel, self._settings, program_digest()
        future = self._client.submit(_judge_here, *arguments, pure=False, priority=int(urgent))
        return [_RemoteTicket(future, position) for position in range(len(chain))]

    def close(self) -> None:
        self._client.close()


class _RemoteTicket(NamedTuple):
    future: Any
    position: int

    def done(self) -> bool:
        return bool(self.future.done())

    def cancel(self) -> None:
        self.future.release()

    def result(self) -> Answer:
        from distributed import KilledWorker

        try:
            return self._wait()
        except KilledWorker:
            return Answer(Judgement(Verdict.UNKNOWN, "every worker that took this step was killed"), False)
        except ImportError as error:
            raise RunnerError(f"the cluster's workers need symverify installed: {error}") from None
        except (CancelledError, OSError) as error:
            raise RunnerError(f"lost the scheduler: {error}") from None

    def _wait(self) -> Answer:
        while True:
            try:
                return Answer(*self.future.result(timeout=_EMPTY_SECONDS)[self.position])
            except TimeoutError:
                if not self.future.client.nthreads():
                    raise RunnerError("the cluster has no workers") from None


def _judge_here(chain: bytes, settings: Settings, program: bytes) -> list[Answer]:
    if program != program_digest():
        raise RunnerError("the cluster's workers run another version of symverify")
    workers: Workers | None = getattr(_this_thread, "workers", None)
    if workers is None or workers.settings != settings:
        if workers is not None:
            workers.close()
        workers = _this_thread.workers = Workers(settings)
    return [ticket.result() for ticket in workers.submit(pickle.loads(chain))]
