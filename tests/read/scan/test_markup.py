"""The dialects of Markdown, reStructuredText and notebooks."""

import json

import pytest

from tests.read.scan.scanning import errors, formulas, formulas_of, outline, project, scanned, spelled


@pytest.mark.parametrize(
    "text",
    [
        "It costs $4 and $5, so $a=b$.",
        "It costs 4$ and $a=b$ holds.",
        "From $4 to ($a=b$), or \\$5.",
        "We have $ a=b $.",
        "$$\na\n=\nb\n$$",
        "So $$\na\n\n=b\n$$",
        "$$\n\na=b\n\n$$",
        "1. A\n$$\na=b\n$$\n2. B",
        "-\tA\n\n\t$$a=b$$",
        "> - A\n>\n>   $$\n>   a=b\n>   $$",
        "$$a=b$$\n---",
        "### $$a=b$$",
        "| x | y |\n|---|---|\n| $a=b$ | 2 |",
        '!!! note "Title"\n\n    $$a=b$$',
        '=== "Tab"\n\n    ??? tip\n\n        $$a=b$$',
        "[^1]: A note.\n\n    $$a=b$$",
        "Term\n:   Meaning.\n\n    $$a=b$$",
        "<div>\n$$\na=b\n$$\n</div>",
        '<script type="math/tex; mode=display">a=b</script>',
        "~~~math\na=b\n~~~",
        "$`a=b`$",
        "{math}`a=b`",
        "\\\\(a=b\\\\)",
        "```{math}\n---\nlabel: x\n---\na=b\n```",
        "```{=latex}\n\\def\\x{b}\\[a=\\x\\]\n```",
        "```{eval-rst}\n.. math:: a=b\n```",
        "```{unheard-of} Title\n$$a=b$$\n```",
        "{% katex display %}a=b{% endkatex %}",
        "{% m %}a=b{% em %}",
        "{{< math >}}\n$$a=b$$\n{{< /math >}}",
        "{% raw %}\n$$a=b$$\n{% endraw %}",
        "{% sidenote 1 'Since $$a=b$$.' %}",
        "\\begin{align\\*}\na=b\n\\end{align\\*}",
        "$$a <!-- + c --> =b<br>$$",
        "\\newcommand{\\x}[1]{\n  #1=b\n}\n\n$\\x a$",
        "```\n\\newcommand{\\x}{c}\n```\n<!-- \\def\\x{c} -->\n\\providecommand{\\x}{b} $a=\\x$",
        "<script>MathJax = {tex: {macros: {x: ['#1=b', 1]}}}</script>\n\n$\\x{a}$",
        "---\nheader-includes:\n  - \\newcommand{\\x}{b}\n---\n$a=\\x$",
        "+++\ntitle = '$x=y$'\n+++\n$a=b$",
        "::: {.hidden}\n$$\\def\\x{b} x=y$$\n:::\n$a=\\x$",
    ],
)
def test_a_formula_is_found_at_its_place(text):
    document = scanned(text, "a.md")
    assert spelled(document) == ["a=b"] and not document.problems
    first = formulas_of(document)[0].tokens[0].span
    assert text.split("\n")[first.line - 1][first.column - 1] == "a"


@pytest.mark.parametrize(
    "hidden",
    [
        "- ```\n  $x=y$\n\n  $$x=y$$\n  ```",
        "> ~~~\n> $x=y$",
        "``a ` $x=y$``",
        "A <!-- B\n\n$$x=y$$\n\n# C -->",
        "<code>$x=y$</code> <style>\n\n$x=y$</style>",
        "{% comment %}\n\n```\n$x=y$\n{% endcomment %}",
        "{{< highlight go >}}$x=y${{< /highlight >}}",
        "```{code-cell} python\n$x=y$\n```",
        "```{.python}\n$x=y$\n```",
        "```{note}\n% $x=y$\n```",
        "[a](http://example.org/$x=y$)",
        "\\begin{verbatim}\n\n$x=y$\n\\end{verbatim}",
        "Use $$ for a display.\n\nThis is the next paragraph.",
    ],
)
def test_what_is_not_typeset_is_not_read(hidden):
    assert formulas(f"{hidden}\n\n$$a=b$$", "a.md") == ["a=b"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("$$\na\n+ b\n- c\n> d\n* e\n$$", "a+b-c>d*e"),
        (r"$$ \\{ a \\} &lt; b\_1 \\\\ c $$", r"\{a\}<b_1\\c"),
        (r"$$ a \\{b} \\|c| &= d $$", r"a\\{b}\\|c|&=d"),
        (r"$\part x \in \empty$", r"\partx\in\emptyset"),
        (r"$a \text{ if $b$}$", r"a\text{if$b$}"),
        (r"\begin{aligned} a &= b \end{aligned}", r"\begin{aligned}a&=b\end{aligned}"),
    ],
)
def test_a_formula_is_what_mathjax_receives(source, expected):
    assert formulas(source, "a.md") == [expected]


