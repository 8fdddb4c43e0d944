"""A document that is read again from records is what it would be if it were read afresh."""

import random

import pytest

from symverify.check.run import records, sections
from symverify.core.traverse import walk
from symverify.read.documents import narrate, scan_text

TEXT = r"""
\chapter{Notes}
% symverify: let c \in \mathbb{R}
\section{A curve}
Let
\begin{equation}\label{eq:g} g(x) = c x^2 . \end{equation}
Its slope is
\[ g'(x) = 2 c x . \]
\section{Apart}
Let $\mathbf{P}$ be symmetric. Then
\[ \mathbf{P}^T \mathbf{P} = \mathbf{P}^2 . \]
\section{Its area}
By \eqref{eq:g},
\[ \int_0^1 g(x) \, dx = \frac{c}{3} . \]
\section{A bound}
\begin{theorem}\label{thm:bound}
If $u > 0$ then \[ u + 1/u \ge 2 . \]
\end{theorem}
\begin{proof}
\[ u + 1/u - 2 = (u - 1)^2 / u \ge 0 . \]
\end{proof}
\section{Last}
Suppose that $2t = 6$. Hence \[ t^2 = 9 . \]
"""
LATE_PROOF = r"""
\section{Appendix}
\begin{proof}[Proof of Theorem \ref{thm:bound}]
\[ u + 1/u = 2 + (\sqrt{u} - 1/\sqrt{u})^2 . \]
\end{proof}
"""


def in_full(source):
    """Trees are equal whatever their spans, which place a hint."""
    return source, [node.span for step in source.steps if step.written for node in walk(step.written)]


@pytest.fixture
def read(monkeypatch):
    """Reads each text with the records of the one before, and gives the sections that it had to read."""
    kept, titles = {}, []
    record = sections._RecordingWalk._read_and_record
    monkeypatch.setattr(
        sections._RecordingWalk,
        "_read_and_record",
        lambda self, part, *rest: titles.append(part.title) or record(self, part, *rest),
    )

    def again(text):
        nonlocal kept
        titles.clear()
        pieces = scan_text(text, "notes.tex", alone=True).pieces
        source, found = sections.read_again(pieces, kept)
        kept = records.loads(records.dumps(found))
        assert in_full(source) == in_full(narrate(pieces))
        return list(dict.fromkeys(titles))

    return again


@pytest.mark.parametrize(
    ("old", "new", "titles"),
    [
        ("", "\n\n", []),
        ("\\section{Apart}", "\n% A remark.\n\\section{Apart}", []),
        ("t^2 = 9", "t^2 = 8", ["Last"]),
        ("be symmetric", "be orthogonal", ["Apart"]),
        ("= c x^2", "= c x^3", ["A curve", "Its area"]),
        ("\\mathbb{R}", "\\mathbb{N}", ["A curve", "Apart", "Its area", "A bound", "Last"]),
        ("\\frac{c}{3}", "\\frac{c}{3} = c/3", ["Its area"]),
        ("\\section{A curve}", "\\section{A curve} \\[ 1 + 1 = 2 \\]", ["A curve"]),
    ],
)
def test_only_the_sections_that_depend_on_an_edit_are_read_again(read, old, new, titles):
    assert len(read(TEXT)) == 5
    assert read(TEXT.replace(old, new, 1)) == titles


def test_a_theorem_is_read_again_with_a_proof_under_another_heading(read):
    read(TEXT)
    assert "A bound" in read(TEXT + LATE_PROOF)
    assert read("\n" + TEXT + LATE_PROOF) == ["A bound", "Appendix"]


def test_sections_with_the_same_text_are_each_replayed(read):
    text = "\\section{Again} Let $y = 2x$. Then \\[ y + y = 4x . \\]\n" * 3
    read(text)
    assert read("\n" + text) == []


def test_any_series_of_edits_gives_what_a_fresh_reading_does(read):
    chance, lines = random.Random(0), (TEXT + LATE_PROOF).splitlines()
    for _ in range(6):
        edited, at = list(lines), chance.randrange(len(lines))
        edited[at : at + 1] = chance.choice([[], ["", lines[at]], [lines[at].replace("2", "3")]])
        read("\n".join(edited))
