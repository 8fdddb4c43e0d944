"""Corpus cases as plain SymPy states them: each function returns left minus right, or an inequality.

The true cases were sorted by id and shuffled with seed 0. These are the first that SymPy can state. Those
passed over need an abstract density, `∝`, an implication, a conditional expectation, a function of a vector,
a family of vectors, a random vector of symbolic size or an equation as an assumption.
"""

import sympy as s
from sympy import stats
from sympy.stats.rv import RandomSymbol

N, D, M, T, K, J = s.symbols("N D M T K J", integer=True, positive=True)
i, j, k, m, n = s.symbols("i j k m n", integer=True)
a, t, u, x, mu = s.symbols("a t u x mu", real=True)
p, y, alpha, beta, sigma, rate = s.symbols("p y alpha beta sigma lambda", positive=True)
xs, rs = s.IndexedBase("x", real=True), s.IndexedBase("r", real=True)
half = s.Rational(1, 2)
STATEMENTS = {}


def case(name):
    return lambda function: STATEMENTS.setdefault(name, function)


def logistic(value):
    return 1 / (1 + s.exp(-value))


def normal(value, mean, variance):
    return s.exp(-((value - mean) ** 2) / (2 * variance)) / s.sqrt(2 * s.pi * variance)


def vector(name, size=D):
    return s.MatrixSymbol(name, size, 1)


@case("sums-binomial-first-moment")
def _():
    return s.Sum(m * s.binomial(N, m) * p**m * (1 - p) ** (N - m), (m, 0, N)) - N * p


@case("sums-bernoulli-likelihood")
def _():
    total = s.Sum(xs[i], (i, 1, N))
    return s.Product(p ** xs[i] * (1 - p) ** (1 - xs[i]), (i, 1, N)) - p**total * (1 - p) ** (N - total)


@case("traps-uniform-negative-power")
def _():
    return stats.Expectation(stats.Uniform("U", 0, 1) ** s.Rational(-99, 100)) - 100


@case("inequalities-two-term-means")
def _():
    first, second = s.symbols("a b", nonnegative=True)
    return s.sqrt(first * second) <= (first + second) / 2


@case("matrix-rank-one-determinant")
def _():
    A, left, right = s.MatrixSymbol("A", D, D), vector("u"), vector("v")
    return s.Determinant(A + left * right.T) - (1 + s.Trace(right.T * A**-1 * left)) * s.Determinant(A)


@case("scalar-bernoulli-exponential-family")
def _():
    return p**x * (1 - p) ** (1 - x) - (1 - p) * s.exp(x * s.log(p / (1 - p)))


@case("errata-tanh-via-logistic-a")
def _():
    return (s.exp(t) - s.exp(-t)) / (s.exp(t) + s.exp(-t)) - (2 * logistic(2 * t) - 1)


@case("gradients-gp-marginal-likelihood")
def _():
    kernel, targets = s.MatrixSymbol("K", N, N), vector("y", N)
    C = p * kernel + sigma**2 * s.Identity(N)
    weights = C**-1 * targets
    likelihood = -s.Trace(targets.T * weights) / 2 - s.log(s.Determinant(C)) / 2
    return s.Derivative(likelihood, p) - s.Trace((weights * weights.T - C**-1) * kernel) / 2


@case("expectations-stein-rectifier")
def _():
    X = stats.Normal("X", mu, sigma)
    return stats.Covariance(X, s.Max(X, 0)) - sigma**2 * (1 + s.erf(mu / sigma / s.sqrt(2))) / 2


@case("structures-bernoulli-sample-likelihood")
def _():
    # No assumption says "0 or 1"; a label is written as an indicator.
    label = s.KroneckerDelta(rs[n], 1)
    left = logistic(xs[n]) ** label * (1 - logistic(xs[n])) ** (1 - label)
    return s.Product(left, (n, 1, N)) - s.Product(logistic((2 * label - 1) * xs[n]), (n, 1, N))


@case("errata-quadratic-gradient-a")
def _():
    B, point, c = s.MatrixSymbol("B", N, N), vector("u", N), vector("c", N)
    H = B + B.T
    return (half * point.T * H * point - c.T * point).diff(point) - (H * point - c)


@case("traps-lognormal-mean")
def _():
    return stats.Expectation(s.exp(8 * stats.Normal("X", 0, 1))) - s.exp(32)


@case("errata-variance-of-sum-a")
def _():
    U, V = RandomSymbol(s.Symbol("U")), RandomSymbol(s.Symbol("V"))
    return stats.Variance(U + V) - stats.Variance(U) - stats.Variance(V) - 2 * stats.Covariance(U, V)


