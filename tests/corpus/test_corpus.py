import pytest

from symverify.check import judge
from symverify.core.verdict import Result
from tests.corpus.loading import WRONG, cases, recorded

RECORDED = recorded()


def test_every_case_has_a_record():
    assert RECORDED.keys() == cases().keys()


@pytest.mark.parametrize("case", cases().values(), ids=cases())
def test_a_verdict_once_reached_is_kept(case):
    results = [Result(step, judge(step)) for step in case.source().steps]
    outcome = case.outcome(results)
    assert outcome not in WRONG[case.truth]
    assert case.rank(outcome) >= case.rank(RECORDED[case.id]), [r.judgement.message for r in results]
    for result in results:
        if result.verdict == "refuted":
            assert result.judgement.counterexample is not None
