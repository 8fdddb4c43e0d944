"""Finding the formulas of Markdown texts and notebooks."""

import json

import pytest

from symverify.read import read_text
from tests.read.reading import places, steps, written


@pytest.mark.parametrize(
    "display",
    [
        "$$ a + b = b + a $$",
        "$$\na + b\n\n= b + a\n$$",
        "We have $$a + b = b + a$$ by symmetry.",
        "\\[ a + b = b + a \\]",
        "\\\\[ a + b = b + a \\\\]",
        "```math\na + b = b + a\n```",
        "```{math}\n:label: sum\na + b = b + a\n```",
        ":::{math}\na + b = b + a\n:::",
        "```{note}\n$$ a + b = b + a $$\n```",
        "$$ a + b = b + a $$ {#eq-sum}",
        "> $$\n> a + b = b + a\n> $$",
        "- item\n\n    $$ a + b = b + a $$",
        "\\begin{align}\na + b &= b + a\n\\end{align}",
        "$$\n\\begin{align*} a + b &= b + a \\end{align*}\n$$",
        "---\ntitle: $$ x = 1 $$\n---\n$$ a + b = b + a $$",
        "---\nmath:\n  '\\both': 'a + b'\n---\n$$ \\both = b + a $$",
        "$\\newcommand{\\both}{a + b}$\n\n$$ \\both = b + a $$",
    ],
)
def test_every_kind_of_display_is_found(display):
    assert written(display, "notes.md") == ["a+b=b+a"]


@pytest.mark.parametrize(
    "hidden",
    [
        "```python\nprint('$$ x = 1 $$')\n```",
        "~~~\n$$ x = 1 $$\n~~~",
        "`$$ x = 1 $$`",
        "<!-- $$ x = 1 $$ -->",
        "<pre>$$ x = 1 $$</pre>",
        "{% highlight python %}$$ x = 1 $${% endhighlight %}",
        "It costs $5 = 4 = 3 or $10.",
    ],
)
def test_code_comments_and_prices_are_not_mathematics(hidden):
    assert written(f"{hidden}\n\n$$ y = 2 $$", "notes.md") == ["y=2"]


def test_inline_formulas_are_steps_only_as_chains():
    assert written("With $y = 2$, $a + a = 2a = a + a$.", "notes.md") == ["a+a=2a", "2a=a+a"]


def test_double_dollars_within_a_line_are_inline_where_symbols_are_written_so():
    assert written("Take any $$x$$ and let $$y = 2x$$ hold.\n\n$$ z = y $$", "notes.md") == ["z=y"]


def test_escaped_underscores_keep_the_columns():
    assert written(r"$$ y\_i = x\_i $$", "notes.md") == written("$$ y_i = x_i $$", "notes.md")
    assert places(r"$$ y\_i = x\_i $$", "notes.md") == [(1, 9)]


def test_declarations_are_html_comments():
    (step,) = steps(
        "<!-- symverify: let x \\in \\mathbb{R} -->\n<!-- symverify: claim -->\n$$x = 2x$$", "a.md"
    )
    assert not step.unmarked and not step.undeclared


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": kind, "source": source} for kind, source in cells]})


def test_a_notebook_counts_cells_of_every_kind_and_reads_only_markdown():
    text = notebook(("code", "# $$ x = 1 $$"), ("markdown", ["Text\n", "$$ y = 2 $$"]))
    (step,) = steps(text, "notes.ipynb")
    assert (step.span.cell, step.span.line, step.span.column) == (2, 2, 6)


def test_context_passes_from_cell_to_cell():
    text = notebook(("markdown", "$$ y = 2x $$"), ("code", ""), ("markdown", "$$ y + y = 4x $$"))
    assert dict(steps(text, "notes.ipynb")[1].origins)["y"] == "defined on line 1 of cell 1"


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "not valid JSON"), ("[]", "no list of cells")],
)
def test_a_broken_notebook_is_refused_with_the_cause(text, cause):
    (problem,) = read_text(text, "notes.ipynb", alone=True).problems
    assert problem.severity == "fatal" and cause in problem.message
