"""Sizes: comparing them, and the placeholders that stand for one that follows from use."""

from __future__ import annotations

from fractions import Fraction
from functools import reduce
from itertools import product

from symverify.core import expr as x
from symverify.core.expr import Expr

_HOLE_MARK = "?"


def size_hole(label: str | int) -> x.Symbol:
    """A size that is not written, such as that of **I**. Holes with one label are one size."""
    return x.Symbol(f"{_HOLE_MARK}{label}", domain=x.Domain.NATURAL)


def is_hole(size: Expr) -> bool:
    return isinstance(size, x.Symbol) and size.name.startswith(_HOLE_MARK)


def is_anonymous(size: Expr) -> bool:
    """Whether it is the hole of one occurrence, which no name shares."""
    return isinstance(size, x.Symbol) and is_hole(size) and size.name[1:].isdigit()


def linear_form(size: Expr) -> dict[Expr, Fraction]:
    """`size` as a rational combination of its other subexpressions; the constant belongs to `ONE`."""
    match size:
        case x.Number():
            return {x.ONE: size.value} if size.value else {}
        case x.Neg():
            return {part: -weight for part, weight in linear_form(size.operand).items()}
        case x.Use() if not size.arguments:
            return linear_form(size.definition.body)
        case x.Add():
            total: dict[Expr, Fraction] = {}
            for term in size.terms:
                for part, weight in linear_form(term).items():
                    total[part] = total.get(part, Fraction(0)) + weight
            return {part: weight for part, weight in total.items() if weight}
        case x.Mul(factors=(x.Neg(operand=x.Number() as number), rest)):
            return linear_form(-(number * rest))
        case x.Mul(factors=(x.Number(value=scale), rest)) | x.Mul(factors=(rest, x.Number(value=scale))):
            return {part: scale * weight for part, weight in linear_form(rest).items() if scale}
        case x.Mul() if all(isinstance(part, x.Symbol) and part.shape == x.SCALAR for part in size.factors):
            return {x.Mul(tuple(sorted(size.factors, key=repr))): Fraction(1)}
        case x.Power(base=x.Symbol(shape=x.SCALAR) as side, exponent=x.TWO):
            return {side * side: Fraction(1)}
    return {size: Fraction(1)}


def product_size(first: Expr, second: Expr) -> Expr:
    terms = []
    for (one, weight), (other, scale) in product(linear_form(first).items(), linear_form(second).items()):
        parts = [part.factors if isinstance(part, x.Mul) else (part,) for part in (one, other)]
        factors = tuple(factor for part in parts for factor in part if factor != x.ONE) or (x.ONE,)
        terms.append(_term(weight * scale, x.Mul(factors) if len(factors) > 1 else factors[0]))
    return total_size(terms)


def same_size(first: Expr, second: Expr) -> bool:
    return first == second or linear_form(first) == linear_form(second)


def without_common_terms(first: Expr, second: Expr) -> tuple[Expr, Expr]:
    """`n + a` and `n + b` become `a` and `b`, unless nothing would be left of one. So do `n a` and `n b`."""
    products = [list(size.factors) if isinstance(size, x.Mul) else [size] for size in (first, second)]
    for factor in list(products[0]) if max(map(len, products)) > 1 else ():
        if factor in products[1]:
            for factors in products:
                factors.remove(factor)
            first, second = (reduce(product_size, factors or [x.ONE]) for factors in products)
    if not (isinstance(first, x.Add) and isinstance(second, x.Add)):
        return first, second
    own = [term for term in first.terms if term not in second.terms]
    other = [term for term in second.terms if term not in first.terms]
    is_smaller = own and other and same_size(total_size(own) - total_size(other), first - second)
    return (total_size(own), total_size(other)) if is_smaller else (first, second)


def _term(weight: Fraction, part: Expr) -> Expr:
    if weight < 0:
        return -_term(-weight, part)
    return x.wrap(weight) if part == x.ONE else part if weight == 1 else weight * part


def total_size(sizes: list[Expr]) -> Expr:
    form = linear_form(x.Add(tuple(sizes)))
    terms = [
        _term(weight, part) for part, weight in sorted(form.items(), key=lambda item: item[0] == x.ONE)
    ] or [x.ZERO]
    return terms[0] if len(terms) == 1 else x.Add(tuple(terms))
