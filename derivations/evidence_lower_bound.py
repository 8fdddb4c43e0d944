"""The evidence lower bound of variational inference, for any model p and any approximate posterior q."""

from sympy import log, symbols

from symverify import KL, Density, Expectation, derivation, main

x, z = symbols("x z")
p, q = Density("p"), Density("q")


@derivation
def evidence_lower_bound(d):
    """The bound falls short of the log evidence by the divergence of the posterior from $q$."""
    L = d.define(r"\mathcal{L}", Expectation(log(p(x, z) / q(z | x)), under=q(z | x)))

    d.start(log(p(x)))
    d.eq(Expectation(log(p(x)), under=q(z | x)), "the evidence is free of $z$")
    d.eq(Expectation(log(p(x, z) / p(z | x)), under=q(z | x)), "product rule")
    d.eq(Expectation(log(p(x, z) / q(z | x)) + log(q(z | x) / p(z | x)), under=q(z | x)))
    d.eq(L + KL(q(z | x), p(z | x)))
    d.ge(L, "a divergence is never negative", label="bound")
    return L


@derivation
def reconstruction_and_regularisation(d):
    """The form in which a variational autoencoder is trained."""
    L = d.use(evidence_lower_bound)

    d.start(L)
    d.eq(Expectation(log(p(x | z) * p(z) / q(z | x)), under=q(z | x)), "product rule")
    d.eq(Expectation(log(p(x | z)), under=q(z | x)) - KL(q(z | x), p(z)))


if __name__ == "__main__":
    main()
