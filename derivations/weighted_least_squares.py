"""Least squares with a positive weight on each data point, and two ways to read the weights."""

from sympy import Derivative, Eq, IndexedBase, MatrixSymbol, Sum, diag, log, pi, symbols

from symverify import Normal, Stack, VectorFamily, const, derivation, main

N, M, n, c = symbols("N M n c", integer=True, positive=True)
r, t = IndexedBase("r", positive=True), IndexedBase("t", real=True)
w, phi = MatrixSymbol("w", M, 1), VectorFamily("phi", M)
data = (n, 1, N)


@derivation
def weighted_least_squares(d):
    """The gradient, the normal equations and their solution."""
    E = d.define("E", w, 1/2 * Sum(r[n] * (t[n] - w.T*phi[n])**2, data))
    Phi = d.define("Phi", Stack(phi[n].T, data))
    R = d.define("R", diag(Stack(r[n], data)))
    targets = d.define("t", Stack(t[n], data))

    d.start(Derivative(E(w), w))
    d.eq(-Sum(r[n] * (t[n] - w.T*phi[n]) * phi[n], data), "chain rule")
    d.eq(Sum(r[n] * phi[n] * phi[n].T, data) * w - Sum(r[n] * t[n] * phi[n], data))
    d.eq(Phi.T*R*Phi*w - Phi.T*R*targets)

    d.given(Eq(Derivative(E(w), w), 0), "at the minimum")
    d.hence(Eq(Phi.T*R*Phi*w, Phi.T*R*targets), "the normal equations", label="normal-equations")
    d.hence(Eq(w, (Phi.T*R*Phi)**-1 * Phi.T*R*targets))
    return E


@derivation
def weights_as_noise_precisions(d):
    """$E$ is the negative log-likelihood when each target has noise of variance one over its weight."""
    E = d.use(weighted_least_squares)
    d.vary(w)

    d.start(-Sum(log(Normal(w.T*phi[n], 1/r[n]).pdf(t[n])), data))
    d.eq(Sum(r[n]/2 * (t[n] - w.T*phi[n])**2 + 1/2 * log(2*pi / r[n]), data))
    d.eq(E(w) + 1/2 * Sum(log(2*pi / r[n]), data))
    d.eq(E(w) + const, "the last term is free of the parameters")


@derivation
def weights_as_copies(d):
    """A whole-number weight counts its point that many times in an unweighted sum of squares."""
    r = IndexedBase("r", integer=True, positive=True)
    E = d.define("E", w, 1/2 * Sum(r[n] * (t[n] - w.T*phi[n])**2, data))
    copies = (c, 1, r[n])

    d.start(E(w))
    d.eq(1/2 * Sum(Sum((t[n] - w.T*phi[n])**2, copies), data), "one term for each copy")


if __name__ == "__main__":
    main()
