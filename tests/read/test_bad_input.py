"""Bad input gets a clear answer at its place, and the rest of the document is still read."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symverify.core.limits import FILE_BYTES
from symverify.read import read_document, read_text
from tests.read.reading import declared, steps, verdicts

GOOD = "\n\n\\[ a + a = 2a \\]\n"


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (r"\[ y = \frac{1}{2 \]", "never closed"),
        (r"\[ y = x} \]", "}"),
        (r"\[ y = \mystery x \]", r"\mystery"),
        (r"\def\a{\b} \def\b{\a} \[ y = \a \]", "through itself"),
        (r"\def\a{xxxxxxxxxx} \def\b#1{#1#1#1#1#1#1#1#1#1#1} \[ y = \b{\b{\b{\b{\a}}}} \]", "20,000"),
        (r"\[ y = " + "(" * 200 + "x" + ")" * 200 + r" \]", "40"),
        (r"\[ y = " + "x + " * 6000 + r"x \]", "20,000 characters"),
        (r"\begin{equation} y = x", "never closed"),
        (r"\[ y = \]", "nothing stands after"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_display_is_unread_and_the_next_is_read(bad, cause):
    first, second = steps(bad + GOOD)
    assert first.written is None and cause in first.obstacle.message
    assert first.obstacle.span.line == 1
    assert second.written is not None


def test_one_bad_side_spoils_only_its_own_steps():
    found = steps(r"\[ \mystery = a + a = 2a \]")
    assert [step.written is None for step in found] == [True, False]


def test_a_huge_number_is_not_worked_out():
    assert verdicts(declared("claim") + r"\[ 10^{10^{10}} = 7 \]" + GOOD) in (
        "unknown proved",
        "refuted proved",
    )


@pytest.mark.parametrize("typo", [r"let x \in \mathbb{R", r"lett x \in \mathbb{R}", r"assume x >", "let x"])
def test_a_mistyped_declaration_is_reported_and_refutes_nothing(typo):
    text = "\n" + declared(typo, "claim") + r"\[ \sqrt{x^2} = x \]"
    assert [(p.severity, p.span.line) for p in read_text(text, "a.tex", alone=True).problems] == [
        ("error", 2)
    ]
    assert verdicts(text) in ("unknown", "suspect")


def test_a_mistyped_declaration_does_not_shield_other_names():
    assert verdicts(declared("lett z", r"let x \in \mathbb{R}", "claim") + r"\[ x + x = 3x \]") == "refuted"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("x = 1".encode("utf-16-le"), "byte-order mark"),
        ("x".encode("utf-16")[:-1], "not valid utf-16"),
        (b"x" * (FILE_BYTES + 1), "5 MB"),
    ],
    ids=["unmarked", "cut off", "large"],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "a.tex").write_bytes(content)
    (problem,) = read_document(tmp_path / "a.tex").problems
    assert problem.severity == "fatal" and cause in problem.message


PARTS = r"""
\[ \] $ $$ { } ( ) [ ] & \\ = = = := \le \propto \implies \iff \in \sim , . x y x_i f(x) \mathbf{A} 0 2 +
- ^ _ | \frac \sum_i \left( \right) \quad \text{where} \text{or} \begin{align} \end{align} \begin{cases}
\end{cases} \def\a \a \newcommand \section{s} \label{l} \eqref{l} \overset{!}{=} \partial \mathbb{E} where
``` <!-- --> #
""".split()
PARTS += ["\n", "\n\n", "% symverify: let ", "% symverify: claim\n", "% symverify: vary x\n"]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PARTS), max_size=30), st.sampled_from(["a.tex", "a.md"]))
def test_any_text_is_read_without_a_crash(parts, file):
    text = f"$$ {' '.join(parts)} $$"
    lines = text.split("\n")
    for step in steps(text, file):
        assert step.written or step.obstacle
        assert lines[step.span.line - 1][step.span.column - 1].strip()
