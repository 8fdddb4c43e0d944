"""A progress bar on standard error, for long runs on a terminal."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from typing import TextIO

from symverify.cli.output import console_for, is_terminal
from symverify.core.step import Source
from symverify.report.console import printable

_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.1
_BAR_CELLS = 20
_ERASE_LINE = "\r\x1b[K"


class Progress:
    def __init__(self, files: int, stream: TextIO) -> None:
        self._files = max(files, 1)
        self._stream = stream
        self._due = time.monotonic() + _QUIET_SECONDS
        self._shown = False
        self._is_wanted = is_terminal(stream)
        self._finished = -1

    def tick(self, source: Source, done: int, steps: int) -> None:
        self._finished += done == 0
        if self._is_wanted and time.monotonic() >= self._due:
            fraction = (self._finished + done / max(steps, 1)) / self._files
            self._draw(fraction, f"{done}/{steps} steps of {source.file}")

    def around(self, pieces: Iterable[str]) -> Iterator[str]:
        """Make way for each piece of a report."""
        for piece in filter(None, pieces):
            self.erase()
            yield piece

    def erase(self) -> None:
        if self._shown:
            print(_ERASE_LINE, end="", file=self._stream, flush=True)
            self._shown = False

    def _draw(self, fraction: float, label: str) -> None:
        filled = round(min(fraction, 1) * _BAR_CELLS)
        line = f"{'━' * filled}{'·' * (_BAR_CELLS - filled)} {fraction:4.0%}  {printable(label)}"
        columns = console_for(self._stream).columns or 80
        print(_ERASE_LINE + line[: columns - 1], end="", file=self._stream, flush=True)
        self._shown = True
        self._due = time.monotonic() + _REDRAW_SECONDS
