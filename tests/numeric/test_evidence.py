import pytest
from flint import ctx

from symverify.core.evidence import Finding
from symverify.numeric import Effort, Probe, examine, forget
from symverify.numeric.calculus import quadrature
from symverify.numeric.values import scalars
from tests.numeric.examining import claim_of, evidence_of

REALS = r"let a, b, x, y \in \mathbb{R}"
MATRICES = (r"let D \in \mathbb{N}", r"let A, B \in \mathbb{R}^{D \times D}")
FAMILY = (r"let N \in \mathbb{N}", r"let x_n \in \mathbb{R}")
NORMAL = (r"let m, s \in \mathbb{R}", "assume s > 0", r"let X \sim \mathcal{N}(m, s^2)")


@pytest.fixture(autouse=True)
def forgetful():
    yield
    forget()


class TestCounterexamples:
    def test_numbers_are_small_and_both_sides_are_shown(self):
        example = evidence_of("(a + b)^2 = a^2 + b^2", REALS).counterexample
        assert (example.values, example.left, example.right) == ((("a", "1"), ("b", "1")), "4", "2")
        assert example.method == "exact arithmetic"

    def test_sizes_come_first_and_are_the_least_that_will_do(self):
        size, *matrices = evidence_of("A B = B A", *MATRICES).counterexample.values
        assert size == ("D", "2")
        assert all(set(value) <= set("[01,; ]") for _, value in matrices)

    def test_a_late_failure_is_shrunk_to_the_first(self):
        example = evidence_of(r"N^2 \le 30 N", *FAMILY).counterexample
        assert example.values == (("N", "31"),)

    def test_it_meets_an_equation_exactly(self):
        example = evidence_of("a b = 0", REALS, "assume 3a + b = 7").counterexample
        values = {name: scalars.fmpq(value) for name, value in example.values}
        assert 3 * values["a"] + values["b"] == 7

    def test_close_sides_get_enough_digits_to_differ(self):
        example = evidence_of(r"\sqrt{2} = 1.41421356237").counterexample
        assert example.left.startswith("1.414213562373")
        assert example.method == "error bounds"

    def test_a_constant_is_refuted_by_two_values_of_the_variable(self):
        example = evidence_of(r"a x^2 = x + \text{const}", REALS, "vary x").counterexample
        assert [", then " in value for _, value in example.values] == [False, True]

    def test_an_order_is_refuted_by_the_term_that_remains(self):
        example = evidence_of(r"e^x = 1 + x + O(x^3)", REALS).counterexample
        assert (example.left, example.right) == ("1/2", "0")
        assert "order 2" in example.method

    def test_an_arbitrary_function_is_written_out(self):
        example = evidence_of("f(2x) = 2 f(x)", REALS, r"let f: \mathbb{R} \to \mathbb{R}").counterexample
        assert dict(example.values)["f(t)"] in ("1", "t²", "t³")

    def test_a_density_is_a_joint_table(self):
        cells = dict(evidence_of("p(x, y) = p(x) p(y)", "let p density").counterexample.values)["p(x, y)"]
        assert sum(map(scalars.fmpq, cells.strip("()").split(", "))) == 1


