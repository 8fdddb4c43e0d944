import json
import os
from pathlib import Path

import pytest

from symverify.cli.output import write
from symverify.version import __version__
from tests.cli.samples import FALSE, SCRIPT, TRUE, UNDECIDED


@pytest.mark.parametrize(
    ("text", "usual", "strict"),
    [(TRUE, 0, 0), (FALSE, 1, 1), (UNDECIDED, 0, 1), ("No mathematics.", 0, 1)],
    ids=["true", "false", "undecided", "empty"],
)
def test_exit_status(symverify, text, usual, strict):
    Path("a.tex").write_text(text)
    assert symverify("check", "a.tex").status == usual
    assert symverify("check", "a.tex", "--strict").status == strict


def test_json_holds_the_verdicts_in_source_order(symverify):
    Path("a.tex").write_text(TRUE)
    Path("b.tex").write_text(FALSE)
    report = json.loads(symverify("check", "b.tex", "--format", "json", "a.tex").out)
    false, true = report["steps"]
    assert report["schema"] == 1
    assert [false[key] for key in ("file", "cell", "line", "column")] == ["b.tex", None, 3, 14]
    assert (false["verdict"], set(false["counterexample"])) == ("refuted", {"a", "b"})
    assert [true[key] for key in ("verdict", "conditions", "counterexample", "hint")] == [
        "proved",
        [],
        None,
        None,
    ]


@pytest.mark.parametrize("format", ["text", "concise", "github", "json", "jsonl", "html"])
def test_a_missing_file_is_named_and_the_others_are_checked(symverify, format):
    Path("a.tex").write_text(FALSE)
    outcome = symverify("check", "gone.tex", "a.tex", "--format", format)
    assert outcome.status == 2
    assert "refuted" in outcome.out
    assert "gone.tex" in (outcome.err if format in ("json", "jsonl", "html") else outcome.out)


def test_a_formula_on_standard_input(symverify):
    outcome = symverify("check", "-", stdin=r"\sin^2 x + \cos^2 x = 1")
    assert outcome == (0, "1 step in 1 file: 1 proved.\n", "")


def test_documents_only_runs_no_script(symverify):
    Path("a.py").write_text("open('ran', 'w').close()\n" + SCRIPT)
    assert "nothing was checked" in symverify("check", ".", "--documents-only").out
    assert not Path("ran").exists()
    assert "1 proved" in symverify("check", ".").out
    assert Path("ran").exists()


def test_the_cache_is_used_unless_refused(symverify):
    Path("a.tex").write_text(FALSE)
    uncached = symverify("check", "a.tex", "--no-cache")
    assert os.listdir() == ["a.tex"]
    assert symverify("check", "a.tex") == symverify("check", "a.tex") == uncached
    assert Path(".symverify_cache").is_dir()


def test_the_time_limit_costs_the_step_not_the_run(symverify):
    Path("a.tex").write_text(r"\[ \int_0^\infty \frac{\sin x^3}{1 + e^x} dx = \sum_{n=1}^\infty n^{-n} \]")
    outcome = symverify("check", "a.tex", "--time-limit", "0.001")
    assert outcome.status == 0
    assert "time limit of 0.001 s" in outcome.out


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "COMMAND"),
        (["check"], "PATH"),
        (["verify", "a.tex"], "invalid choice"),
        (["check", "a.tex", "--format", "xml"], "invalid choice"),
        (["check", "a.tex", "--jobs", "0"], "whole number from 1"),
        (["check", "a.tex", "--time-limit", "nan"], "expected seconds"),
        (["check", "a.tex", "--time-limit", "soon"], "expected seconds"),
        (["check", "-", "--watch"], "not standard input"),
        (["check", "a.tex", "-o", "no/such/report"], "cannot write no/such/report"),
        (["check", "a.tex", "-o", "."], "cannot write ."),
        (["latex", "a.tex", "--line-width", "3"], "whole number from 150"),
    ],
)
def test_a_wrong_call(symverify, arguments, complaint):
    Path("a.tex").write_text(TRUE)
    outcome = symverify(*arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert complaint in outcome.err


def test_version(symverify):
    assert symverify("--version") == (0, f"symverify {__version__}\n", "")


def test_colour_is_for_terminals_unless_forced(symverify, monkeypatch):
    Path("a.tex").write_text(FALSE)
    assert "\x1b" not in symverify("check", "a.tex").out
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b" in symverify("check", "a.tex").out
    symverify("check", "a.tex", "-o", "report")
    assert Path("report").read_text().startswith("refuted: ")


@pytest.mark.parametrize("output", ["a.tex", "part.tex", "link"])
def test_output_never_replaces_what_is_being_checked(symverify, output):
    Path("a.tex").write_text(r"\input{part}")
    Path("part.tex").write_text(TRUE)
    Path("link").symlink_to("part.tex")
    outcome = symverify("latex", "a.tex", "-o", output, "--no-cache")
    assert outcome.status == 2
    assert (Path("a.tex").read_text(), Path("part.tex").read_text()) == (r"\input{part}", TRUE)
    assert sorted(os.listdir()) == ["a.tex", "link", "part.tex"]


def test_a_run_cut_short_leaves_the_old_output_whole():
    def pieces():
        yield "new"
        raise KeyboardInterrupt

    Path("report").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write(pieces(), "report")
    assert (os.listdir(), Path("report").read_text()) == (["report"], "old")
