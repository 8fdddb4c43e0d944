"""An ellipsis whose pattern is clear, as a sum, product or column. Any other is opaque."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from symverify.core import expr as x
from symverify.core.expr import Expr, Symbol
from symverify.core.fitting import likely_shape
from symverify.core.printing import enclosed, latex, signed_term
from symverify.core.reasons.notation import NotationDoubt, NotationGuess
from symverify.core.sizes import linear_form, same_size, total_size
from symverify.core.source import Span
from symverify.core.traverse import free_symbols, rational_value, substitute, walk
from symverify.read.grammar import opaque, orders
from symverify.read.grammar.members import at, is_member
from symverify.read.grammar.surroundings import Notice
from symverify.read.grammar.trees import is_counter
from symverify.read.names import letters

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser


class Dots(Symbol):
    """An ellipsis, until the sum, product or list around it has been read."""


DOTS = Dots(r"\dots")
_LATEST_START = 6


class _Pattern(NamedTuple):
    """The items from position `start` up to `end` are `body` for each index from `lower` to `upper`."""

    body: Expr
    counter: Symbol
    lower: Expr
    upper: Expr
    start: int
    end: int
    descends: bool


def total(p: Parser, terms: list[Expr], span: Span) -> Expr:
    if len(terms) == 1:
        return terms[0]
    while (gap := _gap(terms)) is not None:
        is_steady = gap and isinstance(terms[gap - 1], x.Neg) == isinstance(terms[gap], x.Neg)
        found = _alternating(terms, gap) or (is_steady and _pattern(terms, gap)) or _from_last(terms, gap)
        rest = orders.after_terms(p, terms[:gap]) if gap == len(terms) - 1 else None
        if rest is not None and (found is None or p.state.otherwise(NotationGuess.SHOWN_TERMS)):
            return x.Add((*terms[:gap], rest), span=span)
        if found is None:
            text = latex(terms[0]) + "".join(map(signed_term, terms[1:]))
            return _unclear(p, text, terms, span)
        found = _counted(p, found)
        terms[found.start : found.end] = [
            x.Sum(found.body, found.counter, found.lower, found.upper, span=span)
        ]
    return terms[0] if len(terms) == 1 else x.Add(tuple(terms), span=span)


def product(p: Parser, factors: list[Expr], span: Span) -> Expr:
    if len(factors) == 1:
        return factors[0]
    factors = _with_exceptions(list(factors))
    while (gap := _gap(factors)) is not None:
        found = _pattern(factors, gap) or _pattern_of_pairs(factors, gap) or _from_last(factors, gap)
        if found is None or likely_shape(found.body) != x.SCALAR:
            return _unclear(p, " ".join(map(enclosed, factors)), factors, span)
        found = _counted(p, found)
        factors[found.start : found.end] = [
            x.Product(found.body, found.counter, found.lower, found.upper, span=span)
        ]
    return factors[0] if len(factors) == 1 else x.Mul(tuple(factors), span=span)


def _with_exceptions(factors: list[Expr]) -> list[Expr]:
    """`g(1) ⋯ h(j) ⋯ g(n)` as the product of all the `g`, times `h(j) / g(j)`."""
    gaps = [position for position, factor in enumerate(factors) if _is_gap(factor)]
    if len(gaps) < 2 or any(later - earlier != 2 for earlier, later in pairwise(gaps)):
        return factors
    ends = [*factors[: gaps[0] + 1], *factors[gaps[-1] + 1 :]]
    found = _pattern(ends, gaps[0])
    if found is None or found.upper == x.INFINITY:
        return factors
    for gap in gaps[:-1]:
        places = [
            one
            for name, one in free_symbols(factors[gap + 1]).items()
            if is_counter(one) and name not in free_symbols(found.body)
        ]
        if len(places) != 1:
            return factors
        ends.append(x.Div(factors[gap + 1], at(found.body, found.counter, places[0])))
    return ends


def column(entries: list[Expr]) -> Expr | None:
    """The entries one below the other."""
    gap = _gap(entries)
    found = None if gap is None else _pattern(entries, gap)
    if found is None or found.descends or found.upper == x.INFINITY:
        return None
    shift = _plus(found.lower, -1)
    body = (
        found.body if shift == x.ZERO else at(found.body, found.counter, total_size([found.counter, shift]))
    )
    stack = x.Stack(body, found.counter, total_size([found.upper, -shift]))
    rows = [*entries[: found.start], stack, *entries[found.end :]]
    if _gap(rows) is not None:
        return None
    return stack if len(rows) == 1 else x.Blocks(tuple((row,) for row in rows))


def _counted(p: Parser, found: _Pattern) -> _Pattern:
    """With whole numbers for limits: in `a (a + 1) ⋯ (a + n - 1)`, `n` is one and `a` need not be."""
    length = found.upper if found.upper == x.INFINITY else total_size([found.upper, -found.lower])
    for name in free_symbols(length):
        if name in p.state.undeclared and not is_counter(p.state.undeclared[name]):
            p.state.notice(Notice.SIZE, name)
    doubles = any(
        isinstance(node, x.Power) and node.base == x.TWO and found.counter in walk(node.exponent)
        for node in walk(found.body)
    )
    if doubles and found.end - found.start <= 4 and found.lower == x.ZERO:
        p.state.doubt(NotationDoubt.DOUBLING)
    if all(map(is_counter, free_symbols(found.lower).values())):
        return found
    body = substitute(found.body, {found.counter.name: total_size([found.lower, found.counter])})
    return found._replace(body=body, lower=x.ZERO, upper=length)


def _unclear(p: Parser, text: str, parts: list[Expr], span: Span) -> Expr:
    return opaque.atom(p, rf"\left({text}\right)", [part for part in parts if not _is_gap(part)], span)


def _is_gap(item: Expr) -> bool:
    return isinstance(item.operand if isinstance(item, x.Neg) else item, Dots)


def _gap(items: Sequence[Expr]) -> int | None:
    return next((position for position, item in enumerate(items) if _is_gap(item)), None)


def _pattern_of_pairs(factors: list[Expr], gap: int) -> _Pattern | None:
    """`a_1 b_1 ⋯ a_n b_n`."""
    if not 2 <= gap < len(factors) - 2:
        return None
    ends = [x.Mul(tuple(factors[gap - 2 : gap])), DOTS, x.Mul(tuple(factors[gap + 1 : gap + 3]))]
    found = _pattern(ends, 1)
    return found and found._replace(start=gap - 2, end=gap + 3)


def _new_index(items: list[Expr]) -> Symbol | None:
    taken = {node.name for item in items for node in walk(item) if isinstance(node, Symbol)}
    taken.update(name for item in items for name in free_symbols(item))
    name = next((letter for letter in letters.NEW_INDICES if letter not in taken), None)
    return None if name is None else Symbol(name, domain=x.Domain.INTEGER)


def _alternating(terms: list[Expr], gap: int) -> _Pattern | None:
    """`x - x^2/2 + x^3/3 - ⋯`."""
    if gap < 3 or gap != len(terms) - 1:
        return None
    found = _pattern([term.operand if isinstance(term, x.Neg) else term for term in terms], gap)
    if found is None or gap - found.start < 3:
        return None
    signs = [isinstance(term, x.Neg) for term in terms[found.start : gap]]
    if any(one == other for one, other in pairwise(signs)):
        return None
    flips = total_size([found.counter, -found.lower, x.wrap(int(signs[0]))])
    return found._replace(body=x.Power(x.wrap(-1), flips) * found.body)


def _from_last(items: list[Expr], gap: int) -> _Pattern | None:
    """In `1 + 3 + ⋯ + (2n - 1)` the last item is the general one, and the two before the dots confirm it."""
    index = _new_index(items)
    if index is None or not 2 <= gap < len(items) - 1:
        return None
    earlier = {name for item in items[gap - 2 : gap] for name in free_symbols(item)}
    counts = [symbol for name, symbol in free_symbols(items[gap + 1]).items() if name not in earlier]
    if len(counts) != 1 or not _is_count(counts[0]):
        return None
    body = substitute(items[gap + 1], {counts[0].name: index})
    for lower in map(x.wrap, range(_LATEST_START)):
        if all(is_member(items[gap - 2 + step], body, index, _plus(lower, step)) for step in (0, 1)):
            found = _extended(items, _Pattern(body, index, lower, counts[0], gap - 2, gap + 2, False))
            return found if found.start == 0 else None
    return None


def _pattern(items: list[Expr], gap: int) -> _Pattern | None:
    is_endless = gap == len(items) - 1
    if gap < 1 + is_endless:
        return None
    first, last = (items[gap - 2], items[gap - 1]) if is_endless else (items[gap - 1], items[gap + 1])
    index = _new_index(items)
    if index is None:
        return None
    places: list[tuple[Expr, Expr, bool]] = []
    body = _generalise(first, last, False, lambda a, b, is_index: _place(places, index, a, b, is_index))
    if body is None or not places:
        return None
    lower, upper, _ = places[0]
    only_indices = all(is_index for *_, is_index in places)
    if is_endless:
        return _endless(items, _Pattern(body, index, lower, upper, gap - 2, gap + 1, False), only_indices)
    found = _Pattern(
        body, index, lower, upper, gap - 1, gap + 2, _descends(items, gap, body, index, lower, upper)
    )
    return _confirmed(items, found, only_indices)


def _endless(items: list[Expr], last_two: _Pattern, only_indices: bool) -> _Pattern | None:
    """Two items show a pattern in their indices or in `n, n + 1`. Any other takes three."""
    body, index, lower, upper, start, end, _ = last_two
    stride = rational_value(total_size([upper, -lower]))
    if stride is None or stride < 1:
        return None
    while start and is_member(items[start - 1], body, index, _plus(lower, -int(stride))):
        start, lower = start - 1, _plus(lower, -int(stride))
    if start == last_two.start and not (stride == 1 and (only_indices or free_symbols(lower))):
        return None
    if stride > 1:
        body, lower = substitute(body, {index.name: total_size([lower, int(stride) * index])}), x.ZERO
    return _Pattern(body, index, lower, x.INFINITY, start, end, False)


def _descends(items: list[Expr], gap: int, body: Expr, index: Symbol, lower: Expr, upper: Expr) -> bool:
    if gap > 1 and is_member(items[gap - 2], body, index, _plus(lower, 1)):
        return True
    form = linear_form(upper - lower)
    weights = [weight for part, weight in form.items() if part != x.ONE] or list(form.values())
    return all(weight < 0 for weight in weights)


def _confirmed(items: list[Expr], found: _Pattern, only_indices: bool) -> _Pattern | None:
    """The pattern with its neighbours taken in, provided that it is seen to go in steps of one."""
    wider = _extended(items, found)
    if wider.end - wider.start == found.end - found.start:
        before = items[found.start - 1] if found.start else None
        contradicted = before is not None and _generalise(before, items[found.start], False, _any_numbers)
        weights = [weight for part, weight in linear_form(found.upper - found.lower).items() if part != x.ONE]
        is_plain = all(abs(weight) == 1 for weight in weights)
        ends = (rational_value(found.lower), rational_value(found.upper))
        if contradicted or not is_plain or not (only_indices or 0 in ends or 1 in ends):
            return None
    return wider._replace(lower=wider.upper, upper=wider.lower) if wider.descends else wider


def _any_numbers(first: Expr, second: Expr, is_index: bool) -> Expr | None:
    return first if rational_value(total_size([first, -second])) is not None else None


def _extended(items: list[Expr], found: _Pattern) -> _Pattern:
    body, index, lower, upper, start, end, descends = found
    step = -1 if descends else 1
    while start and is_member(items[start - 1], body, index, _plus(lower, -step)):
        start, lower = start - 1, _plus(lower, -step)
    while end < len(items) and is_member(items[end], body, index, _plus(upper, step)):
        end, upper = end + 1, _plus(upper, step)
    return _Pattern(body, index, lower, upper, start, end, descends)


def _place(
    places: list[tuple[Expr, Expr, bool]], index: Symbol, a: Expr, b: Expr, is_index: bool
) -> Expr | None:
    """What stands where the first item has `a` and the last has `b`, if it moves with the other places."""
    if not all(map(_is_count, (a, b))):
        return None
    places.append((a, b, is_index))
    lower, upper, _ = places[0]
    if same_size(b - a, upper - lower):
        return total_size([index, a, -lower])
    return total_size([a, lower, -index]) if same_size(a - b, upper - lower) else None


def _is_count(expr: Expr) -> bool:
    return all(
        weight.denominator == 1
        and (part == x.ONE or (isinstance(part, Symbol) and not part.indices and part.shape == x.SCALAR))
        for part, weight in linear_form(expr).items()
    )


def _generalise(
    first: Expr, last: Expr, is_index: bool, place: Callable[[Expr, Expr, bool], Expr | None]
) -> Expr | None:
    """What the two have in common, with `place` of the parts where they differ."""
    if first == last:
        return first
    if _is_count(first) and _is_count(last) and (is_index or not _differ_in_one_term(first, last)):
        return place(first, last, is_index)
    if isinstance(last, x.Power) and not isinstance(first, x.Power):
        first = (
            x.Power(last.base, x.ZERO)
            if first == x.ONE and free_symbols(last.exponent)
            else x.Power(first, x.ONE)
        )
    if isinstance(first, x.Power) and not isinstance(last, x.Power):
        last = x.Power(first.base, x.ZERO) if last == x.ONE else x.Power(last, x.ONE)
    if isinstance(last, x.Div) and not isinstance(first, x.Div):
        first = x.Div(first, x.ONE)
    if first.map(lambda _: x.ZERO) != last.map(lambda _: x.ZERO):
        return None
    indexes = isinstance(first, (Symbol, x.Random, x.Use, x.Entry))
    parts = [_generalise(a, b, indexes, place) for a, b in zip(first.children, last.children, strict=True)]
    if None in parts:
        return None
    remaining = iter(parts)
    return first.map(lambda child: next(remaining) or child)


def _differ_in_one_term(first: Expr, last: Expr) -> bool:
    """`(x + 1)` and `(x + n)`: the count is the term, not the sum."""
    if not (isinstance(first, x.Add) and isinstance(last, x.Add) and len(first.terms) == len(last.terms)):
        return False
    return any(
        s.domain is x.Domain.REAL for a in first.terms if a in last.terms for s in free_symbols(a).values()
    )


def _plus(value: Expr, step: int) -> Expr:
    return total_size([value, x.wrap(step)])
