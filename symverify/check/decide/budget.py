"""The work that one step may cost over all its readings, so that it ends before the clock has a say."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from symverify.core.limits import Budget

_STEP_UNITS = 7_000_000
"""In the units of the numeric side."""
_RESERVE = 4_000_000
"""No long search is begun with less than this left, so that the other readings can have a short one."""
PROOF_UNIT = 12
"""What one of the prover's units costs."""

_CURRENT: ContextVar[Budget | None] = ContextVar("allowance", default=None)


class ExhaustedError(Exception):
    """The step has used up its allowance. Its readings were not all heard, so it cannot be refuted."""


@contextmanager
def granted() -> Iterator[None]:
    token = _CURRENT.set(Budget(_STEP_UNITS, "this step"))
    try:
        yield
    finally:
        _CURRENT.reset(token)


def affords_a_search() -> bool:
    return (budget := _CURRENT.get()) is None or budget.left >= _RESERVE


def require_some_left() -> None:
    if (budget := _CURRENT.get()) and budget.left <= 0:
        raise ExhaustedError(f"{budget.purpose} ran over its work budget")


def charge(units: int) -> None:
    if budget := _CURRENT.get():
        budget.left -= units
