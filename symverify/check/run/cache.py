"""Remembered judgements and readings, in SQLite. A cache that cannot be used only makes the run slower."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import sqlite3
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from symverify.check.run import records
from symverify.check.run.keys import PLACE
from symverify.core.verdict import Judgement

_FILE = "cache.sqlite"
_LARGEST_BYTES = 500_000_000
_WAIT_SECONDS = 2.0


class Cache:
    def __init__(self, folder: Path) -> None:
        self._file = folder / _FILE
        self._database: sqlite3.Connection | None = None
        try:
            self._open()
        except (sqlite3.Error, OSError) as error:
            self._recover(error)

    def get(self, key: bytes, places: Sequence[str] = ()) -> Judgement | None:
        """`places` are those that the step cites now. They replace the ones that it cited when it was put."""
        match self._load(key, key):
            case Judgement() as judgement, before:
                moves = {old: new for old, new in zip(before, places, strict=False) if old != new}
                return _moved(judgement, moves) if moves else judgement
        return None

    def put(self, key: bytes, judgement: Judgement, places: Sequence[str] = ()) -> None:
        self._store(key, key, records.dumps((judgement, places)))

    def get_reading(self, file: str, key: bytes) -> Any:
        return self._load(_slot_of(file), key)

    def put_reading(self, file: str, key: bytes, data: bytes) -> None:
        """`data` is from `records.dumps`. Only the latest reading of each file is kept."""
        self._store(_slot_of(file), key, data)

    def close(self) -> None:
        if self._database is not None and self._database.total_changes and self._size() > _LARGEST_BYTES:
            self._execute(
                "DELETE FROM entries WHERE rowid <= (SELECT (min(rowid) + max(rowid)) / 2 FROM entries)"
            )
        self._disconnect()

    def _size(self) -> int:
        query = (
            "SELECT (page_count - freelist_count) * page_size "
            "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        return sum(size for (size,) in self._execute(query))

    def _load(self, slot: bytes, key: bytes) -> Any:
        query = "SELECT checksum, data FROM entries WHERE slot = ? AND key = ?"
        for checksum, data in self._execute(query, slot, key):
            # SQLite does not notice a changed byte inside a value.
            if isinstance(data, bytes) and zlib.crc32(key + data) == checksum:
                with contextlib.suppress(Exception):
                    return records.loads(data)
        return None

    def _store(self, slot: bytes, key: bytes, data: bytes) -> None:
        self._execute("REPLACE INTO entries VALUES (?, ?, ?, ?)", slot, key, zlib.crc32(key + data), data)

    def _open(self) -> None:
        folder = self._file.parent
        if not folder.exists():
            # It quotes the user's documents.
            folder.mkdir(0o700, parents=True, exist_ok=True)
            (folder / ".gitignore").write_text("*\n")
        if self._file.is_symlink():
            raise OSError("the cache must not point at another file")
        self._database = sqlite3.connect(
            self._file, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        # With a write-ahead log, each entry is a quick commit that survives a kill, and readers never wait.
        self._database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
            "CREATE TABLE IF NOT EXISTS entries (slot BLOB UNIQUE, key BLOB, checksum INTEGER, data BLOB)"
        )

    def _execute(self, statement: str, *values: object) -> list[Any]:
        if self._database is None:
            return []
        try:
            return self._database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            self._recover(error)
            return []

    def _recover(self, error: Exception) -> None:
        """Start a damaged file afresh; after any other failure, go on without the cache."""
        self._disconnect()
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            try:
                for suffix in ("", "-wal", "-shm"):
                    self._file.with_name(_FILE + suffix).unlink(missing_ok=True)
                self._open()
            except (sqlite3.Error, OSError):
                self._disconnect()

    def _disconnect(self) -> None:
        if self._database is not None:
            self._database.close()
            self._database = None


def _slot_of(file: str) -> bytes:
    return os.fsencode(os.path.abspath(file))


def _moved(value: Any, moves: Mapping[str, str]) -> Any:
    """With each place that its texts quote replaced."""
    if type(value) is str:
        return PLACE.sub(lambda found: moves.get(found[0], found[0]), value)
    if type(value) is tuple:
        return tuple(_moved(item, moves) for item in value)
    if isinstance(value, Judgement):
        fields = dataclasses.fields(value)
        return Judgement(**{field.name: _moved(getattr(value, field.name), moves) for field in fields})
    return value
