"""Where the command's text goes: the standard streams, or a file."""

from __future__ import annotations

import io
import os
import stat
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TextIO

from symverify.report.console import Console, printable

_STANDARD_OUTPUT = ("-", "/dev/stdout")
_ENDS_BYTES = 1 << 20
"""So much of each end of a file is read, to tell whether symverify wrote it."""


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
    with suppress(OSError):
        print(printable(message), file=sys.stderr)


def show(pieces: Iterable[str]) -> None:
    """On standard output, each as soon as it is made."""
    for piece in pieces:
        try:
            sys.stdout.write(piece)
            sys.stdout.flush()
        except OSError as error:
            # Python flushes standard output once more as it exits, which would fail again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):
                raise
            raise UsageError(f"cannot write to standard output: {error.strerror}") from error


def is_file(output: str | None) -> bool:
    """Whether output goes to a regular file, and not to a stream or a device."""
    if output is None or output in (*_STANDARD_OUTPUT, "/dev/stderr"):
        return False
    return os.path.isfile(output) or not os.path.exists(output)


def may_replace(file: str, is_ours: Callable[[str], bool]) -> bool:
    """Whether nothing would be lost. A link to nothing could make us create a file anywhere."""
    if not os.path.exists(file):
        return not os.path.islink(file)
    try:
        with open(file, "rb") as stream:
            data = stream.read(_ENDS_BYTES)
            stream.seek(max(len(data), os.fstat(stream.fileno()).st_size - _ENDS_BYTES))
            data += stream.read()
    except OSError:
        return False
    return not data or is_ours(data.decode(errors="replace").replace("\r\n", "\n"))


def refusal_to_replace(file: str) -> UsageError:
    return UsageError(f"{file} exists, and symverify did not write it; give --force to replace it")


def write(
    pieces: Iterable[str], output: str | None, is_worth_keeping: Callable[[], bool] = lambda: True
) -> None:
    """`is_worth_keeping` is asked once the pieces are made. If it says no, a file is left as it was."""
    if output is None or output in _STANDARD_OUTPUT:
        return show(pieces)
    try:
        if is_file(output):
            return _replace_file(pieces, os.path.realpath(output), is_worth_keeping)
        with open(output, "a", encoding="utf-8", errors="replace") as device:
            return device.writelines(pieces)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UsageError(f"cannot write {output}: {error.strerror}") from error


def _replace_file(pieces: Iterable[str], target: str, is_worth_keeping: Callable[[], bool]) -> None:
    """In one step, so that a run cut short leaves the old file whole."""
    folder, name = os.path.split(target)
    draft = os.path.join(folder, f".{name[:100]}.{os.getpid()}.part")
    mode = stat.S_IMODE(os.stat(target).st_mode) if os.path.exists(target) else None
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666 if mode is None else 0o600)
    try:
        with open(descriptor, "w", encoding="utf-8", errors="replace") as stream:
            stream.writelines(pieces)
        if is_worth_keeping():
            if mode is not None:
                os.chmod(draft, mode)
            os.replace(draft, target)
    finally:
        with suppress(FileNotFoundError):
            os.remove(draft)
