"""What a document or script has defined, supposed, cited and claimed, and in which part of it."""

from __future__ import annotations

import enum
from dataclasses import dataclass

from symverify.core.source import Span


class Role(enum.StrEnum):
    """Why a statement is made. One that is no claim is `given`, unless a reading of it is proved."""

    DEFINES = "defines"
    SUPPOSES = "supposes"
    CITES = "cites"
    CLAIMS = "claims"


class RegionKind(enum.Enum):
    DOCUMENT = "document"
    HEADING = "heading"
    THEOREM = "theorem"
    PROOF = "proof"
    EXAMPLE = "example"
    """Also an exercise with its solution, and a remark."""
    ITEM = "item"
    CASE = "case"


@dataclass(frozen=True)
class Region:
    """A part of a document whose suppositions end with it. A proof lies within its theorem."""

    kind: RegionKind
    title: str = ""
    at: Span | None = None
    parent: Region | None = None


@dataclass(frozen=True)
class LedgerEntry:
    """One statement. Its id is its position in `Source.ledger`; a step that lists it has that id as `entry`.

    The claims whose region is a theorem are that theorem's conclusions.
    """

    role: Role
    at: Span
    region: Region = Region(RegionKind.DOCUMENT)
    text: str = ""
    """For a statement that is no step, such as a fact in words: what it says, in plain text."""
