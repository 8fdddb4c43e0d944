from collections import Counter

from symverify.core.verdict import Verdict
from symverify.report.tally import Tally


def tally(*verdicts, **counts):
    return Tally(Counter(map(Verdict, verdicts)), files=1, **counts)


def test_checking_nothing_does_not_look_like_success():
    assert tally().coverage() == "No steps found in 1 file; nothing was checked."
    assert tally("given", "unread").coverage() == "2 steps in 1 file: 1 given, 1 unread; nothing was checked."
    assert tally("tested").coverage() == "1 step in 1 file: 1 tested."


def test_what_was_left_out_is_counted():
    line = tally("proved", hidden=3, parts_not_read=2).coverage()
    assert line == "1 step in 1 file: 1 proved; 3 hidden by the baseline; 2 parts not read."
    assert tally(hidden=3).coverage() == "No steps listed in 1 file; 3 hidden by the baseline."
