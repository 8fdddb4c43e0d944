"""Calling functions in worker processes that can be killed. A lost worker costs one call.

The pool has no thread, so that its process stays safe to fork: whoever waits for a result also hands out the
work and collects the answers. It serves one thread at a time.
"""

from __future__ import annotations

import os
import pickle
import sys
import time
import traceback
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, Generic, NamedTuple, TypeVar

from symverify.check.run.processes import prepare_worker, processor_time, ran_out_of_time, start_process
from symverify.check.run.settings import RunnerError

_WORK_WORTH_A_WORKER = 8
_LARGEST_BATCH = 16
_WORK_IN_A_LIFE = 2000
"""In steps. A worker is then replaced, so that what it remembers cannot pile up."""
_TICK_SECONDS = 0.25
_STARTING_SECONDS = 30
_PATIENCE = 1 if sys.platform == "win32" else 60
"""A time limit counts processor time, so that a busy machine changes no result. The clock on the wall, which
also stops a worker that only waits, allows this many times as long. Windows has only that clock."""

_Value = TypeVar("_Value")
_OUR_ENDS: weakref.WeakSet[Connection] = weakref.WeakSet()


def _close_our_ends() -> None:
    """A worker ends when its pipe closes, so no forked process may keep the other end open."""
    for connection in _OUR_ENDS:
        connection.close()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_close_our_ends)


class WorkerLostError(Exception):
    """The worker was killed during the call."""


class Task(NamedTuple):
    """A function of one argument. It must be importable by its name."""

    function: Callable[[Any], Any]
    modules: tuple[str, ...] = ()
    """What it imports late, to be loaded before its clock starts."""
    seconds: float | None = None
    weight: int = 1
    """Roughly what a call costs, in steps."""


class Call(Generic[_Value]):
    def __init__(self, pool: Pool, task: Task, argument: object) -> None:
        self.task = task
        self.argument = argument
        self.is_cancelled = False
        self._pool = pool
        self._outcome: tuple[_Value | None, BaseException | None] | None = None

    def done(self) -> bool:
        return self._outcome is not None

    def result(self) -> _Value:
        """Raises what the function raised, `TimeoutError` or `WorkerLostError`."""
        while self._outcome is None:
            self._pool.advance(_TICK_SECONDS)
        value, error = self._outcome
        if error is not None:
            raise error
        return value  # type: ignore[return-value]

    def cancel(self) -> None:
        self.is_cancelled = True

    def finish(self, value: _Value | None, error: BaseException | None = None) -> None:
        self._outcome, self.argument = (value, error), None


class _Worker:
    def __init__(self, memory: int, modules: tuple[str, ...]) -> None:
        self.connection, theirs = Pipe()
        _OUR_ENDS.add(self.connection)
        with theirs:
            self.process = start_process(_serve, (theirs, memory, modules), modules)
        self.calls: deque[Call[Any]] = deque()
        self.work_done = 0
        self.silent_seconds = 0.0

    def is_overdue(self) -> bool:
        seconds = self.calls[0].task.seconds
        grace = 0 if self.work_done else _STARTING_SECONDS
        return seconds is not None and self.silent_seconds > _PATIENCE * seconds + grace

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()


