import numpy as np
import pytest

from derivations import relu_linear_fit as fit
from symverify.testing import assert_implements

WEIGHTS = (fit.W1, fit.b1, fit.W2, fit.b2)


def test_the_numpy_function_computes_the_proved_formulas():
    _, A, c = fit.best_affine_fit.result
    assert_implements(fit.affine_fit, (A, c), *WEIGHTS)


def test_a_norm_over_the_wrong_axis_is_caught():
    _, A, _ = fit.best_affine_fit.result

    def slope(W1, b1, W2):
        return (W2 * fit.ndtr(b1 / np.linalg.norm(W1, axis=0))) @ W1

    with pytest.raises(AssertionError, match="slope differs"):
        assert_implements(slope, A, *WEIGHTS[:3])


def test_a_unit_with_a_zero_row_is_exactly_a_constant():
    A, c = fit.affine_fit(np.zeros((3, 2)), np.array([2.0, -1.0, 0.0]), np.ones((1, 3)), np.array([0.5]))
    assert (A.tolist(), c.tolist()) == ([[0, 0]], [2.5])
