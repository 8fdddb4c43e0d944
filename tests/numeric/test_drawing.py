"""The order of drawing, and the memo that the efforts and the steps of a chain share."""

import os
import subprocess
import sys
from itertools import permutations

import pytest
from flint import fmpq

from symverify.core import expr as x
from symverify.core.claim import Claim, Fact
from symverify.core.evidence import Finding
from symverify.core.printing import plain
from symverify.numeric import Effort, Probe, examine, exhibit, forget
from symverify.numeric.evaluate import sharing
from symverify.numeric.points.prepared import PreparedClaim
from symverify.numeric.premises.order import COMPLETE, order_of_drawing
from symverify.numeric.search.examination import searched
from tests.numeric.examining import claim_of, evidence_of

REALS = r"let a, b, c, x, y \in \mathbb{R}"
MATRICES = (r"let D \in \mathbb{N}", r"let A, B, K \in \mathbb{R}^{D \times D}", r"let u, v \in \mathbb{R}^D")


def order_of(*facts, variant=0):
    claim = claim_of("a b c x y A B K u = v", REALS, *MATRICES, *(f"assume {fact}" for fact in facts))
    return order_of_drawing(PreparedClaim(claim), variant)


class TestFormulas:
    @pytest.mark.parametrize(
        ("facts", "given"),
        [
            (["y = x^2 + x"], {"y"}),
            (["y = a + b", r"y = c^2 + \sin c"], {"y", "a"}),
            (["y > 0", "y = x - 3"], {"x"}),
            ([r"K (A A^T + \mathbf{I}) = A^T"], {"K"}),
            (["v_i = u_i^2"], {"v"}),
            (["x^2 + x = 6"], set()),
            (["a b = 0"], set()),
        ],
    )
    def test_each_equation_gives_a_name_if_it_can(self, facts, given):
        assert set(order_of(*facts).formulas) == given

    def test_no_two_names_wait_for_each_other(self):
        order = order_of("x = y^3 + y", "y = x^3 + x")
        assert (len(order.formulas), order.open_equations) == (1, 1)

    def test_a_formula_that_loses_solutions_is_left_out_of_some_points(self):
        assert not order_of("a x = a b").is_complete
        assert not order_of("a x = a b", variant=COMPLETE).formulas
        assert order_of("2 x = a b").is_complete

    def test_an_equation_with_a_name_of_its_own_is_solved_last(self):
        order = order_of("a x + a^2 x^3 = 1", "x^2 + x = 6")
        assert [plain(fact) for fact in order.facts] == ["x² + x = 6", "a x + a² x³ = 1"]


def test_many_equations_cost_no_more_than_evaluating_them():
    def work(count):
        facts = [f"assume z_{{{n + 1}}} = 2 z_{{{n}}} + x" for n in range(count)]
        math = f"z_{{{count}}} = 2^{{{count}}} (z_0 + x) - x"
        evidence = examine(claim_of(math, REALS, r"let z_n \in \mathbb{R}", *facts), Effort.GLANCE)
        assert evidence.finding is Finding.AGREED
        return evidence.work / evidence.trials

    assert work(16) < 8 * work(4)


def test_premises_that_fix_everything_and_contradict_are_given_up_at_once():
    claim = claim_of("x + y = y + x", REALS, "assume 2x = 1", "assume 3x = 2")
    assert examine(claim, Effort.SEARCH).finding is Finding.NO_WITNESS
    assert len(searched(claim, Effort.SEARCH).trials) == 1


def test_a_counterexample_shows_the_names_that_equations_give():
    values = dict(evidence_of("y = 2x", REALS, "assume y - x^2 - x = 0").counterexample.values)
    assert fmpq(values["y"]) == fmpq(values["x"]) ** 2 + fmpq(values["x"])


def test_the_tight_case_is_shown_as_a_function():
    function = (r"let x, L \in \mathbb{R}", r"let f: \mathbb{R} \to \mathbb{R} convex, L-smooth")
    example = evidence_of(r"f(x) \le f(0) + f'(0) x + \frac{L}{4} x^2", *function).counterexample
    assert dict(example.values) == {"x": "1", "L": "1", "f(t)": "(L t²)/2"}


