"""The parts of TeX that the comparison with pdflatex cannot reach: other packages, faults, and prose."""

import pytest

from tests.read.scan.scanning import errors, formulas, formulas_of, outline, scanned, spelled


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\NewEnviron{s}[1]{\[#1=\BODY\]}\begin{s}{a}b+c\end{s}", "a=b+c"),
        (r"\NewEnviron{s}{}\begin{s}\[x=y\]\begin{s}\end{s}\end{s}$a=b$", "a=b"),
        (r"\newcommandx{\f}[3][1=p,3=q]{#1+#2+#3}$\f{x}=\f[a]{b}[c]$", "p+x+q=a+b+c"),
        (r"\newcommandtwoopt{\f}[2][p][q]{#1#2}$\f=\f[a][b]$", "pq=ab"),
        (r"\def\a{1}\NewCommandCopy\b\a\def\a{2}$\a=\b$", "2=1"),
        (r"\foreach\n in {A,...,C}{\expandafter\xdef\csname v\n\endcsname{x_\n}}$\vA=\vC$", "x_A=x_C"),
        (r"\foreach\a/\b in {x/2}{$\a=\b$}", "x=2"),
        (
            r"\excludeversion{s}\begin{s}$x=y$\end{s}\includecomment{comment}\begin{comment}$a=b$\end{comment}",
            "a=b",
        ),
        (r"\lstnewenvironment{code}[1][]{}{}\begin{code}$x=y$\end{code}$a=b$", "a=b"),
        (r"\newenvironment{code}{\begin{minted}{c}}{\end{minted}}\begin{code}$x=y$\end{code}$a=b$", "a=b"),
        (r"\newenvironment{comment}{}{}\begin{comment}$a=b$\end{comment}", "a=b"),
        (r"\MakeShortVerb{\|}|$x=y$| $|a|=b$", "|a|=b"),
        (r"\url{a%b} \lstinline[language=R]{d$x} \mintinline{r}|d$x| \verb%$% \href{x%y}{$a=b$}", "a=b"),
        (r"\sout{$x=y$}\replaced{$a=b$}{$x=y$}", "a=b"),
        (r"\begin{tikzpicture}\node at ($(a)+(b)$) {};\end{tikzpicture}$a=b$", "a=b"),
        (r"\begin{tikzpicture}\node{\[a=b\]};\end{tikzpicture}", "a=b"),
        (
            r"\documentclass{article}\newglossaryentry{x}{$x=y$}\foo{$x=y$}\begin{document}$a=b$\end{document}",
            "a=b",
        ),
        ("\\begin{filecontents*}{m.tex}\n\\def\\a{1}\n\\end{filecontents*}\\input{m}$\\a=b$", "1=b"),
        (r"\[\resizebox{\linewidth}{!}{$\displaystyle a=b$}\]", r"{\displaystylea=b}"),
        (r"\def\v#1{\mbox{\boldmath$#1$}}$\v x=b$", r"\boldsymbol{x}=b"),
        (r"\def\T{{\mkern-1.5mu T}}$A^\T\hskip 1em plus 1fil=b$", r"A^{T}\quad=b"),
        (r"$$\eqalign{a&=b}\eqno(3)$$", r"\begin{aligned}a&=b\end{aligned}\tag{(3)}"),
        (r"$\pmatrix{a}=\matrix b\endmatrix$", r"\begin{pmatrix}a\end{pmatrix}=\begin{matrix}b\end{matrix}"),
        (r"\begin{numcases}{a=}1&b\end{numcases}", r"a=\begin{cases}1&b\end{cases}"),
        (r"\ExplSyntaxOn\cs_new:Npn\my_f:n#1{#1}\ExplSyntaxOff$a_b=c$", "a_b=c"),
        (r"\def\a{1}{\global\topskip=0pt\def\a{2}}\global\setbox\b=\vbox{$\a=b$}", "1=b"),
        ("\\[a\n\\begin{comment}\n+{c\n\\end{comment}\n=b\\]", "a=b"),
        (r"\usepackage[disable]{todonotes}\todo[inline]{$x=y$}$a=b$", "a=b"),
        (r"\def\a{1}\begin{tabular}{cc}\def\a{2}&$\a=b$\end{tabular}", "1=b"),
        (r"\[a\\[.5\baselineskip]b\\[c,d]\]", r"a\\b\\[c,d]"),
        (r"\ifpdf\def\a{1}\else\def\a{2}\fi\ifxetex\def\a{3}\fi$\a=b$", "1=b"),
        (r"\newif\ifa\iffalse\newif\ifb\ifdraft{x}{y}\fi$a=b$", "a=b"),
    ],
)
def test_what_is_printed(text, expected):
    assert formulas(text) == [expected]


