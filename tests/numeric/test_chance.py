"""Events, samples, stated moments and stochastic updates, as trees. The labels are model-labelled."""

from fractions import Fraction

import pytest

from symverify.core import expr as x
from symverify.core.claim import Claim, Fact
from symverify.core.evidence import Finding
from symverify.numeric import Effort, examine, exhibit

n, d = (x.Symbol(name, domain=x.Domain.NATURAL) for name in "nd")
i, j, k = (x.Symbol(name, domain=x.Domain.INTEGER) for name in "ijk")
mu, sigma, eta, s, t, G = map(x.Symbol, (r"\mu", r"\sigma", r"\eta", "s", "t", "G"))
E, P = x.Expectation, x.Probability
A, B = x.Event("A"), x.Event("B")


def holds(left, sign, right):
    return x.Relation(left, sign, right if isinstance(right, x.Expr) else x.wrap(Fraction(right)))


def X(index):
    return x.Random("X_{#}", (x.wrap(index),))


def vector(name, *indices):
    return x.Symbol(name, indices, x.vector(d))


def random_vector(name, *indices):
    return x.Random(name, indices, x.vector(d))


def f(point):
    return x.Apply("f(#)", (point,))


SPAM = (holds(P(A), "=", "0.2"), holds(P(B, (A,)), "=", "0.9"), holds(P(B, (x.Not(A),)), "=", "0.05"))
OVERLAP = (holds(P(A), "=", "0.5"), holds(P(B), "=", "0.4"), holds(P(x.And((A, B))), "=", "0.1"))
A_j = x.Event("A_{#}", (j,))
RARE = (holds(t, ">", 0), holds(t, "<", "0.1"), x.ForAll(holds(P(A_j), "<=", t / n), j, x.ONE, n))
UNION = P(x.Exists(A_j, j, x.ONE, n))
MOMENTS = (x.for_every(holds(E(X(i)), "=", mu), i), x.for_every(holds(x.Covariance(X(i)), "=", sigma**2), i))
IID = (x.Sample((X(i),)), *MOMENTS)
INDEPENDENT = (x.Sample((X(i),), identical=False), *MOMENTS)
MEAN = x.Sum(X(i), i, x.ONE, n) / n
SUB_GAUSSIAN = (
    x.Sample((X(i),), identical=False),
    x.for_every(x.Every(holds(E(x.E ** (s * X(i))), "<=", x.E ** (s**2 * sigma**2 / 2)), s), i),
    holds(t, ">", 0),
)
TAIL = P(holds(x.Sum(X(i), i, x.ONE, n), ">=", t))
w, best, z, g = vector("w"), vector("v"), vector("z"), random_vector("g")
CONVEX = (
    x.Trait(f(z), z, None, "strongly convex", mu),
    x.Every(holds(f(best), "<=", f(z)), z),
    holds(eta, ">", 0),
)
SGD = (*CONVEX, holds(E(g), "=", x.Prime(f(w))), holds(E(x.Norm(g) ** 2), "<=", G**2))
AFTER, BEFORE = E(x.Norm(w - eta * g - best) ** 2), x.Norm(w - best) ** 2
w_k, w_next, g_k = random_vector("w_{#}", k), random_vector("w_{#}", k + 1), random_vector("g_{#}", k)
PAST = (x.Past("F_{#}", (k,), (w_k,)),)
ITERATION = (*CONVEX, holds(w_next, "=", w_k - eta * g_k), holds(E(g_k, PAST), "=", x.Prime(f(w_k))))
NEXT, NOW = E(x.Norm(w_next - best) ** 2, PAST), x.Norm(w_k - best) ** 2
NOISE = eta**2 * E(x.Norm(g_k) ** 2, PAST)
EVERY_STEP = (*CONVEX, x.ForAll(ITERATION[-2], k, x.ONE, x.INFINITY), ITERATION[-1], holds(k, ">=", 1))
WHITE = (holds(E(g), "=", x.Filled(0, x.vector(d))), holds(x.Covariance(g), "=", sigma**2 * x.Identity(d)))

STEPS = {
    "Bayes": (SPAM, P(A, (B,)), "=", "9/11", "9/10"),
    "inclusion and exclusion": (OVERLAP, P(x.Or((A, B))), "=", "0.8", "0.9"),
    "union bound": (RARE, UNION, "<=", t, t / n),
    "variance of a mean": (IID, x.Covariance(MEAN), "=", sigma**2 / n, sigma**2 / n**2),
    "the same without one law": (INDEPENDENT, x.Covariance(MEAN), "=", sigma**2 / n, sigma**2),
    "one law": (IID, E(X(1) ** 3), "=", E(X(2) ** 3), mu**3 + 3 * mu * sigma**2),
    "dependent terms": (MOMENTS, x.Covariance(MEAN), "<=", sigma**2, sigma**2 / n),
    "Chernoff": (
        SUB_GAUSSIAN,
        TAIL,
        "<=",
        x.E ** (-(t**2) / (2 * n * sigma**2)),
        x.E ** (-(t**2) / (n * sigma**2)),
    ),
    "one step of SGD": (
        SGD,
        AFTER,
        "<=",
        (1 - eta * mu) * BEFORE + eta**2 * G**2,
        (1 - 3 * eta * mu) * BEFORE + eta**2 * G**2,
    ),
    "given the past": (
        ITERATION,
        NEXT,
        "<=",
        (1 - 2 * eta * mu) * NOW + NOISE,
        (1 - 3 * eta * mu) * NOW + NOISE,
    ),
    "each step of the iteration": (EVERY_STEP, NEXT, "<=", NOW + NOISE, NOW),
    "white noise": (WHITE, E(x.Norm(g) ** 2), "=", d * sigma**2, sigma**2),
}


def claim_of(facts, left, sign, right):
    return Claim(holds(left, sign, right), tuple(map(Fact, facts)))


@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
def test_the_true_step_has_a_witness_and_the_slip_a_counterexample(step):
    *start, right, wrong = step
    assert examine(claim_of(*start, right), Effort.CROSS_CHECK).finding in (
        Finding.AGREED,
        Finding.INCONCLUSIVE,
    )
    assert examine(claim_of(*start, wrong), Effort.SEARCH).finding is Finding.SEPARATED


def test_agreement_under_normal_laws_alone_is_not_a_test():
    assert examine(claim_of(SUB_GAUSSIAN, E(X(1) ** 3), "=", 0), Effort.SEARCH).finding is not Finding.AGREED


def test_a_counterexample_shows_the_values_that_have_the_stated_mean():
    Y = x.Random("Y")
    values = dict(
        exhibit(claim_of([holds(E(Y), "=", 7)], E(Y**2), "=", 49), Effort.SEARCH).counterexample.values
    )
    outcomes = map(Fraction, values["Y"].removeprefix("one of {").rstrip("}").split(", "))
    chances = map(Fraction, values["their probabilities"].strip("()").split(", "))
    assert sum(value * chance for value, chance in zip(outcomes, chances, strict=True)) == 7
