"""Undeclared documents of any length, made from `unedited.tex`."""

import random
import re
from pathlib import Path

NOTES = Path(__file__).with_name("unedited.tex").read_text("utf-8")
STEPS = 100
"""About so many in `NOTES`."""

_MATH = re.compile(r"\$[^$]+\$|\\\[.*?\\\]|\\begin\{(align|equation)\*?\}.*?\\end\{\1\*?\}", re.DOTALL)
_TOKEN = re.compile(r"\\(?:begin|end|label|text|mathrm|mathbb|mathcal|operatorname)\{[^}]*\}|\\[A-Za-z]+|.")
_ALIKE = (
    "abc",
    "uvw",
    "xy",
    "mh",
    "NMJ",
    "AFB",
    "HG",
    "PW",
    r"\lambda \rho \tau",
    r"\eta \alpha",
    r"\omega \Omega",
)
"""Letters that can stand for each other."""


def long_document(steps: int) -> str:
    """Copies that differ in their letters, so that few steps are met twice."""
    chance = random.Random(0)
    return "\n".join(_copy(number, chance) for number in range(steps // STEPS))


def with_one_side_edited(text: str) -> str:
    """A side near the middle changes, and every line moves."""
    at = text.index(r"+ \text{const}", len(text) // 3)
    return f"\n{text[:at]}+ 1 {text[at:]}"


def _copy(number: int, chance: random.Random) -> str:
    names = {}
    for group in _ALIKE:
        letters = group.split() if " " in group else list(group)
        names |= zip(letters, chance.sample(letters, len(letters)), strict=True)

    def renamed(formula: re.Match[str]) -> str:
        return _TOKEN.sub(lambda token: names.get(token[0], token[0]), formula[0])

    return _MATH.sub(renamed, NOTES).replace("{eq:", f"{{eq{number}:")
