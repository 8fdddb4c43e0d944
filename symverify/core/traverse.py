"""Walking a tree, finding its free variables, and substituting without capture."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import chain, repeat
from typing import NamedTuple, TypeVar

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.limits import NUMBER_BITS

_T = TypeVar("_T")
_BINDING = (x.Binder, x.Sample, x.Mean, x.Divergence, x.Use)


def walk(expr: Expr) -> Iterator[Expr]:
    """Every node, parents first. It does not enter the bodies of definitions."""
    below: list[Expr] | None = expr.__dict__.get("_below")
    if below is None:
        below, pending = [], list(expr.children[::-1])
        while pending:
            node = pending.pop()
            below.append(node)
            pending += node.children[::-1]
        expr.__dict__["_below"] = below
    return chain((expr,), below)


def forget(trees: Iterable[Expr]) -> None:
    """Drop what was remembered on their nodes, which takes more memory than the nodes do."""
    pending = list(trees)
    while pending:
        node = pending.pop()
        # Only a node whose children were looked at can have more remembered below it.
        pending += node.__dict__.get("children", ())
        node.__dict__ = node.__getstate__()


def contains(expr: Expr, kind: type[Expr] | tuple[type[Expr], ...]) -> bool:
    return any(map(issubclass, _kinds(expr), repeat(kind)))


def consists_of(expr: Expr, kinds: tuple[type[Expr], ...]) -> bool:
    return all(issubclass(found, kinds) for found in _kinds(expr))


def _kinds(expr: Expr) -> frozenset[type]:
    known: frozenset[type] | None = expr.__dict__.get("_kinds")
    if known is None:
        known = expr.__dict__["_kinds"] = shared(frozenset(map(type, walk(expr))))
    return known


@lru_cache(maxsize=4096)
def shared(members: frozenset[_T]) -> frozenset[_T]:
    """One object for equal sets. Many nodes remember the same one, and a set is larger than a node."""
    return members


def conjuncts(statement: Expr) -> list[Expr]:
    """The parts of an "and" at any depth, or the statement itself."""
    if isinstance(statement, x.And):
        return [inner for part in statement.parts for inner in conjuncts(part)]
    return [statement]


def rewrite(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """Apply `change` to every node, children first."""
    return _Rewriter(change).visit(expr)


class _Rewriter(NamedTuple):
    """A closure would refer to itself, and keep all that `change` holds until the next collection."""

    change: Callable[[Expr], Expr]

    def visit(self, node: Expr) -> Expr:
        return self.change(node.map(self.visit) if node.children else node)


def free_symbols(expr: Expr) -> Mapping[str, Symbol]:
    """One occurrence of each free `Symbol`, by name and in order, seen through definitions."""
    known: dict[str, Symbol] | None = expr.__dict__.get("_free")
    if known is None:
        known = expr.__dict__["_free"] = _find_free(expr)
    return known


def _find_free(expr: Expr) -> dict[str, Symbol]:
    found: dict[str, Symbol] = {expr.name: expr} if isinstance(expr, Symbol) else {}
    if not isinstance(expr, _BINDING):
        for child in expr.children:
            for name, symbol in free_symbols(child).items():
                found.setdefault(name, symbol)
        return found

    def add(part: Expr | None, bound: Collection[str] = ()) -> None:
        for name, symbol in free_symbols(part).items() if part is not None else ():
            if name not in bound:
                found.setdefault(name, symbol)

    match expr:
        case x.Binder():
            for part in _scope(expr):
                add(part, (expr.variable.name,))
            for part in _blank_scope(expr).children:
                for inner in part.children if part is expr.variable else (part,):
                    add(inner)
        case x.Mean() | x.Divergence():
            bound = [symbol.name for symbol in averaged_symbols(expr)]
            for part in expr.children:
                add(part, bound)
        case x.Use():
            add(expr.definition.body, [parameter.name for parameter in expr.definition.parameters])
            for part in expr.children:
                add(part)
    return found


def _scope(binder: x.Binder) -> list[Expr]:
    if isinstance(binder, (x.Ranged, x.Continuous)) and binder.where is not None:
        return [binder.body, binder.where]
    return [binder.body]


def _blank_scope(binder: x.Binder) -> x.Binder:
    return binder.replace(body=x.ZERO, **({"where": None} if "where" in binder.field_names else {}))


def averaged_symbols(expr: x.Mean | x.Divergence) -> list[Symbol]:
    density = expr.under if isinstance(expr, x.Mean) else expr.left
    return [outcome.value for outcome in density.of if isinstance(outcome.value, Symbol)]


def fresh_symbol(like: Symbol, *beside: Expr) -> Symbol:
    """`like` under a name that occurs nowhere in `beside`."""
    taken = {node.name for part in beside for node in walk(part) if isinstance(node, Symbol)}
    taken.update(name for part in beside for name in free_symbols(part))
    name = like.name
    while name in taken:
        name += "'"
    return like.replace(name=name)


def substitute(expr: Expr, values: Mapping[str, Expr]) -> Expr:
    """Replace free symbols by name. A name with `#` marks is never replaced: a family is not a value."""
    free = free_symbols(expr)
    values = {name: value for name, value in values.items() if name in free and "#" not in name}
    if not values:
        return expr
    match expr:
        case Symbol() if expr.name in values:
            return values[expr.name]
        case x.Binder():
            return _substitute_binder(expr, values)
        case x.Derivative() | x.Antiderivative():
            return _substitute_derivative(expr, values)
        case x.Use():
            return _substitute_use(expr, values)
        case x.Mean() | x.Divergence():
            return substitute(as_total(expr), values)
    return expr.map(lambda child: substitute(child, values))


def as_total(expr: x.Mean | x.Divergence) -> Expr:
    """The sum over a density's values that this notation stands for."""
    if isinstance(expr, x.Mean):
        total = expr.under * expr.body
    else:
        total = expr.left * x.call("log", expr.left / expr.right)
    for symbol in reversed(averaged_symbols(expr)):
        total = x.Total(total, symbol, span=expr.span)
    return total


