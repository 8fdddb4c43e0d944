"""Forty textbook derivatives, expectations and Gaussian integrals, chosen and worked by a model.

Each takes the `d` of a derivation, states what it assumes, and gives an expression and the textbook's result.
"""

from sympy import (
    Eq,
    Identity,
    IndexedBase,
    Integral,
    MatrixSymbol,
    Q,
    Sum,
    Trace,
    det,
    diag,
    diff,
    exp,
    hadamard_product,
    log,
    ones,
    oo,
    pi,
    sqrt,
    symbols,
    tanh,
)

from symverify import (
    Bernoulli,
    BinaryFamily,
    Entry,
    Expectation,
    Norm,
    Normal,
    Random,
    Stack,
    Var,
    VectorFamily,
    normal_cdf,
)

D, M, N, n, i, k = symbols("D M N n i k", integer=True, positive=True)
u, y0, mu0, p = symbols("u y mu p", real=True)
lam, sigma, theta, alpha = symbols("lambda sigma theta alpha", positive=True)
x, a, b, w, z, mu, m = (MatrixSymbol(name, D, 1) for name in ("x", "a", "b", "w", "z", "mu", "m"))
A, B, Z, S, Sigma = (MatrixSymbol(name, D, D) for name in ("A", "B", "Z", "S", "Sigma"))
c, t, v = (MatrixSymbol(name, M, 1) for name in "ctv")
W, V, R = MatrixSymbol("W", M, D), MatrixSymbol("V", D, M), MatrixSymbol("R", M, M)
X, y, Y, U = (
    MatrixSymbol("X", N, D),
    MatrixSymbol("y", N, 1),
    MatrixSymbol("Y", N, M),
    MatrixSymbol("U", N, M),
)
K, G = MatrixSymbol("K", N, N), MatrixSymbol("G", N, N)
xs, ts, ys = VectorFamily("x", D), BinaryFamily("t"), IndexedBase("y", real=True)
gaussian, centred = Random("g", Normal(mu, Sigma)), Random("g", Normal(0, Sigma))
density = Normal(mu, Sigma).pdf
data, space = (n, 1, N), (x, -oo, oo)


def definite(d, *matrices):
    d.assume(*(Q.positive_definite(matrix) for matrix in matrices))


def logistic(d):
    return d.define("sigma", u, 1 / (1 + exp(-u)))


def softmax(d, scores, size):
    return d.define(
        "s", Stack(exp(Entry(scores, i)) / Sum(exp(Entry(scores, k)), (k, 1, size)), (i, 1, size))
    )


def quadratic_form(d):
    return diff(x.T * A * x + b.T * x, x), (A + A.T) * x + b


def bilinear_form(d):
    return diff(c.T * W * x, W), c * x.T


def distance(d):
    d.assume(x != a)
    return diff(Norm(x - a), x), (x - a) / Norm(x - a)


def ridge_regression(d):
    cost = 1 / (2 * N) * Norm(X * w - y) ** 2 + lam / 2 * Norm(w) ** 2
    return diff(cost, w), 1 / N * X.T * (X * w - y) + lam * w


def generalised_least_squares(d):
    definite(d, K)
    return diff((y - X * w).T * K**-1 * (y - X * w), w, w), 2 * X.T * K**-1 * X


def trace_of_a_quadratic(d):
    return diff(Trace(W * A * W.T), W), W * (A + A.T)


def several_outputs(d):
    return diff(Norm(X * V - Y) ** 2, V), 2 * X.T * (X * V - Y)


def matrix_factorisation(d):
    return diff(1 / 2 * Norm(X - U * V.T) ** 2, V), (V * U.T - X.T) * U


def log_determinant(d):
    d.assume(det(Z) > 0)
    return diff(log(det(Z)), Z), (Z**-1).T


def trace_with_an_inverse(d):
    d.assume(Q.invertible(Z))
    return diff(Trace(A * Z**-1 * B), Z), -(Z**-1 * B * A * Z**-1).T


def logistic_regression(d):
    s = logistic(d)(w.T * xs[n])
    loss = -Sum(ts[n] * log(s) + (1 - ts[n]) * log(1 - s), data)
    return diff(loss, w), Sum((s - ts[n]) * xs[n], data)


def logistic_hessian(d):
    s = logistic(d)(w.T * xs[n])
    return diff(Sum(log(1 + exp(w.T * xs[n])), data), w, w), Sum(s * (1 - s) * xs[n] * xs[n].T, data)


def poisson_regression(d):
    rate = exp(w.T * xs[n])
    return diff(Sum(ys[n] * w.T * xs[n] - rate, data), w), Sum((ys[n] - rate) * xs[n], data)


def softmax_jacobian(d):
    s = softmax(d, z, D)
    return diff(s, z), diag(s) - s * s.T


def softmax_regression(d):
    d.assume(Eq(Sum(Entry(t, k), (k, 1, M)), 1))
    s = softmax(d, d.define("z", W * x), M)
    return diff(-Sum(Entry(t, k) * log(Entry(s, k)), (k, 1, M)), W), (s - t) * x.T


def hidden_layer(d):
    h = d.define("h", tanh(W * x))
    return diff(c.T * h, W), hadamard_product(c, ones(M, 1) - hadamard_product(h, h)) * x.T


def rayleigh_quotient(d):
    d.assume(x != 0, Q.symmetric(S))
    quotient = x.T * S * x / (x.T * x)
    return diff(quotient, x), 2 / (x.T * x) * (S * x - quotient * x)


