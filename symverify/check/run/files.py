"""From the paths that were named to sources, one at a time."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from symverify.core.limits import FILE_BYTES
from symverify.core.source import Problem, Span
from symverify.core.step import Source

if TYPE_CHECKING:
    from symverify.read.documents import Narrator

STANDARD_INPUT = "-"
_DOCUMENT_SUFFIXES = (".tex", ".md", ".qmd", ".ipynb")
_FOREIGN_FOLDERS = ("__pycache__", "node_modules", "site-packages")


def find_files(paths: Iterable[str | os.PathLike[str]], documents_only: bool = False) -> list[str]:
    """Each file once, named as it was reached. A path that is no folder is kept, so that it is reported."""
    found: dict[str, str] = {}
    for path in (os.fspath(path) for path in paths):
        if path != STANDARD_INPUT and os.path.isdir(path):
            files: Iterable[str] = (
                file for file in _walk(path) if _is_worth_reading(file, path, documents_only)
            )
        else:
            files = [] if documents_only and _is_script(path) else [path]
        for file in files:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def read_sources(
    files: Iterable[str], named: Iterable[str | os.PathLike[str]] = (), narrator: Narrator | None = None
) -> Iterator[Source]:
    """`named` are the paths that the files were found from: `\\input` may reach into those folders."""
    files = list(files)
    folders = [os.fspath(path) for path in named if os.path.isdir(path)]
    documents = _read_documents([file for file in files if _is_document(file)], folders, narrator)
    upcoming: Source | None = None
    for file in files:
        if not _is_document(file):
            yield _read_other(file)
        # A file that another one includes has no source of its own.
        elif (upcoming := upcoming or next(documents, None)) and upcoming.file == file:
            yield upcoming
            upcoming = None


def _walk(top: str) -> Iterator[str]:
    for folder, inner, names in os.walk(top):
        inner[:] = sorted(name for name in inner if not _is_foreign(os.path.join(folder, name)))
        yield from (os.path.join(folder, name) for name in sorted(names) if not name.startswith("."))


def _is_foreign(folder: str) -> bool:
    name = os.path.basename(folder)
    is_environment = os.path.exists(os.path.join(folder, "pyvenv.cfg"))
    return name.startswith(".") or name in _FOREIGN_FOLDERS or is_environment


def _is_script(file: str) -> bool:
    return file.lower().endswith(".py")


def _is_document(file: str) -> bool:
    return file.lower().endswith(_DOCUMENT_SUFFIXES)


def _is_worth_reading(file: str, folder: str, documents_only: bool) -> bool:
    from symverify.read import is_excluded

    is_wanted = _is_document(file) or (_is_script(file) and not documents_only)
    if not is_wanted or not os.path.isfile(file) or is_excluded(file, folder):
        return False
    if _is_document(file):
        return True
    from symverify.script import defines_derivation

    return defines_derivation(file)


def _read_documents(files: list[str], folders: list[str], narrator: Narrator | None) -> Iterator[Source]:
    from symverify.read.documents import narrate, read_documents

    yield from read_documents(files, folders, narrator or narrate)


def _read_other(file: str) -> Source:
    if file == STANDARD_INPUT:
        return _read_standard_input()
    if _is_script(file):
        from symverify.script import read_script

        return read_script(file)
    if not os.path.exists(file):
        return _failed(file, "no such file or folder")
    kinds = ", ".join(_DOCUMENT_SUFFIXES)
    return _failed(file, "cannot check this kind of file", f"name a {kinds} or .py file, or a folder")


def _read_standard_input() -> Source:
    from symverify.read import read_text

    data = sys.stdin.buffer.read(FILE_BYTES + 1)
    if len(data) > FILE_BYTES:
        return _failed(STANDARD_INPUT, f"the input is over the limit of {FILE_BYTES // 10**6} MB")
    try:
        return read_text(data.decode("utf-8-sig"), STANDARD_INPUT, alone=False)
    except UnicodeDecodeError as error:
        return _failed(STANDARD_INPUT, f"the input is not UTF-8: {error.reason} at byte {error.start}")


def _failed(file: str, message: str, remedy: str = "") -> Source:
    return Source(file, problems=(Problem("fatal", message, Span(file, 1, 1, 1, 1), remedy),))
