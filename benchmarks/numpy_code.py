"""The generated function for the ReLU network's E[x f(x)ᵀ], against NumPy written by hand.

python -m benchmarks.numpy_code
"""

import argparse
import timeit

import numpy as np
from scipy.special import ndtr

from derivations import relu_linear_fit as fit
from symverify import to_numpy

_LEAST_GAIN = 4


def dense_diagonal(W1, b1, W2):
    return W1.T @ np.diag(ndtr(b1 / np.linalg.norm(W1, axis=1))) @ W2.T


def broadcasting(W1, b1, W2):
    return (W1.T * ndtr(b1 / np.linalg.norm(W1, axis=1))) @ W2.T


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--hidden", type=int, default=8192)
    parser.add_argument("--width", type=int, default=1024, help="the number of inputs, and of outputs")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()

    _, A, _ = fit.best_affine_fit.result
    generated = to_numpy(A.T, fit.W1, fit.b1, fit.W2)
    hidden, width, chance = arguments.hidden, arguments.width, np.random.default_rng(0)
    weights = [chance.normal(size=shape) for shape in ((hidden, width), hidden, (width, hidden))]
    np.testing.assert_allclose(generated(*weights), dense_diagonal(*weights), atol=1e-9)

    ways = {"dense diagonal": dense_diagonal, "broadcasting": broadcasting, "generated": generated}
    seconds = dict.fromkeys(ways, np.inf)
    for _ in range(arguments.repeats):
        for name, way in ways.items():
            seconds[name] = min(seconds[name], timeit.timeit(lambda way=way: way(*weights), number=1))
    print(f"{hidden} hidden units, {width} inputs and outputs; the best of {arguments.repeats} runs")
    for name, taken in seconds.items():
        print(f"{name:<15}{taken:7.3f} s {seconds['dense diagonal'] / taken:5.1f} times as fast")
    return int(seconds["dense diagonal"] < _LEAST_GAIN * seconds["generated"])


if __name__ == "__main__":
    raise SystemExit(main())
