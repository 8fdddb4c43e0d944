import dataclasses

import pytest

from symverify.check import Checker, Settings, judge, judge_claim
from symverify.check.decide import judges
from symverify.core import expr as x
from symverify.core.claim import Claim, Fact
from symverify.core.evidence import Counterexample, Evidence, Finding, NoProof, Proof
from symverify.core.ledger import Role
from symverify.core.reasons import Doubt, Guess
from symverify.core.reasons.argument import ArgumentDoubt, ArgumentGuess
from symverify.core.step import Reading
from tests.check.making import FAMILIES, MATRICES, REALS, result_of, source_of, steps_of

a = x.Symbol("a")
TRUE, FALSE = (Claim(x.Relation(a + a, "=", right)) for right in (2 * a, x.call("sin", a)))
STEP = steps_of("a + a = 2a", REALS)[0]
MEANING = Guess(ArgumentGuess.USUAL, (("σ is the logistic function"),), r"let \sigma(a) := 1")
CONSTRAINT = Guess(ArgumentGuess.CONSTRAINT, (("P is symmetric"),), "let P symmetric")


def judged(*readings, **changes):
    return judge(dataclasses.replace(STEP, readings=readings, **changes))


def reading(claim, *guesses):
    return Reading((claim,), guesses)


def with_judges(monkeypatch, proof, finding):
    counterexample = Counterexample((("a", "1"),), "1", "2", "exact")
    monkeypatch.setattr(judges, "prove", lambda *_, **__: proof)
    monkeypatch.setattr(judges, "examine", lambda *_: Evidence(finding, "summary", 1, counterexample))


@pytest.mark.parametrize(
    ("finding", "with_proof", "without"),
    [
        (Finding.AGREED, "proved", "tested"),
        (Finding.SEPARATED, "unknown", "refuted"),
        (Finding.DOUBTFUL, "proved", "suspect"),
        (Finding.INCONCLUSIVE, "proved", "unknown"),
        (Finding.DEGENERATE, "suspect", "suspect"),
        (Finding.NO_WITNESS, "unknown", "unknown"),
    ],
)
def test_what_the_two_judges_come_to(monkeypatch, finding, with_proof, without):
    monkeypatch.delenv("SYMVERIFY_DEBUG")
    for proof, verdict in ((Proof("method"), with_proof), (NoProof("reason"), without)):
        with_judges(monkeypatch, proof, finding)
        judgement = judge_claim(TRUE)
        assert judgement.verdict == verdict
        assert (judgement.counterexample is not None) == (verdict in ("refuted", "suspect"))
        assert bool(judgement.method) == (verdict == "proved")


def test_a_proof_beside_a_counterexample_is_our_bug(monkeypatch):
    with_judges(monkeypatch, Proof("method"), Finding.SEPARATED)
    with pytest.raises(judges.ContradictionError):
        judge_claim(TRUE)
    monkeypatch.delenv("SYMVERIFY_DEBUG")
    assert "bug in symverify" in judge_claim(TRUE).message


def test_a_crash_of_the_prover_leaves_the_numeric_verdict(monkeypatch):
    monkeypatch.delenv("SYMVERIFY_DEBUG")
    monkeypatch.setattr(judges, "prove", lambda *_, **__: 1 / 0)
    judgement = judge_claim(TRUE)
    assert judgement.verdict == "tested"
    assert "bug in symverify" in judgement.message


def test_a_step_is_refuted_only_if_every_reading_fails():
    assert judged(reading(FALSE), reading(FALSE, MEANING)).verdict == "refuted"
    assert (
        judged(reading(FALSE), reading(TRUE, Guess(ArgumentGuess.USUAL, (("a product"),)))).verdict
        == "proved"
    )
    nowhere = Claim(x.Relation(x.call("log", -(a**2) - 1), "=", a))
    assert judged(reading(FALSE), reading(nowhere)).verdict == "suspect"


def test_a_guessed_meaning_supports_a_proof_as_a_condition_but_never_a_refutation():
    assert judged(reading(TRUE, MEANING)).conditions == (r"\text{σ is the logistic function}",)
    judgement = judged(reading(FALSE, MEANING))
    assert (judgement.verdict, judgement.declarations) == ("suspect", (MEANING.declaration,))


