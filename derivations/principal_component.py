"""The direction of greatest variance is an eigenvector of the covariance, with the greatest eigenvalue."""

from sympy import Derivative, Eq, MatrixSymbol, Q, Sum, symbols

from symverify import MaxEigenvalue, Maximum, VectorFamily, derivation, main

N, D, n = symbols("N D n", integer=True, positive=True)
lam = symbols("lambda", real=True)
u, S = MatrixSymbol("u", D, 1), MatrixSymbol("S", D, D)
x = VectorFamily("x", D)
data = (n, 1, N)


@derivation
def projected_variance(d):
    """The variance of the data along $u$ is a quadratic form in their covariance."""
    mean = d.define("x_bar", 1/N * Sum(x[n], data))
    covariance = d.define("S", 1/N * Sum((x[n] - mean) * (x[n] - mean).T, data))

    d.start(1/N * Sum((u.T*x[n] - u.T*mean)**2, data))
    d.eq(u.T * covariance * u)


@derivation
def principal_component(d):
    """A multiplier keeps $u$ of unit length, and turns out to be the variance itself."""
    d.assume(Q.symmetric(S))
    J = d.define("J", u, u.T*S*u + lam * (1 - u.T*u))

    d.start(Derivative(J(u), u))
    d.simplify()

    d.given(Eq(u.T*u, 1), "the constraint")
    d.given(Eq(Derivative(J(u), u), 0), "at a stationary point")
    d.hence(Eq(S*u, lam*u), "an eigenvector", label="eigenvector")
    d.hence(Eq(u.T*S*u, lam), "its eigenvalue is the variance")
    d.hence(lam <= MaxEigenvalue(S))


@derivation
def greatest_variance(d):
    """So the best direction is the eigenvector with the greatest eigenvalue."""
    d.assume(Q.symmetric(S))
    d.claim(Eq(Maximum(u.T*S*u, u, where=Eq(u.T*u, 1)), MaxEigenvalue(S)))


if __name__ == "__main__":
    main()
