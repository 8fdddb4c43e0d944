"""One name that is typed in two ways, such as `\\epsilon` and `\\varepsilon`, or `x^{(p)}` and `x^p`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from symverify.read.argument.names import names_in, with_letters
from symverify.read.argument.situation import Situation
from symverify.read.grammar import Head
from symverify.read.scan.tokens import tokenize

_BRACKETED_LABEL = re.compile(r"\^\{\(([^#()]+)\)\}")
_VARIANT = re.compile(r"\\var(?=epsilon|phi|theta|rho)")
_ACCENT = re.compile(r"\\wide(?=hat|tilde)")


def twins(s: Situation, name: str) -> Iterator[tuple[Head, str]]:
    """For a name on one side only, that name as one to define, and its twin on the other side."""
    sides = [names_in(tree) for tree in s.parse.trees]
    if (name in sides[0]) == (name in sides[1]):
        return
    for twin in sides[name in sides[0]]:
        # The barer spelling gives way, so that two names are not defined by each other.
        is_fuller = (len(twin), twin) > (len(name), name) and not all(twin in side for side in sides)
        is_twin = twin != name and is_fuller and _bare(twin) == _bare(name)
        if is_twin and (head := s.scope.head(tokenize(with_letters(name)))):
            yield head, twin


def _bare(name: str) -> str:
    return _BRACKETED_LABEL.sub(r"^{\1}", _ACCENT.sub(r"\\", _VARIANT.sub(r"\\", name)))
