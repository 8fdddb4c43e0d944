"""Putting trees together as one would write them, and choosing between ways to write one thing."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import groupby

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.printing import latex
from symverify.core.shapes import is_scalar, shape_of
from symverify.core.traverse import free_symbols
from symverify.prove.form.poly import Rational
from symverify.prove.form.workspace import NoRuleError

_OVERHEAD: dict[type[Expr], int] = {x.Mul: 0, x.Stack: 8, x.Sum: 3, x.Call: 3, x.Hadamard: 2, x.Filled: 2}


def length(expr: Expr) -> int:
    """Roughly the number of marks on the page."""
    known: int | None = expr.__dict__.get("_length")
    if known is None:
        known = expr.__dict__["_length"] = _length(expr)
    return known


def _length(expr: Expr) -> int:
    match expr:
        case x.Symbol() | x.Random():
            return 1 + sum(map(length, expr.indices))
        case x.Identity() | x.Filled():
            return _OVERHEAD.get(type(expr), 1)
        case x.Entry():
            return sum(length(part) for part in expr.children if part != x.ONE)
        case x.Add():
            signs = sum(not isinstance(term, x.Neg) for term in expr.terms[1:])
            return signs + sum(map(length, expr.terms))
    parts = [expr.body] if isinstance(expr, x.Binder) else expr.children
    brackets = sum(isinstance(part, x.Add) for part in parts) * isinstance(expr, (x.Mul, x.Power, x.Neg))
    return _OVERHEAD.get(type(expr), 1) + brackets + sum(map(length, parts))


def shortest(ways: Iterable[Callable[[], Expr | None]]) -> Expr:
    """The first of the shortest. A way may give nothing, or raise `NoRuleError`."""
    found, failure = [], NoRuleError("the result has no notation")
    for way in ways:
        try:
            found.append(way())
        except NoRuleError as error:
            failure = error
    if not any(found):
        raise failure
    return min(filter(None, found), key=length)


def negated(expr: Expr) -> Expr:
    if isinstance(expr, x.Add):
        return added(map(negated, expr.terms))
    return expr.operand if isinstance(expr, x.Neg) else x.Neg(expr)


def added(terms: Iterable[Expr]) -> Expr:
    """Positive terms come first. The order depends only on the terms, so equal sums are equal trees."""
    flat = [part for term in terms for part in (term.terms if isinstance(term, x.Add) else (term,))]
    flat.sort(key=lambda term: (isinstance(term, x.Neg), -length(term), latex(term)))
    return x.Add(tuple(flat)) if len(flat) > 1 else flat[0] if flat else x.ZERO


def multiplied(factors: Iterable[Expr], below: Iterable[Expr] = ()) -> Expr:
    """Over the product of the scalars `below`. The scalars come first, as one fraction."""
    parts = _Factors()
    for factor in factors:
        parts.take(factor, is_below=False)
    for factor in below:
        parts.take(factor, is_below=True)
    return parts.product()


class _Factors:
    def __init__(self) -> None:
        self.is_negative = False
        self.number: Rational = 1
        self.scalars: tuple[list[Expr], list[Expr]] = ([], [])
        self.matrices: list[Expr] = []

    def take(self, factor: Expr, is_below: bool) -> None:
        match factor:
            case x.Neg():
                self.is_negative ^= True
                self.take(factor.operand, is_below)
            case x.Number():
                self.number *= 1 / factor.value if is_below else factor.value
            case x.Div():
                self.take(factor.numerator, is_below)
                self.take(factor.denominator, not is_below)
            case x.Mul() if not is_scalar(factor) or any(map(is_scalar, factor.factors)):
                for part in factor.factors:
                    self.take(part, is_below)
            case _ if is_scalar(factor):
                self.scalars[is_below].append(factor)
            case _:
                self._append(factor)

    def _append(self, matrix: Expr) -> None:
        """A matrix cancels against an inverse of it that stands next to it."""
        word = self.matrices
        word.append(matrix)
        for position, factor in enumerate(word):
            if isinstance(factor, x.Power) and factor.exponent == -x.ONE:
                inverted = list(factor.base.factors) if isinstance(factor.base, x.Mul) else [factor.base]
                for start in (position - len(inverted), position + 1):
                    if start >= 0 and word[start : start + len(inverted)] == inverted:
                        first, last = min(start, position), max(start + len(inverted), position + 1)
                        word[first:last] = [x.Identity(shape_of(factor).rows)]
                        return

    def product(self) -> Expr:
        matrices = (
            _with_powers([m for m in self.matrices if not isinstance(m, x.Identity)]) or self.matrices[:1]
        )
        numbers = (self.number.numerator, self.number.denominator)
        above, below = (
            [x.wrap(number)] * (number != 1) + sorted(scalars, key=_rank)
            for number, scalars in zip(numbers, self.scalars, strict=True)
        )
        # Long factors follow the fraction, as in (1/N) Σ x.
        after = [factor for factor in above if below and isinstance(factor, x.Binder)]
        above = [factor for factor in above if factor not in after]
        scale = [x.Div(_product(above), _product(below))] if below else above
        if matrices and is_scalar(_product(matrices)):
            matrices = [_product(matrices)]
        result = _product([*scale, *after, *matrices])
        if (
            self.scalars[True]
            and len(matrices) == 1
            and not self.scalars[False]
            and not isinstance(matrices[0], x.Binder)
        ):
            result = x.Div(_product([*above, *matrices]), _product(below))
        return x.Neg(result) if self.is_negative else result


def _with_powers(matrices: list[Expr]) -> list[Expr]:
    found: list[Expr] = []
    for matrix, run in groupby(matrices):
        times = len(list(run))
        base, sign = (
            (matrix.base, -1) if isinstance(matrix, x.Power) and matrix.exponent == -x.ONE else (matrix, 1)
        )
        found.append(matrix if times == 1 else base ** (sign * times))
    return found


def _rank(factor: Expr) -> tuple[bool, int, str]:
    return isinstance(factor, x.Binder), length(factor), latex(factor)


def _product(factors: list[Expr]) -> Expr:
    return x.Mul(tuple(factors)) if len(factors) > 1 else factors[0] if factors else x.ONE


def transposed(expr: Expr) -> Expr:
    if is_scalar(expr) or isinstance(expr, x.Identity):
        return expr
    match expr:
        case x.Transpose():
            return expr.operand
        case x.Diag() if x.ONE not in shape_of(expr):
            return expr
        case x.Neg():
            return negated(transposed(expr.operand))
        case x.Mul():
            return min(multiplied(map(transposed, expr.factors[::-1])), x.Transpose(expr), key=length)
    return x.Transpose(expr)


def summed(body: Expr, index: x.Symbol, lower: Expr, upper: Expr) -> Expr:
    """With the factors that are free of the index outside the sum."""
    is_negative = isinstance(body, x.Neg)
    fixed: list[Expr] = []
    inside: list[Expr] = []
    below: list[Expr] = []
    for factor, is_below in _flat(body.children[0] if is_negative else body, False):
        if is_scalar(factor) and index.name not in free_symbols(factor):
            fixed.append(x.Div(x.ONE, factor) if is_below else factor)
        else:
            (below if is_below else inside).append(factor)
    scalars, matrices = ([f for f in inside if is_scalar(f) == kind] for kind in (True, False))
    moving = [position for position, factor in enumerate(matrices) if index.name in free_symbols(factor)]
    first, last = (moving[0], moving[-1] + 1) if moving else (len(matrices), len(matrices))
    total = x.Sum(multiplied([*scalars, *matrices[first:last]], below), index, lower, upper)
    result = multiplied([*fixed, *matrices[:first], total, *matrices[last:]])
    return negated(result) if is_negative else result


def _flat(expr: Expr, is_below: bool) -> list[tuple[Expr, bool]]:
    if isinstance(expr, x.Div):
        return _flat(expr.numerator, is_below) + _flat(expr.denominator, not is_below)
    if isinstance(expr, x.Mul) and (not is_scalar(expr) or any(map(is_scalar, expr.factors))):
        return [part for factor in expr.factors for part in _flat(factor, is_below)]
    return [(expr, is_below)]
