"""The expected squared error of a prediction is squared bias, plus variance, plus noise."""

from sympy import Eq, symbols

from symverify import Expectation, Independent, Random, Var, derivation, main

f = symbols("f", real=True)
prediction, noise = Random("f_hat"), Random("epsilon")


@derivation
def bias_and_variance(d):
    """At one input: $f$ is the true value, and the prediction is random because the training set is."""
    d.assume(Eq(Expectation(noise), 0), Independent(prediction, noise))
    y = d.define("y", f + noise)
    average = d.define("f_bar", Expectation(prediction))

    d.start(Expectation((prediction - f)**2))
    d.eq(Expectation(((prediction - average) + (average - f))**2))
    d.eq(Var(prediction) + 2*(average - f) * Expectation(prediction - average) + (average - f)**2)
    d.eq((average - f)**2 + Var(prediction))

    d.start(Expectation((prediction - y)**2))
    d.eq(Expectation((prediction - f)**2) - 2*Expectation((prediction - f) * noise) + Expectation(noise**2))
    d.eq(Expectation((prediction - f)**2) + Var(noise), "the noise is independent, with mean zero")
    d.eq((average - f)**2 + Var(prediction) + Var(noise))
    d.ge(Var(noise), "no predictor does better than the noise")


if __name__ == "__main__":
    main()
