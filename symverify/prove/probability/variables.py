"""Lowering random variables.

A derivative inside an expectation holds them fixed. One outside it varies their laws too.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.shapes import is_scalar, shape_of
from symverify.prove.form import atoms, matrices, powers, ranges, signs, substitution
from symverify.prove.form.poly import (
    ONE,
    ZERO,
    Poly,
    Variable,
    as_poly,
)
from symverify.prove.form.workspace import NoRuleError, current
from symverify.prove.lowering import Scope
from symverify.prove.lowering.arithmetic import packaged
from symverify.prove.lowering.scope import long_sides, rule
from symverify.prove.probability import draws
from symverify.prove.probability.draws import Draw
from symverify.prove.probability.model import ancestors_of, current_model

WORLD, _OUTER_DERIVATIVES = "#world", "#outer derivatives"


def in_world(scope: Scope, world: Variable) -> Scope:
    count = as_poly(len(current().stand_ins))
    return scope.fixing(WORLD, atoms.value_of(world)).fixing(_OUTER_DERIVATIVES, count)


def setting(scope: Scope, name: str) -> Poly:
    return scope.values[name]() if name in scope.values else ZERO


def held(scope: Scope, poly: Poly) -> Poly:
    """Without the stand-ins of the derivatives that began inside the present expectation."""
    inner = list(current().stand_ins.items())[int(setting(scope, _OUTER_DERIVATIVES).offset) :]
    for kind, point in reversed(inner):
        poly = substitution.replace(poly, kind, point) if kind in poly.kinds else poly
    return poly


@rule(x.Random)
def _random(scope: Scope, node: x.Random, row: Poly, column: Poly) -> Poly:
    if node.law not in draws.SYMMETRIC:
        return _draw(scope, node, row, column)
    if WORLD not in scope.values and not current_model().is_conditional:
        # An observed value does not move with the parameters of its law.
        return _draw(scope, node.replace(law=draws.ARBITRARY, parameters=()), row, column)
    location, spread = node.parameters
    draw = _draw(scope, node, row, column)
    if draws.kind_of(draw.atoms[0]).law == draws.CORRELATED:
        scale = ONE
    else:
        place = long_sides(node.shape, row, column)[:1] * 2
        scale = held(scope, scope.entry(spread, *place))
        scale = powers.sqrt(scale) if node.law == "Normal" else scale
    return held(scope, scope.entry(location, row, column)) + scale * draw


def _draw(scope: Scope, node: x.Random, row: Poly, column: Poly) -> Poly:
    """The variable itself or, for a law that is kept standard, its noise."""
    place = [*map(scope.entry, node.indices), *long_sides(node.shape, row, column)]
    law: str = node.law
    parameters: list[Poly] = []
    if law == "Normal" and not is_scalar(node):
        if node.shape.columns != x.ONE:
            raise NoRuleError("there is no rule for a Gaussian matrix")
        entries = partial(scope.entry, node.parameters[1])
        covariance = matrices.square(scope.entry(node.shape.rows), lambda i, j: held(scope, entries(i, j)))
        if covariance.parts()[1]:
            law, parameters = draws.CORRELATED, [covariance.closed()]
    elif law not in draws.SYMMETRIC:
        parameters = [held(scope, scope.entry(part)) for part in node.parameters]
        law, parameters = ("Gamma", [ONE, *parameters]) if law == "Exponential" else (law, parameters)
        if law == "Binomial" and not signs.is_whole(parameters[0]):
            raise NoRuleError("the number of trials must be known to be a whole number")
    powers.require_real(*parameters)
    ancestors = frozenset(ancestor.name for ancestor in ancestors_of(node))
    kind = Draw(node.name, law, len(node.indices), len(place) - len(node.indices), ancestors)
    return kind.build(setting(scope, WORLD), *place, *parameters)


def given_values(scope: Scope, nodes: Sequence[Expr]) -> tuple[Poly, ...]:
    """Where its parameters are given too, giving a Gaussian is giving its noise."""
    values = []
    for node in dict.fromkeys(nodes):
        if (
            isinstance(node, x.Random)
            and node.law in draws.SYMMETRIC
            and set(ancestors_of(node)) <= set(nodes)
        ):
            index = ranges.index_over(ONE, scope.entry(node.shape.rows))
            noise = _draw(scope, node, atoms.value_of(index), ONE)
            values.append(noise if is_scalar(node) else atoms.abstracted(index, noise))
        elif isinstance(node, x.Random) or (shape_of(node).columns == x.ONE and not x.is_statement(node)):
            current_model().has_derived_vectors |= not (isinstance(node, x.Random) or is_scalar(node))
            values.append(packaged(scope, node))
        else:
            raise NoRuleError("an expectation can only be given random variables")
    return tuple(values)
