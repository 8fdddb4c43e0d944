"""Judging steps in processes that can be killed. A lost worker costs one `unknown` step."""

from __future__ import annotations

import contextlib
import math
import pickle
import sys
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, InvalidStateError, wait
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import Any, NamedTuple, Protocol

from pebble import CONSTS, ProcessExpired, ProcessPool

from symverify.check.run.processes import (
    Phase,
    phase_out_of_time,
    prepare_worker,
    processor_time,
    worker_context,
)
from symverify.check.run.settings import Settings, cores_at_hand, is_debugging, our_bug
from symverify.core.verdict import Judgement, Verdict

_STEPS_WORTH_A_WORKER = 8
_TASKS_IN_A_LIFE = 2000
"""A worker is then replaced, so that what the judges remember cannot pile up."""
_ATTEMPTS = 3
_SUPERVISION_SECONDS = 0.1
_STARTING_SECONDS = 30
_PATIENCE = 1 if sys.platform == "win32" else 6
"""The time limit counts processor time, so that a busy machine changes no verdict. The clock on the wall,
which also stops a worker that only waits, allows this many times as long. Windows has only that clock."""

# A pool takes this long to notice that it should stop, and every short run would wait for it.
CONSTS.sleep_unit = min(CONSTS.sleep_unit, 0.01)


class Answer(NamedTuple):
    judgement: Judgement
    is_complete: bool = True
    """False if the clock, the memory limit or an accident had a say, so that it must not be cached."""


class Ticket(Protocol):
    def done(self) -> bool: ...
    def result(self) -> Answer: ...
    def cancel(self) -> object: ...


class Judges(Protocol):
    size: int

    def submit(self, step: bytes, more_to_come: int = 0) -> Ticket:
        """Start on a pickled step."""

    def close(self) -> None: ...


class _Job(Future[Answer]):
    """A step on its way. Whoever waits for it also looks after the pools."""

    def __init__(self, step: bytes, supervise: Callable[[], None]) -> None:
        super().__init__()
        self.step = step
        self.with_hint = True
        self.attempts = _ATTEMPTS
        self.pool: ProcessPool | None = None
        self._supervise = supervise

    def result(self, timeout: float | None = None) -> Answer:
        while not self.done() and not wait([self], _SUPERVISION_SECONDS).done:
            self._supervise()
        return super().result()


class Workers:
    """Starts as few processes as the work in sight is worth, and all of `jobs` once there is more."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.size = 0
        self._jobs = settings.jobs or cores_at_hand()
        self._context = worker_context()
        self._pools: list[ProcessPool] = []
        self._undecided: dict[Future[Answer], _Job] = {}
        self._seconds_in_vain = 0.0
        self._lock = threading.RLock()
        self._is_closed = False

    def submit(self, step: bytes, more_to_come: int = 0) -> Future[Answer]:
        job = _Job(step, self._supervise)
        self._undecided[job] = job
        job.add_done_callback(self._undecided.pop)
        worth = min(self._jobs, math.ceil((len(self._undecided) + more_to_come) / _STEPS_WORTH_A_WORKER))
        if worth > self.size:
            self._start_pool(self._jobs if self.size else worth)
        self._run(job)
        return job

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        self._stop_pools()
        # A forked worker holds the pipes of the pools before its own, so the newest goes first.
        while self._pools:
            self._pools.pop().join()

    def _stop_pools(self) -> None:
        for pool in self._pools:
            pool.stop()  # type: ignore[no-untyped-call]

    def _start_pool(self, size: int) -> None:
        with self._lock:
            self.size = size
            arguments = (self.settings.memory,)
            self._pools.append(ProcessPool(size, _TASKS_IN_A_LIFE, prepare_worker, arguments, self._context))

    def _supervise(self) -> None:
        """A pool that breaks forgets its queue, and one whose worker is killed holding a lock stalls."""
        self._seconds_in_vain += _SUPERVISION_SECONDS
        if self._seconds_in_vain > _PATIENCE * self.settings.seconds + _STARTING_SECONDS:
            self._seconds_in_vain = 0
            self._stop_pools()
        for job in list(self._undecided.values()):
            if (pool := job.pool) is not None and not pool.active:
                self._retry(job, pool)

    def _retry(self, job: _Job, broken: ProcessPool) -> None:
        with self._lock:
            if job.pool is broken:
                job.attempts -= 1
                if job.attempts:
                    self._run(job)
                else:
                    self._give_up(job, BrokenProcessPool())

    def _run(self, job: _Job) -> None:
        seconds = self.settings.seconds
        with self._lock:
            if self._is_closed or job.done():
                return
            if not self._pools[-1].active:
                self._start_pool(self.size)
            pool = job.pool = self._pools[-1]
            try:
                arguments = (job.step, seconds, job.with_hint)
                running = pool.schedule(_judge, arguments, timeout=_PATIENCE * seconds)
            except RuntimeError:  # It broke just now.
                return
        running.add_done_callback(partial(self._finish, job, pool))
        job.add_done_callback(lambda _: running.cancel())  # type: ignore[no-untyped-call]

    def _finish(self, job: _Job, pool: ProcessPool, done: Future[Answer]) -> None:
        self._seconds_in_vain = 0
        try:
            _settle(job.set_result, done.result())
        except CancelledError:
            return
        except BrokenProcessPool:
            self._retry(job, pool)
        except Exception as error:
            if _out_of_time(error) == "hint":
                job.with_hint = False
                self._run(job)
            else:
                self._give_up(job, error)

    def _give_up(self, answer: Future[Answer], error: Exception) -> None:
        if _out_of_time(error):
            reason = f"stopped at the time limit of {self.settings.seconds:g} s"
        elif isinstance(error, MemoryError):
            reason = f"stopped at the memory limit of {self.settings.memory >> 20} MB"
        elif isinstance(error, ProcessExpired | BrokenProcessPool):
            reason = "the process that was checking it was killed, or ran out of memory"
        elif is_debugging():
            return _settle(answer.set_exception, error)
        else:
            reason = our_bug(error)
        return _settle(answer.set_result, Answer(Judgement(Verdict.UNKNOWN, reason), False))


def _out_of_time(error: Exception) -> Phase | None:
    if isinstance(error, ProcessExpired):
        return phase_out_of_time(error.exitcode)
    return "verdict" if isinstance(error, TimeoutError) else None


def _settle(setter: Callable[[Any], None], value: object) -> None:
    with contextlib.suppress(InvalidStateError):  # It was cancelled meanwhile.
        setter(value)


def _judge(step: bytes, seconds: float, with_hint: bool) -> Answer:
    """Runs in a worker. The search for a hint has a clock of its own, and never costs the verdict."""
    from symverify.check.decide import policy, repairs

    with processor_time(seconds, "verdict"):
        judgement, failure = policy.decide(pickle.loads(step))
    if failure is None:
        return Answer(judgement)
    if with_hint:
        survivable = MemoryError if is_debugging() else Exception
        with processor_time(seconds, "hint"), contextlib.suppress(survivable):
            return Answer(repairs.diagnose(judgement, failure))
    return Answer(judgement, is_complete=False)
