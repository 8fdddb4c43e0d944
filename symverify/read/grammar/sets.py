"""What stands after `∈`: a space, an interval or a list of values."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from symverify.core import expr as x
from symverify.core.expr import Domain, Expr, Relation
from symverify.core.sizes import same_size
from symverify.core.source import InputError
from symverify.core.traverse import rational_value
from symverify.read.grammar import ellipses
from symverify.read.syntax import vocabulary as v
from symverify.read.syntax.items import Items, Kind, after_scripts, has, source, span_of, split

if TYPE_CHECKING:
    from symverify.read.grammar.parser import Parser

_DOMAINS = {
    f"{font}{{{letter}}}": domain
    for font in (r"\mathbb", r"\mathbf", r"\mathrm", r"\mathcal")
    for letter, domain in zip(
        "RCZN", (Domain.REAL, Domain.COMPLEX, Domain.INTEGER, Domain.NATURAL), strict=True
    )
    if font == r"\mathbb" or letter == "R"
}
_SIGNS: dict[str, x.Sign] = {"+": ">", "++": ">", ">0": ">", r"\ge0": ">=", "0": ">=", "-": "<", "<0": "<"}


class Space(NamedTuple):
    domain: Domain
    sizes: tuple[Items, ...] = ()
    is_restricted: bool = False
    """Whether its entries take only some of the domain's values."""


def space(p: Parser, items: Items) -> Space:
    """Raises `InputError` for any set that it does not know."""
    if not items or after_scripts(items, 1) < len(items):
        remedy = "write a set such as \\mathbb{R}^{N \\times D}, then any of: " + ", ".join(v.PROPERTIES)
        raise InputError("this set is not understood", span_of(items or [p.peek()]), remedy)
    base, marks = items[0], _marks(items)
    raised = next((s.children for s in items[1:] if s.text == "^" and source(s.children) not in "++-"), ())
    sizes = tuple(split(raised, (r"\times",))) if raised else ()
    if len(sizes) > 2:
        raise InputError("an array with more than two indices is not supported", span_of(raised))
    if base.text in _DOMAINS and all(mark in _SIGNS for mark in marks):
        domain = Domain.INTEGER if marks and _DOMAINS[base.text] is Domain.NATURAL else _DOMAINS[base.text]
        return Space(domain, sizes, bool(marks))
    if base.kind is Kind.GROUP and not marks and not has(base.children, (r"\mid", ":")):
        if base.text == r"\{" and sorted(map(source, split(base.children))) == ["0", "1"]:
            return Space(Domain.BINARY, sizes)
        if whole_range(p, [base]):
            return Space(Domain.INTEGER, sizes, True)
        is_list = base.text == r"\{" and not has(base.children, (r"\dots",))
        if is_list or (base.text in ("(", "[") and len(split(base.children)) == 2):
            return Space(Domain.REAL, sizes, True)
    raise InputError("this set is not understood", span_of(items))


def _marks(items: Items) -> list[str]:
    texts = [(script.text, source(script.children)) for script in items[1:]]
    return [text for kind, text in texts if kind != "^" or text in "++-"]


def whole_range(p: Parser, items: Items) -> tuple[Expr, Expr] | None:
    """The ends of a run of whole numbers, such as `{1, …, K}` or `[K]`."""
    if source(items) in (r"\mathbb{Z}", r"\mathbb{N}"):
        return x.Neg(x.INFINITY) if "Z" in source(items) else x.ONE, x.INFINITY
    if len(items) != 1 or items[0].kind is not Kind.GROUP or has(items[0].children, (r"\mid", ":")):
        return None
    parts = split(items[0].children)
    if items[0].text == "[" and len(parts) == 1:
        return x.ONE, p.read(parts[0])
    if items[0].text != r"\{" or has(items[0].children, (r"\pm",)):
        return None
    values = list(map(p.read, parts))
    gap = next((n for n, value in enumerate(values) if isinstance(value, ellipses.Dots)), len(values))
    first = rational_value(values[0])
    if first is None or first.denominator != 1 or gap < len(values) - 2:
        return None
    if not all(same_size(value, x.wrap(first + step)) for step, value in enumerate(values[:gap])):
        return None
    return values[0], x.INFINITY if gap == len(values) - 1 else values[-1]


def membership(p: Parser, element: Expr, items: Items) -> Expr:
    """What it says of `element`, beyond its shape."""
    found, base = space(p, items), items[0]
    parts: list[Expr] = []
    if base.kind is not Kind.GROUP:
        parts += [Relation(element, _SIGNS[mark], x.ZERO) for mark in _marks(items)]
        if found.domain is Domain.NATURAL:
            parts.append(Relation(element, ">=", x.ONE))
    elif found.sizes and base.text == r"\{":
        raise InputError("a vector of listed values is not supported here", base.span)
    elif base.text == r"\{" and not has(base.children, (r"\dots",)):
        values = [value for part in split(base.children) for value in values_of(p, part)]
        return x.Or(tuple(Relation(element, "=", value) for value in values))
    else:
        lower, upper = whole_range(p, [base]) or map(p.read, split(base.children))
        if x.INFINITY not in (lower, *lower.children):
            parts.append(Relation(element, ">" if base.text == "(" else ">=", lower))
        if x.INFINITY not in (upper, *upper.children) and source(base.children[-2:]) != r"+\infty":
            parts.append(Relation(element, "<" if base.closer == ")" else "<=", upper))
    is_whole = isinstance(element, x.Symbol) and element.domain not in (Domain.REAL, Domain.COMPLEX)
    if found.domain in (Domain.INTEGER, Domain.NATURAL) and not is_whole:
        parts.append(Relation(x.call("floor", element), "=", element))
    return parts[0] if len(parts) == 1 else x.And(tuple(parts) or (Relation(element, "=", element),))


def values_of(p: Parser, part: Items) -> list[Expr]:
    if part and part[0].text == r"\pm":
        return [x.Neg(p.read(part[1:])), p.read(part[1:])]
    return [p.read(part)]
