"""What the prose supplies or takes away: each case where it must count, and where it must not."""

import pytest

from symverify.read import read_text
from symverify.read.argument import asides, roles
from tests.read.reading import declared, judgements, verdicts

ROOT = r" Then \[ \sqrt{a^2} + \sqrt{b^2} = a + b. \]"
SWAP = r" Then \[ \mathbf{x}^T \mathbf{A} \mathbf{y} = \mathbf{y}^T \mathbf{A} \mathbf{x}. \]"
SPECTRUM = (
    r"Let $A \in \mathbb{R}^{d \times d}$ be symmetric, with eigenvalues $\lambda_1 \ge \dots \ge \lambda_d$ "
    r"and orthonormal eigenvectors $u_1, \dots, u_d$. Let $x \in \mathbb{R}^d$. Then "
    r"\[ x^T A x = \sum_{i=1}^d \lambda_i (u_i^T x)^2 \le \lambda_%s \sum_{i=1}^d (u_i^T x)^2. \]"
)


def is_proved_outright(text):
    last = judgements(text)[-1]
    return last.verdict.value == "proved" and not last.conditions


@pytest.mark.parametrize(
    ("counts", "does_not"),
    [
        ("Let $a, b > 0$." + ROOT, "Let $a > 0$." + ROOT),
        ("Let $0 < a, b < 1$." + ROOT, "Let $0 < a$, $b < 1$." + ROOT),
        ("Let $a$ and $b$ be positive." + ROOT, "The numbers $a$ and $b$ need not be positive." + ROOT),
        (
            r"The matrix $\mathbf{A}$ of the problem is symmetric." + SWAP,
            r"The square of $\mathbf{A}$ is symmetric." + SWAP,
        ),
        (
            r"Let $\mathbf{A}$ be a symmetric matrix defining the problem." + SWAP,
            r"Let $\mathbf{A}$ be a matrix defining the symmetric problem." + SWAP,
        ),
        (
            r"Suppose \[ x_n + y_n = 2 \] for all $n \ge 5$. Then \[ z = 2x_7 + 2y_7 = 4. \]",
            r"Suppose \[ x_n + y_n = 2 \] for all $n \ge 5$. Then \[ z = 2x_1 + 2y_1 = 4. \]",
        ),
        (
            r"\begin{example} Let $a, b > 0$." + ROOT + r"\end{example}",
            r"\begin{example} Let $a, b > 0$. \end{example}" + ROOT,
        ),
        (
            r"\begin{lemma} Let $a, b > 0$. It is so. \end{lemma} \begin{proof}" + ROOT + r"\end{proof}",
            r"\begin{lemma} Let $a, b > 0$. It is so. \end{lemma} \begin{proof} Clear. \end{proof}" + ROOT,
        ),
    ],
)
def test_a_fact_holds_where_it_is_stated_and_nowhere_else(counts, does_not):
    assert (is_proved_outright(counts), is_proved_outright(does_not)) == (True, False)


def test_eigenvalues_that_are_named_in_words():
    assert verdicts(SPECTRUM % "1") == "proved proved"
    assert verdicts(SPECTRUM % "d").split()[-1] in ("refuted", "suspect")


@pytest.mark.parametrize(
    ("quiet", "flagged"),
    [
        (r"Hence \[ 2 = 1. \]", r"Hence \[ 1 + 1 = 1. \]"),
        (r"Working modulo 7, we have \[ 3 \cdot 5 = 1. \]", r"We have \[ 3 \cdot 5 = 1. \]"),
        (
            r"\[ (x + 1)^2 = x^2 + 1 \quad \text{for some } x \]",
            r"\[ (x + 1)^2 = x^2 + 1 \quad \text{for all } x \]",
        ),
        (
            r"Many made the mistake of writing \[ \frac{d}{dx} e^{2x} = e^{2x}. \]",
            r"We write \[ \frac{d}{dx} e^{2x} = e^{2x}. \]",
        ),
    ],
)
def test_what_the_text_does_not_assert_is_not_flagged(quiet, flagged):
    assert verdicts(quiet) in ("unknown", "proved")
    assert verdicts(flagged) in ("refuted", "suspect")


def test_a_lemma_is_not_proved_from_its_own_statement():
    claim = r"\[ \mathbf{A} \mathbf{B} + \mathbf{B} \mathbf{A} = 2 \mathbf{A} \mathbf{B} \]"
    text = rf"\begin{{lemma}} {claim} \end{{lemma}} \begin{{proof}} Clearly {claim} \end{{proof}}"
    assert "proved" not in verdicts(text)


def test_a_factor_that_a_proportionality_dropped_is_missed():
    chain = r"\[ P(a) = \frac{1}{2} (a + b)^2 \propto a^2 + 2ab + b^2. \] Hence \[ P(a) = %s (b + a)^2. \]"
    assert verdicts(chain % "").split()[-1] == "suspect"
    assert verdicts(chain % r"\frac{1}{2}").split()[-1] == "proved"


def fail(*_, **__):
    raise KeyError("ours")


def test_a_fault_of_ours_costs_one_step(monkeypatch):
    monkeypatch.delenv("SYMVERIFY_DEBUG", raising=False)
    monkeypatch.setattr(roles, "RULES", (lambda s: "a" in s.names and fail(), *roles.RULES))
    assert verdicts(r"\[ a + a = 2a \] \[ b + b = 2b \]") == "unread proved"


def test_a_fault_of_ours_in_the_prose_is_reported(monkeypatch):
    monkeypatch.delenv("SYMVERIFY_DEBUG", raising=False)
    monkeypatch.setattr(asides, "take_description", fail)
    source = read_text(r"Let $a$ be real. Then \[ b + b = 2b \]", "notes.tex", alone=True)
    assert ["a bug in symverify" in problem.message for problem in source.problems] == [True]
    assert len(source.steps) == 1


def test_an_update_does_not_make_its_random_step_known():
    text = r"Assume $x_{t+1} = x_t - g_t$ and $\mathbb{E}_t[g_t] = a$. "
    text += r"Then \[ \mathbb{E}_t[x_{t+1}] = x_t - %s. \]"
    assert verdicts(text % "a") == "proved"
    assert verdicts(text % "g_t") not in ("proved", "tested")


def test_an_ordered_family_ends_at_its_size():
    text = declared(r"let d \in \mathbb{N}", r"assume a_1 \ge \dots \ge a_d", "claim")
    assert verdicts(text + r"\[ \sum_{i=1}^d a_i \le d a_1 \]") in ("proved", "tested")
    assert verdicts(text + r"\[ a_d \ge a_{d+1} \]") == "refuted"


def test_a_name_that_is_random_elsewhere_is_random_outside_a_mean():
    text = r"Assume $y = x - g$ and $\mathbb{E}[g] = a$. Then \[ \mathbb{E}[y] = \mathbb{E}[x] - %s. \]"
    assert verdicts(text % "a") == "proved"
    assert verdicts(text % "g") not in ("proved", "tested")


def test_a_second_slip_in_a_chain_that_repeats_its_first_side_is_a_second_finding():
    rows = [
        r"(a + b)^2 + c^2",
        r"a^2 + ab + b^2 + c^2",
        r"a (a + b) + b^2 + c^2",
        r"a (a + b) + b^2 + %s c^2",
    ]
    text = r"\begin{align}" + r"\\".join(rf"\operatorname{{tr}}(P) &= {row}" for row in rows) + r"\end{align}"
    assert verdicts(text % "3").split()[1:] == ["suspect", "unknown", "suspect"]
    assert verdicts(text % "").split()[1:] == ["suspect", "unknown", "unknown"]
