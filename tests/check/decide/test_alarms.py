"""When a step that fails as read is flagged, and what its message and hint then say."""

import pytest

from symverify.core import expr as x
from symverify.core.ledger import Role
from symverify.core.reasons import Doubt
from tests.check.decide.made_steps import (
    CONSTRAINT,
    MEANING,
    NOT_ASSERTED,
    SLIP,
    Doubted,
    claim_of,
    doubt_about,
    judged,
    reading,
    unmarked,
)
from tests.check.making import FAMILIES, MATRICES, REALS

FALSE, TRUE = r"e^{a b} = \sin(a) + b^3 + 7", "a + a = 2a"
SUM = r"\sum_{n=1}^N"
R, F, M = (REALS,), FAMILIES, MATRICES
FUNCTION = (REALS, r"let f: \mathbb{R} \to \mathbb{R}")
RANDOM, DENSITY = ("let U, V random",), ("let p density",)


class TestGuesses:
    def test_a_usual_one_is_a_condition_of_a_proof_and_supports_no_refutation(self):
        assert judged(reading(TRUE, MEANING)).conditions == (r"\text{σ is the logistic function}",)
        judgement = judged(reading(FALSE, MEANING))
        assert (judgement.verdict, judgement.declarations) == ("suspect", ())

    def test_a_constraint_is_offered_once_the_step_held_with_it(self):
        judgement = judged(FALSE, reading(TRUE, CONSTRAINT))
        assert (judgement.verdict, judgement.declarations) == ("unknown", ("let P symmetric",))
        assert judged(FALSE, reading("a = 3a", CONSTRAINT)).declarations == ()

    def test_a_classic_slip_is_named(self):
        judgement = judged(FALSE, reading(TRUE, SLIP))
        assert (judgement.verdict, judgement.message) == (
            "suspect",
            "it holds only if the braces are brackets",
        )
        assert judgement.counterexample is not None

    def test_only_the_signs_that_are_needed_are_conditions(self):
        judgement = unmarked(r"\sqrt{a^2} + b^2 = a + b b")
        assert (judgement.verdict, judgement.conditions) == ("proved", ("a > 0",))

    @pytest.mark.parametrize(
        ("math", "given"),
        [("|a| + b = a + b", []), ("|a b| = a |b|", []), ("x = 2", ["x^2 = 4"]), ("x = 3", ["x^2 = 3x"])],
    )
    def test_no_sign_is_guessed_in_a_modulus_or_for_a_root(self, math, given):
        assert unmarked(claim_of(math, given=given)).verdict == "suspect"

    def test_a_sign_beside_a_modulus_or_a_root_is_still_guessed(self):
        assert unmarked(r"\sqrt{a^2} |b| = a |b|").conditions == ("a > 0",)
        assert "a > 0" in unmarked(claim_of("x = b", given=["a x = a b"])).conditions

    def test_a_length_may_be_a_positive_root_unless_the_text_seeks_the_roots(self):
        claim = claim_of("a = 2", given=["a^2 = 4"])
        assert unmarked(claim).conditions == ("a > 0",)
        assert unmarked(claim, excluded=(x.Symbol("a"),)).verdict == "suspect"

    def test_a_matrix_whose_kind_is_stated_gets_no_second_property(self):
        declared = (*M, r"let Q \in \mathbb{R}^{D \times D} orthogonal")
        assert unmarked(claim_of("(Q A)^{-1} = Q^T A^{-1}", *declared)).verdict == "refuted"

    def test_what_the_text_speaks_against_is_not_guessed(self):
        assert unmarked(r"\sqrt{a^2} = a", excluded=(x.Symbol("a"),)).verdict == "refuted"
        claim = claim_of(r"\nabla_u (u^T A u) = 2 A u", *M)
        assert unmarked(claim).verdict == "unknown"
        assert unmarked(claim, excluded=(x.Has(x.Symbol("A"), x.Property.SYMMETRIC),)).verdict == "refuted"

    def test_the_step_itself_is_not_guessed(self):
        assert unmarked("a > 0").verdict != "proved"
        assert unmarked("0 < a").verdict != "proved"
        assert unmarked("2 a + 1 > 1").verdict == "unknown"
        assert unmarked("a + b^2 > 0").verdict == "proved"

    def test_a_constraint_that_makes_both_sides_vanish_excuses_no_factor(self):
        assert unmarked("y (1 - y) = 3 (y - y^2)").verdict == "suspect"
        assert unmarked("y (1 - y) = 0").verdict == "unknown"


