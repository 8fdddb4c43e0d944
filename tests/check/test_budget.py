import dataclasses

import pytest

from symverify.check.decide import budget, judges
from symverify.check.decide.policy import decide
from symverify.core import expr as x
from symverify.core.claim import Claim
from symverify.core.evidence import NoProof
from symverify.core.ledger import Role
from symverify.core.step import Reading
from tests.check.making import REALS, steps_of

a = x.Symbol("a")
STEP = steps_of("a + a = 2a", REALS)[0]
FALSE = tuple(Reading((Claim(x.Relation(a + a, "=", n * a)),)) for n in (3, 4))


def judged(*readings, **changes):
    return decide(dataclasses.replace(STEP, readings=readings, **changes))[0]


@pytest.fixture
def tiny_allowance(monkeypatch):
    monkeypatch.setattr(budget, "_STEP_UNITS", 1)


def test_a_step_is_refuted_once_every_reading_was_heard():
    assert judged(*FALSE).verdict == "refuted"


def test_a_reading_that_was_not_heard_might_have_held(tiny_allowance):
    judgement = judged(*FALSE)
    assert judgement.verdict == "unknown"
    assert "work budget" in judgement.message


def test_an_assumption_that_was_not_tried_might_have_helped(tiny_allowance):
    assert judged(FALSE[0]).verdict == "refuted"
    assert judged(FALSE[0], unmarked=True, undeclared=("a",)).verdict == "unknown"


def test_a_premise_stays_given(tiny_allowance):
    assert judged(*FALSE, role=Role.SUPPOSES).verdict == "given"


@pytest.mark.parametrize(("work", "searches"), [(0, 2), (300_000, 1)])
def test_a_long_search_is_begun_only_while_much_is_left(monkeypatch, work, searches):
    calls = []
    monkeypatch.setattr(
        judges, "prove", lambda _, quick: calls.append(quick) or NoProof("no", work=0 if quick else work)
    )
    judgement = judged(*STEP.readings, *(dataclasses.replace(r, can_refute=False) for r in STEP.readings))
    assert (judgement.verdict, calls.count(False)) == ("tested", searches)
