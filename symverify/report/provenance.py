"""Telling a file that symverify wrote from one that a person did, before `-o` replaces it."""

from __future__ import annotations

import re

EXPORT_MARK = "Written by symverify"

_OPENING = re.compile(
    rf"""(?:%|<!--)\ {re.escape(EXPORT_MARK)}\b
    | \{{"schema":\ \d+,\ "version":
    | \{{"file":\ .*\ "verdict":\ .*\ "statement":
    | <!DOCTYPE\ html>\n(?:.*\n){{1,8}}<title>symverify:\ """,
    re.VERBOSE,
)
_LAST_LINE = re.compile(r"(?:[\d,]+ steps?|No steps \w+) in [\d,]+ files?[:;] [\w ,;]+\.")


def is_ours(text: str) -> bool:
    """Whether `text` is a report or an export, in any format. An export opens with a comment that says so."""
    text = text.replace("\r\n", "\n")
    return bool(_OPENING.match(text) or _LAST_LINE.fullmatch(text.rstrip().rpartition("\n")[2]))
