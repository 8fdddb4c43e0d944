"""Each method against an independent one, on seeded random input."""

from fractions import Fraction
from math import inf
from random import Random

import mpmath
import numpy as np
import pytest
from flint import ctx, fmpq

from symverify.core import expr as x
from symverify.core.claim import Claim
from symverify.core.evidence import Finding
from symverify.core.expr import Domain, Property
from symverify.core.functions import FUNCTIONS
from symverify.numeric import Effort, examine
from symverify.numeric.evaluate import Evaluator
from symverify.numeric.points.kinds import Bounds, Kind
from symverify.numeric.points.point import Point
from symverify.numeric.points.prepared import PreparedClaim
from symverify.numeric.points.sampling import Numbers, Sampler, Style
from symverify.numeric.probability.laws import Law
from symverify.numeric.probability.simulation import mean_of
from symverify.numeric.search.reference import confirms
from symverify.numeric.values import scalars as s
from symverify.numeric.values.work import UndefinedError, Work
from tests.numeric.examining import claim_of

t, h = x.Symbol("t"), x.Symbol("h")
SMOOTH = {"sin": mpmath.sin, "arctan": mpmath.atan, "tanh": mpmath.tanh, "erf": mpmath.erf}
LAWS = {
    "Normal": (fmpq(1, 2), fmpq(3)),
    "Uniform": (fmpq(-1), fmpq(2)),
    "Bernoulli": (fmpq(1, 3),),
    "Binomial": (fmpq(5), fmpq(1, 3)),
    "Poisson": (fmpq(5, 2),),
    "Exponential": (fmpq(3, 2),),
    "Gamma": (fmpq(5, 2), fmpq(2)),
    "Beta": (fmpq(3, 2), fmpq(2)),
    "Laplace": (fmpq(1), fmpq(1, 2)),
}
OF_INTEGERS = ("gcd", "lcm", "modular_inverse")


@pytest.fixture(autouse=True)
def precise():
    with ctx.workprec(200), mpmath.workdps(20):
        yield


def evaluator(expr, second_opinion=False):
    prepared = PreparedClaim(Claim(x.Relation(expr, "=", expr)))
    return Evaluator(prepared, Point(Style(), 0), Work(10**7, second_opinion))


def value_of(expr, second_opinion=False, **scope):
    return s.approximate(evaluator(expr, second_opinion).value(expr, scope)).real


def smooth(random, depth=3):
    """A tree in t, and the same function for mpmath."""
    if depth == 0:
        slope, shift = random.randint(1, 2), random.randint(-2, 2)
        return slope * t + shift, lambda v: slope * v + shift
    (a, f), (b, g) = smooth(random, depth - 1), smooth(random, random.randrange(depth))
    name = random.choice(list(SMOOTH))
    return random.choice(
        [
            (a + b, lambda v: f(v) + g(v)),
            (a * b, lambda v: f(v) * g(v)),
            (a / (2 + b**2), lambda v: f(v) / (2 + g(v) ** 2)),
            (x.Root(1 + a**2), lambda v: mpmath.sqrt(1 + f(v) ** 2)),
            (x.call("log", 1 + a**2), lambda v: mpmath.log(1 + f(v) ** 2)),
            (x.call(name, a), lambda v: SMOOTH[name](f(v))),
        ]
    )


@pytest.mark.parametrize("seed", range(25))
def test_derivatives_by_dual_numbers_and_by_series_match_finite_differences(seed):
    tree, function = smooth(Random(seed))
    expected = [pytest.approx(float(mpmath.diff(function, 0.375, n)), rel=1e-9, abs=1e-12) for n in (1, 2)]
    first = x.Derivative(tree, t)
    assert [value_of(one, t=fmpq(3, 8)) for one in (first, x.Derivative(first, t))] == expected
    ahead, behind = x.At(tree, t, t + h), x.At(tree, t, t - h)
    quotients = ((ahead - tree) / h, (ahead - 2 * tree + behind) / h**2)
    assert [value_of(x.Limit(quotient, h, x.ZERO), t=fmpq(3, 8)) for quotient in quotients] == expected


