from collections import Counter

import pytest

from symverify.core.verdict import Verdict
from symverify.report.tally import Tally


def tally(*verdicts, **counts):
    return Tally(Counter(map(Verdict, verdicts)), files=1, **counts)


@pytest.mark.parametrize(
    ("verdicts", "usual", "strict"),
    [
        (["proved", "tested", "given"], 0, 0),
        (["proved", "refuted"], 1, 1),
        (["proved", "suspect"], 0, 1),
        (["proved", "unknown"], 0, 1),
        (["proved", "unread"], 0, 1),
        ([], 0, 1),
    ],
)
def test_exit_status(verdicts, usual, strict):
    assert (tally(*verdicts).exit_status(), tally(*verdicts).exit_status(strict=True)) == (usual, strict)


def test_a_file_that_failed_outranks_a_refutation():
    assert tally("refuted", failed_files=1).exit_status() == 2


def test_checking_nothing_does_not_look_like_success():
    assert tally().coverage() == "No steps found in 1 file; nothing was checked."
    assert tally("given", "unread").coverage() == "2 steps in 1 file: 1 given, 1 unread; nothing was checked."
    assert tally("tested").coverage() == "1 step in 1 file: 1 tested."
