"""From a page to one document's pieces: cutting out a chapter, and adding declarations from outside."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from symverify.core.source import Problem
from symverify.read.scan.config import Config
from symverify.read.scan.formats import is_document
from symverify.read.scan.page import FileEdge
from symverify.read.scan.pieces import Begin, Directive, End, Formula, Heading, Piece, Prose

Printed = Piece | FileEdge


def chapters(
    pieces: Sequence[Printed], real: Callable[[str], str], wanted: set[str]
) -> dict[str, list[Printed]]:
    """By real path, what each wanted file prints, after the headings and declarations that hold for it."""
    found: dict[str, list[Printed]] = {}
    context: list[Heading | Directive] = []
    starts: list[tuple[int, list[Printed]]] = []
    for position, piece in enumerate(pieces):
        if isinstance(piece, Heading):
            ends = (
                n
                for n, above in enumerate(context)
                if isinstance(above, Heading) and above.level >= piece.level
            )
            context[next(ends, len(context)) :] = [piece]
        elif isinstance(piece, Directive) and piece.keyword in ("let", "assume"):
            context.append(piece)
        elif isinstance(piece, FileEdge) and real(piece.file) in wanted:
            if piece.is_start:
                starts.append((position, list(context)))
            elif starts:
                start, above = starts.pop()
                found.setdefault(real(piece.file), above).extend(_balanced(pieces[start : position + 1]))
    return found


def _balanced(pieces: Sequence[Printed]) -> Iterator[Printed]:
    """A file may end a region that another has begun, or the other way round."""
    kinds = []
    for piece in pieces:
        if isinstance(piece, Begin):
            kinds.append(piece.kind)
        elif isinstance(piece, End):
            if not kinds:
                continue
            kinds.pop()
        yield piece
    yield from map(End, reversed(kinds))


def with_declarations(
    pieces: Sequence[Printed], file: str, config: Config | None, expand: Callable[[Directive], Directive]
) -> tuple[list[Piece], list[Problem]]:
    """Each declaration for a file or heading stands before the first words or formula that it applies to.

    It ends with its heading, as a comment does, and is then made again if it still applies.
    """
    if config is None:
        return [piece for piece in pieces if not isinstance(piece, FileEdge)], []
    keys_for = cache(config.keys_for)
    done: list[Piece] = []
    files, headings = [file], list[Heading]()
    in_force: dict[str, int] = {}
    unmet = {key for key, heading in keys_for(file) if heading}
    met = set()
    for piece in pieces:
        if isinstance(piece, FileEdge):
            files = [*files, piece.file] if piece.is_start else files[:-1] or files
            unmet |= {key for key, heading in keys_for(piece.file) if heading}
            continue
        if isinstance(piece, Heading):
            headings = [*(above for above in headings if above.level < piece.level), piece]
            in_force = {key: level for key, level in in_force.items() if level < piece.level}
        is_content = isinstance(piece, (Formula, Directive)) or (
            isinstance(piece, Prose) and piece.text.strip()
        )
        for key, heading in keys_for(files[-1]):
            if not heading or any(_same_title(heading, above.title) for above in headings):
                met.add(key)
                if is_content and key not in in_force:
                    in_force[key] = headings[-1].level if headings else -1
                    done += map(expand, config.directives(key))
        done.append(piece)
    lost = (key.partition("#") for key in sorted(unmet - met))
    return done, [
        Problem("error", f"{name} has no heading {heading}", config.place(f"{name}#{heading}"))
        for name, _, heading in lost
        if is_document(name) and "*" not in name
    ]


def _same_title(first: str, second: str) -> bool:
    return "".join(first.casefold().split()) == "".join(second.casefold().split())
