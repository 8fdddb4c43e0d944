"""The geometry of a small plot: a Monte Carlo estimate and its error band, against the formula's value."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

from symverify.core.evidence import Simulation

STANDARD_ERRORS = 2


@dataclass(frozen=True)
class Plot:
    """In SVG's coordinates, within `width` by `height`. Samples run along a logarithmic axis."""

    width = 260
    height = 72

    estimate: str
    band: str
    target: float
    simulation: Simulation


def plot_of(simulation: Simulation | None) -> Plot | None:
    if simulation is None or not math.isfinite(simulation.target):
        return None
    trace = tuple(point for point in simulation.trace if point[0] > 0 and all(map(math.isfinite, point)))
    if len({samples for samples, _, _ in trace}) < 2:
        return None
    across = _scaled([math.log(samples) for samples, _, _ in trace], Plot.width)
    offsets = (STANDARD_ERRORS, 0, -STANDARD_ERRORS)
    values = [estimate + offset * error for offset in offsets for _, estimate, error in trace]
    *down, target = _scaled([-value for value in (*values, simulation.target)], Plot.height)
    upper, middle, lower = (
        list(zip(across, down[start : start + len(trace)], strict=True))
        for start in range(0, len(down), len(trace))
    )
    return Plot(_points(middle), _points(upper + lower[::-1]), target, Simulation(simulation.target, trace))


def _scaled(values: list[float], length: float) -> list[float]:
    low, high = min(values), max(values)
    return [round(length * ((value - low) / (high - low) if high > low else 0.5), 1) for value in values]


def _points(points: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"{across},{down}" for across, down in points)
