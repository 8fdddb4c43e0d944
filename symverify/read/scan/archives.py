"""A source bundle, as arXiv and Overleaf give it, as files in memory. Nothing is written to disk."""

from __future__ import annotations

import gzip
import io
import os
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any, NamedTuple

from symverify.core.source import InputError
from symverify.read.scan.files import Files, Memory, size_limit, start_of
from symverify.read.scan.formats import is_document

UNPACKED_BYTES = 200_000_000
TEXT_BYTES = 60_000_000
MEMBERS = 10_000
_INDEX_BYTES = 2_000_000
_NOT_TEXT = re.compile(r"(?i)\.(?:pdf|e?ps|png|jpe?g|gif|tiff?|svg|mp4|csv|dat|fits|np[yz]|zip|t?gz|tar)$")
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)


class _Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes] | None] | None
    """`None` for a folder, link or device."""


def unpack(path: str, files: Files) -> Memory:
    """The archive's files, as if `path` were their folder. Raises `InputError` at damage or a limit."""
    try:
        with files.open(path) as file:
            return Memory(_contents(path, file), path)
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot open this archive: {cause}", start_of(path)) from None
    except InputError as error:
        raise InputError(error.message, start_of(path), "unpack it, and name its folder") from None


def _contents(path: str, file: IO[bytes]) -> dict[str, bytes]:
    """The kind is told from the first bytes, since arXiv gives a lone file and a bundle the same suffix."""
    magic = _peek(file, 2)
    if magic == b"PK":
        return _texts(_zip_members(file))
    with gzip.GzipFile(fileobj=file) if magic == b"\x1f\x8b" else file as stream:
        if _peek(stream, 262)[257:] == b"ustar":
            return _texts(_tar_members(stream))
        if stream is file:
            raise ValueError("it is not a zip, tar or gzip file")
        name = re.sub(r"(?i)(?:\.tar)?\.t?gz$", "", os.path.basename(path))
        name = name if is_document(name) else f"{name}.tex"
        return {name: stream.read(size_limit(name) + 1)}


def _peek(file: IO[bytes] | gzip.GzipFile, count: int) -> bytes:
    first = file.read(count)
    file.seek(0)
    return first


def _tar_members(stream: IO[bytes] | gzip.GzipFile) -> Iterator[_Member]:
    bounded = _Bounded(stream)
    with tarfile.TarFile(fileobj=bounded) as archive:
        for member in archive:
            bounded.is_in_index = False
            read = partial(archive.extractfile, member)
            yield _Member(member.name, member.size, read if member.isreg() else None)
            bounded.is_in_index = True


def _zip_members(file: IO[bytes]) -> Iterator[_Member]:
    bounded = _Bounded(file)
    with zipfile.ZipFile(bounded) as archive:
        bounded.is_in_index = False
        for member in archive.infolist():
            # For the other methods, Python unpacks a whole block however little is asked for.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise InputError(f"{member.filename} is packed by a method that is not read")
            if member.flag_bits & 1:
                raise InputError(f"{member.filename} is encrypted")
            is_file = not member.is_dir() and not stat.S_ISLNK(member.external_attr >> 16)
            yield _Member(
                member.filename, member.file_size, partial(archive.open, member) if is_file else None
            )


def _texts(members: Iterator[_Member]) -> dict[str, bytes]:
    texts: dict[str, bytes] = {}
    unpacked = kept = 0
    for count, member in enumerate(members, 1):
        unpacked += max(member.size, 0)
        _check(unpacked <= UNPACKED_BYTES, f"{UNPACKED_BYTES // 10**6} MB unpacked")
        _check(count <= MEMBERS, f"{MEMBERS:,} files")
        name = member.name.replace("\\", "/")
        parts = [part for part in name.split("/") if part not in ("", ".")]
        if not parts or ".." in parts or name[0] == "/" or len(name) > 500 or _NOT_TEXT.search(name):
            continue
        if file := member.open and member.open():
            # One byte past the limit is enough for the file to be refused when it is read.
            data = texts["/".join(parts)] = file.read(size_limit(name) + 1)
            kept += len(data)
            _check(kept <= TEXT_BYTES, f"{TEXT_BYTES // 10**6} MB of text")
    return texts


def _check(holds: bool, limit: str) -> None:
    if not holds:
        raise InputError(f"this archive is over the limit of {limit}")


class _Bounded(io.BufferedIOBase):
    """Bounds what an archive's headers make the library read, before any member can be looked at."""

    def __init__(self, file: IO[bytes] | gzip.GzipFile) -> None:
        self._file = file
        self._index_bytes = 0
        self.is_in_index = True

    def read(self, size: int | None = -1) -> bytes:
        if not self.is_in_index:
            return self._file.read(-1 if size is None else size)
        data = self._file.read(min(size if size is not None and size >= 0 else _INDEX_BYTES, _INDEX_BYTES))
        self._index_bytes += len(data)
        _check(len(data) < _INDEX_BYTES and self._index_bytes < 10 * _INDEX_BYTES, "size for its headers")
        return data

    def seek(self, *where: Any) -> int:
        return self._file.seek(*where)

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._file.tell()
