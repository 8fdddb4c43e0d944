"""The names that a derivation defines."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.fitting import fit
from symverify.core.shapes import shape_of
from symverify.core.source import InputError
from symverify.script.binding import bind
from symverify.script.conversion import tree
from symverify.script.names import names_in, typeset
from symverify.script.terms import Family, Function, Term


def define(name: str, parts: tuple[Any, ...], value: Callable[[Any], Expr]) -> tuple[x.Definition, Any]:
    """The definition, and what stands for it in a script. `parts` are subscripts, parameters and the body."""
    if not parts:
        raise InputError(f"the definition of {name} has no body")
    subscripts = list(parts[0]) if len(parts) > 1 and isinstance(parts[0], list) else []
    variables = [tree(part) for part in (*subscripts, *parts[bool(subscripts) : -1])]
    body, parameters = fit(value(parts[-1])), []
    for position, variable in enumerate(variables):
        bound, (body,) = bind(variable, x.Domain.INTEGER if position < len(subscripts) else None, body)
        parameters.append(bound)
    if len({parameter.name for parameter in parameters}) < len(parameters):
        raise InputError(f"the parameters of {name} must differ")
    shown = typeset(name, shape_of(body), len(subscripts), len(parameters) - len(subscripts))
    if shown in set(names_in(body)):
        remedy = f"state a recurrence with d.assume(ForAll(Eq(...), ...)), or give {name} another name"
        raise InputError(f"the definition of {name} uses {name} itself", remedy=remedy)
    definition = x.Definition(shown, tuple(parameters), body)
    return definition, _usable(name, definition, len(subscripts))


def _usable(name: str, definition: x.Definition, subscripts: int) -> Any:
    arguments = len(definition.parameters) - subscripts

    def use(values: tuple[Expr, ...]) -> Expr:
        pairs = zip(definition.parameters, values, strict=True)
        shaped = (x.Filled(0, p.shape) if v == x.ZERO and p.shape != x.SCALAR else v for p, v in pairs)
        return x.Use(definition, tuple(shaped))

    def member(indices: tuple[Expr, ...]) -> Term | Function:
        return (
            Function(name, lambda rest: use(indices + rest), arguments) if arguments else Term(use(indices))
        )

    return Family(name, member, subscripts) if subscripts else member(())