@pytest.mark.parametrize("seed", range(12))
def test_both_quadratures_match_mpmath(seed):
    tree, function = smooth(Random(seed), 2)
    expected = float(mpmath.quad(lambda v: function(v) * mpmath.exp(-v), [0, 0.5, 1, 2, 3]))
    integral = x.Integral(tree * x.call("exp", -t), t, x.ZERO, x.wrap(3))
    assert [value_of(integral, second) for second in (False, True)] == pytest.approx([expected] * 2, rel=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_a_closed_form_matches_mpmath(seed):
    random = Random(seed)
    power, slope, curvature, lower = (random.randint(*ends) for ends in ((0, 4), (1, 3), (0, 2), (-2, 1)))
    upper = random.choice((2, inf))
    body = (t + 1) ** power * x.call("exp", -slope * t - curvature * t**2)
    integral = x.Integral(body, t, x.wrap(lower), x.INFINITY if upper == inf else x.TWO)
    ev = evaluator(integral)
    expected = mpmath.quad(
        lambda v: (v + 1) ** power * mpmath.exp(-slope * v - curvature * v * v), [lower, 1, upper]
    )
    assert s.approximate(ev.value(integral, {})).real == pytest.approx(float(expected), rel=1e-10)
    assert ev.work.estimates == []


@pytest.mark.parametrize("name", LAWS)
def test_the_moments_density_and_sampler_of_a_law_agree(name):
    law = Law(name, LAWS[name]).checked()
    variable = x.Random("X", law=name, parameters=tuple(x.wrap(Fraction(str(p))) for p in law.parameters))
    for order in (1, 2, 3):
        exact = float(law.moment(order))
        # A function that is 1 everywhere forces the route through the density.
        hidden = variable**order * (x.call("sin", variable) ** 2 + x.call("cos", variable) ** 2)
        assert value_of(x.Expectation(hidden)) == pytest.approx(exact, rel=1e-9)
        mean, error = mean_of(variable**order, {}, 20_000, order)
        assert abs(mean.item() - exact) < 4.5 * error.item()


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if name not in OF_INTEGERS])
def test_each_function_matches_mpmath_and_numpy(name):
    checked = 0
    for value in (Fraction(3, 7), Fraction(9, 4), Fraction(-5, 8)):
        first = [x.TWO] * (FUNCTIONS[name].arity - 1)
        call = x.Call(name, (*first, x.wrap(value)))
        try:
            exact = value_of(call)
        except UndefinedError:
            continue
        checked += 1
        assert confirms(evaluator(call), call)
        if name not in ("polygamma", "digamma", "conjugate", "re", "im"):
            coin = x.Random("B", law="Bernoulli", parameters=(x.ONE,))
            mean, _ = mean_of(x.Call(name, (*first, coin * value)), {}, 2, 0)
            assert mean.item() == pytest.approx(exact, rel=1e-9)
    assert checked


@pytest.mark.parametrize("numbers", Numbers)
@pytest.mark.parametrize("properties", [*Property, Property.SYMMETRIC | Property.ORTHOGONAL])
def test_a_drawn_matrix_has_its_properties(numbers, properties):
    sampler = Sampler(Style(numbers), Random(5))
    kind = Kind(3, 3, Domain.REAL, properties)
    assert all(kind.admits(sampler.draw(kind, Bounds())) for _ in range(3))


@pytest.mark.parametrize("seed", range(10))
def test_a_small_change_to_an_identity_is_found(seed):
    tree, _ = smooth(Random(seed))
    product = x.Derivative(tree * tree, t)
    for factor, finding in ((2, Finding.AGREED), (2 + Fraction(1, 10**20), Finding.SEPARATED)):
        claim = Claim(x.Relation(product, "=", factor * tree * x.Derivative(tree, t)))
        assert examine(claim, Effort.GLANCE).finding is finding


class TestSteinsLemma:
    DECLARATIONS = (
        r"let D \in \mathbb{N}",
        r"let m, w \in \mathbb{R}^D",
        r"let S \in \mathbb{R}^{D \times D} positive definite",
        r"let x \sim \mathcal{N}(m, S)",
        r"let f: \mathbb{R} \to \mathbb{R}",
    )

    @pytest.mark.parametrize(
        ("function", "derivative"),
        [
            ("f(w^T x)", "f'(w^T x)"),
            (r"\operatorname{ReLU}(w^T x)", r"\mathbb{1}[w^T x > 0]"),
            (r"\tanh(w^T x)", r"1 - \tanh^2(w^T x)"),
        ],
    )
    def test_it_holds_and_needs_the_covariance(self, function, derivative):
        start = rf"\mathbb{{E}}[{function} (x - m)] = \mathbb{{E}}[{derivative}]"
        findings = [
            examine(claim_of(f"{start} {end}", *self.DECLARATIONS), Effort.SEARCH).finding
            for end in ("S w", "w")
        ]
        assert findings == [Finding.AGREED, Finding.SEPARATED]

    def test_simulation_bears_it_out(self):
        three = x.wrap(3)
        centre, weights = (x.Symbol(name, shape=x.vector(three)) for name in "mw")
        spread = x.Symbol("S", shape=x.Shape(three, three))
        point = x.Random("x", (), x.vector(three), "Normal", (centre, spread))
        inner = x.Transpose(weights) * point
        gap = x.call("sin", inner) * (point - centre) - x.call("cos", inner) * (spread * weights)
        values = {"m": [1, 0, -1], "w": [0.3, -0.2, 0.4], "S": [[2, 1, 0], [1, 2, 1], [0, 1, 3]]}
        mean, error = mean_of(gap, values, 200_000, 0)
        assert np.all(abs(mean) < 4 * error)
        assert np.all(error < 0.005)


def test_equal_numbers_cost_the_same_work_whichever_objects_they_are():
    def work_left(one):
        ev = evaluator(one)
        assert ev.whole(one, {}) == 1
        return ev.work.left

    assert work_left(x.Number(Fraction(1))) == work_left(x.ONE)
