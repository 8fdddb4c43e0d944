"""Each subject of the prover can be reached from a script: a true step is proved, and its slip is refuted.

Each derivation takes `slip`, which is 0 for the true step and 1 for the false one.
"""

import pytest
import sympy as sp
import sympy.stats as st
from sympy import Derivative, Eq, Identity, Integral, Limit, Product, Q, Sum, Trace, det, exp, log, oo, sqrt

import symverify as sv
from symverify import KL, Cov, Entry, Expectation, ForAll, Norm, Normal, Random, Var
from symverify.check import judge
from tests.script.writing import A, B, D, N, X, a, b, c, data, h, m, n, r, s, steps_of, v, w, y

f, p, q = sp.Function("f"), sv.Density("p"), sv.Density("q")
Y, Z = Random("Y"), Random("Z")
z, label = sp.Symbol("z", complex=True), sv.Binary("t")
g = Random("g", Normal(w, A))
CASES = {}


def case(function):
    CASES[function.__name__] = function


@case
def roots(d, slip):
    d.claim(Eq(sqrt(a**2 * s**2), (a if slip else abs(a)) * s))


@case
def trigonometry(d, slip):
    d.claim(Eq(sp.sin(a + b), sp.sin(a) * sp.cos(b) + (-1) ** slip * sp.cos(a) * sp.sin(b)))


@case
def special_functions(d, slip):
    d.claim(Eq(sv.softplus(a) - sv.softplus(-a) + sp.gamma(N + 1), a + sp.factorial(N + slip)))


@case
def choices(d, slip):
    d.claim(Eq(sp.Piecewise((a, a > b), (b, True)), b + sv.ReLU(a - b + slip)))


@case
def binary_variables(d, slip):
    d.claim(Eq(label**2, label + slip))


@case
def complex_numbers(d, slip):
    d.claim(Eq(z * (z if slip else sp.conjugate(z)), abs(z) ** 2))


@case
def triangular_sums(d, slip):
    d.claim(Eq(Sum(y[n] * r[m], (m, 1, n), data), Sum(y[n] * r[m], (n, m + slip, N), (m, 1, N))))


@case
def restricted_sums(d, slip):
    pairs = Sum(Sum(y[n] * y[m], (m, 1, N), where=m != n), data)
    d.claim(Eq(pairs, Sum(y[n], data) ** 2 - (1 + slip) * Sum(y[n] ** 2, data)))


@case
def closed_forms(d, slip):
    d.claim(Eq(Sum(n, data), N * (N + 1 - slip) / 2))


@case
def logarithms_of_products(d, slip):
    d.claim(Eq(log(Product(s * r[n], data)), (1 if slip else N) * log(s) + Sum(log(r[n]), data)))


@case
def entries_from_zero(d, slip):
    d.claim(Eq(w.T * v, Sum(w[n] * v[n], (n, slip, D - 1))))


@case
def declared_properties(d, slip):
    d.assume(Q.symmetric(A) if slip else Q.orthogonal(A))
    d.claim(Eq(Norm(A * w), Norm(w)))


@case
def properties_of_a_family(d, slip):
    S = sv.MatrixFamily("S", D, D)
    d.assume(ForAll(Q.symmetric(S[n]), (n, 1 + slip, N)))
    d.claim(Eq(Sum(S[n], data).T, Sum(S[n], data)))


@case
def determinants(d, slip):
    d.claim(Eq(det(Identity(D) + w * v.T), 1 + (w if slip else v).T * w))


@case
def blocks(d, slip):
    both = sp.BlockMatrix([[A, 0], [0, B]]) * sp.BlockMatrix([[w], [v]])
    d.claim(Eq(both, sp.BlockMatrix([[A * w], [B * (w if slip else v)]])))


@case
def hadamard_products(d, slip):
    d.claim(Eq(sp.diag(w) * v, sp.hadamard_product(w, w if slip else v)))


@case
def derivatives_by_a_matrix(d, slip):
    d.claim(Eq(Derivative(log(det(A)), A), A**-1 if slip else A.T**-1))


@case
def hessians(d, slip):
    d.claim(Eq(sp.hessian(w.T * A * w, w), A + (A if slip else A.T)))


@case
def jacobians(d, slip):
    d.claim(Eq(sp.Matrix([a * b, a]).jacobian([a, b]), sp.Matrix([[b, a], [1, slip]])))


@case
def the_chain_rule(d, slip):
    d.claim(Eq(Derivative(f(v.T * w), w), sv.Prime(f(v.T * w)) * (w if slip else v)))


@case
def expansions(d, slip):
    d.claim(Eq(exp(h), 1 + h + sp.O(h ** (2 + slip))))


@case
def equivalences(d, slip):
    d.given(Eq(a, b))
    d.iff(Eq(a**2, b**2) if slip else Eq(s * a, s * b))


@case
def gaussian_vectors(d, slip):
    d.claim(Eq(Expectation(g.T * B * g), Trace(B * A) + (1 - slip) * w.T * B * w))


@case
def samples(d, slip):
    count = Random("k", [n], sv.Poisson(s))
    d.claim(Eq(Var(Sum(count[n], data)), N ** (1 + slip) * s))


@case
def sympys_random_variables(d, slip):
    d.claim(Eq(st.variance(st.Normal("u", a, s) + st.Gamma("k", 3, s)), 4 * s ** (2 - slip)))


@case
def independence(d, slip):
    if not slip:
        d.assume(sv.Independent(Y, Z))
    d.claim(Eq(Cov(Y + Z, Z), Var(Z)))


