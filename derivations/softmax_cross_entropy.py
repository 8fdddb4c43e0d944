"""The gradient of the cross-entropy of a softmax is the prediction minus the target."""

from sympy import Derivative, Eq, KroneckerDelta, MatrixSymbol, Sum, exp, log, symbols

from symverify import Entry, Stack, derivation, main

K, i, j, k = symbols("K i j k", integer=True, positive=True)
z, t = MatrixSymbol("z", K, 1), MatrixSymbol("t", K, 1)


@derivation
def softmax_jacobian(d):
    """How each probability moves with each logit."""
    Z = d.define("Z", Sum(exp(Entry(z, k)), (k, 1, K)))
    p = d.define("p", [i], exp(Entry(z, i)) / Z)

    d.start(Derivative(p[i], Entry(z, j)))
    d.eq(exp(Entry(z, i)) * (KroneckerDelta(i, j) * Z - exp(Entry(z, j))) / Z**2, "quotient rule")
    d.eq(p[i] * (KroneckerDelta(i, j) - p[j]))
    return p


@derivation
def cross_entropy_gradient(d):
    """For targets that sum to one, whether one-hot or not."""
    p = d.use(softmax_jacobian)
    classes = (i, 1, K)
    d.assume(Eq(Sum(Entry(t, i), classes), 1))
    L = d.define("L", -Sum(Entry(t, i) * log(p[i]), classes))

    d.start(Derivative(L, Entry(z, j)))
    d.eq(-Sum(Entry(t, i) / p[i] * Derivative(p[i], Entry(z, j)), classes), "chain rule")
    d.eq(-Sum(Entry(t, i) * (KroneckerDelta(i, j) - p[j]), classes))
    d.eq(p[j] * Sum(Entry(t, i), classes) - Entry(t, j))
    d.eq(p[j] - Entry(t, j), "the targets sum to one")

    d.hence(Eq(Derivative(L, z), Stack(p[i], classes) - t))


if __name__ == "__main__":
    main()
