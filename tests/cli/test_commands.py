"""`explain`, `latex` and `init`."""

import json
from pathlib import Path

import pytest

from symverify.check.run.places import Place
from symverify.cli.explain import parse_place
from tests.cli.samples import FALSE, SCRIPT, TRUE, claiming
from tests.programs import compile_latex, printed_text

DERIVATIONS = Path(__file__).parents[2] / "derivations"


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("a.tex:12", ("a.tex", None, 12)),
        ("a.tex:12:9:", ("a.tex", None, 12, 9)),
        (r"C:\notes\a.tex:12", (r"C:\notes\a.tex", None, 12)),
        ("a.ipynb:3:12", ("a.ipynb", 3, 12)),
        ("a.ipynb:cell 3:12:9", ("a.ipynb", 3, 12, 9)),
    ],
)
def test_a_place_can_be_pasted_from_a_report(text, place):
    assert parse_place(text) == Place(*place)


def test_explain_shows_one_step_with_its_symbols_and_evidence(symverify):
    shapes = "% symverify: let N \\in \\mathbb{N}\n% symverify: let A \\in \\mathbb{R}^{N \\times N}\n"
    Path("a.tex").write_text(shapes + claiming("A^T A = A A^T", "a + b = b + a"))
    outcome = symverify("explain", "a.tex:5")
    assert outcome.status == 1
    for piece in ("read as: Aᵀ A = A Aᵀ", "N × N", "line 2", "counterexample: N = 2", "Tried"):
        assert piece in outcome.out
    assert "b + a" not in outcome.out


def test_explain_finds_a_step_from_any_of_its_lines(symverify):
    Path("a.tex").write_text(claiming("a + b = b\n + a"))
    assert symverify("explain", "a.tex:4").out.startswith("proved: ")


def test_explain_in_a_notebook(symverify):
    cells = [{"cell_type": "markdown", "source": [f"$${math}$$"]} for math in ("c := 1", "ab = ba")]
    Path("a.ipynb").write_text(json.dumps({"nbformat": 4, "cells": cells}))
    assert symverify("explain", "a.ipynb:2:1").out.startswith("proved: ")


@pytest.mark.parametrize(
    ("place", "complaint"),
    [
        ("a.tex", "expected FILE:LINE"),
        ("a.tex:40", "the nearest is at line 3"),
        ("a.ipynb:4", "needs its cell"),
        ("gone.tex:4", "gone.tex"),
    ],
)
def test_explain_at_a_wrong_place(symverify, place, complaint):
    Path("a.tex").write_text(TRUE)
    outcome = symverify("explain", place)
    assert outcome.status == 2
    assert complaint in outcome.out + outcome.err


def test_latex_exports_scripts_and_documents(symverify, folder):
    Path("a.py").write_text(SCRIPT)
    Path("b.tex").write_text(FALSE)
    outcome = symverify("latex", "a.py", "b.tex", "--standalone", "-o", "out.tex")
    assert outcome == (1, "", "2 steps in 2 files: 1 proved, 1 refuted.\n")
    compile_latex(Path("out.tex").read_text(), folder)
    assert "100% expanded" in printed_text(folder)
    assert printed_text(folder).count("Refuted") == 1


def test_latex_exports_only_what_is_named(symverify):
    Path("a.py").write_text(
        SCRIPT + "\n@derivation\ndef twice_b(d):\n    d.start(b + b)\n    d.eq(2 * b, 'doubled')\n"
    )
    exported = symverify("latex", "a.py", "--only", "twice_b").out
    assert "doubled" in exported and "expanded" not in exported
    outcome = symverify("latex", "a.py", "--only", "cube", "-o", "out.tex")
    assert outcome.status == 2 and "square, twice_b" in outcome.err
    assert not Path("out.tex").exists()


def test_latex_check_tells_whether_an_export_is_out_of_date(symverify):
    Path("a.tex").write_text(TRUE)
    call = "latex", "a.tex", "-o", "out.tex"
    assert symverify(*call, "--check").status == 1
    assert not Path("out.tex").exists()
    symverify(*call)
    exported = Path("out.tex").read_text()
    assert symverify(*call, "--check").status == 0
    Path("a.tex").write_text(claiming("a + a = 2a"))
    outcome = symverify(*call, "--check")
    assert (outcome.status, "out of date" in outcome.err) == (1, True)
    assert Path("out.tex").read_text() == exported


def test_latex_writes_markdown_when_asked_or_when_the_file_is_such(symverify):
    Path("a.tex").write_text(TRUE)
    symverify("latex", "a.tex", "-o", "out.md")
    assert Path("out.md").read_text() == symverify("latex", "a.tex", "--format", "markdown").out
    assert Path("out.md").read_text().startswith("<!--")


def test_a_worked_derivation_is_fit_to_print(symverify, folder):
    outcome = symverify("latex", str(DERIVATIONS / "noisy_inputs_weight_decay.py"), "--standalone", "-v")
    assert "[U+" not in outcome.out
    assert "Overfull" not in compile_latex(outcome.out, folder)


@pytest.mark.parametrize("server", ["lsp", "mcp"])
def test_a_server_without_its_extra_says_what_to_install(symverify, monkeypatch, server):
    monkeypatch.setattr("symverify.cli.serve.find_spec", lambda _: None)
    outcome = symverify(server)
    assert (outcome.status, f"'.[{server}]'" in outcome.err) == (2, True)


def test_init_writes_examples_that_do_what_they_say(symverify, folder):
    assert symverify("init", "new").status == 0
    assert symverify("check", "new/example_derivation.py", "--strict").status == 0
    assert "2 proved, 1 refuted" in symverify("check", "new/example_notes.tex").out
    compile_latex(Path("new/example_notes.tex").read_text(), folder)


def test_init_overwrites_nothing(symverify):
    Path("example_notes.tex").write_text("mine")
    assert "Kept example_notes.tex" in symverify("init").out
    assert Path("example_notes.tex").read_text() == "mine"
    assert Path("example_derivation.py").exists()
    assert symverify("init", "example_notes.tex").status == 2
