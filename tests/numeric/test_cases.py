"""Hypotheses about functions that only a script, or the words of a document, can state. Model-labelled."""

import pytest

from symverify.core import expr as x
from symverify.core.claim import Claim, Fact
from symverify.core.evidence import Finding
from symverify.core.statements import optimises
from symverify.numeric import Effort, examine

n, d = (x.Symbol(name, domain=x.Domain.NATURAL) for name in "nd")
i = x.Symbol("i", domain=x.Domain.INTEGER)
a, b, t, L = map(x.Symbol, "abtL")
u, v, z = (x.Symbol(name, shape=x.vector(d)) for name in "uvz")
A = x.Symbol("A", shape=x.Shape(d, d), properties=x.Property.POSITIVE_DEFINITE)
R = x.Relation


def function(name, shape=x.SCALAR):
    return lambda *arguments: x.Apply(name, tuple(map(x.wrap, arguments)), shape)


f, f_, F, T = function("f(#)"), function("f_{#}(#)"), function("F(#)", x.vector(d)), function("T(#)")
L_i = x.Symbol("L_{#}", (i,))
EACH_SMOOTH = x.for_every(x.Trait(f_(i, z), z, None, "smooth", L_i), i)
CHANGE = x.Norm(x.Sum(x.Prime(f_(i, u)) - x.Prime(f_(i, v)), i, x.ONE, n))
TOTAL, APART = x.Sum(L_i, i, x.ONE, n), x.Norm(u - v)
FORM = x.Transpose(z) * A * z / 2
LEAST = x.Optimum(f(z), z, None, "inf")
SHARE = x.And((R(t, ">=", x.ZERO), R(t, "<=", x.ONE)))
CHORD = R(f(t * a + (1 - t) * b), "<=", t * f(a) + (1 - t) * f(b))
JENSEN = x.Every(x.Every(x.Every(CHORD, t, SHARE), b), a)
DOUBLING = (x.ForAll(R(T(i + 1), "=", 2 * T(i) + 1), i, x.ONE, x.INFINITY), R(T(1), "=", x.ONE))

STEPS = {
    "a family with a constant each": ([EACH_SMOOTH], CHANGE, "<=", TOTAL * APART, TOTAL * APART / n),
    "a Lipschitz map": (
        [x.Trait(F(z), z, None, "lipschitz", L)],
        x.Norm(F(u) - F(v)),
        "<=",
        L * APART,
        APART,
    ),
    "a known quadratic": ([x.Trait(FORM, z, None, "smooth", L)], x.Trace(A), "<=", d * L, L),
    "a known curve": ([x.Trait(t**4 + a * t**2, t, None, "convex")], a, ">=", x.ZERO, x.ONE),
    "a known minimiser": ([optimises(u, FORM - x.Transpose(v) * z, z)], A * u, "=", v, 2 * v),
    "an infimum": (
        [x.Trait(f(z), z, None, "smooth", L)],
        x.Norm(x.Prime(f(u))) ** 2,
        "<=",
        2 * L * (f(u) - LEAST),
        L * (f(u) - LEAST),
    ),
    "convexity by chords": ([JENSEN], f(a) + f(-a), ">=", 2 * f(0), 2 * f(a)),
    "a recurrence written as a function": (DOUBLING, T(n), "=", x.TWO**n - 1, x.TWO**n),
    "a fact with a constant": ([R(a, "=", b + x.Const())], (a - b) ** 2, ">=", x.ZERO, x.ONE),
    "a proportion as a fact": (
        [R(u, "propto", v)],
        x.Inner(u, v) ** 2,
        "=",
        (x.Norm(u) * x.Norm(v)) ** 2,
        x.Norm(v) ** 4,
    ),
}


@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
def test_the_true_step_agrees_and_the_slip_has_a_counterexample(step):
    facts, left, sign, *rights = step
    true, false = (Claim(R(left, sign, right), tuple(map(Fact, facts))) for right in rights)
    assert examine(true, Effort.SEARCH).finding is Finding.AGREED
    assert examine(false, Effort.SEARCH).finding is Finding.SEPARATED


def test_a_trait_that_cannot_be_decided_gives_no_witness():
    fact = Fact(x.Trait(x.call("exp", x.Norm(z) ** 2), z, None, "convex"))
    claim = Claim(R(x.Norm(u), ">=", x.ZERO), (fact, Fact(R(d, ">=", x.TWO))))
    assert examine(claim, Effort.CROSS_CHECK).finding is Finding.NO_WITNESS
