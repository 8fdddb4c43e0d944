"""What a table of twins cannot show: the conditions of a proof, and closed forms against quadrature."""

import mpmath
import pytest

from symverify.core.evidence import NoProof
from symverify.core.printing import latex
from symverify.prove.analysis import algebra, integrate, series, sum_series
from symverify.prove.form import atoms, exponentials, signs, special
from symverify.prove.form.knowledge import Knowledge
from symverify.prove.form.poly import ONE, ZERO
from symverify.prove.form.workspace import NoRuleError, Workspace, working_in
from tests.prove.steps import outcomes_of

REALS = r"let a, x \in \mathbb{R}"


@pytest.fixture
def workspace():
    with working_in(Workspace(200_000, Knowledge())):
        yield


@pytest.mark.parametrize(
    ("math", "conditions"),
    [
        (r"\int_0^\infty e^{-a x} dx = \frac{1}{a}", [r"a\ge0", r"a\ne0"]),
        (r"\sum_{k=0}^\infty a^k = \frac{1}{1-a}", [r"1-a\ge0", r"1-a\ne0", "a+1>0"]),
    ],
)
def test_convergence_is_listed_as_a_condition(math, conditions):
    [proof] = outcomes_of(REALS, math)
    assert sorted(latex(condition).replace(" ", "") for condition in proof.conditions) == conditions


@pytest.mark.parametrize(
    ("math", "reason"),
    [
        (r"\int_{-1}^1 \frac{1}{x^2} dx = -2", "the integral diverges"),
        (r"\sum_{k=1}^\infty \frac{1}{k} = 1", "the series diverges"),
        (r"\lim_{x \to 0} \frac{|x|}{x} = 1", "the limits from the two sides differ"),
    ],
)
def test_a_side_without_a_value_is_named(math, reason):
    assert outcomes_of(REALS, math) == [NoProof(reason)]


@pytest.mark.parametrize(
    ("form", "function"),
    [
        (lambda x: x**3 * exponentials.exp(x - x**2), lambda x: x**3 * mpmath.exp(x - x**2)),
        (lambda x: exponentials.log(x) ** 2 / (1 + x**2), lambda x: mpmath.log(x) ** 2 / (1 + x**2)),
        (lambda x: 1 - special.normal_cdf(x - 1), lambda x: mpmath.ncdf(1 - x)),
    ],
)
def test_integrate_agrees_with_quadrature(workspace, form, function):
    variable = algebra.real_between(ZERO)
    found = signs.enclosure(integrate(variable, form(atoms.value_of(variable))))
    assert float(found) == pytest.approx(float(mpmath.quad(function, [0, 1, mpmath.inf])))


def test_integrate_refuses_what_has_no_closed_form(workspace):
    variable = algebra.real_between(ZERO, ONE)
    with pytest.raises(NoRuleError, match="no closed form"):
        integrate(variable, exponentials.exp(atoms.value_of(variable) ** 3))


def test_sum_series_gives_a_closed_form_only_where_it_converges(workspace):
    index = series.index_from(ONE)
    k = atoms.value_of(index)
    assert sum_series(index, k * exponentials.power(ONE / 2, k)) == ONE * 2
    with pytest.raises(NoRuleError, match="diverges"):
        sum_series(index, exponentials.power(ONE * 2, k))
