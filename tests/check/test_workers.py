import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import time
from concurrent.futures import Future
from contextlib import closing
from pathlib import Path

import pytest
from pebble import ProcessPool

from symverify.check import Checker, Settings
from symverify.check.run import workers
from tests.check.making import REALS, source_of, steps_of, true_steps, with_mishap

ROOT = Path(__file__).parent.parent.parent
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def results(checker, steps):
    [checked] = checker.check([source_of(*steps)])
    return checked.results


def verdicts(checker, steps):
    return [result.verdict for result in results(checker, steps)]


@pytest.fixture(params=[pytest.param("fork", marks=linux_only), "spawn"])
def start_method(request, monkeypatch):
    monkeypatch.setenv("SYMVERIFY_START_METHOD", request.param)


def test_a_runaway_or_killed_step_costs_only_itself(start_method):
    first, second, third, fourth = true_steps(4)
    steps = [with_mishap(first, pow, 10, 10**9), second, with_mishap(third, os._exit, 9), fourth]
    with Checker(Settings(jobs=1, seconds=0.7)) as checker:
        found = results(checker, steps)
    assert [result.verdict for result in found] == ["unknown", "proved", "unknown", "proved"]
    assert found[0].judgement.message == "stopped at the time limit of 0.7 s"
    assert "killed" in found[2].judgement.message


@linux_only
def test_the_time_limit_counts_work_and_a_worker_that_only_waits_is_stopped_later():
    held_up, stuck = true_steps(2)
    steps = [with_mishap(held_up, time.sleep, 0.6), with_mishap(stuck, time.sleep, 60)]
    with Checker(Settings(jobs=1, seconds=0.5)) as checker:
        assert verdicts(checker, steps) == ["proved", "unknown"]


@linux_only
def test_the_memory_limit_stops_only_a_step_that_passes_it():
    greedy, modest = true_steps(2)
    steps = [with_mishap(greedy, bytearray, 600 << 20), with_mishap(modest, bytearray, 20 << 20)]
    with Checker(Settings(jobs=1, memory=300 << 20)) as checker:
        stopped, finished = results(checker, steps)
    assert stopped.judgement.message == "stopped at the memory limit of 300 MB"
    assert finished.verdict == "proved"


def started_since(before):
    return [child for child in multiprocessing.active_children() if child not in before]


def test_a_worker_killed_while_idle_costs_nothing():
    before = multiprocessing.active_children()
    with Checker(Settings(jobs=1)) as checker:
        assert verdicts(checker, true_steps(1)) == ["proved"]
        [worker] = started_since(before)
        worker.kill()
        worker.join()
        assert verdicts(checker, true_steps(2)) == ["proved", "proved"]


def test_the_steps_that_a_broken_pool_forgets_are_given_out_again(monkeypatch):
    with closing(workers.Workers(Settings(jobs=1))) as pool:
        with monkeypatch.context() as patch:
            patch.setattr(ProcessPool, "schedule", lambda self, *_, **__: self.stop() or Future())
            ticket = pool.submit(pickle.dumps(true_steps(1)[0]))
        assert ticket.result().judgement.verdict == "proved"


def test_a_pool_that_stalls_is_replaced(monkeypatch):
    with closing(workers.Workers(Settings(jobs=1))) as pool:
        with monkeypatch.context() as patch:
            patch.setattr(ProcessPool, "schedule", lambda *_, **__: Future())
            ticket = pool.submit(pickle.dumps(true_steps(1)[0]))
        pool._seconds_in_vain = 3600
        assert ticket.result().judgement.verdict == "proved"


def test_workers_start_as_they_are_needed_and_all_end():
    before = multiprocessing.active_children()
    with Checker(Settings(jobs=2)) as checker:
        verdicts(checker, steps_of("c := a + b", REALS))
        assert started_since(before) == []
        verdicts(checker, true_steps(2))
        assert len(started_since(before)) == 1
        verdicts(checker, true_steps(20))
        assert len(started_since(before)) >= 2
    assert started_since(before) == []


