"""Sums, products, maxima and limits: what they bind, and how far they reach."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, NamedTuple

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.fitting import likely_shape
from symverify.core.reasons.notation import NotationDoubt, NotationGuess
from symverify.core.sizes import size_hole, total_size
from symverify.core.source import InputError
from symverify.core.traverse import free_symbols, fresh_symbol, substitute, walk
from symverify.read.grammar import densities, name_matching, opaque, sets
from symverify.read.grammar.occurrences import (
    bound_letters,
    in_scripts,
    is_free_in,
    occurrence,
    subscripts_a_name,
)
from symverify.read.grammar.ranges import stands_in_an_index
from symverify.read.grammar.shadowing import unshadowed
from symverify.read.grammar.surroundings import Notice
from symverify.read.grammar.trees import is_counter
from symverify.read.names import letters
from symverify.read.names.name import Name
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import (
    Items,
    Kind,
    every_item,
    find,
    has,
    is_additive,
    is_one_name,
    is_only,
    letters_in,
    source,
    split,
    term_end,
    terms_of,
    units,
)

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser

_MOST_VALUES = 12


class _Range(NamedTuple):
    """One variable of a big operator. Without `lower` and `upper`, it runs over all its values."""

    name: Items
    lower: Expr | None = None
    upper: Expr | None = None
    conditions: tuple[Items, ...] = ()
    among: Items = ()
    """A set of which nothing is known."""


def ranged(p: Parser, kind: type[x.Ranged] | None = None) -> Expr:
    start, operator = p.position, p.take()
    kind = kind or (x.Sum if operator.text == r"\sum" else x.Product)
    lowered, raised = p.script("_"), p.script("^")
    if lowered and not raised and (written_out := _over_values(p, lowered, kind, start)):
        return written_out
    ranges = _ranges(p, lowered, raised) if lowered else _implied_range(p, raised)
    variables = [_variable(p, found) for found in ranges]
    rest = letters_in(p.items[p.position :])
    is_label = (
        len(ranges) > 1
        and any(found.name[0].text not in rest for found in ranges)
        and not has(lowered, v.RELATIONS)
    )
    if not ranges or is_label or (kind is not x.Sum and not all(map(_is_counted, ranges, variables))):
        return unknown_operator(p, start, [*lowered, *raised])
    bound = [found.name[0].text for found in ranges]
    with p.state.binding({variable.name: variable for variable in variables}):
        body = operand(p, bound, _product_end(p, bound) if kind is x.Product else None)
        is_vague = any(
            found.upper is None and opaque.may_hide(p, body, one)
            for found, one in zip(ranges, variables, strict=True)
        )
        if is_vague or (kind is not x.Sum and likely_shape(body) != x.SCALAR):
            return opaque.written(p, start, [body, *opaque.mentioned(p, [*lowered, *raised])])
        for found, variable in zip(ranges[::-1], variables[::-1], strict=True):
            body = _bound(p, kind, body, found, variable).replace(span=p.since(start))
    return body


def counts(p: Parser) -> bool:
    """Whether the subscript of the operator that comes next is of whole numbers."""
    lowered = p.peek(1).children
    if any(item.text == r"\mathbb{R}" for item in lowered):
        return False
    own = bound_letters(p.items[p.position : p.position + 2])
    used = {item.text for item in in_scripts(p.items[p.position + 2 :])}
    is_listed = any(item.text == r"\dots" for item in every_item(lowered)) or p.peek(2).text == "^"
    return is_listed or any(
        letter in used or p.state.is_whole(letter) or letter in letters.MATRIX_INDICES for letter in own
    )


def over_indices(p: Parser, kind: type[x.Ranged], read: Callable[[], Expr | None]) -> Expr | None:
    """What `read` gives, bound by the scripts that come next, if they are ranges of whole numbers."""
    lowered, raised = p.script("_"), p.script("^")
    found = _ranges(p, lowered, raised) if lowered else _implied_range(p, raised)
    variables = [_variable(p, one) for one in found]
    if not found or not all(map(_is_counted, found, variables)):
        return None
    with p.state.binding({variable.name: variable for variable in variables}):
        body = read()
        for one, variable in zip(found[::-1], variables[::-1], strict=True):
            body = body and _bound(p, kind, body, one, variable)
    return body


def _over_values(p: Parser, lowered: Items, kind: type[x.Ranged], start: int) -> Expr | None:
    """A sum or product over a few listed values, such as `s = ±1`, written out."""
    name, *rest = split(lowered, ("=", r"\in"))
    if len(rest) != 1 or not is_one_name(name) or kind not in (x.Sum, x.Product):
        return None
    is_set = is_only(rest[0], (r"\{",)) and has(lowered, (r"\in",))
    written = rest[0][0].children if is_set else rest[0]
    parts = split(written)
    is_list = is_set or has(written, (r"\pm",)) or (len(parts) > 1 and not letters_in(written))
    if (
        not is_list
        or len(parts) > _MOST_VALUES
        or any(item.text in (r"\dots", r"\mid", ":") for item in written)
    ):
        return None
    if letters_in(written) or any(item.text == name[0].text for item in in_scripts(p.items[p.position :])):
        return None
    if densities.takes(p.state, p.items[p.position :], name):
        return None
    values = [value for part in parts for value in sets.values_of(p, part)]
    variable = Symbol(name_matching.literal(name))
    with p.state.binding({variable.name: variable}):
        body = operand(p, [name[0].text], _product_end(p, [name[0].text]) if kind is x.Product else None)
    if opaque.may_hide(p, body, variable):
        return opaque.written(p, start, [body])
    terms = tuple(substitute(body, {variable.name: value}) for value in dict.fromkeys(values))
    return x.Add(terms) if kind is x.Sum else x.Mul(terms)


def unknown_operator(p: Parser, start: int, label: Items) -> Expr:
    """An operator such as `argmax`. Where it ends is not known, so it takes the rest of the sum."""
    body = p.expression()
    return opaque.written(p, start, [body, *opaque.mentioned(p, label)])


def operand(p: Parser, bound: Collection[str], stop: Callable[[], bool] | None = None) -> Expr:
    """The operator's own term, and the terms up to the last in which one of `bound` is free."""
    if p.at("{") and is_additive(p.peek().children) and p.looks_through_braces():
        p.splice()
    terms = list(terms_of(p.items, p.position))
    reach = terms[0][1]
    for letter in bound:
        for begin, end in terms[1:]:
            is_free, is_rebound = occurrence(p.items[begin:end], letter)
            reach = max(reach, end) if is_free else reach
            if is_rebound:
                break
    if reach > terms[0][1] and p.state.otherwise(NotationGuess.SUM_TAKES_ONE, against_rule=True):
        return p.terms(terms[0][1], stop)
    is_open = reach < len(p.items) and stop is None and not has(p.items[reach:], v.BIG_OPERATORS)
    if is_open and p.state.otherwise(NotationGuess.SUM_TAKES_ALL, against_rule=True):
        reach = len(p.items)
    return p.terms(reach, stop if reach == terms[0][1] else None)


