"""A user's own function against a formula."""

from __future__ import annotations

import copy
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from symverify.codegen.signature import Signature
from symverify.codegen.tensors import Array
from symverify.core import expr as x
from symverify.core.claim import Fact
from symverify.core.printing import plain
from symverify.core.shapes import shape_of
from symverify.core.unfold import unfold
from symverify.core.verdict import Result
from symverify.formulas import formulas_in, signature_for
from symverify.script.recorder import Recorder
from symverify.script.runtime import evaluated
from symverify.script.terms import Term
from symverify.testing.inputs import Example, Inputs

# The range of the sizes, the number of inputs, and whether the sizes must differ. The smallest come first.
_ROUNDS = (((1, 1), 5, False), ((1, 2), 15, False), ((1, 3), 10, True), ((2, 5), 10, True), ((3, 7), 5, True))
_FEWEST_INPUTS = 10
_SMALLEST_SCALE = 1e-3
"""A value that cancels to 0 is left with the rounding errors of its terms."""


def assert_implements(
    function: Callable[..., Any],
    formula: Any,
    *parameters: Any,
    assuming: Iterable[Any] = (),
    tolerance: float = 1e-7,
) -> None:
    """Fail, showing the smallest input found, unless `function(*arrays)` computes `formula`.

    `formula` and `parameters` are as for `to_numpy`. The inputs meet the variables' declarations and
    `assuming`. `tolerance` is relative to the largest entry of the formula's value.
    """
    __tracebackhide__ = True
    formula = evaluated(formula)
    is_tuple = isinstance(formula, tuple | list)
    written = formulas_in(formula)
    formulas = [unfold(each) for each in written]
    signature = signature_for(formulas, parameters)
    facts = _facts(formula if is_tuple else [formula], written, assuming)
    inputs = Inputs(formulas, signature, facts)

    def fault(example: Example) -> str:
        try:
            with np.errstate(all="ignore"):
                returned = function(*copy.deepcopy(example.arguments))
        except Exception as error:
            return f"the function raises {type(error).__name__}: {error}"
        if is_tuple and not (isinstance(returned, tuple | list) and len(returned) == len(written)):
            return f"the function must return {len(written)} values"
        compared = zip(written, example.values, returned if is_tuple else [returned], strict=True)
        return next(filter(None, (_difference(*each, tolerance) for each in compared)), "")

    agreed = 0
    for sizes, count, unequal in _ROUNDS:
        examples = list(inputs.draw(sizes, count, unequal))
        if failing := list(filter(fault, examples)):
            smallest = inputs.simplest(min(failing, key=lambda each: each.size), lambda e: bool(fault(e)))
            name = getattr(function, "__name__", "the function")
            raise AssertionError(
                f"{name} differs from the formula at\n{_shown(signature, smallest)}\n{fault(smallest)}"
            )
        agreed += len(examples)
    if agreed < _FEWEST_INPUTS:
        raise AssertionError(f"the formula could be evaluated at only {agreed} inputs: {inputs.obstacle}")


def _facts(given: Sequence[Any], written: list[x.Expr], assuming: Iterable[Any]) -> list[Fact]:
    """What a derivation would know about these formulas, with what the steps among them rest on."""
    d = Recorder()
    d.assume(*map(evaluated, assuming))
    for formula in written:
        d.start(Term(formula))
        d.eq(Term(formula))
    steps = [*d.steps, *(each.step for each in given if isinstance(each, Result))]
    claims = (claim for step in steps for reading in step.readings[:1] for claim in reading.claims)
    return list(dict.fromkeys(fact for claim in claims for fact in claim.facts))


def _difference(formula: x.Expr, expected: Array, returned: Any, tolerance: float) -> str:
    try:
        found = np.asarray(returned)
    except ValueError:
        found = np.asarray(None)
    if found.dtype.kind not in "biufc":
        return f"the function returns {returned!r}, which is no number or array"
    lengths = iter(expected.shape)
    as_matrix = tuple(1 if size == x.ONE else next(lengths) for size in shape_of(formula))
    if found.shape not in (expected.shape, as_matrix):
        return f"{plain(formula)} has shape {expected.shape}, and the function's value {found.shape}"
    found = found.reshape(expected.shape)
    if np.all(np.abs(found - expected) <= tolerance * np.abs(expected).max(initial=_SMALLEST_SCALE)):
        return ""
    return f"where\n{_line(plain(formula), expected)}\nbut the function gives\n{_line('', found)}"


def _shown(signature: Signature, example: Example) -> str:
    pairs = zip(signature.parameters, example.arguments, strict=True)
    return "\n".join(_line(parameter.label, argument) for parameter, argument in pairs)


def _line(name: str, value: Any) -> str:
    lead = f"  {name} = " if name else "  "
    text = np.array2string(np.asarray(value), separator=", ", formatter={"float_kind": "{:.10g}".format})
    return lead + textwrap.indent(text, " " * len(lead)).lstrip()
