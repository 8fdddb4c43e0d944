"""The tools, on the Model Context Protocol's own SDK. An assistant reads their docstrings."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from symverify.check import Checker, Inputs, RunnerError
from symverify.check.run.files import STANDARD_INPUT, is_script
from symverify.check.run.places import NoStepError, Place
from symverify.check.run.reading import Reader
from symverify.check.run.selection import Lines, in_ranges
from symverify.core.step import Source
from symverify.mcp.answers import explained, summarised
from symverify.read.documents import scan_text
from symverify.version import __version__

Syntax = Literal["latex", "markdown"]

_NAME_OF_A_TEXT = {"latex": "<latex>", "markdown": "text.md"}
_LAST_LINE = 10**9
_INSTRUCTIONS = """\
Checks each =, <, ≤ and ∝ of a mathematical derivation. Verdicts: proved (symbolically); tested (numeric \
trials agree, no proof); refuted (false, with a counterexample); suspect (probably wrong); given (a \
definition or premise); unknown (not decided, so neither right nor wrong); unread (notation not understood). \
Compare read_as with what you meant before you believe a finding. Declarations are comments, such as \
"% symverify: let A \\in \\mathbb{R}^{n \\times n} symmetric" and "% symverify: assume x > 0". After \
"% symverify: claim", the next display must hold for all values."""


class Tools:
    def __init__(self, checker: Checker, config: str | None = None) -> None:
        self._checker = checker
        self._config = config
        self._root = os.path.realpath(os.curdir)
        # The SDK runs each call in a thread of its own.
        self._turn = threading.Lock()

    def check_text(self, text: str, syntax: Syntax = "latex") -> dict[str, Any]:
        """Check every step of a derivation: a bare formula such as `a = b = c`, or a text with its prose.

        Returns a summary and the steps. Each has its line, column and verdict and, where they apply, a
        counterexample, a checked repair, its conditions, and the unproved statements that it rests on.
        """
        with self._in_turn():
            return summarised(self._checker.check([_source_of(text, syntax)]))

    def check_file(
        self, path: str, first_line: int | None = None, last_line: int | None = None, cell: int | None = None
    ) -> dict[str, Any]:
        """Check a document (LaTeX, Markdown, reStructuredText, notebook), a source archive or a folder.

        The path counts from the folder where the server started. With `first_line` and `last_line`, and a
        notebook's `cell`, only the steps there are listed. The answer is like that of `check_text`.
        """
        path = self._allowed(path)
        is_whole = (first_line, last_line, cell) == (None, None, None)
        if not is_whole and os.path.isdir(path):
            raise ToolError("a range of lines needs one file, not a folder")
        if not is_whole and path.lower().endswith(".ipynb") != (cell is not None):
            raise ToolError("a range needs a cell in a notebook, and only there")
        ranges = [] if is_whole else [Lines(path, cell, first_line or 1, last_line or _LAST_LINE)]
        with self._in_turn():
            return summarised(self._checker.check(self._read(path), in_ranges(ranges)))

    def explain_step(
        self,
        line: int,
        path: str | None = None,
        text: str | None = None,
        syntax: Syntax = "latex",
        column: int | None = None,
        cell: int | None = None,
    ) -> dict[str, Any]:
        """Explain the steps on one line of a file (`path`) or of a `text`.

        Returns how each was read, what its symbols are, the facts at hand, what was tried, and the evidence.
        """
        with self._in_turn():
            if text is not None and path is None:
                place = Place(_NAME_OF_A_TEXT[syntax], cell, line, column)
                return explained(place.check(self._checker, [_source_of(text, syntax)]))
            if path is not None and text is None:
                place = Place(self._allowed(path), cell, line, column)
                return explained(place.check(self._checker, self._read(place.path_to_read)))
        raise ToolError("give either a path or a text")

    @contextmanager
    def _in_turn(self) -> Iterator[None]:
        try:
            with self._turn:
                yield
        except (RunnerError, NoStepError) as error:
            raise ToolError(str(error)) from error

    def _allowed(self, path: str) -> str:
        """The path from the server's folder, with its links followed."""
        if "\0" in path or not (real := Path(os.path.realpath(path))).is_relative_to(self._root):
            raise ToolError("only files under the folder where the server started are read")
        if is_script(os.fspath(real)):
            raise ToolError("this server never runs a script; the command `symverify check` does")
        relative = os.path.relpath(real, self._root)
        return os.path.join(os.curdir, relative) if relative == STANDARD_INPUT else relative

    def _read(self, path: str) -> Iterator[Source]:
        return self._checker.read(Inputs([path], scripts=False, config=self._config, within=self._root))


def _source_of(text: str, syntax: Syntax) -> Source:
    return Reader(None).read(scan_text(text, _NAME_OF_A_TEXT[syntax], alone=True))


def server_for(checker: Checker, config: str | None = None) -> MCPServer[Any]:
    server: MCPServer[Any] = MCPServer(
        "symverify", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING"
    )
    tools = Tools(checker, config)
    hints = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)
    for tool in (tools.check_text, tools.check_file, tools.explain_step):
        server.add_tool(tool, annotations=hints)
    return server


def serve(checker: Checker, config: str | None = None) -> None:
    server_for(checker, config).run("stdio")
