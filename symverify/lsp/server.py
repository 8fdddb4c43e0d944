"""Keeping each open document's analysis up to date, and answering the editor from it."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from symverify.check import Checker, RunnerError
from symverify.lsp.analysis import analyse, fixes
from symverify.lsp.translation import Translator
from symverify.version import __version__

_PAUSE_SECONDS = 0.3
_SUFFIXES = (".tex", ".md", ".qmd")
_SUFFIX_OF_LANGUAGE = {
    "latex": ".tex",
    "tex": ".tex",
    "plaintex": ".tex",
    "markdown": ".md",
    "quarto": ".qmd",
}

_Answer = TypeVar("_Answer")


class Server(LanguageServer):
    def __init__(self, checker: Checker) -> None:
        super().__init__("symverify", __version__, types.TextDocumentSyncKind.Full)
        self.checker = checker
        # The checker serves one caller at a time, and must not hold up the messages.
        self.checking = ThreadPoolExecutor(max_workers=1)
        self._analyses: dict[str, asyncio.Task[Translator | None]] = {}

    def refresh(self, uri: str, pause: float = 0) -> None:
        self.forget(uri)
        if file := self._file(uri):
            self._analyses[uri] = asyncio.create_task(self._analyse(uri, file, pause))

    def refresh_all(self) -> None:
        for uri in list(self._analyses):
            self.refresh(uri)

    def forget(self, uri: str) -> None:
        if task := self._analyses.pop(uri, None):
            task.cancel()

    async def current(self, uri: str) -> Translator | None:
        """The analysis of the text as it stands now, once it is ready."""
        task = self._analyses.get(uri)
        if task is None:
            return None
        await asyncio.wait([task])
        return task.result() if self._analyses.get(uri) is task else None

    async def off_the_loop(self, work: Callable[[], _Answer]) -> _Answer:
        return await asyncio.get_running_loop().run_in_executor(self.checking, work)

    def _file(self, uri: str) -> str | None:
        """The name under which a document is read, which decides its syntax. `None` for other files."""
        path = to_fs_path(uri) or os.path.abspath("untitled")
        if path.lower().endswith(_SUFFIXES):
            return path
        suffix = _SUFFIX_OF_LANGUAGE.get(self.workspace.get_text_document(uri).language_id or "")
        return suffix and path + suffix

    async def _analyse(self, uri: str, file: str, pause: float) -> Translator | None:
        await asyncio.sleep(pause)
        document, task = self.workspace.get_text_document(uri), asyncio.current_task()
        assert task is not None
        text, version = document.source, document.version
        try:
            analysis = await self.off_the_loop(lambda: analyse(self.checker, file, text, task.done))
        except RunnerError as error:
            self.window_show_message(types.ShowMessageParams(types.MessageType.Error, f"symverify: {error}"))
            return None
        if analysis is None:
            return None
        translator = Translator(analysis, uri, document.position_codec)
        diagnostics = translator.diagnostics()
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics, version))
        return translator


def _opened(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    ls.refresh(params.text_document.uri)


def _changed(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    ls.refresh(params.text_document.uri, _PAUSE_SECONDS)


def _saved(ls: Server, params: types.DidSaveTextDocumentParams) -> None:
    # The saved file may hold macros or definitions that the other documents use.
    ls.refresh_all()


def _closed(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.forget(params.text_document.uri)
    ls.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))


async def _hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    translator = await ls.current(params.text_document.uri)
    return translator.hover(params.position) if translator else None


async def _actions(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    translator = await ls.current(params.text_document.uri)
    if translator is None:
        return []
    analysis = translator.analysis
    results = analysis.results_on(params.range.start.line + 1, params.range.end.line + 1)
    found = await ls.off_the_loop(
        lambda: [fix for one in results for fix in fixes(ls.checker, analysis, one)]
    )
    return [translator.action(fix) for fix in dict.fromkeys(found)]


def serve(checker: Checker) -> None:
    server = Server(checker)
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(_opened)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(_changed)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(_saved)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(_closed)
    server.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
    quick_fixes = types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix])
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, quick_fixes)(_actions)
    try:
        server.start_io()
    finally:
        server.checking.shutdown(cancel_futures=True)
