"""Where in a script something was written, or went wrong."""

from __future__ import annotations

import dis
import linecache
import sysconfig
import traceback
from itertools import islice
from pathlib import Path
from types import FrameType

from symverify.core.source import InputError, Problem, Span

_LIBRARY_FOLDERS = tuple(
    str(Path(folder, "_"))[:-1] for folder in (sysconfig.get_path("stdlib"), Path(__file__).parents[1])
)


def is_library(file: str) -> bool:
    """Whether the file belongs to Python, to symverify or to an installed package, and not to the user."""
    installed = "site-packages" in file or "dist-packages" in file
    return installed or file.startswith((*_LIBRARY_FOLDERS, "<frozen ", "<lambdifygenerated"))


def column(line: str, offset: int) -> int:
    """The column of one of Python's offsets, which count UTF-8 bytes from 0."""
    return len(line.encode()[:offset].decode(errors="ignore")) + 1


def start_of(file: str, line: int = 1) -> Span:
    return Span(file, line, 1, line, 1)


def place_of_caller(frame: FrameType) -> Span:
    """The call that is being made by the nearest frame of the user's, from this one outwards."""
    while frame.f_back and frame.f_code.co_filename.startswith(_LIBRARY_FOLDERS[1]):
        frame = frame.f_back
    positions = next(islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))
    return _span(dis.Positions(*positions), frame.f_code.co_filename, frame.f_lineno)


def _span(positions: dis.Positions | None, file: str, line: int) -> Span:
    _, last, start, end = positions or dis.Positions()
    first, final = linecache.getline(file, line), linecache.getline(file, last or line)
    return Span(file, line, column(first, start or 0), last or line, column(final, end or 0))


def as_problem(error: BaseException, fallback: Span) -> Problem:
    """An error that stopped a script or a derivation, at the last line of the user's that was running."""
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        line, start = error.lineno, error.offset or 1
        span = Span(error.filename, line, start, line, start + 1)
        return Problem("fatal", f"{type(error).__name__}: {error.msg}", span)
    span = _raised_at(error) or fallback
    if isinstance(error, InputError):
        return Problem("fatal", error.message, error.span or span, error.remedy)
    return Problem("fatal", traceback.format_exception_only(error)[0].strip(), span)


def _raised_at(error: BaseException) -> Span | None:
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.lineno and not is_library(frame.filename):
            positions = dis.Positions(frame.lineno, frame.end_lineno, frame.colno, frame.end_colno)
            return _span(positions, frame.filename, frame.lineno)
    return None