def test_a_guessed_constraint_makes_a_step_unknown_and_is_offered():
    judgement = judged(reading(FALSE), reading(TRUE, CONSTRAINT))
    assert (judgement.verdict, judgement.declarations) == ("unknown", ("let P symmetric",))
    assert judged(reading(TRUE, CONSTRAINT), reading(TRUE)).verdict == "proved"


def test_a_doubt_blocks_a_refutation_but_not_a_proof():
    doubts = (Doubt(ArgumentDoubt.SERIOUS, (("J may depend on a"),), "let J := a"),)
    judgement = judged(reading(FALSE), doubts=doubts)
    assert (judgement.verdict, judgement.counterexample, judgement.hint) == ("unknown", None, None)
    assert judgement.declarations == ("let J := a",)
    assert (
        judged(reading(FALSE), doubts=(Doubt(ArgumentDoubt.SLIGHT, (("J is undefined"),)),)).verdict
        == "suspect"
    )
    assert judged(reading(TRUE), doubts=doubts).verdict == "proved"


def test_no_doubt_explains_a_stray_factor():
    judgement = judged(
        reading(Claim(x.Relation(a + a, "=", 6 * a))),
        doubts=(Doubt(ArgumentDoubt.SERIOUS, (("a is opaque"),)),),
    )
    assert judgement.verdict == "suspect"
    assert "3 times" in judgement.hint


def test_a_premise_is_given_unless_it_is_proved():
    assert judged(reading(FALSE), role=Role.SUPPOSES).verdict == "given"
    assert judged(reading(TRUE), role=Role.SUPPOSES).verdict == "proved"


def test_an_approximation_is_unknown_even_if_it_is_exact():
    assert result_of(r"a + a \approx 2a", REALS).verdict == "unknown"


def test_an_equivalence_must_hold_both_ways():
    assert result_of(r"a = b \iff a + c = b + c", REALS).verdict == "proved"
    judgement = result_of(r"a = b \iff a^2 = b^2", REALS).judgement
    assert judgement.verdict == "refuted"
    assert judgement.message.startswith("in the converse")
    assert "one direction" in judgement.hint


def test_a_proportionality_shows_its_constant():
    assert result_of(r"6 a x^2 \propto 2 x^2", REALS, "assume a > 0", "vary x").judgement.constant == "3 a"


def test_conditions_gather_on_the_last_step_of_a_chain():
    steps = [*steps_of(r"\frac{a b}{a} = b = \frac{b c}{c} ", REALS), *steps_of("a = a", REALS)]
    with Checker(Settings(jobs=1)) as checker:
        [checked] = checker.check([source_of(*steps)])
    assert [r.judgement.conditions for r in checked] == [(r"a \ne 0",), (r"a \ne 0", r"c \ne 0"), ()]


def test_one_wrong_side_is_one_slip_and_two_are_two():
    steps = [*steps_of("a + a = 3a = 2a", REALS), *steps_of("a + a = 3a = 4a", REALS)]
    with Checker(Settings(jobs=1)) as checker:
        [checked] = checker.check([source_of(*steps)])
    assert [(r.verdict, r.echo) for r in checked] == [("refuted", n == 1) for n in range(4)]


class TestShapes:
    def test_sizes_that_must_coincide_are_the_counterexample(self):
        judgement = result_of(r"X^T X = X X^T", *MATRICES).judgement
        assert judgement.verdict == "refuted"
        assert sorted(value for _, value in judgement.counterexample.values) == ["1", "2"]

    def test_sizes_that_are_assumed_equal_refute_nothing(self):
        assert result_of(r"X^T X = X X^T", *MATRICES, "assume N = D").verdict != "refuted"

    def test_the_repair_makes_the_shapes_fit(self):
        assert "Xᵀ for X" in result_of(r"(X u)^T = u^T X", *MATRICES).judgement.hint


class TestSymmetricDerivatives:
    DECLARATIONS = (*MATRICES, r"let S \in \mathbb{R}^{D \times D} symmetric")

    @pytest.mark.parametrize(
        ("right", "verdict"),
        [
            ("A^T", "proved"),
            (r"A + A^T - A \odot \mathbf{I}", "unknown"),
            (r"\frac{1}{2} (A + A^T)", "unknown"),
            ("2A", "refuted"),
        ],
    )
    def test_a_step_that_needs_another_convention_is_unknown(self, right, verdict):
        math = rf"\frac{{\partial}}{{\partial S}} \operatorname{{tr}}(A S) = {right}"
        assert result_of(math, *self.DECLARATIONS).verdict == verdict

    def test_by_one_entry(self):
        math = r"\frac{\partial}{\partial S_{ij}} u^T S u = (2 - \delta_{ij}) u_i u_j"
        assert result_of(math, *self.DECLARATIONS).verdict == "unknown"


