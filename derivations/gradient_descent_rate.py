"""After K steps of size 1/L on a smooth convex function, gradient descent is within O(1/K) of the least."""

from sympy import Eq, Function, MatrixSymbol, Sum, oo, symbols

from symverify import Convex, ForAll, Inner, Minimises, Norm, Prime, Smooth, VectorFamily, derivation, main

D, K = symbols("D K", integer=True, positive=True)
k = symbols("k", integer=True, nonnegative=True)
L = symbols("L", positive=True)
f, z, best = Function("f"), MatrixSymbol("z", D, 1), MatrixSymbol("x_star", D, 1)
x = VectorFamily("x", D)


@derivation
def gradient_descent_rate(d):
    """Each step lowers $f$, and comes closer to a minimiser in proportion to how high $f$ still is."""
    d.assume(Convex(f(z), z), Smooth(f(z), z, L), Minimises(best, f(z), z))
    gradient = Prime(f(x[k]))
    d.given(ForAll(Eq(x[k + 1], x[k] - gradient / L), (k, 0, oo)), "the iteration")

    d.start(f(x[k + 1]))
    d.le(f(x[k]) + Inner(gradient, x[k + 1] - x[k]) + L/2 * Norm(x[k + 1] - x[k])**2, "smoothness")
    d.eq(f(x[k]) - Norm(gradient)**2 / (2*L))
    d.le(f(best) + Inner(gradient, x[k] - best) - Norm(gradient)**2 / (2*L), "convexity")
    d.eq(f(best) + L/2 * (Norm(x[k] - best)**2 - Norm(x[k + 1] - best)**2), "complete the square")

    d.hence(f(x[k + 1]) <= f(x[k]), "no step goes up", label="descent")
    d.hence(f(x[k + 1]) - f(best) <= L/2 * (Norm(x[k] - best)**2 - Norm(x[k + 1] - best)**2))

    steps = (k, 0, K - 1)
    d.start(K * (f(x[K]) - f(best)))
    d.le(Sum(f(x[k]), (k, 1, K)) - K * f(best), "the last value is the least")
    d.eq(Sum(f(x[k + 1]) - f(best), steps))
    d.le(Sum(L/2 * (Norm(x[k] - best)**2 - Norm(x[k + 1] - best)**2), steps))
    d.eq(L/2 * (Norm(x[0] - best)**2 - Norm(x[K] - best)**2), "the sum telescopes")
    d.le(L/2 * Norm(x[0] - best)**2, "the rate, times $K$", label="rate")


if __name__ == "__main__":
    main()
