"""The Monte Carlo estimate of a ReLU network's E[x f(x)ᵀ], against a loop with one outer product a sample.

python -m benchmarks.monte_carlo
"""

import argparse
import time

import numpy as np

from derivations import relu_linear_fit as fit

_LEAST_GAIN = 15


def plain_loop(weights, samples):
    W1, b1, W2, b2 = weights.values()
    chance, total = np.random.default_rng(0), np.zeros((W1.shape[1], len(W2)))
    for _ in range(samples):
        x = chance.standard_normal(W1.shape[1])
        total += np.outer(x, W2 @ np.maximum(W1 @ x + b1, 0) + b2)
    return total / samples


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--samples", type=int, default=10**6)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()

    weights, samples = fit.random_weights(), arguments.samples
    formula, error = fit.affine_fit(*weights.values())[0].T, fit.simulated_moment(weights, samples)[1]
    ways = {"plain loop": plain_loop, "symverify": lambda *given: fit.simulated_moment(*given)[0]}
    seconds, distances = dict.fromkeys(ways, np.inf), {}
    for _ in range(arguments.repeats):
        for name, way in ways.items():
            start = time.process_time()
            estimate = way(weights, samples)
            seconds[name] = min(seconds[name], time.process_time() - start)
            distances[name] = np.max(abs(estimate - formula) / error)
    print(f"{samples:,} samples; processor time, the best of {arguments.repeats} runs")
    for name, taken in seconds.items():
        gain = seconds["plain loop"] / taken
        print(
            f"{name:<12}{taken:7.3f} s {gain:5.1f} times as fast, {distances[name]:.1f} standard errors off"
        )
    return int(seconds["plain loop"] < _LEAST_GAIN * seconds["symverify"] or max(distances.values()) > 5)


if __name__ == "__main__":
    raise SystemExit(main())
