"""Findings, readings and fixes as the protocol's messages. All text is sent as plain text."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from lsprotocol import types
from pygls.workspace import PositionCodec

from symverify.core.source import Span
from symverify.core.verdict import Result
from symverify.lsp.analysis import Analysis, Fix, lines_of
from symverify.report.console import printable
from symverify.report.explanation import background, extent
from symverify.report.findings import DOUBTS, FAILURES, Finding, Texts, findings, merged, of_step

_SEVERITIES = {
    "refuted": types.DiagnosticSeverity.Error,
    "error": types.DiagnosticSeverity.Error,
    "suspect": types.DiagnosticSeverity.Warning,
}


class Translator:
    """For one text or cell. Our columns count characters from 1; a client's count its code units from 0."""

    def __init__(self, analysis: Analysis, cell: int | None, uri: str, codec: PositionCodec) -> None:
        self.analysis = analysis
        self.cell = cell
        self._uri = uri
        self._codec = codec
        self._lines = lines_of(analysis.buffer.texts[cell])

    def diagnostics(self) -> list[types.Diagnostic]:
        found = findings(self.analysis.checked, FAILURES + DOUBTS)
        here = (one for one in map(self._placed, found) if one is not None)
        return list(map(self._diagnostic, merged(here)))

    def hover(self, position: types.Position) -> types.Hover | None:
        place = self._codec.position_from_client_units(self._lines, position)
        result = self.analysis.result_at(self.cell, place.line + 1, place.character + 1)
        if result is None:
            return None
        text = "\n".join(map(printable, self._hover_lines(result)))
        return types.Hover(
            types.MarkupContent(types.MarkupKind.PlainText, text), self._range(extent(result.step))
        )

    def action(self, fix: Fix) -> types.CodeAction:
        edit = types.WorkspaceEdit(changes={self._uri: [types.TextEdit(self._range(fix.span), fix.text)]})
        return types.CodeAction(printable(fix.title), kind=types.CodeActionKind.QuickFix, edit=edit)

    def _placed(self, finding: Finding) -> Finding | None:
        """If it belongs here. A fatal problem in another file stops all checking, so it goes at the top."""
        buffer = self.analysis.buffer
        if (finding.span.file, finding.span.cell) == (buffer.file, self.cell):
            return finding
        if finding.level != "fatal" or self.cell != next(iter(buffer.texts)):
            return None
        top = Span(buffer.file, 1, 1, 1, 1, self.cell)
        return replace(finding, message=f"{finding.span}: {finding.message}", span=top)

    def _diagnostic(self, finding: Finding) -> types.Diagnostic:
        places = [(finding.slip, finding.hint or ""), *((span, "also here") for span in finding.repeats)]
        return types.Diagnostic(
            self._range(finding.span),
            "\n".join(map(printable, [finding.headline, *finding.body])),
            severity=_SEVERITIES.get(finding.label, types.DiagnosticSeverity.Hint),
            code=finding.label,
            source="symverify",
            related_information=[
                types.DiagnosticRelatedInformation(
                    types.Location(self._uri, self._range(span)), printable(text)
                )
                for span, text in places
                if span
            ],
        )

    def _hover_lines(self, result: Result) -> Iterator[str]:
        finding = of_step(result, Texts(self.analysis.checked.source))
        yield f"{finding.label}: {finding.message}"
        yield from (f"{label}: {text}" for label, text in finding.details)
        for title, entries in background(result):
            yield from ("", title, *(f"  {entry}" for entry in entries))

    def _range(self, span: Span) -> types.Range:
        return types.Range(
            self._position(span.line, span.column), self._position(span.end_line, span.end_column)
        )

    def _position(self, line: int, column: int) -> types.Position:
        before = "".join(self._lines[line - 1 : line])[: column - 1]
        return types.Position(line - 1, self._codec.client_num_units(before))
