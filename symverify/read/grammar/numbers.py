"""A number as it is written, and the unit that follows it."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import TYPE_CHECKING

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.plaintext import plain_text
from symverify.core.reasons.notation import NotationDoubt, NotationGuess
from symverify.core.source import InputError, Span
from symverify.core.units import SPELLINGS, UNITS
from symverify.read.grammar.trees import holds, names_within
from symverify.read.names.clues import Habit
from symverify.read.names.name import Font, Name
from symverify.read.syntax import numerals
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import Item, Items, Kind, source

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser

_POWERS = {"square": 2, "sq": 2, "cubic": 3}
_POWERS_AFTER = {"squared": 2, "cubed": 3}
_IRREGULAR = {"people": "person", "children": "child", "men": "man", "women": "woman", "fish": "fish"}
_ARITHMETIC = frozenset({"remainder", "and", "or", "to", "than", "of"})
"""Words that change a value in a way that no unit does."""
_SCALES = {
    word: Fraction(value)
    for value, words in {
        "1e-6": "ppm",
        "1e-3": "permille thousandth thousandths",
        "1e-2": "hundredth hundredths",
        "1e-1": "tenth tenths",
        "1/8": "eighths",
        "1/5": "fifths",
        "1/4": "fourths",
        "1/3": "thirds",
        "1/2": "halves",
        "10": "tens",
        "100": "hundreds",
        "1e3": "thousands",
        "1e5": "lakh lakhs",
        "1e6": "millions mio mln",
        "1e7": "crore crores",
        "1e9": "billions bn",
    }.items()
    for word in words.split()
}
_TEXT = (Kind.WORD, Kind.PROSE)


def number(p: Parser) -> Expr:
    state, item = p.state, p.take()
    if p.peek().kind is Kind.NUMBER:
        raise InputError("two numbers stand side by side", p.peek().span, "put \\cdot between them")
    text = item.text
    if "," in text:
        is_decimal = Habit.DECIMAL_COMMAS in state.clues.habits
        is_decimal = state.either(is_decimal, NotationGuess.DECIMAL_COMMA, NotationGuess.THOUSANDS_COMMA)
        text = text.replace(",", "." if is_decimal else "")
    if text.endswith("…"):
        state.doubt(NotationDoubt.CUT_OFF if len(p.items) == 1 else NotationDoubt.CUT_OFF_OPERAND, text)
    is_grouped = re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text) and item.closer != ","
    if is_grouped and state.otherwise(NotationGuess.THOUSANDS_POINT, is_offered=text.endswith("000")):
        text = text.replace(".", "")
    if not text.isdecimal():
        return x.Number(*numerals.value_of(text), span=item.span)
    whole = x.Number(Fraction(int(text)), span=item.span)
    if p.peek().kind is Kind.PROSE and p.peek().text == "and":
        p.position += _is_proper_fraction(p.peek(1))
    if _is_proper_fraction(p.peek()) and _is_mixed(p):
        return x.Add((whole, x.Div(*(p.read(part.children) for part in p.take().children))))
    return whole


def _is_proper_fraction(item: Item) -> bool:
    parts = [source(part.children) for part in item.children] if item.text == r"\frac" else []
    return len(parts) == 2 and all(map(str.isdecimal, parts)) and int(parts[0]) < int(parts[1])


def _is_mixed(p: Parser) -> bool:
    """`2½` is a sum, but `2 ½ x` is what differentiating `½ x²` leaves."""
    is_factor = p.peek(1).text == "^" or (p.starts_operand(1) and _phrase(p, p.position + 1) is None)
    return p.state.either(not is_factor, NotationGuess.MIXED_NUMBER, NotationGuess.WHOLE_TIMES_FRACTION)


def money(p: Parser) -> Expr:
    """A currency sign and the amount after it."""
    unit = x.Unit(v.CURRENCIES[p.peek().text], span=p.take().span)
    is_negative = p.at_sign("-")
    p.position += is_negative
    amount = p.factor()
    return x.Mul((x.Neg(amount) if is_negative else amount, unit))


def with_unit(p: Parser, value: Expr, start: int) -> Expr:
    """`value` with any units that follow it, as in `60 km/h` and `2 h 30 min`."""
    if p.at_sign(*v.CURRENCIES) and not p.starts_operand(1):
        return x.Mul((value, x.Unit(v.CURRENCIES[p.take().text])), span=p.since(start))
    found, is_number = value, not names_within(value)
    while True:
        is_joined = p.at_sign("/", r"\cdot") and (found is not value or holds([value], x.Unit))
        unit = _phrase(p, p.position + is_joined, is_number, is_continued=is_joined or found is not value)
        if unit is None:
            break
        is_divisor = p.at_sign("/")
        p.position += 1 + is_joined
        unit = x.Power(unit, p.read(p.take().children)) if p.at("^") else unit
        found = (x.Div(found, unit) if is_divisor else x.Mul((found, unit))).replace(span=p.since(start))
    is_text = p.peek().kind in _TEXT or Name.of(p.peek().text).font is Font.UPRIGHT
    if is_number and is_text and p.peek(1).kind is Kind.NUMBER and p.peek().text not in v.WORD_COMMANDS:
        raise InputError(
            f"the text “{plain_text(p.peek().text)}” is not understood as mathematics", p.peek().span
        )
    if found is not value and p.peek().kind is Kind.NUMBER:
        rest = p.factor()
        if not holds([rest], x.Unit):
            raise InputError("a number follows a unit", rest.span, "put a sign between them")
        return x.Add((found, rest), span=p.since(start))
    return found


def per_unit(p: Parser, items: Items) -> Expr | None:
    """The unit that the items are, where one is expected."""
    inner = p.inside(items)
    unit = _phrase(inner, 0, is_continued=True)
    if unit is None:
        return None
    inner.position = 1
    unit = x.Power(unit, p.read(inner.take().children)) if inner.at("^") else unit
    unit = with_unit(inner, unit, 0)
    return unit if inner.position == len(items) else None


def _phrase(p: Parser, position: int, is_number: bool = True, is_continued: bool = False) -> Expr | None:
    """The unit at this position. A word that the step also uses on its own is a name."""
    item, following = p.peek(position - p.position), p.peek(position - p.position + 1)
    if item.text == r"\frac":
        above, below = (part.children for part in item.children)
        parts = [per_unit(p, above), per_unit(p, below)] if above and above[0].kind is not Kind.NUMBER else []
        is_known = bool(parts) and above[0].text.removeprefix(r"\mathrm{").rstrip("}") in SPELLINGS
        return x.Div(parts[0], parts[1]) if is_known and parts[0] and parts[1] else None
    is_upright = item.kind is Kind.LETTER and Name.of(item.text).font is Font.UPRIGHT
    if not (is_upright or (item.kind in _TEXT and not item.children)) or following.text in ("_", "'"):
        return None
    words = (
        re.sub(r" ?/ ?", " per ", Name.of(item.text).letter if is_upright else item.text).rstrip(".").split()
    )
    words = re.sub("^per (cent|mille)$", r"per\1", " ".join(words)).split()
    is_operator = item.text in v.WORD_COMMANDS or item.text in v.CONSTANT_WORDS
    is_applied = following.kind in (Kind.GROUP, Kind.LETTER) or (
        is_operator and following.kind is not Kind.SIGN
    )
    if words[0] in SPELLINGS or words[0] in _SCALES:
        is_meant = not is_operator or following.kind in (Kind.END, Kind.SIGN)
        is_meant = is_meant and (is_number or item.apart or len(words[0]) > 1)
        is_meant = is_meant and not (following.kind is Kind.GROUP and not item.apart and not following.spaced)
    else:
        is_noun = len(words[0]) > 2 and words[0].islower() and words[0] not in v.CONNECTIVES
        is_noun = (is_noun or words[0] in ("per", "°C", "°F")) and _ARITHMETIC.isdisjoint(words[:1])
        is_meant = (
            is_noun
            and not (is_operator or is_applied)
            and (item.apart or is_continued or _is_plural(words[0]))
        )
        is_last = (
            following.kind in (Kind.END, Kind.SIGN) and not is_operator and words[0] not in v.CONNECTIVES
        )
        is_meant |= (
            is_abbreviation(words[0])
            and is_number
            and is_last
            and item.apart
            and words[0] not in ("e", "i", "j", "d")
        )
    key = source([item])
    if not is_meant or p.state.knows(key) or key in p.state.local.alone:
        return None
    return _unit_of(words, item.span)


def is_abbreviation(word: str) -> bool:
    """Such as `mV` or `K`, which may hold a factor that is not known."""
    return word not in UNITS and (len(word) < 3 or (len(word) == 3 and not word.islower()))


def _is_plural(word: str) -> bool:
    return word in _IRREGULAR or (word.endswith("s") and not word.endswith(("ss", "us", "ias")))


def _unit_of(words: list[str], span: Span) -> Expr:
    if "per" in words:
        place = len(words) - 1 - words[::-1].index("per")
        return x.Div(_unit_of(words[:place], span), _unit_of(words[place + 1 :], span), span=span)
    if not words:
        return x.ONE
    if words[0] in _SCALES:
        scale = x.wrap(_SCALES[words[0]])
        return x.Mul((scale, _unit_of(words[1:], span)), span=span) if words[1:] else scale
    if words[0] in _POWERS and len(words) > 1:
        return x.Power(_unit_of(words[1:], span), x.wrap(_POWERS[words[0]]), span=span)
    if words[0] not in SPELLINGS:
        noun = words[: words.index("of")][-1] if "of" in words[1:] else words[-1]
        singular = _IRREGULAR.get(noun) or (
            re.sub("(?<=[sxh])es$|s$", "", noun) if _is_plural(noun) else noun
        )
        return x.Unit(SPELLINGS.get(noun, singular), span=span)
    unit = x.Unit(SPELLINGS[words[0]], span=span)
    if len(words) > 1 and words[1] in _POWERS_AFTER:
        return x.Power(unit, x.wrap(_POWERS_AFTER[words[1]]), span=span)
    # "million dollars" and "kg m" are products, whereas the flour in "cups of flour" is only a label.
    is_product = len(words) > 1 and words[1] in SPELLINGS and words[1] != "in"
    is_product = is_product or (len(words) > 1 and not UNITS[unit.name].dimension and words[1] != "of")
    return x.Mul((unit, _unit_of(words[1:], span)), span=span) if is_product else unit
