"""What a result may be written with: the author's names, and parts of the input."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symverify.core import expr as x
from symverify.core.expr import Domain, Expr
from symverify.core.refold import refold
from symverify.core.shapes import shape_of
from symverify.core.traverse import contains, free_symbols, inline, instantiate, rewrite, walk
from symverify.prove.form.poly import (
    Kind,
)

_TO_BE_WORKED_OUT = (
    x.Derivative,
    x.Expectation,
    x.Covariance,
    x.Probability,
    x.Integral,
    x.Limit,
    x.At,
    x.Prime,
)
_MOST_EXPRESSIONS = 60


class Familiar(Kind):
    """An entry of an expression. The operands are its `indices`, then one for each long side."""

    node: Expr
    indices: tuple[x.Symbol, ...] = ()


class Function(Kind):
    """A built-in function that the normal form has written out, such as tanh. `step` is 1 from 0 on."""

    name: str


def familiar_in(expr: Expr, definitions: Sequence[x.Use]) -> list[Familiar]:
    """The definitions, the parts of `expr` at the means of their random variables, and covariances."""
    found: dict[Expr, None] = {}

    def visit(node: Expr) -> None:
        if node not in found and len(found) < 5 * _MOST_EXPRESSIONS:
            found[node] = None
            for part in _parts_of(node):
                visit(part)

    for root in (*definitions, expr):
        visit(root)
    free = free_symbols(expr)
    nodes = [_at_the_means(node, definitions) for node in found if node != expr]
    nodes = [node for node in nodes if _is_worth_keeping(node)][:_MOST_EXPRESSIONS] + list(_moments(expr))
    familiar = []
    for node in dict.fromkeys(nodes):
        others = [symbol for name, symbol in free_symbols(node).items() if name not in free]
        indices = [s for s in others if s.domain is Domain.INTEGER and not s.indices]
        if len(indices) <= 2 and all(s in indices or s.domain is Domain.NATURAL for s in others):
            familiar.append(Familiar(node, tuple(indices)))
    return familiar


def _parts_of(node: Expr) -> Iterator[Expr]:
    if isinstance(node, x.Use):
        yield instantiate(node, node.definition.body)
    elif isinstance(node, x.NormalDensity):
        gap = node.point - node.mean
        yield x.Norm(gap) ** 2 if shape_of(gap) != x.SCALAR else gap**2
        yield x.Mul((x.Transpose(gap), node.covariance**-1, gap)) if shape_of(gap) != x.SCALAR else gap
    elif isinstance(node, x.Norm):
        yield node**2
    yield from node.children


def _at_the_means(node: Expr, definitions: Sequence[x.Use]) -> Expr:
    """E‖Ax + b‖² holds ‖Aμ + b‖². A part that this makes pointless becomes 0, which is not kept."""
    if not contains(inline(node), x.Random):
        return node
    mean = rewrite(inline(node), _without_noise)
    is_pointless = any(_is_zero(part) or isinstance(part, x.NormalDensity) for part in walk(mean))
    return x.ZERO if is_pointless else refold(mean, x.And(tuple(definitions)))


def _without_noise(node: Expr) -> Expr:
    if isinstance(node, x.Random) and node.law == "Normal":
        return node.parameters[0]
    terms = tuple(part for part in node.terms if not _is_zero(part)) if isinstance(node, x.Add) else ()
    return x.Add(terms) if len(terms) > 1 else terms[0] if terms else node


def _is_zero(node: Expr) -> bool:
    return node == x.ZERO or (isinstance(node, x.Filled) and not node.value)


def _is_worth_keeping(node: Expr) -> bool:
    if x.is_statement(node) or isinstance(node, (x.Neg, x.Outcome, x.Transpose)):
        return False
    if all(symbol.domain is Domain.NATURAL for symbol in free_symbols(node).values()):
        return isinstance(node, x.Use)
    is_plain = isinstance(node, (x.Symbol, x.Random, x.Identity, x.Filled, x.Entry))
    return not is_plain and not contains(inline(node), (*_TO_BE_WORKED_OUT, x.Random))


def _moments(expr: Expr) -> Iterator[Expr]:
    variables = [
        n for n in dict.fromkeys(walk(inline(expr))) if isinstance(n, x.Random) and n.law == "Arbitrary"
    ]
    for position, variable in enumerate(variables[:4]):
        yield x.Covariance(variable)
        yield from (x.Covariance(other, variable) for other in variables[:position])