def _product_end(p: Parser, bound: Collection[str]) -> Callable[[], bool]:
    """A product covers its term, but the factors after the last with its index may not be meant."""

    def stop() -> bool:
        rest = p.items[p.position : term_end(p.items, p.position)]
        if not rest or rest[0].text in v.ADDING or any(is_free_in(rest, letter) for letter in bound):
            return False
        is_operator = has(rest[:2], v.BIG_OPERATORS)
        # A prior may follow a product of likelihoods. With `e^{-θ}` there, a power is more likely lost.
        is_call = any(item.text == "(" for item in rest[1:4]) and rest[0].kind is Kind.LETTER
        if not is_operator and not is_call:
            return p.state.otherwise(NotationGuess.FACTORS_OUTSIDE, against_rule=True)
        return p.state.either(
            is_operator,
            NotationGuess.PRODUCT_SHORT,
            NotationGuess.PRODUCT_LONG,
            against_rule=not is_operator,
        )

    return stop


def _implied_range(p: Parser, raised: Items) -> list[_Range]:
    """A bare operator runs over the one index that its term leaves free."""
    term = p.items[p.position : term_end(p.items, p.position)]
    indices = {
        item.text: item for item in in_scripts(term) if name_matching.is_index_letter(p.state, item.text)
    }
    # Within another sum, one that has no index of its own binds the same letter again.
    found = {letter: item for letter, item in indices.items() if letter not in p.state.bound} or indices
    if len(found) > 1:
        found = {letter: item for letter, item in found.items() if not p.state.is_free(letter)}
    if len(found) != 1:
        return []
    return [_Range(list(found.values()), x.ONE, p.read(raised)) if raised else _Range(list(found.values()))]


