"""Liberties that authors take, each where it is granted and where it is not."""

import pytest

from symverify.check import judge
from tests.read.reading import declared, steps, verdicts, written

CLAIM = declared("claim")


def last(text):
    return judge(steps(text)[-1])


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        (r"\[ y = \bx^T \vw = \mathbf{w}^T \mathbf{x} \]", "bx"),
        (r"\[ y = \half a + \half a = a + 0 \]", "half"),
        (r"\[ H = \log 2^n = n + 0 \]", "base 2"),
        (r"\[ y = 2\frac{1}{2} a = 2.5 a \]", "whole number"),
        (r"\[ y = (\epsilon + 1)^2 = \varepsilon^2 + 2\varepsilon + 1 \]", "is"),
    ],
)
def test_a_liberty_proves_with_a_listed_condition(text, condition):
    judgement = last(text)
    assert judgement.verdict == "proved"
    assert any(condition in listed for listed in judgement.conditions)


@pytest.mark.parametrize(("formula", "unmarked"), [(r"\log 8 = 3", "unknown"), (r"\sin 30 = 0.5", "proved")])
def test_a_marked_claim_takes_no_liberty(formula, unmarked):
    assert verdicts(rf"\[ {formula} \]") == unmarked
    assert verdicts(CLAIM + rf"\[ {formula} \]") == "refuted"


def test_a_guessed_command_refutes_nothing():
    assert last(r"\[ y = \half a + \half a = 2a \]").verdict == "suspect"


@pytest.mark.parametrize(
    ("typed", "plainly"),
    [
        (r"a + a = \dots = 2a", "a + a = 2a"),
        (r"y = \KL{q(z)}{p(z)}", r"y = \mathrm{KL}(q(z) \| p(z))"),
        (r"y = \VAR[X]", r"y = \operatorname{Var}[X]"),
        (r"a + a = 2a (\#eq:double)", "a + a = 2a"),
        (r"a + a = 2a \qquad (0 \le a \le 1).", "a + a = 2a"),
        (r"\mathrm{HC0:} \quad a + a = 2a", "a + a = 2a"),
        (r"y = 2a \ \mathrm{where}\ a = b^2", r"y = 2a \text{ where } a = b^2"),
    ],
)
def test_another_spelling_is_read_alike(typed, plainly):
    assert written(rf"\[ {typed} \]") == written(rf"\[ {plainly} \]") != [None]


@pytest.mark.parametrize(
    "unfamiliar",
    [
        r"(a \wedge b)",
        r"\binom{n}{a, b}",
        r"d(a | b)",
        r"\begin{cases} a & k = 1, 2, \dots \\ b & \text{otherwise} \end{cases}",
    ],
)
def test_what_is_unfamiliar_can_be_rearranged_but_refutes_nothing(unfamiliar):
    assert last(rf"\[ y = {unfamiliar} + {unfamiliar} = 2 \cdot {unfamiliar} \]").verdict == "proved"
    assert last(rf"\[ y = {unfamiliar} = a + b \]").verdict == "unknown"


def test_a_plain_e_is_an_expectation_where_the_document_uses_it_so():
    assert last(r"\[ v = E[(X - EX)^2] = E[X^2] - (EX)^2 \]").verdict == "proved"


def test_a_letter_may_be_the_dimension_that_has_no_name():
    noise = declared(r"let D \in \mathbb{N}", r"let \mathbf{e} \sim \mathcal{N}(\mathbf{0}, \mathbf{I})")
    judgement = last(noise + r"\[ y = \mathbb{E}[\mathbf{e}^T \mathbf{e}] = D + 0 \]")
    assert (judgement.verdict, "D is the dimension" in judgement.message) == ("unknown", True)
    assert "rows(e)" in last(noise + r"\[ y = \mathbb{E}[\mathbf{e}^T \mathbf{e}] = 2 + D \]").message


def test_a_point_that_a_where_clause_mentions_is_only_a_condition():
    text = r"\[ f = a x^2 \] where $a$ is the value %s $x = b$. \[ y = 2f = 2 a b^2 \]"
    assert len(last(text % "at").conditions) == 1
    assert (last(text % "and").verdict, last(text % "and").conditions) == ("proved", ())


