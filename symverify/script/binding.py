"""Sums, integrals and other constructs that bind a variable."""

from __future__ import annotations

from typing import Any

from symverify.core import expr as x
from symverify.core.expr import Domain, Expr, Symbol
from symverify.core.fitting import fit
from symverify.core.printing import plain
from symverify.core.shapes import shape_of
from symverify.core.source import InputError
from symverify.core.traverse import free_symbols, fresh_symbol, rewrite, substitute, walk
from symverify.script.entries import entry, indices_of, is_shifted, shifted
from symverify.script.names import (
    DeclaredName,
    ScriptName,
    check_same,
    origin_of,
    rewrite_through_definitions,
    walk_through_definitions,
)


def bind(variable: Any, domain: Domain | None, *scope: Expr) -> tuple[Symbol, list[Expr]]:
    """The variable and its scope, freed of the variable's declaration.

    An index declared positive may still run from 0, and a positive `x` may be integrated from -1.
    """
    if not all(isinstance(part, Expr) for part in scope):
        raise InputError("an expression is needed before the limits")
    if not isinstance(variable, Symbol) or variable.indices:
        remedy = "use a Symbol or a MatrixSymbol"
        raise InputError(
            "only a plain variable can be an index, a parameter or a variable of integration", remedy=remedy
        )
    name = ScriptName(variable.name, origin_of(variable.name))
    bound = variable.replace(name=name, domain=domain or variable.domain, span=None)

    def release(node: Expr) -> Expr:
        if isinstance(node, Symbol) and isinstance(node.name, DeclaredName) and node.name == bound.name:
            if isinstance(variable.name, DeclaredName):
                check_same(variable.name, node.name)
            return bound.replace(span=node.span)
        return node

    return bound, [rewrite_through_definitions(part, release) for part in scope]


def _refuse_a_size(index: Symbol, body: Expr) -> None:
    """A variable has one shape, which cannot change from term to term."""
    for node in walk_through_definitions(body):
        if isinstance(node, Symbol | x.Random) and index.name in free_symbols(x.Add(tuple(node.shape))):
            message = f"{plain(index)} is both an index and a size of {plain(node)}"
            raise InputError(message, remedy="use another symbol for the index")


def ranged(kind: type[x.Ranged], body: Expr, *limits: Any, where: Expr | None = None) -> Expr:
    """As in SymPy, the first of the limits is the innermost. `where` restricts that one."""
    if not limits:
        raise InputError("the limits are missing", remedy="add (index, first, last)")
    for limit in limits:
        match limit:
            case (variable, Expr() as lower, Expr() as upper):
                index, (body, *rest) = bind(variable, Domain.INTEGER, body, *([where] if where else []))
                _refuse_a_size(index, body)
                body = _renumbered(kind(body, index, lower, upper, *rest))
            case (Symbol() as variable,) | (Symbol() as variable) if _is_outcome(variable, body):
                if kind is not x.Sum or where is not None:
                    raise InputError("only a plain sum or an integral can run over a density's values")
                body = _total(body, variable, integral=False)
            case _:
                raise InputError("limits are written (index, first, last)")
        where = None
    return body


def integral(body: Expr, *limits: Any) -> Expr:
    if not limits:
        raise InputError("the variable of integration is missing", remedy="add (x, lower, upper), or x alone")
    for limit in limits:
        match limit:
            case (variable, Expr() as lower, Expr() as upper):
                bound, (body,) = bind(variable, Domain.REAL, body)
                body = x.Integral(body, bound, lower, upper)
            case (Symbol() as variable,) | (Symbol() as variable) if not variable.indices:
                over_values = _is_outcome(variable, body)
                body = (
                    _total(body, variable, integral=True) if over_values else x.Antiderivative(body, variable)
                )
            case _:
                raise InputError("the limits of an integral are written (x, lower, upper), or x alone")
    return body


def limit(body: Expr, variable: Expr, point: Expr, dir: str = "+-") -> Expr:
    if dir not in ("+", "-", "+-"):
        raise InputError('the direction of a limit is "+", "-" or "+-"')
    at_infinity = point in (x.INFINITY, -x.INFINITY)
    is_whole = isinstance(variable, Symbol) and variable.domain in (Domain.NATURAL, Domain.INTEGER)
    bound, (body,) = bind(variable, None if is_whole and at_infinity else Domain.REAL, body)
    return x.Limit(body, bound, point, "both" if dir == "+-" or at_infinity else "+" if dir == "+" else "-")