@case("matrix-centering-form")
def _():
    values = vector("y", N)
    mean = s.Sum(values[j, 0], (j, 0, N - 1)) / N
    form = values.T * (s.Identity(N) - s.OneMatrix(N, N) / N) * values
    return form[0, 0] - s.Sum((values[i, 0] - mean) ** 2, (i, 0, N - 1))


@case("structures-block-elimination")
def _():
    A, B, E = s.MatrixSymbol("A", N, N), s.MatrixSymbol("B", N, M), s.MatrixSymbol("D", M, M)
    C, gain = s.MatrixSymbol("C", M, N), s.MatrixSymbol("K", M, N)
    elimination = s.BlockMatrix([[s.Identity(N), s.ZeroMatrix(N, M)], [-gain, s.Identity(M)]])
    eliminated = s.BlockMatrix([[A, B], [C - gain * A, E - gain * B]])
    return s.block_collapse(elimination * s.BlockMatrix([[A, B], [C, E]]) - eliminated)


@case("sums-discounted-return-shift")
def _():
    return s.Sum(p**k * rs[k], (k, 0, T)) - rs[0] - p * s.Sum(p**k * rs[k + 1], (k, 0, T - 1))


@case("scalar-tanh-squashing-jacobian")
def _():
    return s.log(1 - s.tanh(u) ** 2) - 2 * (s.log(2) - u - s.log(1 + s.exp(-2 * u)))


@case("calculus-box-cox-limit")
def _():
    return s.Limit((y**t - 1) / t, t, 0, "+-") - s.log(y)


@case("expectations-vae-kl-term")
def _():
    z = mu + sigma * stats.Normal("epsilon", 0, 1)
    mean = stats.Expectation(s.log(normal(z, 0, 1)) - s.log(normal(z, mu, sigma**2)))
    return mean - (1 + s.log(sigma**2) - mu**2 - sigma**2) / 2


@case("calculus-poisson-gamma-mixture")
def _():
    poisson = rate**K * s.exp(-rate) / s.factorial(K)
    prior = beta**alpha / s.gamma(alpha) * rate ** (alpha - 1) * s.exp(-beta * rate)
    count = s.gamma(K + alpha) / (s.factorial(K) * s.gamma(alpha))
    mixture = count * (beta / (1 + beta)) ** alpha * (1 / (1 + beta)) ** K
    return s.Integral(poisson * prior, (rate, 0, s.oo)) - mixture


@case("calculus-gaussian-entropy")
def _():
    density = normal(x, mu, sigma**2)
    return -s.Integral(density * s.log(density), (x, -s.oo, s.oo)) - (1 + s.log(2 * s.pi * sigma**2)) / 2


@case("traps-reciprocal-log-telescope")
def _():
    return s.Sum(1 / s.log(n) - 1 / s.log(n + 1), (n, 2, s.oo)) - 1 / s.log(2)


@case("sums-sequential-mean")
def _():
    mean = s.Sum(xs[n], (n, 1, N)) / N
    return s.Sum(xs[n], (n, 1, N + 1)) / (N + 1) - mean - (xs[N + 1] - mean) / (N + 1)


@case("inequalities-second-moment-bound")
def _():
    X = RandomSymbol(s.Symbol("X", real=True))
    return stats.Expectation(X**2) >= stats.Expectation(X) ** 2


@case("traps-fresnel-sine")
def _():
    return s.Integral(s.sin(x**2), (x, 0, s.oo)) - s.sqrt(s.pi / 8)


@case("errata-bias-correction-sum-a")
def _():
    return s.Sum(p**j, (j, 0, N - 1)) - (1 - p**N) / (1 - p)


@case("traps-decimal-tenths")
def _():
    return 10**17 * (s.Rational(1, 10) * x + s.Rational(2, 10) * x - s.Rational(3, 10) * x)


@case("inequalities-diagonal-gaussian-kl")
def _():
    scale = s.IndexedBase("sigma", positive=True)
    return s.Sum(xs[j] ** 2 + scale[j] ** 2 - 1 - s.log(scale[j] ** 2), (j, 1, J)) / 2 >= 0


@case("calculus-binomial-rare-events")
def _():
    chance = s.binomial(N, K) * (rate / N) ** K * (1 - rate / N) ** (N - K)
    return s.Limit(chance, N, s.oo) - rate**K * s.exp(-rate) / s.factorial(K)


@case("calculus-uniform-entropy")
def _():
    # The upper limit is written as a + p, which says that it is above a.
    return -s.Integral(1 / p * s.log(1 / p), (x, a, a + p)) - s.log(p)
