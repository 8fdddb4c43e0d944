import tracemalloc

import numpy as np
import pytest
from sympy import Identity, IndexedBase, MatrixSymbol, Sum, log, symbols

from derivations import relu_linear_fit as fit
from symverify import Expectation, Normal, Random, monte_carlo

D, N, n = symbols("D N n", integer=True, positive=True)
A, r = MatrixSymbol("A", D, D), IndexedBase("r", real=True)
v, z = Random("v", Normal(0, Identity(D))), Random("z", Normal(0, 4))


def test_the_estimate_for_the_network_is_within_its_standard_errors():
    weights = fit.random_weights()
    estimate, error = fit.simulated_moment(weights, 100_000)
    distances = (estimate - fit.affine_fit(*weights.values())[0].T) / error
    assert abs(distances).max() < 4
    assert 0.4 < distances.std() < 1.8


def test_the_standard_error_is_that_of_the_mean():
    _, error = monte_carlo(Expectation(z), {}, samples=40_000)
    assert error.item() == pytest.approx(2 / 200, rel=0.02)


def test_a_seed_fixes_the_estimate():
    first, again, other = (monte_carlo(Expectation(z), {}, 100, seed)[0].item() for seed in (1, 1, 2))
    assert first == again != other


def test_sizes_follow_from_a_matrix_and_a_family_is_a_list():
    mean, error = monte_carlo(lambda: Expectation(v.T * A * v), {A: np.diag([1, 2, 3])})
    assert abs(mean.item() - 6) < 4 * error.item()
    mean, error = monte_carlo(lambda: Expectation(Sum(r[n] * z**2, (n, 1, N))), {r: [1, 2], N: 2})
    assert abs(mean.item() - 12) < 4 * error.item()


def test_memory_does_not_grow_with_the_samples():
    def peak(samples):
        tracemalloc.start()
        try:
            monte_carlo(lambda: Expectation(v * v.T), {D: 4}, samples)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(20_000) * 1.5 > peak(400_000)


@pytest.mark.parametrize(
    ("expectation", "values", "words"),
    [
        (lambda: z, {}, "needs one expectation"),
        (lambda: Expectation(v.T * A * v), {}, "no value is given for"),
        (lambda: Expectation(v.T * A * v), {A: np.ones((2, 3))}, "size 3 where 2"),
        (lambda: Expectation(v.T * A * v), {A: [[np.nan]]}, "finite"),
        (lambda: Expectation(Sum(r[n] * z, (n, 1, N))), {r: [1], N: 2}, "missing"),
        (lambda: Expectation(log(z)), {}, "undefined"),
    ],
)
def test_bad_input_is_explained(expectation, values, words):
    with pytest.raises(ValueError, match=words):
        monte_carlo(expectation, values, 100)