def evaluated_at(body: Expr, variables: Any, values: Any) -> Expr:
    if isinstance(variables, tuple):
        if not isinstance(values, tuple) or len(values) != len(variables):
            raise InputError("Subs takes as many values as variables")
        if any(v.name in free_symbols(p) for v in variables[1:] if isinstance(v, Symbol) for p in values):
            raise InputError("a value of this Subs holds another of its variables")
        for variable, value in zip(variables, values, strict=True):
            body = evaluated_at(body, variable, value)
        return body
    is_whole = isinstance(variables, Symbol) and variables.domain is not Domain.COMPLEX
    bound, (body,) = bind(variables, Domain.REAL if is_whole else None, body)
    return x.At(
        body, bound, x.Filled(0, bound.shape) if values == x.ZERO and bound.shape != x.SCALAR else values
    )


def stack(body: Expr, limits: Any) -> Expr:
    match limits:
        case (variable, x.ONE, Expr() as size):
            index, (body,) = bind(variable, Domain.INTEGER, body)
            return x.Stack(body, index, size)
    raise InputError("the rows of a Stack are numbered (index, 1, size)")


def entrywise(matrix: Expr, variable: Symbol, body: Expr) -> Expr:
    """The matrix that has `body` in place of each entry, which `variable` stands for."""
    if isinstance(body, x.Call) and body.arguments == (variable,):
        return x.Call(body.function, (matrix,))
    rows, columns = shape_of(fit(matrix))
    row, column = (fresh_symbol(Symbol(name, domain=Domain.INTEGER), matrix, body) for name in "ij")
    picked = entry(matrix, x.ONE if rows == x.ONE else row, x.ONE if columns == x.ONE else column)
    result = substitute(body, {variable.name: picked})
    if columns != x.ONE:
        result = x.Transpose(x.Stack(result, column, columns))
    return result if rows == x.ONE else x.Stack(result, row, rows)


def over_reals(
    node: type[x.Continuous], body: Expr, variable: Any, where: Expr | None, **fields: Any
) -> Expr:
    """The variable runs over the values that its declaration and `where` allow."""
    if not isinstance(variable, Symbol) or variable.domain is not Domain.REAL:
        raise InputError("a real Symbol or a MatrixSymbol is needed here, for the variable")
    declared = variable.name.facts if isinstance(variable.name, DeclaredName) else ()
    bound, (body, *stated) = bind(variable, None, body, *([where] if where else []))
    limits = (*(substitute(fact, {bound.name: bound}) for fact in declared), *stated)
    return node(body, bound, x.And(limits) if len(limits) > 1 else next(iter(limits), None), **fields)


def counts(variable: Any, body: Expr) -> bool:
    """Whether a variable that `body` is taken over runs over the integers."""
    if not isinstance(variable, Symbol) or variable.domain in (Domain.INTEGER, Domain.NATURAL):
        return True
    indices = (index for node in walk_through_definitions(body) for index in indices_of(node) if index)
    return any(variable.name in free_symbols(index) for index in indices)


def _is_outcome(variable: Symbol, body: Expr) -> bool:
    nodes = walk_through_definitions(body)
    return any(isinstance(node, x.Outcome) and node.value == variable for node in nodes)


def _total(body: Expr, variable: Symbol, integral: bool) -> Expr:
    bound, (body,) = bind(variable, None, body)
    return x.Total(body, bound, integral)


def _renumbered(node: x.Ranged) -> Expr:
    """A sum over SymPy's entries 0 to D - 1 is a sum over the page's entries 1 to D."""
    parts = [part for scope in (node.body, node.where) if scope for part in walk(scope)]
    name = node.variable.name
    shifts = sum(is_shifted(part) and part.children[0] == node.variable for part in parts)
    uses = sum(
        part == node.variable or (isinstance(part, x.Use) and name in free_symbols(part.definition.body))
        for part in parts
    )
    if not shifts or shifts != uses:
        return node

    def unshift(part: Expr) -> Expr:
        return part.children[0] if is_shifted(part) and part.children[0] == node.variable else part

    where = node.where and rewrite(node.where, unshift)
    body = rewrite(node.body, unshift)
    return node.replace(body=body, where=where, lower=shifted(node.lower), upper=shifted(node.upper))