def normalisation(d):
    d.assume(x != 0)
    return diff(x / Norm(x), x), 1 / Norm(x) * (Identity(D) - x * x.T / Norm(x) ** 2)


def likelihood_by_the_mean(d):
    definite(d, Sigma)
    return diff(Sum(log(density(xs[n])), data), mu), Sigma**-1 * Sum(xs[n] - mu, data)


def likelihood_by_the_covariance(d):
    definite(d, Sigma)
    result = -1 / 2 * Sigma**-1 + 1 / 2 * Sigma**-1 * (x - mu) * (x - mu).T * Sigma**-1
    return diff(log(density(x)), Sigma), result


def orthogonality_penalty(d):
    return diff(Norm(W.T * W - Identity(D)) ** 2, W), 4 * W * (W.T * W - Identity(D))


def low_rank_covariance(d):
    covariance = V * V.T + sigma**2 * Identity(D)
    return diff(log(det(covariance)), V), 2 * covariance**-1 * V


def gaussian_process(d):
    definite(d, K, G)
    C = d.define("C", K + theta * G)
    result = 1 / 2 * y.T * C**-1 * G * C**-1 * y - 1 / 2 * Trace(C**-1 * G)
    return diff(-1 / 2 * y.T * C**-1 * y - 1 / 2 * log(det(C)), theta), result


def second_moment(d):
    definite(d, Sigma)
    return Expectation(gaussian * gaussian.T), Sigma + mu * mu.T


def affine_image(d):
    definite(d, Sigma)
    return Var(W * gaussian + c), W * Sigma * W.T


def mean_of_a_quadratic(d):
    definite(d, Sigma)
    return Expectation((gaussian - a).T * A * (gaussian - a)), Trace(A * Sigma) + (mu - a).T * A * (mu - a)


def sample_variance(d):
    sample = Random("g", [n], Normal(mu0, sigma**2))
    mean = d.define("g_bar", 1 / N * Sum(sample[n], data))
    return Expectation(1 / N * Sum((sample[n] - mean) ** 2, data)), (N - 1) / N * sigma**2


def risk_of_least_squares(d):
    d.assume(Q.invertible(X.T * X))
    noise = Random("epsilon", Normal(0, sigma**2 * Identity(N)))
    estimate = d.define("w_hat", (X.T * X) ** -1 * X.T * (X * w + noise))
    return Expectation(Norm(estimate - w) ** 2), sigma**2 * Trace((X.T * X) ** -1)


def dropout(d):
    d.assume(0 < p < 1)
    kept, units = Random("r", [i], Bernoulli(p)), (i, 1, D)
    result = (y0 - p * w.T * x) ** 2 + p * (1 - p) * Sum(Entry(w, i) ** 2 * Entry(x, i) ** 2, units)
    return Expectation((y0 - Sum(kept[i] * Entry(w, i) * Entry(x, i), units)) ** 2), result


def generating_function(d):
    definite(d, Sigma)
    return Expectation(exp(a.T * gaussian)), exp(a.T * mu + 1 / 2 * a.T * Sigma * a)


def variance_of_a_quadratic(d):
    definite(d, Sigma)
    d.assume(Q.symmetric(A))
    return Var(gaussian.T * A * gaussian), 2 * Trace(A * Sigma * A * Sigma) + 4 * mu.T * A * Sigma * A * mu


def fourth_moment(d):
    definite(d, Sigma)
    outer = centred * centred.T
    return Expectation(outer * A * outer), Sigma * (A + A.T) * Sigma + Trace(A * Sigma) * Sigma


def fisher_information(d):
    definite(d, Sigma)
    score = diff(log(density(gaussian)), mu)
    return Expectation(score * score.T), Sigma**-1


def isotropic_integral(d):
    return Integral(exp(-alpha / 2 * Norm(x) ** 2), space), (2 * pi / alpha) ** (D / 2)


def integral_with_a_linear_term(d):
    definite(d, A)
    result = (2 * pi) ** (D / 2) / sqrt(det(A)) * exp(1 / 2 * b.T * A**-1 * b)
    return Integral(exp(-1 / 2 * x.T * A * x + b.T * x), space), result


def entropy(d):
    definite(d, Sigma)
    return -Integral(density(x) * log(density(x)), space), 1 / 2 * log(det(Sigma)) + D / 2 * (1 + log(2 * pi))


def divergence(d):
    definite(d, Sigma, S)
    result = 1 / 2 * (Trace(S**-1 * Sigma) + (m - mu).T * S**-1 * (m - mu) - D + log(det(S) / det(Sigma)))
    return Expectation(log(density(gaussian) / Normal(m, S).pdf(gaussian))), result


def overlap(d):
    definite(d, Sigma, S)
    return Integral(density(x) * Normal(m, S).pdf(x), space), Normal(m, Sigma + S).pdf(mu)


def marginal(d):
    definite(d, Sigma, R)
    result = Normal(W * mu + c, R + W * Sigma * W.T).pdf(v)
    return Integral(Normal(W * x + c, R).pdf(v) * density(x), space), result


def probit(d):
    definite(d, Sigma)
    return Expectation(normal_cdf(a.T * gaussian)), normal_cdf(a.T * mu / sqrt(1 + a.T * Sigma * a))


CASES = {
    name: case
    for name, case in list(globals().items())
    if getattr(case, "__module__", None) == __name__ and name not in ("definite", "logistic", "softmax")
}