class Pool:
    """Starts as few processes as the work in sight is worth, and at most `size`."""

    def __init__(self, size: int, memory: int, modules: Iterable[str] = ()) -> None:
        """Every worker loads `modules`, besides those of the tasks that it is started for."""
        self.size = size
        self._memory = memory
        self._modules = dict.fromkeys(modules)
        self._workers: list[_Worker] = []
        self._queue: deque[list[Call[Any]]] = deque()
        self._queued_weight = 0

    def submit(self, task: Task, arguments: Sequence[object], urgent: bool = False) -> list[Call[Any]]:
        """One worker makes these calls, in order. They start at the next `advance`, or wait for a result."""
        self._modules |= dict.fromkeys(task.modules)
        calls: list[Call[Any]] = [Call(self, task, argument) for argument in arguments]
        self._enqueue(calls, urgent)
        return calls

    def advance(self, seconds: float = 0) -> None:
        """Hand out work, and collect the answers that come within so long."""
        self._hand_out()
        busy = {worker.connection: worker for worker in self._workers if worker.calls}
        if not busy:
            return
        start = time.monotonic()
        ready = wait(list(busy), seconds)
        # A run that was suspended has not been waiting.
        waited = min(time.monotonic() - start, seconds)
        for connection, worker in busy.items():
            worker.silent_seconds += waited
            if connection in ready:
                self._collect(worker)
            elif worker.is_overdue():
                self._lose(worker, TimeoutError())
        self._hand_out()

    def start_worker(self) -> None:
        """If the system allows no more, the pool goes on with those that it has."""
        try:
            self._workers.append(_Worker(self._memory, tuple(self._modules)))
        except OSError as error:
            if not self._workers:
                raise RunnerError(f"cannot start a worker process: {error.strerror or error}") from None
            self.size = len(self._workers)

    def close(self) -> None:
        while self._queue:
            for call in self._queue.pop():
                call.finish(None, WorkerLostError())
        self._queued_weight = 0
        while self._workers:
            worker = self._workers.pop()
            worker.end()
            for call in worker.calls:
                call.finish(None, WorkerLostError())

    def _enqueue(self, calls: list[Call[Any]], urgent: bool) -> None:
        if calls:
            self._queued_weight += _weight(calls)
            (self._queue.appendleft if urgent else self._queue.append)(calls)

    def _hand_out(self) -> None:
        while self._queue:
            if all(call.is_cancelled for call in self._queue[0]):
                self._queued_weight -= _weight(self._queue.popleft())
            elif worker := self._free_worker():
                self._send(worker, self._next_batch())
            else:
                return

    def _free_worker(self) -> _Worker | None:
        for worker in [worker for worker in self._workers if not worker.calls]:
            if worker.work_done < _WORK_IN_A_LIFE and worker.process.is_alive():
                return worker
            self._workers.remove(worker)
            worker.end()
        in_sight = self._queued_weight + sum(_weight(worker.calls) for worker in self._workers)
        if len(self._workers) >= self.size or in_sight <= _WORK_WORTH_A_WORKER * len(self._workers):
            return None
        self.start_worker()
        return None if self._workers[-1].calls else self._workers[-1]

    def _next_batch(self) -> list[Call[Any]]:
        """A batch shares its pickled trees. Batches shrink with the queue, so that workers end together."""
        room = min(_LARGEST_BATCH, self._queued_weight // (3 * self.size))
        batch = list(self._queue.popleft())
        while self._queue and self._queue[0][0].task == batch[0].task and _weight(batch) < room:
            batch += self._queue.popleft()
        self._queued_weight -= _weight(batch)
        return batch

    def _send(self, worker: _Worker, batch: list[Call[Any]]) -> None:
        task = batch[0].task
        try:
            parcel = pickle.dumps((task, [call.argument for call in batch]), pickle.HIGHEST_PROTOCOL)
        except RecursionError:
            batch = [call for call in batch if _is_portable(call)]
            parcel = pickle.dumps((task, [call.argument for call in batch]), pickle.HIGHEST_PROTOCOL)
        worker.calls.extend(batch)
        worker.silent_seconds = 0
        # Only an idle worker is written to, so this cannot wait for one that is itself waiting to write.
        with suppress(OSError):  # It died just now, which collecting will show.
            worker.connection.send_bytes(parcel)

    def _collect(self, worker: _Worker) -> None:
        worker.silent_seconds = 0
        while True:
            try:
                value, error = pickle.loads(worker.connection.recv_bytes())
            except (EOFError, OSError):
                worker.process.join(_STARTING_SECONDS)
                return self._lose(worker, TimeoutError() if ran_out_of_time(worker.process) else None)
            if isinstance(error, MemoryError):
                return self._lose(worker, error)
            worker.work_done += worker.calls[0].task.weight
            worker.calls.popleft().finish(value, error)
            if not worker.calls or not worker.connection.poll():
                return None

    def _lose(self, worker: _Worker, error: BaseException | None) -> None:
        """The call that it was making fails, and the rest of its batch goes to another worker."""
        self._workers.remove(worker)
        worker.end()
        worker.calls.popleft().finish(None, error or WorkerLostError())
        self._enqueue(list(worker.calls), urgent=True)


def _weight(calls: Sequence[Call[Any]]) -> int:
    return len(calls) * calls[0].task.weight if calls else 0


def _is_portable(call: Call[Any]) -> bool:
    """A call whose argument is nested too deeply to be pickled fails."""
    try:
        pickle.dumps([[call.argument]], pickle.HIGHEST_PROTOCOL)
    except RecursionError as error:
        call.finish(None, error)
    return not call.done()


def _serve(connection: Connection, memory: int, modules: tuple[str, ...]) -> None:
    """A worker's life. It answers each call by itself, so that the parent knows which one killed it."""
    prepare_worker(memory, modules)
    with suppress(EOFError, OSError):  # The parent is gone.
        while True:
            task, arguments = pickle.loads(connection.recv_bytes())
            for argument in arguments:
                connection.send_bytes(_answer(task, argument))


def _answer(task: Task, argument: object) -> bytes:
    try:
        with processor_time(task.seconds):
            value = task.function(argument)
        return pickle.dumps((value, None), pickle.HIGHEST_PROTOCOL)
    except Exception as error:
        if isinstance(error, (MemoryError, RecursionError)):
            return pickle.dumps((None, type(error)()))
        error.add_note("".join(traceback.format_exception(error)))
        with suppress(Exception):
            parcel = pickle.dumps((None, error))
            pickle.loads(parcel)
            return parcel
        return pickle.dumps((None, RuntimeError(f"{type(error).__name__}: {error}")))
