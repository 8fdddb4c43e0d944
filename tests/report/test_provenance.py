import pytest

from symverify.report import html, lines, records, terminal
from symverify.report.export import Layout, export
from symverify.report.provenance import is_ours
from tests.report.samples import notes

FORMATS = {
    "text": lambda one: terminal.render([one]),
    "concise": lambda one: lines.report([one], lines.concise, doubts=True),
    "github": lambda one: lines.report([one], lines.github, doubts=True),
    "json": lambda one: records.json_document([one.source, *one.results]),
    "jsonl": lambda one: records.json_lines([one.source, *one.results]),
    "html": lambda one: html.page([one]),
    "latex": lambda one: export([one], Layout(standalone=True)),
    "markdown": lambda one: export([one], Layout(format="markdown")),
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_recognised(name):
    text = "".join(FORMATS[name](notes()))
    assert is_ours(text)
    assert is_ours(text.replace("\n", "\r\n"))


def test_a_paper_with_an_export_pasted_into_it_is_not_ours():
    assert not is_ours("A year of work.\n" + "".join(export([notes()], Layout())))
    assert not is_ours('{"schema": 1, "mine": true}')
