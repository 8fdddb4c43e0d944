"""The rules that tell definitions and premises from claims: each where it must and must not apply."""

from pathlib import Path

import pytest

from symverify.read import read_text
from symverify.read.argument import roles
from tests.read.reading import declared, judgements, steps, verdicts

REALS = declared(r"let a, b, x, y \in \mathbb{R}")
CLAIM = declared("claim")

CASES = {
    roles.marked_given: [
        (r"\[ y := 2x \] \[ y + y = 4x \]", "given proved"),
        (r"\[ 2x \triangleq y \] \[ y + y = 4x \]", "given proved"),
        (REALS + declared("given") + r"\[ a + b = 1 \]" + CLAIM + r"\[ a = 1 - b \]", "given proved"),
    ],
    roles.imposed_by_its_sign: [(REALS + CLAIM + r"\[ 2x + a \overset{!}{=} b \]", "given")],
    roles.after_an_arrow: [
        (REALS + CLAIM + r"\[ 2x + 2 = 0 \implies x = -1 \]", "given proved"),
        (REALS + CLAIM + r"\[ 2x + 2 = 0 \implies x = 1 \]", "given refuted"),
        (REALS + CLAIM + r"\[ x = 2 \iff 2x = 4 \]", "given proved"),
        (REALS + CLAIM + r"\[ x = 2 \iff x^2 = 4 \]", "given refuted"),
        (
            REALS + CLAIM + r"\[ x + y = 3, \; x - y = 1 \implies x = 2, \; y = 1 \]",
            "given given proved proved",
        ),
        (REALS + CLAIM + r"\[ x^2 = 1 \implies x = 1 \text{ or } x = -1 \]", "given proved proved"),
        (r"\[ 2\theta - a = 0 \Rightarrow \hat{\theta} = a/2 \]", "given proved"),
    ],
    roles.one_of_the_cases: [
        (r"Suppose \[ x - 4 = 0 \text{ or } x + 3 = 0 \] Then \[ x + 3 = 0 \]", "given given given"),
        (r"Suppose \[ x - 4 = 0 \text{ or } x + 3 = 0 \] Then \[ x^2 - x = 12 \]", "given given proved"),
    ],
    roles.before_an_arrow: [
        (REALS + CLAIM + r"\[ 0 < x < 1 \implies x^2 < x \]", "given given proved"),
        (REALS + CLAIM + r"\[ x = 1 \implies x^2 = 1 \]" + CLAIM + r"\[ x^2 = x \]", "given proved refuted"),
    ],
    roles.marked_claim: [(REALS + CLAIM + r"\[ y = 2x \]", "refuted")],
    roles.disowned: [
        (r"It is tempting to write \[ (a + b)^2 = a^2 + b^2. \]", "unknown"),
        (r"It is not hard to see that \[ (a + b)^2 = a^2 + b^2. \]", "suspect"),
    ],
    roles.assignment: [
        (r"The update is \[ w = w - \eta g. \] Then \[ y = \eta g + w = w \]", "given given unknown"),
        (r"\[ w = v - \eta g. \] Then \[ y = \eta g + w = v \]", "given given proved"),
    ],
    roles.recurrence: [
        (r"Let \[ u_{k+1} = 2 u_k. \] Then \[ u_{k+2} = 4 u_k. \]", "given proved"),
        (r"Let \[ u_{k+1} = 2 u_k. \] Substituting, \[ u_{k+2} = 6 u_k. \]", "given suspect"),
    ],
    roles.set_to_zero: [
        (r"\[ \frac{d}{dx} (x - a)^2 = 2(x - a) = 0 \] so \[ x = a \]", "proved given proved"),
        (REALS + r"\[ (x - 1)(x + 1) - x^2 = x^2 - 1 - x^2 = 0 \]", "proved refuted"),
    ],
    roles.chain_link: [
        (r"\[ y = (a + b)^2 = a^2 + 2ab + b^2 \]", "given proved"),
        (r"\[ y = (a + b)^2 = a^2 + b^2 \]", "given refuted"),
        (r"\[ a + a = 2a = s \] \[ s^2 = 4a^2 \]", "proved given proved"),
    ],
    roles.solution: [
        (r"Solve \[ 2x - 4a = 0. \] We get \[ x = 2a. \]", "given proved"),
        (r"Solve \[ 2x - 4 = 0. \] We get \[ x = -2. \]", "given suspect"),
        (
            r"Solve \[ x^2 - x - 6 = 0. \] The roots are \[ x = 3 \text{ or } x = -2. \]",
            "given proved proved",
        ),
    ],
    roles.new_name: [
        (r"\[ f(x) = x^2 \] \[ f(2a) = 4a^2 \]", "given proved"),
        (r"\[ u_{k+1} = 2 v_k \] \[ u_k + u_k = 4 v_{k-1} \]", "given proved"),
        (r"\[ (a + b)^2 = s^2 \] where \[ s = a + b \]", "proved given"),
    ],
    roles.second_formula: [
        (r"\[ E = a^2 \] Now let \[ E = b^2. \] \[ 2E = 2b^2 \]", "given given proved"),
        (r"\[ E = a(a + 1) \] Hence \[ E = a^2 + a \]", "given proved"),
        (r"\[ E = a(a + b) \] Hence \[ E = a^2 - ab \]", "given suspect"),
        (r"Assume \[ Q = a - P. \] Assume also \[ Q = P. \] Hence \[ P = a/2. \]", "given given proved"),
    ],
    roles.posed: [
        (r"Solve the equation \[ (x + 1)^2 = x^2 + 5. \]", "given"),
        (r"Recall the identity \[ (x + 1)^2 = x^2 + 5. \]", "refuted"),
    ],
    roles.worked_out: [
        (r"Suppose so. Then \[ \int_0^1 x^2 \, dx = \frac13 \]", "proved"),
        (r"Let us take \[ \int_0^1 x^2 \, dx = \frac12 \]", "refuted"),
    ],
    roles.squared_name: [
        (r"\[ \sigma_N^2 = \frac{1}{N + \sigma_0^2} \]", "given"),
        (r"Let $s = a + b$. \[ s^2 = a^2 + 2ab + b^2 \]", "proved"),
    ],
    roles.model: [
        (r"Assume \[ \mathbb{E}[x] = m. \] Then \[ v = 2\mathbb{E}[x] + m = 3m \]", "given given proved"),
        (declared(r"let x \sim \mathcal{N}(0, 1)") + r"\[ \mathbb{E}[x^2] = 2 \]", "refuted"),
    ],
    roles.supposed: [
        (r"Suppose that \[ a^2 + b^2 = 2ab \]", "given"),
        (r"\[ 0 < p < 1 \]", "given given"),
        (REALS + r"\[ x^2 + y^2 \le 2xy \]", "refuted"),
    ],
    roles.cited: [
        (r"Recall that \[ m a = F - k v. \]", "given"),
        (r"Recall that \[ (a + b)^2 = a^2 + b^2. \]", "suspect"),
    ],
    roles.claim: [
        (r"\[ (a + b)^2 = a^2 + 2ab + b^2 \]", "proved"),
        (r"\[ (a + b)^2 = a^2 + b^2 \]", "refuted"),
        (r"\[ x^2 - a = 0 \]", "unknown"),
        (r"Solve \begin{align} 2x - 4 &= 0 \\ 2x &= 4 \\ x &= 2 \end{align}", "given proved proved"),
    ],
}


