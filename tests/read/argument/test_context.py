"""What a step takes from the rest of its document, and the doubts that keep it from being refuted."""

import pytest

from symverify.read.argument import doubts
from tests.read.reading import declared, judgements, results, steps, verdicts

WRONG = r"\[ (a + b)^2 - b^2 = a^2 + 2ab = a^2 + ab \]"


@pytest.mark.parametrize(
    "text",
    [
        r"Let $s = a + b$. Then \[ (a + b)^2 + 0 = s^2 \]",
        r"\[ (a + b)^2 + 0 = s^2, \] where $s = a + b$.",
        r"\[ (a + b)^2 + 0 = s^2 \quad \text{with } s = a + b \]",
        r"\[ \sqrt{x^2} + 1 = x + 1 \quad \text{for } x > 0 \]",
        r"Assume $x > 0$. Then \[ \sqrt{x^2} + 1 = x + 1 \]",
        r"Let $t \in \{0, 1\}$. Then \[ t^2 + 1 = t + 1 \]",
        r"Let $x \sim \mathcal{N}(0, 1)$. Then \[ v = 2\mathbb{E}[x^2] = 2 \]",
    ],
)
def test_context_that_is_stated_proves_without_a_guess(text):
    *_, last = (judgement for judgement in judgements(text) if judgement.verdict.value != "given")
    assert (last.verdict.value, last.conditions) == ("proved", ())


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        (r"\[ y = (a + b)^2 = s^2 \] A new sentence. \[ s = a + b \]", "as defined on line 1"),
        (r"\section{A} \[ s = a + b \] \section{B} \[ y = (a + b)^2 = s^2 \]", "as defined on line 1"),
        (r"\[ y = \sum_{i=1}^n x_i = n \bar{x} \]", "is a mean"),
        (r"Consider the case $n = 1$. We find \[ y = (1 + x)^n = 1 + x \]", "n = 1"),
    ],
)
def test_context_from_afar_proves_with_a_listed_condition(text, condition):
    *_, proved = (judgement for judgement in judgements(text) if judgement.verdict.value != "given")
    assert proved.verdict.value == "proved"
    assert any(condition in listed for listed in proved.conditions)


@pytest.mark.parametrize(
    "text",
    [
        "\\[ L = r^2 = (y - a)^2 \\]\n\\[ M = b \\] \\[ z = 2L = 2(a - y)^2 \\]",
        "\\section{A} Suppose \\[ a + b = 1 \\label{one} \\]\n"
        "\\section{B} By \\eqref{one}, \\[ y = 2a + 2b = 2 \\]",
    ],
)
def test_a_proof_lists_the_unproved_lines_that_it_rests_on(text):
    last = results(text)[-1]
    assert (last.verdict.value, [entry.at.line for entry in last.rests_on]) == ("proved", [1])


def test_a_case_in_passing_does_not_prove_a_general_step():
    assert verdicts(r"It vanishes when $x = 0$. In general \[ y = x + x = 3x \]") != "given proved"


def test_what_an_earlier_chain_claimed_proves_nothing():
    found = verdicts(r"\[ y = (a + b)^2 = a^2 + b^2 \] \[ z = 2y = 2a^2 + 2b^2 \]")
    assert found == "given refuted given unknown"


def test_a_defined_name_is_not_taken_as_constant():
    assert verdicts(r"\[ y = x^2 \] \[ z = \frac{d}{dx} (x y) = y \]").split()[-1] in ("refuted", "suspect")


def test_a_name_defined_as_a_matrix_does_not_commute():
    text = r"\[ S = \mathbf{A}^T \mathbf{A} \] \[ \mathbf{C} = S \mathbf{B} = \mathbf{B} S \]"
    assert verdicts(text).split()[-1] not in ("proved", "tested")


def test_a_step_is_proved_round_an_opaque_part_and_never_refuted_by_it():
    part = r"\operatorname{mode}(x)"
    assert verdicts(rf"\[ y = {part} + {part} = 2{part} \]") == "given proved"
    assert verdicts(rf"\[ y = {part}^2 = {part} x \]") in ("given unknown", "given suspect")


def test_proportional_logarithms_may_differ_by_a_constant():
    assert verdicts(r"\[ f(x) = a e^{-x^2} \] \[ \log f(x) \propto -x^2 \]") == "given proved"


