"""Inside a derivation an expression is kept as written. What SymPy built outside one is taken as it is."""

import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
import sympy.stats as st

import symverify as sv
from symverify.core import expr as x
from symverify.core.source import InputError
from symverify.core.traverse import rational_value
from symverify.script.conversion import tree
from symverify.script.names import DeclaredName, typeset
from tests.script.writing import A, D, N, X, a, b, c, data, entries, h, i, n, s, t, v, w, written, y

f, p = sp.Function("f"), sv.Density("p")
Y, Z = sv.Random("Y"), sv.Random("Z")
three = 3
a_, b_, c_, h_, A_, w_, D_ = map(tree, (a, b, c, h, A, w, D))
f_a = tree(f(a))
ONE, TWO, THREE = map(x.wrap, (1, 2, 3))


def reciprocal(value):
    return value / value**2


KEPT = [
    (lambda: 2 - 1 - a, x.Add((TWO, -ONE, -a_))),
    (lambda: 1 / 3 * a, x.Mul((ONE / 3, a_))),
    (lambda: 1 / three, ONE / 3),
    (lambda: 0.10, x.Number(Fraction(1, 10), 2)),
    (lambda: 2**0.5, TWO ** x.Number(Fraction(1, 2), 1)),
    (lambda: 10**10**10, x.wrap(10) ** x.wrap(10) ** 10),
    (lambda: 1 / 0, ONE / 0),
    (lambda: a / a, a_ / a_),
    (lambda: 0 * sp.log(a), x.ZERO * x.call("log", a_)),
    (lambda: A * A**-1, A_ * A_**-ONE),
    (lambda: A.inv().T @ w, x.Transpose(A_**-ONE) * w_),
    (lambda: sp.sqrt(a) ** 2, x.Root(a_) ** 2),
    (lambda: sp.exp(sp.log(a)), x.call("exp", x.call("log", a_))),
    (lambda: -a * b, -(a_ * b_)),
    (lambda: (-a) * b, x.Mul((-a_, b_))),
    (lambda: a - (b - c), a_ - (b_ - c_)),
    (lambda: reciprocal(a), a_ / a_**2),
    (lambda: sum(a for _ in range(2)), a_ + a_),
    (lambda: sum([1 / 3, 1 / 3]), ONE / 3 + ONE / 3),
    (lambda: math.prod([a, 1 / a]), a_ * (1 / a_)),
    (lambda: max(a, abs(s)), x.call("max", a_, x.call("abs", tree(s)))),
    (lambda: sp.log(a, 2), x.call("logbase", 2, a_)),
    (lambda: 0 < a <= 1, x.And((x.Relation(x.ZERO, "<", a_), x.Relation(a_, "<=", ONE)))),
    (lambda: a == a, x.Relation(a_, "=", a_)),
    (lambda: sp.Eq(w, 0), x.Relation(w_, "=", x.ZERO)),
    (lambda: sp.diff(f(a), a, 2), x.Derivative(x.Derivative(f_a, a_), a_)),
    (lambda: sp.Derivative(f(a), (a, 2)), x.Derivative(x.Derivative(f_a, a_), a_)),
    (lambda: f(a).diff([a, b]), x.Blocks(((x.Derivative(f_a, a_),), (x.Derivative(f_a, b_),)))),
    (lambda: w.jacobian([a, b]), x.Blocks(((x.Derivative(w_, a_), x.Derivative(w_, b_)),))),
    (lambda: sp.integrate(f(a), a), x.Antiderivative(f_a, a_)),
    (lambda: sp.Limit(f(a), a, 0), x.Limit(f_a, a_, x.ZERO, "both")),
    (lambda: sp.Limit(f(a), a, 0, "-"), x.Limit(f_a, a_, x.ZERO, "-")),
    (lambda: sp.O(h**2), x.Order(h_**2, h_)),
    (lambda: A[0, D - 1], x.Entry(A_, ONE, D_)),
    (lambda: A[1, :], x.Entry(A_, TWO, None)),
    (lambda: (X * A).rows, tree(N)),
    (lambda: (a / b).subs({a: b, b: a}, simultaneous=True), b_ / a_),
    (lambda: sv.Var(Y | Z), x.Covariance(tree(Y), None, (tree(Z),))),
]


