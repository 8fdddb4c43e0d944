"""From the paths that were named to what they hold: scanned documents, and scripts that may be run."""

from __future__ import annotations

import enum
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from symverify.core.limits import NOTEBOOK_BYTES
from symverify.core.source import InputError, Problem, Span
from symverify.core.step import Source
from symverify.read.documents import Scanned, scan_documents, scan_text
from symverify.read.scan.config import Config, config_for, is_excluded
from symverify.read.scan.files import Disk
from symverify.read.scan.formats import SUFFIXES, is_archive, is_document

STANDARD_INPUT = "-"


class Kind(enum.Enum):
    DOCUMENT = enum.auto()
    """Or an archive of them."""
    STANDARD_INPUT = enum.auto()
    SCRIPT = enum.auto()
    SCRIPT_AMONG_DOCUMENTS = enum.auto()
    SCRIPT_OUTSIDE = enum.auto()
    OTHER = enum.auto()


class Found(NamedTuple):
    path: str
    kind: Kind


@dataclass(frozen=True)
class Inputs:
    """What a run is to read. The folders are searched once, when `found` is first asked for."""

    paths: Sequence[str]
    scripts: bool | None = None
    """Whether to run scripts. By default those that are named are run, and those of a folder of scripts."""
    config: str | None = None
    """A file to use in place of every `symverify.toml`."""
    force_exclude: bool = False
    stdin_name: str | None = None
    within: str | None = None
    """A folder outside which no document is opened."""
    own_output: str | None = None
    """An earlier report or export, which is no input even if it lies in a named folder."""

    @cached_property
    def folders(self) -> list[str]:
        return [path for path in self.paths if path != STANDARD_INPUT and os.path.isdir(path)]

    @cached_property
    def found(self) -> list[Found]:
        """Each file once, named as it was reached. A path that cannot be checked is kept, to be reported."""
        found: dict[str, Found] = {}
        for path in self.paths:
            for one in self._in_folder(path) if path in self.folders else self._named(path):
                real = os.path.realpath(one.path)
                if real not in found or found[real].kind is Kind.SCRIPT_AMONG_DOCUMENTS:
                    found[real] = one
        return list(found.values())

    def opened(self) -> Iterator[Scanned | Source]:
        """In order. A document still has to be narrated; a script has been run."""
        paths = [one.path for one in self.found if one.kind is Kind.DOCUMENT]
        documents = scan_documents(paths, self.folders, config=self.config, files=self._disk)
        upcoming: Scanned | None = None
        for path, kind in self.found:
            if kind is not Kind.DOCUMENT:
                yield self._other(path, kind)
                continue
            # A file that another one includes gives nothing of its own, and an archive may give several.
            while (upcoming := upcoming or next(documents, None)) and upcoming.named == path:
                yield upcoming
                upcoming = None

    def folder_of(self, file: str) -> str | None:
        """The named folder that a file was found in."""
        return next((folder for folder in self.folders if file.startswith(os.path.join(folder, ""))), None)

    def config_for(self, file: str) -> Config | None:
        """Raises `InputError` if it is malformed."""
        return config_for(file, self.folder_of(file), self.config, self._disk)

    @cached_property
    def _disk(self) -> Disk:
        return Disk(self.within)

    def _named(self, path: str) -> list[Found]:
        name = self.stdin_name if path == STANDARD_INPUT else path
        if name and self._is_excluded_by_force(name):
            return []
        if path == STANDARD_INPUT:
            return [Found(name or path, Kind.STANDARD_INPUT)]
        if is_script(path):
            return [] if self.scripts is False else [Found(path, Kind.SCRIPT)]
        return [Found(path, Kind.DOCUMENT if is_document(path) or is_archive(path) else Kind.OTHER)]

    def _is_excluded_by_force(self, path: str) -> bool:
        try:
            config = self.config_for(path)
        except InputError:  # Reading the file reports it.
            return False
        is_forced = config is not None and (self.force_exclude or config.force_exclude)
        return is_forced and is_excluded(path, None, self.config, self._disk)

    def _in_folder(self, folder: str) -> Iterator[Found]:
        files = [file for file in self._disk.walk(folder) if not self._is_own_output(file)]
        # Excluded documents count too, or a stranger's `exclude` could make any folder one of scripts.
        may_run = self.scripts or not any(is_document(file) or is_archive(file) for file in files)
        for file in files:
            is_wanted = is_document(file) or (is_script(file) and self.scripts is not False)
            if not is_wanted or is_excluded(file, folder, self.config, self._disk):
                continue
            if is_document(file):
                yield Found(file, Kind.DOCUMENT)
            elif not _defines_derivation(file):
                continue
            elif not may_run:
                yield Found(file, Kind.SCRIPT_AMONG_DOCUMENTS)
            else:
                is_inside = self._disk.is_inside(file, self._disk.boundary(file, folder))
                yield Found(file, Kind.SCRIPT if is_inside else Kind.SCRIPT_OUTSIDE)

    def _is_own_output(self, file: str) -> bool:
        output = self.own_output
        if output is None or os.path.basename(file) != os.path.basename(output):
            return False
        return os.path.realpath(file) == os.path.realpath(output)

    def _other(self, path: str, kind: Kind) -> Scanned | Source:
        match kind:
            case Kind.SCRIPT:
                from symverify.script import read_script

                return read_script(path)
            case Kind.STANDARD_INPUT if is_script(path) or is_archive(path):
                return _failed(path, "standard input must hold a document", "name the file itself")
            case Kind.STANDARD_INPUT:
                data = sys.stdin.buffer.read(NOTEBOOK_BYTES + 1)
                return scan_text(data, path, alone=False, config=self.config, files=self._disk)
            case Kind.SCRIPT_AMONG_DOCUMENTS:
                message = "this script lies among documents, so it was not run"
                return _failed(
                    path, f"{message}: give --scripts to run it, or --documents-only to leave it out"
                )
            case Kind.SCRIPT_OUTSIDE:
                return _failed(path, "this link leads out of the project, so its script was not run")
        if not os.path.exists(path):
            return _failed(path, "no such file or folder")
        remedy = f"name a document ({', '.join(SUFFIXES)}), a .py script, a source archive or a folder"
        return _failed(path, "cannot check this kind of file", remedy)


def is_script(file: str) -> bool:
    return file.lower().endswith(".py")


def _defines_derivation(file: str) -> bool:
    from symverify.script import defines_derivation

    return defines_derivation(file)


def _failed(file: str, message: str, remedy: str = "") -> Source:
    return Source(file, problems=(Problem("fatal", message, Span(file, 1, 1, 1, 1), remedy),))
