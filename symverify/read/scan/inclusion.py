"""One reading of a document: the files it has opened, its macros, and what went wrong on the way."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from symverify.core.limits import EXPANSION_DEPTH
from symverify.core.source import InputError, Problem, Span
from symverify.read.scan.files import is_inside, load
from symverify.read.scan.macros import Macros
from symverify.read.scan.scanning import Text


class ChapterReachedError(Exception):
    """A root file has been read as far as the chapter that needs its macros."""


class Inclusion:
    def __init__(self, top: Path | None, folders: Sequence[str] = ()) -> None:
        """Files are sought in `folders`, and never outside `top`. With no `top`, none is opened."""
        self.top = top
        self.folders = list(folders)
        self.macros = Macros()
        self.environments: set[str] = set()
        """The document's own display environments."""
        self.captions: dict[str, str] = {}
        self.texts: list[Text] = []
        self.problems: list[Problem] = []
        self.opened: set[str] = set()
        self.stop_at: str | None = None
        """While a root file is read for its macros, the real path of the chapter that they are for."""
        self._depth = 0

    def add(self, text: Text) -> Text:
        self.texts.append(text)
        self.opened.add(os.path.realpath(text.file))
        return text

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    def open(
        self, name: str, suffix: str, at: Span, *, quietly: bool = False, beside: bool = False
    ) -> Text | None:
        """An included file, unless it was read already or may not be. It may have to lie `beside` `at`."""
        try:
            path = self._find(name, suffix, at, [] if beside else self.folders)
            if os.path.realpath(path) == self.stop_at:
                raise ChapterReachedError
            if os.path.realpath(path) in self.opened:
                return None
            if self._depth >= EXPANSION_DEPTH:
                raise InputError(f"{name} is not read: files are nested over {EXPANSION_DEPTH} deep", at)
        except InputError as error:
            if not quietly:
                self.problems.append(Problem("note", error.message, at))
            return None
        try:
            return self.add(Text(load(path), path))
        except InputError as error:
            self.opened.add(os.path.realpath(path))
            self.problems.append(
                Problem("note" if quietly else "fatal", error.message, error.span or at, error.remedy)
            )
            return None

    def _find(self, name: str, suffix: str, at: Span, folders: list[str]) -> str:
        if name.startswith("|"):
            raise InputError("this input is a shell command, and is never run", at)
        if self.top is None or "\0" in name:
            raise InputError(f"{name} is not read: no files are opened for this text", at)
        paths = candidates(name, suffix, [*folders, os.path.dirname(at.file)])
        allowed = [path for path in paths if is_inside(path, self.top)]
        found = next((path for path in allowed if os.path.isfile(path)), None)
        if found is None:
            leads_out = any(os.path.islink(path) for path in paths if path not in allowed)
            reason = "it was not found" if allowed and not leads_out else "it lies outside the project"
            raise InputError(f"{name} is not read: {reason}", at)
        return found


def candidates(name: str, suffix: str, folders: Sequence[str]) -> list[str]:
    """The paths that an included name may stand for, in the order that TeX tries them."""
    names = [name] if name.endswith(suffix) else [name + suffix, name]
    return [os.path.normpath(os.path.join(folder, each)) for folder in folders for each in names]
