import random
import re

import pytest

from symverify.report.typeset.escaping import escaped
from symverify.report.typeset.formula import parse, safe, source
from symverify.report.typeset.linebreak import broken
from symverify.report.typeset.prose import Math, with_words
from tests.programs import compile_latex

PIECES = [
    *"{}^_$%#\\ 5cé\n'&[]~*",
    *r"\\ \input \text{ \left( \right| \frac \sqrt \hat \mathbf \operatorname \pmod \sum \limits".split(),
    *r"\begin{cases} \end{cases} \begin{bmatrix} \end{bmatrix} \end{align*}".split(),
]


def test_any_name_compiles_and_is_harmless(tmp_path):
    chance = random.Random(0)
    texts = [safe("".join(chance.choices(PIECES, k=chance.randrange(12)))) for _ in range(1000)]
    for text in texts:
        assert text.isascii()
        assert not any(forbidden in text for forbidden in (r"\input", "^^", r"\end{align", "\n"))
    body = "\n".join(rf"\begin{{align*}} a &= {text} \end{{align*}}" for text in texts)
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    assert re.search(r"Output written", compile_latex(preamble + body + r"\end{document}", tmp_path))


def test_a_second_superscript_gets_a_base():
    assert safe("x^{n}_i^2 y^2'") == "x_{i}^{n}{}^{2} y^{2}{}'"


def test_escaping():
    assert escaped("50% & x_1") == r"50\% \& x\_1"
    assert escaped("Gödel") == r"G\"{o}del"
    assert escaped("σₙ") == r"\ensuremath{\sigma}\ensuremath{{}_{n}}"


@pytest.mark.parametrize(
    ("formula", "room", "lines"),
    [
        ("(a + b + c) (d + e) - f(g + h + i + j)", 16, ["(a + b + c) (d + e)", "{} - f(g + h + i + j)"]),
        ("(a + b + c) (d + e)", 7, ["(a + b + c)", r"{}\times (d + e)"]),
        (r"\int (a + b) (c + d) \, \mathrm{d}x", 8.5, [r"\int (a + b)", r"{}\times (c + d) \, \mathrm{d}x"]),
        (r"\frac{a + b + c + d + e + f}{2}", 9, [r"\frac{1}{2} \Bigl(a + b + c + d", r"{} + e + f\Bigr)"]),
        (r"\sqrt{a + b + c + d + e + f}", 9, [r"\Bigl(a + b + c + d + e", r"{} + f\Bigr)^{1/2}"]),
    ],
)
def test_a_broken_formula_means_the_same(formula, room, lines):
    assert [source(line) for line in broken(parse(formula), room)] == lines


def test_only_the_words_between_formulas_become_text():
    assert with_words(r"A \text{ is invertible}") == (Math("A"), " is invertible")
    assert with_words(r"P(a \text{ or } b) = \text{const}") == (Math(r"P(a \text{ or } b) = \text{const}"),)