@pytest.mark.parametrize(("expression", "expected"), KEPT)
def test_an_expression_is_kept_as_written(expression, expected):
    assert written(expression) == expected


def test_an_augmented_assignment_is_kept_too():
    def cancelling():
        value = a
        value /= a
        return value

    assert written(cancelling) == a_ / a_


def test_lambdas_on_one_line_are_told_apart():
    first, second = (lambda: a / a if three else b), (lambda: lambda: 1 / 3)
    assert (written(first), written(second())) == (a_ / a_, ONE / 3)


def test_ordinary_python_is_left_alone():
    def ordinary():
        items = [1, 2] + [3] * 2
        items += [len(f"{0.5 * 3:.2f}"), max(1, 2), sum(range(3)), 7 // 2, int(math.sqrt(4.0))]
        match items[-1]:
            case -1 | 2 if 1 < 2.5 < 3 and "%d" % 1 == "1":  # noqa: UP031
                return sum(items[1:]) + int(np.ones(2) @ np.ones(2))

    assert written(ordinary) == x.wrap(24)


def test_a_place_counts_characters():
    span = written(lambda: ("σσ", a + b)[1]).span
    with open(__file__, encoding="utf-8") as file:
        assert file.readlines()[span.line - 1][span.column - 1 : span.end_column - 1] == "a + b"


def test_a_sum_over_sympys_entries_is_the_pages_sum():
    from_zero = written(lambda: sp.Sum(w[i] * v[i], (i, 0, D - 1)))
    assert from_zero == written(lambda: sp.Sum(sv.Entry(w, i) * sv.Entry(v, i), entries))
    assert written(lambda: sp.Sum(w[i] * i, (i, 0, D - 1))).lower == x.ZERO


def test_a_bound_variable_loses_its_declaration():
    assert written(lambda: sp.Sum(n, (n, 0, N))).body.domain is x.Domain.INTEGER
    assert not isinstance(written(lambda: sp.Integral(s, (s, -1, 1))).body.name, DeclaredName)


def test_substitution_does_not_capture_an_index():
    total = written(lambda: sp.Sum(a * y[n], data).subs(a, n))
    assert total.body.factors[0] == tree(n)
    assert total.variable.name != "n"


def test_a_bar_splits_the_arguments_of_a_density():
    density = written(lambda: p(a, sp.Eq(b, 1) | c, h))
    assert density.of == (x.Outcome("a", a_), x.Outcome("b", ONE))
    assert density.given == (x.Outcome("c", c_), x.Outcome("h", h_))
    assert isinstance(written(lambda: sp.Sum(p(a, b), b)), x.Total)


def test_the_parameters_of_sympys_distributions_become_the_pages():
    assert tree(st.Normal("g", a, s)).parameters == (a_, tree(s) ** 2)
    assert written(lambda: st.Normal("g", a, s)).parameters == (a_, tree(s) ** 2)
    assert [rational_value(each) for each in tree(st.Gamma("g", 3, 2)).parameters] == [3, Fraction(1, 2)]


def test_each_member_of_a_random_family_has_its_own_parameters():
    assert tree(sv.Random("z", [n], sv.Normal(y[n], 1))[3]).parameters == (tree(y[3]), ONE)


@pytest.mark.parametrize(
    ("built", "expected"),
    [
        (a / a, ONE),
        (a - 2 * b / 3, a_ + -(x.Mul((TWO, b_)) / 3)),
        (1 / sp.sqrt(a), 1 / x.Root(a_)),
        (0.25 * a, x.Number(Fraction(1, 4), 2) * a_),
        (A.T * w, x.Transpose(A_) * w_),
        (A[0, 1], x.Entry(A_, ONE, TWO)),
        (sp.Limit(f(a), a, 0), x.Limit(f_a, a_, x.ZERO, "+")),
        (sp.Q.symmetric(A), x.Has(A_, x.Property.SYMMETRIC)),
        (sp.Matrix([[a, 1]]), x.Blocks(((a_, ONE),))),
        (np.int64(3), THREE),
    ],
)
def test_what_sympy_built_is_taken_as_it_is(built, expected):
    assert tree(built) == expected


def test_sympys_chain_rule_is_understood():
    assert isinstance(tree(f(2 * a).diff(a)).factors[1], x.At)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        (lambda: a ^ 2, "no meaning"),
        (lambda: math.pi * a, "rounded floating-point"),
        (lambda: math.exp(a), "floating-point numbers"),
        (lambda: np.exp(a + 1), "floating-point numbers"),
        (lambda: 1j, "not exact"),
        (lambda: 1e-99999 * a, "over the limit"),
        (lambda: sp.exp * a, "needs its arguments"),
        (lambda: y + 1, "needs an index"),
        (lambda: sv.Normal(0, 1) + a, "not a value"),
        (lambda: sp.zeta(a), "zeta cannot be checked"),
        (lambda: sp.tanh(A), "matrix function"),
        (lambda: sp.loggamma(a), "only of a positive value"),
        (lambda: sp.exp(A), "matrix function"),
        (lambda: sp.Sum(y[n], (n, 1)), "limits are written"),
        (lambda: sp.Sum(y[n], (y[n], 1, N)), "only a plain variable"),
        (lambda: sp.Derivative(f(a), a, n), "order of a derivative"),
        (lambda: sp.MatrixSymbol("M", a, 2), "used as a size"),
        (lambda: sp.Symbol("q", prime=True), "assumptions of q"),
        (lambda: sp.Function("g", positive=True)(a), "no other assumption"),
        (lambda: sp.Sum(sp.Symbol("n"), data), "two different things"),
        (lambda: a if a > 0 else -a, "cannot tell whether"),
        (lambda: (a > 0) * a, "not a number"),
        (lambda: [t[k] for k in range(N + 1)], "needs a whole number"),
        (lambda: A[0:2, 0], "MatrixSlice cannot be checked"),
        (lambda: sv.Expectation(Y | a), "only random variables"),
        (lambda: p(a, a), "each once"),
        (lambda: st.MultivariateNormal("m", [1, 2], sp.eye(2))[1], "cannot be checked"),
        (lambda: st.given(st.Normal("g", 0, 1), st.Normal("g", 0, 1) > 0), "is not supported"),
        (lambda: st.Weibull("g", 1, 1), "Weibull distribution is not supported"),
    ],
)
def test_what_has_no_meaning_here_is_refused(expression, message):
    with pytest.raises(InputError, match=message):
        written(expression)


def test_an_expression_that_doubles_itself_meets_the_limit():
    def doubling():
        value = a
        for _ in range(100):
            value = value / value
        return value

    with pytest.raises(InputError, match="20,000 nodes"):
        written(doubling)


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("sigma", {}, r"\sigma"),
        ("λ", {}, r"\lambda"),
        ("w0", {}, "w_{0}"),
        ("w_ML", {"shape": x.vector(D_)}, r"\mathbf{w}_{\mathrm{ML}}"),
        ("phi", {"shape": x.vector(D_), "indices": 1}, r"\boldsymbol{\phi}_{#}"),
        ("x_hat_minus", {}, r"\hat{x}^{-}"),
        ("f", {"arguments": 2}, "f(#, #)"),
        (r"\mathcal{L}", {}, r"\mathcal{L}"),
        ("50%", {}, r"\mathrm{50\%}"),
    ],
)
def test_a_name_is_typeset(name, options, expected):
    assert typeset(name, **options) == expected


def test_a_tree_travels_to_a_worker_without_sympy():
    parcel = pickle.dumps(written(lambda: s * sp.Sum(y[n], data)))
    assert b"sympy" not in parcel
    assert b"symverify.script" not in parcel
