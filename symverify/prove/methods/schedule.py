"""Trying methods on a goal in turn, each with its share of the budget."""

from __future__ import annotations

import enum
from collections.abc import Callable, Sequence
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from symverify.prove.form.workspace import attempt, current

_Goal = TypeVar("_Goal")
_LEAST_UNITS = 150


class Effort(enum.IntEnum):
    NORMAL_FORM = 0
    QUICK = 1
    THOROUGH = 2


class Method(NamedTuple, Generic[_Goal]):
    name: str
    reduce: Callable[[_Goal, Callable[[_Goal], bool]], bool]
    share: float
    """Of the budget that is left when its turn comes."""
    repeats: int
    """How often it may be used on the way to one goal."""
    is_quick: bool = False
    is_final: bool = False
    """Whether what it leaves is easier for every later method, so that none need see the goal."""


def allowed(methods: Sequence[Method[_Goal]], effort: Effort) -> list[Method[_Goal]]:
    return [m for m in methods if effort >= (Effort.QUICK if m.is_quick else Effort.THOROUGH)]


Path = tuple[Method[_Goal], ...]
"""The methods that led to a goal."""


def first_to_succeed(
    methods: Sequence[Method[_Goal]],
    goal: _Goal,
    path: Path[_Goal],
    finish: Callable[[_Goal, Path[_Goal]], bool],
    allowance: Callable[[float], int] = lambda share: int(current().budget.left * share),
) -> Method[_Goal] | None:
    def finish_after(method: Method[_Goal], part: _Goal) -> bool:
        applied.append(method)
        return finish(part, (*path, method))

    applied: list[Method[_Goal]] = []
    for method in methods:
        units = allowance(method.share)
        current().is_cut_short |= units <= _LEAST_UNITS
        if path.count(method) < method.repeats and units > _LEAST_UNITS:
            if attempt(partial(method.reduce, goal, partial(finish_after, method)), units):
                return method
            if method.is_final and method in applied:
                break
    return None
