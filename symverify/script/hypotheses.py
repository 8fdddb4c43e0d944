"""Statements about all values of a variable, properties of functions, and optima."""

from __future__ import annotations

from typing import Any

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.source import InputError
from symverify.core.statements import optimises
from symverify.script import binding
from symverify.script.constructs import statement
from symverify.script.conversion import tree, trees
from symverify.script.terms import Term


def _restriction(where: Any) -> Expr | None:
    return None if where is None else statement(trees(where))


def _over(
    counted: type[x.Ranged] | None,
    body: Expr,
    limits: Any,
    where: Any,
    node: type[x.Continuous],
    **fields: Any,
) -> Term:
    """The first of the limits is the innermost, and `where` restricts it. Each is `v` or `(v, a, b)`."""
    if not limits:
        raise InputError("the variable is missing", remedy="add x, or (x, lower, upper)")
    restriction = _restriction(where)
    for limit in trees(limits):
        variable, *ends = limit if isinstance(limit, tuple) else (limit, -x.INFINITY, x.INFINITY)
        if len(ends) != 2:
            raise InputError("limits are written (variable, lower, upper)")
        if counted is not None and binding.counts(variable, body):
            body = binding.ranged(counted, body, (variable, *ends), where=restriction)
        else:
            bounds = [x.Relation(ends[0], "<=", variable), x.Relation(variable, "<=", ends[1])]
            parts: list[Expr] = [
                bound for bound, end in zip(bounds, ends, strict=True) if end not in (x.INFINITY, -x.INFINITY)
            ]
            parts += [] if restriction is None else [restriction]
            within = x.And(tuple(parts)) if len(parts) > 1 else next(iter(parts), None)
            body = binding.over_reals(node, body, variable, within, **fields)
        restriction = None
    return Term(body)


def ForAll(claim: Any, *limits: Any, where: Any = None) -> Term:
    """A statement for each index in `(n, 1, N)`, for every integer `n`, or for all reals or vectors."""
    return _over(x.ForAll, statement(trees(claim)), limits, where, x.Every)


def Exists(claim: Any, *limits: Any, where: Any = None) -> Term:
    """A statement for at least one index in `(j, 1, m)`: the union of events."""
    return Term(binding.ranged(x.Exists, statement(trees(claim)), *trees(limits), where=_restriction(where)))


def Maximum(value: Any, *limits: Any, where: Any = None) -> Term:
    """The greatest value over a range of integers, written as for `Sum`, or over a real scalar or vector."""
    return _over(x.Maximum, tree(value), limits, where, x.Optimum, kind="max")


def Minimum(value: Any, *limits: Any, where: Any = None) -> Term:
    """The least value over a range of integers, written as for `Sum`, or over a real scalar or vector."""
    return _over(x.Minimum, tree(value), limits, where, x.Optimum, kind="min")


def Supremum(value: Any, *limits: Any, where: Any = None) -> Term:
    return _over(None, tree(value), limits, where, x.Optimum, kind="sup")


def Infimum(value: Any, *limits: Any, where: Any = None) -> Term:
    return _over(None, tree(value), limits, where, x.Optimum, kind="inf")


def ArgMax(value: Any, variable: Any, where: Any = None) -> Term:
    """The point where `value` is greatest. It is defined where there is exactly one."""
    return _over(None, tree(value), [variable], where, x.Optimum, kind="argmax")


def ArgMin(value: Any, variable: Any, where: Any = None) -> Term:
    """The point where `value` is least. It is defined where there is exactly one."""
    return _over(None, tree(value), [variable], where, x.Optimum, kind="argmin")


def Minimises(point: Any, value: Any, variable: Any, where: Any = None) -> Term:
    """The statement that `value` is least where the variable is `point`, and perhaps elsewhere too."""
    return _optimises(point, value, variable, where, least=True)


def Maximises(point: Any, value: Any, variable: Any, where: Any = None) -> Term:
    return _optimises(point, value, variable, where, least=False)


def _optimises(point: Any, value: Any, variable: Any, where: Any, least: bool) -> Term:
    bound = binding.over_reals(x.Optimum, tree(value), tree(variable), _restriction(where))
    assert isinstance(bound, x.Optimum)
    return Term(optimises(tree(point), bound.body, bound.variable, bound.where, least=least))


def _trait(kind: x.TraitKind, value: Any, variable: Any, where: Any, **fields: Any) -> Term:
    return _over(None, tree(value), [variable], where, x.Trait, kind=kind, **fields)


def Convex(value: Any, variable: Any, where: Any = None, strict: bool = False) -> Term:
    """`Convex(f(x), x)`, for a scalar or a vector `x`."""
    return _trait("convex", value, variable, where, strict=strict)


def Concave(value: Any, variable: Any, where: Any = None, strict: bool = False) -> Term:
    return _trait("concave", value, variable, where, strict=strict)


def Increasing(value: Any, variable: Any, where: Any = None, strict: bool = False) -> Term:
    return _trait("increasing", value, variable, where, strict=strict)


def Decreasing(value: Any, variable: Any, where: Any = None, strict: bool = False) -> Term:
    return _trait("decreasing", value, variable, where, strict=strict)


def Smooth(value: Any, variable: Any, constant: Any, where: Any = None) -> Term:
    """`Smooth(f(x), x, L)`: the gradient is Lipschitz with this constant."""
    return _trait("smooth", value, variable, where, constant=tree(constant))


def Lipschitz(value: Any, variable: Any, constant: Any, where: Any = None) -> Term:
    return _trait("lipschitz", value, variable, where, constant=tree(constant))


def StronglyConvex(value: Any, variable: Any, constant: Any, where: Any = None) -> Term:
    return _trait("strongly convex", value, variable, where, constant=tree(constant))
