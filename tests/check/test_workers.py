import multiprocessing
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from symverify.check import Checker, Inputs, Settings
from symverify.report.records import json_document
from tests.check.making import REALS, source_of, steps_of, true_steps

CHAPTER = Path(__file__).parents[2] / "benchmarks" / "chapter.tex"


def results(checker, steps):
    [checked] = checker.check([source_of(*steps)])
    return checked.results


def test_a_step_that_needs_no_judge_starts_no_worker():
    before = set(multiprocessing.active_children())
    with Checker(Settings(jobs=2)) as checker:
        assert results(checker, steps_of("c := a + b", REALS))[0].verdict == "given"
        assert set(multiprocessing.active_children()) <= before


def test_a_bug_costs_one_step_but_raises_when_debugging(shared_workers, monkeypatch):
    good, bad = true_steps(2)
    steps = [replace(bad, readings=(replace(bad.readings[0], claims=None),)), good]
    with Checker() as checker:
        with pytest.raises(TypeError):
            results(checker, steps)
        monkeypatch.delenv("SYMVERIFY_DEBUG")
        failed, proved = results(checker, steps)
    assert "a bug in symverify" in failed.judgement.message
    assert proved.verdict == "proved"


def test_the_json_is_the_same_with_one_job_or_two_and_a_cold_or_warm_cache(tmp_path):
    for number, section in enumerate(CHAPTER.read_text("utf-8").split("\\section")[1:4]):
        lines = section.splitlines(keepends=True)
        undeclared = "".join(line for line in lines if not line.startswith("%"))
        (tmp_path / f"{number}.tex").write_text(
            "\\section" + (section if number % 2 else undeclared), "utf-8"
        )

    def report(**settings):
        with Checker(Settings(**settings)) as checker:
            text = "".join(json_document(checker.stream(checker.read(Inputs([str(tmp_path)])))))
            return text, checker.judged > 0

    alone = report(jobs=1)
    assert alone[0].count('"verdict"') > 15
    assert report(jobs=2, cache=tmp_path / ".cache") == alone
    assert report(jobs=2, cache=tmp_path / ".cache") == (alone[0], False)


def test_the_documents_of_a_folder_are_read_by_the_workers(tmp_path, shared_workers, monkeypatch):
    for name in "ab":
        (tmp_path / f"{name}.tex").write_text(rf"\[ {name} + {name} = 2{name} \]")
    with Checker(Settings(jobs=1)) as checker:
        here = list(checker.read(Inputs([str(tmp_path)])))
    monkeypatch.setattr("symverify.check.run.reading.Reader._read_here", lambda *_: pytest.fail("read here"))
    with Checker(Settings(jobs=2)) as checker:
        assert list(checker.read(Inputs([str(tmp_path)]))) == here


def test_a_book_is_read_by_a_worker_even_with_one_job(tmp_path, monkeypatch):
    (tmp_path / "book.tex").write_text(r"First \[ a + a = 2a \] and then \[ b + b = 2b \]")
    with Checker(Settings(jobs=1)) as checker:
        here = list(checker.read(Inputs([str(tmp_path)])))
    monkeypatch.setattr("symverify.check.run.reading._PIECES_OF_A_BOOK", 3)
    monkeypatch.setattr("symverify.check.run.reading.Reader._read_here", lambda *_: pytest.fail("read here"))
    with Checker(Settings(jobs=1)) as checker:
        assert list(checker.read(Inputs([str(tmp_path)]))) == here


def test_a_spawned_worker_needs_no_main_guard_and_imports_nothing_from_the_current_folder(tmp_path):
    program = """
import pathlib, symverify.api, symverify.check.run.workers
for module in ("signal", "random", "pickle", "struct", "fractions", "mpmath"):
    pathlib.Path(f"{module}.py").write_text("open('ran', 'w').close()")
print(symverify.check_latex("x + x = 2x")[0].verdict)
"""
    (tmp_path / "plain.py").write_text(program)
    environment = {**os.environ, "SYMVERIFY_START_METHOD": "spawn"}
    run = subprocess.run(
        [sys.executable, "plain.py"],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (run.stdout, run.stderr) == ("proved\n", "")
    assert not (tmp_path / "ran").exists()
