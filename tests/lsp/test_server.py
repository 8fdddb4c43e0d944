"""The server runs as a process of its own, and pygls's language client speaks to it over stdio."""

import asyncio
import sys

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from tests.cli.samples import FALSE, SCRIPT, TRUE, claiming


class Editor:
    def __init__(self, folder):
        self.folder = folder
        self.client = LanguageClient("tests", "1")
        self.published = asyncio.Queue()
        self.version = 0
        self.loop = asyncio.new_event_loop()

        @self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def collect(params):
            self.published.put_nowait(params)

    def ask(self, call, *arguments):
        async def answer():
            reply = call(*arguments)
            return reply and await asyncio.wait_for(reply, 120)

        return self.loop.run_until_complete(answer())

    def start(self):
        self.ask(lambda: self.client.start_io(sys.executable, "-m", "symverify", "lsp", cwd=self.folder))
        self.ask(self.client.initialize_async, types.InitializeParams(types.ClientCapabilities()))
        self.ask(self.client.initialized, types.InitializedParams())

    def stop(self):
        self.ask(self.client.shutdown_async, None)
        self.ask(self.client.exit, None)
        self.ask(self.client.stop)
        self.loop.close()

    def open(self, name, text, language="latex"):
        self.document, self.text = types.TextDocumentIdentifier((self.folder / name).as_uri()), text
        item = types.TextDocumentItem(self.document.uri, language, self.version, text)
        self.ask(self.client.text_document_did_open, types.DidOpenTextDocumentParams(item))

    def type(self, text):
        self.version, self.text = self.version + 1, text
        document = types.VersionedTextDocumentIdentifier(self.version, self.document.uri)
        change = types.DidChangeTextDocumentParams(
            document, [types.TextDocumentContentChangeWholeDocument(text)]
        )
        self.ask(self.client.text_document_did_change, change)

    def diagnostics(self):
        while True:
            params = self.ask(self.published.get)
            if params.uri == self.document.uri and params.version in (self.version, None):
                return list(params.diagnostics)

    def hover(self, line, character):
        params = types.HoverParams(self.document, types.Position(line, character))
        return self.ask(self.client.text_document_hover_async, params)

    def accept_fix(self, diagnostic):
        params = types.CodeActionParams(
            self.document, diagnostic.range, types.CodeActionContext([diagnostic])
        )
        action = self.ask(self.client.text_document_code_action_async, params)[0]
        (edit,) = action.edit.changes[self.document.uri]
        lines = self.text.splitlines(keepends=True)
        start, end = (
            len("".join(lines[: at.line])) + at.character for at in (edit.range.start, edit.range.end)
        )
        self.type(self.text[:start] + edit.new_text + self.text[end:])
        return action.title


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    editor = Editor(tmp_path_factory.mktemp("project"))
    for module in ("signal", "random", "pickle", "struct", "fractions", "mpmath"):
        (editor.folder / f"{module}.py").write_text("open('ran', 'w').close()")
    editor.start()
    yield editor
    editor.stop()
    assert not (editor.folder / "ran").exists()


def test_findings_follow_the_unsaved_text(editor):
    editor.open("follow.tex", FALSE)
    (finding,) = editor.diagnostics()
    assert (finding.code, finding.severity) == ("refuted", types.DiagnosticSeverity.Error)
    assert finding.range == types.Range(types.Position(2, 13), types.Position(2, 14))
    assert "counterexample" in finding.message
    editor.type(claiming("a = b"))
    editor.type(TRUE)
    assert editor.diagnostics() == []


def test_closing_clears_the_findings(editor):
    editor.open("close.tex", FALSE)
    assert editor.diagnostics()
    editor.ask(editor.client.text_document_did_close, types.DidCloseTextDocumentParams(editor.document))
    assert editor.diagnostics() == []


def test_columns_count_utf16_units(editor):
    editor.open("wide.tex", FALSE.replace(r"\[", r"🙂 \["))
    assert editor.diagnostics()[0].range.start == types.Position(2, 16)


