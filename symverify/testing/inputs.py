"""Arrays that meet a formula's assumptions, each with the formula's value there.

The value comes from the numeric judge, in exact or ball arithmetic, so it shares no code with NumPy's.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from flint import ctx

from symverify.codegen.signature import Parameter, Signature
from symverify.codegen.tensors import Array
from symverify.core import expr as x
from symverify.core.claim import Claim, Fact
from symverify.core.conditions import is_whole
from symverify.core.limits import OverBudgetError
from symverify.core.shapes import is_scalar, shape_of
from symverify.numeric.evaluate import Evaluator
from symverify.numeric.points.point import Key, Point
from symverify.numeric.points.prepared import PreparedClaim
from symverify.numeric.points.sampling import Numbers, Style
from symverify.numeric.search.search import CounterexampleSearch, Effort
from symverify.numeric.search.shrinking import simplifications
from symverify.numeric.search.trials import BITS, Trial, TrialResult
from symverify.numeric.values import matrices, scalars
from symverify.numeric.values.work import EvaluationError, Work

_NUMBERS = (Numbers.MIXED, Numbers.POSITIVE, Numbers.MIXED, Numbers.FRACTIONS, Numbers.NEGATIVE)
_UNITS_EACH = 2_000_000
_MOST_RETRIES = 600


@dataclass(frozen=True)
class Example:
    arguments: tuple[Any, ...]
    values: tuple[Array, ...]
    """One for each formula."""
    trial: Trial

    @property
    def size(self) -> int:
        return sum(np.size(argument) for argument in self.arguments)


class Inputs:
    def __init__(self, formulas: Sequence[x.Expr], signature: Signature, facts: Sequence[Fact]) -> None:
        self._formulas, self._parameters = formulas, signature.parameters
        parts = (*formulas, *(each.symbol for each in self._parameters if not each.symbol.indices))
        # It is defined where all the formulas are, and mentions every variable.
        total = x.Add(tuple(part if is_scalar(part) else x.Entry(part, x.ONE, x.ONE) for part in parts))
        self._search = CounterexampleSearch(
            PreparedClaim(Claim(x.Relation(total, "=", total), tuple(facts))), Effort.SEARCH.value
        )
        self.obstacle = ""
        """Why the last input that was tried could not be used."""

    def draw(self, sizes: tuple[int, int], count: int, unequal: bool) -> Iterator[Example]:
        for number in range(count):
            self._search.left = _UNITS_EACH
            with ctx.workprec(BITS):
                trial = self._search.draw(Style(_NUMBERS[number % len(_NUMBERS)], sizes, unequal))
            if example := self._example(trial):
                yield example

    def simplest(self, example: Example, is_wanted: Callable[[Example], bool]) -> Example:
        """An example of the same sizes, with its numbers made as plain as they can be."""
        retries = iter(range(_MOST_RETRIES))

        def retry(point: Point, moved: Key) -> Trial | None:
            if next(retries, None) is None:
                return None
            self._search.left = _UNITS_EACH
            found = self._example(self._search.at(point, is_fixed=moved.__eq__))
            return found.trial if found and is_wanted(found) else None

        with ctx.workprec(BITS):
            *_, best = example.trial, *simplifications(self._search.prepared, example.trial, retry)
        return self._example(best) or example

    def _example(self, trial: Trial) -> Example | None:
        if trial.outcome is not TrialResult.HOLDS:
            self.obstacle = f"{trial.reason} fails" if trial.outcome is TrialResult.UNMET else trial.reason
            return None
        evaluator = Evaluator(self._search.prepared, trial.point, Work(_UNITS_EACH))
        try:
            with ctx.workprec(BITS):
                values = tuple(_array(evaluator, formula) for formula in self._formulas)
                arguments = tuple(_argument(evaluator, parameter) for parameter in self._parameters)
        except (EvaluationError, OverBudgetError) as error:
            self.obstacle = str(error)
            return None
        if estimates := (*trial.estimates, *evaluator.work.estimates):
            self.obstacle = f"its value can only be estimated, by {estimates[0]}"
            return None
        return Example(arguments, values, trial)


def _array(evaluator: Evaluator, expr: x.Expr) -> Array:
    """Vectors are flat, as in `to_numpy`."""
    entries = np.array([scalars.approximate(each) for each in matrices.entries(evaluator.value(expr, {}))])
    lengths = [evaluator.whole(size, {}) for size in shape_of(expr) if size != x.ONE]
    return (entries if entries.imag.any() else entries.real).reshape(lengths)


def _argument(evaluator: Evaluator, parameter: Parameter) -> Any:
    symbol = parameter.symbol
    drawn = [indices for name, indices in evaluator.point.all_values() if name == symbol.name]
    ranges = [
        range(each.first, 1 + (evaluator.whole(each.last, {}) if each.last else max(i[k] for i in drawn)))
        for k, each in enumerate(parameter.dimensions[: len(symbol.indices)])
    ]
    members = [_array(evaluator, symbol.replace(indices=tuple(map(x.wrap, at)))) for at in product(*ranges)]
    if not members:
        raise EvaluationError(f"{parameter.label} has no members")
    array = np.reshape(members, (*map(len, ranges), *members[0].shape))
    array = array.astype(int) if is_whole(symbol) else array
    return array if array.ndim else array.item()
