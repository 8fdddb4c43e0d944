"""Names that an equation ties to the variable of a derivative or a constant."""

import pytest

from tests.check.decide.made_steps import claim_of, judged, reading, unmarked
from tests.check.making import MATRICES, result_of

SCALARS = (r"let a, b, c, x, y, z \in \mathbb{R}",)
WEIGHTS = (r"let K \in \mathbb{N}", r"let w_k, c \in \mathbb{R}")
D = r"\frac{d}{dx}"


@pytest.mark.parametrize(
    ("declarations", "assumed", "math", "verdict"),
    [
        (SCALARS, ["y = 2x", "z = 3y"], f"{D} (x z) = z", "unknown"),
        (SCALARS, ["y = 2x", "z = 3y"], f"{D} (x z) = 12 x", "unknown"),
        (SCALARS, ["x = 2y"], f"{D} y^2 = 0", "unknown"),
        (SCALARS, ["x^2 + y^2 = 1"], f"{D} (x^2 + y^2) = 2x", "unknown"),
        (SCALARS, ["y = x^2"], r"\frac{d^2}{dx^2} y = 0", "unknown"),
        (SCALARS, ["y = x^2"], r"\int y \, dx = x y", "unknown"),
        (SCALARS, ["x + y = 1", "a b = 2"], f"{D} (a x^2) = 2 a x", "proved"),
        (SCALARS, ["x + y = 1"], f"y {D} x^2 = 3 x y", "refuted"),
        (SCALARS, ["x + y = c", "c = 3", "a = 2c"], f"{D} (a x) = a", "proved"),
        (SCALARS, ["y > x"], f"{D} (x y) = y", "proved"),
        (SCALARS, ["y = x^2"], rf"{D} (x y) = y + x \frac{{dy}}{{dx}}", "proved"),
        (SCALARS, ["x = (a + b)/2"], f"{D} ((x - a)^2 + (x - b)^2) = 0", "proved"),
        (MATRICES, ["u + v = A v"], r"\nabla_v (u^T v) = u", "unknown"),
        (MATRICES, ["u^T u = 1"], r"\nabla_u (u^T v) = v", "proved"),
        (MATRICES, ["u^T u = 1"], r"\frac{\partial}{\partial u_1} (u^T u) = 0", "unknown"),
        (
            WEIGHTS,
            [r"\sum_{k=1}^K w_k = 1"],
            r"\frac{\partial}{\partial w_1} \sum_{k=1}^K w_k = 0",
            "unknown",
        ),
        (WEIGHTS, [r"\sum_{k=1}^K w_k = 1"], r"\frac{\partial}{\partial w_1} (c w_1) = c", "proved"),
    ],
)
def test_a_derivative_is_unknown_only_if_it_depends_on_what_moves(declarations, assumed, math, verdict):
    assert result_of(math, *declarations, *(f"assume {one}" for one in assumed)).verdict == verdict


@pytest.mark.parametrize(
    ("math", "verdict"),
    [
        (r"x^2 y \propto x^2", "unknown"),
        (r"x^2 + y = x^2 + \text{const}", "unknown"),
        (r"3 x^2 y \propto x^2 y", "proved"),
        (r"a x^2 y \propto x y", "refuted"),
        (r"x^2 \propto x", "refuted"),
        (r"x^2 + y + a = x^2 + y + \text{const}", "proved"),
    ],
)
def test_a_constant_may_not_hold_a_name_that_could_move(math, verdict):
    assert (
        result_of(math, *SCALARS, "assume x + y = 1", "assume a > 0", "assume x > 0", "vary x").verdict
        == verdict
    )


def test_outside_a_claim_the_other_members_of_a_constraint_are_guessed_to_stay():
    total = r"\sum_{k=1}^K w_k"
    math = rf"\frac{{\partial}}{{\partial w_1}} (c {total}) = c"
    judgement = unmarked(claim_of(math, *WEIGHTS, given=[f"{total} = 1"]))
    assert (judgement.verdict, "held fixed" in judgement.conditions[0]) == ("proved", True)


@pytest.mark.parametrize("premise", ["x + y = 1", "y = x^2"])
def test_a_reading_without_the_equation_does_not_hold_its_names_fixed(premise):
    math = f"{D} (x y) = y"
    tied, bare = claim_of(math, given=[premise]), reading(math, can_refute=False)
    assert judged(tied, bare, unmarked=True).verdict == "unknown"
    assert judged(math, tied, unmarked=True).verdict == "unknown"


def test_an_equation_between_densities_does_not_tie_their_arguments():
    declarations = ("let p density", r"assume p(y \mid x, z) = p(y \mid x)")
    assert result_of(r"p(x \mid y, z) \propto p(y \mid x) p(x \mid z)", *declarations).verdict == "proved"