def test_a_constant_cannot_absorb_a_step_that_lacks_the_variable():
    chain = r"\[ \ln p(D \mid m) = -\frac{1}{2} (a - m)^2 + \text{const} = %s + \text{const} \]"
    assert last(chain % r"a m - \frac{1}{2} m^2").verdict == "proved"
    assert last(chain % r"a m - m^2").verdict == "suspect"


def test_a_value_that_was_stated_earlier_is_used():
    text = r"\[ \mathbb{E}[x] = m^2 \] A new sentence. \[ y = 2\mathbb{E}[x] = 2m^2 \]"
    assert last(text).verdict == "proved"
    assert steps(text)[-1].readings[0].uses


def test_setting_a_rearranged_formula_to_zero_is_a_premise():
    text = r"\[ g(w) = 2 (w - a) b \] Setting this to zero, we obtain \[ 0 = (w - a) b \]"
    assert verdicts(text) == "given given"


def test_a_sign_is_guessed_for_a_step_that_passes_every_trial_without_a_proof():
    series = r"\[ \sum_{n=0}^\infty (e^{-b})^n + c = \frac{1}{1 - e^{-b}} + c \]"
    judgement = last(series)
    assert (judgement.verdict, judgement.conditions[0]) == ("proved", "b > 0")
    assert "c > 0" not in judgement.conditions
    assert "b > 0" not in last(CLAIM + series).conditions


def test_a_matrix_is_not_made_a_number_so_that_it_commutes():
    text = r"\[ t = \operatorname{tr}(A) \] \[ y = u^T A v + \frac{1}{%s} = v^T A u + \frac{1}{%s} \]"
    assert last(text % ("A", "A")).verdict == "unknown"


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (r"\frac{\sin n\pi}{n} + a = a + 0", r"\frac{\sin n\pi}{n} + a = a + n"),
        (r"\sum_i (x_i - a) = \sum_i x_i - n a", r"\sum_i (x_i - a) = \sum_i x_i - 2 n a"),
        (r"\sum_i (x_i - a) = n (\bar{x} - a)", r"\sum_i (x_i - a) = n (\bar{x} + a)"),
        (r"1 + r + r^2 + \dots = \frac{1}{1 - r}", r"1 + r + r^2 + \dots = \frac{r}{1 - r}"),
        (r"1 + r^2 + r^4 + \dots = \frac{1}{1 - r^2}", r"1 + r^2 + r^4 + \dots = \frac{1}{1 - r}"),
        (r"r^k + r^{k+1} + \dots = \frac{r^k}{1 - r}", r"r^k + r^{k+1} + \dots = \frac{r}{1 - r}"),
        (r"\sum_n \frac{r^n}{n} = -\ln(1 - r)", r"\sum_n \frac{r^n}{n} = \ln(1 - r)"),
        (r"(x - m)^2 + C = x^2 - 2 m x + C", r"(x - m)^2 + C = x^2 - m x + C"),
        (r"(x - m)^2 = x^2 - 2 m x + \text{const}", r"(x - m)^2 = 2 x^2 - 2 m x + \text{const}"),
        (r"\mathrm{E}[(T - \mathrm{E} T)^2] = \mathrm{Var}[T] + 0", r"\mathrm{E}[T^2] = \mathrm{Var}[T] + 0"),
    ],
)
def test_what_goes_without_saying(right, wrong):
    assert last(rf"\[ s = {right} \]").verdict in ("proved", "tested")
    assert last(rf"\[ s = {wrong} \]").verdict in ("refuted", "suspect", "unknown")


def test_a_series_with_no_clear_pattern_claims_the_terms_that_it_shows():
    series = r"\[ s = r^2 + r^4 + \dots = \frac{r^2}{1 - %s} \]"
    assert last(series % "r^2").verdict in ("proved", "tested")
    assert last(series % "r").verdict in ("refuted", "suspect")


