"""tanh is a rescaled logistic sigmoid, so networks built from either are the same family of functions."""

from sympy import IndexedBase, Sum, exp, symbols, tanh

from symverify import derivation, main

M, j = symbols("M j", integer=True, positive=True)
a, x, s, u0 = symbols("a x s u0", real=True)
u, mu = IndexedBase("u", real=True), IndexedBase("mu", real=True)


@derivation
def tanh_from_sigmoid(d):
    """Stretching and shifting the logistic sigmoid gives tanh."""
    sigma = d.define("sigma", a, 1 / (1 + exp(-a)))

    d.start(2*sigma(2*a) - 1)
    d.eq(2 / (1 + exp(-2*a)) - 1)
    d.eq((2 - 1 - exp(-2*a)) / (1 + exp(-2*a)), "common denominator")
    d.eq((1 - exp(-2*a)) / (1 + exp(-2*a)))
    d.eq((exp(a) - exp(-a)) / (exp(a) + exp(-a)), "multiply above and below by $e^a$")
    d.eq(tanh(a), label="tanh")
    return sigma


@derivation
def tanh_network_as_sigmoid_network(d):
    """A linear combination of tanh functions is a linear combination of sigmoids."""
    sigma = d.use(tanh_from_sigmoid)
    units = (j, 1, M)
    w0 = d.define("w0", u0 - Sum(u[j], units))
    w = d.define("w", [j], 2*u[j])

    d.start(u0 + Sum(u[j] * tanh((x - mu[j]) / (2*s)), units))
    d.eq(u0 + Sum(u[j] * (2*sigma((x - mu[j]) / s) - 1), units), "tanh from the sigmoid")
    d.eq(u0 - Sum(u[j], units) + Sum(2*u[j] * sigma((x - mu[j]) / s), units))
    d.eq(w0 + Sum(w[j] * sigma((x - mu[j]) / s), units))


if __name__ == "__main__":
    main()
