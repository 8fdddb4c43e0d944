"""What is inferred of undeclared names, and the false proofs that this must not allow."""

import pytest

from symverify.core import expr as x
from symverify.core.traverse import walk
from symverify.read.grammar import ranks
from tests.read.formulas import facts, reading
from tests.read.reading import verdicts


def ranks_in(text):
    def rank(shape):
        return "scalar" if shape == x.SCALAR else "vector" if x.ONE in shape else "matrix"

    found = reading(text)
    assert found.mismatch is None
    return {name: rank(node.shape) for name, node in found.undeclared.items()}


RANKS = {
    ranks.operands_are_matrices: (r"\operatorname{tr}(A) + \|u\|", {"A": "matrix", "u": "vector"}),
    ranks.rows_meet_columns: (r"c \, w^T u", {"c": "scalar", "w": "vector", "u": "vector"}),
    ranks.sums_agree: (r"\|u\|^2 u + \lambda v", {"u": "vector", r"\lambda": "scalar", "v": "vector"}),
    ranks.capitals_multiply: (r"A^T B C", dict.fromkeys("ABC", "matrix")),
}


def test_every_rule_for_ranks_has_its_case():
    assert list(RANKS) == [*ranks.RULES, ranks.capitals_multiply]


@pytest.mark.parametrize("rule", RANKS, ids=lambda rule: rule.__name__)
def test_the_ranks(rule):
    text, expected = RANKS[rule]
    assert ranks_in(text) == expected


def test_a_divisor_is_a_number():
    assert ranks_in(r"A^T A / Z")["Z"] == "scalar"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\mathbb{E}[a u + b] == a \mathbb{E}[u] + b", {"u"}),
        (r"\mathbb{E}[u v] == \mathbb{E}[u] \mathbb{E}[v]", {"u", "v"}),
        (r"\mathbb{E}_{u}[u v] == 0", {"u"}),
    ],
)
def test_the_random_names(text, expected):
    assert {node.name for node in walk(reading(text).trees[0]) if isinstance(node, x.Random)} == expected


def test_a_free_index_lies_in_the_range_of_its_sum():
    assert facts(r"\frac{\partial}{\partial w_k} \sum_{i=1}^N w_i == 1") == [r"k \ge 1", r"k \le N"]


def test_a_name_is_offered_the_declaration_that_it_was_read_with():
    found = reading(r"\mathbf{w}^T \mathbf{w} + f(a) + r_n + p(z)")
    assert [found.suggestion(name) for name in (r"\mathbf{w}", "f(#)", "r_{#}", "p")] == [
        r"let \mathbf{w} \in \mathbb{R}^{n}",
        r"let f: \mathbb{R} \to \mathbb{R}",
        r"let r_{i} \in \mathbb{R}",
        "let p density",
    ]


@pytest.mark.parametrize(
    "step",
    [
        r"(AB)^T = B^T A^T",
        r"\sum_i x_i y_i + 0 = \sum_j y_j x_j",
        r"\frac{d}{dx} (u v) = u \frac{dv}{dx} + v \frac{du}{dx}",
        r"\mathbb{E}[a x + b] + 0 = a \mathbb{E}[x] + b",
        r"2 p(x, z) = 2 p(x \mid z) p(z)",
        r"\sum_{n \in C} (x_n + y_n) = \sum_{n \in C} x_n + \sum_{n \in C} y_n",
    ],
)
def test_a_true_step_is_proved_without_declarations(step):
    assert verdicts(rf"\[ {step} \]") == "proved"


@pytest.mark.parametrize(
    "step",
    [
        r"(AB)^T = A^T B^T",
        r"(AB)^{-1} = A^{-1} B^{-1}",
        r"\mathbf{x} \mathbf{y}^T = \mathbf{y} \mathbf{x}^T",
        r"\frac{dy}{dx} + 1 = 1",
        r"\frac{\partial E}{\partial w_i} + 1 = 1",
        r"\nabla_w y_n + w = w",
        r"\mathbb{E}[x y] = \mathbb{E}[x] \mathbb{E}[y]",
        r"\mathbb{E}[x^2] = \mathbb{E}[x]^2",
        r"\mathbb{E}_p[f] = \mathbb{E}_q[f]",
        r"\mathbb{E}_x[x y] = \mathbb{E}_y[x y]",
        r"\sum_{n \in A} x_n = \sum_{n \in B} x_n",
        r"\sum_k \sum_{n \in C_k} x_n = \sum_{n \in C_k} \sum_k x_n",
        r"\int e^{-p^2} dp \cdot \int e^{-x^2} dx = 3 \pi",
        r"p(x \mid z) = p(z \mid x)",
        r"\sum_i x_i^2 = \left( \sum_i x_i \right)^2",
    ],
)
def test_a_false_step_is_not_upheld_without_declarations(step):
    assert verdicts(rf"\[ Q = {step} \]").split()[-1] not in ("proved", "tested")
