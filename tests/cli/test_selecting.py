"""Listing only some steps: ranges of lines, a baseline, and what has changed since a commit."""

import json
from pathlib import Path

import pytest

from tests.cli.samples import FALSE, SCRIPT, SUSPECT, TRUE, UNDECIDED, claiming, commit, listed, write

JSON = "--format", "json"
OLD = claiming("a + a = 3a", r"1 + 1 \approx 3", r"a \approx b", "ab = ba")
CHAINS = claiming("\\frac{ab}{a}\n = b\n = \\frac{b b}{b}", "a + a\n = 3a\n = 2a")


@pytest.mark.parametrize("line", [4, 5, 8, 9])
def test_a_range_gives_the_records_of_a_whole_run(symverify, line):
    Path("a.tex").write_text(CHAINS)
    whole = json.loads(symverify("check", "a.tex", *JSON, "--no-cache").out)["steps"]
    [part] = json.loads(symverify("check", f"a.tex:{line}-{line}", *JSON, "--no-cache").out)["steps"]
    assert [part] == [step for step in whole if step["line"] == line]


def test_ranges_add_up_and_a_whole_file_wins(symverify):
    write({"a.tex": OLD, "b.tex": TRUE})
    assert [line for line, _ in listed(symverify("check", "a.tex:1-3", "b.tex", "a.tex:9", *JSON))] == [
        3,
        9,
        3,
    ]
    assert len(listed(symverify("check", "a.tex:1-3", ".", *JSON))) == 5
    assert symverify("check", "a.tex:4-9").status == 0


def test_a_range_in_a_notebook_names_its_cell(symverify):
    cells = [{"cell_type": "markdown", "source": f"$${math}$$"} for math in ("1 + 1 = 3", "2 + 2 = 4")]
    Path("a.ipynb").write_text(json.dumps({"nbformat": 4, "cells": cells}))
    assert listed(symverify("check", "a.ipynb:2:1-9", *JSON)) == [(1, "proved")]


def test_a_file_may_be_named_like_a_range(symverify):
    Path("a:1-2").mkdir()
    Path("a:1-2/a.tex").write_text(FALSE)
    assert symverify("check", "a:1-2").status == 1


def test_after_a_baseline_only_the_new_slip_is_reported_although_every_line_moved(symverify):
    write({"book/a.tex": OLD})
    assert symverify("check", ".", "--write-baseline", "baseline.json").status == 0
    commit()
    call = "check", "book", "--baseline", "baseline.json", "--fail-on", "suspect", "--format", "concise"
    assert symverify(*call).status == 0
    write({"book/a.tex": "A preface.\n\n" + OLD.replace("a + a", "a+a") + claiming(r"2 + 2 \approx 5")})
    outcome = symverify(*call)
    finding, last = outcome.out.splitlines()
    assert outcome.status == 1
    assert finding.startswith("book/a.tex:14:") and ": suspect: " in finding
    assert "3 hidden" in last


def test_an_entry_lapses_when_its_step_is_edited_copied_or_found_worse(symverify):
    root = r"\sqrt{c^2} = c"
    write({"a.tex": claiming("a + a = 3a"), "b.tex": FALSE, "c.tex": f"\\[ {root} + \\unheardof \\]"})
    symverify("check", ".", "--write-baseline", "baseline.json")
    write({"a.tex": claiming("a + a = 4a"), "b.tex": FALSE + FALSE})
    write({"c.tex": f"\\newcommand{{\\unheardof}}{{1}}\n% symverify: claim\n\\[ {root} + \\unheardof \\]"})
    outcome = symverify("check", ".", "--baseline", "baseline.json", *JSON)
    assert listed(outcome) == [(3, "refuted"), (6, "refuted"), (3, "refuted")]


def test_the_configuration_names_the_baseline_from_any_folder(symverify, monkeypatch):
    write({"book/part/a.tex": FALSE, "book/symverify.toml": 'baseline = "known.json"'})
    commit()
    symverify("check", "book", "--write-baseline", "book/known.json")
    assert symverify("check", ".").status == 0
    monkeypatch.chdir("book/part")
    assert symverify("check", "a.tex", "--strict").status == 0
    assert symverify("check", "a.tex", "--no-baseline").status == 1


