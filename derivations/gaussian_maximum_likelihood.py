"""The maximum-likelihood estimates of a Gaussian's mean and variance, and their bias."""

from sympy import Derivative, Eq, IndexedBase, Sum, log, pi, symbols

from symverify import Expectation, Normal, Random, Var, derivation, main

N, n = symbols("N n", integer=True, positive=True)
mu, sigma = symbols("mu", real=True), symbols("sigma", positive=True)
data = (n, 1, N)


@derivation
def maximum_likelihood_estimates(d):
    """The sample mean, and the mean squared deviation from it."""
    x = IndexedBase("x", real=True)
    L = d.define("ell", mu, sigma, Sum(log(Normal(mu, sigma**2).pdf(x[n])), data))
    mean = d.define("x_bar", 1/N * Sum(x[n], data))

    d.start(L(mu, sigma))
    d.eq(-N/2 * log(2*pi*sigma**2) - 1 / (2*sigma**2) * Sum((x[n] - mu)**2, data))

    d.start(Derivative(L(mu, sigma), mu))
    d.eq(1 / sigma**2 * Sum(x[n] - mu, data))
    d.eq(N / sigma**2 * (mean - mu))

    d.start(Derivative(L(mu, sigma), sigma**2))
    d.eq(-N / (2*sigma**2) + 1 / (2*sigma**4) * Sum((x[n] - mu)**2, data))

    d.given(Eq(Derivative(L(mu, sigma), mu), 0), "at the maximum")
    d.hence(Eq(mu, mean))

    d.given(Eq(Derivative(L(mu, sigma), sigma**2), 0), "at the maximum")
    d.hence(Eq(sigma**2, 1/N * Sum((x[n] - mu)**2, data)))
    d.eq(1/N * Sum((x[n] - mean)**2, data))


@derivation
def bias_of_the_estimates(d):
    """The estimate of the mean is unbiased. That of the variance is too small, by a factor $(N - 1)/N$."""
    x = Random("x", [n], Normal(mu, sigma**2))
    mean = d.define("mu_hat", 1/N * Sum(x[n], data))
    variance = d.define("v_hat", 1/N * Sum((x[n] - mean)**2, data))

    d.start(Expectation(mean))
    d.eq(1/N * Sum(Expectation(x[n]), data))
    d.eq(mu)

    d.start(Var(mean))
    d.eq(1 / N**2 * Sum(Var(x[n]), data), "the samples are independent")
    d.eq(sigma**2 / N)

    d.start(Expectation(variance))
    d.eq(1/N * Sum(Expectation(x[n]**2), data) - Expectation(mean**2))
    d.eq((mu**2 + sigma**2) - (mu**2 + sigma**2 / N))
    d.eq((N - 1)/N * sigma**2)

    d.hence(Eq(Expectation(N/(N - 1) * variance), sigma**2), "Bessel's correction")


if __name__ == "__main__":
    main()
