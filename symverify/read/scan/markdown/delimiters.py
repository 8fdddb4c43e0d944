"""Where a formula, comment or piece of code ends. Dollar signs also mean money, so this takes some care."""

from __future__ import annotations

import re
from bisect import bisect_left

_CLOSER = re.compile(
    r"\$\$|\\{1,2}[\])]|\\end\{[A-Za-z]+\\?\*?\}|\\[\\$]|-->|</(?:pre|code|script|style|h[1-6])>|`+"
)
_NOT_WORDS = re.compile(
    r"\\(?:text|math|mbox|operatorname|label|tag)[a-z]*\*?\s*\{[^{}]*\}|\\[A-Za-z]+|%[^\n]*"
)
_WORDS = re.compile(
    r"(?<![\w{^])(?:[^\W\d_]{3,},? +[^\W\d_]{2,},? +[^\W\d_]{3,}|and|or|the|is|of|to|for|per|with)(?![\w}(])"
)
_NEW_BLOCK = re.compile(r"\n[ \t>]*(?:```|~~~|:::|#{1,6} )")
_EMPTY_LINE = re.compile(r"\n[ \t>]*\n")
_IN_INLINE = re.compile(r"\\.|[{}$]", re.S)
_LONGEST_INLINE = 4000


class Closers:
    """The closing marks of a text, indexed so that many openers without one cost nothing."""

    def __init__(self, content: str) -> None:
        self._starts: dict[str, list[int]] = {}
        for match in _CLOSER.finditer(content):
            self._starts.setdefault(match.group(), []).append(match.start())

    def after(self, closer: str, position: int) -> int | None:
        starts = self._starts.get(closer, [])
        index = bisect_left(starts, position)
        return starts[index] if index < len(starts) else None


def closer_of(opener: str) -> str:
    if opener.startswith("<"):
        return "-->" if opener == "<!--" else f"</{opener[1:]}>"
    return opener.replace("\\begin", "\\end").replace("[", "]").replace("(", ")")


def has_words(formula: str) -> bool:
    return bool(_WORDS.search(_NOT_WORDS.sub(" ", formula)))


def is_one_display(content: str, opener: str, start: int, end: int) -> bool:
    """Whether the closer at `end` belongs to the opener before `start`, rather than to a later display."""
    if (opener != "$$" and content.find(opener, start, end) >= 0) or _NEW_BLOCK.search(content, start, end):
        return False
    gap = _EMPTY_LINE.search(content, start, end)
    if gap is None:
        return True
    if has_words(content[gap.start() : end]):
        return False
    if opener != "$$" or not content[start : gap.start()].strip():
        return True
    opens_paragraph = not _EMPTY_LINE.split(content[start:end])[-1].strip(" \t>")
    next_gap = _EMPTY_LINE.search(content, end)
    return not opens_paragraph or content.count("$$", end, next_gap.start() if next_gap else None) % 2 == 1


def inline_end(content: str, start: int) -> int | None:
    """The `$` that closes the one before `start`, if the two enclose a formula."""
    end = _next_dollar(content, start)
    if end is None:
        return None
    inside, after = content[start:end], content[end + 1 : end + 2]
    if not inside.strip() or (after.isdigit() and inside.lstrip()[0].isdigit()):
        return None
    if inside == inside.strip() and not after.isdigit() and after != "$":
        is_price = inside[0].isdigit() and after.isalpha()
        return None if is_price and has_words(inside) else end
    # Pandoc would stop here, but MathJax allows spaces next to the signs.
    opens_another = inside[-1].isspace() and (
        after == "$" or (inside[0].isdigit() and (after.isalpha() or after == "\\"))
    )
    return None if opens_another or has_words(inside) else end


def _next_dollar(content: str, start: int) -> int | None:
    """One in braces belongs to a `\\text`, if a later one stands outside them."""
    depth, first = 0, None
    for count, match in enumerate(_IN_INLINE.finditer(content, start, start + _LONGEST_INLINE)):
        depth += (match.group() == "{") - (match.group() == "}")
        if match.group() == "$":
            if depth <= 0:
                return match.start()
            first = match.start() if first is None else first
        if first is not None and (count > 200 or match.start() - first > 500):
            break
    return first
