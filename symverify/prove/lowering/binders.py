"""Nodes that bind an index or substitute a value."""

from __future__ import annotations

from symverify.core import expr as x
from symverify.core.traverse import walk
from symverify.prove.form import brackets, extrema, products, ranges, signs, sums
from symverify.prove.form.poly import ONE, Poly, Variable, collect, multiply, total
from symverify.prove.form.workspace import NoRuleError
from symverify.prove.lowering.scope import Scope, row_and_column, rule


def is_infinite(node: x.Ranged) -> bool:
    return any(part == x.INFINITY for end in (node.lower, node.upper) for part in walk(end))


def index_of(scope: Scope, node: x.Ranged) -> Variable:
    if is_infinite(node) or node.where is not None:
        raise NoRuleError("there is no rule for this range")
    lower, upper = scope.entry(node.lower), scope.entry(node.upper)
    if not (signs.is_whole(lower) and signs.is_whole(upper)):
        raise NoRuleError("the limits of a sum or product must be known to be whole numbers")
    return ranges.index_over(lower, upper)


def _terms(scope: Scope, node: x.Ranged, row: Poly, column: Poly) -> tuple[Variable | None, list[Poly]]:
    """The index and the general term, or each term of a short range."""
    variable = index_of(scope, node)
    lower, upper = ranges.ends(variable.range)
    count = (upper - lower + 1).constant
    if count is not None and count <= ranges.FEW:
        inner = [scope.fixing(node.variable.name, lower + k) for k in range(int(count))]
        return None, [part.entry(node.body, row, column) for part in inner]
    return variable, [scope.with_index(node.variable, variable).entry(node.body, row, column)]


@rule(x.Sum)
def finite_sum(scope: Scope, node: x.Ranged, row: Poly, column: Poly) -> Poly:
    variable, terms = _terms(scope, node, row, column)
    if variable is None:
        return total(terms)
    return brackets.guarded(_needs_terms(variable, terms[0]), lambda: sums.sum_over([variable], terms[0]))


def _needs_terms(variable: Variable, body: Poly) -> Poly:
    """1 where the factors that come out of the range are defined, which an empty one does not promise."""
    if signs.is_inhabited(variable.range):
        return ONE
    fixed = collect(body, lambda atom: variable in atom.arguments).values()
    lower, upper = ranges.ends(variable.range)
    return ONE if all(map(signs.is_defined, fixed)) else brackets.step(upper - lower + 1)


@rule(x.Product, x.ForAll)
def finite_product(scope: Scope, node: x.Ranged, row: Poly, column: Poly) -> Poly:
    variable, terms = _terms(scope, node, row, column)
    if variable is None:
        return multiply(terms)
    mask = _needs_terms(variable, terms[0])
    return brackets.guarded(mask, lambda: products.product_over(variable, terms[0])) + 1 - mask


@rule(x.Maximum, x.Minimum)
def _extremum(scope: Scope, node: x.Ranged, row: Poly, column: Poly) -> Poly:
    variable, sign = index_of(scope, node), 1 if isinstance(node, x.Maximum) else -1
    return (
        extrema.maximum_over(variable, scope.with_index(node.variable, variable).entry(node.body) * sign)
        * sign
    )


@rule(x.Stack)
def _stack(scope: Scope, node: x.Stack, row: Poly, column: Poly) -> Poly:
    return scope.fixing(node.variable.name, row).entry(node.body, ONE, column)


@rule(x.At)
def _at(scope: Scope, node: x.At, row: Poly, column: Poly) -> Poly:
    shape = node.variable.shape
    inner = scope.binding(node.variable.name, lambda *at: scope.entry(node.value, *row_and_column(shape, at)))
    return inner.entry(node.body, row, column)
