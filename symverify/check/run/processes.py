"""Starting a worker process, and confining it once it runs."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import sys
import threading
import types
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from symverify.check.run.settings import RECURSION_LIMIT
from symverify.core.limits import GC_THRESHOLDS

_STARTING = threading.Lock()
_LONGEST_SECONDS = 1e6
_PACKAGE_PARENT = str(Path(__file__).parents[3])


def start_process(
    target: Callable[..., None], arguments: tuple[Any, ...], modules: Iterable[str]
) -> BaseProcess:
    """A process that will need `modules`. Before a fork they are imported here, once for all workers."""
    if _can_fork():
        for module in modules:
            import_module(module)
    # Asked again, since an import can start threads.
    forks = _can_fork()
    context: Any = multiprocessing.get_context("fork" if forks else "spawn")
    process: BaseProcess = context.Process(target=target, args=arguments, daemon=True)
    with _STARTING, ExitStack() as stack:
        # A daemon, such as a Dask worker, may have no children. Ours end by themselves when it does.
        stack.enter_context(_replaced(multiprocessing.current_process(), "daemon", False))
        if not forks:
            stack.enter_context(_without_the_users_modules())
        process.start()
    return process


def _can_fork() -> bool:
    """Forking is quickest, but safe only on Linux and with no other thread, not even a native library's."""
    if sys.platform != "linux" or os.environ.get("SYMVERIFY_START_METHOD") == "spawn":
        return False
    try:
        return len(os.listdir("/proc/self/task")) == 1
    except OSError:
        return False


@contextmanager
def _without_the_users_modules() -> Iterator[None]:
    """A spawned process would import from the current folder, and run its parent's main module again."""
    here = os.path.realpath(os.curdir)
    first = [entry for entry in sys.path[:1] if os.path.realpath(entry) != here]
    path = first + [entry for entry in sys.path[1:] if entry not in ("", os.curdir)]
    main, safe_path = sys.modules["__main__"], os.environ.get("PYTHONSAFEPATH")
    sys.modules["__main__"], os.environ["PYTHONSAFEPATH"] = types.ModuleType("__main__"), "1"
    try:
        is_checkout = os.path.realpath(_PACKAGE_PARENT) == here
        with _replaced(sys, "path", sys.path if is_checkout else path):
            yield
    finally:
        sys.modules["__main__"] = main
        del os.environ["PYTHONSAFEPATH"]
        if safe_path is not None:
            os.environ["PYTHONSAFEPATH"] = safe_path


@contextmanager
def _replaced(owner: object, name: str, value: object) -> Iterator[None]:
    before = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, before)


def prepare_worker(memory: int, modules: Iterable[str] = ()) -> None:
    """Runs first in each worker, and off any step's clock."""
    # Ctrl-C reaches every process of a terminal. The parent ends its workers itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Python's handlers cannot interrupt native code; the default action can.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
    for library in ("OPENBLAS", "OMP", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    gc.set_threshold(*GC_THRESHOLDS)
    for module in modules:
        import_module(module)
    gc.freeze()
    sys.setrecursionlimit(RECURSION_LIMIT)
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
def processor_time(seconds: float | None) -> Iterator[None]:
    """The system ends this process after so much work, even in native code and even if its parent is gone."""
    if sys.platform == "win32" or seconds is None:
        yield
        return
    signal.setitimer(signal.ITIMER_PROF, min(seconds, _LONGEST_SECONDS))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def ran_out_of_time(process: BaseProcess) -> bool:
    return sys.platform != "win32" and process.exitcode == -signal.SIGPROF
