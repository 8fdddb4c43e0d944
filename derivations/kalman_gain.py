"""The Kalman gain is the linear update that leaves the least mean squared error."""

from sympy import Derivative, Eq, Identity, MatrixSymbol, Q, Trace, symbols

from symverify import Normal, Random, Var, derivation, main

n, m = symbols("n m", integer=True, positive=True)
P, R = MatrixSymbol("P", n, n), MatrixSymbol("R", m, m)
H, K = MatrixSymbol("H", m, n), MatrixSymbol("K", n, m)
prior = MatrixSymbol("x_hat_minus", n, 1)
x, v = Random("x", Normal(prior, P)), Random("v", Normal(0, R))


@derivation
def covariance_after_an_update(d):
    """Joseph's form, which holds for any gain."""
    d.assume(Q.positive_definite(P), Q.positive_definite(R))
    z = d.define("z", H*x + v)
    posterior = d.define("x_hat_plus", prior + K*(z - H*prior))
    P_plus = d.define("P_plus", K, (Identity(n) - K*H) * P * (Identity(n) - K*H).T + K*R*K.T)

    d.start(Var(x - posterior))
    d.eq(Var((Identity(n) - K*H) * (x - prior) - K*v))
    d.eq(P_plus(K), "the state and the noise are independent")
    return P_plus


@derivation
def kalman_gain(d):
    """Minimise the trace of the covariance."""
    d.assume(Q.positive_definite(P), Q.positive_definite(R))
    P_plus = d.use(covariance_after_an_update)
    S = d.define("S", H*P*H.T + R)

    d.start(Derivative(Trace(P_plus(K)), K))
    d.eq(Derivative(Trace(P) - 2*Trace(K*H*P) + Trace(K*S*K.T), K))
    d.eq(2*K*S - 2*P*H.T)

    d.given(Eq(Derivative(Trace(P_plus(K)), K), 0), "at the minimum")
    d.hence(Eq(K*S, P*H.T))
    d.hence(Eq(K, P*H.T * S**-1))

    d.start(P_plus(K))
    d.eq(P - K*H*P - P*H.T*K.T + K*S*K.T)
    d.eq((Identity(n) - K*H) * P, "only for this gain")


if __name__ == "__main__":
    main()
