"""From files, texts and archives to pieces, and from those to a `Source`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from symverify.core.source import InputError
from symverify.core.step import Source
from symverify.read.scan.batch import Batch, Document, refused
from symverify.read.scan.config import is_excluded
from symverify.read.scan.files import Disk, Files, decoded
from symverify.read.scan.formats import is_archive, is_document
from symverify.read.scan.pieces import Piece
from symverify.read.scan.project import Project


@dataclass(frozen=True)
class Scanned(Document):
    """The cheap half of reading, which is done on every run."""

    named: str = ""
    """The path that was given: the file, or the archive that holds it."""

    def source(self, narration: Source) -> Source:
        """The steps of a repeated file are not listed again, though later ones may rest on them."""
        problems = (*self.problems, *narration.problems)
        source = replace(narration, file=self.file, problems=problems, texts=self.texts)
        if not self.repeated:
            return source
        again = (step for step in source.steps if step.span.file in self.repeated and step.entry is not None)
        passages = (
            replace(
                passage, steps=tuple(step for step in passage.steps if step.span.file not in self.repeated)
            )
            for passage in source.passages
        )
        listed = tuple(passage for passage in passages if passage.steps)
        return replace(source, passages=listed, background=(*source.background, *again))


def scan_documents(
    paths: Iterable[str],
    folders: Iterable[str] = (),
    *,
    config: str | None = None,
    files: Files | None = None,
) -> Iterator[Scanned]:
    """In order, and each file once even where one includes another. An archive gives all its documents.

    `folders` are those that were named. `config` is a file to use in place of every `symverify.toml`.
    """
    project, paths = Project(files or Disk()), list(paths)
    documents = Batch(
        project, [path for path in paths if not is_archive(path)], list(folders), config
    ).documents()
    upcoming = None
    for path in paths:
        if is_archive(path):
            yield from (
                Scanned(**vars(document), named=path) for document in _archived(path, project.files, config)
            )
        elif (upcoming := upcoming or next(documents, None)) and upcoming.file == path:
            yield Scanned(**vars(upcoming), named=path)
            upcoming = None


def _archived(path: str, files: Files, config: str | None) -> Iterable[Document]:
    from symverify.read.scan.archives import unpack

    try:
        inside = unpack(path, files)
    except InputError as error:
        return [refused(path, error)]
    paths = [
        file
        for file in inside.walk(path)
        if is_document(file) and not is_excluded(file, path, config, inside)
    ]
    if not paths:
        return [refused(path, InputError("this archive holds no document"))]
    return Batch(Project(inside), paths, [path], config).documents()


def scan_text(
    text: str | bytes,
    file: str = "<text>",
    *,
    alone: bool | None = None,
    config: str | None = None,
    files: Files | None = None,
) -> Scanned:
    """LaTeX, or whatever the suffix of `file` says, read as if it were saved there.

    A text that is `alone`, as by default one with no such suffix, opens no file at all. If it has no such
    suffix and no delimiters, it is one display.
    """
    try:
        batch = Batch(Project(files or Disk(), {file: decoded(text, file)}), [file], config=config)
        document = batch.read(file, is_alone=not is_document(file) if alone is None else alone).document
    except InputError as error:
        document = refused(file, error)
    return Scanned(**vars(document), named=file)


def narrate(pieces: Iterable[Piece]) -> Source:
    """The costly half of reading. It depends on the pieces alone, so a caller may remember it."""
    from symverify.read.argument import read_steps

    return read_steps(pieces)


def read_document(path: str | os.PathLike[str]) -> Source:
    """A file and those that it includes."""
    scanned = next(scan_documents([os.fspath(path)]))
    return scanned.source(narrate(scanned.pieces))


def read_text(text: str | bytes, file: str = "<text>", *, alone: bool | None = None) -> Source:
    scanned = scan_text(text, file, alone=alone)
    return scanned.source(narrate(scanned.pieces))
