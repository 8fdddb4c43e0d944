from dataclasses import replace

from symverify.core.source import Span
from symverify.report import lines
from symverify.report.findings import Finding
from tests.report.samples import notes, saying


def test_concise(snapshot):
    snapshot("concise.txt", "".join(lines.report([notes()], lines.concise, doubts=True)))


def test_github(snapshot):
    snapshot("github.txt", "".join(lines.report([notes()], lines.github, doubts=False)))


def test_a_document_cannot_start_an_annotation_or_add_a_property():
    report = "".join(lines.report([saying("a,line=9::b%0A\r\n::warning::c")], lines.github, doubts=True))
    *annotations, _ = report.splitlines()
    assert len(annotations) == 2
    for annotation in annotations:
        properties = dict(one.split("=", 1) for one in annotation.split("::")[1].split(" ", 1)[1].split(","))
        assert properties["line"] == "1"
        assert properties["file"] == "a%2Cline=9%3A%3Ab%250A  %3A%3Awarning%3A%3Ac"


def test_a_line_in_a_cell_is_not_passed_off_as_a_line_of_the_file():
    finding = Finding("refuted", "no", Span("a.ipynb", 2, 3, 2, 4, cell=5))
    assert lines.github(finding) == "::error title=symverify (refuted),file=a.ipynb::a.ipynb:cell 5:2:3: no\n"
    assert lines.concise(replace(finding, hint="a sign")) == "a.ipynb:cell 5:2:3: refuted: no; a sign\n"
