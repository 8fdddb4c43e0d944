"""`--watch`. It polls, which also sees editors that save by renaming, and network and container mounts."""

from __future__ import annotations

import os
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import NoReturn

from symverify.check.run.files import STANDARD_INPUT
from symverify.cli.output import UsageError, complain, is_terminal, show
from symverify.cli.session import inputs_of

_POLL_SECONDS = 0.2
_POLLS_IN_A_SEARCH = 10
_CLEAR_SCREEN = "\x1b[H\x1b[2J"

Stamps = dict[str, tuple[int, int] | None]


def watch(check: Callable[[Callable[[list[str]], None]], object], arguments: Namespace) -> NoReturn:
    """Call `check` now and after each change. It is handed a function to tell of the files it reads."""
    if STANDARD_INPUT in inputs_of(arguments).paths:
        raise UsageError("--watch needs files or folders, not standard input")
    stamps: Stamps = {}

    def remember(files: list[str]) -> None:
        stamps.update(_stamps(file for file in files if file not in stamps))

    while True:
        files = _found(arguments)
        named = filter(None, (arguments.config, arguments.baseline))
        # Taken before the check, so that a save during it is not missed.
        stamps = _stamps([*stamps, *files, *named, *_settings_files(files)])
        if is_terminal(sys.stdout) and not arguments.output:
            show([_CLEAR_SCREEN])
        check(remember)
        complain(f"Checked at {time.strftime('%H:%M:%S')}. Watching for changes; Ctrl-C stops.")
        _wait(stamps, files, arguments)


def _wait(stamps: Stamps, files: list[str], arguments: Namespace) -> None:
    for poll in count(1):
        time.sleep(_POLL_SECONDS)
        if _stamps(stamps) != stamps:
            # Let the editor finish writing.
            time.sleep(_POLL_SECONDS / 2)
            return
        if poll % _POLLS_IN_A_SEARCH == 0 and _found(arguments) != files:
            return


def _found(arguments: Namespace) -> list[str]:
    return [one.path for one in inputs_of(arguments).found]


def _settings_files(files: Iterable[str]) -> Iterator[str]:
    for folder in dict.fromkeys(parent for file in files for parent in Path(file).absolute().parents):
        yield str(folder / "symverify.toml")


def _stamps(files: Iterable[str]) -> Stamps:
    return {file: _stamp(file) for file in files}


def _stamp(file: str) -> tuple[int, int] | None:
    try:
        status = os.stat(file)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
