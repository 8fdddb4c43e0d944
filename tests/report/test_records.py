import json

from symverify.report.records import json_document, json_lines
from tests.report.samples import notes, saying


def events(checked):
    return [checked.source, *checked.results]


def test_json(snapshot):
    report = json.loads("".join(json_document(events(notes()))))
    del report["version"]
    snapshot("report.json", json.dumps({**report, "steps": report["steps"][1:6:2]}, indent=1) + "\n")


def test_both_steps_that_one_slip_breaks_keep_their_verdicts():
    steps = json.loads("".join(json_document(events(notes()))))["steps"]
    assert [step["line"] for step in steps if step["verdict"] == "refuted"] == [3, 4]


def test_no_files_is_still_json():
    assert json.loads("".join(json_document([])))["steps"] == []


def test_json_lines_are_the_same_steps():
    streamed = [json.loads(line) for line in json_lines(events(notes()))]
    assert streamed == json.loads("".join(json_document(events(notes()))))["steps"]


def test_a_line_is_written_before_the_next_step_is_asked_for():
    pending = iter(events(notes()))
    assert json.loads(next(json_lines(pending)))["line"] == 2
    assert next(pending).step.span.line == 3


def test_any_text_survives_and_stays_on_its_line():
    text = 'a"\n\x9b\u2028\udcff'
    line = next(json_lines(events(saying(text))))
    assert line[:-1].isprintable()
    assert json.loads(line)["hint"] == text
