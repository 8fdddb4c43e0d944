"""The Kullback-Leibler divergence of one Gaussian from another."""

from sympy import MatrixSymbol, Q, Trace, det, log, symbols

from symverify import Expectation, Normal, Random, derivation, main


@derivation
def in_one_dimension(d):
    """The mean, under the first Gaussian, of the logarithm of the ratio of the densities."""
    mu0, mu1 = symbols("mu0 mu1", real=True)
    s0, s1 = symbols("sigma0 sigma1", positive=True)
    p, q = Normal(mu0, s0**2), Normal(mu1, s1**2)
    x = Random("x", p)

    d.start(Expectation(log(p.pdf(x) / q.pdf(x))))
    d.eq(log(s1/s0) - Expectation((x - mu0)**2) / (2*s0**2) + Expectation((x - mu1)**2) / (2*s1**2))
    d.eq(log(s1/s0) + (s0**2 + (mu0 - mu1)**2) / (2*s1**2) - 1/2)


@derivation
def in_any_dimension(d):
    """The same, with the mean of each quadratic form as a trace."""
    D = symbols("D", integer=True, positive=True)
    mu0, mu1 = MatrixSymbol("mu0", D, 1), MatrixSymbol("mu1", D, 1)
    S0, S1 = MatrixSymbol("Sigma0", D, D), MatrixSymbol("Sigma1", D, D)
    d.assume(Q.positive_definite(S0), Q.positive_definite(S1))
    p, q = Normal(mu0, S0), Normal(mu1, S1)
    x = Random("x", p)
    q0 = d.define("q0", (x - mu0).T * S0**-1 * (x - mu0))
    q1 = d.define("q1", (x - mu1).T * S1**-1 * (x - mu1))

    d.start(Expectation(q0))
    d.eq(Trace(S0**-1 * Expectation((x - mu0) * (x - mu0).T)))
    d.eq(D)

    d.start(Expectation(q1))
    d.eq(Trace(S1**-1 * S0) + (mu1 - mu0).T * S1**-1 * (mu1 - mu0))

    d.start(Expectation(log(p.pdf(x) / q.pdf(x))))
    d.eq(1/2 * (log(det(S1) / det(S0)) - Expectation(q0) + Expectation(q1)))
    d.eq(1/2 * (log(det(S1) / det(S0)) - D + Trace(S1**-1 * S0) + (mu1 - mu0).T * S1**-1 * (mu1 - mu0)))


if __name__ == "__main__":
    main()
