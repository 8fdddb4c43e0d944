"""One step of stochastic gradient descent lowers a smooth function on average, up to the gradient's noise."""

from sympy import Eq, Function, MatrixSymbol, symbols

from symverify import Expectation, Inner, Norm, Prime, Random, Smooth, derivation, main

D = symbols("D", integer=True, positive=True)
L, eta, sigma = symbols("L eta sigma", positive=True)
f, z, x = Function("f"), MatrixSymbol("z", D, 1), MatrixSymbol("x", D, 1)
g = Random("g", size=D)


@derivation
def stochastic_gradient_step(d):
    """From the point $x$, step along a random $g$ whose mean is the gradient."""
    gradient = Prime(f(x))
    d.assume(Smooth(f(z), z, L), eta <= 1/L)
    d.given(Eq(Expectation(g), gradient), "no bias")
    d.given(Expectation(Norm(g - gradient)**2) <= sigma**2, "bounded noise")

    d.start(Expectation(f(x - eta*g)))
    d.le(Expectation(f(x) - eta * Inner(gradient, g) + L * eta**2 / 2 * Norm(g)**2), "smoothness")
    d.eq(f(x) - eta * Norm(gradient)**2 + L * eta**2 / 2 * Expectation(Norm(g)**2))
    d.le(f(x) - eta * Norm(gradient)**2 + L * eta**2 / 2 * (Norm(gradient)**2 + sigma**2))
    d.le(f(x) - eta/2 * Norm(gradient)**2 + L * eta**2 * sigma**2 / 2, "the step is short", label="descent")


if __name__ == "__main__":
    main()
