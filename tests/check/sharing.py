"""One set of workers for the tests that are not about workers, since each new one loads both judges."""

from contextlib import closing

import pytest

from symverify.check import Checker, Settings
from symverify.check.run.workers import Workers


class _Borrowed(Workers):
    def close(self):
        pass


@pytest.fixture(scope="module")
def standing_workers():
    workers = _Borrowed(Settings(jobs=1))
    with closing(workers.pool):
        yield workers


@pytest.fixture
def shared_workers(standing_workers, monkeypatch):
    """A checker with limits of its own still gets its own workers."""
    start = Checker.workers.fget

    def workers(checker):
        if checker.settings.seconds == standing_workers.settings.seconds:
            checker._workers = standing_workers
        return start(checker)

    monkeypatch.setattr(Checker, "workers", property(workers))