@pytest.mark.parametrize("bad", ["$$ x = y", "$$\nx = y", "\\begin{align} x &= y", "\\[ x = y"])
@pytest.mark.parametrize("between", ["", "And so we go on.\n\n"])
def test_a_display_that_is_never_closed_costs_only_itself(bad, between):
    text = f"{bad}\n\n{between}$$a=b$$\n\n$$\nc=d\n$$"
    assert spelled(scanned(text, "a.md")) == [None, "a=b", "c=d"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A **b** _c_ [d](e) `f` x_y &amp;\ng\n\nH\n=\nI", "A b c d f x_y & g <h1 H> I"),
        ("## *A* $x_1$ {#sec-a}", "<h2 A $x_1$> #sec-a"),
        (
            "1. A\n   - B",
            "<enumerate> <item 1.> A <itemize> <item> B </item> </itemize> </item> </enumerate>",
        ),
        ("```{prf:theorem} N\n:label: t\nA {eq}`e` {cite}`k`\n```", "<theorem N> #t A @e [cited] </theorem>"),
        (
            "::: {#lem-a}\n## N\nA @eq-e [@k]\n\n::: proof\nB □\n:::\n:::",
            "<lemma N> #lem-a A @eq-e [cited] <proof> B ∎ </proof> </lemma>",
        ),
        ('::: {.theorem #t name="N"}\nA \\@ref(eq:e)\n:::', "<theorem N> #t A @eq:e </theorem>"),
        (":::tip My title\nA\n:::", "<tip My title> A </tip>"),
        ("$$x$$ {#eq-a}\n\n$$y$$ (b)\n\n$$z$$\n:eqlabel:`c`", "$$x$$(eq-a) ¶ $$y$$(b) ¶ $$z$$(c)"),
        ("```{math}\n:label: a\nx\n\ny\n```", "$$x$$(a)$$y$$"),
        ("\\begin{theorem}[N]\nA\n\nB\n\\end{theorem}", "<theorem N> A ¶ B </theorem>"),
        ("[//]: # (symverify: claim)\n% symverify: given\nA 5% b", "%claim %given A 5% b"),
    ],
)
def test_words_and_regions_of_markdown(text, expected):
    assert outline(text, "a.md") == expected


def test_r_markdown_chunks_are_code_unless_they_are_theorems():
    text = '```{sas}\n$x=y$\n```\n```{theorem, p, name="N"}\n$a=`r d$x`$ $$b (\\#eq:e)$$\n```'
    assert outline(text, "a.Rmd") == "<theorem N> #thm:p $a=\ufffd$ $$b\\label{eq:e}$$(eq:e) </theorem>"


def test_a_value_from_a_template_is_not_dropped():
    assert formulas("$$a={{< var b >}}c$$", "a.qmd") == ["a=\ufffdc"]


def test_a_formula_may_include_macros():
    files = {"a.qmd": "$$\n{{< include m.tex >}}\n$$\n\n$a=\\x$", "m.tex": r"\def\x{b}"}
    assert spelled(*project(files)) == ["", "a=b"]


def test_mathematics_outside_any_formula_is_reported():
    assert "no formula" in errors(scanned(r"\be x = \frac{1}{2} \ee", "a.md"))[0][1]
    assert not errors(scanned(r"Type `x = \frac{1}{2}` for $x = \frac{1}{2}$, with n = 2.", "a.md"))


def test_nesting_past_the_limit_is_reported():
    assert "nested" in errors(scanned("> " * 80 + "$a=b$", "a.md"))[0][1]
    assert "nested" in errors(scanned("```{note}\n" * 40, "a.md"))[0][1]


@pytest.mark.parametrize(
    "site",
    [
        {
            "_quarto.yml": "format:\n  html:\n    include-in-header:\n      - file: m.tex",
            "m.tex": r"\def\x#1{#1+1}",
        },
        {"_output.yml": "pdf_book:\n  includes:\n    in_header: m.tex", "m.tex": r"\def\x#1{#1+1}"},
        {"myst.yml": "project:\n  math:\n    '\\x':\n      macro: '#1+1'"},
        {"_config.yml": "sphinx: {config: {mathjax3_config: {tex: {macros: {x: ['#1+1', 1]}}}}}"},
        {"conf.py": "raise SystemExit\nsettings = {'macros': {'y': r'\\y', 'x': ['#1+1', 1]}}"},
        {"_includes/head.html": '<script>macros: {\n// ours\n"\\\\x": "#1+1"}</script>'},
        {"index.Rmd": "---\nsite: bookdown::bookdown_site\n---\n\\newcommand{\\x}[1]{#1+1} $x=y$"},
    ],
)
def test_a_site_gives_its_macros(site):
    page = "a.Rmd" if "index.Rmd" in site else "notes/a.md"
    assert spelled(*project({page: r"$a=\x{b}$", **site})) == ["a=b+1"]


