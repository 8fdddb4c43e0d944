"""A letter that is both a size and a counter."""

import pytest

from tests.check.making import result_of
from tests.read.reading import judgements

DECLARED = (
    r"let k, n \in \mathbb{N}",
    r"let e \sim \mathcal{N}(0, I_k)",
    r"let v, x_i, z_i \in \mathbb{R}^k",
    r"let A \in \mathbb{R}^{k \times k}",
    r"let Q_k := x_k^T x_k",
    r"let R := x_k^T x_k",
    r"assume v_k > 0",
    r"assume z_k^T z_k = 1",
)


def verdict(math):
    return result_of(math, *DECLARED).verdict


@pytest.mark.parametrize(
    "math",
    [
        r"\sum_{k=1}^3 \mathbb{E}[e^T e] = 3 k",
        r"\sum_{k=1}^n \det(2A) = n 2^k \det(A)",
        r"\prod_{k=1}^n \det(2A) = 2^{nk} \det(A)^n",
        r"\sum_{k=1}^n x_k^T x_k = \sum_{i=1}^n x_i^T x_i",
        r"\sum_{k=1}^k v_k^2 = v^T v",
        r"\sum_{k=1}^n \sum_{k=1}^k v^T v = v^T v n(n+1)/2",
        r"\sum_{k=1}^n \mathbf{w}_k + v = v + \sum_{j=1}^n \mathbf{w}_j",
        r"Q_1 + Q_2 = x_1^T x_1 + x_2^T x_2",
        r"\sum_{k=1}^n R = \sum_{i=1}^n x_i^T x_i",
        r"v_1 > 0",
        r"z_2^T z_2 = 1",
    ],
)
def test_the_size_stays_as_the_counter_runs(math):
    assert verdict(math) == "proved"


@pytest.mark.parametrize(
    "math",
    [
        r"\sum_{k=1}^3 \mathbb{E}[e^T e] = 6",
        r"\sum_{k=1}^n \operatorname{tr}(A A^{-1}) = n(n+1)/2",
        r"v_1 > 1",
    ],
)
def test_what_would_hold_if_the_size_ran_too_is_refuted(math):
    assert verdict(math) == "refuted"


def test_an_identity_matrix_may_grow_with_the_counter():
    assert verdict(r"\sum_{k=1}^n \operatorname{tr}(\mathbf{I}_k) = n(n+1)/2") == "unknown"


def test_sizes_that_nothing_relates_support_no_refutation():
    assert verdict(r"\operatorname{tr}(\mathbf{I}) = \operatorname{tr}(\mathbf{I})") == "unknown"
    assert verdict(r"\mathbf{I} + \mathbf{I} = 3 \mathbf{I}") == "refuted"


def test_a_counter_is_not_guessed_to_be_the_dimension():
    noise = "% symverify: let \\mathbf{e} \\sim \\mathcal{N}(\\mathbf{0}, \\mathbf{I})\n"
    *_, last = judgements(noise + r"\[ y = \sum_{k=1}^3 \mathbb{E}[\mathbf{e}^T \mathbf{e}] = 3 k \]")
    assert last.tried
    assert not any("k is the dimension" in tried for tried in last.tried)
