"""Ways in which an index normal form is known to prove false steps."""

import pytest

import symverify
from tests.corpus.loading import Case
from tests.prove.steps import verdict_of

SIZES = r"let N, D, M \in \mathbb{N}"
SQUARE = r"let A \in \mathbb{R}^{D \times D}"


@pytest.mark.parametrize(
    ("declare", "false", "true"),
    [
        pytest.param(
            [r"let u \in \mathbb{R}", "let w := 2 u"],
            r"\frac{\partial w}{\partial u} = 0",
            r"\frac{\partial w}{\partial u} = 2",
            id="a definition kept as an equation, under a derivative",
        ),
        pytest.param(
            [r"let x_n \sim \mathcal{N}(0, 1)", r"let \bar{x} := \frac{1}{N} \sum_{n=1}^N x_n"],
            r"\mathbb{E}[\bar{x}] = \bar{x}",
            r"\mathbb{E}[\bar{x}] = 0",
            id="a definition kept as an equation, under an expectation",
        ),
        pytest.param(
            [r"let m \in \mathbb{N}", r"assume m \le M"],
            r"\sum_{i=1}^N \delta_{im} = 1",
            r"\sum_{i=1}^M \delta_{im} = 1",
            id="a delta across different ranges",
        ),
        pytest.param(
            [r"let x \sim \mathcal{N}(0, 1)"],
            r"\mathbb{E}[\exp x] = \exp x",
            r"\mathbb{E}[\exp x] = \exp \frac{1}{2}",
            id="randomness inside an atom",
        ),
        pytest.param(
            [r"let x \in \mathbb{R}"],
            r"\exp(\frac{1}{2} \ln x^2) = x",
            r"\exp(\frac{1}{2} \ln x^2) = |x|",
            id="splitting a logarithm",
        ),
        pytest.param(
            [SQUARE, r"let Q \in \mathbb{R}^{D \times D} symmetric"],
            r"\frac{\partial}{\partial Q} \operatorname{tr}(A Q) = A",
            r"\frac{\partial}{\partial Q} \operatorname{tr}(A Q) = A^T",
            id="a symmetric variable differentiated as stored",
        ),
        pytest.param([], r"\sum_{i=3}^N 1 = N - 2", r"\sum_{i=2}^N 1 = N - 1", id="a reversed range"),
    ],
)
def test_the_prover_alone_refuses(declare, false, true):
    assert verdict_of([SIZES, *declare], false) == "not proved"
    assert verdict_of([SIZES, *declare], true) == "proved"


@pytest.mark.parametrize(
    ("declare", "math"),
    [
        pytest.param(
            [r"let y_n \in \mathbb{R}", r"assume \sum_{n=1}^N y_n = 1", r"assume \sum_{n=1}^N y_n = 2"],
            r"\sum_{n=1}^N y_n = 7",
            id="contradictory assumptions",
        ),
        pytest.param([SQUARE], "(A - A)^{-1} = A", id="a singular inverse"),
        pytest.param(
            [r"let X \in \mathbb{R}^{N \times D}"],
            "(X^T X)^{-1} X^T = X^T (X X^T)^{-1}",
            id="conditions that force N = D",
        ),
    ],
)
def test_a_step_without_a_general_witness_is_not_proved(declare, math):
    [step] = symverify.check_latex(Case("step", "vacuous", (SIZES, *declare), math).document).results
    assert step.verdict in ("suspect", "unknown")
