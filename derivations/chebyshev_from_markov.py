"""Chebyshev's inequality is Markov's, applied to the squared deviation."""

from sympy import Abs, symbols

from symverify import Expectation, Indicator, Probability, Random, Var, derivation, main

a, t = symbols("a t", positive=True)
X, Y = Random("X"), Random("Y")


@derivation
def markov(d):
    """A variable that is never negative is seldom far above its mean."""
    d.assume(Y >= 0)

    d.start(Probability(a <= Y))
    d.eq(Expectation(Indicator(a <= Y)))
    d.le(Expectation(Y / a), "the indicator is at most $Y/a$")
    d.eq(Expectation(Y) / a, label="markov")


@derivation
def chebyshev(d):
    """A variable is seldom many standard deviations from its mean."""
    mu = d.define("mu", Expectation(X))

    d.start(Probability(Abs(X - mu) >= t))
    d.eq(Probability((X - mu)**2 >= t**2), "square both sides")
    d.le(Expectation((X - mu)**2) / t**2, "Markov's inequality")
    d.eq(Var(X) / t**2, label="chebyshev")


if __name__ == "__main__":
    main()
