"""The Monte Carlo estimate for a ReLU network, against drawing its random numbers alone.

python -m benchmarks.sampling
"""

import time
import timeit
import tracemalloc

import numpy as np

from derivations import relu_linear_fit as fit

_SAMPLES, _INPUTS, _BATCH = 10**6, 5, 10**4
_ROUNDS = 7


def draw() -> None:
    chance = np.random.default_rng(0)
    for _ in range(_SAMPLES // _BATCH):
        chance.standard_normal((_BATCH, _INPUTS))


def peak_megabytes(weights: dict, samples: int) -> float:
    tracemalloc.start()
    fit.simulated_moment(weights, samples)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 2**20


def main() -> None:
    weights = fit.random_weights(_INPUTS)
    ways = (draw, lambda: fit.simulated_moment(weights, _SAMPLES))
    rounds = [[timeit.timeit(way, timer=time.process_time, number=1) for way in ways] for _ in range(_ROUNDS)]
    drawing, estimating = map(min, zip(*rounds, strict=True))
    print(f"{_SAMPLES:,} samples; CPU time, the best of {_ROUNDS} runs")
    print(f"drawing: {drawing:.3f} s; the estimate with standard errors: {estimating:.3f} s")
    print(f"{estimating / drawing:.2f} times as long (goal: at most 2.5)")
    for samples in (_SAMPLES, 10 * _SAMPLES):
        print(f"peak memory at {samples:,} samples: {peak_megabytes(weights, samples):.1f} MB")


if __name__ == "__main__":
    main()
