"""Keeping each open document's analysis up to date, and answering the editor from it."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path
from pygls.workspace import TextDocument

from symverify.check import Checker, RunnerError
from symverify.lsp.analysis import Buffer, analyse, fixes
from symverify.lsp.translation import Translator
from symverify.read.scan.formats import is_document
from symverify.version import __version__

_PAUSE_SECONDS = 0.3
_NOTEBOOK_SUFFIX = ".ipynb"
_SUFFIX_OF_LANGUAGE = {
    **dict.fromkeys(("latex", "tex", "plaintex"), ".tex"),
    **dict.fromkeys(("rnoweb", "rsweave", "sweave"), ".rnw"),
    **dict.fromkeys(("markdown", "myst"), ".md"),
    **dict.fromkeys(("rst", "restructuredtext"), ".rst"),
    "quarto": ".qmd",
    "rmd": ".rmd",
}
_NOTEBOOKS = types.NotebookDocumentSyncOptions([types.NotebookDocumentFilterWithNotebook("jupyter-notebook")])

_Answer = TypeVar("_Answer")


class Server(LanguageServer):
    """A document is a text, or a notebook with a text for each cell."""

    def __init__(self, checker: Checker, config: str | None) -> None:
        super().__init__("symverify", __version__, types.TextDocumentSyncKind.Full, _NOTEBOOKS)
        self.checker = checker
        # The checker serves one caller at a time, and must not hold up the messages.
        self.checking = ThreadPoolExecutor(max_workers=1)
        self._config = config
        self._analyses: dict[str, asyncio.Task[dict[str, Translator]]] = {}
        self._marked: dict[str, set[str]] = {}
        """For each document, the texts that were last sent diagnostics."""

    def refresh(self, uri: str, pause: float = 0) -> None:
        self._cancel(uri)
        if file := self._file(uri):
            self._analyses[uri] = asyncio.create_task(self._analyse(uri, file, pause))

    def refresh_all(self) -> None:
        for uri in list(self._analyses):
            self.refresh(uri)

    def forget(self, uri: str) -> None:
        self._cancel(uri)
        self._clear(self._marked.pop(uri, ()))

    async def current(self, text_uri: str) -> Translator | None:
        """The analysis of the text as it stands now, once it is ready."""
        notebook = self.workspace.get_notebook_document(cell_uri=text_uri)
        uri = notebook.uri if notebook else text_uri
        task = self._analyses.get(uri)
        if task is None:
            return None
        await asyncio.wait([task])
        return task.result().get(text_uri) if self._analyses.get(uri) is task else None

    async def off_the_loop(self, work: Callable[[], _Answer]) -> _Answer:
        return await asyncio.get_running_loop().run_in_executor(self.checking, work)

    def _cancel(self, uri: str) -> None:
        if task := self._analyses.pop(uri, None):
            task.cancel()

    def _clear(self, text_uris: Iterable[str]) -> None:
        for uri in text_uris:
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    def _file(self, uri: str) -> str | None:
        """The name under which a document is read, which decides its syntax. `None` for other files."""
        path = to_fs_path(uri) or os.path.abspath("untitled")
        has_cells = path.lower().endswith(_NOTEBOOK_SUFFIX)
        if self.workspace.get_notebook_document(notebook_uri=uri):
            return path if has_cells else path + _NOTEBOOK_SUFFIX
        if is_document(path) and not has_cells:
            return path
        suffix = _SUFFIX_OF_LANGUAGE.get(self.workspace.get_text_document(uri).language_id or "")
        return suffix and path + suffix

    def _texts(self, uri: str) -> dict[int | None, TextDocument]:
        notebook = self.workspace.get_notebook_document(notebook_uri=uri)
        if notebook is None:
            return {None: self.workspace.get_text_document(uri)}
        return {
            number: self.workspace.get_text_document(cell.document)
            for number, cell in enumerate(notebook.cells, 1)
            if cell.kind == types.NotebookCellKind.Markup
        }

    async def _analyse(self, uri: str, file: str, pause: float) -> dict[str, Translator]:
        await asyncio.sleep(pause)
        texts, task = self._texts(uri), asyncio.current_task()
        assert task is not None
        buffer = Buffer(file, {cell: text.source for cell, text in texts.items()}, self._config)
        try:
            analysis = await self.off_the_loop(lambda: analyse(self.checker, buffer, task.done))
        except RunnerError as error:
            self.window_show_message(types.ShowMessageParams(types.MessageType.Error, f"symverify: {error}"))
            return {}
        if analysis is None:
            return {}
        translators = {}
        for cell, text in texts.items():
            translators[text.uri] = Translator(analysis, cell, text.uri, text.position_codec)
            found = translators[text.uri].diagnostics()
            self.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(text.uri, found, text.version)
            )
        self._clear(self._marked.get(uri, set()) - translators.keys())
        self._marked[uri] = set(translators)
        return translators


def _opened(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    ls.refresh(params.text_document.uri)


def _changed(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    ls.refresh(params.text_document.uri, _PAUSE_SECONDS)


def _saved(ls: Server, params: types.DidSaveTextDocumentParams) -> None:
    # The saved file may hold macros or definitions that the other documents use.
    ls.refresh_all()


def _closed(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.forget(params.text_document.uri)


def _notebook_opened(ls: Server, params: types.DidOpenNotebookDocumentParams) -> None:
    ls.refresh(params.notebook_document.uri)


def _notebook_changed(ls: Server, params: types.DidChangeNotebookDocumentParams) -> None:
    ls.refresh(params.notebook_document.uri, _PAUSE_SECONDS)


def _notebook_closed(ls: Server, params: types.DidCloseNotebookDocumentParams) -> None:
    ls.forget(params.notebook_document.uri)


async def _hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    translator = await ls.current(params.text_document.uri)
    return translator.hover(params.position) if translator else None


async def _actions(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    translator = await ls.current(params.text_document.uri)
    if translator is None:
        return []
    analysis = translator.analysis
    results = analysis.results_on(translator.cell, params.range.start.line + 1, params.range.end.line + 1)
    found = await ls.off_the_loop(
        lambda: [fix for one in results for fix in fixes(ls.checker, analysis, one)]
    )
    return [translator.action(fix) for fix in dict.fromkeys(found)]


def serve(checker: Checker, config: str | None = None) -> None:
    server = Server(checker, config)
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(_opened)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(_changed)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(_saved)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(_closed)
    server.feature(types.NOTEBOOK_DOCUMENT_DID_OPEN)(_notebook_opened)
    server.feature(types.NOTEBOOK_DOCUMENT_DID_CHANGE)(_notebook_changed)
    server.feature(types.NOTEBOOK_DOCUMENT_DID_CLOSE)(_notebook_closed)
    server.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
    quick_fixes = types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix])
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, quick_fixes)(_actions)
    try:
        server.start_io()
    finally:
        server.checking.shutdown(cancel_futures=True)
