"""Building what a node might have been, with the words that say so."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from symverify.check.decide.repairs.sites import Site, Vocabulary, shape_if_any
from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.printing import plain
from symverify.core.traverse import rational_value

Words = Callable[[], str]
"""Put off, because nearly every proposal is thrown away."""
Proposals = Iterator[tuple[Expr, Words]]
Slip = Callable[[Site, Vocabulary], Proposals]

_LONGEST_QUOTE = 40


def quoted(node: Expr) -> str:
    text = plain(node)
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 10].rstrip() + " …"


def instead(site: Site, new: Expr) -> tuple[Expr, Words]:
    return new, lambda: f"with {quoted(new)} for {quoted(site.node)}"


def saying(new: Expr, template: str, *parts: Expr) -> tuple[Expr, Words]:
    return new, lambda: template.format(*map(quoted, parts))


def product_of(factors: Sequence[Expr]) -> Expr:
    return x.Mul(tuple(factors)) if len(factors) > 1 else factors[0] if factors else x.ONE


def sum_of(terms: Sequence[Expr]) -> Expr:
    return x.Add(tuple(terms)) if len(terms) > 1 else terms[0]


def unsigned(term: Expr) -> Expr:
    return term.operand if isinstance(term, x.Neg) else term


def terms_of(node: Expr) -> tuple[Expr, ...]:
    return node.terms if isinstance(node, x.Add) else (node,)


def number(value: Fraction) -> Expr:
    if value < 0:
        return x.Neg(number(-value))
    return x.wrap(value) if value.denominator == 1 else x.wrap(value.numerator) / value.denominator


def shifted(node: Expr, by: int) -> Expr:
    *rest, last = terms_of(node)
    if (constant := rational_value(last)) is None:
        return x.Add((*terms_of(node), x.wrap(by)))
    return sum_of([*rest, number(constant + by)] if constant + by or not rest else rest)


def _scaled(node: Expr, factor: Expr) -> Expr:
    if isinstance(node, x.Neg):
        return x.Neg(_scaled(node.operand, factor))
    if node == x.ONE:
        return factor
    return x.Mul((factor, *(node.factors if isinstance(node, x.Mul) else (node,))))


def with_factor(site: Site, factor: Expr) -> tuple[Expr, Words]:
    new = _scaled(site.node, factor)
    if unsigned(site.node) == x.ONE:
        return instead(site, new)
    if len(site.path) == 1:
        return saying(new, "with a factor {}", factor)
    return saying(new, "with a factor {} before {}", factor, unsigned(site.node))


def with_term(site: Site, term: Expr) -> Proposals:
    if not isinstance(site.parent, x.Add) and site.is_value and shape_if_any(term) == site.shape:
        yield saying(x.Add((*terms_of(site.node), term)), "with {} added to {}", term, site.node)
        yield saying(x.Add((*terms_of(site.node), -term)), "with {} taken from {}", term, site.node)
