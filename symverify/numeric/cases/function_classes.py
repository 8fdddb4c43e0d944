"""What the facts say of an arbitrary function, as limits on its curvature, slope and value.

A "for all" is recognised by evaluation, so the way in which it is written does not matter: what is linear in
the function has to equal one of the standard expressions, at a polynomial that is drawn for the purpose.
"""

from __future__ import annotations

import enum
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from flint import fmpq

from symverify.core import expr as x
from symverify.core.claim import Claim
from symverify.core.expr import Expr, Symbol
from symverify.core.limits import OverBudgetError
from symverify.core.shapes import ShapeError, is_scalar, shape_of
from symverify.core.traverse import contains, free_symbols, rewrite, substitute, walk
from symverify.numeric.calculus.optima import quantified
from symverify.numeric.evaluate import Evaluator
from symverify.numeric.points.patterns import is_nothing
from symverify.numeric.points.point import Point
from symverify.numeric.points.prepared import PreparedClaim
from symverify.numeric.points.sampling import Numbers, Style
from symverify.numeric.values import scalars as s
from symverify.numeric.values.scalars import Scalar
from symverify.numeric.values.work import EvaluationError, Work

_UNITS = 60_000
_OUTSIDE_THE_UNIT_INTERVAL = (fmpq(-1, 1000), fmpq(1001, 1000), fmpq(-7), fmpq(7))


class Aspect(enum.Enum):
    LEAST_CURVATURE = enum.auto()
    MOST_CURVATURE = enum.auto()
    STEEPEST = enum.auto()
    RISING = enum.auto()
    FALLING = enum.auto()
    FLOOR = enum.auto()
    CEILING = enum.auto()
    LEAST_AT = enum.auto()
    GREATEST_AT = enum.auto()
    LEVEL_AT = enum.auto()
    """Its gradient is 0 there."""


class Limitation(NamedTuple):
    call: x.Apply
    position: int
    """Of the argument that it is about."""
    aspect: Aspect
    value: Expr = x.ZERO
    is_strict: bool = False


_OF_TRAITS = {
    "convex": (Aspect.LEAST_CURVATURE,),
    "strongly convex": (Aspect.LEAST_CURVATURE,),
    "concave": (Aspect.MOST_CURVATURE,),
    "smooth": (Aspect.LEAST_CURVATURE, Aspect.MOST_CURVATURE),
    "lipschitz": (Aspect.STEEPEST,),
    "increasing": (Aspect.RISING,),
    "decreasing": (Aspect.FALLING,),
}


@lru_cache(maxsize=512)
def limitations_in(statement: Expr) -> tuple[Limitation, ...]:
    """Those that imply the statement; none if it is not recognised."""
    if isinstance(statement, x.Trait):
        return tuple(_of_trait(statement))
    if not isinstance(statement, x.Every) or not contains(statement, x.Apply):
        return ()
    body, variables, where = quantified(statement)
    if isinstance(body, x.Trait):
        return limitations_in(body)
    if isinstance(body, x.And):
        parts = [limitations_in(_requantified(statement, part)) for part in body.parts]
        return tuple(one for part in parts for one in part) if all(parts) else ()
    if not isinstance(body, x.Relation) or body.sign[0] not in "<>" or not is_scalar(body.left):
        return ()
    try:
        return tuple(_of_optimum(body, variables) or _Recognition(body, variables, where).limitations())
    except (EvaluationError, OverBudgetError, ShapeError):
        return ()


def _requantified(statement: Expr, body: Expr) -> Expr:
    return (
        statement.replace(body=_requantified(statement.body, body))
        if isinstance(statement, x.Every)
        else body
    )


def gradient_of(tree: Expr) -> tuple[x.Apply, int, Expr] | None:
    """For `∇f(p)`: the call, the position of its variable, and `p`."""
    derivative = tree.body if isinstance(tree, x.At) else tree
    if not isinstance(derivative, x.Derivative) or not isinstance(call := derivative.body, x.Apply):
        return None
    if call.arguments.count(derivative.variable) != 1 or not is_scalar(call):
        return None
    place = (
        tree.value if isinstance(tree, x.At) and tree.variable == derivative.variable else derivative.variable
    )
    return call, call.arguments.index(derivative.variable), place


