"""Checked steps as text for a paper. The page says all that the proofs used, so it can be checked again."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from symverify.core.verdict import Checked
from symverify.report.export import latex, markdown
from symverify.report.export.page import Layout
from symverify.report.export.sections import sections
from symverify.report.tally import Tally

__all__ = ["Layout", "export"]


def export(checked: Iterable[Checked], layout: Layout) -> Iterator[str]:
    """The same steps give the same text: it holds no date and no version."""
    files = list(checked)
    labels: set[str] = set()
    found = [section for one in files for section in sections(one, layout, labels)]
    document = markdown.document if layout.format == "markdown" else latex.document
    return document(found, Tally.of(files).coverage(), layout)