def test_any_number_of_workers_gives_the_same_results_in_the_same_order():
    steps = [*true_steps(10), *steps_of("(a + b)^2 = a^2 + b^2 = b^2 + a^2", REALS), *true_steps(10)]
    found = []
    for jobs in (1, 3):
        with Checker(Settings(jobs=jobs)) as checker:
            found.append(results(checker, steps))
    assert found[0] == found[1]
    assert [result.step for result in found[0]] == steps


def test_spare_cores_start_on_a_document_that_is_still_being_read(tmp_path):
    chain = r"\[ \frac{x}{x} " + "".join(f"= 1 + {n} - {n} " for n in range(14)) + r"= 2 \]"
    (tmp_path / "long.tex").write_text(chain)
    found = []
    for jobs in (1, 2):
        before = multiprocessing.active_children()
        with Checker(Settings(jobs=jobs)) as checker:
            [source] = checker.read([str(tmp_path / "long.tex")])
            assert bool(started_since(before)) == (jobs > 1)
            found += checker.check([source])
            assert checker.judged == 15
    assert found[0] == found[1]


@pytest.mark.parametrize("search", [lambda *_: pow(10, 10**9), lambda *_: 1 / 0], ids=["slow", "faulty"])
def test_the_search_for_the_slip_never_costs_the_verdict(search, monkeypatch):
    if sys.platform != "linux":
        pytest.skip("the patch reaches the worker by forking")
    monkeypatch.setenv("SYMVERIFY_START_METHOD", "fork")
    monkeypatch.setattr("symverify.check.decide.repairs.diagnose", search)
    monkeypatch.delenv("SYMVERIFY_DEBUG")
    with Checker(Settings(jobs=1, seconds=0.7)) as checker:
        [result] = results(checker, steps_of("a + a = 3a", REALS))
    assert (result.verdict, result.judgement.hint) == ("refuted", None)


def test_a_bug_costs_one_step_but_raises_when_debugging(monkeypatch):
    steps = [with_mishap(true_steps(1)[0], divmod, 1, 0)]
    with Checker(Settings(jobs=1)) as checker:
        with pytest.raises(ZeroDivisionError):
            results(checker, steps)
        monkeypatch.delenv("SYMVERIFY_DEBUG")
        assert "a bug in symverify" in results(checker, steps)[0].judgement.message


def test_a_script_needs_no_main_guard_where_there_is_no_fork(tmp_path):
    script = tmp_path / "plain.py"
    script.write_text("import symverify\nprint(symverify.check_latex('x + x = 2x')[0].verdict)\n")
    environment = {**os.environ, "SYMVERIFY_START_METHOD": "spawn"}
    run = subprocess.run(
        [sys.executable, script], env=environment, capture_output=True, text=True, timeout=60
    )
    assert (run.stdout, run.stderr) == ("proved\n", "")


_RUNAWAY = """
import multiprocessing
from symverify.check import Checker, Settings
from tests.check.making import *
first, second = true_steps(2)
with Checker(Settings(jobs=1, seconds={seconds})) as checker:
    for event in checker.stream([source_of(first, with_mishap(second, pow, 10, 10**10))]):
        if hasattr(event, "verdict"):
            print(multiprocessing.active_children()[0].pid, flush=True)
"""


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@linux_only
@pytest.mark.parametrize(("stop", "seconds"), [(signal.SIGINT, 60), (signal.SIGKILL, 2)])
def test_no_worker_outlives_an_interrupted_or_killed_run(stop, seconds):
    code = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = [sys.executable, "-c", code + _RUNAWAY.format(seconds=seconds)]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
        worker = int(run.stdout.readline())
        run.send_signal(stop)
        run.wait(30)
    deadline = time.monotonic() + 20
    while is_running(worker) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_running(worker)