@pytest.mark.parametrize(
    ("page", "text", "part"),
    [
        ("a.qmd", "{{< include _b.qmd >}}", "_b.qmd"),
        ("a.md", "{% include b.md %}", "_includes/b.md"),
        ("a.md", "```{include} b.md\n```", "b.md"),
        ("a.Rmd", "```{r child='b.Rmd'}\n```", "b.Rmd"),
        ("a.Rnw", "<<child='b.Rnw'>>=\n@", "b.Rnw"),
        ("a.rst", ".. include:: b.rst", "b.rst"),
    ],
)
def test_an_included_page_is_read_once_and_a_missing_one_is_reported(page, text, part):
    files = {part: ":math:`a=b`" if page == "a.rst" else "$a=b$", page: text}
    assert [(found.file, spelled(found)) for found in project(files, part, page)] == [(page, ["a=b"])]
    assert "not found" in errors(*project({page: text}))[0][1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("===\nA\n===\n\nB\n-\n\nC\n---\n\nD\n===", "<h1 A> B - <h2 C> <h3 D>"),
        (".. math:: x\n\n.. math::\n   :label: e\n\n   y\n\n   z\n\nA", "$$x$$$$y$$(e)$$z$$A"),
        (".. math::\n\n\t\\begin{aligned}x\n\n\ty\\end{aligned}", r"$$\begin{aligned}xy\end{aligned}$$"),
        ("*A* :math:`x` `y`:math: `z` ``:math:`w``` :eq:`e` [K]_ $v$", "A $x$ $y$ z :math:`w @e [cited] $v$"),
        (".. default-role:: math\n.. role:: m(math)\n\n`x` :m:`y`", "$x$ $y$"),
        (
            "A::\n\n  :math:`x`\n\n>>> :math:`x`\n\n.. code-block:: c\n\n   :math:`x`\n\n.. :math:`x`\n\nB",
            "A: ¶ B",
        ),
        (
            ".. prf:lemma:: N\n   :label: l\n\n   A\n\n   .. math:: x\n\nB",
            "<lemma N> #l A ¶ $$x$$ </lemma> B",
        ),
        (".. note:: A :math:`x`", "<note A :math:`x`> A $x$ </note>"),
        (
            "#. A\n#. B\n\n   .. math:: x",
            "<enumerate> <item #.> A </item> <item #.> B ¶ $$x$$ </item> </enumerate>",
        ),
        (".. symverify: let x > 0\n.. _l:\n\n.. [1] A", "%letx>0 #l <footnote> A </footnote>"),
        (".. raw:: latex\n\n   \\def\\x{y}\n\n:math:`\\x`", "$y$"),
    ],
)
def test_restructured_text(text, expected):
    assert outline(text, "a.rst") == expected


def test_sphinx_settings_decide_what_is_mathematics():
    settings = "default_role = 'math'\nextensions = ['sphinx_math_dollar']"
    assert spelled(*project({"a.rst": "`x` and $y$", "conf.py": settings})) == ["x", "y"]


def test_a_display_in_a_table_is_reported():
    assert errors(scanned("+---+\n| .. math:: a=b |\n+---+", "a.rst")) == [
        (2, "a display in a table's cell is not read")
    ]


def test_a_notebook_of_format_3_has_sheets_and_heading_cells():
    first = [{"cell_type": "heading", "level": 2, "source": ["A"]}, {"cell_type": "code", "input": ["$x$"]}]
    text = json.dumps(
        {"worksheets": [{"cells": first}, {"cells": [{"cell_type": "markdown", "source": "$y$"}]}]}
    )
    assert outline(text, "a.ipynb") == "<h2 A> $y$"
    assert formulas_of(scanned(text, "a.ipynb"))[0].span.cell == 3


def test_a_damaged_cell_or_an_open_fence_costs_only_its_cell():
    cells = [
        ("markdown", [1]),
        ("markdown", "```\n$x$"),
        ("code", "%%latex\n$y$"),
        ("markdown", "\ud800 $z$"),
    ]
    text = json.dumps({"cells": [{"cell_type": kind, "source": source} for kind, source in cells]})
    document = scanned(text, "a.ipynb")
    assert spelled(document) == ["y", "z"]
    assert errors(document) == [(1, "the source of cell 1 is not text")]
    assert all(text.encode() for _, _, text in document.texts)
