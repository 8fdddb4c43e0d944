"""Norms, and the extreme eigenvalues and singular values of a matrix."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.fitting import likely_shape
from symverify.core.reasons.notation import NotationGuess
from symverify.core.traverse import fresh_symbol
from symverify.read.grammar import calls, name_matching, opaque
from symverify.read.grammar.surroundings import Notice
from symverify.read.names.glossary import Sort
from symverify.read.names.name import Font, Name
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import Items, has, is_one_name, letters_in, source

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser

_ORDERS: dict[str, Literal["2", "F", "1", "inf", "op"]] = {
    **dict.fromkeys(("", "2", r"\ell_{2}"), "2"),
    **dict.fromkeys(("F", "Fro", "fro", "Frob", "HS"), "F"),
    **dict.fromkeys(("1", r"\ell_{1}"), "1"),
    **dict.fromkeys((r"\infty", r"\ell_{\infty}"), "inf"),
    **dict.fromkeys(("op", "Op", "spec", "sp", r"2\to2", "2,2"), "op"),
}
_EXTREMES: dict[str, Literal["min", "max"]] = {"_{min}": "min", "_{max}": "max"}


def norm(p: Parser, body: Expr, start: int) -> Expr:
    """`body` between double bars, with the subscript that follows."""
    state, lowered = p.state, p.script("_")
    order = _ORDERS.get(name_matching.label_text(lowered))
    found: Expr | None = None
    if not lowered and state.is_a(r"\|", Sort.RESERVED):
        found = None
    elif order is None:
        found = _weighted(p, body, lowered)
    elif order in ("F", "op") or x.ONE in likely_shape(body):
        state.notice(Notice.FROBENIUS, "" if order == "F" else order)
        found = x.Norm(body, order)
    else:
        found = _of_matrix(p, x.Norm(body, order), is_marked=bool(lowered))
    return found or opaque.written(p, start, [body, *opaque.mentioned(p, lowered)], x.SCALAR)


def _of_matrix(p: Parser, entrywise: x.Norm, is_marked: bool) -> Expr:
    """With a subscript it is the induced norm. Without, it is so beside a Frobenius norm."""
    state, matrix = p.state, entrywise.operand
    operator = x.Norm(matrix, "op")
    if entrywise.order == "2" and state.has_noticed(Notice.FROBENIUS):
        return operator
    if not is_marked:
        return operator if state.otherwise(NotationGuess.OPERATOR_NORM, against_rule=True) else entrywise
    if state.otherwise(NotationGuess.ENTRYWISE_NORM):
        return entrywise
    if entrywise.order == "2":
        return operator
    row = fresh_symbol(Symbol("i", domain=x.Domain.INTEGER), matrix)
    column = fresh_symbol(Symbol("j", domain=x.Domain.INTEGER), matrix)
    places = list(zip((row, column), likely_shape(matrix), strict=True))
    (summed, count), (compared, size) = places if entrywise.order == "1" else places[::-1]
    total = x.Sum(x.call("abs", x.Entry(matrix, row, column)), summed, x.ONE, count)
    return x.Maximum(total, compared, x.ONE, size)


def _weighted(p: Parser, body: Expr, lowered: Items) -> Expr | None:
    """`‖x‖_A` is the root of `xᵀAx`, and `‖x‖_3` that of a sum of cubes."""
    shape = likely_shape(body)
    p.state.hidden[x.Norm(body)] = None
    if shape == x.SCALAR or shape.columns != x.ONE:
        return None
    if source(lowered).isdecimal() and lowered[0].text != "0":
        index, order = fresh_symbol(Symbol("i", domain=x.Domain.INTEGER), body), p.read(lowered)
        return x.Root(x.Sum(x.call("abs", x.Entry(body, index)) ** order, index, x.ONE, shape.rows), order)
    name = Name.of(lowered[0].text)
    if not is_one_name(lowered) or not name.is_capital or name.font not in (Font.PLAIN, Font.BOLD):
        return None
    weight = p.read(lowered)
    return None if x.ONE in likely_shape(weight) else x.Root(x.Mul((x.Transpose(body), weight, body)))


def extreme_value(p: Parser) -> Expr | None:
    """`λ_max(A)` or `σ_min(A)`."""
    letter, bracket = p.peek().text, p.peek_past_scripts()
    which = _EXTREMES.get(name_matching.label(p.peek(1)).text) if p.peek(1).text == "_" else None
    if which is None or not calls.is_bracket(bracket) or has(bracket.children, v.SEPARATORS):
        return None
    if not any(Name.of(one).is_capital for one in letters_in(bracket.children)) and not has(
        bracket.children, (r"\nabla",)
    ):
        return None
    p.position += 2
    raised, matrix = p.script("^"), p.read(p.take().children)
    found = x.Eigenvalue(matrix, which) if letter == r"\lambda" else x.SingularValue(matrix, which)
    return x.Power(found, p.read(raised)) if raised else found