@pytest.mark.parametrize(
    ("definitions", "use"),
    [
        ("", r"\mystery{x}[y]\ifft(z)\alt\only\action{a}\outer{b}\or\part"),
        (r"\newcommand{\indep}{\mathpalette\draw{\perp}}", r"a\indep b"),
        (r"\makeatletter\def\widebar#1{\@wb{#1}}\def\@wb{\rel@kern}\makeatother", r"\widebar{x}"),
        (r"\let\oldleft\left\renewcommand{\left}{\mathopen{}\oldleft}", r"\left(x\right)"),
        (
            r"\let\mathcal\relax\DeclareMathAlphabet{\mathcal}{OMS}{cmsy}{m}{n}\let\Re\relax",
            r"\mathcal{N}\Re",
        ),
        (r"\def\a{x}\let\a\undefined", r"\a"),
        (r"\newcommand{\x@y}{1}", r"\x"),
    ],
)
def test_what_we_cannot_expand_reaches_the_grammar_untouched(definitions, use):
    assert formulas(f"{definitions} ${use}$") == [use.replace(" ", "")]


def test_a_standard_name_that_gets_a_new_meaning_has_it():
    definitions = r"\renewcommand{\int}{I}\def\part{\partial}\providecommand{\action}{a}\global\long\def\b{c}"
    assert formulas(rf"{definitions}$\int\part\action\b$") == [r"I\partialac"]


@pytest.mark.parametrize(
    "definitions",
    [
        r"\def\a{1}\ifdim\textwidth>5in\def\a{2}\fi",
        r"\ifanonymous\def\a{1}\else\def\a{2}\fi",
        r"\def\a{1}\ifanonymous\def\a{2}\fi",
        r"\def\a{1}\iftoggle{unheard}{\def\a{2}}{}",
        r"\def\a{1}\ifthenelse{\lengthtest{\hsize<1cm}}{}{\renewcommand{\a}{2}}",
        r"\newif\ifb\ifanonymous\btrue\fi\ifb\def\a{1}\else\def\a{2}\fi",
        r"\def\a{1}\ifnum\value{page}>1\def\a{2}\fi\let\b\a\edef\a{\b}",
        r"\def\a{\ifdim1em>1pt 1\else 2\fi}",
        r"\def\a{1}\pgfmathsetmacro{\a}{1+1}",
        r"\def\a{1}\patchcmd{\a}{1}{2}{}{}",
        r"\newcommand{\a}{1}\newcommand{\a}{2}",
        r"\NewDocumentCommand\a{>{\Odd}m}{#1}",
        r"\only<1>{\def\a{1}}\only<2>{\def\a{2}}",
    ],
)
def test_a_macro_whose_meaning_is_a_guess_is_not_read(definitions):
    assert spelled(scanned(rf"{definitions} \[x=\a y\] \def\a{{3}} \[x=\a\]")) == [None, "x=3"]


def test_mathematics_in_a_branch_that_was_guessed_away_is_reported():
    document = scanned("\\ifanonymous $a=b$\n\\else $c=d$ \\fi \\ifanonymous Ann \\else Bo \\fi")
    assert spelled(document) == ["a=b"]
    assert errors(document) == [
        (
            1,
            r"a branch is not read: the test \ifanonymous on line 1 could not be worked out",
        )
    ]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (r"\def\a{\a x} \a", "through itself"),
        (r"\def\a{\csname\a} \a", "through itself"),
        (r"\def\a#1{#1} \a{x", "never closed"),
        (r"\def\a#1;{#1} \a x", "never closed"),
        (r"\NewEnviron{s}{\BODY} \begin{s}", "never closed"),
        (r"\begin{verbatim}", "never closed"),
        (r"So $x = y", "never closed"),
        (r"\be x = \frac{1}{2} \ee", "no display that is known"),
        (r"\begin{steps} x &= y^2 \end{steps}", "no display that is known"),
        (r"\input{absent}", "not read"),
    ],
)
def test_a_part_that_is_not_read_is_reported_and_the_rest_is_read(bad, cause):
    document = scanned(f"\\[a=b\\]\n{bad}\n\n\\[c=d\\]")
    assert spelled(document) == ["a=b", "c=d"]
    ((line, message),) = errors(document)
    assert line == 2 and cause in message


def test_a_conditional_that_swallows_the_file_is_reported():
    assert "never closed by \\fi" in errors(scanned(r"\iffalse \[a=b\]"))[0][1]


@pytest.mark.parametrize("opener", [r"\[", "$$", r"\begin{align}"])
def test_a_display_that_is_never_closed_ends_with_its_paragraph(opener):
    assert spelled(scanned(f"{opener} a=b\n\nSo $c=d$ and \\[e=f\\]")) == [None, "c=d", "e=f"]


def test_a_display_may_hold_an_empty_line():
    assert formulas("\\begin{align}a&=b\n\n\\\\&=c\\end{align}") == [r"a&=b\\&=c"]


def test_one_bad_macro_does_not_spoil_the_others():
    found = spelled(scanned(r"\def\bad{\bad}\def\ok{1}" + r"$x=\bad$ " * 200 + r"$y=\ok$"))
    assert found == [None] * 200 + ["y=1"]


