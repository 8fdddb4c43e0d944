"""Steps that are false only in a corner, and true ones that invite a wrong counterexample."""

import pytest

import symverify
from tests.corpus.loading import Case
from tests.prove.steps import verdict_of

X = r"let x, y \in \mathbb{R}"
A = r"let a_n \in \mathbb{R} ;; let N \in \mathbb{N}"
NORMAL = r"let X, Y \sim \mathcal{N}(0, 1)"
ONE = r"\mathbb{1}"


def verdicts(declare, math):
    lines = tuple(filter(None, map(str.strip, declare.split(";;"))))
    results = symverify.check_latex(Case("step", "true", lines, math).document)
    return [str(result.verdict) for result in results if result.verdict != "given"]


FALSE = {
    "a recurrence before its start": (A + " ;; assume a_n = n a_{n-1}", "a_3 = 5 a_0"),
    "a member that is used nowhere": (A + " ;; assume a_{n+1} = a_n^2", r"a_1 \ge 0"),
    "a family's conditions": (A + " ;; assume a_n = 1/n", rf"a_1 \sum_{{k=0}}^N {ONE}[k > 0] = N + 1"),
    "a family solved for": (A + " ;; assume a_n = n ;; assume a_n > 0", r"a_1 + \sum_{k=-N}^N |k| = 1"),
    "past the last entry": (r"let \mathbf{w} \in \mathbb{R}^D ;; assume w_i = w_{i+1}^2", r"w_D \ge 0"),
    "a varied density": ("let p, q density ;; vary q", r"\mathrm{KL}(q(z) \| p(z)) = \text{const}"),
    "a function in a constant": (X + r" ;; let f: \mathbb{R} \to \mathbb{R}", r"e^{f(0)} x \propto x"),
    "a complex limit": (r"let z \in \mathbb{C}", r"\lim_{z \to 0} \frac{\overline{z}}{z} = 1"),
    "a complex variance": ("let X random", r"\operatorname{Var}(\mathrm{i} X) \le 0"),
    "a root's slope at 0": (X, r"\frac{d}{dx} x^{5/3} > 0"),
    "an edge that is not crossed": (
        X,
        rf"\frac{{d}}{{dx}} \begin{{cases}} 2x & x y \ge 0 \\ x & x y < 0 \end{{cases}} = 1 + {ONE}[x y > 0]",
    ),
    "a root in a case": (
        X,
        rf"x + \begin{{cases}} {ONE}[\sqrt{{x}} > 1] & x \ge 0 \\ 0 & x < 0 \end{{cases}} \ge 0",
    ),
    "a variance in a case": (
        f"{X} ;; {NORMAL}",
        r"x + 1 + \begin{cases} \mathbb{E}[|\sqrt{x} X + Y|] & x > 0 \\ 0 & x \le 0 \end{cases} \ge 0",
    ),
    "Jensen at a jump": (r"let X random ;; assume X \ge 0", r"\mathbb{E}[-0^X] \ge -0^{\mathbb{E}[X]}"),
    "the border of convergence": (f"{X} ;; {NORMAL}", r"(1 - 2 x) \mathbb{E}[e^{x X^2 - |X|}] > 0"),
    "a fixed variable of integration": (X + " ;; assume x = 1", r"\int x \, dx = x"),
}

TRUE = {
    "probability 0": (NORMAL, r"\operatorname{sign}(X)^2 = 1"),
    "a tie of two draws": (NORMAL, rf"{ONE}[X > Y] + {ONE}[Y > X] = 1"),
    "a binary variable of a density": (
        r"let t \in \{0, 1\} ;; let p density",
        r"\sum_t t^2 p(t) = \sum_t t p(t)",
    ),
    "one varied entry": (r"let \mathbf{w} \in \mathbb{R}^D ;; vary w_1", r"w_1 + w_2 = w_1 + \text{const}"),
    "a function at two places": (
        X + r" ;; let s(x) := e^x",
        r"\frac{\partial}{\partial s(x)} (s(x) s(y)) = s(y)",
    ),
    "implicit differentiation": (X, r"x^2 + y^2 = 1 \implies 2 x + 2 y \frac{dy}{dx} = 0"),
    "a late term": (A, rf"\sum_{{k=0}}^\infty 2^{{-k}} (1 + 2^k {ONE}[k = (N+5)^3]) = 3"),
    "a late limit": ("", rf"\lim_{{x \to \infty}} {ONE}[\ln \ln x > 6] = 1"),
}


@pytest.mark.parametrize(("declare", "math"), FALSE.values(), ids=FALSE)
def test_the_prover_alone_refuses_a_false_step(declare, math):
    assert verdict_of(declare, math, 40_000) == "not proved"


@pytest.mark.parametrize(("declare", "math"), TRUE.values(), ids=TRUE)
def test_a_true_step_is_not_refuted(declare, math):
    [verdict] = verdicts(declare, math)
    assert verdict in ("proved", "tested", "unknown")


def test_a_recurrence_holds_from_its_first_member():
    assert verdicts(A + " ;; assume a_n = n a_{n-1}", "a_3 = 6 a_0") == ["proved"]
    assert verdicts(A + " ;; assume a_{n+1} = a_n^2", r"a_2 \ge 0") == ["proved"]


def test_a_variable_that_an_equation_ties_to_another_is_not_held_fixed():
    assert verdicts(X, r"y = x^2 \implies \frac{dy}{dx} = 0") == ["unknown"]
    assert verdicts(X, r"x = 2 y \implies \frac{d}{dx} (x y) = \frac{x}{2}") == ["unknown"]


def test_an_earlier_step_is_not_used_at_its_kink():
    step = rf"7 \cdot {ONE}[7 x \ge 13]"
    document = rf"""% symverify: {X}
        % symverify: claim
        \[ {step} = \frac{{d}}{{dx}} \operatorname{{ReLU}}(7 x - 13) \]
        % symverify: claim
        \[ {step} = 7 \cdot {ONE}[7 x > 13] \]"""
    first, second = symverify.check_latex(document)
    assert first.verdict == "proved"
    assert second.verdict != "proved"


def test_a_prime_inside_a_derivative_by_a_named_quantity():
    declared = X + r" ;; let g(t) := t^3 ;; let u := 2 x ;; let f: \mathbb{R} \to \mathbb{R}"
    assert verdicts(declared, r"\frac{\partial}{\partial u} g'(u) = 6 u") == ["proved"]
    assert verdicts(declared, r"\frac{\partial}{\partial f(x)} (f(x) f'(x)) = f'(x)") == ["unknown"]
