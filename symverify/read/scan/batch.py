"""Scanning the documents of one run, so that each file is read once, with the macros of its project."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import PurePath
from typing import NamedTuple

from symverify.core.source import InputError, Problem
from symverify.read.scan.config import Config, config_for
from symverify.read.scan.excerpts import Printed, chapters, with_declarations
from symverify.read.scan.files import Disk, start_of
from symverify.read.scan.formats import Format, format_of
from symverify.read.scan.markup import Markup
from symverify.read.scan.page import FileEdge
from symverify.read.scan.pieces import Directive, Formula, Heading, Piece
from symverify.read.scan.project import Project, is_root
from symverify.read.scan.scanning import Scan
from symverify.read.scan.tex.input import ExhaustedError
from symverify.read.scan.tex.mathematics import with_macros
from symverify.read.scan.tex.reader import LatexReader
from symverify.read.scan.text import Text


@dataclass(frozen=True)
class Document:
    """What a file prints, with the files that it includes."""

    file: str
    pieces: tuple[Piece, ...] = ()
    problems: tuple[Problem, ...] = ()
    texts: tuple[tuple[str, int | None, str], ...] = ()
    """Each file, cell and text that a span may point into."""
    repeated: frozenset[str] = frozenset()
    """The files that an earlier document has printed in the same way."""


class _Read(NamedTuple):
    document: Document
    included: set[str]


def refused(file: str, error: InputError, *, is_fatal: bool = True) -> Document:
    problem = Problem(
        "fatal" if is_fatal else "error", error.message, error.span or start_of(file), error.remedy
    )
    return Document(file, problems=(problem,))


class Batch:
    def __init__(
        self, project: Project, paths: Sequence[str], folders: Sequence[str] = (), config: str | None = None
    ) -> None:
        """`folders` are those that were named, and `config` replaces every `symverify.toml`."""
        self.project, self.files = project, project.files
        self.paths, self.folders, self.config = paths, folders, config
        self._wanted = {self.files.real(path) for path in paths}
        self._printed: set[tuple[object, ...]] = set()
        self._top = cache(self._top_of)
        self._roots: dict[tuple[str, str | None], tuple[Scan, dict[str, list[Printed]]]] = {}

    def documents(self) -> Iterator[Document]:
        """In order, but for the files that another one includes."""
        early: dict[str, Document] = {}
        covered: set[str] = set()
        parents = [
            path
            for path in self.paths
            if len(self.paths) > 1 and self.project.may_include(path, self._top(path))
        ]
        for path in sorted(parents, key=lambda path: not is_root(self.project.glance(path, self._top(path)))):
            if (real := self.files.real(path)) not in covered:
                early[path], included = self.read(path)
                covered |= included - {real}
        for path in self.paths:
            if self.files.real(path) not in covered:
                yield self._marked(early.pop(path) if path in early else self.read(path).document)

    def _marked(self, document: Document) -> Document:
        if len(self.paths) == 1:
            return document
        by_file: dict[str, list[object]] = {}
        for piece in document.pieces:
            if isinstance(piece, Formula):
                by_file.setdefault(piece.span.file, []).append(
                    (piece.span[1:], *(t.text for t in piece.tokens))
                )
        printings = {file: (self.files.real(file), *formulas) for file, formulas in by_file.items()}
        repeated = frozenset(file for file, printing in printings.items() if printing in self._printed)
        self._printed.update(printings.values())
        return replace(document, repeated=repeated)

    def _folder(self, path: str) -> str | None:
        return next((name for name in self.folders if PurePath(path).is_relative_to(name)), None)

    def _top_of(self, path: str) -> str:
        return self.files.boundary(path, self._folder(path))

    def read(self, path: str, *, is_alone: bool = False) -> _Read:
        """A document that `is_alone` opens no other file."""
        top = None if is_alone else self._top(path)
        if top is not None and os.path.islink(path) and not self.files.is_inside(path, top):
            error = InputError(
                "this link leads out of the project, so it is not read", None, "name the file itself"
            )
            return _Read(refused(path, error, is_fatal=self._folder(path) is None), set())
        try:
            content = self.project.content(path)
            config = None if is_alone else config_for(path, self._folder(path), self.config, self.files)
            if format_of(path) in (Format.LATEX, None):
                return self._latex(Text(content, path), top, config)
            latex = self._start(path, top, config)
            with latex.scan.within_limits():
                _read_markup(latex, content)
            return self._whole(latex.scan, config)
        except InputError as error:
            return _Read(refused(path, error), set())
        except ExhaustedError as error:
            return _Read(refused(path, InputError(error.message, error.at), is_fatal=False), set())

    def _start(self, path: str, top: str | None, config: Config | None) -> LatexReader:
        latex = LatexReader(scan := Scan(self.project, path, top))
        for name in config.macros if config else ():
            assert config is not None
            try:
                if self.config is None:
                    latex.read_quietly(scan.find(name, ".tex", [config.folder]))
                else:
                    # The user has named these, and they may lie outside the documents' project.
                    files = self.files if isinstance(self.files, Disk) else Disk()
                    file = name if files.is_file(name) else f"{name}.tex"
                    latex.read_quietly(scan.add(Text(files.text(file), file)))
            except InputError as error:
                scan.report(error.message, config.place(name))
        return latex

    def _latex(self, text: Text, top: str | None, config: Config | None) -> _Read:
        path, root = text.file, None
        is_chapter = top is not None and not is_root(text.content)
        for candidate, is_said in self.project.roots_for(path, top) if top and is_chapter else ():
            if excerpt := self._excerpt(path, candidate, top, config):
                return excerpt
            root = root or (candidate if is_said else None)
        latex = self._chapter(path, top, config, root) if is_chapter else self._start(path, top, config)
        preamble = root and os.path.relpath(root, os.path.dirname(path) or ".")
        with latex.scan.within_limits():
            latex.read(latex.scan.add(text), preamble_of=preamble)
        has_structure = any(isinstance(piece, (Formula, Heading)) for piece in latex.page.pieces)
        if format_of(path) is None and not has_structure and "{document}" not in text.content:
            # A text without any delimiters is one display.
            latex, whole = self._chapter(path, top, config, None), (0, len(text.content))
            Markup(latex.scan, latex).formula(latex.scan.add(text), whole, text.span(*whole), "\\[")
        return self._whole(latex.scan, config)

    def _chapter(self, path: str, top: str | None, config: Config | None, root: str | None) -> LatexReader:
        """A reader for a file that no root prints, with the project's macro files unless a root is known."""
        latex, folder = self._start(path, top, config), self._folder(path)
        if top is not None and root is None:
            # Without a repository, what lies beside the named folder is some other project.
            is_cut = folder is not None and not os.path.exists(os.path.join(top, ".git"))
            found = self.project.macro_files_for(path, self.files.real(folder) if folder and is_cut else top)
            for file in found:
                latex.read_quietly(file)
            latex.scan.forget_problems_in(found)
            latex.inclusion.folders += latex.scan.folders_up(path)
        return latex

    def _excerpt(self, path: str, root: str, top: str | None, config: Config | None) -> _Read | None:
        """A chapter as its root prints it. The root is scanned once for all its chapters."""
        key = (root, config.text.file if config else None)
        if key not in self._roots:
            latex = self._start(root, top, config)
            latex.scan.names = {self.files.real(path): path for path in self.paths}
            latex.inclusion.wanted = self._wanted
            with latex.scan.within_limits():
                latex.read(latex.scan.add(Text(self.project.content(root), root)))
            latex.page.finish()
            self._roots[key] = latex.scan, chapters(latex.page.pieces, cache(self.files.real), self._wanted)
        scan, printed = self._roots[key]
        pieces = printed.get(self.files.real(path))
        if pieces is None:
            return None
        files = list(dict.fromkeys(piece.file for piece in pieces if isinstance(piece, FileEdge)))
        problems = [problem for file in files for problem in scan.problems_by_file.get(file, ())]
        shown = dict.fromkeys(
            (*files, *(piece.span.file for piece in pieces if isinstance(piece, Directive)))
        )
        texts = [scan.texts[file, None] for file in shown if (file, None) in scan.texts]
        document = _finished(scan, path, pieces, problems, texts, config)
        return _Read(document, set(map(self.files.real, files)))

    def _whole(self, scan: Scan, config: Config | None) -> _Read:
        scan.page.finish()
        document = _finished(
            scan, scan.file, scan.page.pieces, scan.problems, list(scan.texts.values()), config
        )
        return _Read(document, scan.included)


def _finished(
    scan: Scan,
    path: str,
    printed: list[Printed],
    problems: list[Problem],
    texts: list[Text],
    config: Config | None,
) -> Document:
    expand = partial(with_macros, scan.tex)
    pieces, lost = with_declarations(printed, path, config, expand)
    shared = map(expand, config.directives()) if config else ()
    contents = ((text.file, text.cell, text.content) for text in ([config.text, *texts] if config else texts))
    return Document(path, (*shared, *pieces), (*problems, *lost), tuple(contents))


def _read_markup(latex: LatexReader, content: str) -> None:
    """The readers are imported here, so that LaTeX does not pay for them."""
    from symverify.read.scan.site import read_site

    scan, kind = latex.scan, format_of(latex.scan.file)
    sphinx = read_site(latex)
    if kind is Format.RST:
        from symverify.read.scan.rst import RstReader

        RstReader(scan, latex, sphinx).read(scan.add(Text(content, scan.file)))
        return
    from symverify.read.scan.markdown.reader import MarkdownReader

    reader = MarkdownReader(scan, latex)
    if kind is Format.NOTEBOOK:
        reader.read_notebook(content)
    else:
        reader.read_page(scan.add(Text(content, scan.file)))
