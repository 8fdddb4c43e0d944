"""A stated fact holds in almost every world, and for all values of the variables of its densities."""

from __future__ import annotations

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.traverse import contains, free_symbols, walk
from symverify.prove.form.poly import Variable
from symverify.prove.lowering import Scope
from symverify.prove.probability import densities, draws
from symverify.prove.probability.variables import in_world


def generalised(scope: Scope, statement: Expr) -> tuple[Scope, tuple[Variable, ...]] | None:
    """A scope and variables that give the fact its wider meaning, if it has one."""
    variables = []
    if contains(statement, x.Random):
        variables.append(draws.new_world())
        scope = in_world(scope, variables[0])
    if isinstance(statement, x.Relation):
        sides = [free_symbols(side) for side in (statement.left, statement.right)]
        values = {node.value: None for node in walk(statement) if isinstance(node, x.Outcome)}
        for value in values:
            # A value on one side only, as x in q(z) = p(z | x), may be an observed one.
            if (
                isinstance(value, x.Symbol)
                and not value.indices
                and all(value.name in side for side in sides)
            ):
                scope, variable = densities.ranging(scope, value, statement)
                variables.append(variable)
    return (scope, tuple(variables)) if variables else None
