"""What shows only in a process of its own: pipes, terminals, signals and imports."""

import contextlib
import os
import re
import shlex
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import yaml

from symverify.cli import progress
from symverify.core.step import Source
from symverify.read.scan.formats import SUFFIXES
from tests.cli.samples import COMMAND, FALSE, TRUE, claiming

pty = pytest.importorskip("pty")


@contextlib.contextmanager
def running(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # A shell's background job ignores Ctrl-C, and its children would inherit that.
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([*COMMAND, *arguments], encoding="utf-8", **pipes | options) as process:
        deadline = threading.Timer(120, process.kill)
        deadline.start()
        try:
            yield process
        finally:
            deadline.cancel()
            process.kill()


def everything_from(terminal):
    shown = b""
    with contextlib.suppress(OSError):  # Linux reports the other end's closing as an error.
        while piece := os.read(terminal, 4096):
            shown += piece
    os.close(terminal)
    return shown.decode()


@pytest.fixture
def cached(symverify):
    """A document with a slip. A process that checks it starts no worker, and so costs little."""
    Path("a.tex").write_text(FALSE)
    symverify("check", "a.tex")


@pytest.mark.parametrize(("setting", "is_coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_a_terminal_gets_colour_unless_refused(cached, setting, is_coloured):
    ours, theirs = pty.openpty()
    with running("check", "a.tex", stdout=theirs, env=os.environ | setting):
        os.close(theirs)
        shown = everything_from(ours)
    assert "1 refuted" in shown
    assert ("\x1b[" in shown) == is_coloured


def test_a_long_run_shows_progress_on_a_terminal_and_wipes_it(monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "_REDRAW_SECONDS", 0)
    sources = [Source("a.tex"), Source("b\x07.tex")]
    ours, theirs = pty.openpty()
    with open(theirs, "w", encoding="utf-8") as terminal, open("log", "w") as log:
        for stream in (terminal, log):
            bar = progress.Progress(2, stream)
            for source in sources:
                bar.tick(source, 0, 0)
            bar.erase()
    shown = everything_from(ours)
    assert "━━━━━━━━━━··········  50%" in shown
    assert "\x07" not in shown
    assert shown.endswith("\r\x1b[K")
    assert Path("log").read_text() == ""


def test_a_closed_pipe_ends_the_run_quietly(cached):
    with running("check", "a.tex", "--format", "jsonl") as process:
        process.stdout.close()
        assert process.stderr.read() == ""
        assert process.wait() == 141


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_a_message(cached):
    with open("/dev/full", "w") as full, running("check", "a.tex", stdout=full) as process:
        [message] = process.stderr.readlines()
        assert (process.wait(), "cannot write to standard output" in message) == (2, True)


def test_no_module_is_imported_from_beside_a_document():
    Path("a.tex").write_text(TRUE)
    for module in ("signal", "random", "pickle", "struct", "tempfile", "fractions", "argparse", "mpmath"):
        Path(f"{module}.py").write_text("open('ran', 'w').close()")
    with running("check", "a.tex", env=os.environ | {"SYMVERIFY_START_METHOD": "spawn"}) as process:
        assert "1 proved" in process.stdout.read()
    assert not Path("ran").exists()


def test_a_pipe_gets_utf8_in_any_locale(cached):
    with running("check", "a.tex", env=os.environ | {"PYTHONIOENCODING": "ascii"}) as process:
        assert "(a - b)²" in process.stdout.read()


def test_a_cached_run_loads_no_heavy_library(cached):
    call = [sys.executable, "-X", "importtime", *COMMAND[1:], "check", "a.tex"]
    run = subprocess.run(call, capture_output=True, encoding="utf-8")
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in run.stderr.splitlines()}
    assert "1 refuted" in run.stdout
    assert "sqlite3" in loaded
    assert not loaded & {"sympy", "numpy", "mpmath", "flint", "z3", "jinja2", "multiprocessing", "pygls"}


def test_watch_checks_again_on_each_save_until_ctrl_c():
    Path("a.tex").write_text(r"\input{part}")
    Path("part.tex").write_text(TRUE)
    with running("check", "a.tex", "--watch", "--format", "concise", start_new_session=True) as process:
        assert process.stdout.readline() == "1 step in 1 file: 1 proved.\n"
        Path("draft").write_text(claiming("a = a", "b = b"))
        os.replace("draft", "part.tex")
        assert process.stdout.readline() == "2 steps in 1 file: 2 proved.\n"
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait() == 130
        # The pipe ends only once every worker has let go of it.
        assert "Traceback" not in process.stderr.read()


def test_the_pre_commit_hook_fails_on_a_slip(cached):
    (hook,) = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    program, *arguments = shlex.split(hook["entry"])
    assert all(re.search(hook["files"], f"a{end}") for one in SUFFIXES for end in (one, one.title()))
    assert not re.search(hook["files"], "a.py")
    installed = Path(sys.executable).with_name(program)
    assert subprocess.run([installed, *arguments, "a.tex"], capture_output=True).returncode == 1