@case
def conditional_expectations(d, slip):
    d.claim(Eq(Var(Y), Expectation(Var(Y | Z)) + (1 - slip) * Var(Expectation(Y | Z))))


@case
def bayes_rule(d, slip):
    d.start(p(a | b))
    d.propto(p(b | a) * p(b if slip else a))


@case
def conditional_independence(d, slip):
    d.assume(sv.Independent(a, b) if slip else sv.Independent(a, b | c))
    d.claim(Eq(p(a | b, c), p(a | c)))


@case
def divergences(d, slip):
    d.claim(Eq(KL(q(a), p(a)), -Expectation(log(p(a) / q(a)), under=(p if slip else q)(a))))


@case
def the_score_function(d, slip):
    model = sv.Density("p", c)
    d.claim(Eq(Expectation(Derivative(log(model(a)), c), under=model(a)), slip))


@case
def integrals(d, slip):
    d.claim(Eq(Integral(exp(-s * a**2), (a, -oo, oo)), sqrt((1 + slip) * sp.pi / s)))


@case
def antiderivatives(d, slip):
    d.claim(Eq(Integral(a * exp(a), a), (a - 1 + slip) * exp(a)))


@case
def limits(d, slip):
    d.claim(Eq(Limit(sp.sin(2 * a) / a, a, 0), 2 - slip))


@case
def series(d, slip):
    d.claim(Eq(Sum(a**n / sp.factorial(n), (n, slip, oo)), exp(a)))


@case
def inequalities(d, slip):
    d.claim(log(s) <= s - 1 - slip)


@case
def cauchy_schwarz(d, slip):
    d.claim((1 + slip) * (w.T * v) ** 2 <= Norm(w) ** 2 * Norm(v) ** 2)


@case
def entries_of_products(d, slip):
    d.claim(Eq(Entry(X * A, n, m), sv.Row(X, n) * (sv.Row(A, m).T if slip else sv.Column(A, m))))


@case
def kronecker_products(d, slip):
    d.claim(Eq(sv.Vec(A * B * A), sp.KroneckerProduct(A if slip else A.T, A) * sv.Vec(B)))


@case
def statements_about_all_reals(d, slip):
    d.assume(ForAll(f(a) >= a, (a, 0, oo)))
    d.claim(f(b**2) >= (1 + slip) * b**2)


@case
def claims_over_a_range(d, slip):
    d.claim(ForAll(n * (N - n) >= 0, (n, -slip, N)))


@case
def indices_with_a_range(d, slip):
    index = sp.Idx("k", (1, N + slip))
    d.claim(index <= N)


@case
def convex_functions(d, slip):
    d.assume((sv.Concave if slip else sv.Convex)(f(w), w))
    d.claim(f((w + v) / 2) <= (f(w) + f(v)) / 2)


@case
def smooth_functions(d, slip):
    d.assume(sv.Smooth(f(w), w, s))
    d.claim(f(v - sv.Prime(f(v)) / s) <= f(v) - Norm(sv.Prime(f(v))) ** 2 / ((2 - slip) * s))


@case
def recurrences(d, slip):
    d.given(ForAll(Eq(y[n + 1], a * y[n]), (n, 0, oo)))
    d.hence(Eq(y[N], a ** (N + slip) * y[0]))


@case
def events(d, slip):
    first, second = sv.Event("A"), sv.Event("B")
    both = sv.Probability(first, second) * sv.Probability(first if slip else second)
    d.claim(Eq(sv.Probability(first | second), sv.Probability(first) + sv.Probability(second) - both))


@case
def optima(d, slip):
    d.claim(Eq(sv.ArgMin(s * a**2 - b * a, a), b / ((2 - slip) * s)))


@case
def the_loewner_order(d, slip):
    d.assume(Q.symmetric(A), A << s * Identity(D))
    d.claim(w.T * A * w <= s / (1 + slip) * Norm(w) ** 2)


@case
def roots_of_an_equation(d, slip):
    d.given(Eq(a**2, a + 2))
    d.hence(Eq(a, 2) | Eq(a, 1 if slip else -1))


@case
def orders_of_growth(d, slip):
    d.claim(Eq(N / (N + 1), 1 + sp.O(1 / N ** (1 + slip), (N, oo))))


@case
def monotone_and_lipschitz_functions(d, slip):
    d.assume((sv.Decreasing if slip else sv.Increasing)(f(a), a), sv.Lipschitz(f(a), a, s))
    d.claim(f(b + 1) >= f(b))


@case
def strongly_convex_functions(d, slip):
    d.assume(sv.StronglyConvex(f(w), w, s), sv.Minimises(v, f(w), w))
    d.claim(f(w) >= f(v) + s / (2 - slip) * Norm(w - v) ** 2)


@case
def suprema(d, slip):
    d.claim(Eq(sv.Supremum(a * b - a**2, a), b**2 / (4 - slip)))


@case
def unions_of_events(d, slip):
    failure = sv.EventFamily("A")
    union, total = sv.Probability(sv.Exists(failure[n], data)), Sum(sv.Probability(failure[n]), data)
    d.claim(union >= total if slip else union <= total)


@case
def samples_of_any_distribution(d, slip):
    draw = Random("Y", [n])
    d.assume(sv.IID(draw[n]), ForAll(Eq(Var(draw[n]), s), n))
    d.claim(Eq(Var(Sum(draw[n], data)), N ** (1 + slip) * s))


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize(("slip", "verdict"), [(0, "proved"), (1, "refuted")])
def test_a_subject_is_within_reach(name, slip, verdict):
    function = CASES[name]
    judgement = judge(steps_of(lambda d: function(d, slip))[-1])
    assert judgement.verdict == verdict, judgement.message
