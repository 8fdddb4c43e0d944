"""Claims that may mean more than a sample point can honour, so that a disagreement refutes nothing."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.functions import is_piecewise
from symverify.core.traverse import contains, free_symbols, walk

_MOVING = (x.Derivative, x.Antiderivative, x.Integral, x.Total, x.Limit, x.At)


def caveat_of(relation: Expr, facts: list[Expr], endless: Collection[str]) -> str:
    """`endless` are the families that settle down to a constant at a sample point."""
    classes = [fact for fact in facts if contains(fact, (x.Trait, x.Every))]
    described = {node.name for fact in classes for node in walk(fact) if isinstance(node, x.Apply)}
    about_functions = [f for f in facts if not (f in classes or positive_function(f) or _is_an_update(f))]
    known = {use for fact in about_functions for use in _function_uses(fact, ())}
    names = {call.name for call, _ in known} - described
    if any(use[0].name in names and use not in known for use in _function_uses(relation, ())):
        return "an assumption about a function may be meant for all its arguments"
    drawn = {node.name for fact in facts for node in unaveraged(fact) if node.law != "Arbitrary"}
    if drawn and contains(relation, x.Expectation):
        return "an assumption about a random variable may change its distribution"
    for fact in facts:
        if isinstance(fact, x.ForAll) and any(name in endless for name in free_symbols(fact)):
            indices = {node.variable.name for node in walk(fact) if isinstance(node, x.ForAll)}
            if _counts_with(fact, indices):
                return "an assumption about an infinite family was met for its first members only"
        if any(map(_is_about_all_numbers, walk(fact))):
            return "an assumption about all whole numbers was met for some of them only"
    if any(isinstance(node, (x.Total, x.Integral)) and _weighs_by_formula(node) for node in walk(relation)):
        return "a normal density does not sum to 1 over a finite table"
    return ""


def _is_about_all_numbers(node: Expr) -> bool:
    """Whether it is an endless "for all" that no family, entry or function is indexed by."""
    if not isinstance(node, x.ForAll) or x.INFINITY not in (*walk(node.lower), *walk(node.upper)):
        return False
    is_indexed = any(isinstance(part, (x.Symbol, x.Random)) and part.indices for part in walk(node.body))
    is_indexed = is_indexed or contains(node.body, (x.Entry, x.Apply))
    return not is_indexed and node.variable.name in free_symbols(node.body)


def _is_an_update(fact: Expr) -> bool:
    """Whether it gives an iterate or a mean, as `x_{k+1} = x_k - ∇f(x_k)` does, and so leaves `f` free."""
    while isinstance(fact, x.ForAll):
        fact = fact.body
    if not isinstance(fact, x.Relation) or fact.sign != "=":
        return False
    side = fact.left.body if isinstance(fact.left, x.Expectation) else fact.left
    return isinstance(side, x.Random) or (isinstance(side, x.Symbol) and bool(side.indices))


def _counts_with(node: Expr, indices: set[str]) -> bool:
    """Whether an index is used as a number."""
    if isinstance(node, x.Symbol):
        return node.name in indices
    return any(
        _counts_with(part, indices) for part in ([node.body] if isinstance(node, x.Binder) else node.children)
    )


def _weighs_by_formula(total: x.Binder) -> bool:
    def has_weight(node: Expr) -> bool:
        if isinstance(node, x.NormalDensity):
            return total.variable.name in free_symbols(node.point)
        is_logarithm = isinstance(node, x.Call) and node.function == "log"
        return not is_logarithm and any(map(has_weight, node.children))

    return contains(total.body, x.Density) and has_weight(total.body)


def positive_function(fact: Expr) -> str:
    while isinstance(fact, (x.ForAll, x.Every)):
        fact = fact.body
    match fact:
        case x.Relation(left=x.Apply() as call, sign=">" | ">=" | "!=", right=x.ZERO):
            return call.name
        case x.Relation(left=x.ZERO, sign="<" | "<=", right=x.Apply() as call):
            return call.name
    return ""


def may_switch_late(node: Expr) -> bool:
    """Whether a series, a limit at infinity or a mean over all counts changes formula at an unknown place."""
    switches = [part for part in walk(node) if is_piecewise(part)] if _is_endless(node) else []
    if isinstance(node, x.Binder):
        return any(node.variable.name in free_symbols(part) for part in switches)
    return any(isinstance(n, x.Random) and n.law == "Poisson" for part in switches for n in walk(part))


def _is_endless(node: Expr) -> bool:
    if isinstance(node, (x.Sum, x.Product, x.Limit)):
        return x.INFINITY in walk(node.replace(body=x.ZERO))
    return isinstance(node, x.Expectation)


def _function_uses(node: Expr, around: tuple[object, ...]) -> Iterator[tuple[x.Apply, tuple[object, ...]]]:
    """Each application, with the operators around it that move its arguments."""
    if isinstance(node, x.Apply):
        yield node, around
    if isinstance(node, _MOVING):
        moved = free_symbols(node.variable).keys()
        if any(isinstance(n, x.Apply) and moved & free_symbols(n).keys() for n in walk(node.body)):
            around = (*around, node.replace(body=x.ZERO))
    for child in node.children:
        yield from _function_uses(child, around)


def unaveraged(node: Expr) -> Iterator[x.Random]:
    """The random variables on whose values `node` depends."""
    if isinstance(node, x.Random):
        yield node
    elif contains(node, x.Random) and not isinstance(node, (x.Independent, x.Sample)):
        for child in node.given if isinstance(node, x.Expectation) else node.children:
            yield from unaveraged(child)
