"""The kinds of slip. Each proposes what a node might have been, and says so in words.

Nothing here need be right, or even fit: every proposal is checked before it is offered.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, permutations
from math import factorial

from symverify.check.decide.repairs import omissions
from symverify.check.decide.repairs.proposals import (
    Proposals,
    Slip,
    instead,
    number,
    product_of,
    saying,
    shifted,
    sum_of,
    terms_of,
    unsigned,
)
from symverify.check.decide.repairs.sites import Site, Vocabulary, shape_if_any
from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.traverse import free_symbols, rational_value

_MINUS_ONE = x.wrap(-1)
_CONFUSED_FUNCTIONS = (
    ("sin", "cos"),
    ("sinh", "cosh"),
    ("tan", "cot", "arctan", "tanh"),
    ("tanh", "sigmoid"),
    ("exp", "log"),
    ("arcsin", "arccos"),
    ("max", "min"),
    ("floor", "ceiling"),
    ("normal_cdf", "normal_pdf"),
    ("erf", "erfc"),
    ("gamma", "factorial"),
    ("re", "im"),
)


def wrong_sign(site: Site, _: Vocabulary) -> Proposals:
    node = site.node
    is_later_term = isinstance(site.parent, x.Add) and site.path[-1] > 0
    if x.INFINITY in (node, *node.children[:1]) and isinstance(site.parent, x.Integral):
        return  # That would only make the range empty.
    if isinstance(node, x.Neg):
        template = "if the − before {} is a +" if is_later_term else "without the minus sign before {}"
        yield saying(node.operand, template, node.operand)
    elif (
        (site.is_term or is_later_term)
        and node != x.ZERO
        and not isinstance(node, (x.Const, x.BigO, x.Order))
    ):
        template = "if the + before {} is a −" if is_later_term else "with a minus sign before {}"
        yield saying(x.Neg(node), template, node)


def wrong_transpose(site: Site, _: Vocabulary) -> Proposals:
    node = site.node
    if isinstance(node, x.Transpose):
        yield instead(site, node.operand)
    elif site.is_value and site.shape != x.SCALAR and not isinstance(site.parent, x.Transpose):
        yield instead(site, x.Transpose(node))
    if isinstance(node, x.Mul) and len(node.factors) == 2:
        first, second = node.factors
        if isinstance(first, x.Transpose) != isinstance(second, x.Transpose):
            yield instead(site, _transposed(first) * _transposed(second))


def _transposed(node: Expr) -> Expr:
    return node.operand if isinstance(node, x.Transpose) else x.Transpose(node)


def wrong_inverse(site: Site, _: Vocabulary) -> Proposals:
    match node := site.node:
        case x.Div():
            yield instead(
                site, node.denominator if node.numerator == x.ONE else node.denominator / node.numerator
            )
            if node.numerator != x.ONE:
                yield instead(site, node.numerator * node.denominator)
        case x.Power() if rational_value(node.exponent) == -1:
            yield instead(site, node.base)
            if site.shape != x.SCALAR:
                yield instead(site, x.Transpose(node.base))
        case x.Transpose():
            yield instead(site, node.operand**_MINUS_ONE)
            yield instead(site, node**_MINUS_ONE)
        case x.Number() | x.Neg() | x.Identity():
            pass
        case _ if site.is_value:
            yield instead(site, 1 / node if site.is_scalar else node**_MINUS_ONE)


def wrong_order(site: Site, _: Vocabulary) -> Proposals:
    if not isinstance(node := site.node, x.Mul):
        return
    places = [n for n, factor in enumerate(node.factors) if shape_if_any(factor) != x.SCALAR][:7]
    orders = [places[::-1]]
    for source, target in permutations(range(len(places)), 2):
        moved, swapped = list(places), list(places)
        moved.insert(target, moved.pop(source))
        swapped[source], swapped[target] = places[target], places[source]
        orders += [moved, swapped]
    for order in dict.fromkeys(map(tuple, orders)):
        origin = dict(zip(places, order, strict=True))
        factors = tuple(node.factors[origin.get(n, n)] for n in range(len(node.factors)))
        if factors != node.factors:
            yield saying(x.Mul(factors), "with the factors in the order {}", x.Mul(factors))


def swapped_parts(site: Site, _: Vocabulary) -> Proposals:
    yield from (instead(site, new) for new in _swaps(site.node) if new != site.node)


def _swaps(node: Expr) -> Iterator[Expr]:
    match node:
        case x.Entry(row=Expr(), column=Expr()) if x.ONE not in (shape_if_any(node.matrix) or x.SCALAR):
            yield node.replace(row=node.column, column=node.row)
        case x.Symbol() | x.Random() if len(node.indices) == 2:
            yield node.replace(indices=node.indices[::-1])
        case x.Call() | x.Use() | x.Apply() if len(node.arguments) == 2:
            yield node.replace(arguments=node.arguments[::-1])
        case x.Power() if free_symbols(node.exponent):
            yield x.Power(node.exponent, node.base)
        case x.Divergence():
            yield x.Divergence(node.right, node.left)
        case x.Covariance(right=Expr()):
            yield node.replace(left=node.right, right=node.left)
        case x.Density() if node.given:
            yield node.replace(of=node.given, given=node.of)
        case x.Integral():
            yield node.replace(lower=node.upper, upper=node.lower)
        case x.Add(terms=(first, x.Neg(operand=second))):
            yield second - first
        case x.Cases(branches=((first, when), (second, otherwise))):
            yield x.Cases(((second, when), (first, otherwise)))


def wrong_bound(site: Site, words: Vocabulary) -> Proposals:
    node, parent = site.node, site.parent
    if not isinstance(parent, (x.Ranged, x.Integral)) or site.path[-1] == 0:
        return
    candidates: list[Expr] = [x.ZERO, x.ONE, x.INFINITY, x.Neg(x.INFINITY), *words.scalars(site)]
    if isinstance(parent, x.Ranged):
        nearby = (shifted(node, by) for by in (1, -1) if node != x.INFINITY)
        candidates = [*nearby, *words.counters(site), x.ONE, x.ZERO]
    what = (
        "integral"
        if isinstance(parent, x.Integral)
        else "product"
        if isinstance(parent, x.Product)
        else "sum"
    )
    end = "starts" if site.path[-1] == 2 else "ends"
    yield from (saying(new, f"if the {what} {end} at {{}}", new) for new in candidates if new != node)


def wrong_index(site: Site, words: Vocabulary) -> Proposals:
    node, parent = site.node, site.parent
    if site.is_index and not isinstance(parent, (x.Ranged, x.Add, x.Neg, x.Mul)):
        for new in (*words.counters(site), shifted(node, 1), shifted(node, -1), x.ONE):
            if new != node:
                yield saying(new, "with the index {} for {} in {}", new, node, parent)


def wrong_number(site: Site, _: Vocabulary) -> Proposals:
    node = site.node
    if isinstance(node, x.Number) and node.value.denominator == 1 and not isinstance(site.parent, x.Ranged):
        values = [node.value + 1, node.value - 1, node.value * 2, node.value / 2]
        if isinstance(site.parent, x.Div) and 2 < node.value < 10:
            values.append(Fraction(factorial(int(node.value))))
        for value in dict.fromkeys(values):
            if value.denominator == 1 and value != node.value and value > 1 - site.is_index:
                yield instead(site, number(value))


def extra_factor(site: Site, _: Vocabulary) -> Proposals:
    match node := site.node:
        case x.Mul():
            for n, factor in enumerate(node.factors):
                rest = product_of([*node.factors[:n], *node.factors[n + 1 :]])
                yield saying(rest, "without the factor {}", factor)
        case x.Div() if node.numerator != x.ONE:
            yield saying(node.numerator, "without the division by {}", node.denominator)


def extra_term(site: Site, _: Vocabulary) -> Proposals:
    if isinstance(node := site.node, x.Add):
        for n, term in enumerate(node.terms):
            yield saying(
                sum_of([*node.terms[:n], *node.terms[n + 1 :]]), "without the term {}", unsigned(term)
            )


def misplaced_bracket(site: Site, _: Vocabulary) -> Proposals:
    yield from (instead(site, new) for new in _regrouped(site.node))


def _regrouped(node: Expr) -> Iterator[Expr]:
    """A factor, sign or operator that reaches one term too few or too many, or a lost + between two terms."""
    match node:
        case x.Add(terms=terms):
            for n, term in enumerate(terms[:-1]):
                if wider := _reaching(term, terms[n + 1 :]):
                    yield sum_of([*terms[:n], wider])
                if n + 2 < len(terms) and (wider := _reaching(term, terms[n + 1 : n + 2])):
                    yield sum_of([*terms[:n], wider, *terms[n + 2 :]])
        case x.Neg(operand=x.Add(terms=(first, *rest))):
            yield x.Add((x.Neg(first), *rest))
        case x.Mul(factors=(*front, x.Add(terms=(first, *rest)))):
            yield x.Add((product_of([*front, first]), *rest))
    if isinstance(node, x.Mul) and len(node.factors) > 1:
        for cut in range(1, len(node.factors)):
            yield product_of(node.factors[:cut]) + product_of(node.factors[cut:])


def _reaching(term: Expr, following: Sequence[Expr]) -> Expr | None:
    match term:
        case x.Neg(operand=operand):
            return x.Neg(x.Add((operand, *following)))
        case x.Mul(factors=(*front, last)):
            return x.Mul((*front, x.Add((*terms_of(last), *following))))
        case x.Sum() | x.Integral():
            return term.replace(body=x.Add((*terms_of(term.body), *following)))
    return None


def wrong_power(site: Site, words: Vocabulary) -> Proposals:
    match node := site.node:
        case x.Power():
            if node.base != x.E:
                yield instead(site, node.base)
            if free_symbols(node.exponent):
                yield from (instead(site, node.base ** shifted(node.exponent, by)) for by in (1, -1))
            elif node.exponent == x.TWO:
                yield instead(site, x.Root(node.base) if site.is_scalar else x.Transpose(node.base))
        case x.Root():
            yield instead(site, node.radicand)
        case x.Neg():
            pass
        case _ if site.is_value and node not in (x.ZERO, x.ONE):
            yield instead(site, node**2)
            if site.is_scalar:
                yield instead(site, x.Root(node))
            if site.is_scalar and isinstance(node, (x.Symbol, x.Number)):
                yield from (instead(site, node**size) for size in words.counters(site)[:2] if size != node)


def wrong_operation(site: Site, _: Vocabulary) -> Proposals:
    yield from (instead(site, new) for new in _other_operations(site.node))


def _other_operations(node: Expr) -> Iterator[Expr]:
    match node:
        case x.Call():
            for group in (group for group in _CONFUSED_FUNCTIONS if node.function in group):
                yield from (node.replace(function=name) for name in group if name != node.function)
            yield node.arguments[-1]
        case x.Apply(arguments=(argument,)) | x.Use(arguments=(argument,)):
            yield argument
        case x.Derivative():
            yield node.body
        case x.Prime():
            yield node.replace(order=node.order + 1)
            yield node.replace(order=node.order - 1) if node.order > 1 else node.call
        case x.Expectation(body=x.Power(base=base, exponent=x.TWO)):
            yield x.Expectation(base, node.given) ** 2
            yield x.Covariance(base, None, node.given)
        case x.Power(base=x.Expectation() as mean):
            yield mean.replace(body=node.replace(base=mean.body))
        case x.Sum() | x.Product():
            other = x.Product if isinstance(node, x.Sum) else x.Sum
            yield other(node.body, node.variable, node.lower, node.upper, node.where)
        case x.Add(terms=(first, second)) if not isinstance(second, x.Neg):
            yield first * second
        case x.Mul(factors=(first, second)) if not isinstance(first, x.Number):
            yield first + second if shape_if_any(first) == x.SCALAR else x.Hadamard(first, second)
        case x.Hadamard():
            yield node.left * node.right
        case x.Trace() | x.Determinant():
            yield (x.Determinant if isinstance(node, x.Trace) else x.Trace)(node.operand)
        case x.Covariance(right=None):
            yield x.Expectation(node.left**2, node.given)
        case x.Density():
            yield from (
                node.replace(given=given)
                for given in combinations(node.given, max(len(node.given) - 1, 0))
                if node.given
            )
            if node.given:
                yield node.replace(of=node.of + node.given, given=())
            elif len(node.of) > 1:
                yield from (
                    node.replace(of=(one,), given=tuple(o for o in node.of if o != one)) for one in node.of
                )


def wrong_name(site: Site, words: Vocabulary) -> Proposals:
    node = site.node
    if site.is_value and isinstance(node, (x.Symbol, x.Random, x.Entry, x.Use, x.Density, x.Number)):
        others = [atom for atom in words.atoms(site) if atom != node and shape_if_any(atom) == site.shape]
        yield from (instead(site, atom) for atom in others)
    if isinstance(node, (x.Integral, x.Total, x.Derivative)):
        for atom in words.atoms(site) + list(free_symbols(node.body).values()):
            if isinstance(atom, x.Symbol) and not atom.indices and atom != node.variable:
                yield saying(node.replace(variable=atom), "with respect to {}, not {}", atom, node.variable)
    if node == x.ONE and site.is_value:
        indices = [c for c in words.counters(site) if isinstance(c, x.Symbol)]
        yield from (instead(site, x.Delta(first, second)) for first, second in combinations(indices[:4], 2))


def off_by_one(site: Site, words: Vocabulary) -> Proposals:
    node = site.node
    if site.is_value and node in words.counters(site) and not isinstance(site.parent, x.Add):
        yield from (instead(site, shifted(node, by)) for by in (-1, 1))
        others = [size for size in words.counters(site) if size != node]
        yield from (instead(site, size - node) for size in others)
    elif site.is_scalar and isinstance(node, (x.Symbol, x.Entry, x.Use, x.Apply, x.Call)):
        yield instead(site, 1 - node)


COMMON: tuple[Slip, ...] = (
    wrong_sign,
    wrong_transpose,
    wrong_bound,
    extra_factor,
    omissions.lost_number,
    omissions.lost_name,
    wrong_index,
    swapped_parts,
    wrong_order,
    wrong_inverse,
)
USUAL: tuple[Slip, ...] = (
    wrong_number,
    omissions.lost_size,
    wrong_power,
    off_by_one,
    wrong_name,
    wrong_operation,
    misplaced_bracket,
)
RARE: tuple[Slip, ...] = (
    extra_term,
    omissions.lost_density,
    omissions.lost_constant,
    omissions.lost_factor,
    omissions.lost_term,
    omissions.lost_function,
    omissions.on_each_term,
    omissions.lost_operator,
    omissions.lost_piece,
)
REMOVING: tuple[Slip, ...] = (wrong_name, wrong_index, wrong_bound, extra_factor, extra_term)
"""Those that can take a name out of a side."""