def level_place(statement: Expr) -> Limitation | None:
    """From `∇f(p) = 0`."""
    is_zero = isinstance(statement, x.Relation) and statement.sign == "=" and is_nothing(statement.right)
    found = gradient_of(statement.children[0]) if is_zero else None
    return Limitation(found[0], found[1], Aspect.LEVEL_AT, found[2]) if found else None


def _of_trait(trait: x.Trait) -> Iterator[Limitation]:
    call, kind = trait.body, trait.kind
    if kind == "lipschitz" and (gradient := gradient_of(call)) and gradient[2] == trait.variable:
        call, position, kind = gradient[0], gradient[1], "smooth"
    elif isinstance(call, x.Apply) and call.arguments.count(trait.variable) == 1:
        position = call.arguments.index(trait.variable)
    else:
        return
    if is_scalar(call) or kind == "lipschitz":
        for aspect in _OF_TRAITS[kind]:
            value = trait.constant or x.ZERO
            is_negated = kind == "smooth" and aspect is Aspect.LEAST_CURVATURE
            yield Limitation(call, position, aspect, -value if is_negated else value, trait.strict)


def _of_optimum(relation: x.Relation, variables: list[Symbol]) -> list[Limitation]:
    """From `f(p) ≤ f(z)` for all `z`."""
    small, large = relation.children if "<" in relation.sign else relation.children[::-1]
    if not (isinstance(small, x.Apply) and isinstance(large, x.Apply) and small.name == large.name):
        return []
    differing = [
        i for i, pair in enumerate(zip(small.arguments, large.arguments, strict=True)) if len({*pair}) > 1
    ]
    for aspect, fixed, free in ((Aspect.LEAST_AT, small, large), (Aspect.GREATEST_AT, large, small)):
        for position in differing if len(differing) == 1 and len(variables) == 1 else ():
            place = fixed.arguments[position]
            if free.arguments[position] == variables[0] and variables[0].name not in free_symbols(place):
                return [Limitation(free, position, aspect, place, "=" not in relation.sign)]
    return []


class _Standard(NamedTuple):
    """`main + c size ≥ 0` gives the `lower` aspects `-c`; with `-main` it gives the `upper` ones `c`."""

    main: Expr
    size: Expr
    lower: tuple[Aspect, ...]
    upper: tuple[Aspect, ...]
    is_squared: bool = False


