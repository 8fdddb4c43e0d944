"""The inequalities of Jensen, Cauchy–Schwarz, Markov and Chebyshev, for the means that a step writes.

It cannot see the convexity of a function of several random quantities, or of one with a kink inside it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations, islice

from symverify.core import expr as x
from symverify.core.expr import Expr
from symverify.core.shapes import is_scalar
from symverify.core.traverse import contains, free_symbols, substitute, walk
from symverify.prove.form import atoms, signs, substitution
from symverify.prove.form.poly import NEGATIVE, ONE, REAL, ZERO, Poly, Range, Variable, fresh_variable
from symverify.prove.form.workspace import attempt
from symverify.prove.lowering import Scope, positivity
from symverify.prove.probability import densities, draws, variables
from symverify.prove.probability.growth import Growth, has_kink

CHERNOFF = "Chernoff's bound"
_PLAIN = (x.Add, x.Neg, x.Mul, x.Div, x.Power, x.Root, x.Call)
_JUMPS = ("sign", "floor", "ceiling", "binomial")
_CURVATURES = {"abs": 1, "relu": 1, "max": 1, "min": -1}
_POINT = x.Symbol("?point")
_MOST_PARTS = 8
_UNITS_FOR_ONE = 8_000


@dataclass(frozen=True)
class Averaging:
    """An expectation given some variables or, with `under`, one under a density."""

    given: tuple[Expr, ...] = ()
    under: x.Density | None = None
    symbols: tuple[x.Symbol, ...] = ()

    def of(self, body: Expr) -> Expr:
        if self.under is None:
            return x.Expectation(body, self.given)
        whole = self.under * body
        for symbol in self.symbols:
            whole = x.Total(whole, symbol)
        return whole

    def varies(self, node: Expr) -> bool:
        if self.under is not None:
            return any(symbol.name in free_symbols(node) for symbol in self.symbols)
        is_fixed = isinstance(node, x.Expectation) and not node.given
        return isinstance(node, x.Random) or (not is_fixed and any(map(self.varies, node.children)))

    def inside(self, scope: Scope) -> tuple[Scope, Growth | None]:
        if self.under is None:
            world = draws.new_world()
            return variables.in_world(scope, world), Growth(world)
        for symbol in self.symbols:
            scope = densities.ranging(scope, symbol, self.under)[0]
        return scope, None


def outermost(node: Expr) -> Iterator[Expr]:
    """The scalar means and totals that are defined wherever the node is."""
    if isinstance(node, (x.Expectation, x.Total)) and is_scalar(node):
        yield node
    elif isinstance(node, _PLAIN):
        for child in node.children:
            yield from outermost(child)


def written_means(node: Expr) -> dict[Averaging, list[Expr]]:
    found: dict[Averaging, list[Expr]] = {}
    for mean in dict.fromkeys(outermost(node)):
        if isinstance(mean, x.Expectation):
            found.setdefault(Averaging(mean.given), []).append(_without_norm(mean.body))
            continue
        symbols = []
        while isinstance(mean, x.Total):
            symbols.append(mean.variable)
            mean = mean.body
        factors = list(mean.factors) if isinstance(mean, x.Mul) else []
        for factor in factors:
            if isinstance(factor, x.Density) and _is_over(factor, symbols) and len(factors) > 1:
                factors.remove(factor)
                body = factors[0] if len(factors) == 1 else x.Mul(tuple(factors))
                found.setdefault(Averaging((), factor, tuple(symbols)), []).append(body)
                break
    return found


def _without_norm(body: Expr) -> Expr:
    return x.Root(body**2) if isinstance(body, x.Norm) and body.order in ("2", "F") else body


def _is_over(density: x.Density, symbols: list[x.Symbol]) -> bool:
    fixed = free_symbols(x.And((*density.given, *density.parameters)))
    values = [outcome.value for outcome in density.of]
    return (
        len(values) == len(symbols)
        and set(values) == set(symbols)
        and not any(s.name in fixed for s in symbols)
    )


def cauchy_schwarz(averaging: Averaging, bodies: list[Expr]) -> Iterator[Expr]:
    """Expressions that are not negative. What has a mean square has a mean, and so has a product of two."""
    roots = [body.base for body in bodies if isinstance(body, x.Power) and body.exponent == x.TWO]
    roots += [b.factors[0] for b in bodies if isinstance(b, x.Mul) and b.factors == (b.factors[0],) * 2]
    roots += [body for body in bodies if isinstance(body, x.Indicator) and roots]
    roots = list(dict.fromkeys(root for root in roots if is_scalar(root)))
    mean = averaging.of

    def covariance(a: Expr, b: Expr) -> Expr:
        return mean(a * b) - mean(a) * mean(b)

    yield from (covariance(root, root) for root in roots)
    yield from (covariance(size, size) for root in roots if (size := x.call("abs", root)) in bodies)
    for a, b in islice(combinations(roots, 2), 3):
        yield covariance(a, a) * covariance(b, b) - covariance(a, b) ** 2
        yield mean(a * a) * mean(b * b) - mean(a * b) ** 2
        if any(isinstance(node, x.Call) and node.function == "abs" for body in bodies for node in walk(body)):
            yield mean(a * a) * mean(b * b) - mean(x.call("abs", a * b)) ** 2


def tail_bounds(scope: Scope, node: Expr) -> Iterator[tuple[str, Expr]]:
    """Expressions that are not negative, for each written probability that a quantity passes a level."""
    for mean in dict.fromkeys(outermost(node)):
        match mean:
            case x.Expectation(x.Indicator(x.Relation(left, "<" | "<=" | ">" | ">=" as sign, right)), given):
                averaging = Averaging(given)
            case _:
                continue
        if averaging.varies(right):
            left, right, sign = right, left, "<" if ">" in sign else ">"
        chance = 1 - mean if "<" in sign else mean
        if contains(right, x.Random):
            continue
        for rate, moment in _exponential_moments(scope, averaging, left, node):
            yield CHERNOFF, x.call("exp", -rate * right) * moment - chance
        if not signs.is_positive(scope.entry(right)):
            continue
        yield "Chebyshev's inequality", averaging.of(left**2) / right**2 - chance
        if not positivity.sign(averaging.inside(scope)[0], left) & NEGATIVE:
            yield "Markov's inequality", averaging.of(left) / right - chance


def _exponential_moments(
    scope: Scope, averaging: Averaging, value: Expr, node: Expr
) -> Iterator[tuple[Expr, Expr]]:
    """Each written mean of exp(λ value) with a positive λ that is not random, and that λ."""
    for mean in dict.fromkeys(outermost(node)):
        match mean:
            case x.Expectation(x.Power(x.E, x.Mul(factors)) | x.Call("exp", (x.Mul(factors),)), given):
                rate = x.Mul(factors[:-1])
                is_moment = given == averaging.given and len(factors) > 1 and factors[-1] == value
                if is_moment and not contains(rate, x.Random) and signs.is_positive(scope.entry(rate)):
                    yield rate, mean


def jensen(
    scope: Scope, averaging: Averaging, bodies: list[Expr], shows: Callable[[Poly], bool]
) -> Iterator[Expr]:
    """Expressions that are not negative, for each body that is a convex or concave function of one part."""
    inner, growth = averaging.inside(scope)
    for body in bodies:
        for part in islice(dict.fromkeys(_parts(body, averaging)), 1, _MOST_PARTS):
            function = _with_point(body, part)
            if averaging.varies(function) or not is_scalar(part) or signs.is_complex(inner.entry(part)):
                continue
            if (
                part in bodies
                or _is_written(scope, averaging, part, bodies)
                or (growth and growth.is_tame(inner.entry(part)))
            ):
                gap = averaging.of(body) - substitute(function, {_POINT.name: averaging.of(part)})
                for side in (1, -1):
                    if attempt(lambda: _is_convex(inner, function, part, side, shows), _UNITS_FOR_ONE):  # noqa: B023
                        yield side * gap
                        break


def _is_written(scope: Scope, averaging: Averaging, part: Expr, bodies: list[Expr]) -> bool:
    """Whether the part has a mean because its square has, or because that mean has a closed form."""
    if part**2 in bodies or part * part in bodies:
        return True
    return averaging.under is not None and not scope.entry(averaging.of(part)).has(atoms.Binding)


def _parts(node: Expr, averaging: Averaging) -> Iterator[Expr]:
    if averaging.varies(node):
        yield node
        for child in node.children if isinstance(node, _PLAIN) else ():
            yield from _parts(child, averaging)


def _with_point(node: Expr, part: Expr) -> Expr:
    if node == part:
        return _POINT
    return node.map(lambda child: _with_point(child, part)) if isinstance(node, _PLAIN) else node


def _is_convex(inner: Scope, function: Expr, part: Expr, side: int, shows: Callable[[Poly], bool]) -> bool:
    if isinstance(function, x.Call) and _CURVATURES.get(function.function) == side:
        return all(a == _POINT or _POINT.name not in free_symbols(a) for a in function.arguments)
    # A jump at an end of the range would not show inside it.
    if any(isinstance(node, x.Call) and node.function in _JUMPS for node in walk(function)):
        return False
    if any(isinstance(node, x.Power) and node.base == x.ZERO for node in walk(function)):
        return False
    lower = None if positivity.sign(inner, part) & NEGATIVE else ZERO
    variable = fresh_variable(
        Range(REAL, lower, ONE if signs.is_nonnegative(1 - inner.entry(part)) else None)
    )
    value = inner.conditional().fixing(_POINT.name, atoms.value_of(variable)).entry(function)
    moving = [atom for atom in atoms.inner_atoms(value) if variable in atom.arguments]
    if any(has_kink(atom.kind) for atom in moving) or contains(function, x.Apply):
        return False
    curvature = substitution.derivative(substitution.derivative(value, variable), variable)
    return _is_defined_in(value, variable) and _is_defined_in(curvature, variable) and shows(curvature * side)


def _is_defined_in(poly: Poly, variable: Variable) -> bool:
    moving = (Poly({(factor,): 1}) for m in poly.terms for factor in m if variable in factor[0].arguments)
    return all(map(signs.is_defined, moving))
