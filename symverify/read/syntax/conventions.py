"""What a command that no file defines probably prints, going by how authors name their macros.

A site's settings or a missing style file often hold the definitions. Each reading here is a guess.
"""

from __future__ import annotations

import re
from functools import lru_cache

from symverify.read.syntax import vocabulary as v

_GREEK = "|".join(sorted(name[1:] for name in v.GREEK))
_LETTER = rf"[A-Za-z]|{_GREEK}"
_NAMES = (
    (rf"(?:b|bb|bf|bm|bs|mb|v|vec|bold)({_LETTER})", r"\mathbf"),
    (rf"m(?:at)?([A-Z]|(?=[A-Z])(?:{_GREEK}))", r"\mathbf"),
    (rf"({_LETTER})(?:b|bf|bm|v|vec|mat|bold)", r"\mathbf"),
    (r"(?:c|cal|mc)([A-Z])|([A-Z])(?:c|cal)", r"\mathcal"),
    (rf"(?:t|tilde)({_LETTER})|({_LETTER})tilde", r"\tilde"),
    (rf"(?:h|hat)({_LETTER})|({_LETTER})hat", r"\hat"),
    (rf"bar({_LETTER})|({_LETTER})bar", r"\bar"),
)
_NUMBER_SETS = re.compile(r"bb([CENPRZ])")
_FORMULAS = {
    r"\half": r"\frac{1}{2}",
    r"\inv": "^{-1}",
    r"\loss": r"\mathcal{L}",
    r"\Normal": r"\mathcal{N}",
    r"\normal": r"\mathcal{N}",
    r"\gauss": r"\mathcal{N}",
    r"\ones": r"\mathbf{1}",
    r"\vone": r"\mathbf{1}",
    r"\vzero": r"\mathbf{0}",
    r"\bzero": r"\mathbf{0}",
}
# Commands of TeX and its packages whose names only happen to fit.
_TAKEN = frozenset(r"\bb \bf \bm \dv \ev \hbar \hl \ht \lambdabar \pv \tb \th \to \tr \tt \vv \verb".split())
FONTS = {
    **dict.fromkeys(r"\bs \mb \mbf \bvec \vect \vct \mat \matr \mtx".split(), r"\mathbf"),
    r"\mc": r"\mathcal",
}
"""Commands that are taken for a font when a letter in braces follows."""


@lru_cache(maxsize=512)
def meaning(command: str) -> str | None:
    """LaTeX for a command without arguments."""
    if command in _FORMULAS or command in _TAKEN:
        return _FORMULAS.get(command)
    if found := _NUMBER_SETS.fullmatch(command[1:]):
        return rf"\mathbb{{{found[1]}}}"
    for pattern, style in _NAMES:
        if found := re.fullmatch(pattern, command[1:]):
            letter = found[found.lastindex or 1]
            return style + "{" + "\\" * (len(letter) > 1) + letter + "}"
    return None


def may_be_postfix(command: str) -> bool:
    """After an operand, `\\tp` is likelier a transpose than a letter with a tilde."""
    return len(command) == 3 and command[1] in "th"
