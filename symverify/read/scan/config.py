"""`symverify.toml`: macro files, shared declarations, and paths to leave out."""

from __future__ import annotations

import os
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePath

from symverify.core.source import InputError, Span
from symverify.read.scan.files import boundary, folders_up, load
from symverify.read.scan.pieces import Directive
from symverify.read.scan.scanning import Text
from symverify.read.scan.tokens import tokenize

_NAME = "symverify.toml"
_KEYS = ("macros", "declarations", "exclude")


@dataclass(frozen=True)
class Config:
    text: Text
    macros: tuple[str, ...]
    declarations: tuple[str, ...]
    exclude: tuple[str, ...]

    @property
    def folder(self) -> str:
        return os.path.dirname(self.text.file)

    def place(self, value: str) -> Span:
        """The line where a value of the file stands."""
        content = self.text.content
        start = max(0, content.find(value), content.find(value.replace("\\", "\\\\")))
        return self.text.span(start, min(len(content), start + len(value)))

    def directives(self) -> list[Directive]:
        found = []
        for declaration in self.declarations:
            at = self.place(declaration)
            tokens = tokenize(declaration, at.file, at.line, at.column)
            found.append(Directive("".join(declaration.split()[:1]), tuple(tokens), at))
        return found


def find_config(path: str, top: Path) -> Config | None:
    """The nearest one above a document. Raises `InputError` if it is malformed."""
    for folder in folders_up(path, top):
        file = os.path.normpath(os.path.join(folder, _NAME))
        if os.path.isfile(file):
            return _read(Text(load(file), file))
    return None


def is_excluded(path: str, named: str | None = None) -> bool:
    """Whether the `exclude` patterns match a file, or a folder above it. `named` is the folder checked."""
    try:
        config = find_config(path, boundary(path, named))
    except InputError:
        # Reading the document reports it.
        return False
    if config is None:
        return False
    relative = PurePath(os.path.relpath(path, config.folder or "."))
    names = [*relative.parts, *(part.as_posix() for part in (relative, *relative.parents[:-1]))]
    return any(fnmatchcase(name, pattern.rstrip("/")) for pattern in config.exclude for name in names)


def _read(text: Text) -> Config:
    import tomllib

    try:
        table = tomllib.loads(text.content)
    except tomllib.TOMLDecodeError as error:
        remedy = "write LaTeX between single quotes, where a backslash is plain"
        raise InputError(f"this is not valid TOML: {error}", text.span(0, 0), remedy) from None
    for key, value in table.items():
        start = max(0, text.content.find(key))
        at = text.span(start, start + len(key))
        if key not in _KEYS:
            raise InputError(f"unknown setting {key}", at, f"the settings are {', '.join(_KEYS)}")
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise InputError(f"{key} must be a list of strings", at)
    return Config(text, *(tuple(table.get(key, ())) for key in _KEYS))
