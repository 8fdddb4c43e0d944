"""From steps to verdicts: deciding, explaining, and the workers and the cache that carry a run out.

Importing this package loads neither judge, so that a run answered from the cache stays quick.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from symverify.check.run.files import Inputs
from symverify.check.run.reading import read_sources
from symverify.check.run.runner import Checker
from symverify.check.run.settings import RunnerError, Settings, default_cache

if TYPE_CHECKING:
    from symverify.check.explain.judgement import judge, judge_claim

JUDGING_MODULE = "symverify.check.explain.judgement"

__all__ = [
    "Checker",
    "Inputs",
    "RunnerError",
    "Settings",
    "default_cache",
    "judge",
    "judge_claim",
    "read_sources",
]


def __getattr__(name: str) -> Any:
    if name not in ("judge", "judge_claim"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(JUDGING_MODULE), name)
