"""Operands in brackets or bars, literal matrices and `cases`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.fitting import likely_shape
from symverify.core.reasons.notation import NotationDoubt, NotationGuess
from symverify.core.source import InputError
from symverify.core.traverse import free_symbols
from symverify.read.grammar import derivatives, ellipses, expectations, labels, norms, opaque
from symverify.read.names import letters
from symverify.read.names.name import Font, Name
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import Item, Items, Kind, has, is_only, source, span_of, split

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser

_OTHERWISE = ("otherwise", "else", "elsewhere", "o.w", "o/w")


def fenced(p: Parser) -> Expr:
    is_labelled = labels.is_used(p, p.peek())
    start, item = p.position, p.take()
    inner = item.children
    if is_labelled:
        return labels.labelled(p, item)
    match item.text:
        case "|":
            return _bars(p, inner, start)
        case r"\|":
            return norms.norm(p, p.read(inner), start)
        case r"\lfloor" | r"\lceil":
            return x.call("floor" if item.text == r"\lfloor" else "ceiling", p.read(inner))
        case r"\langle":
            return _angles(p, inner, start)
        case ".":
            return derivatives.evaluated(p, p.read(inner), start)
    # Braces round one letter or number, with nothing to act on them, are a set or a fractional part.
    is_lone = len(inner) == 1 and inner[0].kind in (Kind.LETTER, Kind.NUMBER)
    is_lone = is_lone and p.peek(-2).text in ("", *v.ADDING) and p.state.depth == 1
    if item.text == r"\{" and (is_lone or has(inner, v.SEPARATORS)):
        return opaque.written(p, start, opaque.mentioned(p, inner), x.SCALAR)
    if has(inner, v.RELATIONS) and item.text == "[":
        return x.Indicator(p.statement(inner))
    if has(inner, (",", ";")):
        return _matrix(p, [split(row) for row in split(inner, (";",))], start)
    if p.at("_") and p.peek(1).text == "^" and has(p.peek().children, ("=",)) and _lists(p):
        return _listed(p, inner)
    body = p.read(inner)
    if item.text == "[" and p.at("_") and p.peek(1).text == "^" and likely_shape(body) == x.SCALAR:
        return derivatives.evaluated(p, body, start)
    return body


def _lists(p: Parser) -> bool:
    """Whether the scripts are those of `[a_i]_{i=1}^N`, rather than limits to evaluate at."""
    if len(p.peek().children) < 3:
        return False
    letter, _, *first = p.peek().children
    return is_only(first, ("1",)) and (letter.text in letters.INDICES or p.state.is_whole(letter.text))


def _listed(p: Parser, inner: Items) -> Expr:
    letter = p.take().children[0]
    index = x.Symbol(letter.text, domain=x.Domain.INTEGER, span=letter.span)
    with p.state.binding({index.name: index}):
        body = p.read(inner)
    return x.Stack(body, index, p.read(p.script("^")))


def _bars(p: Parser, inner: Items, start: int) -> Expr:
    if len(inner) == 1 and inner[0].kind is Kind.TABLE:
        return x.Determinant(table(p, inner[0]))
    if len(inner) == 2 and inner[0].text == r"\|" and source(inner[1].children) == r"\text{|||}":
        return opaque.written(p, start, [p.read(inner[0].children)], x.SCALAR)
    if inner and Name.of(inner[0].text).font is Font.CALLIGRAPHIC and not p.state.knows(inner[0].text):
        return opaque.written(p, start, opaque.mentioned(p, inner), x.SCALAR)
    body = p.read(inner)
    shape = likely_shape(body)
    if shape is None or x.ONE not in shape:
        return x.Determinant(body)
    if shape == x.SCALAR:
        if any(Name.of(name).is_capital and name in p.state.undeclared for name in free_symbols(body)):
            p.state.doubt(NotationDoubt.BARS, within=body)
        return x.call("abs", body)
    return (
        x.call("abs", body) if p.state.otherwise(NotationGuess.ENTRYWISE_BARS) else norms.norm(p, body, start)
    )


def _angles(p: Parser, inner: Items, start: int) -> Expr:
    parts = split(inner, (",", r"\mid"))
    if any(item.text == "|" for item in inner[1:-1]):
        return opaque.written(p, start, opaque.mentioned(p, inner), x.SCALAR)
    if len(parts) == 1:
        return expectations.average(p, inner, p.script("_"), start)
    operands, lowered = [p.read(part) for part in parts], p.script("_")
    if len(operands) > 2 or not (not lowered or is_only(lowered, ("F", r"\mathrm{F}"))):
        return opaque.written(p, start, [*operands, *opaque.mentioned(p, lowered)], x.SCALAR)
    left, right = operands
    if any(symbol.domain is x.Domain.COMPLEX for part in operands for symbol in free_symbols(part).values()):
        return opaque.written(p, start, operands, x.SCALAR)
    product, shape = (
        x.Mul((x.Transpose(left, span=left.span), right), span=p.since(start)),
        likely_shape(left),
    )
    return product if shape is None or shape.columns == x.ONE else x.Trace(product)


def table(p: Parser, item: Item) -> Expr:
    rows: list[list[Items]] = [[cell.children for cell in row.children] for row in item.children]
    if not rows:
        raise InputError("this environment is empty", item.span)
    if item.text == "cases":
        return x.Cases(tuple(_branch(p, row) for row in rows))
    filled = [[cell for cell in row if cell] for row in rows]
    matrix = _matrix(p, filled, p.position - 1)
    return x.Determinant(matrix.replace(span=item.span)) if item.text == "vmatrix" else matrix


def _matrix(p: Parser, cells: list[list[Items]], start: int) -> Expr:
    rows = [[p.read(cell) for cell in row] for row in cells]
    entries = [entry for row in rows for entry in row]
    if not any(isinstance(entry, ellipses.Dots) for entry in entries):
        if len({len(row) for row in rows}) > 1:
            raise InputError("the rows of this matrix have different lengths", p.since(start))
        return x.Blocks(tuple(map(tuple, rows)))
    if len(rows) == 1:
        turned = [
            e if isinstance(e, ellipses.Dots) or likely_shape(e) == x.SCALAR else x.Transpose(e)
            for e in entries
        ]
        if stack := ellipses.column(turned):
            return x.Transpose(stack.replace(span=p.since(start)))
    elif len(entries) == len(rows) and (stack := ellipses.column(entries)):
        return stack
    entries = [entry for entry in entries if not isinstance(entry, ellipses.Dots)]
    size = p.state.new_size(), p.state.new_size()
    return opaque.written(p, start, entries, x.Shape(*size))


def _branch(p: Parser, cells: list[Items]) -> tuple[Expr, Expr | None]:
    value, condition = list(cells[0]), [item for cell in cells[1:] for item in cell]
    if not condition:
        cut = next(
            (n for n, item in enumerate(value) if item.kind is Kind.PROSE or item.text == ","), len(value)
        )
        value, condition = value[:cut], value[cut:]
    value, condition = _trimmed(value), _trimmed(condition)
    words = "".join(item.text for item in condition).lower().strip(" .,;()")
    if words in _OTHERWISE:
        return p.read(value), None
    if (
        condition
        and condition[0].kind is Kind.PROSE
        and condition[0].text.strip(" ,:") in ("if", "for", "when")
    ):
        condition = condition[1:]
    elif words.startswith("if") and condition[0].text == "i":
        condition = condition[2:]
    return p.read(value), _condition(p, condition)


def _condition(p: Parser, items: Items) -> Expr:
    """One in words, or about an unknown set or a list of values, is unknown."""
    if any(item.kind in (Kind.PROSE, Kind.WORD) or item.text in (r"\in", r"\notin", ",") for item in items):
        depth = p.state.depth
        try:
            return p.statement(items)
        except InputError:
            p.state.depth = depth
            unknown = opaque.atom(
                p, f"[{source(items)}]", opaque.mentioned(p, items), span_of(items), x.SCALAR
            )
            return x.Relation(unknown, ">", x.ZERO)
    return p.statement(items)


def _trimmed(items: list[Item]) -> list[Item]:
    marks = [item.kind is Kind.SIGN and item.text in ",.;:" for item in items]
    return items[marks[:1] == [True] : len(items) - (marks[-1:] == [True])]