class TestRulesOfEvidence:
    FALSE_INTEGRAL = r"\int_0^1 \frac{1}{1 + x^2} dx = \frac{\pi}{3}"

    def test_two_quadratures_that_agree_refute(self):
        evidence = evidence_of(self.FALSE_INTEGRAL)
        assert evidence.finding is Finding.SEPARATED
        assert "tanh-sinh quadrature, Gauss quadrature" in evidence.counterexample.method

    def test_a_glance_that_finds_a_disagreement_pays_for_the_second_method(self):
        evidence = evidence_of(
            r"\int_{-\infty}^\infty \frac{x^2 e^{-x/s}}{s (1 + e^{-x/s})^2} dx = \frac{\pi^2 s^2}{6}",
            r"let s \in \mathbb{R}",
            r"assume s > 0",
            effort=Effort.GLANCE,
        )
        assert evidence.finding is Finding.SEPARATED
        assert evidence.work > Effort.GLANCE.value.units

    def test_two_that_disagree_do_not(self, monkeypatch):
        monkeypatch.setattr(quadrature, "_graded_gauss", lambda *_: scalars.HALF)
        assert evidence_of(self.FALSE_INTEGRAL).finding is Finding.DOUBTFUL

    def test_a_simulation_alone_does_not(self):
        laws = [rf"let {name} \sim \operatorname{{Uniform}}(0, 1)" for name in "XYZ"]
        evidence = evidence_of(r"\mathbb{E}[\sqrt{X + Y + Z}] = 1", *laws)
        assert evidence.finding is Finding.DOUBTFUL
        assert evidence.counterexample.method == "one estimate (simulation)"

    def test_a_tie_that_balls_cannot_prove_does_not(self):
        assert evidence_of(r"x^2 + \pi^2 > 2 \pi x", REALS).finding is Finding.DOUBTFUL

    def test_a_tie_at_a_square_root_is_exact(self):
        example = evidence_of(r"x^2 + 3 > \sqrt{12} x", REALS).counterexample
        assert (example.values, example.method) == ((("x", "1.73205"),), "exact arithmetic")

    def test_sides_that_only_come_close_there_are_no_tie(self):
        evidence = evidence_of(r"x^2 + 3 + e^{-2000} > \sqrt{12} x", REALS)
        assert evidence.finding is not Finding.SEPARATED

    def test_mpmath_vetoes_a_fault_in_the_first_evaluator(self, monkeypatch):
        monkeypatch.setitem(scalars.PRIMITIVES, "arctan", lambda value: value)
        evidence = evidence_of(r"\tan(\arctan x) = x", REALS)
        assert evidence.finding is Finding.INCONCLUSIVE
        assert "mpmath" in evidence.summary


class TestWitnesses:
    def test_a_closed_expression_is_shown_to_be_undefined(self):
        assert evidence_of(r"\ln(-1) = 0").finding is Finding.DEGENERATE

    def test_so_is_one_that_needs_an_equation(self):
        assert evidence_of(r"\sqrt{-(a - b)^2} = 0", REALS).finding is Finding.DEGENERATE

    def test_an_assumed_equation_is_no_obstacle(self):
        assert evidence_of(r"\sqrt{-(a - b)^2} = 0", REALS, "assume a = b").finding is Finding.AGREED

    def test_the_assumption_that_could_not_be_met_is_named(self):
        evidence = evidence_of("x = x + 0", REALS, "assume x^2 < 0", effort=Effort.GLANCE)
        assert evidence.finding is Finding.NO_WITNESS
        assert evidence.summary.endswith("x² < 0")

    def test_work_over_the_budget_is_given_up(self):
        evidence = evidence_of(r"\sum_{i=1}^{9000} \sum_{j=1}^{9000} i j = 0", effort=Effort.GLANCE)
        assert (evidence.finding, evidence.summary) == (
            Finding.NO_WITNESS,
            "it takes too much work to evaluate",
        )


def test_the_evidence_is_the_same_each_time_and_the_precision_is_left_alone():
    precision, claim = ctx.prec, claim_of(r"\mathbb{E}[|X|] = s", *NORMAL)
    first = examine(claim, Effort.SEARCH)
    forget()
    assert (examine(claim, Effort.SEARCH), ctx.prec) == (first, precision)


def test_an_expectation_is_also_simulated():
    simulation = evidence_of(r"\mathbb{E}[X^2] = m^2 + s^2", *NORMAL, effort=Effort.CROSS_CHECK).simulation
    (_, _, first_error), *_, (samples, estimate, error) = simulation.trace
    assert samples == 16_000
    assert abs(estimate - simulation.target) < 4 * error < first_error


def test_a_probe_gives_the_sides_of_any_relation_where_the_claim_fails():
    claim = claim_of(r"a = 3b", REALS, "assume a = 2b")
    probe = Probe(claim, 2)
    for point in range(2):
        [left], [right] = probe.sides(claim.relation, point)
        assert right / left == pytest.approx(1.5)
    assert probe.sides(claim.relation, 2) is None
    assert probe.sides(claim_of(r"\ln(-a^2) = b", REALS).relation, 0) is None
    assert probe.may_hold(claim_of("2a = 4b", REALS).relation)
    assert not probe.may_hold(claim.relation)