DOUBTS = {
    doubts.mistyped_declaration: (declared("let a") + WRONG, "could not be read"),
    doubts.uncertain_rows: (r"\begin{align} y &= a + a & z &= b + b \\ &= 2a \end{align}", "rows"),
    doubts.lost_premise: (r"\[ a = \frac{b \] \[ \implies a^2 + b^2 = 2ab \]", "could not be read"),
    doubts.denial: ("A common mistake is " + WRONG, "denies"),
    doubts.other_base: (r"In binary, \[ 11 + 1 = 100 \]", "another base"),
    doubts.number_theory: (r"\[ \phi(2) + \phi(4) = 1 + 2 \]", "Euler"),
    doubts.not_asserted: (r"On the curve \[ x^2 + 1 = 3x \]", "new equation"),
    doubts.another_case: (
        r"Find $y$. Let $y = 2x$. Now let $y = 3x$. Hence \[ y^2 = 4x^2 \]",
        "another case",
    ),
    doubts.new_value: (r"\[ y = 2x \] A new sentence. \[ y = 3x \]", "new value"),
    doubts.undefined_name: (r"\[ y = (a + b)^2 = c^2 + 1 \]", "never defined"),
    doubts.unknown_function: (r"\[ y = f(a + b) + 1 = f(a) + f(b) + 1 \]", "nothing is known"),
    doubts.loose_definition: (r"\[ s = a + b \] \subsection{B} \[ y = s^2 = a^2 + b^2 \]", "no longer"),
    doubts.unused_statement: (r"Here $b \ll a$. " + WRONG, "could not be used"),
    doubts.approximation: ("Neglecting the cross term, " + WRONG, "neglects"),
    doubts.unused_reason: ("Using (2.4), " + WRONG, "refers to"),
    doubts.other_routes: (
        r"\[ \frac{\partial u}{\partial t} = -\frac{\partial u}{\partial x} \frac{\partial x}{\partial t} \]",
        "depend on each other",
    ),
    doubts.unclear_constant: (r"\[ y = a x^2 \propto x^2 \]", "constant"),
}


def test_every_doubt_has_its_case():
    assert list(DOUBTS) == [*doubts.ALWAYS, *doubts.UNMARKED]


@pytest.mark.parametrize("rule", DOUBTS, ids=lambda rule: rule.__name__)
def test_a_doubt_keeps_a_step_from_being_refuted(rule):
    text, reason = DOUBTS[rule]
    assert any(reason in doubt.text for doubt in steps(text)[-1].doubts)
    assert verdicts(text).split()[-1] in ("suspect", "unknown", "given")


def test_without_a_doubt_the_same_step_is_refuted():
    assert steps("We have " + WRONG)[-1].doubts == ()
    assert verdicts("We have " + WRONG) == "proved refuted"


def test_a_premise_that_would_follow_but_for_a_factor_is_suspect():
    assert verdicts(r"\[ \frac{d}{dx} f(x)^2 = 2 f(x) f'(x) \]") == "proved"
    assert verdicts(r"Suppose \[ \frac{d}{dx} (x^3 + a) = 2 x^2 \]") == "suspect"
    assert verdicts(r"\[ S = a (a + b) \] Recall \[ S = 3 (a^2 + a b) \]") == "given suspect"
    assert verdicts(r"\[ y = 2x \] Recall \[ y = 3x \]") == "given unknown"
    assert verdicts(r"\[ w x + b = 1 \] A new sentence. \[ w x + b = -1 \]") == "unknown unknown"


def test_a_sum_that_divides_by_zero_at_an_end_is_suspect():
    (found,) = judgements(declared("claim") + r"\[ \sum_{k=0}^{n} \frac{1}{k (k + 1)} = \frac{n}{n + 1} \]")
    assert found.verdict.value == "suspect" and "k = 0" in found.message


def test_a_step_is_not_proved_by_guessing_it():
    assert verdicts(r"\[ a + b > 0 \implies a > 0 \]").split()[-1] not in ("proved", "tested")


def test_each_name_says_where_its_meaning_came_from():
    text = declared(r"let a \in \mathbb{R}") + "\\[ s = a + b \\]\n\\[ y = s + s = 2s \\]"
    assert dict(steps(text)[-1].origins) == {
        "s": "defined on line 2",
        "a": "declared on line 1",
        "b": "guessed from its typography and use",
    }
