import os
import signal
import socket

import pytest

from symverify.check import Checker, RunnerError, Settings
from symverify.check.run import cluster
from symverify.core.verdict import Result
from tests.check.making import REALS, source_of, steps_of, true_steps

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def loopback():
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None, "silence_logs": 50}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as started:
        yield started


def test_a_cluster_gives_the_same_results(loopback, shared_workers):
    source = source_of(*true_steps(3), *steps_of("a + a = 3a = 2a", REALS))
    with Checker(Settings(jobs=1)) as here, Checker(Settings(scheduler=loopback.scheduler_address)) as there:
        assert list(there.check([source])) == list(here.check([source]))


def test_killing_a_worker_of_the_cluster_loses_no_step(loopback):
    steps = true_steps(30)
    victim = next(iter(loopback.workers.values())).process.process
    verdicts = []
    with Checker(Settings(scheduler=loopback.scheduler_address)) as checker:
        for event in checker.stream([source_of(*steps)]):
            if isinstance(event, Result):
                verdicts.append(event.verdict)
                if len(verdicts) == 1:
                    os.kill(victim.pid, signal.SIGKILL)
    assert not victim.is_alive()
    assert verdicts == ["proved"] * 30


def test_a_cluster_keeps_the_limits(loopback):
    source = source_of(*steps_of(r"\int_0^\infty \frac{\sin x^3}{1+e^x}dx = \sum_{n=1}^\infty n^{-n}"))
    with Checker(Settings(scheduler=loopback.scheduler_address, seconds=1e-4)) as checker:
        [[result]] = checker.check([source])
    assert result.judgement.message == "stopped at the time limit of 0.0001 s"


def test_another_version_on_the_workers_is_refused(loopback, monkeypatch):
    monkeypatch.setattr(cluster, "program_digest", lambda: b"another")
    settings = Settings(scheduler=loopback.scheduler_address)
    with Checker(settings) as checker, pytest.raises(RunnerError, match="another version"):
        list(checker.check([source_of(*true_steps(1))]))


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with Checker(Settings(scheduler=address)) as checker, pytest.raises(RunnerError, match=address):
            list(checker.check([source_of(*true_steps(1))]))
