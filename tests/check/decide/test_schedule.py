"""The order of the work, its budget, and what a proof is said to have used."""

from dataclasses import replace

import pytest

from symverify.check.decide import judges, schedule
from symverify.core.claim import Basis
from symverify.core.evidence import Counterexample, Evidence, Finding, NoProof, Proof
from symverify.core.ledger import Role
from symverify.core.step import Reliance
from symverify.numeric import Effort
from tests.check.decide.made_steps import MEANING, claim_of, judged, reading, unmarked

TRUE, FALSE = "a + a = 2a", r"a + a = \sin(a b) + c^2"


@pytest.fixture
def calls(monkeypatch):
    """Each question to a judge, as its claim with the units or the effort."""
    made, prove, examine = [], judges.prove, judges.examine
    monkeypatch.setattr(judges, "prove", lambda c, units: made.append((c, units)) or prove(c, units=units))
    monkeypatch.setattr(judges, "examine", lambda c, effort: made.append((c, effort)) or examine(c, effort))
    return made


@pytest.fixture
def tiny_budget(monkeypatch):
    for name in ("MARKED", "UNMARKED"):
        monkeypatch.setattr(schedule, name, getattr(schedule, name)._replace(step=1))


def test_an_easy_reading_is_proved_before_any_dear_work_on_an_earlier_one(calls):
    assert judged(FALSE, TRUE).verdict == "proved"
    assert [effort for _, effort in calls] == [
        Effort.GLANCE,
        Effort.GLANCE,
        judges.BRIEF_PROOF,
        Effort.CROSS_CHECK,
    ]


def test_a_premise_that_fails_costs_one_glance(calls):
    assert judged(FALSE, role=Role.SUPPOSES).verdict == "given"
    assert [effort for _, effort in calls] == [Effort.GLANCE]


def test_no_question_is_put_twice(calls):
    judged(FALSE, reading(FALSE, MEANING), unmarked=True, undeclared=("a", "b"))
    assert len(calls) == len(set(calls))


def test_a_proof_without_a_guess_is_preferred():
    assert judged(reading(TRUE, MEANING), "a b = b a").conditions == ()


def test_a_reading_that_was_not_tried_might_have_held(tiny_budget):
    assert judged(FALSE).verdict == "refuted"
    judgement = judged(FALSE, "a + a = 3a")
    assert (judgement.verdict, "work budget" in judgement.message) == ("unknown", True)
    assert unmarked(r"\sqrt{a^2} = a").verdict == "unknown"
    assert judged(FALSE, TRUE, role=Role.SUPPOSES).verdict == "given"


def test_a_proof_that_takes_the_whole_budget_is_still_cross_checked(monkeypatch, calls):
    monkeypatch.setattr(judges, "prove", lambda *_, **__: Proof("method", work=10**9))
    assert judged(TRUE).verdict == "proved"
    assert calls[-1][1] is Effort.CROSS_CHECK


def test_a_search_that_takes_the_whole_budget_leaves_the_trials(monkeypatch, calls):
    def slow(_, units):
        return NoProof("too long", work=units * (100 if units > judges.QUICK_UNITS else 1))

    monkeypatch.setattr(judges, "prove", slow)
    assert judged(TRUE).verdict == "tested"
    assert calls[-1][1] is Effort.SEARCH


def test_a_proof_beside_a_counterexample_is_our_bug(monkeypatch):
    def examine(_, effort):
        found = None if effort is Effort.GLANCE else Counterexample((), "1", "2", "exact")
        return Evidence(Finding.SEPARATED if found else Finding.AGREED, "summary", 1, found)

    monkeypatch.setattr(judges, "examine", examine)
    with pytest.raises(judges.ContradictionError):
        judged(TRUE)
    monkeypatch.delenv("SYMVERIFY_DEBUG")
    assert "bug in symverify" in judged(TRUE).message


def test_a_crash_of_the_prover_leaves_the_numeric_verdict(monkeypatch):
    monkeypatch.delenv("SYMVERIFY_DEBUG")
    monkeypatch.setattr(judges, "prove", lambda *_, **__: 1 / 0)
    judgement = judged(TRUE)
    assert (judgement.verdict, "bug in symverify" in judgement.message) == ("tested", True)


def test_a_counterexample_that_is_not_confirmed_raises_no_alarm(monkeypatch):
    monkeypatch.setattr(judges, "exhibit", lambda *_: Evidence(Finding.INCONCLUSIVE, "another value"))
    judgement = judged("a + a = 3a")
    assert (judgement.verdict, judgement.hint) == ("unknown", None)


class TestEarlierClaims:
    @staticmethod
    def after(math, *earlier, **changes):
        claim = claim_of(math, given=earlier, basis=Basis.RESULT)
        uses = tuple(Reliance(entry, (fact,)) for entry, fact in enumerate(claim.facts))
        return judged(math, reading(claim, uses=uses, **changes))

    def test_a_proof_uses_only_what_it_cites(self):
        judgement = self.after("a + c = b + c", "x = 2y", "a = b")
        assert (judgement.verdict, judgement.used) == ("proved", ((1, 1),))

    def test_a_proof_that_needs_none_is_preferred(self):
        assert self.after(TRUE, "a = 0").used == ()

    def test_what_is_built_into_the_trees_is_always_used(self):
        assert judged(reading(TRUE, uses=(Reliance(7),))).used == ((0, 0),)

    def test_a_tested_step_uses_all_that_it_was_offered(self, monkeypatch):
        monkeypatch.setattr(judges, "prove", lambda *_, **__: NoProof("none"))
        judgement = self.after("a + c = b + c", "x = 2y", "a = b")
        assert (judgement.verdict, judgement.used) == ("tested", ((1, 0), (1, 1)))

    @pytest.mark.parametrize("can_refute", [True, False])
    def test_one_that_is_merely_undefined_where_the_step_fails_is_no_reason(self, can_refute):
        assert self.after(r"\sqrt{x^2} = x", r"\ln x^2 = 2 \ln x", can_refute=can_refute).verdict == "refuted"

    def test_one_that_is_no_identity_is_no_contradiction(self, monkeypatch):
        examine = judges.examine

        def agreeing_at_first(claim, effort):
            is_ignored = any(fact.basis is Basis.RESULT for fact in claim.facts) and effort is Effort.GLANCE
            return Evidence(Finding.AGREED, "by chance") if is_ignored else examine(claim, effort)

        monkeypatch.setattr(judges, "examine", agreeing_at_first)
        assert self.after("a + c = b + c", "a = b").used == ((1, 0),)

    def test_one_says_nothing_at_a_kink(self):
        earlier = r"\mathbb{1}[x \ge 0] = \frac{d}{dx} \max(x, 0)"
        assert self.after(r"\mathbb{1}[x \ge 0] = \mathbb{1}[x > 0]", earlier).verdict == "refuted"


def test_each_claim_of_a_reading_must_hold():
    both = replace(reading(TRUE), claims=(claim_of(TRUE), claim_of("a - a = 2a")))
    assert judged(both).verdict == "refuted"
    assert judged(replace(both, is_equivalence=True)).message.startswith("in the converse")


def test_a_fault_in_the_search_for_a_repair_leaves_the_verdict(monkeypatch):
    monkeypatch.delenv("SYMVERIFY_DEBUG")
    monkeypatch.setattr(schedule, "likeliest_repair", lambda *_: 1 / 0)
    judgement = judged("a + a = 3a")
    assert (judgement.verdict, judgement.hint) == ("refuted", None)
