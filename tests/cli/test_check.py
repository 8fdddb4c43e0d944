import json
import os
from pathlib import Path

import pytest

from symverify.version import __version__
from tests.cli.samples import FALSE, SCRIPT, SUSPECT, TRUE, UNDECIDED, claiming, listed, write


@pytest.mark.parametrize(
    ("text", "statuses"),
    [
        (TRUE, [0, 0, 0, 0]),
        (FALSE, [1, 1, 1, 1]),
        (SUSPECT, [0, 1, 1, 1]),
        (UNDECIDED, [0, 0, 1, 1]),
        ("No mathematics.", [0, 0, 0, 1]),
        (TRUE + r"\input{gone}", [0, 0, 0, 1]),
    ],
    ids=["true", "false", "suspect", "undecided", "empty", "part not read"],
)
def test_exit_status(symverify, text, statuses):
    Path("a.tex").write_text(text)
    options = [[], ["--fail-on", "suspect"], ["--fail-on", "unknown"], ["--strict"]]
    assert [symverify("check", "a.tex", *one).status for one in options] == statuses


def test_each_document_fails_as_its_own_configuration_says(symverify):
    write({"a/a.tex": SUSPECT, "b/b.tex": SUSPECT, "b/symverify.toml": 'fail-on = "suspect"'})
    assert [symverify("check", path).status for path in ("a", "b", ".")] == [0, 1, 1]
    assert symverify("check", "b", "--fail-on", "refuted").status == 0


def test_a_step_that_fails_the_run_is_shown(symverify):
    write({"a.tex": UNDECIDED, "symverify.toml": 'fail-on = "unknown"'})
    assert ": unknown: " in symverify("check", "a.tex", "--format", "concise").out


def test_a_configuration_from_outside_declares_and_replaces_the_projects_own(symverify):
    write({"p/a.tex": claiming(r"\sqrt{c^2} = c"), "p/symverify.toml": 'exclude = ["a.tex"]'})
    write({"review.toml": "declarations = ['let c \\in \\mathbb{N}']"})
    assert listed(symverify("check", "p", "--config", "review.toml", "--format", "json")) == [(3, "proved")]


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


def test_standard_input_takes_its_format_and_macros_from_a_name(symverify):
    write({"book/symverify.toml": 'macros = ["m.tex"]', "book/m.tex": r"\newcommand{\twice}[1]{2 #1}"})
    text = "Costs $5.\n\n    $$ 1 = 2 $$\n\n$$ x + x = \\twice{x} $$\n"
    outcome = symverify("check", "--stdin-filename", "book/new.md", "--format", "json", stdin=text)
    assert listed(outcome) == [(5, "proved")]
    assert json.loads(outcome.out)["steps"][0]["file"] == "book/new.md"


def test_a_named_file_is_excluded_only_by_force(symverify):
    write({"symverify.toml": 'exclude = ["drafts"]', "drafts/a.tex": FALSE})
    assert symverify("check", "drafts/a.tex").status == 1
    assert symverify("check", "drafts/a.tex", "--force-exclude").status == 0
    assert symverify("check", "--stdin-filename", "drafts/b.tex", "--force-exclude", stdin=FALSE).status == 0


def test_a_script_among_documents_runs_only_when_asked(symverify):
    write({"a.tex": TRUE, "proofs/a.py": "open('ran', 'w').close()\n" + SCRIPT})
    outcome = symverify("check", ".")
    assert outcome.status == 2
    assert "--scripts" in outcome.out and "--documents-only" in outcome.out
    assert symverify("check", ".", "proofs/a.py", "--documents-only").status == 0
    assert not Path("ran").exists()
    for asked in ([".", "--scripts"], ["proofs"], [".", "proofs/a.py"]):
        assert symverify("check", *asked).status == 0
        Path("ran").unlink()


def test_the_cache_is_the_users_own_unless_refused(symverify, monkeypatch, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    for name in ("SYMVERIFY_CACHE", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    Path("a.tex").write_text(FALSE)
    uncached = symverify("check", "a.tex", "--no-cache")
    assert os.listdir(home) == []
    assert symverify("check", "a.tex") == symverify("check", "a.tex") == uncached
    assert os.listdir() == ["a.tex"]
    assert list(home.rglob("*.sqlite"))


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
        (["check", "a.tex", "--scripts", "--documents-only"], "not allowed with"),
        (["check", "a.tex", "--stdin-filename", "b.tex"], "no other PATH"),
        (["check", "a.tex", "--config", "gone.toml"], "gone.toml"),
        (["check", "a.tex:5-3"], "must not come after"),
        (["check", "a.tex:1:3-5"], "FILE:FIRST-LAST"),
        (["check", "a.ipynb:3-5"], "FILE:CELL:FIRST-LAST"),
        (["check", ".:3-5"], "not a folder"),
        (["check", "a.tex", "--baseline", "gone.json"], "--write-baseline"),
        (["check", "a.tex:1-2", "--write-baseline", "b.json"], "whole files"),
        (["latex", "a.tex", "--check"], "name it with -o"),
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
