"""A damaged document ends in no traceback, and what stands before the damage is read as it was."""

import json
import random
import re
from pathlib import Path

import pytest

from symverify.check import judge
from symverify.read.documents import narrate
from symverify.read.scan.pieces import Begin, End
from tests.read.scan.scanning import errors, formulas_of, scanned, spelled

TRUE, FALSE = "(a+1)^2 = a^2 + 2a + 1", "(b+2)^2 = b^2 + 2b + 4"
TEX = (
    "\n".join(
        line
        for line in Path(__file__).with_name("printed.txt").read_text("utf-8").split("\n")[3:]
        if line[:3] not in "=== ---"
    )
    + r"""
\newtheorem{t}{Lemma}\section{A \ref{b}}\begin{t}[N]\label{l}
\begin{itemize}\item<2->[x] A\footnote{B}\end{itemize}
\end{t}\[ x=\only<1>{y}\alt<+->{z}{w} \]\foreach\n in {1,...,3}{$\n$}
\NewEnviron{s}{\[\BODY\]}\begin{s}x=y\end{s}
% symverify: let x \in \mathbb{R}
\begin{subequations}\begin{empheq}[box=x]{align}x&=y\tag{1}\end{empheq}\end{subequations}$$\eqalign{x}\eqno(1)$$
"""
)
MARKDOWN = r"""# A {#sec-a}
1. B $x=y$, `c` and $4 [@k] @eq-a {eq}`a` `r d$x`
   > $$
   > x &lt; \\{y\\} <!-- symverify: skip -->
   > $$ {#eq-a}

::: {#thm-a name="N"}
## N
\newcommand{\x}[1]{#1}
\begin{align} x &= \x{y} (\#eq:b) \end{align}
:::

````{prf:proof} N
:label: p
```{math}
x = y
```
````
!!! note "N"
    {% raw %}\[ x \]{% endraw %} {% m %}x{% em %} <script>macros: {a: "b"}</script>

Title
=====
| a | $x$ |
|---|-----|
"""
RST = r"""Title
=====

#. A :math:`x=y` and `z` [1]_ ::

     code

.. note:: B
   :name: n

   .. math::
      :label: a

      x = y

.. symverify: let x \in \mathbb{R}
.. raw:: latex

   \def\x{y}
"""
HEADS = {
    "a.tex": (f"\\[ {TRUE} \\]\n\\[ {FALSE} \\]\n\n", TEX),
    "a.Rnw": (f"\\[ {TRUE} \\]\n\\[ {FALSE} \\]\n\n", "<<a>>=\nd$x\n@\n\\Sexpr{d$x} $x=\\Sexpr{y}$\n" * 9),
    "a.md": (f"$$ {TRUE} $$\n\n$$ {FALSE} $$\n\nEnd.\n\n", MARKDOWN),
    "a.Rmd": (f"$$ {TRUE} $$\n\n$$ {FALSE} $$\n\nEnd.\n\n", MARKDOWN),
    "a.ipynb": (f"$$ {TRUE} $$\n\n$$ {FALSE} $$", MARKDOWN),
    "a.rst": (f".. math:: {TRUE}\n\n.. math:: {FALSE}\n\nEnd.\n\n", RST),
}
NOISE = [
    *"{}[]$%#&\\`<>:^_~ \t\né\u2028",
    "\n\n",
    "$$",
    "```",
    r"\[",
    r"\]",
    r"\fi",
    r"\begin{",
    r"\end{align}",
]


def damaged(text, chance):
    start = chance.randrange(max(1, len(text) - 600))
    parts = re.findall(r"\\[A-Za-z@]+|.", text[start : start + 600], re.S)
    words = re.findall(r"\\[A-Za-z@]+", text) + NOISE
    for _ in range(chance.randint(1, 12)):
        position = chance.randrange(len(parts) + 1)
        added = chance.choice(
            [[], [chance.choice(NOISE)], [chance.choice(words)], parts[position - 5 : position]]
        )
        parts[position : position + chance.choice((0, 1, 1, 8))] = added
    return "".join(parts)


def saved(file, head, tail):
    if file != "a.ipynb":
        return head + tail
    return json.dumps({"cells": [{"cell_type": "markdown", "source": text} for text in (head, tail)]})


def assert_sound(document):
    """Regions nest, and every token lies on a line of its text."""
    lines = {(file, cell): text.split("\n") for file, cell, text in document.texts}
    kinds = []
    for piece in document.pieces:
        if isinstance(piece, Begin):
            kinds.append(piece.kind)
        elif isinstance(piece, End):
            assert kinds.pop() == piece.kind
    assert not kinds
    for span in (token.span for formula in formulas_of(document) for token in formula.tokens):
        assert 1 <= span.column <= len(lines[span.file, span.cell][span.line - 1]) + 1


@pytest.mark.parametrize("file", HEADS)
def test_formulas_before_the_damage_are_scanned_as_they_were(file):
    head, tail = HEADS[file]
    clean, chance = formulas_of(scanned(saved(file, head, ""), file)), random.Random(file)
    for _ in range(200 if file == "a.tex" else 50):
        document = scanned(saved(file, head, damaged(tail, chance)), file)
        assert formulas_of(document)[:2] == clean
        assert_sound(document)


@pytest.mark.parametrize(
    "bomb",
    [r"\label{" * 200, r"\def\t#1{#1#1#1#1#1#1}" + r"\t{\t{\t{\t{xxxxxxxxxx}}}}" * 40],
    ids=["braces", "macros"],
)
def test_work_beyond_the_size_of_a_document_ends_its_scan(monkeypatch, bomb):
    monkeypatch.setattr("symverify.read.scan.tex.input._FIRST_CREDIT", 0)
    document = scanned(f"$a$\n{bomb}\n$b$")
    assert spelled(document) == ["a"]
    assert any(line == 2 and "the rest is not read" in message for line, message in errors(document))


@pytest.mark.parametrize("file", HEADS)
def test_formulas_before_the_damage_keep_their_verdicts(file):
    head, tail = HEADS[file]
    chance = random.Random(file)
    for _ in range(6):
        document = scanned(saved(file, head, damaged(tail, chance)), file)
        assert [judge(step).verdict.value for step in narrate(document.pieces).steps[:2]] == [
            "proved",
            "refuted",
        ]
