"""How a run is carried out. No setting changes a verdict, except by cutting a step short."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from symverify.core.limits import STEP_MEMORY_BYTES, STEP_SECONDS

RECURSION_LIMIT = 5000
"""In the command and in its workers alike, so that it does not matter which of them reads a document."""


class RunnerError(Exception):
    """The run as a whole cannot go on."""


@dataclass(frozen=True)
class Settings:
    jobs: int | None = None
    """The most worker processes to use; by default, one for each core at hand."""
    cache: Path | None = None
    """A folder for remembered verdicts."""
    seconds: float = STEP_SECONDS
    memory: int = STEP_MEMORY_BYTES
    """With `seconds`, the backstop for one step."""
    scheduler: str | None = None
    """The address of a Dask scheduler, to use instead of local workers."""

    def __post_init__(self) -> None:
        for name in ("jobs", "seconds", "memory"):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise ValueError(f"{name} must be positive, not {value}")

    @property
    def most_workers(self) -> int:
        return self.jobs or cores_at_hand()


def default_cache() -> Path:
    """The user's own. A cache is believed, so one that came with a checkout could forge a proof."""
    if chosen := os.environ.get("SYMVERIFY_CACHE"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("symverify", appauthor=False)


def cores_at_hand() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
