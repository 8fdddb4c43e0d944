"""`symverify.toml`: macro files, shared declarations, paths to leave out, and settings of the run.

As in Ruff, the nearest file applies and none is merged with another. One that is named replaces them all,
and its paths count from the current folder.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import PurePath
from typing import Any

from symverify.core.source import InputError, Span
from symverify.read.scan.files import Disk, Files
from symverify.read.scan.formats import is_archive
from symverify.read.scan.pieces import Directive
from symverify.read.scan.text import Text
from symverify.read.scan.tokens import tokenize

_NAME = "symverify.toml"
_LEVELS = ("refuted", "suspect", "unknown")


def _is_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


_SETTINGS = {
    **dict.fromkeys(("macros", "declarations", "exclude"), ("a list of strings", _is_strings)),
    "per-file-declarations": (
        "a table of lists of strings, with each path in quotes",
        lambda value: isinstance(value, dict) and all(map(_is_strings, value.values())),
    ),
    "baseline": ("the name of a file", lambda value: isinstance(value, str) and bool(value)),
    "fail-on": (f"one of {', '.join(_LEVELS)}", lambda value: value in _LEVELS),
    "force-exclude": ("true or false", lambda value: isinstance(value, bool)),
}


class Config:
    def __init__(self, text: Text, folder: str) -> None:
        """Relative paths count from `folder`. Raises `InputError` if the text is malformed."""
        self.text = text
        self.folder = folder
        table = self._table()
        self.macros: list[str] = table.get("macros", [])
        self.declarations: list[str] = table.get("declarations", [])
        self.baseline = (
            os.path.normpath(os.path.join(folder, table["baseline"])) if "baseline" in table else None
        )
        self.fail_on: str | None = table.get("fail-on")
        self.force_exclude: bool = table.get("force-exclude", False)
        self._exclude: list[str] = table.get("exclude", [])
        self._per_file: dict[str, list[str]] = table.get("per-file-declarations", {})

    def _table(self) -> dict[str, Any]:
        import tomllib

        try:
            table = tomllib.loads(self.text.content)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            remedy = "write LaTeX between single quotes, where a backslash is plain"
            raise InputError(f"this is not valid TOML: {error}", self.text.span(0, 0), remedy) from None
        for key, value in table.items():
            if key not in _SETTINGS:
                remedy = f"the settings are {', '.join(_SETTINGS)}"
                raise InputError(f"unknown setting {key}", self.place(key), remedy)
            kind, is_valid = _SETTINGS[key]
            if not is_valid(value):
                raise InputError(f"{key} must be {kind}", self.place(key))
        return table

    def place(self, value: str, after: str = "") -> Span:
        """Where a key or value stands in the file, looking from the key `after` on."""
        content = self.text.content
        first = max(0, content.find(after))
        start = max(first, content.find(value, first), content.find(value.replace("\\", "\\\\"), first))
        return self.text.span(start, min(len(content), start + len(value)))

    def directives(self, key: str | None = None) -> Iterator[Directive]:
        """The declarations for every file, or those under one key of `per-file-declarations`."""
        for declaration in self.declarations if key is None else self._per_file[key]:
            at = self.place(declaration, key or "")
            tokens = tokenize(declaration, at.file, at.line, at.column)
            yield Directive("".join(declaration.split()[:1]), tuple(tokens), at)

    def keys_for(self, path: str) -> list[tuple[str, str]]:
        """The keys `PATTERN` and `PATTERN#HEADING` that match a file, each with its heading."""
        split = ((key, *key.partition("#")[::2]) for key in self._per_file)
        return [
            (key, heading.strip()) for key, pattern, heading in split if self._matches(path, pattern or "*")
        ]

    def excludes(self, path: str) -> bool:
        return any(self._matches(path, pattern) for pattern in self._exclude)

    def _matches(self, path: str, pattern: str) -> bool:
        """Whether the pattern is the name or the relative path of the file, or of a folder above it."""
        relative = PurePath(os.path.relpath(path, self.folder or "."))
        if archive := next((folder for folder in relative.parents if is_archive(folder.name)), None):
            relative = relative.relative_to(archive)
        names = [*relative.parts, *(part.as_posix() for part in (relative, *relative.parents[:-1]))]
        pattern = pattern.strip().removeprefix("./").rstrip("/")
        return any(
            fnmatchcase(name, form) for name in names for form in (pattern, pattern.replace("**/", ""))
        )


def config_for(
    path: str, named: str | None = None, config: str | None = None, files: Files | None = None
) -> Config | None:
    """The file `config`, or else the nearest one to a document or folder. `named` is the folder checked.

    Raises `InputError` if it cannot be used.
    """
    if config is not None:
        return Config(Text((files if isinstance(files, Disk) else Disk()).text(config), config), "")
    files = files or Disk()
    path = os.path.join(path, "") if os.path.isdir(path) and not files.is_file(path) else path
    top = files.boundary(path, named)
    for folder in files.folders_up(path, top):
        file = os.path.normpath(os.path.join(folder, _NAME))
        if files.is_file(file) and files.is_inside(file, top):
            found = Config(Text(files.text(file), file), os.path.dirname(file))
            if found.baseline and not files.is_inside(found.baseline, top):
                raise InputError("the baseline lies outside the project", found.place("baseline"))
            return found
    return None


def is_excluded(
    path: str, named: str | None = None, config: str | None = None, files: Files | None = None
) -> bool:
    try:
        found = config_for(path, named, config, files)
    except InputError:
        # Reading the document reports it.
        return False
    return found is not None and found.excludes(path)