def test_hover_shows_the_reading_as_plain_text(editor):
    editor.open("hover.tex", TRUE)
    contents = editor.hover(2, 5).contents
    assert contents.kind == types.MarkupKind.PlainText
    assert contents.value.startswith("proved")
    assert "read as: (a + b)² = a² + 2 a b + b²" in contents.value
    assert editor.hover(0, 5) is None


@pytest.mark.parametrize(
    ("slip", "mended"),
    [
        ("(a - b)^2 = a^2 + 2ab + b^2", "a^2 - 2"),
        (r"\frac{d}{da} (a^3 + a) = 3 a^2 - 1", "3 a^2 + 1"),
    ],
)
def test_a_repair_is_a_quick_fix(editor, slip, mended):
    editor.open(f"repair{len(slip)}.tex", claiming(slip).replace("\n", "\r\n"))
    assert editor.accept_fix(editor.diagnostics()[0]).startswith("Repair")
    assert mended in editor.text
    assert editor.diagnostics() == []


def test_a_missing_declaration_is_a_quick_fix(editor):
    gradient = r"\nabla_{\mathbf{x}} \mathbf{x}^T \mathbf{A} \mathbf{x} = 2 \mathbf{A} \mathbf{x}"
    editor.open("declare.md", f"So\n\n$$\n{gradient}\n$$\n", "markdown")
    assert "symmetric" in editor.accept_fix(editor.diagnostics()[0])
    assert editor.text.startswith("So\n\n<!-- symverify: ")
    assert editor.diagnostics() == []


@pytest.mark.parametrize(
    ("name", "language", "text"),
    [
        ("a.Rmd", "", "$$ 2 + 2 = 5 $$"),
        ("a.Rnw", "", r"\[ 2 + 2 = 5 \]"),
        ("a.ltx", "", r"\[ 2 + 2 = 5 \]"),
        ("a.markdown", "", "$$ 2 + 2 = 5 $$"),
        ("untitled", "restructuredtext", ".. math:: 2 + 2 = 5"),
    ],
)
def test_every_format_is_read(editor, name, language, text):
    editor.open(name, text, language)
    assert [finding.code for finding in editor.diagnostics()] == ["refuted"]


def test_a_notebooks_cells_are_read_together_and_its_code_is_not(editor):
    uri = (editor.folder / "a.ipynb").as_uri()
    texts = ["$$ c := 2 $$", "# $$ 1 = 2 $$", "So\n\n$$ c + c = 5 $$"]
    kinds = types.NotebookCellKind.Markup, types.NotebookCellKind.Code, types.NotebookCellKind.Markup
    items = [types.TextDocumentItem(f"{uri}#{n}", "", editor.version, text) for n, text in enumerate(texts)]
    cells = [types.NotebookCell(kind, item.uri) for kind, item in zip(kinds, items, strict=True)]
    notebook = types.NotebookDocument(uri, "jupyter-notebook", 0, cells)
    editor.ask(editor.client.notebook_document_did_open, types.DidOpenNotebookDocumentParams(notebook, items))
    editor.document = types.TextDocumentIdentifier(items[2].uri)
    [finding] = editor.diagnostics()
    assert (finding.code, finding.range.start) == ("refuted", types.Position(2, 9))
    assert editor.hover(2, 9).contents.value.startswith("refuted")


def test_a_broken_configuration_is_shown_in_the_document(editor):
    (editor.folder / "broken").mkdir()
    (editor.folder / "broken" / "symverify.toml").write_text("macros = [")
    editor.open("broken/a.tex", TRUE)
    assert "symverify.toml" in editor.diagnostics()[0].message


def test_opening_a_script_does_not_run_it(editor):
    text = "open('ran', 'w').close()\n" + SCRIPT
    (editor.folder / "script.py").write_text(text)
    editor.open("script.py", text, "python")
    assert editor.hover(9, 8) is None
    assert not (editor.folder / "ran").exists()
