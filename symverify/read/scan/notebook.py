"""The cells of a Jupyter notebook that are rendered as text. No cell is ever run."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from symverify.core.source import InputError, Span
from symverify.read.scan.files import start_of, with_plain_line_ends
from symverify.read.scan.text import Text

_RENDERED_CODE = re.compile(r"\s*%%(?:latex|markdown)\b")
_UNPRINTABLE = re.compile("[\0\ud800-\udfff]")


def text_cells(content: str, file: str) -> Iterator[tuple[Text, int] | InputError]:
    """Each with its level if it is a heading of format 3, or else 0. Cells of every kind are counted, from 1.

    Raises `InputError` if this is no notebook. One damaged cell is given as its error.
    """
    for number, cell in enumerate(_cells(content, file), 1):
        kind = cell.get("cell_type") if isinstance(cell, dict) else None
        source = cell.get("source", cell.get("input", "")) if isinstance(cell, dict) else None
        lines: list[Any] = source if isinstance(source, list) else [source]
        if not all(isinstance(line, str) for line in lines):
            if kind != "code":
                yield InputError(f"the source of cell {number} is not text", start_of(file))
            continue
        text = _UNPRINTABLE.sub("\ufffd", with_plain_line_ends("".join(lines)))
        is_header = kind == "raw" and number == 1 and text.startswith("---") and text.rstrip().endswith("---")
        if kind in ("markdown", "heading") or is_header or (kind == "code" and _RENDERED_CODE.match(text)):
            level = cell.get("level", 1) if kind == "heading" else 0
            yield Text(text, file, number), level if isinstance(level, int) else 1


def _cells(content: str, file: str) -> list[Any]:
    try:
        notebook = json.loads(content)
    except json.JSONDecodeError as error:
        place = Span(file, error.lineno, error.colno, error.lineno, error.colno + 1)
        raise InputError(f"this notebook is not valid JSON: {error.msg}", place) from None
    except (RecursionError, ValueError):
        message = "this notebook's JSON is nested too deep, or holds too long a number"
        raise InputError(message, start_of(file)) from None
    sheets = notebook.get("worksheets", [notebook]) if isinstance(notebook, dict) else None
    if not isinstance(sheets, list) or not all(
        isinstance(s, dict) and isinstance(s.get("cells"), list) for s in sheets
    ):
        raise InputError("this notebook has no list of cells", start_of(file), "save it in notebook format 4")
    return [cell for sheet in sheets for cell in sheet["cells"]]
