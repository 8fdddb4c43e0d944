"""Training a linear model on noisy inputs is, on average, training on clean ones with weight decay."""

from sympy import IndexedBase, MatrixSymbol, Sum, symbols

from symverify import Entry, Expectation, Norm, Normal, Random, derivation, main

N, D, n, i = symbols("N D n i", integer=True, positive=True)
sigma = symbols("sigma", positive=True)
w0, w = symbols("w0", real=True), MatrixSymbol("w", D, 1)
x, t = IndexedBase("x", real=True), IndexedBase("t", real=True)
epsilon = Random("epsilon", [n, i], Normal(0, sigma**2))
data, inputs = (n, 1, N), (i, 1, D)


@derivation
def expected_squared_error(d):
    """The noise adds a penalty on the weights, and none on the bias."""
    y = d.define("y", [n], w0 + Sum(Entry(w, i) * x[n, i], inputs))
    y_noisy = d.define("y_tilde", [n], w0 + Sum(Entry(w, i) * (x[n, i] + epsilon[n, i]), inputs))
    eta = d.define("eta", [n], Sum(Entry(w, i) * epsilon[n, i], inputs))

    d.start(Expectation(eta[n]))
    d.eq(0)

    d.start(Expectation(eta[n]**2))
    d.eq(sigma**2 * Sum(Entry(w, i)**2, inputs), "the noise on different inputs is independent")
    d.eq(sigma**2 * Norm(w)**2)

    d.start(Expectation(Sum((y_noisy[n] - t[n])**2, data)))
    d.eq(Sum(Expectation((y[n] - t[n] + eta[n])**2), data))
    d.eq(Sum((y[n] - t[n])**2 + 2*(y[n] - t[n]) * Expectation(eta[n]) + Expectation(eta[n]**2), data))
    d.eq(Sum((y[n] - t[n])**2, data) + N * sigma**2 * Norm(w)**2)
    return y, y_noisy


@derivation
def weight_decay(d):
    """The usual error function carries a half, and so does its penalty."""
    y, y_noisy = d.use(expected_squared_error)
    E_D = d.define("E_D", 1/2 * Sum((y[n] - t[n])**2, data))
    E_noisy = d.define("E_tilde_D", 1/2 * Sum((y_noisy[n] - t[n])**2, data))

    d.start(Expectation(E_noisy))
    d.eq(1/2 * (Sum((y[n] - t[n])**2, data) + N * sigma**2 * Norm(w)**2))
    d.eq(E_D + N * sigma**2 / 2 * Norm(w)**2)


if __name__ == "__main__":
    main()