class TestDoubts:
    @pytest.mark.parametrize(
        ("math", "name", "verdict"),
        [
            (FALSE, "a", "unknown"),
            (FALSE, "c", "suspect"),
            (r"c + e^{a b} = \sin(a) + b^3 + 7 + c", "c", "suspect"),
            (r"(c + 1)^2 + (a + b)^3 = c^2 + 2c + 1 + a^3 + b^3", "c", "suspect"),
            (r"\frac{d}{dx} (x y) = y + x^3 + 7 x", "y", "unknown"),
        ],
    )
    def test_one_counts_only_if_it_bears_on_the_difference(self, math, name, verdict):
        assert judged(math, doubts=(doubt_about(name),)).verdict == verdict

    def test_a_step_that_is_excused_shows_no_counterexample_and_offers_nothing(self):
        judgement = judged(FALSE, doubts=(doubt_about("a"),))
        assert (judgement.counterexample, judgement.hint, judgement.declarations) == (None, None, ())

    def test_none_withholds_a_proof(self):
        assert judged(TRUE, doubts=(Doubt(Doubted.SILENCING, ("denied",)),)).verdict == "proved"

    def test_the_message_gives_the_weightiest_and_explain_has_the_rest(self):
        doubts = (Doubt(Doubted.SLIGHT, ("a slight one",)), NOT_ASSERTED, doubt_about("a"))
        judgement = judged(FALSE, doubts=doubts)
        assert judgement.message == f"it does not hold as it was read, but {doubts[2].text}"
        assert all(any(doubt.text in line for line in judgement.tried) for doubt in doubts)

    @pytest.mark.parametrize("text", ["word " * 300, "w" * 900, "on line 1234 " * 15])
    @pytest.mark.parametrize("kind", Doubted)
    def test_a_message_has_at_most_200_characters(self, kind, text):
        assert 0 < len(judged(FALSE, doubts=(Doubt(kind, (text,)),)).message) <= 200


SLIPS = {
    "sign": ("(a - b)^2 = a^2 + 2ab + b^2", R),
    "factor": (r"\int_0^a x \, dx = 3 a^2", R),
    "lost term of a derivative": (r"\frac{d}{dx} (x^3 + x) = 3 x^2", R),
    "undefined by a second logarithm": (r"\ln \frac{1}{1 - a^2} = -\ln \ln (1 - a^2)", R),
    "squares inside a square": ("(a^2 + b^2)^2 = a^2 + b^2 + 2 a b", R),
    "lost factorial": (r"\cos x = 1 - \frac{x^2}{2} + \frac{x^4}{4} + O(x^6)", R),
    "exponent": (r"\frac{d}{dx} x^4 = 4 x^4", R),
    "stray name": ("(a + b)^2 = a^2 + 2ab + c^2", R),
    "limit": (rf"{SUM} x_n - x_1 = \sum_{{n=3}}^N x_n", F),
    "lost size": (rf"{SUM} (x_n + c) = c + {SUM} x_n", F),
    "lost plus": (r"\frac{a + b}{c} = \frac{a}{c} \frac{b}{c}", R),
    "lost bracket": (r"(a + b)^2 - b^2 = a \cdot a + 2 b", R),
    "both logarithms": (r"\ln(a^x b^y) = x a + y b", R),
    "logarithm twice": (r"\ln(a^x) = x \ln \ln a", R),
    "base of a logarithm": (r"\frac{d}{dx} \log_2 x = \frac{1}{x}", R),
    "square for a transpose": (r"(B u)^T A^T (B u) = u^T B^2 A B u", M),
    "power of a determinant": (r"\det(2 A B) = 2 \det(A) \det(B)", M),
    "lost prior": (r"p(x, y, z) = p(x \mid y, z) p(y \mid z)", DENSITY),
    "a copy with one sign changed": (r"\frac{a^2 + b c}{x + y} = \frac{a^2 - b c}{x + y}", R),
}

TRUE_IN_CONTEXT = {
    "a new equation": ("y = 2x", R),
    "an equation to solve": ("x^2 = x", R),
    "an odd function": ("f(-x) = -f(x)", FUNCTION),
    "an even function": ("f(-x) = f(x)", FUNCTION),
    "two names for one thing": (r"\frac{a x + b}{c} = \frac{a y + b}{c}", R),
    "a term that vanishes": ("(a + b)^2 = a^2 + b^2", R),
    "a factor that is 1": (r"\frac{d}{dx} (c x^2 + c x) = 2 x + 1", R),
    "a mean of 0": (r"\operatorname{Var}(U) = \mathbb{E}[U^2]", RANDOM),
    "independence": (r"p(x, y) = p(x) p(y)", DENSITY),
    "uncorrelated": (r"\mathbb{E}[U V] = \mathbb{E}[U] \mathbb{E}[V]", RANDOM),
    "a chain property": (r"p(x, y, z) = p(x \mid y) p(y \mid z) p(z)", DENSITY),
    "a fixed point": (r"x_{N+1} = x_N", F),
    "matrices that commute": ("A B u = B A u", M),
    "another value": ("c = 3", (r"let c := 2",)),
}