class TestSharing:
    CLAIMS = (
        (r"x^2 \le 40 + y^2", "assume a x = y + a^3"),
        (r"\int_0^1 \frac{1}{1 + a t^4} dt = \int_0^1 \frac{1}{1 + a t^4} dt", "assume a > 0"),
        (r"\max(x, b) = x + \operatorname{ReLU}(b - x)", "assume x^3 - x = b^3"),
    )

    def test_claims_share_the_values_of_their_names(self):
        first, second = (
            searched(claim_of(math, REALS), Effort.GLANCE) for math in ("x y = y x", "a + y = y + a")
        )
        assert [t.point.values["y", ()] for t in first.trials] == [
            t.point.values["y", ()] for t in second.trials
        ]

    @pytest.mark.parametrize(("math", "fact"), CLAIMS)
    def test_neither_evidence_nor_work_depends_on_what_came_before(self, math, fact):
        claim, answers = claim_of(math, REALS, fact), []
        for efforts in list(permutations(Effort))[::5]:
            forget()
            found = {}
            for effort in efforts:
                found[effort] = (evidence := examine(claim, effort)), evidence.work
                exhibit(claim, effort)
                Probe(claim, 2).may_hold(claim.relation)
            answers.append(found)
        assert answers[0] == answers[1]

    @pytest.mark.parametrize(
        "side",
        [r"\sum_{n=1}^N f(a z_n)", r"\int_0^1 \frac{a}{1 + t^4} dt", r"\int_0^1 \frac{a}{t} dt"],
    )
    def test_a_shared_side_is_evaluated_once_and_costs_the_same(self, side, monkeypatch):
        names = (
            REALS,
            r"let N \in \mathbb{N}",
            r"let z_n \in \mathbb{R}",
            r"let f: \mathbb{R} \to \mathbb{R}",
        )
        earlier, later = claim_of(f"{side} = {side} + 0", *names), claim_of(f"{side} = 0 + {side}", *names)
        evaluated, answers = [], []
        evaluate = sharing._evaluated
        monkeypatch.setattr(
            sharing, "_evaluated", lambda *given: evaluated.append(given[1]) or evaluate(*given)
        )
        for before in ([], [earlier]):
            forget()
            for claim in (*before, later):
                evaluated.clear()
                evidence = examine(claim, Effort.CROSS_CHECK)
            answers.append((evidence, evidence.work, evaluated.count(later.relation.left)))
        (*alone, misses), (*after, misses_after) = answers
        assert alone == after
        assert misses_after < misses

    def test_nor_on_the_hash_seed(self):
        program = (
            "from tests.numeric.test_drawing import *\n"
            "for math, fact in TestSharing.CLAIMS[::2]:\n"
            "    print(exhibit(claim_of(math, REALS, fact), Effort.CROSS_CHECK))"
        )
        environments = ({**os.environ, "PYTHONHASHSEED": seed} for seed in "12")
        first, second = (
            subprocess.check_output([sys.executable, "-c", program], env=one) for one in environments
        )
        assert first == second


def test_a_property_on_a_set_is_no_evidence_of_what_happens_outside_it():
    function = (REALS, r"let f: \mathbb{R} \to \mathbb{R}", r"assume f(a) \ge 0 \quad \forall a \ge 0")
    assert evidence_of(r"f(b) \ge 0", *function).finding is Finding.INCONCLUSIVE


class TestEndlessRanges:
    i, n = (x.Symbol(name, domain=x.Domain.INTEGER) for name in "in")
    size, c = x.Symbol("N", domain=x.Domain.NATURAL), x.Symbol("c")

    def member(self, index):
        return x.Symbol("a_{#}", (x.wrap(index),))

    def test_a_variable_that_ends_an_inner_range_reaches_every_member_in_use(self):
        falling = x.ForAll(
            x.Relation(self.member(self.i), ">=", self.member(self.i + 1)), self.i, x.ONE, self.n - 1
        )
        claim = Claim(
            x.Relation(self.member(self.size), "<=", self.member(1)), (Fact(x.for_every(falling, self.n)),)
        )
        assert examine(claim, Effort.SEARCH).finding is Finding.AGREED

    def test_a_fact_that_was_met_for_some_numbers_only_refutes_nothing(self):
        fact = x.ForAll(x.Relation(self.c, "<=", 1 / self.n), self.n, x.ONE, x.INFINITY)
        claim = Claim(x.Relation(self.c, "<=", x.ZERO), (Fact(fact),))
        assert examine(claim, Effort.SEARCH).finding is not Finding.SEPARATED
