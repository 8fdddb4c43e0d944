"""Remembered judgements and readings, in SQLite. A cache that cannot be used only makes the run slower."""

from __future__ import annotations

import contextlib
import dataclasses
import json
import os
import re
import sqlite3
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from symverify.check.run.keys import PLACE
from symverify.core.evidence import Counterexample, Simulation
from symverify.core.verdict import Judgement, Verdict

_FILE = "judgements.sqlite"
_MOST_ENTRIES = {"judgements": 5_000_000, "readings": 100_000}
_WAIT_SECONDS = 2.0
_BLANK = re.compile(r"\x00(\d+)\x00")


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
        rows = self._execute("SELECT judgement, checksum FROM judgements WHERE key = ?", key)
        for text, checksum in rows:
            # SQLite does not notice a changed byte inside a value.
            if isinstance(text, bytes) and zlib.crc32(key + text) == checksum:
                with contextlib.suppress(ValueError, TypeError, LookupError):
                    return _decode(json.loads(_BLANK.sub(lambda found: places[int(found[1])], text.decode())))
        return None

    def put(self, key: bytes, judgement: Judgement, places: Sequence[str] = ()) -> None:
        blanks = {place: f"\0{number}\0" for number, place in enumerate(places)}
        whole = json.dumps(dataclasses.asdict(judgement), separators=(",", ":"))
        text = PLACE.sub(lambda found: blanks.get(found[0], found[0]), whole).encode()
        self._execute("REPLACE INTO judgements VALUES (?, ?, ?)", key, text, zlib.crc32(key + text))

    def get_reading(self, file: str, key: bytes) -> bytes | None:
        query = "SELECT reading, checksum FROM readings WHERE file = ? AND key = ?"
        for data, checksum in self._execute(query, os.fsencode(file), key):
            if isinstance(data, bytes) and zlib.crc32(key + data) == checksum:
                return data
        return None

    def put_reading(self, file: str, key: bytes, data: bytes) -> None:
        """Only the latest reading of each file is kept."""
        row = os.fsencode(file), key, data, zlib.crc32(key + data)
        self._execute("REPLACE INTO readings VALUES (?, ?, ?, ?)", *row)

    def close(self) -> None:
        if self._database is not None and self._database.total_changes:
            for table, most in _MOST_ENTRIES.items():
                self._execute(
                    f"DELETE FROM {table} WHERE rowid <= (SELECT max(rowid) FROM {table}) - ?", most
                )
        self._disconnect()

    def _open(self) -> None:
        folder = self._file.parent
        if not folder.exists():
            folder.mkdir(parents=True, exist_ok=True)
            (folder / ".gitignore").write_text("*\n")
        if self._file.is_symlink():
            raise OSError("a cache that came with a repository must not point at another file")
        self._database = sqlite3.connect(
            self._file, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        # With a write-ahead log, each entry is a quick commit that survives a kill, and readers never wait.
        self._database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
            "CREATE TABLE IF NOT EXISTS judgements (key BLOB UNIQUE, judgement BLOB, checksum INTEGER);"
            "CREATE TABLE IF NOT EXISTS readings (file BLOB UNIQUE, key BLOB, reading BLOB, checksum INTEGER)"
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


def _decode(stored: Any) -> Judgement:
    fields = _frozen(stored)
    fields["verdict"] = Verdict(fields["verdict"])
    for name, kind in (("counterexample", Counterexample), ("simulation", Simulation)):
        fields[name] = fields[name] and kind(**fields[name])
    return Judgement(**fields)


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _frozen(item) for name, item in value.items()}
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