def _ranges(p: Parser, lowered: Items, raised: Items) -> list[_Range]:
    """Nothing if the subscript is not understood."""
    found: list[_Range] = []
    waiting: list[Items] = []
    for part in split(lowered, (",", ":", ";", r"\mid")):
        if not part:
            return []
        if all(unit[0].kind is Kind.LETTER for unit in units(part)):
            waiting += units(part)
        elif found and not waiting and _restricts(part, found):
            found[-1] = found[-1]._replace(conditions=(*found[-1].conditions, part))
        elif waiting and source(waiting[-1]) == source(part[:1]) and not has(part, (r"\in",)):
            found += [*map(_Range, waiting[:-1]), _Range(waiting[-1], conditions=(part,))]
            waiting = []
        elif stated := _stated_range(p, part, raised):
            if waiting and stated[0].conditions:
                found += [*map(_Range, waiting[:-1]), _Range(waiting[-1], conditions=(part,))]
            else:
                found += [*(stated[0]._replace(name=name) for name in waiting), *stated]
            waiting = []
        else:
            return []
    found += map(_Range, waiting)
    if raised:
        upper = p.read(raised)
        found = [one._replace(lower=one.lower or x.ONE, upper=one.upper or upper) for one in found]
    return found


def _restricts(part: Items, earlier: list[_Range]) -> bool:
    is_new = len(part) > 1 and part[1].text in ("=", r"\in")
    is_new = is_new and all(found.name[0].text != part[0].text for found in earlier)
    return has(part, v.RELATIONS) and not is_new and not any(i.text == r"\dots" for i in part)


def _stated_range(p: Parser, part: Items, raised: Items) -> list[_Range]:
    signs = [item.text for item in part if item.kind is Kind.SIGN and item.text in (*v.RELATIONS, r"\in")]
    sides = split(part, (*v.RELATIONS, r"\in"))
    if not all(sides):
        return []
    if len(signs) > 1 and set(signs) <= {"<", r"\le"} and all(map(is_one_name, sides[1:-1])):
        lower = _moved(p.read(sides[0]), signs[0] == "<")
        upper = _moved(p.read(sides[-1]), -(signs[-1] == "<"))
        found = [_Range(name, lower, upper) for name in sides[1:-1]]
        if len(found) > 1:
            found[-1] = found[-1]._replace(conditions=(part[len(sides[0]) + 1 : -len(sides[-1]) - 1],))
        return found
    if len(signs) != 1 or not is_one_name(sides[0]):
        return []
    (name, other), sign = sides, signs[0]
    if sign == "=":
        return [] if has(other, (r"\dots", r"\pm")) else [_Range(name, p.read(other))]
    if sign == r"\in":
        limits = sets.whole_range(p, other)
        return [_Range(name, *limits) if limits else _Range(name, among=other)]
    if sign in (">", r"\ge") and not letters_in(other):
        return [_Range(name, _moved(p.read(other), sign == ">"), None if raised else x.INFINITY)]
    second = other[0].text
    is_pair = len(other) == 1 and second in letters.INDICES and not p.state.knows(second)
    # In `∑_{i<j}` both letters are bound, unless the second stands outside the sum as well.
    if is_pair and not p.state.is_free(second):
        return [_Range(name), _Range(other, conditions=(part,))]
    return [_Range(name, conditions=(part,))]


def _moved(limit: Expr, step: int) -> Expr:
    return total_size([limit, x.wrap(int(step))]) if step else limit


def _variable(p: Parser, found: _Range) -> Symbol:
    name, span = name_matching.literal(found.name), found.name[0].span
    rest = p.items[p.position :]
    is_index = any(item.text == found.name[0].text for item in in_scripts(rest)) and not Name.of(name).is_bold
    if densities.takes(p.state, rest, found.name):
        is_index = is_index and len(found.name) == 1 and subscripts_a_name(rest, found.name[0])
    elif not is_index:
        is_index = len(found.name) == 1 and name_matching.is_index_letter(p.state, name)
    if is_index or found.lower is not None:
        return Symbol(name, domain=x.Domain.INTEGER, span=span)
    return p.state.outcome(name, span)


def _is_counted(found: _Range, variable: Symbol) -> bool:
    return variable.domain is x.Domain.INTEGER and not found.among


def _bound(p: Parser, kind: type[x.Ranged], body: Expr, found: _Range, variable: Symbol) -> Expr:
    state = p.state
    conditions = tuple(map(p.statement, found.conditions))
    where = x.And(conditions) if len(conditions) > 1 else next(iter(conditions), None)
    is_whole_set = (
        is_one_name(found.among) and len(found.among) == 1 and densities.ranges_over(body, variable)
    )
    if found.among and not is_whole_set:
        body = opaque.member_of(p, variable, found.among) * body
    if variable.domain is x.Domain.INTEGER:
        if densities.ranges_over(body, variable):
            state.doubt(NotationDoubt.ALL_VALUES, Name.of(variable.name), within=body)
        lower, upper = _limits(p, found, variable, body)
        return unshadowed(kind(body, variable, lower, upper, where))
    if where is not None:
        body = x.Indicator(where) * body
    if densities.ranges_over(body, variable):
        return x.Total(body, variable)
    state.doubt(NotationDoubt.UNKNOWN_VALUES, Name.of(variable.name).shown)
    index = fresh_symbol(Symbol(r"\iota", domain=x.Domain.INTEGER), body)
    member = variable.replace(name=f"{{{variable.name}}}^{{[#]}}", indices=(index,))
    return x.Sum(substitute(body, {variable.name: member}), index, x.ONE, range_hole(variable.name))


