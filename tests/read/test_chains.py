"""Cutting a display into statements and steps."""

import pytest

from symverify.read import read_text
from symverify.read.scan.stream import joined
from symverify.read.scan.tokens import tokenize
from symverify.read.syntax.chains import chains_of
from tests.read.reading import steps, written


def rows(*lines):
    return "\\begin{align}\n" + " \\\\\n".join(lines) + "\n\\end{align}"


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        (r"\[ a = b = c \]", ["a=b", "b=c"]),
        (rows("a &= b", "&= c"), ["a=b", "b=c"]),
        (rows("& a", "={}& b", "=& c"), ["a=b", "b=c"]),
        (rows("a &= b =", "&= c"), ["a=b", "b=c"]),
        (rows("a &= b", "c &= d"), ["a=b", "c=d"]),
        (rows("a &= b", r"&\quad + c", "&= d"), ["a=b+c", "b+c=d"]),
        (rows("a &= b +", "& + c"), ["a=b+c"]),
        (rows("a &= b", r"&\quad - c"), ["a=b-c"]),
        (rows("a &= b", "-c &= d"), ["a=b", "-c=d"]),
        (rows("a &= b & c &= d"), ["a=b", "c=d"]),
        (r"\[ a = b, \quad c = d \]", ["a=b", "c=d"]),
        (r"\[ a = b \text{ and } c = d \]", ["a=b", "c=d"]),
        (rows(r"a &= b && \text{by symmetry}", r"&= c \quad (\text{see above})"), ["a=b", "b=c"]),
        (r"\[ a = b \quad \text{for } b > 0 \]", ["a=b"]),
        (r"\[ a = b, \quad i = 1, \ldots, n \]", ["a=b"]),
        (r"\[ a \overset{(1)}{=} b \stackrel{\text{def}}{=} c \]", ["a=b", "b=c"]),
        (r"\[ a = b \implies c = d \]", ["a=b", "c=d"]),
        (r"\[ \left\{ \begin{array}{l} a = b \\ c = d \end{array} \right. \]", ["a=b", "c=d"]),
        (r"\[ a = b \] which is \[ = c \]", ["a=b", "b=c"]),
        (r"\[ a = b \] \[ + c \]", ["a=b+c"]),
        (r"\[ a \sim b = c \]", ["b=c"]),
        (r"\[ a = \underbrace{b}_{=0} + c \]", ["a=b+c"]),
    ],
)
def test_the_steps_of_a_display(display, expected):
    assert written(display) == expected


@pytest.mark.parametrize(
    "side",
    [
        r"\sum_{i=1}^{N} x_i",
        r"\begin{cases} x & x > 0 \\ 0 & x \le 0 \end{cases}",
        r"\mathbb{1}[x = 1]",
        r"p(x = 1 \mid z)",
    ],
)
def test_a_sign_inside_a_side_is_no_step(side):
    assert len(steps(rf"\[ y = {side} \]")) == 1


def test_a_step_knows_whether_it_continues_a_chain():
    assert [step.continues for step in steps(rows("a &= b", "&= c", "d &= c"))] == [False, True, False]


def test_skip_covers_the_next_display():
    source = read_text("% symverify: skip not yet\n\\[ a = b = c \\] \\[ d = e \\]", "a.tex", alone=True)
    assert (source.skipped, len(source.steps)) == (2, 1)


def test_skip_at_the_end_of_a_line_covers_that_line():
    text = "\\begin{align}\na &= b \\\\ % symverify: skip\n&= c\n\\end{align}"
    source = read_text(text, "a.tex", alone=True)
    assert (source.skipped, [step.span.line for step in source.steps]) == (1, [3])


def chains(display):
    return [chain for chain in chains_of(tokenize(display)) if not chain.aside]


def test_a_link_keeps_its_note_and_reason():
    [chain] = chains(r"a &\overset{(a)}{\le} b && \text{by (3)} \\ &= c \tag{Jensen} \\ &= d \qquad (4)")
    kept = [(link.note, link.reason, link.cites) for link in chain.links]
    assert kept == [("(a)", "by (3)", ("a", "3")), ("", "Jensen", ()), ("", "", ())]
    assert chain.tags == ["4"]


def test_an_assignment_and_a_question_are_marked():
    assert chains(r"w \leftarrow w - g")[0].links[0].assigns
    assert chains(r"a \stackrel{?}{=} b")[0].links[0].asks


@pytest.mark.parametrize(
    "display", ["x = 2, -3", r"x = 2 \text{ or } -3", r"x = 2 \quad \text{or} \quad x = -3"]
)
def test_roots_are_alternatives(display):
    assert [(joined(one.tokens()), one.joins) for one in chains(display)] == [("x=2", ""), ("x=-3", "or")]


@pytest.mark.parametrize(
    ("display", "quantifier", "names"),
    [
        (r"a = b \quad \forall x, y", "all", "x,y"),
        (r"\forall x, y: a = b", "all", "x,y"),
        (r"\forall x > 0, \; a = b", "all", "x>0"),
        (r"a = b \quad \text{for some } x", "some", "x"),
        (r"\exists x: a = b", "some", "x"),
    ],
)
def test_a_chain_keeps_its_quantifier(display, quantifier, names):
    [chain] = chains(display)
    assert (joined(chain.tokens()), chain.quantifier, joined(chain.quantified)) == ("a=b", quantifier, names)


@pytest.mark.parametrize(
    ("display", "is_kept"),
    [
        (r"a = P(\text{no rain})", True),
        (r"a = n(\text{red cards})", True),
        (r"a = 2 \times (\text{red cards})", True),
        (r"a = b \; (\text{by symmetry})", False),
        (r"a = 2(\text{by symmetry})", False),
    ],
)
def test_words_in_a_bracket_are_an_argument_or_a_remark(display, is_kept):
    assert ("text" in joined(chains(display)[0].sides[1])) == is_kept
