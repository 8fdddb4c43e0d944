"""Steps as a document gives them, from the reader to the judgement."""

import pytest

from symverify.check import Checker, Settings
from tests.check.making import FAMILIES, MATRICES, REALS, result_of, source_of, steps_of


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
