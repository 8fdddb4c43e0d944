"""What we read is what pdflatex prints.

Each document is compiled, and so is a copy made only of our pieces, with no macro left. Their pages must
hold the same characters in the same order.
"""

import re
import subprocess
from pathlib import Path

import pytest

from symverify.read.scan.pieces import Formula, Prose
from symverify.read.scan.tokens import spell
from tests.programs import compile_latex, program
from tests.read.scan.scanning import formulas_of, project, scanned

ARTICLE = r"""\documentclass{article}
\usepackage{amsmath,mathtools,xparse,etoolbox,ifthen,verbatim,color}\pagestyle{empty}"""


def parts_of(text):
    first, *rest = re.split(r"(?m)^--- (.*)\n", text)
    return {"preamble": "", "body": first} | dict(zip(rest[::2], rest[1::2], strict=True))


_, *SPLIT = re.split(r"(?m)^=== (.*)\n", Path(__file__).with_name("printed.txt").read_text("utf-8"))
DOCUMENTS = {name: parts_of(text) for name, text in zip(SPLIT[::2], SPLIT[1::2], strict=True)}


def document(preamble, body):
    return f"{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


def files_of(name):
    return {file: text.strip() for file, text in DOCUMENTS[name].items() if "." in file}


def pages(text, folder):
    compile_latex(text, folder)
    call = [program("pdftotext"), "-raw", "paper.pdf", "-"]
    printed = subprocess.run(call, cwd=folder, capture_output=True, encoding="utf-8", check=True).stdout
    return ["".join(page.split()) for page in printed.split("\f")[:-1]]


def as_latex(piece):
    if isinstance(piece, Prose):
        return piece.text.replace("%", r"\%")
    if not isinstance(piece, Formula):
        return ""
    assert piece.problem is None
    name = (
        piece.environment.rstrip("*") + "*"
        if piece.environment
        else "displaymath"
        if piece.displayed
        else "math"
    )
    return rf"\begin{{{name}}}{spell(piece.tokens)}\end{{{name}}}"


def read(name):
    parts = DOCUMENTS[name]
    main = document(ARTICLE + parts["preamble"], parts["body"])
    (found,) = project({"main.tex": main, **files_of(name)})
    assert not found.problems
    return found


@pytest.fixture(scope="module")
def articles(tmp_path_factory):
    """For each document, its page and that of our copy. One run makes them all."""
    folder = tmp_path_factory.mktemp("articles")
    for name in DOCUMENTS:
        for file, text in files_of(name).items():
            (folder / file).write_text(text, "utf-8")
    originals = [DOCUMENTS[name]["body"] for name in DOCUMENTS]
    copies = ["".join(map(as_latex, read(name).pieces)) for name in DOCUMENTS]
    body = "".join(f"\\begingroup\n{text}\n\\endgroup\\clearpage\n" for text in (*copies, *originals))
    found = pages(
        document(ARTICLE + "".join(DOCUMENTS[name]["preamble"] for name in DOCUMENTS), body), folder
    )
    return dict(zip(DOCUMENTS, zip(found[len(copies) :], found[: len(copies)], strict=True), strict=True))


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_document_is_read_as_it_is_printed(articles, name):
    printed, ours = articles[name]
    assert "=" in printed or name == "words"
    assert ours == printed
    own = set(
        re.findall(
            r"(?:def|command|Command|Delimiter\w*|Operator)\*?\{?(\\\w+)", "".join(DOCUMENTS[name].values())
        )
    )
    left = {token.text for formula in formulas_of(read(name)) for token in formula.tokens}
    assert left & own <= {r"\sin", r"\cos"}


NUMBERED = r"""
\chapter{A}\section{B}
\begin{equation} a=b \label{1} \end{equation} \[ c=d \] \begin{equation*} e=f \end{equation*}
\begin{align} a&=b \nonumber\\ &=\begin{cases} 1\\2 \end{cases} \label{2} \\ &=d \end{align}
\begin{gather} a=b \tag{T}\label{3} \\ c=d \end{gather}
\begin{multline} a \\ =b \label{4} \end{multline}
\begin{subequations}\begin{align} a&=b \label{5} \\ c&=d \end{align}
\begin{equation} e=f \label{6} \end{equation}\end{subequations}
\begin{eqnarray} a&=&b \label{7} \\ \end{eqnarray} \begin{equation} a=b \label{8} \end{equation}
\chapter*{C}\begin{align*} a&=b \addtocounter{equation}{1}\tag{\theequation}\label{9} \end{align*}
\chapter{D}\begin{equation} a=b \label{10} \end{equation}
\numberwithin{equation}{section}\section{E}\section{F}\begin{equation} a=b \label{11} \end{equation}
\appendix\chapter{G}\section{H}\begin{equation} a=b \label{12} \end{equation}
\renewcommand{\theequation}{S\roman{equation}}\begin{equation} a=b \label{13} \end{equation}
"""


def test_equations_have_the_numbers_that_latex_gives_them(tmp_path):
    text = document(r"\documentclass{report}\usepackage{amsmath}", NUMBERED)
    compile_latex(text, tmp_path)
    printed = re.findall(r"\\newlabel\{\d+\}\{\{+([^{}]*)", (tmp_path / "paper.aux").read_text())
    assert len(printed) == 13
    assert [formula.number for formula in formulas_of(scanned(text)) if formula.number] == printed
