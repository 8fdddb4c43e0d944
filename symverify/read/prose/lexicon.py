"""The rows of `lexicon.toml`, ready to match."""

from __future__ import annotations

import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from symverify.core.ledger import RegionKind
from symverify.read.prose.cues import Cue
from symverify.read.prose.matching import Matcher, Pattern, compiled
from symverify.read.prose.words import Word


class Phrase(NamedTuple):
    cues: tuple[Cue, ...]
    is_local: bool = False
    """Whether its stance ends with its clause."""
    overrides: bool = False
    """Whether its stance displaces one that still waits for its formula."""


class Attribute(NamedTuple):
    """What a phrase says of a name, as templates of declarations and statements."""

    declares: tuple[str, ...] = ()
    assumes: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()
    is_noun: bool = False
    is_complete: bool = False
    """Whether it counts whatever follows it, as "with mean zero" does and "negative" does not."""
    is_joint: bool = False
    """Whether it is said of all the names together."""
    is_usual: bool = False
    """Whether it leaves the name its usual meaning."""
    is_binding: bool = False
    """Whether it constrains the name in a way that we cannot state."""


class Caption(NamedTuple):
    """What kind of region a caption opens."""

    kind: RegionKind | None
    stance: Cue | None = None
    """That of its statements, where their own sentences give none."""
    completes: bool = False
    """Whether it belongs to the theorem or exercise before it."""


class Lexicon(NamedTuple):
    classes: dict[str, Pattern]
    phrases: Matcher[Phrase]
    attributes: Matcher[Attribute]
    facts: Matcher[Attribute]
    captions: Matcher[Caption]

    def end_of(self, name: str, words: Sequence[Word], start: int) -> int | None:
        """Where the longest match of a class ends, if there is one from here."""
        return max(self.classes[name].ends(words, start), default=None)


def rows() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text("utf-8"))


@cache
def lexicon() -> Lexicon:
    data, classes = rows(), dict[str, Pattern]()
    for name, text in data["classes"].items():
        classes[name] = compiled(text, classes)
    return Lexicon(
        classes,
        Matcher(((row["pattern"], phrase_of(row)) for row in data["phrase"]), classes),
        Matcher(((row["pattern"], attribute_of(row)) for row in data["attribute"]), classes),
        Matcher(((row["pattern"], attribute_of(row)) for row in data["fact"]), classes),
        Matcher(((row["pattern"], caption_of(row)) for row in data["caption"]), classes),
    )


def phrase_of(row: dict[str, Any]) -> Phrase:
    return Phrase(tuple(map(Cue, row["cues"].split())), row.get("local", False), row.get("overrides", False))


def attribute_of(row: dict[str, Any]) -> Attribute:
    return Attribute(
        tuple(row.get("declares", ())),
        tuple(row.get("assumes", ())),
        tuple(row.get("excludes", ())),
        **{f"is_{flag}": True for flag in row.get("is", "").split()},
    )


def caption_of(row: dict[str, Any]) -> Caption:
    kind, stance = row.get("region"), row.get("stance")
    return Caption(kind and RegionKind(kind), stance and Cue(stance), row.get("completes", False))
