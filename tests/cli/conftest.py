import io
import sys
from typing import NamedTuple

import pytest

from symverify.cli import main
from tests.check.sharing import shared_workers, standing_workers  # noqa: F401


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def folder(tmp_path, tmp_path_factory, monkeypatch):
    """An empty current folder, with nothing in the environment that changes the output."""
    monkeypatch.chdir(tmp_path)
    for name in ("NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SYMVERIFY_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("TERM", "xterm")
    return tmp_path


@pytest.fixture
def symverify(capsys, monkeypatch, shared_workers):  # noqa: F811
    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        try:
            status = main(arguments)
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run
