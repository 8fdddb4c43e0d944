"""Where the command's text goes: the standard streams, or a file."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterable
from typing import TextIO

from symverify.report.console import Console, printable


class UsageError(Exception):
    """The command cannot do what it was asked. The message is all that the user sees."""


def prepare_streams() -> None:
    """Pipes and files get UTF-8 in every locale; a terminal gets what it can show."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def console_for(stream: TextIO) -> Console:
    terminal = is_terminal(stream)
    colour = not os.environ.get("NO_COLOR") and (terminal or bool(os.environ.get("FORCE_COLOR")))
    return Console(colour, os.get_terminal_size(stream.fileno()).columns or None if terminal else None)


def complain(message: str) -> None:
    print(printable(message), file=sys.stderr)


def write(pieces: Iterable[str], file: str | None = None) -> None:
    if file is None or file == "-":
        for piece in pieces:
            sys.stdout.write(piece)
            sys.stdout.flush()
        return
    try:
        _write_file(pieces, file)
    except OSError as error:
        raise UsageError(f"cannot write {file}: {error.strerror}") from error


def _write_file(pieces: Iterable[str], file: str) -> None:
    """A regular file is replaced in one step, so that a run cut short leaves the old one whole."""
    if os.path.exists(file) and not os.path.isfile(file):
        with open(file, "w", encoding="utf-8", errors="replace") as device:
            device.writelines(pieces)
        return
    target = os.path.realpath(file)
    draft = f"{target}.{os.getpid()}.part"
    try:
        with open(draft, "x", encoding="utf-8", errors="replace") as stream:
            stream.writelines(pieces)
        os.replace(draft, target)
    finally:
        if os.path.exists(draft):
            os.remove(draft)
