import html
import re

import pytest
from markdown_it import MarkdownIt

from symverify.core import expr as x
from symverify.core.claim import Fact
from symverify.core.ledger import LedgerEntry, Region, RegionKind, Role
from symverify.core.verdict import Judgement, Result, Verdict
from symverify.report.export import Layout, export
from tests.programs import compile_latex, printed_text
from tests.report.samples import a, at, b, checked, notes, proved, saying, step, using

TROUBLE = r"100% of $a_1^2$ & #3 ~ } \input{secret} ^^5cinput{secret} \end{document} Aᵀσ̄ₙ é ≤ ½ 行 {"


def exported(*files, standalone=True, reasons=True, points=345):
    return "".join(export(files, Layout(standalone, reasons, points)))


def long_steps():
    n, w = x.Symbol("n"), x.Symbol(r"\mathbf{w}")
    terms = x.Add(tuple(k * x.Symbol(r"\alpha_{#}", (n,)) ** k * a / (b + k) for k in range(1, 14)))
    flat = x.Add(tuple(x.call("exp", -(k * a)) * x.Transpose(w) * w for k in range(2, 14)))
    product = x.Mul(tuple(a + k * b for k in range(2, 16)))
    wide = x.Blocks((tuple(a + k for k in range(12)),) * 2)
    roots = x.Root(terms) + x.E**flat + x.Root(flat, b)
    sides = [
        terms,
        wide,
        roots,
        x.Sum(terms**2, n, x.ONE, b),
        flat / terms,
        product,
        x.Expectation(x.call("log", flat)),
    ]
    caption = "a caption that is much too long to stand at the margin, and longer than a line too " * 2
    steps = [step(at(2, "="), flat, side, continues=side is not terms, caption=caption) for side in sides]
    return checked([proved(one) for one in steps])


def test_the_fragment(snapshot):
    snapshot("export.tex", exported(notes(), standalone=False).split("\n", 1)[1])


@pytest.mark.parametrize("verdict", Verdict)
def test_only_a_proved_step_stands_unmarked(verdict):
    text = exported(checked([Result(step(at(2, "="), a, b), Judgement(verdict))]), standalone=False)
    assert (r"\overset{?}" in text) == (verdict not in ("proved", "given"))
    assert ("Suppose that" in text) == (verdict == "given")


def test_reasons_are_given_only_when_asked_for():
    assert "expand products" in exported(notes())
    assert "expand products" not in exported(notes(), reasons=False)


@pytest.mark.parametrize("points", [345, 229])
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


def test_a_formula_in_a_caption_is_typeset_and_the_rest_stays_text():
    one = step(at(2, "="), a, a, caption=r"by $x_1^2 \le \bm{y}$, 50% for $5 and $6")
    text = exported(checked([proved(one)]))
    assert r"by $x_{1}^{2} \le \boldsymbol{y}$, 50\% for \$5 and \$6" in text


def test_a_long_factor_is_displayed_within_the_text(tmp_path):
    factor = " + ".join(rf"\frac{{a^{{{k}}}}}{{b + {k}}}" for k in range(40))
    text = exported(checked([proved(step(at(2, "="), a, a), constant=factor)]))
    assert "The factor of proportionality is\n\\begin{align*}" in text
    assert "Overfull" not in compile_latex(text, tmp_path)


def chain(line, *conditions, **details):
    return proved(step(at(line, "="), a, b + line, **details), conditions=conditions)


@pytest.mark.parametrize(
    ("needs", "sentence"),
    [
        ((1, 0, 0), "\\end{align*}\nprovided that $a > 0$."),
        ((1, 1, 1), "All of this holds provided that $a > 0$."),
        (
            (1, 0, 1),
            r"The derivations of \eqref{eq:notes:1} and \eqref{eq:notes:3} hold provided that $a > 0$.",
        ),
    ],
)
def test_a_condition_is_stated_once_of_the_chains_that_need_it(needs, sentence):
    text = exported(checked([chain(2 + k, *["a > 0"] * need) for k, need in enumerate(needs)]))
    assert sentence in text
    assert text.count("a > 0") == 1


def citing(**details):
    used = chain(2, entry=0, **details)
    results = [used, chain(3), using(used.step, step(at(4, "="), 2 * a, b))]
    return checked(results, title="Two steps", ledger=(LedgerEntry(Role.CLAIMS, used.step.span),))


def test_only_a_cited_or_named_step_is_numbered(tmp_path):
    text = exported(citing(), checked([chain(2, label="eq:own")]), reasons=False)
    assert re.findall(r"\\label\{(.*?)\}", text) == ["eq:notes:two-steps:1", "eq:own"]
    assert r"by \eqref{eq:notes:two-steps:1}" in text
    compile_latex(text, tmp_path)
    assert "undefined" not in compile_latex(text, tmp_path)
    assert re.findall(r"(?:by )?\(\d\)", printed_text(tmp_path)) == ["(1)", "by (1)", "(2)"]


def test_a_citation_with_no_room_beside_its_line_goes_above_the_sign(tmp_path):
    text = exported(citing(label="a"), points=90, reasons=False)
    assert r"&\overset{\text{\eqref{a}}}{=} b" in text
    compile_latex(text, tmp_path)


def test_a_label_is_unique_and_cannot_hold_a_command():
    text = exported(citing(label=r"a}\input{b"), citing(label=r"a}\input{b"))
    assert re.findall(r"\\eqref\{(.*?)\}", text) == ["a--input-b", "a--input-b-2"]


def test_the_suppositions_of_two_cases_are_kept_apart():
    regions = [Region(RegionKind.CASE, f"Case {number}") for number in (1, 2)]
    ledger = tuple(LedgerEntry(Role.CLAIMS, at(2, "="), region) for region in regions)
    steps = [
        step(at(2 + k, "="), x.call("abs", a), side, (Fact(x.Relation(a, sign, b)),), entry=k)
        for k, (sign, side) in enumerate([(">", a), ("<", -a)])
    ]
    _, first, second = exported(checked(list(map(proved, steps)), ledger=ledger)).split(r"\paragraph*")
    assert first.startswith("{Case 1}") and "Suppose that $a > b$." in first
    assert second.startswith("{Case 2}") and "Suppose that $a < b$." in second


def as_markdown(*files):
    return "".join(export(files, Layout(format="markdown")))


def test_markdown(snapshot):
    snapshot("export.md", as_markdown(citing(label="eq:first", caption="with $a_1$"), notes()))


@pytest.mark.parametrize("opening", ["", "- ", "1. ", "# ", "> ", "=== ", "::: "])
def test_text_from_a_document_stays_text_in_markdown(opening):
    words = (
        opening + "<img src=x> [link](to) *bold* `code` {{< include a >}} {% tag %} @cite \\(a\\) $5 &amp;"
    )
    name = r"<img src=x> [link](to) {{a}} ` \text{<img src=x> [link](to) $$}"
    text = as_markdown(saying(words, name))
    page = MarkdownIt().render(text)
    assert set(re.findall(r"<(\w+)", page)) == {"h3", "p", "strong"}
    assert words in html.unescape(page)
    assert not re.search(r"\{[{%]", text)
