"""Ridge regression: its solution, that it is the minimum, and its dual form."""

from sympy import Derivative, Eq, Identity, MatrixSymbol, symbols

from symverify import Norm, derivation, main

N, D = symbols("N D", integer=True, positive=True)
lam = symbols("lambda", positive=True)
X, y, w = MatrixSymbol("X", N, D), MatrixSymbol("y", N, 1), MatrixSymbol("w", D, 1)


@derivation
def ridge_solution(d):
    """The gradient vanishes at one point only, whatever the rank of $X$."""
    J = d.define("J", w, 1/2 * Norm(X*w - y)**2 + lam/2 * Norm(w)**2)

    d.start(Derivative(J(w), w))
    d.eq(X.T * (X*w - y) + lam*w)
    d.eq((X.T*X + lam*Identity(D)) * w - X.T*y)

    d.given(Eq(Derivative(J(w), w), 0), "at the minimum")
    d.hence(Eq((X.T*X + lam*Identity(D)) * w, X.T*y))
    d.hence(Eq(w, (X.T*X + lam*Identity(D))**-1 * X.T*y), label="ridge")
    return J


@derivation
def ridge_minimum(d):
    """No other weights have a lower cost."""
    J = d.use(ridge_solution)
    w_hat = d.define("w_hat", (X.T*X + lam*Identity(D))**-1 * X.T*y)

    d.start(J(w))
    d.eq(J(w_hat) + 1/2 * Norm(X*(w - w_hat))**2 + lam/2 * Norm(w - w_hat)**2, "complete the square")
    d.ge(J(w_hat))
    return w_hat


@derivation
def ridge_dual_form(d):
    """With fewer points than features, it is cheaper to invert the Gram matrix."""
    w_hat = d.use(ridge_minimum)

    d.start(w_hat)
    d.eq(X.T * (X*X.T + lam*Identity(N))**-1 * y, "push-through identity")


if __name__ == "__main__":
    main()
