"""One term: factors side by side, and the signs between them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.fitting import likely_shape
from symverify.core.printing import enclosed
from symverify.core.reasons.notation import NotationGuess
from symverify.core.source import Span
from symverify.core.statements import congruent
from symverify.core.traverse import walk
from symverify.read.grammar import derivatives, ellipses, opaque
from symverify.read.grammar.trees import name_of
from symverify.read.names import letters
from symverify.read.names.name import Name
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import Item, Kind, is_additive

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser

_SIGNS = v.MULTIPLYING | v.UNKNOWN_PRODUCTS | {r"\odot", r"\div", r"\bmod"}


def term(p: Parser, stop: Callable[[], bool] | None = None) -> Expr:
    """`stop` is asked after each factor whether the term ends there."""
    start = p.position
    factors = _run(p, stop)
    while p.peek().text in _SIGNS and not (stop and stop()):
        left = (factors, p.since(start))
        sign, middle = p.take(), p.position
        if p.at_sign("-"):
            p.take()
            right: list[Expr] = [x.Neg(_product(p, _run(p, stop), middle), span=p.since(middle))]
        else:
            right = _run(p, stop)
        factors = _joined(p, left, sign, (right, p.since(middle)))
    return _product(p, factors, start)


def _product(p: Parser, factors: list[Expr], start: int) -> Expr:
    return factors[0] if len(factors) == 1 else ellipses.product(p, factors, p.since(start))


def _factor(p: Parser) -> Expr:
    while p.peek().text == "{" and p.peek().children and p.peek().children[0].text not in v.ADDING:
        if not p.looks_through_braces():
            break
        p.splice()
    return p.factor()


def _run(p: Parser, stop: Callable[[], bool] | None) -> list[Expr]:
    """Factors side by side, with the slashes and evaluation bars that act on them."""
    start, factors = p.position, [_factor(p)]
    while not (stop and stop()):
        following = p.peek()
        if following.text == "/":
            above = _product(p, factors, start)
            p.take()
            is_rounded = p.at_sign("/")
            p.position += is_rounded
            quotient = _quotient(above, _denominator(p, above))
            factors = [(x.call("floor", quotient) if is_rounded else quotient).replace(span=p.since(start))]
        elif following.text == r"\mid" and p.peek(1).text == "_":
            body = _product(p, factors, start)
            p.take()
            factors = [derivatives.evaluated(p, body, start)]
        elif following.text == "{" and following.children and following.children[0].text in v.ADDING:
            p.splice()
        elif p.starts_operand():
            factors.append(_factor(p))
        else:
            break
    return factors


def _quotient(above: Expr, below: Expr) -> Expr:
    """`1/2 hour` is half an hour."""
    match above, below:
        case x.Number(), x.Mul(factors=(x.Number() as number, x.Unit() as unit)) if unit.name != "%":
            return x.Mul((x.Div(above, number), unit))
    return x.Div(above, below)


def _denominator(p: Parser, numerator: Expr) -> Expr:
    """`a/bc` divides by both, but `1/2 x` and `a/b \\, c` by the first alone."""
    start = p.position
    if p.at_sign("-"):
        p.take()
        return x.Neg(p.factor(), span=p.since(start))
    is_closed = p.peek().kind is Kind.GROUP
    factors = [_factor(p) if p.at("{") and is_additive(p.peek().children) else p.factor()]
    if not _continues_denominator(p):
        return factors[0]
    is_fraction = isinstance(numerator, x.Number) and isinstance(factors[0], x.Number) and p.peek().spaced
    if is_closed or is_fraction or p.peek().apart or p.peek().kind is not Kind.LETTER:
        if not p.state.otherwise(NotationGuess.SLASH_LONG):
            return factors[0]
    elif p.state.otherwise(NotationGuess.SLASH_SHORT):
        return factors[0]
    while _continues_denominator(p):
        factors.append(p.factor())
    return _product(p, factors, start)


def _continues_denominator(p: Parser) -> bool:
    return p.starts_operand() and p.peek().kind is not Kind.SIGN


def _joined(
    p: Parser, left: tuple[list[Expr], Span], sign: Item, right: tuple[list[Expr], Span]
) -> list[Expr]:
    factors = left[0] + right[0]
    if sign.text in v.MULTIPLYING and any(isinstance(f, ellipses.Dots) for f in factors):
        return factors
    span = left[1].through(right[1])
    if sign.text in v.MULTIPLYING and sign.text != "*":
        right_shape = likely_shape(ellipses.product(p, *right))
        if not _is_column(right_shape):
            return factors
    first, second = ellipses.product(p, *left), ellipses.product(p, *right)
    if sign.text == r"\div":
        return [x.Div(first, second, span=span)]
    if sign.text == r"\bmod":
        return [congruent(first, x.ZERO, second).left.replace(span=span)]
    shapes = likely_shape(first), likely_shape(second)
    if sign.text == r"\otimes" and x.SCALAR not in shapes and not all(map(_is_column, shapes)):
        return [x.Kronecker(first, second, span=span)]
    if sign.text == r"\otimes":
        p.state.hidden[x.Kronecker(first, second)] = None
    are_columns = all(map(_is_column, shapes))
    if sign.text == r"\odot" or (sign.text == r"\circ" and x.SCALAR not in shapes):
        return factors if x.SCALAR in shapes else [x.Hadamard(first, second, span=span)]
    if sign.text in (r"\cdot", ".") and are_columns:
        return [x.Mul((x.Transpose(first, span=first.span), second), span=span)]
    if sign.text == "*":
        is_product = x.SCALAR in shapes and not _may_convolve(first, second)
    else:
        is_product = sign.text in v.MULTIPLYING and not are_columns
    if is_product:
        return factors
    text = f"({enclosed(first)} {sign.text} {enclosed(second)})"
    return [opaque.atom(p, text, [first, second], span)]


def _is_column(shape: x.Shape | None) -> bool:
    return shape is not None and shape != x.SCALAR and shape.columns == x.ONE


def _may_convolve(first: Expr, second: Expr) -> bool:
    is_sequence = any(Name.of(name_of(part)).arguments == "[#]" for part in (first, second))
    return is_sequence or (_is_signal(first) and _is_signal(second))


def _is_signal(expr: Expr) -> bool:
    """Whether a `*` beside it may be a convolution."""
    if isinstance(expr, x.Symbol) and expr.name in letters.SIGNALS:
        return True
    return any(
        isinstance(node, (x.Apply, x.Use)) or (isinstance(node, (x.Symbol, x.Random)) and "[" in node.name)
        for node in walk(expr)
    )
