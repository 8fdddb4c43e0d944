"""The files round a document, read once in a run: where a chapter finds its root, or else its macros."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from symverify.core.source import InputError
from symverify.read.scan.files import Files
from symverify.read.scan.formats import Format, format_of
from symverify.read.scan.text import blanked

_COMMENT = re.compile(r"(?<!\\)%[^\n]*")
_ROOT = re.compile(r"\\(?:document(?:class|style)\b|begin\s*\{document\})")
_NAMED_ROOT = re.compile(r"%\s*!\s*(?:TeX|Rnw)\s+root\s*=[ \t]*(\S[^\n]*)", re.I)
_INCLUDE = re.compile(
    r"\\(?:(?:input|include|subfile(?:include)?|SweaveInput|InputIfFileExists)\s*\{(?P<file>[^{}\n]+)\}"
    r"|input\s+(?P<bare>[\w./-]+)"
    r"|(?:sub)?(?:import|inputfrom|includefrom)\*?\s*\{(?P<folder>[^{}\n]*)\}\s*\{(?P<inner>[^{}\n]+)\})"
)
_MARKUP_INCLUDE = r"[{<%]-? *include|include::|child *="
_DEFINITION = re.compile(
    r"^[ \t]*\\(?:(?:(?:re)?new|provide)command|def\b|DeclareMathOperator|DeclarePaired|NewDocument)",
    re.M,
)
_CONTENT = re.compile(r"^[ \t]*(?:\\(?:chapter|(?:sub)*section|begin\{(?:align|equation))|\\\[|\$\$)", re.M)
_MACRO_FOLDER = re.compile(r"(?i).*(?:preamble|macro|style|common|header|include|latex|shared).*|tex|sty")
_CHUNK = re.compile(
    r"^[ \t]*<<(?P<options>[^\n]*)>>=.*?(?:^[ \t]*@(?=\s|%|\Z)|(?=^[ \t]*<<[^\n]*>>=)|\Z)", re.M | re.S
)
_CHILD = re.compile(r"""\bchild\s*=\s*['"]([^'"\n]+)['"]""")
_FILES_IN_A_FOLDER = 500


class Reach(NamedTuple):
    """What the text of a file says that it includes, directly or not."""

    files: frozenset[str]
    is_complete: bool
    """Whether no name is left that a macro builds."""


class Project:
    def __init__(self, files: Files, texts: dict[str, str] | None = None) -> None:
        """`texts` stand in for the files of those names, as what an editor has not saved does."""
        self.files = files
        self._contents = {files.real(path): text for path, text in (texts or {}).items()}
        self.listing = cache(files.listing)
        self.reach = cache(self._reach)
        self._survey = cache(self._survey_of)

    def content(self, path: str) -> str:
        """Raises `InputError`."""
        real = self.files.real(path)
        if real not in self._contents:
            self._contents[real] = self.files.text(path)
        return self._contents[real]

    def glance(self, path: str, top: str) -> str:
        """The text of a file that nobody asked for, or nothing if it may not or cannot be read."""
        try:
            return self.content(path) if self.files.is_inside(path, top) else ""
        except InputError:
            return ""

    def may_include(self, path: str, top: str) -> bool:
        content = "" if format_of(path) is Format.NOTEBOOK else self.glance(path, top)
        return is_root(content) or bool(_INCLUDE.search(content) or re.search(_MARKUP_INCLUDE, content))

    def roots_for(self, path: str, top: str) -> Iterator[tuple[str, bool]]:
        """The roots that may include a chapter, nearest first, and whether their text says that they do."""
        target = self.files.real(path)
        if named := _NAMED_ROOT.search(self.glance(path, top), 0, 2000):
            for root in candidates(named[1].strip(), ".tex", [os.path.dirname(path)]):
                if self.files.real(root) != target and self.glance(root, top):
                    yield root, True
        roots = [root for folder in self.files.folders_up(path, top) for root in self._survey(folder, top)[0]]
        yield from ((root, True) for root in roots if target in self.reach(root, top).files)
        yield from ((root, False) for root in roots if not self.reach(root, top).is_complete)

    def macro_files_for(self, path: str, top: str) -> list[str]:
        """The nearest files that only define macros, but for those that the chapter includes itself."""
        own = self.reach(path, top).files | {self.files.real(path)}
        for folder in self.files.folders_up(path, top):
            if found := self._survey(folder, top)[1]:
                return [file for file in found if self.files.real(file) not in own]
        return []

    def _reach(self, root: str, top: str) -> Reach:
        reached: set[str] = set()
        pending, is_complete = [root], True
        while pending:
            file = pending.pop()
            for match in _INCLUDE.finditer(_COMMENT.sub("", without_code(self.glance(file, top), file))):
                name = os.path.join(
                    match["folder"] or "", (match["file"] or match["bare"] or match["inner"]).strip()
                )
                is_complete &= "\\" not in name and "#" not in name
                paths = candidates(name.strip('"'), ".tex", [os.path.dirname(root), os.path.dirname(file)])
                found = next(
                    (p for p in paths if self.files.is_inside(p, top) and self.files.is_file(p)), None
                )
                if found is not None and self.files.real(found) not in reached:
                    reached.add(self.files.real(found))
                    pending.append(found)
        return Reach(frozenset(reached), is_complete)

    def _survey_of(self, folder: str, top: str) -> tuple[list[str], list[str]]:
        """A folder's root files, and its macro files."""
        names, folders = self.listing(folder)
        inner = (name for name in folders if _MACRO_FOLDER.fullmatch(name))
        names = names + [
            os.path.join(name, file) for name in inner for file in self.listing(os.path.join(folder, name))[0]
        ]
        sources = [name for name in names if name.endswith(".sty") or format_of(name) is Format.LATEX]
        roots, macro_files = [], []
        # In a crowded folder, the usual names of a root are looked at first.
        sources.sort(
            key=lambda name: len(sources) > _FILES_IN_A_FOLDER and not re.match("main|book|thesis", name)
        )
        for name in sources[:_FILES_IN_A_FOLDER]:
            path = os.path.normpath(os.path.join(folder, name))
            content = self.glance(path, top)
            has_document = "\\begin{document}" in content and not name.endswith(".sty")
            if has_document or (is_root(content) and _INCLUDE.search(content) and not name.endswith(".sty")):
                roots.append(path)
            if not has_document and _DEFINITION.search(content):
                macro_files += [path] if name.endswith(".sty") or not _CONTENT.search(content) else []
        return roots, macro_files


def is_root(content: str) -> bool:
    starts = (match.start() for match in _ROOT.finditer(content))
    return any("%" not in content[max(0, start - 500) : start].rpartition("\n")[2] for start in starts)


def candidates(name: str, suffix: str, folders: Iterable[str]) -> list[str]:
    """The paths that an included name may stand for, in the order that TeX tries them."""
    names = [name] if name.endswith(suffix) else [name + suffix, name]
    if name.endswith(".tex") or suffix == ".tex":
        names.append(name.removesuffix(".tex") + ".Rnw")
    return list(
        dict.fromkeys(os.path.normpath(os.path.join(folder, each)) for folder in folders for each in names)
    )


def without_code(content: str, file: str) -> str:
    """In Sweave, a chunk of R is blanked, and one that names a child document becomes its `\\input`."""

    def replacement(chunk: re.Match[str]) -> str:
        child = _CHILD.search(chunk["options"])
        command = f"\\input{{{child[1]}}}" if child else ""
        return command + blanked(chunk.group()[len(command) :])

    return _CHUNK.sub(replacement, content) if file.lower().endswith(".rnw") else content