class _Recognition:
    def __init__(self, relation: x.Relation, variables: list[Symbol], where: Expr | None) -> None:
        small, large = relation.children if "<" in relation.sign else relation.children[::-1]
        self.gap, self.variables, self.where = large - small, variables, where
        self.is_strict = "=" not in relation.sign
        self.call = next(node for node in walk(relation) if isinstance(node, x.Apply))
        self.rest = rewrite(self.gap, lambda n: x.Filled(0, n.shape) if isinstance(n, x.Apply) else n)
        prepared = PreparedClaim(Claim(x.Relation(self.gap, "=", self.gap)))
        style = Style(Numbers.POSITIVE, (2, 3), direction=1)
        self.evaluators = [Evaluator(prepared, Point(style, seed), Work(_UNITS)) for seed in (1, 2)]

    def _values(self, tree: Expr) -> list[Scalar]:
        return [ev.value(tree, {}) for ev in self.evaluators]

    def _are_equal(self, first: Expr, second: Expr) -> bool:
        return all(map(s.may_be_zero, self._values(first - second)))

    def limitations(self) -> Iterator[Limitation]:
        if not is_scalar(self.call) or {n.name for n in walk(self.gap) if isinstance(n, x.Apply)} != {
            self.call.name
        }:
            return
        for standard in self._standards():
            for sign, aspects in ((1, standard.lower), (-1, standard.upper)):
                if aspects and self._are_equal(self.gap - self.rest, standard.main * sign):
                    if (value := self._constant(standard, -sign)) is not None:
                        yield from self._limitations(aspects, value, sign)
                    return

    def _limitations(self, aspects: tuple[Aspect, ...], value: Expr, sign: int) -> Iterator[Limitation]:
        if value != x.ZERO and aspects[0] in (Aspect.RISING, Aspect.FALLING):
            return
        for aspect in aspects:
            signed = -value if sign < 0 and aspect is Aspect.LEAST_CURVATURE else value
            yield Limitation(self.call, len(self.call.arguments) - 1, aspect, signed, self.is_strict)

    def _constant(self, standard: _Standard, sign: int) -> Expr | None:
        """As simple a tree as has the value: a number, a name, or the ratio at one point."""
        places = [x.Filled(1, one.shape) * x.wrap(Fraction(1, n + 2)) for n, one in enumerate(self.variables)]
        ratio = self.rest / standard.size * sign
        ratio = x.Root(ratio) if standard.is_squared else ratio
        fixed = substitute(ratio, {one.name: at for one, at in zip(self.variables, places, strict=True)})
        bound = {one.name for one in self.variables}
        names = [one for name, one in free_symbols(self.rest).items() if name not in bound and is_scalar(one)]
        first = self._values(ratio)[0]
        numbers = [x.wrap(Fraction(int(first.p), int(first.q)))] if type(first) is fmpq else []
        return next((one for one in (*numbers, *names, fixed) if self._are_equal(ratio, one)), None)

    def _standards(self) -> Iterator[_Standard]:
        def f(argument: Expr) -> Expr:
            return self.call.replace(arguments=(*self.call.arguments[:-1], argument))

        def slope(variable: Symbol) -> Expr:
            return x.Derivative(f(variable), variable)

        least, most, steepest = (Aspect.LEAST_CURVATURE,), (Aspect.MOST_CURVATURE,), (Aspect.STEEPEST,)
        shape = shape_of(self.call.arguments[-1])
        for a, *others in permutations(self.variables) if len(self.variables) < 4 else ():
            if a.shape != shape or (others and others[0].shape != shape):
                continue
            if not others:
                yield _Standard(f(a), x.ONE, (Aspect.FLOOR,), (Aspect.CEILING,))
                yield _Standard(x.Norm(slope(a)), x.ONE, (), steepest)
                yield _Standard(x.Norm(slope(a)) ** 2, x.ONE, (), steepest, True)
                bend = x.Derivative(slope(a), a)
                yield _Standard(x.Eigenvalue(bend, "min"), x.ONE, least, ())
                yield _Standard(x.Eigenvalue(bend, "max"), x.ONE, (), most)
                if is_scalar(a):
                    yield _Standard(slope(a), x.ONE, (Aspect.RISING,), (Aspect.FALLING,))
                    yield _Standard(x.Norm(bend), x.ONE, (), least + most)
                continue
            b, apart = others[0], x.Norm(a - others[0])
            if len(others) == 1:
                yield _Standard(f(b) - f(a) - x.Transpose(slope(a)) * (b - a), apart**2 / 2, least, most)
                yield _Standard(x.Transpose(slope(a) - slope(b)) * (a - b), apart**2, least, most)
                for change, aspects in ((slope(a) - slope(b), least + most), (f(a) - f(b), steepest)):
                    yield _Standard(x.Norm(change), apart, (), aspects)
                    yield _Standard(x.Norm(change) ** 2, apart**2, (), aspects, True)
            elif is_scalar(t := others[1]) and self._is_a_share(t):
                chord = t * f(a) + (1 - t) * f(b) - f(t * a + (1 - t) * b)
                yield _Standard(chord, t * (1 - t) * apart**2 / 2, least, most)

    def _is_a_share(self, variable: Symbol) -> bool:
        """Whether the condition keeps it between 0 and 1."""
        ev, where = self.evaluators[0], self.where
        return where is not None and not any(
            ev.value(where, {variable.name: t}) for t in _OUTSIDE_THE_UNIT_INTERVAL
        )
