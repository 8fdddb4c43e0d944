"""What each declaration makes of a name, and what a wrong one is told."""

import pytest

from symverify.core import expr as x
from symverify.core.source import InputError
from symverify.read.grammar import declare
from symverify.read.scan.tokens import tokenize
from tests.read.formulas import facts, reading, scope_of, tree
from tests.read.reading import declared, verdicts

D = x.Symbol("D", domain=x.Domain.NATURAL)


def test_a_matrix_has_its_shape_and_properties():
    found = tree("A", r"let A, B \in \mathbb{R}^{D \times D} symmetric, positive definite")
    assert found.shape == (D, D)
    assert found.properties == x.Property.SYMMETRIC | x.Property.POSITIVE_DEFINITE


def test_a_subscript_is_an_index_or_a_label():
    names = r"let r_n, x_i^n, y^{(n)}, \sigma_x, w_{ML} \in \mathbb{R}"
    assert list(scope_of(names).meanings) == ["r_{#}", "x_{#}^{#}", "y^{(#)}", r"\sigma_{x}", "w_{ML}"]


def test_entry_zero_is_a_scalar_of_its_own():
    first, second = tree("w_0 + w_1", r"let \mathbf{w} \in \mathbb{R}^D", r"let w_0 \in \mathbb{R}").terms
    assert (type(first), type(second)) == (x.Symbol, x.Entry)


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        (r"(0, 1]", [r"a > 0 \text{ and } a \le 1"]),
        (r"\mathbb{R}_{>0}", ["a > 0"]),
        (r"\{-1, 1\}", [r"a = -1 \text{ or } a = 1"]),
        (r"\{1, \dots, 6\}", [r"a \ge 1 \text{ and } a \le 6"]),
        (r"\mathbb{R}", []),
    ],
)
def test_a_set_restricts_its_members(where, expected):
    assert facts("a", rf"let a \in {where}") == expected


def test_only_the_assumptions_that_bear_on_a_step_come_with_it():
    context = (r"let a, b, c \in \mathbb{R}", "assume a > b", "assume b > 0", "assume c > 0")
    assert facts("a", *context) == ["a > b", "b > 0"]


def test_a_free_index_means_every_member_or_every_entry():
    (member,) = reading("r_1", r"let r_n \in \mathbb{R}", "assume r_n > 0").facts
    (entry,) = reading("w_1", r"let \mathbf{w} \in \mathbb{R}^D", "assume w_i > 0").facts
    assert (member.statement.upper, entry.statement.upper) == (x.INFINITY, D)


def test_a_law_takes_its_parameters_at_the_index_of_the_member():
    found = tree("y_2", r"let m_n \in \mathbb{R}", r"let y_n \sim \mathcal{N}(m_n, 1)")
    assert found.parameters == (x.Symbol("m_{#}", (x.TWO,)), x.ONE)


def test_a_definition_ends_with_a_name_that_it_uses():
    scope = scope_of(r"let a \in \mathbb{R}", "let b := 2a", r"let a \in \mathbb{N}")
    assert not scope.is_defined("b")


def test_independence_is_assumed():
    step = declared("claim") + r"\[ \mathbb{E}[XY] = \mathbb{E}[X] \mathbb{E}[Y] \]"
    assert verdicts(declared("let X, Y random", r"assume X \perp Y") + step) == "proved"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("let", "nothing follows"),
        ("let a", "does not say what"),
        (r"let A \in \mathbb{R}^{D \times D} symetric", "set is not understood"),
        (r"let A \in \mathbb{R}^{N \times D} symmetric", "only a square matrix"),
        (r"let A \in \mathbb{R}^{N \times N \times N}", "more than two indices"),
        (r"let v \in \mathbb{R}^{r}", "whole number"),
        (r"let a + b \in \mathbb{R}", "a name is expected"),
        (r"let a \sim \operatorname{Gumbel}(0, 1)", "not known"),
        (r"let a \sim \mathcal{N}(0)", "takes 2 parameters"),
        (r"let a \sim \mathcal{N}(a, 1)", "leads back"),
        ("let a := a + 1", "leads back"),
        ("let 2a := 1", "cannot be defined"),
        (r"let f: \mathbb{R}", "needs one"),
        ("assume r", "relation"),
    ],
)
def test_a_wrong_declaration_says_why_and_changes_nothing(text, cause):
    scope = scope_of(r"let r \in \mathbb{R}")
    with pytest.raises(InputError, match=cause) as error:
        declare(scope, tokenize(text))
    assert error.value.span is not None
    assert (list(scope.meanings), scope.assumptions) == (["r"], ())
