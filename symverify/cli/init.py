"""`symverify init`."""

from __future__ import annotations

import shlex
from argparse import Namespace
from importlib.resources import files
from pathlib import Path

from symverify.cli.output import UsageError, show
from symverify.report.console import printable

_EXAMPLES = {
    "example_derivation.py": "a script in which every step is proved",
    "example_notes.tex": "a document with one slip to find",
}


def run(arguments: Namespace) -> int:
    folder = Path(arguments.folder)
    for name, purpose in _EXAMPLES.items():
        try:
            folder.mkdir(parents=True, exist_ok=True)
            is_new = _create(folder / name, (files(__package__) / "examples" / f"{name}.txt").read_bytes())
        except OSError as error:
            raise UsageError(f"cannot write {folder / name}: {error.strerror}") from error
        _say(f"Wrote {folder / name}, {purpose}." if is_new else f"Kept {folder / name}, which exists.")
    _say(f"Next: symverify check {shlex.join(str(folder / name) for name in _EXAMPLES)}")
    return 0


def _say(line: str) -> None:
    show([printable(line) + "\n"])


def _create(path: Path, content: bytes) -> bool:
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    return True
