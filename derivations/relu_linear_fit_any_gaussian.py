"""The best affine approximation of a ReLU network with one hidden layer, for inputs from any Gaussian."""

from sympy import MatrixSymbol, Q, diag, sqrt, symbols

from symverify import (
    Cov,
    Entry,
    Expectation,
    Normal,
    Random,
    ReLU,
    Row,
    Stack,
    derivation,
    main,
    normal_cdf,
    normal_pdf,
)

D, H, K, j = symbols("D H K j", integer=True, positive=True)
W1, b1 = MatrixSymbol("W1", H, D), MatrixSymbol("b1", H, 1)
W2, b2 = MatrixSymbol("W2", K, H), MatrixSymbol("b2", K, 1)
mu, Sigma, v = MatrixSymbol("mu", D, 1), MatrixSymbol("Sigma", D, D), MatrixSymbol("v", D, 1)
x = Random("x", Normal(mu, Sigma))


@derivation
def best_affine_fit(d):
    """Each unit's input is Gaussian, with mean $m$ and standard deviation $s$."""
    d.assume(Q.positive_definite(Sigma))
    units = (j, 1, H)
    f = d.define("f", v, W2 * ReLU(W1*v + b1) + b2)
    m = d.define("m", [j], Row(W1, j) * mu + Entry(b1, j))
    s = d.define("s", [j], sqrt(Row(W1, j) * Sigma * Row(W1, j).T))
    active = d.define("p", Stack(normal_cdf(m[j] / s[j]), units))
    hidden = d.define("h", Stack(m[j] * normal_cdf(m[j] / s[j]) + s[j] * normal_pdf(m[j] / s[j]), units))
    A = d.define("A", W2 * diag(active) * W1)
    c = d.define("c", W2*hidden + b2 - A*mu)

    d.start(Expectation(f(x)))
    d.eq(W2 * Expectation(ReLU(W1*x + b1)) + b2)
    d.eq(W2*hidden + b2, "the mean of a rectified Gaussian")

    d.start(Cov(f(x), x))
    d.eq(W2 * Cov(ReLU(W1*x + b1), x))
    d.eq(W2 * diag(active) * W1 * Sigma, "Stein's lemma")
    d.eq(A*Sigma)

    d.start(Expectation(f(x) - A*x - c))
    d.eq(Expectation(f(x)) - A*mu - c)
    d.eq(0)

    d.start(Expectation((f(x) - A*x - c) * x.T))
    d.eq(Cov(f(x), x) - A*Sigma, "the error has mean zero")
    d.eq(0, "so it is orthogonal to the input too, and the fit is the least-squares one")
    return f, A, c


if __name__ == "__main__":
    main()