@pytest.mark.parametrize(
    ("formula", "versions"),
    [
        (r"a=\only<1>{b}\only<2>{c}", ["a=b", "a=c"]),
        (r"a=\only<+>{b}\only<+->{c}", ["a=b", "a=c"]),
        (r"a=\alt<2>{b}{c}", ["a=c", "a=b"]),
        (r"a=\temporal<2>{b}{c}{d}", ["a=b", "a=c", "a=d"]),
        (r"a=\onslide<1>b\onslide<2>c", ["a=b", "a=c"]),
        (r"a=\only{b}<1>\invisible<1>{c}", ["a=b", "a=c"]),
        (r"a=b\uncover<2->{+c}\visible<3-|handout:0>{+d}", ["a=b+c+d"]),
        (r"a=b\only<2>{+c}\only<0>{+d}\only<handout>{+e}", ["a=b+c"]),
        (r"a=\color<2>{red}b\pause<c", [r"a=\color{red}b<c"]),
    ],
)
def test_each_slide_that_differs_is_read(formula, versions):
    assert formulas(rf"\[{formula}\]") == versions


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Let \\textbf{all}~be\n\\emph{r\\'eel}.% no\n\n\nNext\\par Last", "Let all be réel. ¶ Next ¶ Last"),
        (r"\section*{The \emph{best} $x^2$\label{s}} a", "<h2 The best $x^2$> #s a"),
        (r"By \eqref{a}, \cref{b,c} and \citep[p.~2]{k}.", "By @a, @b@c and [cited]."),
        (r"\renewcommand{\eqref}[1]{\ref{eq:#1}}\eqref{a}", "@eq:a"),
        (r"\newtheorem{lem}[thm]{Lemma}\begin{lem}[Ann's]\label{l}A\end{lem}", "<lemma Ann's> #l A </lemma>"),
        (r"\declaretheorem[name=Claim]{c}\begin{c}[name=N,label=l]A\end{c}", "<claim N> #l A </claim>"),
        (r"\newtcbtheorem{t}{Theorem}{}{th}\begin{t}{N}{l}A\end{t}", "<theorem N> #th:l A </theorem>"),
        (r"\newtheorem{t}{Theorem}\begin{restatable}{t}{again}A\end{restatable}", "<theorem> A </theorem>"),
        (r"\begin{proof}[Of \ref{t}]A\qed\end{proof}B $\square$", "<proof Of> @tA∎ </proof> B ∎"),
        (
            r"\begin{enumerate}[(a)]\item A\item<2->[b] B\end{enumerate}",
            "<enumerate> <item> A </item> <item b> B </item> </enumerate>",
        ),
        (r"A\footnote{B $x$} C", "A <footnote> B $x$ </footnote> C"),
        (
            r"\begin{figure}[h]\includegraphics[x=1]{f}\caption{A}\end{figure}",
            "<figure> <caption> A </caption> </figure>",
        ),
        (
            r"\newenvironment{sol}{\begin{proof}}{\end{proof}}\begin{sol}A\end{sol}",
            "<sol> <proof> A </proof> </sol>",
        ),
        (r"\newenvironment{e}{\[}{\]}A \begin{e}x\end{e} B", "A $$x$$ B"),
        (r"\begin{a}\begin{b}A\end{a}\end{b}\end{c}\begin{d}", "<a> <b> A </b> </a> <d> </d>"),
        (
            r"\only<1>{A}\only<2->{B}\[\alt<1>{x}{y}\]",
            "<overlay> A </overlay> B <overlay> $$x$$ </overlay> $$y$$",
        ),
        (r"\documentclass{beamer}\begin{frame}<0>A\end{frame}\note{B}\frame{C}", "<frame> C </frame>"),
        (
            r"\makeatletter\def\section{\@startsection{x}}\def\cite{\@citex}\section{A}\cite{k}",
            "<h2 A> [cited]",
        ),
        ("\\newcommand{\\w}[1]{#1}\\def\\R{Q}\\w{% symverify: let x \\in \\R\n$x$}", r"%letx\inQ $x$"),
        ("\\iffalse % symverify: claim\n\\fi A", "A"),
    ],
)
def test_words_and_regions(text, expected):
    assert outline(text) == expected


def test_what_an_argument_holds_keeps_its_own_place():
    text = (
        "\\newcommand{\\w}[1]{\\[#1\\]}\\NewEnviron{s}{\\[\\BODY\\]}\n\\w{ab c\n =d}\\begin{s}\ne=f\\end{s}"
    )
    places = [[t.span[1:3] for t in formula.tokens] for formula in formulas_of(scanned(text))]
    assert places == [[(2, 4), (2, 5), (2, 7), (3, 2), (3, 3)], [(4, 1), (4, 2), (4, 3)]]


def test_a_chapter_without_its_book_has_no_known_numbers():
    equation = r"\begin{equation}a=b\end{equation}"
    assert [f.number for f in formulas_of(scanned(rf"{equation}\chapter{{A}}{equation}"))] == ["1", ""]


def test_sweave_code_is_not_text_and_its_values_are_unknown():
    text = "<<a>>=\nd$x %*% y\n@\n\\Sexpr{d$x %% 2} $a=\\Sexpr{d$y}$ $b=c$"
    assert formulas(text, "a.Rnw") == [r"a=\Sexpr", "b=c"]
