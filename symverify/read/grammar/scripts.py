"""What follows an operand: powers, transposes, entries and factorials."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.conditions import is_complex
from symverify.core.expr import Expr
from symverify.core.fitting import likely_shape
from symverify.core.reasons.notation import NotationGuess
from symverify.core.traverse import free_symbols, rational_value
from symverify.read.grammar import opaque
from symverify.read.grammar.name_matching import index_parts, is_spare_letter
from symverify.read.names import letters
from symverify.read.names.clues import Habit
from symverify.read.names.name import Name
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import Item, Items, Kind, is_only, source, units

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser

POSTFIXES = ("!", r"\%", r"\degree", "‰")
MINUS_ONE = x.Neg(x.ONE)
_ADJOINTS = ("H", r"\mathrm{H}", r"\dagger")


def postfix(p: Parser, base: Expr, start: int) -> Expr:
    while p.peek().kind is Kind.SCRIPT or p.at_sign(*POSTFIXES):
        item = p.take()
        p.state.count_node(item.span)
        if item.text == "^":
            base = superscript(p, base, item.children, start)
        elif item.text == "_":
            if (item.late and p.at("^")) or (p.at("^") and is_only(p.peek().children, v.TRANSPOSES)):
                base = superscript(p, base, p.take().children, start).replace(span=p.since(start))
            base = _entry(p, base, item.children, start)
        elif item.text == "'":
            base = _primed(p, base, start)
        elif item.text == r"\%":
            base = x.Mul((base, x.Unit("%", span=item.span)))
        elif item.text == "‰":
            base = base / 1000
        elif item.text == r"\degree":
            base = _in_degrees(p, base)
        elif p.at_sign("!"):
            p.take()
            base = opaque.written(p, start, [base])
        else:
            base = x.call("factorial", base)
        base = base.replace(span=p.since(start))
    return base


def superscript(p: Parser, base: Expr, raised: Items, start: int) -> Expr:
    if raised and raised[-1].text in v.TRANSPOSES and len(raised) <= 3 and _transposes(p, base, raised):
        before = [item.text for item in raised[:-1]]
        if not before:
            return x.Transpose(base)
        if before in (["-"], ["-", "1"]):
            return x.Transpose(x.Power(base, MINUS_ONE, span=p.since(start)))
    if is_only(raised, ("*", r"\star")) and is_complex(base):
        return x.call("conjugate", base)
    if is_only(raised, _ADJOINTS) and is_complex(base) and likely_shape(base) != x.SCALAR:
        return x.Transpose(x.call("conjugate", base))
    if is_only(raised, ("+",)) and likely_shape(base) == x.SCALAR and not _may_be_matrix(p, base):
        return x.call("relu", base)
    if (
        is_only(raised, (r"\circ", r"\degree"))
        and likely_shape(base) == x.SCALAR
        and not _may_be_matrix(p, base)
    ):
        return _in_degrees(p, base)
    if is_only(raised, v.MARKS) or (is_only(raised, _ADJOINTS) and likely_shape(base) != x.SCALAR):
        return opaque.written(p, start, [base])
    exponent = p.read(raised)
    value = rational_value(exponent)
    if value is not None and (shape := likely_shape(base)) not in (x.SCALAR, None):
        assert shape is not None
        if value.denominator != 1:
            return opaque.written(p, start, [base], shape)
        if value == 2 and shape.columns == x.ONE and p.state.undeclared:
            p.state.guess(NotationGuess.SQUARED_LENGTH, within=base)
            return x.Power(x.Norm(base, span=base.span), exponent)
    return x.Power(base, exponent)


def _in_degrees(p: Parser, value: Expr) -> Expr:
    """An angle or, before `C` or `F`, a temperature."""
    scale = Name.of(p.peek().text).letter if p.peek().kind is Kind.LETTER else ""
    p.position += scale in ("C", "F")
    return x.Mul((value, x.Unit(f"°{scale}" if scale in ("C", "F") else "degree")))


def _transposes(p: Parser, base: Expr, raised: Items) -> bool:
    """A plain `T` is an exponent only on a scalar, and only where `T` is a quantity."""
    state = p.state
    if raised[-1].text != "T":
        return True
    if likely_shape(base) != x.SCALAR:
        return True
    symbols = [name for name in free_symbols(base) if name in state.undeclared]
    if not symbols:
        return not (state.knows("T") or "T" in state.clues.values or not free_symbols(base))
    if not (state.knows("T") or "T" in state.clues.values):
        return True
    if any(Name.of(name).kin in state.clues.ranks for name in symbols) or (
        p.starts_operand() and _are_latin(symbols)
    ):
        return not state.otherwise(NotationGuess.RAISED_EXPONENT, "T")
    return state.otherwise(NotationGuess.RAISED_TRANSPOSE, "T")


def _are_latin(names: list[str]) -> bool:
    return any(name[0].isalpha() or Name.of(name).is_capital for name in names)


def _may_be_matrix(p: Parser, base: Expr) -> bool:
    return any(
        Name.of(name).is_capital or Name.of(name).is_bold
        for name in free_symbols(base)
        if name in p.state.undeclared
    )


def _primed(p: Parser, base: Expr, start: int) -> Expr:
    if likely_shape(base) != x.SCALAR or _may_be_matrix(p, base):
        return x.Transpose(base)
    if Habit.PRIMES_TRANSPOSE in p.state.clues.habits and p.starts_operand() and p.state.undeclared:
        return x.Transpose(base)
    free = [symbol for symbol in free_symbols(base).values() if symbol.domain is x.Domain.REAL]
    if len(free) == 1 and not free[0].indices and base != free[0]:
        return x.Derivative(base, free[0])
    return opaque.written(p, start, [base])


def is_slice(part: Items) -> bool:
    return is_only(part, (":", r"\cdot", "*"))


def entry_index(p: Parser, part: Items) -> Expr | None:
    return None if is_slice(part) else p.index(part)


def entry(p: Parser, matrix: Expr, lowered: Items) -> Expr | None:
    """The entry, row or column that the subscript picks, if it is one that this shape has."""
    shape, parts = likely_shape(matrix), index_parts(lowered)
    if any(item.kind in (Kind.WORD, Kind.PROSE) or item.text in v.RELATIONS for item in lowered):
        return None
    if shape is not None and shape != x.SCALAR and x.ONE in shape:
        if len(parts) > 1 and lowered[0].kind is not Kind.NUMBER:
            return None
        index = p.index(lowered)
        return x.Entry(matrix, index) if shape.columns == x.ONE else x.Entry(matrix, x.ONE, index)
    if len(parts) == 2:
        return x.Entry(matrix, entry_index(p, parts[0]), entry_index(p, parts[1]))
    return x.Entry(matrix, p.index(lowered)) if shape == x.SCALAR and len(parts) == 1 else None


def _entry(p: Parser, base: Expr, lowered: Items, start: int) -> Expr:
    if is_only(lowered, ("+",)):
        return x.call("relu", base)
    if numeral := _in_base(p.items[start], lowered) if p.position - start <= 3 else None:
        return numeral
    is_index = all(
        item.kind is not Kind.LETTER
        or p.state.is_whole(item.text)
        or item.text in letters.INDICES
        or item.text in p.state.clues.indices
        or (len(units(lowered)) > 1 and is_spare_letter(p.state, [item]))
        for item in lowered
    )
    may_have_entries = likely_shape(base) != x.SCALAR or _may_be_matrix(p, base)
    found = entry(p, base, lowered) if is_index and may_have_entries else None
    return found or opaque.written(p, start, [base, *opaque.mentioned(p, lowered)])


def _in_base(digits: Item, lowered: Items) -> Expr | None:
    """`1011_2`."""
    radix = source(lowered)
    if digits.kind is not Kind.NUMBER or not (
        digits.text.isdecimal() and radix.isdecimal() and len(radix) < 3
    ):
        return None
    is_numeral = int(max(digits.text)) < int(radix) and 2 <= int(radix) <= 36
    return x.wrap(int(digits.text, int(radix))) if is_numeral else None
