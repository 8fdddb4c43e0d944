import numpy as np
import pytest
from sympy import IndexedBase, MatrixSymbol, Q, Sum, cosh, log, sinh, sqrt, symbols

from symverify import Expectation, Normal, Random, VectorFamily, check_latex
from symverify.testing import assert_identity, assert_implements

N, D, n = symbols("N D n", integer=True, positive=True)
a, b = symbols("a b", real=True)
A, X, w = MatrixSymbol("A", D, D), MatrixSymbol("X", N, D), MatrixSymbol("w", D, 1)
r, phi = IndexedBase("r", positive=True), VectorFamily("phi", D)


def failure(*arguments, **options):
    with pytest.raises(AssertionError) as raised:
        assert_implements(*arguments, **options)
    return str(raised.value)


def test_an_identity_passes_only_when_proved():
    assert assert_identity(cosh(a) ** 2 - sinh(a) ** 2, 1).verdict == "proved"
    assert assert_identity(lambda: a / a, 1).judgement.conditions == (r"a \ne 0",)
    assert assert_identity(lambda: sqrt(a**2), a, assuming=[a > 0]).verdict == "proved"
    with pytest.raises(AssertionError, match=r"(?s)refuted.*test_assertions.py.*a = -1"):
        assert_identity(lambda: sqrt(a**2), a)


def test_a_right_function_is_tried_at_unequal_sizes_that_meet_the_declarations():
    met = []

    def weighted(r, phi, w):
        met.append((*phi.shape, r.min()))
        return np.log(r) @ phi @ w

    assert_implements(weighted, lambda: Sum(log(r[n]) * w.T * phi[n], (n, 1, N)), r, phi, w)
    assert {np.sign(rows - columns) for rows, columns, _ in met} == {-1, 0, 1}
    assert min(least for *_, least in met) > 0


def test_the_smallest_input_is_shown():
    assert failure(lambda A, w: A.T @ w, A * w, A, w).splitlines()[1:] == [
        "  A = [[1, 1],",
        "       [0, 1]]",
        "  w = [1, 1]",
        "where",
        "  A w = [2, 1]",
        "but the function gives",
        "  [1, 2]",
    ]


def test_assumptions_narrow_the_inputs():
    assert_implements(lambda A, w: A.T @ w, A * w, A, w, assuming=[Q.symmetric(A)])
    assert "a = -1\n" in failure(lambda a: a, lambda: sqrt(a**2), a)
    assert "only 0 inputs" in failure(lambda a: a, a, a, assuming=[a > 1, a < 0])


@pytest.mark.parametrize(
    ("function", "complaint"),
    [
        (lambda X, w: X.T @ w, "raises ValueError"),
        (lambda X, w: (X @ w)[0], "has shape (1,), and the function's value ()"),
        (lambda X, w: None, "returns None"),
        (lambda X, w: X @ w * np.nan, "nan"),
        (lambda X, w: X @ w * (1 + 1e-5), "1.00001"),
        (lambda X, w: X[:, :4] @ w[:4], "but the function gives"),
    ],
)
def test_each_kind_of_fault_is_named(function, complaint):
    assert complaint in failure(function, X * w, X, w)


def test_a_function_may_return_a_column_and_overwrite_its_arguments():
    def in_place(X, w):
        X *= w
        return X.sum(axis=1, keepdims=True)

    assert_implements(in_place, X * w, X, w)
    assert "must return 2 values" in failure(in_place, (X * w, w), X, w)


def test_the_formula_may_be_an_expectation_or_a_step_of_a_document():
    z = Random("z", Normal(a, 1))
    assert_implements(lambda a, b: (a + b) ** 2 + 1, lambda: Expectation((z + b) ** 2), a, b)
    [step] = check_latex("% symverify: assume x > 0\n\\[ x \\cdot 1 = \\sqrt{x^2} \\]")
    assert_implements(lambda x: x, step, "x")
