"""Cache keys. A step's covers all that its judgement depends on, and nothing about where it stands."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from typing import Any

from symverify.core.reasons import Doubt, Guess
from symverify.core.source import Span
from symverify.core.step import Reliance, Step

PLACE = re.compile(r"on line \d+(?: of cell \d+)?")
_PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_LEFT_OUT: dict[type, tuple[str, ...]] = {
    Step: ("caption", "note", "origins", "display", "entry", "label"),
    Reliance: ("entry",),
}


def step_key(step: Step) -> bytes:
    places = places_cited(step)
    return _hash(program_digest() + digest_of(step) + digest_of(tuple(map(places.index, places))))


def places_cited(step: Step) -> list[str]:
    """The lines that its doubts and guesses name. A message may quote them, but the key leaves them out."""
    reasons: list[Doubt | Guess] = [*step.doubts]
    reasons += (guess for reading in step.readings for guess in reading.guesses)
    return [place for reason in reasons if _may_cite_a_place(reason) for place in PLACE.findall(reason.text)]


def _may_cite_a_place(reason: Doubt | Guess) -> bool:
    return reason.at is not None or any(isinstance(one, str) and PLACE.search(one) for one in reason.about)


def reading_key(pieces: bytes) -> bytes:
    return _hash(_code_digest("core") + _code_digest("read") + pieces)


@cache
def program_digest() -> bytes:
    return _hash(b"".join(map(_code_digest, ("version.py", "core", "prove", "numeric", "check"))))


@cache
def _code_digest(part: str) -> bytes:
    """Of the code and its tables, which change between versions in a checkout."""
    digest = hashlib.sha256()
    for file in _code_files(os.path.join(_PACKAGE, part)):
        with open(file, "rb", buffering=0) as stream:
            digest.update(stream.read())
    return digest.digest()


def _code_files(path: str) -> Iterator[str]:
    if path.endswith((".py", ".toml")):
        yield path
    elif not path.endswith("__pycache__") and os.path.isdir(path):
        for name in sorted(name for name in os.listdir(path) if not name.startswith(".")):
            yield from _code_files(os.path.join(path, name))


def _hash(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


@cache
def _fields_of(kind: type) -> tuple[str, ...] | None:
    """Those that count, or `None` for what is no record."""
    fields = getattr(kind, "__dataclass_fields__", None)
    left_out = ("span", "field_names", *_LEFT_OUT.get(kind, ()))
    return fields and tuple(name for name in fields if name not in left_out)


def digest_of(value: Any) -> bytes:
    """Remembered on each record, so that shared definitions and facts are visited once."""
    fields = _fields_of(value.__class__)
    if fields is None:
        if isinstance(value, tuple):
            return b"@" if isinstance(value, Span) else b"(%b)" % b",".join(map(digest_of, value))
        if isinstance(value, frozenset):
            return b"{%b}" % b",".join(sorted(map(digest_of, value)))
        # Python refuses to print a long number in decimal.
        return b"%x/%x" % value.as_integer_ratio() if type(value) is Fraction else ascii(value).encode()
    stored = value.__dict__
    digest: bytes | None = stored.get("_digest")
    if digest is None:
        values = {name: getattr(value, name) for name in fields}
        if isinstance(value, (Doubt, Guess)):
            values["about"] = tuple(PLACE.sub("on line", s) if isinstance(s, str) else s for s in value.about)
        parts = [type(value).__name__.encode(), *map(digest_of, values.values())]
        digest = stored["_digest"] = _hash(b",".join(parts))
    return digest
