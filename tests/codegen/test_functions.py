"""Generated functions against NumPy written by hand, at unequal sizes."""

import inspect
import math
import tracemalloc

import numpy as np
import pytest
import sympy as sp
from scipy import special, stats

import symverify as sv
from symverify.core import expr as x
from symverify.core.functions import FUNCTIONS
from symverify.formulas import to_numpy
from symverify.script.terms import Term

N, D, n, m, i, j = sp.symbols("N D n m i j", integer=True, positive=True)
a, b = sp.symbols("a b", real=True)
A, B, X = sp.MatrixSymbol("A", D, D), sp.MatrixSymbol("B", D, D), sp.MatrixSymbol("X", N, D)
w, v, t = sp.MatrixSymbol("w", D, 1), sp.MatrixSymbol("v", D, 1), sp.MatrixSymbol("t", N, 1)
r, c, phi = sp.IndexedBase("r", real=True), sp.IndexedBase("c", real=True), sv.VectorFamily("phi", D)
data, entries = (n, 1, N), (i, 1, D)
SHAPES = {a: "", b: "", A: "DD", B: "DD", X: "ND", w: "D", v: "D", t: "N", r: "N", c: "ND", phi: "ND"}
inv, det = np.linalg.inv, np.linalg.det


CASES = {
    "exact fraction": (lambda: 1 / 3 * a - b / 2, lambda a, b: a / 3 - b / 2),
    "odd root": (lambda: sp.cbrt(-(a**2)), lambda a: np.cbrt(-(a**2))),
    "even power of an odd root": (lambda: (-(a**2)) ** (2 / 3), lambda a: np.cbrt(a**4)),
    "product": (lambda: X * A * w, lambda X, A, w: X @ A @ w),
    "kronecker product": (lambda: sp.KroneckerProduct(X, A), lambda X, A: np.kron(X, A)),
    "kronecker product of vectors": (lambda: sp.KroneckerProduct(t, w), lambda t, w: np.kron(t, w)),
    "vec": (lambda: sv.Vec(X), lambda X: X.flatten("F")),
    "inner product": (lambda: sv.Inner(A, B), lambda A, B: np.sum(A * B)),
    "spectral norm": (lambda: sv.Norm(X, 2), lambda X: np.linalg.norm(X, 2)),
    "least eigenvalue": (lambda: sv.MinEigenvalue(A + A.T), lambda A: np.linalg.eigvalsh(A + A.T)[0]),
    "row": (lambda: t.T * X, lambda t, X: t @ X),
    "outer product": (lambda: t * w.T, lambda t, w: np.outer(t, w)),
    "scalar inside a product": (lambda: A * (w.T * v) * B, lambda A, B, w, v: (w @ v) * A @ B),
    "scalar opens a product": (lambda: w.T * v * X, lambda w, v, X: (w @ v) * X),
    "same factor twice": (lambda: (A * w).T * (A * w), lambda A, w: (A @ w) @ (A @ w)),
    "inverse": (lambda: A**-1, lambda A: inv(A)),
    "solve": (lambda: X * A**-1 * w, lambda X, A, w: X @ inv(A) @ w),
    "solve for a matrix": (lambda: A**-1 * X.T, lambda X, A: inv(A) @ X.T),
    "transposed inverse": (lambda: (A**-1 * X.T).T, lambda X, A: X @ inv(A).T),
    "power": (lambda: A**3 - A**-2, lambda A: A @ A @ A - inv(A @ A)),
    "ridge": (
        lambda: (X.T * X + a**2 * sp.Identity(D)) ** -1 * X.T * t,
        lambda X, a, t: inv(X.T @ X + a**2 * np.eye(X.shape[1])) @ X.T @ t,
    ),
    "sum with an identity": (lambda: (A + 2 * sp.Identity(D)) * w, lambda A, w: A @ w + 2 * w),
    "identity": (lambda: A - sp.Identity(D), lambda A: A - np.eye(len(A))),
    "trace": (lambda: sp.Trace(A * B.T + sp.Identity(D)), lambda A, B: np.sum(A * B) + len(A)),
    "determinant": (lambda: sp.det(A * B), lambda A, B: det(A) * det(B)),
    "log determinant": (lambda: sp.log(sp.det(A * A.T)), lambda A: np.log(det(A) ** 2)),
    "diag": (lambda: sp.diag(w), lambda w: np.diag(w)),
    "diag of a row": (lambda: X * sp.diag(w.T), lambda X, w: X * w),
    "diag in a product": (lambda: X.T * sp.diag(t) * X, lambda X, t: X.T @ np.diag(t) @ X),
    "inverse of diag": (lambda: sp.diag(w) ** -1 * v, lambda w, v: v / w),
    "determinant of diag": (lambda: sp.det(sp.diag(w)), lambda w: np.prod(w)),
    "diagonal": (lambda: sp.DiagonalOf(A * B), lambda A, B: np.diag(A @ B)),
    "hadamard": (lambda: sp.hadamard_product(A * B, A) * w, lambda A, B, w: (A @ B * A) @ w),
    "ones": (lambda: sp.ones(1, N) * X, lambda X: X.sum(axis=0)),
    "zeros": (lambda: sp.zeros(N, D) * w + t, lambda w, t: t),
    "norms": (
        lambda: sv.Norm(X) + sv.Norm(w) * sv.Norm(w, 1) - sv.Norm(w, sp.oo),
        lambda X, w: np.linalg.norm(X) + np.linalg.norm(w) * abs(w).sum() - abs(w).max(),
    ),
    "entry from 0": (lambda: X[0, D - 1] * w[0], lambda X, w: X[0, -1] * w[0]),
    "row and column": (lambda: sv.Column(X, D) * sv.Row(A, 1), lambda X, A: np.outer(X[:, -1], A[0])),
    "blocks": (
        lambda: sp.BlockMatrix([[A, w], [v.T, a]]),
        lambda A, w, v, a: np.block([[A, w[:, None]], [v[None], np.array([[a]])]]),
    ),
    "literal vector": (lambda: sp.Matrix([a, b, 1]), lambda a, b: np.array([a, b, 1])),
    "weighted sum": (
        lambda: sp.Sum(r[n] * (sv.Entry(t, n) - w.T * phi[n]) * phi[n], data),
        lambda r, t, w, phi: (r * (t - phi @ w)) @ phi,
    ),
    "sum of a constant": (lambda: sp.Sum(a, data) + t.T * t, lambda a, t: len(t) * a + t @ t),
    "sum of the index": (lambda: sp.Sum(n**2 * r[n], data), lambda r: np.arange(1, len(r) + 1) ** 2 @ r),
    "sum from 0": (lambda: sp.Sum(r[n] * a**n, (n, 0, N - 1)), lambda r, a: np.polyval(r[::-1], a)),
    "shifted sum": (lambda: sp.Sum(r[n + 1] - r[n], (n, 1, N - 1)), lambda r: r[-1] - r[0]),
    "triangular sum": (
        lambda: sp.Sum(r[n] * r[m], (m, 1, n - 1), data),
        lambda r: np.tril(np.outer(r, r), -1).sum(),
    ),
    "square of a sum": (lambda: sp.Sum(r[n], data) * sp.Sum(r[n], data), lambda r: r.sum() ** 2),
    "restricted sum": (
        lambda: sp.Sum(sp.Sum(r[n] * r[m], (m, 1, N), where=m != n), data),
        lambda r: r.sum() ** 2 - r @ r,
    ),
    "two indices": (lambda: sp.Sum(c[n, i] * sv.Entry(w, i), entries, data), lambda c, w: (c @ w).sum()),
    "delta": (lambda: sp.Sum(sp.KroneckerDelta(n, m) * r[m], (m, 1, N), data), lambda r: r.sum()),
    "product of a family": (lambda: sp.Product(1 + r[n], data), lambda r: np.prod(1 + r)),
    "extremes": (lambda: sv.Maximum(r[n], data) - sv.Minimum(r[n], data), lambda r: np.ptp(r)),
    "running sum": (lambda: sv.Stack(sp.Sum(r[m], (m, 1, n)), data), lambda r: np.cumsum(r)),
    "reversed": (lambda: sv.Stack(r[N + 1 - n], data), lambda r: r[::-1]),
    "design matrix": (lambda: sv.Stack(phi[n].T, data) * w, lambda phi, w: phi @ w),
    "softmax": (
        lambda: sv.Stack(sp.exp(sv.Entry(w, i)) / sp.Sum(sp.exp(sv.Entry(w, j)), (j, 1, D)), entries),
        lambda w: special.softmax(w),
    ),
    "solve for each index": (
        lambda: sv.Stack(phi[n].T * (A + r[n] * B) ** -1 * phi[n], data),
        lambda phi, A, B, r: np.array([p @ inv(A + k * B) @ p for p, k in zip(phi, r, strict=True)]),
    ),
    "cases": (
        lambda: sv.Stack(sp.Piecewise((sp.log(r[n]), r[n] > 0), (0, True)), data),
        lambda r: np.log(np.where(r > 0, r, 1)),
    ),
    "a branch guards its index": (
        lambda: sv.Stack(sp.Piecewise((sv.Entry(w, i + 1), i < D), (0, True)), entries),
        lambda w: np.append(w[1:], 0),
    ),
    "indicator": (
        lambda: sp.Sum(sv.Indicator((r[n] > 0) & ~(r[n] > 1) | (r[n] < -1)), data),
        lambda r: np.sum((r > 0) & (r <= 1) | (r < -1)),
    ),
    "network": (lambda: X.T * sv.ReLU(X * w + t), lambda X, w, t: X.T @ np.maximum(X @ w + t, 0)),
    "density": (
        lambda: sp.Sum(sp.log(sv.Normal(w, A * A.T + sp.Identity(D)).pdf(phi[n])), data),
        lambda w, A, phi: np.sum(stats.multivariate_normal(w, A @ A.T + np.eye(len(w))).logpdf(phi)),
    ),
    "scalar density": (lambda: sv.Normal(a, 4).pdf(b), lambda a, b: stats.norm(a, 2).pdf(b)),
    "evaluated at": (lambda: sp.Subs(a**2 + b, a, 2 * b), lambda b: 4 * b**2 + b),
}


