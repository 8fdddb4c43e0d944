"""One line for each finding: for editors and `grep`, and as GitHub Actions annotations."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath

from symverify.core.verdict import Checked
from symverify.report.console import printable
from symverify.report.findings import DOUBTS, FAILURES, Finding, findings, merged
from symverify.report.tally import Tally

_ANNOTATIONS = {"refuted": "error", "fatal": "error", "error": "error", "suspect": "warning"}
_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\n": "%0A"})
_PROPERTY_ESCAPES = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def report(checked: Iterable[Checked], line: Callable[[Finding], str], doubts: bool) -> Iterator[str]:
    tally = Tally()
    for one in checked:
        tally.include(one)
        found = merged(findings(one, FAILURES + DOUBTS if doubts else FAILURES))
        found.sort(key=lambda finding: (finding.span.file, finding.span.cell or 0, finding.span[1:3]))
        yield "".join(map(line, found))
    yield tally.coverage() + "\n"


def concise(finding: Finding) -> str:
    return printable(f"{finding.span}: {finding.label}: {finding.headline}") + "\n"


def github(finding: Finding) -> str:
    span = finding.span
    # GitHub matches the path as text against those of the repository.
    path = PurePath(os.path.normpath(span.file)).as_posix()
    properties: dict[str, object] = {"title": f"symverify ({finding.label})", "file": path}
    # Lines in a notebook count within a cell, so there the place goes in the message alone.
    if span.cell is None:
        properties |= {"line": span.line, "endLine": span.end_line}
        if span.line == span.end_line:
            properties |= {"col": span.column, "endColumn": span.end_column}
    listed = ",".join(
        f"{name}={printable(str(value)).translate(_PROPERTY_ESCAPES)}" for name, value in properties.items()
    )
    message = "\n".join(map(printable, [f"{span}: {finding.headline}", *finding.body]))
    return f"::{_ANNOTATIONS.get(finding.level, 'notice')} {listed}::{message.translate(_MESSAGE_ESCAPES)}\n"
