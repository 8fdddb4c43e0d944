"""Cache keys. A step's covers all that its judgement depends on, and nothing about where it stands."""

from __future__ import annotations

import dataclasses
import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Any

from symverify.core.reasons import Doubt, Guess
from symverify.core.source import Span
from symverify.core.step import Step

PLACE = re.compile(r"on line \d+(?: of cell \d+)?")
_PACKAGE = Path(__file__).parents[2]
_JUDGING_LAYERS = ("core", "prove", "numeric", "check")


def step_key(step: Step) -> bytes:
    bare = dataclasses.replace(step, caption="", note="", origins=(), display=None)
    places = places_cited(step)
    return _hash(program_digest() + _digest(bare) + _digest(tuple(map(places.index, places))))


def places_cited(step: Step) -> list[str]:
    """The lines that its doubts and guesses name. A message may quote them, but the key leaves them out."""
    guesses = [guess for reading in step.readings for guess in reading.guesses]
    texts = [doubt.text for doubt in step.doubts] + [guess.text for guess in guesses]
    return [place for text in texts for place in PLACE.findall(text)]


def reading_key(pieces: bytes) -> bytes:
    return _hash(_code_digest("core", "read") + pieces)


def program_digest() -> bytes:
    return _code_digest(*_JUDGING_LAYERS)


@cache
def _code_digest(*layers: str) -> bytes:
    """Covers the version and the code itself, which changes between versions in a checkout."""
    files = sorted(file for layer in layers for file in (_PACKAGE / layer).rglob("*.py"))
    return _hash(b"".join(file.read_bytes() for file in [_PACKAGE / "version.py", *files]))


def _hash(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def _digest(value: Any) -> bytes:
    """Remembered on each node, so that shared definitions and facts are visited once."""
    if isinstance(value, Span):
        return b""
    if isinstance(value, tuple):
        return b"(" + b",".join([_digest(item) for item in value]) + b")"
    if isinstance(value, frozenset):
        return _digest(tuple(sorted(value)))
    fields = getattr(value, "__dataclass_fields__", None)
    if fields is None:
        return ascii(value).encode()
    stored = value.__dict__
    if "_digest" not in stored:
        values = {name: stored[name] for name in fields if name != "span" and name in stored}
        if isinstance(value, Doubt | Guess):
            values["about"] = tuple(PLACE.sub("on line", s) if isinstance(s, str) else s for s in value.about)
        parts = map(_digest, values.values())
        stored["_digest"] = _hash(b",".join([type(value).__name__.encode(), *parts]))
    digest: bytes = stored["_digest"]
    return digest