def test_every_rule_has_its_cases():
    assert list(CASES) == list(roles.RULES)


@pytest.mark.parametrize(
    ("text", "expected"),
    [pytest.param(*case, id=f"{rule.__name__}-{n}") for rule in CASES for n, case in enumerate(CASES[rule])],
)
def test_the_rules(text, expected):
    assert verdicts(text) == expected


def test_a_redefinition_is_noted():
    assert steps(r"\[ E = a^2 \] Now let \[ E = b^2 \]")[1].note == "redefines E"


def test_a_premise_ends_at_the_next_heading():
    premise, step = REALS + r"Suppose that \[ a + b = 1 \]", CLAIM + r"\[ 2a + 2b = 2 \]"
    assert verdicts(premise + step) == "given proved"
    assert verdicts(premise + r"\subsection{Next}" + step) == "given refuted"


def test_a_declaration_holds_to_the_end_of_its_heading():
    step = CLAIM + r"\[ \sqrt{x^2} = x \]"
    text = REALS + r"\section{A}" + declared("assume x > 0") + step + r"\subsection{B}" + step
    assert verdicts(text + r"\section{C}" + step) == "proved proved refuted"


def test_declaring_a_name_again_ends_what_was_said_of_it():
    text = REALS + declared("assume x > 0", r"let x \in \mathbb{R}") + CLAIM + r"\[ \sqrt{x^2} = x \]"
    assert verdicts(text) == "refuted"


def test_conditions_pass_along_a_chain():
    text = REALS + CLAIM + r"\[ e^{\ln x} = x = \sqrt{x^2} \]"
    assert verdicts(text) == "proved proved"


def test_vary_applies_to_the_next_display_only():
    step = CLAIM + r"\[ a x \propto x \]"
    assert verdicts(REALS + declared("assume a > 0", "vary x") + step + step) == "proved refuted"


def test_the_opening_quantity_says_what_varies():
    text = (
        REALS
        + declared("assume a > 0", "let f(x) := a x^2")
        + CLAIM
        + r"\[ f(x) = a x^2 \propto x^2 \propto a \]"
    )
    assert verdicts(text) == "proved proved refuted"


def test_declared_shapes_that_do_not_fit_refute_and_guessed_ones_do_not():
    shapes = declared(r"let N, D \in \mathbb{N}", r"let X \in \mathbb{R}^{N \times D}")
    assert verdicts(shapes + CLAIM + r"\[ X^T X = X X^T \]") == "refuted"
    assert judgements(r"\[ s = \mathbf{u}^T \mathbf{v} + 1 = \mathbf{u} + 1 \]")[1].verdict.value == "unknown"


def test_a_chapter_with_its_slips():
    text = Path(__file__).with_name("ridge.tex").read_text("utf-8")
    lines = text.split("\n")
    source = read_text(text, "ridge.tex", alone=True)
    expected = [word for line in lines if "% is " in line for word in line.partition("% is ")[2].split()]
    assert not source.problems
    assert verdicts(text).split() == expected