def test_a_raised_letter_counts_layers_or_iterations_where_the_text_shows_that():
    layers = r"\begin{align} z^l &= w^l a^{l-1} + b^l \\ a^l &= \tanh(z^l) \end{align}"
    assert steps(layers)[1].written.left.name == "a^{#}"
    assert verdicts(r"\[ x^{k+1} = x^k - g^k \] \[ d = x^{k+1} - x^k = -g^k \]") == "given given proved"
    assert verdicts(r"\[ x^{k+1} = x^k x \]") == "proved"


@pytest.mark.parametrize(
    "formula",
    [
        r"y = a^{*, (1)} + a^{*, (1)} = 2 a^{*, (1)}",
        r"y = \frac{d \mathrm{Var}}{db} \cdot 2 = 2 \frac{d \mathrm{Var}}{db}",
        r"y = a + a = 2a \xrightarrow[n \to \infty]{p} 0",
        r"B = (X'X)^{-1} \] \[ y = x_t' b + x_s' b = (x_t + x_s)' b",
        r"Z = \operatorname{tr} H \] \[ y = \frac{d}{db} \ln \cosh(b B) = B \tanh(b B)",
    ],
)
def test_rarer_notation_is_read(formula):
    assert last(rf"\[ {formula} \]").verdict == "proved"


def test_a_variance_that_is_given_a_formula_is_a_premise():
    text = r"\[ \sigma_N^2 = \frac{1}{N + \sigma_0^2} \]"
    text += r"\[ m = \sigma_N^2 \sum_{n=1}^N 1 = \frac{N}{N + \sigma_0^2} \]"
    assert verdicts(text) == "given given proved"


@pytest.mark.parametrize(
    ("terms", "value"),
    [
        (r"1 + 2 + \dots + n", r"\frac{n(n+1)}{2}"),
        (r"1 + x + x^2 + \dots + x^n", r"\frac{1 - x^{n+1}}{1 - x}"),
        (r"1 + q + \dots + q^{n-1}", r"\frac{1 - q^n}{1 - q}"),
        (r"1 + 3 + 5 + \dots + (2n - 1)", "n^2"),
        (r"1 + 2 + 4 + \dots + 2^n", "2^{n+1} - 1"),
        (r"1 + 4 + 9 + \dots + n^2", r"\frac{n(n+1)(2n+1)}{6}"),
        (r"a + (a + d) + \dots + (a + (n-1)d)", r"na + \frac{n(n-1)}{2} d"),
        (r"\frac{1}{2} + \frac{1}{6} + \dots + \frac{1}{n(n+1)}", r"\frac{n}{n+1}"),
        (r"1 - x + x^2 - \dots + (-1)^n x^n", r"\frac{1 - (-x)^{n+1}}{1 + x}"),
        (r"2 \cdot 4 \cdots (2n)", "2^n n!"),
        (r"a (a + 1) \cdots (a + n - 1)", r"\frac{\Gamma(a + n)}{\Gamma(a)}"),
        (r"1 - x + x^2 - x^3 + \dots", r"\frac{1}{1 + x}"),
        (r"x - \frac{x^2}{2} + \frac{x^3}{3} - \dots", r"\ln(1 + x)"),
        (r"x - \frac{x^3}{3!} + \frac{x^5}{5!} - \dots", r"\sin x"),
    ],
)
def test_an_ellipsis_counts_in_whole_numbers(terms, value):
    assert last(rf"\[ s = {terms} = {value} \]").verdict in ("proved", "tested")
    assert last(rf"\[ s = {terms} = 1 + {value} \]").verdict in ("refuted", "suspect")


@pytest.mark.parametrize(
    "formula",
    [
        r"1 + 2 + \dots + n^2 = \frac{n^2 (n^2 + 1)}{2}",
        r"1 + 2 + \dots + 2^n = 2^{n-1} (2^n + 1)",
        r"2 + 3 + 5 + \dots + (2n - 1) = n^2 + x",
    ],
)
def test_an_unclear_pattern_is_not_refuted(formula):
    assert (
        last(declared(r"let n \in \mathbb{N}", r"let x \in \mathbb{R}") + rf"\[ s = {formula} \]").verdict
        == "unknown"
    )
