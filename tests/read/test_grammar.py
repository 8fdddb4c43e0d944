"""Each notation is read as the tree that it stands for."""

import pytest

from symverify.core import expr as x
from symverify.core.reasons import Weight
from symverify.core.source import InputError
from symverify.core.traverse import contains
from tests.corpus.loading import cases
from tests.read.formulas import reading, tree

DECLARED = (
    r"let N, T \in \mathbb{N}",
    r"let a, b, c, s, u, y, \sigma, u_i, v_i, m_{ij} \in \mathbb{R}",
    r"let z \in \mathbb{C}",
    r"let \mathbf{w}, \mathbf{x} \in \mathbb{R}^N",
    r"let \mathbf{A} \in \mathbb{R}^{N \times N}",
    r"let f: \mathbb{R} \to \mathbb{R}",
    r"let X, Y random",
    r"let p, q density",
)
a, b, c, s = map(x.Symbol, "abcs")
N, i = x.Symbol("N", domain=x.Domain.NATURAL), x.Symbol("i", domain=x.Domain.INTEGER)
u_i = x.Symbol("u_{#}", (i,))
w = x.Symbol(r"\mathbf{w}", shape=x.vector(N))
X, Y = x.Random("X"), x.Random("Y")
of_a = (x.Outcome("a", a),)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"-a^2", x.Neg(a**2)),
        (r"\frac12 a", x.Div(x.ONE, x.TWO) * a),
        (r"a(b + c)", a * (b + c)),
        (r"f(b + c)", x.Apply("f(#)", (b + c,))),
        (r"f'(a)", x.Prime(x.Apply("f(#)", (a,)))),
        (r"\sin^{-1} a", x.call("arcsin", a)),
        (r"\log_2 a", x.call("logbase", 2, a)),
        (r"a^T", a ** x.Symbol("T", domain=x.Domain.NATURAL)),
        (r"\mathbf{w}^T", x.Transpose(w)),
        (r"\sum_{i=1}^N u_i + c", x.Sum(u_i, i, x.ONE, N) + c),
        (r"\sum_{i=1}^N c + u_i", x.Sum(c + u_i, i, x.ONE, N)),
        (r"\max_{1 \le i \le N} w_i", x.Maximum(x.Entry(w, i), i, x.ONE, N)),
        (r"\int_a^b s \, ds", x.Integral(s, s, a, b)),
        (r"\lim_{s \to 0^+} s", x.Limit(s, s, x.ZERO, "+")),
        (r"\frac{d}{da} a b + c", x.Derivative(a * b, a) + c),
        (r"\frac{\partial}{\partial s^2} s", x.Derivative(s, s**2)),
        (r"\frac{d}{da} a^2 \Big|_{a=b}", x.At(x.Derivative(a**2, a), a, b)),
        (r"a + O(s^2)", a + x.Order(s**2, s)),
        (r"a + \text{const}", a + x.Const()),
        (r"\mathbb{E}[Y \mid X]", x.Expectation(Y, (X,))),
        (r"\operatorname{Cov}(X, Y)", x.Covariance(X, Y)),
        (r"\sum_a p(a)", x.Total(x.Density("p", of_a), a)),
        (r"\mathbb{E}_{q(a)}[a]", x.Mean(a, x.Density("q", of_a))),
        (r"D_{KL}(q(a) \| p(a))", x.Divergence(x.Density("q", of_a), x.Density("p", of_a))),
        (r"\mathcal{N}(a; b, c)", x.NormalDensity(a, b, c)),
        (r"\mathbb{1}[a < b]", x.Indicator(x.Relation(a, "<", b))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_tree(text, expected):
    assert tree(text, *DECLARED) == expected


@pytest.mark.parametrize(
    ("text", "plainly"),
    [
        (r"\ln 2a \sin b", r"\ln(2a) \sin(b)"),
        (r"\sin^2 a", r"(\sin(a))^2"),
        (r"log(1 + a)", r"\ln(1 + a)"),
        (r"\exp\left\{-a\right\}", r"\exp(-a)"),
        (r"\underbrace{a}_{=0} + \cancel{b} + \textcolor{red}{c}", "a + b + c"),
        (r"|\mathbf{A}|", r"\det(\mathbf{A})"),
        (r"\mathbf{A}^{-\top}", r"(\mathbf{A}^{-1})^T"),
        (r"\mathrm{Tr}\,\bm{A}", r"\operatorname{tr}(\mathbf{A})"),
        (r"\mathbf{w} \cdot \mathbf{x}", r"\mathbf{w}^T \mathbf{x}"),
        (r"\bar{z}", r"z^*"),
        (r"u_1 + \dots + u_N", r"\sum_{i=1}^N u_i"),
        (r"\sum_{i \in \{1, \ldots, N\}} u_i", r"\sum_{i=1}^N u_i"),
        (r"\sum_{i,j=1}^N m_{ij}", r"\sum_{i=1}^N \sum_{j=1}^N m_{ij}"),
        (r"\sum_{i=1}^N u_i + \sum_{i=1}^N c + v_i", r"(\sum_{i=1}^N u_i) + \sum_{i=1}^N (c + v_i)"),
        (r"\prod_{i=1}^N u_i \prod_{j=1}^N v_j", r"(\prod_{i=1}^N u_i) (\prod_{j=1}^N v_j)"),
        (r"\sum_a p(a) + \mathrm{KL}(q(a) \| p(a))", r"(\sum_a p(a)) + \mathrm{KL}(q(a) \| p(a))"),
        (r"\sum_a p(a) + \mathbb{E}_{q(a)}[a]", r"(\sum_a p(a)) + \mathbb{E}_{q(a)}[a]"),
        (r"\int_0^1 ds \, s^2", r"\int_0^1 s^2 \, \mathrm{d}s"),
        (r"\int_1^2 \frac{ds}{s}", r"\int_1^2 \frac{1}{s} ds"),
        (r"\int_0^1 \int_0^2 a b \, da \, db", r"\int_0^1 (\int_0^2 a b \, da) db"),
        (r"\pdv[2]{f(a)}{a}", r"\frac{\partial^2}{\partial a^2} f(a)"),
        (r"\partial f(a) / \partial a", r"\frac{d}{da} f(a)"),
        (r"\nabla \mathbf{w}^T \mathbf{w}", r"\nabla_{\mathbf{w}} (\mathbf{w}^T \mathbf{w})"),
        (r"\mathbf{A}^{-1}_{12}", r"[\mathbf{A}^{-1}]_{12}"),
        (r"\mathrm{E}(X)^2", r"(\mathbb{E}[X])^2"),
        (r"\mathrm{E}(X - a)^2", r"\mathbb{E}[(X - a)^2]"),
        (r"\sum_a p(a) + \sum_a q(a)", r"(\sum_a p(a)) + (\sum_a q(a))"),
        (r"p_c(a)", r"p(a; c)"),
        (r"\mathbb{E}_{a \sim q}[a]", r"\mathbb{E}_{q(a)}[a]"),
    ],
)
def test_another_spelling(text, plainly):
    assert tree(text, *DECLARED) == tree(plainly, *DECLARED)


@pytest.mark.parametrize(("text", "other"), [("a/bc", r"\frac{a}{b} c"), (r"\ln a \cdot b", r"\ln(a b)")])
def test_ambiguous_notation_has_a_second_reading(text, other):
    first = reading(text, *DECLARED)
    assert [found.trees[0] for found in first.alternatives()] == [tree(other, *DECLARED)]


def test_a_fixed_rule_has_no_second_reading_once_the_names_are_declared():
    assert not list(reading(r"\sum_{i=1}^N u_i + c", *DECLARED).alternatives())
    assert list(reading(r"\sum_{i=1}^N u_i + c").alternatives())


@pytest.mark.parametrize(
    "text",
    [
        r"\arg\max_{s \in C} f(s)",
        r"\exp(\mathbf{A})",
        r"\mathbf{w} \otimes \mathbf{x}",
        r"\sum_{\text{links}} u",
        r"\left. \frac{\partial f(a)}{\partial a} \right|_b",
        r"\oint_C f(s) \, ds",
        r"\mathbb{E}[Y \mid X_1, \dots, X_N]",
    ],
)
def test_unfamiliar_notation_is_opaque_and_in_doubt(text):
    found = reading(text, *DECLARED)
    assert contains(found.trees[0], x.Apply)
    assert any(doubt.weight > Weight.SLIGHT for doubt in found.doubts)


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        (r"a + \mystery b", 5, r"\mystery"),
        ("a + (b", 5, "never closed"),
        ("a +", 3, "ends too early"),
        ("2 3", 3, "two numbers"),
        (r"\lim a", 1, "what tends"),
        ("f + 1", 1, "needs its arguments"),
    ],
)
def test_an_error_points_at_its_token(text, column, cause):
    with pytest.raises(InputError, match=cause.replace("\\", r"\\")) as error:
        reading(text, *DECLARED)
    assert error.value.span.column == column


def test_every_case_of_the_corpus_is_read_without_a_guess():
    for case in cases().values():
        source = case.source()
        assert source.steps and not source.problems, case.id
        for step in source.steps:
            assert (step.obstacle, step.doubts, step.undeclared) == (None, (), ()), case.id
