import json

import pytest

from symverify.core.ledger import Role
from symverify.report import terminal
from symverify.report.console import Console
from symverify.report.explanation import explanation
from symverify.report.findings import Texts
from symverify.report.records import json_document
from symverify.report.theorems import theorems
from tests.report.samples import paper


@pytest.mark.parametrize(
    ("details", "standing"),
    [
        ({}, "reached"),
        ({"rests_on": [0]}, "reached"),
        ({"first": "unknown"}, "reached"),
        ({"first": "unknown", "rests_on": [0, 2]}, "conditional"),
        ({"conclusion": "tested"}, "only tested"),
        ({"conclusion": "unknown"}, "not reached"),
        ({"conclusion": "given"}, "not reached"),
        ({"conclusion": "refuted"}, "refuted"),
        ({"more": [Role.CLAIMS]}, "not reached"),
        ({"more": [Role.DEFINES]}, "reached"),
    ],
)
def test_how_a_theorem_stands(details, standing):
    assert [theorem.standing for theorem in theorems(paper(**details))] == [standing]


def resting():
    return paper(first="unknown", rests_on=[0, 2])


def test_the_terminal_report(snapshot):
    snapshot("theorem.txt", terminal.render([resting(), paper(conclusion="tested")]))


def test_json_lists_what_a_step_and_its_theorem_rest_on():
    document = resting()
    report = json.loads("".join(json_document([document.source, *document.results])))
    used = [(entry["line"], entry["role"]) for entry in report["steps"][0]["rests_on"]]
    assert used == [(1, "supposes"), (9, "claims")]
    [theorem] = report["theorems"]
    assert (theorem["title"], theorem["line"], theorem["reached"]) == ("Theorem 1", 1, True)
    assert [place["line"] for place in (*theorem["rests_on"], *theorem["open_steps"])] == [9, 9]


def test_an_explanation_says_what_the_step_rests_on():
    document, console = resting(), Console()
    text = console.text(explanation(document[0], Texts(document.source), console))
    assert "rests on: the assumption at line 1 (a > 0); the claim at line 9" in text
