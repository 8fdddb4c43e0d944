import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symverify.core import expr as x
from symverify.core.verdict import Judgement, Result, Verdict
from symverify.report.escaping import escaped
from symverify.report.formula import parse, safe, source
from symverify.report.latex import Layout, export
from symverify.report.linebreak import broken
from tests.programs import compile_latex, printed_text
from tests.report.samples import a, at, b, checked, notes, proved, saying, step

TROUBLE = r"100% of $a_1^2$ & #3 ~ } \input{secret} ^^5cinput{secret} \end{document} Aᵀσ̄ₙ é ≤ ½ 行 {"


def exported(*files, standalone=True, reasons=True, points=345):
    return "".join(export(files, Layout(standalone, reasons, points)))


def long_steps():
    n, w = x.Symbol("n"), x.Symbol(r"\mathbf{w}")
    terms = x.Add(tuple(k * x.Symbol(r"\alpha_{#}", (n,)) ** k * a / (b + k) for k in range(1, 14)))
    flat = x.Add(tuple(x.call("exp", -(k * a)) * x.Transpose(w) * w for k in range(2, 14)))
    product = x.Mul(tuple(a + k * b for k in range(2, 16)))
    sides = [terms, x.Sum(terms**2, n, x.ONE, b), flat / terms, product, x.Expectation(x.call("log", flat))]
    caption = "a caption that is much too long to stand at the margin, and longer than a line too " * 2
    steps = [step(at(2, "="), flat, side, continues=side is not terms, caption=caption) for side in sides]
    return checked([proved(one) for one in steps])


def test_the_fragment(snapshot):
    snapshot("export.tex", exported(notes(), standalone=False).split("\n", 1)[1])


@pytest.mark.parametrize("verdict", Verdict)
def test_only_a_proved_step_stands_unmarked(verdict):
    text = exported(checked([Result(step(at(2, "="), a, b), Judgement(verdict))]), standalone=False)
    body = text[text.index(r"\begin") : text.index(r"\end")]
    assert (r"\overset{?}" in body) == (verdict not in ("proved", "given"))
    assert ("given" in body) == (verdict == "given")


def test_reasons_are_given_only_when_asked_for():
    assert "expand products" in exported(notes())
    assert "expand products" not in exported(notes(), reasons=False)


@pytest.mark.parametrize("points", [345, 240])
def test_it_compiles_and_no_line_sticks_out(tmp_path, points):
    assert "Overfull" not in compile_latex(exported(notes(), long_steps(), points=points), tmp_path)


def test_a_fragment_needs_only_the_packages_that_it_names(tmp_path):
    (tmp_path / "steps.tex").write_text(exported(notes(), standalone=False))
    paper = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}\input{steps}\end{document}"
    compile_latex(paper, tmp_path)
    assert "Refuted." in printed_text(tmp_path)


def test_text_from_a_document_stays_text(tmp_path):
    (tmp_path / "secret.tex").write_text("LEAKED")
    name = r"\text{\input{secret}} \input{secret} \end{align*} } ^^5cinput $ % & \\ \right) σ {"
    compile_latex(exported(saying(TROUBLE, name), saying("a", "b")), tmp_path)
    printed = printed_text(tmp_path)
    assert "LEAKED" not in printed
    assert "100% of" in printed
    assert "symverify: 4 steps" in printed


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.sampled_from([*"{}^_$%#\\ 5cé\n", r"\input", r"\text{", r"\left(", r"\end{cases}"])).map(
        "".join
    )
)
def test_any_name_comes_out_balanced_and_harmless(name):
    text = safe(name)
    assert text.isascii()
    assert not any(forbidden in text for forbidden in (r"\input", "^^", r"\end", "\n"))
    assert text.count(r"\left") == text.count(r"\right")
    bare = text.replace(r"\{", "").replace(r"\}", "")
    assert bare.count("{") == bare.count("}")


def test_a_second_superscript_gets_a_base():
    assert safe("x^{n}_i^2 y^2'") == "x^{n}_i{}^2y^2{}'"


def test_escaping():
    assert escaped("50% & x_1") == r"50\% \& x\_1"
    assert escaped("Gödel") == r"G\"{o}del"
    assert escaped("σₙ") == r"\ensuremath{\sigma}\ensuremath{{}_{n}}"


def test_a_line_breaks_outside_brackets_and_before_the_sign():
    lines = broken(parse("(a + b + c)(d + e) - f(g + h + i + j)"), room=16)
    assert [source(line) for line in lines] == ["(a + b + c)(d + e)", "{}-f(g + h + i + j)"]
