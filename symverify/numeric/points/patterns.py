"""The members of a family that a fact is about, and a formula that gives their values."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.sizes import linear_form
from symverify.core.traverse import free_symbols

Member = x.Symbol | x.Random
Ranges = tuple[x.ForAll, ...]
"""The "for all"s round a statement, outermost first."""
ENDLESS = (x.Neg(x.INFINITY), x.INFINITY)


class Slot(NamedTuple):
    """An index that is a multiple of a variable, plus a number."""

    variable: str
    scale: int
    shift: int

    def value_for(self, index: int) -> int | None:
        value, rest = divmod(index - self.shift, self.scale)
        return None if rest else value


class Pattern(NamedTuple):
    """`member` at each value of the variables of `ranges`."""

    member: Member
    ranges: Ranges
    slots: tuple[Slot | None, ...]
    """For each index; `None` if it has none of the variables."""
    is_universal: bool
    """Whether every member matches."""


class Formula(NamedTuple):
    pattern: Pattern
    value: Expr
    equation: Expr | None
    """The fact that it was rearranged from."""
    is_direct: bool = False
    """Whether the equation has the member alone on one side, so that computing it checks the equation."""


def quantified_parts(statement: Expr, ranges: Ranges = ()) -> Iterator[tuple[Expr, Ranges]]:
    """The statements inside "and" and "for all"."""
    if isinstance(statement, x.And):
        for part in statement.parts:
            yield from quantified_parts(part, ranges)
    elif isinstance(statement, x.ForAll):
        yield from quantified_parts(statement.body, (*ranges, statement))
    else:
        yield statement, ranges


@lru_cache(maxsize=4096)
def split_index(index: Expr) -> tuple[frozenset[tuple[Expr, Fraction]], int]:
    """`t + 1` is `t` and 1."""
    form = dict(linear_form(index))
    shift = form.pop(x.ONE, 0)
    return (
        (frozenset(form.items()), int(shift))
        if shift == int(shift)
        else (frozenset([(index, Fraction(1))]), 0)
    )


def pattern_of(member: Member, ranges: Ranges, *beside: Expr) -> Pattern | None:
    """`None` unless the indices of `member` settle each variable that it, or a tree `beside` it, uses."""
    used = {name for part in (member, *beside) for name in free_symbols(part)}
    for around in reversed(ranges):
        if around.variable.name in used:
            used.update(free_symbols(around.replace(body=x.ZERO)))
    ranges = tuple(around for around in ranges if around.variable.name in used)
    variables = {around.variable.name for around in ranges}
    if member.name in variables:
        return None
    slots: list[Slot | None] = []
    for index in member.indices:
        names = variables & free_symbols(index).keys()
        slots.append(slot_of(index, min(names)) if names else None)
        if names and slots[-1] is None:
            return None
    if variables != {slot.variable for slot in slots if slot}:
        return None
    is_everywhere = all((around.lower, around.upper, around.where) == (*ENDLESS, None) for around in ranges)
    is_dense = len(slots) == len(ranges) and all(slot and slot.scale == 1 for slot in slots)
    return Pattern(member, ranges, tuple(slots), is_everywhere and is_dense)


def slot_of(index: Expr, variable: str) -> Slot | None:
    rest, shift = split_index(index)
    match list(rest):
        case [(x.Symbol(name, ()), scale)] if name == variable and scale == int(scale):
            return Slot(variable, int(scale), shift)
    return None


def lag(later: Member, earlier: Member) -> int:
    """By how much the indices of one member are ahead of the other's, where their form shows it; else 0."""
    pairs = [(split_index(a), split_index(b)) for a, b in zip(later.indices, earlier.indices, strict=False)]
    return next((a[1] - b[1] for a, b in pairs if a[0] == b[0] and a[1] != b[1]), 0)


def members_in(node: Expr) -> tuple[Member, ...]:
    """Each way in which a symbol or a random variable is written in it, bound ones included."""
    known: tuple[Member, ...] | None = node.__dict__.get("_members")
    if known is None:
        own = [node] if isinstance(node, Member) else []
        inner = [member for child in node.children for member in members_in(child)]
        known = node.__dict__["_members"] = tuple(dict.fromkeys(own + inner))
    return known


def comes_last(member: Member, tree: Expr) -> bool:
    """Whether `tree` needs only earlier members of its family."""
    if not member.indices and isinstance(member, x.Symbol):
        return member.name not in free_symbols(tree)
    return all(lag(member, other) > 0 for other in members_in(tree) if other.name == member.name)


def signed_terms(node: Expr, sign: int = 1) -> Iterator[tuple[int, Expr]]:
    if isinstance(node, x.Add):
        for term in node.terms:
            yield from signed_terms(term, sign)
    elif isinstance(node, x.Neg):
        yield from signed_terms(node.operand, -sign)
    elif not is_nothing(node):
        yield sign, node


def total_of(terms: list[tuple[int, Expr]], zero: Expr = x.ZERO) -> Expr:
    parts = tuple(term if sign > 0 else -term for sign, term in terms)
    return x.Add(parts) if len(parts) > 1 else parts[0] if parts else zero


def is_nothing(node: Expr) -> bool:
    """Whether it is written as 0, or as a matrix of zeros."""
    return isinstance(node, (x.Number, x.Filled)) and not node.value


def described(words: str, indices: int = 0) -> str:
    """A name for a quantity of our own, which a counterexample shows as these words."""
    return rf"\text{{{words}}}" + (f"_{{{','.join('#' * indices)}}}" if indices else "")
