"""Finding the formulas of a LaTeX text, and expanding its macros."""

import pytest

from symverify.read import read_text
from tests.read.reading import places, steps, written


@pytest.mark.parametrize(
    "display",
    [
        r"\[ a + b = b + a \]",
        r"$$ a + b = b + a $$",
        r"\begin{equation} a + b = b + a \label{eq:sum} \end{equation}",
        r"\begin{equation*} a + b = b + a \tag{2} \end{equation*}",
        r"\begin{displaymath} a + b = b + a. \end{displaymath}",
        r"\begin{align} a + b &= b + a \nonumber \\ \end{align}",
        r"\begin{align*} a + b =& b + a \;, \end{align*}",
        r"\begin{alignat*}{2} a + b &= b + a \end{alignat*}",
        r"\begin{eqnarray} a + b &=& b + a \end{eqnarray}",
        r"\begin{gather} a + b = b + a \end{gather}",
        r"\begin{multline} a + b \\ = b \\ + a \end{multline}",
        r"\begin{IEEEeqnarray}{rCl} a + b &=& b + a \end{IEEEeqnarray}",
        r"\[ \begin{aligned}[t] a + b &= b + a \end{aligned} \]",
        r"\begin{equation} \begin{split} a + b &= b \\[2pt] &\quad + a \end{split} \end{equation}",
        r"\[ \begin{array}{rcl} a + b &=& b + a \end{array} \]",
        r"\[ \boxed{a + b = b + a} \]",
        r"\def\be{\begin{equation}} \def\ee{\end{equation}} \be a + b = b + a \ee",
        r"\newcommand{\eq}[1]{\begin{align}#1\end{align}} \eq{a + b &= b + a}",
        r"\newenvironment{eqn}{\begin{equation}}{\end{equation}} \begin{eqn} a + b = b + a \end{eqn}",
        r"\begin{frame}{Sums} \begin{align*} a + b \onslide<2->{&= b + a} \end{align*} \end{frame}",
    ],
)
def test_every_kind_of_display_is_found(display):
    assert written(display) == ["a+b=b+a"]


@pytest.mark.parametrize(
    "hidden",
    [
        r"% \[ x = 1 \]",
        r"\begin{verbatim} \[ x = 1 \] \end{verbatim}",
        r"\begin{lstlisting} $$ x = 1 $$ \end{lstlisting}",
        r"\begin{comment} \[ x = 1 \] \end{comment}",
        r"\verb|\[ x = 1 \]|",
        r"\iffalse \[ x = 1 \] \fi",
        r"It costs \$5, or \$\$ in slang.\\[2pt]",
    ],
)
def test_comments_and_verbatim_text_are_not_mathematics(hidden):
    assert written(f"{hidden}\n\\[ y = 2 \\]") == ["y=2"]


def test_nothing_is_read_after_the_end_of_the_document():
    assert written(r"\begin{document} \[ y = 2 \] \end{document} \[ x = 1 \]") == ["y=2"]


@pytest.mark.parametrize(
    ("definition", "use"),
    [
        (r"\newcommand{\sq}[1]{#1^2}", r"\sq{x}"),
        (r"\newcommand\sq[1]{#1^2}", r"\sq x"),
        (r"\newcommand{\pow}[2][2]{#2^#1}", r"\pow{x}"),
        (r"\newcommand{\pow}[2][3]{#2^#1}", r"\pow[2]{x}"),
        (r"\def\sq#1{#1^2}", r"\sq{x}"),
        (r"\newcommand{\sq}{x^3} \renewcommand{\sq}{x^2}", r"\sq"),
        (r"\newcommand{\sq}{x^2} \providecommand{\sq}{x^3}", r"\sq"),
        (r"\def\one{x^2} \let\sq\one \def\one{x^3}", r"\sq"),
        (r"\NewDocumentCommand{\sq}{m}{\ensuremath{#1^2}}", r"\sq{x}"),
    ],
)
def test_macros_are_expanded(definition, use):
    assert written(rf"{definition} \[ y = {use} \]") == written(r"\[ y = x^2 \]")


def test_declared_operators_and_delimiters():
    own = r"\DeclareMathOperator{\trace}{tr} \DeclarePairedDelimiter{\size}{\lvert}{\rvert}"
    assert written(own + r"\[ y = \size*{\trace \mathbf{A}} \]") == written(
        r"\[ y = |\operatorname{tr} \mathbf{A}| \]"
    )


def test_a_step_is_placed_at_its_sign():
    assert places("Text.\n\\begin{align}\n  a &= b \\\\\n    &\\le c\n\\end{align}") == [(3, 6), (4, 6)]


def test_what_a_macro_stands_for_is_placed_at_its_use():
    (step,) = steps("\\newcommand{\\half}{\\frac{1}{2}}\n\\[ y = \\half \\]")
    assert step.written.right.span[1:5] == (2, 8, 2, 13)


def test_steps_are_grouped_under_their_headings():
    source = read_text(r"\section{One} \[ a = 1 \] \subsection*{Two} \[ b = 2 \] \[ c = 3 \]")
    assert [(passage.title, len(passage.steps)) for passage in source.passages] == [("One", 1), ("Two", 2)]


def test_a_bare_formula_is_one_display():
    assert written("a + b = b + a", "<text>") == ["a+b=b+a"]


CLEAN = "\\section{A}\nWe have\n\\[ \\alpha - \\beta = -(\\beta - \\alpha) \\le 2 \\]\n"


@pytest.mark.parametrize(
    "variant",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        CLEAN.replace(" ", "\u00a0"),
        CLEAN.replace("-", "\u2212"),
        CLEAN.replace("\\alpha", "α").replace("\\beta", "β").replace("\\le", "≤"),
    ],
)
def test_a_text_as_users_save_it_reads_like_the_clean_one(variant):
    assert written(variant) == written(CLEAN)
    assert [line for line, _ in places(variant)] == [3, 3]
