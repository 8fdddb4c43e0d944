"""Opening a user's files, within the size limits and the bounds of the project."""

from __future__ import annotations

import os
from pathlib import Path

from symverify.core.limits import FILE_BYTES, NOTEBOOK_BYTES
from symverify.core.source import InputError, Span


def load(path: str) -> str:
    """The text of a file, with plain line ends. Raises `InputError`, naming the cause."""
    start = Span(path, 1, 1, 1, 1)
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            raise InputError("this is not an ordinary file", start)
        check_size(os.path.getsize(path), path)
        return Path(path).read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot open this file: {error.strerror}", start) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        message = f"this file is not UTF-8 (byte 0x{error.object[error.start]:02X} on line {line})"
        raise InputError(message, start._replace(line=line, end_line=line), "save it as UTF-8") from None


def check_size(size: int, path: str) -> None:
    kind, limit = ("notebook", NOTEBOOK_BYTES) if path.lower().endswith(".ipynb") else ("file", FILE_BYTES)
    if size > limit:
        raise InputError(f"over the limit of {limit // 1_000_000} MB for a {kind}", Span(path, 1, 1, 1, 1))


def normalised(text: str) -> str:
    """A text that did not come through `load`, as it would have."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def boundary(path: str, named: str | None = None) -> Path:
    """What `\\input` may not leave: the git repository, else the folder named or the current one."""
    folder = Path(os.path.abspath(path)).parent.resolve()
    for parent in (folder, *folder.parents):
        if (parent / ".git").exists():
            return parent
    current = Path.cwd().resolve()
    if folder.is_relative_to(current):
        return current
    return folder if named is None else Path(named).resolve()


def is_inside(path: str, folder: Path) -> bool:
    """Links are followed first, so that none leads out."""
    return Path(os.path.realpath(path)).is_relative_to(folder)


def folders_up(path: str, top: Path) -> list[str]:
    """The file's folder and those above it as far as `top`, named as they are reached from `path`."""
    folders = [os.path.dirname(path) or "."]
    while Path(os.path.realpath(folders[-1])) != top:
        above = os.path.normpath(os.path.join(folders[-1], ".."))
        if not is_inside(above, top) or os.path.realpath(above) == os.path.realpath(folders[-1]):
            break
        folders.append(above)
    return folders
