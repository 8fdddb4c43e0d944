"""A project's files, on disk or in memory. All reading goes through `Files`, within the limits on size."""

from __future__ import annotations

import errno
import io
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import BinaryIO

from symverify.core.limits import FILE_BYTES, NOTEBOOK_BYTES
from symverify.core.source import InputError, Span
from symverify.read.scan.formats import Format, format_of

_FOREIGN_FOLDERS = ("__pycache__", "node_modules", "site-packages", "__MACOSX")


class Files(ABC):
    @abstractmethod
    def open(self, path: str) -> BinaryIO:
        """Raises `OSError`."""

    @abstractmethod
    def is_file(self, path: str) -> bool: ...

    @abstractmethod
    def listing(self, folder: str) -> tuple[list[str], list[str]]:
        """The sorted names of a folder's files, and of its folders. A link to a folder is neither."""

    @abstractmethod
    def real(self, path: str) -> str:
        """The one absolute name of a file, with links followed."""

    @abstractmethod
    def boundary(self, path: str, named: str | None = None) -> str:
        """The real folder that a document's includes and links may not leave."""

    def text(self, path: str) -> str:
        """Raises `InputError`, naming the cause."""
        try:
            with self.open(path) as file:
                return decoded(file.read(size_limit(path) + 1), path)
        except OSError as error:
            raise InputError(f"cannot open this file: {error.strerror}", start_of(path)) from None

    def is_inside(self, path: str, top: str) -> bool:
        return "\0" not in path and _lies_in(self.real(path), top)

    def folders_up(self, path: str, top: str) -> Iterator[str]:
        """The file's folder and those above it as far as `top`, named as they are reached from `path`."""
        folder, below = os.path.dirname(path) or ".", None
        while self.is_inside(folder, top) and self.real(folder) != below:
            yield folder
            folder, below = os.path.normpath(os.path.join(folder, "..")), self.real(folder)

    def walk(self, top: str) -> Iterator[str]:
        """Every file below a folder, but not hidden ones or installed packages."""
        pending = [top]
        while pending:
            folder = pending.pop()
            files, folders = self.listing(folder)
            if folder == top or "pyvenv.cfg" not in files:
                yield from (os.path.join(folder, name) for name in files if name[0] != ".")
                own = (name for name in reversed(folders) if name[0] != "." and name not in _FOREIGN_FOLDERS)
                pending += (os.path.join(folder, name) for name in own)


class Disk(Files):
    def __init__(self, within: str | os.PathLike[str] | None = None) -> None:
        """Nothing outside the folder `within` is opened or listed."""
        self._within = None if within is None else os.path.realpath(within)

    def _may_read(self, path: str) -> bool:
        return "\0" not in path and (self._within is None or self.is_inside(path, self._within))

    def open(self, path: str) -> BinaryIO:
        if not self._may_read(path):
            raise PermissionError(errno.EACCES, "it lies outside the folder that may be read")
        # Opening a pipe would wait for ever.
        if os.path.exists(path) and not os.path.isfile(path):
            raise OSError(errno.EINVAL, "it is not an ordinary file")
        return open(path, "rb")

    def is_file(self, path: str) -> bool:
        return self._may_read(path) and os.path.isfile(path)

    def listing(self, folder: str) -> tuple[list[str], list[str]]:
        try:
            entries = sorted(os.scandir(folder) if self._may_read(folder) else (), key=lambda e: e.name)
        except OSError:
            return [], []
        files = [entry.name for entry in entries if os.path.isfile(entry)]
        return files, [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]

    def real(self, path: str) -> str:
        return os.path.realpath(path)

    def boundary(self, path: str, named: str | None = None) -> str:
        """The git repository or, without one, the current folder or the folder that was named."""
        if self._within is not None:
            return self._within
        folder = above = self.real(os.path.dirname(path))
        while not os.path.exists(os.path.join(above, ".git")):
            if above == os.path.dirname(above):
                return self.real(".") if _lies_in(folder, self.real(".")) else self.real(named or folder)
            above = os.path.dirname(above)
        return above


class Memory(Files):
    def __init__(self, contents: Mapping[str, bytes], root: str | os.PathLike[str] = ".") -> None:
        """The files are named as if they lay in the folder `root`. A key is a relative path with `/`."""
        self._contents = contents
        self._root = os.path.abspath(root)
        self._keys = {self.real(os.path.join(self._root, key)): key for key in contents}
        self._entries: dict[str, set[str]] = {}
        for path in self._keys:
            while path != self._root and _lies_in(path, self._root):
                path, name = os.path.split(path)
                self._entries.setdefault(path, set()).add(name)

    def open(self, path: str) -> BinaryIO:
        if not self.is_file(path):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
        return io.BytesIO(self._contents[self._keys[self.real(path)]])

    def is_file(self, path: str) -> bool:
        return self.real(path) in self._keys

    def listing(self, folder: str) -> tuple[list[str], list[str]]:
        folder = self.real(folder)
        paths = {name: os.path.join(folder, name) for name in sorted(self._entries.get(folder, ()))}
        files = [name for name, path in paths.items() if path in self._keys]
        return files, [name for name, path in paths.items() if path in self._entries]

    def real(self, path: str) -> str:
        return os.path.abspath(path)

    def boundary(self, path: str, named: str | None = None) -> str:
        return self._root


def _lies_in(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def start_of(path: str) -> Span:
    return Span(path, 1, 1, 1, 1)


def size_limit(path: str) -> int:
    return NOTEBOOK_BYTES if format_of(path) is Format.NOTEBOOK else FILE_BYTES


def decoded(data: str | bytes, path: str) -> str:
    """What a file holds, as text with plain line ends. Raises `InputError` if it is too large, or no text."""
    if len(data) > size_limit(path):
        kind = "notebook" if format_of(path) is Format.NOTEBOOK else "file"
        raise InputError(f"over the limit of {size_limit(path) // 10**6} MB for a {kind}", start_of(path))
    try:
        text = data if isinstance(data, str) else _as_text(data)
    except UnicodeDecodeError as error:
        raise InputError(f"this file is not valid {error.encoding}: {error.reason}", start_of(path)) from None
    if text.count("\0") * 20 > len(text):
        cause = "this is not a text file, or it is UTF-16 without a byte-order mark"
        raise InputError(cause, start_of(path), "save it as UTF-8")
    return with_plain_line_ends(text.removeprefix("\ufeff").replace("\0", "\u200b"))


def _as_text(data: bytes) -> str:
    # Loading the library takes a third of a cached run, and ASCII does not need it.
    if data.isascii():
        return data.decode("ascii")
    from ftfy import guess_bytes

    return guess_bytes(data)[0]


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