@pytest.mark.parametrize(("math", "declarations"), SLIPS.values(), ids=SLIPS)
def test_no_doubt_explains_a_slip_of_the_pen(math, declarations):
    judgement = judged(claim_of(math, *declarations), doubts=(NOT_ASSERTED,))
    assert (judgement.verdict, judgement.hint is not None) == ("suspect", True)


@pytest.mark.parametrize(("math", "declarations"), TRUE_IN_CONTEXT.values(), ids=TRUE_IN_CONTEXT)
def test_what_unseen_context_could_make_true_stays_quiet(math, declarations):
    assert judged(claim_of(math, *declarations), doubts=(NOT_ASSERTED,)).verdict == "unknown"


@pytest.mark.parametrize(
    ("math", "verdict"),
    [
        ("(a + b)^2 = 3 (a^2 + 2 a b + b^2)", "suspect"),
        ("(a + b)^2 = 2 (a^2 + 2 a b + b^2)", "given"),
        ("(a + b)^2 = a^2 + b^2 + a", "given"),
        ("a + a = 6 a", "given"),
    ],
)
def test_a_premise_is_suspect_only_if_it_is_a_long_identity_but_for_an_odd_factor(math, verdict):
    assert unmarked(math, role=Role.SUPPOSES).verdict == verdict
    assert judged(math, role=Role.SUPPOSES).verdict == "given"


def test_a_moderate_doubt_asks_for_some_repair():
    doubts = (Doubt(Doubted.MODERATE, ("the words on a were not understood",)),)
    assert judged(FALSE, doubts=doubts).verdict == "unknown"
    assert judged("(a + b)(a - b) = a^2 + a b - b^2", doubts=doubts).verdict == "suspect"


class TestNextSide:
    @staticmethod
    def before(math, following, **changes):
        return judged(math, next_side=claim_of(f"a = {following}").relation.right, **changes)

    def test_a_lost_term_is_telling_if_the_chain_holds_without_this_side(self):
        math = "(a + b)(a + c) = a^2 + a c + a b"
        assert judged(math, doubts=(NOT_ASSERTED,)).verdict == "unknown"
        judgement = self.before(math, "a^2 + (b + c) a + b c", doubts=(NOT_ASSERTED,))
        assert (judgement.verdict, judgement.slip) == ("suspect", (1,))

    def test_an_equals_sign_may_be_a_plus(self):
        assert "+ for the next =" in self.before("(a + 1)^2 = a^2 + 1", "2a", doubts=(NOT_ASSERTED,)).hint

    def test_the_repair_that_keeps_the_next_step_true_is_preferred(self):
        math = "(a - b)^2 = a^2 + 2ab + b^2"
        assert self.before(math, "(b - a)^2").slip[0] == 1
        assert self.before(r"\frac{d}{dx} (b x^3) = 3 a x^2", "a x^2 + 2 a x^2").slip[0] == 1


def test_a_slip_is_not_copied_to_the_other_side():
    assert judged("(a + b)^2 = a^2 + b^2").hint != "holds with a² + b² for (a + b)² on the left"
    assert "left" not in (judged(r"\sin(a) b = \sin(a) + b").hint or "")


@pytest.mark.parametrize(
    ("math", "verdict"),
    [
        (r"\sum_{k=0}^N \frac{1}{k} = \sum_{k=0}^N \frac{2}{2k}", "suspect"),
        (r"\sum_{k=1}^N \ln(N - k) = \sum_{k=1}^N \ln(N - k)", "suspect"),
        (r"\sum_{k=1}^N \frac{1}{k} = \sum_{k=1}^N \frac{2}{2k}", "proved"),
        (
            r"\int_0^\infty x^{a} (1 - x)^{c} dx = \frac{\Gamma(a + 1) \Gamma(c + 1)}{\Gamma(a + c + 2)}",
            "suspect",
        ),
    ],
)
def test_a_range_whose_end_is_undefined_is_suspect(math, verdict):
    assert judged(claim_of(math, REALS, r"let N \in \mathbb{N}")).verdict == verdict