class TestUnstatedAssumptions:
    def test_an_undeclared_name_may_be_positive(self):
        judgement = result_of(r"\sqrt{a^2} + b^2 = a + b b", marked=False).judgement
        assert (judgement.verdict, judgement.conditions) == ("proved", ("a > 0",))

    def test_a_declared_name_or_a_claim_gets_no_such_benefit(self):
        assert result_of(r"\sqrt{a^2} + 1 = a + 1", REALS, marked=False).verdict == "refuted"
        assert result_of(r"\sqrt{a^2} + 1 = a + 1").verdict == "refuted"

    @pytest.mark.parametrize(
        ("math", "declarations", "offered"),
        [
            (r"\nabla_u (u^T A u) = 2 A u", MATRICES, r"let A \in \mathbb{R}^{D \times D} symmetric"),
            (
                r"\sum_{n=1}^N w_n (x_n + c) = c + \sum_{n=1}^N w_n x_n",
                FAMILIES,
                r"assume \sum_{n=1}^{N} w_{n} = 1",
            ),
            (r"(1 - y)^2 = 1 - y", (), r"let y \in \{0, 1\}"),
        ],
    )
    def test_a_usual_constraint_is_offered_and_then_settles_the_step(self, math, declarations, offered):
        judgement = result_of(math, *declarations, marked=False).judgement
        assert (judgement.verdict, judgement.declarations) == ("unknown", (offered,))
        assert result_of(math, *declarations, offered, marked=False).verdict == "proved"

    def test_matrices_are_not_taken_to_commute(self):
        assert result_of("(A B)^T = A^T B^T", *MATRICES, marked=False).verdict == "refuted"

    @pytest.mark.parametrize(
        ("math", "verdict"),
        [
            (r"\frac{16}{17.8} = 0.9", "proved"),
            (r"\frac{2}{3} = 0.66", "proved"),
            (r"\frac{2}{3} = 0.64", "refuted"),
            (r"3 \cdot 0.333 = 2 - 1", "unknown"),
        ],
    )
    def test_decimals_may_be_rounded_except_in_a_claim(self, math, verdict):
        assert result_of(math, marked=False).verdict == verdict
        assert result_of(math).verdict == "refuted"


class TestLemmas:
    HARD = x.Relation(a + a, "=", 2 * a)

    @pytest.fixture(autouse=True)
    def weak_prover(self, monkeypatch):
        """It proves `HARD` only from some earlier result."""
        prove = judges.prove

        def weakened(claim, quick=False):
            if claim.relation != self.HARD:
                return prove(claim, quick=quick)
            results = tuple(fact for fact in claim.facts if fact.basis.value == "result")
            return Proof("a lemma", facts=results) if results else NoProof("too hard")

        monkeypatch.setattr(judges, "prove", weakened)
        yield
        judges._lemma_proof.cache_clear()

    def test_a_lemma_is_used_only_if_it_is_proved_from_the_facts_here(self):
        positive = (Fact(x.Relation(a, ">", x.ZERO)),)
        lemma = Claim(x.Relation(x.call("abs", a), "=", a), positive)
        assert judge_claim(Claim(self.HARD, lemmas=(lemma,))).verdict == "tested"
        judgement = judge_claim(Claim(self.HARD, positive, lemmas=(lemma,)))
        assert (judgement.verdict, len(judgement.facts)) == ("proved", 1)

    def test_a_lemma_passes_on_its_conditions(self):
        lemma = Claim(x.Relation(a / a, "=", x.ONE))
        assert judge_claim(Claim(self.HARD, lemmas=(lemma,))).conditions == (r"a \ne 0",)

    def test_a_lemma_that_is_defined_nowhere_is_not_used(self):
        nowhere = x.call("log", -(a**2) - 1)
        lemma = Claim(x.Relation(nowhere, "=", nowhere))
        assert judge_claim(Claim(self.HARD, lemmas=(lemma,))).verdict == "tested"