def rebind(binder: x.Binder, variable: Symbol) -> x.Binder:
    """The same binder over a new `variable`, which must not be free in it."""
    scope = (substitute(part, {binder.variable.name: variable}) for part in _scope(binder))
    return binder.replace(variable=variable, **dict(zip(("body", "where"), scope, strict=False)))


def _substitute_binder(binder: x.Binder, values: Mapping[str, Expr]) -> Expr:
    variable = binder.variable
    inner = {name: value for name, value in values.items() if name != variable.name}
    if any(variable.name in free_symbols(value) for value in inner.values()):
        renamed = fresh_symbol(variable, binder, *inner.values())
        inner[variable.name] = variable = renamed
    scope = dict(zip(("body", "where"), (substitute(part, inner) for part in _scope(binder)), strict=False))
    outside = _blank_scope(binder).replace(variable=None).map(lambda child: substitute(child, values))
    return outside.replace(variable=variable.map(lambda size: substitute(size, values)), **scope)


def _substitute_derivative(expr: x.Derivative | x.Antiderivative, values: Mapping[str, Expr]) -> Expr:
    """Substitution happens after differentiating, so it enters only where that makes no difference."""
    varied = next((node for node in walk(expr.variable) if isinstance(node, Symbol)), None)
    if varied is None:
        return expr.map(lambda child: substitute(child, values))
    incoming = {name for value in values.values() for name in free_symbols(value)}
    target = values.get(varied.name)
    is_renaming = (
        isinstance(target, Symbol)
        and not target.indices
        and (target.name == varied.name or target.name not in free_symbols(expr))
        and sum(target.name in free_symbols(value) for value in values.values()) == 1
    )
    if is_renaming or (target is None and varied.name not in incoming):
        return expr.map(lambda child: substitute(child, values))
    if varied.indices:
        return _evaluate_afterwards(expr, values)
    renamed = fresh_symbol(varied, expr, *values.values())
    inner = expr.map(lambda child: substitute(child, {**values, varied.name: renamed}))
    return x.At(inner, renamed, varied if target is None else target)


def _evaluate_afterwards(expr: Expr, values: Mapping[str, Expr]) -> Expr:
    free = free_symbols(expr)
    stand_ins = {name: fresh_symbol(free[name], expr, *values.values()) for name in values}
    result = substitute(expr, stand_ins)
    for name, stand_in in stand_ins.items():
        result = x.At(result, stand_in, values[name])
    return result


def _substitute_use(use: x.Use, values: Mapping[str, Expr]) -> Expr:
    definition = use.definition
    parameters = {parameter.name for parameter in definition.parameters}
    if any(name in values and name not in parameters for name in free_symbols(definition.body)):
        return substitute(instantiate(use, inline(definition.body)), values)
    return use.map(lambda child: substitute(child, values))


def instantiate(use: x.Use, body: Expr) -> Expr:
    """`body` at the arguments of `use`."""
    pairs = zip(use.definition.parameters, use.arguments, strict=True)
    return substitute(body, {parameter.name: value for parameter, value in pairs if parameter != value})


def inline(expr: Expr) -> Expr:
    """Replace each defined name by its body, and keep the other notation."""
    known: Expr | None = expr.__dict__.get("_inlined")
    if known is None:
        if not contains(expr, x.Use):
            return expr
        known = expr.__dict__["_inlined"] = rewrite(expr, _written_out)
    return known


def _written_out(node: Expr) -> Expr:
    return instantiate(node, inline(node.definition.body)) if isinstance(node, x.Use) else node


def rational_value(expr: Expr) -> Fraction | None:
    """The value of an expression made of numbers and the four operations, such as `-1/2`."""
    match expr:
        case x.Number():
            return expr.value
        case x.Neg() | x.Add() | x.Mul() | x.Div():
            parts = [value for child in expr.children if (value := rational_value(child)) is not None]
            if len(parts) < len(expr.children):
                return None
            if isinstance(expr, x.Neg):
                return -parts[0]
            if isinstance(expr, x.Div):
                return parts[0] / parts[1] if parts[1] else None
            total = parts[0]
            for part in parts[1:]:
                total = total + part if isinstance(expr, x.Add) else total * part
            return total if (total.numerator * total.denominator).bit_length() <= NUMBER_BITS else None
    return None
