"""Least squares projects the targets orthogonally onto the columns of the design matrix."""

from sympy import MatrixSymbol, symbols

from symverify import Norm, derivation, main

N, M = symbols("N M", integer=True, positive=True)
Phi, w = MatrixSymbol("Phi", N, M), MatrixSymbol("w", M, 1)
t, v = MatrixSymbol("t", N, 1), MatrixSymbol("v", N, 1)


@derivation
def orthogonal_projection(d):
    """$P$ maps every vector to a combination of the columns, and is idempotent and symmetric."""
    P = d.define("P", Phi * (Phi.T*Phi)**-1 * Phi.T)
    coefficients = d.define("v_tilde", (Phi.T*Phi)**-1 * Phi.T * v)

    d.start(P*v)
    d.eq(Phi*coefficients, "a combination of the columns")

    d.start(P**2)
    d.eq(Phi * (Phi.T*Phi)**-1 * Phi.T*Phi * (Phi.T*Phi)**-1 * Phi.T)
    d.eq(P, "the middle factors cancel", label="idempotent")

    d.start(P.T)
    d.eq(Phi * ((Phi.T*Phi)**-1).T * Phi.T)
    d.eq(P, "the inverse of a symmetric matrix is symmetric")
    return P


@derivation
def least_squares_is_the_projection(d):
    """The residual is orthogonal to the columns, so no other weights come closer to the targets."""
    P = d.use(orthogonal_projection)
    w_ML = d.define("w_ML", (Phi.T*Phi)**-1 * Phi.T * t)

    d.start(Phi*w_ML)
    d.eq(P*t, "the fit is the projection of the targets")

    d.start(Phi.T * (Phi*w_ML - t))
    d.eq(Phi.T*Phi * (Phi.T*Phi)**-1 * Phi.T*t - Phi.T*t)
    d.eq(0, "the residual is orthogonal to the columns")

    d.start(Norm(Phi*w - t)**2)
    d.eq(Norm((Phi*w_ML - t) + Phi*(w - w_ML))**2)
    d.eq(Norm(Phi*w_ML - t)**2 + 2*(w - w_ML).T * Phi.T * (Phi*w_ML - t) + Norm(Phi*(w - w_ML))**2)
    d.eq(Norm(Phi*w_ML - t)**2 + Norm(Phi*(w - w_ML))**2, "the cross term vanishes")
    d.ge(Norm(Phi*w_ML - t)**2)


if __name__ == "__main__":
    main()
