"""The best affine approximation of a ReLU network with one hidden layer, for standard normal inputs."""

import numpy as np
from scipy.special import ndtr
from sympy import Identity, MatrixSymbol, diag, symbols

from symverify import (
    Entry,
    Expectation,
    Indicator,
    Norm,
    Normal,
    Random,
    ReLU,
    Row,
    Stack,
    derivation,
    main,
    monte_carlo,
    normal_cdf,
    normal_pdf,
)

D, H, K, j = symbols("D H K j", integer=True, positive=True)
w, b = MatrixSymbol("w", D, 1), symbols("b", real=True)
W1, b1 = MatrixSymbol("W1", H, D), MatrixSymbol("b1", H, 1)
W2, b2 = MatrixSymbol("W2", K, H), MatrixSymbol("b2", K, 1)
v = MatrixSymbol("v", D, 1)
x = Random("x", Normal(0, Identity(D)))


@derivation
def one_unit(d):
    """The mean of one unit, and its correlation with the input."""
    d.assume(w != 0)
    active = Indicator(w.T*x + b > 0)

    d.start(Expectation(x * ReLU(w.T*x + b)))
    d.eq(Expectation(active) * w, "Stein's lemma")
    d.eq(normal_cdf(b / Norm(w)) * w)

    d.start(Expectation(ReLU(w.T*x + b)))
    d.eq(b * Expectation(active) + Expectation(w.T*x * active))
    d.eq(b * normal_cdf(b / Norm(w)) + Norm(w) * normal_pdf(b / Norm(w)))


@derivation
def best_affine_fit(d):
    """The error of the fit is orthogonal to the constants and to the input, so its mean square is least."""
    d.use(one_unit)
    units = (j, 1, H)
    f = d.define("f", v, W2 * ReLU(W1*v + b1) + b2)
    s = d.define("s", [j], Norm(Row(W1, j)))
    alpha = d.define("alpha", [j], Entry(b1, j) / s[j])
    A = d.define("A", W2 * diag(Stack(normal_cdf(alpha[j]), units)) * W1)
    h = d.define("h", [j], Entry(b1, j) * normal_cdf(alpha[j]) + s[j] * normal_pdf(alpha[j]))
    c = d.define("c", W2 * Stack(h[j], units) + b2)

    d.start(Expectation(x * f(x).T))
    d.eq(Expectation(x * ReLU(W1*x + b1).T) * W2.T, "the input has mean zero")
    d.eq(W1.T * diag(Stack(normal_cdf(alpha[j]), units)) * W2.T, "one unit at a time")
    d.eq(A.T)

    d.start(Expectation(f(x)))
    d.eq(W2 * Expectation(ReLU(W1*x + b1)) + b2)
    d.eq(c, "one unit at a time")

    d.start(Expectation(f(x) - A*x - c))
    d.eq(Expectation(f(x)) - c)
    d.eq(0)

    d.start(Expectation((f(x) - A*x - c) * x.T))
    d.eq(Expectation(f(x) * x.T) - A * Expectation(x * x.T))
    d.eq(0)
    return f, A, c


def affine_fit(W1, b1, W2, b2):
    """A and c of the best fit A x + c, for weights as matrices and biases as flat arrays."""
    scale = np.linalg.norm(W1, axis=1)
    # A unit whose row is zero is the constant ReLU(b), which is the formula's limit at alpha = ±∞.
    alpha = np.divide(b1, scale, out=np.copysign(np.inf, b1), where=scale > 0)
    active = ndtr(alpha)
    density = np.exp(-alpha**2 / 2) / np.sqrt(2 * np.pi)
    return (W2 * active) @ W1, W2 @ (b1 * active + scale * density) + b2


def random_weights(inputs=5, hidden=10, outputs=3):
    chance = np.random.default_rng(0)
    shapes = {W1: (hidden, inputs), b1: hidden, W2: (outputs, hidden), b2: outputs}
    return {symbol: chance.normal(size=shape) for symbol, shape in shapes.items()}


def simulated_moment(weights, samples):
    """A Monte Carlo estimate of E[x f(x)ᵀ], and its standard error."""
    f, _, _ = best_affine_fit.result
    return monte_carlo(lambda: Expectation(x * f(x).T), weights, samples)


def print_comparison(samples=10**6):
    weights = random_weights()
    formula = affine_fit(*weights.values())[0].T
    estimate, error = simulated_moment(weights, samples)
    print(f"{'E[x f(x)ᵀ] by the formula':>27}   {f'from {samples:,} samples':>27}   off by (standard errors)")
    for rows in zip(formula, estimate, (estimate - formula) / error, strict=True):
        print("   ".join("".join(f"{entry:9.4f}" for entry in row) for row in rows))
    print()


if __name__ == "__main__":
    print_comparison()
    main()
