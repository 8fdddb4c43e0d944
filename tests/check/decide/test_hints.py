import pytest

from symverify.check import judge
from symverify.read import read_text
from tests.check.making import FAMILIES, MATRICES, REALS, document, result_of

R, F, M = (REALS,), FAMILIES, MATRICES
SUM = r"\sum_{n=1}^N"

# The step, its declarations, words of the hint, and the source that is underlined.
SLIPS = {
    "sign": ("(a - b)^2 = a^2 + 2ab + b^2", R, "if the + before 2 a b is a −", "2ab"),
    "lost minus": (r"\frac{d}{dx} \cos x = \sin x", R, "opposite signs", r"\sin x"),
    "minus for plus": (r"(a + b)^2 = a^2 + 2ab - b^2", R, "if the − before b² is a +", "- b^2"),
    "ratio": (r"\int_0^a x \, dx = a^2", R, "the right side is twice the left", "a^2"),
    "odd factor": (r"\int_0^a x^6 \, dx + b = a^7 + b", R, "factor 1/7 before a⁷", "a^7"),
    "extra factor": (r"a (b + c) = 3 \cdot ab + ac", R, "without the factor 3", r"3 \cdot ab"),
    "lost size": (rf"{SUM} (x_n + c) = c + {SUM} x_n", F, "factor N before c", "c"),
    "lost variable": (r"\frac{d}{dx} e^{ax} = e^{ax}", R, "factor a", "e^{ax}"),
    "transpose": (r"\nabla_u (v^T A u) = A v", M, "Aᵀ for A", "A"),
    "order": ("(A B)^T = A^T B^T", M, "in the order Bᵀ Aᵀ", "A^T B^T"),
    "inverse": (r"A u = v \implies u = A v", M, "A⁻¹ for A", "A"),
    "upside down": (r"\frac{a c}{b c} = \frac{b}{a}", R, "a/b for b/a", r"\frac{b}{a}"),
    "bound": (rf"{SUM} x_n - x_1 = \sum_{{n=3}}^N x_n", F, "sum starts at 2", "3"),
    "index": (rf"{SUM} x_n - \sum_{{n=2}}^N x_n = x_N", F, "index 1 for N", "N"),
    "exponent": (r"\frac{d}{dx} x^4 = 4 x^4", R, "3 for 4", "4"),
    "lost square": (r"(a + b)(a - b) = a^2 - b", R, "b² for b", "b"),
    "function": (r"\sin 2x = 2 \sin x \sin x", R, "cos(x) for sin(x)", r"\sin x"),
    "operation": (r"\ln \prod_{n=1}^N e^{x_n} = \prod_{n=1}^N x_n", F, "Σ", r"\prod_{n=1}^N x_n"),
    "name": ("a (b + c) = ab + bc", R, "a for b", "b"),
    "extra term": (r"(a + b)(a - b) = a^2 + ab - b^2", R, "without the term a b", "a^2 + ab - b^2"),
    "lost term": (r"\frac{d}{dx} (x \ln x) = \ln x", R, "1 added", r"\ln x"),
    "lost function": (r"\ln(a b) - \ln b = a", R, "ln(a) for a", "a"),
    "direction": (r"a^2 + b^2 \le 2ab", R, "≥ for ≤", r"\le"),
    "strictness": (r"a^2 + 1 > 2a", R, "≥ for >", ">"),
}


def offsets(text, span):
    starts = [0, *(n + 1 for n, character in enumerate(text) if character == "\n")]
    return starts[span.line - 1] + span.column - 1, starts[span.end_line - 1] + span.end_column - 1


@pytest.mark.parametrize(("math", "declarations", "words", "underlined"), SLIPS.values(), ids=SLIPS)
def test_the_slip_is_named_underlined_and_mended(math, declarations, words, underlined):
    result, text = result_of(math, *declarations), document(math, *declarations)
    assert result.verdict == "refuted"
    assert words in result.judgement.hint
    start, end = offsets(text, result.slip_span)
    assert text[start:end] == underlined
    mended = f"{text[:start]} {result.judgement.repair} {text[end:]}"
    assert judge(read_text(mended).steps[-1]).verdict in ("proved", "tested"), mended


@pytest.mark.parametrize(
    ("math", "declarations", "hint"),
    [
        (r"\nabla_u (u^T A u) = 2 A u", M, "holds if A is symmetric"),
        (r"(A + B)^2 = A^2 + 2 A B + B^2", M, "holds if A and B commute"),
        (r"a b = a c \implies b + 1 = c + 1", R, "holds if a ≠ 0"),
        (
            r"\operatorname{Var}(U + V) = \operatorname{Var}(U) + \operatorname{Var}(V)",
            ("let U, V random",),
            "independent",
        ),
    ],
)
def test_a_missing_assumption_is_named_and_its_declaration_settles_the_step(math, declarations, hint):
    judgement = result_of(math, *declarations).judgement
    assert judgement.verdict == "refuted"
    assert hint in judgement.hint
    assert result_of(math, *declarations, *judgement.declarations).verdict in ("proved", "tested")


def test_a_slip_that_was_copied_is_mended_everywhere():
    judgement = result_of(r"a^2 + 2ab + b^2 + e^{a + b} = (a - b)^2 + e^{a - b}", REALS).judgement
    assert "each time" in judgement.hint
    assert judgement.repair is None


def test_a_change_that_leaves_an_inequality_slack_is_no_repair():
    assert result_of(r"\ln(1 + e^x) - \max(x, 0) \le 0.69", REALS).judgement.hint is None


def test_a_ratio_is_named_only_if_it_is_the_same_everywhere():
    assert "times" not in result_of(rf"{SUM} c = c", *FAMILIES).judgement.hint


@pytest.mark.parametrize(
    "math", [r"e^{-(x - a)^2} \propto e^{-x^2 - 2ax}", r"(x - a)^2 = x^2 + 2ax + \text{const}"]
)
def test_a_step_up_to_a_constant_is_mended(math):
    assert "before 2 a x is a" in result_of(math, REALS, "vary x").judgement.hint


def test_a_repair_that_only_looks_right_is_not_offered(monkeypatch):
    monkeypatch.setattr("symverify.check.decide.repairs.sieve.Sieve.passes", lambda *_: True)
    assert result_of(r"\sin(a) + b = e^{a} c + \arctan(a c)", REALS).judgement.hint is None


def test_without_a_repair_the_difference_goes_in_the_message():
    judgement = result_of("(a + b)^3 = a^3 + b^3", REALS).judgement
    assert judgement.hint is None
    assert judgement.message.startswith("the sides differ by")
