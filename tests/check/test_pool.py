"""The pool, with plain functions in place of the judges."""

import multiprocessing
import operator
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from symverify.check import RunnerError
from symverify.check.run import pool as pools
from symverify.check.run.pool import Pool, Task, WorkerLostError

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
RUNAWAY = partial(pow, 10, 10**10)


def task(seconds=None):
    return Task(operator.call, seconds=seconds)


def outcomes(pool, *functions, seconds=None):
    found = []
    for call in pool.submit(task(seconds), functions):
        try:
            found.append(call.result())
        except Exception as error:
            found.append(type(error))
    return found


@pytest.fixture
def pool():
    with closing(Pool(2, 300 << 20)) as made:
        yield made


@pytest.mark.parametrize("method", ["", "spawn"])
def test_a_runaway_killed_or_faulty_call_costs_only_itself(pool, method, monkeypatch):
    monkeypatch.setenv("SYMVERIFY_START_METHOD", method)
    functions = int, RUNAWAY, int, partial(os._exit, 9), partial(divmod, 1, 0), int
    assert outcomes(pool, *functions, seconds=0.1) == [
        0,
        TimeoutError,
        0,
        WorkerLostError,
        ZeroDivisionError,
        0,
    ]


@linux_only
def test_the_time_limit_counts_work_and_a_worker_that_only_waits_is_stopped_later(pool):
    waits = partial(time.sleep, 0.1), partial(time.sleep, 600)
    assert outcomes(pool, *waits, seconds=0.02) == [None, TimeoutError]


@linux_only
def test_the_memory_limit_stops_only_a_call_that_passes_it(pool):
    stopped, finished = outcomes(pool, partial(bytearray, 600 << 20), partial(bytearray, 2 << 20))
    assert (stopped, len(finished)) == (MemoryError, 2 << 20)


def test_an_argument_too_deep_to_send_costs_only_itself(pool):
    deep = []
    for _ in range(100_000):
        deep = [deep]
    assert outcomes(pool, int, partial(len, deep), int) == [0, RecursionError, 0]


def test_a_worker_killed_while_idle_costs_nothing(pool):
    [first] = outcomes(pool, os.getpid)
    [worker] = [child for child in multiprocessing.active_children() if child.pid == first]
    worker.kill()
    worker.join()
    assert outcomes(pool, int) == [0]


def test_a_group_stays_on_one_worker_and_a_second_starts_only_for_enough_work(pool):
    def workers_of(*sizes):
        groups = [pool.submit(task(), [os.getpid] * size) for size in sizes]
        return [{call.result() for call in group} for group in groups]

    first, second = workers_of(3, 3)
    assert first == second
    first, second = workers_of(30, 30)
    assert (len(first), len(second), len(first | second)) == (1, 1, 2)
    pool.close()
    assert not (first | second) & {child.pid for child in multiprocessing.active_children()}


def test_a_worker_is_replaced_after_its_share_of_calls(pool, monkeypatch):
    monkeypatch.setattr(pools, "_WORK_IN_A_LIFE", 2)
    assert len({*outcomes(pool, os.getpid, os.getpid), *outcomes(pool, os.getpid)}) == 2


def test_a_cancelled_call_is_not_made_and_an_urgent_one_goes_first(pool, tmp_path):
    [cancelled] = pool.submit(task(), [(tmp_path / "made").touch])
    [usual] = pool.submit(task(), [time.monotonic_ns])
    [urgent] = pool.submit(task(), [time.monotonic_ns], urgent=True)
    cancelled.cancel()
    assert usual.result() > urgent.result()
    assert not (tmp_path / "made").exists()


def test_a_process_with_a_thread_is_not_forked(pool, monkeypatch):
    monkeypatch.setattr(os, "fork", lambda: pytest.fail("forked"))
    stop = threading.Event()
    threading.Thread(target=stop.wait).start()
    try:
        assert outcomes(pool, int) == [0]
    finally:
        stop.set()


def test_a_system_that_allows_no_process_is_a_message(pool, monkeypatch):
    def refuse(*_):
        raise BlockingIOError(11, "Resource temporarily unavailable")

    monkeypatch.setattr(pools, "start_process", refuse)
    with pytest.raises(RunnerError, match="temporarily unavailable"):
        pool.submit(task(), [int])[0].result()


_RUNAWAY = """
import operator, os, signal, sys
from contextlib import closing
from functools import partial
from symverify.check.run.pool import Pool, Task
signal.signal(signal.SIGINT, signal.default_int_handler)
with closing(Pool(1, 1 << 30)) as pool:
    task = Task(operator.call, seconds=float(sys.argv[1]))
    for call in pool.submit(task, [os.getpid, partial(pow, 10, 10**10)]):
        print(call.result(), flush=True)
"""


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@linux_only
@pytest.mark.parametrize(("stop", "seconds"), [(signal.SIGINT, "60"), (signal.SIGKILL, "0.3")])
def test_no_worker_outlives_an_interrupted_or_killed_run(stop, seconds):
    command = [sys.executable, "-c", _RUNAWAY, seconds]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
        worker = int(run.stdout.readline())
        run.send_signal(stop)
        run.wait(30)
    deadline = time.monotonic() + 20
    while is_running(worker) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_running(worker)
