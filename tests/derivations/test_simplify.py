"""`d.simplify()` writes the result that would otherwise be typed in."""

import pytest
from sympy import Derivative, Function, Matrix, MatrixSymbol, Sum, log, sin

from benchmarks import simplify
from derivations import (
    least_squares_projection,
    noisy_inputs_weight_decay,
    relu_linear_fit,
    tanh_and_sigmoid,
    weighted_least_squares,
)
from symverify import Density, Entry, Expectation, Norm, Random, Var, derivation
from symverify.check import judge
from symverify.core.printing import plain
from tests.script.writing import A, D, a, b, entries, i, problem_of, steps_of, v, w


def simplified(expression):
    """The line that is written for it, which must be proved."""
    step = steps_of(lambda d: (d.start(expression(d)), d.simplify()))[-1]
    assert judge(step).verdict == "proved"
    return plain(step.written.right)


def tanh(d):
    return 2 * d.use(tanh_and_sigmoid.tanh_from_sigmoid)(2 * a) - 1


def projection(d):
    return d.use(least_squares_projection.orthogonal_projection) ** 2


def weighted_gradient(d):
    weights = weighted_least_squares.w
    return Derivative(d.use(weighted_least_squares.weighted_least_squares)(weights), weights)


def weight_decay(d):
    noisy = noisy_inputs_weight_decay
    y, y_noisy = d.use(noisy.expected_squared_error)
    d.define("E_D", 1 / 2 * Sum((y[noisy.n] - noisy.t[noisy.n]) ** 2, noisy.data))
    return Expectation(1 / 2 * Sum((y_noisy[noisy.n] - noisy.t[noisy.n]) ** 2, noisy.data))


def linear_fit(d):
    fit = relu_linear_fit
    return Expectation(fit.x * (fit.W2 * fit.ReLU(fit.W1 * fit.x + fit.b1) + fit.b2).T)


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        (tanh, "tanh(a)"),
        (projection, "P"),
        (weighted_gradient, "-Σₙ₌₁^N rₙ (tₙ - wᵀ φₙ) φₙ"),
        (weight_decay, "(N σ² ‖w‖²)/2 + E_D"),
        (linear_fit, "W₁ᵀ diag(Φ([[b₁]ᵢ/‖[W₁]_(i,:)‖]ᵢ₌₁^H)) W₂ᵀ"),
    ],
)
def test_each_founding_derivation_reaches_its_result(expression, result):
    assert simplified(expression) == result


G, h = MatrixSymbol("G", 3, 2), MatrixSymbol("h", 2, 1)
f = Function("f")


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        (lambda d: Derivative(Norm(G * h) ** 2, h), "2 Gᵀ G h"),
        (lambda d: Matrix([a * b, sin(a)]).jacobian([a, b]), "[b , a; cos(a) , 0]"),
        (lambda d: Derivative(A.det(), A), "det(A) (A⁻¹)ᵀ"),
        (lambda d: Derivative(f(A * w + v), w), "Aᵀ f'(A w + v)"),
        (lambda d: Derivative(Norm(w, 1), w), "sign(w)"),
        (lambda d: Derivative(Sum(Entry(w, i) * log(Entry(w, i)), entries), w), "[ln(wᵢ) + 1]ᵢ₌₁^D"),
        (lambda d: Var(w.T * Random("z", size=D)), "wᵀ Var(z) w"),
    ],
)
def test_the_result_is_in_the_notation_of_the_input(expression, result):
    assert simplified(expression) == result


@pytest.mark.parametrize("name", list(simplify.CASES)[3::5])
def test_a_textbook_result_is_reached(name):
    assert simplify.outcome(name)[0] == simplify.REACHED


def test_what_has_no_closed_form_is_refused_with_the_reason():
    p = Density("p")
    problem = problem_of(lambda d: (d.start(Sum(p(a, b) * sin(b), b)), d.simplify()))
    assert problem.message.startswith("this cannot be worked out: ")


def test_the_line_keeps_the_declarations_of_its_variables():
    @derivation
    def slope(d):
        d.start(Derivative(a**3, a))
        return d.simplify()

    assert slope.result.coeff(a, 2) == 3
