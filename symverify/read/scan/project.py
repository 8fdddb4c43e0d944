"""Where one chapter of a LaTeX project gets its macros: the root file that includes it, or macro files."""

from __future__ import annotations

import os
import re
from functools import lru_cache
from pathlib import Path

from symverify.core.source import InputError
from symverify.read.scan.files import folders_up, is_inside, load
from symverify.read.scan.inclusion import candidates
from symverify.read.scan.latex import INCLUDE, included_name

_COMMENT = re.compile(r"(?<!\\)%[^\n]*")
_ROOT = re.compile(r"^[^%\n]*\\(?:documentclass|begin\s*\{document\})", re.M)
_DEFINITION = re.compile(
    r"^\s*\\(?:(?:re)?newcommand|def\b|DeclareMathOperator|DeclarePairedDelimiter)", re.M
)
_CONTENT = re.compile(r"^\s*(?:\\(?:chapter|(?:sub)*section|begin\{(?:align|equation))|\\\[|\$\$)", re.M)
_MACRO_FOLDER = re.compile(r"(?i).*(?:preamble|macro|style|common|header|include|latex|shared).*|tex|sty")
_FILES_IN_A_FOLDER = 500


def is_root(content: str) -> bool:
    return ("\\documentclass" in content or "{document}" in content) and bool(_ROOT.search(content))


def find_root(path: str, top: Path) -> str | None:
    """The nearest root file, in the chapter's folder or above, that includes it."""
    target = os.path.realpath(path)
    for folder in folders_up(path, top):
        for root in _survey(folder)[0]:
            if is_inside(root, top) and target in included_by(root, top):
                return root
    return None


def find_macro_files(path: str, top: Path) -> list[str]:
    """The nearest files that only define macros, for a chapter whose root is missing."""
    for folder in folders_up(path, top):
        files = [file for file in _survey(folder)[1] if is_inside(file, top)]
        if files:
            return files
    return []


def included_by(root: str, top: Path) -> set[str]:
    """The real paths of the files that `root` includes, directly or not."""
    reached: set[str] = set()
    pending = [root]
    while pending:
        file = pending.pop()
        for match in INCLUDE.finditer(_COMMENT.sub("", _content(file)).replace("\0", "")):
            paths = candidates(included_name(match), ".tex", [os.path.dirname(root), os.path.dirname(file)])
            found = next((path for path in paths if is_inside(path, top) and os.path.isfile(path)), None)
            if found is not None and os.path.realpath(found) not in reached:
                reached.add(os.path.realpath(found))
                pending.append(found)
    return reached


def _survey(folder: str) -> tuple[list[str], list[str]]:
    """A folder's root files that include others, and its macro files."""
    try:
        found = _survey_once(os.path.realpath(folder), os.stat(folder).st_mtime_ns)
    except OSError:
        return [], []
    roots, macro_files = ([os.path.normpath(os.path.join(folder, name)) for name in names] for names in found)
    return roots, macro_files


@lru_cache(maxsize=256)
def _survey_once(folder: str, changed: int) -> tuple[list[str], list[str]]:
    """Remembered until a file is added or removed, so that many documents in one folder cost one look."""
    roots, macro_files = [], []
    names = sorted(os.listdir(folder))
    inner = [name for name in names if _MACRO_FOLDER.fullmatch(name) and os.path.isdir(Path(folder, name))]
    names += [os.path.join(name, file) for name in inner for file in sorted(os.listdir(Path(folder, name)))]
    for name in [name for name in names if name.endswith((".tex", ".sty"))][:_FILES_IN_A_FOLDER]:
        path = os.path.join(folder, name)
        content = _content(path) if is_inside(path, Path(folder)) else ""
        if "\\begin{document}" in content:
            roots += [name] if INCLUDE.search(content) else []
        elif _DEFINITION.search(content) and (name.endswith(".sty") or not _CONTENT.search(content)):
            macro_files.append(name)
    return roots, macro_files


def _content(path: str) -> str:
    try:
        return load(path)
    except InputError:
        return ""