def test_the_baseline_is_sorted_and_keeps_the_files_that_were_not_checked(symverify):
    write({"b.tex": SUSPECT, "a.tex": UNDECIDED, "c.tex": FALSE, "d.tex": FALSE})
    symverify("check", ".", "--write-baseline", "baseline.json")
    write({"c.tex": TRUE})
    Path("d.tex").unlink()
    symverify("check", "c.tex", "--write-baseline", "baseline.json")
    assert Path("baseline.json").read_text().splitlines() == [
        '{"symverify-baseline": 1, "findings": [',
        r'  {"file": "a.tex", "text": "a \\approx b", "level": "unknown"},',
        r'  {"file": "b.tex", "text": "1 + 1 \\approx 3", "level": "suspect"}',
        "]}",
    ]


def test_a_baseline_replaces_no_other_file_and_is_not_written_in_part(symverify):
    write({"a.tex": FALSE, "data.json": "[1]"})
    assert symverify("check", "a.tex", "--write-baseline", "data.json").status == 2
    assert symverify("check", "a.tex", "gone.tex", "--write-baseline", "new.json").status == 2
    assert (Path("data.json").read_text(), Path("new.json").exists()) == ("[1]", False)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("<<<<<<< HEAD", "line 1"),
        ("[]", "not written by"),
        ('{"symverify-baseline": 2}', "version is 2"),
        ('{"symverify-baseline": 1, "findings": [{}]}', "finding 1"),
    ],
)
def test_a_damaged_baseline_is_named(symverify, content, complaint):
    write({"a.tex": TRUE, "b.json": content})
    outcome = symverify("check", "a.tex", "--baseline", "b.json")
    assert outcome.status == 2
    assert "b.json" in outcome.err and complaint in outcome.err


def test_an_edited_definition_reports_the_untouched_step_that_it_breaks(symverify, monkeypatch):
    root = "\\documentclass{book}\\begin{document}\n\\input{one}\n\\input{two}\n\\end{document}\n"
    first = "% symverify: let a \\in \\mathbb{R}\n% symverify: let f := 2a\n"
    second = "% symverify: claim\n\\[ f + a = 3a \\]\n% symverify: claim\n\\[ a + a = 3a \\]\n"
    write({"book/main.tex": root, "book/one.tex": first, "book/two.tex": second, "other.tex": FALSE})
    commit()
    assert symverify("check", ".", "--changed-since", "HEAD", "--strict").status == 0
    write({"book/one.tex": first.replace("2a", "4a"), "other.tex": "\n\nMoved.\n" + FALSE})
    outcome = symverify("check", ".", "--changed-since", "HEAD", *JSON)
    assert (outcome.status, listed(outcome)) == (1, [(2, "refuted")])
    monkeypatch.chdir("book")
    assert listed(symverify("check", "main.tex", "--changed-since", "HEAD", *JSON)) == [(2, "refuted")]


def test_new_files_edited_steps_and_edited_scripts_are_changes(symverify):
    write({"a.tex": OLD, "p/a.py": SCRIPT, "q/b.py": SCRIPT})
    commit()
    write({"a.tex": OLD.replace("ab = ba", "ab = b a + 0"), "new.tex": TRUE, "q/b.py": SCRIPT + "\n"})
    report = json.loads(symverify("check", ".", "--scripts", "--changed-since", "HEAD", *JSON).out)
    assert [(Path(step["file"]).name, step["line"]) for step in report["steps"]] == [
        ("a.tex", 9),
        ("new.tex", 3),
        ("b.py", 9),
    ]


def test_a_revision_that_git_does_not_know_is_named(symverify, monkeypatch, folder):
    Path("a.tex").write_text(TRUE)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(folder.parent))
    assert symverify("check", "a.tex", "--changed-since", "HEAD").status == 2
    commit()
    for revision in ("nowhere", "--all"):
        outcome = symverify("check", "a.tex", f"--changed-since={revision}")
        assert (outcome.status, f"no revision {revision}" in outcome.err) == (2, True)
