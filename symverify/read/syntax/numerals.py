"""Numbers as people write them: `1,250`, `0{,}125`, `0.1\\overline{6}` and `1e-3`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction

from symverify.read.scan.stream import fill
from symverify.read.scan.tokens import Token

# Patterns match one character for each token, with a space where one was typed.
_CHARACTERS = {
    **{text: text for text in "0123456789.,{}()[]+-e^_"},
    **dict.fromkeys((r"\,", r"\;", r"\:", "\\ ", r"\thinspace"), "g"),
    **dict.fromkeys((r"\times", r"\cdot", r"\div", "/", "*", r"\$"), "*"),
    **dict.fromkeys((r"\overline", r"\bar"), "b"),
    **dict.fromkeys((r"\dots", r"\ldots", r"\cdots"), "…"),
    **dict.fromkeys((r"\left", r"\bigl", r"\big", r"\Big", r"\Bigl"), "l"),
    r"\!": "!",
    r"\dot": "d",
    r"\{": "[",
    r"\}": "]",
    r"\langle": "[",
    r"\rangle": "]",
    "E": "e",
    "=": "=",
}
_COMMA = r"\{,\}!?"
_NUMBER = re.compile(
    rf"""(?:
        (?P<grouped>[1-9]\d{{0,2}}(?:(?:{_COMMA}|g|\ )\ ?\d{{3}}(?!\d))+)(?:\.\d+)?
        | \d+{_COMMA}\d+(?:\ ?[bd](?:\{{\d+\}}|\ ?\d))?
        | \d*\.\d*(?:\ ?b(?:\{{\d+\}}|\ ?\d)|(?:\ ?d(?:\{{\d\}}|\ ?\d)\d*){{1,2}})
        | \d+\.\(\d+\)
        | (?:1|\d+\.\d+)e[-+]\d{{1,3}}(?![\d.^])
        | \d+(?:\.\d+)?e\d{{1,3}}(?![\d.])
        | \d*\.\d+(?:g\d{{3}}(?!\d))*(?:\ ?(?:…|\.\.\.)(?!\ ?\d))?
        | \d+
    )""",
    re.VERBOSE,
)
_THOUSANDS = re.compile(r"(?<![\d.^_])(?<!\d,)[1-9]\d{0,2}(?:,(?:[!g] ?| (?=0))?\d{3})+(?!\d|,\d|, ?…)")
_DECIMAL_COMMA = re.compile(r"(?<![\d.^_])(?<!\d,)\d+,\d+(?![\d.]|, ?[\d…])")
_PARTS = re.compile(r"(\d*)\.?(\d*)(?:\\overline\{(\d+)\})?(?:e([-+]?\d+))?(…?)")
_LONGEST_LOOK = 4100


class Numerals:
    """Finds the numbers in a run of tokens."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.starts: list[int] = []
        parts, length = [], 0
        for token in tokens:
            parts.append(" " * token.spaced + _CHARACTERS.get(token.text, "x"))
            length += len(parts[-1])
            self.starts.append(length - 1)
        self.text = "".join(parts)

    def at(self, position: int) -> tuple[str, int]:
        """The number that starts at this token, if any, and how many tokens it takes.

        It is spelled without separators, unless one comma could be either a decimal mark or a separator.
        """
        start = self.starts[position]
        found = _NUMBER.match(self.text, start, start + _LONGEST_LOOK)
        if found is None:
            return "", 0
        typed = found[0].replace(" ", "")
        return _spelled(typed, bool(found["grouped"])), len(typed)

    def commas(self) -> list[int]:
        """The places in `text` of the plain commas that are part of a number."""
        found = [one for one in _THOUSANDS.finditer(self.text) if self._is_number(one, is_grouped=True)]
        found += [one for one in _DECIMAL_COMMA.finditer(self.text) if self._is_number(one, is_grouped=False)]
        return [place for one in found for place in range(*one.span()) if self.text[place] == ","]

    def _is_number(self, found: re.Match[str], is_grouped: bool) -> bool:
        before, after = self.text[: found.start()].rstrip(), self.text[found.end() : found.end() + 4].lstrip()
        opener = _innermost_opener(before)
        owner = before[:opener].rstrip(" l")[-1:] if opener >= 0 else ""
        if owner in ("_", "^"):
            return False
        is_computed = before.endswith(("*", "+")) or after.startswith(("*", "+", "-"))
        if opener < 0 or before[opener] == "{":
            is_small = found[0].startswith("0,") and (len(found[0]) > 3 or opener >= 0)
            return is_grouped or is_small or is_computed or (before.endswith("-") and after.startswith("="))
        # Between brackets, a comma mostly parts arguments or coordinates.
        is_factor = owner.isdigit() or owner == "*"
        is_padded = re.search(r",[!g ]*0\d", found[0]) is not None
        return is_padded or (owner != "x" and (is_factor or (is_grouped and is_computed)))


def _innermost_opener(text: str) -> int:
    depth = 0
    for place in range(len(text) - 1, max(len(text) - 400, -1), -1):
        depth += (text[place] in ")]}") - (text[place] in "([{")
        if depth < 0:
            return place
    return -1


def _spelled(typed: str, is_grouped: bool) -> str:
    text = typed.replace("{,}", ",").replace("!", "").replace("g", "").replace("...", "…")
    if is_grouped:
        is_plain = text.count(",") != 1 or "." in text or "!" in typed or text.endswith("000")
        return text.replace(",", "") if is_plain else text
    text = text.replace(",", ".")
    if repeated := re.search(r"[bd(].*", text):
        return text[: repeated.start()] + r"\overline{" + re.sub(r"\D", "", repeated[0]) + "}"
    return re.sub(r"999…$", r"99\\overline{9}", text)


def with_commas_in_braces(tokens: Sequence[Token]) -> Sequence[Token]:
    """`1,250` as `1{,}250`, so that nothing takes its comma for a separator."""
    texts = [token.text for token in tokens]
    if not any(text == "," and texts[place].isdigit() for place, text in enumerate(texts[1:])):
        return tokens
    numerals = Numerals(tokens)
    commas = set(numerals.commas())
    found: list[Token] = []
    for place, (token, start) in enumerate(zip(tokens, numerals.starts, strict=True)):
        if start in commas:
            found += fill("{,}", token)
        elif token.text != r"\," or numerals.starts[place - 1] not in commas:
            found.append(token)
    return found


def value_of(text: str) -> tuple[Fraction, int | None]:
    """The value of a number that `Numerals` spelled without a comma, and its decimals if it has any."""
    parts = _PARTS.fullmatch(text)
    assert parts is not None
    whole, decimals, repeated, exponent, _ = parts.groups("")
    value = Fraction(int(whole + decimals or 0), 10 ** len(decimals))
    if repeated:
        return value + Fraction(int(repeated), (10 ** len(repeated) - 1) * 10 ** len(decimals)), None
    shift = int(exponent or 0)
    return value * Fraction(10) ** shift, len(decimals) - shift if decimals and len(
        decimals
    ) > shift else None
