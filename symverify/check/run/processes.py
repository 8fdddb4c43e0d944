"""Starting a worker process, and confining it once it runs."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import sys
import threading
import types
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.context import SpawnContext, SpawnProcess
from pathlib import Path
from typing import Any, Literal

from symverify.core.limits import YOUNG_OBJECTS

_STARTING = threading.Lock()
_RECURSION_LIMIT = 5000
_LONGEST_SECONDS = 1e6

Phase = Literal["verdict", "hint"]
_TIMERS: dict[Phase, tuple[int, int]] = {}
if sys.platform != "win32":
    _TIMERS["verdict"] = signal.ITIMER_PROF, signal.SIGPROF
    _TIMERS["hint"] = signal.ITIMER_VIRTUAL, signal.SIGVTALRM


def worker_context() -> Any:
    """Forking is quickest, but safe only on Linux and while there is no other thread."""
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    method = os.environ.get("SYMVERIFY_START_METHOD") or ("fork" if can_fork else "spawn")
    if method == "spawn":
        return _Spawn()
    import symverify.check.decide.policy  # noqa: F401  Loaded once, for every worker to come.

    return _Fork()


@contextmanager
def _as_parent() -> Iterator[None]:
    """Lets a daemon, such as a Dask worker, have children. Ours end by themselves when it does."""
    process = multiprocessing.current_process()
    with _STARTING:
        was_daemon, process.daemon = process.daemon, False
        try:
            yield
        finally:
            process.daemon = was_daemon


class _SpawnedWorker(SpawnProcess):
    def start(self) -> None:
        self.daemon = True
        with _as_parent():
            # A spawned process runs its parent's main module again, and that may be a user's script.
            main, sys.modules["__main__"] = sys.modules["__main__"], types.ModuleType("__main__")
            try:
                super().start()
            finally:
                sys.modules["__main__"] = main


class _Spawn(SpawnContext):
    Process = _SpawnedWorker


if sys.platform != "win32":
    from multiprocessing.context import ForkContext, ForkProcess

    class _ForkedWorker(ForkProcess):
        def start(self) -> None:
            self.daemon = True
            with _as_parent():
                super().start()

    class _Fork(ForkContext):
        Process = _ForkedWorker


def prepare_worker(memory: int) -> None:
    """Runs first in each worker, and off any step's clock."""
    # Python's handlers cannot interrupt native code; the default action can.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    for library in ("OPENBLAS", "OMP", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    import symverify.check.decide.policy  # noqa: F401

    sys.setrecursionlimit(_RECURSION_LIMIT)
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
    _limit_memory(memory)


def _limit_memory(allowance: int) -> None:
    """Beyond what the process starts with. Only Linux enforces such a limit."""
    if sys.platform == "linux":
        import resource

        with suppress(OSError, ValueError):
            in_use = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
            _, hard = resource.getrlimit(resource.RLIMIT_DATA)
            resource.setrlimit(resource.RLIMIT_DATA, (in_use + allowance, hard))


@contextmanager
def processor_time(seconds: float, phase: Phase) -> Iterator[None]:
    """The system ends this process after so much work, even in native code and even if its parent is gone."""
    if sys.platform == "win32":
        yield
        return
    timer, alarm = _TIMERS[phase]
    signal.signal(alarm, signal.SIG_DFL)
    signal.setitimer(timer, min(seconds, _LONGEST_SECONDS))
    try:
        yield
    finally:
        signal.setitimer(timer, 0)


def phase_out_of_time(exit_code: int) -> Phase | None:
    """Each phase has a timer of its own, so a worker's last signal tells which one ran out."""
    return next((phase for phase, (_, alarm) in _TIMERS.items() if exit_code == -alarm), None)