@pytest.mark.parametrize(("formula", "by_hand"), CASES.values(), ids=CASES)
def test_a_formula_computes_what_numpy_does(formula, by_hand):
    parameters = [globals()[name] for name in inspect.signature(by_hand).parameters]
    function = to_numpy(formula, *parameters)
    chance = np.random.default_rng(0)
    for sizes in ({"N": 4, "D": 3}, {"N": 2, "D": 5}, {"N": 1, "D": 1}):
        arrays = [chance.normal(size=[sizes[letter] for letter in SHAPES[each]])[()] for each in parameters]
        np.testing.assert_allclose(function(*arrays), 1.0 * by_hand(*arrays), 1e-8, 1e-12, strict=True)


REFERENCES = {
    "modular_inverse": sp.mod_inverse,
    "logbase": lambda base, a: sp.log(a, base),
    "sigmoid": lambda a: 1 / (1 + sp.exp(-a)),
    "softplus": lambda a: sp.log(1 + sp.exp(a)),
    "logit": lambda a: sp.log(a / (1 - a)),
    "relu": lambda a: sp.Max(a, 0),
    "normal_cdf": lambda a: sp.erfc(-a / sp.sqrt(2)) / 2,
    "normal_pdf": lambda a: sp.exp(-(a**2) / 2) / sp.sqrt(2 * sp.pi),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_built_in_function_agrees_with_sympy(name):
    described = FUNCTIONS[name]
    symbols = [x.Symbol(letter) for letter in "ab"[: described.arity]]
    function = to_numpy(Term(x.call(name, *symbols)), *map(Term, symbols))
    point = [2, 1.3 if name == "arcosh" else 0.3][-described.arity :]
    point = {"gcd": [12, 18], "lcm": [12, 18], "modular_inverse": [3, 7]}.get(name, point)
    reference = REFERENCES.get(name) or getattr(sp, described.sympy)
    assert function(*point) == pytest.approx(float(reference(*map(sp.S, point))))


def test_what_is_undefined_is_not_a_number():
    assert math.isnan(to_numpy(lambda: sv.MaxEigenvalue(A), A)(np.array([[1.0, 2.0], [0.0, 1.0]])))
    inverse = to_numpy(Term(x.call("modular_inverse", x.Symbol("a"), 6)), "a")
    assert math.isnan(inverse(2)) and math.isnan(inverse(0.5))


@pytest.mark.parametrize(
    "formula",
    [
        lambda: sv.Minimum((a - b) ** 2, b),
        lambda: a + sp.O(1 / a, (a, sp.oo)),
        lambda: a * sv.Probability(sv.Event("E")),
        lambda: sv.Indicator(sv.ForAll(a <= b**2, b)),
        lambda: a * sv.Indicator(sv.Convex(a * b**2, b)),
    ],
)
def test_what_is_not_in_closed_form_is_refused(formula):
    with pytest.raises(ValueError, match="cannot become NumPy code"):
        to_numpy(formula, a)


def test_whole_numbers_do_not_wrap_around():
    assert to_numpy(lambda: sp.Product(n, data), N)(30) == pytest.approx(math.factorial(30))
    assert to_numpy(lambda: N**-1 + N**20, N)(100) == pytest.approx(1e40)


def test_empty_ranges():
    function = to_numpy(lambda: (sp.Sum(n, (n, 2, N)), sp.Product(n, (n, 2, N))), N)
    assert function(1) == (0, 1)


def test_a_logarithm_stays_finite_where_its_argument_does_not():
    function = to_numpy(lambda: (sp.log(sv.normal_cdf(-a)), sp.log(sp.gamma(a)), sv.softplus(a)), a)
    assert function(1000) == pytest.approx((special.log_ndtr(-1000), math.lgamma(1000), 1000))
    assert to_numpy(lambda: sp.log(sp.det(A)), A)(1e-4 * np.eye(100)) == pytest.approx(100 * math.log(1e-4))


def test_a_binomial_with_a_negative_top():
    function = to_numpy(lambda: sp.binomial(a, b), a, b)
    assert [function(-2, k) for k in (-1, 0, 1, 2)] == [0, 1, -2, 3]


def test_columns_and_lists_are_accepted_for_vectors():
    function = to_numpy(lambda: A * w, A, w)
    assert function([[1, 2], [3, 4]], [[1], [1]]).tolist() == function([[1, 2], [3, 4]], [1, 1]).tolist()


def test_the_result_is_never_a_view_of_an_argument():
    given = np.ones(3)
    to_numpy(lambda: w, w)(given)[0] = 5
    assert given[0] == 1


def test_a_diagonal_matrix_is_not_built():
    function = to_numpy(lambda: X.T * (sp.diag(t) + a * sp.Identity(N)) * X, X, t, a)
    tracemalloc.start()
    result = function(np.ones((3000, 2)), np.ones(3000), 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result[0, 0] == 6000
    assert peak < 3000 * 3000


@pytest.mark.parametrize(
    ("formula", "parameters", "message"),
    [
        (lambda: A * w, [A], "also needs w"),
        (lambda: a, [a, a], "named twice"),
        (lambda: a, [a + b], "is neither"),
        (lambda: a, ["z"], "must name exactly one"),
        (lambda: A * t, [A, t], "inner sizes"),
        (lambda: sp.Derivative(a**2, a), [a], "not in closed form"),
        (lambda: sp.Integral(b, (b, 0, a)), [a], "not in closed form"),
        (lambda: sv.Expectation(sv.Random("z") * a), [a], "not in closed form"),
        (lambda: sp.Sum(a**n, (n, 0, sp.oo)), [a], "not a finite sum"),
    ],
)
def test_what_cannot_become_code_is_refused(formula, parameters, message):
    with pytest.raises(ValueError, match=message):
        to_numpy(formula, *parameters)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((np.ones((2, 3)), np.ones(4), 1), ValueError, "w has 4 entries along D, which is 3"),
        ((np.ones(3), np.ones(3), 1), ValueError, "X must have 2 dimensions"),
        ((np.ones((2, 3)), np.ones(3), 1.5), ValueError, "n must hold whole numbers"),
        ((np.ones((2, 3)), np.ones(3), 3), IndexError, "out of range"),
        ((np.ones((2, 3)), np.ones(3), 0), IndexError, "out of range"),
        ((np.ones((2, 3)),), TypeError, "takes 3 arguments"),
    ],
)
def test_wrong_arguments_are_refused(arguments, error, message):
    with pytest.raises(error, match=message):
        to_numpy(lambda: sv.Row(X, n) * w, X, w, n)(*arguments)
