"""Unedited passages in many styles. Model-written and model-labelled, without sight of the reader."""

import tomllib
from pathlib import Path

import pytest

from tests.read.reading import results

PASSAGES = tomllib.loads(Path(__file__).with_name("passages.toml").read_text("utf-8"))["passage"]
FLAGS = {"refuted", "suspect"}


def is_met(wanted, verdicts):
    match wanted:
        case "flagged":
            return bool(verdicts & FLAGS)
        case "quiet":
            return not verdicts & FLAGS
        case "unproved":
            return not verdicts & {"proved", "tested"}
    return len(verdicts) == 1 and verdicts <= set(wanted.split(" or "))


@pytest.mark.parametrize("passage", PASSAGES, ids=lambda passage: passage["id"])
def test_each_line_gets_its_verdict(passage):
    found = results(passage["text"], passage["file"])
    on_line = {
        line: {result.verdict.value for result in found if result.step.span.line == int(line)}
        for line in passage["want"]
    }
    assert {line: got for line, got in on_line.items() if not is_met(passage["want"][line], got)} == {}
