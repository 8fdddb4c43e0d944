"""What prints differently is read differently, and what prints nothing means nothing."""

from itertools import combinations

import pytest

from symverify.core import expr as x
from symverify.core.printing import latex
from symverify.core.reasons import Cost
from symverify.core.source import InputError
from symverify.core.traverse import walk
from tests.read.formulas import doubted, guessed, reading, step, tree

DIFFERENT = (
    r"L \mathcal{L} \mathscr{L} \mathfrak{L} \mathbb{L} \mathrm{L} \mathsf{L} \mathtt{L} \mathbf{L}",
    r"x \hat{x} \tilde{x} \bar{x} \bar{\bar{x}} \underline{x} \dot{x} "
    r"\ddot{x} \vec{x} \prescript{R}{}{x} \overset{2}{x} x^2",
    r"\hat{\imath} \hat{\jmath} \Gamma \varGamma \mu \upmu \theta \vartheta \ell l",
    r"m m_{\text{\dag}} m_{\text{\ddag}} m_{\#} m_{\text{in}} m_{\text{out}} m_{\text{é}} m_{\text{è}}",
)


@pytest.mark.parametrize("names", DIFFERENT)
def test_names_that_print_differently_differ(names):
    assert all(tree(one) != tree(other) for one, other in combinations(names.split(), 2))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (r"\mathbold{A}", r"\mathbf{A}"),
        (r"\mbox{\boldmath $A$}", r"\bm{A}"),
        (r"v_{\text{out}}", r"v_{\mathrm{out}}"),
        (r"\overset{\sim}{x}", r"\tilde{x}"),
        (r"\underline{t^2 + 1}", "t^2 + 1"),
        (r"\boxed{a + b}", "a + b"),
        (r"\exp\\{a + b\\}", r"\exp(a + b)"),
        ("k // 2", r"\lfloor k / 2 \rfloor"),
        (r"A^{\mathsf{T}} u", r"A^\top u"),
    ],
)
def test_two_spellings_of_one_thing(one, other):
    assert tree(one) == tree(other)


@pytest.mark.parametrize("text", [r"\slashed{p}", r"\mathbfcal{A}", r"\sout{x} + y"])
def test_an_unknown_command_is_never_its_argument(text):
    with pytest.raises(InputError, match="is not known"):
        tree(text)


@pytest.mark.parametrize(
    ("printed", "as_printed", "meant"),
    [
        ("{a+b}^2", "a + b^2", "(a+b)^2"),
        ("{2a}^2", "2 a^2", "(2a)^2"),
        (r"2 \textcolor{red}{a + b}", "2a + b", "2 (a + b)"),
        (r"\sin{a+b}", r"\sin(a) + b", r"\sin(a+b)"),
        (r"\cos(t)^2", r"(\cos t)^2", r"\cos(t^2)"),
        (r"\ln(t)^3", r"(\ln t)^3", r"\ln(t^3)"),
        (r"\sum_{i=1}^n u_i - c", r"(\sum_{i=1}^n u_i) - c", r"\sum_{i=1}^n (u_i - c)"),
    ],
)
def test_a_classic_slip_is_only_a_costly_second_reading(printed, as_printed, meant):
    first = reading(printed)
    assert first.trees[0] == tree(as_printed)
    [rescue] = [one for one in first.alternatives() if one.trees[0] == tree(meant)]
    assert [guess.cost for guess in rescue.guesses] == [Cost.SLIP]


def test_the_norms_of_a_matrix_differ():
    square = r"let A \in \mathbb{R}^{n \times n}"
    norms = [tree(rf"\|A\|_{{{order}}}", square) for order in ("2", "F", "1", r"\infty", "*")]
    assert len(set(norms)) == 5
    assert norms[0] == tree(r"\|A\|_{\mathrm{op}}", square)
    assert reading(r"\|A\| == \|A\|_F", square).trees[0] == norms[0]
    assert [one.guesses[0].cost for one in reading(r"\|A\|_2", square).alternatives()] == [Cost.CONSTRAINT]


@pytest.mark.parametrize(
    ("marked", "left", "fact"),
    [
        (r"\underbrace{2 a b}_{=0}", "c + 0", "2 a b = 0"),
        (r"\overbrace{2 a b}^{\text{zero}}", "c + 0", "2 a b = 0"),
        (r"\cancelto{1}{a b}", "c + 1", "a b = 1"),
        (r"\cancel{a b}", "c + 0", "a b = 0"),
        (r"\underbrace{a b}_{=: s}", "c + s", "a b = s"),
        (r"\underbrace{a b}_{\le 0}", "c + a b", r"a b \le 0"),
    ],
)
def test_a_label_is_a_second_reading_with_its_fact(marked, left, fact):
    _, first = step(f"c + {marked} = 1")
    assert not first.guesses and not first.facts
    [labelled] = first.alternatives()
    assert (latex(labelled.trees[0]), guessed(labelled)) == (left, ["AS_LABELLED"])
    assert [latex(one.statement) for one in labelled.facts] == [fact]


@pytest.mark.parametrize(
    "side",
    [
        r"c + \underbrace{a b}_{\text{cross term}}",
        r"c + \underbrace{a b}_{(1)}",
        r"c + \underbrace{2 + 2}_{=5}",
        r"\cancel{a} + c - \cancel{b}",
        r"\underbrace{(a + 1)^2}_{= a^2 + 1}",
    ],
)
def test_these_marks_prove_nothing(side):
    others = step(f"{side} = c")[1].alternatives()
    assert all(guess.cost is Cost.CONSTRAINT for one in others for guess in one.guesses)


def test_a_label_that_cannot_be_used_is_a_doubt_of_the_step_that_leaves_it():
    assert doubted(step(r"c + \underbrace{a}_{\to 0} = c")[1]) == ["LABEL"]
    assert doubted(step(r"c = c + \underbrace{a}_{\to 0}")[1]) == []


def test_a_brace_counts_equal_terms():
    assert latex(tree(r"\underbrace{a + \dots + a}_{n \text{ times}}")) == "n a"


@pytest.mark.parametrize(
    ("text", "is_imaginary"),
    [("|a + ib|", True), (r"\operatorname{Re}(a + jb)", True), (r"\sqrt{-1}", True), ("|i - j|", False)],
)
def test_an_i_where_a_complex_number_must_stand(text, is_imaginary):
    assert (x.IMAGINARY_UNIT in walk(tree(text))) == is_imaginary


def test_a_probability_in_words_is_a_name():
    events = ("at least one", "not red", "2 heads", "3 heads")
    assert len({tree(rf"P(\text{{{event}}})").name for event in events}) == 4


def test_a_size_needs_a_bracket():
    with pytest.raises(InputError, match="needs a bracket"):
        tree(r"\left( a \right\frac{1}{2} \right)")
