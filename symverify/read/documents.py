"""From a file or a text to a `Source`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from symverify.core.source import InputError, Problem, Span
from symverify.core.step import Source, Step
from symverify.read.scan.config import find_config
from symverify.read.scan.files import boundary, check_size, load, normalised
from symverify.read.scan.inclusion import Inclusion
from symverify.read.scan.latex import LatexScanner, declarations_among
from symverify.read.scan.pieces import Begin, Citation, End, Label, Piece, Prose, Reference
from symverify.read.scan.project import find_macro_files, find_root, included_by, is_root
from symverify.read.scan.scanning import Text, with_macros

SUFFIXES = (".tex", ".md", ".qmd", ".ipynb")
_MARKDOWN = (".md", ".qmd", ".markdown", ".rmd")

Narration = Source
Narrator = Callable[[str, Iterable[Piece]], Narration]


def narrate(
    file: str, pieces: Iterable[Piece], notice: Callable[[Step], Step] = lambda step: step
) -> Narration:
    """The costly half of reading. It depends on the pieces alone, so a caller may remember it by file."""
    from symverify.read import argument

    if hasattr(argument, "READS_REGIONS"):
        return argument.read_steps(pieces)
    return Source(file, *argument.read_steps(_flat(pieces), notice))


def _flat(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Regions and references as words, until `argument` reads them."""
    for piece in pieces:
        if isinstance(piece, Reference):
            yield Prose(rf"\ref{{{piece.label}}}", piece.span)
        elif isinstance(piece, Begin):
            named = piece.kind in ("proof", "definition", "defn", "frame")
            yield Prose(
                f"\n\n{piece.kind} " if named else "\n\n" if piece.kind == "item" else " ", piece.span
            )
        elif not isinstance(piece, End | Citation | Label):
            yield piece


def read_document(
    path: str | os.PathLike[str], folder: str | None = None, narrator: Narrator = narrate
) -> Source:
    """A file and those that it includes. `folder` is the one that was named, if the file was found in one."""
    file = os.fspath(path)
    try:
        return _read(load(file), file, boundary(file, folder), folder, narrator)
    except InputError as error:
        return _refused(file, error)


def read_text(text: str, file: str = "<text>", *, alone: bool | None = None) -> Source:
    """LaTeX, or whatever the suffix of `file` says, read as if it were saved there.

    A text that is `alone`, as by default one with no such suffix, opens no file at all. If it is LaTeX
    with no delimiters, it is one display.
    """
    if alone is None:
        alone = not file.lower().endswith((*SUFFIXES, *_MARKDOWN))
    try:
        check_size(len(text), file)
        return _read(normalised(text), file, None if alone else boundary(file), None)
    except InputError as error:
        return _refused(file, error)


def read_documents(
    paths: Iterable[str], folders: Iterable[str] = (), narrator: Narrator = narrate
) -> Iterator[Source]:
    """Each step once, even where one file includes another. `folders` are those that were named."""
    files, named = list(paths), list(folders)
    listed = {os.path.realpath(file) for file in files}
    reported: set[str] = set()
    for file in files:
        folder = next((name for name in named if Path(file).is_relative_to(name)), None)
        if os.path.realpath(file) in reported or _root_among(listed, file, folder):
            continue
        source = read_document(file, folder, narrator)
        yield _without(source, reported)
        reported.update(os.path.realpath(name) for name in (file, *(step.span.file for step in source.steps)))


def _root_among(listed: set[str], file: str, folder: str | None) -> bool:
    root = find_root(file, boundary(file, folder)) if file.endswith(".tex") and len(listed) > 1 else None
    if root is None or os.path.realpath(root) not in listed:
        return False
    return os.path.realpath(root) not in included_by(root, boundary(file, folder))


def _without(source: Source, reported: set[str]) -> Source:
    repeated = {name for name, _, _ in source.texts if os.path.realpath(name) in reported}
    passages = (
        replace(passage, steps=tuple(step for step in passage.steps if step.span.file not in repeated))
        for passage in source.passages
    )
    return replace(source, passages=tuple(p for p in passages if p.steps)) if repeated else source


def _refused(file: str, error: InputError) -> Source:
    at = error.span or Span(file, 1, 1, 1, 1)
    return Source(file, problems=(Problem("fatal", error.message, at, error.remedy),))


def _read(
    content: str, file: str, top: Path | None, folder: str | None, narrator: Narrator = narrate
) -> Source:
    inclusion = Inclusion(top, [os.path.dirname(file)])
    inclusion.opened.add(os.path.realpath(file))
    shared = list(_configured(file, inclusion))
    if file.lower().endswith((".ipynb", *_MARKDOWN)):
        pieces = _markdown(content, file, inclusion)
    else:
        shared += _project_macros(content, file, inclusion, folder)
        pieces = _latex(inclusion.add(Text(content, file)), inclusion)
    source = narrator(file, chain(shared, pieces))
    texts = tuple((text.file, text.cell, text.content) for text in inclusion.texts)
    return replace(source, file=file, problems=(*inclusion.problems, *source.problems), texts=texts)


def _markdown(content: str, file: str, inclusion: Inclusion) -> Iterator[Piece]:
    from symverify.read.scan.markdown import MarkdownScanner
    from symverify.read.scan.notebook import markdown_cells

    for text in markdown_cells(content, file) if file.lower().endswith(".ipynb") else [Text(content, file)]:
        yield from MarkdownScanner(inclusion.add(text), inclusion).pieces()


def _latex(text: Text, inclusion: Inclusion) -> Iterator[Piece]:
    scanner = LatexScanner(text, inclusion)
    return scanner.pieces() if text.file.lower().endswith(".tex") else scanner.pieces_or_display()


def _configured(file: str, inclusion: Inclusion) -> Iterator[Piece]:
    config = None if inclusion.top is None else find_config(file, inclusion.top)
    if config is None:
        return
    inclusion.add(config.text)
    for name in config.macros:
        if text := inclusion.open(name, ".tex", config.place(name), beside=True):
            yield from declarations_among(LatexScanner(text, inclusion).pieces())
    yield from (with_macros(directive, inclusion.macros) for directive in config.directives())


def _project_macros(content: str, file: str, inclusion: Inclusion, folder: str | None) -> Iterator[Piece]:
    """What a chapter's root defines in its preamble, or else the project's macro files."""
    if inclusion.top is None or (is_root(content) and "{subfiles}" not in content):
        return
    root = find_root(file, inclusion.top)
    if root is not None:
        inclusion.folders.insert(0, os.path.dirname(root))
    # Without a repository, what lies beside the named folder is some other project.
    top = inclusion.top if folder is None or (inclusion.top / ".git").exists() else Path(folder).resolve()
    own_problems = len(inclusion.problems)
    for name in [root] if root else find_macro_files(file, top):
        at = Span(name, 1, 1, 1, 1)
        if text := inclusion.open(os.path.basename(name), "", at, quietly=True, beside=True):
            yield from declarations_among(LatexScanner(text, inclusion).pieces_before(file))
    del inclusion.problems[own_problems:]