def range_hole(letter: str) -> Symbol:
    return size_hole(f"range of {letter}")


def _limits(p: Parser, found: _Range, variable: Symbol, body: Expr) -> tuple[Expr, Expr]:
    """Limits that are left out are those that the letter has nearby, or else unknown."""
    state, letter = p.state, variable.name
    if found.lower is not None and found.upper is not None:
        return found.lower, found.upper
    lower, upper = state.clues.ranges.get(letter) or ((), ())
    is_near = letter in state.local.ranges or source(upper) in state.local.values
    if is_near and len(upper) == 1 and not letters_in(lower) and upper[0].text not in state.bound:
        return found.lower or p.read(lower), p.read(upper)
    if not stands_in_an_index(body, variable) and letter in free_symbols(body):
        return _limits_of_series(p, found, variable, body)
    state.doubt(NotationDoubt.UNKNOWN_COUNT, Name.of(letter), within=body)
    if found.lower is None and (count := _usual_count(p, letter)):
        return x.ONE, count
    return found.lower or x.ONE, range_hole(letter)


def _usual_count(p: Parser, letter: str) -> Expr | None:
    """In `Σ_i (x_i - a) = Σ_i x_i - n a`, `n` counts the terms."""
    state = p.state
    counts = [
        count
        for count in letters.COUNTS.get(letter, ())
        if (count in state.local.values or count in state.local.before_brackets)
        and count not in state.local.indices
        and count not in state.bound
    ]
    if len(counts) != 1 or state.is_settled(counts[0]) or state.is_defined(counts[0]):
        return None
    if state.otherwise(NotationGuess.UNNAMED_RANGE, letter):
        return None
    state.guess(NotationGuess.RANGE, letter, x.ONE, Name.of(counts[0]))
    state.notice(Notice.SIZE, counts[0])
    return state.variable(counts[0])


def _limits_of_series(p: Parser, found: _Range, variable: Symbol, body: Expr) -> tuple[Expr, Expr]:
    """An index that is only a number counts from 0 or 1, up to what it is taken from or without end."""
    upper: Expr = x.INFINITY
    for node in walk(body):
        match node:
            case x.Add(terms=(Symbol() as whole, x.Neg(operand=part))) if part == variable and is_counter(
                whole
            ):
                upper = whole
            case x.Call(function="binomial", arguments=(Symbol() as whole, part)) if part == variable:
                upper = whole
    divisors = (node.denominator for node in walk(body) if isinstance(node, x.Div))
    has_pole = any(variable in (divisor, getattr(divisor, "base", None)) for divisor in divisors)
    lower = found.lower or (x.ONE if has_pole else x.ZERO)
    p.state.guess(NotationGuess.RANGE, Name.of(variable.name).shown, lower, upper)
    if found.lower is None and upper == x.INFINITY:
        p.state.doubt(NotationDoubt.UNKNOWN_VALUES, Name.of(variable.name).shown)
    return lower, upper


def limit(p: Parser) -> Expr:
    start, word = p.position, p.take()
    lowered = p.script("_")
    arrow = find(lowered, (r"\to", r"\downarrow", r"\uparrow"))
    if not lowered:
        raise InputError("this limit does not say what tends to what", word.span)
    if arrow is None or not is_one_name(lowered[:arrow]) or has(lowered, (",",)):
        return unknown_operator(p, start, lowered)
    point, side = list(lowered[arrow + 1 :]), {r"\downarrow": "+", r"\uparrow": "-"}.get(lowered[arrow].text)
    if len(point) > 1 and (mark := source(point[-1].children or point[-1:])) in ("+", "-"):
        side, point = mark, point[:-1]
    variable = p.state.variable(name_matching.literal(lowered[:arrow]), lowered[0].span)
    target = p.read(point)
    if x.INFINITY not in (target, *target.children) and variable.domain is not x.Domain.COMPLEX:
        variable = variable.replace(domain=x.Domain.REAL)
    with p.state.binding({variable.name: variable}):
        body = operand(p, [lowered[0].text])
    if variable.shape != x.SCALAR or opaque.may_hide(p, body, variable):
        return opaque.written(p, start, [body, target])
    return x.Limit(body, variable, target, "+" if side == "+" else "-" if side == "-" else "both")
