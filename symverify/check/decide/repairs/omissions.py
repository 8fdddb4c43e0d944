"""The kinds of slip in which something was left out. Each proposes what to put back."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from symverify.check.decide.bearing import names_in
from symverify.check.decide.repairs.proposals import (
    Proposals,
    instead,
    number,
    product_of,
    saying,
    sum_of,
    with_factor,
    with_term,
)
from symverify.check.decide.repairs.sites import Site, Vocabulary, shape_if_any
from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.traverse import rational_value, walk


def lost_number(site: Site, _: Vocabulary) -> Proposals:
    """Where the sides have values, the search also solves for the factor that a term needs."""
    node = site.node
    if isinstance(node, x.Mul) and rational_value(node.factors[0]):
        yield saying(product_of(node.factors[1:]), "without the factor {}", node.factors[0])
    is_power = isinstance(node, x.Number) and isinstance(site.parent, x.Power)
    if site.is_term and node != x.ZERO and not is_power:
        yield from (with_factor(site, number(factor)) for factor in (Fraction(2), Fraction(1, 2)))


def lost_name(site: Site, words: Vocabulary) -> Proposals:
    for atom in words.lost(site):
        if isinstance(site.node, x.Add) or (site.path == (1,) and site.node.children):
            yield from with_term(site, atom)
        elif isinstance(site.node, x.Symbol) and site.shape == shape_if_any(atom) and site.is_value:
            yield instead(site, atom)


def lost_size(site: Site, words: Vocabulary) -> Proposals:
    if site.is_term and site.node != x.ZERO:
        for size in words.counters(site):
            yield from (with_factor(site, factor) for factor in (size, 1 / size))


def lost_function(site: Site, _: Vocabulary) -> Proposals:
    node = site.node
    if not site.is_value or isinstance(node, (x.Number, x.Neg)):
        return
    if site.is_scalar:
        yield from (instead(site, x.call(name, node)) for name in ("log", "abs", "exp")[: 2 + site.path[0]])
        if isinstance(site.parent, (x.Mul, x.Div)) and isinstance(node, (x.Symbol, x.Add)):
            yield instead(site, x.call("factorial", node))
    else:
        yield from (instead(site, wrapped(node)) for wrapped in (x.Trace, x.Determinant, x.Diag))
    if any(isinstance(part, x.Symbol) and part.domain is x.Domain.COMPLEX for part in walk(node)):
        yield instead(site, x.call("conjugate", node))


def on_each_term(site: Site, _: Vocabulary) -> Proposals:
    """A logarithm, a square or a sign that every term of a sum has lost or gained."""
    if not isinstance(site.node, x.Add) or not site.is_scalar:
        return
    terms = site.node.terms
    changes: list[Callable[[Expr], Expr]] = [_with_logarithm, _without_square, lambda term: term**2]
    for change in changes:
        changed = [x.Neg(change(term.operand)) if isinstance(term, x.Neg) else change(term) for term in terms]
        yield instead(site, sum_of(changed))
    if len(terms) > 2:
        yield instead(
            site, sum_of([terms[0], *(t.operand if isinstance(t, x.Neg) else -t for t in terms[1:])])
        )


def _with_logarithm(term: Expr) -> Expr:
    *front, last = term.factors if isinstance(term, x.Mul) else (term,)
    return product_of([*front, x.call("log", last)])


def _without_square(term: Expr) -> Expr:
    return term.base if isinstance(term, x.Power) and term.exponent == x.TWO else term


def lost_operator(site: Site, words: Vocabulary) -> Proposals:
    """A sum, mean, trace or derivative that the step has elsewhere."""
    if site.is_term and not isinstance(site.node, x.Number):
        for operator in words.operators:
            if isinstance(operator, x.Derivative) and not names_in(operator.variable) <= names_in(site.node):
                continue  # It would only make the term 0.
            wrapped = operator.replace(**{operator.field_names[0]: site.node})
            yield instead(site, wrapped)
            if isinstance(operator, x.Sum) and operator.lower == x.ONE and operator.upper != x.INFINITY:
                yield instead(site, wrapped / operator.upper)


def lost_density(site: Site, _: Vocabulary) -> Proposals:
    """The density of what is given, which the product rule needs."""
    if isinstance(node := site.node, x.Density) and node.given:
        prior = node.replace(of=node.given, given=())
        yield saying(node * prior, "with a factor {} after {}", prior, node)


def lost_factor(site: Site, words: Vocabulary) -> Proposals:
    if site.is_term and site.node != x.ZERO:
        factors = site.node.factors if isinstance(site.node, x.Mul) else (site.node,)
        for atom in words.scalars(site):
            yield from (with_factor(site, factor) for factor in (atom, 1 / atom)[: 1 + (atom not in factors)])


def lost_constant(site: Site, words: Vocabulary) -> Proposals:
    logarithms = [x.call("log", base) for base in words.bases]
    if len(site.path) == 2 and isinstance(site.parent, x.Add):
        yield from (with_factor(site, factor) for one in logarithms for factor in (one, 1 / one))
    if len(site.path) == 1 and site.node != x.ZERO:
        roots = (x.Root(x.TWO), x.Root(x.PI), x.Root(2 * x.PI))
        sizes = (x.Root(size) for size in words.counters(site))
        for factor in (*logarithms, x.PI, 2 * x.PI, *roots, *sizes):
            yield from (with_factor(site, factor), with_factor(site, 1 / factor))
        if x.IMAGINARY_UNIT in walk(site.parent):
            yield with_factor(site, x.IMAGINARY_UNIT)
        yield from (with_factor(site, x.wrap(-1) ** size) for size in words.counters(site))


def lost_term(site: Site, words: Vocabulary) -> Proposals:
    if site.is_term or isinstance(site.node, x.Add):
        shape = site.shape
        unit = x.ONE if shape is None or shape == x.SCALAR else x.Identity(shape.rows)
        for term in (unit, *words.atoms(site)):
            yield from with_term(site, term)


def lost_piece(site: Site, words: Vocabulary) -> Proposals:
    """A whole subexpression that was dropped from a side, or from one of its terms."""
    if len(site.path) == 1 or (len(site.path) == 2 and isinstance(site.parent, x.Add)):
        for piece in words.pieces(site) if site.node != x.ZERO else ():
            yield from with_term(site, piece)
            if shape_if_any(piece) == x.SCALAR and site.is_value and site.node != x.ZERO:
                yield from (with_factor(site, factor) for factor in (piece, 1 / piece))
