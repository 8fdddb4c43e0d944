"""Formulas from scripts and documents, as NumPy functions and as Monte Carlo estimates."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import sympy

from symverify.codegen import NumpyFunction, Signature
from symverify.codegen.signature import label
from symverify.core import expr as x
from symverify.core.fitting import fit
from symverify.core.source import InputError
from symverify.core.traverse import free_symbols
from symverify.core.unfold import unfold
from symverify.core.verdict import Result, Verdict
from symverify.script.conversion import tree
from symverify.script.eager import as_on_the_page
from symverify.script.names import typeset
from symverify.script.runtime import evaluated
from symverify.script.terms import Family


def to_numpy(formula: Any, *parameters: Any) -> NumpyFunction:
    """A vectorised function of `parameters` that computes `formula`, or a tuple of formulas.

    A formula is an expression, `lambda: expression` to keep it as written, or the result of a proved
    equation, which stands for its right side.
    A parameter is a symbol, a family, or the name of either.
    """
    formula = evaluated(formula)
    formulas = [unfold(each) for each in formulas_in(formula)]
    return NumpyFunction(formulas, signature_for(formulas, parameters), isinstance(formula, tuple | list))


def monte_carlo(
    expectation: Any, values: Mapping[Any, Any], samples: int = 100_000, seed: int = 0
) -> tuple[Any, Any]:
    """A seeded estimate of an expectation and its standard error, as matrices, in constant memory.

    The expectation and the keys of `values` are written as for `to_numpy`. Sizes follow from the arrays.
    """
    from symverify.numeric.probability.simulation import mean_of

    (formula,) = map(unfold, formulas_in(evaluated(expectation)))
    if not isinstance(formula, x.Expectation) or formula.given:
        raise ValueError("monte_carlo needs one expectation, with no condition")
    symbols = list(free_symbols(formula).values())
    named = {_symbol(parameter, symbols).name: value for parameter, value in values.items()}
    return mean_of(formula.body, named, samples, seed)


def formulas_in(formula: Any) -> list[x.Expr]:
    try:
        return [_formula(each) for each in (formula if isinstance(formula, tuple | list) else [formula])]
    except InputError as error:
        raise ValueError(error.message) from None


def _formula(value: Any) -> x.Expr:
    if not isinstance(value, Result):
        return fit(as_on_the_page(tree(value)))
    step = value.step
    if value.verdict not in (Verdict.PROVED, Verdict.GIVEN) or step.written is None:
        raise ValueError(f"the step at {step.span} is {value.verdict}, not proved")
    if step.written.sign != "=":
        raise ValueError(f"the step at {step.span} is not an equation")
    return step.written.right


def signature_for(formulas: Sequence[x.Expr], parameters: Sequence[Any]) -> Signature:
    symbols = {name: symbol for formula in formulas for name, symbol in free_symbols(formula).items()}
    return Signature(formulas, [_symbol(parameter, list(symbols.values())) for parameter in parameters])


def _symbol(parameter: Any, symbols: list[x.Symbol]) -> x.Symbol:
    """A variable that the formula lacks may still be a parameter; a family or a name must be in it."""
    if isinstance(parameter, sympy.IndexedBase | Family):
        name, symbols = parameter.name, [symbol for symbol in symbols if symbol.indices]
    elif isinstance(parameter, str):
        name = parameter
    else:
        (symbol,) = formulas_in(parameter)
        if not isinstance(symbol, x.Symbol):
            raise ValueError(f"a parameter is a symbol or a family, and {parameter} is neither")
        return next((known for known in symbols if known.name == symbol.name), symbol)
    found = [symbol for symbol in symbols if label(symbol.name) == label(typeset(name))]
    found = [symbol for symbol in symbols if symbol.name == name] or found
    if len(found) != 1:
        choices = ", ".join(symbol.name for symbol in found or symbols)
        raise ValueError(f"{name} must name exactly one of the formula's variables: {choices}")
    return found[0]
