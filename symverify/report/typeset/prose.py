"""Words with formulas among them, before any format has escaped them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import TypeVar

from symverify.core.plaintext import plain_text
from symverify.report.typeset import formula as f

# As in Pandoc, so that "$5 and $6" is text.
_BETWEEN_DOLLARS = re.compile(r"(?<!\\)\$(?!\s)((?:\\.|[^$\\])+)(?<!\s)\$(?!\d)")


@dataclass(frozen=True)
class Math:
    latex: str


Phrase = tuple[str | Math, ...]
_Piece = TypeVar("_Piece")


def with_mathematics(text: str) -> Phrase:
    """A caption or a description, in which what stands between dollar signs is a formula."""
    pieces = _BETWEEN_DOLLARS.split(" ".join(text.split()))
    return tuple(
        Math(piece) if odd % 2 else piece.replace(r"\$", "$") for odd, piece in enumerate(pieces) if piece
    )


def with_words(latex: str) -> Phrase:
    """A printed statement, with its words taken out of the formula: "$A$ is invertible"."""
    pieces: list[str | Math] = []
    atoms = f.parse(latex)
    depths = _depths(atoms)
    for is_words, alike in groupby(atoms, key=lambda atom: next(depths) == 0 and _is_words(atom)):
        run = list(alike)
        pieces.append("".join(atom.words for atom in run) if is_words else Math(f.source(run, "mathml")))
    return tuple(pieces)


def _depths(atoms: f.Formula) -> Iterator[int]:
    return accumulate((atom.head in f.OPENING) - (atom.head in f.CLOSING) for atom in atoms)


def _is_words(atom: f.Atom) -> bool:
    """A name such as "const" has no space in it."""
    return atom.head == f.TEXT and " " in atom.words and not atom.has_scripts


def joined(phrases: Iterable[tuple[_Piece, ...]], separator: str) -> tuple[_Piece | str, ...]:
    pieces: list[_Piece | str] = []
    for phrase in phrases:
        pieces += (separator, *phrase)
    return tuple(pieces[1:])


def in_a_list(phrases: Sequence[tuple[_Piece, ...]], word: str = "and") -> tuple[_Piece | str, ...]:
    """As in "a, b and c"."""
    if len(phrases) < 2:
        return phrases[0] if phrases else ()
    return *joined(phrases[:-1], ", "), f" {word} ", *phrases[-1]


def formulas_in_a_list(formulas: Iterable[str], word: str = "and") -> Phrase:
    return in_a_list([(Math(formula),) for formula in formulas], word)


def as_plain_text(phrase: Phrase) -> str:
    return "".join(plain_text(piece.latex) if isinstance(piece, Math) else piece for piece in phrase)
