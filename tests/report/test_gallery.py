"""The gallery, judged once, and then exported, typeset and checked again from the printed text."""

from pathlib import Path

import pytest

from symverify.api import check_source
from symverify.core.ledger import Role
from symverify.core.verdict import Verdict
from symverify.read import read_text
from symverify.report.export import Layout, export
from symverify.script import read_script
from tests.programs import compile_latex

GALLERY = {path.stem: path for path in sorted((Path(__file__).parents[2] / "derivations").glob("*.py"))}
ARTICLE = r"\documentclass[%s]{article}\usepackage{amsmath,amssymb}\begin{document}%s\end{document}"
COLUMN = 229


@pytest.fixture(scope="module")
def gallery():
    return {name: check_source(read_script(path)) for name, path in GALLERY.items()}


@pytest.mark.parametrize(("columns", "points"), [("onecolumn", 345), ("twocolumn", COLUMN)])
def test_no_line_is_wider_than_the_text(gallery, tmp_path, columns, points):
    text = "".join(export(gallery.values(), Layout(points=points)))
    log = compile_latex(ARTICLE % (columns, "\n" + text), tmp_path)
    assert r"Overfull \hbox" not in log and "[U+" not in text


def assert_round_trip(script, layout, file):
    """Nothing but the printed page is read: its comments are taken out."""
    lines = "".join(export([script], layout)).splitlines()
    page = "\n".join(line for line in lines if not line.startswith(("%", "<!--")))
    again = check_source(read_text(page, file))
    assert again.counts[Verdict.REFUTED] + again.counts[Verdict.SUSPECT] == 0, str(again)
    # Only claims are counted, so that a proved definition cannot make up for a lost step.
    kept = sum(result.verdict is Verdict.PROVED and result.step.role is Role.CLAIMS for result in again)
    assert kept >= 0.95 * script.counts[Verdict.PROVED], str(again)


@pytest.mark.parametrize("name", GALLERY)
def test_the_round_trip(gallery, name):
    assert_round_trip(gallery[name], Layout(), f"{name}.tex")


@pytest.mark.parametrize(
    ("layout", "file"), [(Layout(points=COLUMN), "narrow.tex"), (Layout(format="markdown"), "post.md")]
)
def test_the_round_trip_of_other_layouts(gallery, layout, file):
    assert_round_trip(gallery["gaussian_maximum_likelihood"], layout, file)
